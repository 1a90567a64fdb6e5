//! Runs a regression on the core in a simulator, with several simulations at once.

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
use crate::verify::{Harness, Instrumentation, Sources};
use crate::{Progress, Result, Simulator};

/// The number of random scenes that share one run of the simulator.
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
    harness: &'a Harness<'a>,
    /// Counts pixels if there is only one scene, and otherwise counts scenes and cases.
    progress: Progress<'a>,
    counts_pixels: bool,
    has_failed: AtomicBool,
    vcd: Mutex<Option<AtomicFile>>,
}

impl CoreRun {
    pub(super) fn execute(&self, plan: &Plan, reporter: &Reporter) -> Result<Results> {
        let vcd =
            self.vcd.as_deref().map(|path| AtomicFile::for_setting(VCD, path, &["vcd", ""])).transpose()?;
        let sources = plan.sources()?;
        let mut results = self.simulate(plan, &sources, vcd, reporter)?;
        let first =
            results.failures().next().filter(|_| !plan.fail_fast && plan.simulator != Simulator::Builtin);
        // The user's own dwells are known only for the whole of a scene.
        if let Some(first) = first.filter(|first| !plan.has_own_arithmetic || first.case().is_some()) {
            let work = |_: Progress| shrink(plan, &sources, first, self.stall_seed, self.vcd.as_deref());
            // The failure stands whatever happens here, so an error is only a warning.
            match reporter.task("shrinking", 0, work) {
                Ok(shrunk) => results.reduction = shrunk.map(|shrunk| (first.number, shrunk)),
                Err(error) => reporter.warn(Some(format!("the failure could not be shrunk: {error}"))),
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
        let scenes: Vec<_> = plan.own_numbers().filter(|&number| plan.case(number).is_none()).collect();
        let cases: Vec<_> =
            plan.own_numbers().filter_map(|number| Some((number, plan.case(number)?))).collect();
        let names: Vec<_> = cases.iter().map(|(_, case)| case.name.as_str()).collect();
        let needs = (!scenes.is_empty(), &names[..]);
        let build = |_: Progress| {
            Harness::new(&plan.setup.design, sources, plan.simulator, self.instrumentation(plan), needs)
        };
        let (harness, build_seconds) = reporter.timed("building", 0, build)?;
        reporter.warn(harness.warning());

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
            Workers { run: self, plan, harness: &harness, progress, counts_pixels, has_failed, vcd }
                .all(tasks.collect())
        })?;
        let edited = sources.edited.then_some("the Verilog was edited");
        let own = plan.has_own_arithmetic.then_some("the dwells are your own");
        results.why_cycles_unchecked =
            edited.or(own).or(self.stall_seed.map(|_| "the bus stalled at random")).map(String::from);
        (results.checked, results.seconds, results.build_seconds) =
            (harness.checked(), seconds, build_seconds);
        Ok(results)
    }

    fn instrumentation(&self, plan: &Plan) -> Instrumentation {
        let design = &plan.setup.design;
        let is_counted = self.coverage
            && plan.simulator == Simulator::Verilator
            && (plan.is_thorough() || !plan.cases.is_empty());
        match is_counted {
            _ if self.vcd.is_some() => Instrumentation::Waves,
            true if design.units() * (design.unroll() + 1) <= MOST_STAGES_TOGGLED => {
                Instrumentation::LinesAndToggles
            }
            true => Instrumentation::Lines,
            false => Instrumentation::Nothing,
        }
    }
}

impl Workers<'_> {
    /// Gives the waveform file to the first run that asks for it.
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
        let skipped = |numbers: &[usize]| {
            self.plan.left_out(numbers.iter().copied(), &Status::Skipped("another check had failed".into()))
        };
        let results = match task {
            Task::Scenes(numbers) if has_failed && stops => skipped(numbers),
            Task::Case(number, case)
                if has_failed && (stops || self.plan.is_whole_suite && suite::is_long(&case.name)) =>
            {
                skipped(&[number])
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
        let (sequences, iterations): (Vec<_>, Vec<_>) = tests
            .iter()
            .map(|test| test.sequence(&plan.setup.design, &plan.expected, self.run.stall_seed))
            .collect::<Result<_>>()?;
        // A frame that can't finish ends its run, and a new run continues with the next scene.
        while let (done, rest @ [_, ..]) = (results.entries.len(), &sequences[results.entries.len()..]) {
            let start = Instant::now();
            let observed = self.harness.run_scenes(
                rest,
                self.take_vcd(),
                if self.counts_pixels { self.progress } else { &|_| () },
            )?;
            let seconds = start.elapsed().as_secs_f64() / observed.outcomes.len() as f64;
            for (n, outcome) in (done..).zip(observed.outcomes) {
                let entry = TestResult::of_scene(numbers[n], &tests[n].scene, iterations[n], &outcome);
                let command = Some(plan.commands.scene(&tests[n], plan.is_whole_suite));
                let captured =
                    observed.captured.as_ref().filter(|_| outcome.mismatches.count() > 0 || rest.len() == 1);
                plan.record(&mut results, TestResult { command, seconds, ..entry }, captured);
                results.outcomes.push((numbers[n], tests[n].scene.clone(), outcome));
            }
            results.coverage.merge(observed.coverage);
            if plan.scene_count() == 1 {
                results.captured = observed.captured;
            }
        }
        Ok(results)
    }

    fn case(&self, number: usize, selection: &Selection) -> Result<Results> {
        let (plan, start) = (self.plan, Instant::now());
        let run =
            self.harness.run_case(selection, if plan.scene_count() == 0 { self.take_vcd() } else { None })?;
        let mut results = Results { coverage: run.coverage, ..Results::default() };
        let (failed_step, message) = run.failure.unzip();
        let status =
            message.map(Status::Failed).or(run.skip_reason.map(Status::Skipped)).unwrap_or(Status::Passed);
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
        plan.record(&mut results, entry, run.captured.as_ref().filter(|frame| frame.mismatches.count() > 0));
        Ok(results)
    }
}
