//! The open tools for the ECP5: Yosys, nextpnr and ecppack.

use mandelpipe_hdl::{Design, Hierarchy};
use serde::Serialize;

use super::ecp5::Placement;
use super::scripts::{Scripts, open_fpga_loader, templates};

pub(super) const SCRIPTS: Scripts = Scripts {
    folder: "ecp5",
    contents: "The constraints and the build script.",
    templates: templates!("ecp5/NAME.lpf", "ecp5/synth.ys", "ecp5/build.sh"),
    command: "sh ecp5/build.sh",
    bitstream: "NAME.bit",
    load_command: open_fpga_loader,
    needs_harness: true,
    has_been_run: true,
};

/// How nextpnr is run for one design on one part.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Nextpnr {
    pub options: String,
    /// Each multiplier's output in the core, and its place. Empty if nextpnr is left to choose.
    floorplan: Vec<(String, String)>,
}

impl Nextpnr {
    pub(super) fn new(part: &str, design: &Design, core: &Hierarchy, has_pins: bool) -> Self {
        let placement = Placement::new(part, design, core).expect("the part number has the family's form");
        let pins = if has_pins { "--textcfg ecp5/out/routed.config" } else { "--lpf-allow-unconstrained" };
        let options = format!(
            "{} --json ecp5/out/netlist.json --lpf ecp5/{}.lpf {pins} --report ecp5/out/report.json",
            placement.options(),
            design.name()
        );
        Self { options, floorplan: placement.floorplan }
    }
}
