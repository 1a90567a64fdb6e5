//! A design in its testbench.

use std::fmt;

use super::episode::{Episode, assemble};
use super::external::{Build, Recipe, Sources, Take, simulated_stages};
use super::monitor::{Monitor, Observed};
use super::{Bench, Outcome, Simulator, StallCounts, Trial, builtin, script};
use crate::system::files::AtomicFile;
use crate::{Design, Progress, Result};

/// Lets the testbench set CYCLES and a pixel's count of steps, whose high bits are out of a simulation's reach.
pub(super) const REACH_IN: &[&str] = &["MANDELPIPE_REACH_IN"];

/// A design built for one simulator, which can then run any frames.
///
/// ```
/// use mandelpipe::{Bench, Cpu, Design, Memory, Scene, Simulator, Trial, Verifier};
///
/// let design = Design::builder().units(1).unroll(2).build()?;
/// let scene = Scene::builder().resolution((6, 4)).max_iter(10).build()?;
/// let bench = Bench::new(Memory::unlimited(32), None);
/// let trial = Trial::new(&design, &scene, None, bench.memory, &Cpu::best())?;
/// let outcomes = Verifier::new(&design, Simulator::Builtin)?.run(bench, &[trial], &|_| ())?;
/// assert!(outcomes[0].passed());
/// # Ok::<(), mandelpipe::Error>(())
/// ```
#[derive(Debug)]
pub struct Verifier {
    design: Design,
    edited: bool,
    /// What is checked, and by what.
    checked: String,
    build: Option<Build>,
}

/// The core in the testbench, with nothing added.
pub(super) fn recipe<'a>(design: &'a Design, sources: &'a Sources) -> Recipe<'a> {
    Recipe::plain(design, sources, script::testbench_module(design), script::testbench(design))
}

impl Verifier {
    /// Builds the design's own Verilog.
    pub fn new(design: &Design, simulator: Simulator) -> Result<Self> {
        Self::build(&recipe(design, &Sources::new(design, None)), simulator)
    }

    pub(super) fn build(recipe: &Recipe, simulator: Simulator) -> Result<Self> {
        let build = match simulator {
            Simulator::Builtin => builtin::require_room(recipe.design).map(|()| None)?,
            _ => Some(recipe.build(simulator)?),
        };
        let version = build.as_ref().map(|build| build.version.as_str());
        let checked = checked(recipe.design, simulator, recipe.sources, version);
        Ok(Self { design: recipe.design.clone(), edited: recipe.sources.edited, checked, build })
    }

    /// Runs frames one after another, with one reset before the first. The trials must have been
    /// made for this design and the bench's memory. A frame that can't finish is the last outcome.
    pub fn run(&self, bench: Bench, trials: &[Trial], progress: Progress<'_>) -> Result<Vec<Outcome>> {
        let episode = |trial: &Trial| Episode::of_scene(&self.design, trial.clone(), bench);
        let episodes: Vec<_> = trials.iter().map(episode).collect();
        Ok(self.play(&episodes, &Take::default(), None, progress)?.outcomes)
    }

    /// Runs episodes in a row. The waveform is kept even if a check fails: that is what it is for.
    pub(super) fn play(
        &self,
        episodes: &[Episode],
        take: &Take,
        vcd: Option<AtomicFile>,
        progress: Progress<'_>,
    ) -> Result<Observed> {
        let (design, (lines, cues)) = (&self.design, assemble(&self.design, episodes));
        let mut monitor = Monitor::new(design, episodes, cues, progress);
        let (vcd, code) = match (&self.build, vcd) {
            (Some(build), vcd) => {
                let stages = simulated_stages(design);
                let remains = build.run(&script::text(&lines), stages, take, |line| monitor.line(line))?;
                if remains.is_stuck {
                    monitor.fault("simulated time stopped; is there a combinational loop?");
                }
                (vcd.map(|draft| draft.copied(&remains.waveform())).transpose()?, Some(remains.code()))
            }
            (None, Some(draft)) => {
                (Some(draft.written(|out| builtin::run(design, &lines, &mut monitor, Some(out)))?), None)
            }
            (None, None) => {
                builtin::run(design, &lines, &mut monitor, None).expect("only a waveform can fail");
                (None, None)
            }
        };
        vcd.map(AtomicFile::commit).transpose()?;
        let mut observed = monitor.finish();
        observed.tally.add_code(code.unwrap_or_default());
        for (outcome, episode) in observed.outcomes.iter_mut().zip(episodes) {
            let Some(frame) = &episode.frame else { continue };
            if !self.edited && frame.is_timed() {
                outcome.judge_cycles();
            }
            // An edit that moves no clock is held to every count too.
            let has_models_timing = frame.is_timed() && outcome.rtl_cycles == outcome.sim_cycles;
            if let Some(stalls) = outcome.stalls.filter(|_| outcome.passed()) {
                outcome
                    .faults
                    .extend(stalls.faults(StallCounts::predicted(&frame.trial.report), has_models_timing));
            }
        }
        Ok(observed)
    }

    pub(super) fn warning(&self) -> Option<&str> {
        self.build.as_ref()?.warning.as_deref()
    }

    /// The simulator's, unless it is the builtin one.
    pub(super) fn version(&self) -> Option<&str> {
        Some(&self.build.as_ref()?.version)
    }
}

/// What is checked, and by what.
pub(super) fn checked(
    design: &Design,
    simulator: Simulator,
    sources: &Sources,
    version: Option<&str>,
) -> String {
    let edited = if sources.edited { "edited " } else { "" };
    let verilog = |name: &str| format!("the {edited}Verilog, in {name} {}", version.unwrap_or_default());
    let what = match simulator {
        Simulator::Verilator => verilog("Verilator"),
        Simulator::Icarus => verilog("Icarus"),
        Simulator::Questa => verilog("Questa"),
        Simulator::Builtin => "the netlist, not the Verilog, in rust-hdl's simulator".into(),
    };
    let primitive = match sources.model(simulator) {
        Some(_) => ", with mandelpipe's own model of Intel's floating-point DSP",
        None if design.primitive_model().is_none() => "",
        None if simulator == Simulator::Questa => ", with Intel's library",
        None => ", with the folder's model of Intel's floating-point DSP",
    };
    format!("{}{primitive}", what.trim_end())
}

/// What is checked, and by what.
impl fmt::Display for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.checked)
    }
}
