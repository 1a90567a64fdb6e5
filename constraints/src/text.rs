//! Users' text: making it safe in a script, and saying where and how a file of it is wrong.

/// A user's text, made unable to end a one-line comment or to carry it on to the next line.
pub fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || ['\u{2028}', '\u{2029}'].contains(&c), " ").replace('\\', "/")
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
    format!("unknown key `{key}`; the nearest is `{}`", nearest.unwrap_or_default())
}
