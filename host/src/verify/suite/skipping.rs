//! Frames for the short cuts: each must be taken where it may be, and nowhere else.
//!
//! A missed short cut changes no dwell. These frames therefore have a max_iter so high that a missed one looks like a
//! hang. With 8-bit dwells that is not possible, and only the cycle count shows it.

use mandelpipe_hdl::registers::{ABORT, ABORTED};
use mandelpipe_hdl::{Encoding, Interior, JobNumber, Timing};

use super::jobs::JobGenerator;
use crate::Format;
use crate::scene::wrapped;
use crate::verify::coverage::Behaviour;
use crate::verify::sequence::{ALL_RESPONSES, Completeness, Sequence, SequenceBuilder};

const CELL: f64 = 1.0 / (1 << Interior::CELL_BITS) as f64;
/// The height of a row of the table.
const ROW: f64 = 1.0 / (1 << Interior::TABLE_ROW_BITS) as f64;
const HANG_ITERATIONS: u32 = 1 << 14;
/// Enough iterations for nearly every point that lies one cell outside the set to escape.
const ESCAPE_ITERATIONS: u32 = 200;

/// Julia constants whose orbits soon fall into a cycle of 1, 2, 3 and 4 steps, and the width of a view in it.
const ATTRACTING: [([f64; 2], f64); 4] =
    [([-0.1, 0.15], 0.5), ([-1.0, 0.02], 0.2), ([-0.123, 0.745], 0.1), ([0.282, 0.530], 0.05)];

pub(super) fn sequences(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let (skip, mut sequences) = (jobs.design.skip(), Vec::new());
    if skip.repeats() {
        sequences.extend([cycles(jobs), near_misses(jobs)].concat());
    }
    if skip.interior() {
        sequences.extend([spans(jobs), borders(jobs), look_alikes(jobs)].concat());
        sequences.push(after_unfinished_pixels(jobs));
    }
    sequences
}

fn cycles(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let frame = |(constant, span): ([f64; 2], f64)| {
        let mut job = jobs.over(
            [16, jobs.design.units()],
            [-span / 2.0, -span / 2.0, span / 2.0, span / 2.0],
            HANG_ITERATIONS,
        );
        jobs.set_constant(&mut job, constant);
        let title = format!("orbits that repeat, in the Julia set of {},{}", constant[0], constant[1]);
        Some(jobs.frame(title, job)?.covering([Behaviour::Repeats.into()]))
    };
    ATTRACTING.into_iter().filter_map(frame).collect()
}

/// Orbits that start within a few last bits of a fixed point, and leave it so slowly that a lap changes only
/// their last bits, or only one of their two parts.
fn near_misses(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let design = jobs.design;
    let (last_bit, bits) = match Encoding::of(design.format()) {
        Encoding::Single => (0.5f64.powi(24), 24),
        Encoding::Double => (0.5f64.powi(53), 53),
        Encoding::Fixed(fraction) | Encoding::Wide(fraction) => {
            (0.5f64.powi(fraction.bits() as i32), fraction.bits())
        }
    };
    // The distance from the fixed point z grows by 2·z a step, and this makes it half as much again in a lap.
    let size = 1.5f64.powf(1.0 / f64::from(design.unroll())) / 2.0;
    let frame = |twelfths: u32| {
        let (sine, cosine) = (f64::from(twelfths) * std::f64::consts::TAU / 12.0).sin_cos();
        let [re, im] = [cosine, sine].map(|part| (size * part * 4096.0).round() / 4096.0);
        let mut job = jobs.over([16, 16], [0.0; 4], 3 * bits * design.unroll());
        let constant = [re - (re * re - im * im), im - 2.0 * re * im];
        for (axis, part) in [re, im].into_iter().enumerate() {
            let (anchor, step, julia) =
                (JobNumber::Anchor(axis), JobNumber::Step(axis), JobNumber::Julia(axis));
            let first = match design.format() {
                // An f64 can't hold this sum in the finer formats.
                Format::Fixed(_) => wrapped(
                    &(jobs.exact(anchor, part) + jobs.exact(step, -8.0 * last_bit)).into(),
                    jobs.bits(anchor),
                ),
                _ => jobs.exact(anchor, part - 8.0 * last_bit),
            };
            job[anchor] = first;
            job[step] = jobs.exact(step, last_bit);
            job[julia] = jobs.exact(julia, constant[axis]);
        }
        jobs.frame(format!("orbits that creep away from {re},{im}"), job)
    };
    (0..12).filter_map(frame).collect()
}

/// Each span of each row of the table, above the real axis or below it in turn.
fn spans(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let interior = Interior::of(jobs.design.format());
    let rows = (0..).map(|row: i32| if row % 2 == 0 { row } else { !row }).zip(interior.rows());
    let spans = rows.flat_map(|(row, spans)| spans.clone().map(|span| (row, span)));
    let frame = |(row, span): (i32, std::ops::Range<i32>)| {
        let [first, last] = [span.start, span.end - 1].map(|cell| (f64::from(cell) + 0.5) * CELL);
        let im = (f64::from(row) + 0.5) * ROW;
        let job = jobs.over([2, jobs.design.units()], [first, im, 2.0 * last - first, im], HANG_ITERATIONS);
        let title = format!("the ends of the proved cells {span:?} in row {row}");
        Some(jobs.frame(title, job)?.covering([Behaviour::Interior.into()]))
    };
    spans.filter(|(_, span)| !span.is_empty()).filter_map(frame).collect()
}

/// A grid as fine as the table's rows around the set, so that a span which is too long meets one that escapes.
fn borders(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let (rows, all_rows) = (jobs.design.units().max(4), 2 << Interior::TABLE_ROW_BITS);
    let frame = |first: u32| {
        let im = |row: u32| (f64::from(row) + 0.5) * ROW - 1.0;
        let corners = [-2.0 + ROW / 2.0, im(first), 1.0 + ROW / 2.0, im(first + rows)];
        let job = jobs.over([3 << Interior::TABLE_ROW_BITS, rows], corners, ESCAPE_ITERATIONS);
        jobs.frame(format!("{rows} rows of the table from im {}", im(first)), job)
    };
    (0..all_rows).step_by(rows as usize).filter_map(frame).collect()
}

/// A proved pixel never writes its slot of the reorder buffer, so this leaves unfinished pixels in the slots first.
fn after_unfinished_pixels(jobs: &mut JobGenerator) -> Sequence {
    let (design, corners) = (jobs.design, [-0.1, 0.1, 0.1, 0.2]);
    let proved = jobs.over([8, design.units()], corners, 8 * design.unroll());
    let mut slow = proved.clone();
    jobs.set_constant(&mut slow, [0.25, 0.0]);
    let ([slow, proved], mut builder) =
        ([slow, proved].map(|job| jobs.trial(job)), SequenceBuilder::new(design));
    let first_laps = u64::from(design.first_point() + design.units() + 2 * Timing::of(design).lap);
    builder.load(&slow.job).allow(0).expect_frame(&slow, Completeness::Any).start().idle(first_laps);
    builder.write(&ABORT, 1).allow(ALL_RESPONSES).finish(ABORTED.mask()).run(&proved);
    builder.build("proved pixels in the slots of an aborted frame")
}

/// Points that escape, although the bits that index the table match those of a proved cell.
fn look_alikes(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let size = [8, 2 * jobs.design.units()];
    let [left, top, right, bottom] = [-0.4, 0.1, 0.2, 0.4];
    let mut views = Vec::new();
    for by in [-4.0, -2.0, -1.0, 1.0, 2.0, 4.0, 6.0] {
        views.extend([[left + by, top, right + by, bottom], [left, top + by, right, bottom + by]]);
    }
    if !matches!(Encoding::of(jobs.design.format()), Encoding::Fixed(_) | Encoding::Wide(_)) {
        for times in [256.0, 65_536.0] {
            views.extend([
                [left * times, top, right * times, bottom],
                [left, top * times, right, bottom * times],
            ]);
        }
    }
    let mut frames: Vec<_> =
        views.into_iter().map(|view| (format!("the view {view:?}"), jobs.over(size, view, 20))).collect();
    let mut julia = jobs.over(size, [left, top, right, bottom], 20);
    jobs.set_constant(&mut julia, [1.0, 0.5]);
    frames.push(("a Julia set over proved cells".into(), julia));
    if matches!(Encoding::of(jobs.design.format()), Encoding::Fixed(_) | Encoding::Wide(_)) {
        let mut low = jobs.over(size, [-1.2, -0.05, -0.9, 0.05], 20);
        jobs.set_limit(&mut low, 1.0, true);
        frames.push(("a limit that proved orbits pass".into(), low));
    }
    frames.into_iter().filter_map(|(title, job)| jobs.frame(title, job)).collect()
}
