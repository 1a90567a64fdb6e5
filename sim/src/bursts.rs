//! How writeback cuts a unit's rows into bursts.

use std::iter::StepBy;
use std::ops::Range;

use mandelpipe_hdl::{Design, Layout};

pub(crate) struct Bursts<'a> {
    design: &'a Design,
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

impl<'a> Bursts<'a> {
    pub fn new(design: &'a Design, unit: u32, layout: Layout, width: u32, height: u32) -> Self {
        Self { design, layout, width, rows: design.rows_of(unit, height), left_in_row: 0, address: 0 }
    }
}

impl Iterator for Bursts<'_> {
    type Item = BurstShape;

    #[inline(always)]
    fn next(&mut self) -> Option<BurstShape> {
        let starts_row = self.left_in_row == 0;
        if starts_row {
            let Layout { base, stride } = self.layout;
            self.address = base.wrapping_add(u64::from(self.rows.next()?) * u64::from(stride));
            self.left_in_row = self.width;
        }
        let (address, lanes, bus_bytes) =
            (self.address, self.design.dwells_per_beat(), self.design.bus_bytes());
        let to_page_end = match self.design.is_stream() {
            true => u32::MAX,
            false => (4096 - address % 4096) as u32 / bus_bytes,
        };
        let beats = self.left_in_row.div_ceil(lanes).min(to_page_end).min(self.design.burst_beats());
        let pixels = self.left_in_row.min(beats * lanes);
        self.address = address.wrapping_add((beats * bus_bytes).into());
        self.left_in_row -= pixels;
        Some(BurstShape { address, beats, pixels, starts_row, ends_row: self.left_in_row == 0 })
    }
}
