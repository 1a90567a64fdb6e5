//! Exact arithmetic on a scene's numbers, before they are rounded to a format.

use std::ops::{Add, Div, Mul, Sub};

use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use num_traits::ToPrimitive;

/// A fraction. It is never reduced: a scene takes only a few operations, and a common divisor of
/// numbers as long as ours may be takes seconds to find.
#[derive(Clone, Debug)]
pub(crate) struct Ratio {
    numerator: BigInt,
    /// Above 0.
    denominator: BigInt,
}

impl Ratio {
    pub fn power_of_ten(exponent: i32) -> Self {
        let (power, one) = (BigInt::from(10).pow(exponent.unsigned_abs()), BigInt::from(1));
        if exponent < 0 { Self { numerator: one, denominator: power } } else { power.into() }
    }

    /// `units` times 2^−`bits`.
    pub fn binary(units: BigInt, bits: u32) -> Self {
        Self { numerator: units, denominator: BigInt::from(1) << bits }
    }

    /// The exact value of a finite `f64`.
    pub fn of_float(value: f64) -> Self {
        let (digits, exponent, sign) = num_traits::Float::integer_decode(value);
        let units = (BigInt::from(digits) * sign) << exponent.max(0);
        Self::binary(units, exponent.min(0).unsigned_abs().into())
    }

    pub fn is_zero(&self) -> bool {
        self.numerator.sign() == Sign::NoSign
    }

    pub fn is_negative(&self) -> bool {
        self.numerator.sign() == Sign::Minus
    }

    pub fn abs(&self) -> Self {
        Self { numerator: self.numerator.magnitude().clone().into(), denominator: self.denominator.clone() }
    }

    /// The nearest whole number, with ties to even.
    pub fn rounded(&self) -> BigInt {
        let (floor, rest) = self.numerator.div_mod_floor(&self.denominator);
        let twice_rest = rest * 2;
        let is_up = twice_rest > self.denominator || (twice_rest == self.denominator && floor.is_odd());
        floor + u8::from(is_up)
    }

    /// The nearest whole number of units of 2^−`bits`, with ties to even.
    pub fn in_units(&self, bits: u32) -> BigInt {
        Self { numerator: &self.numerator << bits, denominator: self.denominator.clone() }.rounded()
    }

    /// The base-2 logarithm of its magnitude, even where that is beyond the range of an `f64`.
    pub fn log2(&self) -> f64 {
        let (digits, exponent) = self.scientific();
        digits.log2() + exponent
    }

    /// Its value, to within a few of the last bits.
    pub fn approximate(&self) -> f64 {
        let (digits, exponent) = self.scientific();
        digits * exponent.exp2() * if self.is_negative() { -1.0 } else { 1.0 }
    }

    /// Its magnitude, as a mantissa and a binary exponent.
    fn scientific(&self) -> (f64, f64) {
        let cut = |whole: &BigInt| whole.bits().saturating_sub(64);
        let top = |whole: &BigInt| (whole.magnitude() >> cut(whole)).to_f64().expect("64 bits are in range");
        (
            top(&self.numerator) / top(&self.denominator),
            cut(&self.numerator) as f64 - cut(&self.denominator) as f64,
        )
    }
}

impl<T: Into<BigInt>> From<T> for Ratio {
    fn from(whole: T) -> Self {
        Self { numerator: whole.into(), denominator: 1.into() }
    }
}

impl Add for &Ratio {
    type Output = Ratio;

    fn add(self, other: Self) -> Ratio {
        let numerator = &self.numerator * &other.denominator + &other.numerator * &self.denominator;
        Ratio { numerator, denominator: &self.denominator * &other.denominator }
    }
}

impl Sub for &Ratio {
    type Output = Ratio;

    fn sub(self, other: Self) -> Ratio {
        let numerator = &self.numerator * &other.denominator - &other.numerator * &self.denominator;
        Ratio { numerator, denominator: &self.denominator * &other.denominator }
    }
}

impl Mul for &Ratio {
    type Output = Ratio;

    fn mul(self, other: Self) -> Ratio {
        Ratio {
            numerator: &self.numerator * &other.numerator,
            denominator: &self.denominator * &other.denominator,
        }
    }
}

impl Div for &Ratio {
    type Output = Ratio;

    fn div(self, other: Self) -> Ratio {
        assert!(!other.is_zero(), "a divisor is checked where it is read");
        let (numerator, denominator) =
            (&self.numerator * &other.denominator, &self.denominator * &other.numerator);
        if other.is_negative() {
            Ratio { numerator: -numerator, denominator: -denominator }
        } else {
            Ratio { numerator, denominator }
        }
    }
}
