//! Each family's Yosys flow, and what its cells count as.

use mandelpipe_constraints::{Family, Resources};
use serde_json::Value;

/// The families that Yosys has a flow for.
pub(crate) const MEASURED: [Family; 4] =
    [Family::Xilinx7, Family::UltrascalePlus, Family::Cyclone5, Family::Ecp5];

/// The family whose flow stands in for one that Yosys lacks.
pub(crate) fn stand_in(family: Family) -> Option<Family> {
    matches!(family, Family::Stratix10 | Family::Agilex7).then_some(Family::Cyclone5)
}

/// The synthesis command. It flattens all but the modules marked to be kept.
pub(crate) fn command(family: Family) -> &'static str {
    match family {
        Family::Xilinx7 => "synth_xilinx -family xc7 -flatten -noiopad -noclkbuf",
        Family::UltrascalePlus => "synth_xilinx -family xcup -flatten -noiopad -noclkbuf",
        Family::Ecp5 => "synth_ecp5",
        _ => "synth_intel_alm -family cyclonev -noiopad -noclkbuf",
    }
}

/// The modules of `stat -json`. Only they are read, since older Yosys follows them with text that isn't JSON.
pub(super) fn modules(statistics: &str) -> Option<Value> {
    let (_, rest) = statistics.split_once("\"modules\":")?;
    serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()
}

/// Sums one module of `stat -json`.
pub(super) fn count(module: &Value) -> Resources {
    let cells = module["num_cells_by_type"].as_object().into_iter().flatten();
    cells.map(|(cell, count)| weight(cell) * count.as_u64().unwrap_or(0)).sum()
}

fn weight(cell: &str) -> Resources {
    let none = Resources::default();
    let luts = |luts| Resources { luts, ..none };
    let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| cell.starts_with(prefix));
    match cell {
        // LUT RAMs, by the LUTs that each occupies.
        "RAM32X1S" | "RAM64X1S" | "MISTRAL_MLAB" => luts(1),
        "RAM32X1D" | "RAM64X1D" | "RAM128X1S" => luts(2),
        "RAM32M" | "RAM64M" | "RAM128X1D" | "RAM256X1S" => luts(4),
        "RAM32M16" | "RAM64M8" | "RAM256X1D" | "RAM512X1S" | "RAM32X16DR8" | "RAM64X8SW" => luts(8),
        "TRELLIS_DPR16X4" => luts(6),
        // The ECP5's carry cell is two LUTs.
        "CCU2C" => luts(2),
        "RAMB36E1" | "RAMB36E2" => Resources { rams: 2, ..none },
        _ if is(&["LUT", "SRL", "INV", "MISTRAL_ALUT", "MISTRAL_NOT"]) => luts(1),
        _ if is(&["FD", "MISTRAL_FF", "TRELLIS_FF"]) => Resources { ffs: 1, ..none },
        _ if is(&["DSP48", "MISTRAL_MUL", "MULT18X18"]) => Resources { dsps: 1, ..none },
        _ if is(&["RAMB18", "MISTRAL_M10K", "DP16KD", "PDPW16KD"]) => Resources { rams: 1, ..none },
        // Carry chains and wide multiplexers come with the LUTs; the rest are child modules.
        _ => none,
    }
}
