//! The timing model: replays the units' pixels through pipes, arbiter and memory.
//!
//! The units meet only at the arbiter. Each is run ahead to its next whole burst; the arbiter
//! grants one, which fixes when its beats leave, and that unit can then run on. The bus takes one
//! thread, and [`unit`] says how others can time the units meanwhile.

mod entry;
mod fifo;
mod packer;
mod phases;
mod pipeline;
mod recorder;
mod timeline;
mod tree;
mod unit;

use mandelpipe_hdl::{Design, Job, Timing, Tree};

use crate::beam::Race;
use crate::bursts::BurstShape;
use crate::memory::BeatPacer;
use crate::{Activity, Memory, Profile, Report};
use fifo::FifoModel;
pub(crate) use packer::{ForecastReply, ForecastTask, Forecasters};
use recorder::{ActivityRecorder, UnitRecorder};
use tree::ArbiterNode;
use unit::Unit;
pub(crate) use unit::UnitTrace;

/// What takes part in a run besides the core and its memory.
#[derive(Default)]
pub(crate) struct RunOptions<'a> {
    /// A screen that a stream goes to.
    pub race: Option<&'a mut Race>,
    /// To be filled. It must have been made for the cycles that the run takes.
    pub profile: Option<&'a mut Profile>,
    /// Not for a run that fills a profile.
    pub forecasters: Option<&'a dyn Forecasters>,
    /// The depths of the pipes before and after the calculation, in place of the design's one for both.
    pub pipe_depths: Option<[u32; 2]>,
}

/// Times a job from the outcomes of each unit's pixels.
pub(crate) fn run(
    design: &Design,
    job: &Job,
    memory: Memory,
    traces: Vec<UnitTrace>,
    RunOptions { mut race, profile, forecasters, pipe_depths }: RunOptions,
) -> Report {
    let timing = pipe_depths.into_iter().fold(Timing::of(design), Timing::with_pipes);
    let recorder = |n| {
        let rows = design.rows_of(n, job.height).len() as u32;
        profile.as_deref().map(|profile| UnitRecorder::new(profile, job.width, rows))
    };
    let units = traces.into_iter().zip(0..).map(|(trace, n)| {
        Unit::new(design, job, timing, n, trace).recording(recorder(n)).helped_by(forecasters)
    });
    let mut units: Vec<_> = units.collect();
    let mut root = ArbiterNode::new(Tree::of(design).root(), 0, timing, design.is_stream(), &mut units);
    let mut bus = Bus::new(design, timing, if design.is_stream() { memory.as_sink() } else { memory });
    bus.recorder = profile.as_deref().map(ActivityRecorder::new);
    while let Some(soonest) = root.soonest() {
        let granted = bus.grant(soonest);
        let burst = root.grant(granted, &mut units);
        let opens_at = race.as_ref().map_or(0, |race| race.room_at());
        bus.send(granted, burst.shape, opens_at, &mut units[burst.unit]);
        if let Some(race) = race.as_mut().filter(|_| burst.shape.ends_row) {
            race.finish_row(bus.offer_at);
        }
        root.refill(&mut units);
    }

    let cycles = bus.answered + u64::from(timing.finish);
    let report = Report {
        cycles,
        fold: design.fold(),
        iterations: units.iter().map(|unit| unit.iterations).sum(),
        steps: units.iter().map(|unit| unit.steps).sum(),
        units: units.iter().map(|unit| unit.report(cycles)).collect(),
        bus: Activity::new(cycles, bus.beats, bus.blocked),
        awaiting_responses: bus.awaiting_responses,
        dram: bus.pacer.dram_use(),
    };
    if let Some((profile, recorder)) = profile.zip(bus.recorder) {
        profile.bus = recorder.activities(profile);
        profile.units = units.into_iter().filter_map(|unit| unit.profile(profile)).collect();
    }
    report
}

/// The arbiter's queues and the memory.
struct Bus {
    timing: Timing,
    bus_bytes: u32,
    latency: u64,
    pacer: BeatPacer,
    outstanding: FifoModel,
    in_flight: FifoModel,
    /// The earliest clock of the next grant, of the next fetch, and of the next on W.
    grant_at: u64,
    move_at: u64,
    offer_at: u64,
    answered: u64,
    beats: u64,
    blocked: u64,
    awaiting_responses: u64,
    recorder: Option<ActivityRecorder>,
}

impl Bus {
    fn new(design: &Design, timing: Timing, memory: Memory) -> Self {
        Self {
            timing,
            bus_bytes: design.bus_bytes(),
            latency: memory.latency().into(),
            pacer: BeatPacer::new(memory),
            outstanding: FifoModel::new(timing.outstanding, u32::MAX.into()),
            in_flight: FifoModel::new(timing.bus, u32::MAX.into()),
            grant_at: 0,
            move_at: 0,
            offer_at: 0,
            answered: 0,
            beats: 0,
            blocked: 0,
            awaiting_responses: 0,
            recorder: None,
        }
    }

    /// The clock of the next grant, if a burst is waiting from `requested`.
    fn grant(&mut self, requested: u64) -> u64 {
        let wanted = requested.max(self.grant_at);
        let granted = wanted.max(self.outstanding.room_at());
        let on_bus = |grant: u64| {
            (grant + u64::from(self.timing.grant_to_beat + self.timing.bus.latency)).max(self.offer_at)
        };
        self.awaiting_responses += on_bus(granted) - on_bus(wanted);
        self.outstanding.push(granted);
        self.grant_at = granted + u64::from(self.timing.grant_interval);
        granted
    }

    /// No beat is taken before `opens_at`.
    fn send(&mut self, granted: u64, burst: BurstShape, opens_at: u64, unit: &mut Unit) {
        let BurstShape { mut address, beats, .. } = burst;
        self.move_at = self.move_at.max(granted + u64::from(self.timing.grant_to_beat));
        for beat in 0..beats {
            let moved = self.move_at.max(self.in_flight.room_at());
            unit.release_beat(moved + u64::from(self.timing.fetch));
            self.move_at = moved + 1;
            let offered = self.offer_at.max(self.in_flight.push(moved));
            let taken = self.pacer.accept(offered.max(opens_at), address, beat + 1 == beats);
            address = address.wrapping_add(self.bus_bytes.into());
            self.in_flight.pop(taken);
            self.blocked += taken - offered;
            self.offer_at = taken + 1;
            if let Some(recorder) = &mut self.recorder {
                recorder.pass(offered..taken);
            }
        }
        self.beats += u64::from(beats);
        // There is one response a clock.
        self.answered = 1 + self.answered.max(self.pacer.written_at() + self.latency);
        self.outstanding.pop(self.answered);
    }
}
