//! What a request says of a design's clock, its memory and a board's serial line.

use std::ops::RangeInclusive;

use mandelpipe_constraints::Project;

use super::target::{self, DEFAULT_BAUD, baud_row};
use crate::analyse::platform::Platform;
use crate::error::require;
use crate::schema::syntax::{input, real_in, whole_in};
use crate::schema::{Field, field, settings};
use crate::setting::{CLOCK_MHZ, MEMORY, MEMORY_GBPS, MEMORY_LATENCY, PORT};
use crate::{Design, Dram, Result, Target};

pub(crate) const GBPS_RANGE: RangeInclusive<f64> = 0.0001..=1e6;
pub(crate) const LATENCY_RANGE: RangeInclusive<u32> = 0..=1_000_000;
const DEFAULT_LATENCY: u32 = 32;

settings! {
    /// A modelled design's clock, its memory and its serial line.
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct PlatformSettings {
        /// The clock, 0.001 to 100000. Default: the target's, or 200.
        #[setting(field(CLOCK_MHZ, real_in("MHZ", 0.001..=100_000.0)))]
        pub clock_mhz: Option<f64>,
        /// Model a DRAM's banks, rows and refresh: `sdram-100`, `ddr3-800`, `ddr4-2400`, or your own TOML file.
        /// Default: only a rate and a latency.
        #[setting(memory_row().overridden_by(&[MEMORY_GBPS]))]
        pub memory: Option<Dram>,
        /// The memory's rate, in 10^9 bytes a second, 0.0001 to 1000000. Default: unlimited.
        #[setting(field(MEMORY_GBPS, real_in("GBPS", GBPS_RANGE)).overridden_by(&[MEMORY]))]
        pub memory_gbps: Option<f64>,
        /// Idle clocks between a burst's last beat and its response, 0 to 1000000. With ‹memory›, they are added to
        /// the DRAM's own latency. Default: 32, but 0 for a DRAM.
        #[setting(field(MEMORY_LATENCY, whole_in("CYCLES", LATENCY_RANGE)))]
        pub memory_latency: Option<u32>,
        /// The rate of a board's serial line, 9600 to 12000000. Default: 1000000.
        #[setting(baud_row())]
        pub baud: Option<u32>,
    }
    under "Platform"
}

fn memory_row() -> Field<Option<Dram>> {
    let get = |memory: &Option<Dram>| memory.as_ref().map(|dram| dram.word().into());
    Field::new(MEMORY, input("NAME|FILE"), get, |memory, name| {
        Dram::load(name).map(|dram| *memory = Some(dram))
    })
}

impl PlatformSettings {
    pub(crate) fn require_one_memory(&self) -> Result<()> {
        require!(
            self.memory.is_none() || self.memory_gbps.is_none(),
            MEMORY,
            "can't be given with {MEMORY_GBPS}: a DRAM's rate follows from its timing; \
             a memory file's others-percent leaves the core only a share of it"
        );
        Ok(())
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
