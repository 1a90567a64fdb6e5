//! Simulates the Verilog through its AXI ports, and checks it against the reference and the timing model.
//!
//! A test is a `Sequence` of script lines for the testbench. A `Monitor` reads what the testbench prints, and gives
//! each frame's beats to a `Scoreboard`. The `suite` has the directed test cases, `vectors` tests the arithmetic
//! modules alone, and a `Harness` holds the simulations that they all run on.

mod builtin;
mod coverage;
mod external;
mod harness;
mod monitor;
mod own_arithmetic;
mod screen;
pub(crate) mod script;
pub(crate) mod sequence;
mod shrink;
mod stalls;
pub(crate) mod suite;
mod vectors;
mod verifier;

use std::fmt;
use std::sync::Arc;

pub use coverage::{Coverage, Score};
pub(crate) use coverage::{CoverageData, largest_sides};
pub(crate) use external::{Instrumentation, Sources, simulated_stages};
pub(crate) use harness::{Harness, Shrunk, require_steps};
use mandelpipe_hdl::choice;
use mandelpipe_sim::dwells_at;
pub(crate) use monitor::CapturedFrame;
pub(crate) use screen::{BoardScript, BoardTestbench, DecodedVideo};
pub(crate) use stalls::StallCounts;
pub use verifier::Verifier;

use crate::system::tools::{IVERILOG, VERILATOR};
use crate::text::grouped;
use crate::{Backend, Design, Frame, Job, Layout, Memory, Mismatches, Report, Result, Scene};
use crate::{render, replay};

choice! {
    /// What runs the design.
    Simulator {
        /// Verilator: slow to build, and the fastest to run
        Verilator = "verilator",
        /// Icarus Verilog: slow to run, but it shows unknown (X) values
        Icarus = "icarus" | "iverilog",
        /// The built-in simulator: it needs no tool, and checks the netlist instead of the Verilog
        Builtin = "builtin",
        /// Intel's edition of Questa: it runs hard operators on Intel's own library, and not on our model
        Questa = "questa",
    }
}

impl Simulator {
    /// Verilator, unless only Icarus is installed.
    pub fn installed() -> Self {
        if !VERILATOR.is_present() && IVERILOG.is_present() { Self::Icarus } else { Self::Verilator }
    }
}

/// A frame to run, with the reference's dwells and the timing model's prediction for it.
#[derive(Clone, Debug)]
pub struct Trial {
    pub(crate) job: Job,
    pub(crate) reference: Arc<Frame>,
    pub(crate) report: Report,
}

/// The conditions under which the testbench runs a design.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Bench {
    /// The memory behind the AXI4 port.
    pub memory: Memory,
    /// Adds random stalls to every channel. The cycle count is then not checked.
    pub stall_seed: Option<u64>,
}

impl Bench {
    /// Uses this memory, and adds random stalls if there is a seed for them.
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
        Ok(Self::of_frame(design, job, memory, render(reference, scene, &|_| ())?.into()))
    }

    pub(crate) fn of_frame(design: &Design, job: Job, memory: Memory, reference: Arc<Frame>) -> Self {
        Self { report: replay(design, &job, memory, &reference), job, reference }
    }

    /// Makes a trial from raw register values, which need not match any scene. The dwells come from the model.
    /// Returns `None` if the values are illegal.
    fn of_job(design: &Design, job: Job, memory: Memory) -> Option<Self> {
        dwells_at(design, &job, &[])?;
        let mut frame = Frame::new(job.width, job.height, job.max_iter).ok()?;
        let rows = (1 << 16) / job.width;
        for (mut band, top) in frame.band().split(rows).zip((0..).step_by(rows as usize)) {
            let pixels: Vec<_> =
                (top..top + band.height()).flat_map(|y| (0..job.width).map(move |x| [x, y])).collect();
            let dwells = dwells_at(design, &job, &pixels)?;
            (0..).zip(dwells.chunks(job.width as usize)).for_each(|(y, row)| band.write(0, y, row));
        }
        Some(Self::of_frame(design, job, memory, frame.into()))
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
    /// What its stall counters showed, if it has them and the frame finished.
    pub(crate) stalls: Option<StallCounts>,
}

impl Outcome {
    /// The outcome for a frame of this size, before anything has been found or measured.
    pub(crate) fn new(width: u32, height: u32) -> Self {
        let mismatches = Mismatches::in_frame(width, height);
        Self { mismatches, faults: Vec::new(), rtl_cycles: None, sim_cycles: None, stalls: None }
    }

    /// Whether every check passed.
    pub fn passed(&self) -> bool {
        self.mismatches.count() == 0 && self.faults.is_empty()
    }

    fn check_cycles(&mut self) {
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

/// Decodes a dwell from the bytes that a design wrote to memory.
pub(crate) fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |dwell, &byte| dwell << 8 | u32::from(byte))
}

#[cfg(test)]
mod tests;
