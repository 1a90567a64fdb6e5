//! Yosys's netlists, run on models of their cells, against our pixels and cycles.

use serde_json::Value;

use crate::support::Sandbox;

/// `design/rtl` must hold the netlist and the models.
fn assert_gives_the_same_pixels(sandbox: &Sandbox) {
    for scene in ["", "--julia -0.4,0.6"] {
        let json = sandbox
            .json(&format!("verify --rtl design --simulator icarus --resolution 9x7 --max-iter 12 {scene}"));
        assert!(
            json["mismatches"] == 0 && json["rtl_cycles"].as_u64().unwrap() == json["sim_cycles"],
            "{json}"
        );
    }
}

fn netlist_gives_the_same_pixels(design: &str) {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --out design --tiling xilinx7 {design}")).ok();
    let synthesis = "read_verilog design/rtl/*.v; synth_xilinx -family xc7 -flatten -noiopad -noclkbuf -top mandelpipe; \
                     splitnets; write_verilog -noattr netlist.v; write_file cells.v +/xilinx/cells_sim.v";
    sandbox
        .shell(&format!("yosys -q -p '{synthesis}' && rm design/rtl/* && mv netlist.v cells.v design/rtl"))
        .ok();
    assert!(
        ["DSP48E1", "SRL16E", "RAM32M"]
            .iter()
            .all(|cell| sandbox.read("design/rtl/netlist.v").contains(cell))
    );
    assert_gives_the_same_pixels(&sandbox);
}

#[test]
#[ignore = "slow: a whole design at the level of cells"]
fn synthesis_changes_no_pixel() {
    netlist_gives_the_same_pixels(
        "--format q4.21 --units 1 --unroll 1 --reorder-depth 32 --dwell-bits 8 --addr-bits 16",
    );
}

#[test]
fn synthesis_changes_no_pixel_with_two_products_and_short_cuts() {
    netlist_gives_the_same_pixels(
        "--format q4.14 --units 2 --unroll 1 --reorder-depth 32 --dwell-bits 8 --skip all",
    );
}

#[test]
#[ignore = "slow: floating point at the level of cells"]
fn synthesis_changes_no_pixel_in_f32() {
    netlist_gives_the_same_pixels("--units 1 --unroll 2 --reorder-depth 32");
}

/// Yosys has no models of the ECP5's multiplier and block RAM, so these are ours. The RAM is written at port A and read
/// at port B, which have the same width.
fn ecp5_blocks() -> String {
    let list = |port: &str, bits: u32| {
        (0..bits).rev().map(|bit| format!("{port}{bit}")).collect::<Vec<_>>().join(", ")
    };
    let [a, b, c, p] = [("A", 18), ("B", 18), ("C", 18), ("P", 36)].map(|(port, bits)| list(port, bits));
    let [dia, dib, doa, dob] = ["DIA", "DIB", "DOA", "DOB"].map(|port| list(port, 18));
    let [ada, adb, csa, csb] =
        [("ADA", 14), ("ADB", 14), ("CSA", 3), ("CSB", 3)].map(|(port, bits)| list(port, bits));
    let unused = "ASYNC_RESET_RELEASE CLKAMUX CLKBMUX CSDECODE_A CSDECODE_B DATA_WIDTH_A GSR REGMODE_A RESETMODE WRITEMODE_A WRITEMODE_B";
    let unused = unused.split(' ').map(String::from).chain((0..64).map(|n| format!("INITVAL_{n:02X}")));
    let unused: String = unused.map(|name| format!(", {name} = 0")).collect();
    format!(
        r#"
module MULT18X18D (input {a}, {b}, {c}, SIGNEDA, SIGNEDB, SOURCEA, SOURCEB, output {p});
    assign {{{p}}} = $signed({{SIGNEDA & A17, {a}}}) * $signed({{SIGNEDB & B17, {b}}});
endmodule
module DP16KD (input {dia}, {dib}, {ada}, {adb}, {csa}, {csb},
               CLKA, CLKB, CEA, CEB, OCEA, OCEB, RSTA, RSTB, WEA, WEB, output {doa}, {dob});
    parameter DATA_WIDTH_B = 18, REGMODE_B = "NOREG"{unused};
    localparam SHIFT = $clog2(DATA_WIDTH_B - DATA_WIDTH_B / 9);
    reg [35:0] words [0:16383], fetched, registered;
    // From 18 bits up, the low address bits enable the bytes.
    always @(posedge CLKA) if (CEA & WEA & (DATA_WIDTH_B < 18 | ADA0)) words[{{{ada}}} >> SHIFT] <= {{{dib}, {dia}}};
    always @(posedge CLKB) if (CEB) fetched <= words[{{{adb}}} >> SHIFT];
    always @(posedge CLKB) if (OCEB) registered <= fetched;
    wire [35:0] out = REGMODE_B == "OUTREG" ? registered : fetched;
    assign {{{dob}, {doa}}} = DATA_WIDTH_B == 36 ? {{out[35:18], fetched[17:0]}} : {{out[17:0], 18'bx}};
endmodule
"#
    )
}

fn ecp5_netlist_gives_the_same_pixels(reorder_depth: u32, slots_have_register: bool) {
    let sandbox = Sandbox::new();
    let design = "--format q4.14 --units 1 --unroll 2 --skip interior --pipe-depth 200 --addr-bits 16";
    sandbox
        .run(&format!("generate --out design --target ecp5-85f --reorder-depth {reorder_depth} {design}"))
        .ok();
    sandbox.edit("design/ecp5/synth.ys", "-top mandelpipe_harness", "-top mandelpipe");
    let models = "write_file common.v +/ecp5/common_sim.vh; write_file carry.v +/ecp5/ccu2c_sim.vh";
    let yosys =
        format!("yosys -q -s ecp5/synth.ys -p 'splitnets; write_verilog -noattr netlist.v; {models}'");
    let replace = "rm rtl/* && mv netlist.v rtl && grep -hv '^`include' common.v carry.v >rtl/cells.v";
    sandbox.shell(&format!("cd design && mkdir ecp5/out && {yosys} && {replace}")).ok();
    sandbox.write("design/rtl/blocks.v", ecp5_blocks());

    let netlist: Value = serde_json::from_str(&sandbox.read("design/ecp5/out/netlist.json")).unwrap();
    let cells = netlist["modules"]["mandelpipe"]["cells"].as_object().unwrap();
    let has_register = |ram: &str| {
        let blocks = cells.iter().filter(|(name, cell)| name.contains(ram) && cell["type"] == "DP16KD");
        blocks.map(|(_, cell)| cell["parameters"]["REGMODE_B"] == "OUTREG").reduce(|all, one| all && one)
    };
    // A FIFO's registers have enables.
    assert_eq!(
        ["slots", "marks", "points", "dwells"].map(has_register),
        [slots_have_register, true, false, false].map(Some)
    );
    assert_gives_the_same_pixels(&sandbox);
}

#[test]
fn the_ecp5_s_script_turns_on_output_registers_and_changes_no_pixel() {
    ecp5_netlist_gives_the_same_pixels(2048, true);
}

#[test]
fn it_leaves_alone_a_ram_whose_banks_are_joined_by_a_multiplexer() {
    ecp5_netlist_gives_the_same_pixels(4096, false);
}
