//! One unit's clocks, worked out a burst at a time.
//!
//! The bus reaches a unit only through the room in its buffer. Another thread can therefore time the unit's next batch
//! as if there were always room. That forecast is used for each burst that proves to have had room. At the first that
//! may not have had it, the batch is timed again here, so no result depends on the forecasts.

use std::sync::Arc;

use crossbeam_channel::Receiver;
use mandelpipe_hdl::{Design, Job, Timing};

use super::fifo::FifoModel;
use super::packer::{Forecast, ForecastReply, ForecastTask, Forecasters, Packer};
use super::pipeline::{Pipeline, Place};
use super::recorder::UnitRecorder;
use super::timeline::Timeline;
use crate::bursts::{BurstShape, Bursts};
use crate::work::{LapRun, Work};
use crate::{Activity, Profile, UnitProfile, UnitReport};

/// The work of a unit's rows, in batches of whole ones.
pub(crate) type UnitTrace<'a> = Box<dyn Iterator<Item = Work> + 'a>;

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
    number: usize,
    pixels: u64,
    pub iterations: u64,
    pub steps: u64,
    trace: UnitTrace<'a>,
    shapes: Bursts,
    batch: Batch,
    /// While the batch has a forecast, this stays at the batch's start.
    packer: Arc<Packer>,
    /// The clock on which the last burst was whole.
    packed_at: u64,
    pub buffer: Buffer,
    writeback_blocked: u64,
    recorder: Option<UnitRecorder>,
    forecasters: Option<&'a dyn Forecasters>,
    /// The forecast of the next batch, which holds if this batch's does.
    next: Option<Receiver<ForecastReply>>,
}

/// A unit's beats, and its queue of whole bursts.
pub(super) struct Buffer {
    /// The dwells in a beat.
    lanes: u32,
    beats: FifoModel,
    pub bursts: FifoModel,
}

impl Buffer {
    /// For each beat of the next burst: the pixels up to its end, and the clock from which there is room for it.
    #[inline(always)]
    fn beats_of(&self, shape: BurstShape) -> impl Iterator<Item = (u32, u64)> {
        let for_burst = self.bursts.room_at();
        let room_at = move |beat: u32| self.beats.later_room_at(beat as usize).max(for_burst);
        (0..shape.beats).map(move |beat| (shape.pixels.min((beat + 1) * self.lanes), room_at(beat)))
    }
}

/// The rows that a unit is in.
struct Batch {
    runs: Vec<LapRun>,
    place: Place,
    /// Its bursts and the later ones, and how many of them and how many pixels are buffered so far.
    shapes: Bursts,
    bursts: usize,
    pixels: u32,
    forecast: Option<Forecast>,
    /// Whether all its bursts so far had room.
    had_room: bool,
}

impl Batch {
    fn new(runs: Vec<LapRun>, shapes: Bursts, forecast: Option<Forecast>) -> Self {
        Self { runs, place: Place::default(), shapes, bursts: 0, pixels: 0, forecast, had_room: true }
    }
}

impl<'a> Unit<'a> {
    pub fn new(design: &Design, job: &Job, timing: Timing, number: u32, trace: UnitTrace<'a>) -> Self {
        let pixels = design.rows_of(number, job.height).len() as u64 * u64::from(job.width);
        let shapes = Bursts::new(design, number, job.layout, job.width, job.height);
        let (pipeline, timeline) = (Pipeline::new(design, timing, number, pixels), Timeline::new(timing.lap));
        Self {
            number: number as usize,
            pixels,
            iterations: 0,
            steps: 0,
            trace,
            batch: Batch::new(Vec::new(), shapes.clone(), None),
            shapes,
            packer: Arc::new(Packer { pipeline, timeline }),
            packed_at: 0,
            buffer: Buffer {
                lanes: design.dwells_per_beat(),
                beats: FifoModel::new(timing.beats, pixels),
                bursts: FifoModel::new(timing.bursts, pixels),
            },
            writeback_blocked: 0,
            recorder: None,
            forecasters: None,
            next: None,
        }
    }

    pub fn recording(self, recorder: Option<UnitRecorder>) -> Self {
        Self { recorder, ..self }
    }

    /// A unit that has these can't be recorded.
    pub fn helped_by(mut self, forecasters: Option<&'a dyn Forecasters>) -> Self {
        self.forecasters = forecasters;
        self.start_forecast(self.packer.clone(), self.shapes.clone());
        self
    }

    /// Its oldest beat leaves on this clock.
    #[inline(always)]
    pub fn release_beat(&mut self, at: u64) {
        self.buffer.beats.pop(at);
        if let Some(recorder) = &mut self.recorder {
            recorder.beats.step(at, -1);
        }
    }

    /// Runs until another burst is buffered. All earlier ones must have been popped.
    pub fn next_burst(&mut self) -> Option<Burst> {
        if self.batch.runs.last().is_none_or(|last| last.end == self.batch.pixels) {
            self.start_batch()?;
        }
        let shape = self.shapes.next().expect("a batch has whole rows");
        self.batch.had_room = self.batch.had_room && self.has_room_for(shape);
        self.packed_at = match &self.batch.forecast {
            Some(forecast) if self.batch.had_room => forecast.ends[self.batch.bursts],
            _ => self.pack(shape),
        };
        self.buffer.beats.push_many(shape.beats);
        (self.batch.bursts, self.batch.pixels) = (self.batch.bursts + 1, self.batch.pixels + shape.pixels);
        let ready_at = self.buffer.bursts.push(self.packed_at);
        Some(Burst { ready_at, shape, unit: self.number, ends_turn: shape.ends_row })
    }

    /// Moves on to the next batch, if there is one.
    fn start_batch(&mut self) -> Option<()> {
        if let Some(forecast) = self.batch.forecast.take() {
            self.packer = forecast.packer;
        }
        let (work, forecast) = match self.forecasters.zip(self.next.take()) {
            Some((forecasters, next)) => {
                let ForecastReply { work, forecast } = forecasters.finish(&next);
                (work, self.batch.had_room.then_some(forecast))
            }
            None => {
                // Making one here is no gain, but the next can follow on from it elsewhere.
                let (work, is_hopeful) =
                    (self.trace.next()?, self.forecasters.is_some() && self.batch.had_room);
                let forecast = is_hopeful.then(|| Forecast::new(&self.packer, &self.shapes, &work));
                (work, forecast)
            }
        };
        if let Some(Forecast { packer, shapes, .. }) = &forecast {
            self.start_forecast(packer.clone(), shapes.clone());
        }
        (self.iterations, self.steps) = (self.iterations + work.iterations, self.steps + work.steps());
        self.batch = Batch::new(work.runs, self.shapes.clone(), forecast);
        Some(())
    }

    fn start_forecast(&mut self, packer: Arc<Packer>, shapes: Bursts) {
        self.next = self.forecasters.and_then(|forecasters| {
            let (task, reply) = ForecastTask::new(packer, shapes, self.trace.next()?);
            forecasters.start(task);
            Some(reply)
        });
    }

    /// Whether every beat has room even if its pixels come back to back. It matters only to the forecasts.
    fn has_room_for(&self, shape: BurstShape) -> bool {
        let has_room = |(pixels, room_at)| room_at <= self.packed_at + u64::from(pixels);
        self.forecasters.is_some() && self.buffer.beats_of(shape).all(has_room)
    }

    /// Times the next burst with all its waits, and returns the clock on which it is whole.
    fn pack(&mut self, shape: BurstShape) -> u64 {
        let (packer, batch) = (Arc::make_mut(&mut self.packer), &mut self.batch);
        if batch.forecast.take().is_some() {
            packer.pack_freely(&batch.runs, &mut batch.place, batch.shapes.clone(), batch.bursts);
        }
        let pipeline = &mut packer.pipeline;
        pipeline.start_burst(shape);
        for (pixels, room_at) in self.buffer.beats_of(shape) {
            // A beat that has room even if its pixels come back to back delays nothing, so they are timed with the
            // next one's.
            let end = batch.pixels + pixels;
            let has_room = room_at <= pipeline.pack_at + u64::from(end - batch.place.pixel);
            if has_room && pixels < shape.pixels && self.recorder.is_none() {
                continue;
            }
            pipeline.pass(&batch.runs, &mut batch.place, end, self.recorder.as_mut());
            // The next dwell can be packed on the clock on which the beat leaves the packer.
            let pushed = pipeline.pack_at.max(room_at);
            self.writeback_blocked += pushed - pipeline.pack_at;
            if let Some(recorder) = &mut self.recorder {
                recorder.beat(pipeline.pack_at..pushed);
            }
            pipeline.pack_at = pushed;
        }
        packer.timeline.watch(&pipeline.entry);
        pipeline.pack_at
    }

    pub fn profile(self, profile: &Profile) -> Option<UnitProfile> {
        Some(self.recorder?.finish(&self.packer.pipeline.entry, profile))
    }

    pub fn report(&self, cycles: u64) -> UnitReport {
        let Packer { pipeline, timeline } = &*self.packer;
        UnitReport {
            submit: Activity::new(cycles, self.pixels, pipeline.submit_blocked()),
            calculate: pipeline.entry.activity(cycles),
            writeback: Activity::new(cycles, self.pixels, self.writeback_blocked),
            points_peak: pipeline.points.peak(),
            reorder_peak: pipeline.slots.peak(),
            dwells_peak: pipeline.dwells.peak(),
            finished_at: pipeline.pack_at,
            timeline: timeline.finish(&pipeline.entry, pipeline.pack_at, cycles),
        }
    }
}
