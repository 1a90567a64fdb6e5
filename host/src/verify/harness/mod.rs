//! The test harness: the built simulations that a design's scenes and test cases run on.

mod shrinking;
mod steps;

use mandelpipe_hdl::Operator;
pub(crate) use shrinking::Shrunk;
pub(crate) use steps::require_steps;

use super::coverage::CoverageData;
use super::external::{Build, BuildSpec, Instrumentation, RunOptions, Sources};
use super::monitor::{CapturedFrame, Observed};
use super::own_arithmetic::{can_have_own_dwells, with_own_dwells};
use super::sequence::Sequence;
use super::suite::{self, BACKDOOR_CASE, Selection};
use super::vectors::{self, VectorTestbench, Vectors};
use super::verifier::{self, BACKDOOR_DEFINES, Verifier};
use super::{Outcome, Simulator};
use crate::system::files::AtomicFile;
use crate::text::grouped;
use crate::{Design, Error, Progress, Result};

pub(crate) struct Harness<'a> {
    design: &'a Design,
    sources: &'a Sources,
    simulator: Simulator,
    /// The arithmetic modules that can be tested alone.
    operators: Vec<Operator>,
    /// Whether the testbench can preset the core's counters.
    has_backdoor: bool,
    /// Each testbench is built only if a scene or a case needs it.
    core: Option<Verifier>,
    arithmetic: Option<VectorTestbench>,
}

/// How a design did on a case.
#[derive(Default)]
pub(crate) struct CaseRun {
    /// The number of steps that were selected, and the number that the case has.
    pub steps: usize,
    pub all_steps: usize,
    /// Why the case was skipped, if it was.
    pub skip_reason: Option<String>,
    /// The first step that failed, counted from 1, and its message.
    pub failure: Option<(usize, String)>,
    pub captured: Option<CapturedFrame>,
    pub coverage: CoverageData,
}

impl<'a> Harness<'a> {
    /// Builds the testbenches that these cases need, and the core's if there are scenes.
    pub fn new(
        design: &'a Design,
        sources: &'a Sources,
        simulator: Simulator,
        instrumentation: Instrumentation,
        (has_scenes, cases): (bool, &[&str]),
    ) -> Result<Self> {
        let has_vectors = !sources.has_own_arithmetic && cases.iter().any(|name| !suite::is_port_case(name));
        let is_counted = matches!(instrumentation, Instrumentation::Lines | Instrumentation::LinesAndToggles);
        let operators = if has_vectors || is_counted {
            vectors::reachable(design, sources, simulator)?
        } else {
            Vec::new()
        };
        // Counting the toggles in every stage is slow, so the arithmetic is counted only in the vector testbench.
        let uncounted =
            operators.iter().map(|operator| format!("{}_{}", design.name(), operator.kind)).collect();
        let spec = BuildSpec { instrumentation, uncounted, ..verifier::build_spec(design, sources) };
        let build_core = || {
            // With the backdoor built in, one build serves every shard and every case.
            let with_backdoor = (is_counted || !cases.is_empty())
                .then(|| BuildSpec { defines: BACKDOOR_DEFINES, ..spec.clone() });
            match with_backdoor.map(|with_backdoor| Verifier::build(&with_backdoor, simulator)) {
                Some(Err(Error::Input(_))) | None => Ok((Verifier::build(&spec, simulator)?, false)),
                Some(built) => built.map(|core| (core, true)),
            }
        };
        let has_core = has_scenes || cases.iter().any(|name| suite::is_port_case(name));
        let (core, arithmetic) = rayon::join(
            || has_core.then(build_core).transpose(),
            || {
                (has_vectors && !operators.is_empty())
                    .then(|| VectorTestbench::new(design, sources, simulator, &operators, instrumentation))
                    .transpose()
            },
        );
        let (core, has_backdoor) = core?.unzip();
        let has_backdoor = has_backdoor == Some(true);
        Ok(Self { design, sources, simulator, core, arithmetic: arithmetic?, operators, has_backdoor })
    }

    /// Describes what is checked, and in which simulator.
    pub fn checked(&self) -> String {
        let version = self.builds().next().map(|build| build.version.as_str());
        verifier::checked(self.design, self.simulator, self.sources, version)
    }

    pub fn warning(&self) -> Option<&str> {
        self.builds().find_map(|build| build.warning.as_deref())
    }

    fn builds(&self) -> impl Iterator<Item = &Build> {
        let core = self.core.iter().flat_map(|core| &core.build);
        core.chain(self.arithmetic.iter().map(|bench| &bench.build))
    }

    fn core(&self) -> &Verifier {
        self.core.as_ref().expect("the harness was built with the core")
    }

    /// Runs scenes one after another. `vcd` needs a harness that was built with [`Instrumentation::Waves`].
    pub fn run_scenes(
        &self,
        sequences: &[Sequence],
        vcd: Option<AtomicFile>,
        progress: Progress<'_>,
    ) -> Result<Observed> {
        let options = RunOptions { seed: 0, waves: vcd.as_ref().map(|_| 0..u64::MAX) };
        self.core().run_sequences(sequences, &options, vcd, progress)
    }

    /// Runs the selected steps of a case. The waveform covers all of them.
    pub fn run_case(&self, selection: &Selection, vcd: Option<AtomicFile>) -> Result<CaseRun> {
        let options =
            RunOptions { seed: suite::seed(&selection.name), waves: vcd.as_ref().map(|_| 0..u64::MAX) };
        if self.sources.has_own_arithmetic && suite::tests_arithmetic(&selection.name) {
            return Ok(CaseRun::default().skipped("they test the generated arithmetic"));
        }
        match suite::sequences(self.design, &selection.name) {
            Some(sequences) => self.run_sequences(selection, &sequences, &options, vcd),
            None => self.run_vectors(selection, &options, vcd),
        }
    }

    fn run_sequences(
        &self,
        selection: &Selection,
        all: &[Sequence],
        options: &RunOptions,
        vcd: Option<AtomicFile>,
    ) -> Result<CaseRun> {
        let (indices, sequences) = steps::sequences(self.design, self.simulator, selection, all)?;
        let applies = |(_, sequence): &(usize, Sequence)| {
            !self.sources.has_own_arithmetic || can_have_own_dwells(sequence)
        };
        let (indices, sequences): (Vec<_>, Vec<_>) =
            indices.into_iter().zip(sequences).filter(applies).unzip();
        let run = CaseRun { steps: indices.len(), all_steps: all.len(), ..CaseRun::default() };
        if selection.name == BACKDOOR_CASE && !self.has_backdoor {
            return Ok(run.skipped("the counters that it sets are not where they were"));
        } else if indices.is_empty() {
            return Ok(run.skipped("every step would take too long"));
        }
        let Observed { outcomes, captured, coverage, .. } = self.run_steps(&sequences, options, vcd)?;
        let mut failed = indices.iter().zip(&outcomes).filter(|(_, outcome)| !outcome.passed());
        let failure = failed.next().map(|(&index, outcome)| {
            (index + 1, failure_message(index, &all[index].title, &describe_failure(outcome), failed.count()))
        });
        Ok(CaseRun { failure, captured, coverage, ..run })
    }

    /// Runs steps of a case on the core.
    fn run_steps(
        &self,
        sequences: &[Sequence],
        options: &RunOptions,
        vcd: Option<AtomicFile>,
    ) -> Result<Observed> {
        let run = |sequences: &[Sequence], options, vcd| {
            self.core().run_sequences(sequences, options, vcd, &|_| ())
        };
        if !self.sources.has_own_arithmetic {
            return run(sequences, options, vcd);
        }
        let unrecorded = RunOptions { seed: options.seed, waves: None };
        let written = |alone: &[Sequence]| Ok(run(alone, &unrecorded, None)?.kept.unwrap_or_default());
        run(&with_own_dwells(self.design, sequences, written)?, options, vcd)
    }

    fn run_vectors(
        &self,
        selection: &Selection,
        options: &RunOptions,
        vcd: Option<AtomicFile>,
    ) -> Result<CaseRun> {
        let vectors = Vectors::new(self.design, &selection.name, options.seed);
        let module = format!("{}_{}", self.design.name(), selection.name);
        let indices = steps::vectors(self.simulator, selection, &vectors)?;
        let run = CaseRun { steps: indices.len(), all_steps: vectors.count(), ..CaseRun::default() };
        let Some(bench) = self
            .arithmetic
            .as_ref()
            .filter(|_| self.operators.iter().any(|operator| operator.kind == selection.name))
        else {
            return Ok(run.skipped(&format!("there is no module {module} with its usual ports")));
        };
        let found = bench.run(&vectors, &indices, options, vcd)?;
        let Some((&index, (what, _))) = found.wrong.first().zip(found.first) else {
            return Ok(CaseRun { coverage: found.coverage, ..run });
        };
        // An edit may have changed the module's latency. The frames then show whether the logic around it was changed
        // to match.
        let is_mostly_wrong = selection.steps.is_none() && 2 * found.wrong.len() > indices.len();
        if self.sources.edited && is_mostly_wrong && bench.is_right_when_settled(&vectors)? {
            return Ok(run.skipped(&format!("{module} gives its results with another timing")));
        }
        let message =
            failure_message(index, vectors.title(index), &format!("{module}, {what}"), found.wrong.len() - 1);
        Ok(CaseRun { failure: Some((index + 1, message)), coverage: found.coverage, ..run })
    }
}

impl CaseRun {
    fn skipped(self, why: &str) -> Self {
        Self { steps: 0, skip_reason: Some(why.into()), ..self }
    }
}

/// Describes an outcome, leaving out the count of pixels if none differs.
fn describe_failure(outcome: &Outcome) -> String {
    if outcome.mismatches.count() > 0 { outcome.to_string() } else { outcome.faults.join("\n") }
}

fn failure_message(index: usize, title: &str, what: &str, others: usize) -> String {
    let others = match others {
        0 => String::new(),
        1 => "\n1 later step fails too".into(),
        _ => format!("\n{} later steps fail too", grouped(others as u64)),
    };
    format!("step {}, {title}:\n{what}{others}", index + 1)
}
