//! Running a regression's scenes on a board.

use std::time::Instant;

use super::plan::Plan;
use super::results::{Results, TestResult};
use crate::Result;
use crate::board::SerialDriver;
use crate::compute::frames::iterations;
use crate::events::Reporter;
use crate::verify::CapturedFrame;

pub(crate) struct BoardRun {
    pub driver: SerialDriver,
    pub port: String,
}

impl BoardRun {
    pub(super) fn execute(&mut self, plan: &Plan, reporter: &Reporter) -> Result<Results> {
        let tests: Vec<_> =
            plan.own_numbers().map(|number| Ok((number, plan.scene(number)?))).collect::<Result<_>>()?;
        let (board, mut results, mut last) = (&mut self.driver, Results::default(), None);
        reporter.task("running", tests.iter().map(|(_, test)| test.scene.pixels()).sum(), |progress| {
            for (number, test) in tests {
                let expected = plan.expected.of(&test.scene, &|_| ())?;
                let start = Instant::now();
                let (outcome, actual) = board.run(&test.scene, &expected, progress)?;
                let entry = TestResult::of_scene(number, &test.scene, iterations(&expected), &outcome);
                let captured =
                    last.insert(CapturedFrame { actual, expected, mismatches: outcome.mismatches.clone() });
                let command = Some(plan.commands.scene(&test, plan.is_whole_suite));
                let seconds = start.elapsed().as_secs_f64();
                plan.record(&mut results, TestResult { command, seconds, ..entry }, Some(captured));
                results.outcomes.push((number, test.scene, outcome));
                if plan.fail_fast && results.failures().next().is_some() {
                    break;
                }
            }
            Ok(())
        })?;
        results.seconds = results.entries.iter().map(|entry| entry.seconds).sum();
        results.checked = format!("the board on {}", self.port);
        (results.why_cycles_unchecked, results.retries) =
            (Some("they are the sum over the tiles".into()), Some(board.traffic().retries));
        Ok(Results { captured: last.filter(|_| plan.scene_count() == 1), ..results })
    }
}
