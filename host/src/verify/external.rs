//! Builds and runs the testbench in Verilator or Icarus.

use std::time::Duration;

use super::monitor::Monitor;
use super::script::{SCRIPT_FILE, testbench, testbench_file, testbench_module};
use crate::setting::RTL;
use crate::system::files::{Scratch, sha256};
use crate::system::tools::{self, Ending, Found, IVERILOG, VERILATOR, VVP, cache};
use crate::{Design, Error, Result};

const PROGRAM: &str = "simulation";
pub(super) const WAVES_FILE: &str = "waves.vcd";

/// Registers start at random values, which shows a missing reset. An edited file's lint warnings
/// are no reason not to run it. The two `-fno` flags are needed for [`sharing`].
const VERILATOR_FLAGS: &str = "--binary --timing -O3 --x-assign unique --x-initial unique -Wno-fatal \
    -fno-gate -fno-dfg --Mdir . -MAKEFLAGS OPT_FAST=-O1 -MAKEFLAGS VM_PARALLEL_BUILDS=0";
const SHARING_FILE: &str = "sharing.vlt";
const RUNTIME: [&str; 4] = ["verilated.o", "verilated_threads.o", "verilated_timing.o", "verilated_vcd_c.o"];

/// Verilog files, as name and contents.
pub(crate) struct Sources {
    pub files: Vec<(String, Vec<u8>)>,
    /// Whether they differ from what the design generates.
    pub edited: bool,
}

/// A simulation that is ready to run.
#[derive(Debug)]
pub(super) struct Build {
    pub scratch: Scratch,
    /// What runs the built file, if it doesn't run by itself.
    runtime: Option<Found>,
    pub version: String,
    pub warning: Option<String>,
    /// Whether the Verilog differs from what the design generates.
    pub edited: bool,
}

impl Build {
    pub fn verilator(design: &Design, sources: &Sources, waves: bool) -> Result<Self> {
        let verilator = VERILATOR.find()?;
        let (scratch, names) = lay_out(design, sources)?;
        let sharing = sharing(design);
        scratch.write(SHARING_FILE, &sharing)?;
        let mut args: Vec<_> = VERILATOR_FLAGS.split_whitespace().map(String::from).collect();
        args.extend(["-o", PROGRAM, SHARING_FILE].map(String::from));
        args.extend(waves.then(|| "--trace".into()));
        let machine = [std::env::consts::OS, std::env::consts::ARCH, &verilator.version];
        let setup = sha256(format!("{machine:?} {args:?}"));
        let digests: Vec<_> = sources.files.iter().map(|(name, text)| (name, sha256(text))).collect();
        let key = sha256(format!("{setup} {digests:?} {sharing} {}", testbench(design)));

        let (program, mut warning) = (scratch.path().join(PROGRAM), None);
        if !cache::fetch(&key, &program) {
            // Verilator's own library takes longer to compile than a small design, and never changes.
            let objects = RUNTIME.map(|name| (name, format!("{setup}-{name}"), scratch.path().join(name)));
            let (kept, fresh): (Vec<_>, Vec<_>) =
                objects.iter().partition(|(_, key, path)| cache::fetch(key, path));
            args.extend(
                kept.iter().flat_map(|(name, ..)| ["-MAKEFLAGS".into(), format!("--old-file={name}")]),
            );
            args.extend(["--top-module".into(), testbench_module(design)]);
            args.extend(["-j".into(), rayon::current_num_threads().to_string()]);
            args.extend(names);
            compiled(&verilator, &verilator.run(scratch.path(), &args, |_| ())?, design, sources)?;
            if !program.exists() {
                return Err(Error::Environment("verilator ended well, and yet built no program".into()));
            }

            let fresh = fresh.into_iter().map(|(_, key, path)| (key, path)).filter(|(_, path)| path.exists());
            let stored = fresh.chain([(&key, &program)]).try_for_each(|(key, path)| cache::store(key, path));
            warning = stored.err().map(|error| format!("the build is not cached: {error}"));
        }
        Ok(Self { scratch, runtime: None, version: verilator.version, warning, edited: sources.edited })
    }

    pub fn icarus(design: &Design, sources: &Sources) -> Result<Self> {
        let (iverilog, vvp) = (IVERILOG.find()?, VVP.find()?);
        let (scratch, names) = lay_out(design, sources)?;
        let mut args = ["-g2005", "-s", &testbench_module(design), "-o", PROGRAM].map(String::from).to_vec();
        args.extend(names);
        compiled(&iverilog, &iverilog.run(scratch.path(), &args, |_| ())?, design, sources)?;
        Ok(Self {
            scratch,
            runtime: Some(vvp),
            version: iverilog.version,
            warning: None,
            edited: sources.edited,
        })
    }

    pub fn run(&self, design: &Design, script: &str, waves: bool, monitor: &mut Monitor) -> Result<()> {
        self.scratch.write(SCRIPT_FILE, script)?;
        // A sign of life comes about every second or sooner, so a long silence means that time
        // has stopped, as it does in a combinational loop. Big designs are slow to load.
        let stages = u64::from(design.units() * (design.unroll() + 1));
        let patience = Duration::from_secs(30 + stages / 4);
        let beat =
            format!("+beat={}", (if self.runtime.is_some() { 1_000 } else { 500_000 } / stages).max(1));
        let mut args = vec!["+trace", &beat];
        args.extend(waves.then_some("+vcd"));

        let (folder, mut has_started, mut has_ended) = (self.scratch.path(), false, false);
        let on_line = |line: &str| {
            has_started |= line.starts_with("clock ");
            has_ended |= ["PASS", "FAIL"].contains(&line);
            monitor.line(line);
        };
        let ending = match &self.runtime {
            Some(vvp) => {
                vvp.run_watched(folder, &[&["-n", PROGRAM], &args[..]].concat(), patience, on_line)?
            }
            None => {
                args.extend(["+verilator+rand+reset+2", "+verilator+seed+1"]);
                tools::run(folder.join(PROGRAM).as_os_str(), folder, &args, patience, on_line)?
            }
        };
        // Edited Verilog can stop time or call $finish. With our own, that is the simulator's doing.
        if self.edited && (ending.status.is_none() || ending.tail.contains("did not converge")) {
            monitor.fault("simulated time stopped; is there a combinational loop?");
        } else if !ending.succeeded() {
            return Err(tools::failure("the simulation", &ending));
        } else if !(has_ended || (has_started && self.edited)) {
            let how_far =
                if has_started { "before the testbench did" } else { "without running the testbench" };
            return Err(Error::Environment(format!("the simulator ended {how_far}{}", ending.tail)));
        }
        Ok(())
    }
}

/// All stages then run one copy of the code, which builds and runs faster than a flat design.
fn sharing(design: &Design) -> String {
    let core = design.name();
    format!("`verilator_config\nno_inline -module \"{core}_stage\"\nno_inline -module \"{core}_unit\"\n")
}

/// Copies the sources to where no path can trouble a tool. Gives the names to compile.
fn lay_out(design: &Design, sources: &Sources) -> Result<(Scratch, Vec<String>)> {
    let scratch = Scratch::new()?;
    let mut names = vec![testbench_file(design)];
    scratch.write(&names[0], testbench(design))?;
    for (name, text) in &sources.files {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_.".contains(c);
        let mut name = name.replace(|c| !is_plain(c), "_");
        while names.contains(&name) {
            name.insert(0, '_');
        }
        scratch.write(&name, text)?;
        names.push(name);
    }
    names.retain(|name| name.ends_with(".v"));
    Ok((scratch, names))
}

/// An error that names a Verilog file is the user's if they edited it.
fn compiled(tool: &Found, ending: &Ending, design: &Design, sources: &Sources) -> Result<()> {
    match ending.succeeded() {
        true => Ok(()),
        false if sources.edited && ending.tail.contains(".v:") => {
            let top = format!("{}.v", design.name());
            let cause = match sources.files.iter().any(|(name, _)| *name == top) {
                true => String::new(),
                false => format!(": by its design.toml the top is {top}, and there is no such file"),
            };
            Err(Error::Input(format!("{RTL}: the Verilog doesn't compile{cause}{}", ending.tail)))
        }
        false => Err(tool.failure(ending)),
    }
}
