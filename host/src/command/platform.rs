//! What a request says of a design's clock, its memory and a board's serial line.

use std::ops::RangeInclusive;

use mandelpipe_constraints::Project;

use super::part::{self, BAUD_RANGE, DEFAULT_BAUD};
use crate::analyse::platform::Platform;
use crate::error::require_within;
use crate::setting::{BAUD, CLOCK_MHZ, MEMORY_GBPS, MEMORY_LATENCY};
use crate::{Result, Target};

/// A model can run at any clock, far beyond those that a project can be made for.
pub(crate) const MODELLED_MHZ_RANGE: RangeInclusive<f64> = 0.001..=100_000.0;
pub(crate) const GBPS_RANGE: RangeInclusive<f64> = 0.0001..=1e6;
pub(crate) const LATENCY_RANGE: RangeInclusive<u32> = 0..=1_000_000;
pub(super) const DEFAULT_LATENCY: u32 = 32;

/// What a modelled design runs among.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PlatformSettings {
    /// The clock: 0.001 to 100,000. Default: the target's, or 200.
    pub clock_mhz: Option<f64>,
    /// The memory's rate, in 10⁹ bytes a second: 0.0001 to 1,000,000. Default: unlimited.
    pub memory_gbps: Option<f64>,
    /// Idle clocks between a burst's last beat and its response: up to 1,000,000. Default: 32.
    pub memory_latency: Option<u32>,
    /// The rate of a board's serial line: 9,600 to 12,000,000. Default: 1,000,000.
    pub baud: Option<u32>,
}

impl PlatformSettings {
    pub(super) fn check(&self) -> Result<()> {
        require_within(CLOCK_MHZ, self.clock_mhz, MODELLED_MHZ_RANGE)?;
        require_within(MEMORY_GBPS, self.memory_gbps, GBPS_RANGE)?;
        require_within(MEMORY_LATENCY, self.memory_latency, LATENCY_RANGE)?;
        require_within(BAUD, self.baud, BAUD_RANGE)
    }

    pub(super) fn for_target(&self, target: Option<&Target>) -> Platform {
        let clock = part::clock(self.clock_mhz, target);
        // A slow clock can't make the default rate, so a design for it will have the one that always works.
        let suits = |&baud: &u32| Project::check_rates(target, clock.mhz, baud).is_ok();
        let usual = || [DEFAULT_BAUD, Project::SURE_BAUD].into_iter().find(suits).unwrap_or(DEFAULT_BAUD);
        Platform {
            clock,
            memory_gbps: self.memory_gbps,
            memory_latency: self.memory_latency.unwrap_or(DEFAULT_LATENCY),
            baud: target.is_some_and(Target::has_board_top).then(|| self.baud.unwrap_or_else(usual)),
        }
    }
}
