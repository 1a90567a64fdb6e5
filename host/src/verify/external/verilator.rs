//! Building with Verilator, or finding the build in the cache.

use super::{BuildSpec, Instrumentation, PROGRAM};
use crate::system::files::{Scratch, sha256};
use crate::system::tools::{InstalledTool, cache};
use crate::{Error, Result};

/// Registers start at random values, which shows a missing reset. An edited file's lint warnings
/// are no reason not to run it. The two `-fno` flags are needed for the sharing in [`configuration`].
const FLAGS: &str = "--timing -O3 --x-assign unique --x-initial unique -Wno-fatal -fno-gate -fno-dfg --Mdir . \
    -MAKEFLAGS VM_PARALLEL_BUILDS=0";
const PLAIN: &str = "--binary -MAKEFLAGS OPT_FAST=-O1";
/// Counting triples the code. With -Og it compiles in half the time of -O1, and runs a third slower.
const COUNTING: &str = "--cc --exe --build --prefix Vbench main.cpp --coverage-line -MAKEFLAGS OPT_FAST=-Og \
    -CFLAGS -includetoggles.h";
const COUNTING_FILES: [(&str, &str); 2] = [
    ("main.cpp", include_str!("../../../templates/main.cpp")),
    ("toggles.h", include_str!("../../../templates/toggles.h")),
];
const CONFIGURATION_FILE: &str = "configuration.vlt";
const RUNTIME: [&str; 6] = [
    "verilated.o",
    "verilated_threads.o",
    "verilated_timing.o",
    "verilated_vcd_c.o",
    "verilated_cov.o",
    "verilated_covergroup.o",
];

/// Builds the files with these `names` into a program in `scratch`. Returns a warning if the build can't be cached.
pub(super) fn build(
    verilator: &InstalledTool,
    spec: &BuildSpec,
    scratch: &Scratch,
    names: Vec<String>,
) -> Result<Option<String>> {
    let own = match spec.instrumentation {
        Instrumentation::Nothing => PLAIN.into(),
        Instrumentation::Waves => format!("{PLAIN} --trace"),
        Instrumentation::Lines => COUNTING.into(),
        Instrumentation::LinesAndToggles => format!("{COUNTING} --coverage-toggle"),
    };
    let flags = format!("{FLAGS} {own} -o {PROGRAM} {CONFIGURATION_FILE}");
    let mut args: Vec<_> = flags.split_whitespace().map(String::from).collect();
    let machine = [std::env::consts::OS, std::env::consts::ARCH, &verilator.version];
    let setup = sha256(format!("{machine:?} {args:?} {COUNTING_FILES:?}"));
    let configuration = configuration(spec);
    let digests = spec.sources.digests();
    let key = sha256(format!("{setup} {digests:?} {configuration} {:?} {}", spec.defines, spec.bench));
    let program = scratch.path().join(PROGRAM);
    // The cache is keyed by Verilator's version, so it is not used if the version is in doubt.
    let is_cached = verilator.warning.is_none();
    if is_cached && cache::fetch(&key, &program) {
        return Ok(None);
    }

    scratch.write(CONFIGURATION_FILE, configuration)?;
    COUNTING_FILES.iter().try_for_each(|(name, text)| scratch.write(name, text))?;
    // Verilator's own library takes longer to compile than a small design, and never changes.
    let objects = RUNTIME.map(|name| (name, format!("{setup}-{name}"), scratch.path().join(name)));
    let (kept, fresh): (Vec<_>, Vec<_>) =
        objects.iter().partition(|(_, key, path)| is_cached && cache::fetch(key, path));
    args.extend(kept.iter().flat_map(|(name, ..)| ["-MAKEFLAGS".into(), format!("--old-file={name}")]));
    args.extend(["--top-module".into(), spec.top.clone()]);
    args.extend(["-j".into(), rayon::current_num_threads().to_string()]);
    args.extend(spec.define_flags().chain(names));
    spec.compile(verilator, scratch, &args)?;
    if !program.exists() {
        return Err(Error::Environment("verilator succeeded, but built no program".into()));
    }

    let fresh = fresh.into_iter().map(|(_, key, path)| (key, path)).filter(|(_, path)| path.exists());
    let stored = fresh
        .chain([(&key, &program)])
        .filter(|_| is_cached)
        .try_for_each(|(key, path)| cache::store(key, path));
    Ok(stored.err().map(|error| format!("the build is not cached: {error}")))
}

/// All stages run one copy of the code, which builds and runs faster than a flat design.
fn configuration(spec: &BuildSpec) -> String {
    let core = spec.design.name();
    let shared = ["stage", "unit"].map(|kind| format!("no_inline -module \"{core}_{kind}\"\n")).concat();
    let model = spec.design.primitive_model().map(|model| model.name.trim_end_matches(".v").to_string());
    let uncounted = spec.uncounted.iter().chain([&spec.top]).chain(&model);
    let uncounted: String = uncounted.map(|module| format!("coverage_off -file \"{module}.v\"\n")).collect();
    format!("`verilator_config\n{shared}{uncounted}")
}
