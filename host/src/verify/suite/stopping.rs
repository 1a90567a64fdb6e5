//! Ending a frame early, by ABORT or by a reset.

use mandelpipe_hdl::registers::{self as reg, ABORT, ABORTED, AUTO_RESTART, CONTROL, IDLE, READY, START};

use super::control::PHASES;
use super::jobs::Jobs;
use super::registers::expect_new;
use crate::verify::coverage::Promise;
use crate::verify::episode::{ALL_RESPONSES, Cue, Episode, Extent, Firmware, SLACK, quick_bench};
use crate::verify::script::{AW, B, ScriptLine, W};
use crate::{Bench, Trial};

pub(super) fn episodes(jobs: &mut Jobs) -> Vec<Episode> {
    let first_burst = jobs.tiny().report.cycles;
    let mut episodes =
        vec![ignored(jobs), cancels(jobs, START.mask()), cancels(jobs, START.mask() | AUTO_RESTART.mask())];
    // While the frame is planned, while the pipes fill, around the first burst, and in full flow.
    let early = [0, 12, 24, 33, 36, 39, 50, first_burst / 2];
    let late =
        (0..2 * PHASES).map(|clocks| first_burst - 20 + clocks).chain((1..=4).map(|n| first_burst + 75 * n));
    for (n, delay) in early.into_iter().chain(late).enumerate() {
        episodes.push(abort(jobs, delay, None, [0, AW, W, B][n % 4]));
        episodes.extend((n % 3 == 0).then(|| reset_after(jobs, delay, [0, B, W, AW][n % 4], n as u64)));
    }
    for seed in 1..=8 {
        let filling = u64::from(jobs.design.burst_beats() * jobs.design.dwells_per_beat());
        episodes.push(abort(jobs, first_burst + filling + 37 * seed, Some(seed), 0));
    }
    episodes.extend((0..PHASES).map(|delay| between_frames(jobs, delay)));
    episodes
}

/// A frame with a burst for each clock of `delay` and many more, unless it is to have long bursts.
fn endless(jobs: &mut Jobs, delay: u64, has_long_bursts: bool) -> (Trial, Extent) {
    let (design, rows) = (jobs.design, delay as u32 + 300);
    let size = match has_long_bursts {
        true => [(2 * design.burst_beats() * design.dwells_per_beat()).min(1024) + 1, 4 * design.units() + 1],
        false => [1, rows],
    };
    let job = jobs.plain(size);
    let extent = if job.height >= rows { Extent::NotAll } else { Extent::Any };
    (jobs.trial(job), extent)
}

/// The memory holds up some `channels` from a little before the abort.
fn abort(jobs: &mut Jobs, delay: u64, stall_seed: Option<u64>, channels: u8) -> Episode {
    let ((trial, extent), next) = (endless(jobs, delay, stall_seed.is_some()), jobs.small());
    let mut firmware = Firmware::on(jobs.design, Bench { stall_seed, ..quick_bench() });
    firmware
        .load(&trial.job)
        .allow((trial.job.height - 1).into())
        .expect_frame(&trial, extent)
        .start()
        .idle(delay);
    firmware.line(ScriptLine::Hold { channels, clocks: 100 }).write(&ABORT, 1).allow(ALL_RESPONSES);
    firmware.finish(ABORTED.mask()).expect(&ABORT, 0).run(&next).reached(Promise::Abort);
    firmware.episode(format!("ABORT {delay} clocks into a frame, and then another frame"))
}

fn ignored(jobs: &mut Jobs) -> Episode {
    let (trial, mut firmware) = (jobs.small(), Firmware::new(jobs.design));
    firmware.run(&trial).write(&ABORT, 1).idle(SLACK).expect(&ABORT, 0).expect(&reg::STATUS, 0);
    firmware.expect(&CONTROL, IDLE.mask()).await_irq(false);

    firmware.start_held(&trial).write(&ABORT, !1);
    firmware.write_bytes(&ABORT, !0, 0b0001);
    let unused = (3..reg::ADDRESS_BITS).map(|bit| ABORT.address ^ 1 << bit);
    unused.chain([reg::STATUS.address]).for_each(|address| _ = firmware.write_word(address, 1));
    firmware.allow(ALL_RESPONSES).finish(0).reached(Promise::AbortIgnored);
    firmware.episode("ABORT between frames, and writes that are no ABORT")
}

/// The next frame, which `waiting` in CONTROL asks for, must not start.
fn cancels(jobs: &mut Jobs, waiting: u32) -> Episode {
    let (trial, mut firmware) = (jobs.tiny(), Firmware::new(jobs.design));
    firmware.load(&trial.job).clear_flags().allow(0).expect_frame(&trial, Extent::Any);
    firmware.start().poll(READY).write(&CONTROL, waiting).idle(trial.report.cycles);
    firmware.write_bytes(&ABORT, 1, 0b1110);
    firmware.allow(ALL_RESPONSES).finish(ABORTED.mask()).idle(SLACK).expect(&CONTROL, IDLE.mask());
    firmware.expect(&reg::STATUS, ABORTED.mask()).reached(Promise::AbortCancels);
    firmware.episode(format!("ABORT with {waiting:#04x} in CONTROL"))
}

/// It hits the end of one frame or the start of the next, and must be lost in neither case.
fn between_frames(jobs: &mut Jobs, delay: u64) -> Episode {
    let (trial, mut firmware) = (jobs.tiny(), Firmware::new(jobs.design));
    firmware.load(&trial.job).clear_flags().allow(0);
    firmware.expect_frame(&trial, Extent::Any).expect_frame(&trial, Extent::Any).start().poll(READY).start();
    firmware.idle(trial.report.cycles).delay_writes(delay).post(&ABORT, 1).idle(2).allow(1);
    firmware.expect(&ABORT, 0).allow(ALL_RESPONSES).poll(IDLE).close().expect(&reg::STATUS, ABORTED.mask());
    firmware
        .await_irq(true)
        .clear_interrupt()
        .episode(format!("ABORT {delay} clocks from the end of a frame, with another waiting"))
}

fn reset_after(jobs: &mut Jobs, delay: u64, channels: u8, n: u64) -> Episode {
    let ((trial, _), next) = (endless(jobs, delay, n.is_multiple_of(2)), jobs.small());
    let mut firmware = Firmware::new(jobs.design);
    firmware
        .load(&trial.job)
        .write(&reg::INTERRUPT_ENABLE, !0)
        .line(ScriptLine::Refuse { burst: 1, response: 2 });
    firmware.allow((trial.job.height - 1).into()).expect_frame(&trial, Extent::Any);
    firmware
        .write(&CONTROL, START.mask() | AUTO_RESTART.mask())
        .line(ScriptLine::Hold { channels, clocks: delay + 100 })
        .idle(delay);

    // The registers' port is busy too: an answer waits on each side, with another access behind it.
    firmware.line(ScriptLine::Pace { address: 0, data: 0, answer: 100 });
    for _ in 0..2 {
        firmware.post(&reg::WIDTH, 1);
        firmware.line(ScriptLine::Read { address: reg::MAGIC.address, mask: 0, value: 0, is_posted: true });
    }
    firmware.idle(n % 10).line(ScriptLine::Reset).cue(Cue::Close);
    expect_new(firmware.line(ScriptLine::Memory { memory: quick_bench().memory, stall_seed: None }));
    firmware.run(&next).reached(Promise::MidFrameReset);
    firmware.episode(format!("a reset {delay} clocks into a frame, and then another frame"))
}
