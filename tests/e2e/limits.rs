//! What the commands say of a design that is beyond its target's limits.

use crate::support::Sandbox;

#[test]
fn bursts_that_are_too_long_for_a_processors_axi3_ports_are_warned_of() {
    let sandbox = Sandbox::new();
    for (name, from, edit) in [
        ("zynq", "arty-a7-35", "s/xc7a35ticsg324-1L/xc7z020clg400-1/"),
        ("no-processor", "de10-nano", "s/5CSEBA6U23I7/5CEBA4F23C7/"),
    ] {
        sandbox.shell(&format!("sed {edit} $tests/../constraints/targets/{from}.toml >{name}.toml")).ok();
    }
    for (flags, is_warned) in [
        ("de10-nano --burst-beats 64", true),
        ("de10-nano --burst-beats 17", true),
        ("zynq.toml --burst-beats 64", true),
        ("de10-nano --burst-beats 16", false),
        ("de10-nano --burst-beats 64 --port stream", false),
        ("no-processor.toml --burst-beats 64", false),
        ("arty-a7-35 --burst-beats 64", false),
    ] {
        for command in ["generate --out design", "simulate --resolution 8x8"] {
            let run = sandbox.run(&format!("{command} --format q4.8 --units 1 --target {flags}")).ok();
            assert_eq!(run.stderr.matches("are AXI3").count(), usize::from(is_warned), "{run:?}");
        }
    }
}

#[test]
fn neither_a_search_nor_advice_lengthens_bursts_beyond_axi3s_unasked() {
    let sandbox = Sandbox::new();
    let slow_memory =
        "--format q4.14 --resolution 129x17 --view -2,-2,2,2 --max-iter 100 --memory-latency 5000";
    let winners_beats = |flags: &str| {
        let json = sandbox.json(&format!("explore {slow_memory} --units 4 --unroll 4 --target {flags}"));
        json["designs"][0]["burst_beats"].as_u64().unwrap()
    };
    assert!(winners_beats("arty-a7-100") > 16 && winners_beats("de10-nano") <= 16);
    assert_eq!(winners_beats("de10-nano --burst-beats 64"), 64);
    for (target, is_lengthened) in [("arty-a7-100", true), ("de10-nano", false)] {
        let json = sandbox.json(&format!("simulate {slow_memory} --target {target}"));
        assert_eq!(json["verdict"].as_str().unwrap().contains("--burst-beats"), is_lengthened, "{json}");
    }
}

#[test]
fn a_board_that_gets_no_top_is_sized_as_the_core_alone() {
    let sandbox = Sandbox::new();
    let targets = "$tests/../constraints/targets";
    sandbox
        .shell(&format!(
            "(cat {targets}/zcu104.toml; sed -n '/^.board/,$p' {targets}/arty-a7-35.toml) >mine.toml"
        ))
        .ok();
    let generate =
        |target| sandbox.run(&format!("generate --out design --format q4.8 --target {target}")).ok();
    let core = generate("zcu104").stdout;
    generate("mine.toml")
        .says("so this is the core alone")
        .says(core.lines().find(|line| line.starts_with("Size")).unwrap());
}

#[test]
fn a_design_that_cannot_fit_gets_a_warning() {
    let sandbox = Sandbox::new();
    for command in [
        "generate --out design",
        "simulate --resolution 8x8",
        "bench --imageSize 8 --dwell-bits 16 --pipe-depth 16",
    ] {
        let run = |units| {
            sandbox
                .run(&format!("{command} --target arty-a7-35 --format q4.21 --unroll 5 --units {units}"))
                .ok()
        };
        assert_eq!(run(3).stderr, "");
        assert!(!run(5).says("warning: the design may not close timing").stderr.contains("can't fit"));
        run(7).says("warning: the design can't fit arty-a7-35").says("105 DSPs of 90");
    }
}

#[test]
fn a_resource_that_the_part_lacks_is_no_share_of_it() {
    let sandbox = Sandbox::new();
    sandbox.shell("sed 's/^dsps = .*/dsps = 0/' $tests/../constraints/targets/zcu104.toml >mine.toml").ok();
    let simulate = sandbox.run("simulate --target mine.toml --resolution 8x8 --report page.html").ok();
    for text in [simulate.stdout, sandbox.read("page.html")] {
        assert!(text.contains("the part has none") && !text.contains("inf%"), "{text}");
    }
}

#[test]
fn a_clock_that_no_such_part_has_gets_a_warning() {
    let sandbox = Sandbox::new();
    let scene = "--resolution 8x8 --format q4.8 --units 1 --unroll 1";
    for command in ["simulate", "explore", "bench", "generate --out design", "verify --simulator builtin"] {
        let run = |mhz| sandbox.run(&format!("{command} {scene} --target zcu104 --clock-mhz {mhz}")).ok();
        run(2000).says("warning: --clock-mhz 2000: no part of the UltraScale+ runs so fast");
        assert_eq!(run(600).stderr, "");
    }
    sandbox.run(&format!("simulate {scene} --clock-mhz 5000")).ok().says("no FPGA that we know runs so fast");
    sandbox
        .run(&format!("bench {scene} --target ulx3s-85f --clock-mhz 500"))
        .ok()
        .says("the board's PLL makes");
}

#[test]
fn a_baud_rate_that_the_board_cannot_have_gets_a_warning_and_no_command_that_fails() {
    let sandbox = Sandbox::new();
    let design = "--resolution 8x8 --format q4.8 --units 1 --unroll 1 --target ulx3s-85f";
    let run = |command: &str, rates: &str| sandbox.run(&format!("{command} {design} {rates}")).ok();
    for command in ["simulate", "bench", "explore"] {
        run(command, "--baud 12000000").says("warning: --baud 12000000: a bit would be");
    }
    assert!(run("simulate", "--clock-mhz 12.5").stdout.contains("at 115,200 baud"));
    for (rates, possible) in [("--clock-mhz 12.5", "--clock-mhz 12.5"), ("--baud 12000000", "--baud 115200")]
    {
        let explore = run("explore --json", rates).json();
        let next = explore["generate"].as_str().unwrap();
        assert!(next.contains(possible), "{next}");
        sandbox.run(next.strip_prefix("mandelpipe ").unwrap()).ok();
    }
}

#[test]
fn an_ecp5_is_offered_only_what_is_no_fuller_than_a_design_that_has_routed() {
    let sandbox = Sandbox::new();
    let generate =
        |design: &str| sandbox.run(&format!("generate --target ulx3s-85f --out design {design}")).ok();
    for routed in [
        "--format q4.14 --units 13 --unroll 6 --skip all --dwell-bits 8 --bus-bits 64 --burst-beats 8 --reorder-depth 1024",
        "--format f32 --units 3 --unroll 3",
        "--format q4.68 --units 1 --unroll 5",
        "--format q4.252 --fold 3 --units 1 --unroll 1",
    ] {
        assert_eq!(generate(routed).stderr, "", "{routed}");
    }
    generate("").says("so this takes --units 3 --unroll 3");
    for (crowded, limit) in [
        ("--format f32 --units 4 --unroll 3", "of the flip-flops, where mandelpipe's guideline is 66%"),
        ("--format q4.124 --fold 3 --units 1 --unroll 4", "where mandelpipe's guideline is 25% and 57%"),
    ] {
        generate(crowded).says("warning: the design may not close timing").says(limit);
    }
    for (format, budget) in [("f32", "66% of the LUTs"), ("q4.124", "25% of the LUTs")] {
        let explore =
            sandbox.run(&format!("explore --target ulx3s-85f --format {format} --resolution 64x64")).ok();
        let text = explore.says(&format!("mandelpipe's guideline: {budget}")).stdout;
        assert_eq!(sandbox.run(text.rsplit_once(" mandelpipe ").unwrap().1.trim()).ok().stderr, "", "{text}");
    }
}

#[test]
fn a_format_wider_than_any_that_has_routed_is_warned_of_and_searched_only_with_a_margin() {
    const WHY: &str = "no format of more than 256 bits is known to route on the ECP5";
    let sandbox = Sandbox::new();
    let run = |command: &str, target: &str| {
        sandbox.run(&format!("{command} --target {target} --format q4.260 --fold 27 --units 1 --unroll 1"))
    };
    run("generate --out design", "ulx3s-85f").ok().says("warning: the design may not route").says(WHY);
    let unfolded = "generate --out design --target ulx3s-85f --format q4.260 --units 1 --unroll 1";
    sandbox.run(unfolded).ok().says("can't fit").says(WHY);
    run("explore --resolution 8x8", "ulx3s-85f").exits(2).says(WHY).says("give a --margin");
    run("explore --resolution 8x8 --margin 10", "ulx3s-85f").ok().says("so `generate` will warn");
    assert_eq!(run("generate --out design", "arty-a7-100").ok().stderr, "");
}
