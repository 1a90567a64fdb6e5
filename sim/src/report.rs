//! What a run measured.

use std::iter::Sum;

use crate::DramUse;

/// How a stage spent the frame's clocks. The three add up to all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Activity {
    /// It took on work. In a ring, each lap of a pixel counts.
    pub busy: u64,
    /// It had no work to take.
    pub starved: u64,
    /// It had work, and no room for the result.
    pub blocked: u64,
}

impl Activity {
    pub(crate) fn new(cycles: u64, busy: u64, blocked: u64) -> Self {
        Self { busy, starved: cycles - busy - blocked, blocked }
    }

    /// All its clocks.
    pub fn clocks(self) -> u64 {
        self.busy + self.starved + self.blocked
    }

    /// The busy, starved and blocked clocks as shares of 1.
    pub fn shares(self) -> [f64; 3] {
        [self.busy, self.starved, self.blocked].map(|part| part as f64 / self.clocks().max(1) as f64)
    }
}

impl Sum for Activity {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |all, part| Self {
            busy: all.busy + part.busy,
            starved: all.starved + part.starved,
            blocked: all.blocked + part.blocked,
        })
    }
}

/// One unit's share of a frame.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnitReport {
    /// The first stage.
    pub submit: Activity,
    /// The second stage, at the entry of its first iteration.
    pub calculate: Activity,
    /// The third stage.
    pub writeback: Activity,
    /// The most pixels that the pipe before the calculation held.
    pub points_peak: u32,
    /// The most pixels in flight in the calculation.
    pub reorder_peak: u32,
    /// The most pixels that the pipe after the calculation held.
    pub dwells_peak: u32,
    /// The clock on which the unit packed its last dwell; 0 if it had no rows.
    pub finished_at: u64,
    /// The second stage's activity so far, at up to some hundred moments from the frame's start to its end.
    pub timeline: Vec<Activity>,
}

/// A frame's time, and where it went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// What the machine's cycle counter shows at the end.
    pub cycles: u64,
    /// The sum of all dwells.
    pub iterations: u64,
    /// The iterations that were computed. Short cuts skipped the others.
    pub steps: u64,
    /// Each unit.
    pub units: Vec<UnitReport>,
    /// The W channel: busy with a beat, starved of one, or blocked by the memory.
    pub bus: Activity,
    /// Clocks that the W channel starved because too many bursts were still unanswered.
    pub awaiting_responses: u64,
    /// If the memory is a DRAM.
    #[doc(hidden)]
    pub dram: Option<DramUse>,
    /// The clocks that a stage has for a step.
    pub(crate) fold: u32,
}

impl Report {
    pub(crate) fn of_nothing(units: u32) -> Self {
        let unit = UnitReport {
            submit: Activity::default(),
            calculate: Activity::default(),
            writeback: Activity::default(),
            points_peak: 0,
            reorder_peak: 0,
            dwells_peak: 0,
            finished_at: 0,
            timeline: Vec::new(),
        };
        let units = vec![unit; units as usize];
        Self {
            cycles: 0,
            iterations: 0,
            steps: 0,
            units,
            bus: Activity::default(),
            awaiting_responses: 0,
            dram: None,
            fold: 1,
        }
    }

    /// One stage's clocks, summed over the units.
    pub fn total(&self, stage: impl Fn(&UnitReport) -> Activity) -> Activity {
        self.units.iter().map(stage).sum()
    }

    /// The share of all iteration slots that did one of the [`Report::steps`].
    pub fn utilization(&self, unroll: u32) -> f64 {
        self.steps as f64 * f64::from(self.fold)
            / (self.cycles.max(1) as f64 * self.units.len() as f64 * f64::from(unroll))
    }
}
