//! A row of a sweep's table.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::analyse::stages::StageTable;
use crate::setup::estimate::Estimate;
use crate::{Design, DesignBuilder, Report, json};

/// One of a sweep's designs. Each figure is the one that `simulate` gives for it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct SweptDesign {
    /// Its place in the whole sweep, from 1.
    pub number: usize,
    /// Its parameters. An illegal combination has only those that were given.
    #[serde(flatten)]
    pub parameters: DesignBuilder,
    /// Its target's name.
    pub target: Option<String>,
    /// Its clock.
    pub clock_mhz: Option<f64>,
    /// Its DRAM's name or file, if it has one.
    pub dram: Option<String>,
    /// Its memory's rate, if that is limited.
    pub memory_gbps: Option<f64>,
    /// Its memory's latency, in clocks.
    pub memory_latency: Option<u32>,
    /// How it did on the frame, unless there is a `reason`.
    #[serde(flatten, serialize_with = "json::or_nulls")]
    pub timing: Option<FrameTiming>,
    /// The calculation's latency for a pixel that takes one lap.
    pub calculate_latency: Option<u64>,
    /// With a target: what it takes of that.
    #[serde(flatten, serialize_with = "json::or_nulls")]
    pub size: Option<Estimate>,
    /// The warnings about it, such as that it can't fit its target.
    pub warning: Option<String>,
    /// Why it was not timed: the combination is illegal, or its shard died.
    pub reason: Option<String>,
}

/// A design's time on a frame. The counts of a block's clocks are summed over the units.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FrameTiming {
    /// The design's clocks.
    pub cycles: u64,
    /// The design's time.
    pub frame_seconds: f64,
    /// The share of all iteration slots that did one of the `steps`.
    pub utilization: f64,
    /// The sum of the dwells.
    pub iterations: u64,
    /// Those of them that the design computed.
    pub steps: u64,
    /// On a board: the least time until the frame has come over its serial line.
    pub wait_seconds: Option<f64>,
    /// With a screen: whether no row is late.
    pub keeps_up: Option<bool>,
    /// Submit had a point, and no room for it.
    pub submit_blocked: u64,
    /// A pixel entered the calculation, or began another lap.
    pub calculate_busy: u64,
    /// The reorder buffer had no free slot.
    pub calculate_blocked: u64,
    /// Writeback had a beat, and no room for it.
    pub writeback_blocked: u64,
    /// The bus carried a beat.
    pub bus_busy: u64,
    /// The memory held a beat up.
    pub bus_blocked: u64,
}

impl SweptDesign {
    /// The row with its timing, if that is among these.
    pub(crate) fn with_timing(self, timings: &mut BTreeMap<usize, FrameTiming>) -> Self {
        match timings.remove(&self.number) {
            Some(timing) => Self { timing: Some(timing), reason: None, ..self },
            None => self,
        }
    }
}

impl FrameTiming {
    /// Without a board's figures.
    pub(super) fn of(design: &Design, report: &Report, frame_seconds: f64) -> Self {
        let StageTable([submit, calculate, writeback, bus]) = StageTable::of(report);
        Self {
            cycles: report.cycles,
            frame_seconds,
            utilization: report.utilization(design.unroll()),
            iterations: report.iterations,
            steps: report.steps,
            wait_seconds: None,
            keeps_up: None,
            submit_blocked: submit.blocked,
            calculate_busy: calculate.busy,
            calculate_blocked: calculate.blocked,
            writeback_blocked: writeback.blocked,
            bus_busy: bus.busy,
            bus_blocked: bus.blocked,
        }
    }
}
