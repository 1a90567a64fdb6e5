//! The simulations that a design's scenes and cases run on.

use mandelpipe_hdl::{Operator, Timing};

use super::coverage::Tally;
use super::episode::Episode;
use super::external::{Instrument, Recipe, Sources, Take};
use super::monitor::{Drawn, Observed};
use super::shrink::{fewest_steps, part_of, smallest_cut};
use super::suite::{self, Cut, REACHING_IN, Selection};
use super::vectors::{self, VectorBench, Vectors};
use super::verifier::{self, REACH_IN, Verifier};
use super::{Outcome, Simulator};
use crate::setting::CASE;
use crate::system::files::Draft;
use crate::text::grouped;
use crate::{Design, Error, Progress, Result};

/// Icarus runs one vector in so many.
const VECTORS_SAMPLED: usize = 16;
/// A waveform goes on for so many clocks after what was wrong.
const AFTERMATH: u64 = 32;

pub(crate) struct Rig<'a> {
    design: &'a Design,
    sources: &'a Sources,
    simulator: Simulator,
    /// The operators that can be tested alone, and whether the counter behind CYCLES can be set.
    operators: Vec<Operator>,
    reaches_in: bool,
    /// Each is there if it is needed.
    core: Option<Verifier>,
    arithmetic: Option<VectorBench>,
}

/// How a design did on a case.
#[derive(Default)]
pub(crate) struct CaseRun {
    /// The steps that were to run, and those that it has.
    pub steps: usize,
    pub all_steps: usize,
    /// Why nothing was checked, if so.
    pub out_of_reach: Option<String>,
    /// The first step that failed, from 1, and what there is to say of it.
    pub failure: Option<(usize, String)>,
    pub drawn: Option<Drawn>,
    pub tally: Tally,
}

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

impl<'a> Rig<'a> {
    /// For these cases, and for scenes if there are any.
    pub fn new(
        design: &'a Design,
        sources: &'a Sources,
        simulator: Simulator,
        instrument: Instrument,
        (has_scenes, cases): (bool, &[&str]),
    ) -> Result<Self> {
        let has_vectors = cases.iter().any(|name| !suite::is_at_the_ports(name));
        let is_counted = matches!(instrument, Instrument::Lines | Instrument::LinesAndToggles);
        let operators = if has_vectors || is_counted {
            vectors::reachable(design, sources, simulator)?
        } else {
            Vec::new()
        };
        // Counting the toggles in every stage is slow, and the vectors count them in one.
        let uncounted =
            operators.iter().map(|operator| format!("{}_{}", design.name(), operator.kind)).collect();
        let recipe = Recipe { instrument, uncounted, ..verifier::recipe(design, sources) };
        let build_core = || {
            // One build then serves every shard and every case.
            let reaching =
                (is_counted || !cases.is_empty()).then(|| Recipe { defines: REACH_IN, ..recipe.clone() });
            match reaching.map(|reaching| Verifier::build(&reaching, simulator)) {
                Some(Err(Error::Input(_))) | None => Ok((Verifier::build(&recipe, simulator)?, false)),
                Some(built) => built.map(|core| (core, true)),
            }
        };
        let has_core = has_scenes || cases.iter().any(|name| suite::is_at_the_ports(name));
        let (core, arithmetic) = rayon::join(
            || has_core.then(build_core).transpose(),
            || {
                (has_vectors && !operators.is_empty())
                    .then(|| VectorBench::new(design, sources, simulator, &operators, instrument))
                    .transpose()
            },
        );
        let (core, reaches_in) = core?.unzip();
        let reaches_in = reaches_in == Some(true);
        Ok(Self { design, sources, simulator, core, arithmetic: arithmetic?, operators, reaches_in })
    }

    /// What is checked, and by what.
    pub fn checked(&self) -> String {
        let version = self
            .core
            .as_ref()
            .map(Verifier::version)
            .or(self.arithmetic.as_ref().map(|bench| Some(bench.version())));
        verifier::checked(self.simulator, self.sources.edited, version.flatten())
    }

    pub fn warning(&self) -> Option<&str> {
        self.core.as_ref()?.warning()
    }

    fn core(&self) -> &Verifier {
        self.core.as_ref().expect("the rig was made for this")
    }

    /// Runs scenes in a row. With `vcd` the rig must have been made for waves.
    pub fn run_scenes(
        &self,
        episodes: &[Episode],
        vcd: Option<Draft>,
        progress: Progress<'_>,
    ) -> Result<Observed> {
        let take = Take { seed: 0, waves: vcd.as_ref().map(|_| 0..u64::MAX) };
        self.core().play(episodes, &take, vcd, progress)
    }

    /// The same. A waveform is of all that is selected.
    pub fn run_case(&self, selection: &Selection, vcd: Option<Draft>) -> Result<CaseRun> {
        let take = Take { seed: suite::seed(&selection.name), waves: vcd.as_ref().map(|_| 0..u64::MAX) };
        match suite::episodes(self.design, &selection.name) {
            Some(episodes) => self.run_episodes(selection, &episodes, &take, vcd),
            None => self.run_vectors(selection, &take, vcd),
        }
    }

    fn run_episodes(
        &self,
        selection: &Selection,
        all: &[Episode],
        take: &Take,
        vcd: Option<Draft>,
    ) -> Result<CaseRun> {
        let (indices, episodes) = self.selected(selection, all)?;
        let run = CaseRun { steps: indices.len(), all_steps: all.len(), ..CaseRun::default() };
        if selection.name == REACHING_IN && !self.reaches_in {
            return Ok(run.unreached("the core has no register control.cycles to set"));
        } else if indices.is_empty() {
            return Ok(run.unreached("every step would take too long"));
        }
        let Observed { outcomes, drawn, tally, .. } = self.core().play(&episodes, take, vcd, &|_| ())?;
        let mut failed = indices.iter().zip(&outcomes).filter(|(_, outcome)| !outcome.passed());
        let failure = failed.next().map(|(&index, outcome)| {
            (index + 1, told(index, &all[index].title, &wrongs(outcome), failed.count()))
        });
        Ok(CaseRun { failure, drawn: drawn.filter(|drawn| drawn.mismatches.count() > 0), tally, ..run })
    }

    /// The indices of the steps that are to run, and those steps.
    fn selected(&self, selection: &Selection, all: &[Episode]) -> Result<(Vec<usize>, Vec<Episode>)> {
        let affordable = || suite::affordable(self.design, all, suite::budget(self.design, self.simulator));
        let indices = selection.indices(all.len())?.unwrap_or_else(affordable);
        let episode = |&index: &usize| match selection.cut {
            None => Ok(all[index].clone()),
            Some(cut) => (all[index].frame.as_ref().and_then(|frame| part_of(self.design, frame, cut)))
                .ok_or_else(|| {
                    Error::Input(format!("{CASE} {selection}: that step has no frame with such a part"))
                }),
        };
        let episodes = indices.iter().map(episode).collect::<Result<_>>()?;
        Ok((indices, episodes))
    }

    fn run_vectors(&self, selection: &Selection, take: &Take, vcd: Option<Draft>) -> Result<CaseRun> {
        if selection.cut.is_some() {
            return Err(Error::Input(format!("{CASE} {selection}: that step has no frame with such a part")));
        }
        let (vectors, module) = (
            Vectors::new(self.design, &selection.name, take.seed),
            format!("{}_{}", self.design.name(), selection.name),
        );
        let every = if self.simulator == Simulator::Icarus { VECTORS_SAMPLED } else { 1 };
        let indices = selection
            .indices(vectors.count())?
            .unwrap_or_else(|| (0..vectors.count()).step_by(every).collect());
        let run = CaseRun { steps: indices.len(), all_steps: vectors.count(), ..CaseRun::default() };
        let Some(bench) = self
            .arithmetic
            .as_ref()
            .filter(|_| self.operators.iter().any(|operator| operator.kind == selection.name))
        else {
            return Ok(run.unreached(&format!("there is no module {module} with its usual ports")));
        };
        let found = bench.run(&vectors, &indices, take, vcd)?;
        let Some((&index, (what, _))) = found.wrong.first().zip(found.first) else {
            return Ok(CaseRun { tally: found.tally, ..run });
        };
        // The frames then tell whether the circuit around it has been changed to suit.
        let is_mostly_wrong = selection.steps.is_none() && 2 * found.wrong.len() > indices.len();
        if self.sources.edited && is_mostly_wrong && bench.is_right_at_rest(&vectors)? {
            return Ok(run.unreached(&format!("{module} gives its results with another timing")));
        }
        let message = told(index, vectors.title(index), &format!("{module}, {what}"), found.wrong.len() - 1);
        Ok(CaseRun { failure: Some((index + 1, message)), tally: found.tally, ..run })
    }

    /// Makes a scene's failure small, in a rig for waves. `None` if it doesn't fail alone.
    pub fn shrink_scene(&self, episode: &Episode, vcd: Draft) -> Result<Option<Shrunk<Cut>>> {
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
        vcd: Draft,
    ) -> Result<Option<Shrunk<Selection>>> {
        let (seed, whole) = (suite::seed(&selection.name), Selection::whole(&selection.name));
        let Some(all) = suite::episodes(self.design, &selection.name) else {
            return self.shrink_vectors(whole, step, vcd);
        };
        if selection.cut.is_some() {
            return self.recorded(selection.clone(), &self.selected(selection, &all)?.1, seed, vcd);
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

    fn shrink_vectors(&self, whole: Selection, step: usize, vcd: Draft) -> Result<Option<Shrunk<Selection>>> {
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
    fn recorded<T>(&self, part: T, episodes: &[Episode], seed: u32, vcd: Draft) -> Result<Option<Shrunk<T>>> {
        let observed = self.core().play(episodes, &Take { seed, waves: None }, None, &|_| ())?;
        let Some(outcome) = observed.outcomes.iter().find(|outcome| !outcome.passed()) else {
            return Ok(None);
        };
        // Long enough for a pixel's last lap and its way out, but a waveform grows with the stages too.
        let stages = u64::from(self.design.units() * (self.design.unroll() + 1));
        let before = (u64::from(Timing::of(self.design).lap) + 256).min(64 + 8_192 / stages);
        let wrong_at = observed.wrong_at.unwrap_or(observed.ended_at);
        let waves = wrong_at.saturating_sub(before)..wrong_at + AFTERMATH;
        self.core().play(episodes, &Take { seed, waves: Some(waves) }, Some(vcd), &|_| ())?;
        Ok(Some(Shrunk { part, message: wrongs(outcome), wrong_at }))
    }
}

impl CaseRun {
    fn unreached(self, why: &str) -> Self {
        Self { steps: 0, out_of_reach: Some(why.into()), ..self }
    }
}

/// An outcome, without its count of pixels if none differs.
fn wrongs(outcome: &Outcome) -> String {
    if outcome.mismatches.count() > 0 { outcome.to_string() } else { outcome.faults.join("\n") }
}

fn told(index: usize, title: &str, what: &str, others: usize) -> String {
    let others = match others {
        0 => String::new(),
        1 => "\n1 later step fails too".into(),
        _ => format!("\n{} later steps fail too", grouped(others as u64)),
    };
    format!("step {}, {title}:\n{what}{others}", index + 1)
}
