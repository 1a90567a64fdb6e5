//! Judges what a design does on its ports, whichever simulator runs it.

use mandelpipe_hdl::registers as reg;

use super::script::LAST_READ;
use super::{Outcome, Trial, little_endian};
use crate::{Design, Mismatch, Mismatches, Progress};

pub(super) struct Monitor<'a> {
    design: &'a Design,
    /// The running trial, and those after it.
    trials: &'a [Trial],
    progress: Progress<'a>,
    outcomes: Vec<Outcome>,
    capture: Option<Capture>,
}

/// What has been seen of one frame.
struct Capture {
    outcome: Outcome,
    /// A bit for each pixel.
    written: Vec<u64>,
    cycles_low: u32,
}

impl<'a> Monitor<'a> {
    pub fn new(design: &'a Design, trials: &'a [Trial], progress: Progress<'a>) -> Self {
        Self { design, trials, progress, outcomes: Vec::new(), capture: trials.first().map(Capture::new) }
    }

    /// A line that the testbench printed.
    pub fn line(&mut self, line: &str) {
        let (kind, rest) = line.split_once(' ').unwrap_or_default();
        let mut words = rest.split(' ');
        let mut number = || u128::from_str_radix(words.next()?, 16).ok();
        let understood = match kind {
            "beat" => number().zip(number()).zip(words.next().and_then(|data| hex::decode(data).ok())).map(
                |((address, strobe), mut data)| {
                    data.reverse();
                    self.beat(address as u64, strobe, &data);
                },
            ),
            "read" => number().zip(number()).map(|(address, value)| self.read(address as u32, value as u32)),
            "fault" => return self.fault(rest.trim()),
            _ => return,
        };
        if understood.is_none() {
            self.fault(&format!("the testbench printed a line with unknown (X) bits: {line}"));
        }
    }

    pub fn beat(&mut self, address: u64, strobe: u128, data: &[u8]) {
        let Some((capture, trial)) = self.capture.as_mut().zip(self.trials.first()) else {
            return self.fault("the design wrote after its last frame");
        };
        let (job, size) = (&trial.job, self.design.dwell_bits() as usize / 8);
        let (stride, whole, mut pixels) = (u64::from(job.layout.stride), (1 << size) - 1, 0);
        for (offset, bytes) in (0..).step_by(size).zip(data.chunks(size)) {
            let (address, lanes) = (address.wrapping_add(offset), strobe >> offset & whole);
            let place =
                address.checked_sub(job.layout.base).map(|at| (at % stride / size as u64, at / stride));
            match place.filter(|&(x, y)| x < u64::from(job.width) && y < u64::from(job.height)) {
                _ if lanes == 0 => {}
                None => capture.fault(format!("the design wrote outside the frame, at address {address:#x}")),
                Some((x, y)) if lanes != whole => {
                    capture.fault(format!("only part of the dwell at x={x}, y={y} was written"))
                }
                Some((x, y)) => {
                    capture.pixel(trial, x as u32, y as u32, little_endian(bytes));
                    pixels += 1;
                }
            }
        }
        (self.progress)(pixels);
    }

    pub fn read(&mut self, address: u32, value: u32) {
        let is_belied = |(register, own): &(reg::Register, u32)| register.address == address && *own != value;
        if let Some((register, _)) = reg::identity(self.design).into_iter().find(is_belied) {
            self.fault(&format!(
                "by its {} register, the Verilog is not the design in design.toml; generate it again",
                register.name
            ));
        }
        match &mut self.capture {
            Some(capture) if address == reg::CYCLES.address => capture.cycles_low = value,
            Some(capture) if address == LAST_READ => {
                capture.outcome.rtl_cycles = Some(u64::from(value) << 32 | u64::from(capture.cycles_low));
                self.close();
            }
            _ => {}
        }
    }

    pub fn fault(&mut self, what: &str) {
        let running = self.capture.as_mut().map(|capture| &mut capture.outcome);
        if let Some(outcome) = running.or(self.outcomes.last_mut()) {
            outcome.faults.push(what.into());
        }
    }

    /// The outcomes, up to the first frame that didn't finish.
    pub fn finish(mut self) -> Vec<Outcome> {
        if self.capture.as_ref().is_some_and(|capture| capture.outcome.faults.is_empty()) {
            self.fault("the simulation ended before the frame did");
        }
        self.trials = &self.trials[..self.trials.len().min(1)];
        self.close();
        self.outcomes
    }

    fn close(&mut self) {
        let Some((mut capture, (trial, rest))) = self.capture.take().zip(self.trials.split_first()) else {
            return;
        };
        for (y, x) in (0..trial.job.height).flat_map(|y| (0..trial.job.width).map(move |x| (y, x))) {
            if !capture.mark(trial, x, y) {
                let expected = trial.reference.dwell(x, y);
                capture.outcome.mismatches.add(Mismatch { x, y, expected, actual: None });
            }
        }
        self.outcomes.push(capture.outcome);
        (self.trials, self.capture) = (rest, rest.first().map(Capture::new));
    }
}

impl Capture {
    fn new(trial: &Trial) -> Self {
        let pixels = u64::from(trial.job.width) * u64::from(trial.job.height);
        let outcome = Outcome {
            mismatches: Mismatches::in_frame(trial.job.width, trial.job.height),
            faults: Vec::new(),
            rtl_cycles: None,
            sim_cycles: Some(trial.report.cycles),
        };
        Self { outcome, written: vec![0; pixels.div_ceil(64) as usize], cycles_low: 0 }
    }

    /// Marks a pixel as written, and says whether it was already.
    fn mark(&mut self, trial: &Trial, x: u32, y: u32) -> bool {
        let pixel = y as usize * trial.job.width as usize + x as usize;
        let (word, bit) = (&mut self.written[pixel / 64], 1 << (pixel % 64));
        std::mem::replace(word, *word | bit) & bit != 0
    }

    fn pixel(&mut self, trial: &Trial, x: u32, y: u32, dwell: u32) {
        let expected = trial.reference.dwell(x, y);
        if self.mark(trial, x, y) {
            self.fault(format!("the pixel at x={x}, y={y} was written twice"));
        } else if dwell != expected {
            self.outcome.mismatches.add(Mismatch { x, y, expected, actual: Some(dwell) });
        }
    }

    /// Keeps the first few; one slip tends to repeat on every beat.
    fn fault(&mut self, what: String) {
        if self.outcome.faults.len() < 3 {
            self.outcome.faults.push(what);
        }
    }
}
