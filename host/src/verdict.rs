//! What limits a design on a frame, and the flag that would help.

use std::fmt;

use mandelpipe_sim::{Activity, UnitReport};

use crate::text::percent;
use crate::{Design, Job, Partition, Report};

/// A loss smaller than this share of the clocks is not worth a change.
const NOTABLE: f64 = 0.12;
const MOST_UNROLL: u32 = *Design::UNROLL.end();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bottleneck {
    Calculation,
    Memory,
    BusWidth,
    ReorderDepth,
    Imbalance,
}

impl Bottleneck {
    pub fn name(self) -> &'static str {
        match self {
            Self::Calculation => "calculation",
            Self::Memory => "memory",
            Self::BusWidth => "bus width",
            Self::ReorderDepth => "reorder depth",
            Self::Imbalance => "imbalance",
        }
    }
}

pub(crate) struct Verdict {
    pub bottleneck: Bottleneck,
    pub finding: String,
    /// Flags to add to the command, unless nothing would help.
    pub advice: Option<String>,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.finding)?;
        self.advice.iter().try_for_each(|flags| write!(f, " Try {flags}."))
    }
}

/// The facts that a verdict rests on.
pub(crate) struct Case<'a> {
    pub design: &'a Design,
    pub job: &'a Job,
    pub report: &'a Report,
    pub memory_gbps: Option<f64>,
}

impl Case<'_> {
    /// Each stage's clocks over all units, in the order of the flow, and then the bus's.
    pub fn stages(&self) -> [(&'static str, Activity); 4] {
        [
            ("submit", self.report.total(|unit| unit.submit)),
            ("calculate", self.report.total(|unit| unit.calculate)),
            ("writeback", self.report.total(|unit| unit.writeback)),
            ("bus", self.report.bus),
        ]
    }

    /// Each pipe's peak fill in any unit, and its depth.
    pub fn pipes(&self) -> [(&'static str, u32, u32); 3] {
        let peak = |of: fn(&UnitReport) -> u32| self.report.units.iter().map(of).max().unwrap_or(0);
        [
            ("points", peak(|unit| unit.points_peak), self.design.pipe_depth()),
            ("reorder", peak(|unit| unit.reorder_peak), self.design.reorder_depth()),
            ("dwells", peak(|unit| unit.dwells_peak), self.design.pipe_depth()),
        ]
    }

    /// Blames each idle clock at the calculations' entries on a cause, and names the largest.
    pub fn verdict(&self) -> Verdict {
        let (report, units) = (self.report, &self.report.units);
        let share = |clocks: &dyn Fn(&UnitReport) -> u64| {
            units.iter().map(clocks).sum::<u64>() as f64 / (units.len() as f64 * report.cycles as f64)
        };
        let last = units.iter().map(|unit| unit.finished_at).max().unwrap_or(0);
        let backed_up = |unit: &UnitReport| unit.calculate.blocked.min(unit.writeback.blocked);
        let downstream = share(&backed_up) + (report.cycles - last) as f64 / report.cycles as f64;
        let no_slot = share(&|unit| unit.calculate.blocked - backed_up(unit));
        let idle = share(&|unit| last - unit.finished_at);
        let bus_in_use =
            (report.bus.busy + report.bus.blocked + report.awaiting_responses) as f64 / report.cycles as f64;

        let worst = no_slot.max(idle).max(NOTABLE);
        if bus_in_use > 1.0 - NOTABLE || (downstream >= worst && bus_in_use > NOTABLE) {
            self.downstream()
        } else if no_slot >= worst {
            self.reorder_depth(no_slot)
        } else if idle >= worst {
            self.imbalance(idle)
        } else {
            self.calculation(share(&|unit| unit.calculate.busy))
        }
    }

    fn downstream(&self) -> Verdict {
        let (design, report, bus) = (self.design, self.report, self.report.bus);
        let of_frame = |clocks: u64| percent(clocks as f64 / report.cycles as f64);
        let narrower =
            [8, 16].into_iter().find(|&bits| bits < design.dwell_bits() && self.job.max_iter >> bits == 0);
        let narrower = narrower.map(|bits| format!("--dwell-bits {bits} --bus-bits {}", design.bus_bits()));
        let longest = design.longest_burst();
        let longer = (design.burst_beats() < longest)
            .then(|| format!("--burst-beats {}", longest.min(4 * design.burst_beats())));

        let (bottleneck, finding, advice) = if report.awaiting_responses > bus.blocked.max(bus.busy / 10) {
            let finding = format!(
                "The design is memory-bound: the bus waits for responses on {} of the clocks.",
                of_frame(report.awaiting_responses)
            );
            (Bottleneck::Memory, finding, longer.or(narrower))
        } else if bus.blocked > bus.busy / 10 {
            let finding = format!(
                "The design is memory-bound: the memory is at its limit on {} of the clocks.",
                of_frame(bus.busy + bus.blocked)
            );
            (
                Bottleneck::Memory,
                finding,
                narrower.or(self.memory_gbps.map(|gbps| format!("--memory-gbps {}", 2.0 * gbps))),
            )
        } else {
            let finding = format!(
                "The bus width is the limit: the bus carries a beat on {} of the clocks.",
                of_frame(bus.busy)
            );
            let wider = (design.bus_bits() < 1024).then(|| match design.burst_beats() > longest / 2 {
                true => format!("--bus-bits {} --burst-beats {}", 2 * design.bus_bits(), longest / 2),
                false => format!("--bus-bits {}", 2 * design.bus_bits()),
            });
            // The arbiter grants on every other clock, so single beats fill half the bus at most.
            (
                Bottleneck::BusWidth,
                finding,
                longer.filter(|_| design.burst_beats() == 1).or(wider).or(narrower),
            )
        };
        Verdict { bottleneck, finding, advice }
    }

    fn reorder_depth(&self, lost: f64) -> Verdict {
        let deeper = (4 * self.design.reorder_depth().max(self.design.timing().lap / 4)).next_power_of_two();
        Verdict {
            bottleneck: Bottleneck::ReorderDepth,
            finding: format!(
                "The reorder depth is the limit: pixels wait for a slot on {} of the clocks.",
                percent(lost)
            ),
            advice: Design::REORDER_DEPTH.contains(&deeper).then(|| format!("--reorder-depth {deeper}")),
        }
    }

    fn imbalance(&self, lost: f64) -> Verdict {
        let (design, units) = (self.design, self.design.units());
        let fewer = (units / 2).clamp(1, self.job.height);
        let unroll = (design.unroll() * units / fewer).min(MOST_UNROLL).min(self.job.max_iter);
        let advice = match design.partition() == Partition::Block && self.job.height > units {
            true => Some("--partition interleaved".into()),
            false => (unroll > design.unroll()).then(|| format!("--units {fewer} --unroll {unroll}")),
        };
        let finding = format!(
            "Imbalance is the limit: units that have finished their rows idle for {} of the clocks.",
            percent(lost)
        );
        Verdict { bottleneck: Bottleneck::Imbalance, finding, advice }
    }

    fn calculation(&self, busy: f64) -> Verdict {
        let (units, unroll) = (self.design.units(), self.design.unroll());
        let bottleneck = Bottleneck::Calculation;
        if busy < 0.5 {
            let finding = format!(
                "The calculation's latency is the limit: the frame is too small to fill the units, which are busy on {} of the clocks.",
                percent(busy)
            );
            return Verdict { bottleneck, finding, advice: None };
        }
        let more_units = (2 * units <= self.job.height.min(*Design::UNITS.end()))
            .then(|| format!("--units {}", 2 * units));
        let more_stages = (unroll < self.job.max_iter.min(MOST_UNROLL))
            .then(|| format!("--unroll {}", (2 * unroll).min(MOST_UNROLL)));
        let finding =
            format!("The calculation is the limit: the units are busy on {} of the clocks.", percent(busy));
        Verdict { bottleneck, finding, advice: more_units.or(more_stages) }
    }
}
