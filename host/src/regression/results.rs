//! What has been checked so far. The results of tasks, and of shards, add up.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::output::report::Comparison;
use crate::verify::suite::Selection;
use crate::verify::{CapturedFrame, CoverageData, StallCounts};
use crate::{Frame, Outcome, Scene};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Results {
    /// By number.
    pub entries: Vec<TestResult>,
    pub coverage: CoverageData,
    /// What was checked, and by what.
    pub checked: String,
    /// Why cycles are reported and not judged, if so.
    pub why_cycles_unchecked: Option<String>,
    /// From the start of the first task to the end of the last, and before it. Of shards, the longest.
    pub seconds: f64,
    pub build_seconds: f64,
    /// The requests that were sent again, on a board.
    pub retries: Option<u64>,
    /// What was decoded from a board's video pins.
    pub screen: Option<ScreenCheck>,
    /// The first failure made small, and the first wrong picture, each with its entry's number.
    pub reduction: Option<(usize, Reduction)>,
    pub comparison: Option<(usize, Comparison)>,
    /// Of the scenes that this process ran.
    #[serde(skip)]
    pub outcomes: Vec<(usize, Scene, Outcome)>,
    /// What the design drew, if there is only one scene.
    #[serde(skip)]
    pub captured: Option<CapturedFrame>,
    /// What a screen showed, as colours, if a whole picture came.
    #[serde(skip)]
    pub shown: Option<Frame>,
}

/// A scene or a case of the suite.
#[derive(Serialize, Deserialize)]
pub(crate) struct TestResult {
    /// From 1: the scenes, and then the cases.
    pub number: usize,
    pub subject: Subject,
    pub status: Status,
    /// What runs it alone.
    pub command: Option<String>,
    pub seconds: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Subject {
    /// With `None` if it never ran.
    Scene(Option<SceneFigures>),
    /// With the steps that ran, those that it has, and the first that failed.
    Case { name: String, steps: usize, all_steps: usize, failed_step: Option<usize> },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SceneFigures {
    pub scene: String,
    pub pixels: u64,
    pub iterations: u64,
    pub mismatches: u64,
    pub rtl_cycles: Option<u64>,
    pub sim_cycles: Option<u64>,
    pub stalls: Option<StallCounts>,
    pub faults: Vec<String>,
}

/// Each but the first has its reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Status {
    Passed,
    Failed(String),
    /// It doesn't apply, or the run had failed already.
    Skipped(String),
    /// Its shard died.
    NotRun(String),
}

/// A small run that fails as a larger one did.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reduction {
    /// The command that repeats it.
    pub command: String,
    /// What is wrong in it.
    pub message: String,
    /// Its waveform around the first wrong event.
    pub waveform: PathBuf,
    /// When that event is, in the waveform's nanoseconds.
    pub wrong_at_ns: u64,
}

/// What a screen made of a simulated board's pins.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ScreenCheck {
    /// The timing standard that every clock was held to.
    pub standard: String,
    /// The pixel clock, as it was measured.
    pub pixel_mhz: f64,
    /// The whole frames that came. The last one's pixels were checked.
    pub frames: u32,
    /// The rows of that frame that were shown as late.
    pub late_rows: Vec<u32>,
    /// After presses: the command that renders the view that they led to, if one gives just that view.
    pub render: Option<String>,
}

impl TestResult {
    pub fn of_scene(number: usize, scene: &Scene, iterations: u64, outcome: &Outcome) -> Self {
        let figures = SceneFigures {
            scene: scene.to_string(),
            pixels: scene.pixels(),
            iterations,
            mismatches: outcome.mismatches.count(),
            rtl_cycles: outcome.rtl_cycles,
            sim_cycles: outcome.sim_cycles,
            stalls: outcome.stalls,
            faults: outcome.faults.clone(),
        };
        let status = if outcome.passed() { Status::Passed } else { Status::Failed(outcome.to_string()) };
        Self { number, subject: Subject::Scene(Some(figures)), status, command: None, seconds: 0.0 }
    }

    /// A case, or without one a scene, that didn't run.
    pub fn left_out(number: usize, case: Option<&Selection>, status: Status) -> Self {
        let subject = case.map_or(Subject::Scene(None), |case| Subject::Case {
            name: case.to_string(),
            steps: 0,
            all_steps: 0,
            failed_step: None,
        });
        Self { number, subject, status, command: None, seconds: 0.0 }
    }

    pub fn case(&self) -> Option<&str> {
        if let Subject::Case { name, .. } = &self.subject { Some(name) } else { None }
    }

    pub fn figures(&self) -> Option<&SceneFigures> {
        if let Subject::Scene(figures) = &self.subject { figures.as_ref() } else { None }
    }

    pub fn failure(&self) -> Option<&str> {
        if let Status::Failed(message) = &self.status { Some(message) } else { None }
    }

    /// "scene 3" or "case edges".
    pub fn label(&self) -> String {
        self.case().map_or_else(|| format!("scene {}", self.number), |name| format!("case {name}"))
    }
}

impl Status {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed(_) => "failed",
            Self::Skipped(_) => "skipped",
            Self::NotRun(_) => "not run",
        }
    }

    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Passed => None,
            Self::Failed(reason) | Self::Skipped(reason) | Self::NotRun(reason) => Some(reason),
        }
    }
}

impl Results {
    /// Call [`Results::sort`] after the last.
    pub fn merge(&mut self, other: Self) {
        fn first<T>(ours: Option<(usize, T)>, theirs: Option<(usize, T)>) -> Option<(usize, T)> {
            ours.into_iter().chain(theirs).min_by_key(|(number, _)| *number)
        }
        self.entries.extend(other.entries);
        self.outcomes.extend(other.outcomes);
        self.captured = self.captured.take().or(other.captured);
        self.coverage.merge(other.coverage);
        self.checked = std::mem::take(&mut self.checked).max(other.checked);
        self.why_cycles_unchecked = self.why_cycles_unchecked.take().or(other.why_cycles_unchecked);
        self.seconds = self.seconds.max(other.seconds);
        self.build_seconds = self.build_seconds.max(other.build_seconds);
        self.reduction = first(self.reduction.take(), other.reduction);
        self.comparison = first(self.comparison.take(), other.comparison);
    }

    pub fn sort(&mut self) {
        self.entries.sort_by_key(|entry| entry.number);
        self.outcomes.sort_by_key(|(number, ..)| *number);
    }

    pub fn failures(&self) -> impl Iterator<Item = &TestResult> {
        self.entries.iter().filter(|entry| entry.failure().is_some())
    }

    pub fn not_run(&self) -> impl Iterator<Item = &TestResult> {
        self.entries.iter().filter(|entry| matches!(entry.status, Status::NotRun(_)))
    }

    pub fn scenes(&self) -> impl Iterator<Item = &TestResult> {
        self.entries.iter().filter(|entry| entry.case().is_none())
    }

    pub fn cases(&self) -> impl Iterator<Item = &TestResult> {
        self.entries.iter().filter(|entry| entry.case().is_some())
    }
}
