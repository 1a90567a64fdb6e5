//! `mandelpipe simulate`

use std::num::NonZeroUsize;

use clap::Args;
use mandelpipe_sim::Activity;
use serde_json::{Map, Value, json};

use super::backend::ReferenceFlags;
use super::console::{Answer, Console, facts};
use super::flags::{DesignFlags, OutputFlags, PlaceFlags, PlatformFlags, ReportFlags, SceneFlags};
use super::invocation::Invocation;
use super::setup::Setup;
use crate::analyse::verdict::Case;
use crate::compute::frames::require_memory;
use crate::output::report::Page;
use crate::text::{duration, grouped, percent, table};
use crate::{Design, Error, Frame, Job, Memory, Progress, Report, Result, check, simulate};

#[derive(Args)]
#[command(
    after_help = "Example:\n  mandelpipe simulate --preset altis-2 --units 8 --unroll 128 --schedule line -o mandelbrot.png"
)]
pub(super) struct Flags {
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    design: DesignFlags,
    #[command(flatten)]
    platform: PlatformFlags,
    #[command(flatten)]
    place: PlaceFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    reference: ReferenceFlags,
}

impl Flags {
    pub fn run(&self, console: Console, invocation: &Invocation) -> Result<Answer> {
        let scene = self.scene.builder().build()?;
        let (design, target) = self.design.design(&scene, &self.place)?;
        let job = scene.job(&design, Some(self.place.layout(&design, &scene)))?;
        require_memory(&scene)?;
        let (outputs, page) = (self.output.prepare(&scene)?, self.report.prepare()?);
        let reference = self.reference.open(&scene, console)?;
        console.warn(scene.warning());
        let setup = Setup::new(design, target, &self.platform, console);

        let (design, memory, pixels) = (&setup.design, setup.memory(), scene.pixels());
        let ((frame, report), seconds) =
            console.timed("simulating", pixels, |progress| on_all_threads(design, &job, memory, progress))?;
        let (mismatches, check_seconds) =
            console.timed("checking", pixels, |progress| check(&*reference, &scene, &frame, progress))?;
        if mismatches.count() == 0 {
            super::save(outputs, &scene, &frame, console)?;
        }

        let (clock, wait) = (setup.platform.clock, setup.platform.wait(design, &scene, report.cycles));
        let frame_seconds = clock.seconds(report.cycles);
        let utilization = report.utilization(design.unroll());
        let case = Case { design, job: &job, report: &report };
        let (verdict, advice_seconds) =
            console.timed("trying changes", 0, |_| setup.verdict(&case, &scene, &frame, &self.place))?;
        let mut summary = vec![("Scene", scene.to_string()), ("Design", design.to_string())];
        summary.extend(setup.estimate().map(|estimate| ("Size", estimate.to_string())));
        let frame_time = format!("{} at {clock} (modelled)", duration(frame_seconds));
        summary.extend([
            ("Frame", format!("{} cycles, {frame_time}", grouped(report.cycles))),
            (
                "Work",
                format!("{} iterations, utilization {}", grouped(report.iterations), percent(utilization)),
            ),
        ]);
        let waiting = wait.map(|wait| ("Wait", wait.to_string()));
        summary.extend(waiting.clone());
        let [simulated, checked, advised] = [seconds, check_seconds, advice_seconds].map(duration);
        let ending = [
            ("Host", format!("simulated in {simulated}, checked in {checked}, tried changes in {advised}")),
            ("Check", mismatches.to_string()),
            ("Verdict", verdict.to_string()),
        ];
        let failure = (mismatches.count() > 0).then(|| mismatches.to_string());
        if let Some(draft) = page {
            let page = Page::default()
                .facts(&[&summary[..2], waiting.as_slice(), &ending[..1]].concat())
                .check(ending[1].1.lines().next().unwrap_or_default(), failure.as_deref())
                .picture(&scene, &frame)
                .differences(Some(&mismatches), "Where pixels differ")
                .run(&case, &verdict, clock);
            setup.on(page).publish(draft, "simulate", &design.to_string(), &invocation.with(&[]))?;
        }

        let (tables, stages, pipes) = stalls(&case);
        let advice = verdict.advice.as_ref();
        let json = json!({
            "pixels": pixels,
            "iterations": report.iterations,
            "seconds": seconds,
            "check_seconds": check_seconds,
            "cycles": report.cycles,
            "mismatches": mismatches.count(),
            "utilization": utilization,
            "clock_mhz": clock.mhz,
            "frame_seconds": frame_seconds,
            "wait_seconds": wait.map(|wait| wait.seconds),
            "stages": stages,
            "pipes": pipes,
            "bottleneck": verdict.bottleneck.name(),
            "verdict": verdict.to_string(),
            "advice": advice.map(|advice| &advice.flags),
            "advice_cycles": advice.map(|advice| advice.cycles),
            "advice_simulated": advice.map(|advice| advice.is_simulated),
            "advice_seconds": advice_seconds,
        });
        Ok(Answer { text: format!("{}\n{tables}\n{}", facts(&summary), facts(&ending)), json, failure })
    }
}

/// Simulates on as many threads as `--threads` allows.
pub(super) fn on_all_threads(
    design: &Design,
    job: &Job,
    memory: Memory,
    progress: Progress<'_>,
) -> Result<(Frame, Report)> {
    let threads = NonZeroUsize::new(rayon::current_num_threads()).unwrap_or(NonZeroUsize::MIN);
    let run = simulate(design, job, memory, threads, progress);
    run.map_err(|cause| Error::Environment(format!("can't run the simulator: {cause}")))
}

/// The stages and the pipes, as tables and as JSON.
fn stalls(case: &Case) -> (String, Map<String, Value>, Map<String, Value>) {
    let (stages, pipes) = (case.stages(), case.pipes());
    let stage_rows = stages.map(|(name, activity)| {
        let cell = |clocks: u64, share: f64| format!("{} {:>6}", grouped(clocks), percent(share));
        let [busy, starved, blocked] = activity.shares();
        [
            name.into(),
            cell(activity.busy, busy),
            cell(activity.starved, starved),
            cell(activity.blocked, blocked),
        ]
    });
    let pipe_rows = pipes.map(|(name, peak, depth)| [name.into(), grouped(peak), grouped(depth)]);
    let text = format!(
        "{}\n{}",
        table(1, ["Cycles, all units", "busy", "starved", "blocked"], &stage_rows),
        table(1, ["Pipe", "peak fill", "depth"], &pipe_rows)
    );
    let stage = |(name, Activity { busy, starved, blocked, .. }): (&str, _)| {
        (name.into(), json!({ "busy": busy, "starved": starved, "blocked": blocked }))
    };
    let pipe = |(name, peak, depth): (&str, u32, u32)| (name.into(), json!({ "peak": peak, "depth": depth }));
    (text, stages.into_iter().map(stage).collect(), pipes.into_iter().map(pipe).collect())
}
