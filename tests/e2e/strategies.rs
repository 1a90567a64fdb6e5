//! Random designs and scenes, drawn towards the edges.

use mandelpipe::{
    Crop, Design, Dram, Format, Layout, Memory, Operators, Partition, Scene, Schedule, Skip, Tiling,
};
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};

/// Runs a property on the same cases every time.
pub fn holds<S: Strategy>(seed: u64, cases: u32, strategy: S, property: impl Fn(S::Value) -> TestCaseResult) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_time: 60_000,
        ..Config::default()
    };
    if let Err(failure) = TestRunner::new(config).run(&strategy, property) {
        panic!("{failure}");
    }
}

pub fn format() -> impl Strategy<Value = Format> {
    let fixed = prop_oneof![select(&[8, 14, 21, 28, 29, 60][..]), 8..=60u32]
        .prop_map(|bits| Format::fixed(bits).unwrap());
    prop_oneof![3 => Just(Format::F32), 1 => Just(Format::F64), 4 => fixed]
}

pub fn design(most_units: u32, most_unroll: u32) -> impl Strategy<Value = Design> {
    let shape = (
        format(),
        select(Tiling::ALL),
        1..=most_units,
        1..=most_unroll,
        select(Schedule::ALL),
        select(Partition::ALL),
    );
    let queues = (select(&[1, 1, 2, 3, 5, 16, 33][..]), weighted(0.5, select(&[1, 2, 7, 24, 64, 100][..])));
    let bus = (
        select(&[8, 16, 32][..]),
        5..=10u32,
        select(&[1, 2, 3, 16, 17, 256][..]),
        select(&[20, 32, 41, 64][..]),
    );
    (shape, queues, bus, select(Skip::ALL), weighted(0.3, Design::DIES), any::<bool>()).prop_map(
        |(shape, (pipe_depth, reorder_depth), (dwell_bits, bus, burst, addr_bits), skip, dies, counters)| {
            let (format, tiling, units, unroll, schedule, partition) = shape;
            let builder = Design::builder().format(format).tiling(tiling).units(units).unroll(unroll);
            let can_be_hard = format == Format::F32 && matches!(tiling, Tiling::Stratix10 | Tiling::Agilex7);
            let builder = builder
                .operators(can_be_hard.then_some(Operators::Hard))
                .dies(dies.map(|dies| dies.min(units)))
                .counters(counters)
                .schedule(schedule)
                .skip((schedule == Schedule::Ring).then_some(skip))
                .partition(partition)
                .pipe_depth(pipe_depth)
                .reorder_depth(reorder_depth);
            let builder =
                builder.dwell_bits(dwell_bits).bus_bits(1 << bus).burst_beats(burst.min(32_768 >> bus));
            builder.addr_bits(addr_bits).build().unwrap()
        },
    )
}

/// Scenes of up to `size`, with one of these max_iters.
pub fn scene(format: Format, size: (u32, u32), max_iters: Vec<u32>) -> impl Strategy<Value = Scene> {
    let anywhere = [-1.5..0.5, -1.2..1.2];
    let center = prop_oneof![
        anywhere.clone(),
        select(&[[0.0, 0.0], [-0.75, 0.1], [-2.0, 0.0], [0.0, 1.0], [0.25, 0.0]][..])
    ];
    let julia = weighted(
        0.4,
        prop_oneof![
            anywhere,
            select(&[[0.0, 0.0], [-1.0, 0.0], [-2.0, 0.0], [3.0, 0.0], [-2.1, 0.0], [-7.5, 7.5]][..])
        ],
    );
    let view =
        (center, select(&[0.01, 0.5, 3.0, 4.0, 11.0][..]), select(&[2.0, 2.0, 2.1, 4.0][..]), any::<bool>());
    let frame = (1..=size.0, 1..=size.1, 0..40u32, 0..40u32);
    (view, julia, frame, select(max_iters)).prop_map(move |(view, julia, (width, height, x, y), max_iter)| {
        let (center, span, radius, inclusive) = view;
        let side = (x + width).max(y + height);
        let builder =
            Scene::builder().format(format).resolution((side, side)).crop(Crop { x, y, width, height });
        builder
            .center(center)
            .span(span)
            .julia(julia)
            .radius(radius)
            .inclusive(inclusive)
            .max_iter(max_iter)
            .build()
            .unwrap()
    })
}

/// A scene that the design can run, with a place in memory: near a 4 KiB boundary, or at the very
/// top of the address space.
pub fn job(design: &Design, size: (u32, u32)) -> impl Strategy<Value = (Scene, Layout)> + use<> {
    let (design, unroll) = (design.clone(), design.unroll());
    let max_iters =
        [0, 1, unroll - 1, unroll, unroll + 1, 2 * unroll - 1, 2 * unroll, 2 * unroll + 1, 5 * unroll];
    let max_iters = max_iters.map(|max_iter| max_iter.min(design.max_iter_limit())).to_vec();
    (scene(design.format(), size, max_iters), 0..3u32, 0..8u64).prop_map(
        move |(scene, padding, before_boundary)| {
            let (row, bus) = (Layout::packed(&design, scene.width()).stride, design.bus_bytes());
            let stride = row + padding * bus;
            let highest =
                (u64::MAX >> (64 - design.addr_bits())) - u64::from((scene.height() - 1) * stride + row - 1);
            let base = if before_boundary == 7 { highest } else { 8192 - before_boundary * u64::from(bus) };
            (scene, Layout { base, stride })
        },
    )
}

/// DRAMs of every shape, at clocks above and below the core's. They refresh often, so that a small frame meets it.
fn dram(design: &Design) -> impl Strategy<Value = Memory> + use<> {
    let design = design.clone();
    let shape = (select(&["sdram-100", "ddr3-800", "ddr4-2400"][..]), 3..=10u32, 0..=6u32, 7..=11u32);
    let pace =
        (select(&[100.0, 100.0, 300.0, 37.3, 433.0][..]), select(&[0, 0, 5, 50][..]), 1..40u32, 0..3u32);
    (shape, pace).prop_map(move |((base, word, banks, row), (mhz, others, turn, split))| {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = format!(
            "base = '{base}'\nword-bits = {}\nbanks = {}\nrow-bytes = {}\ntrfc-ns = 50\ntrefi-ns = 700\n\
             others-percent = {others}\nothers-clocks = {turn}\nsplit-clocks = {split}",
            1 << word,
            1 << banks,
            1 << row
        );
        std::fs::write(&file, text).unwrap();
        Dram::load(&file).unwrap().memory(&design, mhz)
    })
}

pub fn memory(design: &Design) -> impl Strategy<Value = Memory> + use<> {
    prop_oneof![3 => plain_memory(design), 2 => dram(design)]
}

/// Memories from unlimited to one that takes several clocks a beat.
fn plain_memory(design: &Design) -> impl Strategy<Value = Memory> + use<> {
    let design = design.clone();
    (select(&[0, 1, 30, 200][..]), weighted(0.5, 0.08..1.0)).prop_map(move |(latency, share)| {
        let unlimited = Memory::unlimited(latency);
        share
            .map_or(unlimited, |share: f64| unlimited.limited(&design, share * f64::from(design.bus_bytes())))
    })
}
