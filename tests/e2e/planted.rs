//! The checks can fail: faults planted in the Verilog must be found and explained.

use crate::support::{Run, Sandbox, number};

const DESIGN: &str = "--units 2 --unroll 2";

fn edited(design: &str, file: &str, old: &str, new: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --out design {design}")).ok();
    sandbox.edit(&format!("design/rtl/mandelpipe_{file}.v"), old, new);
    sandbox
}

fn verify(sandbox: &Sandbox, flags: &str) -> Run {
    sandbox.run(&format!("verify --rtl design --simulator icarus --resolution 7x6 --max-iter 6 {flags}"))
}

#[test]
fn a_wrong_sign_is_found_and_nothing_is_saved() {
    let sandbox = edited(DESIGN, "f32_compare_squares", "{swapped_d", "{~swapped_d");
    sandbox.write("old.raw", "an earlier frame");
    for simulator in ["icarus", "verilator"] {
        let run = verify(&sandbox, &format!("--simulator {simulator} --json -o old.raw"));
        let run = run.exits(1).says("of 42 pixels differ").says("at x=").says("expected").says("actual");
        assert!(run.json()["mismatches"].as_u64().unwrap() > 5);
    }
    assert_eq!(sandbox.read("old.raw"), "an earlier frame");
}

#[test]
fn a_dropped_row_is_found() {
    let sandbox = edited(
        DESIGN,
        "planner",
        "assign frame_rows = height[16:0];",
        "assign frame_rows = height[16:0] - 17'd1;",
    );
    verify(&sandbox, "")
        .exits(1)
        .says("7 of 42 pixels differ")
        .says("at x=0, y=5: expected 0, never written");
}

#[test]
fn a_design_that_never_finishes_is_given_up_on() {
    let sandbox = edited(
        "--format q4.8 --units 1 --unroll 1",
        "arbiter",
        "assign finished = all_answered;",
        "assign finished = 1'b0;",
    );
    for simulator in ["icarus", "verilator"] {
        verify(&sandbox, &format!("--simulator {simulator}"))
            .exits(1)
            .says("the design did not finish within");
    }
}

#[test]
fn broken_protocols_are_found() {
    let design = "--format q4.8 --units 2 --unroll 2 --bus-bits 64";
    let faults = [
        (
            "planner",
            "assign frame_last_strobe = ",
            "assign frame_last_strobe = 8'hff | ",
            "",
            "wrote outside the frame",
        ),
        ("writeback", "&address[8:0]", "1'b0", "--base 4088", "crosses a 4 KiB boundary"),
        ("arbiter", "assign m_axi_wlast = ", "assign m_axi_wlast = 1'b1 | ", "", "WLAST disagrees"),
        (
            "arbiter",
            ".out_ready(m_axi_wready)",
            ".out_ready(1'b1)",
            "--memory-gbps 0.01",
            "W changed before it was taken",
        ),
        ("arbiter", "(~outstanding_not_empty &", "(1'b1 &", "", "before its last write was answered"),
        (
            "control",
            "else if (s_axi_bready) responding",
            "else responding",
            "--stall-seed 1",
            "response fell before it was taken",
        ),
        (
            "control",
            "else if (s_axi_rready) answering",
            "else answering",
            "--stall-seed 1",
            "read data changed before it was taken",
        ),
        ("reorder", "if (reset) write_ptr <= ", "if (1'b0) write_ptr <= ", "", "did not finish"),
        ("writeback", "if (reset) lane3 <= ", "if (1'b0) lane3 <= ", "--resolution 3x2", "unknown (X)"),
    ];
    for (file, old, new, flags, message) in faults {
        verify(&edited(design, file, old, new), flags).exits(1).says(message);
    }
}

#[test]
fn a_slave_that_needs_address_and_data_together_fails_only_under_stalls() {
    let design = "--format q4.8 --units 1 --unroll 1";
    let sandbox = edited(design, "control", "if (~has_data) wdata <= ", "if (~has_address) wdata <= ");
    verify(&sandbox, "").ok();
    verify(&sandbox, "--stall-seed 1").exits(1).says("register 0x");
}

#[test]
fn a_slower_edit_passes_with_its_cycles_unjudged() {
    let design = "--format q4.8 --units 2 --unroll 2 --burst-beats 1";
    let sandbox =
        edited(design, "arbiter", "wire picks = outstanding_not_full", "wire picks = ~outstanding_not_empty");
    let json = verify(&sandbox, "--resolution 12x3 --json").ok().json();
    assert!(number(&json["rtl_cycles"]) > number(&json["sim_cycles"]) + 50.0, "{json}");
    verify(&sandbox, "--resolution 12x3").ok().says("not checked: the Verilog was edited");
}

#[test]
fn an_edit_that_does_not_compile_is_bad_input() {
    let sandbox = edited(DESIGN, "unit", "endmodule", "oops endmodule");
    for simulator in ["icarus", "verilator"] {
        verify(&sandbox, &format!("--simulator {simulator}")).exits(2).says("mandelpipe_unit.v:");
    }
}

#[test]
fn the_generated_testbench_checks_itself() {
    let run = "cd design/sim && iverilog -g2005 -o run *.v ../rtl/*.v && vvp -n run";
    let sandbox = edited("--format q4.14 --units 2 --unroll 2", "iteration", "module", "module");
    sandbox.shell(run).ok().says("PASS");
    sandbox.edit("design/rtl/mandelpipe_iteration.v", "rr - ii", "rr + ii");
    let failed = sandbox.shell(run).says("fault at x=").says("FAIL");
    assert!(!failed.stdout.contains("PASS"));
}
