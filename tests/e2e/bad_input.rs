//! Bad flags end with status 2 and a message that names the flag, the value and what is allowed.

use crate::support::Sandbox;

#[test]
fn messages_name_the_flag_the_value_and_the_rule() {
    let sandbox = Sandbox::new();
    let commands = [
        "render --resolution 0x10",
        "render --resolution 65537x1",
        "render --resolution big",
        "render --max-iter -1",
        "render --radius 1.9",
        "render --radius 4.5 --format q4.14",
        "render --span 0",
        "render --view 0,0,0,1",
        "render --view -1,-1,1,1 --span 2",
        "render --view 0,0,1e6,1",
        "render --center 0,0 --span 1e-30 --format f32",
        "render --center 1e-50,0 --format f32",
        "render --julia 1e-20,0 --format f32",
        "render --julia 8,0 --format q4.14",
        "render --julia 1",
        "render --view -8,-8,8.1,8 --format q4.14",
        "render --span 1e-9 --format q4.8",
        "render --crop 1000,0,25,1",
        "render --crop 4294967295,0,2,1",
        "render --format q4.509",
        "render --preset altis-6",
        "render --max-iter 70000 -o a.pgm",
        "render -o picture",
        "simulate --units 257",
        "simulate --unroll 0",
        "simulate --schedule line --unroll 16",
        "simulate --dwell-bits 8",
        "simulate --dwell-bits 12",
        "simulate --bus-bits 96",
        "simulate --bus-bits 1024 --burst-beats 64",
        "simulate --addr-bits 16",
        "simulate --base 4",
        "simulate --stride 64",
        "simulate --memory-gbps 0",
        "generate",
        "generate --out design --preset altis-2 --schedule line",
    ];
    let report = commands.map(|command| {
        let message =
            sandbox.run(command).exits(2).stderr.replace("\nFor more information, try '--help'.\n", "");
        format!("$ {command}\n{message}")
    });
    insta::assert_snapshot!(report.join("\n"));
    assert!(sandbox.list("").is_empty());
}

/// Each command's flags that take numbers, from its help, with what must follow the first number.
fn numeric_flags(sandbox: &Sandbox) -> Vec<(&'static str, String, &'static str)> {
    let mut flags = Vec::new();
    for command in ["simulate", "generate", "verify", "render", "synth", "explore", "bench", "calibrate"] {
        let help = sandbox.run(&format!("{command} -h")).ok().stdout;
        for (flag, rest) in help.lines().filter_map(|line| line.split_once("--")?.1.split_once(" <")) {
            let rest = match rest.split('>').next().unwrap() {
                "FILE" | "DIR" | "CMD" | "PORT" | "NAME|FILE" | "FILE.html" | "FILE.json" | "IDENTIFIER"
                | "FILE.npy" | "NAME[:STEPS]" | "NAME|NUMBER" => {
                    continue;
                }
                "WxH" => "x1",
                "RE,IM" => ",0",
                "RE,IM,RE,IM" | "X,Y,W,H" => ",0,1,1",
                _ => "",
            };
            if flags.iter().all(|(known_command, known, _)| known != flag || *known_command != "simulate") {
                flags.push((command, flag.to_string(), rest));
            }
        }
    }
    assert!(flags.len() > 40, "{flags:?}");
    flags
}

#[test]
fn no_numeric_flag_takes_a_wild_value() {
    let sandbox = Sandbox::new();
    for (command, flag, rest) in numeric_flags(&sandbox) {
        for value in ["nan", "inf", "-inf", "-99999", "1e300", "99999999999999999999", ""] {
            sandbox.run(&format!("{command} --{flag}={value}{rest}")).exits(2).says(&format!("--{flag}"));
        }
        sandbox.run(&format!("{command} --{flag} -inf{rest}")).exits(2).says(&format!("for '--{flag} <"));
    }
}

/// The flags for which 0 means something. The others refuse it.
const TAKE_ZERO: &str = "view center crop julia max-iter row-buffer awcache awprot memory-latency base stall-seed \
                         seed margin max-changed imageSize iterations designs";

#[test]
fn zero_is_taken_only_where_it_means_something() {
    let sandbox = Sandbox::new();
    let small = |command| match command {
        "simulate" | "render" | "bench" => Some("--resolution 4x4"),
        "generate" => Some("--out design --target ulx3s-85f"),
        "verify" => Some("--resolution 2x2 --max-iter 2 --units 1 --unroll 1 --simulator builtin"),
        "explore" => Some("--resolution 4x4 --max-iter 2 --target arty-a7-35"),
        "calibrate" => Some("--target arty-a7-35"),
        _ => None,
    };
    for (command, flag, rest) in numeric_flags(&sandbox) {
        if let Some(small) = small(command) {
            let run = sandbox.run(&format!("{command} {small} --{flag}=0{rest}"));
            match TAKE_ZERO.split_whitespace().any(|taker| taker == flag) {
                true => run.ok(),
                false if ["max-dsps", "max-luts"].contains(&&*flag) => run.exits(2).says("s of 0"),
                false => run.exits(2).says(&format!("--{flag}")),
            };
        }
    }
}

#[test]
fn a_frame_larger_than_memory_is_refused_at_once() {
    // The frame is 17 GB. A machine with that much free is held to less by the limit.
    let script =
        "ulimit -v 4000000; $mandelpipe render --threads 2 --resolution 65536x65536 --max-iter 100000";
    let run = Sandbox::new().shell(script);
    assert!(matches!(run.code, Some(2 | 3)) && run.stderr.contains("17.2 GB"), "{run:?}");
}
