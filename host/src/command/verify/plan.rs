//! Settling what is to be checked: the design, the scenes and the cases.

use super::VerifyRequest;
use super::quick::quick_side;
use super::random::Dice;
use super::shot::Shot;
use crate::board::SerialDriver;
use crate::compute::frames::require_memory;
use crate::error::require;
use crate::events::Reporter;
use crate::output::command_line::{quoted, scene_words, without};
use crate::setting::{
    AWCACHE, AWPROT, DIES, FOLD, JOBS, JUNIT, NAME, OPERATORS, PIPE_DEPTH, RANDOM, REORDER_DEPTH, REPORT,
    RESOLUTION, ROW_BUFFER, SEED, SHARD, SLURM, SUITE, Setting, TILING,
};
use crate::setup::Setup;
use crate::verify::require_steps;
use crate::verify::suite::{self, Selection};
use crate::{Backend, Cpu, Crop, Design, Layout, Result, SceneBuilder, Simulator};

/// A frame that takes a few seconds over a serial line.
const BOARD_SIDE: u32 = 256;
/// The parameters that a board's identity registers don't tell.
pub(crate) const UNTOLD: [Setting; 10] =
    [AWCACHE, AWPROT, OPERATORS, DIES, FOLD, PIPE_DEPTH, REORDER_DEPTH, ROW_BUFFER, TILING, NAME];

/// The scenes are numbered from 1, and the cases after them.
pub(super) struct Plan {
    pub setup: Setup,
    pub simulator: Simulator,
    pub scenes: SceneChoice,
    pub cases: Vec<Selection>,
    pub is_whole_suite: bool,
    /// Why there are no cases, if so.
    pub no_suite: Option<String>,
    /// The part that this process runs, from 1, and the number of parts.
    pub shard: Option<(u32, u32)>,
    pub reference: Box<dyn Backend>,
}

pub(super) enum SceneChoice {
    None,
    One(Box<Shot>),
    Random { count: u32, seed: u64, dice: Box<Dice> },
}

impl Plan {
    pub fn scene_count(&self) -> usize {
        match self.scenes {
            SceneChoice::None => 0,
            SceneChoice::One(_) => 1,
            SceneChoice::Random { count, .. } => count as usize,
        }
    }

    /// The numbers of the scenes and cases in a shard, or of all. They are dealt out in turn.
    pub fn numbers(&self, shard: Option<(u32, u32)>) -> impl Iterator<Item = usize> + use<> {
        let (index, count) = shard.unwrap_or((1, 1));
        (index as usize..=self.scene_count() + self.cases.len()).step_by(count as usize)
    }

    /// `None` for a scene's number.
    pub fn case(&self, number: usize) -> Option<&Selection> {
        self.cases.get(number.checked_sub(self.scene_count() + 1)?)
    }

    pub fn shot(&self, number: usize) -> Result<Shot> {
        match &self.scenes {
            SceneChoice::One(shot) => Ok(Shot::clone(shot)),
            SceneChoice::Random { dice, .. } => dice.shot(&self.setup.design, number),
            SceneChoice::None => unreachable!("no scene has a number"),
        }
    }

    /// Whether it sets out to cover the design, so that what it misses is news.
    pub fn is_thorough(&self) -> bool {
        self.is_whole_suite || matches!(self.scenes, SceneChoice::Random { .. })
    }
}

impl VerifyRequest {
    pub(super) fn plan(&self, board: Option<&SerialDriver>, reporter: &Reporter) -> Result<Plan> {
        let (design, target) = match board {
            Some(board) => (self.agreed_with(board)?, None),
            None => self.design.build(&self.scene.build()?, self.layout)?,
        };
        let screen = self.video.screen(&design, target.as_ref(), self.platform.clock_mhz)?;
        let (setup, simulator) = (
            Setup::with_screen(design, target, &self.platform, screen, reporter)?,
            self.simulator.unwrap_or_else(Simulator::installed),
        );
        let (design, no_suite) = (&setup.design, self.no_suite(simulator));
        let names = suite::names(design);
        let cases = match &no_suite {
            Some(_) => Vec::new(),
            None if self.cases.is_empty() => names.iter().map(|name| Selection::whole(name)).collect(),
            None => self.cases.iter().map(|text| Selection::parse(text, &names)).collect::<Result<_>>()?,
        };
        for case in cases.iter().filter(|case| case.steps.is_some()) {
            require_steps(design, simulator, case)?;
        }
        let given = self.scene.clone().format(design.format());
        let scenes = match self.random {
            _ if !self.cases.is_empty() => SceneChoice::None,
            Some(count) => SceneChoice::Random {
                count,
                seed: self.seed,
                dice: self.dice(given, &setup, simulator).into(),
            },
            None => SceneChoice::One(self.only_scene(given, &setup, simulator, reporter)?.into()),
        };
        let is_whole_suite = no_suite.is_none() && self.cases.is_empty();
        let reference = Box::new(Cpu::best());
        let mut plan =
            Plan { setup, simulator, scenes, cases, is_whole_suite, no_suite, shard: self.shard, reference };
        if plan.scene_count() > 0 {
            let (design, Shot { scene, layout, .. }) = (&plan.setup.design, plan.shot(1)?);
            require_memory(&scene)?;
            match board {
                // A board gets the frame in tiles, so its addresses needn't reach all of it.
                Some(_) => scene
                    .crop(Crop { x: 0, y: 0, width: 1, height: 1 })
                    .job(design, Some(Layout::packed(design, 1)))?,
                None => scene.job(design, Some(layout.of(design, &scene)))?,
            };
            plan.reference = self.reference.open(&scene, reporter)?;
        }
        Ok(plan)
    }

    /// The command that runs a scene alone, if the request came from one.
    pub(super) fn alone(&self, plan: &Plan, shot: &Shot) -> Option<String> {
        let mut more = Vec::new();
        if self.random.is_some() {
            more = scene_words(&shot.settings, &self.scene);
            more.extend(shot.placing_words(&self.platform).into_iter().filter(|_| self.serial.is_none()));
        }
        more.extend(plan.is_whole_suite.then(|| format!("--{}=false", SUITE.key())));
        let others = [RANDOM, SEED, JUNIT, REPORT, SHARD, SLURM, JOBS].map(Setting::key);
        quoted(&without(&self.arguments, &[&others[..], &[super::JOURNAL_FLAG]].concat()), &more)
    }

    fn no_suite(&self, simulator: Simulator) -> Option<String> {
        let adding = format!("; {SUITE} adds it");
        match self.suite {
            _ if self.serial.is_some() => Some("it needs a simulator".into()),
            _ if self.video.mode.is_some() => {
                Some(format!("this checked the board's pins; {SUITE} checks the core instead"))
            }
            _ if simulator == Simulator::Builtin => Some("it needs Verilator or Icarus".into()),
            Some(false) => Some("this checked the scene alone".into()),
            None if !self.cases.is_empty() => None,
            None if self.random.is_some() => Some(format!("this checked the random scenes alone{adding}")),
            None if self.scene.is_chosen() => Some(format!("this checked the given scene alone{adding}")),
            _ => None,
        }
    }

    fn dice(&self, scene: SceneBuilder, setup: &Setup, simulator: Simulator) -> Dice {
        // Over a serial line, as in Icarus, only small frames are quick.
        let simulator = if self.serial.is_some() { Simulator::Icarus } else { simulator };
        let keeps_latency = self.platform.memory_latency.is_some() || self.platform.memory.is_some();
        Dice {
            seed: self.seed,
            scene,
            layout: self.layout,
            platform: setup.platform,
            keeps_latency,
            simulator,
        }
    }

    /// Where the request leaves it open, the scene is one that the design can run, and soon.
    fn only_scene(
        &self,
        mut settings: SceneBuilder,
        setup: &Setup,
        simulator: Simulator,
        reporter: &Reporter,
    ) -> Result<Shot> {
        settings = settings.within_reach_of(&setup.design)?;
        if settings.resolution.is_none() && settings.preset.is_none() && settings.crop.is_none() {
            let side = match self.serial {
                Some(_) => BOARD_SIDE,
                None => quick_side(&settings, &setup.design, setup.memory(), simulator, self.vcd.is_some()),
            };
            reporter
                .note(&format!("using a frame of {side}x{side}, to finish soon; {RESOLUTION} picks another"));
            settings = settings.resolution((side, side));
        }
        let scene = settings.build()?;
        reporter.describe(&scene);
        Ok(Shot { settings, scene, layout: self.layout, platform: setup.platform })
    }

    /// The board's design, unless the request or its folder says that it should be another.
    fn agreed_with(&self, board: &SerialDriver) -> Result<Design> {
        let held = board.design().parameters();
        for (setting, asked) in self.fixed().filter(|(setting, _)| !UNTOLD.contains(setting)) {
            if let Some(asked) = asked {
                let agrees = held.contains(&(setting.key().into(), asked.clone()));
                require!(agrees, setting, "{asked}: the board holds another design: {}", board.design());
            }
        }
        Ok(board.design().clone())
    }
}
