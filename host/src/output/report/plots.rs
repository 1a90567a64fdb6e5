//! The data and the script with which a page plots any column of a table against another.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::json::object;

const SCRIPT: &str = include_str!("../../../templates/plots.js");
/// The columns that hold sentences.
const UNPLOTTED: [&str; 2] = ["warning", "reason"];

#[derive(Clone, Serialize)]
pub(super) struct PlotsSection {
    /// JSON that is safe inside a `script` element.
    data: String,
    script: &'static str,
    /// The digest by which the page allows that script, and no other.
    digest: String,
}

impl PlotsSection {
    pub fn new(rows: &[impl Serialize], varied: &[String]) -> Option<Self> {
        let cells = |row| object(row).into_iter().filter(|(key, _)| !UNPLOTTED.contains(&key.as_str()));
        let columns: Vec<_> = cells(rows.first()?).map(|(key, _)| key).collect();
        let line = |row| Value::from_iter(cells(row).map(|(_, value)| value)).to_string();
        let (columns, varied, rows) =
            (json!(columns), json!(varied), Vec::from_iter(rows.iter().map(line)).join(",\n"));
        let data = format!(r#"{{"columns":{columns},"varied":{varied},"rows":[{rows}]}}"#);
        let digest = BASE64_STANDARD.encode(Sha256::digest(SCRIPT.replace("\r\n", "\n")));
        Some(Self { data: data.replace('<', "\\u003c"), script: SCRIPT, digest })
    }
}
