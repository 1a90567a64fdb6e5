//! What is read from a report, whichever tool wrote it.

use serde::Serialize;

use crate::Resources;

/// Something that a report says, or why it can't be read.
pub(super) type Parsed<T> = Result<T, String>;

pub(super) const CUT_SHORT: &str = "it is cut short, or is still being written";

/// The three reports of a build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReportKind {
    Utilization,
    Timing,
    Power,
}

impl ReportKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Utilization => "utilization",
            Self::Timing => "timing",
            Self::Power => "power",
        }
    }
}

/// How far a build had come when it wrote a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum BuildStep {
    Unplaced,
    Placed,
    Routed,
    /// Optimised again after routing.
    PostRouteOptimised,
}

/// Which build a report is of.
#[derive(Clone, Debug)]
pub(super) struct Provenance {
    /// With its version.
    pub tool: String,
    pub part: String,
    /// Quartus's timing report doesn't give it.
    pub top: Option<String>,
    /// Quartus's name for a project's set of settings and results.
    pub revision: Option<String>,
    /// In seconds, by the clock of the machine that built it.
    pub written: Option<i64>,
    pub step: BuildStep,
}

/// What the whole build takes of its part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct VendorCounts {
    pub used: Resources,
    /// On Intel's parts.
    pub alms: Option<u64>,
    /// On the parts of AMD's that have UltraRAM.
    pub urams: Option<u64>,
}

/// What Vivado's or Quartus's timing analysis found. A slack is the worst of any clock in any corner.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct VendorTiming {
    /// Whether every check held, also those that have no slack here.
    pub met: bool,
    /// The report's name for the core's clock.
    pub clock: String,
    /// That clock's rate, as it was constrained.
    pub clock_mhz: f64,
    /// How fast that clock could be: Quartus's restricted Fmax, or the period less Vivado's slack.
    pub fmax_mhz: f64,
    /// The setup slack.
    pub setup_ns: f64,
    /// The clock that has that slack. In Vivado there is none if the path is from one clock to another.
    pub setup_clock: Option<String>,
    /// The hold slack.
    pub hold_ns: f64,
    /// The pulse width slack, if any was checked.
    pub pulse_width_ns: Option<f64>,
    /// A failure besides those of these three slacks.
    pub remark: Option<String>,
}

/// Vivado's or Quartus's estimate of the part's power. It is not a measurement.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct VendorPower {
    /// The total.
    pub watts: f64,
    /// What switching takes. Quartus leaves out the pins'.
    pub dynamic_watts: Option<f64>,
    /// What leaks.
    pub static_watts: Option<f64>,
    /// How far the tool trusts its estimate, in its own words.
    pub confidence: Option<String>,
    /// What the tool wrote beside the total, such as that the part would overheat.
    pub remark: Option<String>,
}

/// How one vendor's reports are recognised and read.
pub(super) struct ReportReader {
    /// What a text is, from its start.
    pub kind_of_text: fn(&str) -> Option<ReportKind>,
    /// What the tool or our script writes under a name, which is in lower case.
    pub kind_of_name: fn(&str) -> Option<ReportKind>,
    pub provenance: fn(&str, ReportKind) -> Parsed<Provenance>,
    /// What the tool says of its own failure, if it failed.
    pub failure: fn(&str) -> Option<String>,
    pub counts: fn(&str) -> Parsed<VendorCounts>,
    /// It is given the rate that the core's clock should have, if that is known.
    pub timing: fn(&str, Option<f64>) -> Parsed<VendorTiming>,
    pub power: fn(&str) -> Parsed<VendorPower>,
    /// The most seconds by which one run may write its other reports before its utilization.
    pub max_lead_seconds: i64,
}

/// Reads a report's counts, its timing or its power from its text.
pub(super) type FigureParser<'a, T> = &'a dyn Fn(&ReportReader, &str) -> Parsed<T>;
