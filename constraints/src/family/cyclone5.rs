//! Intel's Cyclone V.

use mandelpipe_hdl::Tiling;

use super::fabric::{
    BlockRule, Counting, DSP, FLIP_FLOP, Fabric, INTEL, LutRam, Mapper, RamShape, luts, rams,
};
use super::{BoardTop, Family, FamilyRecord, PartNumber};
use crate::flow::{Edition, Flow, Quartus};
use crate::pll::Limits;

pub(super) const RECORD: FamilyRecord = FamilyRecord {
    name: "Cyclone V",
    part_prefixes: &["5c"],
    part_number: PartNumber {
        pattern: "5c(e|g[xt]|s[ext])[a-z]{2}[0-9][a-z0-9]*[fum][0-9]{2}[cia][0-9][a-z]*",
        example: "5CSEBA6U23I7",
    },
    axi3_part_prefixes: &["5cs"],
    fastest_mhz: 550.0,
    tiling: Tiling::Intel,
    hard_tiling: None,
    usual_target: Some("de10-nano"),
    flows: &[Flow::Quartus(Quartus { edition: Edition::STANDARD, needs_reset_release: false })],
    board_top: Some(BoardTop {
        pll: Limits {
            detector: 5.0..=325.0,
            vco: 600.0..=1300.0,
            multiply: 1..=512,
            most_divide_out: 512,
            fastest: 460.0,
        },
        pll_verilog: PLL,
        pll_constraints: &[r#"set_instance_assignment -name PLL_AUTO_RESET ON -to "*altera_pll:*pll|*""#],
        synchroniser: Some(
            r#"altera_attribute = "-name SYNCHRONIZER_IDENTIFICATION \"FORCED IF ASYNCHRONOUS\"""#,
        ),
        dvi: None,
    }),
    fabric: Fabric {
        lut_rams: &[LutRam { shape: RamShape(1, 32), luts: 1 }],
        block_rams: &[
            RamShape(1, 8192),
            RamShape(2, 4096),
            RamShape(5, 2048),
            RamShape(10, 1024),
            RamShape(20, 512),
            RamShape(40, 256),
        ],
        block_rule: BlockRule::Filled { percent: 5, bits: 10_240 },
        large_ram_mhz: None,
        counting: Counting::Own(Mapper {
            // Yosys's own step would give M10Ks to memories that are marked for MLABs.
            command: "synth_intel_alm -family cyclonev -noiopad -noclkbuf -top TOP -run :map_bram; \
                      memory_bram -rules +/intel_alm/common/lutram_mlab.txt a:ramstyle=MLAB*; \
                      synth_intel_alm -family cyclonev -noiopad -noclkbuf -top TOP -run map_bram:",
            afterwards: "",
            half_dsps: &["MISTRAL_MUL18X18", "MISTRAL_MUL9X9"],
            cells: &[
                (&["MISTRAL_ALUT*", "MISTRAL_NOT", "MISTRAL_MLAB"], luts(1)),
                (&["MISTRAL_FF"], FLIP_FLOP),
                // The last two are those of the families that this one stands in for.
                (&["MISTRAL_MUL27X27", "fourteennm_fp_mac", "tennm_fp_mac"], DSP),
                (&["MISTRAL_M10K"], rams(1)),
            ],
        }),
        estimated_from: Family::Cyclone5,
        guideline: INTEL,
    },
};

const PLL: &str = r#"
{% if prefix %}
    // A pin may reach only one PLL without a buffer.
    wire {{ prefix }}reference;
    cyclonev_clkena #(.clock_type("Global Clock"), .ena_register_mode("always enabled")) {{ prefix }}reference_buffer (
        .inclk({{ source }}), .ena(1'b1), .enaout(), .outclk({{ prefix }}reference)
    );
{% endif %}
    // Quartus picks the dividers. One setting that gives this frequency is
    // N = {{ pll.divide_in }}, M = {{ pll.multiply }}, C = {{ pll.divide_out }}.
    altera_pll #(
        .fractional_vco_multiplier("false"),
        .reference_clock_frequency("{{ input.mhz }} MHz"),
        .operation_mode("direct"),
        .number_of_clocks(1),
        .output_clock_frequency0("{{ output.mhz }} MHz"),
        .phase_shift0("0 ps"),
        .duty_cycle0(50),
        .pll_type("General"),
        .pll_subtype("General")
    ) {{ prefix }}pll (
        .refclk({{ prefix ~ "reference" if prefix else source }}), .rst(1'b0), .fbclk(1'b0), .outclk({{ prefix }}clk), .locked({{ prefix }}locked)
    );
"#;
