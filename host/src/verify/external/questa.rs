//! Building for Questa, the one simulator here that can run Intel's encrypted library.

use super::{Instrument, PROGRAM, Recipe};
use crate::system::files::Scratch;
use crate::system::tools::{InstalledTool, ProcessExit, VLIB, VOPT};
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

/// Leaves the elaborated design in `scratch`, which has the files of these `names`. `compiled` judges how a tool ended.
pub(super) fn build(
    vlog: &InstalledTool,
    recipe: &Recipe,
    (scratch, names): (&Scratch, Vec<String>),
    compiled: impl Fn(&InstalledTool, &ProcessExit) -> Result<()>,
) -> Result<()> {
    VLIB.beside(vlog)?.run_to_success(scratch.path(), &["work"])?;
    let defines = recipe.defines.iter().map(|name| format!("+define+{name}"));
    let args: Vec<_> = ["-quiet".into()].into_iter().chain(defines).chain(names).collect();
    compiled(vlog, &vlog.run(scratch.path(), &args, |_| ())?)?;

    let (vopt, mut args) = (VOPT.beside(vlog)?, library(recipe.design));
    args.extend((recipe.instrument == Instrument::Waves).then(|| "+acc".into()));
    args.extend(["-quiet", &recipe.top, "-o", PROGRAM].map(String::from));
    compiled(&vopt, &vopt.run(scratch.path(), &args, |_| ())?)
}

/// What vsim runs that design with, from a folder inside the build's.
pub(super) fn run_flags(design: &Design) -> Vec<String> {
    let flags = ["-c", "-quiet", "-lib", "../work", "-do", "run -all; quit -f", PROGRAM].map(String::from);
    [library(design), flags.into()].concat()
}
