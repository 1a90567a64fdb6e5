//! What the chosen design would do on a view, by the model that `simulate` runs.

use mandelpipe_sim::Trace;
use rayon::prelude::*;
use serde::Serialize;

use super::query::ViewQuery;
use super::task::ViewTask;
use crate::analyse::verdict::{Bottleneck, TimedRun};
use crate::events::Reporter;
use crate::setting::as_flags;
use crate::setup::Setup;
use crate::setup::defaults;
use crate::setup::design::{DesignSettings, LayoutSettings};
use crate::setup::platform::PlatformSettings;
use crate::setup::target::describe;
use crate::setup::video::VideoSettings;
use crate::text::duration;
use crate::{Frame, Result, Target};

/// What the page shows of a design on a view. The figures and the wording are the same as `simulate`'s.
#[derive(Serialize)]
pub(super) struct Forecast {
    design: String,
    units: u32,
    unroll: u32,
    target: Option<String>,
    /// What the design takes of the target.
    size: Option<String>,
    clock: String,
    cycles: u64,
    seconds: f64,
    /// The seconds, in a unit that suits them.
    time: String,
    bottleneck: Bottleneck,
    verdict: String,
    /// On a board: how long its serial line takes.
    wait: Option<String>,
    warnings: Vec<String>,
}

/// Models the design that the command chose, on any view.
pub(crate) struct Forecaster {
    settings: DesignSettings,
    platform: PlatformSettings,
}

impl Forecaster {
    /// `target` is the settings' own, loaded already, so that no request reads its file.
    pub fn new(settings: &DesignSettings, target: Option<Target>, platform: PlatformSettings) -> Self {
        Self {
            settings: DesignSettings {
                target: target.map(Into::into),
                parameters: settings.parameters.clone().format(None),
            },
            platform,
        }
    }

    /// `frame` gives the view's dwells. That may take long, so a design that can't draw the view is refused first.
    pub(super) fn forecast(
        &self,
        query: &ViewQuery,
        frame: &dyn Fn() -> Result<Frame>,
        task: &ViewTask,
    ) -> Result<Forecast> {
        let (scene, mut settings) = (&query.scene, self.settings.clone());
        settings.units = query.design.units.or(settings.units);
        settings.unroll = query.design.unroll.or(settings.unroll);
        settings.skip = query.design.skip.or(settings.skip);
        settings.fold = settings.fold.filter(|_| scene.format().is_wide());
        defaults::apply(
            &mut scene.settings().clone(),
            &mut settings,
            &VideoSettings::default(),
            &Reporter::silent(),
        )?;
        let (design, target) = settings.resolve(scene, LayoutSettings::default())?;
        let job = scene.job(&design, None)?;

        let reporter = &Reporter::silent();
        let part = target.as_ref().map(describe);
        let setup = Setup::new(design, target, &self.platform, reporter)?;
        let (design, clock) = (&setup.design, setup.platform.clock);

        // A replay can't be stopped, so its slow part, the short cuts' arithmetic, is done beforehand.
        let frame = frame()?;
        let trace = Trace::new(design, &job, &frame);
        task.plan(scene.pixels());
        (0..scene.height()).into_par_iter().try_for_each(|y| {
            task.check().map(|()| {
                trace.prepare_ring(design, &[y]);
                task.advance(scene.width().into());
            })
        })?;
        let report = trace.replay(design, job.layout, setup.memory());

        let verdict = TimedRun { design, job: &job, report: &report }.verdict();
        let seconds = clock.seconds(report.cycles);
        Ok(Forecast {
            design: design.to_string(),
            units: design.units(),
            unroll: design.unroll(),
            target: part,
            size: setup.estimate().map(ToString::to_string),
            clock: clock.to_string(),
            cycles: report.cycles,
            seconds,
            time: duration(seconds),
            bottleneck: verdict.bottleneck,
            verdict: verdict.to_string(),
            wait: setup.platform.wait(scene, &frame, design, report.cycles).map(|wait| wait.to_string()),
            warnings: reporter.warnings().iter().map(|text| as_flags(text)).collect(),
        })
    }
}
