//! Episodes: what is done to a design, and what must come of it.
//!
//! Each finds the design at rest, with its interrupt on for the end of a frame, and leaves it so. Any
//! choice of episodes can therefore run in a row.

use std::sync::Arc;

use mandelpipe_hdl::registers::{self as reg, Register};

use super::coverage::Point;
use super::script::ScriptLine;
use super::{Bench, StallCounts, Trial};
use crate::{Design, Frame, Job, Memory};

/// The clocks that a correct edit, such as a wrapper with registers, may add between a cause and its effect.
pub(super) const SLACK: u64 = 64;
/// For [`Firmware::allow`].
pub(super) const ALL_RESPONSES: u64 = u64::MAX;
/// About what a register access takes.
const ACCESS_CLOCKS: u64 = 6;

/// The default memory for a sequence: it has a short latency, and never stalls.
pub(super) fn quick_bench() -> Bench {
    Bench::new(Memory::unlimited(4), None)
}

/// How much of a frame must be written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Extent {
    Whole,
    Any,
    NotAll,
}

/// A frame that the design is about to write.
#[derive(Clone, Debug)]
pub(super) struct Expected {
    pub job: Job,
    /// `None` if any will do.
    pub dwells: Option<Arc<Frame>>,
    pub extent: Extent,
}

/// What the monitor is told when the script gets to a place.
#[derive(Clone, Debug)]
pub(super) enum Cue {
    /// This frame comes after those that are expected already.
    Expect(Expected),
    /// Every frame that was expected is over.
    Close,
    /// A frame has just been started.
    Launched,
    /// It has just ended.
    Ended,
    /// CYCLES has been read. It must be the time from the launch to that read, or to the end.
    Counted,
    /// The checks so far have shown this.
    Reached(Point),
    /// The episode is over.
    Over,
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Line(ScriptLine),
    Cue(Cue),
}

#[derive(Clone, Debug)]
pub(crate) struct Episode {
    pub title: String,
    pub(super) actions: Vec<Action>,
    /// About how long it takes.
    pub(super) clocks: u64,
    /// If it is one frame and no more, which can then be cut down.
    pub(super) frame: Option<PlainFrame>,
}

/// A frame that is started, and left to end.
#[derive(Clone, Debug)]
pub(super) struct PlainFrame {
    pub trial: Trial,
    pub bench: Bench,
    /// What the memory does once it has started.
    pub hazards: Vec<ScriptLine>,
}

impl PlainFrame {
    pub fn episode(self, design: &Design, title: String) -> Episode {
        let mut firmware = Firmware::on(design, self.bench);
        firmware.load(&self.trial.job).start_frame(&self.trial);
        self.hazards.iter().for_each(|&hazard| _ = firmware.line(hazard));
        firmware.finish(0).read_cycles().read_stalls();
        Episode { frame: Some(self), ..firmware.episode(title) }
    }

    /// Whether the model knows how long it takes.
    pub fn is_timed(&self) -> bool {
        self.bench.stall_seed.is_none() && self.hazards.is_empty()
    }
}

impl Episode {
    /// A scene's frame, whose arguments are read back too.
    pub(crate) fn of_scene(design: &Design, trial: Trial, bench: Bench) -> Self {
        let mut firmware = Firmware::on(design, bench);
        firmware.load(&trial.job);
        for (address, value) in trial.job.writes(design) {
            firmware.expect_word(address, value);
        }
        firmware.start_frame(&trial).finish(0).read_cycles().read_stalls();
        Self {
            frame: Some(PlainFrame { trial, bench, hazards: Vec::new() }),
            ..firmware.episode(String::new())
        }
    }

    /// The same, which shows these points if it passes.
    pub(super) fn reaching(mut self, points: impl IntoIterator<Item = Point>) -> Self {
        let last = self.actions.len() - 1;
        self.actions.splice(last..last, points.into_iter().map(|point| Action::Cue(Cue::Reached(point))));
        self
    }

    pub(super) fn shows(&self, point: &Point) -> bool {
        self.actions
            .iter()
            .any(|action| matches!(action, Action::Cue(Cue::Reached(reached)) if reached == point))
    }

    /// Its script, for a testbench that has no monitor.
    pub(crate) fn lines(&self) -> Vec<ScriptLine> {
        let line = |action: &Action| if let Action::Line(line) = action { Some(*line) } else { None };
        self.actions.iter().filter_map(line).collect()
    }
}

/// Resets the machine, checks that it is this design, and puts it at rest.
pub(crate) fn opening(design: &Design) -> Vec<ScriptLine> {
    let mut firmware = Firmware { design, actions: Vec::new(), clocks: 0, patience: 0 };
    firmware
        .line(ScriptLine::Reset)
        .line(ScriptLine::Memory { memory: Memory::unlimited(0), stall_seed: None });
    firmware.expect_identity().enable_interrupt().episode(String::new()).lines()
}

/// The script that runs episodes in a row, and the cue for each of its marks.
pub(super) fn assemble<'a>(design: &Design, episodes: &'a [Episode]) -> (Vec<ScriptLine>, Vec<&'a Cue>) {
    let (mut lines, mut cues) = (opening(design), Vec::new());
    for action in episodes.iter().flat_map(|episode| &episode.actions) {
        match action {
            Action::Line(line) => lines.push(*line),
            Action::Cue(cue) => {
                lines.push(ScriptLine::Mark(cues.len()));
                cues.push(cue);
            }
        }
    }
    (lines, cues)
}

/// Writes an episode, as a driver for the core would.
pub(super) struct Firmware<'a> {
    pub design: &'a Design,
    actions: Vec<Action>,
    clocks: u64,
    /// The clocks after which the design is taken to hang, with room for stalls and for slower edits.
    patience: u64,
}

impl<'a> Firmware<'a> {
    /// With a memory that is quick and takes everything.
    pub fn new(design: &'a Design) -> Self {
        Self::on(design, quick_bench())
    }

    pub fn on(design: &'a Design, Bench { memory, stall_seed }: Bench) -> Self {
        let memory = if design.is_stream() { memory.as_sink() } else { memory };
        let actions = vec![Action::Line(ScriptLine::Memory { memory, stall_seed })];
        Self { design, actions, clocks: 0, patience: 2_000 }
    }

    pub fn episode(&mut self, title: impl Into<String>) -> Episode {
        let actions = std::mem::take(&mut self.cue(Cue::Over).actions);
        Episode { title: title.into(), actions, clocks: self.clocks, frame: None }
    }

    pub fn line(&mut self, line: ScriptLine) -> &mut Self {
        match line {
            ScriptLine::Write { .. } | ScriptLine::Read { .. } => self.clocks += ACCESS_CLOCKS,
            ScriptLine::Idle { clocks } => self.clocks += clocks,
            ScriptLine::Hold { clocks, .. } => {
                (self.patience, self.clocks) = (self.patience + clocks, self.clocks + clocks)
            }
            _ => {}
        }
        self.actions.push(Action::Line(line));
        self
    }

    pub fn cue(&mut self, cue: Cue) -> &mut Self {
        self.actions.push(Action::Cue(cue));
        self
    }

    pub fn reached(&mut self, point: impl Into<Point>) -> &mut Self {
        self.cue(Cue::Reached(point.into()))
    }

    pub fn idle(&mut self, clocks: u64) -> &mut Self {
        self.line(ScriptLine::Idle { clocks })
    }

    /// Lets the memory answer so many more bursts.
    pub fn allow(&mut self, responses: u64) -> &mut Self {
        self.line(ScriptLine::Allow { responses })
    }

    pub fn write_word(&mut self, address: u32, value: u32) -> &mut Self {
        self.line(ScriptLine::Write { address, value, spared: 0, is_posted: false })
    }

    pub fn write(&mut self, register: &Register, value: u32) -> &mut Self {
        self.write_word(register.address, value)
    }

    /// Writes a register, except for the bytes that have a bit set in `spared`.
    pub fn write_bytes(&mut self, register: &Register, value: u32, spared: u8) -> &mut Self {
        self.line(ScriptLine::Write { address: register.address, value, spared, is_posted: false })
    }

    /// Writes a register without waiting for the response.
    pub fn post(&mut self, register: &Register, value: u32) -> &mut Self {
        self.line(ScriptLine::Write { address: register.address, value, spared: 0, is_posted: true })
    }

    /// Delays the address and the data of each later register write by this many clocks.
    pub fn delay_writes(&mut self, clocks: u64) -> &mut Self {
        self.line(ScriptLine::Pace { address: clocks as u8, data: clocks as u8, answer: 0 })
    }

    pub fn expect_bits(&mut self, address: u32, mask: u32, value: u32) -> &mut Self {
        self.line(ScriptLine::Read { address, mask, value: value & mask, is_posted: false })
    }

    pub fn expect_word(&mut self, address: u32, value: u32) -> &mut Self {
        self.expect_bits(address, !0, value)
    }

    pub fn expect(&mut self, register: &Register, value: u32) -> &mut Self {
        self.expect_word(register.address, value)
    }

    /// Checks the read-only registers that identify the design.
    pub fn expect_identity(&mut self) -> &mut Self {
        reg::identity(self.design).iter().fold(self, |this, (register, value)| this.expect(register, *value))
    }

    /// Reads CONTROL once, which clears DONE and READY.
    pub fn clear_flags(&mut self) -> &mut Self {
        self.expect_bits(reg::CONTROL.address, 0, 0)
    }

    /// Reads CONTROL until a field is set, which clears DONE and READY.
    pub fn poll(&mut self, field: reg::Field) -> &mut Self {
        self.line(ScriptLine::Poll {
            address: reg::CONTROL.address,
            mask: field.mask(),
            clocks: self.patience,
        })
    }

    /// Waits for `irq` to have a level.
    pub fn await_irq(&mut self, level: bool) -> &mut Self {
        self.line(ScriptLine::Irq { level, clocks: if level { self.patience } else { SLACK } })
    }

    pub fn enable_interrupt(&mut self) -> &mut Self {
        self.write(&reg::INTERRUPT_ENABLE, reg::ON_DONE.mask()).write(&reg::GLOBAL_INTERRUPT, 1)
    }

    pub fn clear_interrupt(&mut self) -> &mut Self {
        self.write(&reg::INTERRUPT_STATUS, reg::ON_DONE.mask()).await_irq(false)
    }

    pub fn load(&mut self, job: &Job) -> &mut Self {
        job.writes(self.design)
            .into_iter()
            .fold(self, |this, (address, value)| this.write_word(address, value))
    }

    pub fn start(&mut self) -> &mut Self {
        self.write(&reg::CONTROL, reg::START.mask())
    }

    pub fn expect_frame(&mut self, trial: &Trial, extent: Extent) -> &mut Self {
        let (job, cycles) = (trial.job.clone(), trial.report.cycles);
        let beats = u64::from(job.height) * u64::from(job.width.div_ceil(self.design.dwells_per_beat()));
        self.patience += 4 * cycles + 16 * beats;
        self.clocks += if extent == Extent::Whole { cycles } else { 0 };
        self.cue(Cue::Expect(Expected { job, dwells: Some(trial.reference.clone()), extent }))
    }

    /// For a frame whose dwells may be any.
    pub fn expect_job(&mut self, job: &Job, extent: Extent) -> &mut Self {
        self.cue(Cue::Expect(Expected { job: job.clone(), dwells: None, extent }))
    }

    /// Starts the loaded frame, and expects all of its pixels.
    pub fn start_frame(&mut self, trial: &Trial) -> &mut Self {
        self.expect_frame(trial, Extent::Whole).start()
    }

    /// Starts the loaded frame with the memory's responses withheld, so that it can't end until some are allowed.
    pub fn start_held(&mut self, trial: &Trial) -> &mut Self {
        self.allow(0).start_frame(trial)
    }

    /// Allows for so many more clocks, in which the design is at work.
    pub fn taking(&mut self, clocks: u64) -> &mut Self {
        (self.patience, self.clocks) = (self.patience + 4 * clocks, self.clocks + clocks);
        self
    }

    /// Waits for the interrupt, and clears it.
    pub fn await_end(&mut self) -> &mut Self {
        self.line(ScriptLine::AwaitInterrupt { clocks: self.patience }).cue(Cue::Ended).clear_interrupt()
    }

    /// Waits for the last frame to end with this STATUS, and for the machine to be idle.
    pub fn finish(&mut self, status: u32) -> &mut Self {
        let (done, unread) = (reg::DONE.mask() | reg::IDLE.mask(), !reg::READY.mask());
        self.await_end().expect(&reg::STATUS, status).expect_bits(reg::CONTROL.address, unread, done).close()
    }

    /// Every frame that was expected is over, and the bus is quiet.
    pub fn close(&mut self) -> &mut Self {
        self.line(ScriptLine::RequireAnswered).cue(Cue::Close)
    }

    /// Runs a frame from start to end.
    pub fn run(&mut self, trial: &Trial) -> &mut Self {
        self.load(&trial.job).start_frame(trial).finish(0)
    }

    pub fn read_cycles(&mut self) -> &mut Self {
        self.expect_bits(reg::CYCLES.address, 0, 0).expect_bits(reg::CYCLES.address + 4, 0, 0)
    }

    /// Reads the stall counters, if the design has them.
    pub fn read_stalls(&mut self) -> &mut Self {
        let has_them = self.design.counters();
        StallCounts::addresses()
            .filter(|_| has_them)
            .fold(self, |this, address| this.expect_bits(address, 0, 0))
    }
}
