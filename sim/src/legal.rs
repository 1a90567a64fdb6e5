//! The arguments that the machine refuses, with ILLEGAL in its STATUS register.

use mandelpipe_hdl::{Design, Encoding, Job, JobNumber, LayoutError};
use num_bigint::BigUint;

use crate::arithmetic::word;

/// The job as the registers hold it: they have no room for the bits above a number's width.
pub(crate) fn latched(design: &Design, job: &Job) -> Job {
    let mut held = job.clone();
    for which in JobNumber::ALL
        .into_iter()
        .filter(|which| job.julia.is_some() || !matches!(which, JobNumber::Julia(_)))
    {
        held[which] %= BigUint::from(1u8) << which.register(design.format()).bits(design);
    }
    held
}

fn require(holds: bool, rule: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(rule) }
}

/// The rules for the frame's size and place, which are all that its timing depends on without short cuts.
pub(crate) fn check_frame(design: &Design, job: &Job) -> Result<(), &'static str> {
    let is_side = |side| (1..=Job::MAX_SIDE).contains(&side);
    require(is_side(job.width) && is_side(job.height), "the width and the height must be 1 to 65536")?;
    require(job.max_iter <= design.max_iter_limit(), "max_iter is above the design's limit")?;
    match LayoutError::of(design, job.layout, job.width, job.height) {
        None => Ok(()),
        Some(LayoutError::Base) => Err("the base must be a multiple of the bus width"),
        Some(LayoutError::Stride) => Err("the stride must be a multiple of the bus width, and hold a row"),
        Some(LayoutError::End(_)) => Err("the frame doesn't fit the address space"),
    }
}

/// The rules for a [`latched`] job's numbers. In fixed point every bit pattern is one.
pub(crate) fn check_numbers(design: &Design, job: &Job) -> Result<(), &'static str> {
    let value: fn(u128) -> f64 = match Encoding::of(design.format()) {
        Encoding::Single => |bits| f32::from_bits(bits as u32).into(),
        Encoding::Double => |bits| f64::from_bits(bits as u64),
        Encoding::Fixed(_) | Encoding::Wide(_) => return Ok(()),
    };
    let side = Job::MAX_SIDE.cast_signed();
    require(job.offset.iter().all(|n| (-side..side).contains(n)), "the offsets must be -65536 to 65535")?;
    let mut numbers = [&job.anchor, &job.step].into_iter().chain(&job.julia).flatten();
    require(
        numbers.all(|bits| value(word(bits)).abs() < 2f64.powi(17)),
        "the anchor, the step and the Julia constant must be below 2^17 in size",
    )?;
    require(
        (2.0..2f64.powi(33)).contains(&value(word(&job.limit))),
        "the limit must be at least 2 and below 2^33",
    )
}
