//! What the timing model needs to know of some pixels: their laps, as runs of equal ones.

use fearless_simd::prelude::*;
use fearless_simd::{Level, SimdMask, dispatch};
use mandelpipe_hdl::{Design, Laps};

use crate::lanes::lanes_in;

/// One for each bit of a `u64`. The sum of their dwells fits a `u32`.
const PIXELS_AT_ONCE: usize = 64;

/// What becomes of a pixel in the calculation: its dwell or, if a short cut ends it, the complement of the steps that
/// it has taken when that is noticed. The dwell is then max_iter, so it is always the lesser of the two.
pub(crate) type Outcome = u32;

/// The outcome of a point in the proved interior, in a design that marks them. It takes no lap.
pub(crate) const PROVED: Outcome = !0;

/// Neighbouring pixels that take the same number of laps.
#[derive(Clone, Copy)]
pub(crate) struct LapRun {
    pub laps: u32,
    /// The pixels of this run and of the earlier ones.
    pub end: u32,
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
        let (laps, skipped) = self.effect_of(outcome);
        self.iterations += u64::from(outcome.min(self.max_iter)) * u64::from(pixels);
        self.skipped += u64::from(skipped) * u64::from(pixels);
        self.add_run(laps, self.pixels() + pixels);
    }

    /// Adds a pixel for each outcome. The outcomes are overwritten.
    pub fn add(&mut self, outcomes: &mut [Outcome]) {
        dispatch!(Level::new(), simd => {
            for outcomes in outcomes.chunks_mut(PIXELS_AT_ONCE) {
                self.add_some(simd, outcomes);
            }
        });
    }

    #[inline(always)]
    fn add_some<S: Simd>(&mut self, simd: S, outcomes: &mut [Outcome]) {
        let (mut least, mut most, mut dwells) = (Outcome::MAX, 0, 0u32);
        for &outcome in &*outcomes {
            (least, most) = (least.min(outcome), most.max(outcome));
            dwells = dwells.wrapping_add(outcome.min(self.max_iter));
        }
        self.iterations += u64::from(dwells);
        if most <= self.max_iter && self.laps.of(least) == self.laps.of(most) {
            return self.add_run(self.laps.of(most), self.pixels() + outcomes.len() as u32);
        }
        let mut all_skipped = 0u32;
        for outcome in &mut *outcomes {
            let (laps, skipped) = self.effect_of(*outcome);
            (*outcome, all_skipped) = (laps, all_skipped.wrapping_add(skipped));
        }
        self.skipped += u64::from(all_skipped);
        self.add_runs(simd, outcomes);
    }

    /// A pixel's laps, and the iterations that a short cut saves it.
    #[inline(always)]
    fn effect_of(&self, outcome: Outcome) -> (u32, u32) {
        let is_skipped = outcome.cast_signed() < 0;
        let laps = self.laps.of(if is_skipped { !outcome } else { outcome }) - u32::from(outcome == PROVED);
        let skipped =
            if is_skipped { self.max_iter.saturating_sub(laps.wrapping_mul(self.unroll)) } else { 0 };
        (laps, skipped)
    }

    #[inline(always)]
    fn add_runs<S: Simd>(&mut self, simd: S, laps: &[u32]) {
        // A bit for each pixel that ends a run. The last one does, since no pixel takes the padding's laps.
        let (first, mut next, mut ends) = (self.pixels(), [u32::MAX; PIXELS_AT_ONCE + 1], 0);
        next[..laps.len()].copy_from_slice(laps);
        for start in (0..PIXELS_AT_ONCE).step_by(S::u32s::LEN) {
            let these = S::u32s::from_slice(simd, &next[start..][..S::u32s::LEN]);
            let behind = S::u32s::from_slice(simd, &next[start + 1..][..S::u32s::LEN]);
            ends |= (!these.simd_eq(behind)).to_bitmask() << start;
        }
        for pixel in lanes_in(ends) {
            self.add_run(next[pixel], first + pixel as u32 + 1);
        }
    }

    #[inline(always)]
    fn add_run(&mut self, laps: u32, end: u32) {
        match self.runs.last_mut() {
            Some(last) if last.laps == laps => last.end = end,
            _ => self.runs.push(LapRun { laps, end }),
        }
    }

    #[inline(always)]
    fn pixels(&self) -> u32 {
        self.runs.last().map_or(0, |run| run.end)
    }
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
