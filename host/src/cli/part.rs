//! Placing a design on a part: the `--target` flag and the clocks.

use std::ops::RangeInclusive;
use std::path::Path;

use clap::Args;
use mandelpipe_constraints::{Project, Resources, Target};
use serde_json::{Value, json};

use super::console::Console;
use super::values::{real_in, whole_in};
use crate::analyse::clock::Clock;
use crate::system::files::read_settings;
use crate::{Design, Error, Result};

pub(super) const BAUD: RangeInclusive<u32> = 9600..=12_000_000;
/// The usual USB adapters make this exactly, and any clock from 25 MHz is close enough to a multiple.
pub(super) const DEFAULT_BAUD: u32 = 1_000_000;

pub(super) fn resources(Resources { luts, ffs, dsps, rams }: Resources) -> Value {
    json!({ "luts": luts, "ffs": ffs, "dsps": dsps, "rams": rams })
}

/// A built-in target, or a user's file.
pub(super) fn load(name: &Path) -> Result<Target> {
    if let Some(target) = name.to_str().and_then(Target::named) {
        return Ok(target);
    }
    if name.extension().is_none() && !name.is_file() {
        let known: Vec<_> = Target::built_in().into_iter().map(|target| target.name).collect();
        return Err(Error::Input(format!(
            "--target {}: expected a .toml file or one of: {}",
            name.display(),
            known.join(", ")
        )));
    }
    let stem = name.file_stem().unwrap_or_default().to_string_lossy();
    Target::parse(&stem, &read_settings(name)?)
        .map_err(|error| Error::Input(format!("{}:{error}", name.display())))
}

pub(super) fn describe(target: &Target) -> String {
    format!("{} ({}, {})", target.name, target.family, target.part)
}

pub(super) fn clock(given_mhz: Option<f64>, target: Option<&Target>) -> Clock {
    Clock { mhz: given_mhz.or(target.and_then(|target| target.clock_mhz)).unwrap_or(200.0) }
}

/// A time at a clock or a baud rate that the target can't have would mislead.
pub(super) fn rates_warning(clock: Clock, baud: Option<u32>, target: Option<&Target>) -> Option<String> {
    Project::check_rates(target, clock.mhz, baud.unwrap_or(DEFAULT_BAUD))
        .err()
        .map(|error| format!("--{error}"))
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Target")]
pub(super) struct ClockFlags {
    /// The clock that timing must meet, which a board's PLL makes, 1 to 2000 [default: the target's, or 200]
    #[arg(long, value_name = "MHZ", value_parser = real_in(1.0..=2000.0))]
    pub clock_mhz: Option<f64>,
    /// The rate of a board's serial line, 9600 to 12000000 [default: 1000000]
    #[arg(long, value_name = "RATE", value_parser = whole_in(BAUD))]
    baud: Option<u32>,
}

impl ClockFlags {
    pub fn project(&self, design: &Design, target: &Target, console: Console) -> Result<Project> {
        let wanted = clock(self.clock_mhz, Some(target));
        let project = Project::new(design, target, wanted.mhz, self.baud.unwrap_or(DEFAULT_BAUD));
        let project = project.map_err(|error| Error::Input(format!("--{error}")))?;
        let made = Clock::of(&project);
        if (made.mhz / wanted.mhz - 1.0).abs() > 1e-4 {
            console.warn(Some(&format!("the PLL can't make {wanted}, so the clock is {made}")));
        }
        console.warn(rates_warning(wanted, self.baud, Some(target)).as_deref());
        console.warn(project.warning().as_deref());
        Ok(project)
    }
}
