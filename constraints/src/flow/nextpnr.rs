//! The open tools: Yosys synthesises, nextpnr places and routes, and a packer makes the bitstream.
//!
//! A family describes them in a [`Nextpnr`] record. The generated `build.sh` and `synth --route` both follow it.

use mandelpipe_hdl::{Design, Hierarchy};
use serde::Serialize;

use super::scripts::{Scripts, open_fpga_loader};

const SYNTHESIS_SCRIPT: &str = "synth.ys";
const BUILD_SCRIPT: &str = "build.sh";

/// One family's flow.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Nextpnr {
    /// Where its files go in the generated folder.
    pub folder: &'static str,
    pub synthesise: SynthesisStep,
    pub constraints: ConstraintFormat,
    pub route: RouteStep,
    pub pack: PackStep,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct SynthesisStep {
    /// Yosys's command for the family.
    pub command: &'static str,
    /// The commands that follow it, to do what it doesn't.
    pub afterwards: &'static str,
    /// The cell that a multiplier becomes.
    pub multiplier_cell: &'static str,
    /// Yosys names a cell after a net, and then after the cells in between. These are how those additions start.
    pub cell_suffixes: &'static [&'static str],
}

/// The file that gives the pins and the clocks.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct ConstraintFormat {
    pub extension: &'static str,
    #[serde(skip)]
    pub template: &'static str,
    /// nextpnr's option that reads it.
    pub option: &'static str,
    /// Its option that lets it choose the pins of a design that is on no board.
    pub unconstrained_option: &'static str,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct RouteStep {
    pub program: Program,
    /// The part's number is always a whole one of the family.
    #[serde(skip)]
    pub place: fn(part: &str, &Design, &Hierarchy) -> Placement,
    /// The option that writes the routed design, and the name of that file.
    pub output: (&'static str, &'static str),
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct PackStep {
    pub program: Program,
    #[serde(skip)]
    pub arguments: fn(part: &str, routed: &str, bitstream: &str) -> String,
    pub bitstream_extension: &'static str,
}

/// An outside program.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Program {
    /// The names that it goes by, the usual one first.
    pub names: &'static [&'static str],
    /// What makes it print its version.
    pub version_flag: &'static str,
    /// The oldest version that will do.
    pub oldest: &'static str,
    /// How to get it, as words that follow "install it with".
    pub install: &'static str,
}

/// How nextpnr is to place one design on one part.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    /// The options that name the part and tune the placer.
    pub options: String,
    /// Each multiplier's output in the core, and its site. Empty if nextpnr is left to choose.
    pub floorplan: Vec<(String, String)>,
}

/// The steps that build one design on one part. Paths are relative to the generated folder.
#[derive(Clone, Debug, Serialize)]
pub struct BuildSteps {
    #[serde(flatten)]
    flow: Nextpnr,
    part: String,
    floorplan: Vec<(String, String)>,
    netlist: String,
    routed: String,
    /// The arguments with which `build.sh` packs.
    pack_arguments: String,
    /// What Yosys runs.
    pub synthesis_script: String,
    /// What nextpnr is run with.
    pub route_arguments: String,
    /// Where nextpnr reports the clock rates and the critical paths.
    pub report: String,
}

impl Nextpnr {
    pub(super) fn scripts(&self) -> Scripts {
        let (folder, constraints) = (self.folder, self.constraints);
        Scripts {
            folder,
            contents: "The constraints and the build script.",
            templates: vec![
                (format!("{folder}/NAME.{}", constraints.extension), constraints.template),
                (format!("{folder}/{SYNTHESIS_SCRIPT}"), include_str!("../../templates/nextpnr/synth.ys")),
                (format!("{folder}/{BUILD_SCRIPT}"), include_str!("../../templates/nextpnr/build.sh")),
            ],
            command: format!("sh {folder}/{BUILD_SCRIPT}"),
            bitstream: format!("NAME.{}", self.pack.bitstream_extension),
            load_command: open_fpga_loader,
            needs_harness: true,
            has_been_run: true,
        }
    }

    pub(super) fn steps(&self, part: &str, design: &Design, core: &Hierarchy, has_pins: bool) -> BuildSteps {
        let (Self { folder, constraints, route, pack, .. }, name) = (*self, design.name());
        let Placement { options, floorplan } = (route.place)(part, design, core);
        let (output_option, routed) = route.output;
        let bitstream = format!("{name}.{}", pack.bitstream_extension);
        let [netlist, report, routed, bitstream] =
            ["netlist.json", "report.json", routed, &bitstream].map(|file| format!("{folder}/out/{file}"));
        let constrain = format!("{} {folder}/{name}.{}", constraints.option, constraints.extension);
        let output = match has_pins {
            true => format!("{output_option} {routed}"),
            false => constraints.unconstrained_option.into(),
        };
        BuildSteps {
            flow: *self,
            part: part.into(),
            floorplan,
            pack_arguments: (pack.arguments)(part, &routed, &bitstream),
            synthesis_script: format!("{folder}/{SYNTHESIS_SCRIPT}"),
            route_arguments: format!("{options} --json {netlist} {constrain} {output} --report {report}"),
            netlist,
            routed,
            report,
        }
    }
}

impl BuildSteps {
    /// The family's nextpnr.
    pub fn router(&self) -> Program {
        self.flow.route.program
    }

    /// What makes a bitstream of the routed design.
    pub fn packer(&self) -> Program {
        self.flow.pack.program
    }

    /// What the packer is run with, to write this file.
    pub fn pack_arguments(&self, bitstream: &str) -> String {
        (self.flow.pack.arguments)(&self.part, &self.routed, bitstream)
    }

    /// The net that Yosys named a cell after.
    pub fn net_of<'a>(&self, cell: &'a str) -> &'a str {
        let suffixes = self.flow.synthesise.cell_suffixes.iter().chain(&["$"]);
        let end = suffixes.filter_map(|suffix| cell.find(suffix)).min().filter(|&end| end > 0);
        &cell[..end.unwrap_or(cell.len())]
    }
}
