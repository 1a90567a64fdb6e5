//! What the timing model needs to know of some pixels: their laps, as runs of equal ones.

use fearless_simd::prelude::*;
use fearless_simd::{Level, SimdMask, dispatch};
use mandelpipe_hdl::{Design, Laps};

/// What becomes of a pixel in the calculation: its dwell or, if a short cut ends it, the complement of the steps that
/// it has taken when that is noticed. The dwell is then max_iter, so it is always the lesser of the two.
pub(crate) type Outcome = u32;

/// The outcome of a point in the proved interior, in a design that marks them.
pub(crate) const PROVED: Outcome = !0;

/// Neighbouring pixels that take the same number of laps.
#[derive(Clone, Copy, Default)]
pub(crate) struct LapRun {
    pub laps: u32,
    pub pixels: u32,
}

/// The work that a unit's next pixels give it.
pub(crate) struct Work {
    laps: Laps,
    unroll: u32,
    max_iter: u32,
    pub runs: Vec<LapRun>,
    /// The sum of the dwells.
    pub iterations: u64,
    /// Those of them that short cuts saved.
    skipped: u64,
}

impl Work {
    pub fn new(design: &Design, max_iter: u32) -> Self {
        let (laps, unroll) = (Laps::new(design, max_iter), design.unroll());
        Self { laps, unroll, max_iter, runs: Vec::new(), iterations: 0, skipped: 0 }
    }

    /// The iterations that are computed.
    pub fn steps(&self) -> u64 {
        self.iterations - self.skipped
    }

    /// Adds so many pixels with one outcome.
    pub fn add_equal(&mut self, outcome: Outcome, pixels: u32) {
        self.iterations += u64::from(outcome.min(self.max_iter)) * u64::from(pixels);
        self.add_run(outcome, self.laps_of(outcome).0, pixels);
    }

    /// Adds a pixel for each outcome.
    pub fn add(&mut self, outcomes: &[Outcome]) {
        dispatch!(Level::new(), simd => self.add_with(simd, outcomes));
    }

    #[inline(always)]
    fn add_with<S: Simd>(&mut self, simd: S, mut outcomes: &[Outcome]) {
        let mut sum = 0u64;
        for &outcome in outcomes {
            sum = sum.wrapping_add(outcome.min(self.max_iter).into());
        }
        self.iterations += sum;
        while let Some(&first) = outcomes.first() {
            let (laps, alike) = self.laps_of(first);
            let pixels = leading(simd, outcomes, alike);
            self.add_run(first, laps, pixels as u32);
            outcomes = &outcomes[pixels..];
        }
    }

    /// An outcome's laps, and the first and the last of the outcomes that have the same and skip as much.
    #[inline(always)]
    fn laps_of(&self, outcome: Outcome) -> (u32, [Outcome; 2]) {
        if is_skipped(outcome) {
            return (self.laps.of(!outcome), [outcome; 2]);
        }
        let laps = self.laps.of(outcome);
        let last = if laps * self.unroll >= self.max_iter { u32::MAX / 2 } else { laps * self.unroll - 1 };
        (laps, [(laps - 1) * self.unroll, last])
    }

    #[inline(always)]
    fn add_run(&mut self, outcome: Outcome, laps: u32, pixels: u32) {
        if is_skipped(outcome) {
            self.skipped += u64::from(self.max_iter.saturating_sub(laps * self.unroll)) * u64::from(pixels);
        }
        match self.runs.last_mut() {
            Some(last) if last.laps == laps => last.pixels += pixels,
            _ => self.runs.push(LapRun { laps, pixels }),
        }
    }
}

#[inline(always)]
fn is_skipped(outcome: Outcome) -> bool {
    outcome.cast_signed() < 0
}

/// How many of the first values lie from `least` to `most`.
#[inline(always)]
pub(crate) fn leading<S: Simd>(simd: S, values: &[u32], [least, most]: [u32; 2]) -> usize {
    let mut passed = 0;
    for vector in values.chunks_exact(S::u32s::LEN) {
        let outside = (S::u32s::from_slice(simd, vector) - least).simd_gt(most - least).to_bitmask();
        if outside != 0 {
            return passed + outside.trailing_zeros() as usize;
        }
        passed += vector.len();
    }
    passed + values[passed..].iter().take_while(|value| (least..=most).contains(value)).count()
}
