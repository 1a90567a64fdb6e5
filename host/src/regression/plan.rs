//! What a regression checks: a design, its scenes, and cases of the suite.

use std::path::PathBuf;

use super::commands::RerunCommands;
use super::expected::ExpectedDwells;
use super::random::RandomScenes;
use super::results::{Results, Status, TestResult};
use super::scene::TestScene;
use crate::build::generate::read_rtl;
use crate::cluster::Shard;
use crate::output::report::Comparison;
use crate::setup::Setup;
use crate::verify::suite::Selection;
use crate::verify::{CapturedFrame, Sources};
use crate::{Palette, Result, Simulator};

/// The scenes are numbered from 1, and the cases after them.
pub(crate) struct Plan {
    pub setup: Setup,
    /// The generated folder whose Verilog is checked as it is now.
    pub rtl: Option<PathBuf>,
    pub simulator: Simulator,
    pub scenes: Scenes,
    pub cases: Vec<Selection>,
    pub is_whole_suite: bool,
    /// Why there are no cases, if so.
    pub no_suite: Option<String>,
    /// The part that this process runs.
    pub shard: Option<Shard>,
    pub expected: ExpectedDwells,
    /// Whether the dwells are the user's own, and not what the design's model gives.
    pub has_own_arithmetic: bool,
    /// Whether to keep the first frame that fails.
    pub keeps_failed_frame: bool,
    /// Whether to start nothing new after a failure.
    pub fail_fast: bool,
    /// The colours for pictures of a frame that is wrong, if a page may show them.
    pub palette: Option<Palette>,
    pub commands: RerunCommands,
}

pub(crate) enum Scenes {
    None,
    One(Box<TestScene>),
    Random { count: u32, generator: Box<RandomScenes> },
}

impl Plan {
    pub fn scene_count(&self) -> usize {
        match self.scenes {
            Scenes::None => 0,
            Scenes::One(_) => 1,
            Scenes::Random { count, .. } => count as usize,
        }
    }

    /// The numbers of the scenes and cases in a shard.
    pub(super) fn numbers(&self, shard: Shard) -> impl Iterator<Item = usize> + use<> {
        shard.items(self.scene_count() + self.cases.len())
    }

    /// The numbers of the scenes and cases that this process runs.
    pub(super) fn own_numbers(&self) -> impl Iterator<Item = usize> + use<> {
        self.numbers(self.shard.unwrap_or_default())
    }

    /// The case with this number, or `None` if the number is a scene's.
    pub(super) fn case(&self, number: usize) -> Option<&Selection> {
        self.cases.get(number.checked_sub(self.scene_count() + 1)?)
    }

    pub fn scene(&self, number: usize) -> Result<TestScene> {
        match &self.scenes {
            Scenes::One(test) => Ok(TestScene::clone(test)),
            Scenes::Random { generator, .. } => generator.scene(&self.setup.design, number),
            Scenes::None => unreachable!("no scene has a number"),
        }
    }

    /// Whether the run aims at full coverage, so that missed points are worth listing.
    pub fn is_thorough(&self) -> bool {
        !self.has_own_arithmetic && (self.is_whole_suite || matches!(self.scenes, Scenes::Random { .. }))
    }

    /// The core's Verilog.
    pub(super) fn sources(&self) -> Result<Sources> {
        let mut sources = Sources::new(&self.setup.design, self.rtl.as_deref().map(read_rtl).transpose()?);
        sources.has_own_arithmetic = self.has_own_arithmetic;
        Ok(sources)
    }

    /// The results of scenes and cases that did not run.
    pub(super) fn left_out(&self, numbers: impl Iterator<Item = usize>, status: &Status) -> Results {
        let entry = |number| TestResult::left_out(number, self.case(number), status.clone());
        Results { entries: numbers.map(entry).collect(), ..Results::default() }
    }

    /// Adds the result of a scene or a case. If its frame is the first wrong one, a report gets its pictures.
    pub(super) fn record(&self, results: &mut Results, entry: TestResult, captured: Option<&CapturedFrame>) {
        if results.comparison.is_none()
            && let Some(palette) = self.palette
            && let Some(CapturedFrame { expected, actual, mismatches }) = captured
            && mismatches.count() > 0
        {
            let pictures = Comparison::new(entry.label(), palette, [expected, actual], mismatches);
            results.comparison = Some((entry.number, pictures));
        }
        if self.keeps_failed_frame && results.failed_frame.is_none() && entry.failure().is_some() {
            results.failed_frame = captured.map(|captured| (entry.number, captured.clone()));
        }
        results.entries.push(entry);
    }
}
