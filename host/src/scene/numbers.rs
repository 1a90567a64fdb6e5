//! A scene's numbers, as each format holds them.

use std::ops::{Add, Mul, Sub};

use mandelpipe_hdl::Fraction;
use num_bigint::BigInt;

/// `f32` or `f64`.
pub(crate) trait Real:
    Copy
    + Default
    + PartialOrd
    + Send
    + Sync
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
{
    /// A non-zero anchor, step or constant is at least 2 to this power.
    const LEAST_INPUT: i32;
    /// A new imaginary part below this becomes 0.
    const TINY: Self;

    fn nearest(value: f64) -> Self;
    fn bits(self) -> u128;
    fn next_up(self) -> Self;
}

macro_rules! real {
    ($type:ty, $least_input:expr, $tiny:expr) => {
        impl Real for $type {
            const LEAST_INPUT: i32 = $least_input;
            const TINY: Self = Self::from_bits($tiny);

            #[inline(always)]
            fn nearest(value: f64) -> Self {
                value as Self
            }

            fn bits(self) -> u128 {
                self.to_bits().into()
            }

            fn next_up(self) -> Self {
                <$type>::next_up(self)
            }
        }
    };
}

real!(f32, -60, (127 - 120) << 23);
real!(f64, -500, (1023 - 1000) << 52);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FloatNumbers<T> {
    pub anchor: [T; 2],
    pub step: [T; 2],
    pub julia: Option<[T; 2]>,
    pub radius_squared: T,
}

impl<T: Real> FloatNumbers<T> {
    /// Whether an imaginary part can get below [`Real::TINY`]: only with a real Julia constant.
    pub fn can_be_tiny(&self) -> bool {
        self.julia.is_some_and(|c| c[1] == T::default())
    }

    /// The least re² + im² that is outside.
    pub fn limit(&self, inclusive: bool) -> T {
        if inclusive { self.radius_squared.next_up() } else { self.radius_squared }
    }

    /// While |c|² is below this, no escaped point comes back: once |z| ≥ r, the next |z| is at least
    /// r² − |c|, which is then safely above r.
    pub fn safe_constant_squared(&self) -> T {
        let radius = self.radius_squared.into().sqrt();
        T::nearest(((radius * radius - radius) * 0.999).powi(2))
    }

    /// The coordinate `pixels` from the anchor pixel.
    #[inline(always)]
    pub fn coordinate(&self, axis: usize, pixels: i32) -> T {
        self.anchor[axis] + T::nearest(pixels.into()) * self.step[axis]
    }
}

/// Integers in units of 2^−`fraction`; anchor and step have [`Fraction::GUARD`] more bits.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FixedNumbers {
    pub fraction: u32,
    pub anchor: [BigInt; 2],
    pub step: [BigInt; 2],
    pub julia: Option<[BigInt; 2]>,
    pub radius: BigInt,
}

impl FixedNumbers {
    /// The least re² + im² that is outside, with twice the fraction bits.
    pub fn limit(&self, inclusive: bool) -> BigInt {
        &self.radius * &self.radius + u8::from(inclusive)
    }

    /// The coordinate `pixels` from the anchor pixel, with its guard bits.
    pub fn place(&self, axis: usize, pixels: i32) -> BigInt {
        &self.anchor[axis] + pixels * &self.step[axis]
    }

    /// The coordinate without its guard bits.
    pub fn coordinate(&self, axis: usize, pixels: i32) -> BigInt {
        self.place(axis, pixels) >> Fraction::GUARD
    }

    /// The numbers of a [`Numbers::Fixed`] in machine words.
    pub fn narrow(&self) -> NarrowNumbers {
        let word = |number: &BigInt| i128::try_from(number).expect("a scene's numbers are bounded");
        let pair = |pair: &[BigInt; 2]| pair.each_ref().map(word);
        NarrowNumbers {
            fraction: self.fraction,
            anchor: pair(&self.anchor),
            step: pair(&self.step),
            julia: self.julia.as_ref().map(pair),
            radius: word(&self.radius),
        }
    }
}

/// [`FixedNumbers`] of up to 64 bits.
#[derive(Clone, Copy)]
pub(crate) struct NarrowNumbers {
    pub fraction: u32,
    pub anchor: [i128; 2],
    pub step: [i128; 2],
    pub julia: Option<[i128; 2]>,
    pub radius: i128,
}

impl NarrowNumbers {
    pub fn limit(&self, inclusive: bool) -> i128 {
        self.radius * self.radius + i128::from(inclusive)
    }

    #[inline(always)]
    pub fn coordinate(&self, axis: usize, pixels: i32) -> i128 {
        (self.anchor[axis] + i128::from(pixels) * self.step[axis]) >> Fraction::GUARD
    }
}

/// A scene's rounded numbers, with a variant for each [`Encoding`](mandelpipe_hdl::Encoding).
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Numbers {
    F32(FloatNumbers<f32>),
    F64(FloatNumbers<f64>),
    /// Up to 64 bits.
    Fixed(FixedNumbers),
    Wide(FixedNumbers),
}

impl Numbers {
    pub fn is_julia(&self) -> bool {
        match self {
            Self::F32(numbers) => numbers.julia.is_some(),
            Self::F64(numbers) => numbers.julia.is_some(),
            Self::Fixed(numbers) | Self::Wide(numbers) => numbers.julia.is_some(),
        }
    }
}
