//! Saying where and how a user's TOML file is wrong.

/// The line that holds this byte.
pub fn line_of(text: &str, offset: usize) -> &str {
    text.lines().nth(line_at(text, offset) - 1).unwrap_or_default()
}

/// A hint at what makes a line of TOML that looks right wrong, to follow a message.
pub fn hidden_cause(line: &str) -> &'static str {
    let in_quotes = line.split_once('"').map_or("", |(_, rest)| rest).replace(r"\\", "");
    if line.contains('\u{a0}') {
        "\n  there is a no-break space, as text from a web page can have"
    } else if in_quotes.contains('\\') {
        "\n  between double quotes a backslash starts an escape; put a Windows path between single quotes"
    } else {
        ""
    }
}

/// The number, from 1, of the line that holds this byte.
pub fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

/// The message for a key that is none of those `known`.
pub fn unknown_key<'a>(key: &str, known: impl Iterator<Item = &'a str>) -> String {
    let plain = key.replace('_', "-").to_lowercase();
    let likeness = |known: &str| strsim::jaro_winkler(known, &plain);
    let nearest = known.max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    format!("unknown key `{key}`; the nearest is `{}`", nearest.unwrap_or_default().replace('_', "-"))
}
