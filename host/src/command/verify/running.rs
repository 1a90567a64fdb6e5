//! Carrying out `verify`'s plan, in a simulator or on a board.

use std::time::Instant;

use super::VerifyRequest;
use super::journal::{Checked, Journal};
use super::plan::Plan;
use crate::analyse::verdict::Case;
use crate::board::SerialDriver;
use crate::build::generate::read_rtl;
use crate::command::observer::Teller;
use crate::compute::frames::iterations;
use crate::output::report::Page;
use crate::system::files::Draft;
use crate::{Bench, Frame, Progress, Result, Scene, Simulator, Trial, Verifier, render, replay};

/// Random scenes that share a run of the simulator, back to back.
const SCENES_PER_RUN: usize = 50;

impl VerifyRequest {
    /// Gives the last scene's reference frame too.
    pub(super) fn in_simulator(
        &self,
        simulator: Simulator,
        plan: &Plan,
        mut vcd: Option<Draft>,
        teller: Teller,
    ) -> Result<(Journal, Frame)> {
        let design = &plan.setup.design;
        let bench = Bench::new(plan.setup.memory(), self.stall_seed);
        let files = self.rtl.as_deref().map(read_rtl).transpose()?;
        let build = |_: Progress| Verifier::build(design, simulator, files, vcd.is_some());
        let (verifier, build_seconds) = teller.timed("building", 0, build)?;
        teller.warn(verifier.warning());

        let (mut done, mut last_frame) = (Vec::new(), None);
        teller.timed("running", plan.pixels(), |progress| {
            // A frame that can't finish ends its run, and the next run takes up after it.
            while let Some(batch) = plan.scenes[done.len()..].chunks(SCENES_PER_RUN).next() {
                let trial = |(scene, _): &(Scene, _)| {
                    Trial::new(
                        design,
                        scene,
                        Some(self.layout.of(design, scene)),
                        bench.memory,
                        &*plan.reference,
                    )
                };
                let trials: Vec<_> = batch.iter().map(trial).collect::<Result<_>>()?;
                let start = Instant::now();
                let outcomes = verifier.record(bench, &trials, vcd.take(), progress)?;
                let seconds = start.elapsed().as_secs_f64() / outcomes.len() as f64;
                for ((outcome, trial), (scene, command)) in
                    outcomes.into_iter().zip(trials).zip(batch.iter().cloned())
                {
                    done.push(Checked {
                        scene,
                        iterations: trial.report.iterations,
                        outcome,
                        command,
                        seconds,
                    });
                    last_frame = Some(trial.reference);
                }
            }
            Ok(())
        })?;
        let journal = Journal {
            unjudged: verifier.unjudged(bench),
            build_seconds,
            ..self.journal(plan, verifier.to_string(), done)
        };
        Ok((journal, last_frame.expect("there is a scene")))
    }

    pub(super) fn on_board(
        &self,
        board: &mut SerialDriver,
        plan: &Plan,
        teller: Teller,
    ) -> Result<(Journal, Frame)> {
        let mut last_frame = None;
        let (done, _) = teller.timed("running", plan.pixels(), |progress| {
            let check = |(scene, command): (Scene, Option<String>)| {
                let frame = last_frame.insert(render(&*plan.reference, &scene, &|_| ())?);
                let start = Instant::now();
                let outcome = board.run(&scene, frame, progress)?;
                Ok(Checked {
                    scene,
                    iterations: iterations(frame),
                    outcome,
                    command,
                    seconds: start.elapsed().as_secs_f64(),
                })
            };
            plan.scenes.iter().cloned().map(check).collect()
        })?;
        let checked = format!("the board on {}", self.serial.as_deref().unwrap_or_default());
        let unjudged = Some("they are the sum over the tiles");
        let journal =
            Journal { unjudged, retries: Some(board.retries()), ..self.journal(plan, checked, done) };
        Ok((journal, last_frame.expect("there is a scene")))
    }

    fn journal(&self, plan: &Plan, checked: String, scenes: Vec<Checked>) -> Journal {
        let (design, seed) = (plan.setup.design.clone(), self.random.map(|_| self.seed));
        Journal { design, checked, scenes, seed, unjudged: None, build_seconds: 0.0, retries: None }
    }

    /// A page with a scene's picture and, unless a board ran it, what the model says of it.
    pub(super) fn page(&self, plan: &Plan, scene: &Scene, last_frame: &Frame) -> Result<Page> {
        let other = self.random.map(|_| render(&*plan.reference, scene, &|_| ())).transpose()?;
        let (setup, design, frame) = (&plan.setup, &plan.setup.design, other.as_ref().unwrap_or(last_frame));
        let mut page = Page::default().picture(scene, frame);
        if self.serial.is_none() {
            let job = scene.job(design, Some(self.layout.of(design, scene)))?;
            let case = Case { design, job: &job, report: &replay(design, &job, setup.memory(), frame) };
            page = page.run(&case, &setup.verdict(&case, scene, frame, self.layout)?, setup.platform.clock);
        }
        Ok(setup.add_to(page))
    }
}
