//! A design's clock.

use std::fmt;

use mandelpipe_constraints::Project;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub mhz: f64,
}

impl Clock {
    pub fn of(project: &Project) -> Self {
        Self { mhz: project.clock_mhz() }
    }

    pub fn seconds(self, cycles: u64) -> f64 {
        cycles as f64 / (self.mhz * 1e6)
    }
}

/// To the kilohertz, since a PLL's rate need not be a round number.
impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} MHz", (self.mhz * 1e3).round() / 1e3)
    }
}
