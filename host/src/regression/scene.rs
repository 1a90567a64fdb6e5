//! A scene to check, with its place in memory and that memory's timing.

use super::expected::ExpectedDwells;
use crate::analyse::platform::Platform;
use crate::setup::design::LayoutSettings;
use crate::verify::sequence::Sequence;
use crate::{Bench, Design, Result, Scene, SceneBuilder, Trial};

#[derive(Clone)]
pub(crate) struct TestScene {
    /// What `scene` is built from.
    pub settings: SceneBuilder,
    pub scene: Scene,
    pub layout: LayoutSettings,
    pub platform: Platform,
}

impl TestScene {
    pub fn trial(&self, design: &Design, expected: &ExpectedDwells) -> Result<Trial> {
        let job = self.scene.job(design, Some(self.layout.of(design, &self.scene)))?;
        Ok(Trial::of_frame(design, job, self.platform.memory(design), expected.of(&self.scene, &|_| ())?))
    }

    /// Returns the sequence that runs the scene, and the sum of its dwells.
    pub(super) fn sequence(
        &self,
        design: &Design,
        expected: &ExpectedDwells,
        stall_seed: Option<u64>,
    ) -> Result<(Sequence, u64)> {
        let trial = self.trial(design, expected)?;
        let (iterations, bench) =
            (trial.report.iterations, Bench::new(self.platform.memory(design), stall_seed));
        Ok((Sequence::of_scene(design, trial, bench), iterations))
    }
}
