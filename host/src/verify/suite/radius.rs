//! Frames in which a z lies on the escape radius, or one unit in the last place beyond it.

use std::collections::BTreeMap;

use mandelpipe_hdl::{Encoding, JobNumber};
use mandelpipe_sim::dwells_at;
use num_bigint::BigUint;
use rand::Rng;

use super::edges::bisect;
use super::jobs::JobGenerator;
use crate::Job;
use crate::verify::coverage::Behaviour;
use crate::verify::sequence::Sequence;

/// A longer chain has frames for only about so many of its stages, evenly spread.
const MOST_STAGES: u32 = 64;
/// The first is for quick escapes, and the others for ever slower ones.
const VIEWS: [[f64; 4]; 4] = [
    [-2.2, -1.5, 1.5, 1.5],
    [-0.9, 0.05, -0.6, 0.4],
    [-0.76, 0.09, -0.73, 0.13],
    [-0.76, 0.003, -0.745, 0.05],
];
const SIDE: u32 = 48;

pub(super) fn sequences(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let mut sequences = Vec::new();
    for (stage, job) in escapes(jobs) {
        let with_limit = |limit: &BigUint| {
            let mut job = job.clone();
            job[JobNumber::Limit] = limit.clone();
            job
        };
        let limits = bisect(extreme_limits(jobs), jobs.bits(JobNumber::Limit), |limit| {
            dwell(jobs, &with_limit(limit))
        });
        for (limit, side) in limits.into_iter().flatten().zip(["just beyond", "on"]) {
            let frame = jobs.frame(format!("a z {side} the radius in stage {stage}"), with_limit(&limit));
            sequences.extend(frame.map(|frame| frame.covering([Behaviour::Radius.into()])));
        }
    }
    sequences.extend(ends_of_the_axes(jobs));
    sequences
}

/// Those of an exclusive radius of 2 and of 4.
fn extreme_limits(jobs: &JobGenerator) -> [BigUint; 2] {
    [4.0, 16.0].map(|radius_squared| jobs.exact(JobNumber::Limit, radius_squared) - 1u8)
}

fn dwell(jobs: &JobGenerator, job: &Job) -> Option<u32> {
    dwells_at(jobs.design, job, &[[0, 0]]).map(|dwells| dwells[0])
}

/// For each stage, a job with one point in every unit, whose orbit first passes a radius of 2 there, and not yet one of 4.
fn escapes(jobs: &mut JobGenerator) -> BTreeMap<u32, Job> {
    let (units, unroll, mut found) = (jobs.design.units(), jobs.design.unroll(), BTreeMap::new());
    let is_wanted = |stage: u32| stage.is_multiple_of(unroll.div_ceil(MOST_STAGES)) || stage == unroll - 1;
    let wanted = (0..unroll).filter(|&stage| is_wanted(stage)).count();
    for [left, bottom, right, top] in VIEWS.iter().flat_map(|&view| [view; SIDE.pow(2) as usize]) {
        let [re, im] = [left..right, bottom..top].map(|range| jobs.random.gen_range(range));
        let mut job = jobs.over([1, units], [re, im, re, im], 2 * unroll + 16);
        let [near, far] = extreme_limits(jobs).map(|limit| {
            job[JobNumber::Limit] = limit;
            dwell(jobs, &job)
        });
        if let Some(stage) =
            near.filter(|_| near < far).map(|steps| steps % unroll).filter(|&stage| is_wanted(stage))
        {
            found.entry(stage).or_insert(job);
        }
        if found.len() == wanted {
            break;
        }
    }
    found
}

/// Fixed point has no sign for a part of 4 in its products. These are the points around each part's two extremes.
fn ends_of_the_axes(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let Encoding::Fixed(fraction) = Encoding::of(jobs.design.format()) else { return Vec::new() };
    let last_bit = jobs.exact(JobNumber::Step(0), 0.5f64.powi(fraction.bits().cast_signed()));
    let frame = |centre: [f64; 2]| {
        let mut job = jobs.over([3, 3], [0.0; 4], 3);
        for (axis, part) in centre.into_iter().enumerate() {
            let (anchor, modulus) =
                (JobNumber::Anchor(axis), BigUint::from(1u8) << jobs.bits(JobNumber::Anchor(axis)));
            job[anchor] = (jobs.exact(anchor, part) + &modulus - &last_bit) % modulus;
            job[JobNumber::Step(axis)] = last_bit.clone();
        }
        jobs.set_limit(&mut job, 16.0, true);
        jobs.frame(format!("the points around {},{} with a radius of 4", centre[0], centre[1]), job)
    };
    let parts = [-4.0, 0.0, 4.0];
    parts.into_iter().flat_map(|re| parts.map(|im| [re, im])).filter_map(frame).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Design, Format};

    #[test]
    fn every_stage_has_a_frame_on_each_side_of_the_radius() {
        for (format, unroll) in [("q4.8", 7), ("q4.14", 64), ("f32", 5), ("q4.100", 3)] {
            let design =
                Design::builder().format(format.parse::<Format>().unwrap()).unroll(unroll).build().unwrap();
            let sequences = sequences(&mut JobGenerator::new(&design, 1));
            let on_radius = sequences.iter().filter(|sequence| sequence.covers(&Behaviour::Radius.into()));
            assert_eq!(on_radius.count(), 2 * unroll as usize, "{design}");
        }
    }
}
