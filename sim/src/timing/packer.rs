//! A unit up to its buffer of beats. That is all of it that can be timed without the bus, as long as the buffer has room.

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, bounded};

use super::pipeline::{Pipeline, Place};
use super::timeline::Timeline;
use crate::bursts::Bursts;
use crate::work::{LapRun, Work};

#[derive(Clone)]
pub(super) struct Packer {
    pub pipeline: Pipeline,
    pub timeline: Timeline,
}

impl Packer {
    /// Packs these bursts from the start of a batch with no wait, and returns the clock on which each is whole.
    pub fn pack_freely(
        &mut self,
        runs: &[LapRun],
        place: &mut Place,
        shapes: Bursts,
        most: usize,
    ) -> Vec<u64> {
        let (mut ends, pixels) = (Vec::new(), runs.last().map_or(0, |run| run.end));
        for shape in shapes.take(most) {
            if place.pixel == pixels {
                break;
            }
            self.pipeline.start_burst(shape);
            self.pipeline.pass(runs, place, place.pixel + shape.pixels, None);
            self.timeline.watch(&self.pipeline.entry);
            ends.push(self.pipeline.pack_at);
        }
        ends
    }
}

/// A batch as it goes if the buffer always has room.
pub(super) struct Forecast {
    /// The clock on which each of its bursts is whole.
    pub ends: Vec<u64>,
    /// The packer after the last of them, and the bursts that are still to come.
    pub packer: Arc<Packer>,
    pub shapes: Bursts,
}

impl Forecast {
    pub fn new(before: &Packer, shapes: &Bursts, work: &Work) -> Self {
        let (mut packer, mut later) = (before.clone(), shapes.clone());
        let ends = packer.pack_freely(&work.runs, &mut Place::default(), shapes.clone(), usize::MAX);
        later.nth(ends.len() - 1);
        Self { ends, packer: Arc::new(packer), shapes: later }
    }
}

/// A forecast for any thread to make.
pub(crate) struct ForecastTask {
    before: Arc<Packer>,
    shapes: Bursts,
    work: Work,
    reply: Sender<ForecastReply>,
}

/// What a [`ForecastTask`] sends back.
pub(crate) struct ForecastReply {
    pub(super) work: Work,
    pub(super) forecast: Forecast,
}

impl ForecastTask {
    pub(super) fn new(before: Arc<Packer>, shapes: Bursts, work: Work) -> (Self, Receiver<ForecastReply>) {
        let (reply, replies) = bounded(1);
        (Self { before, shapes, work, reply }, replies)
    }

    pub fn run(self) {
        let forecast = Forecast::new(&self.before, &self.shapes, &self.work);
        // Nothing listens if the timing model has failed.
        _ = self.reply.send(ForecastReply { work: self.work, forecast });
    }
}

/// Other threads, which make the units' forecasts while the timing model runs the bus.
pub(crate) trait Forecasters {
    fn start(&self, task: ForecastTask);

    /// Waits for a task that has been started.
    fn finish(&self, reply: &Receiver<ForecastReply>) -> ForecastReply;
}
