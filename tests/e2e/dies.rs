//! Large parts: the arbiter's tree, and the units' places on dies.

use serde_json::Value;

use crate::support::{Run, Sandbox, binary, number};
use crate::tcl::{FOLDER, MET, calls, tclsh};

const TINY: &str = "--format q4.8 --unroll 1";

fn dies_in(sandbox: &Sandbox, flags: &str) -> (u32, String) {
    let run = sandbox.run(&format!("generate --out . --target alveo-u250 {flags}")).ok();
    let dies =
        sandbox.read("design.toml").lines().find_map(|line| line.strip_prefix("dies = ")?.parse().ok());
    (dies.unwrap(), run.stderr)
}

#[test]
fn a_design_takes_as_few_dies_as_hold_it() {
    let sandbox = Sandbox::new();
    // A die holds about 170 stages within the guideline.
    for (units, dies) in [(2, 1), (4, 2), (6, 3), (8, 4)] {
        assert_eq!(dies_in(&sandbox, &format!("--units {units} --unroll 75")), (dies, String::new()));
    }
    assert_eq!(dies_in(&sandbox, "--units 4 --unroll 2 --dies 3"), (3, String::new()));
}

#[test]
fn vivado_is_told_the_die_of_every_block() {
    let sandbox = Sandbox::new();
    let flags =
        format!("generate --target alveo-u250 --addr-bits 64 {TINY} --units 70 --dies 4 --counters --out");
    Run::of(sandbox.command(binary()).args(flags.split(' ')).arg(FOLDER)).ok();
    let top = sandbox.read(&format!("{FOLDER}/rtl/mandelpipe.v"));
    let blocks = top.lines().filter_map(|line| line.strip_prefix("    mandelpipe_")?.split(' ').nth(1));
    let mut blocks: Vec<_> = blocks.collect();
    blocks.sort_unstable();

    for (script, core, above) in [("build", "", ""), ("dies", "shell/kernel_1/core", "shell/kernel_1/core/")]
    {
        let run = Run::of(tclsh(&sandbox, &format!("vivado/{script}.tcl"), "", MET).env("CORES", core)).ok();
        let assigned = calls(&run, "set_property USER_SLR_ASSIGNMENT");
        let mut named: Vec<_> = assigned.iter().map(|call| call[1].strip_prefix(above).unwrap()).collect();
        named.sort_unstable();
        assert_eq!(named, blocks);
        let die = |block: &str| assigned.iter().find(|call| call[1] == format!("{above}{block}")).unwrap()[0];
        assert_eq!(
            ["unit0", "unit17", "unit35", "unit69", "arbiter"].map(die),
            ["SLR0", "SLR1", "SLR2", "SLR3", "SLR1"]
        );
        assert_eq!([0, 1, 2, 3].map(|n| die(&format!("die3_crossing{n}"))), ["SLR1", "SLR2", "SLR2", "SLR3"]);
        let place = |call: &str| run.stdout.rfind(call);
        assert!(
            script == "dies"
                || (place("synth_design") < place("USER_SLR") && place("USER_SLR") < place("\topt_design"))
        );
    }
    Run::of(tclsh(&sandbox, "vivado/dies.tcl", "", MET).env("CORES", "one other"))
        .exits(1)
        .says("several of");
    assert!(
        sandbox
            .read(&format!("{FOLDER}/vitis/README.md"))
            .contains("OPT_DESIGN.TCL.PRE=$PWD/vivado/dies.tcl")
    );
    assert!(sandbox.read(&format!("{FOLDER}/vitis/link.cfg")).contains(":DDR[1]\n"), "the arbiter's die's");

    let again =
        ["generate", "--config", &format!("{FOLDER}/design.toml"), "--target", "zcu104", "--out", FOLDER];
    Run::of(sandbox.command(binary()).args(again)).ok();
    assert!(!sandbox.path(&format!("{FOLDER}/vivado/dies.tcl")).exists());
}

#[test]
fn the_fullest_die_is_what_must_fit() {
    let sandbox = Sandbox::new();
    // As a whole, each of these is within the guideline.
    for (flags, says) in [
        ("--units 5 --unroll 128", "fullest die"),
        ("--units 1 --unroll 512", "a unit lies on one die"),
        ("--units 8 --unroll 54 --dies 1", "--dies 3"),
    ] {
        let (_, warning) = dies_in(&sandbox, flags);
        assert!(warning.contains(says), "{flags}: {warning}");
    }
}

#[test]
fn a_kernel_keeps_within_what_the_platform_leaves_of_slr1() {
    let sandbox = Sandbox::new();
    let explore =
        "explore --target alveo-u250 --preset altis-2 --resolution 512x512 --skip none --addr-bits 64";
    let json = sandbox.json(explore);
    assert_eq!(sandbox.shell(&format!("${}", json["generate"].as_str().unwrap())).ok().stderr, "");
    let assigned = sandbox.read("build/vivado/dies.tcl");
    let slr1 = assigned.split_once("SLR1 {").unwrap().1.split_once('}').unwrap().0;
    let on_slr1 = slr1.split_whitespace().filter(|block| block.starts_with("unit")).count() as u64;
    let [luts, units] = ["luts", "units"].map(|key| json["designs"][0][key].as_u64().unwrap());
    let share = (luts * on_slr1 / units) as f64 / 213_120.0;
    assert!((0.5..=0.7).contains(&share), "{share} of SLR1: {}", json["designs"][0]);
}

#[test]
fn the_platform_takes_room_only_from_a_kernel_whose_target_says_so() {
    let sandbox = Sandbox::new();
    let (dies, warning) = dies_in(&sandbox, "--units 8 --unroll 75 --addr-bits 64");
    assert!(
        dies == 4 && warning.contains("can't fit") && warning.contains("the Vitis platform leaves"),
        "{warning}"
    );
    // One die is SLR0, which is nearly whole. SLR1 holds only one of these units.
    assert_eq!(dies_in(&sandbox, "--units 2 --unroll 75 --addr-bits 64"), (1, String::new()));
    assert_eq!(dies_in(&sandbox, "--units 4 --unroll 75 --addr-bits 64"), (3, String::new()));

    sandbox.shell("sed '/^dies = [^0-9]/,$d' $tests/../constraints/targets/alveo-u250.toml >equal.toml").ok();
    let equal = sandbox.run("generate --out equal --target equal.toml --units 8 --unroll 75 --addr-bits 64");
    assert_eq!(equal.ok().says("on 4 dies").says("vitis/README.md").stderr, "");
}

#[test]
fn dies_that_cannot_be_had_are_refused() {
    let sandbox = Sandbox::new();
    sandbox
        .run("generate --out . --dies 2 --target zcu104")
        .exits(2)
        .says("--dies 2: zcu104 has only one die");
    sandbox
        .run("generate --out . --dies 3 --units 2")
        .exits(2)
        .says("--dies 3: must be at most the number of units, 2");
    sandbox.run("generate --out . --dies 5").exits(2).says("1 to 4");
    assert!(sandbox.list("").is_empty());
}

#[test]
fn explore_and_advice_spread_a_design_as_generate_would() {
    let sandbox = Sandbox::new();
    let scene = "--target alveo-u250 --preset altis-3 --resolution 256x256 --skip none";
    let json = sandbox.json(&format!("explore {scene}"));
    let dies: Vec<_> = json["designs"].as_array().unwrap().iter().map(|design| &design["dies"]).collect();
    assert!(dies[0] == 4 && dies[dies.len() - 1] == 1, "{json}");
    assert_eq!(sandbox.shell(&format!("${}", json["generate"].as_str().unwrap())).ok().stderr, "");
    assert_eq!(sandbox.json(&format!("explore {scene} --dies 2"))["designs"][0]["dies"], 2);

    let before = format!("simulate {scene} --schedule line --max-iter 75 --units 2 --unroll 75");
    let advised = sandbox.json(&before);
    let after = sandbox.run(&format!("{before} {} --json", advised["advice"].as_str().unwrap())).ok();
    assert!(advised["advice"].as_str().unwrap().contains("--dies 2") && after.stderr.is_empty(), "{advised}");
    assert_eq!(number(&after.json()["cycles"]), number(&advised["advice_cycles"]));
}

#[test]
fn a_folder_from_before_the_dies_is_verified_as_the_one_die_that_it_is() {
    let sandbox = Sandbox::new();
    sandbox
        .shell("sed 's/^luts = .*/luts = 9000/' $tests/../constraints/targets/alveo-u250.toml >mine.toml")
        .ok();
    let design = format!("--target mine.toml {TINY} --units 8");
    sandbox.run(&format!("generate --out new {design}")).ok().says("on 4 dies");
    sandbox.run(&format!("generate --out . {design} --dies 1")).ok();
    sandbox.edit("design.toml", "operators = \"portable\"\ndies = 1\n", "");
    let json = sandbox.json("verify --rtl . --simulator icarus --resolution 4x8 --max-iter 2");
    assert!(json["rtl_cycles"].as_u64().unwrap() == json["sim_cycles"], "{json}");
    assert!(!json["checked"].as_str().unwrap().contains("edited"), "{json}");

    sandbox.edit("design.toml", "skip = \"none\"\n", "");
    sandbox.run("verify --rtl . --skip all").exits(2).says("the Verilog was generated with none");
}

/// Verilator starts each register at random, so the long ways are full of junk at first.
#[test]
fn a_tree_breaks_no_assertion_from_any_start() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --out . {TINY} --units 5 --dies 4")).ok();
    let build =
        "verilator --binary --timing --x-initial unique -DMANDELPIPE_ASSERTIONS -MAKEFLAGS OPT_FAST=-O0";
    sandbox.shell(&format!("cd sim && {build} --top-module mandelpipe_tb *.v ../rtl/*.v")).ok();
    for seed in 1..=40 {
        let run = format!("cd sim && obj_dir/Vmandelpipe_tb +verilator+rand+reset+2 +verilator+seed+{seed}");
        sandbox.shell(&run).ok().says("PASS");
    }
}

#[test]
fn one_die_alone_can_fill_the_bus() {
    // With blocks of one row, only the first die's units have any.
    let design = "--units 64 --dies 4 --partition block --dwell-bits 32 --bus-bits 32 --burst-beats 2";
    let json = Sandbox::new().json(&format!("simulate {TINY} {design} --resolution 4096x16 --max-iter 1"));
    assert!(json["cycles"].as_u64().unwrap() < 4096 * 16 + 200, "{json}");
}

#[test]
fn a_tree_of_three_tiers_passes_the_suite() {
    let cases = ["corners", "control", "stopping", "errors", "bus"].map(|case| format!("--case {case}"));
    let verify =
        format!("verify {TINY} --units 34 --dies 2 --bus-bits 64 --coverage=false {}", cases.join(" "));
    let json = Sandbox::new().json(&verify);
    let passed = |case: &&Value| case["result"] == "passed";
    assert_eq!(json["cases"].as_array().unwrap().iter().filter(passed).count(), cases.len(), "{json}");
}
