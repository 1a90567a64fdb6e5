//! The stream port: in the Verilog, the model, the suite and the search.

use mandelpipe::{Bench, Cpu, Design, Format, FramePort, Memory, Scene, Simulator, Trial, Verifier};

use crate::support::{Sandbox, has_null, number};

const SMALL: &str =
    "--port stream --format q4.8 --units 2 --unroll 1 --dwell-bits 8 --bus-bits 32 --row-buffer 64";

#[test]
fn a_stream_passes_the_suite_and_hits_every_point() {
    let json = Sandbox::new().json(&format!("verify {SMALL} --coverage=false"));
    assert_eq!(number(&json["rtl_cycles"]), number(&json["sim_cycles"]));
    assert_eq!(json["coverage"]["points"]["missed"], serde_json::json!([]), "{json}");
    assert!(json["cases"].as_array().unwrap().iter().all(|case| case["result"] == "passed"), "{json}");
}

#[test]
#[ignore = "slow: two suites, one of them on 35 units"]
fn a_floating_point_stream_and_a_tree_across_dies_pass_the_suite() {
    for design in
        ["--units 3 --unroll 2 --skip all", "--format q4.8 --units 35 --unroll 1 --dies 2 --row-buffer 40"]
    {
        let json = Sandbox::new().json(&format!("verify --port stream {design} --coverage=false"));
        assert_eq!(number(&json["rtl_cycles"]), number(&json["sim_cycles"]), "{design}");
    }
}

#[test]
fn the_model_has_the_netlists_very_cycle_under_any_back_pressure() {
    for n in 0..30 {
        // Each parameter goes round its values at a pace of its own.
        let turn = |pace: u32, count: u32| (n + n / pace) % count;
        let (units, dies) = [(1, 1), (2, 1), (3, 1), (5, 3), (18, 1), (34, 2)][n as usize % 6];
        let design =
            (Design::builder().port(FramePort::Stream).format(Format::fixed(8)).units(units).dies(dies))
                .unroll(1 + turn(6, 2))
                .dwell_bits(8 << turn(2, 3))
                .bus_bits(8 << (turn(2, 3) + turn(4, 3)))
                .burst_beats([1, 3, 16][turn(5, 3) as usize])
                .row_buffer([1, 20, 200][turn(7, 3) as usize])
                .build()
                .unwrap();
        let size = (1 + 23 * n % 59, 1 + 11 * n % (2 * units + 3));
        let scene = Scene::builder().resolution(size).max_iter(9).format(design.format()).build().unwrap();
        let clocks_per_beat = [1.0, 1.0, 1.5, 7.3][turn(9, 4) as usize];
        let sink = Memory::unlimited(32).limited(&design, f64::from(design.bus_bytes()) / clocks_per_beat);
        let trial = Trial::new(&design, &scene, None, sink, &Cpu::SCALAR).unwrap();
        let verifier = Verifier::new(&design, Simulator::Builtin).unwrap();
        let outcome = verifier.run(Bench::new(sink, None), &[trial], &|_| ()).unwrap().remove(0);
        assert!(
            outcome.passed() && outcome.rtl_cycles == outcome.sim_cycles,
            "{design:?} {scene}: {outcome:?}"
        );
    }
}

#[test]
fn verify_and_the_folders_testbench_each_catch_a_wrong_mark() {
    let testbench = "cd sim && iverilog -g2005 -o run *.v ../rtl/*.v && vvp -n run";
    let faults = [
        ("assign m_axis_tuser = is_first;", "assign m_axis_tuser = 1'b0;", "TUSER"),
        ("assign m_axis_tlast = beats_ends_row;", "assign m_axis_tlast = 1'b1;", "TLAST"),
    ];
    for (right, wrong, signal) in faults {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("generate --out . {SMALL}")).ok();
        sandbox.shell(testbench).says("PASS");
        sandbox.edit("rtl/mandelpipe_arbiter.v", right, wrong);
        sandbox.shell(testbench).says(signal).says("FAIL");
        sandbox
            .run("verify --rtl . --simulator icarus --resolution 9x3 --span 3 --fail-fast")
            .exits(1)
            .says(signal);
    }
}

#[test]
fn a_beat_that_moves_on_without_ready_is_caught() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --out . {SMALL}")).ok();
    sandbox.edit("rtl/mandelpipe.v", ".m_axis_tready(m_axis_tready)", ".m_axis_tready(1'b1)");
    let verify = "verify --rtl . --simulator icarus --resolution 9x3 --span 3 --fail-fast";
    sandbox.run(verify).ok();
    sandbox.run(&format!("{verify} --stall-seed 1")).exits(1).says("a beat changed before it was taken");
}

#[test]
fn the_verdict_tells_a_slow_sink_from_a_short_row_buffer() {
    let (sandbox, design) = (Sandbox::new(), "simulate --port stream --format q4.14 --resolution 1000x120");
    let short = sandbox.json(&format!("{design} --row-buffer 32"));
    assert_eq!((&short["bottleneck"], &short["advice"]), (&"row buffer".into(), &"--row-buffer 1024".into()));
    assert!(3 * short["advice_cycles"].as_u64().unwrap() < 2 * short["cycles"].as_u64().unwrap(), "{short}");

    // 0.01 GB/s is a 16-bit beat in 40 clocks.
    let slow = sandbox.json(&format!("{design} --memory-gbps 0.01"));
    assert!(slow["verdict"].as_str().unwrap().contains("sink is the limit"), "{slow}");
    assert!((4_800_000..4_850_000).contains(&slow["cycles"].as_u64().unwrap()), "{slow}");
}

#[test]
fn the_search_gives_a_stream_that_simulates_as_it_says() {
    let (sandbox, scene) = (Sandbox::new(), "--resolution 160x120 --max-iter 60 --memory-gbps 0.2");
    let best = &sandbox.json(&format!("explore --port stream --target arty-a7-35 --format q4.14 {scene}"))["designs"]
        [0];
    let flags = best["flags"].as_str().unwrap();
    assert!(flags.contains("--port stream") && has_null(best, "wait_seconds"), "{best}");
    assert_eq!(
        sandbox.json(&format!("simulate {flags} {scene}"))["cycles"],
        best["cycles"].as_u64().unwrap()
    );
}

#[test]
fn the_header_starts_a_stream_without_a_base() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --out . {SMALL} --resolution 5x4")).ok();
    let main = "#include \"mandelpipe_scene.h\"\nint main(void) { static volatile uint32_t core[1024];\n\
                mandelpipe_load(core, mandelpipe_scene, MANDELPIPE_SCENE_WRITES); mandelpipe_start(core);\n\
                return !(core[0] == 1 && core[4] == 0 && core[6] == 0 && core[7] == 5); }\n";
    sandbox.write("main.c", main);
    sandbox.shell("cc -std=c99 -Wall -Wextra -pedantic -Werror -Ifirmware main.c && ./a.out").ok();
    assert!(
        sandbox
            .read("README.md")
            .contains("| `m_axis_` | `tready` | `tdata[31:0]`, `tkeep[3:0]`, `tlast`, `tuser`, `tvalid` |")
    );
}

#[test]
fn what_a_stream_cant_have_is_refused() {
    let sandbox = Sandbox::new();
    for (flags, why) in [
        ("--port stream --partition block", "must be interleaved in a stream"),
        ("--port stream --base 0x1000", "--base is a place in memory"),
        ("--port stream --bus-bits 8", "from 16 to 1024"),
        ("--bus-bits 16", "from 32 to 1024"),
        ("--row-buffer 100", "0 unless the port is a stream"),
    ] {
        sandbox.run(&format!("simulate {flags}")).exits(2).says(why);
    }
    sandbox.run("generate --out . --port stream --target arty-a7-100").ok().says("so this is the core alone");
    assert!(!sandbox.path("board").exists());
}
