//! What release 0.1.0 promised, held against its records in `tests/released`.
//!
//! An addition passes. A removal or a change of meaning fails, and is mended in the product: these
//! tests and their records only ever grow.

mod api;
mod commands;
mod hardware;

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

/// A folder with the files that a user of the release has stored.
fn with_stored_files() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.shell("cp $tests/released/stored/* .").ok();
    sandbox
}
