//! The commands as a program calls them.

use std::path::PathBuf;
use std::sync::Mutex;

use mandelpipe::command::{
    BackendKind, BenchRequest, CalibrateRequest, Event, ExploreRequest, GenerateRequest, RenderRequest,
    SimulateRequest, SynthRequest, TargetChoice, VerifyRequest, targets,
};
use mandelpipe::{
    Crop, Error, Format, Operators, Preset, Scene, SceneBuilder, Schedule, Setting, Simulator, Tiling,
};
use serde_json::Value;

use crate::support::Sandbox;

fn small() -> SceneBuilder {
    Scene::builder().resolution((24, 16))
}

#[track_caller]
fn assert_no_flag(text: &str) {
    let is_flag = |word: &str| word.starts_with("--") || word == "-o";
    assert!(!text.split([' ', '`', '"', '(']).any(is_flag), "{text}");
}

/// Runs a request with some of its fields set, and gives the result and the warnings and notes.
macro_rules! run {
    ($request:expr $(, $($field:ident).+ = $value:expr)*) => {{
        let (mut request, said) = ($request, Mutex::new(Vec::new()));
        $(request.$($field).+ = $value.into();)*
        let result = request.run(&|event| {
            if let Event::Warning(text) | Event::Note(text) = event {
                said.lock().unwrap().push(text.to_string());
            }
        });
        (result, said.into_inner().unwrap())
    }};
}

/// Each request is refused, for the setting before it.
macro_rules! refused {
    ($request:expr; $($setting:ident: $($($field:ident).+ = $value:expr),+;)*) => {$(
        let error = run!($request $(, $($field).+ = $value)+).0.unwrap_err();
        assert!(matches!(error, Error::Input(_)), "{error}");
        assert_eq!(error.setting(), Some(Setting::$setting), "{error}");
        assert_no_flag(&error.to_string());
    )*};
}

#[test]
fn errors_tell_the_setting_at_fault_and_name_no_flag() {
    let sandbox = Sandbox::new();
    let (path, target) = (|name: &str| sandbox.path(name), |name: &str| Some(name.into()));
    sandbox.write("taken/README.md", "mine");
    sandbox.run("generate --out made --units 1 --unroll 1").ok();
    refused! { RenderRequest::default();
        Resolution: scene = small().resolution((0, 1));
        MaxIter: scene = small().max_iter(u32::MAX);
        Crop: scene = small().crop(Crop { x: 30, y: 0, width: 1, height: 1 });
        Span: scene = small().span(-1.0);
        View: scene = small().view([0.0; 4]).span(1.0);
        View: scene = small().view([0.0; 4]);
        Center: scene = small().span(1e-30).format(Format::F32);
        Center: scene = small().span(1e-12).format(Format::fixed(8));
        Preset: scene = small().preset(Preset::Starpu).resolution((1, 9)).format(Format::fixed(8));
        Julia: scene = small().julia([f64::NAN, 0.0]);
        Radius: scene = small().radius(9.0).format(Format::fixed(8));
        Output: output.files = [path("a.jpg")];
        Output: output.files = [path("a.pgm")], scene = small().max_iter(70_000);
        Compare: compare = true;
        Slices: options.slices = 2;
        Slices: options.slices = 0, backend = BackendKind::Hybrid;
        Subdivide: options.subdivide = true, backend = BackendKind::Hybrid;
    }
    refused! { SimulateRequest::default();
        Units: design.units = 0;
        BurstBeats: design.burst_beats = 256, design.bus_bits = 1024;
        MaxIter: design.schedule = Schedule::Line;
        MaxIter: design.dwell_bits = 8;
        AddrBits: design.addr_bits = 16;
        Target: design.target = target("nothing");
        Base: layout.base = 1;
        Stride: layout.stride = 16;
        Report: report = path("a.txt");
        ClockMhz: platform.clock_mhz = f64::NAN;
        MemoryGbps: platform.memory_gbps = 0.0;
        Memory: platform.memory = mandelpipe::Dram::load("ddr3-800").unwrap(), platform.memory_gbps = 1.0;
        Trace: trace = path("a.txt");
        Awcache: design.awcache = 0b1100u32;
        MemoryLatency: platform.memory_latency = u32::MAX;
        Baud: platform.baud = 0;
    }
    refused! { GenerateRequest::new(path("out"));
        Out: out = path("taken");
        ClockMhz: design.target = target("arty-a7-35"), clock_mhz = 1.0;
        ClockMhz: design.target = target("zcu104"), clock_mhz = 0.0;
        Baud: design.target = target("arty-a7-35"), clock_mhz = 20.0, baud = 12_000_000;
    }
    refused! { VerifyRequest::default();
        Rtl: rtl = path("taken");
        Rtl: rtl = PathBuf::new();
        Rtl: rtl = path("made"), simulator = Simulator::Builtin;
        Units: rtl = path("made"), design.units = 2;
        Format: rtl = path("made"), scene = small().format(Format::F64);
        Random: random = 0;
        Jobs: jobs = 0u32;
        Shard: shard = (3, 2);
        Case: cases = [String::from("none")];
        Output: shard = (1, 2), output.files = [path("a.png")];
        Suite: suite = true, serial = String::new();
        Vcd: random = 2, vcd = path("a.vcd");
        Junit: scene = small(), junit = path("a.v");
        StallSeed: serial = String::new(), stall_seed = 1;
    }
    refused! { SynthRequest::default();
        Route: route = true, design.target = target("zcu104");
        Out: route = true, out = path("out");
        Seed: seed = u32::MAX;
        Out: out = PathBuf::new();
        ClockMhz: clock_mhz = f64::NAN;
    }
    refused! { ExploreRequest::default();
        Target: scene = small();
        Target: scene = small().format(Format::fixed(8)), design.target = target("zcu104"), max_changed = 0.0;
        Tiling: design.target = target("zcu104"), design.tiling = Tiling::Intel;
        Operators: design.target = target("zcu104"), design.operators = Operators::Hard;
        Dies: design.target = target("zcu104"), design.dies = 2u32;
        Margin: margin = 100.0;
        MaxChanged: max_changed = -1.0;
    }
    refused! { BenchRequest::default();
        Passes: passes = 0u32;
        LinkGbps: link_gbps = 0.0;
        Sweep: sweep = [8], scene = small();
        Sweep: sweep = [0];
    }
    refused! { CalibrateRequest::default();
        Model: model = path("a.rs");
        Designs: designs = 1001u32;
    }
}

#[test]
fn a_file_at_fault_is_no_setting() {
    let sandbox = Sandbox::new();
    let (result, _) = run!(RenderRequest::default(), output.files = [sandbox.path("missing/a.png")]);
    assert!(matches!(result, Err(error @ Error::Environment(_)) if error.setting().is_none()));
    for (text, line) in [("version = 2", 1), ("\nunits = 'many'", 2), ("\n\nunits =", 3)] {
        sandbox.write("design.toml", text);
        let error = run!(VerifyRequest::default(), rtl = sandbox.path("")).0.unwrap_err();
        assert!(
            error.setting().is_none() && error.to_string().contains(&format!("design.toml:{line}: ")),
            "{error}"
        );
    }
}

#[test]
fn warnings_notes_and_advice_name_settings_and_no_flag() {
    let (result, mut said) = run!(
        SimulateRequest::default(),
        scene = small().span(1e-7),
        design.reorder_depth = 4,
        platform.clock_mhz = 9000.0
    );
    let result = result.unwrap();
    said.extend([result.verdict, result.advice.unwrap()]);
    let unsized_scene = Scene::builder().max_iter(1);
    said.extend(
        run!(
            VerifyRequest::default(),
            scene = unsized_scene,
            simulator = Simulator::Icarus,
            design.units = 1,
            design.unroll = 1
        )
        .1,
    );
    let settings = [
        Setting::Format,
        Setting::ClockMhz,
        Setting::ReorderDepth,
        Setting::ReorderDepth,
        Setting::Resolution,
    ];
    assert_eq!(said.len(), settings.len(), "{said:?}");
    for (text, setting) in said.iter().zip(settings) {
        assert!(text.contains(&setting.to_string()), "{text}");
        assert_no_flag(text);
    }
}

#[test]
fn the_json_is_the_result_serialised() {
    let sandbox = Sandbox::new();
    let same = |result: Value, arguments: &str| assert_eq!(result, sandbox.json(arguments), "{arguments}");
    same(serde_json::to_value(targets()).unwrap(), "targets");
    let result = run!(GenerateRequest::new(sandbox.path("out")), scene = small()).0.unwrap();
    same(serde_json::to_value(result).unwrap(), "generate --out out --resolution 24x16");
    let result = run!(BenchRequest::default(), scene = small()).0.unwrap();
    same(serde_json::to_value(result).unwrap(), "bench --resolution 24x16");
    let result = run!(BenchRequest::default(), sweep = [16, 8], verify = true).0.unwrap();
    same(serde_json::to_value(result).unwrap(), "bench --sweep 8:8:16 --verify");
}

#[test]
fn a_program_explores_generates_the_winner_and_verifies_its_folder() {
    let (sandbox, scene) = (Sandbox::new(), small().resolution((8, 6)).max_iter(9).format(Format::fixed(14)));
    let target = TargetChoice::from(mandelpipe::Target::named("ulx3s-85f").unwrap());
    let found = run!(ExploreRequest::default(), scene = scene.clone(), design.target = target, max_dsps = 6);
    let found = found.0.unwrap();
    let winner = &found.designs[0];

    let mut generate = GenerateRequest::new(sandbox.path("out"));
    generate.design = (&winner.design).into();
    assert_eq!(generate.run(&|_| ()).unwrap_err().setting(), Some(Setting::Format), "the scene is in f32");
    generate.scene = scene.clone();
    assert_eq!(generate.run(&|_| ()).unwrap().design, winner.design);

    let (rtl, scene) = (sandbox.path("out"), scene.format(None));
    let (result, _) = run!(
        VerifyRequest::default(),
        rtl = rtl,
        scene = scene,
        simulator = Simulator::Icarus,
        report = sandbox.path("report.html")
    );
    let result = result.unwrap();
    assert_eq!(
        (&result.design, result.failure, result.rtl_cycles),
        (&winner.design, None, Some(winner.cycles))
    );
    assert!(sandbox.read_page("report.html").contains("<pre>mandelpipe verify --simulator icarus --rtl "));
}

#[test]
fn each_tasks_progress_adds_up_to_its_total() {
    let (mut request, tasks) = (SimulateRequest::default(), Mutex::new(Vec::new()));
    request.scene = small();
    let observer = |event: Event| {
        let mut tasks = tasks.lock().unwrap();
        match (event, tasks.last_mut()) {
            (Event::Started { task, total, .. }, _) => tasks.push((task.to_string(), total, 0, false)),
            (Event::Advanced(more), Some((_, _, done, false))) => *done += more,
            (Event::Finished, Some((.., has_ended @ false))) => *has_ended = true,
            (event, _) => panic!("{event:?} is out of place"),
        }
    };
    request.run(&observer).unwrap();
    let expected = [("simulating", 384), ("checking", 384), ("saving", 0), ("trying changes", 0)];
    assert_eq!(
        tasks.into_inner().unwrap(),
        expected.map(|(task, total)| (task.to_string(), total, total, true))
    );
}

#[test]
fn an_empty_folder_name_is_not_the_current_folder() {
    let refused = GenerateRequest::new("").run(&|_| ()).unwrap_err();
    assert_eq!(refused.setting(), Some(Setting::Out));
}

#[test]
fn a_stored_design_is_read_strictly() {
    for (faulty, why) in
        [("unist = 4", "unknown key `unist`"), ("units = 4\nname = \"module\"", "name = \"module\": ")]
    {
        let sandbox = Sandbox::new();
        sandbox.run("generate --out .").ok();
        sandbox.edit("design.toml", "units = 4", faulty);
        let error = run!(VerifyRequest::default(), rtl = sandbox.path(".")).0.unwrap_err().to_string();
        assert!(error.contains("design.toml:") && error.contains(why), "{error}");
    }
}

#[test]
fn advice_for_a_faster_memory_changes_no_design() {
    let (result, _) = run!(SimulateRequest::default(), scene = small(), platform.memory_gbps = 0.001);
    let result = result.unwrap();
    assert_eq!((result.advised_design, result.advised_memory_gbps), (None, Some(0.002)));
}

#[test]
fn a_name_that_looks_like_a_setting_is_printed_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --units 1 --out a‹out›").ok().says("verify --rtl 'a‹out›'");
    sandbox.shell("cp $tests/released/stored/my-board.toml my‹out›.toml").ok();
    let found = sandbox.json("explore --target my‹out›.toml --format q4.8 --resolution 8x8 --units 1");
    assert_eq!(found["target"], "my‹out›");
    assert!(found["generate"].as_str().unwrap().contains("'my‹out›.toml'"), "{found}");
}
