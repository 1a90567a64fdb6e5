//! How writeback cuts a unit's rows into bursts.

use std::iter::StepBy;
use std::ops::Range;

use mandelpipe_hdl::{Design, Layout};

#[derive(Clone)]
pub(crate) struct Bursts {
    /// The dwells in a beat.
    lanes: u32,
    bus_bytes: u32,
    burst_beats: u32,
    is_stream: bool,
    layout: Layout,
    width: u32,
    rows: StepBy<Range<u32>>,
    left_in_row: u32,
    /// The next beat's address.
    address: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct BurstShape {
    /// The address of its first byte.
    pub address: u64,
    pub beats: u32,
    pub pixels: u32,
    pub starts_row: bool,
    pub ends_row: bool,
}

impl Bursts {
    pub fn new(design: &Design, unit: u32, layout: Layout, width: u32, height: u32) -> Self {
        Self {
            lanes: design.dwells_per_beat(),
            bus_bytes: design.bus_bytes(),
            burst_beats: design.burst_beats(),
            is_stream: design.is_stream(),
            layout,
            width,
            rows: design.rows_of(unit, height),
            left_in_row: 0,
            address: 0,
        }
    }
}

impl Iterator for Bursts {
    type Item = BurstShape;

    #[inline(always)]
    fn next(&mut self) -> Option<BurstShape> {
        let starts_row = self.left_in_row == 0;
        if starts_row {
            let Layout { base, stride } = self.layout;
            self.address = base.wrapping_add(u64::from(self.rows.next()?) * u64::from(stride));
            self.left_in_row = self.width;
        }
        let Self { address, lanes, bus_bytes, .. } = *self;
        let to_page_end = match self.is_stream {
            true => u32::MAX,
            false => (4096 - address % 4096) as u32 / bus_bytes,
        };
        let beats = self.left_in_row.div_ceil(lanes).min(to_page_end).min(self.burst_beats);
        let pixels = self.left_in_row.min(beats * lanes);
        self.address = address.wrapping_add((beats * bus_bytes).into());
        self.left_in_row -= pixels;
        Some(BurstShape { address, beats, pixels, starts_row, ends_row: self.left_in_row == 0 })
    }
}
