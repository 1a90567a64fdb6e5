//! Indenting lines, and breaking long ones.

const COLUMNS: usize = 110;
const INDENT: &str = "    ";

/// A statement, `depth` levels in.
pub(super) fn code(depth: usize, text: &str) -> String {
    let indent = INDENT.repeat(depth);
    fold(&indent, &format!("{indent}{INDENT}"), text)
}

pub(super) fn comment(depth: usize, text: &str) -> String {
    let start = format!("{}// ", INDENT.repeat(depth));
    fold(&start, &start, text)
}

/// The comment that a net may have.
pub(super) fn note(depth: usize, text: &Option<String>) -> String {
    text.as_ref().map(|text| comment(depth, text)).unwrap_or_default()
}

/// A title between two rules.
pub(super) fn heading(title: &str) -> String {
    let rule = format!("{INDENT}// {}\n", "-".repeat(COLUMNS - INDENT.len() - 3));
    format!("{rule}{}{rule}", comment(1, title))
}

/// Breaks the text at spaces. The first line starts with `first`, and the others with `later`.
fn fold(first: &str, later: &str, text: &str) -> String {
    let (mut lines, mut line) = (String::new(), first.to_string());
    for word in text.split_inclusive(' ') {
        if line.len() + word.trim_end().len() > COLUMNS && line.len() > later.len() {
            lines += line.trim_end();
            lines += "\n";
            line = later.into();
        }
        line += word;
    }
    lines + line.trim_end() + "\n"
}
