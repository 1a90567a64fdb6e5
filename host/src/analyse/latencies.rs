//! The latency and the initiation interval of each of a unit's three blocks.

use mandelpipe_hdl::{FifoTiming, Laps, Timing, Tree};
use serde::Serialize;

use crate::Design;
use crate::text::grouped;

/// A block's timing for one pixel, in clocks, when nothing stalls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BlockLatency {
    /// From taking a pixel to passing it on.
    pub latency: u64,
    /// The same for a pixel that reaches max_iter. It is longer only in a ring's calculation.
    pub max_latency: u64,
    /// From taking a pixel to taking the next.
    pub initiation_interval: u64,
    /// The mean interval if every pixel reaches max_iter.
    pub max_initiation_interval: u64,
}

/// The timing of a unit's blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Latencies {
    /// From a pixel's place in its row to its point.
    pub submit: BlockLatency,
    /// From a point to its dwell, with the reorder buffer.
    pub calculate: BlockLatency,
    /// From a burst's last dwell, through the arbiter, to its first beat on the bus.
    pub writeback: BlockLatency,
}

impl BlockLatency {
    fn pipelined(latency: u32) -> Self {
        let latency = latency.into();
        Self { latency, max_latency: latency, initiation_interval: 1, max_initiation_interval: 1 }
    }
}

impl Latencies {
    pub(crate) const HEADING: [&str; 3] = ["Block", "Latency", "Initiation interval"];

    pub(crate) fn of(design: &Design, max_iter: u32) -> Self {
        let (timing, fold) = (Timing::of(design), u64::from(design.fold()));
        let first_lap = u64::from(timing.slots.latency);
        let laps = u64::from(Laps::new(design, max_iter).of(max_iter));
        let later_laps = (laps - 1) * u64::from(timing.lap);
        let branches = Tree::of(design).tiers().filter_map(FifoTiming::to_parent).map(|way| way.latency);
        let to_grant = 1 + timing.bursts.latency + branches.sum::<u32>();
        Self {
            submit: BlockLatency::pipelined(design.submit_latency()),
            calculate: BlockLatency {
                latency: first_lap,
                max_latency: first_lap + later_laps.next_multiple_of(Timing::RETRY.into()),
                initiation_interval: fold,
                max_initiation_interval: fold * laps,
            },
            writeback: BlockLatency::pipelined(to_grant + timing.grant_to_beat + timing.bus.latency),
        }
    }

    /// The rows of a table under [`Self::HEADING`].
    pub(crate) fn rows(&self) -> [[String; 3]; 3] {
        let range = |least: u64, most: u64| match least == most {
            true => grouped(least),
            false => format!("{} to {}", grouped(least), grouped(most)),
        };
        [("submit", self.submit), ("calculate", self.calculate), ("writeback", self.writeback)].map(
            |(name, it)| {
                let interval = range(it.initiation_interval, it.max_initiation_interval);
                [name.into(), range(it.latency, it.max_latency), interval]
            },
        )
    }
}
