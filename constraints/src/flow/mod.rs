//! The flows: each is a set of tools that builds a project, and the files that those tools read.

pub(crate) mod nextpnr;
mod quartus;
mod scripts;
mod vivado;

use mandelpipe_hdl::{Design, Hierarchy};
use nextpnr::{BuildSteps, Nextpnr};
pub(crate) use quartus::{Edition, Quartus};
pub(crate) use scripts::{Scripts, named, templates};
use serde::Serialize;
pub(crate) use vivado::{Vivado, memory_port_parameters};

/// One way to build for a family.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Flow {
    Vivado(Vivado),
    Quartus(Quartus),
    Nextpnr(&'static Nextpnr),
}

/// A flow, set up for one design on one part. Its templates have this as `tools`.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum Toolchain {
    Vivado(Vivado),
    Quartus(Quartus),
    Nextpnr(Box<BuildSteps>),
}

impl Flow {
    pub fn scripts(self) -> Scripts {
        match self {
            Self::Vivado(_) => vivado::scripts(),
            Self::Quartus(_) => quartus::scripts(),
            Self::Nextpnr(nextpnr) => nextpnr.scripts(),
        }
    }

    /// `part` must be a whole part number of the flow's family.
    pub fn set_up(self, part: &str, design: &Design, core: &Hierarchy, has_pins: bool) -> Toolchain {
        match self {
            Self::Vivado(vivado) => Toolchain::Vivado(vivado),
            Self::Quartus(quartus) => Toolchain::Quartus(quartus),
            Self::Nextpnr(nextpnr) => Toolchain::Nextpnr(nextpnr.steps(part, design, core, has_pins).into()),
        }
    }
}
