//! Shrinks a failing scene or case, and records its waveform.

use mandelpipe_hdl::Timing;

use super::{Harness, describe_failure, steps};
use crate::Result;
use crate::system::files::AtomicFile;
use crate::verify::Outcome;
use crate::verify::external::{RunOptions, simulated_stages};
use crate::verify::sequence::Sequence;
use crate::verify::shrink::{fewest_steps, smallest_subframe, subframe_sequence};
use crate::verify::suite::{self, Selection, Subframe};
use crate::verify::vectors::Vectors;

/// A waveform continues for this many clocks after the first error.
const CLOCKS_AFTER_ERROR: u64 = 32;

/// A failure that has been shrunk.
pub(crate) struct Shrunk<T> {
    /// The part of the test that still fails.
    pub part: T,
    pub message: String,
    /// The clock of the first error.
    pub first_error_at: u64,
}

impl<T> Shrunk<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Shrunk<U> {
        Shrunk { part: change(self.part), message: self.message, first_error_at: self.first_error_at }
    }
}

impl Harness<'_> {
    /// Shrinks a failing scene. The harness must be built with waveforms. Returns `None` if the scene passes when it
    /// runs alone.
    pub fn shrink_scene(&self, sequence: &Sequence, vcd: AtomicFile) -> Result<Option<Shrunk<Subframe>>> {
        let Some(outcome) = self.failure(std::slice::from_ref(sequence), 0)? else {
            return Ok(None);
        };
        let (subframe, sequence) = self.shrink_frame(sequence, outcome, 0)?;
        self.record_waveform(subframe, &[sequence], 0, vcd)
    }

    /// Shrinks a failing case. `step` is the first step that failed, counted from 1.
    pub fn shrink_case(
        &self,
        selection: &Selection,
        step: usize,
        vcd: AtomicFile,
    ) -> Result<Option<Shrunk<Selection>>> {
        let (seed, whole) = (suite::seed(&selection.name), Selection::whole(&selection.name));
        let Some(all) = suite::sequences(self.design, &selection.name) else {
            return self.shrink_vectors(whole, step, vcd);
        };
        if selection.subframe.is_some() {
            return self.record_waveform(
                selection.clone(),
                &steps::sequences(self.design, self.simulator, selection, &all)?.1,
                seed,
                vcd,
            );
        }
        let Some((first, outcome)) = fewest_steps(step - 1, |first| self.failure(&all[first..step], seed))?
        else {
            return Ok(None);
        };
        let part = Selection { steps: Some(first + 1..=step), ..whole };
        match &all[first..step] {
            [only @ Sequence { frame: Some(frame), .. }] => {
                let (subframe, sequence) = self.shrink_frame(only, outcome, seed)?;
                let subframe =
                    Some(subframe).filter(|subframe| *subframe != Subframe::whole(&frame.trial.job));
                self.record_waveform(Selection { subframe, ..part }, &[sequence], seed, vcd)
            }
            sequences => self.record_waveform(part, sequences, seed, vcd),
        }
    }

    fn shrink_vectors(
        &self,
        whole: Selection,
        step: usize,
        vcd: AtomicFile,
    ) -> Result<Option<Shrunk<Selection>>> {
        let options = RunOptions { seed: suite::seed(&whole.name), waves: None };
        let (vectors, bench) = (
            Vectors::new(self.design, &whole.name, options.seed),
            self.arithmetic.as_ref().expect("it has run"),
        );
        // A faulty pipeline can take an operand from an earlier or a later vector, so both sides are kept.
        let around = |first: usize| (first..(2 * step - 1 - first).min(vectors.count())).collect::<Vec<_>>();
        let fails = |first: usize| Ok(bench.run(&vectors, &around(first), &options, None)?.first);
        let Some((first, (what, first_error_at))) = fewest_steps(step - 1, fails)? else {
            return Ok(None);
        };
        let (indices, waves) = (
            around(first),
            first_error_at.saturating_sub(4 * CLOCKS_AFTER_ERROR)..first_error_at + CLOCKS_AFTER_ERROR,
        );
        bench.run(&vectors, &indices, &RunOptions { waves: Some(waves), ..options }, Some(vcd))?;
        let part = Selection { steps: Some(first + 1..=first + indices.len()), ..whole };
        Ok(Some(Shrunk { part, message: what, first_error_at }))
    }

    /// Returns the outcome of the first sequence that fails.
    fn failure(&self, sequences: &[Sequence], seed: u32) -> Result<Option<Outcome>> {
        let observed = self.run_steps(sequences, &RunOptions { seed, waves: None }, None)?;
        Ok(observed.outcomes.into_iter().find(|outcome| !outcome.passed()))
    }

    fn shrink_frame(&self, sequence: &Sequence, outcome: Outcome, seed: u32) -> Result<(Subframe, Sequence)> {
        let frame = sequence.frame.as_ref().expect("it is one frame");
        let clocks = (2 * sequence.clocks).max(suite::budget(self.design, self.simulator));
        let subframe = smallest_subframe(self.design, (frame, outcome), clocks, |smaller| {
            self.failure(&[smaller], seed)
        })?;
        let is_whole = subframe == Subframe::whole(&frame.trial.job);
        Ok((
            subframe,
            subframe_sequence(self.design, frame, subframe)
                .filter(|_| !is_whole)
                .unwrap_or_else(|| sequence.clone()),
        ))
    }

    /// Runs the shrunk test once to find its first error, and again to record the waveform around that.
    fn record_waveform<T>(
        &self,
        part: T,
        sequences: &[Sequence],
        seed: u32,
        vcd: AtomicFile,
    ) -> Result<Option<Shrunk<T>>> {
        let observed = self.run_steps(sequences, &RunOptions { seed, waves: None }, None)?;
        let Some(outcome) = observed.outcomes.iter().find(|outcome| !outcome.passed()) else {
            return Ok(None);
        };
        // The window covers a pixel's last lap and its writeback. It is shorter in a large design, to limit the
        // file's size.
        let stages = simulated_stages(self.design);
        let before = (u64::from(Timing::of(self.design).lap) + 256).min(64 + 8_192 / stages);
        let first_error_at = observed.first_error_at.unwrap_or(observed.ended_at);
        let waves = first_error_at.saturating_sub(before)..first_error_at + CLOCKS_AFTER_ERROR;
        self.run_steps(sequences, &RunOptions { seed, waves: Some(waves) }, Some(vcd))?;
        Ok(Some(Shrunk { part, message: describe_failure(outcome), first_error_at }))
    }
}
