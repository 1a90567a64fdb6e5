//! The pixels of a group, in memory and in registers.

use std::ops::Range;

use fearless_simd::SimdMask;
use fearless_simd::prelude::*;

use super::{Complex, LaneKernel, Mask, Vector, Word};

/// A group has a lane for each bit of a `u64`.
pub(super) const LANES: usize = 64;

#[repr(C, align(64))]
pub(super) struct Group<W, const N: usize> {
    z: Complex<[W; LANES], N>,
    c: Complex<[W; LANES], N>,
    saved: Complex<[W; LANES], N>,
    pub results: [u32; LANES],
    /// Each lane's place among the queue's results.
    pixels: [u32; LANES],
    pub alive: u64,
}

/// `COUNT` vectors of a group's pixels, as a kernel steps them.
pub struct Vectors<S: Simd, W: Word, const N: usize, const COUNT: usize> {
    /// Where each orbit has got to.
    pub z: [Complex<Vector<S, W>, N>; COUNT],
    /// Its constant.
    pub c: [Complex<Vector<S, W>, N>; COUNT],
    /// An earlier z, for the kernel to compare with and to replace. It starts as the first.
    pub saved: [Complex<Vector<S, W>, N>; COUNT],
    /// The lanes whose pixels are not finished. The others may hold anything.
    pub alive: [Mask<S, W>; COUNT],
    /// The steps that were taken before this round, for the kernel to count on from. It is a finished pixel's result.
    pub steps: [Vector<S, W>; COUNT],
    /// The group's, and the first of its lanes that is here.
    pixels: [u32; LANES],
    first: usize,
}

impl<S: Simd, W: Word, const N: usize, const COUNT: usize> Vectors<S, W, N, COUNT> {
    /// Each lane's place among the queue's results, vector after vector.
    #[inline(always)]
    pub fn pixels(&self) -> &[u32] {
        &self.pixels[self.first..]
    }

    /// The same lanes, at another z and with others alive.
    #[inline(always)]
    pub fn with(&self, z: [Complex<Vector<S, W>, N>; COUNT], alive: [Mask<S, W>; COUNT]) -> Self {
        Self { z, alive, ..*self }
    }

    /// Counts a step for the lanes of one vector that are alive.
    #[inline(always)]
    pub fn count_step(&mut self, vector: usize) {
        self.steps[vector] =
            self.alive[vector].select(self.steps[vector] + W::from_whole(1), self.steps[vector]);
    }

    /// Whether any pixel is not finished.
    #[inline(always)]
    pub fn any_alive(&self) -> bool {
        let mut any = self.alive[0];
        for &alive in &self.alive[1..] {
            any |= alive;
        }
        any.any_true()
    }
}

impl<W: Word, const N: usize> Group<W, N> {
    pub fn new() -> Self {
        let zero = [[[W::default(); LANES]; N]; 2];
        Self { z: zero, c: zero, saved: zero, results: [0; LANES], pixels: [0; LANES], alive: 0 }
    }

    /// Gives the lanes from `first` on their first z.
    #[inline(always)]
    pub fn fill(&mut self, first: usize, re_parts: &[[W; N]], im: &[W; N]) {
        let [our_re, our_im] = &mut self.z;
        for n in 0..N {
            for (word, re) in our_re[n][first..].iter_mut().zip(re_parts) {
                *word = re[n];
            }
            our_im[n][first..][..re_parts.len()].fill(im[n]);
        }
    }

    /// Brings its first `count` lanes to life, as the pixels from `first` on.
    pub fn start(&mut self, first: u32, count: usize) {
        self.pixels = std::array::from_fn(|lane| first.wrapping_add(lane as u32));
        self.alive = u64::MAX >> (LANES - count);
    }

    /// Puts these lanes' results in their places.
    pub fn report(&self, finished: u64, results: &mut [u32]) {
        lanes_in(finished).for_each(|lane| results[self.pixels[lane] as usize] = self.results[lane]);
    }

    /// Fills its idle lanes with as many of the other's pixels as they hold.
    pub fn take_from(&mut self, other: &mut Self) {
        for (to, from) in lanes_in(!self.alive).zip(lanes_in(other.alive)) {
            self.planes().zip(other.planes()).for_each(|(ours, theirs)| ours[to] = theirs[from]);
            self.pixels[to] = other.pixels[from];
            (self.alive, other.alive) = (self.alive | 1 << to, other.alive ^ 1 << from);
        }
    }

    /// Moves the pixels of a group that isn't full to its first lanes, so that the other vectors need no steps.
    pub fn close_gaps(&mut self) {
        let first = (1 << self.alive.count_ones()) - 1;
        for (to, from) in lanes_in(first & !self.alive).zip(lanes_in(!first & self.alive)) {
            self.planes().for_each(|plane| plane[to] = plane[from]);
            self.pixels[to] = self.pixels[from];
        }
        self.alive = first;
    }

    #[inline(always)]
    fn planes(&mut self) -> impl Iterator<Item = &mut [W; LANES]> {
        let Self { z, c, saved, .. } = self;
        z.as_flattened_mut().iter_mut().chain(c.as_flattened_mut()).chain(saved.as_flattened_mut())
    }

    /// Takes its lanes through a round, `COUNT` vectors at a time.
    #[inline(always)]
    pub fn advance<S: Simd, K: LaneKernel<N, Word = W>, const COUNT: usize>(
        &mut self,
        simd: S,
        kernel: &K,
        steps: Range<u32>,
    ) {
        let (length, before) = (COUNT * Vector::<S, W>::LEN, std::mem::take(&mut self.alive));
        for first in (0..LANES).step_by(length) {
            let alive = (before >> first) & (u64::MAX >> (LANES - length));
            if alive != 0 {
                let mut vectors = self.load::<S, COUNT>(simd, first, alive, steps.start, kernel.constant());
                kernel.advance(simd, &mut vectors, steps.clone());
                self.store(&vectors);
            }
        }
    }

    #[inline(always)]
    fn load<S: Simd, const COUNT: usize>(
        &self,
        simd: S,
        first: usize,
        alive: u64,
        done: u32,
        constant: Option<&Complex<W, N>>,
    ) -> Vectors<S, W, N, COUNT> {
        let (lanes, done_in_lanes) = (Vector::<S, W>::LEN, SimdBase::splat(simd, W::from_whole(done as i32)));
        let blank = [[[done_in_lanes; N]; 2]; COUNT];
        let mut vectors = Vectors {
            z: blank,
            c: blank,
            saved: blank,
            alive: [SimdMask::splat(simd, true); COUNT],
            steps: [done_in_lanes; COUNT],
            pixels: self.pixels,
            first,
        };
        // Before the first round, a group holds only z.
        let (c, saved) = if done == 0 { (&self.z, &self.z) } else { (&self.c, &self.saved) };
        for vector in 0..COUNT {
            let place = first + vector * lanes..first + (vector + 1) * lanes;
            vectors.alive[vector] = SimdMask::from_bitmask(simd, alive >> (vector * lanes));
            for axis in 0..2 {
                for n in 0..N {
                    vectors.z[vector][axis][n] = SimdBase::from_slice(simd, &self.z[axis][n][place.clone()]);
                    vectors.saved[vector][axis][n] =
                        SimdBase::from_slice(simd, &saved[axis][n][place.clone()]);
                    vectors.c[vector][axis][n] = match constant {
                        Some(constant) => SimdBase::splat(simd, constant[axis][n]),
                        None => SimdBase::from_slice(simd, &c[axis][n][place.clone()]),
                    };
                }
            }
        }
        vectors
    }

    #[inline(always)]
    fn store<S: Simd, const COUNT: usize>(&mut self, vectors: &Vectors<S, W, N, COUNT>) {
        let (first, lanes, is_needed) = (vectors.first, Vector::<S, W>::LEN, vectors.any_alive());
        for vector in 0..COUNT {
            let place = first + vector * lanes..first + (vector + 1) * lanes;
            let steps = vectors.steps[vector];
            for (result, steps) in self.results[place.clone()].iter_mut().zip(steps.as_slice()) {
                *result = steps.to_whole().cast_unsigned();
            }
            if !is_needed {
                continue;
            }
            self.alive |= vectors.alive[vector].to_bitmask() << place.start;
            for axis in 0..2 {
                for n in 0..N {
                    vectors.z[vector][axis][n].store_slice(&mut self.z[axis][n][place.clone()]);
                    vectors.c[vector][axis][n].store_slice(&mut self.c[axis][n][place.clone()]);
                    vectors.saved[vector][axis][n].store_slice(&mut self.saved[axis][n][place.clone()]);
                }
            }
        }
    }
}

/// The lanes whose bits are set, from the lowest.
#[inline(always)]
pub(crate) fn lanes_in(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
