//! Boards with a screen: simulated from their buttons to their pins, modelled, and refused.

mod faults;
mod projects;
mod settings;

use std::time::{Duration, Instant};

use serde_json::Value;

use crate::board::{Board, build_terminal};
use crate::support::Sandbox;

/// Small, and quick enough for the beam at a low max_iter.
const DESIGN: &str = "--format q4.14 --units 2 --unroll 4";
/// Its step is 1/256, so that each move leads to round numbers.
const START: &str = "--center -0.5,0 --span 2.5";

/// A binary PPM's pixels, each colour cut to its top bits.
fn pixels(sandbox: &Sandbox, name: &str, bits: u32) -> Vec<u8> {
    let file = std::fs::read(sandbox.path(name)).unwrap();
    file.splitn(4, |&byte| byte == b'\n').last().unwrap().iter().map(|level| level >> (8 - bits)).collect()
}

/// Holds the decoded picture to the one that `render` gives for `scene`. Gives verify's `video`.
#[track_caller]
fn shows(sandbox: &Sandbox, verify: &str, scene: &str, bits: u32) -> Value {
    let json = sandbox.json(&format!("verify {verify} -o seen.ppm"));
    sandbox.run(&format!("render {scene} -o rendered.ppm")).ok();
    assert!(pixels(sandbox, "seen.ppm", bits) == pixels(sandbox, "rendered.ppm", bits), "{verify}: {json}");
    json["video"].clone()
}

#[test]
fn the_ulx3s_starts_on_its_scene_in_sound_dvi() {
    let (sandbox, scene) = (Sandbox::new(), "--format q4.14 --julia -0.4,0.6 --max-iter 8");
    let generate = format!(
        "generate --target ulx3s-85f --video 640x480 {DESIGN} {scene} --clock-mhz 31 --baud 115200 --out ."
    );
    sandbox.run(&generate).ok().says("from a frame buffer");
    let video = shows(&sandbox, &format!("--rtl . {scene}"), &format!("{scene} --resolution 640x480"), 8);
    assert_eq!(video["standard"], "DMT 0x04");
    assert!((video["pixel_mhz"].as_f64().unwrap() - 25.176).abs() < 0.001, "{video}");
}

#[test]
#[ignore = "slow: a deep scene, in DVI"]
fn nearly_every_byte_is_coded_soundly() {
    let (sandbox, scene) =
        (Sandbox::new(), "--format q4.14 --center 0.3,0.6 --span 0.6 --max-iter 255 --palette gray");
    let board = "--target ulx3s-85f --video 640x480 --units 3 --unroll 8 --skip all --clock-mhz 61";
    shows(&sandbox, &format!("{board} {scene}"), &format!("{scene} --resolution 640x480"), 8);
    let levels: std::collections::BTreeSet<_> = pixels(&sandbox, "seen.ppm", 8).into_iter().collect();
    assert!(levels.len() > 250, "{}", levels.len());
}

#[test]
fn bouncing_buttons_move_the_basys_3_to_the_view_that_render_gives() {
    let board = format!(
        "--target basys3 --video 640x480 {DESIGN} --max-iter 8 {START} --clock-mhz 37.3 --baud 115200"
    );
    let scene = "--format q4.14 --resolution 640x480 --max-iter 8 --center -0.5625,0.125 --span 1.25";
    let video = shows(&Sandbox::new(), &format!("{board} --press up,zoom-in,left"), scene, 4);
    assert_eq!(
        video["render"],
        "mandelpipe render --format q4.14 --resolution 640x480 --center=-0.5625,0.125 --span 1.25 --max-iter 8"
    );
}

#[test]
fn the_de10_nano_sets_up_its_transmitter_and_pans_in_floating_point() {
    let scene = "--format f32 --max-iter 2 --palette ultra";
    let board = format!(
        "--target de10-nano --video 640x480 --units 1 --unroll 2 {scene} --view -1.75,1,0.75,-0.875 --clock-mhz 29 --baud 115200"
    );
    let moved = format!("{scene} --resolution 640x480 --center -0.375,0.0625 --span 5");
    shows(&Sandbox::new(), &format!("{board} --press right,zoom-out"), &moved, 8);
}

#[test]
fn late_rows_are_the_models_and_the_sync_and_the_rows_after_them_are_whole() {
    let (sandbox, scene) = (Sandbox::new(), "--span 7.5 --max-iter 60");
    let board = format!(
        "--target basys3 --video 640x480 --video-rows 3 {DESIGN} {scene} --clock-mhz 33 --baud 115200"
    );
    let modelled = sandbox.run(&format!("simulate {board}")).ok().says("does NOT keep up");
    let (model, seen) =
        (sandbox.json(&format!("simulate {board}")), sandbox.json(&format!("verify {board} -o seen.ppm")));
    let late: Vec<usize> = serde_json::from_value(seen["video"]["late_rows"].clone()).unwrap();
    assert_eq!(model["video"]["late_rows"], seen["video"]["late_rows"]);
    assert!(late.len() > 20 && late[0] > 100 && late[late.len() - 1] < 460, "{modelled:?}");

    sandbox.run(&format!("render --format q4.14 --resolution 640x480 {scene} -o rendered.ppm")).ok();
    let [shown, rendered] = ["seen.ppm", "rendered.ppm"].map(|name| pixels(&sandbox, name, 4));
    for (y, (shown, rendered)) in shown.chunks(3 * 640).zip(rendered.chunks(3 * 640)).enumerate() {
        assert!(
            shown == if late.contains(&y) { [15, 0, 15].repeat(640) } else { rendered.into() },
            "row {y}"
        );
    }
}

#[test]
fn show_sets_the_scene_and_the_palette_over_a_bad_line() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --target ulx3s-85f --video 640x480 {DESIGN} --max-iter 1 --clock-mhz 80 --baud 10000000 --out .")).ok();
    build_terminal(&sandbox, "$tests/board/screen.v $(ls board/*.v | grep -v _board.v) rtl/*.v");
    let (board, scene) = (Board::start(&sandbox, "8 0 400"), "--julia -0.4,0.6 --max-iter 12 --palette blue");
    let show = |flags: &str| sandbox.run(&format!("show --serial {} {flags} --json", board.port));
    let writes = [0; 2].map(|_| show(scene).ok().json()["writes"].as_u64().unwrap());
    assert_eq!(writes[0], writes[1] + 13 + 2, "the second time, the palette is there already");

    sandbox.run(&format!("render --format q4.14 --resolution 640x480 {scene} -o rendered.ppm")).ok();
    let (wanted, start) = (pixels(&sandbox, "rendered.ppm", 8), Instant::now());
    let wanted: String =
        wanted.chunks(3).map(|rgb| format!("{:02x}{:02x}{:02x}\n", rgb[0], rgb[1], rgb[2])).collect();
    while std::fs::read_to_string(sandbox.path("shown.hex")).ok().as_ref() != Some(&wanted) {
        assert!(start.elapsed() < Duration::from_secs(120), "the board never showed the scene");
        std::thread::sleep(Duration::from_millis(200));
    }

    show("--format f32").exits(2).says("the design computes in q4.14");
    show("--resolution 800x600").exits(2).says("the board's screen has 640x480 pixels");
    for command in ["render --backend board", "verify"] {
        sandbox
            .run(&format!("{command} --serial {}", board.port))
            .exits(3)
            .says("`show` puts a scene on that");
    }
}

#[test]
#[ignore = "slow: a palette goes over the simulated line at its real rate"]
fn a_folder_that_starts_elsewhere_gets_the_scene_over_its_serial_line_and_deep_dwells_share_shades() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&format!(
            "generate --target de10-nano --video 640x480 {DESIGN} --skip all --baud 5000000 --out ."
        ))
        .ok();
    let scene = "--format q4.14 --center -0.1,0.9 --span 2 --palette stripes";
    shows(
        &sandbox,
        &format!("--rtl . {scene} --max-iter 511"),
        &format!("{scene} --max-iter 511 --resolution 640x480"),
        8,
    );
    sandbox
        .run(&format!("verify --rtl . {scene} --max-iter 3000"))
        .ok()
        .says("sent over the simulated serial line");
    sandbox.run(&format!("verify --rtl . {scene} --press home")).exits(2).says("starts on another scene");
}

#[test]
#[ignore = "slow: some dozens of presses in each kind of format"]
fn every_button_works_and_stops_at_its_limit() {
    // q4.8 has a step of 1/256 at the finest, and f32 one of 2^-22.
    for (format, start, presses, end) in [
        (
            "q4.8",
            START,
            "down,zoom-in,home,zoom-out,zoom-out,zoom-in,zoom-in,right,up",
            "-0.375,0.125 --span 2.5",
        ),
        (
            "q4.14",
            "--center 1.875,-1.875 --span 2.5",
            "right,right,left,down,down,down,up",
            "1.875,-2 --span 2.5",
        ),
        (
            "f32",
            "--center 1.875,-1.875 --span 2.5",
            "right,right,left,down,down,down,up",
            "1.875,-1.875 --span 2.5",
        ),
        (
            "f32",
            "--center -2,0 --span 0.00030517578125",
            "zoom-in,zoom-in,right",
            "-1.9999923706054688,0 --span 0.000152587890625",
        ),
        ("f64", START, "left,home,down,zoom-in", "-0.5,-0.125 --span 1.25"),
    ] {
        let scene = format!("--format {format} --max-iter 2 --palette gray");
        let board =
            format!("--target basys3 --video 640x480 --units 1 --unroll 2 --clock-mhz 25 {scene} {start}");
        let video = shows(
            &Sandbox::new(),
            &format!("{board} --press {presses}"),
            &format!("{scene} --resolution 640x480 --center {end}"),
            4,
        );
        assert!(video["render"].is_string(), "{video}");
    }
}

#[test]
#[ignore = "slow: every mode on every board, and both ways of drawing"]
fn every_mode_meets_its_standard_with_the_core_on_an_unrelated_clock() {
    for (board, mode, flags, bits) in [
        ("ulx3s-85f", "640x480", "--video-rows 2 --clock-mhz 21 --baud 115200", 8),
        ("ulx3s-85f", "800x600", "--clock-mhz 131", 8),
        ("ulx3s-85f", "1024x768", "--video-rows 7 --clock-mhz 53", 8),
        ("basys3", "640x480", "--video-rows 2 --clock-mhz 311", 4),
        ("basys3", "1280x720", "--clock-mhz 67", 4),
        ("basys3", "1920x1080", "--clock-mhz 137", 4),
        ("de10-nano", "640x480", "--clock-mhz 7 --baud 115200", 8),
        ("de10-nano", "1920x1080", "", 8),
    ] {
        let scene = "--format q4.14 --max-iter 4";
        let verify = format!("--target {board} --video {mode} {flags} --units 2 --unroll 4 {scene}");
        shows(&Sandbox::new(), &verify, &format!("{scene} --resolution {mode}"), bits);
    }
}
