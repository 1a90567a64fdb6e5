//! What limits a design on a frame, and the settings that would help.

mod advice;
mod changes;

use std::fmt;

pub(crate) use advice::{Advice, Adviser};
use mandelpipe_hdl::Timing;
use mandelpipe_sim::UnitReport;
use serde::{Serialize, Serializer};

use crate::text::{grouped, percent};
use crate::{Design, Job, Report, Skip};

/// A loss smaller than this share of the clocks is not the limit.
const NOTABLE: f64 = 0.12;

/// A cause of lost clocks. The bus and the memory are one cause, `Downstream`, since they have the same remedies.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    Calculation,
    Downstream,
    ReorderDepth,
    Imbalance,
    /// A stream's units wait for each other.
    RowOrder,
}

/// What limits a design's speed on a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bottleneck {
    /// The units are busy, or the frame is too small to fill them.
    Calculation,
    /// The memory's rate or its latency, or the rate of a stream's sink.
    Memory,
    /// The bus to the memory is full.
    BusWidth,
    /// Pixels wait for a slot in the reorder buffer.
    ReorderDepth,
    /// Some units finish their rows long before others.
    Imbalance,
    /// In a stream, units have filled their row buffers and wait for their turn.
    RowBuffer,
}

impl Serialize for Bottleneck {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(self.name())
    }
}

impl Bottleneck {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Calculation => "calculation",
            Self::Memory => "memory",
            Self::BusWidth => "bus width",
            Self::ReorderDepth => "reorder depth",
            Self::Imbalance => "imbalance",
            Self::RowBuffer => "row buffer",
        }
    }
}

pub(crate) struct Verdict {
    pub bottleneck: Bottleneck,
    explanation: String,
    pub advice: Option<Advice>,
    /// Whether more arithmetic is wanted, and the target has no room for it.
    is_full: bool,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.explanation, if self.is_full { " The part is full." } else { "" })?;
        self.advice.iter().try_for_each(|Advice { settings, gain, is_simulated, .. }| {
            let gain =
                if *is_simulated { percent(*gain) } else { format!("an estimated {:.0}%", 100.0 * gain) };
            write!(f, " Try {settings} to save {gain} of the cycles.")
        })
    }
}

/// A design, a job, and the timing model's report of running the one on the other.
pub(crate) struct TimedRun<'a> {
    pub design: &'a Design,
    pub job: &'a Job,
    pub report: &'a Report,
}

impl TimedRun<'_> {
    /// Each pipe's peak fill in any unit, and its depth.
    pub fn pipes(&self) -> [(&'static str, u32, u32); 3] {
        let peak = |of: fn(&UnitReport) -> u32| self.report.units.iter().map(of).max().unwrap_or(0);
        [
            ("points", peak(|unit| unit.points_peak), self.design.pipe_depth()),
            ("reorder", peak(|unit| unit.reorder_peak), self.design.reorder_depth()),
            ("dwells", peak(|unit| unit.dwells_peak), self.design.pipe_depth()),
        ]
    }

    /// The verdict from the stall counts alone, with no advice.
    pub fn verdict(&self) -> Verdict {
        self.verdict_on(self.main_cause())
    }

    /// Attributes each clock on which a unit's first stage is idle to a cause, and returns the largest cause.
    fn main_cause(&self) -> Cause {
        let (report, bus) = (self.report, self.report.bus);
        let downstream = self.of_units(backed_up) + self.of_frame(report.cycles - self.last_finish());
        let bus_in_use =
            self.of_frame(self.granting().max(bus.busy + bus.blocked) + report.awaiting_responses);
        let worst = self.without_slot().max(self.idle()).max(NOTABLE);
        if self.busy() > 1.0 - NOTABLE {
            // The bus may be full too, but relieving it would leave the units no faster.
            Cause::Calculation
        } else if self.design.is_stream() && bus_in_use <= 1.0 - NOTABLE && downstream >= worst {
            Cause::RowOrder
        } else if bus_in_use > 1.0 - NOTABLE || (downstream >= worst && bus_in_use > NOTABLE) {
            Cause::Downstream
        } else if self.without_slot() >= worst {
            Cause::ReorderDepth
        } else if self.idle() >= worst {
            Cause::Imbalance
        } else {
            Cause::Calculation
        }
    }

    fn verdict_on(&self, cause: Cause) -> Verdict {
        let (bus, awaiting) = (self.report.bus, self.report.awaiting_responses);
        let (bottleneck, explanation, share) = match cause {
            Cause::Downstream if self.design.is_stream() && bus.blocked > bus.busy / 10 => (
                Bottleneck::Memory,
                "The stream's sink is the limit: it takes all that it can on",
                self.of_frame(bus.busy + bus.blocked),
            ),
            Cause::RowOrder => (
                Bottleneck::RowBuffer,
                "The row buffer is the limit: rows leave in order, and units wait for their turn on",
                self.of_units(backed_up),
            ),
            Cause::Downstream if awaiting > bus.blocked.max(bus.busy / 10) => (
                Bottleneck::Memory,
                "The design is memory-bound: the bus waits for responses on",
                self.of_frame(awaiting),
            ),
            Cause::Downstream if bus.blocked > bus.busy / 10 => (
                Bottleneck::Memory,
                "The design is memory-bound: the memory is at its limit on",
                self.of_frame(bus.busy + bus.blocked),
            ),
            Cause::Downstream if self.granting() > bus.busy => (
                Bottleneck::BusWidth,
                "The bus is the limit: bursts of one beat fill half of it at most, and it carries a beat on",
                self.of_frame(bus.busy),
            ),
            Cause::Downstream => (
                Bottleneck::BusWidth,
                "The bus width is the limit: the bus carries a beat on",
                self.of_frame(bus.busy),
            ),
            Cause::ReorderDepth => (
                Bottleneck::ReorderDepth,
                "The reorder depth is the limit: pixels wait for a slot on",
                self.without_slot(),
            ),
            Cause::Imbalance => (
                Bottleneck::Imbalance,
                "Imbalance is the limit: units that have finished their rows idle for",
                self.idle(),
            ),
            Cause::Calculation if self.busy() < 0.5 => (
                Bottleneck::Calculation,
                "The calculation's latency is the limit: the frame is too small to fill the units, which are busy on",
                self.busy(),
            ),
            Cause::Calculation => {
                (Bottleneck::Calculation, "The calculation is the limit: the units are busy on", self.busy())
            }
        };
        let explanation = format!("{explanation} {} of the clocks.", percent(share));
        Verdict { bottleneck, explanation, advice: None, is_full: false }
    }

    fn busy(&self) -> f64 {
        self.of_units(|unit| unit.calculate.busy)
    }

    fn without_slot(&self) -> f64 {
        self.of_units(|unit| unit.calculate.blocked - backed_up(unit))
    }

    /// The share of the clocks in which units have finished, and wait for the last one.
    fn idle(&self) -> f64 {
        let last = self.last_finish();
        self.of_units(|unit| last - unit.finished_at)
    }

    fn last_finish(&self) -> u64 {
        self.report.units.iter().map(|unit| unit.finished_at).max().unwrap_or(0)
    }

    /// The clocks that the arbiter needs for its grants, not counting bursts that are split at the end of a page.
    fn granting(&self) -> u64 {
        let (design, job) = (self.design, self.job);
        let bursts_in_row = job.width.div_ceil(design.dwells_per_beat() * design.burst_beats());
        u64::from(bursts_in_row) * u64::from(job.height * Timing::of(design).grant_interval)
    }

    fn of_frame(&self, clocks: u64) -> f64 {
        clocks as f64 / self.report.cycles as f64
    }

    /// The mean share of the frame's clocks, over the units.
    fn of_units(&self, clocks: impl Fn(&UnitReport) -> u64) -> f64 {
        self.of_frame(self.report.units.iter().map(clocks).sum()) / self.report.units.len() as f64
    }
}

/// A run's iterations, and for a design with short cuts how many of them it computed.
pub(crate) fn work(design: &Design, report: &Report) -> String {
    let [all, computed, skipped] =
        [report.iterations, report.steps, report.iterations - report.steps].map(grouped);
    match design.skip() {
        Skip::None => format!("{all} iterations"),
        _ => format!("{all} iterations: {computed} computed and {skipped} skipped"),
    }
}

/// The clocks on which the calculation is blocked because the writeback is.
fn backed_up(unit: &UnitReport) -> u64 {
    unit.calculate.blocked.min(unit.writeback.blocked)
}
