//! The cycle that an orbit ends in. It tells when a ring of any unroll sees z repeat, with no more arithmetic.

use fearless_simd::{Level, dispatch};
use mandelpipe_hdl::{CheckpointSchedule, Design, Job, Laps};

use crate::arithmetic::Datapath;
use crate::lanes::{Complexes, LANES, deepening, in_groups};
use crate::outcome::PixelOutcome;

/// Steps between two looks at whether every lane is done.
const ROUND: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cycle {
    /// The steps to the first z that comes again.
    start: u32,
    /// The steps after which it does, or 0 if that is too late for any ring.
    period: u32,
}

impl Cycle {
    /// The outcome of a pixel with this orbit, which doesn't escape, in a design that skips repeats.
    pub fn outcome(self, design: &Design, max_iter: u32) -> PixelOutcome {
        let (unroll, saves) = (design.unroll(), CheckpointSchedule::of(design));
        let (most, mut saved) = (Laps::new(design, max_iter).of(max_iter), 0);
        let laps_apart = self.period / greatest_common_divisor(self.period, unroll);
        while self.period > 0 && saved + laps_apart < most {
            let next_save = saves.after(saved);
            if saved * unroll >= self.start && saved + laps_apart <= next_save {
                return PixelOutcome::skipped_after(saved + laps_apart + 1);
            }
            saved = next_save;
        }
        PixelOutcome::of_dwell(max_iter)
    }
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if a == 0 { b } else { greatest_common_divisor(b % a, a) }
}

/// The cycle of each point.
pub(crate) fn cycles<D: Datapath>(datapath: D, job: &Job, points: &[Vec<D::Number>; 2]) -> Vec<Cycle> {
    let level = Level::new();
    let work = |points: &_, max_iter| {
        in_groups(datapath, job, points, |z, c| {
            dispatch!(level, _simd => {
                let periods = periods(datapath, z, c, max_iter);
                let starts = starts(datapath, z, c, &periods, max_iter);
                std::array::from_fn(|lane| Cycle { start: starts[lane], period: periods[lane] })
            })
        })
    };
    deepening(points, job.max_iter, &work, |cycle, _| cycle.period == 0)
}

/// By Brent's method. A cycle that a ring can see has begun after max_iter steps, and is shorter than that.
#[inline(always)]
fn periods<D: Datapath>(datapath: D, mut z: Complexes<D>, c: &Complexes<D>, max_iter: u32) -> [u32; LANES] {
    let (mut periods, mut saved, mut saved_at) = ([0; LANES], z, 0);
    for steps in 1..2 * max_iter {
        for (lane, period) in periods.iter_mut().enumerate() {
            let next = step::<D>(datapath, &z, c, lane);
            let is_first_repeat = (*period == 0) & (next[0] == saved[0][lane]) & (next[1] == saved[1][lane]);
            *period = if is_first_repeat { steps - saved_at } else { *period };
            [z[0][lane], z[1][lane]] = next;
        }
        if steps % ROUND == 0 && !periods.contains(&0) {
            break;
        }
        if steps == max_iter || (steps < max_iter && steps.is_power_of_two()) {
            (saved, saved_at) = (z, steps);
        }
    }
    periods
}

/// The steps until z meets one that is a period ahead of it.
#[inline(always)]
fn starts<D: Datapath>(
    datapath: D,
    mut behind: Complexes<D>,
    c: &Complexes<D>,
    periods: &[u32; LANES],
    max_iter: u32,
) -> [u32; LANES] {
    let mut ahead = behind;
    for steps in 0..periods.iter().copied().max().unwrap_or(0) {
        for lane in 0..LANES {
            let (next, stays) = (step::<D>(datapath, &ahead, c, lane), [ahead[0][lane], ahead[1][lane]]);
            [ahead[0][lane], ahead[1][lane]] = if steps < periods[lane] { next } else { stays };
        }
    }
    let mut starts = [0; LANES];
    for _ in 0..max_iter {
        let mut any_apart = 0;
        for (lane, start) in starts.iter_mut().enumerate() {
            let is_apart = (periods[lane] > 0)
                & ((ahead[0][lane] != behind[0][lane]) | (ahead[1][lane] != behind[1][lane]));
            (*start, any_apart) = (*start + u32::from(is_apart), any_apart | u32::from(is_apart));
            [ahead[0][lane], ahead[1][lane]] = step::<D>(datapath, &ahead, c, lane);
            [behind[0][lane], behind[1][lane]] = step::<D>(datapath, &behind, c, lane);
        }
        if any_apart == 0 {
            break;
        }
    }
    starts
}

#[inline(always)]
fn step<D: Datapath>(datapath: D, z: &Complexes<D>, c: &Complexes<D>, lane: usize) -> [D::Number; 2] {
    datapath.stage([z[0][lane], z[1][lane]], [c[0][lane], c[1][lane]]).0
}
