//! Timing a sweep's designs. Each format's frame is computed once, and replayed on all its designs.

use std::collections::{BTreeMap, HashSet};

use mandelpipe_sim::{Dwells, Trace};
use rayon::prelude::*;

use super::journal::Journal;
use super::plan::{PlannedDesign, SweepPlan};
use super::row::FrameTiming;
use crate::analyse::platform::UartLoad;
use crate::analyse::workload::Workload;
use crate::compute::slices::render_coded;
use crate::events::Reporter;
use crate::setup::backend::BackendKind;
use crate::{Progress, Result, Scene};

/// Timings, by the numbers of their rows.
pub(crate) type Timings = BTreeMap<usize, FrameTiming>;

/// Times those of the plan's designs whose numbers are `wanted`, and adds each to the journal.
pub(crate) fn time_designs(
    plan: &SweepPlan,
    wanted: impl Fn(usize) -> bool,
    reference: BackendKind,
    journal: &Journal,
    reporter: &Reporter,
) -> Result<Timings> {
    let mut timings = Timings::new();
    for (index, scene) in plan.scenes.iter().enumerate() {
        let designs: Vec<_> =
            plan.designs.iter().filter(|it| it.scene == index && wanted(it.number)).collect();
        if designs.is_empty() {
            continue;
        }
        let (reference, format) = (reference.open_for(scene, reporter)?, scene.format());
        let compute = |progress: Progress| render_coded(&*reference, scene, progress);
        let frame = reporter.task(&format!("computing {format}"), scene.pixels(), compute)?;
        timings.append(&mut reporter.task("simulating", designs.len() as u64, |progress| {
            replay(scene, &frame, &designs, &|number, timing| {
                journal.add(number, timing);
                progress(1);
            })
        })?);
    }
    Ok(timings)
}

fn replay(
    scene: &Scene,
    frame: &dyn Dwells,
    designs: &[&PlannedDesign],
    finished: &(dyn Fn(usize, &FrameTiming) + Sync),
) -> Result<Timings> {
    let job = |planned: &PlannedDesign| scene.job(&planned.design, Some(planned.layout));
    let trace = Trace::new(&designs[0].design, &job(designs[0])?, frame);
    let skips: HashSet<_> = designs.iter().map(|it| it.design.skip()).filter(|skip| skip.repeats()).collect();
    skips.into_iter().for_each(|skip| Workload::new(&trace, 0).prepare_frame(skip));
    let uart_load = designs.iter().any(|it| it.platform.baud.is_some()).then(|| UartLoad::of(scene, frame));

    let time = |&planned: &&PlannedDesign| {
        let PlannedDesign { number, design, layout, platform, screen, .. } = planned;
        let report = trace.replay(design, *layout, platform.memory(design));
        let mut timing = FrameTiming::of(design, &report, platform.clock.seconds(report.cycles));
        timing.wait_seconds =
            uart_load.and_then(|load| load.wait(platform, design, report.cycles)).map(|it| it.seconds);
        if let Some(screen) = screen {
            timing.keeps_up = Some(screen.pace(design, &job(planned)?, frame, report.cycles).keeps_up);
        }
        finished(*number, &timing);
        Ok((*number, timing))
    };
    designs.par_iter().with_max_len(1).map(time).collect()
}
