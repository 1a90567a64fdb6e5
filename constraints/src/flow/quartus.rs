//! Intel's Quartus Prime.

use serde::Serialize;

use super::scripts::{Scripts, owned, templates};
use crate::Board;

pub(super) fn scripts() -> Scripts {
    Scripts {
        folder: "quartus",
        contents: "The project and its build script. `NAME_hw.tcl` is the core for Platform Designer.",
        templates: owned(templates!(
            "quartus/NAME.qpf",
            "quartus/NAME.qsf",
            "quartus/NAME.sdc",
            "quartus/build.tcl",
            "quartus/timing.tcl",
            "quartus/NAME_hw.tcl"
        )),
        command: "quartus_sh -t quartus/build.tcl".into(),
        bitstream: "quartus/out/NAME.sof".into(),
        load_command,
        needs_harness: false,
        has_been_run: false,
    }
}

/// What differs in Quartus from one family to the next.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Quartus {
    pub edition: Edition,
    /// Whether a system must have the Reset Release IP, since the part wakes up a sector at a time.
    pub needs_reset_release: bool,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Edition {
    name: &'static str,
    /// What `execute_module` calls its synthesis tool.
    synthesis: &'static str,
}

impl Edition {
    pub const STANDARD: Self = Self { name: "Lite or Standard", synthesis: "map" };
    pub const PRO: Self = Self { name: "Pro 23.1 or later", synthesis: "syn" };
}

fn load_command(board: &Board, bitstream: &str) -> Option<String> {
    let position = board.jtag_position.map(|position| format!("@{position}")).unwrap_or_default();
    Some(format!("quartus_pgm -m jtag -o \"p;{bitstream}{position}\""))
}
