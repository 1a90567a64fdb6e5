//! Rounding a scene's numbers to a format, and the limits that each format sets.

use mandelpipe_hdl::{Encoding, Fraction};
use num_bigint::BigInt;
use num_traits::Zero;

use super::view::{ExactAxis, ViewSource};
use super::{Decimal, FixedNumbers, FloatNumbers, Numbers, Ratio, Real};
use crate::error::require;
use crate::setting::{JULIA, RADIUS};
use crate::{Error, Format, Result};

/// The largest magnitude in a floating-point scene, so that nothing overflows before a point escapes.
const REACH: f64 = 65_536.0;

pub(crate) fn widest_format() -> Format {
    Format::fixed(Fraction::MOST).expect("it is a format")
}

/// A scene's numbers before they are rounded.
#[derive(Clone)]
pub(super) struct ExactNumbers {
    pub axes: [ExactAxis; 2],
    pub offset: [i32; 2],
    pub size: [u32; 2],
    pub julia: Option<[Decimal; 2]>,
    pub radius: Radius,
    pub max_iter: u32,
    pub source: ViewSource,
}

#[derive(Clone)]
pub(super) enum Radius {
    Chosen(Decimal),
    /// A location's radius, which is clamped to the format's range.
    Preferred(Decimal),
}

/// Why a format can't hold a scene.
pub(super) enum RoundError {
    /// A finer format would not help.
    Invalid(Error),
    /// A number is too small for it. A finer format may do.
    TooSmall(Error),
}

impl From<Error> for RoundError {
    fn from(error: Error) -> Self {
        Self::Invalid(error)
    }
}

impl Radius {
    fn largest(format: Format) -> f64 {
        if matches!(format, Format::Fixed(_)) { 4.0 } else { REACH }
    }

    /// The radius clamped to the range of fixed point, which floating point can hold too.
    pub fn in_every_format(&self) -> Decimal {
        let (Self::Chosen(radius) | Self::Preferred(radius)) = self;
        Self::Preferred(radius.clone()).in_format(widest_format())
    }

    pub fn in_format(&self, format: Format) -> Decimal {
        match self {
            Self::Preferred(radius) if !(2.0..Self::largest(format)).contains(&radius.nearest()) => {
                Decimal::shortest(radius.nearest().clamp(2.0, Self::largest(format)))
            }
            Self::Preferred(radius) | Self::Chosen(radius) => radius.clone(),
        }
    }
}

impl ExactNumbers {
    /// The numbers of the whole frame. A side of one pixel becomes two, so that every pixel has a neighbour.
    pub fn uncropped(&self, size: [u32; 2]) -> Self {
        let offset = self.axes.each_ref().map(|axis| -axis.anchor_pixel.cast_signed());
        Self { offset, size: size.map(|side| side.max(2)), ..self.clone() }
    }

    pub fn round(&self, format: Format) -> std::result::Result<Numbers, RoundError> {
        if self.axes.iter().any(|axis| axis.step.is_zero()) {
            let why = "the step between pixels is 0; the view has no width or no height";
            return Err(self.source.refused(why).into());
        }
        match Encoding::of(format) {
            Encoding::Single => self.float(format).map(Numbers::F32),
            Encoding::Double => self.float(format).map(Numbers::F64),
            Encoding::Fixed(fraction) => self.fixed(format, fraction.bits()).map(Numbers::Fixed),
            Encoding::Wide(fraction) => self.fixed(format, fraction.bits()).map(Numbers::Wide),
        }
    }

    /// The first and last pixel of each axis, as the axis and the distance from the anchor pixel.
    pub fn ends(&self) -> impl Iterator<Item = (usize, i32)> {
        (0..2).flat_map(|axis| [0, self.size[axis] as i32 - 1].map(|n| (axis, self.offset[axis] + n)))
    }

    fn float<T: Real>(&self, format: Format) -> std::result::Result<FloatNumbers<T>, RoundError> {
        let (radius, source, least) = (self.radius.in_format(format), &self.source, T::LEAST_INPUT);
        let is_in_range = |n: f64| (2f64.powi(least)..=REACH).contains(&T::nearest(n).into().abs());
        let is_allowed = |n: &Decimal| n.nearest() == 0.0 || is_in_range(n.nearest());
        let rule = format!("must be 0 or between 2^{least} and {REACH} in size for {format}");
        let check = || -> Result<()> {
            require!((2.0..=REACH).contains(&radius.nearest()), RADIUS, "{radius:?}: must be 2 to {REACH}");
            if let Some([re, im]) = &self.julia {
                require!(is_allowed(re) && is_allowed(im), JULIA, "{re:?},{im:?}: each part {rule}");
            }
            Ok(())
        };
        check()?;
        if !self.axes.iter().all(|axis| is_allowed(&axis.anchor) && is_in_range(axis.float_step)) {
            let why = format!("the view's anchor and its step between pixels {rule}");
            return Err(RoundError::TooSmall(source.refused(&why)));
        }
        let nearest = |n: &Decimal| T::nearest(n.nearest());
        let numbers = FloatNumbers {
            anchor: self.axes.each_ref().map(|axis| nearest(&axis.anchor)),
            step: self.axes.each_ref().map(|axis| T::nearest(axis.float_step)),
            julia: self.julia.as_ref().map(|c| c.each_ref().map(nearest)),
            radius_squared: T::nearest(radius.nearest() * radius.nearest()),
        };
        match self.ends().all(|(axis, pixels)| numbers.coordinate(axis, pixels).into().abs() <= REACH) {
            true => Ok(numbers),
            false => Err(source.refused(&format!("every pixel must lie within ±{REACH}")).into()),
        }
    }

    fn fixed(&self, format: Format, fraction: u32) -> std::result::Result<FixedNumbers, RoundError> {
        let numbers = self.fixed_in_range(format, fraction)?;
        match numbers.step.iter().any(BigInt::is_zero) {
            true => Err(RoundError::TooSmall(
                self.source.refused(&format!("the step between pixels rounds to 0 in {format}")),
            )),
            false => Ok(numbers),
        }
    }

    fn fixed_in_range(&self, format: Format, fraction: u32) -> Result<FixedNumbers> {
        let radius = self.radius.in_format(format);
        let is_below = |low: &Ratio, high: &Ratio| (low - high).is_negative();
        let exact = radius.ratio();
        require!(
            !is_below(&exact, &2.into()) && !is_below(&4.into(), &exact),
            RADIUS,
            "{radius:?}: must be 2 to 4 for {format}"
        );
        let eight = BigInt::from(8) << fraction;
        let in_range = |n: &BigInt| -&eight <= *n && *n < eight;
        let julia = self.julia.as_ref().map(|c| c.each_ref().map(|n| n.ratio().in_units(fraction)));
        if let Some(([re, im], rounded)) = self.julia.as_ref().zip(julia.as_ref()) {
            require!(
                re.is_finite() && im.is_finite() && rounded.iter().all(in_range),
                JULIA,
                "{re:?},{im:?}: each part must lie in [-8, 8) for {format}"
            );
        }
        let guarded = fraction + Fraction::GUARD;
        let numbers = FixedNumbers {
            fraction,
            anchor: self.axes.each_ref().map(|axis| axis.anchor.ratio().in_units(guarded)),
            step: self.axes.each_ref().map(|axis| axis.step.in_units(guarded)),
            julia,
            radius: exact.in_units(fraction),
        };
        // Only a crop's anchor, or the step of a single pixel, can be this far out. It bounds the kernels' sums.
        let is_bounded = |n: &BigInt| *n.magnitude() <= num_bigint::BigUint::from(1u64 << 32) << guarded;
        let is_held = numbers.anchor.iter().chain(&numbers.step).all(is_bounded)
            && self.ends().all(|(axis, pixels)| in_range(&numbers.coordinate(axis, pixels)));
        match is_held {
            true => Ok(numbers),
            false => Err(self.source.refused(&format!("every pixel must lie in [-8, 8) for {format}"))),
        }
    }
}
