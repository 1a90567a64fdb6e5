//! AMD's Vivado.

use super::scripts::{Scripts, open_fpga_loader, templates};

pub(super) const SCRIPTS: Scripts = Scripts {
    folder: "vivado",
    contents: "The constraints and the build script. `package.tcl` packages the core for the block designer.",
    templates: templates!("vivado/NAME.xdc", "vivado/build.tcl", "vivado/package.tcl"),
    command: "vivado -mode batch -source vivado/build.tcl",
    bitstream: "vivado/out/NAME.bit",
    load_command: open_fpga_loader,
    needs_harness: false,
    has_been_run: false,
};
