//! Frames with boundary sizes and addresses.

use rand::Rng;

use super::jobs::JobGenerator;
use crate::verify::coverage::largest_sides;
use crate::verify::sequence::Sequence;
use crate::{Format, Job, Layout};

/// The largest power of two that `corners` uses as a side. `wide` and `high` go on from there.
const SHORT_SIDE: u32 = 1 << 8;

fn sized(jobs: &mut JobGenerator, size: [u32; 2]) -> Option<Sequence> {
    let job = jobs.plain(size);
    jobs.frame(format!("{}x{} pixels", job.width, job.height), job)
}

/// Each power of two and the number after it, so that a counter has a single bit set before or after it is
/// decremented.
fn near_powers(bits: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
    bits.flat_map(|bit| [1 << bit, (1 << bit) + 1])
}

/// Small frames with sizes around a beat, a burst and the number of units, and with max_iter around whole laps.
pub(super) fn corners(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let (design, mut sequences) = (jobs.design, Vec::new());
    let (lanes, units, unroll) = (design.dwells_per_beat(), design.units(), design.unroll());
    let burst = lanes * design.burst_beats();
    let around = |n: u32| [n - 1, n, n + 1].into_iter().filter(|&n| n > 0);
    let widths = (1..=lanes + 1).chain([2 * lanes, burst, 2 * burst].into_iter().flat_map(around));
    let heights = (1..=units.min(8)).chain([units, 2 * units, 3 * units].into_iter().flat_map(around));
    let short = || near_powers(2..=SHORT_SIDE.ilog2());
    sequences.extend(heights.chain(short()).map(|height| sized(jobs, [1 + (height + 2) % 3, height])));
    sequences.extend(widths.chain(short()).map(|width| sized(jobs, [width, units + 1])));

    // Some pixels are inside, and others escape after every number of steps up to a few laps.
    let by_laps = [unroll, 2 * unroll, 3 * unroll].into_iter().flat_map(around);
    for max_iter in (0..8).chain(by_laps).filter(|&max_iter| max_iter <= design.max_iter_limit()) {
        let job = jobs.over([(4 * lanes).clamp(24, 160), units], [0.0, 0.0, 2.2, 0.01], max_iter);
        sequences.push(jobs.frame(format!("max_iter {max_iter}"), job));
    }
    // These all escape soon, so any max_iter is quick.
    let most = design.max_iter_limit();
    for max_iter in (0..=most.ilog2()).map(|bit| 1 << bit).chain([most - 1, most]) {
        let job = jobs.over([12, units], [0.28, 0.0, 1.0, 0.001], max_iter);
        sequences.push(jobs.frame(format!("max_iter {max_iter}, which no pixel needs"), job));
    }
    sequences.extend(extremes(jobs));
    sequences.push(returning(jobs));
    sequences.into_iter().flatten().collect()
}

/// Pixels right on the radius, and as far out as the format goes.
fn extremes(jobs: &mut JobGenerator) -> Vec<Option<Sequence>> {
    let is_fixed = matches!(jobs.design.format(), Format::Fixed(_));
    let (reach, largest_radius) = if is_fixed { (8.0, 4.0) } else { (65_536.0, 65_536.0) };
    let mut sequences = Vec::new();
    for (half, radius) in [(2.0, 2.0), (largest_radius, largest_radius), (reach, largest_radius)] {
        for (constant, is_inclusive) in [
            (None, true),
            (None, false),
            (Some([-reach, 0.875 * reach]), true),
            (Some([0.875 * reach, -reach]), true),
        ] {
            let mut job = jobs.over([8, 8], [-half, -half, half, half], 6);
            jobs.set_limit(&mut job, radius * radius, is_inclusive);
            constant.into_iter().for_each(|c| jobs.set_constant(&mut job, c));
            let test = if is_inclusive { "on or within" } else { "within" };
            sequences
                .push(jobs.frame(format!("pixels up to {half} from 0, and inside {test} {radius}"), job));
        }
    }
    sequences
}

/// Only a pixel's first escape counts. These orbits wander along the real axis from -1.9 to 1.71, so each that leaves a
/// radius of 1.8 is back inside a step later.
fn returning(jobs: &mut JobGenerator) -> Option<Sequence> {
    let mut job = jobs.over([48, jobs.design.units().min(8)], [-1.7, 0.0, 1.7, 0.0], 24);
    jobs.set_constant(&mut job, [-1.9, 0.0]);
    jobs.set_limit(&mut job, 1.8 * 1.8, true);
    jobs.frame("orbits that escape and come back".into(), job)
}

/// Long rows, which test the column counters.
pub(super) fn wide(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let widest = largest_sides(jobs.design)[0];
    let widths =
        (SHORT_SIDE.ilog2() + 1..widest.ilog2()).map(|bit| (1 << bit) + 1).chain([widest - 1, widest]);
    widths.filter_map(|width| sized(jobs, [width, jobs.design.units().min(8)])).collect()
}

/// Long columns, which test the row counters.
pub(super) fn high(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let highest = largest_sides(jobs.design)[1];
    let heights = (SHORT_SIDE.ilog2() + 1..highest.ilog2()).map(|bit| 1 << bit).chain([highest - 1, highest]);
    heights.filter_map(|height| sized(jobs, [1, height])).collect()
}

/// Small frames that set each bit of an address, and carry into each.
pub(super) fn addresses(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let (design, mut sequences) = (jobs.design, Vec::new());
    let (beat, rows, top) =
        (design.bus_bytes(), 2 * design.units() + 1, u64::MAX >> (64 - design.addr_bits()));
    let mut add = |jobs: &mut JobGenerator, beats: u32, rows: u32, place: &dyn Fn(&Job) -> Layout| {
        let mut job = jobs.plain([beats * design.dwells_per_beat() - 1, rows]);
        job.layout = place(&job);
        let Layout { base, stride } = job.layout;
        sequences.extend(jobs.frame(
            format!("{}x{} pixels at BASE {base:#x} with STRIDE {stride:#x}", job.width, job.height),
            job,
        ));
    };
    let size =
        |job: &Job, stride: u32| u64::from(job.height - 1) * u64::from(stride) + u64::from(job.layout.stride);
    for bit in beat.ilog2()..design.addr_bits() {
        // The carry happens in mid-row, and each bit puts it in another unit's row.
        let before = |job: &Job| u64::from(job.layout.stride * (bit % job.height) + beat);
        add(jobs, 2, rows, &|job| Layout { base: (1u64 << bit).saturating_sub(before(job)), ..job.layout });
        add(jobs, 1, rows, &|job| Layout { base: 1 << bit, ..job.layout });
        if bit < 32 {
            add(jobs, 1, rows.min(1 << (design.addr_bits() - bit).min(16)), &|_| Layout {
                base: 0,
                stride: 1 << bit,
            });
        }
    }
    for beats in (1..=design.burst_beats() + 1).filter(|beats| *beats < 6 || beats + 2 > design.burst_beats())
    {
        let base = u64::from(8192 - beats * beat);
        add(jobs, 2 * design.burst_beats() + 1, design.units(), &|job| Layout {
            base,
            stride: job.layout.stride.next_multiple_of(4096),
        });
    }
    add(jobs, 3, rows, &|job| Layout { base: top - (size(job, job.layout.stride) - 1), ..job.layout });
    for _ in 0..24 {
        let (wide, far): (u64, u64) = jobs.random.r#gen();
        add(jobs, 3, rows, &|job| {
            let room = (top / u64::from(job.height)).min(u32::MAX.into());
            let stride = ((wide % room) as u32).max(job.layout.stride) / beat * beat;
            Layout {
                base: far % (top - (size(job, stride) - 1)).max(1) / u64::from(beat) * u64::from(beat),
                stride,
            }
        });
    }
    sequences
}
