//! What a vector's lane can hold.

use fearless_simd::SimdElement;
use fearless_simd::prelude::*;

use super::Complex;

/// `f32`, `f64`, or an `i64` with a whole fixed-point number or a part of one.
pub trait Word: SimdElement {
    /// As many of them as a register holds.
    type Native<S: Simd>: SimdBase<S, Element = Self>;

    /// A whole number of up to 2²⁴ in size.
    fn from_whole(whole: i32) -> Self;

    /// That number again.
    fn to_whole(self) -> i32;
}

/// A register of words.
pub type Vector<S, W> = <W as Word>::Native<S>;
/// A truth value for each lane of a [`Vector`].
pub type Mask<S, W> = <Vector<S, W> as SimdBase<S>>::Mask;

macro_rules! float {
    ($type:ty, $vector:ident) => {
        impl Word for $type {
            type Native<S: Simd> = S::$vector;

            #[inline(always)]
            fn from_whole(whole: i32) -> Self {
                whole as Self
            }

            /// Adding 1.5 × 2⁵² leaves the integer in the low bits. Unlike `as`, that vectorises.
            #[inline(always)]
            fn to_whole(self) -> i32 {
                (f64::from(self) + (3u64 << 51) as f64).to_bits() as i32
            }
        }
    };
}

float!(f32, f32s);
float!(f64, f64s);

impl Word for i64 {
    type Native<S: Simd> = S::i64s;

    #[inline(always)]
    fn from_whole(whole: i32) -> Self {
        whole.into()
    }

    #[inline(always)]
    fn to_whole(self) -> i32 {
        self as i32
    }
}

/// The bits of an `i32` in every lane.
#[inline(always)]
pub fn whole<S: Simd, W: Word>(simd: S, bits: u32) -> Vector<S, W> {
    SimdBase::splat(simd, W::from_whole(bits.cast_signed()))
}

/// Those of these lanes in which two complex numbers are equal.
#[inline(always)]
pub fn equal<S: Simd, W: Word, const N: usize>(
    mut lanes: Mask<S, W>,
    a: &Complex<Vector<S, W>, N>,
    b: &Complex<Vector<S, W>, N>,
) -> Mask<S, W> {
    for n in 0..N {
        lanes &= a[0][n].simd_eq(b[0][n]) & a[1][n].simd_eq(b[1][n]);
    }
    lanes
}

/// Multiplies lanes that fit 32 bits. AVX2 and NEON have an instruction for that, and none for full 64-bit lanes.
#[inline(always)]
pub fn product<S: Simd>(simd: S, a: S::i64s, b: S::i64s) -> S::i64s {
    #[allow(unused_macros, reason = "other processors take the plain product")]
    macro_rules! with {
        ($level:expr, $token:ident, $lanes:ident, $multiply:expr) => {{
            use fearless_simd::{kernel, $lanes, $token};
            kernel!(
                #[inline(always)]
                fn multiply(token: $token, a: $lanes<$token>, b: $lanes<$token>) -> $lanes<$token> {
                    $multiply(a.into(), b.into()).simd_into(token)
                }
            );
            if let Some(token) = $level.filter(|_| S::i64s::LEN == $lanes::<$token>::LEN) {
                let [a, b] =
                    [$lanes::from_slice(token, a.as_slice()), $lanes::from_slice(token, b.as_slice())];
                return S::i64s::from_slice(simd, multiply(token, a, b).as_slice());
            }
        }};
    }
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_mm256_mul_epi32, _mm512_mul_epi32};
        with!(simd.level().as_avx512(), Avx512, i64x8, _mm512_mul_epi32);
        with!(simd.level().as_avx2(), Avx2, i64x4, _mm256_mul_epi32);
    }
    #[cfg(target_arch = "aarch64")]
    {
        use std::arch::aarch64::{vmovn_s64, vmull_s32};
        with!(simd.level().as_neon(), Neon, i64x2, |a, b| vmull_s32(vmovn_s64(a), vmovn_s64(b)));
    }
    let _ = simd;
    a * b
}
