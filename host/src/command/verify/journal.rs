//! The scenes that were checked, and from them a result, JUnit XML and a page.

use super::result::{FailedScene, VerifyResult};
use crate::output::junit::{TestCase, junit};
use crate::output::report::Page;
use crate::setting::{RANDOM, SEED, as_flags};
use crate::text::{Fact, duration, grouped};
use crate::{Design, Outcome, Scene};

/// The failures that are spelt out, and the scenes listed on a page.
const FAILURES_SHOWN: usize = 5;
const SCENES_LISTED: usize = 200;

/// One scene, checked.
pub(super) struct Checked {
    pub scene: Scene,
    pub iterations: u64,
    pub outcome: Outcome,
    /// The command that runs it alone, if the request came from one.
    pub command: Option<String>,
    pub seconds: f64,
}

pub(super) struct Journal {
    pub design: Design,
    /// What was checked, and by what.
    pub checked: String,
    pub scenes: Vec<Checked>,
    /// The seed, if the scenes were random.
    pub seed: Option<u64>,
    /// Why cycles are reported and not judged, if so.
    pub unjudged: Option<&'static str>,
    pub build_seconds: f64,
    /// The requests that were sent again, on a board.
    pub retries: Option<u64>,
}

impl Journal {
    fn failures(&self) -> impl Iterator<Item = (usize, &Checked)> {
        (1..).zip(&self.scenes).filter(|(_, checked)| !checked.outcome.passed())
    }

    pub fn passed(&self) -> bool {
        self.failures().next().is_none()
    }

    /// The scene to show: the first that failed, or else the first.
    pub fn telling(&self) -> &Checked {
        self.failures().next().map_or(&self.scenes[0], |(_, checked)| checked)
    }

    fn total(&self, of: impl Fn(&Checked) -> Option<u64>) -> Option<u64> {
        self.scenes.iter().map(of).sum()
    }

    fn seconds(&self) -> f64 {
        self.scenes.iter().map(|checked| checked.seconds).sum()
    }

    /// The result in a line.
    fn headline(&self) -> String {
        let outcome = self.telling().outcome.to_string();
        match self.seed {
            Some(_) => format!("{} of {} scenes failed", self.failures().count(), self.scenes.len()),
            None if self.passed() => outcome,
            None => format!("FAILED: {}", outcome.lines().next().unwrap_or_default()),
        }
    }

    fn facts(&self) -> Vec<Fact> {
        let scene = match self.seed {
            Some(seed) => as_flags(&format!("{} random ones from {SEED} {seed}", self.scenes.len())),
            None => self.scenes[0].scene.to_string(),
        };
        let host = match self.retries {
            Some(retries) => {
                format!("ran in {}, with {retries} requests sent again", duration(self.seconds()))
            }
            None => format!("built in {}, ran in {}", duration(self.build_seconds), duration(self.seconds())),
        };
        let mut cycles =
            format!("{} measured", self.total(|c| c.outcome.rtl_cycles).map_or("none".into(), grouped));
        cycles.extend(
            self.total(|c| c.outcome.sim_cycles).map(|cycles| format!(", {} predicted", grouped(cycles))),
        );
        cycles.extend(self.unjudged.map(|why| format!(" (not judged: {why})")));
        vec![
            ("Scene", scene),
            ("Design", self.design.to_string()),
            ("Checked", self.checked.clone()),
            ("Host", host),
            ("Cycles", cycles),
            ("Check", self.headline()),
        ]
    }

    fn failure(&self) -> Option<String> {
        let (first, _) = self.failures().next()?;
        if self.seed.is_none() {
            return Some(self.telling().outcome.to_string());
        }
        let mut text = self.headline();
        for (n, Checked { outcome, command, .. }) in self.failures().take(FAILURES_SHOWN) {
            text += &format!("\n\nscene {n}: {outcome}");
            text.extend(command.iter().map(|command| format!("\nto run it alone: {command}")));
        }
        if first > 1 {
            text += &format!(
                "\n\nIf a scene passes alone, it needs those before it: {RANDOM} {first} stops at the first."
            );
        }
        Some(text)
    }

    pub fn into_result(self) -> VerifyResult {
        let failure = |(scene, checked): (usize, &Checked)| FailedScene {
            scene,
            command: checked.command.clone(),
            message: checked.outcome.to_string(),
        };
        let sum = |of: fn(&Checked) -> u64| self.scenes.iter().map(of).sum();
        VerifyResult {
            pixels: sum(|checked| checked.scene.pixels()),
            iterations: sum(|checked| checked.iterations),
            mismatches: sum(|checked| checked.outcome.mismatches.count()),
            rtl_cycles: self.total(|checked| checked.outcome.rtl_cycles),
            sim_cycles: self.total(|checked| checked.outcome.sim_cycles),
            seconds: self.seconds(),
            build_seconds: self.build_seconds,
            faults: self.scenes.iter().flat_map(|checked| checked.outcome.faults.clone()).collect(),
            scenes: self.scenes.len(),
            failures: self.failures().map(failure).collect(),
            retries: self.retries,
            failure: self.failure(),
            summary: self.facts(),
            checked: self.checked,
            design: self.design,
            outcomes: self.scenes.into_iter().map(|checked| (checked.scene, checked.outcome)).collect(),
        }
    }

    pub fn junit(&self) -> String {
        let case = |(n, checked): (usize, &Checked)| TestCase {
            name: format!("scene {n}: {}", checked.scene),
            seconds: checked.seconds,
            failure: (!checked.outcome.passed()).then(|| checked.outcome.to_string()),
            command: checked.command.clone().unwrap_or_default(),
        };
        junit(&self.design.to_string(), &self.checked, &(1..).zip(&self.scenes).map(case).collect::<Vec<_>>())
    }

    /// Adds the result to a page.
    pub fn add_to(&self, page: Page) -> Page {
        let passed = (1..).zip(&self.scenes).filter(|(_, checked)| checked.outcome.passed());
        let listed = self.failures().chain(passed).take(if self.seed.is_some() { SCENES_LISTED } else { 0 });
        let row = |(n, Checked { scene, outcome, .. }): (usize, &Checked)| {
            let [rtl, sim] =
                [outcome.rtl_cycles, outcome.sim_cycles].map(|cycles| cycles.map_or("none".into(), grouped));
            let result = if outcome.passed() { "passed" } else { "FAILED" };
            [format!("{n}: {scene}"), rtl, sim, grouped(outcome.mismatches.count()), result.into()]
        };
        let note = format!(
            "Failures come first, and at most {SCENES_LISTED} are listed. The rest of the page shows the first."
        );
        let heading = ["Scene", "Cycles measured", "Predicted", "Pixels that differ", "Result"];
        page.facts(&self.facts())
            .check(&self.headline(), self.failure().as_deref())
            .differences(Some(&self.telling().outcome.mismatches), "Where pixels differ")
            .table("Scenes", &note, heading, &listed.map(row).collect::<Vec<_>>())
    }
}
