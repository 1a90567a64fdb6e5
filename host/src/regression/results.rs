//! The results of a regression. Those of several tasks or shards can be merged.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::output::report::Comparison;
use crate::verify::suite::Selection;
use crate::verify::{CapturedFrame, CoverageData, StallCounts};
use crate::{Frame, Outcome, Scene};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Results {
    /// The scenes and cases, in the order of their numbers.
    pub entries: Vec<TestResult>,
    pub coverage: CoverageData,
    /// A description of what was checked, and in which simulator.
    pub checked: String,
    /// Why the cycle count is reported but not checked, if that is so.
    pub why_cycles_unchecked: Option<String>,
    /// The time to run all the tasks, and the time to build. For a job array, each is the slowest shard's.
    pub seconds: f64,
    pub build_seconds: f64,
    /// The requests that were sent again, on a board.
    pub retries: Option<u64>,
    /// What was decoded from a board's video pins.
    pub screen: Option<ScreenCheck>,
    /// The first failure after shrinking, and the first wrong picture, each with its entry's number.
    pub reduction: Option<(usize, Reduction)>,
    pub comparison: Option<(usize, Comparison)>,
    /// The outcomes of the scenes that this process ran.
    #[serde(skip)]
    pub outcomes: Vec<(usize, Scene, Outcome)>,
    /// What the design drew, if there is only one scene.
    #[serde(skip)]
    pub captured: Option<CapturedFrame>,
    /// The first frame that failed, with its entry's number, if it is to be kept.
    #[serde(skip)]
    pub failed_frame: Option<(usize, CapturedFrame)>,
    /// What a screen showed, as colours, if a whole picture came.
    #[serde(skip)]
    pub shown: Option<Frame>,
}

/// A scene or a case of the suite.
#[derive(Serialize, Deserialize)]
pub(crate) struct TestResult {
    /// Its number, from 1. The cases come after the scenes.
    pub number: usize,
    pub subject: Subject,
    pub status: Status,
    /// The command that runs it alone.
    pub command: Option<String>,
    pub seconds: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Subject {
    /// A scene, whose figures are `None` if it never ran.
    Scene(Option<SceneFigures>),
    /// A case, with the number of steps that ran, the number that it has, and the first that failed.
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

/// How a scene or a case ended, with the reason unless it passed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Status {
    Passed,
    Failed(String),
    /// It doesn't apply, or the run had failed already.
    Skipped(String),
    /// Its shard died.
    NotRun(String),
}

/// A failure that has been shrunk to a small test.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reduction {
    /// The command that repeats it.
    pub command: String,
    /// Its failure message.
    pub message: String,
    /// Its waveform around the first error.
    pub waveform: PathBuf,
    /// The time of that error in the waveform, in nanoseconds.
    pub wrong_at_ns: u64,
}

/// The result of decoding a simulated board's video pins.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ScreenCheck {
    /// The timing standard that every clock was checked against.
    pub standard: String,
    /// The pixel clock, as it was measured.
    pub pixel_mhz: f64,
    /// The number of complete frames. The last one's pixels were checked.
    pub frames: u32,
    /// The rows of that frame that were shown as late.
    pub late_rows: Vec<u32>,
    /// The command that renders the view that the button presses led to, if a command can give exactly that view.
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

    /// The result of a case that didn't run, or of a scene if `case` is `None`.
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
    /// Adds another task's or shard's results. Call [`Results::sort`] after the last merge.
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
        self.failed_frame = first(self.failed_frame.take(), other.failed_frame);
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
