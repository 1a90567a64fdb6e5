//! Fixed point of more than 32 bits: long multiplication, with every column of every product.
//!
//! A number is cut into limbs, the lowest first. They are narrower than a lane's multiplier, so a column is summed
//! with no carry. The top limb has the sign, the whole part and the first fraction bits. The others are unsigned, with
//! zeros below the format's last bit.

use fearless_simd::prelude::*;
use mandelpipe_hdl::{Fraction, Interior, Job};
use num_bigint::BigUint;

use super::Datapath;
use crate::lanes::{Complex, Mask, product};

const LIMB_BITS: u32 = 28;
/// The bits of a coordinate's top limb that are above the point, and those that are below it.
const WHOLE_BITS: u32 = 4;
const TOP_FRACTION: u32 = LIMB_BITS - WHOLE_BITS;

pub(crate) fn fewest_limbs(fraction: Fraction) -> u32 {
    (WHOLE_BITS + fraction.bits()).div_ceil(LIMB_BITS)
}

pub(crate) struct LongFixed<const N: usize> {
    /// The zeros below the format's last bit.
    padding: u32,
    /// The bits of each limb that the format has.
    masks: [i64; N],
    /// Minus the least re² + im² that is outside, with an entry for each column of a product and one to spare.
    minus_limit: [[i64; N]; 2],
}

impl<const N: usize> LongFixed<N> {
    pub fn new(job: &Job, fraction: Fraction) -> Self {
        let padding = N as u32 * LIMB_BITS - WHOLE_BITS - fraction.bits();
        let mut masks = [0; N];
        cut(((BigUint::from(1u8) << (WHOLE_BITS + fraction.bits())) - 1u8) << padding, &mut masks);
        let mut outside = [[0; N]; 2];
        cut((&job.limit << (2 * padding)) + 1u8, &mut outside.as_flattened_mut()[..2 * N - 1]);
        Self { padding, masks, minus_limit: outside.map(|limbs| limbs.map(|limb| -limb)) }
    }
}

/// The last limb gets up to 64 of the bits that are left.
fn cut(mut number: BigUint, limbs: &mut [i64]) {
    let last = limbs.len() - 1;
    for (n, limb) in limbs.iter_mut().enumerate() {
        let low = number.iter_u64_digits().next().unwrap_or(0).cast_signed();
        *limb = if n == last { low } else { low & ((1 << LIMB_BITS) - 1) };
        number >>= LIMB_BITS;
    }
}

impl<const N: usize> Datapath<N> for LongFixed<N> {
    type Word = i64;

    /// Any bits above a coordinate's are dropped.
    fn number(&self, bits: &BigUint) -> [i64; N] {
        let mut limbs = [0; N];
        cut(bits << self.padding, &mut limbs);
        limbs[N - 1] = limbs[N - 1] << (64 - LIMB_BITS) >> (64 - LIMB_BITS);
        limbs
    }

    fn coordinate(&self, job: &Job, axis: usize, index: u32) -> [i64; N] {
        self.number(&((&job.anchor[axis] + index * &job.step[axis]) >> Fraction::GUARD))
    }

    fn cell(&self, coordinate: &[i64; N]) -> i32 {
        (coordinate[N - 1] >> (TOP_FRACTION - Interior::CELL_BITS)) as i32
    }

    fn has_limit_from(&self, least: u32) -> bool {
        -self.minus_limit.as_flattened()[2 * N - 2] >= i64::from(least) << (2 * TOP_FRACTION)
    }

    /// A new z stays below 64 in size, so its top limb still fits the multiplier, and the exact test finds it outside.
    #[inline(always)]
    fn stage<S: Simd>(&self, simd: S, z: &mut Complex<S::i64s, N>, c: &Complex<S::i64s, N>) -> Mask<S, i64> {
        let zero = S::i64s::splat(simd, 0);
        let (mut margin, mut sums) = (zero, [zero; 2]);
        for column in 0..N {
            let terms = self.column(simd, z, column, &mut margin);
            sums = [(sums[0] >> LIMB_BITS) + terms[0], (sums[1] >> LIMB_BITS) + terms[1]];
        }
        // A product has twice the whole bits, so from here on each column straddles two of the result's limbs.
        sums = [(sums[0] >> TOP_FRACTION) + c[0][0], (sums[1] >> TOP_FRACTION) + c[1][0]];
        for n in 0..N - 1 {
            // No later column reads limb `n`, so it is replaced at once.
            let terms = self.column(simd, z, N + n, &mut margin);
            for axis in 0..2 {
                let sum = sums[axis] + ((terms[axis] & ((1 << TOP_FRACTION) - 1)) << WHOLE_BITS);
                z[axis][n] = sum & self.masks[n];
                sums[axis] = (sum >> LIMB_BITS) + ((terms[axis] >> TOP_FRACTION) + c[axis][n + 1]);
            }
        }
        (z[0][N - 1], z[1][N - 1]) = (sums[0], sums[1]);
        margin.simd_lt(zero)
    }
}

impl<const N: usize> LongFixed<N> {
    /// One column of re² − im² and of 2·re·im. `margin` moves on to that column of re² + im² − limit.
    #[inline(always)]
    fn column<S: Simd>(
        &self,
        simd: S,
        [x, y]: &Complex<S::i64s, N>,
        column: usize,
        margin: &mut S::i64s,
    ) -> [S::i64s; 2] {
        let [mut xx, mut yy, mut xy] = [S::i64s::splat(simd, 0); 3];
        for low in (column + 1).saturating_sub(N)..column.div_ceil(2) {
            let high = column - low;
            xx += product(simd, x[low], x[high]);
            yy += product(simd, y[low], y[high]);
            xy += product(simd, x[low], y[high]) + product(simd, x[high], y[low]);
        }
        (xx, yy) = (xx + xx, yy + yy);
        if column.is_multiple_of(2) {
            let (x, y) = (x[column / 2], y[column / 2]);
            (xx, yy, xy) = (xx + product(simd, x, x), yy + product(simd, y, y), xy + product(simd, x, y));
        }
        *margin = (*margin >> LIMB_BITS) + (xx + yy + self.minus_limit.as_flattened()[column]);
        [xx - yy, xy + xy]
    }
}
