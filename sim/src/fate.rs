//! What becomes of a pixel in the calculation.

use mandelpipe_hdl::Laps;

/// A pixel's dwell or, if a short cut ended it, the laps that it took. Its dwell is then max_iter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fate(u32);

impl Fate {
    /// No dwell and no count of laps reaches this bit.
    const CUT: u32 = 1 << 31;
    /// That of a point in the proved interior.
    pub const PROVED: Self = Self::cut_after(1);

    pub fn of_dwell(dwell: u32) -> Self {
        Self(dwell & !Self::CUT)
    }

    pub const fn cut_after(laps: u32) -> Self {
        Self(Self::CUT | laps)
    }

    pub fn is_cut(self) -> bool {
        self.0 >= Self::CUT
    }

    #[inline(always)]
    pub fn dwell(self, max_iter: u32) -> u32 {
        if self.is_cut() { max_iter } else { self.0 }
    }

    #[inline(always)]
    pub fn laps(self, laps: Laps) -> u32 {
        if self.is_cut() { self.0 - Self::CUT } else { laps.of(self.0) }
    }
}
