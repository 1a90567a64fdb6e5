//! The Verilog is clean in four front ends, with no warning switched off.

use crate::support::Sandbox;

const CHECKS: [&str; 4] = [
    "verilator --lint-only -Wall --top-module mandelpipe rtl/*.v",
    "iverilog -g2005 -Wall -o checked.vvp rtl/*.v",
    "python3 $tests/python/slang_lint.py rtl/*.v",
    "yosys -q -e . -p 'hierarchy -check -top mandelpipe; proc; check -assert' rtl/*.v",
];

fn is_clean(flags: &str) {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --out . {flags}")).ok();
    for check in CHECKS {
        let run = sandbox.shell(check).ok();
        assert!(
            !format!("{}{}", run.stdout, run.stderr).to_lowercase().contains("warning:"),
            "{flags}: {run:?}"
        );
    }
    // No pragma, no initial value, and no `$` in a name.
    sandbox.shell(r"grep -E 'verilator|synopsys|initial|[a-z0-9_]\$' rtl/*.v").exits(1);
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
}

#[test]
fn many_units_and_a_long_line_are_clean() {
    is_clean("--units 8 --unroll 2 --schedule line");
    is_clean("--units 1 --unroll 128 --schedule line --format q4.8");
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
    sandbox.edit("rtl/mandelpipe_reorder.v", "wire fetch;", "");
    for check in CHECKS {
        assert_ne!(sandbox.shell(check).says("fetch").code, Some(0), "{check}");
    }
}
