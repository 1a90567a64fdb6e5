//! Placing a design on a part: finding the target, and its clocks.

use std::path::{Path, PathBuf};

use mandelpipe_constraints::{Project, ScreenSetup, Target};

use crate::analyse::clock::Clock;
use crate::events::Reporter;
use crate::schema::syntax::{input, real_in, whole_in};
use crate::schema::{Field, field};
use crate::setting::{BAUD, BURST_BEATS, CLOCK_MHZ, TARGET};
use crate::system::files::read_settings;
use crate::text::path_word;
use crate::{Design, Error, Result};

/// The usual USB adapters make this exactly, and any clock from 25 MHz is close enough to a multiple.
pub(crate) const DEFAULT_BAUD: u32 = 1_000_000;

/// What a request gives as its target. Make one with `into`: from a [`Target`], or from the name of one of
/// the [`targets`](crate::command::targets), or from the path of a target's TOML file.
#[derive(Clone, Debug)]
pub struct TargetChoice(Source);

#[derive(Clone, Debug)]
enum Source {
    NameOrFile(PathBuf),
    /// The target, and its name or path for a command line.
    Loaded(Box<Target>, String),
}

impl From<Target> for TargetChoice {
    fn from(target: Target) -> Self {
        let word = target.name.clone();
        Self(Source::Loaded(target.into(), word))
    }
}

impl From<PathBuf> for TargetChoice {
    fn from(name_or_file: PathBuf) -> Self {
        Self(Source::NameOrFile(name_or_file))
    }
}

impl From<&str> for TargetChoice {
    fn from(name_or_file: &str) -> Self {
        PathBuf::from(name_or_file).into()
    }
}

impl TargetChoice {
    pub(crate) fn load(&self) -> Result<Target> {
        match &self.0 {
            Source::NameOrFile(name) => load(name),
            Source::Loaded(target, _) => Ok(*target.clone()),
        }
    }

    /// Loads the target and keeps it, since a file that is a pipe can't be read again.
    pub(crate) fn load_once(&mut self) -> Result<Target> {
        let target = self.load()?;
        self.0 = Source::Loaded(target.clone().into(), self.word());
        Ok(target)
    }

    /// Its name or its path, as an argument for a command line.
    fn word(&self) -> String {
        match &self.0 {
            Source::NameOrFile(name) => path_word(name),
            Source::Loaded(_, word) => word.clone(),
        }
    }
}

/// The row of a request's `target`.
pub(crate) fn target_row() -> Field<Option<TargetChoice>> {
    let get = |target: &Option<TargetChoice>| target.as_ref().map(|target| target.word().into());
    Field::new(TARGET, input("NAME|FILE"), get, |target, name: PathBuf| {
        *target = Some(name.into());
        Ok(())
    })
}

/// The row of a request's `baud`.
pub(crate) fn baud_row() -> Field<Option<u32>> {
    field(BAUD, whole_in("RATE", 9600..=12_000_000))
}

/// The row of the `clock_mhz` that a project is made for.
pub(crate) fn project_clock_row() -> Field<Option<f64>> {
    field(CLOCK_MHZ, real_in("MHZ", 1.0..=2000.0)).under("Target")
}

fn load(name: &Path) -> Result<Target> {
    if let Some(target) = name.to_str().and_then(Target::named) {
        return Ok(target);
    }
    if name.extension().is_none() && !name.is_file() {
        let known: Vec<_> = Target::built_in().into_iter().map(|target| target.name).collect();
        return Err(Error::about(
            TARGET,
            format!(
                "{}: expected your own target's .toml file, or one of: {}",
                name.display(),
                known.join(", ")
            ),
        ));
    }
    let stem = name.file_stem().unwrap_or_default().to_string_lossy();
    Target::parse(&stem, &read_settings(name)?)
        .map_err(|error| Error::input(format!("{}:{error}", name.display())))
}

pub(crate) fn describe(target: &Target) -> String {
    format!("{} ({}, {})", target.name, target.family, target.part)
}

pub(crate) fn clock(given_mhz: Option<f64>, target: Option<&Target>) -> Clock {
    Clock { mhz: given_mhz.or(target.and_then(|target| target.clock_mhz)).unwrap_or(200.0) }
}

/// Warns of a clock or a baud rate that the target can't have, since times at that rate would mislead.
pub(crate) fn rates_warning(clock: Clock, baud: Option<u32>, target: Option<&Target>) -> Option<String> {
    let checked = Project::check_rates(target, clock.mhz, baud.unwrap_or(DEFAULT_BAUD));
    checked.err().map(|error| Error::from(error).to_string())
}

/// Warns of bursts that are too long for AXI3. Its AWLEN has four bits, so it would lose the rest of a longer burst.
pub(crate) fn bursts_warning(design: &Design, target: &Target) -> Option<String> {
    let beats = design.burst_beats();
    target.burst_limit_passed_by(design).map(|most| {
        format!(
            "{BURST_BEATS} {beats}: the processor's ports on {} are AXI3, which has bursts of up to {most} \
             beats; connect the core to one only through a bridge that splits longer bursts",
            target.name
        )
    })
}

/// The vendor's project, at the clock and the baud rate that were asked for, if any were.
pub(crate) fn project(
    design: &Design,
    target: &Target,
    clock_mhz: Option<f64>,
    baud: Option<u32>,
    screen: Option<ScreenSetup>,
    reporter: &Reporter,
) -> Result<Project> {
    let wanted = clock(clock_mhz, Some(target));
    let project = Project::with_screen(design, target, wanted.mhz, baud.unwrap_or(DEFAULT_BAUD), screen)?;
    let made = Clock::of(&project);
    if (made.mhz / wanted.mhz - 1.0).abs() > 1e-4 {
        reporter.warn(Some(format!("the PLL can't make {wanted}, so the clock is {made}")));
    }
    reporter.warn(rates_warning(wanted, baud, Some(target)));
    reporter.warn(project.warning());
    reporter.warn(project.screen_warning());
    Ok(project)
}
