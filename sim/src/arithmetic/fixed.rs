//! Fixed point of up to 32 bits, whose products fit a lane.

use fearless_simd::prelude::*;
use mandelpipe_hdl::{Fraction, Interior, Job};
use num_bigint::BigUint;

use super::{Datapath, word};
use crate::lanes::{Complex, Mask, product};

pub(crate) struct Fixed {
    fraction: u32,
    limit: i64,
}

impl Fixed {
    pub fn new(job: &Job, fraction: Fraction) -> Self {
        Self { fraction: fraction.bits(), limit: word(&job.limit) as i64 }
    }

    /// Any bits above a coordinate's are dropped.
    fn signed(&self, bits: u128) -> [i64; 1] {
        let spare = 64 - (self.fraction + 4);
        [(bits as i64) << spare >> spare]
    }
}

impl Datapath<1> for Fixed {
    type Word = i64;

    fn number(&self, bits: &BigUint) -> [i64; 1] {
        self.signed(word(bits))
    }

    fn coordinate(&self, job: &Job, axis: usize, index: u32) -> [i64; 1] {
        self.signed((word(&job.anchor[axis]) + u128::from(index) * word(&job.step[axis])) >> Fraction::GUARD)
    }

    fn cell(&self, &[coordinate]: &[i64; 1]) -> i32 {
        (i128::from(coordinate) << Interior::CELL_BITS >> self.fraction) as i32
    }

    fn has_limit_from(&self, least: u32) -> bool {
        self.limit >= i64::from(least) << (2 * self.fraction)
    }

    #[inline(always)]
    fn stage<S: Simd>(
        &self,
        simd: S,
        z: &mut Complex<S::i64s, 1>,
        &[[c_re], [c_im]]: &Complex<S::i64s, 1>,
    ) -> Mask<S, i64> {
        let ([[x], [y]], eight) = (*z, 8i64 << self.fraction);
        // A z out of range has escaped, so what the narrow multipliers make of it is ignored.
        let in_range = (((x + eight) | (y + eight)) & -(2 * eight)).simd_eq(0);
        let (xx, yy, xy) = (product(simd, x, x), product(simd, y, y), product(simd, x, y));
        *z = [[((xx - yy) >> self.fraction) + c_re], [(xy >> (self.fraction - 1)) + c_im]];
        in_range & xx.simd_le(S::i64s::splat(simd, self.limit) - yy)
    }
}
