//! `--config` files.

use crate::support::{Sandbox, number};

fn outcome(sandbox: &Sandbox, args: &str) -> [f64; 3] {
    let json = sandbox.json(args);
    ["pixels", "iterations", "cycles"].map(|key| number(&json[key]))
}

const FLAGS: &str = "--resolution 40x30 --max-iter 50 --julia -0.4,0.6 --span 3 --units 2 --inclusive";
const PLAIN: &str =
    "resolution = \"40x30\"\nmax-iter = 50\njulia = \"-0.4,0.6\"\nspan = 3.0\nunits = 2\ninclusive = true\n";

#[test]
fn a_file_means_what_its_flags_do_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let expected = outcome(&sandbox, &format!("simulate {FLAGS}"));
    let utf16 = format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        PLAIN.into(),
        format!("\u{feff}version = 1\n{PLAIN}").replace('\n', "\r\n").into_bytes(),
        utf16,
        PLAIN.replace("max-iter", "max_iter").replace("3.0", "3").replace("= 2", "= \"2\"").into(),
        PLAIN.replace("\"40x30\"", "[40, 30]").replace("\"-0.4,0.6\"", "[-0.4, 0.6]").into(),
        format!("{PLAIN}simulator = \"icarus\"\nout = \"design\"\n").into(),
    ];
    for variant in variants {
        sandbox.write("scene.toml", &variant);
        assert_eq!(
            outcome(&sandbox, "simulate --config scene.toml"),
            expected,
            "{}",
            String::from_utf8_lossy(&variant)
        );
    }
}

#[test]
fn flags_win() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", format!("{PLAIN}output = [\"a.png\", \"b.raw\"]\n"));
    let flags = "--units 3 --inclusive=false --view -1,-1,1,1";
    let expected = outcome(&sandbox, &format!("simulate {} {flags}", FLAGS.replace("--span 3", "")));
    assert_eq!(outcome(&sandbox, &format!("--config scene.toml simulate {flags} -o c.raw")), expected);
    assert_eq!(sandbox.list(""), ["c.raw", "scene.toml"]);
    sandbox.run("render --config scene.toml").ok();
    assert_eq!(sandbox.list(""), ["a.png", "b.raw", "c.raw", "scene.toml"]);
}

#[test]
fn a_mistake_is_located_and_explained() {
    let sandbox = Sandbox::new();
    let mistakes = [
        "unrol = 8",
        "units = 0",
        "units = 2.5",
        "bus-bits = 48",
        "schedule = \"loop\"",
        "preset = \"altis-9\"",
        "simulator = \"xsim\"",
        "quiet = \"yes\"",
        "radius = nan",
        "max-iter = 1\nmax_iter = 2",
        "resolution = 640x480",
        "[scene]\nspan = 1",
        "version = 2",
    ];
    let report = mistakes.map(|mistake| {
        sandbox.write("scene.toml", format!("# A comment.\n{mistake}\n"));
        format!("{mistake}\n{}", sandbox.run("simulate --config scene.toml").exits(2).stderr)
    });
    insta::assert_snapshot!(report.join("\n"));

    sandbox.write("huge.toml", "#".repeat(1_000_001));
    sandbox.run("render --config huge.toml").exits(2).says("1 MB at most");
    sandbox.run("render --config missing.toml").exits(3).says("can't read missing.toml");
}

#[test]
fn mistakes_that_cannot_be_seen_are_named() {
    let sandbox = Sandbox::new();
    let mistakes = [
        ("version =\u{a0}1\n", "no-break space"),
        ("version = 1\runits = 2\r", "carriage return"),
        ("version = '1'\n", "string"),
    ];
    for (text, cause) in mistakes {
        sandbox.write("file.toml", text);
        for (flag, cause) in [("config", cause.replace("string", "without quotes")), ("target", cause.into())]
        {
            let run = sandbox
                .run(&format!("simulate --{flag} file.toml"))
                .exits(2)
                .says("file.toml:1")
                .says(&cause);
            assert!(!run.stderr.contains('\r'), "{run:?}");
        }
    }
}

#[test]
fn a_flag_hides_the_keys_that_it_cannot_go_with() {
    let sandbox = Sandbox::new();
    let verify =
        "verify --simulator builtin --format q4.8 --units 1 --unroll 1 --max-iter 2 --config scene.toml";
    sandbox.write("scene.toml", "resolution = '3x2'\noutput = 'a.png'\n");
    assert_eq!(sandbox.json(&format!("{verify} --random 2"))["scenes"], 2);
    assert_eq!(sandbox.list(""), ["scene.toml"]);
    sandbox.edit("scene.toml", "output", "random = 2\noutput");
    sandbox
        .run(verify)
        .exits(2)
        .says("-o can't be given with --random")
        .says("output is set at scene.toml:3");
    assert_eq!(sandbox.json(&format!("{verify} -o b.png"))["scenes"], 1);
}

#[test]
fn a_file_cannot_send_a_shards_results_over_another_file() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "mine");
    sandbox.write("scene.toml", "shard-results = 'notes.txt'");
    sandbox
        .run("verify --config scene.toml --simulator builtin --resolution 1x1")
        .exits(2)
        .says("scene.toml:1");
    assert_eq!(sandbox.read("notes.txt"), "mine");
}

#[test]
fn a_memory_file_beside_a_folders_design_is_read_once() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out . --format q4.8 --units 1 --unroll 1").ok();
    let memory = "<(cat $tests/released/stored/my-memory.toml)";
    sandbox
        .shell(&format!("$mandelpipe verify --rtl . --simulator icarus --resolution 2x2 --memory {memory}"))
        .ok();
}

#[test]
fn a_number_in_a_file_is_read_by_its_digits_as_on_the_command_line() {
    let sandbox = Sandbox::new();
    let help =
        sandbox.shell("for c in verify bench explore calibrate; do $mandelpipe $c -h; done").ok().stdout;
    let is_whole = |kind: &str| ["N", "BITS", "BYTES", "ADDRESS", "CYCLES", "RATE"].contains(&kind);
    let flags = help.lines().filter_map(|line| line.split_once("--")?.1.split_once('>')?.0.split_once(" <"));
    let keys: Vec<_> = flags.filter(|(_, kind)| is_whole(kind)).map(|(flag, _)| flag).collect();
    assert!(keys.len() > 25 && keys.contains(&"max-iter"), "{keys:?}");
    let settings = keys.iter().map(|key| format!("{key} = 32.000"));
    for setting in settings.chain(["resolution = [1.000, 2]", "crop = [0, 0, 1.000, 1]"].map(String::from)) {
        sandbox.write("scene.toml", &setting);
        sandbox
            .run("render --config scene.toml")
            .exits(2)
            .says(&format!("scene.toml:1: {setting}: expected"));
    }
    sandbox.write("scene.toml", "span = 1e-400");
    let too_deep = sandbox.run("render --config scene.toml").exits(2);
    too_deep.says("too deep for any format: it needs 1339 fraction bits").says("span is set at scene.toml:1");

    sandbox.write("scene.toml", "max-iter = 1e1\nresolution = [0x1, 9_20]\ncenter = [0, 0]\nspan = 0.000_1");
    let run = sandbox.run("render --config scene.toml --json").ok();
    let black = "note: no pixel escaped in 10 iterations; --max-iter auto finds how many this view needs\n";
    assert_eq!((&run.json()["iterations"], &*run.stderr), (&9200.into(), black));
}

#[test]
fn a_windows_path_in_double_quotes_is_shown_as_written_with_its_cause() {
    let sandbox = Sandbox::new();
    // The first is not TOML. The others are, and hold a line break and a tab.
    for line in [r#"output = "C:\new\x.png""#, r#"output = "C:\new\table.png""#, r#"output = ["C:\new.png"]"#]
    {
        sandbox.write("scene.toml", line);
        sandbox.run("render --config scene.toml").exits(2).says(line).says("a backslash starts an escape");
    }
    sandbox.write("part.toml", r#"description = "From C:\Users""#);
    sandbox
        .run("simulate --target part.toml")
        .exits(2)
        .says("part.toml:1")
        .says("a backslash starts an escape");
    assert_eq!(sandbox.list(""), ["part.toml", "scene.toml"]);

    sandbox.write("scene.toml", r#"output = ['a\new.raw', "b\\new.raw"]"#);
    sandbox.run("render --config scene.toml --resolution 1x1").ok();
    assert_eq!(sandbox.list("")[..2], [r"a\new.raw", r"b\new.raw"]);
}

#[test]
fn other_spellings_are_taken() {
    let sandbox = Sandbox::new();
    let iterations = |flags: &str| sandbox.json(&format!("render {flags}"))["iterations"].as_u64().unwrap();
    let usual = iterations("--resolution 6x4 --center -0.4,0.6 --max-iter 1000 --palette gray");
    for flags in [
        "--resolution 6,4 --centre -0.4+0.6i --max-iter 1e3 --palette grey",
        "--resolution 6×4 --center -0.4,0.6 --max-iter 0x3e8",
        "--resolution 6x4 --center -0.4,0.6 --max-iter 1_000",
    ] {
        assert_eq!(iterations(flags), usual, "{flags}");
    }
    for backend in ["simulator", "simulate"] {
        let json = sandbox.json(&format!("bench --backend {backend} --preset STARPU --image-size 8"));
        assert!(json["basis"] == "modelled" && json["pixels"] == 64, "{json}");
    }
    sandbox.run("verify --simulator iverilog --help").ok();
}
