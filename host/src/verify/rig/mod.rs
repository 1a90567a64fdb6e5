//! The simulations that a design's scenes and cases run on.

mod shrinking;
mod steps;

use mandelpipe_hdl::Operator;
pub(crate) use shrinking::Shrunk;
pub(crate) use steps::require_steps;

use super::coverage::Tally;
use super::episode::Episode;
use super::external::{Instrument, Recipe, Sources, Take};
use super::monitor::{Drawn, Observed};
use super::suite::{self, REACHING_IN, Selection};
use super::vectors::{self, VectorBench, Vectors};
use super::verifier::{self, REACH_IN, Verifier};
use super::{Outcome, Simulator};
use crate::system::files::AtomicFile;
use crate::text::grouped;
use crate::{Design, Error, Progress, Result};

pub(crate) struct Rig<'a> {
    design: &'a Design,
    sources: &'a Sources,
    simulator: Simulator,
    /// The operators that can be tested alone, and whether the core's counters can be set.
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
        verifier::checked(self.design, self.simulator, self.sources, version.flatten())
    }

    pub fn warning(&self) -> Option<&str> {
        self.core.as_ref().and_then(Verifier::warning).or_else(|| self.arithmetic.as_ref()?.warning())
    }

    fn core(&self) -> &Verifier {
        self.core.as_ref().expect("the rig was made for this")
    }

    /// Runs scenes in a row. With `vcd` the rig must have been made for waves.
    pub fn run_scenes(
        &self,
        episodes: &[Episode],
        vcd: Option<AtomicFile>,
        progress: Progress<'_>,
    ) -> Result<Observed> {
        let take = Take { seed: 0, waves: vcd.as_ref().map(|_| 0..u64::MAX) };
        self.core().play(episodes, &take, vcd, progress)
    }

    /// The same. A waveform is of all that is selected.
    pub fn run_case(&self, selection: &Selection, vcd: Option<AtomicFile>) -> Result<CaseRun> {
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
        vcd: Option<AtomicFile>,
    ) -> Result<CaseRun> {
        let (indices, episodes) = steps::episodes(self.design, self.simulator, selection, all)?;
        let run = CaseRun { steps: indices.len(), all_steps: all.len(), ..CaseRun::default() };
        if selection.name == REACHING_IN && !self.reaches_in {
            return Ok(run.unreached("the counters that it sets are not where they were"));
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

    fn run_vectors(&self, selection: &Selection, take: &Take, vcd: Option<AtomicFile>) -> Result<CaseRun> {
        let vectors = Vectors::new(self.design, &selection.name, take.seed);
        let module = format!("{}_{}", self.design.name(), selection.name);
        let indices = steps::vectors(self.simulator, selection, &vectors)?;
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
