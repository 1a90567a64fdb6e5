//! A frame over time: what each stage did and each pipe held, in the same space for a frame of any length.

use std::ops::Range;

use crate::Activity;

/// The frame is cut into windows, all but the last of the same length.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// The clocks of the frame, and of a window.
    pub cycles: u64,
    /// A power of two.
    pub window: u64,
    /// Each unit.
    pub units: Vec<UnitProfile>,
    /// The W channel, in each window.
    pub bus: Vec<Activity>,
    /// The most spans that a stage's rows are told in.
    pub(crate) spans: u32,
}

/// One unit's share of a [`Profile`].
#[derive(Clone, Debug)]
pub struct UnitProfile {
    /// Submit, calculate and writeback, in each window.
    pub stages: [Vec<Activity>; 3],
    /// The points pipe, the reorder buffer, the dwells pipe and the buffer of beats: the sum of the fill over each
    /// window's clocks.
    pub fills: [Vec<u64>; 4],
    /// Its rows, in order.
    pub rows: Vec<RowSpan>,
}

/// Some of a unit's rows that follow each other.
#[derive(Clone, Debug)]
pub struct RowSpan {
    /// Their places among the unit's rows.
    pub rows: Range<u32>,
    /// For each stage, from the clock on which it took their first pixel to the one after it took their last.
    pub clocks: [Range<u64>; 3],
}

impl Profile {
    /// An empty one for a frame of so many cycles, with at most so many windows, and spans in a unit.
    pub fn new(cycles: u64, windows: u32, spans: u32) -> Self {
        Self { cycles, window: cycles.div_ceil(windows.into()).next_power_of_two(), spans, ..Self::default() }
    }

    /// The clocks of each window.
    pub fn windows(&self) -> impl Iterator<Item = Range<u64>> + use<> {
        let Self { cycles, window, .. } = *self;
        (0..cycles.div_ceil(window)).map(move |n| n * window..cycles.min((n + 1) * window))
    }
}
