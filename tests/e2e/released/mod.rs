//! What the user docs of the releases so far have shown, checked against the records in `tests/released`.
//!
//! An addition passes. A removal or a change of meaning fails, and must be fixed in the product. Nothing that the
//! user docs don't show is pinned here.

mod api;
mod commands;
mod drivers;
mod examples;
mod hardware;
mod pictures;

use std::fs;

use crate::support::{Sandbox, root};

fn record(name: &str) -> String {
    fs::read_to_string(root().join("tests/released").join(name)).unwrap()
}

/// The rows of a table, without its heading.
fn rows<const N: usize>(name: &str) -> Vec<[String; N]> {
    let cells = |line: &str| line.split('\t').map(String::from).collect::<Vec<_>>().try_into().unwrap();
    let rows: Vec<_> = record(name).lines().skip(1).map(cells).collect();
    assert!(!rows.is_empty(), "{name}");
    rows
}

/// A folder with the files that a user of a release has stored, and a Quartus build in `reports`.
fn with_stored_files() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.shell("cp -r $tests/released/stored/* . && cp -r $tests/vendor/reports/de10-nano reports").ok();
    sandbox
}
