//! `synth` and `targets`, and the resource model against Yosys.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Sandbox, has_null, number};

/// Runs `synth`, and holds the model's estimate to it. None of these designs is in the model's file.
fn matches_the_model(design: &str) -> Value {
    let sandbox = Sandbox::new();
    let design = &format!("--skip none {design}");
    let real = sandbox.json(&format!("synth {design}"));
    let estimate =
        &sandbox.json(&format!("explore {design} --resolution 16x16 --max-iter 1 --margin 0"))["designs"][0];
    assert_eq!(number(&estimate["dsps"]), number(&real["dsps"]), "{design}");
    for key in ["luts", "ffs"] {
        let ratio = estimate[key].as_f64().unwrap() / real[key].as_f64().unwrap();
        println!("{design}: {key} {} for {}", estimate[key], real[key]);
        assert!((0.9..=1.1).contains(&ratio), "{design}: {key} {} for {}", estimate[key], real[key]);
    }
    real
}

#[test]
fn synth_counts_blocks_and_labels_an_estimate() {
    let shape = "--units 2 --unroll 2 --pipe-depth 16 --reorder-depth 128 --bus-bits 64 --counters";
    let json = matches_the_model(&format!("--target de10-agilex --format q4.10 {shape}"));
    assert!(json["estimate"] == true && has_null(&json, "fmax_mhz"), "{json}");
    // A stage has three multipliers of half a DSP each.
    assert!(
        json["stage"]["dsps"] == 2 && json["dsps"] == 6 && json["blocks"]["stage"]["copies"] == 4,
        "{json}"
    );
    // Six counters of 48 bits, and a few registers before them.
    assert!((288..320).contains(&json["blocks"]["counters"]["each"]["ffs"].as_u64().unwrap()), "{json}");
    let block = |block: &Value| block["copies"].as_f64().unwrap() * block["each"]["ffs"].as_f64().unwrap();
    let summed: f64 = json["blocks"].as_object().unwrap().values().map(block).sum();
    assert!((0.85..=1.05).contains(&(json["ffs"].as_f64().unwrap() / summed)), "{json}");
}

#[test]
fn a_board_must_have_room_for_its_shell_too() {
    let sandbox = Sandbox::new();
    sandbox
        .shell("sed 's/^rams = .*/rams = 15/' $tests/../constraints/targets/ulx3s-85f.toml >mine.toml")
        .ok();
    let json = sandbox.json("synth --target mine.toml --format q4.8 --units 1 --unroll 1 --addr-bits 16");
    // The tile buffer is 32 KiB, and a block holds 2.
    assert!(json["rams"] == 0 && json["shell"]["rams"] == 16 && json["shell"]["dsps"] == 0, "{json}");
    assert_eq!(json["fits"], false);
}

#[test]
fn an_estimate_says_whether_it_counts_the_shell() {
    for (target, has_shell) in [("ulx3s-85f", true), ("ecp5-85f", false)] {
        let summary =
            Sandbox::new().run(&format!("generate --target {target} --format q4.8 --out .")).ok().stdout;
        let size = summary.lines().find(|line| line.starts_with("Size")).unwrap();
        assert_eq!(size.ends_with("with the board's shell"), has_shell, "{size}");
    }
}

#[test]
#[ignore = "slow: whole designs in Yosys, for every family"]
fn the_model_holds_on_larger_designs() {
    for design in [
        "--target arty-a7-100 --format q4.21 --units 4 --unroll 8 --reorder-depth 512 --bus-bits 128",
        "--target zcu104 --format f32 --units 2 --unroll 4 --reorder-depth 512 --bus-bits 64",
        "--target de10-nano --format f32 --units 2 --unroll 4 --reorder-depth 512 --bus-bits 64",
        "--target arty-a7-100 --format q4.14 --units 17 --unroll 2 --reorder-depth 2048 --bus-bits 128 --tiling xilinx7 --skip all",
        "--target ecp5-85f --format q4.14 --units 3 --unroll 5 --reorder-depth 1024 --bus-bits 64 --tiling portable --skip all",
        "--target pac-d5005 --operators hard --units 2 --unroll 20 --reorder-depth 2048 --bus-bits 128",
        "--target alveo-u250 --format q4.8 --units 7 --dies 4 --unroll 1 --reorder-depth 64 --bus-bits 256",
        "--target ecp5-85f --format q4.21 --units 3 --unroll 5 --reorder-depth 256 --bus-bits 128",
    ] {
        matches_the_model(&format!("{design} --pipe-depth 16"));
    }
}

#[test]
fn the_model_predicts_each_measured_design_without_it() {
    let json = Sandbox::new().json("calibrate");
    assert_eq!(json["families"].as_array().unwrap().len(), 4);
    for family in json["families"].as_array().unwrap() {
        assert!(number(&family["designs"]) > 20.0 && family["dsps_exact"] == family["designs"], "{family}");
        assert!(["luts", "ffs"].iter().all(|key| number(&family[key]["worst_error"]) < 0.1), "{family}");
    }
}

#[test]
#[ignore = "slow: every format's stage in Yosys"]
fn a_new_calibration_can_be_used() {
    let sandbox = Sandbox::new();
    sandbox.run("calibrate --target de10-nano --designs 2 --model mine.tsv").ok().says("Cyclone V");
    sandbox.run("explore --target de10-nano --resolution 64x64 --model mine.tsv").ok();
    sandbox.run("explore --target zcu104 --model mine.tsv").exits(2).says("calibrate for this target");
}

#[test]
#[ignore = "slow: places and routes twice"]
fn no_bitstream_is_left_when_timing_fails() {
    let sandbox = Sandbox::new();
    let design = "--target ulx3s-85f --format q4.8 --units 1 --unroll 1";
    sandbox
        .run(&format!("synth {design} --clock-mhz 400 --route --out fast"))
        .exits(1)
        .says("400 MHz is required");
    assert!(sandbox.list("").is_empty());
    sandbox
        .shell(&format!("$mandelpipe generate {design} --out 'my désign' && sh my*/ecp5/build.sh"))
        .ok()
        .says("PASS");
    assert!(sandbox.path("my désign/mandelpipe.bit").exists());
}

/// A design that takes 16 of the 28 DSPs of the smallest ECP5, and so gets a floorplan.
fn on_a_small_ecp5() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.shell("sed s/-85F-/-25F-/ $tests/../constraints/targets/ecp5-85f.toml >small.toml").ok();
    let design = "--format q4.8 --units 1 --unroll 8 --dwell-bits 8 --addr-bits 16 --clock-mhz 100";
    sandbox.run(&format!("generate --out . --target small.toml {design}")).ok();
    sandbox
}

#[test]
fn the_netlist_has_only_cells_to_place_and_the_floorplan_finds_every_dsp() {
    let sandbox = on_a_small_ecp5();
    sandbox.shell("mkdir ecp5/out && yosys -q -s ecp5/synth.ys").ok();
    let netlist: Value = serde_json::from_str(&sandbox.read("ecp5/out/netlist.json")).unwrap();
    let cells = netlist["modules"]["mandelpipe_harness"]["cells"].as_object().unwrap().values();
    assert!(
        cells.clone().all(|cell| cell["type"].as_str().unwrap() != "$scopeinfo"),
        "nextpnr 0.4 has no place for these"
    );
    let dsps = cells.filter(|cell| cell["type"] == "MULT18X18D");
    let sites: BTreeSet<_> = dsps.map(|dsp| dsp["attributes"]["BEL"].as_str().unwrap()).collect();
    assert_eq!(sites.len(), 16, "{sites:?}");
}

#[test]
fn synthesis_keeps_each_unit_s_copy_of_the_reset_and_the_settings() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out . --format q4.8 --units 3 --unroll 1").ok();
    let copies = || {
        let script =
            "read_verilog rtl/*.v; prep -flatten -top mandelpipe; opt -full; tee -q -o count select -count";
        sandbox
            .shell(&format!("yosys -q -p '{script} w:*.held_limit w:*.held_reset %u %a %ci1 t:$dff %i'"))
            .ok();
        sandbox.read("count")
    };
    assert_eq!(copies().trim(), "6 objects.");
    sandbox.edit("rtl/mandelpipe_relay.v", "(* keep *) ", "");
    assert_eq!(copies().trim(), "2 objects.");
}

#[test]
#[ignore = "slow: places and routes"]
fn nextpnr_takes_the_floorplan() {
    on_a_small_ecp5().shell("sh ecp5/build.sh").ok().says("PASS at 100");
}

#[test]
fn what_synth_cannot_do_is_refused_before_it_starts() {
    let sandbox = Sandbox::new();
    sandbox.run("synth --route --target zcu104").exits(2).says("ECP5 parts only");
    sandbox.run("synth --route --target ecp5-85f --out design").exits(2).says("is not a board");
    sandbox.run("synth --target arty").exits(2).says("arty-a7-35, arty-a7-100");
    sandbox.shell("PATH=/nowhere $mandelpipe synth").exits(3).says("`yosys` is not on PATH");
    sandbox.write("bin/yosys", "#!/bin/sh\n[ $1 = -V ] && echo Yosys 0.69 || kill -SEGV $$\n");
    sandbox.shell("chmod +x bin/*; PATH=bin $mandelpipe synth").exits(3).says("yosys failed").says("SIGSEGV");
    assert_eq!(sandbox.list(""), ["bin"]);
}

#[test]
fn every_target_is_listed_and_sets_its_tiling() {
    let sandbox = Sandbox::new();
    let json = sandbox.json("targets");
    let tiling = |target: &Value| {
        let name = target["name"].as_str().unwrap();
        sandbox.run(&format!("generate --out . --format q4.8 --target {}", name.to_uppercase())).ok();
        format!(
            "{name} {}",
            sandbox.read("design.toml").split("tiling = ").nth(1).unwrap().split('"').nth(1).unwrap()
        )
    };
    assert_eq!(
        json["targets"].as_array().unwrap().iter().map(tiling).collect::<Vec<_>>().join(", "),
        "arty-a7-35 xilinx7, arty-a7-100 xilinx7, basys3 xilinx7, de10-nano intel, ulx3s-85f ecp5, \
         alveo-u250 ultrascale, de10-agilex intel, ecp5-85f ecp5, pac-d5005 intel, zcu104 ultrascale"
    );
}
