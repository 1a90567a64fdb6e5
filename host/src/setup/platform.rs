//! What a request says of a design's clock, its memory and a board's serial line.

use std::ops::RangeInclusive;

use mandelpipe_constraints::Project;

use super::target::{self, BAUD_RANGE, DEFAULT_BAUD};
use crate::analyse::platform::Platform;
use crate::error::{require, require_within};
use crate::setting::{BAUD, CLOCK_MHZ, MEMORY, MEMORY_GBPS, MEMORY_LATENCY, PORT};
use crate::{Design, Dram, Result, Target};

/// A model can run at any clock, far beyond those that a project can be made for.
pub(crate) const MODELLED_MHZ_RANGE: RangeInclusive<f64> = 0.001..=100_000.0;
pub(crate) const GBPS_RANGE: RangeInclusive<f64> = 0.0001..=1e6;
pub(crate) const LATENCY_RANGE: RangeInclusive<u32> = 0..=1_000_000;
const DEFAULT_LATENCY: u32 = 32;

/// What a modelled design runs among.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlatformSettings {
    /// The clock: 0.001 to 100,000. Default: the target's, or 200.
    pub clock_mhz: Option<f64>,
    /// The DRAM that the frame is written to. Default: a memory with only a rate and a latency.
    pub memory: Option<Dram>,
    /// That memory's rate, in 10⁹ bytes a second: 0.0001 to 1,000,000. Default: unlimited.
    pub memory_gbps: Option<f64>,
    /// Idle clocks between a burst's last beat and its response: up to 1,000,000. Default: 32, or 0 more than a
    /// DRAM takes.
    pub memory_latency: Option<u32>,
    /// The rate of a board's serial line: 9,600 to 12,000,000. Default: 1,000,000.
    pub baud: Option<u32>,
}

impl PlatformSettings {
    pub(crate) fn check(&self) -> Result<()> {
        require_within(CLOCK_MHZ, self.clock_mhz, MODELLED_MHZ_RANGE)?;
        require_within(MEMORY_GBPS, self.memory_gbps, GBPS_RANGE)?;
        require_within(MEMORY_LATENCY, self.memory_latency, LATENCY_RANGE)?;
        require!(
            self.memory.is_none() || self.memory_gbps.is_none(),
            MEMORY,
            "can't be given with {MEMORY_GBPS}: a DRAM's rate follows from its timing; \
             a memory file's others-percent leaves the core only a share of it"
        );
        require_within(BAUD, self.baud, BAUD_RANGE)
    }

    pub(crate) fn require_suited_to(&self, design: &Design) -> Result<()> {
        require!(
            self.memory.is_none() || !design.is_stream(),
            MEMORY,
            "is for a frame in memory, and a screen or {PORT} stream has none; {MEMORY_GBPS} gives a sink's rate"
        );
        Ok(())
    }

    pub(crate) fn usual_latency(&self) -> u32 {
        if self.memory.is_some() { 0 } else { DEFAULT_LATENCY }
    }

    pub(crate) fn for_target(&self, target: Option<&Target>) -> Platform {
        let clock = target::clock(self.clock_mhz, target);
        // A slow clock can't make the default rate, so a design for it will have the one that always works.
        let suits = |&baud: &u32| Project::check_rates(target, clock.mhz, baud).is_ok();
        let usual = || [DEFAULT_BAUD, Project::SURE_BAUD].into_iter().find(suits).unwrap_or(DEFAULT_BAUD);
        Platform {
            clock,
            memory_gbps: self.memory_gbps,
            dram: self.memory.as_ref().map(|dram| dram.figures),
            memory_latency: self.memory_latency.unwrap_or(self.usual_latency()),
            baud: target.is_some_and(Target::has_board_top).then(|| self.baud.unwrap_or_else(usual)),
        }
    }
}
