//! The tokens that move through the machine, each a record of named fields.

use super::widths::Widths;
use crate::netlist::Record;

impl Record {
    /// A point's mark for the proved interior, if the design has one.
    pub fn mark(widths: Widths) -> Self {
        Self::EMPTY.with("is_interior", widths.mark, "The point is proved never to escape.")
    }

    /// From submit to calculate.
    pub fn point(widths: Widths) -> Self {
        Self::mark(widths).with("im", widths.coordinate, "A pixel's point: the imaginary part.").with(
            "re",
            widths.coordinate,
            "The real part.",
        )
    }

    /// An earlier z of a pixel, to tell whether a later one repeats it.
    pub fn saved(widths: Widths) -> Self {
        Self::EMPTY.with("im", widths.coordinate, "The imaginary part.").with(
            "re",
            widths.coordinate,
            "The real part.",
        )
    }

    /// A pixel's sideband data in a line.
    pub fn line_sideband() -> Self {
        Self::EMPTY.with("is_pixel", 1, "A pixel entered on this clock.")
    }

    /// The same in a ring. The first two fields may be of another pixel, which takes no lap.
    pub fn ring_sideband(widths: Widths) -> Self {
        Self::mark(widths)
            .with("is_new", 1, "A pixel took a slot on this clock.")
            .with("is_pixel", 1, "A pixel began a lap on this clock.")
            .with("is_last", 1, "This lap reaches max_iter.")
            .with("slot", widths.slot, "Its place in the reorder buffer.")
            .with("steps", widths.count, "Its steps in earlier laps.")
    }

    /// What a slot of the reorder buffer holds.
    pub fn slot_contents(widths: Widths) -> Self {
        let flag = Self::EMPTY.with("has_dwell", 1, "The pixel is finished, within max_iter steps.");
        flag.with("dwell", widths.count, "Those steps. Otherwise bit 0 says that it is finished.")
    }

    /// From the end of a lap to the reorder buffer.
    pub fn lap_result(widths: Widths) -> Self {
        Self::EMPTY
            .with("is_finished", 1, "The pixel needs no more laps.")
            .with("is_over", 1, "It has taken more steps than max_iter.")
            .with("steps", widths.count, "Otherwise its steps so far.")
            .with("slot", widths.slot, "Its place in the reorder buffer.")
    }

    /// From calculate to writeback.
    pub fn dwell(widths: Widths) -> Self {
        Self::EMPTY.with("dwell", widths.count, "The steps that a pixel took.")
    }

    /// From writeback to the arbiter.
    pub fn beat(widths: Widths) -> Self {
        Self::EMPTY.with("dwells", widths.beat, "A beat's dwells, the first in the low bits.")
    }

    /// A unit's offer of a burst whose beats are all buffered.
    pub fn burst(widths: Widths) -> Self {
        Self::EMPTY
            .with("ends_row", 1, "The burst is its row's last.")
            .with("length", widths.length, "Its beats, less one.")
            .with("last_address", widths.address, "Its last beat's address, in beats.")
    }

    /// A unit's offer of a burst on its way up the arbiter's tree.
    pub fn offer(widths: Widths, path_bits: u32) -> Self {
        Self::burst(widths).with("ends_turn", widths.turn, "It ends the row of the branch's last unit.").with(
            "unit",
            path_bits,
            "The path to the unit that offers it.",
        )
    }

    /// A granted burst, on its way to the AW channel.
    pub fn address(widths: Widths) -> Self {
        Self::EMPTY.with("length", widths.length, "The burst's beats, less one.").with(
            "first",
            widths.address,
            "Its first beat's address, in beats.",
        )
    }

    /// A granted burst, as an order to fetch its beats.
    pub fn order(widths: Widths) -> Self {
        Self::EMPTY
            .with("unit", widths.unit, "The unit that has the beats.")
            .with("ends_row", 1, "The burst is its row's last.")
            .with("length", widths.length, "Its beats, less one.")
    }

    /// A beat on its way to the W channel, or to the stream.
    pub fn bus_beat(widths: Widths) -> Self {
        Self::EMPTY
            .with("is_last", 1, "The beat ends its burst.")
            .with("ends_row", 1, "It ends its row too, and so may be part empty.")
            .with("dwells", widths.beat, "Its dwells, the first in the low bits.")
    }
}

impl Widths {
    /// A pixel's two coordinates, and its mark.
    pub fn point(self) -> u32 {
        Record::point(self).bits()
    }

    /// A unit's offer of a burst.
    pub fn burst(self) -> u32 {
        Record::burst(self).bits()
    }
}
