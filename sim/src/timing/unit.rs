//! One unit's clocks, worked out a pixel at a time.
//!
//! Each event of a pixel happens at the latest of a few earlier events, its own or an earlier
//! pixel's, so no clock is ever stepped through for its own sake.

use mandelpipe_hdl::{Design, FifoTiming, Job, Laps, Timing};

use super::entry::Entry;
use super::fifo::FifoModel;
use super::recorder::{PixelClocks, UnitRecorder};
use super::timeline::Timeline;
use crate::bursts::{BurstShape, Bursts};
use crate::outcome::PixelOutcome;
use crate::{Activity, Profile, UnitProfile, UnitReport};

/// A burst that is wholly buffered.
#[derive(Clone, Copy)]
pub(super) struct Burst {
    /// The first clock on which the next node up the arbiter's tree can see it.
    pub ready_at: u64,
    pub shape: BurstShape,
    pub unit: usize,
    /// In a stream: the next burst comes from another child of that node.
    pub ends_turn: bool,
}

/// A pixel's path from submit to the packer.
struct Pipeline {
    timing: Timing,
    laps: Laps,
    unroll: u32,
    max_iter: u32,
    points: FifoModel,
    entry: Entry,
    slots: FifoModel,
    dwells: FifoModel,
    /// The earliest clock of each event of the next pixel.
    submit_at: u64,
    retire_at: u64,
    pack_at: u64,
    submit_blocked: u64,
    iterations: u64,
    /// The iterations that short cuts saved.
    skipped: u64,
}

impl Pipeline {
    #[inline(always)]
    fn pass(&mut self, outcome: PixelOutcome, mut recorder: Option<&mut UnitRecorder>) {
        let (offered, submitted) = (self.submit_at, self.submit_at.max(self.points.room_at()));
        self.submit_blocked += submitted - offered;
        self.submit_at = submitted + 1;

        let laps = outcome.laps(self.laps);
        self.iterations += u64::from(outcome.dwell(self.max_iter));
        if outcome.is_skipped() {
            self.skipped += u64::from(self.max_iter.saturating_sub(laps * self.unroll));
        }
        let arrived = self.points.push_tracking_peak(submitted);
        self.entry.await_turn(arrived, self.slots.room_at());
        if let Some(recorder) = &mut recorder {
            recorder.entering(&self.entry, arrived);
        }
        let entered = self.entry.admit(laps);
        self.points.pop(entered);

        let first_try = self.retire_at.max(self.slots.push_tracking_peak(entered));
        let finished = entered + u64::from(laps) * u64::from(self.timing.lap) + u64::from(self.timing.retire);
        let possible = finished.max(self.dwells.room_at());
        let retired = match possible.checked_sub(first_try) {
            Some(wait @ 1..) => first_try + wait.next_multiple_of(self.timing.retry.into()),
            _ => first_try,
        };
        self.slots.pop(retired);
        self.retire_at = retired + 1;

        let packed = self.pack_at.max(self.dwells.push_tracking_peak(retired));
        self.dwells.pop(packed);
        self.pack_at = packed + 1;
        if let Some(recorder) = recorder {
            recorder.pixel(PixelClocks { offered, submitted, entered, retired, packed });
        }
    }
}

pub(super) struct Unit<'a, T> {
    lanes: u32,
    number: usize,
    trace: T,
    batch: Vec<PixelOutcome>,
    used: usize,
    shapes: Bursts<'a>,
    pixels: u64,
    pipeline: Pipeline,
    beats: FifoModel,
    pub bursts: FifoModel,
    writeback_blocked: u64,
    timeline: Timeline,
    recorder: Option<UnitRecorder>,
}

impl<'a, T: Iterator<Item = Vec<PixelOutcome>>> Unit<'a, T> {
    /// `trace` gives the outcomes of the unit's rows in order, in batches of any size.
    pub fn new(design: &'a Design, job: &Job, timing: Timing, number: u32, trace: T) -> Self {
        let pixels = design.rows_of(number, job.height).len() as u64 * u64::from(job.width);
        let fifo = |timing: FifoTiming| FifoModel::new(timing, pixels);
        let first_point = u64::from(design.first_point() + number);
        let pipeline = Pipeline {
            timing,
            laps: Laps::new(design, job.max_iter),
            unroll: design.unroll(),
            max_iter: job.max_iter,
            points: fifo(timing.pipe),
            entry: Entry::new(timing.lap, design.fold(), first_point + u64::from(timing.pipe.latency)),
            slots: fifo(timing.slots),
            dwells: fifo(timing.pipe),
            submit_at: first_point - u64::from(timing.row_gap),
            retire_at: 0,
            pack_at: 0,
            submit_blocked: 0,
            iterations: 0,
            skipped: 0,
        };
        Self {
            lanes: design.dwells_per_beat(),
            number: number as usize,
            trace,
            batch: Vec::new(),
            used: 0,
            shapes: Bursts::new(design, number, job.layout, job.width, job.height),
            pixels,
            pipeline,
            beats: fifo(timing.beats),
            bursts: fifo(timing.bursts),
            writeback_blocked: 0,
            timeline: Timeline::new(timing.lap),
            recorder: None,
        }
    }

    pub fn recording(self, recorder: Option<UnitRecorder>) -> Self {
        Self { recorder, ..self }
    }

    /// Its oldest beat leaves on this clock.
    #[inline(always)]
    pub fn release_beat(&mut self, at: u64) {
        self.beats.pop(at);
        if let Some(recorder) = &mut self.recorder {
            recorder.beats.step(at, -1);
        }
    }

    /// Runs until another burst is buffered. All earlier ones must have been popped.
    pub fn next_burst(&mut self) -> Option<Burst> {
        let shape = self.shapes.next()?;
        if shape.starts_row {
            self.pipeline.submit_at += u64::from(self.pipeline.timing.row_gap);
        }
        for beat in 0..shape.beats {
            self.pass(self.lanes.min(shape.pixels - beat * self.lanes) as usize);
            // The next dwell can be packed on the clock on which the beat leaves the packer.
            let pushed = self.pipeline.pack_at.max(self.beats.room_at()).max(self.bursts.room_at());
            self.beats.push(pushed);
            self.writeback_blocked += pushed - self.pipeline.pack_at;
            if let Some(recorder) = &mut self.recorder {
                recorder.beat(self.pipeline.pack_at..pushed);
            }
            self.pipeline.pack_at = pushed;
        }
        self.timeline.watch(&self.pipeline.entry);
        let ready_at = self.bursts.push(self.pipeline.pack_at);
        Some(Burst { ready_at, shape, unit: self.number, ends_turn: shape.ends_row })
    }

    fn pass(&mut self, mut pixels: usize) {
        while pixels > 0 {
            if self.used == self.batch.len() {
                self.batch = self.trace.next().expect("the trace covers the unit's rows");
                self.used = 0;
            }
            let run = &self.batch[self.used..self.batch.len().min(self.used + pixels)];
            // Two loops, so that the usual one has no trace of the recorder.
            match &mut self.recorder {
                None => run.iter().for_each(|&outcome| self.pipeline.pass(outcome, None)),
                Some(recorder) => run.iter().for_each(|&outcome| self.pipeline.pass(outcome, Some(recorder))),
            }
            self.used += run.len();
            pixels -= run.len();
        }
    }

    pub fn iterations(&self) -> u64 {
        self.pipeline.iterations
    }

    pub fn steps(&self) -> u64 {
        self.pipeline.iterations - self.pipeline.skipped
    }

    pub fn profile(self, profile: &Profile) -> Option<UnitProfile> {
        Some(self.recorder?.finish(&self.pipeline.entry, profile))
    }

    pub fn report(&self, cycles: u64) -> UnitReport {
        let pipeline = &self.pipeline;
        UnitReport {
            submit: Activity::new(cycles, self.pixels, pipeline.submit_blocked),
            calculate: pipeline.entry.activity(cycles),
            writeback: Activity::new(cycles, self.pixels, self.writeback_blocked),
            points_peak: pipeline.points.peak(),
            reorder_peak: pipeline.slots.peak(),
            dwells_peak: pipeline.dwells.peak(),
            finished_at: pipeline.pack_at,
            timeline: self.timeline.finish(&pipeline.entry, pipeline.pack_at, cycles),
        }
    }
}
