//! Frames with long orbits.

use mandelpipe_hdl::{Encoding, Timing};
use mandelpipe_sim::dwells_at;
use rand::Rng;

use super::jobs::JobGenerator;
use crate::verify::sequence::Sequence;
use crate::{Design, Job};

/// Views in which orbits wander long before they escape, so that an error in a last bit grows until it
/// changes a dwell. Each is a centre, a span, and a Julia set's constant.
const CHAOTIC: [([f64; 2], f64, Option<[f64; 2]>); 8] = [
    ([-0.7453, 0.1127], 2e-3, None),
    ([-0.743_643_9, 0.131_825_9], 3e-5, None),
    ([-1.250_66, 0.020_12], 3e-4, None),
    ([0.292_575_5, -0.014_997_7], 3e-4, None),
    ([0.1, -0.05], 0.9, Some([-0.8, 0.156])),
    ([-0.2, 0.1], 0.7, Some([-0.7269, 0.1889])),
    ([0.3, 0.2], 0.5, Some([-0.1, 0.651])),
    ([-0.1, 0.0], 1e-3, Some([-0.745_43, 0.113_01])),
];

/// Points inside the Mandelbrot set and outside, with slow escapes on the way from one to the other.
const CROSSINGS: [[f64; 4]; 8] = [
    [0.2, 0.0, 0.3, 0.0],
    [-0.7, 0.05, -0.75, 0.05],
    [-0.3, 0.5868, -0.45, 0.5868],
    [0.2, 0.01, 0.3, 0.01],
    [0.3, 0.3, 0.42, 0.3],
    [-0.5, 0.4, -0.7, 0.4],
    [0.1, 0.55, 0.22, 0.55],
    [-1.1, 0.15, -1.25, 0.15],
];

/// The most steps that the search for a slow escape looks at.
const SEARCHED: u32 = 1 << 16;

pub(super) fn chaotic(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let size = [48, 2 * jobs.design.units()];
    // A finer view would have the same point in many pixels.
    let finest = match Encoding::of(jobs.design.format()) {
        Encoding::Fixed(fraction) | Encoding::Wide(fraction) => {
            64.0 * 0.5f64.powi(fraction.bits().cast_signed())
        }
        _ => 0.0,
    };
    let frame = |([re, im], span, constant): ([f64; 2], f64, Option<[f64; 2]>)| {
        let half = span.max(finest) * jobs.random.gen_range(0.5..0.6);
        let mut job = jobs.over(size, [re - half, im - half, re + half, im + half], 1000);
        constant.into_iter().for_each(|c| jobs.set_constant(&mut job, c));
        jobs.frame(
            format!("long orbits near {re},{im}{}", if constant.is_some() { " in a Julia set" } else { "" }),
            job,
        )
    };
    CHAOTIC.into_iter().filter_map(frame).collect()
}

/// Tests the high bits of a dwell. max_iter can hide a wrong count, so each frame has pixels that reach it in every
/// lane, and beside them some that escape late.
pub(super) fn deep(jobs: &mut JobGenerator, clocks: u64) -> Vec<Sequence> {
    let (design, lap) = (jobs.design, Timing::of(jobs.design).lap);
    let at_once = (lap / design.fold()).min(design.reorder_depth());
    let half = design.dwells_per_beat().max((at_once / 2).min(8));
    let steps_in =
        |clocks: u64| clocks * u64::from(design.unroll()) / u64::from(lap * (2 * half).div_ceil(at_once));
    let affordable = (1u64 << (steps_in(clocks * 7 / 8) + 1).ilog2()) - 1;
    let most = affordable.min(design.max_iter_limit().into()) as u32;
    let lesser = (5..most.max(1).ilog2().saturating_sub(4).min(12)).map(|bit| (1 << bit) + bit - 5);
    let frame = |max_iter: u32| {
        let job = slow_escapes(jobs, half, max_iter);
        jobs.frame(format!("pixels that reach max_iter {max_iter}, and some that escape late"), job)
    };
    lesser.chain([most]).filter_map(frame).collect()
}

/// A frame with one identical row for each unit. The row starts with `half` pixels inside the set.
fn slow_escapes(jobs: &mut JobGenerator, half: u32, max_iter: u32) -> Job {
    let (design, searched) = (jobs.design, max_iter.min(SEARCHED));
    let mut best: Option<(u32, Job)> = None;
    for [mut inside, im, mut outside, _] in CROSSINGS {
        for _ in 0..8 {
            let row = jobs.over([64, 1], [inside, im, outside, im], searched);
            let dwells = row_of(design, &row);
            let Some(edge) = dwells.iter().position(|&dwell| dwell < searched).filter(|&edge| edge > 0)
            else {
                break;
            };
            let step = (outside - inside) / 64.0;
            let [last_inside, first_outside] = [edge - 1, edge].map(|x| inside + x as f64 * step);
            let reach = f64::from(half) * step;
            let corners = [first_outside - reach, im, first_outside + reach, im];
            let job = jobs.over([2 * half, design.units()], corners, searched);
            let dwells = row_of(design, &job);
            let is_filled = dwells.iter().take(half as usize).all(|&dwell| dwell == searched);
            let latest = dwells.into_iter().filter(|&dwell| dwell < searched).max().unwrap_or(0);
            let score = if is_filled { latest + 1 } else { 0 };
            if best.as_ref().is_none_or(|(most, _)| score > *most) {
                best = Some((score, job));
            }
            if score > searched / 2 {
                break;
            }
            (inside, outside) = (last_inside, first_outside + step);
        }
        if best.as_ref().is_some_and(|(score, _)| *score > searched / 2) {
            break;
        }
    }
    let mut job =
        best.map_or_else(|| jobs.over([2 * half, design.units()], [-0.5, 0.0, 1.0, 0.0], 0), |(_, job)| job);
    job.max_iter = max_iter;
    job
}

fn row_of(design: &Design, job: &Job) -> Vec<u32> {
    let pixels: Vec<_> = (0..job.width).map(|x| [x, 0]).collect();
    dwells_at(design, job, &pixels).expect("the job was made for the design")
}
