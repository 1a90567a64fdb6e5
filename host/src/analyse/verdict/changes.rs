//! The changes to a design that might relieve each cause of lost clocks.

use mandelpipe_hdl::Timing;

use super::{Cause, TimedRun};
use crate::setting::marked;
use crate::{Design, DesignBuilder, Partition, Schedule, Skip};

/// Lists the changed designs that can be built and that `place` accepts, each with the cause that it is aimed at. For
/// each cause, the cheaper changes come first. `skip` has the short cuts that would help on this frame.
pub(super) fn changes(
    run: &TimedRun,
    skip: Skip,
    place: &dyn Fn(Design) -> Option<Design>,
) -> Vec<(Cause, Design)> {
    let (design, job) = (run.design, run.job);
    let (units, unroll) = (design.units(), design.unroll());
    let same = || design.to_builder();
    let resized = |units, unroll| shaped(design, design.schedule(), units, unroll);
    let first = |options: &mut dyn Iterator<Item = DesignBuilder>| {
        options.filter_map(|option| option.build().ok()).filter(|new| new != design).find_map(place)
    };
    let only = |option: DesignBuilder| first(&mut [option].into_iter());

    let longer = [(4 * design.burst_beats()).max(16), 2 * design.burst_beats()];
    let longer = longer.map(|beats| same().burst_beats(beats.min(design.longest_burst())));
    // A DRAM's throughput depends on the order of the addresses, and on how the bus's width compares with its own.
    let for_dram = |option: DesignBuilder| run.report.dram.and_then(|_| only(option));
    let other_rows = Partition::ALL.iter().copied().find(|&rows| rows != design.partition());
    let narrower =
        [8, 16].into_iter().filter(|&bits| bits < design.dwell_bits() && job.max_iter >> bits == 0);
    let whole_row = job.width.next_power_of_two().max(2 * design.row_buffer());
    let roomier = [whole_row, 2 * design.row_buffer()].into_iter().filter(|_| design.is_stream());
    let deepest =
        (4 * design.reorder_depth().max(Timing::of(design).lap / design.fold() / 4)).next_power_of_two();
    let deeper = [deepest, deepest / 2].into_iter().filter(|&depth| depth > design.reorder_depth());

    // Behind a short cut, quick pixels queue behind one that takes all its laps.
    let pixels = u64::from(job.width) * u64::from(job.height.div_ceil(units));
    let ample =
        pixels.next_power_of_two().min(Timing::ample_reorder_depth(design, job.max_iter).into()) as u32;
    let halves = |depth: u32| {
        std::iter::successors(Some(depth), |depth| Some(depth / 2))
            .take_while(|&d| d > design.reorder_depth())
    };
    let is_skipping = design.skip() != Skip::None;
    let skip =
        Skip::of(skip.repeats() || design.skip().repeats(), skip.interior() || design.skip().interior());
    let skipping = |depth| {
        halves(depth).filter(|_| skip != design.skip()).map(|depth| same().skip(skip).reorder_depth(depth))
    };

    let most_unroll = job.max_iter.min(*Design::UNROLL.end());
    let fewer_units = (units / 2).clamp(1, job.height);
    let their_unroll = (unroll * units / fewer_units).min(most_unroll);
    let more_units = || (units + 1..=(2 * units).min(job.height).min(*Design::UNITS.end())).rev();
    let more_stages = (unroll + 1..=(2 * unroll).min(most_unroll)).rev();

    let all = [
        (Cause::Downstream, first(&mut longer.into_iter())),
        (Cause::Downstream, first(&mut narrower.map(|bits| same().dwell_bits(bits)))),
        (Cause::Downstream, only(on_bus(design, same(), 2 * design.bus_bits()))),
        (Cause::Downstream, for_dram(same().partition(other_rows))),
        (Cause::Downstream, for_dram(same().burst_beats(design.longest_burst()))),
        (Cause::Downstream, for_dram(on_bus(design, same(), 4 * design.bus_bits()))),
        (Cause::RowOrder, first(&mut roomier.map(|dwells| same().row_buffer(dwells)))),
        (Cause::ReorderDepth, first(&mut deeper.map(|depth| same().reorder_depth(depth)))),
        (
            Cause::ReorderDepth,
            first(&mut halves(ample).filter(|_| is_skipping).map(|depth| same().reorder_depth(depth))),
        ),
        (Cause::Calculation, only(same().skip(skip))),
        (Cause::Calculation, first(&mut skipping(ample / 4))),
        (Cause::Calculation, first(&mut skipping(ample))),
        (Cause::Imbalance, only(same().partition(Partition::Interleaved))),
        (
            Cause::Imbalance,
            only(resized(fewer_units, their_unroll).bus_bits(design.bus_bits()))
                .filter(|_| their_unroll > unroll),
        ),
        (Cause::Calculation, only(same().fold(design.fold() / 3).reorder_depth(2 * design.reorder_depth()))),
        (Cause::Calculation, only(resized(2 * units, unroll / 2)).filter(|_| 2 * units <= job.height)),
        (Cause::Calculation, first(&mut more_units().map(|units| resized(units, unroll)))),
        (Cause::Calculation, first(&mut more_stages.map(|unroll| resized(units, unroll)))),
        (
            Cause::Calculation,
            first(
                &mut more_units().map(|units| on_bus(design, resized(units, unroll), 2 * design.bus_bits())),
            ),
        ),
    ];
    // Where the design's own shape can't grow, a ring of another may still hold more stages.
    let can_grow = all.iter().flat_map(|(_, new)| new).any(|new| stages(new) > stages(design));
    let unrolls = (0..).map(|n| 1 << n).take_while(|&unroll| !can_grow && unroll <= most_unroll);
    let rings = unrolls.map(|unroll| {
        let most_units = (2 * stages(design) / unroll).min(job.height).min(*Design::UNITS.end());
        let ring = |units| shaped(design, Schedule::Ring, units, unroll);
        (Cause::Calculation, first(&mut (1..=most_units).rev().map(ring)))
    });
    let mut found: Vec<(Cause, Design)> = Vec::new();
    for (cause, new) in all.into_iter().chain(rings) {
        found.extend(new.filter(|new| found.iter().all(|(_, known)| known != new)).map(|new| (cause, new)));
    }
    found
}

pub(super) fn stages(design: &Design) -> u32 {
    design.units() * design.unroll()
}

/// The design with another schedule, units and unroll. A bus width or a reorder depth that was the default for the old
/// shape becomes the default for the new one.
fn shaped(design: &Design, schedule: Schedule, units: u32, unroll: u32) -> DesignBuilder {
    let shape =
        design.to_builder().schedule(schedule).units(units).unroll(unroll).dies(design.dies().min(units));
    let (Some(old), Some(new)) = (usual(&design.to_builder()), usual(&shape)) else {
        return shape;
    };
    let follow = |of: fn(&Design) -> u32| if of(design) == of(&old) { of(&new) } else { of(design) };
    on_bus(design, shape.reorder_depth(follow(Design::reorder_depth)), follow(Design::bus_bits))
}

/// The design with its bus width and its reorder depth reset to their defaults, which depend on other parameters.
fn usual(design: &DesignBuilder) -> Option<Design> {
    design.clone().bus_bits(None).reorder_depth(None).burst_beats(1).build().ok()
}

/// Sets the bus width, and shortens the design's bursts if the new bus requires it.
fn on_bus(design: &Design, builder: DesignBuilder, bits: u32) -> DesignBuilder {
    let builder = builder.bus_bits(bits);
    let longest = builder.clone().burst_beats(1).build().map_or(1, |new| new.longest_burst());
    builder.burst_beats(design.burst_beats().min(longest))
}

/// The settings to add to a request for `old` to get `new`. They also name a parameter that is unchanged if its default
/// changes, since the request may have left it to that default.
pub(super) fn settings_between(old: &Design, new: &Design) -> String {
    let [old_usual, new_usual] =
        [old, new].map(|design| usual(&design.to_builder()).map(|it| it.parameters()));
    let default_moves =
        |n: usize| old_usual.as_ref().zip(new_usual.as_ref()).is_some_and(|(a, b)| a[n] != b[n]);
    let pairs = old.parameters().into_iter().zip(new.parameters()).enumerate();
    let named = pairs.filter(|(n, (old, new))| old != new || default_moves(*n));
    named.map(|(_, (_, (key, value)))| format!("{} {value}", marked(&key))).collect::<Vec<_>>().join(" ")
}
