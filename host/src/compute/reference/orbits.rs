//! The vector kernel, for any format.
//!
//! Two short cuts make it fast, and neither changes a dwell:
//! - Where an escape is for ever, the escape test is made only once in [`LEAP`] steps.
//! - A z that repeats bit for bit will never escape, so its pixel is finished.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use mandelpipe_sim::lanes::{Complex, LaneKernel, LaneQueue, Mask, Vector, Vectors, Word, equal, whole};

use super::{Cutoff, Line};
use crate::Scene;

/// The steps between two comparisons of z with the saved one.
const LEAP: u32 = 8;
/// The most words of real parts that are worked out at once.
const MOST_WORDS: usize = 1 << 15;

/// A format's arithmetic, on numbers of `N` words.
pub(super) trait Arithmetic<const N: usize> {
    type Word: Word;

    /// The coordinate `pixels` from the anchor pixel.
    fn coordinate(&self, axis: usize, pixels: i32) -> [Self::Word; N];

    fn julia(&self) -> Option<Complex<Self::Word, N>>;

    /// Iterates z once, and says in which of the `alive` lanes the old z was inside. The others may hold anything.
    fn step<S: Simd>(
        &self,
        simd: S,
        z: &mut Complex<Vector<S, Self::Word>, N>,
        c: &Complex<Vector<S, Self::Word>, N>,
        alive: Mask<S, Self::Word>,
    ) -> Mask<S, Self::Word>;

    /// The lanes in which a z that has escaped may seem to be inside again. In fixed point it overflows.
    #[inline(always)]
    fn may_return<S: Simd>(&self, simd: S, _c: &Complex<Vector<S, Self::Word>, N>) -> Mask<S, Self::Word> {
        SimdMask::splat(simd, true)
    }
}

/// The dwells of these lines' pixels, one line after another.
pub(super) fn dwells<A: Arithmetic<N>, const N: usize>(
    level: Level,
    arithmetic: A,
    scene: &Scene,
    lines: &[Line],
    cutoff: Cutoff,
) -> Vec<u32> {
    let orbits = Orbits { julia: arithmetic.julia(), arithmetic, max_iter: scene.max_iter() };
    let pixels = lines.iter().map(|line| line.columns.len()).sum();
    let mut queue = LaneQueue::new(level, &orbits, pixels, cutoff.steps, cutoff.is_cancelled);
    let [left, top] = scene.offset;
    // Whole rows share their real parts. Scattered pixels have their own.
    let (first, end) = lines.iter().fold((u32::MAX, 0), |(first, end), Line { columns, .. }| {
        (columns.start.min(first), columns.end.max(end))
    });
    let most = MOST_WORDS / N;
    let shared = (first..end).len() <= pixels.min(most);
    let (mut known, mut re_parts) = (0..0, Vec::new());
    dispatch!(level, _simd => {
        for Line { y, columns } in lines {
            let im = orbits.arithmetic.coordinate(1, top + *y as i32);
            for start in columns.clone().step_by(most) {
                let columns = start..columns.end.min(start + most as u32);
                if columns.start < known.start || columns.end > known.end {
                    known = if shared { first..end } else { columns.clone() };
                    re_parts.resize(known.len(), [A::Word::default(); N]);
                    for (n, re) in re_parts.iter_mut().enumerate() {
                        *re = orbits.arithmetic.coordinate(0, (left + known.start as i32).wrapping_add(n as i32));
                    }
                }
                queue.push(&re_parts[(columns.start - known.start) as usize..][..columns.len()], &im);
            }
        }
    });
    queue.finish()
}

struct Orbits<A: Arithmetic<N>, const N: usize> {
    arithmetic: A,
    julia: Option<Complex<A::Word, N>>,
    max_iter: u32,
}

impl<A: Arithmetic<N>, const N: usize> LaneKernel<N> for Orbits<A, N> {
    type Word = A::Word;

    fn constant(&self) -> Option<&Complex<A::Word, N>> {
        self.julia.as_ref()
    }

    #[inline(always)]
    fn advance<S: Simd, const COUNT: usize>(
        &self,
        simd: S,
        lanes: &mut Vectors<S, A::Word, N, COUNT>,
        steps: Range<u32>,
    ) {
        // In the first round most pixels escape, so a leap would seldom pay.
        let mut leaps = 0;
        if const { N == 1 } && steps.start > 0 {
            let mut is_risky = false;
            for n in 0..COUNT {
                is_risky |= (self.arithmetic.may_return(simd, &lanes.c[n]) & lanes.alive[n]).any_true();
            }
            if !is_risky {
                leaps = steps.len() as u32 / LEAP;
                self.leap(simd, lanes, leaps);
            }
        }
        let mut done = steps.start + leaps * LEAP;
        while done < steps.end && lanes.any_alive() {
            self.walk(simd, lanes, LEAP.min(steps.end - done));
            self.end_repeats(simd, lanes);
            done += LEAP;
        }
        // z is saved about twice for each doubling of the steps.
        let half_doublings = |steps: u32| (steps as f32).to_bits() >> (f32::MANTISSA_DIGITS - 2);
        if half_doublings(steps.start) != half_doublings(steps.end) {
            lanes.saved = lanes.z;
        }
    }
}

impl<A: Arithmetic<N>, const N: usize> Orbits<A, N> {
    /// Takes so many steps, with the escape test before each.
    #[inline(always)]
    fn walk<S: Simd, const COUNT: usize>(
        &self,
        simd: S,
        lanes: &mut Vectors<S, A::Word, N, COUNT>,
        steps: u32,
    ) {
        for _ in 0..steps {
            for n in 0..COUNT {
                lanes.alive[n] = self.arithmetic.step(simd, &mut lanes.z[n], &lanes.c[n], lanes.alive[n]);
                lanes.count_step(n);
            }
            // Numbers that are stepped one vector at a time are long, so the test costs little beside a step.
            if COUNT == 1 && !lanes.any_alive() {
                break;
            }
        }
    }

    /// Takes so many leaps, with the escape test only after each. The lanes that fail it all take their last leap
    /// again at the end, step by step.
    #[inline(always)]
    fn leap<S: Simd, const COUNT: usize>(
        &self,
        simd: S,
        lanes: &mut Vectors<S, A::Word, N, COUNT>,
        leaps: u32,
    ) {
        let (zero, leap) = (whole::<S, A::Word>(simd, 0), whole::<S, A::Word>(simd, LEAP));
        let (mut before_escape, mut escaped) = (lanes.z, [SimdMask::splat(simd, false); COUNT]);
        for _ in 0..leaps {
            for _ in 0..LEAP {
                for n in 0..COUNT {
                    self.arithmetic.step(simd, &mut lanes.z[n], &lanes.c[n], lanes.alive[n]);
                }
            }
            for n in 0..COUNT {
                let inside = self.arithmetic.step(simd, &mut { lanes.z[n] }, &lanes.c[n], lanes.alive[n]);
                escaped[n] |= lanes.alive[n] ^ inside;
                lanes.alive[n] = inside;
                lanes.steps[n] += inside.select(leap, zero);
                for (kept, &word) in
                    before_escape[n].as_flattened_mut().iter_mut().zip(lanes.z[n].as_flattened())
                {
                    *kept = inside.select(word, *kept);
                }
            }
            self.end_repeats(simd, lanes);
            if !lanes.any_alive() {
                break;
            }
        }
        let mut again = lanes.with(before_escape, escaped);
        if again.any_alive() {
            self.walk(simd, &mut again, LEAP);
            lanes.steps = again.steps;
        }
    }

    #[inline(always)]
    fn end_repeats<S: Simd, const COUNT: usize>(&self, simd: S, lanes: &mut Vectors<S, A::Word, N, COUNT>) {
        for n in 0..COUNT {
            let repeats = equal::<S, A::Word, N>(lanes.alive[n], &lanes.z[n], &lanes.saved[n]);
            lanes.steps[n] = repeats.select(whole::<S, A::Word>(simd, self.max_iter), lanes.steps[n]);
            lanes.alive[n] ^= repeats;
        }
    }
}
