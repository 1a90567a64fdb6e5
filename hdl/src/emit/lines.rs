//! Indenting lines, and breaking long ones.

const COLUMNS: usize = 110;
const INDENT: &str = "    ";

/// A statement, `depth` levels in.
pub(super) fn code(depth: usize, text: &str) -> String {
    let indent = INDENT.repeat(depth);
    fold(&indent, &format!("{indent}{INDENT}"), text)
}

/// A line that must stay one, such as one with a string in it.
pub(super) fn unbroken(depth: usize, text: &str) -> String {
    format!("{}{text}\n", INDENT.repeat(depth))
}

/// `start` and then the terms. If they don't fit on its line, each has one of its own.
pub(super) fn statement(depth: usize, start: &str, terms: &[String]) -> String {
    let whole = code(depth, &format!("{start} {};", terms.join(" ")));
    if whole.lines().count() == 1 || terms.len() == 1 {
        return whole;
    }
    let ending = |n: usize| if n + 1 == terms.len() { ";" } else { "" };
    let lines = terms.iter().enumerate().map(|(n, term)| code(depth + 1, &format!("{term}{}", ending(n))));
    code(depth, start) + &lines.collect::<String>()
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
