//! Error responses from the memory, and illegal arguments that the core must reject.

use mandelpipe_hdl::JobNumber;
use mandelpipe_hdl::registers::{
    self as reg, AUTO_RESTART, BAD_RESPONSE, CONTROL, IDLE, ILLEGAL, READY, START,
};
use mandelpipe_hdl::{Encoding, Timing};
use mandelpipe_sim::dwells_at;
use rand::Rng;

use super::jobs::JobGenerator;
use crate::verify::coverage::{Behaviour, largest_sides};
use crate::verify::script::{ScriptLine, W};
use crate::verify::sequence::{ALL_RESPONSES, Completeness, SLACK, Sequence, SequenceBuilder};
use crate::{Job, Layout};

const RESPONSES: [(u8, &str); 2] = [(2, "SLVERR"), (3, "DECERR")];

pub(super) fn sequences(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let mut sequences = Vec::new();
    for response in RESPONSES.into_iter().filter(|_| !jobs.design.is_stream()) {
        sequences.extend([1, 3, 5].map(|burst| error_response(jobs, response, burst)));
        sequences.extend(
            [START.mask(), START.mask() | AUTO_RESTART.mask()]
                .map(|waiting| cancels(jobs, response, waiting)),
        );
    }
    sequences.push(illegal_cancels(jobs));
    let mut borderline = shapes(jobs);
    if !jobs.design.is_stream() {
        borderline.extend(tight_fits(jobs));
    }
    borderline.extend(numbers(jobs));
    sequences.extend(borderline.into_iter().map(|(what, job)| legality_check(jobs, &what, &job)));
    sequences
}

/// Runs a frame of five bursts, one of which gets an error response, and then a frame with no error.
fn error_response(jobs: &mut JobGenerator, (response, name): (u8, &str), burst: u32) -> Sequence {
    let job = jobs.plain([1, 5]);
    let (trial, mut builder) = (jobs.trial(job), SequenceBuilder::new(jobs.design));
    builder.load(&trial.job).line(ScriptLine::ErrorResponse { burst, response }).start_frame(&trial);
    builder.finish(BAD_RESPONSE.mask()).expect(&reg::STATUS, BAD_RESPONSE.mask());
    builder.start_held(&trial).poll(READY).expect(&reg::STATUS, 0);
    builder
        .allow(ALL_RESPONSES)
        .finish(0)
        .cover(Behaviour::BadResponse)
        .build(format!("{name} for burst {burst} of 5"))
}

/// An error must cancel the next frame, which is requested by writing `waiting` to CONTROL.
fn cancels(jobs: &mut JobGenerator, (response, name): (u8, &str), waiting: u32) -> Sequence {
    let (trial, mut builder) = (jobs.tiny(), SequenceBuilder::new(jobs.design));
    builder.load(&trial.job).clear_flags().allow(0).line(ScriptLine::ErrorResponse { burst: 1, response });
    builder.start_frame(&trial).poll(READY).write(&CONTROL, waiting).allow(ALL_RESPONSES);
    builder
        .finish(BAD_RESPONSE.mask())
        .idle(SLACK)
        .expect(&CONTROL, IDLE.mask())
        .cover(Behaviour::ErrorCancels);
    builder.build(format!("{name} with {waiting:#04x} in CONTROL"))
}

fn illegal_cancels(jobs: &mut JobGenerator) -> Sequence {
    let (trial, mut builder) = (jobs.tiny(), SequenceBuilder::new(jobs.design));
    builder.load(&trial.job).write(&reg::WIDTH, 0).write(&CONTROL, START.mask() | AUTO_RESTART.mask());
    builder.finish(ILLEGAL.mask()).idle(SLACK).expect(&CONTROL, IDLE.mask()).run(&trial);
    builder
        .write(&reg::HEIGHT, 0)
        .start()
        .finish(ILLEGAL.mask())
        .line(ScriptLine::Reset)
        .expect(&reg::STATUS, 0);
    builder
        .enable_interrupt()
        .cover(Behaviour::ErrorCancels)
        .build("ILLEGAL with AUTO_RESTART, and before a reset")
}

/// Checks that the core accepts a job only if the model does. A legal job that is too large to wait for is
/// aborted once it has started.
fn legality_check(jobs: &JobGenerator, what: &str, job: &Job) -> Sequence {
    let (mut builder, timing) = (SequenceBuilder::new(jobs.design), Timing::of(jobs.design));
    builder.load(job);
    let verdict = match dwells_at(jobs.design, job, &[]) {
        None => {
            builder
                .extend_timeout(jobs.design.first_point().into())
                .start()
                .finish(ILLEGAL.mask())
                .cover(Behaviour::Illegal);
            "illegal"
        }
        Some(_) if job.width * job.height.min(8) <= 4 && job.max_iter <= 8 => {
            builder
                .extend_timeout((jobs.design.first_point() + 8 * timing.lap).into())
                .expect_job(job, Completeness::Whole);
            builder.start().finish(0).cover(Behaviour::JustLegal);
            "legal"
        }
        Some(_) => {
            let planned = u64::from(jobs.design.first_point()) + SLACK / 4;
            builder
                .allow(0)
                .line(ScriptLine::Stall { channels: W, clocks: planned })
                .expect_job(job, Completeness::Any);
            builder
                .start()
                .idle(planned)
                .write(&reg::ABORT, 1)
                .allow(ALL_RESPONSES)
                .finish(reg::ABORTED.mask())
                .cover(Behaviour::JustLegal);
            "legal"
        }
    };
    builder.build(format!("{what}, which is {verdict}"))
}

/// Jobs with one argument out of range by a single bit, or only just in range.
fn shapes(jobs: &mut JobGenerator) -> Vec<(String, Job)> {
    let (design, legal, mut borderline) = (jobs.design, jobs.plain([1, 1]), Vec::new());
    let mut add = |what: String, change: &dyn Fn(&mut Job)| {
        let mut job = legal.clone();
        change(&mut job);
        borderline.push((what, job));
    };
    let (beat, most) = (design.bus_bytes(), design.max_iter_limit());
    let above =
        |top: u32| (top.ilog2() + 1..32).map(|bit| 1 << bit | 1).chain([top, top + 1, 2 * top - 1, !0]);
    for side in above(Job::MAX_SIDE).chain((0..16).map(|bit| Job::MAX_SIDE | 1 << bit)).chain([0]) {
        add(format!("WIDTH {side:#x}"), &|job| (job.width, job.layout.stride) = (side, 1 << 31));
        add(format!("HEIGHT {side:#x}"), &|job| job.height = side);
    }
    for max_iter in above(most).chain((0..most.ilog2()).map(|bit| most + (1 << bit))) {
        add(format!("MAX_ITER {max_iter:#x}"), &|job| job.max_iter = max_iter);
    }
    if design.is_stream() {
        return borderline;
    }
    for base in (0..beat.ilog2()).chain(design.addr_bits()..64).map(|bit| 1 << bit) {
        add(format!("BASE {base:#x}"), &|job| job.layout.base = base);
    }
    for stride in (0..beat.ilog2()).map(|bit| beat | 1 << bit).chain([0]) {
        add(format!("STRIDE {stride:#x}"), &|job| job.layout.stride = stride);
    }
    for beats in (0..(largest_sides(design)[0] / design.dwells_per_beat()).ilog2()).map(|bit| 1 << bit) {
        for more in [0, 1] {
            let width = beats * design.dwells_per_beat() + more;
            add(format!("WIDTH {width} in {beats} beats a row"), &|job| {
                (job.width, job.layout.stride) = (width, beats * beat)
            });
        }
    }
    borderline
}

/// Frames that end at the top of the address space, and a beat or any power of two beyond it.
fn tight_fits(jobs: &mut JobGenerator) -> Vec<(String, Job)> {
    let (design, beat, mut borderline) = (jobs.design, u128::from(jobs.design.bus_bytes()), Vec::new());
    let (space, legal) = (1u128 << design.addr_bits(), jobs.plain([1, 1]));
    let mut add = |width: u32, height: u32, stride: u128, base: u128| {
        let mut job = legal.clone();
        (job.width, job.height, job.layout) =
            (width, height, Layout { base: base as u64, stride: stride as u32 });
        borderline.push((format!("{width}x{height} at BASE {base:#x} with STRIDE {stride:#x}"), job));
    };
    for n in 0..24 {
        // Either side may be long, so long as the monitor can keep a bit for each pixel.
        let most = if n % 3 == 0 { [largest_sides(design)[0], 16] } else { [64, largest_sides(design)[1]] };
        let [width, height] = most.map(|most| jobs.random.gen_range(2..=most));
        let row = u128::from(Layout::packed(design, width).stride);
        let widest = (space.saturating_sub(row) / u128::from(height - 1)).min(u32::MAX.into());
        let stride = jobs.random.gen_range(row..=widest.max(row)) / beat * beat;
        let base = space.saturating_sub(row + stride * u128::from(height - 1));
        [base, base + beat]
            .into_iter()
            .filter(|&base| base < space)
            .for_each(|base| add(width, height, stride, base));
    }
    for bit in design.addr_bits()..47 {
        let stride_bit = bit.min(31);
        add(1, (1 << (bit - stride_bit)) + 1, 1 << stride_bit, 0);
    }
    borderline
}

/// Floating-point jobs with a number just inside or just outside the legal range. Their dwells are not checked.
fn numbers(jobs: &mut JobGenerator) -> Vec<(String, Job)> {
    let mantissa_bits = match Encoding::of(jobs.design.format()) {
        Encoding::Single => 23,
        Encoding::Double => 52,
        Encoding::Fixed(_) | Encoding::Wide(_) => return Vec::new(),
    };
    let (mut legal, mut borderline) = (jobs.plain([1, 1]), Vec::new());
    (legal.julia, legal.max_iter) = (Some(Default::default()), 1);
    let (sign, exponent_bits) =
        (1 << (jobs.design.format().bits() - 1), mantissa_bits..jobs.design.format().bits() - 1);
    let [too_large, two, limit_too_large] = [17, 1, 33].map(|power| {
        u128::try_from(jobs.exact(JobNumber::Limit, 2f64.powi(power))).expect("a float has 64 bits at most")
    });
    let one_more_bit = |number: u128| {
        exponent_bits.clone().map(move |bit| number | 1 << bit).filter(move |&more| more != number)
    };

    for which in JobNumber::ALL {
        let values: Vec<_> = match which {
            JobNumber::Limit => vec![0, two - 1, two, two | sign, limit_too_large - 1, limit_too_large],
            _ => vec![too_large - 1, too_large, (too_large - 1) | sign, too_large | sign, sign - 1],
        };
        for value in values.into_iter().chain(one_more_bit(two)) {
            let mut job = legal.clone();
            job[which] = value.into();
            borderline.push((format!("{} {value:#x}", which.register(jobs.design.format()).name), job));
        }
    }
    for (axis, name) in ["OFFSET_X", "OFFSET_Y"].into_iter().enumerate() {
        for offset in (16..32).flat_map(|bit| [1 << bit, !(1 << bit)]).chain([-65_536, 65_535]) {
            let mut job = legal.clone();
            job.offset[axis] = offset;
            borderline.push((format!("{name} {offset}"), job));
        }
    }
    borderline
}
