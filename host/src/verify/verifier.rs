//! A design in its testbench.

use std::fmt;

use super::external::{Build, BuildSpec, RunOptions, Sources, simulated_stages};
use super::monitor::{Monitor, Observed};
use super::own_arithmetic::allowing_any_dwells;
use super::sequence::{Sequence, assemble};
use super::{Bench, Outcome, Simulator, StallCounts, Trial, builtin, script};
use crate::system::files::AtomicFile;
use crate::{Design, Progress, Result};

/// Lets the testbench preset CYCLES and a pixel's iteration count. No simulation is long enough to reach their high
/// bits by counting.
pub(super) const BACKDOOR_DEFINES: &[&str] = &["MANDELPIPE_REACH_IN"];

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
    has_own_arithmetic: bool,
    /// A description of what is checked, and in which simulator.
    checked: String,
    /// `None` for the built-in simulator.
    pub(super) build: Option<Build>,
}

/// Specifies a build of the core in its testbench, with no defines and no instrumentation.
pub(super) fn build_spec<'a>(design: &'a Design, sources: &'a Sources) -> BuildSpec<'a> {
    BuildSpec::new(design, sources, script::testbench_module(design), script::testbench(design))
}

impl Verifier {
    /// Builds the design's own Verilog.
    pub fn new(design: &Design, simulator: Simulator) -> Result<Self> {
        Self::build(&build_spec(design, &Sources::new(design, None)), simulator)
    }

    pub(super) fn build(spec: &BuildSpec, simulator: Simulator) -> Result<Self> {
        let build = match simulator {
            Simulator::Builtin => builtin::require_room(spec.design).map(|()| None)?,
            _ => Some(spec.build(simulator)?),
        };
        let version = build.as_ref().map(|build| build.version.as_str());
        let checked = checked(spec.design, simulator, spec.sources, version);
        let Sources { edited, has_own_arithmetic, .. } = *spec.sources;
        Ok(Self { design: spec.design.clone(), edited, has_own_arithmetic, checked, build })
    }

    /// Runs frames one after another, with one reset before the first. The trials must have been
    /// made for this design and the bench's memory. A frame that can't finish is the last outcome.
    pub fn run(&self, bench: Bench, trials: &[Trial], progress: Progress<'_>) -> Result<Vec<Outcome>> {
        let sequence = |trial: &Trial| Sequence::of_scene(&self.design, trial.clone(), bench);
        let sequences: Vec<_> = trials.iter().map(sequence).collect();
        Ok(self.run_sequences(&sequences, &RunOptions::default(), None, progress)?.outcomes)
    }

    /// Runs sequences one after another. The waveform is kept even if a check fails, since that is when it is needed.
    pub(super) fn run_sequences(
        &self,
        sequences: &[Sequence],
        options: &RunOptions,
        vcd: Option<AtomicFile>,
        progress: Progress<'_>,
    ) -> Result<Observed> {
        let patient: Option<Vec<_>> = self
            .has_own_arithmetic
            .then(|| sequences.iter().map(|one| allowing_any_dwells(&self.design, one)).collect());
        let sequences = patient.as_deref().unwrap_or(sequences);
        let (design, (lines, markers)) = (&self.design, assemble(&self.design, sequences));
        let mut monitor = Monitor::new(design, sequences, markers, progress);
        let (vcd, code) = match (&self.build, vcd) {
            (Some(build), vcd) => {
                let stages = simulated_stages(design);
                let output = build.run(&script::text(&lines), stages, options, |line| monitor.line(line))?;
                if output.is_stuck {
                    monitor.fault("simulated time stopped; is there a combinational loop?");
                }
                (vcd.map(|file| file.copied(&output.waveform())).transpose()?, Some(output.code()))
            }
            (None, Some(file)) => {
                (Some(file.written(|out| builtin::run(design, &lines, &mut monitor, Some(out)))?), None)
            }
            (None, None) => {
                builtin::run(design, &lines, &mut monitor, None).expect("only a waveform can fail");
                (None, None)
            }
        };
        vcd.map(AtomicFile::commit).transpose()?;
        let mut observed = monitor.finish();
        observed.coverage.add_code(code.unwrap_or_default());
        for (outcome, sequence) in observed.outcomes.iter_mut().zip(sequences) {
            let Some(frame) = sequence.frame.as_ref().filter(|_| !self.has_own_arithmetic) else { continue };
            if !self.edited && frame.is_timed() {
                outcome.check_cycles();
            }
            // If an edit leaves the cycle count unchanged, all of its stall counters must match the model too.
            let has_models_timing = frame.is_timed() && outcome.rtl_cycles == outcome.sim_cycles;
            if let Some(stalls) = outcome.stalls.filter(|_| outcome.passed()) {
                let predicted = StallCounts::predicted(&frame.trial.report);
                outcome.faults.extend(stalls.faults(predicted, &self.design, has_models_timing));
            }
        }
        Ok(observed)
    }
}

/// Describes what is checked, and in which simulator.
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

/// Describes what is checked, and in which simulator.
impl fmt::Display for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.checked)
    }
}
