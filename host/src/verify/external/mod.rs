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
use super::coverage::CodeCoverage;
use super::script::SCRIPT_FILE;
use crate::setting::RTL;
use crate::system::files::Scratch;
use crate::system::tools::{self, IVERILOG, InstalledTool, VERILATOR, VLOG, VSIM, VVP};
use crate::{Design, Error, Result};

const PROGRAM: &str = "simulation";

/// What Verilator builds into a simulation. Icarus can always write waveforms, and counts nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Instrumentation {
    Nothing,
    Waves,
    Lines,
    LinesAndToggles,
}

/// The inputs from which a simulation is built.
#[derive(Clone)]
pub(super) struct BuildSpec<'a> {
    pub design: &'a Design,
    pub sources: &'a Sources,
    /// The name of the testbench's module, and its Verilog.
    pub top: String,
    pub bench: String,
    pub defines: &'a [&'a str],
    pub instrumentation: Instrumentation,
    /// The modules whose files are left out of the coverage.
    pub uncounted: Vec<String>,
}

/// Estimates a simulator's work on each clock, in stages. The rest of a unit counts as one stage, and in a wide
/// format each stage counts once for every 32 bits.
pub(crate) fn simulated_stages(design: &Design) -> u64 {
    let words = if design.format().is_wide() { design.format().bits() / 32 } else { 1 };
    (design.units() * (design.unroll() + 1) * words).into()
}

/// A built simulation. Several runs may use it at once.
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
    /// The prefix that the tool adds to each line that the simulation prints.
    line_start: &'static str,
}

/// The options for one run of a simulation.
#[derive(Clone, Debug, Default)]
pub(super) struct RunOptions {
    /// Picks the values that Verilator's registers start at.
    pub seed: u32,
    /// The range of clocks to record in a waveform. The run stops at the end of it.
    pub waves: Option<Range<u64>>,
}

/// The files that a run has written, and how it ended.
pub(super) struct RunOutput {
    folder: TempDir,
    /// Whether edited Verilog stopped simulated time from advancing.
    pub is_stuck: bool,
}

impl<'a> BuildSpec<'a> {
    /// Puts the sources in a testbench, with no defines and no instrumentation.
    pub fn new(design: &'a Design, sources: &'a Sources, top: String, bench: String) -> Self {
        Self {
            design,
            sources,
            top,
            bench,
            defines: &[],
            instrumentation: Instrumentation::Nothing,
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
        let (scratch, names) = self.write_files(simulator)?;

        let cache_warning = match simulator {
            Simulator::Icarus => {
                let args = ["-g2005", "-s", &self.top, "-o", PROGRAM].map(String::from);
                let args: Vec<_> = args.into_iter().chain(self.define_flags()).chain(names).collect();
                self.compile(&compiler, &scratch, &args).map(|()| None)?
            }
            Simulator::Questa => questa::build(&compiler, self, &scratch, names).map(|()| None)?,
            Simulator::Verilator | Simulator::Builtin => verilator::build(&compiler, self, &scratch, names)?,
        };
        let runtime_warning = runtime.as_ref().and_then(|runtime| runtime.tool.warning.clone());
        let warning = compiler.warning.or(runtime_warning).or(cache_warning);
        Ok(Build { scratch, runtime, version: compiler.version, warning, edited: self.sources.edited })
    }

    /// Whether the sources compile with no warning in the testbench, such as for a port that is unconnected or has
    /// another width.
    pub fn passes_lint(&self, simulator: Simulator) -> Result<bool> {
        let is_users_fault = |error| if matches!(error, Error::Input(_)) { Ok(false) } else { Err(error) };
        // Only warnings in the testbench's file count, since one inside an edited module is no reason to skip its
        // tests. A missing timescale says nothing about a module's ports, and nor does a port whose bits feed each other.
        let (tool, flags) = match simulator {
            Simulator::Questa => return self.build(simulator).map(|_| true).or_else(is_users_fault),
            Simulator::Icarus => (IVERILOG, "-g2005 -Wportbind -tnull -s"),
            _ => (VERILATOR, "--lint-only --timing -Wno-fatal -Wno-TIMESCALEMOD -Wno-UNOPTFLAT --top-module"),
        };
        let (scratch, names) = self.write_files(simulator)?;
        let (place, mut is_warned) = (format!("{}:", names[0]), false);
        let args =
            flags.split(' ').chain([&*self.top]).map(String::from).chain(self.define_flags()).chain(names);
        let on_line = |line: &str| is_warned |= line.split(' ').take(2).any(|word| word.starts_with(&place));
        let ending = tool.find()?.run(scratch.path(), &args.collect::<Vec<_>>(), on_line)?;
        Ok(ending.succeeded() && !is_warned)
    }

    fn write_files(&self, simulator: Simulator) -> Result<(Scratch, Vec<String>)> {
        self.sources.write_files(format!("{}.v", self.top), &self.bench, simulator)
    }

    fn define_flags(&self) -> impl Iterator<Item = String> {
        self.defines.iter().map(|name| format!("-D{name}"))
    }

    /// Runs a compiler in `scratch`. An error that names a Verilog file is the user's if they edited the Verilog.
    fn compile(&self, tool: &InstalledTool, scratch: &Scratch, args: &[String]) -> Result<()> {
        let ending = tool.run(scratch.path(), args, |_| ())?;
        if ending.succeeded() {
            return Ok(());
        }
        let names_a_file = [".v:", ".v("].iter().any(|place| ending.tail.contains(place));
        if !(self.sources.edited && names_a_file) {
            return Err(tool.failure(&ending));
        }
        let top = format!("{}.v", self.design.name());
        let cause = match self.sources.files.iter().any(|(name, _)| *name == top) {
            true => String::new(),
            false => format!(": by its design.toml the top is {top}, and there is no such file"),
        };
        Err(Error::about(RTL, format!(": the Verilog doesn't compile{cause}{}", ending.tail)))
    }
}

impl Build {
    /// Runs a script, and passes each printed line to `on_line`. `stages` is the design's [`simulated_stages`].
    pub fn run(
        &self,
        script: &str,
        stages: u64,
        options: &RunOptions,
        mut on_line: impl FnMut(&str),
    ) -> Result<RunOutput> {
        let parent = self.scratch.path();
        let made = tempfile::tempdir_in(parent)
            .and_then(|made| fs::write(made.path().join(SCRIPT_FILE), script).map(|()| made));
        let folder = made.map_err(|cause| Error::file("write in", parent, cause))?;
        // The testbench prints a heartbeat about once a second, so a long silence means that time has stopped, as it
        // does in a combinational loop. Large designs are slow to load.
        let timeout = Duration::from_secs(30 + stages / 4);
        let heartbeat = (if self.runtime.is_some() { 1_000 } else { 500_000 } / stages).max(1);
        let mut args = vec!["+trace".into(), format!("+beat={heartbeat}")];
        if let Some(Range { start, end }) = options.waves {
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
                tool.run_with_timeout(folder.path(), &[&flags[..], &args].concat(), timeout, on_line)?
            }
            None => {
                args.extend([
                    "+verilator+rand+reset+2".into(),
                    format!("+verilator+seed+{}", options.seed + 1),
                ]);
                tools::run(parent.join(PROGRAM).as_os_str(), folder.path(), &args, timeout, on_line)?
            }
        };
        // Edited Verilog can stop time or call $finish. If the Verilog is unedited, the simulator is at fault.
        let is_stuck = self.edited && (ending.status.is_none() || ending.tail.contains("did not converge"));
        if !is_stuck && !ending.succeeded() {
            return Err(tools::failure("the simulation", &ending));
        } else if !(is_stuck || has_ended || (has_started && self.edited)) {
            let how_far =
                if has_started { "before the testbench did" } else { "without running the testbench" };
            return Err(Error::Environment(format!("the simulator ended {how_far}{}", ending.tail)));
        }
        Ok(RunOutput { folder, is_stuck })
    }
}

impl RunOutput {
    pub fn waveform(&self) -> PathBuf {
        self.folder.path().join("waves.vcd")
    }

    /// Reads the code coverage. It is empty if the build doesn't measure any.
    pub fn code(&self) -> CodeCoverage {
        let counts = fs::read(self.folder.path().join("coverage.dat")).unwrap_or_default();
        CodeCoverage::read(&String::from_utf8_lossy(&counts))
    }
}
