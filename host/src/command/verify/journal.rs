//! What has been checked so far. The journals of tasks, and of shards, add up.

use serde::{Deserialize, Serialize};

use super::result::{Reduction, ScreenCheck};
use crate::output::report::Comparison;
use crate::verify::{StallCounts, Tally};
use crate::{Outcome, Scene};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Journal {
    /// By number.
    pub entries: Vec<Checked>,
    pub tally: Tally,
    /// What was checked, and by what.
    pub checked: String,
    /// Why cycles are reported and not judged, if so.
    pub unjudged: Option<String>,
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
}

/// A scene or a case of the suite.
#[derive(Serialize, Deserialize)]
pub(super) struct Checked {
    /// From 1: the scenes, and then the cases.
    pub number: usize,
    pub subject: Subject,
    pub standing: Standing,
    /// What runs it alone.
    pub command: Option<String>,
    pub seconds: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Subject {
    /// With `None` if it never ran.
    Scene(Option<SceneFigures>),
    /// With the steps that ran, those that it has, and the first that failed.
    Case { name: String, steps: usize, all_steps: usize, failed_step: Option<usize> },
}

#[derive(Serialize, Deserialize)]
pub(super) struct SceneFigures {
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
pub(super) enum Standing {
    Passed,
    Failed(String),
    /// It doesn't apply, or the run had failed already.
    Skipped(String),
    /// Its shard died.
    NotRun(String),
}

impl Checked {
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
        let standing =
            if outcome.passed() { Standing::Passed } else { Standing::Failed(outcome.to_string()) };
        Self { number, subject: Subject::Scene(Some(figures)), standing, command: None, seconds: 0.0 }
    }

    /// A case or, without a name, a scene, that didn't run.
    pub fn left_out(number: usize, case: Option<String>, standing: Standing) -> Self {
        let subject = case.map_or(Subject::Scene(None), |name| Subject::Case {
            name,
            steps: 0,
            all_steps: 0,
            failed_step: None,
        });
        Self { number, subject, standing, command: None, seconds: 0.0 }
    }

    pub fn case(&self) -> Option<&str> {
        if let Subject::Case { name, .. } = &self.subject { Some(name) } else { None }
    }

    pub fn figures(&self) -> Option<&SceneFigures> {
        if let Subject::Scene(figures) = &self.subject { figures.as_ref() } else { None }
    }

    pub fn failure(&self) -> Option<&str> {
        if let Standing::Failed(message) = &self.standing { Some(message) } else { None }
    }

    /// "scene 3" or "case edges".
    pub fn label(&self) -> String {
        self.case().map_or_else(|| format!("scene {}", self.number), |name| format!("case {name}"))
    }
}

impl Standing {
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

impl Journal {
    /// Call [`Journal::sort`] after the last.
    pub fn merge(&mut self, other: Self) {
        fn first<T>(ours: Option<(usize, T)>, theirs: Option<(usize, T)>) -> Option<(usize, T)> {
            ours.into_iter().chain(theirs).min_by_key(|(number, _)| *number)
        }
        self.entries.extend(other.entries);
        self.outcomes.extend(other.outcomes);
        self.tally.merge(other.tally);
        self.checked = std::mem::take(&mut self.checked).max(other.checked);
        self.unjudged = self.unjudged.take().or(other.unjudged);
        self.seconds = self.seconds.max(other.seconds);
        self.build_seconds = self.build_seconds.max(other.build_seconds);
        self.reduction = first(self.reduction.take(), other.reduction);
        self.comparison = first(self.comparison.take(), other.comparison);
    }

    pub fn sort(&mut self) {
        self.entries.sort_by_key(|entry| entry.number);
        self.outcomes.sort_by_key(|(number, ..)| *number);
    }

    pub fn failures(&self) -> impl Iterator<Item = &Checked> {
        self.entries.iter().filter(|entry| entry.failure().is_some())
    }

    pub fn not_run(&self) -> impl Iterator<Item = &Checked> {
        self.entries.iter().filter(|entry| matches!(entry.standing, Standing::NotRun(_)))
    }

    pub fn scenes(&self) -> impl Iterator<Item = &Checked> {
        self.entries.iter().filter(|entry| entry.case().is_none())
    }

    pub fn cases(&self) -> impl Iterator<Item = &Checked> {
        self.entries.iter().filter(|entry| entry.case().is_some())
    }
}
