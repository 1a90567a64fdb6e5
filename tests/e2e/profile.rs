//! Where the clocks go: the stall counters in the Verilog, and the simulator's trace.

use std::collections::{BTreeMap, BTreeSet};

use mandelpipe::{Activity, Design, FramePort, Layout, Memory, Scene};
use mandelpipe_sim::{Profile, Trace};
use proptest::prelude::*;
use serde_json::Value;

use crate::strategies::{self, holds};
use crate::support::{Sandbox, number};

/// Every stage is both starved and blocked at times.
const STALLING: &str = "--format q4.8 --units 3 --unroll 2 --reorder-depth 16 --bus-bits 32 --burst-beats 2 \
                        --resolution 40x12 --max-iter 20 --memory-gbps 0.05";

#[test]
fn the_counters_give_the_table_that_simulate_does() {
    let sandbox = Sandbox::new();
    for port in ["--port memory", "--port stream --row-buffer 8", "--dies 3"] {
        let simulated = sandbox.json(&format!("simulate {STALLING} {port}"))["stages"].clone();
        let counted = sandbox.json(&format!("verify {STALLING} {port} --counters --simulator icarus"));
        assert_eq!(counted["stages"], simulated, "{port}");
        assert!(
            simulated.as_object().unwrap().values().all(|stage| number(&stage["blocked"]) > 0.0),
            "{simulated}"
        );
    }
    let verify = format!("verify {STALLING} --simulator builtin");
    sandbox.run(&format!("{verify} --counters")).ok().says("Counters  Cycles, all units");
    assert!(sandbox.json(&verify)["stages"].is_null());
}

#[test]
fn verify_finds_a_counter_that_miscounts() {
    let (design, scene) = STALLING.split_at(STALLING.find("--resolution").unwrap());
    let faults = [
        ("counters", "beat_valid & ~beat_ready", "beat_valid", "BUS_BLOCKED reads"),
        ("unit", "~writeback_in_ready", "writeback_in_ready", "WRITEBACK_BLOCKED reads"),
        ("adder_of_3x1", "in2_calculate_busy}", "in0_calculate_busy}", "CALCULATE_BUSY reads"),
    ];
    for (module, old, new, message) in faults {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("generate --out . --counters {design}")).ok();
        sandbox.edit(&format!("rtl/mandelpipe_{module}.v"), old, new);
        sandbox.run(&format!("verify --rtl . --simulator icarus {scene}")).exits(1).says(message);
    }
}

#[test]
fn the_suite_reaches_every_bit_of_the_counters() {
    let verify = "verify --format q4.8 --units 2 --unroll 1 --counters --simulator verilator";
    let json = Sandbox::new().json(&format!("{verify} --case counters --case registers --case stopping"));
    let missed = json["coverage"]["kinds"].to_string();
    assert!(
        missed.contains("missed") && !missed.contains("_BLOCKED") && !missed.contains("_BUSY"),
        "{missed}"
    );
}

#[test]
fn awcache_and_awprot_reach_the_port_and_are_stored() {
    let sandbox = Sandbox::new();
    sandbox
        .run("generate --out . --format q4.8 --units 1 --unroll 1 --awcache 0b1011 --awprot 0b010 --counters")
        .ok();
    let probe = "module probe; mandelpipe core (); initial #1 $display(\"%b %b\", core.m_axi_awcache, core.m_axi_awprot); endmodule";
    sandbox.write("probe.v", probe);
    sandbox.shell("iverilog -s probe -o run probe.v rtl/*.v && vvp -n run").ok().says("1011 010");
    sandbox.shell("$mandelpipe generate --config design.toml --out again && diff -r rtl again/rtl").ok();
    sandbox.run("verify --rtl . --simulator icarus --resolution 4x2 --max-iter 3").ok().says("with counters");
    sandbox.run("verify --rtl . --counters=false").exits(2).says("--counters");
    let refusals = [
        ("--awcache 0b1100", "AXI4 doesn't reserve"),
        ("--awcache 0011", "its bits after 0b"),
        ("--awprot 8", "from 0 to 7"),
        ("--awprot 2 --port stream", "a stream has no addresses"),
    ];
    for (flags, message) in refusals {
        sandbox.run(&format!("generate --out refused {flags}")).exits(2).says(message);
    }
}

fn profile(
    design: &Design,
    (scene, layout): &(Scene, Layout),
    memory: Memory,
    windows: u32,
) -> (Profile, mandelpipe::Report) {
    let job = scene.job(design, Some(*layout)).unwrap();
    let frame = mandelpipe::render(&mandelpipe::Cpu::best(), scene, &|_| ()).unwrap();
    let report = mandelpipe::replay(design, &job, memory, &frame);
    let mut profile = Profile::new(report.cycles, windows, 4);
    Trace::new(design, &job, &frame).record(design, memory, &mut profile);
    (profile, report)
}

#[test]
fn a_profile_adds_up_to_the_report_in_windows_of_any_length() {
    let designs = (strategies::design(5, 4), any::<bool>()).prop_map(|(design, streams)| {
        let stream = design.to_builder().port(FramePort::Stream).partition(None).build();
        stream.ok().filter(|_| streams).unwrap_or(design)
    });
    let cases = designs.prop_flat_map(|design| {
        (strategies::job(&design, (40, 12)), strategies::memory(&design), Just(design))
    });
    holds(7, 100, cases, |(job, memory, design)| {
        // With a window for each clock, the peaks can be seen too.
        let ((fine, report), (coarse, _)) =
            (profile(&design, &job, memory, u32::MAX), profile(&design, &job, memory, 9));
        let joined = |clocks: &[Activity]| -> Vec<Activity> {
            clocks.chunks(coarse.window as usize).map(|some| some.iter().copied().sum()).collect()
        };
        prop_assert_eq!(fine.bus.iter().copied().sum::<Activity>(), report.bus);
        prop_assert_eq!(&joined(&fine.bus), &coarse.bus);
        for ((fine, coarse_unit), unit) in fine.units.iter().zip(&coarse.units).zip(&report.units) {
            let sums = fine.stages.each_ref().map(|stage| stage.iter().copied().sum::<Activity>());
            prop_assert_eq!(sums, [unit.submit, unit.calculate, unit.writeback]);
            prop_assert_eq!(&fine.stages.each_ref().map(|stage| joined(stage)), &coarse_unit.stages);
            let peaks = fine.fills.each_ref().map(|fill| *fill.iter().max().unwrap() as u32);
            prop_assert_eq!(&peaks[..3], [unit.points_peak, unit.reorder_peak, unit.dwells_peak]);
            let sums = |fill: &Vec<u64>| {
                Vec::from_iter(fill.chunks(coarse.window as usize).map(|some| some.iter().sum::<u64>()))
            };
            prop_assert_eq!(&fine.fills.each_ref().map(sums), &coarse_unit.fills);
            prop_assert!(fine.rows.len() <= 4 && fine.fills[3].last() == Some(&0));
        }
        Ok(())
    });
}

/// Holds a trace to the Trace Event format, and gives each counter's mean over the frame, by process, name and series.
fn checked(trace: &Value) -> BTreeMap<(String, String, String), f64> {
    let (events, mut names) = (trace["traceEvents"].as_array().unwrap(), BTreeMap::new());
    assert!(["ms", "ns"].contains(&trace["displayTimeUnit"].as_str().unwrap()));
    let microseconds =
        trace["otherData"]["cycles"].as_f64().unwrap() / trace["otherData"]["clock_mhz"].as_f64().unwrap();
    let (mut threads, mut ends, mut last, mut means) =
        (BTreeSet::new(), BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    for event in events {
        let (pid, name, args) =
            (event["pid"].as_u64().unwrap(), event["name"].as_str().unwrap(), &event["args"]);
        let time = || event["ts"].as_f64().filter(|ts| (0.0..microseconds + 0.001).contains(ts)).unwrap();
        match (event["ph"].as_str().unwrap(), name) {
            ("M", "process_name") => assert!(names.insert(pid, args["name"].as_str().unwrap()).is_none()),
            ("M", "process_sort_index") => assert!(args["sort_index"].is_i64()),
            ("M", "thread_name") => {
                assert!(args["name"].is_string() && threads.insert(event["tid"].as_u64().unwrap()))
            }
            ("X", _) => {
                // A thread's slices must nest, and ours only follow each other.
                let (tid, length) = (event["tid"].as_u64().unwrap(), event["dur"].as_f64().unwrap());
                let before = ends.insert(tid, time() + length).unwrap_or(0.0);
                assert!(threads.contains(&tid) && length >= 0.0 && before < time() + 1e-4, "{event}");
            }
            ("C", _) => {
                for (series, value) in args.as_object().unwrap() {
                    let key = (names[&pid].to_string(), name.to_string(), series.clone());
                    let (since, held) =
                        last.insert(key.clone(), (time(), value.as_f64().unwrap())).unwrap_or_default();
                    assert!(since <= time(), "{event}");
                    *means.entry(key).or_default() += held * (time() - since) / microseconds;
                }
            }
            _ => panic!("{event}"),
        }
    }
    means
}

#[test]
fn the_trace_is_sound_and_its_tracks_average_to_the_table() {
    let sandbox = Sandbox::new();
    let json = sandbox.json(&format!("simulate {STALLING} --trace trace.json"));
    let text = sandbox.read("trace.json");
    let means = checked(&serde_json::from_str(&text).unwrap());
    for (number, (stage, clocks)) in (1..).zip(json["stages"].as_object().unwrap()) {
        let all: f64 = clocks.as_object().unwrap().values().map(|part| part.as_f64().unwrap()).sum();
        for (state, part) in clocks.as_object().unwrap() {
            let mean = means[&("all units".into(), format!("{number} {stage}"), format!("{state} %"))];
            assert!((mean - 100.0 * part.as_f64().unwrap() / all).abs() < 0.01, "{stage} {state}: {mean}");
        }
    }
    for pipe in ["points", "reorder", "dwells", "beats"] {
        assert!(means[&("unit 2".into(), "fill".into(), pipe.into())] > 0.0, "{pipe}");
    }
    assert_eq!(text.matches("\"row 11\"").count(), 3);
    sandbox.run("simulate --trace trace.txt").exits(2).says("--trace trace.txt");
}

#[test]
fn the_trace_stays_under_5_mb_for_any_frame() {
    let sandbox = Sandbox::new();
    let frames = [
        "--units 8 --resolution 40x20000",
        "--units 256 --resolution 100x8192",
        "--units 9 --resolution 1x1",
    ];
    for flags in frames {
        sandbox
            .run(&format!("simulate --format q4.14 --view -2,-1,1,1 --max-iter 30 --memory-gbps 0.2 {flags} --trace t.json"))
            .ok();
        let text = sandbox.read("t.json");
        assert!(
            !checked(&serde_json::from_str(&text).unwrap()).is_empty() && text.len() < 5_000_000,
            "{}",
            text.len()
        );
    }
}
