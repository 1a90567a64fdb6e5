//! Numbers, tables and commands as text.

use std::path::Path;

use mandelpipe_constraints::text::one_line;

/// A line of a summary: a label, and its text.
pub(crate) type SummaryLine = (&'static str, String);

/// 1234567 as "1,234,567".
pub(crate) fn grouped(number: impl Into<u64>) -> String {
    indicatif::HumanCount(number.into()).to_string()
}

/// A time with three or four figures, in a unit that suits it.
pub(crate) fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (scale, unit) = units.into_iter().find(|&(scale, _)| seconds >= scale).unwrap_or((1e-9, "ns"));
    let value = seconds / scale;
    format!("{value:.*} {unit}", if value < 100.0 { 2 } else { 1 })
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// Formats the share used of one of a part's resources. The share is infinite if the part has none.
pub(crate) fn share_of_part(share: f64) -> String {
    if share.is_finite() { percent(share) } else { "the part has none".into() }
}

/// Columns two spaces apart. The first `left` are flush left and the others flush right.
pub(crate) fn table<'a>(
    left: usize,
    heading: impl AsRef<[&'a str]>,
    rows: &[impl AsRef<[String]>],
) -> String {
    let heading: Vec<_> = heading.as_ref().iter().map(|name| name.to_string()).collect();
    let rows = || std::iter::once(&heading[..]).chain(rows.iter().map(AsRef::as_ref));
    let width = |n: usize| rows().map(|row| row[n].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..heading.len()).map(width).collect();
    let line = |row: &[String]| {
        let cell = |n: usize| match n < left {
            true => format!("{:<1$}", row[n], widths[n]),
            false => format!("{:>1$}", row[n], widths[n]),
        };
        format!("{}\n", (0..widths.len()).map(cell).collect::<Vec<_>>().join("  ").trim_end())
    };
    rows().map(line).collect()
}

/// The start of a text, on one line, for a message to quote.
pub(crate) fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 60;
    let more = if text.chars().nth(MAX_CHARS).is_some() { "…" } else { "" };
    one_line(&text.chars().take(MAX_CHARS).collect::<String>()) + more
}

/// A word as a POSIX shell needs it, on one line.
pub(crate) fn shell_word(word: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || "-_.,/=+:".contains(c);
    let escaped = |c: char| match c {
        '\\' | '\'' => format!("\\{c}"),
        _ if c.is_ascii_control() => format!("\\{:03o}", u32::from(c)),
        _ => c.into(),
    };
    if !word.is_empty() && word.chars().all(is_safe) {
        word.into()
    } else if word.contains(|c: char| c.is_ascii_control()) {
        format!("$'{}'", word.chars().map(escaped).collect::<String>())
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// A path as an argument that no program mistakes for a flag.
pub(crate) fn path_word(path: &Path) -> String {
    let path = path.to_string_lossy();
    if path.starts_with(['-', '+']) { format!("./{path}") } else { path.into() }
}

/// Escapes a user's text for use within a line of Markdown.
pub(crate) fn markdown(text: &str) -> String {
    let escaped = |c: char| match c {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '|' | '$' => format!("\\{c}"),
        _ => String::from(c),
    };
    one_line(text).chars().map(escaped).collect()
}
