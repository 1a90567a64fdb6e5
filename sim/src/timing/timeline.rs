//! A unit's activity over time, in the same space for a frame of any length.

use super::entry::Entry;
use crate::Activity;

const MOST_SAMPLES: usize = 256;

#[derive(Clone)]
pub(super) struct Timeline {
    samples: Vec<Activity>,
    interval: u64,
    due: u64,
}

impl Timeline {
    /// A sample costs a look at each clock of the lap, so they are at least a lap apart.
    pub fn new(lap: u32) -> Self {
        Self { samples: Vec::new(), interval: lap.into(), due: 0 }
    }

    pub fn watch(&mut self, entry: &Entry) {
        if entry.now() < self.due {
            return;
        }
        if self.samples.len() == MOST_SAMPLES {
            self.samples = self.samples.iter().copied().step_by(2).collect();
            self.interval = entry.now() / (MOST_SAMPLES as u64 / 2);
        }
        self.samples.push(entry.activity_so_far());
        self.due = entry.now() + self.interval;
    }

    /// The samples, then the last pixel's entry, the unit's end and the frame's.
    pub fn finish(&self, entry: &Entry, finished_at: u64, cycles: u64) -> Vec<Activity> {
        let ends =
            [entry.activity_so_far(), entry.activity(finished_at.max(entry.now())), entry.activity(cycles)];
        let mut all: Vec<_> =
            self.samples.iter().copied().chain(ends).filter(|s| s.clocks() <= cycles).collect();
        all.dedup_by_key(|sample| sample.clocks());
        all
    }
}
