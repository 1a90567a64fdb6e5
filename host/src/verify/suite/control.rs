//! Starting frames, and hearing of their ends.
//!
//! A frame that must still be running is kept so by a memory that doesn't answer, so nothing here leans on
//! the core's speed.

use mandelpipe_hdl::JobNumber;
use mandelpipe_hdl::registers::{
    self as reg, AUTO_RESTART, CONTROL, DONE, IDLE, ON_DONE, ON_READY, READY, START,
};

use super::jobs::Jobs;
use crate::verify::coverage::Promise;
use crate::verify::episode::{ALL_RESPONSES, Episode, Extent, Firmware, SLACK};

/// More than the clocks from one access to the next, so that a sweep meets an event on each of them.
pub(super) const PHASES: u64 = 12;

pub(super) fn episodes(jobs: &mut Jobs) -> Vec<Episode> {
    let mut episodes = vec![handshake(jobs), auto_restart(jobs)];
    for enabled in 0..4 {
        episodes.extend([false, true].map(|is_allowed| interrupts(jobs, is_allowed, enabled)));
    }
    for delay in 0..PHASES {
        episodes.extend([back_to_back(jobs, delay), coincidences(jobs, delay)]);
    }
    let words = jobs.tiny().job.writes(jobs.design).len();
    episodes.extend((0..words).map(|word| latching(jobs, word)));
    episodes
}

fn handshake(jobs: &mut Jobs) -> Episode {
    let (trial, mut firmware) = (jobs.small(), Firmware::new(jobs.design));
    firmware.load(&trial.job).clear_flags();
    firmware.write(&CONTROL, !START.mask() & !AUTO_RESTART.mask()).idle(SLACK).expect(&CONTROL, IDLE.mask());
    firmware.start_held(&trial).poll(READY).expect(&CONTROL, 0);
    firmware.idle(trial.report.cycles).expect(&CONTROL, 0).await_irq(false).allow(ALL_RESPONSES);
    firmware.await_end().expect(&CONTROL, DONE.mask() | IDLE.mask()).expect(&CONTROL, IDLE.mask()).close();

    // Only a read of CONTROL itself clears its flags.
    firmware.start_frame(&trial).await_end().write(&CONTROL, 0);
    (2..reg::ADDRESS_BITS).for_each(|bit| _ = firmware.expect_bits(1 << bit, 0, 0));
    firmware.expect(&CONTROL, DONE.mask() | IDLE.mask() | READY.mask()).expect(&CONTROL, IDLE.mask());
    firmware.close().reached(Promise::ControlBits).episode("CONTROL through a frame")
}

/// Spoils one word as soon as the frame has taken it, and then all the others.
fn latching(jobs: &mut Jobs, word: usize) -> Episode {
    let mut job = jobs.busy([4 * jobs.design.dwells_per_beat().min(8) + 1, 3 * jobs.design.units()]);
    let [first, end] =
        [JobNumber::Julia(0), JobNumber::Limit].map(|which| which.register(jobs.design.format()).address);
    let is_constant = |address| (first..end).contains(&address);
    if is_constant(job.writes(jobs.design)[word].0) {
        job = jobs.over([job.width, job.height], [-1.5, -1.1, 1.4, 1.2], 12);
        jobs.set_constant(&mut job, [-0.4, 0.6]);
    }
    let (trial, mut firmware) = (jobs.trial(job), Firmware::new(jobs.design));
    let mut writes = trial.job.writes(jobs.design);
    writes.rotate_left(word);
    firmware.load(&trial.job).clear_flags().start_frame(&trial).poll(READY);
    writes.iter().for_each(|&(address, value)| _ = firmware.write_word(address, !value));
    firmware.finish(0).reached(Promise::Latching);
    firmware.episode(format!("new arguments while a frame runs, from {:#04x} on", writes[0].0))
}

fn back_to_back(jobs: &mut Jobs, delay: u64) -> Episode {
    let (first, mut second, mut firmware) = (jobs.small(), jobs.small().job, Firmware::new(jobs.design));
    second.width -= 1;
    let second = jobs.trial(second);
    firmware.load(&first.job).clear_flags().start_held(&first).poll(READY);
    firmware.load(&second.job).start_frame(&second).expect(&CONTROL, START.mask());
    firmware.allow(ALL_RESPONSES).idle(delay).poll(IDLE).close();
    firmware.expect(&reg::STATUS, 0).await_irq(true).clear_interrupt().reached(Promise::BackToBack);
    firmware.episode(format!("a frame that waits for the one before, polled after {delay} clocks"))
}

fn auto_restart(jobs: &mut Jobs) -> Episode {
    let (trial, mut firmware) = (jobs.tiny(), Firmware::new(jobs.design));
    let repeating = START.mask() | AUTO_RESTART.mask();
    firmware.load(&trial.job).clear_flags();
    firmware
        .write(&CONTROL, AUTO_RESTART.mask())
        .idle(SLACK)
        .expect(&CONTROL, AUTO_RESTART.mask() | IDLE.mask());
    firmware.allow(0).expect_frame(&trial, Extent::Whole).write(&CONTROL, repeating).poll(READY);
    for _ in 0..3 {
        firmware.expect(&CONTROL, repeating).expect_frame(&trial, Extent::Whole);
        firmware.allow(1).poll(READY).await_irq(true).clear_interrupt();
    }
    // One more start is waiting.
    firmware.write(&CONTROL, 0).expect(&CONTROL, START.mask()).expect_frame(&trial, Extent::Whole);
    firmware.allow(ALL_RESPONSES).poll(IDLE).close().await_irq(true).clear_interrupt();
    firmware.reached(Promise::AutoRestart).episode("AUTO_RESTART, set and then cleared")
}

fn interrupts(jobs: &mut Jobs, is_allowed: bool, enabled: u32) -> Episode {
    let (trial, mut firmware) = (jobs.tiny(), Firmware::new(jobs.design));
    let shows = |firmware: &mut Firmware, pending: u32, is_allowed: bool| {
        firmware
            .expect(&reg::INTERRUPT_STATUS, pending)
            .idle(SLACK / 4)
            .await_irq(is_allowed && pending != 0);
    };
    firmware.load(&trial.job).clear_flags();
    firmware.write(&reg::GLOBAL_INTERRUPT, is_allowed.into()).write(&reg::INTERRUPT_ENABLE, enabled);
    firmware.start_held(&trial).poll(READY);
    shows(&mut firmware, enabled & ON_READY.mask(), is_allowed);
    firmware.allow(ALL_RESPONSES).poll(DONE).close();
    shows(&mut firmware, enabled, is_allowed);

    // What has happened stays pending, whatever is enabled later.
    firmware.write(&reg::INTERRUPT_ENABLE, !enabled).write(&reg::GLOBAL_INTERRUPT, (!is_allowed).into());
    let mut pending = enabled;
    for toggled in [0, ON_READY.mask(), ON_DONE.mask(), !enabled & 3] {
        pending ^= toggled;
        firmware.write(&reg::INTERRUPT_STATUS, toggled);
        shows(&mut firmware, pending, !is_allowed);
    }
    firmware.enable_interrupt().reached(Promise::Interrupts);
    firmware.episode(format!("GLOBAL_INTERRUPT {}, INTERRUPT_ENABLE {enabled}", u8::from(is_allowed)))
}

/// An event must not be lost to the access that would clear it on the same clock.
fn coincidences(jobs: &mut Jobs, delay: u64) -> Episode {
    let (trial, mut firmware) = (jobs.tiny(), Firmware::new(jobs.design));

    firmware.load(&trial.job).clear_flags().allow(0).expect_frame(&trial, Extent::Whole);
    firmware
        .delay_writes(delay)
        .post(&CONTROL, START.mask())
        .poll(READY)
        .idle(trial.report.cycles)
        .delay_writes(0);
    firmware.allow(1).idle(delay % 8).poll(DONE).await_irq(true).clear_interrupt().close();

    firmware.start_frame(&trial).idle(trial.report.cycles).delay_writes(delay);
    firmware.post(&reg::INTERRUPT_STATUS, ON_READY.mask()).idle(4).allow(1).poll(DONE).idle(PHASES);
    firmware.expect_word(0x100, 0).expect(&reg::INTERRUPT_STATUS, ON_READY.mask() | ON_DONE.mask());
    firmware
        .write(&reg::INTERRUPT_STATUS, ON_READY.mask())
        .clear_interrupt()
        .close()
        .reached(Promise::Coincidences);
    firmware.episode(format!("accesses {delay} clocks from the start and the end of a frame"))
}
