//! A run's results as JUnit XML, and as a web page.

use super::summary::Summary;
use crate::analyse::verdict::TimedRun;
use crate::output::junit::{Mark, TestCase, junit};
use crate::output::report::Page;
use crate::regression::results::{Status, TestResult};
use crate::setup::design::LayoutSettings;
use crate::text::{duration, grouped};
use crate::{Result, replay};

/// The scenes that a page lists.
const SCENES_LISTED: usize = 200;

impl Summary<'_> {
    pub fn junit(&self) -> String {
        let case = |entry: &TestResult| TestCase {
            name: entry
                .figures()
                .map_or(entry.label(), |figures| format!("{}: {}", entry.label(), figures.scene)),
            seconds: entry.seconds,
            mark: match &entry.status {
                Status::Passed => None,
                Status::Failed(text) => Some((Mark::Failure, text.clone())),
                Status::Skipped(text) => Some((Mark::Skipped, text.clone())),
                Status::NotRun(text) => Some((Mark::Error, format!("not run: {text}"))),
            },
            command: entry.command.clone().unwrap_or_default(),
        };
        let cases: Vec<_> = self.results.entries.iter().map(case).collect();
        junit(&self.plan.setup.design.to_string(), &self.results.checked, &cases)
    }

    pub fn page(&self) -> Result<Page> {
        let facts: Vec<_> = self.facts().into_iter().filter(|(label, _)| *label != "Missed").collect();
        let page = self.first_scene()?.facts(&facts).check(&self.headline(), self.failure().as_deref());
        let page = page.comparison(self.results.comparison.clone().map(|(_, comparison)| comparison));
        Ok(self.tables(self.plan.setup.add_to(page.coverage(self.coverage.as_ref()))))
    }

    /// Starts the page with the first scene that failed, or else the first scene. It shows the picture and, unless a
    /// board ran the scene or its dwells are the user's own, the timing model's analysis.
    fn first_scene(&self) -> Result<Page> {
        let (plan, setup, design) = (self.plan, &self.plan.setup, &self.plan.setup.design);
        let Some(entry) = self.results.scenes().min_by_key(|entry| entry.failure().is_none()) else {
            return Ok(Page::default());
        };
        let test = plan.scene(entry.number)?;
        let captured = self.results.captured.as_ref().map(|captured| Ok(captured.expected.clone()));
        let frame = &*captured.unwrap_or_else(|| plan.expected.of(&test.scene, &|_| ()))?;
        let page = Page::default().picture(&test.scene, frame);
        if self.results.retries.is_some() || plan.has_own_arithmetic {
            return Ok(page);
        }
        let (layout, setup): (LayoutSettings, _) = (test.layout, setup.on(test.platform));
        let job = test.scene.job(design, Some(layout.of(design, &test.scene)))?;
        let case = TimedRun { design, job: &job, report: &replay(design, &job, setup.memory(), frame) };
        Ok(page.run(&case, &setup.verdict(&case, &test.scene, frame, layout), setup.platform.clock, None))
    }

    fn tables(&self, page: Page) -> Page {
        let emphasised = |word: &str| {
            if ["failed", "not run"].contains(&word) { word.to_uppercase() } else { word.into() }
        };
        let case_rows: Vec<_> = (self.cases().into_iter())
            .map(|case| {
                let steps = format!("{} of {}", grouped(case.steps as u64), grouped(case.all_steps as u64));
                let [steps, time] =
                    if case.steps > 0 { [steps, duration(case.seconds)] } else { Default::default() };
                [case.name, steps, time, emphasised(case.result)]
            })
            .collect();

        let mut scenes: Vec<_> = self.results.scenes().collect();
        scenes.sort_by_key(|entry| entry.status == Status::Passed);
        let row = |entry: &&TestResult| {
            let figures = entry.figures();
            let name = figures
                .map_or(entry.number.to_string(), |figures| format!("{}: {}", entry.number, figures.scene));
            let counts = figures.map_or([None; 3], |figures| {
                [figures.rtl_cycles, figures.sim_cycles, Some(figures.mismatches)]
            });
            let [rtl, sim, differing] = counts.map(|count| count.map_or("none".into(), grouped));
            [name, rtl, sim, differing, emphasised(entry.status.word())]
        };
        let scene_rows: Vec<_> =
            scenes.iter().take(if scenes.len() > 1 { SCENES_LISTED } else { 0 }).map(row).collect();
        let note = format!(
            "Failures come first, and at most {SCENES_LISTED} are listed. The rest of the page shows the first."
        );
        page.table(
            "Scenes",
            &note,
            ["Scene", "Cycles measured", "Predicted", "Pixels that differ", "Result"],
            &scene_rows,
        )
        .table(
            "The suite",
            "A step is a frame, a sequence of register accesses, or a test vector for one module.",
            ["Case", "Steps", "Time", "Result"],
            &case_rows,
        )
    }
}
