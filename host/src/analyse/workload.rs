//! A quick estimate of a frame's cycles on any design, from its rows' sums and a sample of its rows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use mandelpipe_hdl::{Laps, Timing};
use mandelpipe_sim::{Load, Trace};
use rayon::prelude::*;

use crate::{Design, Layout, Memory, Report, Skip};

/// No larger sample makes an estimate much better.
pub(crate) const SAMPLE_PIXELS: u32 = 1 << 17;
const MIN_SAMPLE_ROWS: u32 = 8;
const MAX_PREPARED_ORBITS: u64 = 1 << 25;
/// Where cheap pixels come faster than the bus takes them, buffering hides some of the wait. This share remains.
const UNBUFFERED: f64 = 0.5;
/// A short cut is worth trying if the pixels that it might end have this share of the iterations.
const WORTH_SKIPPING: f64 = 0.02;

pub(crate) struct Workload<'a> {
    trace: &'a Trace<'a>,
    row_loads: Vec<Load>,
    /// The sampled rows. They are whole, since a reorder buffer's stalls depend on how alike neighbouring pixels are.
    sample: Vec<u32>,
    sample_load: Load,
    /// The sample's dwells below max_iter in order, each with its share of the pixels.
    histogram: Vec<(u32, f64)>,
}

/// The clocks that one unit takes for a row if it never stalls: `per_row`, plus `per_step` for each iteration.
#[derive(Clone, Copy)]
pub(crate) struct RowCost {
    per_row: f64,
    per_step: f64,
    interior_steps: InteriorSteps,
}

/// The mean iterations that are spent on a pixel that reaches max_iter, inside the proved interior and outside it.
#[derive(Clone, Copy)]
struct InteriorSteps {
    proved: f64,
    unproved: f64,
}

/// How the rows are divided among the units.
pub(crate) struct RowSplit {
    by_unit: Vec<RowTotals>,
    /// The units' first rows, then their second rows, and so on.
    by_round: Vec<RowTotals>,
}

/// A count of rows, and the sum of their [`Load`]s.
#[derive(Clone, Copy, Default)]
struct RowTotals {
    rows: f64,
    escaping: f64,
    proved: f64,
    unproved: f64,
}

/// A frame's cycles.
pub(crate) struct Cycles {
    pub likely: u64,
    /// The cycles if no buffer evened out the load on the bus.
    pub cautious: u64,
}

impl RowCost {
    fn clocks(self, RowTotals { rows, escaping, proved, unproved }: RowTotals) -> f64 {
        let steps = escaping + self.interior_steps.proved * proved + self.interior_steps.unproved * unproved;
        rows * self.per_row + steps * self.per_step
    }
}

/// Shares rows among rayon's threads, in a few large groups.
pub(crate) fn in_row_groups(rows: impl Iterator<Item = u32>, work: impl Fn(&[u32]) + Sync + Send) {
    let rows = Vec::from_iter(rows);
    rows.par_chunks(rows.len().div_ceil(4 * rayon::current_num_threads())).with_max_len(1).for_each(work);
}

impl<'a> Workload<'a> {
    /// With a sample of about so many pixels.
    pub fn new(trace: &'a Trace<'a>, sample_pixels: u32) -> Self {
        let frame = trace.frame();
        let [width, height] = frame.size();
        let rows = (sample_pixels / width).max(MIN_SAMPLE_ROWS).min(height);
        // Off-centre in each stripe, so that a symmetric picture doesn't give every row twice.
        let place = |row: u32| ((4 * u64::from(row) + 1) * u64::from(height) / (4 * u64::from(rows))) as u32;
        let sample: Vec<_> = (0..rows).map(place).collect();
        let (mut dwells, mut counts) = (Vec::new(), BTreeMap::new());
        for &y in &sample {
            frame.read_row(y, &mut dwells);
            for run in dwells.chunk_by(|left, right| left == right).filter(|run| run[0] < frame.max_iter()) {
                *counts.entry(run[0]).or_insert(0) += run.len() as u32;
            }
        }
        let share = |(dwell, count): (u32, u32)| (dwell, f64::from(count) / f64::from(width * rows));
        let row_loads: Vec<_> = (0..height).into_par_iter().map(|y| trace.load(y)).collect();
        let sample_load = sample.iter().map(|&y| row_loads[y as usize]).sum();
        Self { trace, row_loads, sample, sample_load, histogram: counts.into_iter().map(share).collect() }
    }

    /// The short cuts that might gain something on this frame, with the fullest last. There is always `none`.
    pub fn skips(&self) -> Vec<Skip> {
        let load: Load = self.row_loads.iter().copied().sum();
        let [proved, unproved] = [load.proved, load.unproved].map(|pixels| pixels as f64 * self.max_iter());
        let least = WORTH_SKIPPING * (load.escaping as f64 + proved + unproved);
        let has_interior = proved > least;
        // Pixels that the interior test ends are left out of the total that the repeats are compared with.
        let has_repeats = unproved > if has_interior { least - WORTH_SKIPPING * proved } else { least };
        let options = [
            (Skip::None, true),
            (Skip::Interior, has_interior),
            (Skip::Repeats, has_repeats && unproved > proved),
            (Skip::All, has_repeats && has_interior),
        ];
        options.into_iter().filter(|&(_, may_gain)| may_gain).map(|(skip, _)| skip).collect()
    }

    /// Computes the whole frame's orbits once, for all the designs with these short cuts, unless there are too many to
    /// keep.
    pub fn prepare_frame(&self, skip: Skip) {
        let orbits = |load: &Load| load.unproved + if skip.interior() { 0 } else { load.proved };
        if self.row_loads.iter().map(orbits).sum::<u64>() <= MAX_PREPARED_ORBITS {
            in_row_groups(0..self.row_loads.len() as u32, |rows| self.trace.prepare(skip, rows));
        }
    }

    /// Computes the sample's orbits once, for all the designs with these short cuts.
    pub fn prepare(&self, skip: Skip) {
        in_row_groups(self.sample.iter().copied(), |rows| self.trace.prepare(skip, rows));
    }

    /// The estimate for each design, with its frame's place and its memory. A search calls [`Self::estimate`] instead,
    /// to reuse row splits.
    pub fn of(&self, designs: &[(&Design, Layout, Memory)]) -> Vec<Cycles> {
        let costs = self.row_costs(designs.iter().map(|&(design, ..)| design));
        let estimate = |(&(design, layout, memory), cost): (&(&Design, Layout, Memory), RowCost)| {
            let per_beat = memory.sustained(design, layout, self.trace.frame().size());
            self.estimate(design, (per_beat, memory.latency()), cost, &self.row_split(design))
        };
        designs.par_iter().zip(costs).map(estimate).collect()
    }

    /// Replays the sample on one unit of each design. Only the calculation counts there, so designs share a replay if
    /// they differ in nothing else, or in a reorder depth that they never fill.
    pub fn row_costs<'d>(&self, designs: impl Iterator<Item = &'d Design>) -> Vec<RowCost> {
        let unit = |design: &Design| {
            let unit = design.to_builder().units(1).dies(1).partition(None).addr_bits(64).dwell_bits(32);
            unit.bus_bits(1024)
                .burst_beats(32)
                .build()
                .expect("any design can have one unit on the widest bus")
        };
        let units = &Vec::from_iter(designs.map(unit));
        let mut families: HashMap<Design, Vec<usize>> = HashMap::new();
        for (n, unit) in units.iter().enumerate() {
            let any_depth =
                unit.to_builder().reorder_depth(None).build().expect("the default depth is allowed");
            families.entry(any_depth).or_default().push(n);
        }
        let of_family = |(_, mut members): (Design, Vec<usize>)| {
            members.sort_by_key(|&n| Reverse(units[n].reorder_depth()));
            // The last replay's cost, and the least depth that gives the same.
            let mut last: Option<(RowCost, u32)> = None;
            members.into_iter().map(move |n| {
                let (unit, depth) = (&units[n], units[n].reorder_depth());
                let (cost, _) =
                    *last.insert(last.filter(|&(_, least)| depth >= least).unwrap_or_else(|| {
                        let report = self.trace.replay_rows(unit, Memory::unlimited(0), &self.sample);
                        (self.row_cost(unit, &report), depth.min(report.units[0].reorder_peak + 1))
                    }));
                (n, cost)
            })
        };
        let mut costs: Vec<_> = families.into_par_iter().flat_map_iter(of_family).collect();
        costs.sort_by_key(|&(n, _)| n);
        costs.into_iter().map(|(_, cost)| cost).collect()
    }

    fn row_cost(&self, unit: &Design, report: &Report) -> RowCost {
        let entry = report.units[0].calculate;
        let (clocks, busy_ticks) =
            ((entry.busy + entry.blocked) as f64, entry.busy as f64 / f64::from(unit.fold()));
        let per_step = clocks / busy_ticks / f64::from(unit.unroll());
        let interior_steps = self.interior_steps(unit, report.steps as f64, busy_ticks);
        let Load { escaping, proved, unproved } = self.sample_load;
        let steps = escaping as f64
            + interior_steps.proved * proved as f64
            + interior_steps.unproved * unproved as f64;
        RowCost { per_row: (clocks - per_step * steps) / self.sample.len() as f64, per_step, interior_steps }
    }

    /// Derives the means from the iterations that a design computed on the sample, and the laps that it had time for.
    fn interior_steps(&self, design: &Design, steps: f64, laps: f64) -> InteriorSteps {
        let Load { escaping, proved, unproved } = self.sample_load;
        let mean =
            |steps: f64, pixels: u64| if pixels == 0 { self.max_iter() } else { steps / pixels as f64 };
        let deep_steps = steps - escaping as f64;
        if design.skip().interior() {
            // A proved pixel costs as much as a lap only on a clock when no other pixel comes back.
            let pixels = self.sample.len() as f64 * f64::from(self.trace.frame().size()[0]);
            let idle_steps = f64::from(design.unroll()) * (pixels / laps).min(1.0);
            InteriorSteps { proved: idle_steps, unproved: mean(deep_steps, unproved) }
        } else {
            let both = mean(deep_steps, proved + unproved);
            InteriorSteps { proved: both, unproved: both }
        }
    }

    fn max_iter(&self) -> f64 {
        self.trace.frame().max_iter().into()
    }

    pub fn row_split(&self, design: &Design) -> RowSplit {
        let (units, height) = (design.units(), self.trace.frame().size()[1]);
        let mut by_unit = vec![RowTotals::default(); units as usize];
        let mut by_round = vec![RowTotals::default(); height.div_ceil(units) as usize];
        for (unit, of_unit) in (0..).zip(&mut by_unit) {
            for (y, of_round) in design.rows_of(unit, height).zip(&mut by_round) {
                let Load { escaping, proved, unproved } = self.row_loads[y as usize];
                for totals in [&mut *of_unit, of_round] {
                    totals.rows += 1.0;
                    totals.escaping += escaping as f64;
                    totals.proved += proved as f64;
                    totals.unproved += unproved as f64;
                }
            }
        }
        RowSplit { by_unit, by_round }
    }

    /// `memory` is the clocks that a beat takes, and the latency.
    pub fn estimate(
        &self,
        design: &Design,
        memory: (f64, u32),
        row_cost: RowCost,
        row_split: &RowSplit,
    ) -> Cycles {
        let (per_beat, latency) = memory;
        let (timing, frame, units) = (Timing::of(design), self.trace.frame(), f64::from(design.units()));
        let slowest_unit = row_split.by_unit.iter().map(|&unit| row_cost.clocks(unit)).fold(0.0, larger);

        let (width, beats) = (f64::from(frame.size()[0]), frame.size()[0].div_ceil(design.dwells_per_beat()));
        let per_burst = f64::from(latency + timing.grant_to_beat) / f64::from(timing.outstanding.depth);
        let on_bus = (f64::from(beats) * per_beat).max(
            f64::from(beats.div_ceil(design.burst_beats())) * per_burst.max(timing.grant_interval.into()),
        );
        let of_round = |&round: &RowTotals| larger(row_cost.clocks(round) / round.rows, round.rows * on_bus);
        let in_rounds: f64 = row_split.by_round.iter().map(of_round).sum();
        let buffered = slowest_unit.max(in_rounds);
        let waits = self.waits(design, row_cost.interior_steps, units * on_bus / width);
        let unbuffered = slowest_unit + waits * width * row_split.by_round.len() as f64;

        let slowest_pixel = f64::from(Laps::new(design, frame.max_iter()).of(self.longest_dwell(design)));
        let ends = f64::from(design.first_point() + latency) + slowest_pixel * f64::from(timing.lap);
        let losing = |share: f64| (buffered + share * (unbuffered - buffered).max(0.0) + ends) as u64;
        Cycles { likely: losing(UNBUFFERED), cautious: losing(1.0) }
    }

    /// A pixel's mean wait with no buffering, when it takes the longer of its laps and its `turn` on the bus.
    fn waits(&self, design: &Design, interior_steps: InteriorSteps, turn: f64) -> f64 {
        let (frame, load) = (self.trace.frame(), self.sample_load);
        let (laps, fold) = (Laps::new(design, frame.max_iter()), f64::from(design.fold()));
        let escaping =
            self.histogram.iter().map(|&(dwell, share)| share * (turn - fold * f64::from(laps.of(dwell))));
        let deep = [(load.proved, interior_steps.proved), (load.unproved, interior_steps.unproved)].map(
            |(pixels, steps)| {
                let share = pixels as f64 / (self.sample.len() as f64 * f64::from(frame.size()[0]));
                share * (turn - fold * (steps / f64::from(design.unroll())).ceil().max(1.0)).max(0.0)
            },
        );
        escaping.take_while(|&wait| wait > 0.0).chain(deep).sum()
    }

    /// The longest dwell in the sample, among the pixels that the design has to iterate.
    fn longest_dwell(&self, design: &Design) -> u32 {
        let Load { proved, unproved, .. } = self.sample_load;
        match unproved > 0 || (proved > 0 && !design.skip().interior()) {
            true => self.trace.frame().max_iter(),
            false => self.histogram.last().map_or(0, |&(dwell, _)| dwell),
        }
    }
}

/// Unlike `f64::max`, it is one instruction, since it makes no exception for NaN.
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
