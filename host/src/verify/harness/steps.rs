//! Selects the steps of a case to run.

use crate::error::require;
use crate::setting::CASE;
use crate::verify::sequence::Sequence;
use crate::verify::shrink::subframe_sequence;
use crate::verify::suite::{self, Selection};
use crate::verify::vectors::Vectors;
use crate::{Design, Error, Result, Simulator};

/// Icarus runs only one vector out of this many.
const VECTORS_SAMPLED: usize = 16;
const NO_SUCH_PART: &str = "that step has no frame with such a part";

/// Refuses steps that a case doesn't have.
pub(crate) fn require_steps(design: &Design, simulator: Simulator, selection: &Selection) -> Result<()> {
    match suite::sequences(design, &selection.name) {
        Some(all) => sequences(design, simulator, selection, &all).map(drop),
        None => vectors(simulator, selection, &Vectors::new(design, &selection.name, 0)).map(drop),
    }
}

/// Returns the indices of the selected sequences, and the sequences themselves.
pub(super) fn sequences(
    design: &Design,
    simulator: Simulator,
    selection: &Selection,
    all: &[Sequence],
) -> Result<(Vec<usize>, Vec<Sequence>)> {
    let affordable = || suite::affordable(design, all, suite::budget(design, simulator));
    let indices = selection.indices(all.len())?.unwrap_or_else(affordable);
    let sequence = |&index: &usize| match selection.subframe {
        None => Some(all[index].clone()),
        Some(subframe) => subframe_sequence(design, all[index].frame.as_ref()?, subframe),
    };
    let sequences = indices.iter().map(sequence).collect::<Option<_>>();
    Ok((indices, sequences.ok_or_else(|| Error::about(CASE, format!("{selection}: {NO_SUCH_PART}")))?))
}

/// Returns the indices of the selected vectors.
pub(super) fn vectors(simulator: Simulator, selection: &Selection, all: &Vectors) -> Result<Vec<usize>> {
    require!(selection.subframe.is_none(), CASE, "{selection}: {NO_SUCH_PART}");
    let every = if simulator == Simulator::Icarus { VECTORS_SAMPLED } else { 1 };
    Ok(selection.indices(all.count())?.unwrap_or_else(|| (0..all.count()).step_by(every).collect()))
}
