//! Making a failure small, and recording it.

use mandelpipe_hdl::Timing;

use super::{Rig, steps, wrongs};
use crate::Result;
use crate::system::files::AtomicFile;
use crate::verify::Outcome;
use crate::verify::episode::Episode;
use crate::verify::external::{Take, simulated_stages};
use crate::verify::shrink::{fewest_steps, part_of, smallest_cut};
use crate::verify::suite::{self, Cut, Selection};
use crate::verify::vectors::Vectors;

/// A waveform goes on for so many clocks after what was wrong.
const AFTERMATH: u64 = 32;

/// A failure, made small.
pub(crate) struct Shrunk<T> {
    /// What is left.
    pub part: T,
    pub message: String,
    /// The clock on which it goes wrong.
    pub wrong_at: u64,
}

impl<T> Shrunk<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Shrunk<U> {
        Shrunk { part: change(self.part), message: self.message, wrong_at: self.wrong_at }
    }
}

impl Rig<'_> {
    /// Makes a scene's failure small, in a rig for waves. `None` if it doesn't fail alone.
    pub fn shrink_scene(&self, episode: &Episode, vcd: AtomicFile) -> Result<Option<Shrunk<Cut>>> {
        let Some(outcome) = self.failure(std::slice::from_ref(episode), 0)? else {
            return Ok(None);
        };
        let (cut, episode) = self.cut_down(episode, outcome, 0)?;
        self.recorded(cut, &[episode], 0, vcd)
    }

    /// The same for a case, of which this step was the first to fail.
    pub fn shrink_case(
        &self,
        selection: &Selection,
        step: usize,
        vcd: AtomicFile,
    ) -> Result<Option<Shrunk<Selection>>> {
        let (seed, whole) = (suite::seed(&selection.name), Selection::whole(&selection.name));
        let Some(all) = suite::episodes(self.design, &selection.name) else {
            return self.shrink_vectors(whole, step, vcd);
        };
        if selection.cut.is_some() {
            return self.recorded(
                selection.clone(),
                &steps::episodes(self.design, self.simulator, selection, &all)?.1,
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
            [only @ Episode { frame: Some(frame), .. }] => {
                let (cut, episode) = self.cut_down(only, outcome, seed)?;
                let cut = Some(cut).filter(|cut| *cut != Cut::whole(&frame.trial.job));
                self.recorded(Selection { cut, ..part }, &[episode], seed, vcd)
            }
            episodes => self.recorded(part, episodes, seed, vcd),
        }
    }

    fn shrink_vectors(
        &self,
        whole: Selection,
        step: usize,
        vcd: AtomicFile,
    ) -> Result<Option<Shrunk<Selection>>> {
        let take = Take { seed: suite::seed(&whole.name), waves: None };
        let (vectors, bench) = (
            Vectors::new(self.design, &whole.name, take.seed),
            self.arithmetic.as_ref().expect("it has run"),
        );
        // A fault in a pipeline can take the wrong operand from either side.
        let around = |first: usize| (first..(2 * step - 1 - first).min(vectors.count())).collect::<Vec<_>>();
        let fails = |first: usize| Ok(bench.run(&vectors, &around(first), &take, None)?.first);
        let Some((first, (what, wrong_at))) = fewest_steps(step - 1, fails)? else {
            return Ok(None);
        };
        let (indices, waves) = (around(first), wrong_at.saturating_sub(4 * AFTERMATH)..wrong_at + AFTERMATH);
        bench.run(&vectors, &indices, &Take { waves: Some(waves), ..take }, Some(vcd))?;
        let part = Selection { steps: Some(first + 1..=first + indices.len()), ..whole };
        Ok(Some(Shrunk { part, message: what, wrong_at }))
    }

    /// The outcome of the first episode that fails.
    fn failure(&self, episodes: &[Episode], seed: u32) -> Result<Option<Outcome>> {
        let observed = self.core().play(episodes, &Take { seed, waves: None }, None, &|_| ())?;
        Ok(observed.outcomes.into_iter().find(|outcome| !outcome.passed()))
    }

    fn cut_down(&self, episode: &Episode, outcome: Outcome, seed: u32) -> Result<(Cut, Episode)> {
        let frame = episode.frame.as_ref().expect("it is one frame");
        let clocks = (2 * episode.clocks).max(suite::budget(self.design, self.simulator));
        let cut =
            smallest_cut(self.design, (frame, outcome), clocks, |smaller| self.failure(&[smaller], seed))?;
        let is_whole = cut == Cut::whole(&frame.trial.job);
        Ok((cut, part_of(self.design, frame, cut).filter(|_| !is_whole).unwrap_or_else(|| episode.clone())))
    }

    /// Runs what is left once to find the first wrong event, and again for the waveform around it.
    fn recorded<T>(
        &self,
        part: T,
        episodes: &[Episode],
        seed: u32,
        vcd: AtomicFile,
    ) -> Result<Option<Shrunk<T>>> {
        let observed = self.core().play(episodes, &Take { seed, waves: None }, None, &|_| ())?;
        let Some(outcome) = observed.outcomes.iter().find(|outcome| !outcome.passed()) else {
            return Ok(None);
        };
        // Long enough for a pixel's last lap and its way out, but a waveform grows with the stages too.
        let stages = simulated_stages(self.design);
        let before = (u64::from(Timing::of(self.design).lap) + 256).min(64 + 8_192 / stages);
        let wrong_at = observed.wrong_at.unwrap_or(observed.ended_at);
        let waves = wrong_at.saturating_sub(before)..wrong_at + AFTERMATH;
        self.core().play(episodes, &Take { seed, waves: Some(waves) }, Some(vcd), &|_| ())?;
        Ok(Some(Shrunk { part, message: wrongs(outcome), wrong_at }))
    }
}
