//! The register CYCLES, the stall counters, and the count of a pixel's steps.

use mandelpipe_hdl::registers::{self as reg, CYCLES};

use super::jobs::JobGenerator;
use super::registers::MAP_END;
use crate::verify::coverage::Behaviour;
use crate::verify::script::{ScriptLine, W};
use crate::verify::sequence::{ALL_RESPONSES, Marker, Sequence, SequenceBuilder};
use crate::{Frame, Schedule};

const LOW: u32 = CYCLES.address;
const HIGH: u32 = CYCLES.address + 4;
/// More clocks than a few reads take, even through a wrapper.
const READ_WINDOW: u64 = 1 << 10;

pub(super) fn counting(jobs: &mut JobGenerator) -> Vec<Sequence> {
    vec![counts_clocks(jobs, 1 << 8), counts_clocks(jobs, 1 << 13)]
}

/// Sequences that preset the counters through the testbench's backdoor.
pub(super) fn high_bits(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let mut sequences = vec![every_bit(jobs), carries(jobs), pairs(jobs)];
    sequences.extend(jobs.design.counters().then(|| stall_bits(jobs)));
    if jobs.design.schedule() == Schedule::Ring {
        let (most, room) = (jobs.design.max_iter_limit(), (2 * jobs.design.unroll() + 3).min(100));
        let carried = (4..=most.ilog2()).map(|bit| (1 << bit) - 3);
        let patterns = [0x0055_5550, 0x00aa_aaa0, !0].map(|pattern: u32| pattern & (most - 1));
        for start in carried.chain(patterns) {
            let max_iter = (start + room).min(most);
            sequences.push(preset_steps(jobs, start.min(max_iter - 1), max_iter));
        }
    }
    sequences
}

/// Presets every pixel's iteration count to `start`, which adds `start` to each dwell.
fn preset_steps(jobs: &mut JobGenerator, start: u32, max_iter: u32) -> Sequence {
    let (design, lanes) = (jobs.design, jobs.design.dwells_per_beat());
    let job = jobs.over([(3 * lanes).max(24), design.units()], [-0.1, 0.0, 2.2, 0.01], max_iter - start);
    let (mut trial, mut dwells) = (jobs.trial(job), Vec::new());
    let mut frame = Frame::new(trial.job.width, trial.job.height, max_iter).expect("it is small");
    for y in 0..frame.height() {
        trial.reference.read_row(y, &mut dwells);
        frame.band().write(0, y, &dwells.iter().map(|dwell| start + dwell).collect::<Vec<_>>());
    }
    (trial.job.max_iter, trial.reference) = (max_iter, frame.into());
    let mut builder = SequenceBuilder::new(design);
    builder.line(ScriptLine::PresetSteps { steps: start }).run(&trial);
    builder.build(format!("steps counted from {start}, with max_iter {max_iter}"))
}

fn counts_clocks(jobs: &mut JobGenerator, longest: u64) -> Sequence {
    let (trial, mut builder) = (jobs.tiny(), SequenceBuilder::new(jobs.design));
    builder.load(&trial.job).start_held(&trial).marker(Marker::Started).idle(16);
    let waits = (0..12).chain((4..).map(|bit| (1 << bit) + 1).take_while(|&wait| wait < longest));
    waits.for_each(|wait| _ = builder.idle(wait).read_cycles().marker(Marker::CheckCycles));
    builder
        .allow(ALL_RESPONSES)
        .finish(0)
        .read_cycles()
        .marker(Marker::CheckCycles)
        .idle(100)
        .read_cycles()
        .marker(Marker::CheckCycles);
    builder.cover(Behaviour::Cycles).build("CYCLES while a frame runs, and after it")
}

fn every_bit(jobs: &mut JobGenerator) -> Sequence {
    let mut builder = SequenceBuilder::new(jobs.design);
    // A word must not keep any of the one before.
    for count in
        [0x5555_5555_5555_5555, 0xaaaa_aaaa_aaaa_aaaa, 0x0f0f_3333_ff00_cccc, 0xf0f0_cccc_00ff_3333, !0]
    {
        builder.line(ScriptLine::PresetCounters { count }).idle(4).expect_word(MAP_END, 0);
        builder.expect_word(LOW, count as u32).expect_word(HIGH, (count >> 32) as u32);
    }
    let trial = jobs.tiny();
    builder.load(&trial.job).start_frame(&trial).marker(Marker::Started).finish(0);
    builder.read_cycles().marker(Marker::CheckCycles).build("every bit of CYCLES, which a start clears")
}

/// Presets the stall counters after a frame, and again while a frame's last beats are stalled, so that they carry
/// into their high bits.
fn stall_bits(jobs: &mut JobGenerator) -> Sequence {
    let (trial, mut builder) = (jobs.tiny(), SequenceBuilder::new(jobs.design));
    let high_bits = reg::BUS_BUSY.bits(jobs.design) - 32;
    builder.run(&trial);
    for count in [0x5555_5555_5555_5555, 0xaaaa_aaaa_aaaa_aaaa, 0x0f0f_3333_ff00_cccc] {
        builder.line(ScriptLine::PresetCounters { count }).idle(4);
        for register in reg::STALL_COUNTERS {
            let high = (count >> 32) as u32 & ((1 << high_bits) - 1);
            builder.expect(&register, count as u32).expect_word(register.address + 4, high);
        }
    }
    let (wait, top) = (trial.report.cycles + READ_WINDOW, 1 << (high_bits - 1));
    builder.load(&trial.job).line(ScriptLine::Stall { channels: W, clocks: 2 * wait });
    builder.start_frame(&trial).idle(wait);
    builder.line(ScriptLine::PresetCounters { count: (u64::from(top) << 32) - 1 }).finish(0);
    for register in [reg::BUS_BUSY, reg::BUS_BLOCKED] {
        builder.expect_word(register.address + 4, top);
    }
    builder.build("every bit of the stall counters")
}

fn carries(jobs: &mut JobGenerator) -> Sequence {
    let (trial, mut builder) = (jobs.tiny(), SequenceBuilder::new(jobs.design));
    builder.load(&trial.job).start_held(&trial).idle(64);
    for carried in (READ_WINDOW.ilog2()..64).map(|bit| 1u64 << bit).chain([!0 << READ_WINDOW.ilog2()]) {
        builder.line(ScriptLine::PresetCounters { count: carried - 2 }).idle(4).expect_word(MAP_END, 0);
        builder
            .expect_bits(LOW, !(READ_WINDOW as u32 - 1), carried as u32)
            .expect_word(HIGH, (carried >> 32) as u32);
    }
    builder.allow(ALL_RESPONSES).finish(0).build("a carry into each bit of CYCLES")
}

/// The low word carries into the high one between two reads.
fn pairs(jobs: &mut JobGenerator) -> Sequence {
    let (trial, mut builder) = (jobs.tiny(), SequenceBuilder::new(jobs.design));
    builder.load(&trial.job).start_held(&trial).idle(64);
    let near = |builder: &mut SequenceBuilder| {
        _ = builder
            .line(ScriptLine::PresetCounters { count: (6 << 32) - READ_WINDOW })
            .idle(4)
            .expect_word(MAP_END, 0)
    };
    let low_before = |builder: &mut SequenceBuilder| {
        _ = builder.expect_bits(LOW, !(READ_WINDOW as u32 - 1), !0).idle(READ_WINDOW)
    };
    let scenarios: [&dyn Fn(&mut SequenceBuilder); 5] = [
        &|builder| {
            low_before(builder);
            builder.expect_word(HIGH, 5).expect_word(HIGH, 6);
        },
        &|builder| {
            low_before(builder.read_cycles());
            builder.expect_word(HIGH, 5);
        },
        &|builder| {
            low_before(builder);
            builder.expect(&reg::STATUS, 0).expect_word(HIGH, 6);
        },
        &|builder| {
            low_before(builder.expect_word(HIGH, 5));
            builder.expect_word(HIGH, 6);
        },
        &|builder| {
            low_before(builder);
            builder.expect_bits(LOW, 1 << 31, 0).expect_word(HIGH, 6);
        },
    ];
    for scenario in scenarios {
        near(&mut builder);
        scenario(&mut builder);
    }
    builder
        .allow(ALL_RESPONSES)
        .finish(0)
        .cover(Behaviour::CyclesPair)
        .build("the two words of CYCLES, in each order")
}
