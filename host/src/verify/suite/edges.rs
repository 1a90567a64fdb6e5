//! Frames on a knife's edge.
//!
//! The last bit of an anchor or a limit changes a dwell only by rare luck. So each number is bisected, in
//! the simulator, down to two neighbouring values that give a pixel two dwells. A fault in any of its bits
//! then moves one of the two across the edge.

use std::collections::BTreeMap;

use mandelpipe_hdl::registers::{self as reg, Register};
use mandelpipe_sim::dwells_at;
use rand::Rng;

use super::jobs::Jobs;
use crate::verify::coverage::{NUMBERS, Point, Topic};
use crate::verify::episode::Episode;
use crate::{Format, Job};

/// The search for a register ends after so many draws in a row that show nothing new.
const PATIENCE: u32 = 150;
/// A bit is shown so often, since its fault may depend on another bit.
const TIMES: u32 = 3;
/// The stages, or the units, that each get edges of their own.
const PLACES: u32 = 4;

/// A number's register.
#[derive(Clone, Copy)]
struct Knob<'a>(&'a Register);

impl Knob<'_> {
    fn is(self, registers: &[Register]) -> bool {
        registers.iter().any(|register| register.address == self.0.address)
    }

    /// Whether its edge lies in one row. In fixed point the anchor's last bits count only in a sum with steps.
    fn needs_unlike_rows(self, format: Format) -> bool {
        self.is(&[reg::STEP_IM, reg::OFFSET_Y])
            || (self.is(&[reg::ANCHOR_IM]) && matches!(format, Format::Fixed(_)))
    }

    fn axis(self) -> usize {
        self.is(&[reg::OFFSET_Y, reg::ANCHOR_IM, reg::STEP_IM, reg::JULIA_IM]).into()
    }

    fn of(self, job: &Job) -> u128 {
        match self.axis() {
            axis if self.is(&[reg::OFFSET_X, reg::OFFSET_Y]) => job.offset[axis].cast_unsigned().into(),
            axis if self.is(&[reg::ANCHOR_RE, reg::ANCHOR_IM]) => job.anchor[axis],
            axis if self.is(&[reg::STEP_RE, reg::STEP_IM]) => job.step[axis],
            axis if self.is(&[reg::JULIA_RE, reg::JULIA_IM]) => job.julia.unwrap_or_default()[axis],
            _ => job.limit,
        }
    }

    fn set(self, job: &Job, value: u128) -> Job {
        let mut job = job.clone();
        match self.axis() {
            axis if self.is(&[reg::OFFSET_X, reg::OFFSET_Y]) => job.offset[axis] = value as i32,
            axis if self.is(&[reg::ANCHOR_RE, reg::ANCHOR_IM]) => job.anchor[axis] = value,
            axis if self.is(&[reg::STEP_RE, reg::STEP_IM]) => job.step[axis] = value,
            axis if self.is(&[reg::JULIA_RE, reg::JULIA_IM]) => {
                job.julia.get_or_insert_default()[axis] = value
            }
            _ => job.limit = value,
        }
        job
    }
}

pub(super) fn episodes(jobs: &mut Jobs) -> Vec<Episode> {
    let design = jobs.design;
    NUMBERS
        .iter()
        .filter(|register| register.bits(design) > 0)
        .flat_map(|register| edges(jobs, Knob(register)))
        .collect()
}

/// Pairs of frames, until each bit has mattered as 0 and as 1 in each place, or no more are to be found.
fn edges(jobs: &mut Jobs, knob: Knob) -> Vec<Episode> {
    let (design, bits) = (jobs.design, knob.0.bits(jobs.design));
    let (mut shown, mut episodes, mut idle_draws) = (BTreeMap::new(), Vec::new(), 0);
    while idle_draws < PATIENCE {
        idle_draws += 1;
        let (job, other) = (draw(jobs, knob), draw(jobs, knob));
        let pixel = [job.width - 1, jobs.random.gen_range(0..job.height)];
        let dwell = |value: u128| dwells_at(design, &knob.set(&job, value), &[pixel]).map(|dwells| dwells[0]);
        let Some(pair) = bisect([knob.of(&job), knob.of(&other)], bits, dwell) else {
            continue;
        };
        let place = match pair.map(dwell).into_iter().flatten().min() {
            Some(steps) if knob.is(&[reg::LIMIT]) => steps % design.unroll(),
            _ if knob.needs_unlike_rows(design.format()) => pixel[1] % design.units(),
            _ => 0,
        };
        for value in pair {
            let (own, place) = (dwell(value), place % PLACES);
            let key = |bit: u32| (place, bit, value >> bit & 1);
            let news: Vec<_> = (0..bits)
                .filter(|&bit| shown.get(&key(bit)) < Some(&TIMES) && dwell(value ^ 1 << bit) != own)
                .collect();
            if !news.is_empty() {
                news.iter().for_each(|&bit| *shown.entry(key(bit)).or_insert(0) += 1);
                let points =
                    Point::bits(Topic::Arguments, knob.0.name, news.iter().map(|bit| 1 << bit).sum());
                let title =
                    format!("{} {value:#x}, on an edge at x={}, y={}", knob.0.name, pixel[0], pixel[1]);
                episodes
                    .extend(jobs.frame(title, knob.set(&job, value)).map(|episode| episode.reaching(points)));
                idle_draws = 0;
            }
        }
    }
    episodes
}

/// Two neighbours with different dwells, between two values of one sign.
fn bisect(ends: [u128; 2], bits: u32, dwell: impl Fn(u128) -> Option<u32>) -> Option<[u128; 2]> {
    let (mut low, mut high) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
    let lower = dwell(low)?;
    if (low ^ high) >> (bits - 1) != 0 || dwell(high)? == lower {
        return None;
    }
    while high - low > 1 {
        let middle = low.midpoint(high);
        *if dwell(middle)? == lower { &mut low } else { &mut high } = middle;
    }
    Some([low, high])
}

/// A small frame of random numbers. Its rows are alike, so that every unit meets the edge, unless the knob is
/// one that tells them apart.
fn draw(jobs: &mut Jobs, knob: Knob) -> Job {
    let (design, is_float) = (jobs.design, !matches!(jobs.design.format(), Format::Fixed(_)));
    let rows_differ = knob.needs_unlike_rows(design.format());
    let size = [2, if rows_differ { 2 * design.units() } else { design.units() }];
    let mut job = jobs.over(size, [0.0; 4], 10);
    for (axis, side) in size.into_iter().enumerate() {
        let reach = if is_float { 1 << jobs.random.gen_range(0..=16) } else { 0 };
        job.offset[axis] = jobs.random.gen_range(-reach..reach.max(1));
        // The last bit of a step shows in a sum that it makes most of.
        let near = if is_float && jobs.random.gen_bool(0.3) { 0.01 } else { 2.7 };
        let [anchor, extent] = [near, 5.0].map(|most: f64| jobs.random.gen_range(-most..most));
        job.anchor[axis] = jobs.anchor(anchor);
        job.step[axis] = jobs.anchor(extent / f64::from(reach + side as i32));
    }
    if !rows_differ {
        job.step[1] = 0;
    }
    if knob.is(&[reg::JULIA_RE, reg::JULIA_IM]) || jobs.random.gen_bool(0.3) {
        let constant = [(); 2].map(|()| jobs.random.gen_range(-3.0..3.0));
        job.julia = Some(constant.map(|part| jobs.constant(part)));
    }
    let scale = if is_float && jobs.random.r#gen() { 1 << jobs.random.gen_range(0..=28) } else { 1 };
    let [least, most] = [4.0, 16.0].map(|radius_squared| jobs.limit(radius_squared * f64::from(scale)));
    job.limit = jobs.random.gen_range(least..most);
    job
}
