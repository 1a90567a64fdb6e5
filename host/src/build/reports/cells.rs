//! The rows of the vendors' tables, and the numbers and dates in them.

use super::figures::Parsed;
use crate::text::grouped;

/// The cells of a row that has `bar` between them and at both ends. A row that was cut has none.
pub(super) fn cells(line: &str, bar: char) -> Option<Vec<&str>> {
    let inside = line.trim().strip_prefix(bar)?.strip_suffix(bar)?;
    Some(inside.split(bar).map(str::trim).collect())
}

pub(super) fn missing(label: &str) -> String {
    format!("it has no `{label}`, so its layout is not one that mandelpipe knows")
}

pub(super) fn unreadable(label: &str, cell: &str) -> String {
    format!("`{label}` is {:?}, which is not a figure", cell.chars().take(40).collect::<String>())
}

/// A count, with or without commas between its thousands.
pub(super) fn count(label: &str, cell: &str) -> Parsed<u64> {
    let number = cell.replace(',', "").parse::<u32>().ok();
    let number = number.filter(|&number| cell == number.to_string() || cell == grouped(number));
    number.map(u64::from).ok_or_else(|| unreadable(label, cell))
}

/// Vivado's `inf` and `NA`, which stand for no figure, are refused.
pub(super) fn real(label: &str, cell: &str) -> Parsed<f64> {
    cell.parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| unreadable(label, cell))
}

pub(super) fn positive(label: &str, cell: &str) -> Parsed<f64> {
    real(label, cell).ok().filter(|&number| number > 0.0).ok_or_else(|| unreadable(label, cell))
}

/// A slack that is only just negative is printed as -0.000.
pub(super) fn is_met(slack: f64) -> bool {
    slack.is_sign_positive()
}

/// A date such as "Thu Aug  8 11:06:26 2024", in seconds from a fixed day.
pub(super) fn seconds(date: &str) -> Option<i64> {
    // Years that start in March have their leap day last.
    const MONTHS: [&str; 12] =
        ["Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec", "Jan", "Feb"];
    let words: Vec<_> = date.split([' ', ':']).filter(|word| !word.is_empty()).collect();
    let [_, month, day, hour, minute, second, year] = words[..] else {
        return None;
    };
    let number = |word: &str| word.parse::<u16>().ok().map(i64::from);
    let month = MONTHS.iter().position(|&name| name == month)? as i64;
    let year = number(year)? - month / 10;
    let days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + number(day)?;
    Some(((days * 24 + number(hour)?) * 60 + number(minute)?) * 60 + number(second)?)
}
