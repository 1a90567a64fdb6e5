//! The registers of a board with a screen, as the host sees them over the serial link.
//!
//! The core's identity registers are at their usual addresses. Its others are out of the host's reach.

use num_bigint::BigUint;

use super::has_shared_shades;
use crate::spec::design::Design;
use crate::spec::format::Format;
use crate::spec::job::words_at;
use crate::spec::registers::{self as core, Access, Register};

/// Each of the core's arguments except the frame's size has a copy at this offset from its own address. The board draws
/// from the copies.
pub const COPIES: u32 = 0x400;
/// Only read: the mode's width in the low half, and its height in the high one.
pub const SIZE: u32 = 0x500;
/// Read and written: 0 shows the bitstream's palette, and any other value the host's.
pub const PALETTE_TAG: u32 = 0x504;
/// See [`Shades::shift`](super::Shades).
pub const SHADE_SHIFT: u32 = 0x508;
/// How often the buttons may still zoom in.
pub const ZOOMS_IN: u32 = 0x50C;
/// How often they may zoom out.
pub const ZOOMS_OUT: u32 = 0x510;
/// The point at the middle pixel, in the anchor's format: the real part and the imaginary one.
const CENTRE: [u32; 2] = [0x520, 0x530];
/// The same in a wide format.
const WIDE_CENTRE: [u32; 2] = [0x520, 0x570];
/// The host's palette: a word of 0xRRGGBB for each shade.
pub const PALETTE: u32 = 0x800;

/// The width of a count of zooms.
pub const ZOOM_BITS: u32 = 10;

/// The width of SHADE_SHIFT. A design whose dwells all are their own shades has none.
pub fn shade_shift_bits(design: &Design) -> u32 {
    if has_shared_shades(design) { 5 } else { 0 }
}

/// The core's arguments that a design has.
pub(crate) fn arguments(design: &Design) -> impl Iterator<Item = &'static Register> {
    core::ALL.iter().filter(|register| register.access == Access::Argument && register.bits(design) > 0)
}

/// Whether the host can set an argument. The mode fixes the others.
pub fn has_copy(address: u32) -> bool {
    ![core::WIDTH.address, core::HEIGHT.address].contains(&address)
}

/// The words that are written to the core for each frame: its arguments, and then START.
pub(crate) fn loaded_words(design: &Design) -> u32 {
    arguments(design).map(|register| register.words(design)).sum::<u32>() + 1
}

/// Where a design of this format has the two parts of its centre.
pub fn centre(format: Format) -> [u32; 2] {
    if format.is_wide() { WIDE_CENTRE } else { CENTRE }
}

/// The writes that put a point there.
pub fn centre_writes(format: Format, point: &[BigUint; 2]) -> Vec<(u32, u32)> {
    [0, 1].map(|axis| words_at(centre(format)[axis], format.anchor_bits(), &point[axis])).concat()
}
