//! `--location` in every command, and pictures that render again.

use crate::support::{Sandbox, number};

/// A golden row's view, upside down as that program draws it.
const DEEP: &str = "Re: -0.101096363845622161025785445738622565463\r\nIm: 0.9562865108091415007710960577299774358098\r\n\
                    Zoom: 4.00e020\r\nIterations: 2000\r\nColors: 255,0,0,0,0,255,\r\n";
const AS_FLAGS: &str = "--center -0.101096363845622161025785445738622565463,0.9562865108091415007710960577299774358098 \
                        --span 2e-20 --flip --max-iter 2000 --format q4.140";

fn with_location() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("places/deep.kfr", DEEP);
    sandbox
}

#[test]
fn every_command_takes_a_location_as_it_takes_the_same_flags() {
    let sandbox = with_location();
    sandbox.write("places/job.toml", "location = 'deep.kfr'\npalette = 'deep.kfr'");
    for (command, key) in [
        ("render", "iterations"),
        ("simulate --units 1", "cycles"),
        ("verify --simulator builtin --units 1 --unroll 1 --crop 3,1,1,1", "iterations"),
        ("generate --out core", "writes"),
        ("explore --target zcu104 --units 1", "generate"),
    ] {
        let wanted = sandbox.json(&format!("{command} --resolution 8x4 {AS_FLAGS}"))[key].clone();
        for location in ["--location places/deep.kfr", "--config places/job.toml"] {
            let run = sandbox.run(&format!("{command} --resolution 8x4 {location} --json")).ok();
            assert_eq!(run.stderr.matches("note: --format q4.140 is the fastest").count(), 1, "{run:?}");
            assert!(!wanted.is_null() && run.json()[key] == wanted, "{command} {location}");
        }
    }
}

#[test]
fn a_crop_takes_the_format_of_its_whole_frame() {
    let sandbox = with_location();
    for scene in ["--location places/deep.kfr", "--julia -0.8,0.156 --span 2e-3 --format auto"] {
        let format =
            |crop: &str| sandbox.json(&format!("render {scene} --resolution 8x4 {crop}"))["format"].clone();
        for crop in ["--crop 3,1,1,1", "--crop 0,0,2,4", "--crop 4,2,2,1"] {
            assert_eq!(format(crop), format(""), "{scene} {crop}");
        }
    }
    assert_eq!(sandbox.json("render --location places/deep.kfr --resolution 1x1")["format"], "q4.140");
}

#[test]
fn a_picture_renders_again_and_flags_change_it() {
    let sandbox = with_location();
    for flags in [
        "--location places/deep.kfr --palette places/deep.kfr --resolution 12x8 --supersample 2",
        "--preset starpu --resolution 90x20 --crop 5,5,20,10",
        "--preset julia --resolution 9x9 --format q4.14 --radius 3 --inclusive",
    ] {
        sandbox.run(&format!("render {flags} -o first.png")).ok();
        sandbox.run("render --location first.png -o again.png").ok();
        sandbox.shell("cmp first.png again.png").ok();
    }
    let larger = sandbox.json("render --location first.png --resolution 18x18 --span 1");
    let by_flags =
        sandbox.json("render --julia -0.4,0.6 --resolution 18x18 --span 1 --flip --radius 3 --inclusive");
    assert_eq!(number(&larger["iterations"]), number(&by_flags["iterations"]));
    assert_eq!(larger["format"].as_str().unwrap(), by_flags["format"]);
    sandbox.run("simulate --resolution 9x9 --julia 0.3,0 -o simulated.png").ok();
    sandbox.run("render --location simulated.png -o again.png").ok();
    sandbox.shell("cmp simulated.png again.png").ok();
}

#[test]
fn a_file_that_is_no_location_is_refused_and_nothing_is_written() {
    let sandbox = with_location();
    sandbox.write("large.kfr", DEEP.to_string() + &" ".repeat(4_000_000));
    sandbox.write("fake.png", DEEP);
    sandbox.write("two.par", "one { maxiter=3 }\ntwo { maxiter=4 }");
    sandbox.run("render --resolution 4x4 -o ours.png").ok();
    sandbox.shell("python3 -c 'import PIL.Image; PIL.Image.open(\"ours.png\").save(\"other.png\")'").ok();
    sandbox.write("folder.png/file", "");
    for (flags, code, message) in [
        ("--location large.kfr", 2, "large.kfr: a location or a palette may be 4 MB at most"),
        ("--location fake.png", 2, "fake.png: this PNG is damaged, or it is not a PNG at all"),
        ("--location folder.png", 3, "can't read folder.png"),
        ("--location other.png", 2, "other.png: this picture has no scene in it"),
        ("--location deep.txt", 2, "--location deep.txt: the name must end in .kfr"),
        ("--location none.xpf", 3, "can't read none.xpf"),
        ("--location two.par", 2, "two.par has 2 entries; choose one with --entry"),
        ("--location places/deep.kfr --entry 1", 2, "--entry 1: only a .par file has entries"),
        ("--entry 1", 2, "--entry needs --location"),
        ("--palette ours.png", 2, "palette did not come from a file"),
        ("--palette two.par", 2, "--palette two.par: the name must end in .map"),
    ] {
        sandbox.run(&format!("render {flags} -o out.png")).exits(code).says(message);
    }
    assert!(!sandbox.path("out.png").exists());
    sandbox.run("render --location two.par --entry TWO --resolution 2x2").ok().says("max_iter 4");
}

#[test]
fn a_damaged_file_is_said_to_be_damaged() {
    let sandbox = Sandbox::new();
    sandbox.write("two.map", "0 0 0\n9 9 9\n");
    sandbox.run("render --resolution 4x4 --palette two.map -o ours.png").ok();
    let png = std::fs::read(sandbox.path("ours.png")).unwrap();
    for at in (0..png.len()).step_by(3) {
        let mut changed = png.clone();
        changed[at] ^= 0x10;
        for (bytes, flag) in [(&changed[..], "location"), (&png[..at], "palette")] {
            sandbox.write("bad.png", bytes);
            let run = sandbox.run(&format!("render --{flag} bad.png -o out.png")).exits(2);
            assert!(run.stderr.starts_with("error: bad.png: this PNG is damaged"), "byte {at}: {run:?}");
            assert!(!run.stderr.contains(['{', '(']), "byte {at}: {run:?}");
        }
    }
    // A crash can leave a block of zeros in a file, and here they hide a key.
    let text = "Re: 0\nIm: 1\n\0\0\0\0\0ations: 900\nZoom: 10\nColors: 1,2,3,\n";
    for flags in ["--location bad.kfr", "--location bad.par", "--palette bad.kfp", "--palette bad.map"] {
        sandbox.write(flags.split(' ').nth(1).unwrap(), text);
        sandbox.run(&format!("render --resolution 4x4 {flags}")).exits(2).says("this file is damaged");
    }
}
