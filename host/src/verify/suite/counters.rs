//! The register CYCLES, the stall counters, and the count of a pixel's steps.

use mandelpipe_hdl::registers::{self as reg, CYCLES};

use super::jobs::Jobs;
use super::registers::MAP_END;
use crate::verify::coverage::Promise;
use crate::verify::episode::{ALL_RESPONSES, Cue, Episode, Firmware};
use crate::verify::script::{ScriptLine, W};
use crate::{Frame, Schedule};

const LOW: u32 = CYCLES.address;
const HIGH: u32 = CYCLES.address + 4;
/// More clocks than a few reads take, even through a wrapper.
const WHILE: u64 = 1 << 10;

pub(super) fn counting(jobs: &mut Jobs) -> Vec<Episode> {
    vec![against_the_clock(jobs, 1 << 8), against_the_clock(jobs, 1 << 13)]
}

/// These set the counters from outside.
pub(super) fn high_bits(jobs: &mut Jobs) -> Vec<Episode> {
    let mut episodes = vec![every_bit(jobs), carries(jobs), pairs(jobs)];
    episodes.extend(jobs.design.counters().then(|| stall_bits(jobs)));
    if jobs.design.schedule() == Schedule::Ring {
        let (most, room) = (jobs.design.max_iter_limit(), (2 * jobs.design.unroll() + 3).min(100));
        let carried = (4..=most.ilog2()).map(|bit| (1 << bit) - 3);
        let patterns = [0x0055_5550, 0x00aa_aaa0, !0].map(|pattern: u32| pattern & (most - 1));
        for start in carried.chain(patterns) {
            let max_iter = (start + room).min(most);
            episodes.push(head_start(jobs, start.min(max_iter - 1), max_iter));
        }
    }
    episodes
}

/// Every pixel's count begins at `start`, so its dwell is so much more than it would be.
fn head_start(jobs: &mut Jobs, start: u32, max_iter: u32) -> Episode {
    let (design, lanes) = (jobs.design, jobs.design.dwells_per_beat());
    let job = jobs.over([(3 * lanes).max(24), design.units()], [-0.1, 0.0, 2.2, 0.01], max_iter - start);
    let (mut trial, mut dwells) = (jobs.trial(job), Vec::new());
    let mut frame = Frame::new(trial.job.width, trial.job.height, max_iter).expect("it is small");
    for y in 0..frame.height() {
        trial.reference.read_row(y, &mut dwells);
        frame.band().write(0, y, &dwells.iter().map(|dwell| start + dwell).collect::<Vec<_>>());
    }
    (trial.job.max_iter, trial.reference) = (max_iter, frame.into());
    let mut firmware = Firmware::new(design);
    firmware.line(ScriptLine::HeadStart { steps: start }).run(&trial);
    firmware.episode(format!("steps counted from {start}, with max_iter {max_iter}"))
}

fn against_the_clock(jobs: &mut Jobs, longest: u64) -> Episode {
    let (trial, mut firmware) = (jobs.tiny(), Firmware::new(jobs.design));
    firmware.load(&trial.job).start_held(&trial).cue(Cue::Launched).idle(16);
    let waits = (0..12).chain((4..).map(|bit| (1 << bit) + 1).take_while(|&wait| wait < longest));
    waits.for_each(|wait| _ = firmware.idle(wait).read_cycles().cue(Cue::Counted));
    firmware
        .allow(ALL_RESPONSES)
        .finish(0)
        .read_cycles()
        .cue(Cue::Counted)
        .idle(100)
        .read_cycles()
        .cue(Cue::Counted);
    firmware.reached(Promise::Cycles).episode("CYCLES while a frame runs, and after it")
}

fn every_bit(jobs: &mut Jobs) -> Episode {
    let mut firmware = Firmware::new(jobs.design);
    // A word must not keep any of the one before.
    for count in
        [0x5555_5555_5555_5555, 0xaaaa_aaaa_aaaa_aaaa, 0x0f0f_3333_ff00_cccc, 0xf0f0_cccc_00ff_3333, !0]
    {
        firmware.line(ScriptLine::Preset { count }).idle(4).expect_word(MAP_END, 0);
        firmware.expect_word(LOW, count as u32).expect_word(HIGH, (count >> 32) as u32);
    }
    let trial = jobs.tiny();
    firmware.load(&trial.job).start_frame(&trial).cue(Cue::Launched).finish(0);
    firmware.read_cycles().cue(Cue::Counted).episode("every bit of CYCLES, which a start clears")
}

/// They are set after a frame, and then while the last beats of one wait, which carries into the high bits.
fn stall_bits(jobs: &mut Jobs) -> Episode {
    let (trial, mut firmware) = (jobs.tiny(), Firmware::new(jobs.design));
    let high_bits = reg::BUS_BUSY.bits(jobs.design) - 32;
    firmware.run(&trial);
    for count in [0x5555_5555_5555_5555, 0xaaaa_aaaa_aaaa_aaaa, 0x0f0f_3333_ff00_cccc] {
        firmware.line(ScriptLine::Preset { count }).idle(4);
        for register in reg::STALL_COUNTERS {
            let high = (count >> 32) as u32 & ((1 << high_bits) - 1);
            firmware.expect(&register, count as u32).expect_word(register.address + 4, high);
        }
    }
    let (wait, top) = (trial.report.cycles + WHILE, 1 << (high_bits - 1));
    firmware.load(&trial.job).line(ScriptLine::Hold { channels: W, clocks: 2 * wait });
    firmware.start_frame(&trial).idle(wait);
    firmware.line(ScriptLine::Preset { count: (u64::from(top) << 32) - 1 }).finish(0);
    for register in [reg::BUS_BUSY, reg::BUS_BLOCKED] {
        firmware.expect_word(register.address + 4, top);
    }
    firmware.episode("every bit of the stall counters")
}

fn carries(jobs: &mut Jobs) -> Episode {
    let (trial, mut firmware) = (jobs.tiny(), Firmware::new(jobs.design));
    firmware.load(&trial.job).start_held(&trial).idle(64);
    for carried in (WHILE.ilog2()..64).map(|bit| 1u64 << bit).chain([!0 << WHILE.ilog2()]) {
        firmware.line(ScriptLine::Preset { count: carried - 2 }).idle(4).expect_word(MAP_END, 0);
        firmware
            .expect_bits(LOW, !(WHILE as u32 - 1), carried as u32)
            .expect_word(HIGH, (carried >> 32) as u32);
    }
    firmware.allow(ALL_RESPONSES).finish(0).episode("a carry into each bit of CYCLES")
}

/// The low word carries into the high one between two reads.
fn pairs(jobs: &mut Jobs) -> Episode {
    let (trial, mut firmware) = (jobs.tiny(), Firmware::new(jobs.design));
    firmware.load(&trial.job).start_held(&trial).idle(64);
    let near = |firmware: &mut Firmware| {
        _ = firmware.line(ScriptLine::Preset { count: (6 << 32) - WHILE }).idle(4).expect_word(MAP_END, 0)
    };
    let low_before =
        |firmware: &mut Firmware| _ = firmware.expect_bits(LOW, !(WHILE as u32 - 1), !0).idle(WHILE);
    let stories: [&dyn Fn(&mut Firmware); 5] = [
        &|firmware| {
            low_before(firmware);
            firmware.expect_word(HIGH, 5).expect_word(HIGH, 6);
        },
        &|firmware| {
            low_before(firmware.read_cycles());
            firmware.expect_word(HIGH, 5);
        },
        &|firmware| {
            low_before(firmware);
            firmware.expect(&reg::STATUS, 0).expect_word(HIGH, 6);
        },
        &|firmware| {
            low_before(firmware.expect_word(HIGH, 5));
            firmware.expect_word(HIGH, 6);
        },
        &|firmware| {
            low_before(firmware);
            firmware.expect_bits(LOW, 1 << 31, 0).expect_word(HIGH, 6);
        },
    ];
    for story in stories {
        near(&mut firmware);
        story(&mut firmware);
    }
    firmware
        .allow(ALL_RESPONSES)
        .finish(0)
        .reached(Promise::CyclesPair)
        .episode("the two words of CYCLES, in each order")
}
