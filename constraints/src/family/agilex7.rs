//! Intel's Agilex 7.

use mandelpipe_hdl::Tiling;

use super::{FamilyRecord, PartNumber, stratix10};
use crate::flow::{Edition, Flow, Quartus};

pub(super) const RECORD: FamilyRecord = FamilyRecord {
    name: "Agilex 7",
    part_prefixes: &["agf"],
    part_number: PartNumber {
        pattern: "ag[fim][a-z][0-9]{3}r[0-9]{2}[a-z][0-9][a-z][0-9][a-z0-9]*",
        example: "AGFB014R24B2E2V",
    },
    axi3_part_prefixes: &[],
    fastest_mhz: 1100.0,
    tiling: Tiling::Intel,
    hard_tiling: Some(Tiling::Agilex7),
    usual_target: None,
    flows: &[Flow::Quartus(Quartus { edition: Edition::PRO, needs_reset_release: true })],
    board_top: None,
    // It has the same MLABs and M20Ks.
    fabric: stratix10::RECORD.fabric,
};
