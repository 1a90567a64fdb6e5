//! `sweep`: its rows, its lists, its files, and how it is split and resumed.

use std::process::Stdio;
use std::sync::Mutex;
use std::time::Duration;

use mandelpipe::command::{Event, SweepRequest};
use mandelpipe::{Scene, Setting};
use serde_json::{Value, json};

use crate::support::{Run, Sandbox, binary, has_null, number, root};

const SMALL: &str = "--resolution 48x32 --max-iter 60";

fn designs(sandbox: &Sandbox, flags: &str) -> Vec<Value> {
    rows_of(&sandbox.shell(&format!("MANDELPIPE_CACHE=cache $mandelpipe sweep {flags} --json")).ok())
}

fn rows_of(run: &Run) -> Vec<Value> {
    run.json()["designs"].as_array().unwrap().clone()
}

fn column(rows: &[Value], key: &str) -> Value {
    rows.iter().map(|row| row[key].clone()).collect()
}

/// Every combination of these lists, as flags, with the last list varying fastest.
fn combinations(lists: &[(&str, &str)]) -> Vec<String> {
    lists.iter().fold(vec![String::new()], |all, (flag, list)| {
        all.iter()
            .flat_map(|flags| list.split(',').map(move |value| format!("{flags} --{flag}={value}")))
            .collect()
    })
}

/// Sweeps some lists, and compares each row with `simulate`. Returns the numbers of legal and of illegal rows.
#[track_caller]
fn equals_simulate(fixed: &str, lists: &[(&str, &str)]) -> [usize; 2] {
    let sandbox = Sandbox::new();
    let listed: String = lists.iter().map(|(flag, list)| format!(" --{flag}={list}")).collect();
    let (rows, all) = (designs(&sandbox, &format!("{fixed}{listed}")), combinations(lists));
    assert_eq!(rows.len(), all.len());
    for (row, flags) in rows.iter().zip(all) {
        let run = sandbox.run(&format!("simulate {fixed}{flags} --least-depths=false --json"));
        if let Some(reason) = row["reason"].as_str() {
            assert!(has_null(row, "cycles"), "{row}");
            run.exits(2).says(&format!("error: {reason}\n"));
            continue;
        }
        let (warning, mut alone) = (run.stderr.clone(), run.ok().json());
        alone["keeps_up"] = alone["video"]["keeps_up"].clone();
        alone["calculate_latency"] = alone["latencies"]["calculate"]["latency"].clone();
        let own = ["number", "target", "dram", "memory_gbps", "memory_latency", "warning", "reason"];
        for (key, value) in row.as_object().unwrap().iter().filter(|(key, _)| !own.contains(&key.as_str())) {
            let of_stage =
                || key.split_once('_').and_then(|(stage, state)| alone["stages"].get(stage)?.get(state));
            assert_eq!(Some(value), alone.get(key).or_else(of_stage), "{key} of{flags}");
        }
        assert!(
            row["warning"].as_str().unwrap_or("").split(". ").all(|part| warning.contains(part)),
            "{row}"
        );
    }
    let illegal = rows.iter().filter(|row| row["reason"].is_string()).count();
    [rows.len() - illegal, illegal]
}

#[test]
fn each_row_is_what_simulate_gives() {
    let lists =
        [("format", "q4.14,f32,q4.70"), ("units", "1,3"), ("unroll", "2,5"), ("skip", "none,repeats,all")];
    assert_eq!(equals_simulate(SMALL, &lists), [36, 0]);
    let lists = [
        ("port", "memory,stream"),
        ("counters", "false,true"),
        ("clock-mhz", "75,333.3"),
        ("memory", "sdram-100,ddr3-800"),
    ];
    assert_eq!(equals_simulate(&format!("{SMALL} --julia -0.4,0.6"), &lists), [8, 8]);
    let lists = [
        ("schedule", "line,ring"),
        ("dwell-bits", "8,12,32"),
        ("memory-gbps", "0.05,9"),
        ("memory-latency", "0,900"),
    ];
    assert_eq!(equals_simulate(&format!("{SMALL} --unroll 60 --stride 4096"), &lists), [16, 8]);
}

#[test]
fn defaults_that_follow_the_target_or_the_view_are_those_of_simulate() {
    let lists =
        [("target", "basys3,pac-d5005,alveo-u250"), ("units", "1,200"), ("operators", "portable,hard")];
    assert_eq!(equals_simulate(SMALL, &lists), [8, 4]);
    let deep = "--resolution 16x16 --center -0.743643887,0.131825904 --span 1e-7 --max-iter auto";
    assert_eq!(equals_simulate(deep, &[("format", "auto,q4.60"), ("units", "1,2")]), [4, 0]);
    assert_eq!(equals_simulate(deep, &[("pipe-depth", "1,40")]), [2, 0]);
    let screen = "--video 640x480 --video-rows 4 --format q4.14 --max-iter 30 --unroll 4";
    assert_eq!(equals_simulate(screen, &[("units", "1,8"), ("bus-bits", "16,32")]), [2, 2]);
}

#[test]
fn a_location_is_the_same_scene_in_the_rows_and_in_the_quoted_commands() {
    let sandbox = Sandbox::new();
    let place = "[location]\nreal = '-0.75'\nimag = '0.1'\nzoom = '30'\n[bailout]\niterations = 90\nescape_radius = 50.0\n";
    sandbox.write("place.f3.toml", place);
    let scene = format!("--resolution 24x16 --location {}", sandbox.path("place.f3.toml").display());
    assert_eq!(equals_simulate(&scene, &[("format", "f64,q4.28,auto"), ("units", "1,2")]), [6, 0]);
    let mixed = format!("sweep {scene} --format f64,q4.28");
    sandbox.run(&mixed).ok().says("radius is not the same in every format");
    sandbox.run(&format!("{mixed} --slurm 2")).exits(2).says("give --radius");

    let flags = format!("{scene} --format q4.21,q4.28");
    let (rows, run) =
        (designs(&sandbox, &flags), sandbox.run(&format!("sweep {flags} --report a.html")).ok());
    let page = sandbox.read_page("a.html");
    let again = page.rsplit("<pre>mandelpipe sweep").next().unwrap().split("</pre>").next().unwrap();
    assert_eq!(designs(&sandbox, again), rows);
    let next = run.stdout.lines().find_map(|line| line.strip_prefix("Next      mandelpipe ")).unwrap();
    let fewest = rows.iter().map(|row| number(&row["cycles"])).fold(f64::MAX, f64::min);
    assert_eq!(number(&sandbox.json(next)["cycles"]), fewest);
}

#[test]
fn the_frame_is_computed_once_for_each_format() {
    let (mut request, tasks) = (SweepRequest::default(), Mutex::new(Vec::new()));
    request.scene = Scene::builder().resolution((20, 10));
    request.vary(Setting::Target, ["basys3", "zcu104"]).unwrap().vary(Setting::Units, 1..=3).unwrap();
    request.vary(Setting::Format, ["f32", "auto", "q4.21"]).unwrap();
    let observer = |event: Event| {
        if let Event::Started { task, .. } = event {
            tasks.lock().unwrap().push(task.to_string());
        }
    };
    assert_eq!(request.run(&observer).unwrap().designs.len(), 18);
    assert_eq!(
        tasks.into_inner().unwrap(),
        ["planning", "computing f32", "simulating", "computing q4.21", "simulating"]
    );
    assert_eq!(request.vary(Setting::MaxIter, [1, 2]).unwrap_err().setting(), Some(Setting::MaxIter));
}

#[test]
fn lists_and_ranges_are_read_as_people_type_them() {
    let sandbox = Sandbox::new();
    let values = |flags: &str, key| column(&designs(&sandbox, &format!("--resolution 2x2 {flags}")), key);
    for list in
        ["2,3,4", "2..4", "2..=4", "'2, 3, 4'", "'[2,3,4]'", "2,3,4,", "2..3,4,2", "'2 .. 4'", "0x2..4:1"]
    {
        assert_eq!(values(&format!("--units {list}"), "units"), json!([2, 3, 4]), "{list}");
    }
    assert_eq!(values("--unroll 9,2..7:2,1..70:x4", "unroll"), json!([9, 2, 4, 6, 1, 16, 64]));
    assert_eq!(values("--units 1,2 --units 7", "units"), json!([7]));
    assert_eq!(values("--format Q4.9..Q4.11,f64", "format"), json!(["q4.9", "q4.10", "q4.11", "f64"]));

    let part = std::fs::read(root().join("constraints/targets/zcu104.toml")).unwrap();
    ["study/a.toml", "study/b..c.toml", "one,two.toml"].iter().for_each(|name| sandbox.write(name, &part));
    assert_eq!(values("--target one,two.toml", "target"), json!(["one,two"]));
    sandbox.write("study/all.toml", "units = [1, 2]\nunroll = '3..4'\ntarget = ['a.toml', 'b..c.toml']\n");
    assert_eq!(values("--config study/all.toml --units 5", "target"), json!(["a", "a", "b..c", "b..c"]));
    assert_eq!(values("--config study/all.toml --target zcu104", "unroll"), json!([3, 4, 3, 4]));
    sandbox.run("render --resolution 2x2 --config study/all.toml").ok();
    sandbox.run("simulate --config study/all.toml").exits(2).says("`sweep` takes lists");
}

#[test]
fn a_bad_list_or_too_large_a_sweep_is_refused() {
    let sandbox = Sandbox::new();
    for (flags, message) in [
        ("--units 8..2", "8..2: a range starts with its lower end"),
        ("--units 0..4", "0: expected a whole number from 1 to 256"),
        ("--units 1,,2", "an empty item"),
        ("--units 1-8", "a range like 2..8"),
        ("--units 1..8:0", "never reaches"),
        ("--units 1..8:x1", "never reaches"),
        ("--memory-latency 0..8:x2", "never reaches"),
        ("--reorder-depth 1,024", "write a number without any"),
        ("--clock-mhz 0.5..2", "a range is of whole numbers"),
        ("--format f32..f64", "a range is of whole numbers or of formats in fixed point"),
        ("--skip none,most", "most: "),
        ("--target basys3,banana", "--target banana: expected"),
        ("--units 1,2 --radius 1", "--radius 1"),
        ("--units 1,2 --csv a.rs", "must end in .csv"),
        (
            "--units 1..256 --unroll 1..391",
            "100,096 designs (256 of --units x 391 of --unroll), and the limit is 100,000",
        ),
        (
            "--units 1..256 --unroll 1..1024 --pipe-depth 1..65536 --reorder-depth 1..1e6 --memory-latency 1..1e6",
            "has over 18,",
        ),
    ] {
        sandbox.run(&format!("sweep {flags} --report a.html")).exits(2).says(message);
    }
    assert_eq!(sandbox.list(""), [""; 0]);
    let run =
        sandbox.run("sweep --schedule line --unroll 2,3").ok().says("warning: every combination is illegal");
    run.says("2 illegal").says("--max-iter 256");
}

#[test]
fn the_text_has_a_line_for_each_design_and_names_the_fastest_that_fits() {
    let sandbox = Sandbox::new();
    let flags = format!(
        "{SMALL} --target basys3 --format q4.14 --unroll 4 --units 1,4,32 --dies 1,2 --counters=true,true"
    );
    let (rows, text) = (designs(&sandbox, &flags), sandbox.run(&format!("sweep {flags}")).ok().stdout);
    assert_eq!(column(&rows, "within_guideline"), json!([true, null, true, null, false, null]));
    assert!(number(&rows[4]["cycles"]) < number(&rows[2]["cycles"]));
    let lines: Vec<_> =
        text.lines().skip(2).take(7).map(|line| Vec::from_iter(line.split_whitespace())).collect();
    assert_eq!(lines[0][..6], ["#", "units", "unroll", "dies", "counters", "Cycles"]);
    assert_eq!(lines[3][5].replace(',', ""), rows[2]["cycles"].to_string());
    assert_eq!(lines[4][5..].join(" "), "--dies 2: basys3 has only one die");
    let next = text.lines().find_map(|line| line.strip_prefix("Next      mandelpipe ")).unwrap();
    assert_eq!(number(&sandbox.json(next)["cycles"]), number(&rows[2]["cycles"]));
}

/// A CSV file's rows, as Python's `csv` module reads them.
fn read_csv(sandbox: &Sandbox, name: &str) -> Vec<Value> {
    let read =
        format!("import csv, json; print(json.dumps(list(csv.DictReader(open('{name}', newline='')))))");
    Run::of(sandbox.command("python3").args(["-c", &read])).ok().json().as_array().unwrap().clone()
}

#[test]
fn the_csv_has_the_keys_of_the_json_and_its_text_stays_text() {
    let sandbox = Sandbox::new();
    let part = std::fs::read(root().join("constraints/targets/zcu104.toml")).unwrap();
    let names = ["=1+1", "+A1", "-2", "@SUM(A1)", "1e5", " =2", "a;=3", "b\"\n=4", "plain"];
    names.iter().for_each(|name| sandbox.write(&format!("parts/{name}.toml"), &part));
    let targets = names.map(|name| format!("parts/{name}.toml")).join(",");
    let flags = format!("sweep {SMALL} --units 1 --dies 1,2 --csv all.csv --json --target");
    let run = Run::of(sandbox.command(binary()).args(flags.split(' ')).arg(targets)).ok();

    let (rows, lines) = (rows_of(&run), read_csv(&sandbox, "all.csv"));
    assert_eq!(lines.len(), 2 * names.len());
    for (row, line) in rows.iter().zip(&lines) {
        let (row, line) = (row.as_object().unwrap(), line.as_object().unwrap());
        assert!(row.keys().eq(line.keys()));
        for (value, cell) in row.values().zip(line.values().map(|cell| cell.as_str().unwrap())) {
            match value {
                Value::Null => assert_eq!(cell, ""),
                Value::String(text) => assert_eq!(cell.replace('\'', ""), text.replace('\'', "")),
                other => assert_eq!(cell, other.to_string()),
            }
        }
    }
    let guarded = ["'=1+1", "'+A1", "'-2", "'@SUM(A1)", "'1e5", "' =2", "a;'=3", "b\"\n'=4", "plain"];
    assert_eq!(column(&Vec::from_iter(lines.iter().step_by(2).cloned()), "target"), json!(guarded));
    assert!(lines[1]["reason"].as_str().unwrap().starts_with("'--dies 2: "));
}

#[test]
fn explore_writes_every_design_that_it_simulated() {
    let sandbox = Sandbox::new();
    let explore = format!("explore {SMALL} --target basys3 --max-dsps 9");
    let json = sandbox.json(&format!("{explore} --format q4.8,q4.14 --csv all.csv"));
    let (front, lines) = (json["designs"].as_array().unwrap(), read_csv(&sandbox, "all.csv"));
    assert!(lines.len() == number(&json["simulated"]) as usize && lines.len() > 2 * front.len());
    assert!(front[0].as_object().unwrap().keys().eq(lines[0].as_object().unwrap().keys()));
    let cell = |line: &Value, key: &str| line[key].as_str().unwrap().trim_start_matches('\'').to_string();
    assert!(lines.iter().map(|line| cell(line, "cycles").parse::<u64>().unwrap()).is_sorted());
    for line in lines.iter().step_by(lines.len() / 6) {
        let alone = sandbox.json(&format!("simulate {SMALL} {}", cell(line, "flags")));
        for key in ["cycles", "wait_seconds"] {
            assert_eq!(alone[key].to_string(), cell(line, key), "{line}");
        }
    }
}

#[test]
fn csv_in_a_config_file_is_a_flag_for_bench_and_a_file_for_the_others() {
    let sandbox = Sandbox::new();
    let bench =
        |config: &str| sandbox.run(&format!("bench --imageSize 8 -n 1 --config {config}")).ok().stdout;
    sandbox.write("flag.toml", "csv = true\n");
    sandbox.write("file.toml", "csv = 'a.csv'\n");
    assert!(bench("flag.toml").contains(",") && bench("flag.toml").len() != bench("file.toml").len());
    sandbox.run("explore --target basys3 --resolution 2x2 --units 1 --unroll 1 --config flag.toml").ok();
    assert_eq!(sandbox.list(""), ["file.toml", "flag.toml"]);
    sandbox.run("sweep --resolution 2x2 --config file.toml").ok();
    assert_eq!(sandbox.read("a.csv").lines().count(), 2);
}

#[test]
fn shards_add_up_to_the_whole() {
    let (sandbox, flags) = (Sandbox::new(), format!("{SMALL} --units 1..4 --dies 1,2"));
    let mut parts: Vec<_> =
        (1..=3).flat_map(|n| designs(&sandbox, &format!("{flags} --shard {n}/3 -j 1"))).collect();
    assert_eq!(column(&parts, "number"), json!([1, 4, 7, 2, 5, 8, 3, 6]));
    parts.sort_by_key(|row| row["number"].as_u64());
    assert_eq!(parts, designs(&sandbox, &flags));
    assert_eq!(sandbox.list("cache"), [""; 0]);
    assert!(designs(&sandbox, &format!("{flags} --shard 9/9 --csv none.csv --report none.html")).is_empty());
    assert!(sandbox.read("none.csv").starts_with("number,format,units,"));
}

#[test]
fn a_sweep_that_was_killed_is_resumed() {
    let (sandbox, flags) =
        (Sandbox::new(), "--resolution 256x256 --units 1..20 --unroll 1..20 --csv all.csv");
    let mut sweep = sandbox.command(binary());
    sweep.env("MANDELPIPE_CACHE", "cache").args(["sweep", "--threads", "1"]).args(flags.split(' '));
    let mut sweep = sweep.stdout(Stdio::null()).spawn().unwrap();
    let lines = || {
        sandbox.shell("cat cache/sweep-*/*.journal | grep -c cycles").stdout.trim().parse::<u64>().unwrap()
    };
    while lines() < 5 {
        assert!(sweep.try_wait().unwrap().is_none(), "it ended before it could be killed");
        std::thread::sleep(Duration::from_millis(5));
    }
    sweep.kill().and_then(|()| sweep.wait()).unwrap();
    // Its last line is cut short.
    sandbox.shell("truncate -s -20 cache/sweep-*/*.journal").ok();
    let (whole, journal) = (lines() - 1, sandbox.list("cache"));

    let run = |more: &str| {
        sandbox.shell(&format!("MANDELPIPE_CACHE=cache $mandelpipe sweep {flags} {more} --json")).ok()
    };
    for other in ["--max-iter 2", "--max-iter 2 --memory-latency 33", "--span 30"] {
        assert_eq!(
            (run(other).json()["resumed"].as_u64(), sandbox.list("cache")),
            (Some(0), journal.clone())
        );
    }
    let resumed = run("").says("note: resuming");
    assert_eq!((resumed.json()["resumed"].as_u64(), sandbox.list("cache").len()), (Some(whole), 0));
    assert_eq!(rows_of(&resumed), rows_of(&run("")));
    assert_eq!(sandbox.list(""), ["all.csv", "cache"]);

    let homeless = "MANDELPIPE_CACHE=all.csv $mandelpipe sweep --resolution 2x2";
    sandbox.shell(homeless).ok().says("if this sweep is stopped, it can't be resumed");
}

#[test]
fn the_report_plots_any_column_and_saves_it_as_svg() {
    let (sandbox, name) = (Sandbox::new(), "<img src=x onerror=alert(1)><!--<script>&amp;");
    sandbox.write(
        &format!("{name}.toml"),
        std::fs::read(root().join("constraints/targets/zcu104.toml")).unwrap(),
    );
    let flags = format!("{SMALL} --target 'basys3,{name}.toml' --units 1,2,32 --unroll 1,4 --dies 1,2");
    let rows = designs(&sandbox, &format!("{flags} --report all.html"));
    sandbox.write("rows.json", json!(rows).to_string());
    designs(&sandbox, "--resolution 2x2 --report one.html");

    let pages = sandbox.shell("python3 $tests/python/open_pages.py *.html").ok().json();
    assert_eq!(pages["all.html"]["sections"], json!(["summary", "plots", "reasons"]));
    assert_eq!(pages["one.html"]["sections"], json!(["summary", "plots"]));
    assert!(pages["all.html"]["text"].as_str().unwrap().contains(name));
    assert!(!pages["all.html"]["tags"].as_array().unwrap().contains(&json!("img")));
    let again = pages["all.html"]["commands"][0].as_str().unwrap().replacen("mandelpipe sweep", "", 1);
    assert_eq!(designs(&sandbox, &again), rows);
    sandbox.shell("python3 $tests/python/use_plots.py all.html rows.json").ok();
}
