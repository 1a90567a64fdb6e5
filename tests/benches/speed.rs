//! The reference, the simulator and the generator, each beside its baseline in the same run.
//!
//! The Altis views are taken at full width but with fewer rows, so that the scalar loop can be sampled.

use std::num::NonZeroUsize;
use std::sync::LazyLock;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput};
use mandelpipe::command::{SimulateRequest, SweepRequest};
use mandelpipe::{
    Bench, Cpu, Design, Dram, Memory, Preset, Scene, Schedule, Setting, Simulator, Skip, Trial, Verifier,
};
use mandelpipe::{check, render, replay, simulate};

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

fn cores() -> NonZeroUsize {
    // Asking the system reads files, which must not be timed with a simulation.
    static CORES: LazyLock<NonZeroUsize> = LazyLock::new(|| std::thread::available_parallelism().unwrap());
    *CORES
}

/// Whole rows, since the likeness of neighbours in a row matters.
fn thinned(preset: Preset, rows: u32) -> Scene {
    let width = Scene::builder().preset(preset).build().unwrap().width();
    Scene::builder().preset(preset).resolution((width, rows)).build().unwrap()
}

fn reference(criterion: &mut Criterion) {
    for (name, scene) in [("altis-2", thinned(Preset::Altis2, 512)), ("altis-3", thinned(Preset::Altis3, 64))]
    {
        let mut group = criterion.benchmark_group(format!("reference/{name}"));
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(scene.pixels()));
        for (cpu, threads) in Cpu::available().into_iter().rev().map(|cpu| (cpu, 1)).chain([(Cpu::best(), 2)])
        {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            group.bench_function(format!("{cpu} x{threads}"), |b| {
                b.iter(|| pool.install(|| render(&cpu, &scene, &|_| ())))
            });
        }
    }
}

/// Choosing the format and max_iter of a 1080p frame, beside computing that frame.
fn auto(criterion: &mut Criterion) {
    let at = |center, span| Scene::builder().center(center).span(span);
    for (name, view) in [
        ("whole set", Scene::builder()),
        ("small copy", at([-1.7625, 0.0], 0.08)),
        ("spirals", at([-0.7453, 0.1127], 0.002)),
        ("Elephant valley", at([0.2855, 0.0125], 0.02)),
        ("dendrite", at([0.0, 1.0], 1e-30)),
        ("Seahorse valley", at([-0.745, 0.113], 0.01)),
        ("parabolic Julia set", Scene::builder().julia([-0.75, 0.0])),
        ("just inside", at([-0.7499, 0.0], 1e-4)),
    ] {
        let view = view.resolution((1920, 1080)).auto_format(true).auto_max_iter(true);
        let scene = view.build().unwrap();
        let mut group = criterion.benchmark_group(format!("auto/{name}"));
        group.sampling_mode(SamplingMode::Flat);
        group.bench_function("choosing", |b| b.iter(|| view.build()));
        let frame = format!("{}, max_iter {}", scene.format(), scene.max_iter());
        group.bench_function(frame, |b| b.iter(|| render(&Cpu::best(), &scene, &|_| ())));
    }
}

/// The README's command, without the picture, against the scalar loop on one thread.
fn main_job(criterion: &mut Criterion) {
    let scene = thinned(Preset::Altis2, 512);
    let design = Design::builder().units(8).unroll(128).schedule(Schedule::Line).build().unwrap();
    let job = scene.job(&design, None).unwrap();
    let mut group = criterion.benchmark_group("main job");
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(scene.pixels()));
    group.bench_function("scalar x1", |b| b.iter(|| on_threads(1, || render(&Cpu::SCALAR, &scene, &|_| ()))));
    group.bench_function("simulate and check", |b| {
        b.iter(|| {
            let (frame, _) = simulate(&design, &job, Memory::unlimited(32), cores(), &|_| ()).unwrap();
            check(&Cpu::best(), &scene, &frame, &|_| ())
        });
    });
}

/// Cycles a second on 4 × 8. Verilator must be on PATH.
fn simulator(criterion: &mut Criterion) {
    for side in [256, 1024] {
        beside_verilator(criterion, side);
    }
}

fn beside_verilator(criterion: &mut Criterion, side: u32) {
    let scene = Scene::builder().resolution((side, side)).build().unwrap();
    let (design, memory) = (Design::builder().units(4).unroll(8).build().unwrap(), Memory::unlimited(32));
    let job = scene.job(&design, None).unwrap();
    let run = || simulate(&design, &job, memory, cores(), &|_| ()).unwrap();
    let (frame, report) = run();
    let mut group = criterion.benchmark_group(format!("simulator/{side}"));
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(report.cycles));
    group.bench_function("stages and timing", |b| b.iter(run));
    group.bench_function("timing alone", |b| b.iter(|| replay(&design, &job, memory, &frame)));
    group.bench_function("verilator", |b| {
        let verifier = Verifier::new(&design, Simulator::Verilator).unwrap();
        let trials = [Trial::new(&design, &scene, None, memory, &Cpu::best()).unwrap()];
        b.iter(|| verifier.run(Bench::new(memory, None), &trials, &|_| ()).unwrap());
    });
}

/// The simulator with every short cut beside none: where they end most pixels early, and where they end none.
fn short_cuts(criterion: &mut Criterion) {
    let dust = Scene::builder().resolution((1024, 1024)).julia([-0.8, 0.156]).max_iter(1000).build().unwrap();
    for (name, scene) in [("altis-2", thinned(Preset::Altis2, 512)), ("julia", dust)] {
        let mut group = criterion.benchmark_group(format!("short cuts/{name}"));
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(scene.pixels()));
        for skip in [Skip::None, Skip::All] {
            let design = Design::builder().skip(skip).build().unwrap();
            let job = scene.job(&design, None).unwrap();
            group.bench_function(skip.to_string(), |b| {
                b.iter(|| simulate(&design, &job, Memory::unlimited(32), cores(), &|_| ()).unwrap());
            });
        }
    }
}

/// The simulator on a DRAM beside the simple memory: for the default design, and where the DRAM's model has the most
/// to do, with a beat and a burst for every pixel and next to no arithmetic.
fn dram(criterion: &mut Criterion) {
    let narrow = Design::builder().dwell_bits(32).bus_bits(32).burst_beats(1);
    for (name, design, max_iter) in [("default", Design::builder(), 256), ("a beat a pixel", narrow, 4)] {
        let (design, scene) = (design.build().unwrap(), Scene::builder().max_iter(max_iter).build().unwrap());
        let job = scene.job(&design, None).unwrap();
        let mut group = criterion.benchmark_group(format!("dram/{name}"));
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(scene.pixels()));
        let sdram = Dram::load("sdram-100").unwrap().memory(&design, 200.0);
        for (name, memory) in [("simple", Memory::unlimited(32)), ("sdram-100", sdram)] {
            group.bench_function(name, |b| {
                b.iter(|| simulate(&design, &job, memory, cores(), &|_| ()).unwrap())
            });
        }
    }
}

/// A study of 48 designs as one sweep, beside a script that simulates each.
fn study(criterion: &mut Criterion) {
    let (units, unrolls) = ([1, 2, 4, 8, 16, 32], 1..=8);
    let mut group = criterion.benchmark_group("study");
    group.sampling_mode(SamplingMode::Flat);
    let mut sweep = SweepRequest::default();
    sweep.vary(Setting::Units, units).unwrap().vary(Setting::Unroll, unrolls.clone()).unwrap();
    group.bench_function("sweep", |b| b.iter(|| sweep.run(&|_| ()).unwrap()));
    let one = |(units, unroll)| {
        let mut request = SimulateRequest::default();
        (request.design.units, request.design.unroll, request.least_depths) =
            (Some(units), Some(unroll), Some(false));
        request.run(&|_| ()).unwrap().cycles
    };
    let designs = || units.into_iter().flat_map(|units| unrolls.clone().map(move |unroll| (units, unroll)));
    group.bench_function("simulate each", |b| b.iter(|| designs().map(one).sum::<u64>()));
}

fn generator(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("generator");
    for (units, unroll) in [(1, 1), (8, 128), (256, 1024)] {
        let design = Design::builder().units(units).unroll(unroll).build().unwrap();
        group.bench_function(format!("{units} x {unroll}"), |b| b.iter(|| design.verilog()));
    }
}

/// Ten times the pixels and ten times the units should cost no more than the work that they add.
fn growth(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("growth");
    group.sampling_mode(SamplingMode::Flat);
    for (rows, units) in [(500, 20), (5000, 20), (500, 200)] {
        let scene = Scene::builder().preset(Preset::Altis2).resolution((2048, rows)).build().unwrap();
        let design = Design::builder().units(units).unroll(8).build().unwrap();
        let job = scene.job(&design, None).unwrap();
        group.bench_function(format!("{rows} rows on {units} units"), |b| {
            b.iter(|| simulate(&design, &job, Memory::unlimited(32), cores(), &|_| ()).unwrap());
        });
    }
}

fn main() {
    let criterion = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(500));
    let mut criterion = criterion.measurement_time(Duration::from_secs(2)).configure_from_args();
    for benchmark in [reference, auto, main_job, simulator, short_cuts, dram, study, generator, growth] {
        benchmark(&mut criterion);
    }
    criterion.final_summary();
}
