//! What must be known of a family. No field has a default, so the compiler names any that is missing.

use mandelpipe_hdl::Tiling;
use regex::Regex;

use super::fabric::Fabric;
use crate::flow::Flow;
use crate::pll::Limits;

pub(crate) struct FamilyRecord {
    /// As the vendor's tools spell it.
    pub name: &'static str,
    /// How its part numbers start, in lower case. They only catch a target file with the wrong family, so
    /// a start that another family shares is left out.
    pub part_prefixes: &'static [&'static str],
    pub part_number: PartNumber,
    /// How the numbers start of its parts that have a processor with AXI3 ports, in lower case.
    pub axi3_part_prefixes: &'static [&'static str],
    /// A generous ceiling on the clock of any design, at the best speed grade.
    pub fastest_mhz: f64,
    pub tiling: Tiling,
    /// The one for hard operators, if its DSPs do floating point.
    pub hard_tiling: Option<Tiling>,
    /// The built-in target for a design that has this tiling and no target. One family of each tiling has one.
    pub usual_target: Option<&'static str>,
    /// A project has the files of each. Its README tells how to build with the first.
    pub flows: &'static [Flow],
    /// Without one, a target that has pins still gets the core alone.
    pub board_top: Option<BoardTop>,
    pub fabric: Fabric,
}

impl FamilyRecord {
    /// Whether Vivado builds for it, which a floorplan over several dies and a Vitis kernel need.
    pub fn has_vivado(&self) -> bool {
        self.flows.iter().any(|flow| matches!(flow, Flow::Vivado(_)))
    }
}

/// The form of a family's whole part numbers, as its tools spell them.
pub(crate) struct PartNumber {
    /// A regular expression for a number in lower case.
    pub pattern: &'static str,
    pub example: &'static str,
}

impl PartNumber {
    pub fn matches(&self, part: &str) -> bool {
        let whole = Regex::new(&format!("^(?:{})$", self.pattern)).expect("the records are tested");
        whole.is_match(&part.to_ascii_lowercase())
    }
}

/// The family's own parts of a board's top module.
pub(crate) struct BoardTop {
    pub pll: Limits,
    /// A template for the Verilog that makes `clk` and `locked` from the wire `source`, with `prefix` before each
    /// name. It has the dividers in `pll`, and `input.mhz`, `input.period`, `output.mhz` and `output.period`. With
    /// `has_fifth` it also makes `pixel_clk`, at a fifth of the rate, which only a family with `dvi` is asked for.
    pub pll_verilog: &'static str,
    /// Lines that the PLL needs among the flow's constraints.
    pub pll_constraints: &'static [&'static str],
    /// The attribute that marks a synchroniser's registers, if the tools have one.
    pub synchroniser: Option<&'static str>,
    /// Without it, the family has no DVI of its own pins.
    pub dvi: Option<Dvi>,
}

/// How a family sends two bits a clock on a pin.
pub(crate) struct Dvi {
    /// A template for the Verilog that drives `video_{{ lane }}` from `{{ lane }}_pair`, on `video_clk`.
    pub output_verilog: &'static str,
    /// The rate on a pin that the data sheet vouches for, in Mb/s.
    pub rated_mbps: f64,
}
