//! Flags, JSON and stored files.

use serde_json::Value;

use super::{record, rows, with_stored_files};
use crate::support::Sandbox;

/// How far a modelled figure may move as the circuits are tuned. Any other meaning would move it further.
const DRIFT: f64 = 0.1;

/// The exact figures that the changelog says have changed: a run, a path in its JSON, and the value now.
const CHANGED: [(&str, &str, u64); 2] = [
    ("simulate --config design-wide.toml", "/steps", 7195),
    ("simulate --config design-wide.toml", "/stages/calculate/busy", 24402),
];

#[test]
fn every_command_takes_its_flags() {
    let sandbox = Sandbox::new();
    for [commands, flags] in rows("flags.tsv") {
        for (command, flag) in commands.split(' ').flat_map(|c| flags.split(' ').map(move |flag| (c, flag))) {
            // The words are judged in order, so help comes only if the flag and its value were taken.
            sandbox.run(&format!("{command} {flag} --help")).ok().says("Usage:");
        }
    }
}

/// Where `now` breaks with `released`, which may stand for `?any` value, any `?number` or any `?string`,
/// or for a number with `~` before it. An object or a list may have gained members.
fn break_with(released: &Value, now: &Value) -> Option<String> {
    let holds = match (released, now) {
        (Value::Object(released), Value::Object(now)) => {
            return released.iter().find_map(|(key, released)| match now.get(key) {
                Some(now) => break_with(released, now).map(|what| format!(".{key}{what}")),
                None => Some(format!(".{key} is gone")),
            });
        }
        (Value::Array(released), Value::Array(now)) if !released.is_empty() => {
            let mut now = now.iter();
            released.iter().all(|released| now.any(|now| break_with(released, now).is_none()))
        }
        (Value::String(any), _) if any == "?any" => true,
        (Value::String(any), _) if any == "?number" => now.is_number(),
        (Value::String(any), _) if any == "?string" => now.is_string(),
        (Value::String(about), Value::Number(now)) if about.starts_with('~') => {
            (now.as_f64().unwrap() / about[1..].parse::<f64>().unwrap() - 1.0).abs() <= DRIFT
        }
        _ => released == now,
    };
    (!holds).then(|| format!(" was {released} and is {now}"))
}

#[test]
fn every_command_answers_as_it_did() {
    for line in record("runs.jsonl").lines() {
        let mut released: Value = serde_json::from_str(line).unwrap();
        for (run, path, now) in CHANGED {
            if released["run"].as_str().unwrap().starts_with(run) {
                *released["json"].pointer_mut(path).unwrap() = now.into();
            }
        }
        let now = with_stored_files().json(released["run"].as_str().unwrap());
        assert_eq!(break_with(&released["json"], &now), None, "{}", released["run"]);
    }
}

#[test]
fn a_stored_design_is_generated_whole() {
    let sandbox = with_stored_files();
    for name in ["design", "design-wide", "design-hard", "design-screen"] {
        sandbox.run(&format!("generate --config {name}.toml --out {name}")).ok();
        let (stored, now) =
            (sandbox.read(&format!("{name}.toml")), sandbox.read(&format!("{name}/design.toml")));
        for setting in stored.lines().filter(|line| !line.starts_with('#') && !line.starts_with("version")) {
            assert!(now.lines().any(|line| line == setting), "{setting} is not in\n{now}");
        }
    }
}

#[test]
fn the_viewer_gives_its_address() {
    let script = "coproc { exec $mandelpipe view --no-open --http-port 0 --json; }; head -1 <&$COPROC; kill $COPROC_PID";
    let json = Sandbox::new().shell(script).ok().json();
    assert!(json["address"].as_str().unwrap().starts_with("http://127.0.0.1:"), "{json}");
}

#[test]
fn a_stored_config_and_its_target_are_read_whole() {
    let sandbox = with_stored_files();
    sandbox.run("render --config config.toml").ok();
    assert_eq!(sandbox.path("frame.raw").metadata().unwrap().len(), 48 * 20 * 4);

    assert_eq!(sandbox.run("generate --config config.toml --out folder").ok().stderr, "");
    let constraints = sandbox.shell("cat folder/vivado/*.xdc").ok().stdout;
    let pins = ["W5 [get_ports oscillator", "A18 [get_ports uart_tx", "B18 [get_ports uart_rx"];
    let more =
        ["U16 [get_ports led", "U18 [get_ports button", "xc7a35tcpg236-1", "LVCMOS33", "-period 10.000"];
    for setting in pins.into_iter().chain(more).chain(["CONFIG_VOLTAGE 3.3"]) {
        assert!(constraints.contains(setting), "{setting} is not in\n{constraints}");
    }
    assert!(sandbox.read("folder/README.md").contains("The centre button resets the design"));
}

#[test]
fn stored_measurements_are_used_in_every_format() {
    let sandbox = with_stored_files();
    let explore = "explore --target ecp5-85f --model resources.tsv --resolution 8x8 --units 1 --unroll 1";
    for (format, dsps) in [("q4.8", 3), ("q4.60", 30), ("f32", 12), ("f64", 24)] {
        assert_eq!(sandbox.json(&format!("{explore} --format {format}"))["designs"][0]["dsps"], dsps);
    }
    sandbox.shell(r"sed -i '/stage\tq4.8\t/s/\t3\t0$/\t7\t0/' resources.tsv").ok();
    assert_eq!(sandbox.json(&format!("{explore} --format q4.8"))["designs"][0]["dsps"], 7);
}

#[test]
fn the_exit_statuses_keep_their_meanings() {
    let sandbox = Sandbox::new();
    let missing_detail =
        "--center -1.25,0.03 --span 0.3 --max-iter 1000 --resolution 1024x1024 --crop 640,160,32,32";
    sandbox
        .run(&format!("bench --backend cpu --subdivide --verify --preset mandelbrot-dyn {missing_detail}"))
        .exits(1);
    sandbox.run("render --resolution 0x0").exits(2);
    sandbox.run("render --config missing.toml").exits(3);
}
