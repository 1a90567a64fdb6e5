//! Intel's Quartus Prime.
//!
//! The scripts have run only against mocks, and their commands were read against Intel's documents. We found no page for
//! the following. The AXI roles and properties in `NAME_hw.tcl` follow Intel's own scripts, and the rest follow other
//! projects: `VERILOG_FILE`, `VIRTUAL_PIN`, `PLL_AUTO_RESET`, `RESERVE_ALL_UNUSED_PINS_WEAK_PULLUP`, the MLAB timing
//! assignment, the one-line QPF, `$quartus(binpath)`, `execute_module -tool pow`, the parameters of `altera_pll`,
//! `cyclonev_clkena`, and the interrupt in `NAME_hw.tcl`.
//!
//! Quartus Pro 23.1 and 23.2 are [reported](https://github.com/OFS/opae-sdk/issues/3048) to write a `.qptc` file instead of
//! a `.pow.rpt`. It is also not confirmed that the Power Analyzer runs without the assembler, as it must when timing
//! fails or there is no board. So a missing power report is only a warning.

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
