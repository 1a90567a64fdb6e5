//! Carrying out `verify`'s plan on a board.

use std::time::Instant;

use super::VerifyRequest;
use super::journal::{Checked, Journal};
use super::plan::Plan;
use crate::board::SerialDriver;
use crate::compute::frames::iterations;
use crate::events::Reporter;
use crate::verify::Drawn;
use crate::{Result, render};

impl VerifyRequest {
    /// Gives what the board drew last too.
    pub(super) fn on_board(
        &self,
        board: &mut SerialDriver,
        plan: &Plan,
        reporter: &Reporter,
    ) -> Result<(Journal, Option<Drawn>)> {
        let shots: Vec<_> =
            plan.numbers(plan.shard).map(|number| Ok((number, plan.shot(number)?))).collect::<Result<_>>()?;
        let (mut journal, mut last) = (Journal::default(), None);
        reporter.timed("running", shots.iter().map(|(_, shot)| shot.scene.pixels()).sum(), |progress| {
            for (number, shot) in shots {
                let expected = render(&*plan.reference, &shot.scene, &|_| ())?;
                let start = Instant::now();
                let (outcome, actual) = board.run(&shot.scene, &expected, progress)?;
                let entry = Checked::of_scene(number, &shot.scene, iterations(&expected), &outcome);
                let drawn = last.insert(Drawn {
                    actual,
                    expected: expected.into(),
                    mismatches: outcome.mismatches.clone(),
                });
                if journal.comparison.is_none() {
                    journal.comparison =
                        self.compared(entry.label(), drawn).map(|pictures| (number, pictures));
                }
                journal.entries.push(Checked {
                    command: self.alone(plan, &shot),
                    seconds: start.elapsed().as_secs_f64(),
                    ..entry
                });
                journal.outcomes.push((number, shot.scene, outcome));
                if self.fail_fast && journal.failures().next().is_some() {
                    break;
                }
            }
            Ok(())
        })?;
        journal.seconds = journal.entries.iter().map(|entry| entry.seconds).sum();
        journal.checked = format!("the board on {}", self.serial.as_deref().unwrap_or_default());
        (journal.unjudged, journal.retries) =
            (Some("they are the sum over the tiles".into()), Some(board.traffic().retries));
        Ok((journal, last.filter(|_| plan.scene_count() == 1)))
    }
}
