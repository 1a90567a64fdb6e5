//! Intel's Stratix 10.

use mandelpipe_hdl::Tiling;

use super::fabric::{BlockRule, Counting, Fabric, INTEL, LutRam, RamShape};
use super::{Family, FamilyRecord, PartNumber};
use crate::flow::{Edition, Flow, Quartus};

pub(super) const RECORD: FamilyRecord = FamilyRecord {
    name: "Stratix 10",
    part_prefixes: &["1s"],
    part_number: PartNumber {
        pattern: "1s[gxtmd][0-9][a-z0-9]+f[0-9]{2}[a-z][0-9][a-z0-9_]*",
        example: "1SX280HN2F43E2VG",
    },
    axi3_part_prefixes: &[],
    fastest_mhz: 1100.0,
    tiling: Tiling::Intel,
    hard_tiling: Some(Tiling::Stratix10),
    usual_target: None,
    flows: &[Flow::Quartus(Quartus { edition: Edition::PRO, needs_reset_release: true })],
    board_top: None,
    fabric: Fabric {
        lut_rams: &[LutRam { shape: RamShape(1, 32), luts: 1 }],
        block_rams: &[RamShape(10, 2048), RamShape(20, 1024), RamShape(40, 512)],
        // The stand-in's rule, with its M10K, although the blocks here are M20Ks.
        block_rule: BlockRule::Filled { percent: 5, bits: 10_240 },
        large_ram_mhz: None,
        counting: Counting::StandIn(Family::Cyclone5),
        estimated_from: Family::Cyclone5,
        guideline: INTEL,
    },
};
