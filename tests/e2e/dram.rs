//! `--memory`: the DRAM's model beside LiteDRAM and the testbench, its files, and the advice that rests on it.

use mandelpipe::{Design, Dram, Format, Frame, Job, Layout, replay};
use rayon::prelude::*;
use serde_json::Value;

use crate::bench::LIKE_ALTIS;
use crate::support::{Sandbox, number, root};

/// A scene whose pixels take one lap each, on a design that is quick to build.
const QUICK: &str = "--format q4.8 --unroll 4 --max-iter 4 --clock-mhz 100";

fn cycles(json: &Value) -> u64 {
    json["cycles"].as_u64().unwrap()
}

/// The cycles that a frame takes behind LiteDRAM, whose pixels must be `render`'s, and those that the model gives.
fn beside_litedram(memory: &str, design: &str, scene: &str) -> [u64; 2] {
    let (sandbox, mhz) = (Sandbox::new(), if memory == "ddr4-2400" { 300 } else { 100 });
    let flags = format!("{design} {scene}");
    let writes = sandbox.json(&format!("generate --out . {flags}"))["writes"].as_array().unwrap().clone();
    let model = sandbox.json(&format!("simulate {flags} --memory {memory} --clock-mhz {mhz} -o frame.raw"));
    assert_eq!(model["bottleneck"], "memory", "{flags}");
    sandbox.shell(&format!("PYTHONDONTWRITEBYTECODE=1 python3 $tests/python/litedram_rig.py {memory}")).ok();

    let register =
        |address: u32| writes.iter().find(|write| write[0] == address).unwrap()[1].as_u64().unwrap() as usize;
    let ([stride, width, height], base) = ([0x18, 0x1c, 0x20].map(register), 0x4000_0000);
    let pairs: String = writes.iter().map(|write| format!("{} {} ", write[0], write[1])).collect();
    let run = sandbox.shell(&format!("echo {pairs} 16 {base} | rig/run {} dram.bin", stride * height)).ok();
    let [dram, frame] = ["dram.bin", "frame.raw"].map(|name| std::fs::read(sandbox.path(name)).unwrap());
    let toml = sandbox.read("design.toml");
    let bytes = [1, 2, 4].into_iter().find(|n| toml.contains(&format!("dwell-bits = {}\n", 8 * n))).unwrap();
    let written = dram.chunks(stride).take(height).flat_map(|row| row.chunks(bytes).take(width));
    let expected = frame.chunks(frame.len() / (width * height));
    assert!(written.map(|dwell| dwell[0]).eq(expected.map(|dwell| dwell[0])), "{flags}: the pixels differ");
    [run.stdout.trim().parse().unwrap(), cycles(&model)]
}

/// The model was worked out from LiteDRAM's source and corrected against it on six other designs.
#[test]
#[ignore = "slow: builds ten designs with LiteDRAM"]
fn the_model_is_within_3_percent_of_litedram() {
    let cases = [
        (
            "sdram-100",
            "--units 1 --unroll 8 --dwell-bits 32 --bus-bits 64",
            "--resolution 320x240 --max-iter 16",
        ),
        (
            "sdram-100",
            "--units 3 --unroll 4 --bus-bits 32 --burst-beats 5",
            "--resolution 640x150 --span 3 --max-iter 12",
        ),
        (
            "sdram-100",
            "--units 6 --unroll 4 --dwell-bits 8 --bus-bits 256 --partition block",
            "--resolution 1024x192 --span 3 --max-iter 8",
        ),
        (
            "sdram-100",
            "--units 2 --unroll 8 --bus-bits 64 --burst-beats 64",
            "--resolution 333x301 --julia -0.4,0.6 --max-iter 16",
        ),
        (
            "ddr3-800",
            "--units 12 --unroll 4 --dwell-bits 32 --bus-bits 256 --burst-beats 8",
            "--resolution 800x300 --span 3 --max-iter 8",
        ),
        (
            "ddr3-800",
            "--units 7 --unroll 4 --dwell-bits 32 --bus-bits 64 --burst-beats 3",
            "--resolution 1440x84 --max-iter 4",
        ),
        (
            "ddr3-800",
            "--units 10 --unroll 4 --dwell-bits 32 --bus-bits 128 --burst-beats 32 --partition block",
            "--resolution 1280x180 --span 3.2 --julia -0.8,0.156 --max-iter 8",
        ),
        (
            "ddr3-800",
            "--units 5 --unroll 2 --bus-bits 128 --burst-beats 1",
            "--resolution 701x200 --span 3 --stride 16384 --max-iter 6",
        ),
        (
            "ddr4-2400",
            "--units 20 --unroll 2 --dwell-bits 32 --bus-bits 1024 --burst-beats 4",
            "--resolution 1920x200 --span 3 --max-iter 2",
        ),
        (
            "ddr4-2400",
            "--units 8 --unroll 2 --dwell-bits 32 --bus-bits 256 --burst-beats 6",
            "--resolution 4000x64 --max-iter 2",
        ),
    ];
    let row = |(memory, design, scene)| {
        let [real, model] = beside_litedram(memory, &format!("--format q4.14 {design}"), scene);
        let error = 100.0 * (model as f64 / real as f64 - 1.0);
        (error, format!("| `{memory}` | `{design} {scene}` | {real} | {model} | {error:+.1}% |\n"))
    };
    let (errors, rows): (Vec<_>, Vec<_>) = cases.into_par_iter().map(row).unzip();
    let table = format!(
        "| Memory | Design and scene | LiteDRAM | Model | Error |\n{}|\n{}",
        "| --- ".repeat(5),
        rows.concat()
    );
    crate::docs::is_current("docs/measurements.md", "litedram", &table);
    assert!(errors.iter().all(|error| error.abs() < 3.0), "{table}");
}

#[test]
fn the_testbench_takes_the_models_cycles_on_each_memory() {
    let sandbox = Sandbox::new();
    sandbox.write("shared.toml", "base = 'ddr3-800'\nothers-percent = 40\nothers-clocks = 25");
    let design = "--format q4.8 --units 3 --unroll 2 --max-iter 2 --dwell-bits 32 --bus-bits 64 --burst-beats 5 --counters";
    let mut seen = Vec::new();
    for memory in [
        "sdram-100 --clock-mhz 100",
        "ddr3-800 --clock-mhz 433",
        "ddr4-2400 --memory-latency 400",
        "shared.toml",
    ] {
        let json = sandbox
            .json(&format!("verify {design} --resolution 701x24 --simulator verilator --memory {memory}"));
        assert_eq!(number(&json["rtl_cycles"]), number(&json["sim_cycles"]), "{memory}");
        assert!(!seen.contains(&json["rtl_cycles"]), "{memory}");
        seen.push(json["rtl_cycles"].clone());
    }
}

/// One unit's frame of 32-bit zeros, with a word on every clock if the memory takes it.
fn one_unit(text: &str, width: u32, stride: u32) -> u64 {
    let sandbox = Sandbox::new();
    sandbox.write("dram.toml", format!("base = 'sdram-100'\nword-bits = 32\n{text}"));
    let design =
        Design::builder().format(Format::fixed(8)).units(1).dwell_bits(32).bus_bits(32).build().unwrap();
    let mut job = Job::default();
    (job.width, job.height, job.layout) = (width, 1000, Layout { base: 0, stride });
    let memory = Dram::load(sandbox.path("dram.toml")).unwrap().memory(&design, 100.0);
    replay(&design, &job, memory, &Frame::new(width, 1000, 0).unwrap()).cycles
}

#[test]
fn rows_refresh_and_other_masters_cost_what_their_figures_say() {
    let (calm, near) = ("trefi-ns = 1e6\n", |cycles: u64, due: f64| (cycles as f64 / due - 1.0).abs() < 0.01);
    // Each row of 64 words lies in another row of the same bank: 4 clocks to recover, 2 to close and 2 to open.
    let conflicts = one_unit(calm, 64, 4096);
    assert!(near(conflicts, 1000.0 * 72.0), "{conflicts}");
    let slower = one_unit(&format!("{calm}trp-ns = 100"), 64, 4096);
    assert!(near(slower, 1000.0 * 80.0), "{slower}");
    // A refresh takes 2 + 100 + 7 clocks in every 500, and a row's opening comes 3 after it.
    let refreshed = one_unit("trfc-ns = 1000\ntrefi-ns = 5000", 64, 4096);
    assert!(refreshed as f64 > conflicts as f64 / (1.0 - 109.0 / 500.0), "{refreshed}");
    assert!((refreshed as f64) < conflicts as f64 / (1.0 - 120.0 / 500.0), "{refreshed}");
    // Together they leave 28% of the time, however their turns fall.
    for turn in [200, 2000] {
        let both = format!("trfc-ns = 1000\ntrefi-ns = 5000\nothers-percent = 50\nothers-clocks = {turn}");
        let slowdown = one_unit(&both, 64, 4096) as f64 / conflicts as f64;
        assert!((3.4..3.9).contains(&slowdown), "{turn}: {slowdown}");
    }
    let shared = one_unit(&format!("{calm}others-percent = 50\nothers-clocks = 2000"), 64, 4096);
    assert!((1.97..2.03).contains(&(shared as f64 / conflicts as f64)), "{shared}");
}

#[test]
fn turns_that_fall_in_idle_time_cost_nothing() {
    let sandbox = Sandbox::new();
    let frame = |text: &str| {
        sandbox.write("dram.toml", format!("base = 'ddr3-800'\n{text}"));
        // Each burst takes over 200 refreshes' time to calculate.
        let scene = "--skip none --center -0.1,0 --span 0.1 --resolution 128x16 --max-iter 10000";
        cycles(&sandbox.json(&format!("simulate --memory dram.toml --clock-mhz 100 {scene}")))
    };
    let alone = frame("");
    for (percent, turn) in [(30, 64), (90, 64), (50, 1), (50, 5000)] {
        let shared = frame(&format!("others-percent = {percent}\nothers-clocks = {turn}"));
        // At worst the last bursts wait for a turn, and then have only their share.
        assert!((alone..alone + turn + 2000).contains(&shared), "{percent}%: {shared} against {alone}");
    }
}

#[test]
fn the_verdict_finds_bursts_a_bus_and_a_row_order_that_suit_the_dram() {
    let sandbox = Sandbox::new();
    let cases = [
        (
            "ddr3-800",
            "--units 8 --dwell-bits 8 --bus-bits 128 --burst-beats 1 --resolution 2048x64",
            "--burst-beats",
        ),
        (
            "sdram-100",
            "--units 1 --dwell-bits 8 --bus-bits 32 --burst-beats 256 --resolution 512x64 --clock-mhz 400",
            "--bus-bits",
        ),
        (
            "ddr3-800",
            "--units 32 --dwell-bits 8 --bus-bits 128 --partition block --resolution 64x2048 --view -2,-1,1,1",
            "--partition interleaved",
        ),
    ];
    for (memory, flags, change) in cases {
        let command = format!("simulate {QUICK} --memory {memory} {flags}");
        let before = sandbox.json(&command);
        let advice = before["advice"].as_str().unwrap();
        assert!(before["bottleneck"] == "memory" && advice.contains(change), "{before}");
        let after = cycles(&sandbox.json(&format!("{command} {advice}")));
        assert!(after == before["advice_cycles"] && after < cycles(&before) * 9 / 10, "{after}: {before}");
    }
}

#[test]
fn the_search_beats_what_it_finds_with_only_a_rate() {
    let sandbox = Sandbox::new();
    let scene = "--format q4.8 --max-iter 4 --dwell-bits 32 --resolution 1024x64 --clock-mhz 100";
    let winner = |memory: &str| {
        let found =
            sandbox.json(&format!("explore {scene} --target ecp5-85f --unroll 4 --max-dsps 100 {memory}"));
        let flags = found["designs"][0]["flags"].as_str().unwrap();
        (
            cycles(&found["designs"][0]),
            cycles(&sandbox.json(&format!("simulate {scene} {flags} --memory ddr3-800"))),
        )
    };
    let ((promised, real), (_, naive)) = (winner("--memory ddr3-800"), winner("--memory-gbps 1.6"));
    assert!(promised == real && real < naive * 9 / 10, "{promised}, {real}, {naive}");
}

#[test]
fn the_search_takes_blocks_of_rows_where_they_spare_the_dram() {
    // Rows that follow each other mostly share a bank, and rows 24 apart never do.
    let sandbox = Sandbox::new();
    sandbox
        .write("wide.toml", "base = 'sdram-100'\nbanks = 2\nrow-bytes = 256\nword-bits = 32\ntrp-ns = 200");
    let flags = "--format q4.8 --max-iter 4 --dwell-bits 32 --resolution 136x48 --clock-mhz 400 --target ecp5-85f \
                 --units 2 --unroll 4 --bus-bits 32 --burst-beats 4 --memory wide.toml";
    let best = |more: &str| sandbox.json(&format!("explore {flags} {more}"))["designs"][0].clone();
    let (free, held) = (best(""), best("--partition interleaved"));
    assert!(free["flags"].as_str().unwrap().contains("--partition block"), "{free}");
    assert!(cycles(&free) < cycles(&held) * 9 / 10, "{free} against {held}");
}

#[test]
fn a_memory_file_means_the_same_however_it_was_saved_or_named() {
    let sandbox = Sandbox::new();
    let text = std::fs::read_to_string(root().join("host/data/memories/ddr3-800.toml")).unwrap();
    sandbox.write("plain.toml", &text);
    sandbox.write(
        "windows.toml",
        format!("\u{feff}{}", text.replace('\n', "\r\n").replace("row-bytes", "Row_Bytes")),
    );
    sandbox.write(
        "board/short.toml",
        "base = \"DDR3-800\"\nbanks = 0x8\nothers-percent = -0.0\nrow-bytes = 2_048",
    );
    sandbox.write("board/config.toml", "memory = 'short.toml'");
    let run =
        |flags: &str| sandbox.json(&format!("simulate {QUICK} --units 16 --resolution 1000x40 {flags}"));
    let built_in = run("--memory ddr3-800");
    for flags in ["--memory plain.toml", "--memory windows.toml", "--config board/config.toml"] {
        assert_eq!(cycles(&run(flags)), cycles(&built_in), "{flags}");
    }
    assert!(number(&built_in["memory"]["rows_opened"]) > 39.0 && built_in["memory"]["peak_gbps"] == 1.6);
    let plain = run("--config board/config.toml --memory-gbps 1.6");
    assert!(plain["memory"].is_null() && cycles(&plain) < cycles(&built_in));
}

#[test]
fn bench_times_the_design_on_the_dram() {
    let (sandbox, frame) = (Sandbox::new(), "--resolution 256x256 --memory ddr4-2400");
    let simulated = sandbox.json(&format!(
        "simulate --preset altis-1 --units 32 --unroll 32 --schedule line {LIKE_ALTIS} {frame}"
    ));
    assert_eq!(cycles(&sandbox.json(&format!("bench --size 1 {frame}"))), cycles(&simulated));
}

#[test]
fn a_bad_memory_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    let files = [
        ("", "bad.toml: it lacks controller-mhz, phases,"),
        ("base = 'ddr5'", "bad.toml:1: base = 'ddr5': expected one of: sdram-100, ddr3-800, ddr4-2400"),
        ("base = 'ddr3-800'\nbank = 4", "bad.toml:2: unknown key `bank`; the nearest is `banks`"),
        ("base = 'ddr3-800'\nbanks = 6", "bad.toml:2: banks = 6: expected a power of two from 1 to 64"),
        ("base = 'ddr3-800'\nbanks = 4\nBanks = 4", "bad.toml:3: Banks is set twice"),
        ("base = 'ddr3-800'\ntrp-ns = nan", "trp-ns = nan: expected a number from 1 to 1000"),
        ("base = 'ddr3-800'\ntrp-ns = [1]", "trp-ns = [1]: expected a number"),
        ("base = 'ddr3-800'\ntrefi-ns = 7.8", "trefi-ns = 7.8: expected a number from 100 to"),
        ("base = 'ddr3-800'\nothers-clocks = 1.000", "expected a whole number"),
        ("base = 'ddr3-800'\ntrp-ns = 13,1", "bad.toml:2: "),
        ("base = 'ddr3-800'\ntrfc-ns = 8000", "of the time, and may take 95.0%"),
        (
            "base = 'ddr3-800'\nothers-percent = 70\nothers-clocks = 1",
            "take 100.0%, and not others-percent = 70",
        ),
        (
            "base = 'ddr3-800'\nothers-percent = 41\nothers-clocks = 1",
            "take 50.0%, and not others-percent = 41",
        ),
        ("version = 2", "this mandelpipe reads version 1"),
    ];
    for (text, message) in files {
        sandbox.write("bad.toml", text);
        sandbox.run("simulate --memory bad.toml").exits(2).says(message);
    }
    for command in ["simulate", "verify", "explore --target ecp5-85f", "bench"] {
        let run = |flags: &str| sandbox.run(&format!("{command} --resolution 8x8 --memory {flags}"));
        run("ddr3").exits(2).says("--memory ddr3: expected a .toml file or one of: sdram-100,");
        run("ddr3-800 --memory-gbps 1").exits(2).says("--memory can't be given with --memory-gbps");
        run("ddr3-800 --port stream").exits(2).says("--port stream has none");
        run("absent.toml").exits(3).says("can't read absent.toml");
    }
}

#[test]
fn a_failure_on_a_dram_is_repeated_on_it() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out . --format q4.14 --units 1 --unroll 1").ok();
    sandbox.edit("rtl/mandelpipe_iteration.v", "rr - ii", "rr + ii");
    let run = sandbox
        .run("verify --rtl . --simulator icarus --resolution 6x4 --max-iter 9 --memory sdram-100 --json");
    let command = run.exits(1).json()["shrunk"]["command"].as_str().unwrap().to_string();
    assert!(
        command.contains("--clock-mhz 200 --memory sdram-100") && !command.contains("latency"),
        "{command}"
    );
}
