//! What is said of a view that may not be what the user meant, or that its format can't show.

use mandelpipe::{Preset, Scene};

use crate::support::Sandbox;

/// What `render` says of a scene, of which it computes little.
fn warning(flags: &str) -> String {
    Sandbox::new().run(&format!("render --crop 0,0,2,2 {flags}")).ok().stderr
}

#[test]
fn a_resolution_that_may_be_one_grouped_number_gets_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", "resolution = '1,920'");
    for command in
        ["render --resolution 1,920", "simulate --config scene.toml", "generate --out . --resolution 1,920"]
    {
        sandbox.run(command).ok().says("warning: --resolution 1,920 is read as a frame of 1x920");
    }
    for plain in ["640,480", "2x920", "64,64", "2,1080"] {
        assert_eq!(warning(&format!("--resolution {plain}")), "");
    }
}

#[test]
fn a_julia_view_whose_pixels_merge_gets_a_warning() {
    let sandbox = Sandbox::new();
    let merging =
        "--resolution 640x480 --julia -1.2513,0.029 --center 0.0822,0.1037 --span 0.00003 --max-iter 2000";
    sandbox
        .run(&format!("render {merging} --format f32"))
        .ok()
        .says("neighbouring pixels merge")
        .says("--format auto chooses one");
    assert_eq!(warning(&format!("{merging} --format f64")), "");

    // The second of these is the first's point after a step backwards, so it merges a step later.
    for center in ["0.0822,0.1037", "1.1552,0.0323"] {
        let view = format!("--resolution 640x480 --julia -1.2513,0.029 --center {center} --span 0.00003");
        sandbox.run(&format!("render {view} --max-iter 2000 --format q4.25")).ok().says("pixels merge");
        assert!(!warning(&format!("{view} --max-iter 2000 --format auto")).contains("warning"));
    }
}

#[test]
fn no_preset_and_no_whole_julia_set_gets_a_warning() {
    for &preset in Preset::ALL {
        assert_eq!(Scene::builder().preset(preset).build().unwrap().warning(), None, "{preset:?}");
    }
    for julia in [[-0.4, 0.6], [0.0, 0.0], [-1.0, 0.0], [-0.123, 0.745], [0.285, 0.01], [-2.0, 0.0]] {
        for format in ["f32", "q4.14"] {
            let scene = Scene::builder().julia(julia).format(format.parse().ok()).max_iter(5000);
            assert_eq!(scene.build().unwrap().warning(), None, "{julia:?} in {format}");
        }
    }
}

#[test]
fn auto_is_advised_wherever_a_format_would_do() {
    for span in ["1e-9", "1e-12", "2e-13", "5e-14"] {
        let view = format!("--center -0.7436,0.1318 --span {span} --max-iter 256");
        let said = warning(&format!("{view} --format f32"));
        assert!(said.ends_with("; --format auto chooses one that is fine enough\n"), "{said}");
        assert!(!warning(&format!("{view} --format auto")).contains("warning"));
    }
}

#[test]
fn a_view_beyond_every_format_is_said_to_be_too_deep() {
    for (view, bits) in [
        ("--span 1e-400", 1339),
        ("--span 1e-323", 1083),
        ("--span 1e-200 --format auto", 675),
        ("--view 0,0,1e-400,1e-400", 1339),
        ("--span 1e-160 --format q4.508", 542),
    ] {
        let message = format!("too deep for any format: it needs {bits} fraction bits");
        Sandbox::new().run(&format!("render {view}")).exits(2).says(&message);
    }
    Sandbox::new().run("render --span 1e-40 --format q4.60").exits(2).says("--format auto chooses one");
}

#[test]
fn a_number_past_the_limits_is_refused_by_its_flag() {
    let long = "1".repeat(100_001);
    for (flags, rule) in [
        ("--span 1e999999999".into(), "an exponent must be -100000 to 100000"),
        ("--center 0,1e-999999999".into(), "an exponent must be"),
        (format!("--julia 0,0.{long}"), "100000 digits at most"),
    ] {
        Sandbox::new().run(&format!("render {flags}")).exits(2).says(rule);
    }
}
