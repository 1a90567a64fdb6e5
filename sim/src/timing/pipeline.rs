//! The clocks of a unit's pixels, from submit to the packer.
//!
//! Each event of a pixel happens at the latest of a few earlier events, its own or an earlier pixel's, so no clock is
//! ever stepped through for its own sake.

use fearless_simd::{Level, Simd, dispatch};
use mandelpipe_hdl::{Design, FifoTiming, Timing};

use super::entry::Entry;
use super::fifo::NumberedFifo;
use super::phases::Ticks;
use super::recorder::{PixelClocks, UnitRecorder};
use crate::bursts::BurstShape;
use crate::work::LapRun;

/// Fewer pixels than this are quicker to time one by one.
const SHORTEST_RUN: u32 = 12;
/// The most pixels that are taken into the calculation before they are taken out of it.
const AT_ONCE: usize = 32;

#[derive(Clone)]
pub(super) struct Pipeline {
    level: Level,
    timing: Timing,
    pub points: NumberedFifo,
    pub entry: Entry,
    pub slots: NumberedFifo,
    pub dwells: NumberedFifo,
    /// The next pixel's number, and the earliest clock of each of its events.
    pixel: usize,
    submit_at: u64,
    retire_at: u64,
    pub pack_at: u64,
    /// The clocks before `submit_at` on which submit had no point to offer.
    submit_idle: u64,
    /// Room for [`Pipeline::follow`] to work in.
    ticks: Ticks,
}

/// Where a unit is in a batch.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub pixel: u32,
    /// The run that has that pixel.
    run: usize,
}

/// A pixel in the calculation.
#[derive(Clone, Copy, Default)]
struct Entered {
    at: u64,
    laps: u32,
}

impl Pipeline {
    /// That of a unit with this number and so many pixels.
    pub fn new(design: &Design, timing: Timing, number: u32, pixels: u64) -> Self {
        let fifo = |timing: FifoTiming| NumberedFifo::new(timing, pixels);
        let first_point = u64::from(design.first_point() + number);
        let submit_at = first_point - u64::from(timing.row_gap);
        Self {
            level: Level::new(),
            timing,
            points: fifo(timing.points),
            entry: Entry::new(timing.lap, design.fold(), first_point + u64::from(timing.points.latency)),
            slots: fifo(timing.slots),
            dwells: fifo(timing.dwells),
            pixel: 0,
            submit_at,
            retire_at: 0,
            pack_at: 0,
            submit_idle: submit_at,
            ticks: Ticks::default(),
        }
    }

    pub fn start_burst(&mut self, shape: BurstShape) {
        let gap = if shape.starts_row { self.timing.row_gap.into() } else { 0 };
        (self.submit_at, self.submit_idle) = (self.submit_at + gap, self.submit_idle + gap);
    }

    /// The clocks on which submit had a point, and no room for it.
    pub fn submit_blocked(&self) -> u64 {
        self.submit_at - self.submit_idle - self.pixel as u64
    }

    /// Times a batch's pixels from `place` up to `end`.
    pub fn pass(
        &mut self,
        runs: &[LapRun],
        place: &mut Place,
        end: u32,
        mut recorder: Option<&mut UnitRecorder>,
    ) {
        let (mut entries, mut not_before) = ([Entered::default(); AT_ONCE], 0);
        while place.pixel < end {
            // A pixel's slot must have been left before the pixel is timed.
            let most = AT_ONCE.min(self.timing.slots.depth as usize).min((end - place.pixel) as usize);
            let entries = &mut entries[..most];
            if let Some(recorder) = recorder.as_deref_mut() {
                // It hears of every pixel, so they are all timed one by one.
                self.enter(runs, place, &mut entries[..1], u32::MAX, Some(recorder));
                self.leave(&entries[..1], Some(recorder));
                continue;
            }
            place.run += usize::from(runs[place.run].end == place.pixel);
            let (LapRun { laps, end: run_end }, pixel) = (runs[place.run], place.pixel);
            let alike = run_end.min(end) - pixel;
            let is_promising = |&slack: &u64| {
                self.may_follow(laps, alike) || (alike >= SHORTEST_RUN && slack >= AT_ONCE as u64)
            };
            if let Some(slack) = self.slack(laps).filter(is_promising).filter(|_| pixel >= not_before) {
                let count =
                    dispatch!(self.level, simd => self.follow(simd, laps, alike as usize, slack)) as u32;
                place.pixel += count;
                not_before = if count < SHORTEST_RUN { pixel + AT_ONCE as u32 } else { 0 };
            } else {
                let count = self.enter_unrecorded(runs, place, entries, not_before);
                self.leave_unrecorded(&entries[..count]);
            }
        }
    }

    // These are functions of their own so that each loop keeps its clocks in registers.
    #[inline(never)]
    fn enter_unrecorded(
        &mut self,
        runs: &[LapRun],
        place: &mut Place,
        entries: &mut [Entered],
        not_before: u32,
    ) -> usize {
        self.enter(runs, place, entries, not_before, None)
    }

    #[inline(never)]
    fn leave_unrecorded(&mut self, entries: &[Entered]) {
        self.leave(entries, None);
    }

    /// Takes pixels one by one from submit into the calculation, and returns how many. It stops early where some
    /// [may follow](Self::may_follow) one from `not_before` on.
    #[inline(always)]
    fn enter(
        &mut self,
        runs: &[LapRun],
        place: &mut Place,
        entries: &mut [Entered],
        not_before: u32,
        mut recorder: Option<&mut UnitRecorder>,
    ) -> usize {
        for (n, entry) in entries.iter_mut().enumerate() {
            place.run += usize::from(runs[place.run].end == place.pixel);
            place.pixel += 1;
            let (pixel, LapRun { laps, end }) = (self.pixel + n, runs[place.run]);
            let (offered, submitted) = (self.submit_at, self.submit_at.max(self.points.room_at(pixel)));
            self.submit_at = submitted + 1;

            let arrived = submitted + self.points.latency;
            let at = self.entry.await_turn(laps, arrived, self.slots.room_at(pixel));
            if let Some(recorder) = &mut recorder {
                recorder.entering(&self.entry, offered..submitted, arrived);
            }
            self.entry.admit(laps);
            self.points.pass(pixel, submitted, at);
            *entry = Entered { at, laps };
            if self.may_follow(laps, end - place.pixel) && place.pixel >= not_before {
                return n + 1;
            }
        }
        entries.len()
    }

    /// Takes those pixels on through the reorder buffer to the packer.
    #[inline(always)]
    fn leave(&mut self, entries: &[Entered], mut recorder: Option<&mut UnitRecorder>) {
        let retry = u64::from(Timing::RETRY);
        for &Entered { at: entered, laps } in entries {
            let first_try = self.retire_at.max(entered + self.slots.latency);
            let possible = self.finished_at(entered, laps).max(self.dwells.room_at(self.pixel));
            let retired = if possible > first_try {
                first_try + (possible - first_try).div_ceil(retry) * retry
            } else {
                first_try
            };
            self.slots.pass(self.pixel, entered, retired);

            let packed = self.pack_at.max(retired + self.dwells.latency);
            self.dwells.pass(self.pixel, retired, packed);
            (self.pixel, self.retire_at, self.pack_at) = (self.pixel + 1, retired + 1, packed + 1);
            if let Some(recorder) = &mut recorder {
                recorder.left(PixelClocks { entered, retired, packed });
            }
        }
    }

    /// Whether so many like pixels seem able to enter back to back.
    #[inline(always)]
    fn may_follow(&self, laps: u32, pixels: u32) -> bool {
        (laps == 0 || self.entry.has_free_clocks(SHORTEST_RUN))
            && pixels >= SHORTEST_RUN
            && self.entry.is_unfolded()
    }

    /// If the next pixel is there to enter now, and would with these laps retire straight after the last one: the
    /// clocks that it has to spare for that.
    #[inline(always)]
    fn slack(&self, laps: u32) -> Option<u64> {
        let now = self.entry.now();
        let is_there = self.submit_at + self.points.latency <= now && self.entry.is_unfolded();
        self.retire_at.checked_sub(self.finished_at(now, laps)).filter(|_| is_there)
    }

    /// A pixel of no laps can leave no sooner than one that took a lap.
    #[inline(always)]
    fn finished_at(&self, entered: u64, laps: u32) -> u64 {
        entered + u64::from(laps.max(1)) * u64::from(self.timing.lap) + u64::from(self.timing.retire)
    }

    /// Moves on by up to `most` pixels with these laps, for as long as each enters on the next clock whose phase is free,
    /// and retires and is packed straight after the one before. Returns how many there were.
    ///
    /// A FIFO is popped at most once a clock, so it has no more room for a later one of them than for an earlier one:
    /// if the last need not wait, none of them does. Within a row, submit always keeps up with the entry.
    #[inline(always)]
    fn follow<S: Simd>(&mut self, simd: S, laps: u32, mut most: usize, slack: u64) -> usize {
        let Self { pixel, submit_at: offered, retire_at: retired, pack_at: packed, .. } = *self;
        let (now, was_full) = (self.entry.now(), self.points.has_been_full());
        let waits = |others: usize| {
            let later = others as u64;
            self.slots.later_room_at(pixel, others, retired) > now + later
                || self.dwells.later_room_at(pixel, others, packed) > retired + later
                // Submit may wait, but the first time that it does so sets the pipe's peak.
                || (!was_full && self.points.later_room_at(pixel, others, now) > offered + later)
        };
        while waits(most - 1) {
            most /= 2;
            if most < SHORTEST_RUN as usize {
                return 0;
            }
        }
        // The peaks are taken at the last pixel. That is where they are if all enter back to back, and otherwise there
        // must be no new one.
        let keeps_peaks =
            was_full && self.slots.later_within_peak_at(pixel, most - 1, retired) < now + most as u64;
        let start =
            self.entry.admit_many(simd, laps, most, if keeps_peaks { slack } else { 0 }, &mut self.ticks);
        let (count, mut clocks) = (self.ticks.count, self.ticks.backwards().map(|tick| start + tick));
        let Some(entered) = clocks.next() else { return 0 };

        let (last, later) = (pixel + count - 1, count as u64 - 1);
        self.points.pop_before(last, clocks);
        let submitted = self.points.room_at(last).max(offered + later);
        self.points.pass(last, submitted, entered);
        self.slots.pass_back_to_back(pixel, count, entered, retired);
        self.dwells.pass_back_to_back(pixel, count, retired + later, packed);
        (self.pixel, self.submit_at) = (last + 1, submitted + 1);
        (self.retire_at, self.pack_at) = (retired + later + 1, packed + later + 1);
        count
    }
}
