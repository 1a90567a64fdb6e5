//! What a search found.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::analyse::screen::ScreenPace;
use crate::json;
use crate::text::SummaryLine;
use crate::{Design, Format, Resources, Target};

/// The fastest designs that fit a target.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ExploreResult {
    /// The designs along each format's Pareto front. The first is the fastest, and there always is one.
    pub designs: Vec<RankedDesign>,
    /// Every design that was simulated on the whole frame, the fastest first.
    #[serde(skip)]
    pub simulated_designs: Vec<RankedDesign>,
    /// How each format did.
    pub formats: Vec<FormatFinding>,
    /// What formats are compared with: `f64`, or finer fixed point for a deep view or a wide format.
    pub compared_with: Format,
    /// The command that generates the winner.
    pub(crate) generate: String,
    /// The part. Serialised as its name.
    #[serde(serialize_with = "json::name")]
    pub target: Target,
    /// Whether the resource model was fitted to the target's own family, or corrected by a vendor's build in it.
    pub calibrated: bool,
    /// The clock that the times are for.
    pub clock_mhz: f64,
    /// The designs that fit.
    pub fitting: u64,
    /// Those of them that were simulated on the whole frame.
    pub simulated: u64,
    /// This machine's time to search.
    pub seconds: f64,
    /// With a screen: how the fastest design does on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub video: Option<ScreenPace>,
    #[serde(skip)]
    pub(crate) search_facts: Vec<SummaryLine>,
    #[serde(skip)]
    pub(crate) winner_facts: Vec<SummaryLine>,
    #[serde(skip)]
    pub(crate) design_rows: Vec<[String; 14]>,
    #[serde(skip)]
    pub(crate) format_rows: Vec<[String; 4]>,
}

/// A design on a Pareto front.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RankedDesign {
    /// The design. Serialised as the parameters that are searched.
    #[serde(flatten, serialize_with = "searched")]
    pub design: Design,
    /// Its clocks for the frame.
    pub cycles: u64,
    /// Whether those are from the whole frame, and not an estimate.
    #[serde(rename = "simulated")]
    pub is_simulated: bool,
    /// Its time for the frame.
    pub frame_seconds: f64,
    /// On a board: the least time until the frame has come over its serial line.
    pub wait_seconds: Option<f64>,
    /// What the core takes, by the resource model.
    #[serde(flatten)]
    pub resources: Resources,
    /// The largest share that it takes of any of the part's resources, with a board's shell.
    pub share: f64,
    /// What selects it on the command line.
    pub(crate) flags: String,
}

/// How a format did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FormatFinding {
    /// The format.
    pub format: Format,
    /// The share of the pixels that differ from those in [`ExploreResult::compared_with`], if formats were compared.
    pub changed: Option<f64>,
    /// The cycles of its fastest design.
    pub cycles: Option<u64>,
    /// Why it has no design, if it has none.
    pub passed_over: Option<String>,
}

fn searched<S: Serializer>(design: &Design, to: S) -> Result<S::Ok, S::Error> {
    let mut map = to.serialize_map(None)?;
    map.serialize_entry("format", &design.format())?;
    map.serialize_entry("units", &design.units())?;
    map.serialize_entry("unroll", &design.unroll())?;
    map.serialize_entry("pipe_depth", &design.pipe_depth())?;
    map.serialize_entry("reorder_depth", &design.reorder_depth())?;
    map.serialize_entry("dwell_bits", &design.dwell_bits())?;
    map.serialize_entry("bus_bits", &design.bus_bits())?;
    map.serialize_entry("burst_beats", &design.burst_beats())?;
    map.serialize_entry("skip", &design.skip())?;
    map.serialize_entry("tiling", &design.tiling())?;
    map.serialize_entry("operators", &design.operators())?;
    map.serialize_entry("dies", &design.dies())?;
    map.serialize_entry("fold", &design.fold())?;
    map.serialize_entry("schedule", &design.schedule())?;
    map.serialize_entry("partition", &design.partition())?;
    map.end()
}
