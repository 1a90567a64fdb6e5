//! The short cuts: they change no dwell where a guess would, and they are taken.

use std::num::NonZeroUsize;

use mandelpipe::{Bench, Cpu, Design, Format, Frame, Memory, Report, Scene, SceneBuilder, Simulator, Skip};
use mandelpipe::{Tiling, Trial, Verifier, render, replay, simulate};
use mandelpipe_hdl::registers::{identified, identity};
use mandelpipe_sim::Trace;
use proptest::prelude::*;
use proptest::sample::select;

use crate::bench::LIKE_ALTIS;
use crate::strategies::{self, holds};
use crate::support::Sandbox;

pub const SHORT_CUTS: [Skip; 3] = [Skip::Repeats, Skip::Interior, Skip::All];

fn design(format: Format, skip: Skip) -> Design {
    let builder = Design::builder().format(format).tiling(Tiling::Ecp5).units(2).unroll(3);
    builder.dwell_bits(32).reorder_depth(1024).skip(skip).build().unwrap()
}

fn simulated(design: &Design, scene: &Scene) -> (Frame, Report) {
    let job = scene.job(design, None).unwrap();
    simulate(design, &job, Memory::unlimited(0), NonZeroUsize::new(2).unwrap(), &|_| ()).unwrap()
}

/// Scenes with points that only look as if they never escape.
fn traps(format: Format) -> Vec<Scene> {
    let near = |center: [f64; 2], span: f64| {
        Scene::builder().resolution((16, 8)).center(center).span(span).max_iter(4000)
    };
    let whole = || Scene::builder().resolution((24, 16));
    let scenes: [SceneBuilder; 18] = [
        // The cusp, the neck, and where the bulbs of periods 3 and 4 join.
        near([0.25, 0.0], 0.04),
        near([0.25, 0.0], 1e-4),
        near([-0.75, 0.0], 0.06),
        near([-0.75, 0.01], 1e-3),
        near([-0.125, 0.65], 0.04),
        near([-1.25, 0.0], 0.04),
        // From -2 the orbit stays on the radius.
        near([-2.0, 0.0], 1e-3),
        near([-2.0, 0.0], 1e-3).inclusive(true),
        whole().max_iter(0),
        whole().max_iter(1),
        whole().max_iter(4),
        // Proved cells mean nothing in a Julia set.
        whole().julia([0.26, 0.0]),
        whole().julia([-0.123, 0.745]).max_iter(1000),
        whole().julia([0.0, 0.0]),
        whole().julia([0.0, 1.0]).center([0.0, 0.0]).span(3.0),
        near([0.5, 0.0], 1e-3).julia([0.25, 0.0]),
        // These orbits settle among the subnormals, which the circuits flush.
        whole().julia([0.0, 1e-18]).span(1.8),
        // Under this constant an orbit can leave and come back.
        whole().julia([-2.1, 0.0]).span(5.0),
    ];
    scenes.into_iter().map(|scene| scene.format(format).build().unwrap()).collect()
}

fn formats() -> impl Iterator<Item = Format> {
    [Format::F32, Format::F64]
        .into_iter()
        .chain([8, 9, 10, 11, 12, 13, 14, 15, 20, 29, 60].into_iter().filter_map(Format::fixed))
}

fn assert_exact(scene: &Scene) {
    let expected = render(&Cpu::SCALAR, scene, &|_| ()).unwrap();
    assert!(render(&Cpu::best(), scene, &|_| ()).unwrap() == expected, "the CPU in {scene}");
    for skip in SHORT_CUTS {
        assert!(simulated(&design(scene.format(), skip), scene).0 == expected, "{skip} in {scene}");
    }
}

fn assert_exact_in_verilog(design: &Design, scenes: &[Scene]) {
    let memory = Memory::unlimited(0);
    let trial = |scene| Trial::new(design, scene, None, memory, &Cpu::SCALAR).unwrap();
    let (verifier, trials) = (Verifier::new(design, Simulator::Verilator).unwrap(), scenes.iter().map(trial));
    let outcomes = verifier.run(Bench::new(memory, None), &trials.collect::<Vec<_>>(), &|_| ()).unwrap();
    assert_eq!(outcomes.len(), scenes.len());
    for (outcome, scene) in outcomes.iter().zip(scenes) {
        assert!(outcome.passed(), "{design}: {scene}: {outcome}");
        assert_eq!(outcome.rtl_cycles, outcome.sim_cycles, "{design}: {scene}");
    }
}

/// Every point of `q4.8` within so far of 0 on both axes.
fn every_point(reach: u32) -> Scene {
    let (side, reach) = (2 * reach * 256, f64::from(reach));
    let scene = Scene::builder().format(Format::fixed(8)).resolution((side, side)).max_iter(1000);
    scene.view([-reach, -reach, reach, reach]).build().unwrap()
}

/// The largest max_iter, beside the cusp. Points that escape there take up to thousands of steps.
fn deepest(format: Format) -> Scene {
    let scene = Scene::builder().format(format).resolution((4, 1)).view([0.15, 0.0, 0.350_004, 0.1]);
    scene.max_iter(1 << 24).build().unwrap()
}

#[test]
fn no_trap_changes_a_dwell() {
    formats().flat_map(traps).for_each(|scene| assert_exact(&scene));
    [Format::F32, Format::fixed(14).unwrap()].map(deepest).iter().for_each(assert_exact);
}

#[test]
fn no_point_of_the_plane_changes_its_dwell_in_the_narrowest_format() {
    assert_exact(&every_point(8));
}

#[test]
fn no_point_around_the_set_s_edge_changes_its_dwell_in_a_format_whose_orbits_were_all_followed() {
    for fraction in 9..=14 {
        let scene = Scene::builder().format(Format::fixed(fraction)).resolution((331, 293)).max_iter(3000);
        assert_exact(&scene.view([-1.42, -0.87, 0.45, 0.9]).build().unwrap());
    }
}

#[test]
fn no_trap_changes_a_dwell_or_a_cycle_in_the_verilog() {
    for format in [Format::F32, Format::fixed(14).unwrap()] {
        assert_exact_in_verilog(&design(format, Skip::All), &[traps(format), vec![deepest(format)]].concat());
    }
    assert_exact_in_verilog(&design(Format::fixed(8).unwrap(), Skip::All), &[every_point(2)]);
}

#[test]
#[ignore = "slow: 39 builds, and 17 million pixels in three of them"]
fn nor_does_any_with_each_short_cut_in_more_formats() {
    for skip in SHORT_CUTS {
        formats().for_each(|format| assert_exact_in_verilog(&design(format, skip), &traps(format)));
        assert_exact_in_verilog(&design(Format::fixed(8).unwrap(), skip), &[every_point(8)]);
    }
}

#[test]
fn a_limit_that_a_proved_orbit_can_reach_turns_the_table_off() {
    let design = design(Format::fixed(14).unwrap(), Skip::Interior);
    let scene = Scene::builder().format(design.format()).resolution((8, 8)).center([-1.0, 0.0]).span(0.1);
    let mut job = scene.build().unwrap().job(&design, None).unwrap();
    job.limit = (1u32 << 28).into();
    let run = |design| simulate(design, &job, Memory::unlimited(0), NonZeroUsize::MIN, &|_| ()).unwrap();
    let (frame, report) = run(&design);
    assert!(report.iterations < 64 * 256 && report.steps == report.iterations);
    assert!(frame == run(&design.to_builder().skip(Skip::None).build().unwrap()).0);
}

#[test]
fn the_steps_are_those_of_pixels_worked_by_hand() {
    let steps = |flags: &str| {
        let json =
            Sandbox::new().json(&format!("simulate --resolution 1x1 --max-iter 100 --units 1 {flags}"));
        assert_eq!(json["iterations"], 100);
        json["steps"].as_u64().unwrap()
    };
    assert_eq!(steps("--center 0,0 --unroll 4"), 100);
    assert_eq!(steps("--center 0,0 --unroll 4 --skip interior"), 0);
    // 0 is the saved z after one lap, and the lap that shows it is taken too.
    assert_eq!(steps("--center 0,0 --unroll 4 --skip repeats"), 8);
    // -1, 0, -1, 0, -1: z is saved after 0, 1 and 2 laps, and only the last is kept for a whole cycle.
    assert_eq!(steps("--center -1,0 --unroll 1 --skip repeats"), 5);
    assert_eq!(steps("--center 0,0 --julia 0,0 --unroll 4 --skip interior"), 100);
}

#[test]
fn computed_and_skipped_iterations_are_told_apart() {
    let sandbox = Sandbox::new();
    let command = "simulate --resolution 10x10 --center 0,0 --span 0.1 --report page.html";
    sandbox.run(command).ok().says("25,600 iterations, stage efficiency");
    sandbox
        .run(&format!("{command} --skip all"))
        .ok()
        .says("25,600 iterations: 0 computed and 25,600 skipped");
    // Each of these orbits stays at 0, so it takes two laps.
    let command = &format!(
        "{} --julia 0,0 --format q4.8",
        command.replace("0,0 --span 0.1", "0.002,0.002 --span 0.001")
    );
    let json = sandbox.json(&format!("{command} --skip all"));
    assert_eq!(json["utilization"], 800.0 / (json["cycles"].as_f64().unwrap() * 16.0));
    assert!(sandbox.read("page.html").contains("800 computed and 24,800 skipped"));
    let explore = "explore --target arty-a7-35 --units 1 --unroll 4 --skip all";
    sandbox.run(&command.replace("simulate", explore)).ok();
    let page = sandbox.read("page.html");
    assert!(page.contains("96.9%") && page.contains("of the iterations are skipped"));
}

#[test]
fn an_orbit_s_cycle_tells_the_laps_of_every_ring() {
    let scenes = strategies::format()
        .prop_flat_map(|format| strategies::scene(format, (70, 4), vec![0, 1, 9, 64, 300, 1000]));
    let unrolls = proptest::collection::vec(prop_oneof![1..=9u32, select(&[16, 24, 100][..])], 3);
    holds(12, 200, (scenes, unrolls, select(&[Skip::Repeats, Skip::All][..])), |(scene, unrolls, skip)| {
        let (usual, memory) = (design(scene.format(), skip), Memory::unlimited(0));
        let (job, frame) = (scene.job(&usual, None)?, render(&Cpu::best(), &scene, &|_| ())?);
        let trace = Trace::new(&usual, &job, &frame);
        let first = usual.to_builder().unroll(unrolls[0]).build()?;
        trace.prepare(skip, &Vec::from_iter((0..scene.height()).step_by(2)));
        trace.prepare_ring(&first, &Vec::from_iter(0..scene.height()));
        for unroll in unrolls {
            let design = usual.to_builder().unroll(unroll).build()?;
            let report = simulated(&design, &scene).1;
            prop_assert_eq!(&trace.replay(&design, job.layout, memory), &report);
            prop_assert_eq!(&replay(&design, &job, memory, &frame), &report);
        }
        Ok(())
    });
}

#[test]
fn a_line_refuses_each_short_cut_with_the_reason() {
    for skip in SHORT_CUTS {
        let run =
            Sandbox::new().run(&format!("generate --schedule line --skip {skip} --out folder")).exits(2);
        run.says(&format!("--skip {skip}: must be none in a line: a short cut saves laps"));
    }
}

#[test]
fn bench_takes_a_ring_for_a_short_cut_and_gives_the_simulator_s_cycles() {
    for skip in SHORT_CUTS {
        let (sandbox, flags) = (
            Sandbox::new(),
            format!("--preset altis-1 --resolution 64x64 --units 2 --unroll 32 --skip {skip}"),
        );
        assert_eq!(
            sandbox.json(&format!("bench {flags}"))["cycles"],
            sandbox.json(&format!("simulate {flags} {LIKE_ALTIS}"))["cycles"].as_u64().unwrap()
        );
    }
}

#[test]
fn the_identity_registers_tell_the_short_cuts() {
    for &skip in Skip::ALL {
        let words = identity(&design(Format::F32, skip)).map(|(_, word)| word);
        assert_eq!(identified(words).map(|design| design.skip()), Some(skip));
    }
}

#[test]
fn the_suite_finds_each_fault_that_is_planted_in_a_short_cut() {
    for (file, old, new) in [
        // One that is never taken, and one that is taken too soon.
        ("calculate", "same_re <= exit_z_re ==", "same_re <= exit_z_re !="),
        ("calculate", "same_re & same_im &", "same_re &"),
        ("calculate", " & ~entry_first;", ";"),
        ("calculate", "exit_z_im == {{2{saved_im[17]}}, saved_im}", "exit_z_im[17:2] == saved_im[17:2]"),
        ("submit", "out_is_interior = is_interior", "out_is_interior = 1'b0"),
        ("submit", "~julia &", ""),
        ("submit", "(|limit[32:29])", "1'b1"),
        ("submit", "~mirrored[7];", "1'b1;"),
        ("submit", "cell_column < span0_end", "cell_column < span0_end + 11'd12"),
        // A proved pixel that takes no lap, beside one that does.
        ("reorder", " & ~mark_front", ""),
        ("reorder", " | mark_front", ""),
    ] {
        let (sandbox, skip) = (Sandbox::new(), if file == "calculate" { "repeats" } else { "interior" });
        sandbox.run(&format!("generate --out . --format q4.14 --units 1 --unroll 2 --skip {skip}")).ok();
        sandbox.edit(&format!("rtl/mandelpipe_{file}.v"), old, new);
        let run = sandbox.run("verify --rtl . --case skipping --coverage=false --fail-fast");
        assert_eq!(run.code, Some(1), "`{old}` as `{new}`: {run:?}");
    }
}
