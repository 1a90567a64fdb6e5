//! A scene to check, with its place in memory and that memory's timing.

use crate::analyse::platform::Platform;
use crate::setup::design::LayoutSettings;
use crate::verify::sequence::Sequence;
use crate::{Backend, Bench, Design, Result, Scene, SceneBuilder, Trial};

#[derive(Clone)]
pub(crate) struct TestScene {
    /// What `scene` is built from.
    pub settings: SceneBuilder,
    pub scene: Scene,
    pub layout: LayoutSettings,
    pub platform: Platform,
}

impl TestScene {
    pub fn trial(&self, design: &Design, reference: &dyn Backend) -> Result<Trial> {
        let layout = self.layout.of(design, &self.scene);
        Trial::new(design, &self.scene, Some(layout), self.platform.memory(design), reference)
    }

    /// Returns the sequence that runs the scene, and the sum of its dwells.
    pub(super) fn sequence(
        &self,
        design: &Design,
        reference: &dyn Backend,
        stall_seed: Option<u64>,
    ) -> Result<(Sequence, u64)> {
        let trial = self.trial(design, reference)?;
        let (iterations, bench) =
            (trial.report.iterations, Bench::new(self.platform.memory(design), stall_seed));
        Ok((Sequence::of_scene(design, trial, bench), iterations))
    }
}
