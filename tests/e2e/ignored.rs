//! A flag that a command ignores gets a warning, and a key in a settings file doesn't.

use crate::support::{Run, Sandbox};

const SIMULATE: &str = "simulate --resolution 4x4";
const RENDER: &str = "render --resolution 4x4";
const BENCH: &str = "bench --imageSize 8 -n 1";
const EXPLORE: &str = "explore --resolution 4x4 --max-iter 2 --format q4.8 --units 1 --unroll 1";
const TINY: &str = "--format q4.8 --units 1 --unroll 1";
const SCREEN: &str = "--video 640x480 --format q4.8 --units 1 --unroll 1 --max-iter 1";

/// The flags that a run says have no effect, sorted.
fn warned_of(run: &Run) -> Vec<&str> {
    let warnings =
        run.stderr.lines().filter_map(|line| line.strip_prefix("warning: ")?.split_once(" no effect"));
    let words = warnings.flat_map(|(flags, _)| flags.split([' ', ',']));
    let mut flags: Vec<_> = words.filter(|word| word.starts_with("--")).collect();
    flags.sort_unstable();
    flags
}

/// Each command has no warning by itself, and with the other flags has one for each of them. The warnings come before
/// the work, so a command that would be slow is given no tools, and ends with `status`.
#[track_caller]
fn each_is_warned_of(status: i32, cases: &[(&str, &str)]) {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --out made {TINY}")).ok();
    for (command, ignored) in cases {
        let run = |flags: &str| sandbox.shell(&format!("PATH= $mandelpipe {command} {flags}")).exits(status);
        assert_eq!(warned_of(&run("")), [""; 0], "{command}");
        let flags = ignored.split([' ', '=']).filter(|word| word.starts_with("--"));
        let mut expected: Vec<_> = flags.collect();
        expected.sort_unstable();
        assert_eq!(warned_of(&run(ignored)), expected, "{command}");
    }
}

#[test]
fn in_the_commands_that_model_a_design() {
    each_is_warned_of(
        0,
        &[
            (&format!("{SIMULATE} --memory-latency 9 --addr-bits 20"), "--name a --awcache 15 --awprot 2"),
            (&format!("{SIMULATE} --port stream --memory-gbps 1"), "--memory-latency 9 --addr-bits 20"),
            (SIMULATE, "--baud 9600 --palette blue --plain"),
            (&format!("{SIMULATE} --palette blue --report a.html --target zcu104"), "--baud 9600"),
            (&format!("{SIMULATE} --target basys3 --baud 9600 -o a.npy"), "--palette blue"),
            (&format!("{SIMULATE} --target basys3 --port stream"), "--baud 9600"),
            (&format!("simulate {SCREEN}"), "--memory-gbps 1 --memory-latency 9 --baud 9600 --palette blue"),
            (&format!("{EXPLORE} --target zcu104 --name a --awcache 15"), "--baud 9600 --palette blue"),
            (
                &format!("{BENCH} --units 2 --link-gbps 1 --all-rows"),
                "--reference cpu --palette blue --name a",
            ),
            (
                &format!("{BENCH} --backend cpu --format f64 --verify --reference cpu"),
                "--units 2 --skip all --target basys3 --clock-mhz 9 --memory-gbps 1 --link-gbps 1 --all-rows",
            ),
        ],
    );
}

#[test]
fn in_the_other_quick_commands() {
    let verify = format!("verify {TINY} --simulator builtin --resolution 2x2 --max-iter 2");
    each_is_warned_of(
        0,
        &[
            (&format!("{RENDER} -o a.png --palette blue"), "--plain --serial none --baud 9600"),
            (&format!("{RENDER} -o a.png -o a.PGM --plain"), "--baud 9600"),
            (&format!("{RENDER} -o a.pgm"), "--palette blue"),
            ("zoom --resolution 4x4 --span 1 --frames 2 --palette blue --stream", "--force"),
            (&format!("generate --out a {TINY}"), "--clock-mhz 50 --baud 9600 --palette blue"),
            (
                &format!("generate --out b {TINY} --target zcu104 --clock-mhz 50 --port stream"),
                "--addr-bits 20",
            ),
            (
                &format!("generate --out c {SCREEN} --target basys3 --baud 9600 --palette blue"),
                "--addr-bits 20",
            ),
            (&verify, "--seed 2 --coverage=false --clock-mhz 50 --baud 9600"),
            (&format!("{verify} --random 1 --seed 2 --memory-gbps 1 --clock-mhz 50"), "--plain"),
            ("calibrate --target zcu104", "--formats f32 --designs 3"),
            ("targets", "--threads 2"),
        ],
    );
}

#[test]
fn in_the_commands_that_need_a_tool_or_a_board() {
    each_is_warned_of(
        3,
        &[
            (
                &format!("synth {TINY} --max-iter 9"),
                "--seed 2 --out a --model a.tsv --clock-mhz 50 --julia 0,1",
            ),
            (&format!("synth {TINY} --target ulx3s-85f"), "--baud 9600"),
            (
                "synth --target ulx3s-85f --route --seed 2 --clock-mhz 50 --baud 9600 --span 1",
                "--palette blue",
            ),
            (
                "synth --from none --clock-mhz 50 --model a.tsv",
                "--seed 2 --out a --baud 9600 --video 640x480",
            ),
            (
                "verify --simulator icarus --rtl made --case corners",
                "--max-iter 9 --span 1 --base 64 --stall-seed 1",
            ),
            (&format!("verify --simulator icarus {TINY} --case bus"), "--julia 0,1 --memory-latency 9"),
            ("verify --simulator verilator --rtl made --resolution 4x4", "--coverage"),
            ("verify --simulator verilator --rtl made --coverage=false --jobs 1", "--seed 2"),
            (&format!("verify {SCREEN} --video-rows 8 --baud 9600 --palette blue"), "--jobs 1 --coverage"),
            (&format!("verify {SCREEN} --suite"), "--video-rows 8"),
            (
                "verify --serial none --baud 9600 --units 1",
                "--target basys3 --clock-mhz 50 --memory-gbps 1 --pipe-depth 4 --name a --jobs 1",
            ),
            ("view --no-open --serial none --baud 9600 --palette blue", "--flip --name a"),
            ("show --serial none --baud 9600 --palette blue", "--threads 2"),
        ],
    );
}

#[test]
fn the_keys_of_a_settings_file_get_no_warning() {
    let sandbox = Sandbox::new();
    let keys =
        "port = 'stream'\nmemory-latency = 9\nbaud = 9600\nserial = 'none'\nplain = true\nformats = 'f32'\n";
    sandbox.write("all.toml", keys);
    sandbox.run(&format!("generate --out made {TINY} --port stream --name a --target zcu104")).ok();
    for command in [SIMULATE, RENDER, &format!("{BENCH} --backend cpu"), "calibrate --target zcu104"] {
        for file in ["all.toml", "made/design.toml"] {
            assert_eq!(sandbox.run(&format!("{command} --config {file} -q")).ok().stderr, "", "{command}");
        }
    }
    // A file's key can still be the reason for a warning.
    let run = sandbox.run(&format!("{SIMULATE} --config all.toml --addr-bits 20")).ok();
    assert_eq!(run.stderr, "warning: --addr-bits has no effect, since a stream writes to no memory\n");
    let verify = "verify --rtl made --simulator icarus --resolution 2x2 --max-iter 2 --memory-latency 9";
    assert_eq!(warned_of(&sandbox.run(verify).ok()), ["--memory-latency"]);
}
