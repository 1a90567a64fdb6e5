//! reference = simulator = Verilog, on random scenes and designs.

use std::num::NonZeroUsize;

use mandelpipe::{
    Bench, Cpu, Design, Layout, Memory, Scene, Simulator, Trial, Verifier, render, replay, simulate,
};
use mandelpipe_sim::{CodedFrame, CodedRow, Dwells, Profile, Trace};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestCaseResult;

use crate::strategies::{self, holds};

type Case = (Design, Memory, Vec<(Scene, Layout)>, u64);

fn cases(
    designs: impl Strategy<Value = Design>,
    frames: usize,
    size: (u32, u32),
) -> impl Strategy<Value = Case> {
    designs.prop_flat_map(move |design| {
        let jobs = proptest::collection::vec(strategies::job(&design, size), frames);
        (Just(design.clone()), strategies::memory(&design), jobs, any::<u64>())
    })
}

/// Runs the frames back to back, first as the model has it and then with random stalls. The
/// verifier also fails on a write outside the frame and on a burst that crosses 4 KiB, and on any
/// stall counter that differs from the model's.
fn all_agree(simulator: Simulator, (design, memory, jobs, seed): Case) -> TestCaseResult {
    let (mut trials, mut cycles) = (Vec::new(), Vec::new());
    for (scene, layout) in &jobs {
        let job = scene.job(&design, Some(*layout))?;
        let (frame, report) = simulate(&design, &job, memory, NonZeroUsize::MIN, &|_| ())?;
        prop_assert_eq!(&frame, &render(&Cpu::SCALAR, scene, &|_| ())?);
        prop_assert_eq!(&report, &replay(&design, &job, memory, &frame));
        cycles.push(Some(report.cycles));
        trials.push(Trial::new(&design, scene, Some(*layout), memory, &Cpu::SCALAR)?);
    }
    let verifier = Verifier::new(&design, simulator)?;
    for stall_seed in [None, Some(seed)] {
        let outcomes = verifier.run(Bench::new(memory, stall_seed), &trials, &|_| ())?;
        for outcome in &outcomes {
            prop_assert!(outcome.passed(), "{outcome}");
        }
        prop_assert_eq!(outcomes.len(), jobs.len());
        if stall_seed.is_none() {
            prop_assert_eq!(
                outcomes.iter().map(|outcome| outcome.rtl_cycles).collect::<Vec<_>>(),
                &cycles[..]
            );
        }
    }
    Ok(())
}

fn netlist_agrees(count: u32) {
    holds(1, count, cases(strategies::design(6, 3), 2, (21, 9)), |case| all_agree(Simulator::Builtin, case));
}

fn icarus_agrees(count: u32) {
    holds(2, count, cases(strategies::design(3, 2), 2, (9, 4)), |case| all_agree(Simulator::Icarus, case));
}

fn verilator_agrees(count: u32) {
    holds(3, count, cases(strategies::design(7, 6), 8, (150, 20)), |case| {
        all_agree(Simulator::Verilator, case)
    });
}

#[test]
fn the_netlist_agrees_in_pixels_and_cycles() {
    netlist_agrees(40);
}

#[test]
fn icarus_agrees_in_pixels_and_cycles() {
    icarus_agrees(6);
}

#[test]
fn verilator_agrees_in_pixels_and_cycles() {
    verilator_agrees(2);
}

#[test]
#[ignore = "slow: 180 random designs"]
fn every_simulator_agrees_on_many_more_designs() {
    netlist_agrees(150);
    icarus_agrees(24);
    verilator_agrees(6);
}

fn wide_designs(most_fraction: u32) -> impl Strategy<Value = Design> {
    (strategies::design(2, 2), 61..=most_fraction, select(Design::FOLDS)).prop_map(
        |(design, fraction, fold)| {
            let builder = design.to_builder().operators(None).format(mandelpipe::Format::fixed(fraction));
            builder.fold(fold).build().unwrap()
        },
    )
}

#[test]
fn wide_and_folded_designs_agree_in_pixels_and_cycles() {
    holds(7, 12, cases(wide_designs(140), 2, (5, 3)), |case| all_agree(Simulator::Builtin, case));
    holds(8, 2, cases(wide_designs(70), 2, (3, 2)), |case| all_agree(Simulator::Icarus, case));
}

#[test]
#[ignore = "slow: 80 random wide designs"]
fn many_more_wide_designs_agree() {
    holds(9, 74, cases(wide_designs(508), 2, (9, 4)), |case| all_agree(Simulator::Builtin, case));
    holds(10, 6, cases(wide_designs(260), 6, (70, 9)), |case| all_agree(Simulator::Verilator, case));
}

#[test]
fn many_units_share_the_bus_as_predicted() {
    for (units, dies) in [(16, 1), (17, 1), (65, 1), (9, 4), (33, 2), (50, 3)] {
        let designs = (1..=4u32).prop_map(move |burst_beats| {
            let builder = Design::builder().format(mandelpipe::Format::fixed(8)).units(units).unroll(1);
            builder
                .dies(dies)
                .counters(burst_beats > 1)
                .bus_bits(64)
                .burst_beats(burst_beats)
                .build()
                .unwrap()
        });
        holds(units.into(), 2, cases(designs, 1, (30, 120)), |case| all_agree(Simulator::Builtin, case));
    }
}

/// The reference with each instruction set, and the simulator.
fn agrees_with_the_plain_loop(scene: &Scene) -> TestCaseResult {
    let (format, expected) = (scene.format(), render(&Cpu::SCALAR, scene, &|_| ())?);
    for cpu in Cpu::available() {
        prop_assert!(render(&cpu, scene, &|_| ())? == expected, "{cpu} differs in {format}");
    }
    let design = Design::builder().format(format).units(1).build()?;
    let job = scene.job(&design, None)?;
    let (frame, _) = simulate(&design, &job, Memory::unlimited(0), NonZeroUsize::MIN, &|_| ())?;
    prop_assert!(frame == expected, "the simulator differs in {format}");
    Ok(())
}

#[test]
fn every_kernel_agrees_with_the_plain_loop() {
    let max_iters = vec![0, 1, 7, 8, 9, 16, 17, 100, 255, 256, 3000];
    let scenes = strategies::format()
        .prop_flat_map(move |format| strategies::scene(format, (140, 6), max_iters.clone()));
    holds(5, 1500, scenes, |scene| agrees_with_the_plain_loop(&scene));
}

/// Every count of limbs, on both sides of each width at which that count changes.
#[test]
fn every_width_agrees_with_the_plain_loop() {
    let fractions = (1..=18).flat_map(|limbs| [-4, -3, 0, 1].map(|more| 28 * limbs + more));
    for fraction in fractions {
        let format = mandelpipe::Format::fixed(fraction as u32).unwrap();
        let view = Scene::builder().format(format).center([-0.1, 0.88]).span(0.3).resolution((29, 7));
        let scene = view.max_iter(if fraction < 200 { 300 } else { 70 }).build().unwrap();
        agrees_with_the_plain_loop(&scene).unwrap();
    }
}

/// So many pixels survive their first round that the queue must finish some before it takes the others.
#[test]
fn a_long_row_agrees_with_the_plain_loop() {
    let view = Scene::builder().format(mandelpipe::Format::fixed(508)).center([-0.75, 0.1]).span(0.1);
    agrees_with_the_plain_loop(&view.resolution((7000, 1)).max_iter(40).build().unwrap()).unwrap();
}

/// The frames are wide enough for runs of like pixels to be timed together, and for a unit to have many batches. Some
/// memories keep up, some never do, and some only at times, so that a forecast fails in mid-batch.
#[test]
fn runs_and_threads_give_the_report_of_timing_each_pixel() {
    let depths = (select(&[1, 4, 16, 64][..]), select(&[40, 300, 4096][..]));
    let designs = (strategies::design(4, 6), depths).prop_map(|(design, (pipe_depth, reorder_depth))| {
        design.to_builder().pipe_depth(pipe_depth).reorder_depth(reorder_depth).build().unwrap()
    });
    holds(11, 150, cases(designs, 1, (600, 100)), |(design, memory, jobs, _)| {
        let (scene, layout) = &jobs[0];
        let job = scene.job(&design, Some(*layout))?;
        let (frame, report) = simulate(&design, &job, memory, NonZeroUsize::MIN, &|_| ())?;
        let trace = Trace::new(&design, &job, &frame);
        prop_assert_eq!(&report, &trace.record(&design, memory, &mut Profile::new(report.cycles, 1, 1)));
        for threads in [2, 5] {
            let (other, on_threads) = simulate(&design, &job, memory, threads.try_into()?, &|_| ())?;
            prop_assert!(other == frame);
            prop_assert_eq!(&report, &on_threads);
        }
        Ok(())
    });
}

#[test]
fn a_coded_row_reads_back_whole() {
    let max_iter = 1 << 24;
    let run =
        (select(vec![0, 1, 2, max_iter - 1, max_iter]), select(&[1, 2, 15, 16, 17, 127, 128, 129, 1000][..]));
    holds(12, 200, proptest::collection::vec(run, 1..8), |runs| {
        let row: Vec<_> = runs.into_iter().flat_map(|(dwell, length)| vec![dwell; length]).collect();
        let mut read = vec![7];
        CodedFrame { width: row.len() as u32, max_iter, rows: vec![CodedRow::new(&row)] }
            .read_row(0, &mut read);
        prop_assert_eq!(read, row);
        Ok(())
    });
}
