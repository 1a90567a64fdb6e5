//! The quantities that a design's LUTs and flip-flops are proportional to.

use mandelpipe_constraints::Resources;
use mandelpipe_hdl::registers::{self as reg, Access};
use mandelpipe_hdl::{JobNumber, Ram, STAGES_ON_LIMIT, Tier, Timing, Tree, Widths};

use super::memories::RamMapping;
use crate::{Design, Format, Operators, Partition, Schedule};

/// A quantity, with a prior for its weight: the cells that one of it takes, judging by the circuit.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub amount: f64,
    pub prior: f64,
    /// The prior's standard deviation.
    pub sigma: f64,
}

/// The terms of the LUTs and of the flip-flops. `stage` and `submit` are measured blocks of this
/// format; a fixed-point submit is not measured, and comes as zero.
pub(super) fn terms(
    design: &Design,
    stage: Resources,
    submit: Resources,
    memory: RamMapping,
) -> [Vec<Term>; 2] {
    let (w, when) = (Widths::of(design), |condition: bool| f64::from(u8::from(condition)));
    let (units, number) = (f64::from(design.units()), f64::from(design.format().bits()));
    let stages = units * f64::from(design.unroll());
    let is_fixed = matches!(design.format(), Format::Fixed(_));
    let hard = when(design.operators() == Operators::Hard);
    let (fixed, float) = (when(is_fixed), when(!is_fixed) - hard);
    let (ring, line) = (when(design.schedule() == Schedule::Ring), when(design.schedule() == Schedule::Line));
    let [multiplexed_bits, shadowed_bits] = [false, true].map(|is_wide| {
        let arguments = reg::ALL.iter().filter(|register| register.access == Access::Argument);
        let alike = arguments.filter(|register| register.is_wide() == is_wide);
        alike.map(|register| f64::from(register.bits(design))).sum()
    });
    let piped = units * f64::from(w.point() + w.count);
    let timing = Timing::of(design);
    let (deep_pipe, counters) = (when(timing.points.latency > 1), when(design.counters()));
    let (repeats, interior) = (units * when(design.skip().repeats()), units * when(design.skip().interior()));

    // Where c waits in RAMs, the two ends of a ring's chain still hold a stage's worth of it in registers.
    let at_ends =
        Ram::c_delay(design).map_or(0.0, |ram| units * ring * f64::from(ram.width * (ram.depth - 1)));
    let planned_bits = fixed * f64::from(w.anchor) + f64::from(w.address);
    let has_product = design.units() > 1 && design.big_step_shift().is_none();
    let tree = Tree::of(design);
    let branches: u32 = tree.tiers().skip(1).map(Tier::nodes).sum();

    // Each is an amount, a prior for LUTs, a prior for flip-flops, and the sigma.
    let shared = [
        // Control and planner: a fixed part, the argument registers, and each unit's first row and step.
        (1.0, 400.0, 400.0, 300.0),
        (multiplexed_bits, 0.7, 2.0, 0.5),
        (shadowed_bits, 0.2, 2.1, 0.5),
        (fixed * f64::from(w.anchor), 0.0, 0.0, 1.0),
        (planned_bits * when(design.units() > 1), 2.0, 1.0, 1.0),
        (planned_bits * when(has_product), 1.5, 1.5, 1.0),
        // The arbiter: its address and data paths, and its trees of multiplexers.
        (f64::from(w.burst()), 3.0, 4.0, 3.0),
        (f64::from(w.beat), 0.0, 0.0, 0.5),
        (f64::from(design.dwells_per_beat()), 4.0, 1.0, 4.0),
        (f64::from((w.beat + w.burst()) * timing.mux_registers), 0.7, 1.0, 0.3),
        (f64::from(w.beat * design.units().saturating_sub(3)), 0.4, 0.0, 0.3),
        // Its branches, each with a round robin, its credits and a queue in its parent.
        (f64::from(branches), 70.0, 50.0, 30.0),
        // Each unit: a fixed part, submit's sums, and the entry and the exit of a lap.
        (units, 150.0, 120.0, 80.0),
        (units * fixed * f64::from(w.anchor), 3.0, 2.0, 1.5),
        (units * number, 2.0, 4.0, 1.5),
        (units * number * ring, 3.0, 4.0, 2.0),
        (units * f64::from(w.count + w.slot), 4.0, 4.0, 2.0),
        (units * f64::from(w.count + w.slot) * ring, 2.0, 3.0, 2.0),
        // Its short cuts: the comparison with the saved z, and submit's table with the points that wait for it.
        (repeats, 30.0, 15.0, 20.0),
        (repeats * number, 1.0, 0.0, 1.0),
        (interior, 150.0, 50.0, 100.0),
        (interior * number, 0.0, 3.0, 1.5),
        // Its writeback.
        (units * f64::from(w.beat), 0.3, 1.0, 0.3),
        (units * f64::from(design.dwells_per_beat()), 2.0, 1.0, 1.0),
        (units * f64::from(w.burst()), 2.5, 1.0, 1.5),
        // Blocks of rows: a counter in each unit, and the planner's divider.
        ((units + 2.0) * when(design.partition() == Partition::Block), 30.0, 17.0, 20.0),
        // The stall counters, and each unit's events with its share of their adders.
        (counters, 600.0, 310.0, 100.0),
        (counters * units, 8.0, 9.0, 4.0),
        // The pipes.
        (piped * when(design.pipe_depth() == 1), 0.0, 1.0, 0.5),
        (piped * deep_pipe, 0.3, 0.0, 0.5),
        (units * f64::from(design.pipe_depth().ilog2()), 8.0, 6.0, 5.0),
        // What a stage in a chain has beyond the measured one.
        (stages * number * fixed, 0.0, 0.0, 1.0),
        (stages * (f64::from(w.stage) - 2.0), 2.0, f64::from(design.iteration_latency().min(7)), 2.0),
        // The RAMs, and the logic around them.
        (memory.luts as f64, 1.0, 0.0, 0.1),
        (memory.mux_inputs as f64, 0.5, 0.0, 0.3),
        (memory.block_bits as f64, 0.3, 0.0, 1.5),
        (memory.registered_bits as f64, 0.0, 2.0, 0.5),
    ];
    let measured = |stage: u64, submit: u64| {
        let (stage, submit) = (stage as f64, submit as f64);
        // The last stage of a line only tests; nothing reads its new z.
        let terms = [
            (stages * stage * fixed, 1.0, 0.05),
            (stages * stage * float, 1.0, 0.05),
            (stages * stage * hard, 1.0, 0.05),
            (units * submit, 1.0, 0.1),
            (units * stage * line * fixed, -0.6, 0.2),
            (units * stage * line * float, -0.75, 0.2),
            (units * stage * line * hard, -0.6, 0.2),
        ];
        terms.map(|(amount, prior, sigma)| Term { amount, prior, sigma })
    };
    let limits = design.units() * ((design.unroll() - 1) / STAGES_ON_LIMIT) * limit_bits(design);
    let relays = f64::from(relayed_bits(design) + limits);
    let registers = [relays, at_ends].map(|amount| Term { amount, prior: 1.0, sigma: 0.05 });
    let luts = shared.map(|(amount, prior, _, sigma)| Term { amount, prior, sigma });
    let ffs = shared.map(|(amount, _, prior, sigma)| Term { amount, prior, sigma });
    [
        [&luts[..], &measured(stage.luts, submit.luts)].concat(),
        [&ffs[..], &measured(stage.ffs, submit.ffs), &registers].concat(),
    ]
}

fn limit_bits(design: &Design) -> u32 {
    JobNumber::Limit.register(design.format()).bits(design)
}

/// The registers in all the relays and crossings, apart from a few flags in each.
pub(super) fn relayed_bits(design: &Design) -> u32 {
    let (w, tree) = (Widths::of(design), Tree::of(design));
    let is_fixed = matches!(design.format(), Format::Fixed(_));
    // What a unit reads of the scene, beside the frame's shape: its scan, the Julia constant and the limit.
    let scan = if is_fixed { 3 * w.anchor } else { 4 * w.anchor + 2 * 18 };
    let scene = scan + 2 * w.coordinate + limit_bits(design) + 2 * 17 + w.count + w.address;
    // Where a unit starts: its row, that row's address and, in fixed point, its im.
    let dispatched = 17 + w.address + if is_fixed { w.anchor } else { 0 };
    let crossings = design.dies() * tree.crossing_registers();
    (if tree.has_unit_relays() { design.units() * scene } else { 0 })
        + (tree.groups() + crossings) * (scene + dispatched)
        + crossings * (w.beat + w.burst())
}
