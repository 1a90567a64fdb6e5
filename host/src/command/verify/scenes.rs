//! The scenes that `verify` makes up: a quick one, and random ones.

use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use crate::{Cpu, Design, Memory, Result, Scene, SceneBuilder, Simulator, Trial};

/// Places on the Mandelbrot set's edge, where dwells vary at any zoom. They make good Julia constants too.
const EDGES: [[f64; 2]; 6] =
    [[-0.7453, 0.1127], [-0.1011, 0.9563], [-1.25, 0.02], [0.2825, -0.01], [-0.4, 0.6], [-1.7687, 0.0017]];

/// The largest square frame that the simulator gets through in about ten seconds.
pub(super) fn quick_side(
    given: &SceneBuilder,
    design: &Design,
    memory: Memory,
    simulator: Simulator,
    waves: bool,
) -> u32 {
    // In stages × clocks, for f32.
    let budget: f64 = match simulator {
        Simulator::Verilator => 4e7,
        Simulator::Icarus => 1.5e5,
        Simulator::Builtin => 3e6,
    };
    let budget = if waves { (budget / 100.0).max(3e4) } else { budget };
    let stages = f64::from(design.units() * (design.unroll() + 1));
    let is_quick = |&side: &u32| {
        let scene = given.clone().resolution((side, side)).build();
        let trial = scene.and_then(|scene| Trial::new(design, &scene, None, memory, &Cpu::best()));
        trial.is_ok_and(|trial| trial.report.cycles as f64 * stages <= budget)
    };
    [12, 16, 24, 32, 48, 64, 96, 128, 192, 256].into_iter().take_while(is_quick).last().unwrap_or(8)
}

/// Scenes that the design can run. What `given` sets stays as it is in all of them.
pub(super) fn random(
    given: &SceneBuilder,
    design: &Design,
    seed: u64,
    count: u32,
) -> Result<Vec<(SceneBuilder, Scene)>> {
    let mut random = SmallRng::seed_from_u64(seed);
    let mut attempt = || {
        let varied = vary(given, design, &mut random);
        let scene = varied.build()?;
        scene.job(design, None).map(|_| (varied, scene))
    };
    // A view can be too fine or too wide for the format. If every one is, the given settings are at fault.
    (0..count).map(|_| (0..100).find_map(|_| attempt().ok()).map_or_else(&mut attempt, Ok)).collect()
}

fn vary(given: &SceneBuilder, design: &Design, random: &mut SmallRng) -> SceneBuilder {
    let mut varied = given.clone();
    let near_an_edge = |random: &mut SmallRng, reach: f64| {
        let edge = EDGES.choose(random).expect("there are places");
        edge.map(|part| ((part + reach * random.gen_range(-1.0..1.0)) * 1e5).round() / 1e5)
    };
    if given.preset.is_none() && random.gen_bool(0.4) {
        varied.julia = given.julia.or(Some(near_an_edge(random, 0.05)));
    }
    if given.view.is_none() {
        let span = 4.0 / f64::from(1 << random.gen_range(0..if varied.julia.is_some() { 3 } else { 10 }));
        varied.center = given.center.or(Some(near_an_edge(random, span / 4.0)));
        varied.span = given.span.or(Some(span));
    }
    if given.crop.is_none() {
        let most_rows = (2 * design.units() + 1).clamp(12, 48);
        varied.resolution =
            given.resolution.or(Some((random.gen_range(1..=48), random.gen_range(1..=most_rows))));
    }
    // Half of the counts are next to a whole number of laps.
    let by_laps = (design.unroll() * random.gen_range(0..=4) + random.gen_range(0..=2)).saturating_sub(1);
    let max_iter = if random.gen_bool(0.5) { by_laps } else { random.gen_range(0..=100) };
    varied.max_iter = given.max_iter.or(Some(max_iter.min(design.max_iter_limit())));
    varied.radius = given.radius.or([2.0, 2.0, 2.5, 4.0].choose(random).copied());
    varied.inclusive = given.inclusive.or(Some(random.gen_bool(0.3)));
    varied
}
