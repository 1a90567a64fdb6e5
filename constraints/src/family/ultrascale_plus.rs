//! AMD's UltraScale+.

use mandelpipe_hdl::Tiling;

use super::fabric::{
    AMD, BLOCK_RAM_18K, BlockRule, CARRY_LUTS, Counting, DSP, FLIP_FLOP, Fabric, LutRam, Mapper, RamShape,
    luts, rams,
};
use super::{Family, FamilyRecord, PartNumber};
use crate::flow::{Flow, Vivado};

pub(super) const RECORD: FamilyRecord = FamilyRecord {
    name: "UltraScale+",
    part_prefixes: &["xczu", "xcu2"],
    // The first UltraScale parts are let in too, since they have the same LUTs, DSPs, RAMs and clock buffers.
    part_number: PartNumber {
        pattern: "x[caq]r?([zkvas]u|ux?|k)[0-9]+[a-z_-]+[0-9]{3,4}-[0-9][a-z]*(-[a-z0-9]+)*",
        example: "xczu7ev-ffvc1156-2-e",
    },
    axi3_part_prefixes: &[],
    fastest_mhz: 900.0,
    tiling: Tiling::UltraScale,
    hard_tiling: None,
    usual_target: Some("zcu104"),
    flows: &[Flow::Vivado(Vivado { clock_buffer: "BUFGCE" })],
    board_top: None,
    fabric: Fabric {
        lut_rams: &[
            LutRam { shape: RamShape(14, 32), luts: 8 },
            LutRam { shape: RamShape(7, 64), luts: 8 },
            LutRam { shape: RamShape(1, 256), luts: 8 },
        ],
        block_rams: BLOCK_RAM_18K,
        block_rule: BlockRule::Cheaper { lut_ram: 16, block_ram: 129 },
        large_ram_mhz: None,
        counting: Counting::Own(Mapper {
            command: "synth_xilinx -family xcup -flatten -noiopad -noclkbuf -top TOP",
            afterwards: CARRY_LUTS,
            half_dsps: &[],
            cells: &[
                (&["LUT*", "SRL*", "INV", "PASS_THROUGH", "RAM32X1S", "RAM64X1S"], luts(1)),
                (&["RAM32X1D", "RAM64X1D", "RAM128X1S"], luts(2)),
                (&["RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"], luts(4)),
                (&["RAM32M16", "RAM64M8", "RAM256X1D", "RAM512X1S", "RAM32X16DR8", "RAM64X8SW"], luts(8)),
                (&["FD*"], FLIP_FLOP),
                (&["DSP48*"], DSP),
                (&["RAMB18E2"], rams(1)),
                (&["RAMB36E2"], rams(2)),
            ],
        }),
        estimated_from: Family::UltrascalePlus,
        guideline: AMD,
    },
};
