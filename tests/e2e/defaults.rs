//! The default view, and the default design's format and size.

use mandelpipe::command::{Event, GenerateRequest, RenderRequest};
use mandelpipe::{Design, Format, Resources, Scene, Target};

use crate::support::Sandbox;

/// The highest dwell on a frame's border.
fn slowest_on_border(julia: Option<[f64; 2]>, (width, height): (u32, u32)) -> u32 {
    let mut request = RenderRequest::default();
    request.scene = Scene::builder().julia(julia).resolution((width, height)).max_iter(256);
    let frame = request.run(&|_| ()).unwrap().frame;
    let across = (0..width).flat_map(|x| [frame.dwell(x, 0), frame.dwell(x, height - 1)]);
    across.chain((0..height).flat_map(|y| [frame.dwell(0, y), frame.dwell(width - 1, y)])).max().unwrap()
}

#[test]
fn the_default_view_shows_the_whole_set_in_any_shape() {
    for julia in [
        None,
        Some([-1.76, 0.0]),
        Some([-2.0, 0.0]),
        Some([0.0, 1.0]),
        Some([0.285, 0.01]),
        Some([-0.4, 0.6]),
    ] {
        for size in [(480, 270), (568, 320), (320, 568), (300, 300), (1000, 100)] {
            let slowest = slowest_on_border(julia, size);
            assert!(slowest < 10, "{julia:?} at {size:?} has a dwell of {slowest} on its border");
        }
    }
}

#[test]
fn the_default_view_is_widened_only_where_it_cuts_the_set_off() {
    let scene = |size| Scene::builder().resolution(size);
    for size in [(1024, 1024), (640, 480), (320, 568), (500, 4)] {
        assert_eq!(scene(size).build(), scene(size).span(3.0).build(), "{size:?}");
    }
    assert_eq!(scene((1920, 1080)).build(), scene((1920, 1080)).span(4.2).build());
    let julia = scene((640, 480)).julia([-0.4, 0.6]);
    assert_eq!(julia.build(), julia.clone().span(3.2).build());
    let strip = scene((1000, 100)).format(Format::fixed(14));
    assert_eq!(strip.build(), strip.clone().span(14.0).build());
}

#[test]
fn a_design_is_f32_unless_the_view_is_too_fine_and_its_json_says_which() {
    let sandbox = Sandbox::new();
    let deep = "--center 0,1 --span 1e-9";
    for command in ["simulate", "generate --out design", "verify --simulator builtin --units 1 --unroll 1"] {
        let run = |flags: &str| sandbox.run(&format!("{command} --resolution 8x6 {flags} --json")).ok();
        assert_eq!(run("").json()["format"], "f32");
        assert!(!run("").stderr.contains("--format"));
        assert_eq!(run("--format auto").json()["format"], "f32");
        assert_eq!(run(deep).says("note: --format f64 is the fastest").json()["format"], "f64");
        assert_eq!(run(&format!("{deep} --format f32")).says("too fine for f32").json()["format"], "f32");
        assert_eq!(run(&format!("{deep} --preset altis-1")).says("too fine for f32").json()["format"], "f32");
    }
    let explored = sandbox.json(&format!("explore --target arty-a7-100 --resolution 8x6 {deep}"));
    assert!(explored["generate"].as_str().unwrap().contains("--format f64"));
    assert_eq!(sandbox.json("simulate --resolution 8x6 --center 0,1 --span 1e-100")["max_iter"], 256);
    assert_eq!(
        sandbox.json("simulate --resolution 8x6 --center 0,1 --span 1e-100 --max-iter auto")["max_iter"],
        512
    );
}

/// The design that `generate` writes, and its warnings.
fn generated(target: Target, change: impl Fn(&mut GenerateRequest)) -> (Design, Vec<String>) {
    let (sandbox, warnings) = (Sandbox::new(), std::sync::Mutex::new(Vec::new()));
    let mut request = GenerateRequest::new(sandbox.path(""));
    request.design.target = Some(target.into());
    change(&mut request);
    let hear = |event: Event| {
        if let Event::Warning(text) = event {
            warnings.lock().unwrap().push(text.to_string());
        }
    };
    (request.run(&hear).unwrap().design, warnings.into_inner().unwrap())
}

#[test]
fn the_default_design_fits_every_target() {
    for target in Target::built_in() {
        let name = target.name.clone();
        let (design, warnings) = generated(target, |_| ());
        assert!(!warnings.iter().any(|warning| warning.starts_with("the design")), "{name}: {warnings:?}");
        let is_small = ["arty-a7-35", "basys3", "ulx3s-85f", "ecp5-85f"].contains(&&*name);
        assert_eq!(design.format(), Format::F32);
        assert!(!is_small || design.units() * design.unroll() < 16, "{name}: {design}");
        assert!(name != "zcu104" || (design.units(), design.unroll()) == (4, 4));
    }
}

#[test]
fn only_what_is_left_open_gives_way_to_a_small_part() {
    let arty = || Target::named("arty-a7-35").unwrap();
    let size = |(design, _): (Design, _)| (design.units(), design.unroll());
    assert!(matches!(size(generated(arty(), |request| request.design.units = Some(4))), (4, 1..4)));
    assert!(matches!(size(generated(arty(), |request| request.design.unroll = Some(4))), (1..4, 4)));
    let (design, warnings) =
        generated(arty(), |request| (request.design.units, request.design.unroll) = (Some(4), Some(4)));
    assert!(design.format() == Format::F32 && warnings.iter().any(|warning| warning.contains("can't fit")));

    let tiny = || {
        let mut target = arty();
        target.capacity = Resources { luts: 4600, ..target.capacity };
        target
    };
    let (design, warnings) = generated(tiny(), |_| ());
    assert!(matches!(design.format(), Format::Fixed(_)) && warnings.is_empty(), "{design}: {warnings:?}");
    let (design, warnings) =
        generated(tiny(), |request| request.scene = Scene::builder().format(Format::F32));
    assert!(design.format() == Format::F32 && !warnings.is_empty());
    assert_eq!(size((design, warnings)), (1, 1));
}

#[test]
fn every_command_takes_the_design_that_generate_does() {
    let sandbox = Sandbox::new();
    let note = |command: &str| {
        let run = sandbox.run(&format!("{command} --target basys3 --resolution 2x2 --max-iter 2")).ok();
        run.stderr
            .lines()
            .find(|line| line.contains("4 x 4 in f32 is too large for basys3"))
            .unwrap()
            .to_string()
    };
    assert_eq!(
        [note("simulate"), note("verify --simulator builtin")],
        [(); 2].map(|()| note("generate --out design"))
    );
}

#[test]
fn a_reports_command_has_the_values_that_were_chosen() {
    let sandbox = Sandbox::new();
    let scene = "--center 0,1 --span 1e-9 --resolution 4x4 --max-iter auto --report page.html";
    for (command, chosen) in [
        ("simulate --format=auto", "--max-iter 256 --format f64"),
        (
            "verify --simulator builtin --target arty-a7-35",
            "--max-iter 256 --format f64 --units 1 --unroll 2",
        ),
        ("explore --target zcu104 --units 1 --format auto,q4.60", "--max-iter 256 --format f64,q4.60"),
    ] {
        sandbox.run(&format!("{command} {scene}")).ok();
        let page = sandbox.read_page("page.html");
        let quoted = page.lines().find(|line| line.contains("--report page.html")).unwrap();
        assert!(quoted.contains(chosen) && !quoted.contains("auto"), "{quoted}");
    }
}
