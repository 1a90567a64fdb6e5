//! Ending a frame early, by ABORT or by a reset.

use mandelpipe_hdl::registers::{self as reg, ABORT, ABORTED, AUTO_RESTART, CONTROL, IDLE, READY, START};

use super::control::PHASES;
use super::jobs::JobGenerator;
use super::registers::expect_reset_values;
use crate::verify::coverage::Behaviour;
use crate::verify::script::{AW, B, ScriptLine, W};
use crate::verify::sequence::{
    ALL_RESPONSES, Completeness, Marker, SLACK, Sequence, SequenceBuilder, default_bench,
};
use crate::{Bench, Trial};

pub(super) fn sequences(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let first_burst = jobs.tiny().report.cycles;
    let mut sequences =
        vec![ignored(jobs), cancels(jobs, START.mask()), cancels(jobs, START.mask() | AUTO_RESTART.mask())];
    // The delays fall while the frame is planned, while the FIFOs fill, around the first burst, and in steady state.
    let early = [0, 12, 24, 33, 36, 39, 50, first_burst / 2];
    let late =
        (0..2 * PHASES).map(|clocks| first_burst - 20 + clocks).chain((1..=4).map(|n| first_burst + 75 * n));
    for (n, delay) in early.into_iter().chain(late).enumerate() {
        sequences.push(abort(jobs, delay, None, [0, AW, W, B][n % 4]));
        sequences.extend((n % 3 == 0).then(|| reset_after(jobs, delay, [0, B, W, AW][n % 4], n as u64)));
    }
    for seed in 1..=8 {
        let filling = u64::from(jobs.design.burst_beats() * jobs.design.dwells_per_beat());
        sequences.push(abort(jobs, first_burst + filling + 37 * seed, Some(seed), 0));
    }
    sequences.extend((0..PHASES).map(|delay| between_frames(jobs, delay)));
    sequences
}

/// A frame that is still running after `delay` clocks. It has many more single-beat bursts than that, unless it is to
/// have long bursts.
fn endless(jobs: &mut JobGenerator, delay: u64, has_long_bursts: bool) -> (Trial, Completeness) {
    let (design, rows) = (jobs.design, delay as u32 + 300);
    let size = match has_long_bursts {
        true => [(2 * design.burst_beats() * design.dwells_per_beat()).min(1024) + 1, 4 * design.units() + 1],
        false => [1, rows],
    };
    let job = jobs.plain(size);
    let completeness = if job.height >= rows { Completeness::Partial } else { Completeness::Any };
    (jobs.trial(job), completeness)
}

/// Aborts a frame. The memory stalls these `channels` from just before the abort.
fn abort(jobs: &mut JobGenerator, delay: u64, stall_seed: Option<u64>, channels: u8) -> Sequence {
    let ((trial, completeness), next) = (endless(jobs, delay, stall_seed.is_some()), jobs.small());
    let mut builder = SequenceBuilder::on(jobs.design, Bench { stall_seed, ..default_bench() });
    builder
        .load(&trial.job)
        .allow((trial.job.height - 1).into())
        .expect_frame(&trial, completeness)
        .start()
        .idle(delay);
    builder.line(ScriptLine::Stall { channels, clocks: 100 }).write(&ABORT, 1).allow(ALL_RESPONSES);
    builder.finish(ABORTED.mask()).expect(&ABORT, 0).run(&next).cover(Behaviour::Abort);
    builder.build(format!("ABORT {delay} clocks into a frame, and then another frame"))
}

fn ignored(jobs: &mut JobGenerator) -> Sequence {
    let (trial, mut builder) = (jobs.small(), SequenceBuilder::new(jobs.design));
    builder.run(&trial).write(&ABORT, 1).idle(SLACK).expect(&ABORT, 0).expect(&reg::STATUS, 0);
    builder.expect(&CONTROL, IDLE.mask()).await_irq(false);

    builder.start_held(&trial).write(&ABORT, !1);
    builder.write_bytes(&ABORT, !0, 0b0001);
    let unused = (3..reg::ADDRESS_BITS).map(|bit| ABORT.address ^ 1 << bit);
    unused.chain([reg::STATUS.address]).for_each(|address| _ = builder.write_word(address, 1));
    builder.allow(ALL_RESPONSES).finish(0).cover(Behaviour::AbortIgnored);
    builder.build("ABORT between frames, and writes that are no ABORT")
}

/// An abort must cancel the next frame, which is requested by writing `waiting` to CONTROL.
fn cancels(jobs: &mut JobGenerator, waiting: u32) -> Sequence {
    let (trial, mut builder) = (jobs.tiny(), SequenceBuilder::new(jobs.design));
    builder.load(&trial.job).clear_flags().allow(0).expect_frame(&trial, Completeness::Any);
    builder.start().poll(READY).write(&CONTROL, waiting).idle(trial.report.cycles);
    builder.write_bytes(&ABORT, 1, 0b1110);
    builder.allow(ALL_RESPONSES).finish(ABORTED.mask()).idle(SLACK).expect(&CONTROL, IDLE.mask());
    builder.expect(&reg::STATUS, ABORTED.mask()).cover(Behaviour::AbortCancels);
    builder.build(format!("ABORT with {waiting:#04x} in CONTROL"))
}

/// The abort arrives at the end of one frame or at the start of the next, and must not be lost in either case.
fn between_frames(jobs: &mut JobGenerator, delay: u64) -> Sequence {
    let (trial, mut builder) = (jobs.tiny(), SequenceBuilder::new(jobs.design));
    builder.load(&trial.job).clear_flags().allow(0);
    builder
        .expect_frame(&trial, Completeness::Any)
        .expect_frame(&trial, Completeness::Any)
        .start()
        .poll(READY)
        .start();
    builder.idle(trial.report.cycles).delay_writes(delay).post(&ABORT, 1).idle(2).allow(1);
    builder.expect(&ABORT, 0).allow(ALL_RESPONSES).poll(IDLE).close().expect(&reg::STATUS, ABORTED.mask());
    builder
        .await_irq(true)
        .clear_interrupt()
        .build(format!("ABORT {delay} clocks from the end of a frame, with another waiting"))
}

fn reset_after(jobs: &mut JobGenerator, delay: u64, channels: u8, n: u64) -> Sequence {
    let ((trial, _), next) = (endless(jobs, delay, n.is_multiple_of(2)), jobs.small());
    let mut builder = SequenceBuilder::new(jobs.design);
    builder
        .load(&trial.job)
        .write(&reg::INTERRUPT_ENABLE, !0)
        .line(ScriptLine::ErrorResponse { burst: 1, response: 2 });
    builder.allow((trial.job.height - 1).into()).expect_frame(&trial, Completeness::Any);
    builder
        .write(&CONTROL, START.mask() | AUTO_RESTART.mask())
        .line(ScriptLine::Stall { channels, clocks: delay + 100 })
        .idle(delay);

    // The AXI4-Lite port is busy too: a write response and a read response are waiting, each with another access
    // behind it.
    builder.line(ScriptLine::AccessDelays { address: 0, data: 0, answer: 100 });
    for _ in 0..2 {
        builder.post(&reg::WIDTH, 1);
        builder.line(ScriptLine::Read { address: reg::MAGIC.address, mask: 0, value: 0, is_posted: true });
    }
    builder.idle(n % 10).line(ScriptLine::Reset).marker(Marker::Close);
    expect_reset_values(
        builder.line(ScriptLine::Memory { memory: default_bench().memory, stall_seed: None }),
    );
    builder.run(&next).cover(Behaviour::MidFrameReset);
    builder.build(format!("a reset {delay} clocks into a frame, and then another frame"))
}
