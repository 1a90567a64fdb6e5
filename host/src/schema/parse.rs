//! Numbers as people type them. An error says what was expected.

use crate::setting::RESOLUTION;

/// A value, or what was expected in its place.
pub(crate) type Parsed<T> = Result<T, String>;

/// Without outer brackets, and with the minus sign of word processors made plain.
pub(crate) fn plain(text: &str) -> String {
    text.trim().trim_start_matches(['(', '[']).trim_end_matches([')', ']']).replace(['−', '–'], "-")
}

/// Whether this is a number that isn't 0, and yet is 0 in an `f64`.
fn underflows(text: &str) -> bool {
    let digits = text.split(['e', 'E']).next().unwrap_or_default();
    text.parse() == Ok(0.0) && digits.contains(|digit| ('1'..='9').contains(&digit))
}

/// A whole number: decimal, hexadecimal after `0x`, or like `1e6`. `_` may group the digits.
pub(crate) fn whole<T: TryFrom<u64>>(text: &str) -> Parsed<T> {
    let text = plain(text).replace('_', "").to_ascii_lowercase();
    let exact =
        |number: f64| (number.fract() == 0.0 && (0.0..9e15).contains(&number)).then_some(number as u64);
    let number = match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        // "1.000" might mean a thousand.
        None if text.split_once('.').is_some_and(|(_, decimals)| decimals == "000") => None,
        None if underflows(&text) => None,
        None => text.parse().ok().or_else(|| exact(text.parse().ok()?)),
    };
    let largest = u64::MAX >> (64 - 8 * size_of::<T>());
    number
        .and_then(|number| number.try_into().ok())
        .ok_or_else(|| format!("expected a whole number from 0 to {largest}"))
}

/// A signal's value: a whole number, or binary after `0b`.
pub(super) fn bits(text: &str) -> Option<u32> {
    let text = plain(text).replace('_', "").to_ascii_lowercase();
    match text.as_bytes() {
        [b'0', b'b', ..] => u32::from_str_radix(&text[2..], 2).ok(),
        // As manuals print it, "0011" is 3 and not 11.
        [b'0', b'0'..=b'9', ..] => None,
        _ => whole(&text).ok(),
    }
}

pub(crate) fn list<T, const N: usize>(
    text: &str,
    separators: &[char],
    item: fn(&str) -> Parsed<T>,
) -> Option<[T; N]> {
    let items: Vec<_> = plain(text).split(separators).map(item).collect::<Parsed<_>>().ok()?;
    items.try_into().ok()
}

pub(super) fn resolution(text: &str) -> Parsed<(u32, u32)> {
    let sides = list(text, &['x', 'X', '×', '*', ','], whole).map(<(u32, u32)>::from);
    // "1,024" is a number with its digits grouped, not a frame of 1 by 24.
    let sides = sides.filter(|_| !text.contains(",0"));
    sides.ok_or_else(|| "expected WIDTHxHEIGHT, such as 1920x1080, each from 1 to 65536".into())
}

/// A warning for a resolution that could also be one side with its digits grouped, as "1,920" could.
pub(crate) fn ambiguous_resolution_warning(text: &str) -> Option<String> {
    let (width, height) = text.trim().split_once(',')?;
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    (width.len() <= 2 && height.len() == 3 && is_digits(width) && is_digits(height)).then(|| {
        format!(
            "{RESOLUTION} {width},{height} is read as a frame of {width}x{height}; \
             if you meant a side of {width}{height}, give both sides, as in {width}{height}x{width}{height}"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolutions_are_read_as_people_type_them() {
        for text in ["1920x1080", "1920X1080", "1920×1080", " 1920 x 1080 ", "1920,1080"] {
            assert_eq!(resolution(text), Ok((1920, 1080)), "{text}");
        }
        for text in ["", "1920", "1920x", "1x2x3", "-1x5", "1.5x2", "1,024", "99999999999x1"] {
            assert!(resolution(text).is_err(), "{text}");
        }
    }

    #[test]
    fn whole_numbers_are_exact_or_refused() {
        for text in ["4096", "4_096", "0x1000", "4096.0", "4.096e3", "+4096"] {
            assert_eq!(whole(text), Ok(4096u32), "{text}");
        }
        for text in ["-1", "1.5", "1.000", "1,000", "nan", "inf", "1e99", "1e-400", "4294967296", ""] {
            assert!(whole::<u32>(text).is_err(), "{text}");
        }
    }
}
