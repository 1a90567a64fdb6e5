//! What `verify` found.

use serde::Serialize;

use crate::analyse::stages::StageTable;
use crate::regression::{Reduction, ScreenCheck};
use crate::text::SummaryLine;
use crate::{Coverage, Design, Outcome, Scene};

/// How a design did. The counts of pixels and cycles are sums over the scenes, without the suite.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct VerifyResult {
    /// The design's format.
    pub format: crate::Format,
    /// The pixels that were checked.
    pub pixels: u64,
    /// The sum of their dwells.
    pub iterations: u64,
    /// The pixels that differ from the reference's, or were never written.
    pub mismatches: u64,
    /// What the design's cycle counter showed, if every frame finished.
    pub rtl_cycles: Option<u64>,
    /// What the model predicts. A board has no prediction.
    pub sim_cycles: Option<u64>,
    /// What the design's stall counters showed, if it has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) stages: Option<StageTable>,
    /// The time to run the scenes and cases. For a job array, each time is its slowest shard's.
    pub seconds: f64,
    /// The time to build the simulation.
    pub build_seconds: f64,
    /// A description of what was checked, and in which simulator or on which board.
    pub checked: String,
    /// Every fault other than a scene's wrong pixels, and each case that failed.
    pub faults: Vec<String>,
    pub(super) scenes: usize,
    pub(super) cases: Vec<CaseResult>,
    pub(super) failures: Vec<FailedScene>,
    /// The scenes and cases whose shard died.
    pub not_run: usize,
    /// The first failure, shrunk to a small test.
    pub shrunk: Option<Reduction>,
    /// Where the first frame that failed was saved, if it was.
    #[serde(serialize_with = "crate::json::optional_path")]
    pub saved_failed: Option<std::path::PathBuf>,
    /// The coverage, which is not measured on a board.
    pub coverage: Option<Coverage>,
    /// On a board: the requests that had to be sent again.
    pub retries: Option<u64>,
    /// With a screen: what was decoded from its pins. The `mismatches` are then of colours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub video: Option<ScreenCheck>,
    /// Each scene that this process ran, and how the design did on it.
    #[serde(skip)]
    pub outcomes: Vec<(Scene, Outcome)>,
    /// The design, with its defaults filled in, or as a board told it.
    #[serde(skip)]
    pub design: Design,
    /// What went wrong, if a check failed or was not run.
    #[serde(skip)]
    pub failure: Option<String>,
    #[serde(skip)]
    pub(crate) summary: Vec<SummaryLine>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct CaseResult {
    pub name: String,
    pub result: &'static str,
    /// Why it failed or didn't run.
    pub reason: Option<String>,
    /// The number of steps that ran, and the number that the case has.
    pub steps: usize,
    pub all_steps: usize,
    pub seconds: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct FailedScene {
    /// Its number, from 1. The cases come after the scenes.
    pub scene: usize,
    pub case: Option<String>,
    pub command: Option<String>,
    pub message: String,
}

impl VerifyResult {
    /// Whether a check ran and failed. Checks that were not run don't count.
    pub(crate) fn has_failed_check(&self) -> bool {
        !self.failures.is_empty()
    }
}
