//! Following orbits until they escape, or come back to a z that was saved.

use std::ops::Range;

use fearless_simd::prelude::*;
use mandelpipe_hdl::{CheckpointSchedule, Design};

use crate::arithmetic::Datapath;
use crate::lanes::{Complex, LaneKernel, Vector, Vectors, Word, equal, whole};

/// When orbits are compared with their saved z, and what becomes of one that repeats it.
pub(crate) struct RepeatCheck {
    /// The steps between two comparisons.
    interval: u32,
    /// The steps after which z is saved, in order. The first is 0, and the last is never reached.
    saves: Vec<u32>,
    pub most_steps: u32,
    result: RepeatResult,
}

enum RepeatResult {
    MostSteps,
    /// The complement of the steps so far.
    StepsTaken,
    /// The complement of the steps since the save.
    Period,
}

impl RepeatCheck {
    /// Gives each pixel's dwell. An orbit that repeats will never escape, so it is not followed any further.
    pub fn for_dwells(max_iter: u32) -> Self {
        const INTERVAL: u32 = 8;
        let next = |&steps: &u32| Some((steps + steps / 2).next_multiple_of(INTERVAL));
        Self::new(
            INTERVAL,
            std::iter::successors(Some(2 * INTERVAL), next),
            max_iter,
            RepeatResult::MostSteps,
        )
    }

    /// Gives each pixel's [`Outcome`](crate::work::Outcome) in a design, if it has no mark for the proved interior.
    pub fn of(design: &Design, max_iter: u32) -> Self {
        if !design.skip().repeats() {
            return Self::for_dwells(max_iter);
        }
        let (unroll, schedule) = (design.unroll(), CheckpointSchedule::of(design));
        let laps = std::iter::successors(Some(schedule.after(0)), |&laps| Some(schedule.after(laps)));
        Self::new(unroll, laps.map(|laps| laps * unroll), max_iter, RepeatResult::StepsTaken)
    }

    /// Gives the complement of each orbit's period, by Brent's method. A cycle that a ring can see has begun after
    /// max_iter steps, and is shorter than that.
    pub fn for_periods(max_iter: u32) -> Self {
        let powers = (0..).map(|bits| 1 << bits).take_while(|&steps| steps < max_iter);
        Self::new(1, powers.chain([max_iter]), 2 * max_iter, RepeatResult::Period)
    }

    fn new(interval: u32, saves: impl Iterator<Item = u32>, most_steps: u32, result: RepeatResult) -> Self {
        let saves = [0].into_iter().chain(saves.take_while(|&steps| steps < most_steps)).chain([u32::MAX]);
        Self { interval, saves: saves.collect(), most_steps, result }
    }

    /// The outcome of an orbit that doesn't escape, and that has this period from its z after `start` steps on. A
    /// period of 0 stands for none.
    pub fn outcome(&self, start: u32, period: u32) -> u32 {
        let laps_apart = period / greatest_common_divisor(period, self.interval);
        let apart = if period == 0 { u32::MAX } else { laps_apart.saturating_mul(self.interval) };
        let is_seen = |pair: &&[u32]| pair[0] >= start && pair[1] - pair[0] >= apart;
        let seen_at = self.saves.windows(2).find(is_seen).and_then(|pair| pair[0].checked_add(apart));
        seen_at.filter(|&steps| steps < self.most_steps).map_or(self.most_steps, |steps| !steps)
    }
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if a == 0 { b } else { greatest_common_divisor(b % a, a) }
}

/// The kernel that applies a [`RepeatCheck`]. A pixel that doesn't repeat gets the steps that it stayed inside for.
pub(crate) struct Orbits<'a, D: Datapath<N>, const N: usize> {
    pub datapath: &'a D,
    pub constant: Option<&'a Complex<D::Word, N>>,
    pub check: &'a RepeatCheck,
}

impl<D: Datapath<N>, const N: usize> LaneKernel<N> for Orbits<'_, D, N> {
    type Word = D::Word;

    fn constant(&self) -> Option<&Complex<D::Word, N>> {
        self.constant
    }

    #[inline(always)]
    fn advance<S: Simd, const COUNT: usize>(
        &self,
        simd: S,
        lanes: &mut Vectors<S, D::Word, N, COUNT>,
        steps: Range<u32>,
    ) {
        let &RepeatCheck { interval, ref saves, most_steps, ref result } = self.check;
        // Where a step is cheap, so many are taken before asking whether any lane is alive.
        let stride = (8 / N as u32).max(1);
        let (mut done, mut compare_at) = (steps.start, (steps.start / interval + 1) * interval);
        let mut next_save = saves.iter().take_while(|&&save| save <= done).count();
        while done < steps.end && lanes.any_alive() {
            let end = steps.end.min(compare_at).min(done + stride);
            for _ in done..end {
                for n in 0..COUNT {
                    lanes.alive[n] &= self.datapath.stage(simd, &mut lanes.z[n], &lanes.c[n]);
                    lanes.count_step(n);
                }
            }
            done = end;
            if done < compare_at || done == most_steps {
                continue;
            }
            let result = match result {
                RepeatResult::MostSteps => most_steps,
                RepeatResult::StepsTaken => !done,
                RepeatResult::Period => !(done - saves[next_save - 1]),
            };
            for n in 0..COUNT {
                let repeats = equal::<S, D::Word, N>(lanes.alive[n], &lanes.z[n], &lanes.saved[n]);
                lanes.steps[n] = repeats.select(whole::<S, D::Word>(simd, result), lanes.steps[n]);
                lanes.alive[n] ^= repeats;
            }
            if done == saves[next_save] {
                (lanes.saved, next_save) = (lanes.z, next_save + 1);
            }
            compare_at += interval;
        }
    }
}

/// The kernel that finds the steps to an orbit's first z that comes again. The saved z follows the other one, a period
/// behind it, until the two meet.
pub(crate) struct CycleStarts<'a, D: Datapath<N>, const N: usize> {
    pub datapath: &'a D,
    pub constant: Option<&'a Complex<D::Word, N>>,
    /// Each pixel's.
    pub periods: &'a [u32],
}

impl<D: Datapath<N>, const N: usize> LaneKernel<N> for CycleStarts<'_, D, N> {
    type Word = D::Word;

    fn constant(&self) -> Option<&Complex<D::Word, N>> {
        self.constant
    }

    /// A pixel's result is its start plus its period.
    #[inline(always)]
    fn advance<S: Simd, const COUNT: usize>(
        &self,
        simd: S,
        lanes: &mut Vectors<S, D::Word, N, COUNT>,
        steps: Range<u32>,
    ) {
        let mut periods = [whole::<S, D::Word>(simd, 0); COUNT];
        for (n, pixels) in lanes.pixels().chunks(Vector::<S, D::Word>::LEN).take(COUNT).enumerate() {
            for (period, &pixel) in periods[n].as_mut_slice().iter_mut().zip(pixels) {
                *period = Word::from_whole(self.periods.get(pixel as usize).map_or(0, |&steps| steps as i32));
            }
        }
        for _ in steps {
            for (n, &period) in periods.iter().enumerate() {
                let follows = lanes.steps[n].simd_ge(period);
                lanes.alive[n] ^=
                    equal::<S, D::Word, N>(lanes.alive[n] & follows, &lanes.z[n], &lanes.saved[n]);
                lanes.count_step(n);
                let mut next = lanes.saved[n];
                self.datapath.stage(simd, &mut lanes.z[n], &lanes.c[n]);
                self.datapath.stage(simd, &mut next, &lanes.c[n]);
                for (saved, &next) in lanes.saved[n].as_flattened_mut().iter_mut().zip(next.as_flattened()) {
                    *saved = follows.select(next, *saved);
                }
            }
            if !lanes.any_alive() {
                break;
            }
        }
    }
}
