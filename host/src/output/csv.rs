//! A table of results as CSV, with their JSON's keys as its columns.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use crate::json;
use crate::setting::as_flags;

/// Writes a line of headings, which are `any_row`'s keys, and then the rows.
pub(crate) fn write_csv<T: Serialize>(out: &mut dyn Write, any_row: &T, rows: &[T]) -> io::Result<()> {
    let mut out = csv::Writer::from_writer(out);
    out.write_record(json::object(any_row).keys())?;
    for row in rows {
        out.write_record(json::object(row).values().map(cell))?;
    }
    out.flush()
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => spreadsheet_text(&as_flags(text)),
        number => number.to_string(),
    }
}

/// A spreadsheet takes a cell for a formula, a number or a date by how it starts, and for text after an apostrophe. In
/// many countries it also starts a new cell at each semicolon, even within quotes.
fn spreadsheet_text(text: &str) -> String {
    let guarded = |part: &str, is_first: bool| {
        let start = part.trim_start().chars().next();
        let is_text = start
            .is_none_or(|start| if is_first { start.is_alphabetic() } else { !"=+-@\"".contains(start) });
        if is_text { part.into() } else { format!("'{part}") }
    };
    let parts = text.split_inclusive([';', '\t', '\r', '\n']).enumerate();
    parts.map(|(n, part)| guarded(part, n == 0)).collect()
}
