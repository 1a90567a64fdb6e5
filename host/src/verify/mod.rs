//! Running the Verilog through its AXI ports, and holding it to the reference and the model.

mod builtin;
mod external;
mod monitor;
pub(crate) mod script;

use std::fmt;

use external::{Build, Sources, WAVES_FILE};
use monitor::Monitor;

use crate::system::files::{Draft, with_lf};
use crate::system::tools::{IVERILOG, VERILATOR};
use crate::text::grouped;
use crate::{Backend, Design, Frame, Job, Layout, Memory, Mismatches, Progress, Report, Result, Scene};
use crate::{render, replay};

/// What runs the design.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Simulator {
    /// Verilator: slow to build, and the fastest to run
    Verilator,
    /// Icarus Verilog: slow to run, but it shows unknown (X) values
    #[value(alias = "iverilog")]
    Icarus,
    /// rust-hdl's simulator: needs no tool, and checks the netlist instead of the Verilog
    Builtin,
}

impl Simulator {
    /// Verilator, unless only Icarus is installed.
    pub fn installed() -> Self {
        if !VERILATOR.is_present() && IVERILOG.is_present() { Self::Icarus } else { Self::Verilator }
    }
}

/// A frame to run, with what the reference and the model say of it.
#[derive(Clone, Debug)]
pub struct Trial {
    pub(crate) job: Job,
    pub(crate) reference: Frame,
    pub(crate) report: Report,
}

/// What surrounds the design.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Bench {
    /// The memory behind the AXI4 port.
    pub memory: Memory,
    /// Adds random stalls to every channel. Cycles are then not judged.
    pub stall_seed: Option<u64>,
}

impl Bench {
    /// This memory, and random stalls if there is a seed for them.
    pub fn new(memory: Memory, stall_seed: Option<u64>) -> Self {
        Self { memory, stall_seed }
    }
}

impl Trial {
    /// Computes the scene with `reference`, and times it with the model.
    pub fn new(
        design: &Design,
        scene: &Scene,
        layout: Option<Layout>,
        memory: Memory,
        reference: &dyn Backend,
    ) -> Result<Self> {
        let job = scene.job(design, layout)?;
        let reference = render(reference, scene, &|_| ())?;
        Ok(Self { report: replay(design, &job, memory, &reference), job, reference })
    }
}

/// How a design did on one frame.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The pixels that differ from the reference or were never written.
    pub mismatches: Mismatches,
    /// Everything else that was wrong: the protocol, stray writes, a hang, the cycle count.
    pub faults: Vec<String>,
    /// What the design's cycle counter showed, if the frame finished.
    pub rtl_cycles: Option<u64>,
    /// What the model predicts. A board, which works in tiles, has no prediction.
    pub sim_cycles: Option<u64>,
}

impl Outcome {
    /// Whether every check held.
    pub fn passed(&self) -> bool {
        self.mismatches.count() == 0 && self.faults.is_empty()
    }

    fn judge_cycles(&mut self) {
        if let Some((rtl, sim)) = self.rtl_cycles.zip(self.sim_cycles)
            && rtl.abs_diff(sim) > (rtl / 100).max(50)
        {
            let (rtl, sim) = (grouped(rtl), grouped(sim));
            self.faults.push(format!(
                "the design took {rtl} cycles and the model predicts {sim}: more than 1% apart"
            ));
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.faults.iter().try_for_each(|fault| writeln!(f, "{fault}"))?;
        self.mismatches.fmt(f)
    }
}

/// A dwell as a design writes it to memory.
pub(crate) fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |dwell, &byte| dwell << 8 | u32::from(byte))
}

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
    simulator: Simulator,
    build: Option<Build>,
}

impl Verifier {
    /// Builds the design's own Verilog.
    pub fn new(design: &Design, simulator: Simulator) -> Result<Self> {
        Self::build(design, simulator, None, false)
    }

    /// Builds these files, given as name and contents and sorted, or else the design's own.
    pub(crate) fn build(
        design: &Design,
        simulator: Simulator,
        files: Option<Vec<(String, Vec<u8>)>>,
        waves: bool,
    ) -> Result<Self> {
        let own: Vec<_> =
            design.verilog().into_iter().map(|file| (file.name, file.text.into_bytes())).collect();
        let sources = match files {
            Some(files) => {
                let found = files.iter().map(|(name, text)| (name, with_lf(text)));
                Sources { edited: found.ne(own.iter().map(|(name, text)| (name, with_lf(text)))), files }
            }
            None => Sources { files: own, edited: false },
        };
        let build = match simulator {
            Simulator::Verilator => Some(Build::verilator(design, &sources, waves)?),
            Simulator::Icarus => Some(Build::icarus(design, &sources)?),
            Simulator::Builtin => None,
        };
        Ok(Self { design: design.clone(), simulator, build })
    }

    /// Runs frames one after another, with one reset before the first. The trials must have been
    /// made for this design and the bench's memory. A frame that can't finish is the last outcome.
    pub fn run(&self, bench: Bench, trials: &[Trial], progress: Progress<'_>) -> Result<Vec<Outcome>> {
        self.record(bench, trials, None, progress)
    }

    /// Like [`Verifier::run`]. The waveform is kept even if a check fails: that is what it is for.
    pub(crate) fn record(
        &self,
        bench: Bench,
        trials: &[Trial],
        vcd: Option<Draft>,
        progress: Progress<'_>,
    ) -> Result<Vec<Outcome>> {
        let design = &self.design;
        let mut steps = script::opening(design, bench.memory, bench.stall_seed);
        steps.extend(trials.iter().flat_map(|trial| script::frame(design, &trial.job, trial.report.cycles)));
        let mut monitor = Monitor::new(design, trials, progress);
        let vcd = match (&self.build, vcd) {
            (Some(build), vcd) => {
                build.run(design, &script::text(&steps), vcd.is_some(), &mut monitor)?;
                vcd.map(|draft| draft.copied(&build.scratch.path().join(WAVES_FILE))).transpose()?
            }
            (None, Some(draft)) => {
                Some(draft.written(|out| builtin::run(design, &steps, &mut monitor, Some(out)))?)
            }
            (None, None) => {
                builtin::run(design, &steps, &mut monitor, None).expect("only a waveform can fail");
                None
            }
        };
        vcd.map(Draft::publish).transpose()?;
        let mut outcomes = monitor.finish();
        if self.unjudged(bench).is_none() {
            outcomes.iter_mut().for_each(Outcome::judge_cycles);
        }
        Ok(outcomes)
    }

    /// Why cycles are reported and not judged, if so.
    pub(crate) fn unjudged(&self, bench: Bench) -> Option<&'static str> {
        let edited = self.build.as_ref().filter(|build| build.edited).map(|_| "the Verilog was edited");
        edited.or(bench.stall_seed.map(|_| "the bus stalled at random"))
    }

    pub(crate) fn warning(&self) -> Option<&str> {
        self.build.as_ref()?.warning.as_deref()
    }
}

/// What is checked, and by what.
impl fmt::Display for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = if self.simulator == Simulator::Icarus { "Icarus" } else { "Verilator" };
        match &self.build {
            Some(build) => write!(
                f,
                "the {}Verilog, in {name} {}",
                if build.edited { "edited " } else { "" },
                build.version
            ),
            None => write!(f, "the netlist, not the Verilog, in rust-hdl's simulator"),
        }
    }
}
