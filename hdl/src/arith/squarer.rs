//! How a wide format's squares are cut up.

/// The widest square that is tiled over DSPs as it is. Three of half the width take fewer above that.
const WIDEST_TILED: u32 = 64;

/// A circuit that squares an unsigned value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Squarer {
    pub bits: u32,
    /// Its initiation interval.
    pub fold: u32,
    /// Whether its value is a whole coordinate, and not a part of one.
    pub is_whole: bool,
}

impl Squarer {
    /// The squarer of a stage with this fold. Its operands are absolute values below 8.
    pub fn of_stage(fraction: u32, fold: u32) -> Self {
        Self { bits: fraction + 3, fold: fold.div_ceil(3), is_whole: true }
    }

    /// The squarer of its three parts, unless it is tiled over DSPs.
    pub fn half(self) -> Option<Self> {
        let half = Self { bits: self.bits.div_ceil(2), fold: self.fold.div_ceil(3), is_whole: false };
        (self.fold > 1 || self.bits > WIDEST_TILED).then_some(half)
    }
}
