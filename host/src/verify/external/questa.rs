//! Building for Questa, the one simulator here that can run Intel's encrypted library.
//!
//! The names of Intel's libraries, `fourteennm_ver` and `tennm_ver`, are taken from other projects' scripts. This module
//! has run only against a mock of Questa that calls Icarus.

use super::{BuildSpec, Instrumentation, PROGRAM};
use crate::system::files::Scratch;
use crate::system::tools::{InstalledTool, VLIB, VOPT};
use crate::{Design, Result};

/// What starts each line that a simulation prints.
pub(super) const LINE_START: &str = "# ";

/// The flags for the library of the design's primitive, which Intel's edition of Questa has compiled already.
fn library(design: &Design) -> Vec<String> {
    let Some(model) = design.primitive_model() else {
        return Vec::new();
    };
    let family = model.name.split('_').next().unwrap_or_default();
    vec!["-L".into(), format!("{family}_ver")]
}

/// Compiles and elaborates the files with these `names` in `scratch`.
pub(super) fn build(
    vlog: &InstalledTool,
    spec: &BuildSpec,
    scratch: &Scratch,
    names: Vec<String>,
) -> Result<()> {
    VLIB.beside(vlog)?.run_to_success(scratch.path(), &["work"])?;
    let defines = spec.defines.iter().map(|name| format!("+define+{name}"));
    let args: Vec<_> = ["-quiet".into()].into_iter().chain(defines).chain(names).collect();
    spec.compile(vlog, scratch, &args)?;

    let (vopt, mut args) = (VOPT.beside(vlog)?, library(spec.design));
    args.extend((spec.instrumentation == Instrumentation::Waves).then(|| "+acc".into()));
    args.extend(["-quiet", &spec.top, "-o", PROGRAM].map(String::from));
    spec.compile(&vopt, scratch, &args)
}

/// The flags with which vsim runs the elaborated design, from a subfolder of the build.
pub(super) fn run_flags(design: &Design) -> Vec<String> {
    let flags = ["-c", "-quiet", "-lib", "../work", "-do", "run -all; quit -f", PROGRAM].map(String::from);
    [library(design), flags.into()].concat()
}
