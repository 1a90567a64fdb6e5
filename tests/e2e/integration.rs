//! Dropping the core into a design: its instantiation template, its starter and its cocotb test.

use crate::golden::{is_golden, printed_dwells};
use crate::support::{Run, Sandbox};

const F32: &str = "--resolution 64x64 --view -4,-4,4,4 --radius 4 --max-iter 20 --format f32";
const FIXED: &str = "--format q4.14 --resolution 64x64 --view -8,-8,8,8 --radius 4 --inclusive --max-iter 20";
const WIDE: &str = "--resolution 31x17 --format q4.100 --julia -0.8,0.156 --radius 2.1 --max-iter 256 --center 0,0 --span 3.2";
const SMALL_F32: &str = "--resolution 37x5 --max-iter 1 --format f32 --center -0.75,0 --span 3";

fn generated(flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --out . {flags}")).ok();
    sandbox
}

/// Runs `no_processor.v`, which says what it must have defined.
fn starter_draws(name: &str, scene: &str, flags: &str, defines: &str) {
    let sandbox = generated(&format!("--name {name} {scene} {flags}"));
    sandbox.write("bench.v", include_str!("../integration/no_processor.v").replace("NAME", name));
    let defines: String = defines.split(' ').map(|define| format!(" -D{define}")).collect();
    let sources = "-Iintegration bench.v integration/*.v rtl/*.v";
    let built =
        sandbox.shell(&format!("iverilog -g2005 -Wall -DMANDELPIPE_ASSERTIONS{defines} -o run {sources}"));
    assert_eq!(built.ok().stderr, "");
    sandbox.write("frame.raw", printed_dwells(&sandbox.shell("vvp -n run").ok()));
    is_golden(&sandbox, "frame.raw", scene);
}

#[test]
fn the_starter_draws_a_float_scene_where_the_flags_put_it() {
    starter_draws(
        "mandelpipe",
        SMALL_F32,
        "--units 2 --unroll 1 --bus-bits 64 --addr-bits 40 --base 0x500000FC0 --stride 96",
        r"WIDTH=37 HEIGHT=5 BASE=40\'h500000FC0 STRIDE=96 BUS_BYTES=8 DWELL_BYTES=2",
    );
}

#[test]
fn the_starter_streams_a_fixed_point_scene() {
    starter_draws(
        "On",
        FIXED,
        "--port stream --units 1 --unroll 1 --bus-bits 32 --dwell-bits 8",
        "STREAM WIDTH=64 HEIGHT=64 STRIDE=64 BUS_BYTES=4 DWELL_BYTES=1",
    );
}

#[test]
fn the_starter_draws_a_wide_scene() {
    starter_draws(
        "deep",
        WIDE,
        "--units 1 --unroll 1 --bus-bits 128",
        "WIDTH=31 HEIGHT=17 BASE=0 STRIDE=64 BUS_BYTES=16 DWELL_BYTES=2",
    );
}

#[test]
fn two_cores_templates_share_a_module_and_have_every_port() {
    let sandbox = Sandbox::new();
    let small = "--format q4.8 --units 1 --unroll 1 --resolution 4x4";
    sandbox.run(&format!("generate --out left --name left {small} --addr-bits 20 --bus-bits 256")).ok();
    sandbox.run(&format!("generate --out right --name right {small} --port stream")).ok();
    let pasted = sandbox.shell("cat */integration/*.vh").ok().stdout;
    let top = format!("module top (input wire aclk, input wire aresetn);\n{pasted}endmodule\n");
    sandbox.write("top.v", format!("`timescale 1ns / 1ps\n`default_nettype none\n{top}"));
    // Nothing is connected to the wires, so exactly those that are marked must lack a driver.
    let lint = "verilator --lint-only -Wall -Wno-UNUSEDSIGNAL -Wno-fatal --top-module top top.v */*/*_starter.v */rtl/*.v";
    let said = sandbox.shell(lint).ok().stderr;
    let warnings: Vec<_> = said.lines().filter(|line| line.starts_with("%Warning")).collect();
    assert!(warnings.iter().all(|line| line.starts_with("%Warning-UNDRIVEN")), "{said}");
    let is_marked = |line: &&str| line.ends_with("input: drive it") && !line.contains("_s_axi_");
    let marked: Vec<_> = pasted.lines().filter(is_marked).collect();
    assert_eq!((warnings.len(), marked.len()), (14, 14), "{said}");
    for wire in warnings.iter().map(|line| line.split('\'').nth(1).unwrap()) {
        assert!(marked.iter().any(|line| line.contains(&format!(" {wire};"))), "{wire}");
    }
}

/// Runs the command that the folder's README gives, with these words after it.
fn cocotb(sandbox: &Sandbox, more: &str) -> Run {
    let readme = sandbox.read("README.md");
    let command = readme.lines().find(|line| line.starts_with("python3 sim/")).unwrap();
    sandbox.shell(&format!("{} {more}", command.split('#').next().unwrap()))
}

fn cocotb_draws(scene: &str, flags: &str, simulator: &str) {
    let sandbox = generated(&format!("{scene} {flags}"));
    cocotb(&sandbox, simulator).ok().says("PASS=1");
    is_golden(&sandbox, "sim/cocotb_build/frame.raw", scene);
}

#[test]
fn the_cocotb_test_gets_golden_pixels_in_icarus() {
    cocotb_draws(F32, "--units 1 --unroll 2 --addr-bits 64 --base 0xF000000000000FC0 --stride 192", "");
    cocotb_draws(SMALL_F32, "--name cocotb --port stream --units 2 --unroll 1 --dwell-bits 8", "");
}

#[test]
#[ignore = "slow: cocotb compiles Verilator's library afresh"]
fn the_cocotb_test_gets_golden_pixels_of_a_wide_format_in_verilator() {
    cocotb_draws(WIDE, "--name deep --units 1 --unroll 1 --dwell-bits 32", "verilator");
}

#[test]
fn the_cocotb_test_needs_no_small_scene_and_fails_on_a_wrong_pixel_or_a_hang() {
    let sandbox = generated("--target pac-d5005 --operators hard --units 1 --unroll 2 --resolution 640x480");
    assert!(sandbox.read("README.md").contains("bus models: Mandelbrot, 37x13"));
    sandbox.shell("sed -i '40s/.*/ff/' sim/cocotb_expected.hex").ok();
    cocotb(&sandbox, "").exits(1).says("1 of 481 differ: pixel (2, 1) is ").says("should be 255");

    let sandbox = generated("--format q4.8 --units 1 --unroll 1 --resolution 4x4 --max-iter 4");
    cocotb(&sandbox, "").ok();
    sandbox.edit("rtl/mandelpipe_control.v", "done <= 1'b1", "done <= 1'b0");
    cocotb(&sandbox, "").exits(1).says("SimTimeoutError");
}

#[test]
fn the_readme_works_out_a_register_in_the_folders_format() {
    // The step from row to row is -3 / 8 in each. The first two are IEEE 754's patterns for it.
    let wide = "0x00000000 to offset 0x2B0\n0x00000000 to offset 0x2B4\n0x00FA0000 to offset 0x2B8\n";
    for (format, explained, writes) in [
        ("f32", "single precision", "0xBEC00000 to offset 0x70\n"),
        ("f64", "double precision", "0x00000000 to offset 0x70\n0xBFD80000 to offset 0x74\n"),
        (
            "q4.21",
            "Times 2^37, in 41 bits of two's complement, that is 0x1F400000000.",
            "0x00000000 to offset 0x70\n0x000001F4 to offset 0x74\n",
        ),
        ("q4.68", "| WIDE_LIMIT | 141 | 2^136 |", wide),
    ] {
        let readme =
            generated(&format!("--format {format} --units 1 --resolution 8x8 --span 3")).read("README.md");
        for text in ["is about -0.375.", explained, &format!("```text\n{writes}```")] {
            assert!(readme.contains(text), "{text} is not in:\n{readme}");
        }
    }
}
