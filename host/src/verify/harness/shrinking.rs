//! Making a failure small, and recording it.

use mandelpipe_hdl::Timing;

use super::{Harness, describe_failure, steps};
use crate::Result;
use crate::system::files::Draft;
use crate::verify::Outcome;
use crate::verify::external::{RunOptions, simulated_stages};
use crate::verify::sequence::Sequence;
use crate::verify::shrink::{fewest_steps, smallest_subframe, subframe_sequence};
use crate::verify::suite::{self, Selection, Subframe};
use crate::verify::vectors::Vectors;

/// A waveform goes on for so many clocks after what was wrong.
const CLOCKS_AFTER_ERROR: u64 = 32;

/// A failure, made small.
pub(crate) struct Shrunk<T> {
    /// What is left.
    pub part: T,
    pub message: String,
    /// The clock on which it goes wrong.
    pub first_error_at: u64,
}

impl<T> Shrunk<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Shrunk<U> {
        Shrunk { part: change(self.part), message: self.message, first_error_at: self.first_error_at }
    }
}

impl Harness<'_> {
    /// Makes a scene's failure small, in a rig for waves. `None` if it doesn't fail alone.
    pub fn shrink_scene(&self, sequence: &Sequence, vcd: Draft) -> Result<Option<Shrunk<Subframe>>> {
        let Some(outcome) = self.failure(std::slice::from_ref(sequence), 0)? else {
            return Ok(None);
        };
        let (subframe, sequence) = self.shrink_frame(sequence, outcome, 0)?;
        self.record_waveform(subframe, &[sequence], 0, vcd)
    }

    /// The same for a case, of which this step was the first to fail.
    pub fn shrink_case(
        &self,
        selection: &Selection,
        step: usize,
        vcd: Draft,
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

    fn shrink_vectors(&self, whole: Selection, step: usize, vcd: Draft) -> Result<Option<Shrunk<Selection>>> {
        let options = RunOptions { seed: suite::seed(&whole.name), waves: None };
        let (vectors, bench) = (
            Vectors::new(self.design, &whole.name, options.seed),
            self.arithmetic.as_ref().expect("it has run"),
        );
        // A fault in a pipeline can take the wrong operand from either side.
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

    /// The outcome of the first episode that fails.
    fn failure(&self, sequences: &[Sequence], seed: u32) -> Result<Option<Outcome>> {
        let observed =
            self.core().run_sequences(sequences, &RunOptions { seed, waves: None }, None, &|_| ())?;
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

    /// Runs what is left once to find the first wrong event, and again for the waveform around it.
    fn record_waveform<T>(
        &self,
        part: T,
        sequences: &[Sequence],
        seed: u32,
        vcd: Draft,
    ) -> Result<Option<Shrunk<T>>> {
        let observed =
            self.core().run_sequences(sequences, &RunOptions { seed, waves: None }, None, &|_| ())?;
        let Some(outcome) = observed.outcomes.iter().find(|outcome| !outcome.passed()) else {
            return Ok(None);
        };
        // Long enough for a pixel's last lap and its way out, but a waveform grows with the stages too.
        let stages = simulated_stages(self.design);
        let before = (u64::from(Timing::of(self.design).lap) + 256).min(64 + 8_192 / stages);
        let first_error_at = observed.first_error_at.unwrap_or(observed.ended_at);
        let waves = first_error_at.saturating_sub(before)..first_error_at + CLOCKS_AFTER_ERROR;
        self.core().run_sequences(sequences, &RunOptions { seed, waves: Some(waves) }, Some(vcd), &|_| ())?;
        Ok(Some(Shrunk { part, message: describe_failure(outcome), first_error_at }))
    }
}
