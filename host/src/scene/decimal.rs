//! Numbers that keep every digit that they were typed with.

use std::fmt;
use std::str::FromStr;

use num_bigint::{BigInt, Sign};

use super::ratio::Ratio;

/// These bound the time that arithmetic on a user's numbers can take. The widest format uses 158 digits.
const MAX_DIGITS: usize = 100_000;
const LARGEST_EXPONENT: i32 = 100_000;
/// The most digits of a number that a message shows.
const SHOWN_DIGITS: usize = 24;

/// A decimal number, held exactly.
///
/// It is read from text such as `-0.75`, `.5` or `1.00e050`, of up to 100,000 digits and with an exponent
/// within ±100,000. It is displayed with every digit.
///
/// ```
/// use mandelpipe::Decimal;
///
/// let long: Decimal = "0.100000000000000000000000000010".parse()?;
/// assert_eq!(long.to_string(), "0.10000000000000000000000000001");
/// assert_eq!("1.00e050".parse::<Decimal>()?.to_string(), "1e50");
/// assert!("1e999999999".parse::<Decimal>().is_err());
/// # Ok::<(), mandelpipe::DecimalError>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Decimal {
    /// The digits, without leading or trailing zeros. For 0 there are none.
    digits: String,
    /// The last digit is worth ten to this power.
    exponent: i32,
    /// The nearest `f64`. It also holds the sign, even that of 0.
    nearest: f64,
}

/// Why a text is no [`Decimal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecimalError {
    /// It is no number.
    #[error("expected a finite number, such as 2.5 or 1e-9")]
    Malformed,
    /// It has too many digits.
    #[error("a number may have {MAX_DIGITS} digits at most")]
    Long,
    /// Its exponent is too far from 0.
    #[error("an exponent must be -{LARGEST_EXPONENT} to {LARGEST_EXPONENT}")]
    Exponent,
}

impl Decimal {
    /// `digits` · 10^`exponent`.
    fn new(is_negative: bool, digits: &str, exponent: i32) -> Self {
        let ended = digits.trim_end_matches('0');
        let exponent = if ended.is_empty() { 0 } else { exponent + (digits.len() - ended.len()) as i32 };
        let digits = ended.trim_start_matches('0');
        let size: f64 = format!("0.{digits}e{}", exponent + digits.len() as i32).parse().expect("a number");
        Self { digits: digits.into(), exponent, nearest: if is_negative { -size } else { size } }
    }

    /// The shortest decimal that gives this `f64`, which is what a program's author typed. One that
    /// isn't finite has no digits, and a scene refuses it.
    pub(crate) fn shortest(value: f64) -> Self {
        let Ok(short) = format!("{value:e}").parse::<Self>() else {
            return Self { digits: String::new(), exponent: 0, nearest: value };
        };
        // Between two equally short and near decimals, this takes the even one, as Python and the C driver do.
        let even = format!("{value:.*e}", short.digits.len().saturating_sub(1)).parse::<Self>();
        even.ok().filter(|even| even.nearest == value).unwrap_or(short)
    }

    /// A ratio, rounded to `places` decimal places, which may be negative.
    pub(crate) fn to_places(ratio: &Ratio, places: i32) -> Self {
        let digits = (ratio * &Ratio::power_of_ten(places)).rounded();
        Self::new(digits.sign() == Sign::Minus, &digits.magnitude().to_string(), -places)
    }

    /// A ratio, rounded to `figures` significant figures or to one more.
    pub(crate) fn to_figures(ratio: &Ratio, figures: u32) -> Self {
        let order = (ratio.log2() * 2f64.log10() - 1e-9).floor().max(-1e6) as i32;
        Self::to_places(ratio, if ratio.is_zero() { 0 } else { figures as i32 - 1 - order })
    }

    /// The nearest `f64`, which is 0 or infinite beyond their range.
    pub(crate) fn nearest(&self) -> f64 {
        self.nearest
    }

    /// Whether it is within the range of an `f64`.
    pub(crate) fn is_finite(&self) -> bool {
        self.nearest.is_finite()
    }

    pub(crate) fn is_positive(&self) -> bool {
        self.nearest > 0.0 || (!self.digits.is_empty() && self.nearest.is_sign_positive())
    }

    pub(crate) fn ratio(&self) -> Ratio {
        let size: BigInt = self.digits.parse().unwrap_or_default();
        let whole = Ratio::from(if self.nearest.is_sign_negative() { -size } else { size });
        &whole * &Ratio::power_of_ten(self.exponent)
    }

    /// For a message that quotes a file: a whole number has no point, and a long one is cut short.
    pub(crate) fn brief(&self) -> String {
        format!("{self:?}").trim_end_matches(".0").into()
    }

    /// Formats these digits, with an exponent where an `f64` would be shown with one.
    fn spelt(&self, digits: &str) -> String {
        let sign = if self.nearest.is_sign_negative() { "-" } else { "" };
        let order = self.exponent + self.digits.len() as i32 - 1;
        let pointed = |at: usize| match digits.split_at_checked(at) {
            Some((whole, fraction)) if !fraction.is_empty() => format!("{whole}.{fraction}"),
            _ => format!("{digits:0<at$}"),
        };
        match order {
            _ if digits.is_empty() => self.nearest.to_string(),
            -4..0 => format!("{sign}0.{}{digits}", "0".repeat((-order - 1) as usize)),
            0..16 => format!("{sign}{}", pointed(order as usize + 1)),
            _ => format!("{sign}{}e{order}", pointed(1)),
        }
    }
}

impl FromStr for Decimal {
    type Err = DecimalError;

    fn from_str(text: &str) -> Result<Self, DecimalError> {
        fn unsigned(text: &str) -> &str {
            text.strip_prefix(['+', '-']).unwrap_or(text)
        }
        let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = unsigned(number).split_once('.').unwrap_or((unsigned(number), ""));
        let digits = [whole, fraction].concat();
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        if !is_digits(&digits) || !is_digits(unsigned(exponent)) {
            return Err(DecimalError::Malformed);
        }
        if digits.len() > MAX_DIGITS {
            return Err(DecimalError::Long);
        }
        let exponent = exponent.parse().ok().filter(|n| (-LARGEST_EXPONENT..=LARGEST_EXPONENT).contains(n));
        let exponent: i32 = exponent.ok_or(DecimalError::Exponent)?;
        Ok(Self::new(number.starts_with('-'), &digits, exponent - fraction.len() as i32))
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.spelt(&self.digits))
    }
}

/// For messages: as an `f64` is shown, and with `…` in place of a long number's later digits.
impl fmt::Debug for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.digits.len() {
            ..=SHOWN_DIGITS if *self == Self::shortest(self.nearest) => write!(f, "{:?}", self.nearest),
            ..=SHOWN_DIGITS => write!(f, "{self}"),
            _ => {
                let text = self.spelt(&self.digits[..SHOWN_DIGITS]);
                let (digits, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
                write!(f, "{digits}…{exponent}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    fn decimal(text: &str) -> Decimal {
        text.parse().unwrap()
    }

    #[test]
    fn every_spelling_of_a_number_is_that_number() {
        for (plain, spellings) in [
            ("1e50", &["1.00e050", "1E+50", "+10e49", "0.001e53"][..]),
            ("-0.5", &["-.5", "-00.500", "-5e-1", "-5.E-001"]),
            ("1200", &["1200.", "1.2e3", "1200.000"]),
            ("0.00012", &["1.2e-4"]),
            ("1.2e-5", &["0.000012"]),
            ("12.5", &["125e-1"]),
            ("0", &["0.000", "0e999", ".0"]),
            ("1e-400", &["10e-401"]),
        ] {
            for text in spellings {
                assert_eq!((decimal(text), decimal(text).to_string()), (decimal(plain), plain.into()));
            }
        }
    }

    #[test]
    fn what_is_no_number_or_past_the_limits_is_refused() {
        for text in ["", ".", "-", "e5", "1e", "1e+", "--1", "1.2.3", "1e2.5", "1 ", "1,5", "nan", "inf", "٣"]
        {
            assert_eq!(text.parse::<Decimal>(), Err(DecimalError::Malformed), "{text}");
        }
        for text in ["1e999999999", "1e-100001", "1e99999999999999999999", "1e-2147483648"] {
            assert_eq!(text.parse::<Decimal>(), Err(DecimalError::Exponent), "{text}");
        }
        let longest = "7".repeat(MAX_DIGITS);
        assert_eq!(decimal(&format!(".{longest}")).nearest(), 7.0 / 9.0);
        assert_eq!(format!("{longest}7").parse::<Decimal>(), Err(DecimalError::Long));
    }

    #[test]
    fn a_message_shows_the_start_of_a_long_number() {
        let shown = |text: &str| format!("{:?}", decimal(text));
        assert_eq!(["3", "1e-30", "1e-400", "-0"].map(shown), ["3.0", "1e-30", "1e-400", "-0.0"]);
        assert_eq!(shown("0.10000000000000000001"), "0.10000000000000000001");
        assert_eq!(shown(&format!("-1.{}e-90", "3".repeat(999))), "-1.33333333333333333333333…e-90");
    }

    #[test]
    fn ratios_are_rounded_to_nearest_with_ties_to_even() {
        let places = |text, places| Decimal::to_places(&decimal(text).ratio(), places).to_string();
        assert_eq!(
            ["0.125", "0.135", "-0.125", "-0.1251"].map(|n| places(n, 2)),
            ["0.12", "0.14", "-0.12", "-0.13"]
        );
        let third = &decimal("2e-500").ratio() / &Ratio::from(3);
        assert_eq!(Decimal::to_figures(&third, 4).to_string(), "6.667e-501");
    }

    #[test]
    fn random_texts_are_read_as_an_f64_reads_them_and_are_displayed_whole() {
        let (mut random, mut numbers) = (SmallRng::seed_from_u64(1), 0);
        for _ in 0..50_000 {
            let length = random.gen_range(0..12);
            let letter = |_| char::from(*b"0001234599..eE+- x".choose(&mut random).unwrap());
            let text: String = (0..length).map(letter).collect();
            match text.parse::<Decimal>() {
                Ok(number) => {
                    assert_eq!(text.parse().map(f64::to_bits), Ok(number.nearest().to_bits()), "{text}");
                    let again = number.to_string().parse();
                    assert!(again == Ok(number) || again == Err(DecimalError::Exponent), "{text}");
                    numbers += 1;
                }
                Err(error) => {
                    assert_eq!(text.parse::<f64>().is_err(), error == DecimalError::Malformed, "{text}");
                }
            }
        }
        assert!(numbers > 5000, "{numbers}");
    }
}
