//! A scene with its place in memory and that memory's pace, and the commands that run such things again.

use super::VerifyRequest;
use crate::analyse::platform::Platform;
use crate::output::command_line::{command, flag_words, scene_words};
use crate::setting::FORMAT;
use crate::setup::design::LayoutSettings;
use crate::setup::platform::PlatformSettings;
use crate::text::path_word;
use crate::verify::suite::{Cut, Selection};
use crate::{Backend, Crop, Design, Result, Scene, SceneBuilder, Simulator, Trial};

#[derive(Clone)]
pub(super) struct Shot {
    /// What `scene` is built from.
    pub settings: SceneBuilder,
    pub scene: Scene,
    pub layout: LayoutSettings,
    pub platform: Platform,
}

impl Shot {
    pub fn trial(&self, design: &Design, reference: &dyn Backend) -> Result<Trial> {
        Trial::new(
            design,
            &self.scene,
            Some(self.layout.of(design, &self.scene)),
            self.platform.memory(design),
            reference,
        )
    }

    /// The flags for its layout and its memory, where they are not the defaults.
    pub fn placing_words(&self, asked: &PlatformSettings) -> Vec<String> {
        let Platform { clock, memory_gbps, memory_latency, .. } = self.platform;
        let words = [
            self.layout.base.map(|base| format!("--base={base:#x}")),
            self.layout.stride.map(|stride| format!("--stride={stride:#x}")),
            memory_gbps.map(|gbps| format!("--memory-gbps={gbps}")),
            asked.memory.as_ref().map(|dram| format!("--memory={}", dram.word())),
            (memory_gbps.is_some() || asked.memory.is_some()).then(|| format!("--clock-mhz={}", clock.mhz)),
            (memory_latency != asked.usual_latency()).then(|| format!("--memory-latency={memory_latency}")),
        ];
        words.into_iter().flatten().collect()
    }
}

impl VerifyRequest {
    /// The command that runs a case, or a part of one.
    pub(super) fn case_command(
        &self,
        design: &Design,
        simulator: Simulator,
        selection: &Selection,
    ) -> String {
        command(
            &[self.design_words(design, simulator), vec!["--case".into(), selection.to_string()]].concat(),
        )
    }

    /// The command that runs a part of a scene.
    pub(super) fn scene_command(
        &self,
        design: &Design,
        simulator: Simulator,
        shot: &Shot,
        cut: Cut,
    ) -> String {
        let (mut part, scene) = (shot.clone(), &shot.scene);
        if (cut.crop.width, cut.crop.height) != (scene.width(), scene.height()) {
            let [x, y] = shot.settings.crop.map_or([0, 0], |crop| [crop.x, crop.y]);
            part.settings.crop = Some(Crop { x: x + cut.crop.x, y: y + cut.crop.y, ..cut.crop });
            let has_rows = cut.crop.height > 1;
            part.layout.stride = has_rows.then(|| shot.layout.of(design, scene).stride);
        }
        part.settings.max_iter = Some(cut.max_iter);
        let mut words = self.design_words(design, simulator);
        words.extend(scene_words(&part.settings, &SceneBuilder::default()));
        words.extend(
            part.placing_words(&self.platform)
                .into_iter()
                .chain(self.stall_seed.map(|seed| format!("--stall-seed={seed}"))),
        );
        command(&words)
    }

    /// The fewest words that check the same Verilog in the same simulator.
    fn design_words(&self, design: &Design, simulator: Simulator) -> Vec<String> {
        let mut flags = match &self.rtl {
            Some(folder) => vec![("rtl".into(), path_word(folder))],
            None => design.parameters(),
        };
        // The default format depends on the scene, so that flag stays.
        for left_out in flags.clone().into_iter().filter(|(key, _)| key != FORMAT.key()) {
            let mut others = flags.iter().filter(|flag| **flag != left_out);
            let builder =
                others.try_fold(Design::builder(), |builder, (key, value)| builder.parameter(key, value));
            if self.rtl.is_none() && builder.and_then(|builder| builder.build().ok()).as_ref() == Some(design)
            {
                flags.retain(|flag| *flag != left_out);
            }
        }
        flags.extend(self.simulator.map(|_| ("simulator".into(), format!("{simulator:?}").to_lowercase())));
        let words = flags.into_iter().flat_map(flag_words);
        std::iter::once("verify".into()).chain(words).collect()
    }
}
