//! The bundles between the blocks of a board with a screen.

use crate::netlist::{Bundle, Sig};
use crate::spec::design::Design;
use crate::spec::video::registers::shade_shift_bits;
use crate::spec::video::{Move, Raster, SHADE_BITS};
use crate::spec::widths::Widths;

/// The width of a set of moves, which has a bit for each of [`Move::ALL`].
pub(super) const MOVES: u32 = Move::ALL.len() as u32;

/// Whether a set of moves has this one.
pub(super) fn has(moves: Sig<'_>, one: Move) -> Sig<'_> {
    moves.bit(one as u32)
}

/// From the writer to the screen's RAM.
pub(super) fn shade_writes(raster: Raster) -> Bundle {
    Bundle::default()
        .forward("write", 1, "A shade is written on this clock.")
        .forward("address", raster.address_bits(), "Its place.")
        .forward("data", SHADE_BITS, "The shade.")
}

/// From the view to the host's palette.
pub(super) fn palette_writes() -> Bundle {
    Bundle::default()
        .forward("write", 1, "A colour is written on this clock.")
        .forward("address", SHADE_BITS, "Its shade.")
        .forward("data", 24, "{red, green, blue}")
        .forward("is_hosts", 1, "The host's palette is to be shown, and not the bitstream's.")
}

/// From the view to the writer.
pub(super) fn shading(design: &Design) -> Bundle {
    let bundle =
        Bundle::default().forward("max_dwell", Widths::of(design).count, "max_iter, as wide as a dwell.");
    match shade_shift_bits(design) {
        0 => bundle,
        bits => {
            bundle.forward("shift", bits, "So many low bits of a high dwell make no difference to its shade.")
        }
    }
}

/// From the scanout to the core's side, in a race. Each signal is one bit that changes at most once a line, so
/// each can go through a synchroniser of its own.
pub(super) fn race() -> Bundle {
    Bundle::default()
        .forward("frame", 1, "Changes when a frame's last row has been shown.")
        .forward("shown", 1, "Changes when any other row has.")
        .backward("echo", 1, "Takes frame's value when the core has been started on the next frame.")
        .backward("written", 1, "Changes when a row is wholly in the RAM.")
}
