//! Carrying out `verify`'s plan in a simulator, on several cores.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Instant;

use super::VerifyRequest;
use super::journal::{Checked, Journal, Standing, Subject};
use super::plan::{Plan, SceneChoice};
use super::shot::Shot;
use crate::events::Reporter;
use crate::output::report::Comparison;
use crate::system::files::Draft;
use crate::verify::episode::Episode;
use crate::verify::suite::{self, Selection};
use crate::verify::{Drawn, Instrument, Rig, Sources};
use crate::{Bench, Palette, Progress, Result, Simulator};

/// Random scenes that share a run of the simulator, back to back.
const SCENES_PER_RUN: usize = 25;
/// Verilator takes about 40 ms a stage to set up its counts of toggles, in every run.
const MOST_STAGES_TOGGLED: u32 = 80;

/// What one run of a simulator does.
enum Task<'a> {
    Scenes(&'a [usize]),
    Case(usize, &'a Selection),
}

/// What the workers share.
struct Crew<'a> {
    request: &'a VerifyRequest,
    plan: &'a Plan,
    rig: &'a Rig<'a>,
    /// Hears of the only scene's pixels, or else of each scene and case.
    progress: Progress<'a>,
    counts_pixels: bool,
    has_failed: AtomicBool,
    vcd: Mutex<Option<Draft>>,
    /// The only scene's frame.
    drawn: Mutex<Option<Drawn>>,
}

fn take<T>(shared: &Mutex<Option<T>>) -> Option<T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner).take()
}

impl VerifyRequest {
    /// Gives what the design drew too, if there is only one scene.
    pub(super) fn in_simulator(
        &self,
        plan: &Plan,
        sources: &Sources,
        vcd: Option<Draft>,
        reporter: &Reporter,
    ) -> Result<(Journal, Option<Drawn>)> {
        let (cases, scenes): (Vec<_>, Vec<_>) =
            plan.numbers(plan.shard).partition(|&number| plan.case(number).is_some());
        let cases: Vec<_> =
            cases.into_iter().filter_map(|number| Some((number, plan.case(number)?))).collect();
        let names: Vec<_> = cases.iter().map(|(_, case)| case.name.as_str()).collect();
        let needs = (!scenes.is_empty(), &names[..]);
        let build =
            |_: Progress| Rig::new(&plan.setup.design, sources, plan.simulator, self.instrument(plan), needs);
        let (rig, build_seconds) = reporter.timed("building", 0, build)?;
        reporter.warn(rig.warning());

        let pixels = match &plan.scenes {
            SceneChoice::One(shot) if cases.is_empty() => Some(shot.scene.pixels()),
            _ => None,
        };
        let total = pixels.unwrap_or((scenes.len() + cases.len()) as u64);
        let tasks = scenes
            .chunks(SCENES_PER_RUN)
            .map(Task::Scenes)
            .chain(cases.iter().map(|&(number, case)| Task::Case(number, case)));
        let ((mut journal, drawn), seconds) = reporter.timed("running", total, |progress| {
            let (has_failed, vcd, drawn) = (false.into(), vcd.into(), None.into());
            let run = Crew {
                request: self,
                plan,
                rig: &rig,
                progress,
                counts_pixels: pixels.is_some(),
                has_failed,
                vcd,
                drawn,
            };
            Ok((run.all(tasks.collect())?, take(&run.drawn)))
        })?;
        let edited = sources.edited.then_some("the Verilog was edited");
        journal.unjudged = edited.or(self.stall_seed.map(|_| "the bus stalled at random")).map(String::from);
        (journal.checked, journal.seconds, journal.build_seconds) = (rig.checked(), seconds, build_seconds);
        Ok((journal, drawn))
    }

    fn instrument(&self, plan: &Plan) -> Instrument {
        let design = &plan.setup.design;
        let is_counted = self.coverage
            && plan.simulator == Simulator::Verilator
            && (plan.is_thorough() || !plan.cases.is_empty());
        match is_counted {
            _ if self.vcd.is_some() => Instrument::Waves,
            true if design.units() * (design.unroll() + 1) <= MOST_STAGES_TOGGLED => {
                Instrument::LinesAndToggles
            }
            true => Instrument::Lines,
            false => Instrument::Nothing,
        }
    }

    pub(super) fn episode(&self, plan: &Plan, shot: &Shot) -> Result<(Episode, u64)> {
        let design = &plan.setup.design;
        let trial = shot.trial(design, &*plan.reference)?;
        let (iterations, bench) =
            (trial.report.iterations, Bench::new(shot.platform.memory(design), self.stall_seed));
        Ok((Episode::of_scene(design, trial, bench), iterations))
    }

    /// The pictures of a frame that is wrong, if a page may show them.
    pub(super) fn compared(&self, title: String, drawn: &Drawn) -> Option<Comparison> {
        let is_wanted = (self.report.is_some() || self.journal.is_some()) && drawn.mismatches.count() > 0;
        let palette = self.scene.palette.unwrap_or(Palette::Default);
        is_wanted
            .then(|| Comparison::new(title, palette, [&drawn.expected, &drawn.actual], &drawn.mismatches))
    }
}

impl Crew<'_> {
    /// Works through the tasks in their order, several at a time.
    fn all(&self, tasks: Vec<Task>) -> Result<Journal> {
        let jobs =
            self.request.jobs.map_or(rayon::current_num_threads(), |jobs| jobs as usize).min(tasks.len());
        let (sender, queue) = crossbeam_channel::unbounded();
        tasks.into_iter().for_each(move |task| sender.send(task).expect("the queue is open"));
        let work = || {
            queue.iter().try_fold(Journal::default(), |mut journal, task| {
                // After an error the others have nothing more to do.
                journal.merge(self.one(task).inspect_err(|_| queue.iter().for_each(drop))?);
                Ok(journal)
            })
        };
        let journals: Vec<Result<Journal>> = thread::scope(|scope| {
            let others: Vec<_> = (1..jobs).map(|_| scope.spawn(work)).collect();
            let joined = others
                .into_iter()
                .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            [work()].into_iter().chain(joined).collect()
        });
        let mut whole = Journal::default();
        journals.into_iter().try_for_each(|journal| journal.map(|journal| whole.merge(journal)))?;
        whole.sort();
        Ok(whole)
    }

    fn one(&self, task: Task) -> Result<Journal> {
        let (has_failed, stops) = (self.has_failed.load(Ordering::Relaxed), self.request.fail_fast);
        let skipped = |number, case| {
            Checked::left_out(number, case, Standing::Skipped("another check had failed".into()))
        };
        let journal = match task {
            Task::Scenes(numbers) if has_failed && stops => Journal {
                entries: numbers.iter().map(|&number| skipped(number, None)).collect(),
                ..Journal::default()
            },
            Task::Case(number, case)
                if has_failed && (stops || self.plan.is_whole_suite && suite::is_long(&case.name)) =>
            {
                Journal { entries: vec![skipped(number, Some(case.to_string()))], ..Journal::default() }
            }
            Task::Scenes(numbers) => self.scenes(numbers)?,
            Task::Case(number, case) => self.case(number, case)?,
        };
        self.has_failed.fetch_or(journal.failures().next().is_some(), Ordering::Relaxed);
        (self.progress)(if self.counts_pixels { 0 } else { journal.entries.len() as u64 });
        Ok(journal)
    }

    fn scenes(&self, numbers: &[usize]) -> Result<Journal> {
        let (request, plan, mut journal) = (self.request, self.plan, Journal::default());
        let shots: Vec<_> = numbers.iter().map(|&number| plan.shot(number)).collect::<Result<_>>()?;
        let (episodes, iterations): (Vec<_>, Vec<_>) =
            shots.iter().map(|shot| request.episode(plan, shot)).collect::<Result<_>>()?;
        // A frame that can't finish ends its run, and the next run takes up after it.
        while let (done, rest @ [_, ..]) = (journal.entries.len(), &episodes[journal.entries.len()..]) {
            let start = Instant::now();
            let observed = self.rig.run_scenes(
                rest,
                take(&self.vcd),
                if self.counts_pixels { self.progress } else { &|_| () },
            )?;
            let seconds = start.elapsed().as_secs_f64() / observed.outcomes.len() as f64;
            for (n, outcome) in (done..).zip(observed.outcomes) {
                let entry = Checked::of_scene(numbers[n], &shots[n].scene, iterations[n], &outcome);
                if let (None, 1.., Some(drawn)) =
                    (&journal.comparison, outcome.mismatches.count(), &observed.drawn)
                {
                    journal.comparison =
                        request.compared(entry.label(), drawn).map(|pictures| (entry.number, pictures));
                }
                journal.outcomes.push((entry.number, shots[n].scene.clone(), outcome));
                journal.entries.push(Checked { command: request.alone(plan, &shots[n]), seconds, ..entry });
            }
            journal.tally.merge(observed.tally);
            if plan.scene_count() == 1 {
                *self.drawn.lock().unwrap_or_else(PoisonError::into_inner) = observed.drawn;
            }
        }
        Ok(journal)
    }

    fn case(&self, number: usize, selection: &Selection) -> Result<Journal> {
        let (request, plan, start) = (self.request, self.plan, Instant::now());
        let run =
            self.rig.run_case(selection, if plan.scene_count() == 0 { take(&self.vcd) } else { None })?;
        let mut journal = Journal { tally: run.tally, ..Journal::default() };
        let (failed_step, message) = run.failure.unzip();
        let standing = message
            .map(Standing::Failed)
            .or(run.out_of_reach.map(Standing::Skipped))
            .unwrap_or(Standing::Passed);
        let entry = Checked {
            number,
            subject: Subject::Case {
                name: selection.to_string(),
                steps: run.steps,
                all_steps: run.all_steps,
                failed_step,
            },
            standing,
            command: Some(request.case_command(&plan.setup.design, plan.simulator, selection)),
            seconds: start.elapsed().as_secs_f64(),
        };
        journal.comparison = run
            .drawn
            .and_then(|drawn| request.compared(entry.label(), &drawn))
            .map(|pictures| (number, pictures));
        journal.entries.push(entry);
        Ok(journal)
    }
}
