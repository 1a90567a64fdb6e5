//! Frames in which a single bit of an argument decides a dwell.
//!
//! The last bit of an anchor or a limit rarely changes a dwell. So each number is bisected, with the model,
//! down to two neighbouring values that give one pixel different dwells. That boundary is called an edge. A fault in
//! any of the number's bits then moves one of the two values across it.

use std::collections::BTreeMap;

use mandelpipe_hdl::JobNumber;
use mandelpipe_hdl::registers::{self as reg, Register};
use mandelpipe_sim::dwells_at;
use num_bigint::BigUint;
use rand::Rng;

use super::jobs::JobGenerator;
use crate::verify::coverage::{CoverGroup, CoverPoint};
use crate::verify::sequence::Sequence;
use crate::{Design, Format, Job};

/// The search for a register's edges ends after this many draws in a row that cover nothing new.
const MOST_FRUITLESS_DRAWS: u32 = 150;
/// Each bit is covered this many times, since a fault in it may depend on another bit.
const TIMES: u32 = 3;
/// The number of stages, or of units, that each get edges of their own.
const PLACES: u32 = 4;

/// One of a job's numbers.
#[derive(Clone, Copy, PartialEq)]
enum Argument {
    Offset(usize),
    Number(JobNumber),
}

impl Argument {
    fn register(self, format: Format) -> &'static Register {
        match self {
            Self::Offset(axis) => [&reg::OFFSET_X, &reg::OFFSET_Y][axis],
            Self::Number(which) => which.register(format),
        }
    }

    /// Whether the argument's edge shows only if the rows differ. In fixed point, the anchor's last bits matter only
    /// when steps are added to it.
    fn needs_unlike_rows(self, format: Format) -> bool {
        matches!(
            (self, format),
            (Self::Offset(1) | Self::Number(JobNumber::Step(1)), _)
                | (Self::Number(JobNumber::Anchor(1)), Format::Fixed(_))
        )
    }

    fn of(self, job: &Job) -> BigUint {
        match self {
            Self::Offset(axis) => job.offset[axis].cast_unsigned().into(),
            Self::Number(which) => job[which].clone(),
        }
    }

    fn set(self, job: &Job, value: &BigUint) -> Job {
        let mut job = job.clone();
        match self {
            Self::Offset(axis) => {
                job.offset[axis] = u32::try_from(value).expect("it has 32 bits").cast_signed()
            }
            Self::Number(which) => job[which] = value.clone(),
        }
        job
    }
}

/// Two neighbouring values of an argument that give a job's pixel different dwells.
struct Edge {
    job: Job,
    pixel: [u32; 2],
    pair: [BigUint; 2],
}

impl Edge {
    /// Searches between the values of two random jobs.
    fn draw(jobs: &mut JobGenerator, argument: Argument) -> Option<Self> {
        let (design, job, other) = (jobs.design, draw(jobs, argument), draw(jobs, argument));
        let pixel = [job.width - 1, jobs.random.gen_range(0..job.height)];
        let dwell = |value: &BigUint| dwell_at(design, &argument.set(&job, value), pixel);
        let bits = argument.register(design.format()).bits(design);
        let pair = bisect([argument.of(&job), argument.of(&other)], bits, dwell)?;
        Some(Self { job, pixel, pair })
    }
}

/// `None` if the job is illegal.
fn dwell_at(design: &Design, job: &Job, pixel: [u32; 2]) -> Option<u32> {
    dwells_at(design, job, &[pixel]).map(|dwells| dwells[0])
}

pub(super) fn sequences(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let (design, arguments) =
        (jobs.design, [0, 1].map(Argument::Offset).into_iter().chain(JobNumber::ALL.map(Argument::Number)));
    arguments
        .filter(|argument| argument.register(design.format()).bits(design) > 0)
        .flat_map(|argument| edges(jobs, argument))
        .collect()
}

/// Generates pairs of frames until each bit has decided a dwell as 0 and as 1 in each stage or unit, or no more can
/// be found.
fn edges(jobs: &mut JobGenerator, argument: Argument) -> Vec<Sequence> {
    let (design, register) = (jobs.design, argument.register(jobs.design.format()));
    let bits = register.bits(design);
    let (mut times_covered, mut sequences, mut idle_draws) = (BTreeMap::<_, u32>::new(), Vec::new(), 0);
    while idle_draws < MOST_FRUITLESS_DRAWS {
        idle_draws += 1;
        let Some(Edge { job, pixel, pair }) = Edge::draw(jobs, argument) else {
            continue;
        };
        let dwell = |value: &BigUint| dwell_at(design, &argument.set(&job, value), pixel);
        let place = match pair.each_ref().map(dwell).into_iter().flatten().min() {
            Some(steps) if argument == Argument::Number(JobNumber::Limit) => steps % design.unroll(),
            _ if argument.needs_unlike_rows(design.format()) => pixel[1] % design.units(),
            _ => 0,
        };
        for value in &pair {
            let (own, place) = (dwell(value), place % PLACES);
            let key = |bit: u32| (place, bit, value.bit(u64::from(bit)));
            let new_bits: Vec<u32> = (0..bits)
                .filter(|&bit| {
                    times_covered.get(&key(bit)) < Some(&TIMES)
                        && dwell(&(value ^ (BigUint::from(1u8) << bit))) != own
                })
                .collect();
            if !new_bits.is_empty() {
                new_bits.iter().for_each(|&bit| *times_covered.entry(key(bit)).or_insert(0) += 1);
                let points = CoverPoint::each(CoverGroup::Arguments, register.name, new_bits);
                let title =
                    format!("{} {value:#x}, on an edge at x={}, y={}", register.name, pixel[0], pixel[1]);
                sequences.extend(
                    jobs.frame(title, argument.set(&job, value)).map(|sequence| sequence.covering(points)),
                );
                idle_draws = 0;
            }
        }
    }
    sequences
}

/// For each byte of a number, a job in which that byte is 0, and would change a dwell if it were all ones.
pub(super) fn deciding_bytes(jobs: &mut JobGenerator, which: JobNumber) -> BTreeMap<u32, Job> {
    let (design, argument, bits) = (jobs.design, Argument::Number(which), jobs.bits(which));
    let (mut missing, mut found): (Vec<_>, _) = ((0..bits.div_ceil(8)).collect(), BTreeMap::new());
    let mut edges = (0..MOST_FRUITLESS_DRAWS).filter_map(|_| Edge::draw(jobs, argument));
    while !missing.is_empty()
        && let Some(Edge { job, pixel, pair: [low, _] }) = edges.next()
    {
        for &byte in &missing {
            let ones = BigUint::from(0xffu8 >> (8 * (byte + 1)).saturating_sub(bits)) << (8 * byte);
            let [clear, set] = [(&low | &ones) ^ &ones, &low | &ones].map(|value| argument.set(&job, &value));
            let [own, other] = [&clear, &set].map(|job| dwell_at(design, job, pixel));
            found.extend((own.is_some() && own != other).then_some((byte, clear)));
        }
        missing.retain(|byte| !found.contains_key(byte));
    }
    found
}

/// Finds two neighbouring values that give different dwells, between two values of the same sign.
pub(super) fn bisect(
    mut ends: [BigUint; 2],
    bits: u32,
    dwell: impl Fn(&BigUint) -> Option<u32>,
) -> Option<[BigUint; 2]> {
    ends.sort();
    let [mut low, mut high] = ends;
    let lower = dwell(&low)?;
    if (&low ^ &high).bits() >= u64::from(bits) || dwell(&high)? == lower {
        return None;
    }
    while (&high - &low).bits() > 1 {
        let middle = (&low + &high) >> 1u8;
        let end = if dwell(&middle)? == lower { &mut low } else { &mut high };
        *end = middle;
    }
    Some([low, high])
}

/// A small frame with random arguments. Its rows are identical, so that every unit meets the edge, unless this
/// argument needs them to differ.
fn draw(jobs: &mut JobGenerator, argument: Argument) -> Job {
    let (design, is_float) = (jobs.design, !matches!(jobs.design.format(), Format::Fixed(_)));
    let rows_differ = argument.needs_unlike_rows(design.format());
    let size = [2, if rows_differ { 2 * design.units() } else { design.units() }];
    let mut job = jobs.over(size, [0.0; 4], 10);
    for (axis, side) in size.into_iter().enumerate() {
        let reach = if is_float { 1 << jobs.random.gen_range(0..=16) } else { 0 };
        job.offset[axis] = jobs.random.gen_range(-reach..reach.max(1));
        // The last bit of a step matters only if the anchor is small beside it.
        let near = if is_float && jobs.random.gen_bool(0.3) { 0.01 } else { 2.7 };
        let [anchor, extent] = [near, 5.0].map(|most: f64| jobs.random.gen_range(-most..most));
        jobs.set(&mut job, JobNumber::Anchor(axis), anchor);
        jobs.set(&mut job, JobNumber::Step(axis), extent / f64::from(reach + side as i32));
    }
    if !rows_differ {
        jobs.set(&mut job, JobNumber::Step(1), 0.0);
    }
    if matches!(argument, Argument::Number(JobNumber::Julia(_))) || jobs.random.gen_bool(0.3) {
        let constant = [(); 2].map(|()| jobs.random.gen_range(-3.0..3.0));
        jobs.set_constant(&mut job, constant);
    }
    let scale = if is_float && jobs.random.r#gen() { 1 << jobs.random.gen_range(0..=28) } else { 1 };
    let [least, most] =
        [4.0, 16.0].map(|radius_squared| jobs.exact(JobNumber::Limit, radius_squared * f64::from(scale)));
    job[JobNumber::Limit] = jobs.below(&(most - &least)) + least;
    job
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_of_a_wide_number_decides_a_dwell_in_some_job() {
        for fraction in [61, 124] {
            let design = Design::builder().format(Format::fixed(fraction)).build().unwrap();
            let mut jobs = JobGenerator::new(&design, 1);
            for which in JobNumber::ALL {
                let bytes = deciding_bytes(&mut jobs, which).into_keys();
                assert!(
                    bytes.eq(0..jobs.bits(which).div_ceil(8)),
                    "{}",
                    which.register(design.format()).name
                );
            }
        }
    }
}
