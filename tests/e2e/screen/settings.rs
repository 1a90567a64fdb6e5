//! What `--video` implies, what it refuses, and what the model and the search make of it.

use super::DESIGN;
use crate::support::{Sandbox, root};

#[test]
fn what_cant_be_shown_is_refused_with_what_can() {
    let sandbox = Sandbox::new();
    for (flags, remedy) in [
        (
            "--target arty-a7-35 --video 640x480",
            "has no video connector; these boards show it: basys3, de10-nano, ulx3s-85f",
        ),
        (
            "--target ulx3s-85f --video 1920x1080",
            "it shows 640x480, 800x600, 1024x768, 1280x720, and these boards show 1920x1080: basys3, de10-nano",
        ),
        ("--target basys3 --video 641x480", "expected one of: 640x480, 800x600"),
        ("--target basys3 --video 640x480 --video-rows 480", "--video-rows 307 would fit"),
        ("--target basys3 --video 640x480 --video-rows 481", "must be 2 to 480"),
        ("--target basys3 --video 640x480 --units 120", "take fewer --units"),
        ("--target basys3 --video 1280x720 --clock-mhz 50", "takes at least 58 MHz"),
        ("--target basys3 --video 640x480 --resolution 64x64", "leave out --resolution"),
        ("--target basys3 --video 640x480 --port memory", "--video needs a stream"),
        ("--target basys3 --video 640x480 --bus-bits 64", "one dwell in a beat, so 16"),
        ("--target basys3 --video-rows 8", "--video-rows needs --video"),
    ] {
        for command in ["generate --out design", "simulate", "verify", "synth"] {
            sandbox.run(&format!("{command} {DESIGN} {flags}")).exits(2).says(remedy);
        }
    }
    for (command, remedy) in [
        ("generate --out design --video 640x480", "such as ulx3s-85f"),
        ("generate --out design --target basys3 --video 640x480 --span 14", "take a span of up to 8"),
        ("verify --video 640x480 -o seen.raw", "take .png, .ppm or .rgba"),
        ("verify --video 640x480 --simulator builtin", "use --simulator verilator"),
        ("verify --press left", "--press needs --video"),
        ("verify --video 640x480 --press sideways", "one of: up, down"),
    ] {
        sandbox.run(&format!("{command} {DESIGN}")).exits(2).says(remedy);
    }
    assert_eq!(sandbox.list(""), [""; 0]);
}

#[test]
fn a_frame_buffer_is_used_where_the_ram_allows() {
    let sandbox = Sandbox::new();
    for (board, mode, rows) in [
        ("ulx3s-85f", "640x480", 480),
        ("ulx3s-85f", "800x600", 128),
        ("ulx3s-85f", "1280x720", 32),
        ("basys3", "640x480", 128),
        ("basys3", "1920x1080", 64),
        ("de10-nano", "640x480", 480),
    ] {
        let video = &sandbox.json(&format!("simulate --target {board} --video {mode} {DESIGN} --max-iter 4"))
            ["video"];
        assert_eq!(
            (&video["rows"], &video["races"], &video["keeps_up"]),
            (&rows.into(), &(rows < 480).into(), &true.into()),
            "{board}"
        );
    }
}

#[test]
fn the_folder_makes_itself_again_and_its_core_can_be_checked_alone() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --target basys3 --video 640x480 --video-rows 9 {DESIGN} --julia 0.3,0.5 --palette blue --out a")).ok();
    let again = "cp -r a b && cd b && eval \"$(grep -m1 '^mandelpipe generate' README.md | sed 's/^mandelpipe/$mandelpipe/')\" && diff -r ../a .";
    sandbox.shell(again).ok();
    sandbox.run("verify --rtl a --case registers:1 --simulator icarus").ok().says("0 of 1 cases failed");
}

#[test]
fn the_searchs_winner_keeps_up_and_its_command_builds_that_screen() {
    let sandbox = Sandbox::new();
    let json = sandbox.json("explore --target basys3 --video 640x480 --format q4.14 --max-iter 40 --palette blue --unroll 4 --skip none");
    let command = json["generate"].as_str().unwrap().strip_prefix("mandelpipe ").unwrap();
    let generated = sandbox.run(&format!("{command} --json")).ok();
    assert_eq!((&generated.json()["video"], &*generated.stderr), (&json["video"], ""));
    assert!(json["video"]["keeps_up"] == true && command.contains("--palette blue"), "{json}");
}

#[test]
fn a_users_connector_is_checked_as_it_is_read() {
    let sandbox = Sandbox::new();
    let basys = std::fs::read_to_string(root().join("constraints/targets/basys3.toml")).unwrap();
    let generate = |text: String| {
        sandbox.write("mine.toml", text);
        sandbox
            .run(&format!("generate --target mine.toml --video 640x480 {DESIGN} --max-iter 4 --out design"))
    };
    for (right, wrong, said) in [
        ("hsync = \"P19\"\n", "", "mine.toml:28: [video] lacks `hsync`, which vga needs"),
        ("hsync =", "scl = \"A1\"\nhsync =", "has `scl`, and vga has no such pin"),
        ("\"vga\"", "\"adv7513\"", "has 4 pins for `red`, and adv7513 takes 8"),
        ("\"vga\"", "\"scart\"", "expected one of `dvi`, `vga`, `adv7513`"),
        ("\"P19\"", "\"u16\"", "gives the pin U16 to two signals"),
        ("\"P19\"", "\"P19]; exit\"", "expected a name"),
        ("up = [\"T18\"]", "up = [\"U17\"]", "the same buttons for `up` and `down`"),
        ("up = [", "active-low = [\"A1\"]\nup = [", "has A1 in `active-low`, and in no move"),
        ("zoom-in", "zoomin", "the nearest is `zoom-in`"),
    ] {
        generate(basys.replace(right, wrong)).exits(2).says(said);
    }

    // Two bits of blue, and no buttons at all.
    generate(basys.split("[video.buttons]").next().unwrap().replace("\"N18\", \"L18\", ", "")).ok();
    assert!(
        sandbox
            .read("design/board/mandelpipe_board.v")
            .contains("assign {video_blue1, video_blue0} = rgb[7:6];")
    );
    sandbox
        .run("verify --rtl design --max-iter 4 --press up")
        .exits(2)
        .says("the board has no buttons for that");
}
