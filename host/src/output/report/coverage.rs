//! The table of what verification covered.

use serde::Serialize;

use crate::Score;
use crate::text::{grouped, percent};

/// The most that a row lists of what was missed.
const MAX_MISSED: usize = 400;

#[derive(Clone, Serialize)]
pub(super) struct CoverageRow {
    name: &'static str,
    hit: String,
    total: String,
    share: String,
    missed: Vec<String>,
    unlisted: usize,
}

impl CoverageRow {
    pub fn new(score: &Score) -> Self {
        Self {
            name: score.name,
            hit: grouped(score.hit as u64),
            total: grouped(score.total as u64),
            share: percent(score.hit as f64 / score.total as f64),
            missed: score.missed.iter().take(MAX_MISSED).cloned().collect(),
            unlisted: score.missed.len().saturating_sub(MAX_MISSED),
        }
    }
}
