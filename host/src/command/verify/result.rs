//! What `verify` found.

use serde::Serialize;

use crate::text::Fact;
use crate::{Design, Outcome, Scene};

/// How a design did. The counts and times are sums over the scenes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct VerifyResult {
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
    /// This machine's time to run the scenes.
    pub seconds: f64,
    /// Its time to build the simulation.
    pub build_seconds: f64,
    /// What was checked, and by what.
    pub checked: String,
    /// Everything but pixels that was wrong.
    pub faults: Vec<String>,
    pub(super) scenes: usize,
    pub(super) failures: Vec<FailedScene>,
    /// On a board: the requests that had to be sent again.
    pub retries: Option<u64>,
    /// Each scene, and how the design did on it.
    #[serde(skip)]
    pub outcomes: Vec<(Scene, Outcome)>,
    /// The design, with its defaults filled in, or as a board told it.
    #[serde(skip)]
    pub design: Design,
    /// What went wrong, if a check failed.
    #[serde(skip)]
    pub failure: Option<String>,
    #[serde(skip)]
    pub(crate) summary: Vec<Fact>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct FailedScene {
    /// Its number, from 1.
    pub scene: usize,
    pub command: Option<String>,
    pub message: String,
}
