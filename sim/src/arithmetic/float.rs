//! `f32` and `f64`.

use fearless_simd::prelude::*;
use mandelpipe_hdl::{Interior, Job};
use num_bigint::BigUint;

use super::{Datapath, word};
use crate::lanes::{Complex, Mask};

/// `TINY` applies the rule for a tiny imaginary part, which only a real Julia constant can meet. It also flushes
/// subnormals as the circuits do: that changes no dwell, but an orbit that falls to 0, or nearly, repeats sooner.
pub(crate) struct Floating<T, const TINY: bool> {
    limit: T,
}

macro_rules! floating {
    ($type:ty, $vector:ident, $tiny_exponent:expr) => {
        impl<const TINY: bool> Floating<$type, TINY> {
            const TINY: $type = <$type>::from_bits(
                (((<$type>::MAX_EXP - 1 + $tiny_exponent) as u64) << (<$type>::MANTISSA_DIGITS - 1)) as _,
            );

            pub fn new(job: &Job) -> Self {
                Self { limit: <$type>::from_bits(word(&job.limit) as _) }
            }

            #[inline(always)]
            fn flushed<S: Simd>(simd: S, value: S::$vector, least: $type) -> S::$vector {
                if TINY {
                    value.abs().simd_lt(least).select(S::$vector::splat(simd, 0.0), value)
                } else {
                    value
                }
            }
        }

        impl<const TINY: bool> Datapath<1> for Floating<$type, TINY> {
            type Word = $type;

            fn number(&self, bits: &BigUint) -> [$type; 1] {
                [<$type>::from_bits(word(bits) as _)]
            }

            fn coordinate(&self, job: &Job, axis: usize, index: u32) -> [$type; 1] {
                let ([anchor], [step]) = (self.number(&job.anchor[axis]), self.number(&job.step[axis]));
                [anchor + (job.offset[axis] + index as i32) as $type * step]
            }

            fn cell(&self, &[coordinate]: &[$type; 1]) -> i32 {
                let size = (coordinate.abs() * (1 << Interior::CELL_BITS) as $type) as i32;
                if coordinate < 0.0 { !size } else { size }
            }

            fn has_limit_from(&self, least: u32) -> bool {
                self.limit >= least as $type
            }

            #[inline(always)]
            fn stage<S: Simd>(
                &self,
                simd: S,
                z: &mut Complex<S::$vector, 1>,
                &[[c_re], [c_im]]: &Complex<S::$vector, 1>,
            ) -> Mask<S, $type> {
                let ([[x], [y]], normal) = (*z, <$type>::MIN_POSITIVE);
                let (xx, yy, xy) =
                    (Self::flushed(simd, x * x, normal), Self::flushed(simd, y * y, normal), x * y);
                z[0] = [Self::flushed(simd, xx - yy, normal) + c_re];
                z[1] = [Self::flushed(simd, (xy + xy) + c_im, Self::TINY)];
                (xx + yy).simd_le(self.limit)
            }
        }
    };
}

floating!(f32, f32s, -120);
floating!(f64, f64s, -1000);

/// Whether the orbits of a floating-point job of so many bits may reach a subnormal. A c whose imaginary part is of
/// any size keeps z away from them.
pub(crate) fn may_underflow(job: &Job, bits: u32) -> bool {
    // This is 2⁻³¹ in f32 and 2⁻²⁵⁵ in f64, whose fourth powers are still normal.
    let (sign, small) = (1 << (bits - 1), 3 << (bits - 4));
    match &job.julia {
        Some([_, im]) => word(im) & !sign < small,
        None => [&job.anchor[1], &job.step[1]].map(word).iter().any(|im| (1..small).contains(&(im & !sign))),
    }
}
