//! The HTML report in a real browser, random scenes, and JUnit files.

use serde_json::json;

use crate::support::{Run, Sandbox, binary, number, root};

/// A name that would be markup if it were let through.
const NAME: &str = "<marquee onstart=alert(1)>&amp;\"'é";

/// A design in a folder of that name, which is wrong only for Julia sets.
fn with_a_fault() -> Sandbox {
    let sandbox = Sandbox::new();
    run(&sandbox, "generate --format q4.14 --units 2 --unroll 2 --out", NAME).ok();
    sandbox.edit(&format!("{NAME}/rtl/mandelpipe_calculate.v"), "julia ? julia_im", "julia ? julia_re");
    sandbox
}

fn run(sandbox: &Sandbox, args: &str, last: &str) -> Run {
    Run::of(sandbox.command(binary()).args(args.split_whitespace()).arg(last))
}

#[test]
fn pages_open_offline_and_show_what_their_commands_found() {
    let (sandbox, target) = (with_a_fault(), format!("{NAME}.toml"));
    let part = std::fs::read_to_string(root().join("constraints/targets/arty-a7-35.toml")).unwrap();
    sandbox.write(&target, part.replace("\"Digilent Arty A7-35T\"", "'<script>alert(1)</script>'"));
    sandbox.write("scene.toml", "resolution = '300x200'\njulia = [-0.4, 0.6]\n");

    let simulate = run(
        &sandbox,
        "simulate --config scene.toml --units 9 --json --report simulate.html --target",
        &target,
    );
    let simulate = simulate.ok().json();
    let verify = "verify --simulator icarus --resolution 16x9 --max-iter 9 --julia -0.4,0.6 --report verify.html --rtl";
    run(&sandbox, verify, NAME).exits(1);
    run(&sandbox, "explore --config scene.toml --format q4.14,f32 --report explore.html --target", &target)
        .ok();
    sandbox.run("simulate --resolution 16384x16384 --max-iter 4 --units 256 --report large.html").ok();
    sandbox.run("simulate --resolution 1x1 --units 1 --max-iter 0 --report small.html").ok();

    let pages = sandbox.shell("python3 $tests/python/open_pages.py *.html").ok().json();
    let expected = [
        (
            "simulate.html",
            json!(["summary", "dataflow", "timeline", "resources"]),
            simulate["verdict"].as_str().unwrap(),
        ),
        (
            "verify.html",
            json!(["summary", "comparison", "differences", "coverage", "dataflow", "timeline"]),
            "of 144 pixels differ",
        ),
        (
            "explore.html",
            json!(["summary", "differences", "pareto", "dataflow", "timeline", "resources"]),
            "Build the winner",
        ),
        ("large.html", json!(["summary", "dataflow", "timeline"]), "0 of 268,435,456 pixels differ"),
        ("small.html", json!(["summary", "dataflow", "timeline"]), "0 of 1 pixels differ"),
    ];
    for (name, sections, says) in expected {
        let (page, html) = (&pages[name], sandbox.read(name));
        let text = page["text"].as_str().unwrap();
        let found = page["sections"].as_array().unwrap().iter().filter(|id| *id != "warnings");
        assert_eq!(json!(found.collect::<Vec<_>>()), sections, "{name}");
        assert!(text.contains(says) && !text.contains("NaN"), "{name}: {text}");
        assert!(html.len() < 5_000_000 && number(&page["height"]) < 4000.0, "{name}");
        assert!(
            !page["tags"].as_array().unwrap().iter().any(|tag| tag == "marquee" || tag == "script"),
            "{name}"
        );
    }
    let failed = pages["verify.html"]["text"].as_str().unwrap();
    assert!(failed.contains("What it should have drawn") && !failed.contains("is the limit"), "{failed}");
    let text = pages["simulate.html"]["text"].as_str().unwrap();
    assert!(text.contains(NAME) && text.contains("<script>alert(1)</script>"), "{text}");

    // The command stands on its own, without the config file.
    let command = pages["simulate.html"]["commands"][0].as_str().unwrap();
    assert_eq!(
        sandbox.shell(&format!("rm scene.toml; ${command} --json")).ok().json()["cycles"],
        simulate["cycles"].as_u64().unwrap()
    );
    sandbox.run("simulate --report page.png").exits(2).says("must end in .html");
}

#[test]
fn every_warning_leads_its_page_and_no_tick_comes_with_it() {
    let sandbox = Sandbox::new();
    let design = "--target arty-a7-35 --clock-mhz 900 --resolution 4x4 --max-iter 4";
    let commands = [
        ("simulate", "--units 16 --unroll 16 --plain"),
        ("verify", "--format q4.8 --units 1 --unroll 1 --simulator builtin --span 0.01 --seed 2"),
        ("explore", "--format q4.8 --span 0.01 --port stream --memory-latency 9"),
    ];
    let runs = commands.map(|(name, flags)| {
        (name, sandbox.run(&format!("{name} {design} {flags} --report {name}.html")).ok())
    });
    sandbox.run("simulate --resolution 4x4 --report sound.html").ok();
    let pages = sandbox.shell("python3 $tests/python/open_pages.py *.html").ok().json();
    for (name, run) in runs {
        let page = &pages[format!("{name}.html")];
        let warnings: Vec<_> = run.stderr.lines().filter_map(|line| line.strip_prefix("warning: ")).collect();
        assert!(warnings.len() >= 3, "{run:?}");
        assert_eq!((&page["sections"][0], &page["warnings"]), (&json!("warnings"), &json!(warnings)));
        assert!(!page["text"].as_str().unwrap().contains('✓'), "{name}");
    }
    assert!(pages["sound.html"]["text"].as_str().unwrap().contains("✓ 0 of 16 pixels differ"));
    assert_eq!(pages["sound.html"]["warnings"], json!([]));
}

#[test]
fn a_boards_winner_and_its_wait_lead_the_page() {
    let sandbox = Sandbox::new();
    let scene = "--resolution 300x200 --format q4.14,q4.21";
    let best =
        &sandbox.json(&format!("explore --target arty-a7-100 {scene} --report board.html"))["designs"][0];
    let page = &sandbox.shell("python3 $tests/python/open_pages.py board.html").ok().json()["board.html"];
    let lines: Vec<_> = page["text"].as_str().unwrap().lines().filter(|line| !line.is_empty()).collect();
    assert!(
        lines[2].starts_with(&format!("The winner: {} x {} ring", best["units"], best["unroll"])),
        "{lines:?}"
    );
    let ratio = number(&best["wait_seconds"]) / number(&best["frame_seconds"]);
    assert!(
        ratio > 100.0 && lines[6].replace(',', "").ends_with(&format!("{ratio:.0} times the frame's time")),
        "{lines:?}"
    );
    assert_eq!(page["marks"], json!([format!("winner: {}×{}", best["units"], best["unroll"])]));
}

#[test]
fn random_scenes_find_a_fault_and_say_how_to_see_it_again() {
    let sandbox = with_a_fault();
    let flags = "verify --simulator icarus --random 8 --seed 3 --max-iter 6 --json --junit results.xml --rtl";
    let failed = run(&sandbox, flags, NAME)
        .exits(1)
        .says("of 8 scenes failed")
        .says("to run it alone: mandelpipe verify");
    let json = failed.json();
    let failures = json["failures"].as_array().unwrap();
    assert!((1..8).contains(&failures.len()), "{json}");
    for failure in failures {
        let command = failure["command"].as_str().unwrap();
        assert!(command.contains("--julia") && !command.contains("--random"), "{command}");
        sandbox.shell(&format!("${command}")).exits(1).says(failure["message"].as_str().unwrap());
    }

    let read = "import sys, json, xml.etree.ElementTree as tree; suite = tree.parse('results.xml').find('testsuite'); \
                print(json.dumps([suite.get('tests'), suite.get('failures'), \
                [case.findtext('system-out') for case in suite.iter('testcase') if case.find('failure') is not None]]))";
    let commands: Vec<_> = failures.iter().map(|failure| &failure["command"]).collect();
    let junit = Run::of(sandbox.command("python3").args(["-c", read])).ok().json();
    assert_eq!(junit, json!(["8", failures.len().to_string(), commands]));
}

#[test]
fn a_failure_in_the_core_behind_a_screen_can_be_run_again() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --target basys3 --video 640x480 --format q4.14 --units 1 --unroll 2 --max-iter 1 --out .").ok();
    sandbox.edit("rtl/mandelpipe_calculate.v", "julia ? julia_im", "julia ? julia_re");
    let verify = "verify --rtl . --simulator icarus --random 1 --julia -0.4,0.6 --span 1 --center 0,0 --resolution 6x4 --max-iter 9 --json";
    let json = sandbox.run(verify).exits(1).json();
    for failure in [&json["failures"][0], &json["shrunk"]] {
        sandbox.shell(&format!("${}", failure["command"].as_str().unwrap())).exits(1).says("pixels differ");
    }
}

#[test]
fn random_scenes_follow_their_seed_and_pass_on_a_sound_design() {
    let sandbox = Sandbox::new();
    let verify =
        |seed| sandbox.json(&format!("verify --format q4.8 --units 1 --unroll 1 --random 60 --seed {seed}"));
    let [first, again, other] = [1, 1, 2].map(verify);
    assert!(first["scenes"] == 60 && first["rtl_cycles"].as_u64().unwrap() == first["sim_cycles"], "{first}");
    let [first, again, other] = [first, again, other].map(|json| number(&json["iterations"]));
    assert!(first == again && first != other);
    sandbox.run("verify --random 2 -o a.png").exits(2).says("-o can't be given with --random");
    sandbox.run("verify --random 2 --schedule line --max-iter 5").exits(2).says("does at most 4 iterations");
}
