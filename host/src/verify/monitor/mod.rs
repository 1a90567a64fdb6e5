//! Judges what a design does on its ports, whichever simulator runs it.

mod capture;

use std::collections::VecDeque;

use mandelpipe_hdl::registers as reg;

use capture::Capture;
pub(crate) use capture::Drawn;
pub(super) use capture::StreamMarks;

use super::coverage::{Point, Tally};
use super::episode::{Cue, Episode, Extent, SLACK};
use super::{Outcome, StallCounts};
use crate::{Design, Progress};

/// The faults kept of an episode; one slip tends to repeat on every beat.
const MOST_FAULTS: usize = 3;

/// What a run of episodes has shown.
#[derive(Debug, Default)]
pub(crate) struct Observed {
    /// Up to the first episode that didn't finish.
    pub outcomes: Vec<Outcome>,
    /// The clock of the first thing that was wrong. For a hang, that of the last thing that happened.
    pub wrong_at: Option<u64>,
    pub ended_at: u64,
    /// The first frame with a wrong pixel, or else the last.
    pub drawn: Option<Drawn>,
    /// What the episodes that passed have covered.
    pub tally: Tally,
}

pub(super) struct Monitor<'a> {
    design: &'a Design,
    episodes: &'a [Episode],
    cues: Vec<&'a Cue>,
    progress: Progress<'a>,
    observed: Observed,
    /// Of the running episode.
    outcome: Outcome,
    reached: Vec<Point>,
    /// The frames that are expected, the one being written first.
    captures: VecDeque<Capture<'a>>,
    counter: CycleCount,
    now: u64,
    /// The clock of the last beat or mark.
    active_at: u64,
    /// The testbench has told of a fault, and its clock comes next.
    awaits_clock: bool,
}

/// What is known of the time that CYCLES should show.
#[derive(Default)]
struct CycleCount {
    launched_at: u64,
    ended_at: Option<u64>,
    /// The low word, and when it was read.
    low: (u32, u64),
    /// How far the count was behind the testbench's when it was last read.
    lag: Option<i128>,
}

impl<'a> Monitor<'a> {
    /// `cues` has the cue of each of the script's marks.
    pub fn new(
        design: &'a Design,
        episodes: &'a [Episode],
        cues: Vec<&'a Cue>,
        progress: Progress<'a>,
    ) -> Self {
        Self {
            design,
            episodes,
            cues,
            progress,
            observed: Observed::default(),
            outcome: blank(episodes.first()),
            reached: Vec::new(),
            captures: VecDeque::new(),
            counter: CycleCount::default(),
            now: 0,
            active_at: 0,
            awaits_clock: false,
        }
    }

    /// A line that the testbench printed.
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
                    self.streamed(StreamMarks { user: user == "1", last: last == "1", keep }, &data);
                })
            }
            ("read", &[address, value]) => number(address)
                .zip(number(value))
                .map(|(address, value)| self.read(address as u32, value as u32)),
            ("mark", &[mark]) => number(mark).map(|mark| self.mark(mark as usize)),
            ("clock", &[clock]) => return self.clock(clock),
            ("seen", _) => return self.reached.push(Point::bus(rest.trim())),
            ("fault", _) => return self.testbench_fault(rest.trim()),
            _ => return,
        };
        if understood.is_none() {
            self.fault(&format!("the testbench printed a line with unknown (X) bits: {line}"));
        }
    }

    pub fn beat(&mut self, address: u64, strobe: u128, data: &[u8]) {
        self.take_in(|capture| capture.beat(address, strobe, data));
    }

    pub fn streamed(&mut self, marks: StreamMarks, data: &[u8]) {
        self.take_in(|capture| capture.streamed(marks, data));
    }

    /// Gives a beat to the frame that is being written.
    fn take_in(&mut self, beat: impl FnOnce(&mut Capture) -> Vec<String>) {
        self.active_at = self.now;
        if self.captures.len() > 1 && self.captures[0].is_complete() {
            self.close_first();
        }
        let Some(capture) = self.captures.front_mut() else {
            return self.fault("the design wrote when no frame was running");
        };
        let before = capture.pixels();
        let faults = beat(capture);
        (self.progress)(capture.pixels() - before);
        if capture.has_mismatch() {
            self.observed.wrong_at.get_or_insert(self.now);
        }
        faults.iter().for_each(|fault| self.fault(fault));
    }

    pub fn read(&mut self, address: u32, value: u32) {
        let is_belied = |(register, own): &(reg::Register, u32)| register.address == address && *own != value;
        if let Some((register, _)) = reg::identity(self.design).into_iter().find(is_belied) {
            self.fault(&format!(
                "by its {} register, the Verilog is not the design in design.toml; generate it again",
                register.name
            ));
        }
        self.reached.extend(Point::of_read(self.design, address, value));
        if address == reg::CYCLES.address {
            self.counter.low = (value, self.now);
        } else if address == reg::CYCLES.address + 4 {
            self.outcome.rtl_cycles = Some(u64::from(value) << 32 | u64::from(self.counter.low.0));
        } else if self.design.counters() && StallCounts::addresses().any(|known| known == address) {
            self.outcome.stalls.get_or_insert_default().set(address, value);
        }
    }

    /// The script has got to one of its marks.
    pub fn mark(&mut self, number: usize) {
        self.active_at = self.now;
        // An edit may print lines of its own.
        match self.cues.get(number).copied() {
            Some(Cue::Expect(expected)) => {
                self.captures.push_back(Capture::new(expected, self.design.dwell_bits()))
            }
            Some(Cue::Close) => self.close_all(),
            Some(Cue::Launched) => {
                self.counter = CycleCount { launched_at: self.now, ..CycleCount::default() }
            }
            Some(Cue::Ended) => (self.counter.ended_at, self.counter.lag) = (Some(self.now), None),
            Some(Cue::Counted) => self.judge_count(),
            Some(Cue::Reached(point)) => self.reached.push(point.clone()),
            Some(Cue::Over) => self.end_episode(),
            None => {}
        }
    }

    pub fn fault(&mut self, what: &str) {
        self.observed.wrong_at.get_or_insert(self.now);
        let is_over = self.observed.outcomes.len() == self.episodes.len();
        let last = self.observed.outcomes.last_mut().filter(|_| is_over);
        let faults = &mut last.unwrap_or(&mut self.outcome).faults;
        if faults.len() < MOST_FAULTS {
            faults.push(what.into());
        }
    }

    pub fn finish(mut self) -> Observed {
        if let Some(episode) = self.episodes.get(self.observed.outcomes.len()) {
            if self.outcome.faults.is_empty() {
                self.fault("the simulation ended before the frame did");
            }
            // In a longer story, the pixels that were still to come are beside the point.
            if episode.frame.is_none() {
                self.captures.retain(Capture::has_mismatch);
            }
            self.close_all();
            self.end_episode();
        }
        Observed { ended_at: self.now, ..self.observed }
    }

    fn clock(&mut self, digits: &str) {
        self.now = digits.parse().unwrap_or(self.now);
        if std::mem::take(&mut self.awaits_clock) {
            self.observed.wrong_at = Some(self.now);
        }
    }

    fn testbench_fault(&mut self, what: &str) {
        if self.observed.wrong_at.is_none() {
            self.observed.wrong_at = Some(self.active_at);
            self.awaits_clock = !what.contains(" within ");
        }
        self.fault(what);
    }

    fn judge_count(&mut self) {
        let counter = &mut self.counter;
        let elapsed = counter.ended_at.unwrap_or(counter.low.1) - counter.launched_at;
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
        while !self.captures.is_empty() {
            self.close_first();
        }
    }

    fn close_first(&mut self) {
        let capture = self.captures.pop_front().expect("a frame is expected");
        let expected = capture.expected;
        let (drawn, fault) = capture.close();
        fault.into_iter().for_each(|fault| self.fault(fault));
        let Some(drawn) = drawn else {
            return;
        };
        if drawn.mismatches.count() > 0 {
            self.observed.wrong_at.get_or_insert(self.now);
        } else if expected.extent == Extent::Whole {
            self.reached.extend(Point::of_frame(self.design, &expected.job, &drawn.actual));
        }
        if self.outcome.mismatches.count() == 0 {
            self.outcome.mismatches = drawn.mismatches.clone();
        }
        if self.observed.drawn.as_ref().is_none_or(|earlier| earlier.mismatches.count() == 0) {
            self.observed.drawn = Some(drawn);
        }
    }

    fn end_episode(&mut self) {
        let next = blank(self.episodes.get(self.observed.outcomes.len() + 1));
        let (outcome, reached) = (std::mem::replace(&mut self.outcome, next), self.reached.drain(..));
        if outcome.passed() {
            self.observed.tally.hit(reached);
        }
        self.observed.outcomes.push(outcome);
    }
}

/// The outcome of an episode that has only begun.
fn blank(episode: Option<&Episode>) -> Outcome {
    let trial = episode.and_then(|episode| episode.frame.as_ref()).map(|frame| &frame.trial);
    let (width, height) = trial.map_or((0, 0), |trial| (trial.job.width, trial.job.height));
    Outcome { sim_cycles: trial.map(|trial| trial.report.cycles), ..Outcome::new(width, height) }
}

#[cfg(test)]
mod tests;
