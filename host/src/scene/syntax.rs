//! The syntax of a scene's numbers.

use super::{Crop, Decimal, DecimalError};
use crate::schema::Syntax;
use crate::schema::parse::{Parsed, list, plain, whole};

/// A number with all its digits.
pub(crate) fn decimal(value_name: &'static str) -> Syntax<Decimal> {
    Syntax::new(value_name, number, Decimal::to_string)
}

/// `RE,IM` or `RE+IMi`.
pub(super) fn complex() -> Syntax<[Decimal; 2]> {
    Syntax::new("RE,IM", point, listed)
}

pub(super) fn corners() -> Syntax<[Decimal; 4]> {
    let expected = "expected four finite numbers, such as -1.5,-1,0.5,1";
    Syntax::new(
        "RE,IM,RE,IM",
        |text| list(text, &[','], number).ok_or_else(|| list_fault(text, expected)),
        listed,
    )
}

pub(super) fn crop() -> Syntax<Crop> {
    let parse = |text: &str| {
        let crop = list(text, &[','], whole).map(|[x, y, width, height]| Crop { x, y, width, height });
        crop.ok_or_else(|| "expected four whole numbers X,Y,W,H, such as 100,50,64,32".into())
    };
    Syntax::new("X,Y,W,H", parse, Crop::to_string)
}

fn listed<const N: usize>(numbers: &[Decimal; N]) -> String {
    numbers.each_ref().map(Decimal::to_string).join(",")
}

fn number(text: &str) -> Parsed<Decimal> {
    let number: Decimal = plain(text).trim().parse().map_err(|cause: DecimalError| cause.to_string())?;
    Some(number).filter(Decimal::is_finite).ok_or_else(|| DecimalError::Malformed.to_string())
}

/// The message for a bad list of numbers. It names the limit that a number exceeds, or else it is `expected`.
fn list_fault(text: &str, expected: &str) -> String {
    let mut faults =
        plain(text).split(',').filter_map(|part| part.trim().parse::<Decimal>().err()).collect::<Vec<_>>();
    faults.retain(|&fault| fault != DecimalError::Malformed);
    faults.first().map_or(expected.into(), DecimalError::to_string)
}

fn point(text: &str) -> Parsed<[Decimal; 2]> {
    let algebraic = || {
        let text = plain(text).replace(' ', "");
        let text = text.strip_suffix(['i', 'j', 'I', 'J'])?;
        let starts_im = |&(at, _): &(usize, &str)| at > 0 && !text[..at].ends_with(['e', 'E']);
        let (re, im) =
            text.rmatch_indices(['+', '-']).find(starts_im).map_or(("0", text), |(at, _)| text.split_at(at));
        let im = if ["", "+", "-"].contains(&im) { format!("{im}1") } else { im.into() };
        Some([number(re).ok()?, number(&im).ok()?])
    };
    list(text, &[','], number)
        .or_else(algebraic)
        .ok_or_else(|| list_fault(text, "expected two finite numbers, as -0.4,0.6 or -0.4+0.6i"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn complex_numbers_are_read_as_people_type_them() {
        let complex = |text| point(text).map(|parts| parts.map(|part| part.nearest()));
        for text in ["-0.4,0.6", "-0.4, 0.6", "-0.4+0.6i", "−0.4 + 0.6i", "(-4e-1+6E-1j)", "[-0.4, +0.6]"] {
            assert_eq!(complex(text), Ok([-0.4, 0.6]), "{text}");
        }
        assert_eq!(complex("-i"), Ok([0.0, -1.0]));
        assert_eq!(complex("1e-3i"), Ok([0.0, 0.001]));
        for text in ["", "0.4", "-0,4,0,6", "nan,0", "0,inf", "1+2", "1++2i", "é+i"] {
            assert!(complex(text).is_err(), "{text}");
        }
    }
}
