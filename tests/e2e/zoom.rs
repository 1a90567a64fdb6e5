//! Zooms, as folders and as streams.

use crate::support::Sandbox;

const ZOOM: &str = "zoom --center 0,1 --span 4e-40 --resolution 12x8 --max-iter 300 --frames 5";

#[test]
fn frames_shrink_by_one_ratio_in_the_fastest_formats_and_each_renders_alone() {
    let sandbox = Sandbox::new();
    let zoom = sandbox.json(&format!("{ZOOM} --from-span 4 --out frames --supersample 2"));
    assert_eq!(zoom["formats"], serde_json::json!(["f32", "q4.168"]));
    assert_eq!(sandbox.list("frames").len(), 5);
    for (number, span) in ["4", "4e-10", "4e-20", "4e-30", "4e-40"].into_iter().enumerate() {
        let flags = "--center 0,1 --resolution 12x8 --max-iter 300 --format auto --supersample 2";
        sandbox.run(&format!("render {flags} --span {span} -o alone.png")).ok();
        sandbox.shell(&format!("cmp alone.png frames/0000{number}.png")).ok();
    }
    assert_eq!(sandbox.json("zoom --span 1 --resolution 1x1 --out steady")["frames"], 61);
}

/// These frames are compressed in several pieces, and those with more samples are computed in two strips.
#[test]
fn a_large_frame_has_the_bytes_of_render_on_any_number_of_threads() {
    for factor in [1, 6] {
        let scene =
            format!("--center 0,1 --span 1 --resolution 400x300 --max-iter 30 --supersample {factor}");
        let sandbox = Sandbox::new();
        sandbox.run(&format!("zoom {scene} --frames 2 --threads 1 --out frames")).ok();
        sandbox.run(&format!("render {scene} --threads 3 -o alone.png")).ok();
        sandbox.shell("cmp alone.png frames/00001.png").ok();
    }
}

#[test]
fn a_zoom_goes_on_where_it_stopped_and_streams_the_same_bytes() {
    let sandbox = Sandbox::new();
    sandbox
        .shell(&format!(
            "$mandelpipe {ZOOM} --stream >whole && $mandelpipe {ZOOM} --out frames --first-frame 3"
        ))
        .ok();
    assert_eq!(sandbox.list("frames"), ["00003.png", "00004.png"]);
    let counts = || {
        ["drawn", "kept"].map({
            let result = sandbox.json(&format!("{ZOOM} --out frames"));
            move |key| result[key].as_u64().unwrap()
        })
    };
    assert_eq!([counts(), counts()], [[3, 2], [0, 5]]);
    sandbox.shell("cat frames/* | cmp - whole && rm frames/00001.png").ok();
    sandbox
        .shell(&format!(
            "$mandelpipe {ZOOM} --stream --out frames | cmp - whole && cat frames/* | cmp - whole"
        ))
        .ok();
}

#[test]
fn another_zooms_frames_are_neither_kept_nor_lost() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{ZOOM} --out frames")).ok();
    sandbox.shell("cp -r frames before").ok();
    let other = format!("{ZOOM} --out frames --from-span 3");
    sandbox.run(&other).exits(2).says("frames/00000.png is not this zoom's frame 0").says("--force");
    sandbox.shell("diff -r frames before && truncate -s -20 frames/00004.png").ok();
    assert_eq!(sandbox.json(&format!("{other} --force"))["drawn"], 5);
}

#[test]
fn a_zoom_that_cant_be_drawn_is_refused_at_once() {
    let sandbox = Sandbox::new();
    for (flags, message) in [
        ("--span 1e-9", "give -o FILM.mp4 for a film, --out DIR for numbered frames"),
        ("--stream --json", "both write to standard output"),
        ("--out f --preset starpu", "--preset starpu has no span to zoom to"),
        ("--out f --span 1e-30 --radius 100", "--radius 100.0: this view is too deep for floating point"),
        ("--out f -o film.avi", "-o film.avi: the name must end in .mp4"),
        ("-o film.mp4 --resolution 16385x2", "a film may have 16384 pixels a side"),
        ("--out f --from-span 0", "--from-span 0.0: must be above 0"),
        ("--out f --from-span 99 --format q4.20", "--from-span 99.0: frame 0 can't be drawn"),
        ("--out f --frames 5 --first-frame 5", "--first-frame 5: must be 0 to 4"),
        ("--out f --span 1e-300", "it needs 1007 fraction bits"),
    ] {
        sandbox.run(&format!("zoom {flags}")).exits(2).says(message);
    }
    assert_eq!(sandbox.list(""), [""; 0]);
}

/// A value of the scene in a picture.
fn scene_in(sandbox: &Sandbox, picture: &str, key: &str) -> String {
    let found = sandbox.shell(&format!(r#"grep -aoP '^{key} = "\K[^"]*' {picture}"#));
    found.ok().stdout.trim().into()
}

#[test]
fn a_zoom_opens_on_the_whole_set_and_keeps_its_goal_in_sight() {
    let sandbox = Sandbox::new();
    sandbox
        .run("zoom --center 0,1 --span 1e-12 --resolution 64x36 --frames 30 --max-iter 256 --out frames")
        .ok();
    sandbox
        .shell("$mandelpipe render --resolution 64x36 -o whole.png && cmp whole.png frames/00000.png")
        .ok();
    let distances = (0..30).map(|number| {
        let [center, span] =
            ["center", "span"].map(|key| scene_in(&sandbox, &format!("frames/{number:05}.png"), key));
        let ((re, im), number) = (center.split_once(',').unwrap(), |text: &str| text.parse::<f64>().unwrap());
        number(re).hypot(number(im) - 1.0) / number(&span)
    });
    let distances: Vec<_> = distances.collect();
    assert!(distances.is_sorted_by(|before, after| *after <= before + 1e-6), "{distances:?}");
    assert!(distances[1] > 0.05 && distances[10] < 1e-4 && distances[29] == 0.0, "{distances:?}");
}

#[test]
fn a_zoom_ends_on_a_picture_that_was_made_by_its_corners() {
    let sandbox = Sandbox::new();
    sandbox.run("render --view -0.1,0.9,0.1,1.05 --resolution 32x24 -o place.png").ok();
    sandbox.run("zoom --location place.png --frames 3 --out frames").ok();
    sandbox.shell("cmp place.png frames/00002.png").ok();
    assert_eq!(scene_in(&sandbox, "frames/00000.png", "view"), "-2.75,-1.5,1.25,1.5");
}

#[test]
fn all_frames_have_the_max_iter_that_the_slowest_needs() {
    let sandbox = Sandbox::new();
    // The last frame is inside the set and needs few steps, but the way there passes the neck at -0.75.
    let zoom = sandbox.json("zoom --center -0.749,0 --span 1e-4 --resolution 32x24 --frames 8 --out frames");
    let max_iter = zoom["max_iter"].as_u64().unwrap();
    let alone = |number| {
        let picture = format!("frames/0000{number}.png");
        assert_eq!(scene_in(&sandbox, &picture, "max-iter"), max_iter.to_string());
        sandbox.json(&format!("render --location {picture} --max-iter auto"))["max_iter"].as_u64().unwrap()
    };
    assert_eq!((0..8).map(alone).max(), Some(max_iter));
    assert!(alone(7) == 256 && max_iter > 256);
}

#[test]
fn a_folder_never_holds_the_frames_of_two_zooms() {
    let sandbox = Sandbox::new();
    let zoom = |flags: &str| sandbox.run(&format!("zoom --span 0.01 --resolution 8x6 --out frames {flags}"));
    zoom("--center 0,1 --frames 8").ok();
    sandbox.write("frames/notes.txt", "mine");
    zoom("--center -1.4,0 --frames 3 --force").ok();
    assert_eq!(sandbox.list("frames"), ["00000.png", "00001.png", "00002.png", "notes.txt"]);

    zoom("--center 0,1 --frames 8 --first-frame 3").exits(2).says("00000.png is not this zoom's frame 0");
    zoom("--center 0,1 --frames 8 --first-frame 3 --force").ok();
    assert_eq!(sandbox.list("frames")[..2], ["00003.png", "00004.png"]);

    sandbox.write("frames/00008.png", "a photograph");
    zoom("--center 0,1 --frames 8 --force").exits(2).says("00008.png would end up in the film");
    assert_eq!(sandbox.read("frames/00008.png"), "a photograph");
}

#[test]
fn frames_that_a_coarse_format_made_flat_are_not_kept() {
    let sandbox = Sandbox::new();
    let zoom = "zoom --center 0,1 --span 1e-12 --resolution 8x6 --frames 3 --out frames";
    sandbox.run(&format!("{zoom} --format f32")).ok();
    sandbox.run(zoom).exits(2).says("is not this zoom's frame");
    assert_eq!(sandbox.json(&format!("{zoom} --force"))["drawn"], 1);
}

/// Starts a command whose one picture takes hours, and waits until it has begun a file in `frames`.
fn start_endless(command: &str) -> String {
    let scene =
        "--center -0.75,0 --span 1e-30 --format q4.508 --max-iter 16777216 --resolution 64x64 --threads 1";
    format!(
        "$mandelpipe {command} {scene} &>/dev/null & trap 'kill -9 $!' EXIT; \
         for _ in {{1..3000}}; do compgen -G 'frames/.mandelpipe-*' && break; sleep 0.01; done"
    )
}

#[test]
fn a_second_run_is_refused_a_folder_that_is_being_written() {
    let first = start_endless("zoom --from-span 1e-29 --out frames");
    for second in [ZOOM, "generate"] {
        let run = Sandbox::new().shell(&format!("{first}; $mandelpipe {second} --out frames --force"));
        run.exits(2).says("--out frames: another mandelpipe is writing there");
    }
}

#[test]
fn the_temporary_files_of_a_killed_run_go_when_it_is_run_again() {
    for (killed, again, left) in [
        ("zoom --from-span 1e-29 --out frames", format!("{ZOOM} --out frames --first-frame 4"), "00004.png"),
        ("render -o frames/a.png", "render --resolution 2x2 -o frames/a.png".into(), "a.png"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.shell(&format!("mkdir frames; {}; kill -9 $!; wait", start_endless(killed)));
        assert!(sandbox.list("frames")[0].starts_with(".mandelpipe-"));
        sandbox.run(&again).ok();
        assert_eq!(sandbox.list("frames"), [left]);
    }
}

#[test]
fn a_temporary_file_that_is_in_use_is_left_alone() {
    let sandbox = Sandbox::new();
    let others =
        format!("$mandelpipe render --resolution 2x2 -o frames/a.png && $mandelpipe {ZOOM} --out frames");
    let first = start_endless("render -o frames/a.png");
    sandbox.shell(&format!("mkdir frames; {first}; {others} && compgen -G 'frames/.mandelpipe-*'")).ok();
}
