//! A design with its target and platform, as every command that models one takes it from the flags.

use mandelpipe_constraints::Target;

use super::console::Console;
use super::estimate::Estimate;
use super::flags::{PlaceFlags, PlatformFlags};
use super::part::rates_warning;
use crate::analyse::platform::Platform;
use crate::analyse::verdict::{Adviser, Case, Verdict};
use crate::output::report::Page;
use crate::resources::model::{Model, room_for_advice};
use crate::{Design, Frame, Memory, Result, Scene};

pub(super) struct Setup {
    pub design: Design,
    pub platform: Platform,
    part: Option<(Target, Model, Estimate)>,
}

impl Setup {
    /// Warns of a design or a rate that the target can't have, since its times would mislead.
    pub fn new(design: Design, target: Option<Target>, flags: &PlatformFlags, console: Console) -> Self {
        let platform = flags.on(target.as_ref());
        console.warn(rates_warning(platform.clock, platform.baud, target.as_ref()).as_deref());
        let part = target.map(|target| {
            let model = Model::built_in(target.family);
            let estimate = Estimate::warned(&model, &design, &target, console);
            (target, model, estimate)
        });
        Self { design, platform, part }
    }

    pub fn memory(&self) -> Memory {
        self.platform.memory(&self.design)
    }

    /// What the design takes of the target, if there is one.
    pub fn estimate(&self) -> Option<&Estimate> {
        self.part.as_ref().map(|(.., estimate)| estimate)
    }

    /// The verdict on a run of the scene, with advice that fits the target.
    pub fn verdict(&self, case: &Case, scene: &Scene, frame: &Frame, place: &PlaceFlags) -> Result<Verdict> {
        let fits = self.part.as_ref().map(|(target, model, estimate)| {
            let room = room_for_advice(target, estimate.used);
            move |design: &Design| model.estimate_on(target, design).fits_in(room)
        });
        let (layout, fits) =
            (&|design: &Design| place.layout(design, scene), fits.as_ref().map(|fits| fits as _));
        Adviser { scene, frame, platform: self.platform, layout, fits }.verdict(case)
    }

    /// Adds the resources to a page, if there is a target.
    pub fn on(&self, page: Page) -> Page {
        match &self.part {
            Some((target, _, estimate)) => page.resources(&estimate.used, target),
            None => page,
        }
    }
}
