//! One step in fixed point whose parts fit 32 bits.

use fearless_simd::prelude::*;
use mandelpipe_hdl::Fraction;
use mandelpipe_sim::lanes::{Complex, Mask, product};

use super::orbits::Arithmetic;
use crate::scene::NarrowNumbers;

pub(super) const MAX_FRACTION_BITS: u32 = 28;

pub(super) struct ShortFixed {
    numbers: NarrowNumbers,
    /// The least re² + im² that is outside.
    limit: i64,
}

impl ShortFixed {
    pub fn new(numbers: NarrowNumbers, inclusive: bool) -> Self {
        Self { numbers, limit: numbers.limit(inclusive) as i64 }
    }
}

impl Arithmetic<1> for ShortFixed {
    type Word = i64;

    /// A pixel's coordinate fits the word, so what its terms lose by wrapping cancels.
    #[inline(always)]
    fn coordinate(&self, axis: usize, pixels: i32) -> [i64; 1] {
        let (anchor, step) = (self.numbers.anchor[axis] as i64, self.numbers.step[axis] as i64);
        [anchor.wrapping_add(step.wrapping_mul(pixels.into())) >> Fraction::GUARD]
    }

    fn julia(&self) -> Option<Complex<i64, 1>> {
        self.numbers.julia.map(|c| c.map(|part| [part as i64]))
    }

    #[inline(always)]
    fn step<S: Simd>(
        &self,
        simd: S,
        z: &mut Complex<S::i64s, 1>,
        &[[c_re], [c_im]]: &Complex<S::i64s, 1>,
        alive: Mask<S, i64>,
    ) -> Mask<S, i64> {
        let ([[re], [im]], fraction) = (*z, self.numbers.fraction);
        let (rr, ii) = (product(simd, re, re), product(simd, im, im));
        *z = [[((rr - ii) >> fraction) + c_re], [(product(simd, re, im) >> (fraction - 1)) + c_im]];
        // A part that is too large for the multiplier is at least 8, and so outside.
        let fits = ((re.abs() | im.abs()) & -(1 << 31)).simd_eq(0);
        alive & fits & (rr + ii).simd_lt(self.limit)
    }
}
