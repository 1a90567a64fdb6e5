//! What becomes of a pixel in the calculation.

use mandelpipe_hdl::Laps;

/// A pixel's dwell or, if a short cut ended it, the laps that it took. Its dwell is then max_iter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PixelOutcome(u32);

impl PixelOutcome {
    /// No dwell and no count of laps reaches this bit.
    const SKIPPED: u32 = 1 << 31;
    /// The outcome of a point in the proved interior.
    pub const PROVED: Self = Self::skipped_after(1);

    pub fn of_dwell(dwell: u32) -> Self {
        Self(dwell & !Self::SKIPPED)
    }

    pub const fn skipped_after(laps: u32) -> Self {
        Self(Self::SKIPPED | laps)
    }

    pub fn is_skipped(self) -> bool {
        self.0 >= Self::SKIPPED
    }

    #[inline(always)]
    pub fn dwell(self, max_iter: u32) -> u32 {
        if self.is_skipped() { max_iter } else { self.0 }
    }

    #[inline(always)]
    pub fn laps(self, laps: Laps) -> u32 {
        if self.is_skipped() { self.0 - Self::SKIPPED } else { laps.of(self.0) }
    }
}
