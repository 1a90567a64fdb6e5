//! Turns a request into a plan: the design, the scenes and the cases to check.

use super::{OwnBackend, VerifyRequest};
use crate::build::generate::unread_warning;
use crate::cluster::Shard;
use crate::compute::frames::require_memory;
use crate::error::require;
use crate::events::Reporter;
use crate::regression::{
    ExpectedDwells, Plan, RandomScenes, RerunCommands, Run, Scenes, TestScene, quick_side,
};
use crate::schema::{Settings, Values};
use crate::setting::{CASE, EXPECTED, FORMAT, MAX_ITER, RESOLUTION, SKIP, SUITE};
use crate::setup::Setup;
use crate::setup::design::parameters_that;
use crate::system::files::DwellArray;
use crate::verify::require_steps;
use crate::verify::suite::{self, Selection};
use crate::{Crop, Design, Layout, Result, SceneBuilder, Simulator};

/// A frame that takes a few seconds over a serial line.
const BOARD_SIDE: u32 = 256;

impl VerifyRequest {
    /// Makes the plan. `array` is what the `expected` file holds, and `quoted` has the settings that a command line needs
    /// to repeat this request.
    pub(super) fn plan(
        &self,
        run: &Run,
        array: Option<&DwellArray>,
        quoted: Values,
        reporter: &Reporter,
    ) -> Result<Plan> {
        let (design, target) = match run {
            Run::Board(board) => (self.agreed_with(board.driver.design())?, None),
            _ => self.design.resolve(&self.scene.build()?, self.layout)?,
        };
        let screen = self.video.screen(&design, target.as_ref(), self.platform.clock_mhz)?;
        let setup = Setup::with_screen(design.clone(), target, &self.platform, screen, reporter)?;
        let simulator = self.simulator.unwrap_or_else(Simulator::installed);
        let no_suite = self.no_suite(run, simulator);
        let has_page = self.report.is_some() || self.shard_results.is_some();
        let mut plan = Plan {
            cases: if no_suite.is_some() { Vec::new() } else { self.selected_cases(&design, simulator)? },
            scenes: self.scenes(run, &setup, simulator, reporter)?,
            is_whole_suite: no_suite.is_none() && self.cases.is_empty(),
            no_suite,
            setup,
            rtl: self.rtl.clone(),
            simulator,
            shard: self.shard.map(Shard::new).transpose()?,
            expected: ExpectedDwells::default(),
            has_own_arithmetic: self.has_own_arithmetic(),
            keeps_failed_frame: self.save_failed.is_some(),
            fail_fast: self.fail_fast,
            palette: has_page.then(|| self.scene.palette.unwrap_or_default()),
            commands: RerunCommands {
                request: quoted,
                platform: self.platform.clone(),
                design,
                skips_screen: false,
            },
        };
        reporter.warn(self.rtl.as_deref().and_then(unread_warning));
        self.explain_own_dwells(&plan, array, reporter);
        if plan.scene_count() > 0 {
            let (design, TestScene { scene, layout, .. }) = (&plan.setup.design, plan.scene(1)?);
            require_memory(&scene)?;
            match run {
                // A board gets the frame in tiles, so its addresses needn't reach all of it.
                Run::Board(_) => scene
                    .crop(Crop { x: 0, y: 0, width: 1, height: 1 })
                    .job(design, Some(Layout::packed(design, 1)))?,
                _ => scene.job(design, Some(layout.of(design, &scene)))?,
            };
            plan.expected = match (self.expected.as_deref().zip(array), &self.expected_backend) {
                (Some((path, array)), _) => ExpectedDwells::of_array(path, array, design, &scene)?,
                (None, Some(OwnBackend(backend))) => {
                    backend.prepare(&scene)?;
                    ExpectedDwells::Backend(backend.clone())
                }
                (None, None) => ExpectedDwells::Reference(self.reference.open_for(&scene, reporter)?),
            };
        }
        Ok(plan)
    }

    /// Points out what would keep the user's own dwells from being checked, or from being matched.
    fn explain_own_dwells(&self, plan: &Plan, array: Option<&DwellArray>, reporter: &Reporter) {
        let skip = plan.setup.design.skip();
        reporter.warn((plan.has_own_arithmetic && skip.interior()).then(|| {
            format!("with {SKIP} {skip}, the core gives max_iter inside the Mandelbrot set, whatever its arithmetic")
        }));
        let Some(most) = array.and_then(|array| array.dwells.iter().max()) else { return };
        match &plan.scenes {
            Scenes::One(test) if self.scene.max_iter.is_none() && *most < test.scene.max_iter() => {
                reporter.warn(Some(format!(
                    "the largest dwell in {EXPECTED} is {most}, and the scene's max_iter is {}; give the file's own {MAX_ITER}",
                    test.scene.max_iter()
                )))
            }
            Scenes::None => reporter.note(&format!("a {CASE} has frames of its own, so the one in {EXPECTED} is not compared")),
            _ => {}
        }
    }

    /// Why the suite is not run, if it isn't.
    fn no_suite(&self, run: &Run, simulator: Simulator) -> Option<String> {
        let adding = format!("; {SUITE} adds it");
        let has_scene = !self.scene.drawing_values().is_empty();
        match (run, self.suite) {
            (Run::Board(_), _) => Some("it needs a simulator".into()),
            (Run::Screen(_), _) => {
                Some(format!("this checked the board's pins; {SUITE} checks the core instead"))
            }
            _ if simulator == Simulator::Builtin => Some("it needs Verilator or Icarus".into()),
            (_, Some(false)) => Some("this checked the scene alone".into()),
            (_, None) if !self.cases.is_empty() => None,
            (_, None) if self.random.is_some() => {
                Some(format!("this checked the random scenes alone{adding}"))
            }
            (_, None) if has_scene && !self.has_own_arithmetic() => {
                Some(format!("this checked the given scene alone{adding}"))
            }
            _ => None,
        }
    }

    /// The cases that are named, or else the whole suite.
    fn selected_cases(&self, design: &Design, simulator: Simulator) -> Result<Vec<Selection>> {
        let names = suite::names(design);
        if self.cases.is_empty() {
            return Ok(names.iter().map(|name| Selection::whole(name)).collect());
        }
        let cases: Vec<_> =
            self.cases.iter().map(|text| Selection::parse(text, &names)).collect::<Result<_>>()?;
        for case in cases.iter().filter(|case| case.steps.is_some()) {
            require_steps(design, simulator, case)?;
        }
        Ok(cases)
    }

    fn scenes(&self, run: &Run, setup: &Setup, simulator: Simulator, reporter: &Reporter) -> Result<Scenes> {
        let given = self.scene.clone().format(setup.design.format());
        if !self.cases.is_empty() {
            return Ok(Scenes::None);
        }
        let Some(count) = self.random else {
            return Ok(Scenes::One(self.only_scene(given, run, setup, simulator, reporter)?.into()));
        };
        let generator = RandomScenes {
            seed: self.seed,
            scene: given,
            layout: self.layout,
            platform: setup.platform,
            keeps_latency: self.platform.memory_latency.is_some() || self.platform.memory.is_some(),
            // Over a serial line, as in Icarus, only small frames are quick.
            simulator: if matches!(run, Run::Board(_)) { Simulator::Icarus } else { simulator },
        };
        Ok(Scenes::Random { count, generator: generator.into() })
    }

    /// Makes the only scene. Settings that the request leaves open are chosen so that the design can run it quickly.
    fn only_scene(
        &self,
        given: SceneBuilder,
        run: &Run,
        setup: &Setup,
        simulator: Simulator,
        reporter: &Reporter,
    ) -> Result<TestScene> {
        let mut settings = given.with_max_iter_for(&setup.design)?;
        if settings.resolution.is_none() && settings.preset.is_none() && settings.crop.is_none() {
            let side = match run {
                Run::Board(_) => BOARD_SIDE,
                _ => quick_side(&settings, &setup.design, setup.memory(), simulator, self.vcd.is_some()),
            };
            reporter
                .note(&format!("using a frame of {side}x{side}, to finish soon; {RESOLUTION} picks another"));
            settings = settings.resolution((side, side));
        }
        let scene = settings.build()?;
        reporter.describe(&scene);
        Ok(TestScene { settings, scene, layout: self.layout, platform: setup.platform })
    }

    /// Returns the design that a board holds, or an error if the request or its folder asks for another.
    fn agreed_with(&self, held: &Design) -> Result<Design> {
        let asked = self.design.values().with(FORMAT, self.scene.format);
        for (setting, text) in asked.only(&parameters_that(|parameter| parameter.is_in_id_registers)).iter() {
            let agrees = held.parameters().contains(&(setting.key().into(), text.clone()));
            require!(agrees, setting, "{text}: the board holds another design: {held}");
        }
        Ok(held.clone())
    }
}
