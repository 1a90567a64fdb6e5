//! `zoom -o`, through the real ffmpeg. Each film is decoded again.

use crate::support::Sandbox;

const ZOOM: &str = "zoom --center 0,1 --span 0.5 --frames 4";

/// What ffprobe says of a film's stream.
fn probed(sandbox: &Sandbox, film: &str, entries: &str) -> String {
    let probe =
        format!("ffprobe -v error -count_frames -show_entries stream={entries} -of csv=p=0 file:{film}");
    sandbox.shell(&probe).ok().stdout.trim().into()
}

/// Red, green and blue, as a player shows a high-definition film: by BT.709, whatever its tags say.
fn played(sandbox: &Sandbox, film: &str) -> Vec<u8> {
    let colours = "scale=in_color_matrix=bt709:in_range=tv:flags=accurate_rnd+full_chroma_int";
    sandbox
        .shell(&format!("ffmpeg -v error -y -i {film} -vf {colours} -pix_fmt rgb24 -f rawvideo played"))
        .ok();
    std::fs::read(sandbox.path("played")).unwrap()
}

#[test]
fn a_film_plays_in_its_own_colours_at_any_size() {
    let sandbox = Sandbox::new();
    sandbox.write("green.map", "0 200 0\n".repeat(256));
    for (size, even) in [("1280x720", "1280,720"), ("161x90", "162,90"), ("1x1", "2,2"), ("2x33", "2,34")] {
        let outside = "--center 1.5,0 --from-span 0.01 --span 0.001 --palette green.map";
        sandbox.run(&format!("zoom {outside} --frames 3 --resolution {size} -o film.mp4")).ok();
        assert_eq!(
            probed(&sandbox, "film.mp4", "width,height,r_frame_rate,nb_read_frames"),
            format!("{even},30/1,3")
        );
        let tags =
            probed(&sandbox, "film.mp4", "pix_fmt,color_range,color_space,color_transfer,color_primaries");
        assert_eq!(tags, "yuv420p,tv,bt709,bt709,bt709");
        let is_green =
            |pixel: &[u8]| pixel.iter().zip([0, 200, 0]).all(|(level, wanted)| level.abs_diff(wanted) <= 3);
        let pixels = played(&sandbox, "film.mp4");
        assert_eq!(pixels.chunks(3).find(|pixel| !is_green(pixel)), None, "{size}");
    }
    assert_eq!(sandbox.list(""), ["film.mp4", "green.map", "played"]);
}

#[test]
fn a_film_has_the_folders_frames_in_order_also_when_some_are_kept() {
    let sandbox = Sandbox::new();
    let zoom = format!("{ZOOM} --resolution 160x90 --palette gray");
    sandbox.run(&format!("{zoom} -o alone.mp4")).ok();
    sandbox.run(&format!("{zoom} --out frames --first-frame 2")).ok();
    assert_eq!(sandbox.json(&format!("{zoom} --out frames -o resumed.mp4"))["kept"], 2);
    let film = played(&sandbox, "resumed.mp4");
    assert!(film == played(&sandbox, "alone.mp4"));

    sandbox.shell("ffmpeg -v error -i frames/%05d.png -pix_fmt rgb24 -f rawvideo drawn").ok();
    let (drawn, length) = (std::fs::read(sandbox.path("drawn")).unwrap(), 160 * 90 * 3);
    assert_eq!((drawn.len(), film.len()), (4 * length, 4 * length));
    for (drawn, played) in drawn.chunks(length).zip(film.chunks(length)) {
        let error: usize = drawn.iter().zip(played).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
        assert!(error < 3 * length, "the mean error is {}", error / length);
    }
}

#[test]
fn a_films_name_is_no_option_or_protocol_to_ffmpeg() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkdir -- pipe:1 -y").ok();
    for name in ["pipe:1/a.mp4", "-y/%d.MP4"] {
        sandbox.run(&format!("{ZOOM} --resolution 16x16 --film={name}")).ok();
        assert_eq!(probed(&sandbox, name, "nb_read_frames"), "4");
    }
}

#[test]
fn a_missing_ffmpeg_is_found_before_any_work() {
    let sandbox = Sandbox::new();
    let endless = "zoom --center 0,1 --span 1e-140 --max-iter 16777216 --resolution 4096x4096";
    let run = sandbox.shell(&format!("PATH=/nowhere $mandelpipe {endless} --out frames -o film.mp4"));
    run.exits(3).says("`ffmpeg` is not on PATH; install it with");
    assert_eq!(sandbox.list(""), [""; 0]);
}

#[test]
fn a_failing_ffmpeg_leaves_the_old_film_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("films/film.mp4", "old");
    for (failure, message) in [
        ("echo broken >${out#file:}; echo 'Error: no encoder'; exit 1", "Error: no encoder"),
        ("cat >${out#file:}; echo 'Error: disk full'; exit 1", "Error: disk full"),
        ("cat >/dev/null", "ffmpeg wrote no film"),
        ("echo broken >${out#file:}", "ffmpeg ended early"),
    ] {
        let version = "[ $1 = -version ] && echo ffmpeg version 5.1 && exit";
        sandbox.write("bin/ffmpeg", format!("#!/bin/bash\n{version}\nout=${{!#}}\n{failure}\n"));
        let zoom = format!("chmod +x bin/*; PATH=$PWD/bin:$PATH $mandelpipe {ZOOM} -o films/film.mp4");
        sandbox.shell(&zoom).exits(3).says(message);
        assert_eq!(
            (sandbox.list("films"), sandbox.read("films/film.mp4")),
            (vec!["film.mp4".into()], "old".into())
        );
    }
}

#[test]
fn a_config_files_pictures_are_not_taken_for_a_film() {
    let sandbox = Sandbox::new();
    sandbox.write("all.toml", "output = ['a.png']\nresolution = '4x4'\n");
    sandbox.run(&format!("{ZOOM} --config all.toml --out frames")).ok();
    assert_eq!(sandbox.list(""), ["all.toml", "frames"]);
}
