//! `synth --from`: reading a finished Vivado or Quartus build.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, binary};

/// What the reports in `tests/vendor/reports` are of.
const DESIGN: &str = "--format q4.21 --units 2 --unroll 4";
const FIT: &str = "run/mandelpipe.fit.rpt";
const STA: &str = "run/mandelpipe.sta.rpt";
const ROUTED: &str = "run/mandelpipe_board_timing_summary_routed.rpt";

/// A sandbox with a target's reports in `run`, and the command that reads them.
fn with_reports(target: &str) -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!("cp -r \"$tests\"/vendor/reports/{target} run")).ok();
    (sandbox, format!("synth --from run --target {target} {DESIGN}"))
}

/// A sandbox with the generated folder `build`, as a script would leave it.
fn built(target: &str, tool: &str) -> Sandbox {
    let (sandbox, _) = with_reports(target);
    sandbox.run(&format!("generate --target {target} {DESIGN} --out build")).ok();
    sandbox.shell(&format!("touch run/* && mv run build/{tool}/out")).ok();
    sandbox
}

fn counts([luts, ffs, dsps, rams]: [u64; 4]) -> Value {
    json!({"luts": luts, "ffs": ffs, "dsps": dsps, "rams": rams})
}

#[test]
fn each_tools_reports_are_read() {
    for (target, tool, used, alms, timing, watts) in [
        (
            "arty-a7-35",
            "Vivado 2020.2",
            [5210, 6904, 24, 19],
            None,
            [100.0, 1000.0 / 8.75, 1.25, 0.041, 3.0],
            Some(0.412),
        ),
        (
            "alveo-u250",
            "Vivado 2024.1",
            [4870, 8412, 24, 2],
            None,
            [200.0, 250.0, 1.0, 0.019, 1.968],
            Some(3.318),
        ),
        (
            "de10-nano",
            "Quartus 23.1std.1",
            [5400, 7120, 24, 49],
            Some(3655),
            [50.0, 121.95, 11.8, 0.112, 8.82],
            Some(0.5),
        ),
        (
            "de10-agilex",
            "Quartus 24.1.0",
            [5931, 10460, 20, 23],
            Some(4102),
            [200.0, 540.25, 3.2, 0.0, 1.575],
            None,
        ),
    ] {
        let (sandbox, synth) = with_reports(target);
        let read = sandbox.json(&synth);
        assert_eq!(
            [&read["tool"], &read["used"], &read["alms"]],
            [&json!(tool), &counts(used), &json!(alms)]
        );
        for (key, figure) in
            ["clock_mhz", "fmax_mhz", "setup_ns", "hold_ns", "pulse_width_ns"].into_iter().zip(timing)
        {
            assert!((read["timing"][key].as_f64().unwrap() - figure).abs() < 1e-9, "{key}: {read}");
        }
        assert_eq!([&read["timing"]["met"], &read["power"]["watts"]], [&json!(true), &json!(watts)]);
    }
}

#[test]
fn a_generated_folder_needs_no_other_flag_and_no_tool() {
    let sandbox = built("de10-nano", "quartus");
    let generated = sandbox.run("generate --config build/design.toml --out again").ok().stdout;
    let run = Run::of(sandbox.command(binary()).args(["synth", "--from", "build"]).env("PATH", "")).ok();
    assert_eq!(run.stderr, "");
    let row = |name: &str| {
        let cells = run.stdout.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        cells.split_whitespace().map(String::from).collect::<Vec<_>>()
    };
    assert_eq!(row("Quartus 23.1std.1"), ["5,400", "7,120", "24", "49"]);
    let estimate = row("our estimate");
    assert!(generated.contains(&format!("estimated: {} LUTs", estimate[0])), "{generated}");
    let more = 5400 - estimate[0].replace(',', "").parse::<i64>().unwrap();
    assert_eq!(row("difference")[0].replace(',', ""), format!("{more:+}"));
    run.says("ALMs      3,655 (8.7%)")
        .says("met at 50 MHz")
        .says("0.500 W, as estimated by Quartus 23.1std.1 and not measured")
        .says("confidence Low");

    for folder in ["build/quartus", "build/quartus/out", "build --units 2 --format q4.21"] {
        sandbox.run(&format!("synth --from {folder}")).ok().says("2 x 4 ring, q4.21");
    }
    sandbox.run("synth --from build --units 3").exits(2).says("--units 3: build/design.toml says");
    sandbox.run("synth --from build --name julia").exits(2).says("was generated with mandelpipe");
    sandbox.run("synth --from build --clock-mhz 80").ok().says("clock of 50 MHz, and the design's is 80 MHz");
    sandbox.run("synth --from build --route").exits(2).says("--route can't be given with --from");
}

#[test]
fn reports_from_before_the_design_are_doubted_and_correct_nothing() {
    let sandbox = built("alveo-u250", "vivado");
    sandbox.shell("touch -d '1 hour ago' build/vivado/out/power.rpt").ok();
    sandbox.run("synth --from build").ok().says("power.rpt is older than build/design.toml");
    sandbox.run("synth --from build --model mine.tsv").exits(2).says("Build again");
    assert_eq!(sandbox.list("."), ["build"]);
}

#[test]
fn a_size_far_from_the_estimate_corrects_a_table_only_with_the_builds_own_design() {
    let (sandbox, _) = with_reports("alveo-u250");
    let forgetful = "synth --from run --target alveo-u250";
    sandbox.run(forgetful).ok().says("4,870 LUTs where");
    sandbox.run(&format!("{forgetful} --model mine.tsv")).exits(2).says("Give the build's own flags");
    assert_eq!(sandbox.list("."), ["run"]);

    sandbox.run("generate --target alveo-u250 --out build").ok();
    sandbox.shell("cp build/design.toml run && touch run/*.rpt").ok();
    sandbox.run("synth --from run --model mine.tsv").ok().says("4,870 LUTs where").says("Wrote     mine.tsv");
}

#[test]
fn a_missing_report_is_named_and_null() {
    let (sandbox, synth) = with_reports("alveo-u250");
    sandbox.shell("rm run/timing.rpt run/power.rpt").ok();
    sandbox
        .run(&synth)
        .ok()
        .says("Timing    unknown: there is no timing report")
        .says("warning: there is no power");
    let read = sandbox.json(&synth);
    assert_eq!([read.get("timing"), read.get("power")], [Some(&Value::Null); 2]);
    assert_eq!(read["unread"]["power"], "there is no power report beside run/utilization.rpt");

    sandbox.run("synth --from run/utilization.rpt").exits(2).says("name its folder");
    sandbox.shell("rm run/*").ok();
    sandbox.run(&synth).exits(2).says("--from run: there is no utilization report");
    sandbox.run("synth --from run").exits(2).says("--target is required");
    sandbox.run("synth --from nowhere").exits(3).says("can't read nowhere");
}

#[test]
fn failed_timing_is_shown_and_fails() {
    let (sandbox, synth) = with_reports("alveo-u250");
    sandbox.edit("run/timing.rpt", " 1.000", "-1.250");
    (sandbox.run(&synth).exits(1))
        .says("FAILS at 200 MHz, with an Fmax of 160.0 MHz")
        .says("setup -1.250 ns")
        .says("check failed: timing fails; see run/timing.rpt");
}

/// The same as [`with_reports`], with a timing report in which one of a screen's clocks has the least slack.
fn with_a_screen(target: &str, report: &str) -> (Sandbox, String) {
    let (sandbox, synth) = with_reports(target);
    sandbox.shell(&format!("cp \"$tests\"/vendor/reports/screens/$(basename {report}) run")).ok();
    (sandbox, synth)
}

#[test]
fn of_several_clocks_the_core_has_the_rate_and_fmax_and_any_has_the_slack() {
    const VIDEO_PLL: &str = "video_pll|general[0].gpll~PLL_OUTPUT_COUNTER|divclk";
    for (target, report, edit, [mhz, fmax, slack], tightest) in [
        // This clock has a slack and no Fmax.
        ("de10-nano", STA, None, [50.0, 121.95, 2.15], "video_clock"),
        ("de10-nano", STA, Some(("7.139", "1.139")), [50.0, 121.95, 1.139], VIDEO_PLL),
        ("de10-nano", STA, Some(("2.150", "-0.15")), [50.0, 121.95, -0.15], "video_clock"),
        ("arty-a7-35", ROUTED, None, [100.0, 1000.0 / 8.75, 0.734], "video_unbuffered"),
        ("arty-a7-35", ROUTED, Some(("0.734", "-0.25")), [100.0, 1000.0 / 8.75, -0.25], "video_unbuffered"),
    ] {
        let (sandbox, synth) = with_a_screen(target, report);
        edit.into_iter().for_each(|(old, new)| sandbox.edit(report, old, new));
        for clock in [String::new(), format!("--clock-mhz {mhz}")] {
            let run = sandbox.run(&format!("{synth} {clock} --json")).exits((slack < 0.0).into());
            let timing = &run.json()["timing"];
            let read = ["clock_mhz", "fmax_mhz", "setup_ns"].map(|key| timing[key].as_f64().unwrap());
            assert_eq!((read, &timing["setup_clock"]), ([mhz, fmax, slack], &json!(tightest)));
            assert!(!run.stderr.contains("for a clock of"), "{run:?}");
        }
        sandbox.run(&synth).says(&format!("that setup slack is on {tightest},"));
    }
}

#[test]
fn the_cores_clock_is_known_by_its_name_and_in_another_project_by_its_rate() {
    for (target, report, ours, [core, pixel]) in
        [("de10-nano", STA, "pll|", [50.0, 74.25]), ("arty-a7-35", ROUTED, "unbuffered", [100.0, 148.5])]
    {
        let (sandbox, synth) = with_a_screen(target, report);
        // The pixel clock's rate doesn't hide that the core was built for another.
        sandbox.run(&format!("{synth} --clock-mhz {pixel}")).ok().says(&format!("for a clock of {core} MHz"));

        sandbox.edit(report, "video_", "hdmi_");
        sandbox.edit(report, ours, "wizard_");
        let found = |clock: &str| sandbox.json(&format!("{synth} {clock}"))["timing"]["clock_mhz"].clone();
        assert_eq!([found(&format!("--clock-mhz {core}")), found("")], [core, pixel]);
    }
}

#[test]
fn a_failure_that_no_slack_shows_is_named() {
    for (target, file, old, new, why) in [
        ("de10-agilex", STA, "2.604", "-2.604", "the recovery slack is -2.604 ns"),
        ("de10-agilex", STA, "Closure      ; Pass", "Closure ; Fail", "Quartus says that timing is not met"),
        ("alveo-u250", "run/timing.rpt", "are met.", "are not met.", "Vivado says that timing is not met"),
    ] {
        let (sandbox, synth) = with_reports(target);
        assert!(sandbox.json(&synth)["timing"]["remark"].is_null());
        sandbox.edit(file, old, new);
        sandbox.run(&synth).exits(1).says("FAILS at").says(why);
    }
}

#[test]
fn a_build_that_failed_or_is_another_is_refused() {
    let failed = "Failed - Thu Mar  5 14:20:11 2026 ;\nError (11802): the part is too small\n;";
    for (target, file, old, new, status, why) in [
        ("de10-nano", FIT, "Successful - ", failed, 3, "2026\": Error (11802): the part is too small"),
        ("de10-nano", FIT, "Successful", "Failed", 3, "Fitter Status is \"Failed - Thu"),
        ("de10-nano", FIT, "; Fitter Messages ;", "", 2, "it is cut short"),
        (
            "de10-nano",
            FIT,
            "Fitter report",
            "Flow report",
            2,
            "this is not Vivado's or Quartus's utilization",
        ),
        (
            "de10-nano",
            FIT,
            "5CSEBA6U23I7",
            "5CSEMA5F31C6",
            2,
            "5CSEMA5F31C6, and the target's is 5CSEBA6U23I7",
        ),
        (
            "de10-nano",
            FIT,
            "mandelpipe_board",
            "blink",
            2,
            "top module is blink, and the design's is mandelpipe_board",
        ),
        ("de10-nano", FIT, "; 7120 ", "; 0 ", 2, "optimised away"),
        (
            "alveo-u250",
            "run/utilization.rpt",
            ": Routed",
            ": Synthesized",
            2,
            "before the design was fully placed",
        ),
        ("alveo-u250", "run/utilization.rpt", " -file", " -cells unit0 -file", 2, "report of a whole design"),
    ] {
        let (sandbox, synth) = with_reports(target);
        sandbox.edit(file, old, new);
        let run = sandbox
            .run(&format!("{synth} --model mine.tsv"))
            .exits(status)
            .says(&format!("{file}: "))
            .says(why);
        assert_eq!((run.stdout, sandbox.list(".")), (String::new(), vec!["run".into()]));
    }
}

#[test]
fn a_timing_report_that_cant_be_used_leaves_the_check_undone() {
    for (target, file, old, new, why) in [
        (
            "de10-nano",
            STA,
            "14:21:30",
            "14:19:30",
            "another run than run/mandelpipe.fit.rpt: its date is earlier",
        ),
        ("de10-nano", STA, "report for mandelpipe", "report for old", "another revision"),
        (
            "de10-nano",
            STA,
            "Info: Quartus Prime Timing Analyzer was s",
            "Error: It was uns",
            "Quartus failed",
        ),
        ("de10-agilex", STA, "; final ", "; placed ", "before the design was fully routed"),
        ("alveo-u250", "run/timing.rpt", "v.2024.1", "v.2023.2", "Vivado 2023.2 wrote it"),
        ("alveo-u250", "run/timing.rpt", "Tue Mar  3", "Mon Mar  2", "its date is earlier"),
        ("alveo-u250", "run/timing.rpt", "1.000", "NA", "no path was timed"),
    ] {
        let (sandbox, synth) = with_reports(target);
        sandbox.edit(file, old, new);
        let read = sandbox
            .run(&format!("{synth} --json"))
            .exits(3)
            .says(&format!("error: {file}: "))
            .says(why)
            .json();
        assert!(read["timing"].is_null() && read["used"]["luts"].is_u64(), "{read}");
    }
    let (sandbox, synth) = with_reports("alveo-u250");
    sandbox.write("run/power.rpt", "");
    sandbox.run(&synth).ok().says("Power     unknown: run/power.rpt: it is empty");
}

#[test]
fn the_latest_step_is_taken_whatever_its_name_and_a_tie_is_refused() {
    let (sandbox, synth) = with_reports("arty-a7-35");
    let placed = sandbox.read("run/mandelpipe_board_utilization_placed.rpt");
    sandbox.write("run/a.rpt", placed.replace("Fully Placed", "Synthesized").replace("5210", "6000"));
    let run = sandbox.run(&format!("{synth} --json")).ok().says("ignored run/a.rpt");
    assert_eq!(run.json()["used"]["luts"], 5210);

    let timing = sandbox.read("run/mandelpipe_board_timing_summary_routed.rpt");
    sandbox.write(
        "run/b.rpt",
        timing.replace("_routed.rpt", "_postroute_physopted.rpt").replace("1.250", "1.500"),
    );
    sandbox.write("run/area.txt", placed.replace("Fully Placed", "Routed").replace("5210", "52100"));
    let read =
        sandbox.run(&format!("{synth} --json")).ok().says("check that it is a build of this design").json();
    assert_eq!([&read["used"]["luts"], &read["timing"]["setup_ns"]], [&json!(52100), &json!(1.5)]);

    sandbox.shell("cp run/area.txt run/copy.rpt").ok();
    sandbox.run(&synth).exits(2).says("run/area.txt and run/copy.rpt are both");
}

#[test]
fn reports_from_windows_read_the_same() {
    for target in ["arty-a7-35", "de10-nano"] {
        let (sandbox, synth) = with_reports(target);
        let read = sandbox.json(&synth);
        // The last line has a degree sign in Latin-1.
        sandbox.shell(r"for f in run/*; do printf 'at 85 \260C\n' >> $f; done; sed -i 's/$/\r/' run/*").ok();
        assert_eq!(sandbox.json(&synth), read);
    }
}

/// The cells of the fastest design's row that `explore` prints, from its LUTs to its RAMs.
fn explored(sandbox: &Sandbox, flags: &str) -> Vec<u64> {
    let text = sandbox.run(&format!("explore --resolution 8x8 --max-iter 20 {flags}")).ok().stdout;
    let row = text.lines().find(|line| line.contains(" q4.21 ") && line.ends_with('%')).unwrap();
    let cells: Vec<_> = row.split_whitespace().collect();
    cells[cells.len() - 5..][..4].iter().map(|cell| cell.replace(',', "").parse().unwrap()).collect()
}

#[test]
fn a_corrected_table_gives_explore_the_vendors_counts() {
    const REST: &str =
        "--skip none --pipe-depth 16 --reorder-depth 128 --dwell-bits 16 --bus-bits 64 --burst-beats 16";
    let sandbox = Sandbox::new();
    sandbox.shell("cp -r \"$tests\"/vendor/reports/* . && cp -r de10-agilex pac-d5005").ok();
    sandbox.shell("sed -i 's/AGFB014R24B2E2V/1SX280HN2F43E2VG/; s/5,931/6,222/' pac-d5005/*").ok();
    let builds = [
        ("arty-a7-35", [5210, 6904, 24, 19]),
        ("de10-nano", [5400, 7120, 24, 49]),
        ("de10-agilex", [5931, 10460, 20, 23]),
        ("pac-d5005", [6222, 10460, 20, 23]),
    ];
    let correct = |target| {
        let synth = format!("synth --from {target} --target {target} {DESIGN} {REST} --model mine.tsv");
        sandbox.run(&synth).ok().says("Wrote     mine.tsv")
    };
    builds.iter().for_each(|(target, _)| drop(correct(target)));
    let table = sandbox.read("mine.tsv");
    correct(&"pac-d5005");
    assert_eq!(sandbox.read("mine.tsv"), table);
    let added = table.strip_prefix(include_str!("../../host/data/resources.tsv")).unwrap();
    assert_eq!(added.lines().count(), builds.len());
    for (target, used) in builds {
        assert_eq!(explored(&sandbox, &format!("--target {target} {DESIGN} {REST} --model mine.tsv")), used);
    }

    // Quartus took 20 DSPs for our 24, so a limit that only the corrected design meets must let it in.
    let larger = format!("--target de10-agilex --format q4.21 --units 4 --unroll 4 {REST}");
    let dsps =
        explored(&sandbox, &larger)[2] * 20 / explored(&sandbox, &larger.replace("units 4", "units 2"))[2];
    assert_eq!(explored(&sandbox, &format!("{larger} --max-dsps {dsps} --model mine.tsv"))[2], dsps);
}

#[test]
fn explore_says_when_generate_will_judge_its_winner_otherwise() {
    const NOTE: &str = "so `generate` will warn";
    let (sandbox, synth) = with_reports("arty-a7-35");
    sandbox.run(&format!("{synth} --model mine.tsv")).ok();
    for (flags, warning) in [
        ("", None),
        ("--model mine.tsv", Some("warning: the design can't fit")),
        ("--margin 0", Some("warning: the design may not close timing")),
    ] {
        let explore = format!("explore --target arty-a7-35 --format q4.21 --resolution 256x256 {flags}");
        let text = sandbox.run(&explore).ok().stdout;
        let next = sandbox.run(text.rsplit_once(" mandelpipe ").unwrap().1.trim()).ok();
        assert_eq!(text.contains(NOTE), warning.is_some(), "{text}");
        assert!(warning.map_or(next.stderr.is_empty(), |words| next.stderr.contains(words)), "{next:?}");
    }
}

#[test]
fn a_users_table_loses_nothing() {
    let (sandbox, synth) = with_reports("alveo-u250");
    let correct = |table: &str| sandbox.run(&format!("{synth} --model {table}"));
    let rows = include_str!("../../host/data/resources.tsv").lines();
    let own: String = rows.filter(|row| !row.contains("\tq4.21\t")).map(|row| format!("{row}\n")).collect();
    for (name, text, why) in [
        ("few.tsv", &*own, "few.tsv: there is no stage in q4.21"),
        ("other.tsv", "a\tb\n", "other.tsv:1: expected"),
        ("notes.md", "mine", "must end in .tsv"),
    ] {
        sandbox.write(name, text);
        correct(name).exits(2).says(why);
        assert_eq!(sandbox.read(name), text);
    }
    correct("new.tsv --tiling ecp5").exits(2).says("with the ecp5 tiling");

    correct("mine.tsv").ok();
    let first = sandbox.read("mine.tsv");
    sandbox.write("mine.tsv", format!("{first}# my note\n"));
    sandbox.edit("run/utilization.rpt", "4870", "4999");
    correct("mine.tsv").ok();
    let (rest, row) = first.trim_end().rsplit_once('\n').unwrap();
    assert_eq!(sandbox.read("mine.tsv"), format!("{rest}\n# my note\n{}\n", row.replace("4870", "4999")));
}
