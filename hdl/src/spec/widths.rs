//! The widths of what a design moves about: the one source for its circuits and its resource model.

use super::design::Design;
use super::tree::Tree;
use crate::netlist::bits_for;

/// A row number, or a count of rows.
pub const ROW_BITS: u32 = 17;
/// A column number.
pub const COLUMN_BITS: u32 = 16;
/// A pixel's distance from the anchor pixel, in two's complement.
pub const OFFSET_BITS: u32 = 18;

/// Widths in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Widths {
    /// One coordinate of a pixel.
    pub coordinate: u32,
    /// A point's mark for the proved interior: 1 in a design that has it, and otherwise 0.
    pub mark: u32,
    /// An anchor or a step.
    pub anchor: u32,
    /// A dwell inside the machine, which can be narrower than in memory.
    pub count: u32,
    /// The dwells of one beat, each as wide as a count.
    pub beat: u32,
    /// The number of a slot in the reorder buffer.
    pub slot: u32,
    /// The number of a stage.
    pub stage: u32,
    /// The path from the arbiter to a unit: without branches, the unit's number.
    pub unit: u32,
    /// A burst's beats, less one.
    pub length: u32,
    /// An address that counts beats instead of bytes. A stream has none.
    pub address: u32,
    /// The part of such an address that lies within a 4 KiB page.
    pub page: u32,
    /// A burst's mark for the end of a branch's turn: 1 in a stream, and otherwise 0.
    pub turn: u32,
}

impl Widths {
    /// A design's widths.
    pub fn of(design: &Design) -> Self {
        let (count, length) = (bits_for(design.max_iter_limit()), bits_for(design.burst_beats() - 1));
        let address = if design.is_stream() { 0 } else { design.addr_bits() - design.bus_bytes().ilog2() };
        Self {
            coordinate: design.format().bits(),
            mark: design.skip().interior().into(),
            anchor: design.format().anchor_bits(),
            count,
            beat: count * design.dwells_per_beat(),
            slot: bits_for(design.reorder_depth() - 1),
            stage: bits_for(design.unroll() - 1),
            unit: Tree::of(design).root().path_bits(),
            length,
            address,
            page: (4096 / design.bus_bytes()).ilog2(),
            turn: design.is_stream().into(),
        }
    }
}
