//! Running a regression on a core in a simulator, on several cores.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Instant;

use super::plan::{Plan, Scenes};
use super::results::{Results, Status, Subject, TestResult};
use super::shrinking::shrink;
use crate::events::Reporter;
use crate::setting::VCD;
use crate::system::files::AtomicFile;
use crate::verify::suite::{self, Selection};
use crate::verify::{Instrument, Rig, Sources};
use crate::{Progress, Result, Simulator};

/// Random scenes that share a run of the simulator, back to back.
const SCENES_PER_RUN: usize = 25;
/// Verilator takes about 40 ms a stage to set up its counts of toggles, in every run.
const MOST_STAGES_TOGGLED: u32 = 80;

/// What one run of a simulator does.
enum Task<'a> {
    Scenes(&'a [usize]),
    Case(usize, &'a Selection),
}

pub(crate) struct CoreRun {
    /// Stalls every AXI channel at random.
    pub stall_seed: Option<u64>,
    /// Where to save the waveforms.
    pub vcd: Option<PathBuf>,
    /// Whether Verilator counts lines and toggles.
    pub coverage: bool,
    /// Simulations that run at once.
    pub jobs: usize,
}

/// What the workers share.
struct Workers<'a> {
    run: &'a CoreRun,
    plan: &'a Plan,
    rig: &'a Rig<'a>,
    /// Hears of the only scene's pixels, or else of each scene and case.
    progress: Progress<'a>,
    counts_pixels: bool,
    has_failed: AtomicBool,
    vcd: Mutex<Option<AtomicFile>>,
}

impl CoreRun {
    pub(super) fn carry_out(&self, plan: &Plan, reporter: &Reporter) -> Result<Results> {
        let vcd =
            self.vcd.as_deref().map(|path| AtomicFile::for_setting(VCD, path, &["vcd", ""])).transpose()?;
        let sources = plan.sources()?;
        let mut results = self.simulate(plan, &sources, vcd, reporter)?;
        let first =
            results.failures().next().filter(|_| !plan.fail_fast && plan.simulator != Simulator::Builtin);
        if let Some(first) = first {
            let work = |_: Progress| shrink(plan, &sources, first, self.stall_seed, self.vcd.as_deref());
            // The failure stands whatever happens here, so an error is only a warning.
            match reporter.task("shrinking", 0, work) {
                Ok(small) => results.reduction = small.map(|small| (first.number, small)),
                Err(error) => reporter.warn(Some(format!("the failure is not made small: {error}"))),
            }
        }
        Ok(results)
    }

    fn simulate(
        &self,
        plan: &Plan,
        sources: &Sources,
        vcd: Option<AtomicFile>,
        reporter: &Reporter,
    ) -> Result<Results> {
        let (cases, scenes): (Vec<_>, Vec<_>) =
            plan.own_numbers().partition(|&number| plan.case(number).is_some());
        let cases: Vec<_> =
            cases.into_iter().filter_map(|number| Some((number, plan.case(number)?))).collect();
        let names: Vec<_> = cases.iter().map(|(_, case)| case.name.as_str()).collect();
        let needs = (!scenes.is_empty(), &names[..]);
        let build =
            |_: Progress| Rig::new(&plan.setup.design, sources, plan.simulator, self.instrument(plan), needs);
        let (rig, build_seconds) = reporter.timed("building", 0, build)?;
        reporter.warn(rig.warning());

        let pixels = match &plan.scenes {
            Scenes::One(test) if cases.is_empty() => Some(test.scene.pixels()),
            _ => None,
        };
        let total = pixels.unwrap_or((scenes.len() + cases.len()) as u64);
        let tasks = scenes
            .chunks(SCENES_PER_RUN)
            .map(Task::Scenes)
            .chain(cases.iter().map(|&(number, case)| Task::Case(number, case)));
        let (mut results, seconds) = reporter.timed("running", total, |progress| {
            let (counts_pixels, has_failed, vcd) = (pixels.is_some(), false.into(), vcd.into());
            Workers { run: self, plan, rig: &rig, progress, counts_pixels, has_failed, vcd }
                .all(tasks.collect())
        })?;
        let edited = sources.edited.then_some("the Verilog was edited");
        results.unjudged = edited.or(self.stall_seed.map(|_| "the bus stalled at random")).map(String::from);
        (results.checked, results.seconds, results.build_seconds) = (rig.checked(), seconds, build_seconds);
        Ok(results)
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
}

impl Workers<'_> {
    /// For the first run that asks.
    fn take_vcd(&self) -> Option<AtomicFile> {
        self.vcd.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Works through the tasks in their order, several at a time.
    fn all(&self, tasks: Vec<Task>) -> Result<Results> {
        let jobs = self.run.jobs.min(tasks.len());
        let (sender, queue) = crossbeam_channel::unbounded();
        tasks.into_iter().for_each(move |task| sender.send(task).expect("the queue is open"));
        let work = || {
            queue.iter().try_fold(Results::default(), |mut results, task| {
                // After an error the others have nothing more to do.
                results.merge(self.one(task).inspect_err(|_| queue.iter().for_each(drop))?);
                Ok(results)
            })
        };
        let parts: Vec<Result<Results>> = thread::scope(|scope| {
            let others: Vec<_> = (1..jobs).map(|_| scope.spawn(work)).collect();
            let joined = others
                .into_iter()
                .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            [work()].into_iter().chain(joined).collect()
        });
        let mut whole = Results::default();
        parts.into_iter().try_for_each(|results| results.map(|results| whole.merge(results)))?;
        whole.sort();
        Ok(whole)
    }

    fn one(&self, task: Task) -> Result<Results> {
        let (has_failed, stops) = (self.has_failed.load(Ordering::Relaxed), self.plan.fail_fast);
        let skipped = |number, case| {
            TestResult::left_out(number, case, Status::Skipped("another check had failed".into()))
        };
        let results = match task {
            Task::Scenes(numbers) if has_failed && stops => Results {
                entries: numbers.iter().map(|&number| skipped(number, None)).collect(),
                ..Results::default()
            },
            Task::Case(number, case)
                if has_failed && (stops || self.plan.is_whole_suite && suite::is_long(&case.name)) =>
            {
                Results { entries: vec![skipped(number, Some(case))], ..Results::default() }
            }
            Task::Scenes(numbers) => self.scenes(numbers)?,
            Task::Case(number, case) => self.case(number, case)?,
        };
        self.has_failed.fetch_or(results.failures().next().is_some(), Ordering::Relaxed);
        (self.progress)(if self.counts_pixels { 0 } else { results.entries.len() as u64 });
        Ok(results)
    }

    fn scenes(&self, numbers: &[usize]) -> Result<Results> {
        let (plan, mut results) = (self.plan, Results::default());
        let tests: Vec<_> = numbers.iter().map(|&number| plan.scene(number)).collect::<Result<_>>()?;
        let (episodes, iterations): (Vec<_>, Vec<_>) = tests
            .iter()
            .map(|test| test.episode(&plan.setup.design, &*plan.reference, self.run.stall_seed))
            .collect::<Result<_>>()?;
        // A frame that can't finish ends its run, and the next run takes up after it.
        while let (done, rest @ [_, ..]) = (results.entries.len(), &episodes[results.entries.len()..]) {
            let start = Instant::now();
            let observed = self.rig.run_scenes(
                rest,
                self.take_vcd(),
                if self.counts_pixels { self.progress } else { &|_| () },
            )?;
            let seconds = start.elapsed().as_secs_f64() / observed.outcomes.len() as f64;
            for (n, outcome) in (done..).zip(observed.outcomes) {
                let entry = TestResult::of_scene(numbers[n], &tests[n].scene, iterations[n], &outcome);
                if let (None, 1.., Some(drawn)) =
                    (&results.comparison, outcome.mismatches.count(), &observed.drawn)
                {
                    results.comparison =
                        plan.compared(entry.label(), drawn).map(|pictures| (entry.number, pictures));
                }
                results.outcomes.push((entry.number, tests[n].scene.clone(), outcome));
                results.entries.push(TestResult {
                    command: Some(plan.commands.scene(&tests[n], plan.is_whole_suite)),
                    seconds,
                    ..entry
                });
            }
            results.tally.merge(observed.tally);
            if plan.scene_count() == 1 {
                results.drawn = observed.drawn;
            }
        }
        Ok(results)
    }

    fn case(&self, number: usize, selection: &Selection) -> Result<Results> {
        let (plan, start) = (self.plan, Instant::now());
        let run =
            self.rig.run_case(selection, if plan.scene_count() == 0 { self.take_vcd() } else { None })?;
        let mut results = Results { tally: run.tally, ..Results::default() };
        let (failed_step, message) = run.failure.unzip();
        let status =
            message.map(Status::Failed).or(run.out_of_reach.map(Status::Skipped)).unwrap_or(Status::Passed);
        let entry = TestResult {
            number,
            subject: Subject::Case {
                name: selection.to_string(),
                steps: run.steps,
                all_steps: run.all_steps,
                failed_step,
            },
            status,
            command: Some(plan.commands.case(selection)),
            seconds: start.elapsed().as_secs_f64(),
        };
        results.comparison = run
            .drawn
            .and_then(|drawn| plan.compared(entry.label(), &drawn))
            .map(|pictures| (number, pictures));
        results.entries.push(entry);
        Ok(results)
    }
}
