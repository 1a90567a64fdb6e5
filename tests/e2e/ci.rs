//! The slow tests that `.ci/run` names.

use std::process::Command;

use crate::support::{Run, root};

/// A name that matches no test is no error to Cargo, so a rename would drop a test from CI in silence.
#[test]
fn its_list_has_exactly_the_slow_tests_that_are_marked_for_it() {
    let tests =
        |args: &[&str]| Run::of(Command::new(std::env::current_exe().unwrap()).args(args)).ok().stdout;
    let listed = tests(&["--list", "--ignored"]);
    let slow: Vec<_> = listed.lines().filter_map(|line| line.strip_suffix(": test")).collect();
    // With no name, the next run would be of every test, and so of this one.
    assert!(!slow.is_empty(), "{listed}");
    // This runs none of them, and prints why each is ignored.
    let reasons = tests(&[&["--exact"], &slow[..]].concat());
    let marked = reasons.lines().filter(|line| line.contains("ignored, slow, and in CI"));
    let mut marked: Vec<_> = marked.map(|line| line.split(' ').nth(1).unwrap()).collect();
    marked.sort_unstable();
    let named = std::fs::read_to_string(root().join(".ci/slow-tests")).unwrap();
    assert_eq!(named.lines().collect::<Vec<_>>(), marked);
}
