//! Output files: what is in them, and what is left when a run fails.

use crate::support::Sandbox;

#[test]
fn every_format_opens_in_an_outside_reader() {
    for max_iter in [40, 1000] {
        let sandbox = Sandbox::new();
        let render = format!("render --resolution 75x41 --max-iter {max_iter}");
        sandbox
            .run(&format!(
                "{render} -o frame.png -o frame.ppm -o frame.pgm -o frame.rgba -o frame.npy -o frame.raw"
            ))
            .ok();
        sandbox.run(&format!("{render} --plain -o plain.ppm -o plain.pgm")).ok();
        assert!(sandbox.read("plain.ppm").starts_with("P3\n75 41\n255\n"));
        sandbox.shell(&format!("python3 $tests/python/read_pictures.py 75 41 {max_iter}")).ok();
    }
}

/// With a byte to a dwell, a second copy of the frame would double the memory, and its colours
/// would take three times as much again.
fn png_is_written_in_rows(side: u64) {
    let script = format!(
        "python3 -c '
import resource, subprocess, sys
from PIL import Image
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == \"darwin\" else 1024))
Image.MAX_IMAGE_PIXELS = None
picture = Image.open(\"a.png\")
assert picture.size == ({side}, {side})
assert picture.getpixel(({side} * 3 // 4, {side} // 2)) == (0, 0, 0) != picture.getpixel((0, {side} - 1))
' $mandelpipe render -q --preset altis-1 --resolution {side}x{side} --threads 2 -o a.png"
    );
    let peak: u64 = Sandbox::new().shell(&script).ok().stdout.trim().parse().unwrap();
    assert!((side * side..side * side * 3 / 2).contains(&peak), "{peak} bytes");
}

#[test]
fn a_large_png_is_written_in_rows() {
    png_is_written_in_rows(8192);
}

#[test]
#[ignore = "slow: a picture of a billion pixels"]
fn the_largest_png_is_written_in_rows() {
    png_is_written_in_rows(32_768);
}

#[test]
fn every_palette_copes_with_the_fewest_iterations() {
    let sandbox = Sandbox::new();
    for (palette, max_iter) in
        ["default", "gray", "blue", "stripes", "ultra"].into_iter().flat_map(|p| [(p, 0), (p, 1), (p, 2)])
    {
        sandbox
            .run(&format!(
                "render --resolution 9x9 --palette {palette} --max-iter {max_iter} -o A.PNG -o a.rgba"
            ))
            .ok();
        assert_eq!(std::fs::read(sandbox.path("a.rgba")).unwrap().len(), 9 * 9 * 4);
    }
}

#[test]
fn a_bad_path_is_refused_before_any_work() {
    let sandbox = Sandbox::new();
    sandbox.write("folder.png/keep", "");
    let endless =
        "--resolution 8192x8192 --max-iter 16777216 --center -0.75,0.0001 --span 0.0001 --format f64";
    for command in ["render", "simulate", "verify"] {
        sandbox
            .run(&format!("{command} {endless} -o fine.png -o missing/a.png"))
            .exits(3)
            .says("missing/a.png");
        sandbox.run(&format!("{command} {endless} -o folder.png")).exits(3).says("not a regular file");
        sandbox.run(&format!("{command} {endless} -o fine.png -o a.jpg")).exits(2).says("a.jpg");
    }
    assert_eq!(sandbox.list(""), ["folder.png"]);
}

#[test]
fn a_full_disk_leaves_every_older_file_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write("small.png", "old picture");
    sandbox.write("large.raw", "old dwells");
    // A limit on file size fails a write in the middle, as a full disk does.
    let limited = "ulimit -f 100; $mandelpipe render --resolution 300x300 -o small.png -o large.raw";
    sandbox.shell(limited).exits(3).says("can't write large.raw");
    assert_eq!([sandbox.read("small.png"), sandbox.read("large.raw")], ["old picture", "old dwells"]);
    sandbox
        .shell("ulimit -f 8; $mandelpipe generate --out new/design")
        .exits(3)
        .says("can't write new/design");
    assert_eq!(sandbox.list(""), ["large.raw", "small.png"]);
}

#[test]
fn an_interrupt_leaves_no_file_and_no_child() {
    let endless =
        "--resolution 512x512 --max-iter 16777216 --center -0.75,0.000001 --span 0.000001 --format f64";
    let has_draft = "ls -A | grep -q mandelpipe-";
    let has_tool = "find tmp -name 'script.*' | grep -q . && sleep 0.2";
    let runs = [
        (format!("render {endless} -o old.png"), has_draft),
        (format!("simulate {endless} -o old.png"), has_draft),
        (format!("explore {endless} --target zcu104 --report new.html"), has_draft),
        (format!("bench {endless} --backend cpu"), "sleep 0.5"),
        ("verify --simulator icarus --resolution 256x256 -o old.png".into(), has_tool),
        ("synth --units 16".into(), has_tool),
        ("calibrate --model old.tsv".into(), has_tool),
    ];
    let others = ["TERM", "HUP", "QUIT", "XCPU"].map(|signal| (&runs[4], signal));
    for ((command, has_started), signal) in runs.iter().map(|run| (run, "INT")).chain(others) {
        let sandbox = Sandbox::new();
        sandbox.write("old.png", "old picture");
        let old_model = "# mandelpipe resource measurements, version 1\n";
        sandbox.write("old.tsv", old_model);
        let script = format!(
            "set -m; mkdir tmp; TMPDIR=$PWD/tmp env --default-signal $mandelpipe {command} & \
             until {has_started}; do kill -0 $! || exit 9; sleep 0.05; done; kill -{signal} $!; wait $!"
        );
        sandbox.shell(&script).exits(130);
        assert_eq!([sandbox.read("old.png"), sandbox.read("old.tsv")], ["old picture", old_model]);
        assert_eq!(sandbox.list(""), ["old.png", "old.tsv", "tmp"]);
        assert!(sandbox.list("tmp").is_empty(), "{command}");
        sandbox.shell("sleep 0.2; ls -l /proc/*/cwd 2>/dev/null | grep $PWD/tmp").exits(1);
    }
}

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    let sandbox = Sandbox::new();
    // The run can't end before it has read its target, which it gets only after the hangup.
    let script = "mkfifo part.toml; nohup $mandelpipe simulate --resolution 8x8 --target part.toml -o a.png & \
                  { kill -HUP $!; sleep 0.2; cat $tests/../constraints/targets/zcu104.toml; } >part.toml; wait $!";
    sandbox.shell(script).ok();
    assert_eq!(sandbox.list(""), ["a.png", "part.toml"]);
}

#[test]
fn an_output_never_replaces_a_file_of_another_kind() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.v", "mine");
    for (flag, ending) in [
        ("verify --vcd", ".vcd"),
        ("verify --junit", ".xml"),
        ("verify --report", ".html"),
        ("verify -o", ".png"),
        ("calibrate --model", ".tsv"),
    ] {
        sandbox
            .run(&format!("{flag} mine.v"))
            .exits(2)
            .says(&format!("mine.v: the name must end in {ending}"));
    }
    assert_eq!(sandbox.read("mine.v"), "mine");
}

#[test]
fn a_closed_pipe_is_no_error_and_a_full_one_is() {
    let sandbox = Sandbox::new();
    sandbox.shell("set -o pipefail; (sleep 0.2; $mandelpipe simulate --resolution 8x8 -o a.png) | true").ok();
    assert_eq!(sandbox.list(""), ["a.png"]);
    if cfg!(target_os = "linux") {
        sandbox.shell("$mandelpipe simulate --resolution 8x8 >/dev/full").exits(3).says("standard output");
    }
}

#[test]
fn a_replaced_file_keeps_its_links_and_permissions() {
    let script = "umask 022; echo old >real.raw; chmod 640 real.raw; ln -s real.raw link.raw; \
                  $mandelpipe render -q --resolution 2x2 -o link.raw -o new.raw; stat -c '%N %a %s' *";
    let listing = Sandbox::new().shell(script).ok().stdout;
    assert_eq!(listing, "'link.raw' -> 'real.raw' 777 8\n'new.raw' 644 16\n'real.raw' 640 16\n");
}

#[test]
fn warnings_stay_out_of_the_json() {
    let sandbox = Sandbox::new();
    let run =
        sandbox.run("render --resolution 64x64 --center -0.75,0.1 --span 1e-7 --format f32 --json").ok();
    assert_eq!(run.json()["pixels"], 4096);
    assert!(run.stderr.contains("too fine for f32") && run.stderr.contains("--format auto"), "{run:?}");
    sandbox.run("render --format q4.8").ok().says("--format auto");
    let quiet =
        sandbox.run("simulate --resolution 64x64 --center -0.75,0.1 --span 1e-7 --format f64 --quiet").ok();
    assert_eq!((&*quiet.stdout, &*quiet.stderr), ("", ""));
}

#[test]
fn a_link_to_a_file_that_is_yet_to_be_is_followed() {
    let sandbox = Sandbox::new();
    let links = "mkdir a b; ln -s ../b/next.raw a/link.raw; ln -s real.raw b/next.raw; ln -s b/page.html page.html; \
                 ln -s b/design design; ln -s loop.raw loop.raw; ln -s nowhere/a.raw lost.raw";
    sandbox.shell(links).ok();
    sandbox.run("simulate --resolution 2x2 -o a/link.raw --report page.html").ok();
    sandbox.run("generate --out design/ --format q4.8").ok();
    sandbox.run("render -o loop.raw").exits(3).says("can't write loop.raw");
    sandbox.run("render -o lost.raw").exits(3).says("can't write lost.raw");
    assert_eq!(sandbox.list("b"), ["design", "next.raw", "page.html", "real.raw"]);
    assert_eq!(sandbox.shell("find . -type l | wc -l; stat -c %s b/real.raw").stdout, "6\n16\n");
}

#[test]
fn progress_shows_the_time_taken_and_no_estimate_until_there_is_one() {
    // In a Siegel disc, no orbit escapes or repeats.
    let inside = "--format q4.40 --max-iter 8000000 --julia -0.390540870218,-0.586787907347 --view -0.31,-0.31,-0.3,-0.3";
    let shown = |until: &str, size: &str| {
        let script = format!(
            "python3 $tests/python/on_terminal.py '{until}' $mandelpipe render {inside} --resolution {size}"
        );
        Sandbox::new().shell(&script).ok().stdout
    };
    let early = shown("0% in 1s", "4096x4");
    assert!(!early.contains("left"), "{early}");
    shown(r"% in \w+, about \w+ left", "1x4096");
}
