//! Stepping many points side by side, as the calculation would step each of them.

use fearless_simd::{Level, dispatch};
use mandelpipe_hdl::{CheckpointSchedule, Design, Job, Laps};

use crate::arithmetic::Datapath;
use crate::outcome::PixelOutcome;

/// Pixels that are stepped side by side; the compiler turns the loop over them into vectors.
pub(crate) const LANES: usize = 64;
/// Steps between two looks at whether any lane is still alive.
const ROUND: u32 = 4;
/// Each try of a point has so many times the max_iter of the one before, and the first has at least `SHALLOWEST`.
const DEEPENING: u32 = 8;
const SHALLOWEST: u32 = 100;
/// The steps of a lane that a short cut has ended. No lane that is alive has so many.
const ENDED: u32 = u32::MAX;

/// A complex number in each lane: the real parts, then the imaginary.
pub(crate) type Complexes<D> = [[<D as Datapath>::Number; LANES]; 2];

/// What `work` makes of each point, from the first z and the constant of a group of them.
pub(crate) fn in_groups<D: Datapath, T>(
    datapath: D,
    job: &Job,
    points: &[Vec<D::Number>; 2],
    work: impl Fn(Complexes<D>, &Complexes<D>) -> [T; LANES],
) -> Vec<T> {
    let julia = datapath.constant(job);
    let mut results = Vec::with_capacity(points[0].len());
    for (re, im) in points[0].chunks(LANES).zip(points[1].chunks(LANES)) {
        // Spare lanes repeat the first point, so they keep the group no longer than it does.
        let z = [re, im].map(|part| {
            let mut lanes = [part[0]; LANES];
            lanes[..part.len()].copy_from_slice(part);
            lanes
        });
        let c = julia.map_or(z, |c| c.map(|part| [part; LANES]));
        results.extend(work(z, &c).into_iter().take(re.len()));
    }
    results
}

/// What `work` makes of each point with this max_iter. A group takes as long as its slowest lane, so all are first
/// tried with a lower one, and only those whose result `is_open` there are grouped again.
pub(crate) fn deepening<N: Copy, T>(
    points: &[Vec<N>; 2],
    max_iter: u32,
    work: &impl Fn(&[Vec<N>; 2], u32) -> Vec<T>,
    is_open: fn(&T, u32) -> bool,
) -> Vec<T> {
    let lower = max_iter / DEEPENING;
    if lower < SHALLOWEST {
        return work(points, max_iter);
    }
    let mut results = deepening(points, lower, work, is_open);
    let open: Vec<_> = (0..results.len()).filter(|&n| is_open(&results[n], lower)).collect();
    let open_points = points.each_ref().map(|part| open.iter().map(|&n| part[n]).collect());
    for (n, result) in open.into_iter().zip(work(&open_points, max_iter)) {
        results[n] = result;
    }
    results
}

/// The dwell of each point, with no short cut.
pub(crate) fn dwells<D: Datapath>(datapath: D, job: &Job, points: &[Vec<D::Number>; 2]) -> Vec<u32> {
    let level = Level::new();
    let work = |points: &_, max_iter| {
        in_groups(datapath, job, points, |z, c| {
            let steps =
                dispatch!(level, _simd => LaneGroup { datapath, z, c, steps: [0; LANES] }.run(max_iter));
            steps.map(|steps| steps.min(max_iter))
        })
    };
    deepening(points, job.max_iter, &work, |&dwell, max_iter| dwell == max_iter)
}

/// The outcome of each point that has no mark for the proved interior.
pub(crate) fn outcomes<D: Datapath>(
    datapath: D,
    design: &Design,
    job: &Job,
    points: &[Vec<D::Number>; 2],
) -> Vec<PixelOutcome> {
    if !design.skip().repeats() {
        return dwells(datapath, job, points).into_iter().map(PixelOutcome::of_dwell).collect();
    }
    let level = Level::new();
    let work = |points: &_, max_iter| {
        in_groups(
            datapath,
            job,
            points,
            |z, c| dispatch!(level, _simd => LaneGroup { datapath, z, c, steps: [0; LANES] }.run_laps(design, max_iter)),
        )
    };
    deepening(points, job.max_iter, &work, |&outcome, max_iter| outcome == PixelOutcome::of_dwell(max_iter))
}

struct LaneGroup<'a, D: Datapath> {
    datapath: D,
    z: Complexes<D>,
    c: &'a Complexes<D>,
    /// A lane is alive while it has taken as many steps as the group.
    steps: [u32; LANES],
}

impl<D: Datapath> LaneGroup<'_, D> {
    /// Steps every lane until all have escaped or have at least `enough` steps.
    #[inline(always)]
    fn run(mut self, enough: u32) -> [u32; LANES] {
        for done in (0..enough).step_by(ROUND as usize) {
            if !self.advance::<ROUND>(done) {
                break;
            }
        }
        self.steps
    }

    /// The same a lap at a time. A lane that starts a lap with its saved z ends with that lap.
    #[inline(always)]
    fn run_laps(mut self, design: &Design, max_iter: u32) -> [PixelOutcome; LANES] {
        let (unroll, saves) = (design.unroll(), CheckpointSchedule::of(design));
        let (mut saved, mut next_save, mut last_laps) = (self.z, saves.after(0), [0; LANES]);
        for laps in 1..=Laps::new(design, max_iter).of(max_iter) {
            let done = laps * unroll;
            if !self.lap(done - unroll, done) || done >= max_iter {
                break;
            }
            for (lane, last_lap) in last_laps.iter_mut().enumerate() {
                let is_same = |axis: usize| self.z[axis][lane] == saved[axis][lane];
                let repeats = (self.steps[lane] == done) & is_same(0) & is_same(1);
                (self.steps[lane], *last_lap) =
                    if repeats { (ENDED, laps + 1) } else { (self.steps[lane], *last_lap) };
            }
            if laps == next_save {
                (saved, next_save) = (self.z, saves.after(laps));
            }
        }
        std::array::from_fn(|lane| match self.steps[lane] {
            ENDED => PixelOutcome::skipped_after(last_laps[lane]),
            steps => PixelOutcome::of_dwell(steps.min(max_iter)),
        })
    }

    /// Takes the group from `done` steps to exactly `end`, and says whether any lane is still alive.
    #[inline(always)]
    fn lap(&mut self, mut done: u32, end: u32) -> bool {
        let mut is_alive = true;
        while is_alive && done + ROUND <= end {
            (is_alive, done) = (self.advance::<ROUND>(done), done + ROUND);
        }
        while is_alive && done < end {
            (is_alive, done) = (self.advance::<1>(done), done + 1);
        }
        is_alive
    }

    /// Takes `N` steps after the group's first `done`, and says whether any lane is still alive.
    #[inline(always)]
    fn advance<const N: u32>(&mut self, done: u32) -> bool {
        let Self { datapath, z: [re, im], c, steps } = self;
        let mut most = 0;
        for lane in 0..LANES {
            let (mut z, mut count) = ([re[lane], im[lane]], steps[lane]);
            let mut alive = count == done;
            for _ in 0..N {
                let (next, is_inside) = datapath.stage(z, [c[0][lane], c[1][lane]]);
                alive &= is_inside;
                count += u32::from(alive);
                z = next;
            }
            ([re[lane], im[lane]], steps[lane]) = (z, count);
            most |= u32::from(alive);
        }
        most != 0
    }
}
