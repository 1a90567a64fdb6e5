//! `explore`, held to designs simulated one by one.

use mandelpipe::{Cpu, Design, Format, Memory, Scene, Skip, Tiling, render};
use mandelpipe_sim::Trace;
use rayon::prelude::*;
use serde_json::Value;

use crate::support::Sandbox;

/// A part whose only limit is its DSPs.
const PART: &str =
    "family = 'xilinx7'\npart = 'x'\n[capacity]\nluts = 9999999\nffs = 9999999\nrams = 9999\ndsps = 48\n";

fn number(json: &Value, key: &str) -> u64 {
    json[key].as_u64().unwrap()
}

#[test]
fn the_winner_is_within_two_percent_of_the_true_best() {
    let sandbox = Sandbox::new();
    sandbox.write("part.toml", PART);
    let format: Format = "q4.21".parse().unwrap();
    for (size, max_iter, julia, gbps) in
        [((96, 50), 100, None, 1e6), ((200, 7), 24, Some([-0.4, 0.6]), 1e6), ((64, 64), 12, None, 0.9)]
    {
        let scene =
            Scene::builder().resolution(size).max_iter(max_iter).julia(julia).format(format).build().unwrap();
        let frame = render(&Cpu::best(), &scene, &|_| ()).unwrap();
        let shapes = (1..=16).flat_map(|units| (1..=16 / units).map(move |unroll| (units, unroll)));
        let designs = shapes.flat_map(|(units, unroll)| {
            let depths = [1, 16, 512].into_iter().flat_map(|pipe| (4..=12).map(move |n| (pipe, 1 << n)));
            depths.flat_map(move |(pipe, reorder)| {
                let design =
                    Design::builder().format(format).tiling(Tiling::Xilinx7).units(units).unroll(unroll);
                (5..=10).map(move |n| {
                    design.clone().pipe_depth(pipe).reorder_depth(reorder).bus_bits(1 << n).build().unwrap()
                })
            })
        });
        let on_each_bus = |design: Design| {
            let options = [(16, 16), (8, 16), (8, 4), (8, 32)];
            options.map(|(dwell, burst)| {
                design.to_builder().dwell_bits(dwell).burst_beats(burst).build().unwrap()
            })
        };
        let designs = designs.flat_map(on_each_bus);
        let designs = designs.flat_map(|design| {
            [Skip::None, Skip::All].map(|skip| design.to_builder().skip(skip).build().unwrap())
        });
        let usual = Design::builder().format(format).build().unwrap();
        let trace = Trace::new(&usual, &scene.job(&usual, None).unwrap(), &frame);
        trace.prepare(Skip::All, &Vec::from_iter(0..size.1));
        let cycles = |design: Design| {
            let memory = Memory::unlimited(32).limited(&design, gbps * 1e3 / 200.0);
            trace.replay(&design, scene.job(&design, None).unwrap().layout, memory).cycles
        };
        let best = designs.par_bridge().map(cycles).min().unwrap();

        let julia = julia.map(|[re, im]| format!("--julia {re},{im}")).unwrap_or_default();
        let scene =
            format!("--resolution {}x{} --max-iter {max_iter} {julia} --memory-gbps {gbps}", size.0, size.1);
        let json = sandbox.json(&format!("explore --target part.toml --margin 0 --format q4.21 {scene}"));
        let designs = json["designs"].as_array().unwrap();
        assert!(
            number(&designs[0], "cycles") as f64 <= 1.02 * best as f64,
            "{scene}: {best}, but {}",
            designs[0]
        );
        for pair in designs.windows(2) {
            assert!(number(&pair[0], "cycles") < number(&pair[1], "cycles"), "{json}");
            assert!(pair[0]["share"].as_f64().unwrap() > pair[1]["share"].as_f64().unwrap(), "{json}");
        }
        for design in designs {
            assert_eq!(number(design, "dsps"), 3 * number(design, "units") * number(design, "unroll"));
            let simulated = sandbox.json(&format!("simulate {scene} {}", design["flags"].as_str().unwrap()));
            assert_eq!(
                (&design["simulated"], number(design, "cycles")),
                (&true.into(), number(&simulated, "cycles")),
                "{design}"
            );
        }
    }
}

#[test]
fn the_original_design_is_beaten_with_its_own_dsps() {
    let sandbox = Sandbox::new();
    let original = "--units 1 --unroll 128 --schedule line --margin 0 --resolution 8x8";
    let original = sandbox.json(&format!("explore --target alveo-u250 --preset altis-2 {original}"));
    let dsps = 8 * number(&original["designs"][0], "dsps");
    let json = sandbox.json(&format!("explore --target alveo-u250 --preset altis-2 --max-dsps {dsps}"));
    let best = &json["designs"][0];
    assert!(best["simulated"] == true && number(best, "dsps") <= dsps, "{best}");
    assert!(number(best, "cycles") as f64 <= 0.55 * 8_388_608.0, "{best}");
}

#[test]
fn the_best_open_design_is_beaten_on_its_own_scene_and_part() {
    let scene = "--format q4.14 --resolution 640x480 --view -1.67,-1,1,1 --max-iter 511 --clock-mhz 120";
    let winner = |flags: &str| {
        Sandbox::new().json(&format!("explore --target arty-a7-100 --margin 0 {scene} {flags}"))["designs"][0]
            .clone()
    };
    let (best, plain) = (winner(""), winner("--skip none"));
    assert!(best["frame_seconds"].as_f64().unwrap() <= 1.0 / 2200.0, "{best}");
    assert!(best["skip"].as_str().unwrap() != "none" && plain["skip"] == "none", "{best} and {plain}");
    assert_eq!(number(&plain, "dsps"), 2 * number(&plain, "units") * number(&plain, "unroll"), "{plain}");
}

#[test]
fn only_a_short_cut_that_gains_is_chosen_and_a_third_product_where_luts_are_short() {
    let winner = |flags: &str| {
        let explore = "explore --target arty-a7-35 --format q4.14 --resolution 96x64 --max-iter 1000";
        Sandbox::new().json(&format!("{explore} {flags}"))["designs"][0].clone()
    };
    assert_eq!(winner("--julia -0.123,0.745")["skip"], "repeats");
    assert_eq!(winner("--julia 0.5,0.5")["skip"], "none");
    assert_eq!(winner("--center 0,0 --span 0.1")["skip"], "interior");
    let (roomy, cramped) =
        (winner("--units 1 --max-dsps 12"), winner("--units 1 --unroll 20 --skip none --max-luts 6600"));
    assert!(roomy["tiling"] == "xilinx7" && roomy["unroll"] == 6, "{roomy}");
    assert!(
        cramped["flags"].as_str().unwrap().contains("--tiling portable") && cramped["dsps"] == 60,
        "{cramped}"
    );
}

#[test]
fn formats_are_compared_with_f64_and_the_winner_generates() {
    let sandbox = Sandbox::new();
    let scene = "--resolution 80x60 --center -0.7453,0.1127 --span 0.01";
    let explore = format!("explore --target arty-a7-100 {scene} --format q4.14,q4.28 --format f64");
    let json = sandbox.json(&explore);
    let dwells = |format: &str| {
        sandbox.run(&format!("render {scene} --format {format} -o frame.raw")).ok();
        std::fs::read(sandbox.path("frame.raw")).unwrap()
    };
    for (found, format) in json["formats"].as_array().unwrap().iter().zip(["q4.14", "q4.28", "f64"]) {
        let changed = dwells(format).chunks(4).zip(dwells("f64").chunks(4)).filter(|(a, b)| a != b).count();
        assert_eq!(
            (&found["format"], &found["changed"]),
            (&format.into(), &(changed as f64 / 4800.0).into())
        );
    }
    assert_eq!(json["designs"][0]["format"], "q4.14");

    let json = sandbox.json(&format!("{explore} --max-changed 5 --units 2 --margin 50"));
    let best = &json["designs"][0];
    assert!(best["format"] == "q4.28" && best["units"] == 2 && number(best, "dsps") <= 120, "{json}");
    assert_eq!(sandbox.shell(&format!("${}", json["generate"].as_str().unwrap())).ok().stderr, "");
    assert!(sandbox.read("build/design.toml").contains(&format!("unroll = {}\n", best["unroll"])));
}

#[test]
fn the_winner_keeps_to_its_vendor_s_guideline_unless_there_is_a_margin() {
    let sandbox = Sandbox::new();
    let parts = sandbox.json("targets")["targets"].as_array().unwrap().clone();
    for (target, format, scarce, guideline) in [
        ("zcu104", "f32", "luts", [70, 50, 80, 80]),
        ("zcu104", "q4.14", "dsps", [70, 50, 80, 80]),
        ("de10-nano", "f32", "luts", [70, 70, 90, 80]),
        ("de10-nano", "q4.21", "dsps", [70, 70, 90, 80]),
    ] {
        let capacity = &parts.iter().find(|part| part["name"] == target).unwrap()["capacity"];
        let explore = format!(
            "explore --target {target} --format {format} --preset altis-3 --resolution 200x200 --skip none"
        );
        let percent = |json: &Value, key: &str| {
            100.0 * number(&json["designs"][0], key) as f64 / number(capacity, key) as f64
        };
        let (usual, full) = (sandbox.json(&explore), sandbox.json(&format!("{explore} --margin 0")));
        for (key, most) in ["luts", "ffs", "dsps", "rams"].into_iter().zip(guideline.map(f64::from)) {
            assert!(percent(&usual, key) <= most, "{key} of {}", usual["designs"][0]);
            assert!(
                key != scarce || (most - 10.0 < percent(&usual, key) && most < percent(&full, key)),
                "{explore}"
            );
        }
        let generate = |json: &Value| sandbox.shell(&format!("${}", json["generate"].as_str().unwrap())).ok();
        assert_eq!(generate(&usual).stderr, "");
        generate(&full).says("warning: the design may not close timing").says("'s guideline");
    }
}

#[test]
fn two_small_multipliers_share_one_of_intel_s_dsps() {
    let dsps = |format: &str| {
        let design = format!("--target de10-nano --format {format} --units 2 --unroll 5");
        Sandbox::new().json(&format!("explore {design} --resolution 8x8"))["designs"][0]["dsps"].clone()
    };
    assert_eq!(["q4.15", "q4.16"].map(dsps), [15, 30]);
}

#[test]
#[ignore = "slow: searches on frames of up to 268 million pixels"]
fn altis_s_published_times_are_beaten_on_its_own_part() {
    for (preset, published, times) in [("altis-2", 22.53e-3, 4.0), ("altis-3", 358.3e-3, 8.0)] {
        let explore =
            format!("explore --target pac-d5005 --clock-mhz 375 --memory-gbps 19.2 --preset {preset}");
        let best = &Sandbox::new().json(&explore)["designs"][0];
        assert!(best["frame_seconds"].as_f64().unwrap() * times <= published, "{best}");
    }
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads() {
    let explore = |threads| {
        Sandbox::new().json(&format!("explore --target zcu104 --resolution 90x70 --threads {threads}"))
    };
    assert_eq!(explore(1)["designs"].as_array().unwrap(), explore(5)["designs"].as_array().unwrap());
}

#[test]
fn what_cannot_be_done_is_explained() {
    let sandbox = Sandbox::new();
    let explore = |flags: &str| sandbox.run(&format!("explore --resolution 8x8 {flags}"));
    explore("").exits(2).says("--target is required");
    explore("--target arty-a7-35 --max-dsps 2").exits(2).says("f32: the smallest needs 6 DSPs of 2");
    explore("--target arty-a7-35 --margin 100").exits(2).says("from 0 to 99");
    explore("--target arty-a7-35 --dwell-bits 8").exits(2).says("--dwell-bits 8 holds at most 255");
    explore("--target pac-d5005").ok().says("uncalibrated estimate");
    sandbox.write("mine.tsv", "# mandelpipe resource measurements, version 1\n\nnonsense\n");
    explore("--target arty-a7-35 --model mine.tsv").exits(2).says("mine.tsv:3: this is not a measurement");
}

#[test]
fn dwell_bits_and_bursts_are_searched_unless_they_are_given() {
    let sandbox = Sandbox::new();
    let explore = "explore --target arty-a7-100 --format q4.14 --resolution 320x240 --max-iter 64";
    for (platform, flag, given) in
        [("--memory-gbps 0.1", "dwell-bits", 16), ("--memory-latency 5000 --bus-bits 64", "burst-beats", 16)]
    {
        let winner =
            |flags: &str| sandbox.json(&format!("{explore} {platform} {flags}"))["designs"][0].clone();
        let (free, held) = (winner(""), winner(&format!("--{flag} {given}")));
        assert!(number(&free, "cycles") < number(&held, "cycles") * 6 / 10, "{free} against {held}");
        assert_eq!(held[flag.replace('-', "_")], given);
    }
    let warns =
        |flags| sandbox.run(&format!("{explore} --units 1 {flags}")).ok().stdout.contains("up to 255");
    assert_eq!(["", "--dwell-bits 8", "--max-iter 256"].map(warns), [true, false, false]);
}

#[test]
fn a_table_with_a_third_product_that_the_circuit_lacks_is_used_with_a_warning() {
    let sandbox = Sandbox::new();
    for (dsps, is_outdated) in [(2, false), (3, true)] {
        let rows =
            format!("ECP5\tstage\tq4.14\t152\t420\t{dsps}\t0\nECP5\tdesign\tq4.14\t9000\t14000\t48\t4\n");
        let heading = "family\tblock\tformat\tluts\tffs\tdsps\trams";
        sandbox
            .write("mine.tsv", format!("# mandelpipe resource measurements, version 1\n{heading}\n{rows}"));
        let run =
            sandbox.run("explore --target ecp5-85f --format q4.14 --model mine.tsv --resolution 8x8").ok();
        assert_eq!(
            run.stderr.contains("mine.tsv: its q4.14 stage has three products"),
            is_outdated,
            "{run:?}"
        );
    }
}

#[test]
fn a_table_of_one_format_can_be_made_and_serves_for_that_alone() {
    let sandbox = Sandbox::new();
    sandbox.run("calibrate --target de10-nano --formats q4.8 --designs 0 --model mine.tsv").ok();
    assert_eq!(sandbox.read("mine.tsv").lines().filter(|row| row.starts_with("Cyclone V")).count(), 2);
    let explore =
        "explore --target de10-nano --model mine.tsv --resolution 8x8 --units 1 --unroll 2 --format";
    assert_eq!(sandbox.json(&format!("{explore} q4.8"))["designs"][0]["dsps"], 3);
    sandbox
        .run(&format!("{explore} q4.8,f32"))
        .exits(2)
        .says("mine.tsv: there is no stage in f32 for Cyclone V");
}

/// A table in which a Quartus build corrects the Agilex 7's estimates.
fn with_a_corrected_table() -> Sandbox {
    let sandbox = Sandbox::new();
    let design = "--target de10-agilex --format q4.21 --units 2 --unroll 4";
    sandbox
        .shell(&format!(
            "$mandelpipe synth --from $tests/vendor/reports/de10-agilex {design} --model mine.tsv"
        ))
        .ok();
    sandbox
}

const AS_BUILT: &str =
    "explore --format q4.21 --units 2 --unroll 4 --resolution 8x8 --model mine.tsv --target";

#[test]
fn a_vendors_build_calibrates_its_own_family() {
    let sandbox = with_a_corrected_table();
    for (target, is_calibrated) in [("de10-agilex", true), ("pac-d5005", false)] {
        let text = sandbox.run(&format!("{AS_BUILT} {target} --report page.html")).ok().stdout;
        for text in [text, sandbox.read("page.html")] {
            assert_eq!(text.to_lowercase().contains("uncalibrated"), !is_calibrated, "{text}");
            assert_eq!(text.contains("vendor's counts"), is_calibrated, "{text}");
        }
        assert_eq!(sandbox.json(&format!("{AS_BUILT} {target}"))["calibrated"], is_calibrated);
    }
}

#[test]
fn calibrating_replaces_only_the_rows_that_it_measures() {
    let sandbox = with_a_corrected_table();
    let rows = |start: &str| -> Vec<_> {
        sandbox.read("mine.tsv").lines().filter(|row| row.starts_with(start)).map(String::from).collect()
    };
    let designs = || sandbox.json(&format!("{AS_BUILT} de10-agilex"))["designs"][0].clone();
    let (vendors, others, before) = (rows("Agilex 7\tvendor"), rows("ECP5").len(), designs());
    sandbox.shell(r"sed -i '/^Cyclone V\tstage\tq4.8\t/s/\t[0-9.]*\t0$/\t77\t0/' mine.tsv").ok();
    assert!(vendors.len() == 1 && sandbox.read("mine.tsv").contains("\t77\t0\n"));

    let calibrate = "calibrate --target de10-agilex --formats q4.8 --designs 0 --model";
    sandbox.run(&format!("{calibrate} mine.tsv")).ok();
    assert_eq!((rows("Agilex 7\tvendor"), rows("ECP5").len()), (vendors, others));
    assert!(matches!(&rows("Cyclone V\tstage\tq4.8\t")[..], [row] if !row.ends_with("\t77\t0")));
    assert_eq!(number(&designs(), "dsps"), number(&before, "dsps"));

    sandbox.write("notes.tsv", "not a table\n");
    sandbox.run(&format!("{calibrate} notes.tsv")).exits(2).says("notes.tsv:1: expected");
    assert_eq!(sandbox.read("notes.tsv"), "not a table\n");
}
