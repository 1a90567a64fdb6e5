//! The monitor, which checks the transactions on a design's ports in any simulator.

mod scoreboard;

use std::collections::VecDeque;

use mandelpipe_hdl::registers as reg;

pub(crate) use scoreboard::CapturedFrame;
use scoreboard::Scoreboard;
pub(super) use scoreboard::Sideband;

use super::coverage::{CoverPoint, CoverageData};
use super::sequence::{Completeness, Marker, SLACK, Sequence};
use super::{Outcome, StallCounts};
use crate::{Design, Frame, Progress};

/// The most faults that are kept for one sequence, since one bug tends to repeat on every beat.
const MOST_FAULTS: usize = 3;

/// The results of a run of sequences.
#[derive(Debug, Default)]
pub(crate) struct Observed {
    /// One outcome for each sequence, up to the first that didn't finish.
    pub outcomes: Vec<Outcome>,
    /// The clock of the first error. For a hang, it is the clock of the last activity.
    pub first_error_at: Option<u64>,
    pub ended_at: u64,
    /// The first frame with a wrong pixel, or else the last.
    pub captured: Option<CapturedFrame>,
    /// After [`Marker::KeepFrames`]: each frame as it was written, in order.
    pub kept: Option<Vec<Frame>>,
    /// The coverage of the sequences that passed.
    pub coverage: CoverageData,
}

pub(super) struct Monitor<'a> {
    design: &'a Design,
    sequences: &'a [Sequence],
    markers: Vec<&'a Marker>,
    progress: Progress<'a>,
    observed: Observed,
    /// The outcome and the coverage points of the sequence that is running.
    outcome: Outcome,
    covered: Vec<CoverPoint>,
    /// A scoreboard for each expected frame. The first is for the frame that is being written.
    scoreboards: VecDeque<Scoreboard<'a>>,
    counter: CycleCount,
    now: u64,
    /// The clock of the last beat or mark.
    active_at: u64,
    /// Whether the testbench has reported a fault, and will print that fault's clock next.
    awaits_clock: bool,
}

/// The times that CYCLES is checked against.
#[derive(Default)]
struct CycleCount {
    started_at: u64,
    ended_at: Option<u64>,
    /// The low word, and when it was read.
    low: (u32, u64),
    /// How far the count was behind the testbench's when it was last read.
    lag: Option<i128>,
}

impl<'a> Monitor<'a> {
    /// `markers` has the marker for each of the script's marks.
    pub fn new(
        design: &'a Design,
        sequences: &'a [Sequence],
        markers: Vec<&'a Marker>,
        progress: Progress<'a>,
    ) -> Self {
        Self {
            design,
            sequences,
            markers,
            progress,
            observed: Observed::default(),
            outcome: blank(sequences.first()),
            covered: Vec::new(),
            scoreboards: VecDeque::new(),
            counter: CycleCount::default(),
            now: 0,
            active_at: 0,
            awaits_clock: false,
        }
    }

    /// Handles a line that the testbench printed.
    pub fn line(&mut self, line: &str) {
        let (kind, rest) = line.split_once(' ').unwrap_or_default();
        let words: Vec<_> = rest.split(' ').collect();
        let number = |word: &str| u128::from_str_radix(word, 16).ok();
        let understood = match (kind, &words[..]) {
            ("beat", &[address, strobe, data, clock]) => {
                self.clock(clock);
                let beat = number(address).zip(number(strobe)).zip(hex::decode(data).ok());
                beat.map(|((address, strobe), mut data)| {
                    data.reverse();
                    self.beat(address as u64, strobe, &data);
                })
            }
            ("sent", &[user, last, keep, data, clock]) => {
                self.clock(clock);
                number(keep).zip(hex::decode(data).ok()).map(|(keep, mut data)| {
                    data.reverse();
                    self.streamed(Sideband { user: user == "1", last: last == "1", keep }, &data);
                })
            }
            ("read", &[address, value]) => number(address)
                .zip(number(value))
                .map(|(address, value)| self.read(address as u32, value as u32)),
            ("mark", &[mark]) => number(mark).map(|mark| self.mark(mark as usize)),
            ("clock", &[clock]) => return self.clock(clock),
            ("seen", _) => return self.covered.push(CoverPoint::bus(rest.trim())),
            ("fault", _) => return self.testbench_fault(rest.trim()),
            _ => return,
        };
        if understood.is_none() {
            self.fault(&format!("the testbench printed a line with unknown (X) bits: {line}"));
        }
    }

    pub fn beat(&mut self, address: u64, strobe: u128, data: &[u8]) {
        self.score_beat(|scoreboard| scoreboard.beat(address, strobe, data));
    }

    pub fn streamed(&mut self, sideband: Sideband, data: &[u8]) {
        self.score_beat(|scoreboard| scoreboard.streamed(sideband, data));
    }

    /// Gives a beat to the scoreboard of the frame that is being written.
    fn score_beat(&mut self, beat: impl FnOnce(&mut Scoreboard) -> Vec<String>) {
        self.active_at = self.now;
        if self.scoreboards.len() > 1 && self.scoreboards[0].is_complete() {
            self.close_first();
        }
        let Some(scoreboard) = self.scoreboards.front_mut() else {
            return self.fault("the design wrote when no frame was running");
        };
        let before = scoreboard.pixels();
        let faults = beat(scoreboard);
        (self.progress)(scoreboard.pixels() - before);
        if scoreboard.has_mismatch() {
            self.observed.first_error_at.get_or_insert(self.now);
        }
        faults.iter().for_each(|fault| self.fault(fault));
    }

    pub fn read(&mut self, address: u32, value: u32) {
        let is_contradicted =
            |(register, own): &(reg::Register, u32)| register.address == address && *own != value;
        if let Some((register, _)) = reg::identity(self.design).into_iter().find(is_contradicted) {
            self.fault(&format!(
                "by its {} register, the Verilog is not the design in design.toml; generate it again",
                register.name
            ));
        }
        self.covered.extend(CoverPoint::of_read(self.design, address, value));
        if address == reg::CYCLES.address {
            self.counter.low = (value, self.now);
        } else if address == reg::CYCLES.address + 4 {
            self.outcome.rtl_cycles = Some(u64::from(value) << 32 | u64::from(self.counter.low.0));
        } else if self.design.counters() && StallCounts::addresses().any(|known| known == address) {
            self.outcome.stalls.get_or_insert_default().set(address, value);
        }
    }

    /// Acts on a mark that the script has reached.
    pub fn mark(&mut self, number: usize) {
        self.active_at = self.now;
        // Edited Verilog may print lines of its own, so an unknown mark is ignored.
        match self.markers.get(number).copied() {
            Some(Marker::Expect(expected)) => {
                self.scoreboards.push_back(Scoreboard::new(expected, self.design.dwell_bits()))
            }
            Some(Marker::KeepFrames) => _ = self.observed.kept.get_or_insert_default(),
            Some(Marker::Close) => self.close_all(),
            Some(Marker::Started) => {
                self.counter = CycleCount { started_at: self.now, ..CycleCount::default() }
            }
            Some(Marker::Ended) => (self.counter.ended_at, self.counter.lag) = (Some(self.now), None),
            Some(Marker::CheckCycles) => self.check_cycle_counter(),
            Some(Marker::Cover(point)) => self.covered.push(point.clone()),
            Some(Marker::EndOfSequence) => self.end_sequence(),
            None => {}
        }
    }

    pub fn fault(&mut self, what: &str) {
        self.observed.first_error_at.get_or_insert(self.now);
        let is_over = self.observed.outcomes.len() == self.sequences.len();
        let last = self.observed.outcomes.last_mut().filter(|_| is_over);
        let faults = &mut last.unwrap_or(&mut self.outcome).faults;
        if faults.len() < MOST_FAULTS {
            faults.push(what.into());
        }
    }

    pub fn finish(mut self) -> Observed {
        if let Some(sequence) = self.sequences.get(self.observed.outcomes.len()) {
            if self.outcome.faults.is_empty() {
                self.fault("the simulation ended before the frame did");
            }
            // Unless the sequence is a single frame, the pixels that were still to come are not reported as missing.
            if sequence.frame.is_none() {
                self.scoreboards.retain(Scoreboard::has_mismatch);
            }
            self.close_all();
            self.end_sequence();
        }
        Observed { ended_at: self.now, ..self.observed }
    }

    fn clock(&mut self, digits: &str) {
        self.now = digits.parse().unwrap_or(self.now);
        if std::mem::take(&mut self.awaits_clock) {
            self.observed.first_error_at = Some(self.now);
        }
    }

    fn testbench_fault(&mut self, what: &str) {
        if self.observed.first_error_at.is_none() {
            self.observed.first_error_at = Some(self.active_at);
            self.awaits_clock = !what.contains(" within ");
        }
        self.fault(what);
    }

    fn check_cycle_counter(&mut self) {
        let counter = &mut self.counter;
        let elapsed = counter.ended_at.unwrap_or(counter.low.1) - counter.started_at;
        let count = self.outcome.rtl_cycles.unwrap_or_default();
        let lag = i128::from(elapsed) - i128::from(count);
        match counter.lag.replace(lag) {
            _ if lag.abs() > SLACK.into() => {
                self.fault(&format!("CYCLES reads {count} after {elapsed} clocks"))
            }
            Some(before) if before != lag => self.fault(&format!(
                "CYCLES reads {count}, and by its last reading should be {}",
                i128::from(elapsed) - before
            )),
            _ => {}
        }
    }

    fn close_all(&mut self) {
        while !self.scoreboards.is_empty() {
            self.close_first();
        }
    }

    fn close_first(&mut self) {
        let scoreboard = self.scoreboards.pop_front().expect("a frame is expected");
        let expected = scoreboard.expected;
        let (captured, fault) = scoreboard.close();
        fault.into_iter().for_each(|fault| self.fault(fault));
        let Some(captured) = captured else {
            return;
        };
        self.observed.kept.iter_mut().for_each(|kept| kept.push(captured.actual.clone()));
        if captured.mismatches.count() > 0 {
            self.observed.first_error_at.get_or_insert(self.now);
        } else if expected.completeness == Completeness::Whole {
            self.covered.extend(CoverPoint::of_frame(self.design, &expected.job, &captured.actual));
        }
        if self.outcome.mismatches.count() == 0 {
            self.outcome.mismatches = captured.mismatches.clone();
        }
        if self.observed.captured.as_ref().is_none_or(|earlier| earlier.mismatches.count() == 0) {
            self.observed.captured = Some(captured);
        }
    }

    fn end_sequence(&mut self) {
        let next = blank(self.sequences.get(self.observed.outcomes.len() + 1));
        let (outcome, covered) = (std::mem::replace(&mut self.outcome, next), self.covered.drain(..));
        if outcome.passed() {
            self.observed.coverage.hit(covered);
        }
        self.observed.outcomes.push(outcome);
    }
}

/// The outcome of a sequence that has only just begun.
fn blank(sequence: Option<&Sequence>) -> Outcome {
    let trial = sequence.and_then(|sequence| sequence.frame.as_ref()).map(|frame| &frame.trial);
    let (width, height) = trial.map_or((0, 0), |trial| (trial.job.width, trial.job.height));
    Outcome { sim_cycles: trial.map(|trial| trial.report.cycles), ..Outcome::new(width, height) }
}

#[cfg(test)]
mod tests;
