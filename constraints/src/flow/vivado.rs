//! AMD's Vivado.
//!
//! The scripts have run only against mocks, and their commands were read against AMD's documents. We found no page for
//! the following, so they follow scripts that others have run:
//!
//! - From AMD's own scripts: `ipx::create_xgui_files`, `ipx::update_checksums`, the kernel's memory map and
//!   `ipx::check_integrity -kernel`.
//! - From other projects: the IP's display name, description and interrupt bus, `ipx::add_bus_parameter`, the summary's
//!   words "constraints are not met", finding a clock buffer by its `SITE_TYPE`, and handing `dies.tcl` to `v++`.
//!
//! `USER_SLR_ASSIGNMENT` was read against UG912. These are not confirmed at all: that `ORIG_REF_NAME` finds the core
//! inside a Vitis platform, and that the packager accepts `WRITE_ONLY` on a port whose read channels are tied off.

use mandelpipe_hdl::{Design, Timing};
use serde::Serialize;

use super::scripts::{Scripts, open_fpga_loader, owned, templates};

pub(super) fn scripts() -> Scripts {
    Scripts {
        folder: "vivado",
        contents: "The constraints and the build script. `package.tcl` packages the core for the block designer.",
        templates: owned(templates!("vivado/NAME.xdc", "vivado/build.tcl", "vivado/package.tcl")),
        command: "vivado -mode batch -source vivado/build.tcl".into(),
        bitstream: "vivado/out/NAME.bit".into(),
        load_command: open_fpga_loader,
        needs_harness: false,
        has_been_run: false,
    }
}

/// What differs in Vivado from one family to the next.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Vivado {
    /// The `SITE_TYPE` of a global clock buffer.
    pub clock_buffer: &'static str,
}

/// What the IP packager can't tell from the memory port's wires, as the names and values of bus parameters.
pub(crate) fn memory_port_parameters(design: &Design) -> [(&'static str, String); 6] {
    [
        ("READ_WRITE_MODE", "WRITE_ONLY".into()),
        ("NUM_WRITE_OUTSTANDING", Timing::of(design).outstanding.depth.to_string()),
        ("NUM_READ_OUTSTANDING", "0".into()),
        ("MAX_BURST_LENGTH", design.burst_beats().to_string()),
        ("SUPPORTS_NARROW_BURST", "0".into()),
        // It says that no burst is of the kinds FIXED or WRAP.
        ("HAS_BURST", "0".into()),
    ]
}
