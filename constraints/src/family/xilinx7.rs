//! AMD's 7 series.

use mandelpipe_hdl::Tiling;

use super::fabric::{
    AMD, BLOCK_RAM_18K, BlockRule, CARRY_LUTS, Counting, DSP, FLIP_FLOP, Fabric, LutRam, Mapper, RamShape,
    luts, rams,
};
use super::{BoardTop, Family, FamilyRecord, PartNumber};
use crate::flow::{Flow, Vivado};
use crate::pll::Limits;

pub(super) const RECORD: FamilyRecord = FamilyRecord {
    name: "7 series",
    part_prefixes: &["xc7"],
    part_number: PartNumber {
        pattern: "x[caq]7[sakvz][xh]?[0-9]+[a-z-]+[0-9]{3,4}-[0-9][a-z]*",
        example: "xc7a35tcpg236-1",
    },
    axi3_part_prefixes: &["xc7z", "xa7z", "xq7z"],
    fastest_mhz: 750.0,
    tiling: Tiling::Xilinx7,
    hard_tiling: None,
    usual_target: Some("arty-a7-100"),
    flows: &[Flow::Vivado(Vivado { clock_buffer: "BUFGCTRL" })],
    board_top: Some(BoardTop {
        pll: Limits {
            detector: 10.0..=450.0,
            vco: 600.0..=1200.0,
            multiply: 2..=64,
            most_divide_out: 128,
            fastest: 464.0,
        },
        pll_verilog: PLL,
        pll_constraints: &[],
        synchroniser: Some(r#"ASYNC_REG = "TRUE""#),
        dvi: None,
    }),
    fabric: Fabric {
        lut_rams: &[
            LutRam { shape: RamShape(6, 32), luts: 4 },
            LutRam { shape: RamShape(3, 64), luts: 4 },
            LutRam { shape: RamShape(1, 128), luts: 4 },
        ],
        block_rams: BLOCK_RAM_18K,
        block_rule: BlockRule::Cheaper { lut_ram: 8, block_ram: 129 },
        large_ram_mhz: None,
        counting: Counting::Own(Mapper {
            command: "synth_xilinx -family xc7 -flatten -noiopad -noclkbuf -top TOP",
            afterwards: CARRY_LUTS,
            half_dsps: &[],
            cells: &[
                (&["LUT*", "SRL*", "INV", "PASS_THROUGH", "RAM32X1S", "RAM64X1S"], luts(1)),
                (&["RAM32X1D", "RAM64X1D", "RAM128X1S"], luts(2)),
                (&["RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"], luts(4)),
                (&["FD*"], FLIP_FLOP),
                (&["DSP48*"], DSP),
                (&["RAMB18E1"], rams(1)),
                (&["RAMB36E1"], rams(2)),
            ],
        }),
        estimated_from: Family::Xilinx7,
        guideline: AMD,
    },
};

const PLL: &str = r#"
    wire {{ prefix }}feedback, {{ prefix }}unbuffered;
{% if prefix %}
    // A pin reaches only one MMCM without a buffer.
    wire {{ prefix }}reference;
    BUFG {{ prefix }}reference_buffer (.I({{ source }}), .O({{ prefix }}reference));
{% endif %}
    MMCME2_BASE #(
        .CLKIN1_PERIOD({{ input.period }}),
        .DIVCLK_DIVIDE({{ pll.divide_in }}),
        .CLKFBOUT_MULT_F({{ pll.multiply }}.0),
        .CLKOUT0_DIVIDE_F({{ pll.divide_out }}.0)
    ) {{ prefix }}pll (
        .CLKIN1({{ prefix ~ "reference" if prefix else source }}), .CLKFBIN({{ prefix }}feedback), .CLKFBOUT({{ prefix }}feedback), .CLKOUT0({{ prefix }}unbuffered),
        .LOCKED({{ prefix }}locked), .PWRDWN(1'b0), .RST(1'b0)
    );
    BUFG {{ prefix }}clock_buffer (.I({{ prefix }}unbuffered), .O({{ prefix }}clk));
"#;
