//! `--name`: cores that differ can share one FPGA design, and their headers one program.

use crate::support::Sandbox;

const LEFT: &str = "--name left --format q4.8 --units 1 --unroll 2 --dwell-bits 8";
/// YAML would take this name for a truth value.
const RIGHT: &str = "--name On --format q4.14 --units 2 --unroll 1 --bus-bits 128";

fn two_cores() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --out left {LEFT} --resolution 5x4")).ok();
    sandbox.run(&format!("generate --out right {RIGHT} --resolution 7x3")).ok();
    sandbox
}

#[test]
fn two_cores_run_in_one_design() {
    let sandbox = two_cores();
    // Each testbench is built with the other core beside its own, and so would be wrong or refused if
    // the two had any module's name in common.
    for (folder, top, other) in [("left", "left_tb", "On"), ("right", "On_tb", "left")] {
        let build = format!("iverilog -g2005 -s {top} -s {other} -o run ../../*/rtl/*.v ../../*/sim/*.v");
        sandbox.shell(&format!("cd {folder}/sim && {build} && vvp -n run")).ok().says("PASS");
    }
    for name in ["left", "On"] {
        sandbox.shell(&format!("HOME=$PWD fusesoc --cores-root . run --target sim {name}")).ok().says("PASS");
    }
    assert!(sandbox.read("right/On.core").contains("toplevel: \"On\"\n"));
}

#[test]
fn two_cores_headers_compile_in_one_program() {
    let sandbox = two_cores();
    let main = r#"
        #include <stdio.h>
        #include "left_scene.h"
        #include "On_scene.h"
        int main(void) {
            static volatile uint32_t one[1024], other[1024];
            left_load(one, left_scene, LEFT_SCENE_WRITES);
            On_load(other, On_scene, ON_SCENE_WRITES);
            left_start(one, 0);
            On_start(other, 0);
            printf("%u %u ", (unsigned)one[LEFT_WIDTH / 4], (unsigned)other[ON_WIDTH / 4]);
            printf("%u %u", (unsigned)sizeof(left_dwell_t), (unsigned)sizeof(On_dwell_t));
            return left_is_this_design(one) || LEFT_SHAPE_VALUE == ON_SHAPE_VALUE;
        }"#;
    sandbox.write("main.c", main);
    for compiler in ["cc -std=c99", "c++ -x c++ -std=c++11"] {
        let build =
            format!("{compiler} -Wall -Wextra -pedantic -Werror -Ileft/firmware -Iright/firmware main.c");
        assert_eq!(sandbox.shell(&format!("{build} && ./a.out")).ok().stdout, "5 7 1 2", "{compiler}");
    }
}

#[test]
fn nothing_in_a_named_folder_keeps_the_usual_name() {
    let sandbox = two_cores();
    // The Verilog macros are switches that a user sets once for all cores.
    let usual = r"grep -rniE 'mandelpipe(_|\.[chv])' left | grep -vE 'MANDELPIPE_(NO_TIMESCALE|FATAL|ASSERTIONS|REACH_IN)'";
    assert_eq!(sandbox.shell(&format!("{usual}; find left -name 'mandelpipe*'")).stdout, "");
}

#[test]
fn a_named_core_is_verified_as_it_is_generated() {
    let sandbox = two_cores();
    for simulator in ["verilator", "icarus"] {
        let run = sandbox.run(&format!("verify --rtl left --simulator {simulator} --resolution 6x4")).ok();
        run.says("Checked   the Verilog").says("0 of 24 pixels differ");
    }
    for simulator in ["icarus", "builtin"] {
        sandbox.run(&format!("verify {RIGHT} --simulator {simulator} --resolution 6x4 --max-iter 9")).ok();
    }
    sandbox
        .run("verify --rtl left --name other")
        .exits(2)
        .says("--name other: left/design.toml says that the Verilog was generated with left");

    sandbox.run("generate --out usual").ok();
    assert!(!sandbox.read("usual/design.toml").contains("name"));
    sandbox.run("verify --rtl usual --name left").exits(2).says("was generated with mandelpipe");
}

#[test]
fn a_folder_that_has_lost_its_name_is_told_from_one_with_broken_verilog() {
    let sandbox = two_cores();
    sandbox.edit("left/design.toml", "name = \"left\"", "");
    sandbox.edit("right/rtl/On.v", "endmodule", "end module");
    for simulator in ["verilator", "icarus"] {
        let refused = |folder| {
            let run = sandbox.run(&format!("verify --rtl {folder} --simulator {simulator} --resolution 6x4"));
            run.exits(2).says("--rtl: the Verilog doesn't compile")
        };
        refused("left").says("by its design.toml the top is mandelpipe.v, and there is no such file");
        assert!(!refused("right").says("On.v:").stderr.contains("design.toml"));
    }
}

#[test]
fn a_folder_is_generated_again_under_its_name_or_another() {
    let sandbox = two_cores();
    let again = "generate --config left/design.toml --resolution 5x4 --out";
    sandbox.shell(&format!("$mandelpipe {again} copy && diff -r left copy")).ok();
    sandbox.write("left/left.bit", "");
    let renamed =
        sandbox.run(&format!("{again} left --name other")).ok().says("left.bit is older than this design");
    renamed.says("Removed").says("rtl/left.v");
    sandbox.shell(&format!("$mandelpipe {again} fresh && diff -r -x left.bit left fresh")).ok();
    assert_eq!(
        sandbox.list("left/firmware").join(" "),
        "other.h other_driver.c other_driver.h other_exact.h other_scene.h other_view.c"
    );
}

#[test]
fn explore_passes_the_name_on() {
    let sandbox = Sandbox::new();
    let json =
        sandbox.json("explore --target arty-a7-35 --name mine --format q4.8 --resolution 8x8 --max-dsps 6");
    assert!(json["designs"][0]["flags"].as_str().unwrap().ends_with(" --name mine"), "{json}");
    sandbox.shell(&format!("${}", json["generate"].as_str().unwrap())).ok();
    assert!(sandbox.path("build/rtl/mine.v").exists());
}

#[test]
fn keywords_and_other_text_are_refused() {
    let sandbox = Sandbox::new();
    for (name, why) in [
        ("module", "keyword of Verilog"),
        ("logic", "keyword of SystemVerilog"),
        ("switch", "keyword of C"),
        ("2fast", "expected an identifier"),
        ("my-core", "expected an identifier"),
        ("../up", "expected an identifier"),
        ("", "expected an identifier"),
    ] {
        sandbox.run(&format!("generate --out out --name={name}")).exits(2).says("--name").says(why);
        sandbox.write("config.toml", format!("name = '{name}'"));
        for command in ["simulate", "verify", "synth", "explore", "bench"] {
            sandbox
                .run(&format!("{command} --config config.toml"))
                .exits(2)
                .says("config.toml:1: name")
                .says(why);
        }
    }
    assert_eq!(sandbox.list("."), ["config.toml"]);
}
