//! One unit's clocks, worked out a burst at a time.

use fearless_simd::{Level, dispatch};
use mandelpipe_hdl::{Design, Job, Timing};

use super::fifo::FifoModel;
use super::pipeline::Pipeline;
use super::recorder::UnitRecorder;
use super::timeline::Timeline;
use crate::bursts::{BurstShape, Bursts};
use crate::work::{LapRun, Work};
use crate::{Activity, Profile, UnitProfile, UnitReport};

/// Gives the work of a unit's next rows each time that it is called, in batches of any size.
pub(crate) type UnitTrace<'a> = Box<dyn FnMut() -> Work + 'a>;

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

pub(super) struct Unit<'a> {
    level: Level,
    lanes: u32,
    number: usize,
    trace: UnitTrace<'a>,
    /// What is left of the run that it is in, and the batch's later ones.
    run: LapRun,
    runs: std::vec::IntoIter<LapRun>,
    shapes: Bursts<'a>,
    pixels: u64,
    pub iterations: u64,
    pub steps: u64,
    pipeline: Pipeline,
    beats: FifoModel,
    pub bursts: FifoModel,
    writeback_blocked: u64,
    timeline: Timeline,
    recorder: Option<UnitRecorder>,
}

impl<'a> Unit<'a> {
    pub fn new(design: &'a Design, job: &Job, timing: Timing, number: u32, trace: UnitTrace<'a>) -> Self {
        let pixels = design.rows_of(number, job.height).len() as u64 * u64::from(job.width);
        Self {
            level: Level::new(),
            lanes: design.dwells_per_beat(),
            number: number as usize,
            trace,
            run: LapRun::default(),
            runs: Default::default(),
            shapes: Bursts::new(design, number, job.layout, job.width, job.height),
            pixels,
            iterations: 0,
            steps: 0,
            pipeline: Pipeline::new(design, timing, number, pixels),
            beats: FifoModel::new(timing.beats, pixels),
            bursts: FifoModel::new(timing.bursts, pixels),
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
            self.pipeline.start_row();
        }
        dispatch!(self.level, _simd => self.fill(shape));
        self.timeline.watch(&self.pipeline.entry);
        let ready_at = self.bursts.push(self.pipeline.pack_at);
        Some(Burst { ready_at, shape, unit: self.number, ends_turn: shape.ends_row })
    }

    #[inline(always)]
    fn fill(&mut self, shape: BurstShape) {
        let (mut passed, has_room_at) = (0, self.bursts.room_at());
        for beat in 1..=shape.beats {
            let (pixels, room_at) =
                (shape.pixels.min(beat * self.lanes), self.beats.room_at().max(has_room_at));
            // A beat that has room even if its pixels come back to back delays nothing, so they are timed with the
            // next one's.
            let soonest = self.pipeline.pack_at + u64::from(pixels - passed);
            self.beats.push(soonest);
            if room_at <= soonest && beat < shape.beats && self.recorder.is_none() {
                continue;
            }
            self.pass(pixels - std::mem::replace(&mut passed, pixels));
            // The next dwell can be packed on the clock on which the beat leaves the packer.
            let pushed = self.pipeline.pack_at.max(room_at);
            self.writeback_blocked += pushed - self.pipeline.pack_at;
            if let Some(recorder) = &mut self.recorder {
                recorder.beat(self.pipeline.pack_at..pushed);
            }
            self.pipeline.pack_at = pushed;
        }
    }

    #[inline(always)]
    fn pass(&mut self, mut pixels: u32) {
        while pixels > 0 {
            if self.run.pixels == 0 {
                self.run = self.runs.next().unwrap_or_else(|| self.next_batch());
            }
            let (laps, count) = (self.run.laps, self.run.pixels.min(pixels));
            match &mut self.recorder {
                None => self.pipeline.pass_run(laps, count as usize),
                Some(recorder) => record(&mut self.pipeline, recorder, laps, count),
            }
            (self.run.pixels, pixels) = (self.run.pixels - count, pixels - count);
        }
    }

    /// Takes the next batch, and returns its first run.
    #[cold]
    fn next_batch(&mut self) -> LapRun {
        let work = (self.trace)();
        (self.iterations, self.steps) = (self.iterations + work.iterations, self.steps + work.steps());
        self.runs = work.runs.into_iter();
        self.runs.next().expect("a batch has pixels")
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

/// A recorder hears of every pixel, so they are timed one by one.
#[inline(never)]
fn record(pipeline: &mut Pipeline, recorder: &mut UnitRecorder, laps: u32, pixels: u32) {
    (0..pixels).for_each(|_| pipeline.pass(laps, Some(recorder)));
}
