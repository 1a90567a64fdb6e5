//! The commands that run one scene or one case of a regression again.

use super::scene::TestScene;
use crate::analyse::platform::Platform;
use crate::schema::{Settings, Values};
use crate::setting::{
    CASE, EXPECTED, FORMAT, JOBS, JUNIT, RANDOM, REPORT, RTL, SEED, SERIAL, SHARD, SHARD_RESULTS, SIMULATOR,
    SLURM, STALL_SEED, SUITE,
};
use crate::setup::design::DesignSettings;
use crate::setup::platform::PlatformSettings;
use crate::verify::suite::{Selection, Subframe};
use crate::{Crop, Design};

pub(crate) struct RerunCommands {
    /// The request's settings.
    pub request: Values,
    pub platform: PlatformSettings,
    pub design: Design,
    /// Whether the folder has a screen, and only the core behind it is checked.
    pub skips_screen: bool,
}

impl RerunCommands {
    /// The original command, restricted to one of its scenes.
    pub(super) fn scene(&self, test: &TestScene, has_suite: bool) -> String {
        let mut values = self.request.clone();
        if values.has(RANDOM) {
            values = values.overlaid(test.settings.drawing_values());
            if !values.has(SERIAL) {
                values = values.overlaid(self.memory_values(test));
            }
        }
        let values = values.without(&[RANDOM, SEED, JUNIT, REPORT, SHARD, SLURM, JOBS, SHARD_RESULTS]);
        self.for_scene(if has_suite { values.with_off(SUITE) } else { values })
    }

    /// The command for a case, or for a part of one.
    pub(super) fn case(&self, selection: &Selection) -> String {
        self.design_values().with(CASE, Some(selection)).command("verify")
    }

    pub(super) fn part_of_scene(&self, test: &TestScene, subframe: Subframe) -> String {
        let (mut part, scene) = (test.clone(), &test.scene);
        if (subframe.crop.width, subframe.crop.height) != (scene.width(), scene.height()) {
            let [x, y] = test.settings.crop.map_or([0, 0], |crop| [crop.x, crop.y]);
            part.settings.crop =
                Some(Crop { x: x + subframe.crop.x, y: y + subframe.crop.y, ..subframe.crop });
            let has_rows = subframe.crop.height > 1;
            part.layout.stride = has_rows.then(|| test.layout.of(&self.design, scene).stride);
        }
        part.settings.max_iter = Some(subframe.max_iter);
        let stalls = self.request.clone().only(&[STALL_SEED]);
        let values = self.design_values().overlaid(part.settings.drawing_values());
        self.for_scene(values.overlaid(self.memory_values(&part)).overlaid(stalls))
    }

    /// A lone scene would go to the folder's screen, but a shard always checks the core.
    fn for_scene(&self, values: Values) -> String {
        let is_simulated = self.skips_screen && !values.has(SERIAL);
        values.with(SHARD, is_simulated.then_some("1/1")).command("verify")
    }

    /// A scene's layout and its memory, where they are not the defaults.
    fn memory_values(&self, test: &TestScene) -> Values {
        let (Platform { clock, memory_gbps, memory_latency, .. }, asked) = (test.platform, &self.platform);
        let platform = PlatformSettings {
            clock_mhz: (memory_gbps.is_some() || asked.memory.is_some()).then_some(clock.mhz),
            memory: asked.memory.clone(),
            memory_gbps,
            memory_latency: Some(memory_latency).filter(|&latency| latency != asked.usual_latency()),
            baud: None,
        };
        test.layout.values().overlaid(platform.values())
    }

    /// The fewest settings that check the same Verilog in the same way.
    fn design_values(&self) -> Values {
        let (design, way) = (&self.design, self.request.clone().only(&[SIMULATOR, EXPECTED]));
        if self.request.has(RTL) {
            return self.request.clone().only(&[RTL]).overlaid(way);
        }
        let is_same = |values: &Values| {
            let settings = DesignSettings::from_values(values).ok();
            settings.and_then(|it| it.parameters.format(design.format()).build().ok()).as_ref()
                == Some(design)
        };
        let all = DesignSettings::from(design).values();
        let fewest = all.iter().fold(all.clone(), |values, (setting, _)| {
            Some(values.clone().without(&[setting])).filter(is_same).unwrap_or(values)
        });
        // The default format depends on the scene, so it is always given.
        Values::default().with(FORMAT, Some(design.format())).overlaid(fewest).overlaid(way)
    }
}
