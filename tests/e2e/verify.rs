//! `verify` on the inputs that have broken other designs, and its options.

use crate::support::Sandbox;

fn agrees(flags: &str) -> serde_json::Value {
    let json = Sandbox::new().json(&format!("verify {flags}"));
    let [mismatches, measured, predicted] =
        ["mismatches", "rtl_cycles", "sim_cycles"].map(|key| json[key].as_u64().expect(key));
    assert_eq!((mismatches, measured), (0, predicted), "{flags}");
    json
}

const SMALLEST: &str =
    "--units 1 --unroll 1 --pipe-depth 1 --reorder-depth 1 --burst-beats 1 --dwell-bits 32";

#[test]
fn the_smallest_design_works_with_no_initial_values() {
    for schedule in ["line", "ring"] {
        agrees(&format!(
            "--simulator icarus {SMALLEST} --schedule {schedule} --max-iter 1 --resolution 3x3 --span 6"
        ));
    }
}

#[test]
fn odd_sizes_lose_no_rows() {
    for (size, partition) in
        ["1x1", "1x17", "37x5"].into_iter().flat_map(|size| [(size, "interleaved"), (size, "block")])
    {
        agrees(&format!(
            "--simulator builtin --units 3 --unroll 2 --max-iter 9 --resolution {size} --partition {partition}"
        ));
    }
}

#[test]
fn the_longest_row_and_column_work() {
    for flags in ["--resolution 65536x1", "--resolution 1x65536 --view 0,-1,1,1"] {
        agrees(&format!("--simulator verilator --units 3 --unroll 4 --dwell-bits 32 --max-iter 4 {flags}"));
    }
    agrees(
        "--simulator builtin --units 3 --unroll 1 --max-iter 1 --format q4.20 --resolution 1x65536 --view 0,-3,1,3 --partition block",
    );
}

#[test]
fn shallow_pipes_survive_a_large_frame_and_a_slow_memory() {
    let design = "--units 2 --unroll 2 --pipe-depth 1 --bus-bits 32 --burst-beats 2";
    let json = agrees(&format!(
        "--simulator verilator {design} --resolution 301x200 --max-iter 5 --memory-gbps 0.11 --memory-latency 300"
    ));
    assert!(json["rtl_cycles"].as_u64().unwrap() > 301 * 200 * 3, "{json}");
}

#[test]
fn signs_are_right_in_every_quadrant_and_at_the_extremes() {
    let lsb = 2f64.powi(-14);
    let views = ["-8,-8,8,8".into(), "-2,-2,2,2".into(), format!("{0},{0},{1},{1}", -4.0 * lsb, 4.0 * lsb)];
    for (tiling, format) in [("portable", "q4.14"), ("xilinx7", "q4.21")] {
        for view in &views {
            let scene = format!(
                "--resolution 8x8 --view {view} --radius 4 --inclusive --max-iter 9 --format {format}"
            );
            agrees(&format!("--simulator icarus --units 1 --unroll 2 --tiling {tiling} {scene}"));
        }
        let scene = format!(
            "--resolution 8x8 --view -4,-4,4,4 --radius 4 --inclusive --julia -8,-8 --format {format}"
        );
        agrees(&format!("--simulator icarus --units 1 --unroll 2 --tiling {tiling} {scene}"));
    }
}

#[test]
fn the_largest_floats_and_dwells_work() {
    let design = "--simulator builtin --units 1 --unroll 2";
    agrees(&format!(
        "{design} --resolution 8x8 --view -65536,-65536,65536,65536 --radius 65536 --inclusive --julia 65536,-65536"
    ));
    agrees(&format!("{design} --resolution 2x1 --center 0,0 --span 1 --dwell-bits 8 --max-iter 255"));
    agrees(&format!("{design} --resolution 2x1 --center 0,0 --span 1 --format q4.8 --max-iter 65535"));
}

#[test]
fn the_builtin_simulator_says_what_it_checked() {
    let sandbox = Sandbox::new();
    sandbox
        .run("verify --simulator builtin --resolution 2x2 --max-iter 3")
        .ok()
        .says("the netlist, not the Verilog");
    sandbox.run("generate --out design").ok();
    sandbox.run("verify --simulator builtin --rtl design").exits(2).says("can't read Verilog");
}

fn writes_waveforms(simulator: &str) {
    let sandbox = Sandbox::new();
    let design = "--format q4.8 --units 1 --unroll 1";
    sandbox
        .run(&format!("verify --simulator {simulator} {design} --resolution 3x2 --max-iter 3 --vcd run.vcd"))
        .ok();
    let vcd = sandbox.read("run.vcd");
    for part in ["$enddefinitions", " m_axi_wvalid ", " stage0 ", "\n#"] {
        assert!(vcd.contains(part), "{simulator}'s VCD has no `{part}`");
    }
}

#[test]
fn icarus_and_the_builtin_simulator_write_waveforms() {
    ["icarus", "builtin"].into_iter().for_each(writes_waveforms);
}

#[test]
#[ignore = "slow: compiles Verilator's library again, with tracing"]
fn verilator_writes_waveforms() {
    writes_waveforms("verilator");
}

#[test]
fn a_second_run_builds_nothing() {
    let sandbox = Sandbox::new();
    let verify = "$mandelpipe verify --format q4.8 --units 1 --unroll 1 --resolution 4x4";
    sandbox.shell(verify).ok();
    // This stand-in tells the real version, and fails at anything else.
    sandbox.write("bin/verilator", "#!/bin/sh\n[ $1 = --version ] && cat $0.version\n");
    sandbox.shell("verilator --version >bin/verilator.version; chmod +x bin/verilator").ok();
    sandbox.shell(&format!("PATH=bin:$PATH {verify}")).ok();
    sandbox.shell(&format!("PATH=bin:$PATH {verify} --unroll 5")).exits(3).says("verilator failed");
}

#[test]
#[ignore = "slow: compiles Verilator's library"]
fn a_cache_that_cannot_be_written_is_only_a_warning() {
    let sandbox = Sandbox::new();
    let verify = "$mandelpipe verify --format q4.8 --units 1 --unroll 1 --resolution 4x4";
    sandbox
        .shell(&format!("touch file; MANDELPIPE_CACHE=file/cache {verify}"))
        .ok()
        .says("warning: the build is not cached");
}

#[test]
#[ignore = "slow: compiles Verilator's library twice"]
fn two_runs_can_share_a_new_cache_under_any_name() {
    let sandbox = Sandbox::new();
    let verify = "$mandelpipe verify --format q4.8 --units 1 --unroll 1 --resolution 4x4";
    let script = format!(
        "export MANDELPIPE_CACHE=\"$PWD/my caché\" TMPDIR=\"$PWD/my témp\"; mkdir \"$TMPDIR\"; \
         {verify} & {verify} && wait $! && {verify}"
    );
    assert_eq!(sandbox.shell(&script).ok().stderr, "");
    assert!(sandbox.list("my caché").iter().all(|name| name.starts_with("verilated-")));
}
