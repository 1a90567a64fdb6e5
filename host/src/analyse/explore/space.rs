//! The designs that a search considers.

use std::collections::BTreeSet;

use mandelpipe_constraints::Resources;
use mandelpipe_hdl::{DesignBuilder, Timing};

use super::bus::BusConfig;
use crate::analyse::platform::Platform;
use crate::resources::model::ResourceBudget;
use crate::{Design, Operators, Scene, Schedule, Skip, Tiling};

/// Every unroll up to this one is tried. Above it, each is an eighth more than the last.
const EVERY_UNROLL: u32 = 32;

pub(crate) struct DesignSpace<'a> {
    /// Has the parameters that are not searched.
    pub base: Design,
    /// The parameters that the user has fixed.
    pub fixed: DesignBuilder,
    pub room: ResourceBudget<'a>,
    pub platform: Platform,
    /// The most resources that a design may take in total, however they are spread over the dies.
    pub most: Resources,
}

fn given_or(given: Option<u32>, options: impl IntoIterator<Item = u32>) -> Vec<u32> {
    given.map_or_else(
        || options.into_iter().collect::<BTreeSet<_>>().into_iter().collect(),
        |given| vec![given],
    )
}

/// The reorder depths to try, around a design's default. With a short cut, quick pixels queue behind slow ones all over
/// the frame, so the depths go up to one that never fills.
fn reorder_depths(usual: &Design, max_iter: u32) -> Vec<u32> {
    let (depth, ample) = (usual.reorder_depth(), Timing::ample_reorder_depth(usual, max_iter));
    match usual.skip() {
        Skip::None => (0..8).map(|doublings| depth << doublings >> 2).collect(),
        _ => ((depth / 16).ilog2()..=ample.max(depth / 16).ilog2()).map(|bits| 1 << bits).collect(),
    }
}

impl DesignSpace<'_> {
    pub(super) fn units(&self, height: u32) -> Vec<u32> {
        given_or(self.fixed.units, Design::UNITS.filter(|&units| units <= height))
    }

    /// The short cuts to try: the `useful` ones if the design can have them and the model covers them, or else the
    /// given one.
    pub(super) fn skips(&self, useful: Vec<Skip>) -> Vec<Skip> {
        match self.fixed.skip.is_none()
            && self.base.schedule() == Schedule::Ring
            && self.room.model.has_short_cuts()
        {
            true => useful,
            false => vec![self.base.skip()],
        }
    }

    /// One-unit designs with each kind of operator and each fold, unless the user has fixed those. Only those that the
    /// part supports and the resource model covers are kept.
    pub(super) fn kinds(&self) -> Vec<Design> {
        let unit = self.base.to_builder().units(1).dies(1);
        let is_open = self.fixed.operators.is_none() && self.fixed.tiling.is_none();
        let hard = self.room.target.family.hard_tiling().filter(|_| is_open);
        let hard = hard.map(|tiling| unit.clone().operators(Operators::Hard).tiling(tiling));
        let folds =
            Design::FOLDS.iter().filter(|&&fold| self.fixed.fold.is_none() && fold != self.base.fold());
        let folded: Vec<_> = folds.map(|&fold| unit.clone().fold(fold)).collect();
        let built = [unit].into_iter().chain(hard).chain(folded).filter_map(|unit| unit.build().ok());
        built.filter(|unit| self.room.model.require(unit).is_ok()).collect()
    }

    /// One unit of a kind, in each unroll and reorder depth that is worth trying and small enough.
    pub(super) fn shapes(&self, kind: &Design, skip: Skip, scene: &Scene) -> Vec<Design> {
        let (max_iter, units) = (scene.max_iter(), self.base.units());
        let longest = max_iter.clamp(1, *Design::UNROLL.end());
        let growing = std::iter::successors(Some(1), |&n| Some(n + if n < EVERY_UNROLL { 1 } else { n / 8 }));
        // These finish the slowest pixel in a whole number of laps.
        let even = (1..=16).map(|laps| max_iter.div_ceil(laps).clamp(1, longest));
        let unrolls = growing.take_while(|&n| n < longest).chain(even);
        let unrolls = unrolls.filter(|&n| self.base.schedule() == Schedule::Ring || n == longest);

        let unit = kind.to_builder().skip(skip).reorder_depth(None);
        let of_unroll = |unroll: u32| {
            let usual = unit.clone().unroll(unroll).build().map(|usual| reorder_depths(&usual, max_iter));
            let depths = given_or(self.fixed.reorder_depth, usual.unwrap_or_default());
            let unit = &unit;
            depths
                .into_iter()
                .filter_map(move |depth| unit.clone().unroll(unroll).reorder_depth(depth).build().ok())
        };
        let shapes = given_or(self.fixed.unroll, unrolls).into_iter().flat_map(of_unroll);
        let configs = self.bus_configs(units, scene);
        shapes
            .filter(|shape| configs.iter().any(|config| self.variant(shape, units, config).is_some()))
            .collect()
    }

    /// The bus configurations to try with this many units. A DRAM may gain from a wider bus than the units can fill.
    pub(super) fn bus_configs(&self, units: u32, scene: &Scene) -> Vec<BusConfig> {
        let (base, has_dram) = (&self.base, self.platform.dram.is_some());
        let narrowest = if base.is_stream() { base.dwell_bits() } else { 32 };
        let is_useful = |&bits: &u32| has_dram || bits == narrowest || bits < 4 * units * base.dwell_bits();
        let buses = given_or(self.fixed.bus_bits, (narrowest.ilog2()..=10).map(|n| 1 << n).filter(is_useful));
        let designs = buses
            .into_iter()
            .filter_map(|bits| base.to_builder().units(units).dies(1).bus_bits(bits).build().ok());
        let keeps = [self.fixed.burst_beats.is_some(), self.fixed.partition.is_some()];
        let on_bus = |design: Design| match has_dram {
            true => BusConfig::for_dram(&design, self.platform, scene, keeps),
            false => vec![BusConfig::for_rate(&design, self.platform, keeps[0])],
        };
        designs.flat_map(on_bus).collect()
    }

    /// No design with more units of this shape fits. `options` has each count of units in order, with its buses.
    pub(super) fn most_units(&self, shape: &Design, options: &[(u32, Vec<BusConfig>)]) -> u32 {
        let fits = |(units, configs): &(u32, Vec<BusConfig>)| {
            configs.iter().any(|config| self.variant(shape, *units, config).is_some())
        };
        // On dies of different sizes, a few more units may be spread better than fewer are.
        let neighbours: Vec<_> = options.chunks(2 * self.room.target.dies as usize).collect();
        let fitting = neighbours.partition_point(|counts| counts.iter().any(fits));
        neighbours.get(fitting).map_or(u32::MAX, |counts| counts[0].0 - 1)
    }

    /// The design with `units` copies of this shape and this bus, if it fits. Its pipes have the default depth unless
    /// only a depth of 1 fits, since that is as fast but has longer timing paths.
    pub(super) fn variant(
        &self,
        shape: &Design,
        units: u32,
        config: &BusConfig,
    ) -> Option<(Design, Resources)> {
        let design = shape.to_builder().units(units).bus_bits(config.bus_bits).partition(config.partition);
        let depths = [self.base.pipe_depth(), self.fixed.pipe_depth.unwrap_or(1)];
        let mut options = config.bursts.iter().flat_map(|&beats| depths.map(|depth| (beats, depth)));
        options.find_map(|(beats, depth)| self.fitting(&design.clone().burst_beats(beats).pipe_depth(depth)))
    }

    /// The designs that fit and are one step from this one in a depth, the bus or its bursts.
    pub(super) fn neighbours(&self, design: &Design) -> Vec<(Design, Resources)> {
        let (fixed, same) = (&self.fixed, || design.to_builder());
        let steps = [
            (fixed.bus_bits, same().bus_bits(2 * design.bus_bits())),
            (fixed.reorder_depth, same().reorder_depth(2 * design.reorder_depth())),
            (fixed.pipe_depth, same().pipe_depth(32 * design.pipe_depth())),
            (fixed.burst_beats, same().burst_beats(2 * design.burst_beats())),
            (fixed.bus_bits, same().bus_bits(design.bus_bits() / 2)),
            (fixed.reorder_depth, same().reorder_depth(design.reorder_depth() / 2)),
            (fixed.burst_beats, same().burst_beats(design.burst_beats() / 4)),
        ];
        steps.iter().filter(|(given, _)| given.is_none()).filter_map(|(_, step)| self.fitting(step)).collect()
    }

    /// The design if it fits. Where the tiling trades DSPs for LUTs, it gets the one that takes less of the part.
    fn fitting(&self, design: &DesignBuilder) -> Option<(Design, Resources)> {
        let has_choice = self.fixed.tiling.is_none() && self.room.model.has_portable(self.base.format());
        let share =
            |used: Resources| used.shares_of(self.room.target.capacity).into_iter().fold(0.0, f64::max);
        let fitting = match has_choice {
            true => [self.base.tiling(), Tiling::Portable]
                .map(|tiling| self.sized(&design.clone().tiling(tiling))),
            false => [self.sized(design), None],
        };
        fitting.into_iter().flatten().min_by(|(_, a), (_, b)| share(*a).total_cmp(&share(*b)))
    }

    fn sized(&self, design: &DesignBuilder) -> Option<(Design, Resources)> {
        // Most of what a search tries has too many DSPs.
        let design = design.clone().dies(self.fixed.dies).build().ok();
        let design = design.filter(|design| self.room.model.dsps(design) <= self.most.dsps)?;
        if self.fixed.burst_beats.is_none() && self.room.target.burst_limit_passed_by(&design).is_some() {
            return None;
        }
        let sized = match self.fixed.dies {
            Some(_) => self.room.fit(&design).map(|used| (design, used)),
            None => self.room.place_on_dies(&design),
        };
        sized.filter(|(_, used)| used.fits_in(self.most))
    }
}
