//! Every back end against digests from independent C and CUDA programs.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use mandelpipe::{Cpu, Design, Skip, Tiling};
use sha2::{Digest, Sha256};

use crate::aarch64::ArmBuild;
use crate::gpu::card;
use crate::skipping::SHORT_CUTS;
use crate::support::{Run, Sandbox, binary, root};

struct Row {
    flags: &'static str,
    iterations: u64,
    raw: &'static str,
    rgba: Option<&'static str>,
}

fn rows(wanted: impl Fn(&Row) -> bool) -> Vec<Row> {
    let row = |line: &'static str| {
        let [flags, iterations, raw, rgba] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        Row { flags, iterations: iterations.parse().unwrap(), raw, rgba: (rgba != "-").then_some(rgba) }
    };
    let rows: Vec<_> = include_str!("../golden.tsv").lines().skip(1).map(row).filter(wanted).collect();
    assert!(!rows.is_empty());
    rows
}

impl Row {
    /// Whether it is quick in Verilator. A wide format takes long to build.
    fn is_small(&self) -> bool {
        (self.flags.contains("--resolution") || self.flags.contains("--crop")) && self.fraction() <= 60
    }

    /// 0 in floating point.
    fn fraction(&self) -> u32 {
        self.flags.split(' ').find_map(|word| word.strip_prefix("q4.")?.parse().ok()).unwrap_or(0)
    }

    fn is_quick(&self) -> bool {
        self.iterations < 4_000_000_000
    }

    fn is_f32(&self) -> bool {
        (self.flags.contains("--format f32") || !self.flags.contains("--format"))
            && !self.flags.contains("starpu")
            && !self.flags.contains("preset julia")
    }

    fn check(&self, command: &str) {
        self.check_with(&[&binary()], command);
    }

    /// `program` is the words before the command.
    fn check_with(&self, program: &[&Path], command: &str) {
        let sandbox = Sandbox::new();
        let rgba = if self.rgba.is_some() { "-o frame.rgba" } else { "" };
        let args = format!("{command} {} --json -o frame.raw {rgba}", self.flags);
        let json = Run::of(sandbox.command(program[0]).args(&program[1..]).args(args.split_whitespace()))
            .ok()
            .json();
        assert_eq!(json["iterations"], self.iterations, "{args}");
        if command.starts_with("verify") {
            assert_eq!(json["rtl_cycles"].as_u64().unwrap(), json["sim_cycles"], "{args}");
        }
        for (name, expected) in [("frame.raw", Some(self.raw)), ("frame.rgba", self.rgba)] {
            if let Some(expected) = expected {
                assert_eq!(digest(File::open(sandbox.path(name)).unwrap()), expected, "{name} of {args}");
            }
        }
    }
}

fn digest(mut file: File) -> String {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 20]);
    while let read @ 1.. = file.read(&mut buffer).unwrap() {
        hasher.update(&buffer[..read]);
    }
    hex::encode(hasher.finalize())
}

/// Checks a `.raw` file against the row that has these flags.
#[track_caller]
pub fn is_golden(sandbox: &Sandbox, file: &str, flags: &str) {
    assert_eq!(
        digest(File::open(sandbox.path(file)).unwrap()),
        rows(|row| row.flags == flags)[0].raw,
        "{file}"
    );
}

/// The `.raw` file of a testbench that prints `dwell N` for each pixel.
pub fn printed_dwells(run: &Run) -> Vec<u8> {
    let dwells = run.stdout.lines().filter_map(|line| line.strip_prefix("dwell "));
    dwells.flat_map(|dwell| dwell.parse::<u32>().expect(dwell).to_le_bytes()).collect()
}

/// The program as users build it, in a folder of its own under `target`.
fn release_build(folder: &str, flags: &str) -> PathBuf {
    let target = root().join("target").join(folder);
    let mut cargo = std::process::Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--locked", "--target-dir"]).arg(&target);
    Run::of(cargo.current_dir(root()).env("RUSTFLAGS", flags)).ok();
    target.join("release/mandelpipe")
}

#[test]
fn render_matches() {
    rows(Row::is_quick).iter().for_each(|row| row.check("render"));
}

#[test]
fn every_instruction_set_matches() {
    for cpu in Cpu::available() {
        rows(|row| row.iterations < 200_000_000)
            .iter()
            .for_each(|row| row.check(&format!("render --simd {cpu}")));
    }
}

#[test]
fn simulate_matches() {
    for skip in Skip::ALL {
        rows(Row::is_quick).iter().for_each(|row| row.check(&format!("simulate --units 3 --skip {skip}")));
    }
}

#[test]
fn the_gpu_matches() {
    let Some(_) = card() else { return };
    rows(Row::is_quick).iter().for_each(|row| row.check("render --backend gpu"));
}

#[test]
fn the_gpu_serves_in_a_hybrid_and_as_a_reference() {
    let Some(_) = card() else { return };
    rows(Row::is_quick).iter().for_each(|row| row.check("render --backend hybrid --slices 300"));
    for command in ["simulate", "verify --simulator builtin --units 1"] {
        rows(|row| row.flags.contains("37x5"))[0].check(&format!("{command} --reference gpu"));
    }
}

#[test]
fn verilog_matches_in_f32() {
    let command = "verify --simulator verilator --units 3 --unroll 4 --dwell-bits 32";
    rows(|row| row.is_small() && row.is_f32()).iter().for_each(|row| row.check(command));
}

#[test]
fn verilog_matches_on_hard_operators() {
    // The underflow test's design, so one build serves both.
    let command = "verify --target pac-d5005 --operators hard --units 1 --unroll 4 --skip all";
    rows(|row| row.is_small() && row.is_f32()).iter().for_each(|row| row.check(command));
}

fn verilog_matches_with(tiling: Tiling, skip: Skip, wanted: impl Fn(&Row) -> bool) {
    let command =
        format!("verify --simulator verilator --units 1 --unroll 3 --tiling {tiling} --skip {skip}");
    rows(|row| row.is_small() && wanted(row)).iter().for_each(|row| row.check(&command));
}

#[test]
fn verilog_matches_in_other_formats() {
    verilog_matches_with(Tiling::Xilinx7, Skip::None, |row| !row.is_f32());
}

#[test]
fn verilog_matches_in_a_wide_format() {
    let command = "verify --simulator verilator --units 1 --unroll 1 --tiling ecp5 --fold 3";
    rows(|row| row.fraction() == 100)[0].check(command);
}

#[test]
#[ignore = "slow: 32 Verilator builds of wide formats"]
fn verilog_matches_in_every_wide_format_and_fold() {
    let ways = [
        "ultrascale --skip none",
        "xilinx7 --skip repeats",
        "ecp5 --skip all",
        "intel --skip interior",
        "portable",
    ];
    for (n, row) in rows(|row| row.fraction() > 60).iter().enumerate() {
        for (fold, way) in Design::FOLDS.iter().zip(ways.iter().cycle().skip(n)) {
            row.check(&format!(
                "verify --simulator verilator --units 1 --unroll 1 --fold {fold} --tiling {way}"
            ));
        }
    }
}

// The rest of the small rows in each tiling, and all of them with each short cut. Each takes a Verilator build for each format.

#[test]
fn verilog_matches_with_portable_tiling() {
    verilog_matches_with(Tiling::Portable, Skip::None, |row| !row.is_f32());
}

#[test]
fn verilog_matches_with_xilinx7_tiling() {
    verilog_matches_with(Tiling::Xilinx7, Skip::None, Row::is_f32);
}

#[test]
fn verilog_matches_with_ultrascale_tiling_and_repeats() {
    verilog_matches_with(Tiling::UltraScale, Skip::Repeats, |_| true);
}

#[test]
fn verilog_matches_with_intel_tiling_and_the_interior() {
    verilog_matches_with(Tiling::Intel, Skip::Interior, |_| true);
}

#[test]
fn verilog_matches_with_ecp5_tiling_and_both_short_cuts() {
    verilog_matches_with(Tiling::Ecp5, Skip::All, |_| true);
}

#[test]
fn verilog_matches_on_agilex_s_operators_with_no_short_cut() {
    let command = "verify --target de10-agilex --operators hard --units 1 --unroll 4";
    rows(|row| row.is_small() && row.is_f32()).iter().for_each(|row| row.check(command));
}

#[test]
#[ignore = "slow: frames of up to 4 GiB"]
fn full_size_frames_match() {
    for row in rows(|row| !row.is_quick() && row.flags != "--preset altis-5") {
        row.check("render");
        row.check("simulate --units 8 --unroll 64");
    }
}

#[test]
#[ignore = "slow: a frame of 1 GiB"]
fn subdivision_misses_nothing_of_mandelbrot_dyn() {
    rows(|row| row.flags == "--preset mandelbrot-dyn")[0].check("render --subdivide");
}

#[test]
#[ignore = "slow: frames of up to 4 GiB"]
fn the_gpu_matches_at_full_size() {
    let Some(_) = card() else { return };
    rows(|row| !row.is_quick()).iter().for_each(|row| row.check("render --backend gpu"));
    rows(|row| row.flags == "--preset altis-3")[0].check("render --backend hybrid");
    rows(|row| row.flags == "--preset mandelbrot-dyn")[0].check("render --backend gpu --subdivide");
}

#[test]
#[ignore = "slow: 53 million million iterations"]
fn the_cpu_matches_at_the_largest_size() {
    rows(|row| row.flags == "--preset altis-5")[0].check("render");
}

#[test]
#[ignore = "slow: 53 million million iterations, of which the interior alone leaves a tenth"]
fn the_short_cuts_match_at_full_size() {
    // The tests' build checks for overflow, which makes the simulator ten times as slow.
    let program = release_build("plain", "");
    for skip in SHORT_CUTS {
        for row in rows(|row| !row.is_quick()) {
            row.check_with(&[&program], &format!("simulate --units 8 --unroll 64 --skip {skip}"));
        }
    }
}

#[test]
#[ignore = "slow: 17 million pixels in Verilator"]
fn verilog_matches_at_full_size() {
    rows(|row| row.flags == "--preset altis-1")[0].check("verify --units 2 --unroll 32 --schedule line");
    for skip in SHORT_CUTS {
        rows(|row| row.flags == "--preset altis-1")[0]
            .check(&format!("verify --units 2 --unroll 8 --skip {skip}"));
    }
    let hard = "verify --target pac-d5005 --operators hard --schedule line";
    rows(|row| row.flags == "--preset altis-1")[0].check(&format!("{hard} --units 2 --unroll 32"));
    rows(|row| row.flags.contains("333x77"))[0].check(&format!("{hard} --units 8 --unroll 128"));
    rows(|row| row.flags.contains("333x77"))[0].check("verify --units 1 --unroll 128 --schedule line");
    rows(|row| row.flags.contains("--crop"))[0].check("verify --units 1 --unroll 128");
}

#[test]
#[ignore = "slow: builds everything again"]
fn a_native_build_fuses_nothing() {
    let program = release_build("native", "-C target-cpu=native");
    for row in rows(|row| row.iterations < 400_000_000) {
        for command in ["render", "render --simd scalar", "simulate"] {
            row.check_with(&[&program], command);
        }
    }
}

#[test]
#[ignore = "slow: builds everything for Arm, and emulates it"]
fn neon_matches_under_qemu() {
    let arm = ArmBuild::new();
    // With max_iter given, no sample is computed, so every instruction is the frame's.
    let vectors = |command, format| {
        let scene = format!("--format {format} --max-iter 256 --resolution 37x5");
        arm.vector_multipliers(&format!("{command} {scene} -o frame.raw"))
    };
    for format in ["f32", "f64", "q4.21"] {
        let has_vectors = ["render", "render --simd neon", "render --simd scalar"]
            .map(|command| !vectors(command, format).is_empty());
        assert_eq!(has_vectors, [true, true, false], "{format}");
    }
    for format in ["f32", "f64"] {
        let functions = vectors("simulate", format);
        assert!(functions.iter().any(|symbol| symbol.contains("mandelpipe_sim")), "{format}: {functions:?}");
    }
    for row in rows(|row| row.iterations < 400_000_000) {
        for command in ["render --simd neon", "simulate --units 3"] {
            row.check_with(&arm.program(), command);
        }
    }
}
