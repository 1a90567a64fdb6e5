//! The Verilog is clean in four front ends, with no warning switched off.

use crate::support::{Run, Sandbox};

const CHECKS: [&str; 5] = [
    "verilator --lint-only -Wall -DMANDELPIPE_ASSERTIONS --top-module mandelpipe rtl/*.v",
    "verilator --lint-only -Wall --top-module mandelpipe rtl/*.v",
    "iverilog -g2005 -Wall -o checked.vvp rtl/*.v",
    "python3 $tests/python/slang_lint.py --top mandelpipe rtl/*.v",
    "yosys -q -e . -p 'hierarchy -check -top mandelpipe; proc; check -assert' rtl/*.v",
];

fn has_warning(run: &Run) -> bool {
    format!("{}{}", run.stdout, run.stderr).to_lowercase().contains("warning:")
}

fn is_clean(flags: &str) {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --out . {flags}")).ok();
    let model = sandbox.list("sim").into_iter().find(|name| name.ends_with("_fp_mac.v"));
    for check in CHECKS {
        let run = sandbox
            .shell(&model.iter().fold(check.into(), |check, model| format!("{check} sim/{model}")))
            .ok();
        assert!(!has_warning(&run), "{flags}: {run:?}");
    }
    // No pragma, no `$` in a name, and no initial value outside the assertions.
    sandbox.shell(r"grep -E 'verilator|synopsys|[a-z0-9_]\$' rtl/*.v").exits(1);
    sandbox.shell("sed '/^`ifdef MANDELPIPE_ASSERTIONS/,/^`endif/d' rtl/*.v | grep initial").exits(1);
    // Verilator passes over a name with `unused` in it, so each such wire holds one signal, under a reason.
    let text = sandbox.shell("cat rtl/*.v").ok().stdout;
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let is_unused = |line: &str| line.contains("unused") && !line.starts_with("//");
    for pair in lines.windows(2).filter(|pair| is_unused(pair[1])) {
        let (signal, value) =
            pair[1].split_once(" unused_").and_then(|it| it.1.split_once(" = ")).expect(pair[1]);
        assert!(
            pair[1].starts_with("wire ") && (pair[0].starts_with("// ") || is_unused(pair[0])),
            "{pair:?}"
        );
        assert_eq!(signal, value.replace(['[', ':'], "_").replace([']', ';'], ""));
    }
}

#[test]
fn the_smallest_designs_are_clean() {
    let smallest =
        "--units 1 --unroll 1 --pipe-depth 1 --reorder-depth 1 --burst-beats 1 --bus-bits 32 --addr-bits 16";
    for (schedule, dwell_bits) in [("line", 32), ("ring", 8)] {
        is_clean(&format!("{smallest} --schedule {schedule} --dwell-bits {dwell_bits}"));
    }
}

#[test]
fn every_format_and_tiling_is_clean() {
    is_clean(
        "--format f64 --tiling ultrascale --units 3 --unroll 3 --partition block --pipe-depth 100 --bus-bits 1024",
    );
    is_clean(
        "--format f32 --tiling ecp5 --units 5 --unroll 1 --pipe-depth 3 --addr-bits 64 --burst-beats 256 --bus-bits 64",
    );
    is_clean("--format q4.8 --units 17 --unroll 2 --partition block --schedule line --dwell-bits 8");
    is_clean("--format q4.21 --tiling xilinx7 --units 2 --unroll 2 --reorder-depth 100");
    is_clean("--format q4.60 --tiling intel --units 1 --unroll 2 --dwell-bits 32");
    is_clean("--format q4.61 --units 2 --unroll 1");
    is_clean("--format q4.124 --tiling ultrascale --units 1 --unroll 2 --schedule line");
}

#[test]
fn every_fold_is_clean() {
    is_clean("--format q4.100 --fold 3 --tiling xilinx7 --units 1 --unroll 2 --skip all");
    is_clean("--format q4.252 --fold 9 --tiling intel --units 1 --unroll 1 --schedule line");
    is_clean("--format q4.508 --fold 27 --tiling ecp5 --units 1 --unroll 1 --counters");
}

#[test]
fn each_short_cut_and_the_square_in_logic_are_clean() {
    is_clean("--format q4.14 --tiling xilinx7 --units 17 --unroll 3 --skip all");
    is_clean("--format q4.9 --tiling ecp5 --units 1 --unroll 1 --skip interior");
    is_clean("--format q4.8 --tiling ecp5 --units 1 --unroll 130 --dwell-bits 8 --skip repeats");
    is_clean("--format f32 --units 1 --unroll 1 --skip all");
}

#[test]
fn a_tree_across_dies_is_clean() {
    is_clean("--format q4.8 --units 35 --unroll 1 --dies 2");
    is_clean("--format q4.8 --units 5 --unroll 1 --dies 4");
}

#[test]
fn a_stream_is_clean() {
    is_clean("--port stream --units 1 --unroll 1 --dwell-bits 8");
    is_clean("--port stream --format q4.8 --units 35 --unroll 1 --dies 2 --bus-bits 64 --row-buffer 1");
}

#[test]
fn the_counters_are_clean() {
    is_clean("--counters --format q4.8 --units 1 --unroll 1 --schedule line --port stream");
    is_clean("--counters --format q4.8 --units 19 --unroll 1 --dies 3 --awcache 0b1111 --awprot 2");
}

#[test]
fn hard_operators_and_their_models_are_clean() {
    is_clean("--target pac-d5005 --operators hard --units 1 --unroll 17 --schedule line");
    is_clean("--target de10-agilex --operators hard --units 1 --unroll 1");
}

#[test]
fn many_units_and_a_long_line_are_clean() {
    is_clean("--units 8 --unroll 2 --schedule line");
    is_clean("--units 1 --unroll 128 --schedule line --format q4.8");
}

#[test]
fn the_starter_is_clean() {
    for flags in ["--format f32", "--format q4.508 --port stream --julia 0.3,-0.5"] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("generate --out . --units 1 --unroll 1 --resolution 2x2 {flags}")).ok();
        for check in &CHECKS[1..] {
            let check = check.replace("mandelpipe", "mandelpipe_starter").replace("rtl/", "integration/");
            let run = sandbox.shell(&check).ok();
            assert!(!has_warning(&run), "{flags}: {run:?}");
        }
    }
}

#[test]
#[ignore = "slow: a thousand floating-point stages in four front ends"]
fn the_original_design_is_clean() {
    is_clean("--units 8 --unroll 128 --schedule line");
}

#[test]
fn each_front_end_can_object() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out . --units 1 --unroll 1").ok();
    sandbox.edit("rtl/mandelpipe_reorder.v", "wire fetch =", "assign fetch =");
    for check in CHECKS {
        assert_ne!(sandbox.shell(check).says("fetch").code, Some(0), "{check}");
    }
}

#[test]
fn a_register_that_nothing_reads_fails() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out . --units 1 --unroll 1").ok();
    let spare = "reg spare;\nalways @(posedge clk) spare <= reset;\nendmodule";
    sandbox.edit("rtl/mandelpipe_arbiter.v", "endmodule", spare);
    sandbox.shell(CHECKS[1]).exits(1).says("UNUSEDSIGNAL").says("spare");
}
