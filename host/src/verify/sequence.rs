//! Test sequences: the stimulus for a design, and the results that it must give.
//!
//! Each sequence starts and ends with the design idle and its end-of-frame interrupt enabled. Any choice of sequences
//! can therefore run one after another.

use std::sync::Arc;

use mandelpipe_hdl::registers::{self as reg, Register};

use super::coverage::CoverPoint;
use super::script::ScriptLine;
use super::{Bench, StallCounts, Trial};
use crate::{Design, Frame, Job, Memory};

/// The clocks that a correct edit, such as a wrapper with registers, may add between a cause and its effect.
pub(super) const SLACK: u64 = 64;
/// The count for [`SequenceBuilder::allow`] that removes the limit.
pub(super) const ALL_RESPONSES: u64 = u64::MAX;
/// The approximate length of one register access.
const ACCESS_CLOCKS: u64 = 6;

/// The default memory for a sequence: it has a short latency, and never stalls.
pub(super) fn default_bench() -> Bench {
    Bench::new(Memory::unlimited(4), None)
}

/// How much of a frame must be written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Completeness {
    Whole,
    Any,
    Partial,
}

/// A frame that the design is about to write.
#[derive(Clone, Debug)]
pub(super) struct ExpectedFrame {
    pub job: Job,
    /// The expected dwells, or `None` if they are not checked.
    pub dwells: Option<Arc<Frame>>,
    pub completeness: Completeness,
}

/// An instruction to the monitor, which takes effect when the script reaches it.
#[derive(Clone, Debug)]
pub(super) enum Marker {
    /// Expect this frame after those that are already expected.
    Expect(ExpectedFrame),
    /// Keep each frame that is written from now on.
    KeepFrames,
    /// Every frame that was expected is over.
    Close,
    /// A frame has just been started.
    Started,
    /// The frame has just ended.
    Ended,
    /// CYCLES has been read. It must equal the clocks from the frame's start to that read, or to the frame's end.
    CheckCycles,
    /// The checks so far have hit this coverage point.
    Cover(CoverPoint),
    /// The sequence is over.
    EndOfSequence,
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Line(ScriptLine),
    Marker(Marker),
}

#[derive(Clone, Debug)]
pub(crate) struct Sequence {
    pub title: String,
    pub(super) actions: Vec<Action>,
    /// The approximate length of the sequence.
    pub(super) clocks: u64,
    /// Set if the sequence is a single frame, which can be cropped to shrink a failure.
    pub(super) frame: Option<SingleFrame>,
}

/// A frame that is started, and then runs to its end without any other register access.
#[derive(Clone, Debug)]
pub(super) struct SingleFrame {
    pub trial: Trial,
    pub bench: Bench,
    /// Commands for the memory, such as stalls, that follow the start of the frame.
    pub memory_commands: Vec<ScriptLine>,
}

impl SingleFrame {
    pub fn sequence(self, design: &Design, title: String) -> Sequence {
        let mut builder = SequenceBuilder::on(design, self.bench);
        builder.load(&self.trial.job).start_frame(&self.trial);
        self.memory_commands.iter().for_each(|&command| _ = builder.line(command));
        builder.finish(0).read_cycles().read_stalls();
        Sequence { frame: Some(self), ..builder.build(title) }
    }

    /// Whether the timing model can predict the frame's cycle count.
    pub fn is_timed(&self) -> bool {
        self.bench.stall_seed.is_none() && self.memory_commands.is_empty()
    }
}

impl Sequence {
    /// Runs a scene's frame, and also reads its arguments back.
    pub(crate) fn of_scene(design: &Design, trial: Trial, bench: Bench) -> Self {
        let mut builder = SequenceBuilder::on(design, bench);
        builder.load(&trial.job);
        for (address, value) in trial.job.writes(design) {
            builder.expect_word(address, value);
        }
        builder.start_frame(&trial).finish(0).read_cycles().read_stalls();
        Self {
            frame: Some(SingleFrame { trial, bench, memory_commands: Vec::new() }),
            ..builder.build(String::new())
        }
    }

    /// Adds coverage points that count as hit if the sequence passes.
    pub(super) fn covering(mut self, points: impl IntoIterator<Item = CoverPoint>) -> Self {
        let last = self.actions.len() - 1;
        self.actions.splice(last..last, points.into_iter().map(|point| Action::Marker(Marker::Cover(point))));
        self
    }

    pub(super) fn covers(&self, point: &CoverPoint) -> bool {
        self.actions
            .iter()
            .any(|action| matches!(action, Action::Marker(Marker::Cover(cover)) if cover == point))
    }

    /// The script without its markers, for a testbench that runs without a monitor.
    pub(crate) fn lines(&self) -> Vec<ScriptLine> {
        let line = |action: &Action| if let Action::Line(line) = action { Some(*line) } else { None };
        self.actions.iter().filter_map(line).collect()
    }
}

/// The start of every script: it resets the core, checks its identity registers, and enables its interrupt.
pub(crate) fn preamble(design: &Design) -> Vec<ScriptLine> {
    let mut builder = SequenceBuilder { design, actions: Vec::new(), clocks: 0, timeout: 0 };
    builder
        .line(ScriptLine::Reset)
        .line(ScriptLine::Memory { memory: Memory::unlimited(0), stall_seed: None });
    builder.expect_identity().enable_interrupt().build(String::new()).lines()
}

/// Joins sequences into one script. Also returns the marker for each of the script's marks.
pub(super) fn assemble<'a>(design: &Design, sequences: &'a [Sequence]) -> (Vec<ScriptLine>, Vec<&'a Marker>) {
    let (mut lines, mut markers) = (preamble(design), Vec::new());
    for action in sequences.iter().flat_map(|sequence| &sequence.actions) {
        match action {
            Action::Line(line) => lines.push(*line),
            Action::Marker(marker) => {
                lines.push(ScriptLine::Mark(markers.len()));
                markers.push(marker);
            }
        }
    }
    (lines, markers)
}

/// Builds a sequence from the register accesses that a driver for the core would make.
pub(super) struct SequenceBuilder<'a> {
    pub design: &'a Design,
    actions: Vec<Action>,
    clocks: u64,
    /// The clocks after which the design is considered hung. It leaves room for stalls and for slower edits.
    timeout: u64,
}

impl<'a> SequenceBuilder<'a> {
    /// Starts a sequence on the [`default_bench`].
    pub fn new(design: &'a Design) -> Self {
        Self::on(design, default_bench())
    }

    pub fn on(design: &'a Design, Bench { memory, stall_seed }: Bench) -> Self {
        let memory = if design.is_stream() { memory.as_sink() } else { memory };
        let actions = vec![Action::Line(ScriptLine::Memory { memory, stall_seed })];
        Self { design, actions, clocks: 0, timeout: 2_000 }
    }

    pub fn build(&mut self, title: impl Into<String>) -> Sequence {
        let actions = std::mem::take(&mut self.marker(Marker::EndOfSequence).actions);
        Sequence { title: title.into(), actions, clocks: self.clocks, frame: None }
    }

    pub fn line(&mut self, line: ScriptLine) -> &mut Self {
        match line {
            ScriptLine::Write { .. } | ScriptLine::Read { .. } => self.clocks += ACCESS_CLOCKS,
            ScriptLine::Idle { clocks } => self.clocks += clocks,
            ScriptLine::Stall { clocks, .. } => {
                (self.timeout, self.clocks) = (self.timeout + clocks, self.clocks + clocks)
            }
            _ => {}
        }
        self.actions.push(Action::Line(line));
        self
    }

    pub fn marker(&mut self, marker: Marker) -> &mut Self {
        self.actions.push(Action::Marker(marker));
        self
    }

    pub fn cover(&mut self, point: impl Into<CoverPoint>) -> &mut Self {
        self.marker(Marker::Cover(point.into()))
    }

    pub fn idle(&mut self, clocks: u64) -> &mut Self {
        self.line(ScriptLine::Idle { clocks })
    }

    /// Lets the memory answer only this many more bursts.
    pub fn allow(&mut self, responses: u64) -> &mut Self {
        self.line(ScriptLine::Allow { responses })
    }

    pub fn write_word(&mut self, address: u32, value: u32) -> &mut Self {
        self.line(ScriptLine::Write { address, value, disabled_bytes: 0, is_posted: false })
    }

    pub fn write(&mut self, register: &Register, value: u32) -> &mut Self {
        self.write_word(register.address, value)
    }

    /// Writes a register, except for the bytes that have a bit set in `disabled_bytes`.
    pub fn write_bytes(&mut self, register: &Register, value: u32, disabled_bytes: u8) -> &mut Self {
        self.line(ScriptLine::Write { address: register.address, value, disabled_bytes, is_posted: false })
    }

    /// Writes a register without waiting for the response.
    pub fn post(&mut self, register: &Register, value: u32) -> &mut Self {
        self.line(ScriptLine::Write { address: register.address, value, disabled_bytes: 0, is_posted: true })
    }

    /// Delays the address and the data of each later register write by this many clocks.
    pub fn delay_writes(&mut self, clocks: u64) -> &mut Self {
        self.line(ScriptLine::AccessDelays { address: clocks as u8, data: clocks as u8, answer: 0 })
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
            clocks: self.timeout,
        })
    }

    /// Waits for `irq` to reach this level.
    pub fn await_irq(&mut self, level: bool) -> &mut Self {
        self.line(ScriptLine::Irq { level, clocks: if level { self.timeout } else { SLACK } })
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

    pub fn expect_frame(&mut self, trial: &Trial, completeness: Completeness) -> &mut Self {
        let (job, cycles) = (trial.job.clone(), trial.report.cycles);
        let beats = u64::from(job.height) * u64::from(job.width.div_ceil(self.design.dwells_per_beat()));
        self.timeout += 4 * cycles + 16 * beats;
        self.clocks += if completeness == Completeness::Whole { cycles } else { 0 };
        self.marker(Marker::Expect(ExpectedFrame {
            job,
            dwells: Some(trial.reference.clone()),
            completeness,
        }))
    }

    /// Expects a frame, without checking its dwells.
    pub fn expect_job(&mut self, job: &Job, completeness: Completeness) -> &mut Self {
        self.marker(Marker::Expect(ExpectedFrame { job: job.clone(), dwells: None, completeness }))
    }

    /// Starts the loaded frame, and expects all of its pixels.
    pub fn start_frame(&mut self, trial: &Trial) -> &mut Self {
        self.expect_frame(trial, Completeness::Whole).start()
    }

    /// Starts the loaded frame with the memory's responses withheld, so that it can't end until some are allowed.
    pub fn start_held(&mut self, trial: &Trial) -> &mut Self {
        self.allow(0).start_frame(trial)
    }

    /// Allows for this many more clocks of work in the design.
    pub fn extend_timeout(&mut self, clocks: u64) -> &mut Self {
        (self.timeout, self.clocks) = (self.timeout + 4 * clocks, self.clocks + clocks);
        self
    }

    /// Waits for the interrupt, and clears it.
    pub fn await_end(&mut self) -> &mut Self {
        self.line(ScriptLine::AwaitInterrupt { clocks: self.timeout }).marker(Marker::Ended).clear_interrupt()
    }

    /// Waits for the last frame to end with this STATUS, and checks that the core is idle.
    pub fn finish(&mut self, status: u32) -> &mut Self {
        let (done, unread) = (reg::DONE.mask() | reg::IDLE.mask(), !reg::READY.mask());
        self.await_end().expect(&reg::STATUS, status).expect_bits(reg::CONTROL.address, unread, done).close()
    }

    /// Checks that every expected frame is over, and that the bus is idle.
    pub fn close(&mut self) -> &mut Self {
        self.line(ScriptLine::RequireAnswered).marker(Marker::Close)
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
