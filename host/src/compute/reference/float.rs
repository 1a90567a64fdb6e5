//! One step in `f32` or `f64`.

use fearless_simd::prelude::*;
use mandelpipe_sim::lanes::{Complex, Mask, Vector};

use super::orbits::Arithmetic;
use crate::scene::{FloatNumbers, Real};

/// `TINY` applies the rule for a tiny imaginary part, which changes nothing where there can be none.
pub(super) struct Floats<T, const TINY: bool> {
    numbers: FloatNumbers<T>,
    /// The |z|² of an escape.
    limit: T,
    /// The |c|² below which every escape is final.
    safe_c_squared: T,
}

impl<T: Real, const TINY: bool> Floats<T, TINY> {
    pub fn new(numbers: &FloatNumbers<T>, inclusive: bool) -> Self {
        Self {
            numbers: *numbers,
            limit: numbers.limit(inclusive),
            safe_c_squared: numbers.safe_constant_squared(),
        }
    }
}

macro_rules! floats {
    ($type:ty) => {
        impl<const TINY: bool> Arithmetic<1> for Floats<$type, TINY> {
            type Word = $type;

            #[inline(always)]
            fn coordinate(&self, axis: usize, pixels: i32) -> [$type; 1] {
                [self.numbers.coordinate(axis, pixels)]
            }

            fn julia(&self) -> Option<Complex<$type, 1>> {
                self.numbers.julia.map(|[re, im]| [[re], [im]])
            }

            #[inline(always)]
            fn step<S: Simd>(
                &self,
                simd: S,
                z: &mut Complex<Vector<S, $type>, 1>,
                &[[c_re], [c_im]]: &Complex<Vector<S, $type>, 1>,
                alive: Mask<S, $type>,
            ) -> Mask<S, $type> {
                let [[re], [im]] = *z;
                // Doubling is exact, so this is (ri + ri) + c.im whether or not it is fused.
                let mut new_im = (re * im).mul_add(2.0, c_im);
                if TINY {
                    new_im = new_im
                        .abs()
                        .simd_lt(<$type as Real>::TINY)
                        .select(SimdBase::splat(simd, 0.0), new_im);
                }
                *z = [[(re * re - im * im) + c_re], [new_im]];
                alive & (re * re + im * im).simd_lt(self.limit)
            }

            #[inline(always)]
            fn may_return<S: Simd>(
                &self,
                _: S,
                &[[re], [im]]: &Complex<Vector<S, $type>, 1>,
            ) -> Mask<S, $type> {
                (re * re + im * im).simd_ge(self.safe_c_squared)
            }
        }
    };
}

floats!(f32);
floats!(f64);
