//! Builds and runs a testbench in Verilator, Icarus or Questa.

mod questa;
mod sources;
mod verilator;

use std::fs;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

pub(crate) use sources::Sources;
use tempfile::TempDir;

use super::Simulator;
use super::coverage::CodeTally;
use super::script::SCRIPT_FILE;
use crate::setting::RTL;
use crate::system::files::Scratch;
use crate::system::tools::{self, IVERILOG, InstalledTool, ProcessExit, VERILATOR, VLOG, VSIM, VVP};
use crate::{Design, Error, Result};

const PROGRAM: &str = "simulation";

/// What Verilator builds into a simulation. Icarus can always write waveforms, and counts nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Instrument {
    Nothing,
    Waves,
    Lines,
    LinesAndToggles,
}

/// What a simulation is made from.
#[derive(Clone)]
pub(super) struct Recipe<'a> {
    pub design: &'a Design,
    pub sources: &'a Sources,
    /// The testbench's module, and its text.
    pub top: String,
    pub bench: String,
    pub defines: &'a [&'a str],
    pub instrument: Instrument,
    /// The modules whose files are left out of the coverage.
    pub uncounted: Vec<String>,
}

/// A design's work for a simulator on each clock, in stages. The rest of a unit counts as one, and each counts once
/// for every 32 bits of a wide format.
pub(crate) fn simulated_stages(design: &Design) -> u64 {
    let words = if design.format().is_wide() { design.format().bits() / 32 } else { 1 };
    (design.units() * (design.unroll() + 1) * words).into()
}

/// A simulation that is ready to run, any number of times at once.
#[derive(Debug)]
pub(super) struct Build {
    scratch: Scratch,
    /// What runs the built file, if it doesn't run by itself.
    runtime: Option<Runtime>,
    pub version: String,
    pub warning: Option<String>,
    edited: bool,
}

#[derive(Debug)]
struct Runtime {
    tool: InstalledTool,
    flags: Vec<String>,
    /// What it puts before each line of the simulation's.
    line_start: &'static str,
}

/// How a simulation is run.
#[derive(Clone, Debug, Default)]
pub(super) struct Take {
    /// Picks the values that Verilator's registers start at.
    pub seed: u32,
    /// The clocks to write a waveform of. The run ends with them.
    pub waves: Option<Range<u64>>,
}

/// What a run has left.
pub(super) struct Remains {
    folder: TempDir,
    /// Edited Verilog kept simulated time from going on.
    pub is_stuck: bool,
}

impl<'a> Recipe<'a> {
    /// The sources in a testbench, with no defines and no instrument.
    pub fn plain(design: &'a Design, sources: &'a Sources, top: String, bench: String) -> Self {
        Self {
            design,
            sources,
            top,
            bench,
            defines: &[],
            instrument: Instrument::Nothing,
            uncounted: Vec::new(),
        }
    }

    pub fn build(&self, simulator: Simulator) -> Result<Build> {
        let (compiler, runtime) = match simulator {
            Simulator::Icarus => {
                let (compiler, flags) = (IVERILOG.find()?, vec!["-n".into(), format!("../{PROGRAM}")]);
                (compiler, Some(Runtime { tool: VVP.find()?, flags, line_start: "" }))
            }
            Simulator::Questa => {
                let (compiler, flags) = (VLOG.find()?, questa::run_flags(self.design));
                let tool = VSIM.beside(&compiler)?;
                (compiler, Some(Runtime { tool, flags, line_start: questa::LINE_START }))
            }
            Simulator::Verilator | Simulator::Builtin => (VERILATOR.find()?, None),
        };
        let (scratch, names) = self.lay_out(simulator)?;
        let compiled = |ending: &ProcessExit| self.compiled(&compiler, ending);
        let cache_warning = match simulator {
            Simulator::Icarus => {
                let args = ["-g2005", "-s", &self.top, "-o", PROGRAM].map(String::from);
                let args: Vec<_> = args.into_iter().chain(self.define_flags()).chain(names).collect();
                compiled(&compiler.run(scratch.path(), &args, |_| ())?).map(|()| None)?
            }
            Simulator::Questa => {
                let compiled = |tool: &InstalledTool, ending: &ProcessExit| self.compiled(tool, ending);
                questa::build(&compiler, self, (&scratch, names), compiled).map(|()| None)?
            }
            Simulator::Verilator | Simulator::Builtin => {
                verilator::build(&compiler, self, (&scratch, names), compiled)?
            }
        };
        let runtime_warning = runtime.as_ref().and_then(|runtime| runtime.tool.warning.clone());
        let warning = compiler.warning.or(runtime_warning).or(cache_warning);
        Ok(Build { scratch, runtime, version: compiler.version, warning, edited: self.sources.edited })
    }

    /// Whether it would build, and with no warning in the testbench, such as of a port that is too wide or open.
    pub fn is_sound(&self, simulator: Simulator) -> Result<bool> {
        let is_users_fault = |error| if matches!(error, Error::Input(_)) { Ok(false) } else { Err(error) };
        // Warnings are judged below, by their file: one in an edited module must not put it out of reach. A
        // module without a timescale says nothing of its ports.
        let (tool, flags) = match simulator {
            Simulator::Questa => return self.build(simulator).map(|_| true).or_else(is_users_fault),
            Simulator::Icarus => (IVERILOG, "-g2005 -Wportbind -tnull -s"),
            _ => (VERILATOR, "--lint-only --timing -Wno-fatal -Wno-TIMESCALEMOD --top-module"),
        };
        let (scratch, names) = self.lay_out(simulator)?;
        let (place, mut is_warned) = (format!("{}:", names[0]), false);
        let args =
            flags.split(' ').chain([&*self.top]).map(String::from).chain(self.define_flags()).chain(names);
        let on_line = |line: &str| is_warned |= line.split(' ').take(2).any(|word| word.starts_with(&place));
        let ending = tool.find()?.run(scratch.path(), &args.collect::<Vec<_>>(), on_line)?;
        Ok(ending.succeeded() && !is_warned)
    }

    fn lay_out(&self, simulator: Simulator) -> Result<(Scratch, Vec<String>)> {
        self.sources.lay_out(format!("{}.v", self.top), &self.bench, simulator)
    }

    fn define_flags(&self) -> impl Iterator<Item = String> {
        self.defines.iter().map(|name| format!("-D{name}"))
    }

    /// An error that names a Verilog file is the user's if they edited it.
    fn compiled(&self, tool: &InstalledTool, ending: &ProcessExit) -> Result<()> {
        match ending.succeeded() {
            true => Ok(()),
            false
                if self.sources.edited && [".v:", ".v("].iter().any(|place| ending.tail.contains(place)) =>
            {
                let top = format!("{}.v", self.design.name());
                let cause = match self.sources.files.iter().any(|(name, _)| *name == top) {
                    true => String::new(),
                    false => format!(": by its design.toml the top is {top}, and there is no such file"),
                };
                Err(Error::about(RTL, format!(": the Verilog doesn't compile{cause}{}", ending.tail)))
            }
            false => Err(tool.failure(ending)),
        }
    }
}

impl Build {
    /// Runs a script on so many `stages`, and hands on each line that is printed.
    pub fn run(
        &self,
        script: &str,
        stages: u64,
        take: &Take,
        mut on_line: impl FnMut(&str),
    ) -> Result<Remains> {
        let parent = self.scratch.path();
        let made = tempfile::tempdir_in(parent)
            .and_then(|made| fs::write(made.path().join(SCRIPT_FILE), script).map(|()| made));
        let folder = made.map_err(|cause| Error::file("write in", parent, cause))?;
        // A sign of life comes about every second or sooner, so a long silence means that time
        // has stopped, as it does in a combinational loop. Big designs are slow to load.
        let patience = Duration::from_secs(30 + stages / 4);
        let beat = (if self.runtime.is_some() { 1_000 } else { 500_000 } / stages).max(1);
        let mut args = vec!["+trace".into(), format!("+beat={beat}")];
        if let Some(Range { start, end }) = take.waves {
            args.push(if start > 0 { format!("+from={start}") } else { "+vcd".into() });
            args.push(format!("+until={}", end.min(i64::MAX as u64)));
        }

        let (mut has_started, mut has_ended) = (false, false);
        let line_start = self.runtime.as_ref().map_or("", |runtime| runtime.line_start);
        let on_line = |line: &str| {
            let line = line.strip_prefix(line_start).unwrap_or(line);
            has_started |= line.starts_with("clock ");
            has_ended |= ["PASS", "FAIL", "STOPPED"].contains(&line);
            on_line(line);
        };
        let ending = match &self.runtime {
            Some(Runtime { tool, flags, .. }) => {
                tool.run_with_timeout(folder.path(), &[&flags[..], &args].concat(), patience, on_line)?
            }
            None => {
                args.extend(["+verilator+rand+reset+2".into(), format!("+verilator+seed+{}", take.seed + 1)]);
                tools::run(parent.join(PROGRAM).as_os_str(), folder.path(), &args, patience, on_line)?
            }
        };
        // Edited Verilog can stop time or call $finish. With our own, that is the simulator's doing.
        let is_stuck = self.edited && (ending.status.is_none() || ending.tail.contains("did not converge"));
        if !is_stuck && !ending.succeeded() {
            return Err(tools::failure("the simulation", &ending));
        } else if !(is_stuck || has_ended || (has_started && self.edited)) {
            let how_far =
                if has_started { "before the testbench did" } else { "without running the testbench" };
            return Err(Error::Environment(format!("the simulator ended {how_far}{}", ending.tail)));
        }
        Ok(Remains { folder, is_stuck })
    }
}

impl Remains {
    pub fn waveform(&self) -> PathBuf {
        self.folder.path().join("waves.vcd")
    }

    /// Nothing, from a build that doesn't count.
    pub fn code(&self) -> CodeTally {
        let counts = fs::read(self.folder.path().join("coverage.dat")).unwrap_or_default();
        CodeTally::read(&String::from_utf8_lossy(&counts))
    }
}
