//! Rounding a scene's numbers to a format, and the limits that each format sets.

use std::ops::{Add, Mul, Sub};

use mandelpipe_hdl::{Encoding, Fraction};

use crate::error::require;
use crate::setting::{JULIA, RADIUS};
use crate::{Format, Result};

/// No floating-point scene reaches further, so nothing overflows before a point escapes.
const REACH: f64 = 65_536.0;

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
    /// A whole number from 0 to 2²⁴.
    fn count(self) -> u32;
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

            /// Adding 2⁵² leaves the integer in the low bits. Unlike `as`, that vectorises.
            #[inline(always)]
            fn count(self) -> u32 {
                (f64::from(self) + (1u64 << 52) as f64).to_bits() as u32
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
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FixedNumbers {
    pub fraction: u32,
    pub anchor: [i128; 2],
    pub step: [i128; 2],
    pub julia: Option<[i128; 2]>,
    pub radius: i128,
}

impl FixedNumbers {
    /// The least re² + im² that is outside, with twice the fraction bits.
    pub fn limit(&self, inclusive: bool) -> i128 {
        self.radius * self.radius + i128::from(inclusive)
    }

    /// The coordinate `pixels` from the anchor pixel.
    #[inline(always)]
    pub fn coordinate(&self, axis: usize, pixels: i32) -> i128 {
        (self.anchor[axis] + i128::from(pixels) * self.step[axis]) >> Fraction::GUARD
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Numbers {
    F32(FloatNumbers<f32>),
    F64(FloatNumbers<f64>),
    Fixed(FixedNumbers),
}

impl Numbers {
    pub fn is_julia(&self) -> bool {
        match self {
            Self::F32(numbers) => numbers.julia.is_some(),
            Self::F64(numbers) => numbers.julia.is_some(),
            Self::Fixed(numbers) => numbers.julia.is_some(),
        }
    }
}

/// A scene's numbers before they are rounded.
pub(super) struct Exact {
    pub anchor: [f64; 2],
    pub step: [f64; 2],
    pub offset: [i32; 2],
    pub size: [u32; 2],
    pub julia: Option<[f64; 2]>,
    pub radius: f64,
    pub max_iter: u32,
    /// The settings that gave the view, for messages.
    pub settings: String,
}

impl Exact {
    pub fn round(&self, format: Format) -> Result<Numbers> {
        self.round_or(format, &|| self.advice(format))
    }

    /// It asks for no advice, since advice asks this of other formats.
    pub fn fits(&self, format: Format) -> bool {
        self.round_or(format, &String::new).is_ok()
    }

    fn round_or(&self, format: Format, advice: &dyn Fn() -> String) -> Result<Numbers> {
        let settings = &self.settings;
        require!(
            self.anchor.iter().chain(&self.step).all(|n| n.is_finite()),
            "{settings}: every number must be finite"
        );
        require!(
            !self.step.contains(&0.0),
            "{settings}: the step between pixels is 0; the view has no width or no height, or is too deep for any format"
        );
        Ok(match Encoding::of(format) {
            Encoding::Single => Numbers::F32(self.float(format, advice)?),
            Encoding::Double => Numbers::F64(self.float(format, advice)?),
            Encoding::Fixed(fraction) => Numbers::Fixed(self.fixed(format, fraction.bits(), advice)?),
        })
    }

    /// The first and last pixel of each axis, as the axis and the distance from the anchor pixel.
    pub fn ends(&self) -> impl Iterator<Item = (usize, i32)> {
        (0..2).flat_map(|axis| [0, self.size[axis] as i32 - 1].map(|n| (axis, self.offset[axis] + n)))
    }

    fn float<T: Real>(&self, format: Format, advice: &dyn Fn() -> String) -> Result<FloatNumbers<T>> {
        let (radius, settings, least) = (self.radius, &self.settings, T::LEAST_INPUT);
        require!((2.0..=REACH).contains(&radius), "{RADIUS} {radius:?}: must be 2 to {REACH}");
        let size = |n: f64| T::nearest(n).into().abs();
        let is_allowed = |n: &f64| *n == 0.0 || (2f64.powi(least)..=REACH).contains(&size(*n));
        let rule = format!("must be 0 or between 2^{least} and {REACH} in size for {format}");
        if let Some([re, im]) = self.julia {
            require!([re, im].iter().all(is_allowed), "{JULIA} {re:?},{im:?}: each part {rule}");
        }
        require!(
            self.anchor.iter().chain(&self.step).all(is_allowed),
            "{settings}: the view's anchor and its step between pixels {rule}{}",
            self.coarseness(format).map(|_| format!("; {}", advice())).unwrap_or_default()
        );
        let numbers = FloatNumbers {
            anchor: self.anchor.map(T::nearest),
            step: self.step.map(T::nearest),
            julia: self.julia.map(|c| c.map(T::nearest)),
            radius_squared: T::nearest(radius * radius),
        };
        let is_near = |(axis, pixels)| numbers.coordinate(axis, pixels).into().abs() <= REACH;
        require!(self.ends().all(is_near), "{settings}: every pixel must lie within ±{REACH}");
        Ok(numbers)
    }

    fn fixed(&self, format: Format, fraction: u32, advice: &dyn Fn() -> String) -> Result<FixedNumbers> {
        let (radius, settings) = (self.radius, &self.settings);
        require!((2.0..=4.0).contains(&radius), "{RADIUS} {radius:?}: must be 2 to 4 for {format}");
        let scaled = |n: f64, bits: u32| (n * 2f64.powi(bits as i32)).round_ties_even() as i128;
        let in_range = |n: i128| (-8 << fraction..8 << fraction).contains(&n);
        if let Some([re, im]) = self.julia {
            let fits = |n: f64| n.is_finite() && in_range(scaled(n, fraction));
            require!(
                fits(re) && fits(im),
                "{JULIA} {re:?},{im:?}: each part must lie in [-8, 8) for {format}"
            );
        }
        let outside = format!("{settings}: every pixel must lie in [-8, 8) for {format}");
        // This bound only keeps the sums below within 128 bits.
        require!(self.anchor.iter().chain(&self.step).all(|n| n.abs() <= REACH * REACH), "{outside}");
        let numbers = FixedNumbers {
            fraction,
            anchor: self.anchor.map(|n| scaled(n, fraction + Fraction::GUARD)),
            step: self.step.map(|n| scaled(n, fraction + Fraction::GUARD)),
            julia: self.julia.map(|c| c.map(|n| scaled(n, fraction))),
            radius: scaled(radius, fraction),
        };
        require!(self.ends().all(|(axis, pixels)| in_range(numbers.coordinate(axis, pixels))), "{outside}");
        require!(
            !numbers.step.contains(&0),
            "{settings}: the step between pixels rounds to 0 in {format}; {}",
            advice()
        );
        Ok(numbers)
    }
}
