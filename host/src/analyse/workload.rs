//! A quick estimate of a frame's cycles on any design, from its rows' sums and a sample of its rows.

use std::collections::BTreeMap;

use mandelpipe_hdl::{Laps, Timing};
use rayon::prelude::*;

use crate::compute::frames::{allocate, row_iterations};
use crate::{Design, Frame, Job, Layout, Memory, Result, replay};

const SAMPLE_PIXELS: u32 = 1 << 17;
const FEWEST_SAMPLE_ROWS: u32 = 8;
/// The share of the clocks by which cheap pixels overrun the bus that no buffer wins back.
const UNBUFFERED: f64 = 0.5;

pub(crate) struct Workload<'a> {
    frame: &'a Frame,
    row_iterations: Vec<u64>,
    /// Whole rows, since a reorder buffer feels how alike neighbours are.
    sample: Frame,
    sample_iterations: u64,
    /// The sample's dwells in order, each with its share of the pixels.
    histogram: Vec<(u32, f64)>,
}

/// What a row costs one unit with nothing else in its way: `per_row` + `per_iteration` · its dwells.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    per_row: f64,
    per_iteration: f64,
}

/// How the rows fall to some number of units, as counts of rows with their iterations.
pub(crate) struct Deal {
    by_unit: Vec<(f64, f64)>,
    /// The units' first rows, then their second rows, and so on.
    by_round: Vec<(f64, f64)>,
}

/// A frame's cycles.
pub(crate) struct Cycles {
    pub likely: u64,
    /// As if no buffer evened out the load on the bus.
    pub cautious: u64,
}

impl<'a> Workload<'a> {
    pub fn new(frame: &'a Frame) -> Result<Self> {
        let (width, height) = (frame.width(), frame.height());
        let rows = (SAMPLE_PIXELS / width).max(FEWEST_SAMPLE_ROWS).min(height);
        let mut sample = allocate(width, rows, frame.max_iter())?;
        let (mut dwells, mut counts, mut sample_iterations) = (Vec::new(), BTreeMap::new(), 0);
        for row in 0..rows {
            // Off-centre in each stripe, so that a symmetric picture doesn't give every row twice.
            let y = (4 * u64::from(row) + 1) * u64::from(height) / (4 * u64::from(rows));
            frame.read_row(y as u32, &mut dwells);
            sample.band().write(0, row, &dwells);
            for &dwell in &dwells {
                *counts.entry(dwell).or_insert(0u32) += 1;
                sample_iterations += u64::from(dwell);
            }
        }
        let share = |(dwell, count): (u32, u32)| (dwell, f64::from(count) / f64::from(width * rows));
        let histogram = counts.into_iter().map(share).collect();
        Ok(Self {
            frame,
            row_iterations: row_iterations(frame).collect(),
            sample,
            sample_iterations,
            histogram,
        })
    }

    /// The estimate for one design. A search shares its paces and deals among many.
    pub fn of(&self, design: &Design, memory: Memory) -> Cycles {
        let unit = design.to_builder().units(1).build().expect("any design can have one unit");
        self.estimate(design, memory, self.pace(&unit), &self.deal(design))
    }

    /// Replays the sample on one unit of a design with this unroll and reorder depth.
    pub fn pace(&self, unit: &Design) -> Pace {
        let (mut job, rows) = (Job::default(), f64::from(self.sample.height()));
        (job.width, job.height, job.max_iter) =
            (self.sample.width(), self.sample.height(), self.sample.max_iter());
        job.layout = Layout::packed(unit, job.width);
        let entry = replay(unit, &job, Memory::unlimited(0), &self.sample).units[0].calculate;
        let clocks = (entry.busy + entry.blocked) as f64;
        let per_iteration = clocks / entry.busy as f64 / f64::from(unit.unroll());
        Pace { per_row: (clocks - per_iteration * self.sample_iterations as f64) / rows, per_iteration }
    }

    pub fn deal(&self, design: &Design) -> Deal {
        let (units, height) = (design.units(), self.frame.height());
        let mut by_unit = vec![(0.0, 0.0); units as usize];
        let mut by_round = vec![(0.0, 0.0); height.div_ceil(units) as usize];
        for (unit, of_unit) in (0..).zip(&mut by_unit) {
            for (y, of_round) in design.rows_of(unit, height).zip(&mut by_round) {
                for (rows, iterations) in [&mut *of_unit, of_round] {
                    *rows += 1.0;
                    *iterations += self.row_iterations[y as usize] as f64;
                }
            }
        }
        Deal { by_unit, by_round }
    }

    pub fn estimate(&self, design: &Design, memory: Memory, pace: Pace, deal: &Deal) -> Cycles {
        let (timing, width, units) = (Timing::of(design), self.frame.width(), f64::from(design.units()));
        let clocks = |&(rows, iterations): &(f64, f64)| rows * pace.per_row + iterations * pace.per_iteration;
        let slowest_unit = deal.by_unit.iter().map(clocks).fold(0.0, f64::max);

        let beats = width.div_ceil(design.dwells_per_beat());
        let per_burst =
            f64::from(memory.latency() + timing.grant_to_beat) / f64::from(timing.outstanding.depth);
        let on_bus = (f64::from(beats) * memory.clocks_per_beat()).max(
            f64::from(beats.div_ceil(design.burst_beats())) * per_burst.max(timing.grant_interval.into()),
        );
        let in_rounds: f64 =
            deal.by_round.iter().map(|round| (clocks(round) / round.0).max(round.0 * on_bus)).sum();
        let buffered = slowest_unit.max(in_rounds);

        // With no buffer at all, each pixel would take the longer of its laps and its turn on the bus.
        let turn = units * on_bus / f64::from(width);
        let laps = Laps::new(design, self.frame.max_iter());
        let laps = |dwell: u32| f64::from(laps.of(dwell));
        let waits = self.histogram.iter().map(|&(dwell, share)| share * (turn - laps(dwell)));
        let waits: f64 = waits.take_while(|&wait| wait > 0.0).sum();
        let unbuffered = slowest_unit + waits * f64::from(width) * deal.by_round.len() as f64;

        let slowest_pixel = self.histogram.last().map_or(1.0, |&(dwell, _)| laps(dwell));
        let ends = f64::from(timing.first_point + memory.latency()) + slowest_pixel * f64::from(timing.lap);
        let losing = |share: f64| (buffered + share * (unbuffered - buffered).max(0.0) + ends) as u64;
        Cycles { likely: losing(UNBUFFERED), cautious: losing(1.0) }
    }
}
