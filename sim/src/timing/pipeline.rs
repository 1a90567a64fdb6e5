//! The clocks of a unit's pixels, from submit to the packer.
//!
//! Each event of a pixel happens at the latest of a few earlier events, its own or an earlier pixel's, so no clock is
//! ever stepped through for its own sake.

use mandelpipe_hdl::{Design, FifoTiming, Timing};

use super::entry::Entry;
use super::fifo::FifoModel;
use super::recorder::{PixelClocks, UnitRecorder};

/// Fewer pixels than this are quicker to time one by one.
const SHORTEST_RUN: usize = 4;

pub(super) struct Pipeline {
    timing: Timing,
    pub points: FifoModel,
    pub entry: Entry,
    pub slots: FifoModel,
    pub dwells: FifoModel,
    /// The earliest clock of each event of the next pixel.
    submit_at: u64,
    retire_at: u64,
    pub pack_at: u64,
    pub submit_blocked: u64,
}

impl Pipeline {
    /// That of a unit with this number and so many pixels.
    pub fn new(design: &Design, timing: Timing, number: u32, pixels: u64) -> Self {
        let fifo = |timing: FifoTiming| FifoModel::new(timing, pixels);
        let first_point = u64::from(design.first_point() + number);
        Self {
            timing,
            points: fifo(timing.pipe),
            entry: Entry::new(timing.lap, design.fold(), first_point + u64::from(timing.pipe.latency)),
            slots: fifo(timing.slots),
            dwells: fifo(timing.pipe),
            submit_at: first_point - u64::from(timing.row_gap),
            retire_at: 0,
            pack_at: 0,
            submit_blocked: 0,
        }
    }

    pub fn start_row(&mut self) {
        self.submit_at += u64::from(self.timing.row_gap);
    }

    /// Times pixels that all take the same laps.
    #[inline(always)]
    pub fn pass_run(&mut self, laps: u32, mut pixels: usize) {
        while pixels > 0 {
            self.pass(laps, None);
            pixels -= 1;
            if pixels >= SHORTEST_RUN {
                pixels -= self.follow(laps, pixels);
            }
        }
    }

    /// Times one pixel.
    #[inline(always)]
    pub fn pass(&mut self, laps: u32, mut recorder: Option<&mut UnitRecorder>) {
        let (offered, submitted) = (self.submit_at, self.submit_at.max(self.points.room_at()));
        self.submit_blocked += submitted - offered;
        self.submit_at = submitted + 1;

        let arrived = self.points.push_tracking_peak(submitted);
        self.entry.await_turn(arrived, self.slots.room_at());
        if let Some(recorder) = &mut recorder {
            recorder.entering(&self.entry, arrived);
        }
        let entered = self.entry.admit(laps);
        self.points.pop(entered);

        let first_try = self.retire_at.max(self.slots.push_tracking_peak(entered));
        let finished = entered + u64::from(laps) * u64::from(self.timing.lap) + u64::from(self.timing.retire);
        let wait = finished.max(self.dwells.room_at()).saturating_sub(first_try);
        let retired = first_try + wait.div_ceil(Timing::RETRY.into()) * u64::from(Timing::RETRY);
        self.slots.pop(retired);
        self.retire_at = retired + 1;

        let packed = self.pack_at.max(self.dwells.push_tracking_peak(retired));
        self.dwells.pop(packed);
        self.pack_at = packed + 1;
        if let Some(recorder) = recorder {
            recorder.pixel(PixelClocks { offered, submitted, entered, retired, packed });
        }
    }

    /// Moves on by up to `most` pixels that enter, retire and are packed back to back behind the last one, which took
    /// the same laps. Returns how many there were.
    ///
    /// A FIFO is popped at most once a clock, so it has no more room for a later one of them than for an earlier one.
    /// If the last need not wait, then none of them does.
    #[inline(always)]
    fn follow(&mut self, laps: u32, most: usize) -> usize {
        let mut count = self.entry.free_clocks(most);
        while count >= SHORTEST_RUN {
            let (others, later) = (count - 1, count as u64 - 1);
            let [offered, entered, retired] = [self.submit_at, self.entry.now(), self.retire_at];
            let submitted = self.points.room_after(others, entered).max(offered + later);
            let waits = submitted + u64::from(self.timing.pipe.latency) > entered + later
                || self.slots.room_after(others, retired) > entered + later
                || self.dwells.room_after(others, self.pack_at) > retired + later;
            // Submit may wait, but the first time that it does so sets the pipe's peak.
            if waits || (submitted > offered + later && !self.points.has_been_full()) {
                count /= 2;
                continue;
            }
            self.points.pass_back_to_back(count, submitted, entered);
            self.entry.admit_back_to_back(laps, count);
            self.slots.pass_back_to_back(count, entered + later, retired);
            self.dwells.pass_back_to_back(count, retired + later, self.pack_at);
            self.submit_blocked += submitted - (offered + later);
            (self.submit_at, self.retire_at) = (submitted + 1, retired + later + 1);
            self.pack_at += later + 1;
            return count;
        }
        0
    }
}
