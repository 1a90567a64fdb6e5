//! Settling what is to be checked: the design, and the scenes.

use super::{VerifyRequest, scenes};
use crate::board::SerialDriver;
use crate::command::observer::Teller;
use crate::command::setup::Setup;
use crate::compute::frames::require_memory;
use crate::error::require;
use crate::output::command_line::{quoted, scene_words, without};
use crate::setting::{
    JUNIT, NAME, PIPE_DEPTH, RANDOM, REORDER_DEPTH, REPORT, RESOLUTION, SEED, Setting, TILING,
};
use crate::{Backend, Crop, Design, Result, Scene, SceneBuilder, Simulator};

/// A frame that takes a few seconds over a serial line.
const BOARD_SIDE: u32 = 256;
/// The parameters that a board's identity registers don't tell.
const UNTOLD: [Setting; 4] = [PIPE_DEPTH, REORDER_DEPTH, TILING, NAME];

pub(super) struct Plan {
    pub setup: Setup,
    /// Each with the command that runs it alone, if the request came from one.
    pub scenes: Vec<(Scene, Option<String>)>,
    pub reference: Box<dyn Backend>,
}

impl Plan {
    pub fn pixels(&self) -> u64 {
        self.scenes.iter().map(|(scene, _)| scene.pixels()).sum()
    }
}

impl VerifyRequest {
    pub(super) fn plan(
        &self,
        board: Option<&SerialDriver>,
        simulator: Simulator,
        teller: Teller,
    ) -> Result<Plan> {
        let (design, target) = match board {
            Some(board) => (self.agreed_with(board)?, None),
            None => self.design.build(&self.scene.build()?, self.layout)?,
        };
        let setup = Setup::new(design, target, &self.platform, teller);
        let design = &setup.design;
        let given = self.scene.clone().format(design.format());
        let scenes = match self.random {
            Some(count) => {
                let alone = without(&self.arguments, &[RANDOM, SEED, JUNIT, REPORT].map(Setting::key));
                let scenes = scenes::random(&given, design, self.seed, count)?.into_iter();
                scenes.map(|(varied, scene)| (scene, quoted(&alone, &scene_words(&varied, &given)))).collect()
            }
            None => vec![(self.only_scene(given, &setup, simulator, teller)?, quoted(&self.arguments, &[]))],
        };
        for (scene, _) in &scenes {
            require_memory(scene)?;
            match board {
                // A board gets the frame in tiles, so its addresses needn't reach all of it.
                Some(_) => scene.crop(Crop { x: 0, y: 0, width: 1, height: 1 }).job(design, None)?,
                None => scene.job(design, Some(self.layout.of(design, scene)))?,
            };
        }
        let reference = self.reference.open(&scenes[0].0, teller)?;
        Ok(Plan { setup, scenes, reference })
    }

    /// Where the request leaves it open, the scene is one that the design can run, and soon.
    fn only_scene(
        &self,
        mut given: SceneBuilder,
        setup: &Setup,
        simulator: Simulator,
        teller: Teller,
    ) -> Result<Scene> {
        if self.rtl.is_some() || self.serial.is_some() {
            given = given.within_reach_of(&setup.design)?;
        }
        if given.resolution.is_none() && given.preset.is_none() && given.crop.is_none() {
            let side = match self.serial {
                Some(_) => BOARD_SIDE,
                None => {
                    scenes::quick_side(&given, &setup.design, setup.memory(), simulator, self.vcd.is_some())
                }
            };
            teller
                .note(&format!("using a frame of {side}x{side}, to finish soon; {RESOLUTION} picks another"));
            given = given.resolution((side, side));
        }
        let scene = given.build()?;
        teller.warn(scene.warning());
        Ok(scene)
    }

    /// The board's design, unless the request or its folder says that it should be another.
    fn agreed_with(&self, board: &SerialDriver) -> Result<Design> {
        let held = board.design().parameters();
        for (setting, asked) in self.fixed().filter(|(setting, _)| !UNTOLD.contains(setting)) {
            if let Some(asked) = asked {
                let agrees = held.contains(&(setting.key().into(), asked.clone()));
                require!(agrees, "{setting} {asked}: the board holds another design: {}", board.design());
            }
        }
        Ok(board.design().clone())
    }
}
