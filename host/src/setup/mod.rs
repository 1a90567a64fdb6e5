//! The groups of settings that requests share, and what they come to: a design with its target and its platform.

pub(crate) mod backend;
pub(crate) mod defaults;
pub(crate) mod design;
pub(crate) mod estimate;
pub(crate) mod fit;
pub(crate) mod platform;
pub(crate) mod saving;
pub(crate) mod stored;
pub(crate) mod target;
pub(crate) mod video;
pub(crate) mod work_split;

use std::num::NonZeroUsize;
use std::sync::Arc;

use mandelpipe_constraints::Target;

use crate::analyse::platform::Platform;
use crate::analyse::screen::BoardScreen;
use crate::analyse::verdict::{Adviser, TimedRun, Verdict};
use crate::events::Reporter;
use crate::output::report::Page;
use crate::resources::model::{Model, ResourceBudget};
use crate::{Design, Error, Frame, Job, Memory, Progress, Report, Result, Scene, simulate};
use design::LayoutSettings;
use estimate::Estimate;
use platform::PlatformSettings;
use target::rates_warning;

#[derive(Clone)]
pub(crate) struct Setup {
    pub design: Design,
    pub platform: Platform,
    pub screen: Option<BoardScreen>,
    part: Option<Arc<(Target, Model, Estimate)>>,
}

impl Setup {
    /// Warns of a design or a rate that the target can't have, since its times would mislead.
    pub fn new(
        design: Design,
        target: Option<Target>,
        platform: &PlatformSettings,
        reporter: &Reporter,
    ) -> Result<Self> {
        Self::with_screen(design, target, platform, None, reporter)
    }

    /// Like [`Self::new`], for a board that may have a screen.
    pub fn with_screen(
        design: Design,
        target: Option<Target>,
        platform: &PlatformSettings,
        screen: Option<BoardScreen>,
        reporter: &Reporter,
    ) -> Result<Self> {
        platform.require_suited_to(&design)?;
        let platform = platform.for_target(target.as_ref()).with_screen(screen);
        reporter.warn(rates_warning(platform.clock, platform.baud, target.as_ref()));
        let platform = platform.carrying(&design);
        let part = target.map(|target| {
            let model = Model::built_in(target.family).with_screen(screen.map(|screen| screen.raster));
            let estimate = Estimate::warned(&model, &design, &target, reporter);
            Arc::new((target, model, estimate))
        });
        Ok(Self { design, platform, screen, part })
    }

    /// The same design on another platform.
    pub fn on(&self, platform: Platform) -> Self {
        Self { platform, ..self.clone() }
    }

    pub fn memory(&self) -> Memory {
        self.platform.memory(&self.design)
    }

    /// Runs the simulator on as many threads as rayon's pool has.
    pub fn simulate(&self, job: &Job, progress: Progress<'_>) -> Result<(Frame, Report)> {
        let threads = NonZeroUsize::new(rayon::current_num_threads()).unwrap_or(NonZeroUsize::MIN);
        let run = simulate(&self.design, job, self.memory(), threads, progress);
        run.map_err(|cause| Error::Environment(format!("can't run the simulator: {cause}")))
    }

    pub fn target(&self) -> Option<&Target> {
        self.part.as_deref().map(|(target, ..)| target)
    }

    /// What the design takes of the target, if there is one.
    pub fn estimate(&self) -> Option<&Estimate> {
        self.part.as_deref().map(|(.., estimate)| estimate)
    }

    /// The verdict on a run of the scene, with advice that fits the target.
    pub fn verdict(&self, run: &TimedRun, scene: &Scene, frame: &Frame, layout: LayoutSettings) -> Verdict {
        let place = self.part.as_deref().map(|(target, model, _)| {
            let budget = ResourceBudget::for_advice(target, model, &self.design);
            move |design: Design| budget.place_on_dies(&design).map(|(spread, _)| spread)
        });
        let (layout, place) =
            (&|design: &Design| layout.of(design, scene), place.as_ref().map(|place| place as _));
        Adviser { scene, frame, platform: self.platform, layout, place }.verdict(run)
    }

    /// Adds the resources to a page, if there is a target.
    pub fn add_to(&self, page: Page) -> Page {
        match self.part.as_deref() {
            Some((target, model, estimate)) => page.resources(estimate.used, target, model),
            None => page,
        }
    }
}
