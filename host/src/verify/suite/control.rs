//! Starting frames, and the flags and interrupts that report their ends.
//!
//! When a frame must still be running, the memory withholds its responses. No test here depends on the core's speed.

use mandelpipe_hdl::JobNumber;
use mandelpipe_hdl::registers::{
    self as reg, AUTO_RESTART, CONTROL, DONE, IDLE, ON_DONE, ON_READY, READY, START,
};

use super::jobs::JobGenerator;
use crate::verify::coverage::Behaviour;
use crate::verify::sequence::{ALL_RESPONSES, Completeness, SLACK, Sequence, SequenceBuilder};

/// More than the clocks from one access to the next, so that a sweep meets an event on each of them.
pub(super) const PHASES: u64 = 12;

pub(super) fn sequences(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let mut sequences = vec![handshake(jobs), auto_restart(jobs)];
    for enabled in 0..4 {
        sequences.extend([false, true].map(|is_allowed| interrupts(jobs, is_allowed, enabled)));
    }
    for delay in 0..PHASES {
        sequences.extend([back_to_back(jobs, delay), coincidences(jobs, delay)]);
    }
    let words = jobs.tiny().job.writes(jobs.design).len();
    sequences.extend((0..words).map(|word| latching(jobs, word)));
    sequences
}

fn handshake(jobs: &mut JobGenerator) -> Sequence {
    let (trial, mut builder) = (jobs.small(), SequenceBuilder::new(jobs.design));
    builder.load(&trial.job).clear_flags();
    builder.write(&CONTROL, !START.mask() & !AUTO_RESTART.mask()).idle(SLACK).expect(&CONTROL, IDLE.mask());
    builder.start_held(&trial).poll(READY).expect(&CONTROL, 0);
    builder.idle(trial.report.cycles).expect(&CONTROL, 0).await_irq(false).allow(ALL_RESPONSES);
    builder.await_end().expect(&CONTROL, DONE.mask() | IDLE.mask()).expect(&CONTROL, IDLE.mask()).close();

    // Only a read of CONTROL itself clears its flags.
    builder.start_frame(&trial).await_end().write(&CONTROL, 0);
    (2..reg::ADDRESS_BITS).for_each(|bit| _ = builder.expect_bits(1 << bit, 0, 0));
    builder.expect(&CONTROL, DONE.mask() | IDLE.mask() | READY.mask()).expect(&CONTROL, IDLE.mask());
    builder.close().cover(Behaviour::ControlBits).build("CONTROL through a frame")
}

/// Overwrites one argument word as soon as the frame has latched it, and then all the others.
fn latching(jobs: &mut JobGenerator, word: usize) -> Sequence {
    let mut job = jobs.busy([4 * jobs.design.dwells_per_beat().min(8) + 1, 3 * jobs.design.units()]);
    let [first, end] =
        [JobNumber::Julia(0), JobNumber::Limit].map(|which| which.register(jobs.design.format()).address);
    let is_constant = |address| (first..end).contains(&address);
    if is_constant(job.writes(jobs.design)[word].0) {
        job = jobs.over([job.width, job.height], [-1.5, -1.1, 1.4, 1.2], 12);
        jobs.set_constant(&mut job, [-0.4, 0.6]);
    }
    let (trial, mut builder) = (jobs.trial(job), SequenceBuilder::new(jobs.design));
    let mut writes = trial.job.writes(jobs.design);
    writes.rotate_left(word);
    builder.load(&trial.job).clear_flags().start_frame(&trial).poll(READY);
    writes.iter().for_each(|&(address, value)| _ = builder.write_word(address, !value));
    builder.finish(0).cover(Behaviour::Latching);
    builder.build(format!("new arguments while a frame runs, from {:#04x} on", writes[0].0))
}

fn back_to_back(jobs: &mut JobGenerator, delay: u64) -> Sequence {
    let (first, mut second, mut builder) =
        (jobs.small(), jobs.small().job, SequenceBuilder::new(jobs.design));
    second.width -= 1;
    let second = jobs.trial(second);
    builder.load(&first.job).clear_flags().start_held(&first).poll(READY);
    builder.load(&second.job).start_frame(&second).expect(&CONTROL, START.mask());
    builder.allow(ALL_RESPONSES).idle(delay).poll(IDLE).close();
    builder.expect(&reg::STATUS, 0).await_irq(true).clear_interrupt().cover(Behaviour::BackToBack);
    builder.build(format!("a frame that waits for the one before, polled after {delay} clocks"))
}

fn auto_restart(jobs: &mut JobGenerator) -> Sequence {
    let (trial, mut builder) = (jobs.tiny(), SequenceBuilder::new(jobs.design));
    let repeating = START.mask() | AUTO_RESTART.mask();
    builder.load(&trial.job).clear_flags();
    builder
        .write(&CONTROL, AUTO_RESTART.mask())
        .idle(SLACK)
        .expect(&CONTROL, AUTO_RESTART.mask() | IDLE.mask());
    builder.allow(0).expect_frame(&trial, Completeness::Whole).write(&CONTROL, repeating).poll(READY);
    for _ in 0..3 {
        builder.expect(&CONTROL, repeating).expect_frame(&trial, Completeness::Whole);
        builder.allow(1).poll(READY).await_irq(true).clear_interrupt();
    }
    // One more start is waiting.
    builder.write(&CONTROL, 0).expect(&CONTROL, START.mask()).expect_frame(&trial, Completeness::Whole);
    builder.allow(ALL_RESPONSES).poll(IDLE).close().await_irq(true).clear_interrupt();
    builder.cover(Behaviour::AutoRestart).build("AUTO_RESTART, set and then cleared")
}

fn interrupts(jobs: &mut JobGenerator, is_allowed: bool, enabled: u32) -> Sequence {
    let (trial, mut builder) = (jobs.tiny(), SequenceBuilder::new(jobs.design));
    let shows = |builder: &mut SequenceBuilder, pending: u32, is_allowed: bool| {
        builder.expect(&reg::INTERRUPT_STATUS, pending).idle(SLACK / 4).await_irq(is_allowed && pending != 0);
    };
    builder.load(&trial.job).clear_flags();
    builder.write(&reg::GLOBAL_INTERRUPT, is_allowed.into()).write(&reg::INTERRUPT_ENABLE, enabled);
    builder.start_held(&trial).poll(READY);
    shows(&mut builder, enabled & ON_READY.mask(), is_allowed);
    builder.allow(ALL_RESPONSES).poll(DONE).close();
    shows(&mut builder, enabled, is_allowed);

    // What has happened stays pending, whatever is enabled later.
    builder.write(&reg::INTERRUPT_ENABLE, !enabled).write(&reg::GLOBAL_INTERRUPT, (!is_allowed).into());
    let mut pending = enabled;
    for toggled in [0, ON_READY.mask(), ON_DONE.mask(), !enabled & 3] {
        pending ^= toggled;
        builder.write(&reg::INTERRUPT_STATUS, toggled);
        shows(&mut builder, pending, !is_allowed);
    }
    builder.enable_interrupt().cover(Behaviour::Interrupts);
    builder.build(format!("GLOBAL_INTERRUPT {}, INTERRUPT_ENABLE {enabled}", u8::from(is_allowed)))
}

/// An event must not be lost when an access that clears its flag comes on the same clock.
fn coincidences(jobs: &mut JobGenerator, delay: u64) -> Sequence {
    let (trial, mut builder) = (jobs.tiny(), SequenceBuilder::new(jobs.design));
    builder.load(&trial.job).clear_flags().allow(0).expect_frame(&trial, Completeness::Whole);
    builder
        .delay_writes(delay)
        .post(&CONTROL, START.mask())
        .poll(READY)
        .idle(trial.report.cycles)
        .delay_writes(0);
    builder.allow(1).idle(delay % 8).poll(DONE).await_irq(true).clear_interrupt().close();

    builder.start_frame(&trial).idle(trial.report.cycles).delay_writes(delay);
    builder.post(&reg::INTERRUPT_STATUS, ON_READY.mask()).idle(4).allow(1).poll(DONE).idle(PHASES);
    builder.expect_word(0x100, 0).expect(&reg::INTERRUPT_STATUS, ON_READY.mask() | ON_DONE.mask());
    builder
        .write(&reg::INTERRUPT_STATUS, ON_READY.mask())
        .clear_interrupt()
        .close()
        .cover(Behaviour::Coincidences);
    builder.build(format!("accesses {delay} clocks from the start and the end of a frame"))
}
