//! What a board's screen is: its timing, its shades, its buttons and its registers.

mod mode;
pub mod registers;

use std::fmt;
use std::str::FromStr;

pub use mode::{Blanking, VideoMode};

use super::choice::UnknownName;
use super::design::Design;
use super::widths::Widths;
use crate::netlist::{Ram, bits_for};

/// The width of a shade. Block RAMs are 9 or 10 bits wide, so the ninth is free.
pub const SHADE_BITS: u32 = 9;
/// The shade of a pixel that reaches max_iter.
pub const INSIDE: u32 = (1 << SHADE_BITS) - 1;
/// Dwells below this are always their own shades.
pub(crate) const EXACT_SHADES: u32 = 256;
/// The colour of a row that was not ready in time, as 0xRRGGBB. No palette has it.
pub const LATE_COLOUR: u32 = 0xFF_00FF;
/// The pixels that one press pans by: a power of two.
pub const PAN_PIXELS: u32 = 32;
/// For how long the buttons must be still before they count.
pub const SETTLING_SECONDS: f64 = 0.005;
/// The pixel clocks from an address to its shade, and from a shade to its colour.
pub const SHADE_LATENCY: u32 = 4;
pub(crate) const COLOUR_LATENCY: u32 = 2;
/// The clocks that the loader takes for each of the core's registers.
const CLOCKS_PER_WRITE: u32 = 5;

/// What the buttons can do to the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Move {
    /// Towards the top row.
    Up,
    /// Towards the bottom row.
    Down,
    /// Towards the first column.
    Left,
    /// Towards the last column.
    Right,
    /// Halves the span, about the middle.
    ZoomIn,
    /// Doubles it.
    ZoomOut,
    /// Back to the scene and the palette that the board starts on.
    Home,
}

impl Move {
    /// Every move.
    pub const ALL: &[Self] =
        &[Self::Up, Self::Down, Self::Left, Self::Right, Self::ZoomIn, Self::ZoomOut, Self::Home];

    fn name(self) -> &'static str {
        ["up", "down", "left", "right", "zoom-in", "zoom-out", "home"][self as usize]
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Move {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        let (word, all) = (text.trim().to_ascii_lowercase().replace('_', "-"), Self::ALL.iter().copied());
        let names = || all.clone().map(Self::name).collect::<Vec<_>>().join(", ");
        all.clone()
            .find(|known| known.name() == word)
            .ok_or_else(|| UnknownName(format!("one of: {}", names())))
    }
}

/// How dwells share the shades, which are what the screen's RAM holds and the palette colours.
#[derive(Clone, Copy, Debug)]
pub struct Shades {
    max_iter: u32,
    /// Above the exact ones, 2^`shift` dwells share a shade. It is 0 up to a max_iter of 511.
    pub shift: u32,
}

impl Shades {
    /// The finest that reach this max_iter.
    pub fn new(max_iter: u32) -> Self {
        let highest = max_iter.saturating_sub(EXACT_SHADES + 1);
        let shift =
            (0..).find(|shift| EXACT_SHADES + (highest >> shift) < INSIDE).expect("some shift gives 0");
        Self { max_iter, shift }
    }

    /// A dwell's shade.
    pub fn of(self, dwell: u32) -> u32 {
        match dwell {
            _ if dwell == self.max_iter => INSIDE,
            ..EXACT_SHADES => dwell,
            _ => EXACT_SHADES + ((dwell - EXACT_SHADES) >> self.shift),
        }
    }

    /// The lowest dwell that has a shade, if any has.
    pub fn first_dwell(self, shade: u32) -> Option<u32> {
        let dwell = match shade {
            INSIDE => return Some(self.max_iter),
            ..EXACT_SHADES => shade,
            _ => EXACT_SHADES + ((shade - EXACT_SHADES) << self.shift),
        };
        (dwell < self.max_iter).then_some(dwell)
    }
}

/// A mode, and the RAM between the core and the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Raster {
    /// The screen's timing.
    pub mode: VideoMode,
    /// The rows that the RAM holds: 2 to the mode's height.
    pub rows: u32,
}

impl Raster {
    /// The fewest rows: one that is being shown, and one that is being drawn.
    pub const FEWEST_ROWS: u32 = 2;

    /// Whether the RAM holds less than a frame, so that the core must draw each row before the beam gets to it.
    pub fn races(self) -> bool {
        self.rows < self.mode.height
    }

    /// The shades in the RAM.
    pub fn shades(self) -> u32 {
        self.rows * self.mode.width
    }

    /// The width of a shade's address.
    pub fn address_bits(self) -> u32 {
        bits_for(self.shades() - 1)
    }

    /// The shades' RAM, and the two palettes'.
    pub fn rams(self) -> [Ram; 2] {
        [Ram::registered(SHADE_BITS, self.shades()), Ram::registered(24, 2 << SHADE_BITS)]
    }

    /// The core's clocks from the end of one frame on the screen to the first that it counts of the next.
    pub fn restart_clocks(design: &Design) -> u32 {
        registers::loaded_words(design) * CLOCKS_PER_WRITE + 6
    }
}

/// Whether a design's dwells can pass those that are their own shades.
pub(crate) fn has_shared_shades(design: &Design) -> bool {
    Widths::of(design).count > EXACT_SHADES.ilog2()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shades_are_exact_up_to_511_and_never_meet_the_inside() {
        for max_iter in (0..1100).chain([65_535, 100_000, 1 << 24]) {
            let shades = Shades::new(max_iter);
            assert_eq!(shades.shift == 0, max_iter <= 511, "{max_iter}");
            assert_eq!(shades.first_dwell(shades.of(max_iter)), Some(max_iter));
            for dwell in (0..max_iter.min(1100)).chain(max_iter.checked_sub(1)) {
                let first = shades.first_dwell(shades.of(dwell)).unwrap();
                assert!(
                    shades.of(dwell) < INSIDE && dwell - first < 1 << shades.shift,
                    "{dwell} of {max_iter}"
                );
            }
        }
    }
}
