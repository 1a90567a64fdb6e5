//! From a sweep's combinations to its designs, by the same steps as `simulate` takes.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use super::combinations::{Combination, Combinations};
use super::row::SweptDesign;
use crate::analyse::latencies::Latencies;
use crate::analyse::platform::Platform;
use crate::analyse::screen::BoardScreen;
use crate::compute::frames::require_memory;
use crate::events::Reporter;
use crate::schema::Settings;
use crate::setup::design::LayoutSettings;
use crate::setup::video::VideoSettings;
use crate::setup::{Setup, defaults};
use crate::{Design, Error, Layout, Progress, Result, Scene, SceneBuilder};

pub(crate) struct SweepPlan {
    /// A row for each combination, with no timing yet.
    pub rows: Vec<SweptDesign>,
    /// The scene in each format.
    pub scenes: Vec<Scene>,
    /// The legal combinations.
    pub designs: Vec<PlannedDesign>,
}

#[derive(Debug)]
pub(crate) struct PlannedDesign {
    /// Its row's.
    pub number: usize,
    /// Its index in [`SweepPlan::scenes`].
    pub(super) scene: usize,
    pub(super) design: Design,
    pub(super) layout: Layout,
    pub(super) platform: Platform,
    pub(super) screen: Option<BoardScreen>,
}

struct Planner<'a> {
    video: VideoSettings,
    layout: LayoutSettings,
    reporter: &'a Reporter<'a>,
    /// `auto` computes pixels to make its choices, so it makes them only once for each value of the format.
    resolved: HashMap<(String, bool), Result<SceneBuilder>>,
    plan: SweepPlan,
}

impl SweepPlan {
    /// An illegal combination gets its reason. If all have the same reason, the lists are not the cause, and that is an
    /// error.
    pub fn new(
        combinations: &Combinations,
        video: VideoSettings,
        layout: LayoutSettings,
        reporter: &Reporter,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let plan = Self { rows: Vec::new(), scenes: Vec::new(), designs: Vec::new() };
        let mut planner = Planner { video, layout, reporter, resolved: HashMap::new(), plan };
        let mut first_error = None;
        for number in 1..=combinations.count() {
            let combination = combinations.combination(number)?;
            let given = row_as_given(number, &combination)?;
            let row = match planner.add(combination, given.clone()) {
                Err(error @ Error::Input(_)) => {
                    let reason = Some(error.to_string());
                    first_error.get_or_insert(error);
                    SweptDesign { reason, ..given }
                }
                row => row?,
            };
            planner.plan.rows.push(row);
            progress(1);
        }
        let rows = &planner.plan.rows;
        match first_error.filter(|_| rows.iter().all(|row| row.reason == rows[0].reason)) {
            Some(error) => Err(error),
            None => Ok(planner.plan),
        }
    }

    /// The scene of the design with this number, if it is legal.
    pub fn scene_of(&self, number: usize) -> Option<&Scene> {
        self.designs.iter().find(|design| design.number == number).map(|design| &self.scenes[design.scene])
    }

    /// A digest of all that the timings depend on. That includes the program, since another build may time a design
    /// differently.
    pub fn digest(&self) -> String {
        let program = std::env::current_exe().and_then(|path| path.metadata()).ok();
        let program = program.map(|file| (file.len(), file.modified().ok()));
        let mut digest = Sha256::new_with_prefix(format!("{program:?} {:?}", self.scenes));
        self.designs.iter().for_each(|design| digest.update(format!("{design:?}")));
        hex::encode(&digest.finalize()[..12])
    }
}

fn row_as_given(number: usize, Combination { scene, design, platform }: &Combination) -> Result<SweptDesign> {
    Ok(SweptDesign {
        number,
        parameters: design.parameters.clone().format(scene.format),
        target: design.target.as_ref().map(|target| target.load()).transpose()?.map(|target| target.name),
        clock_mhz: platform.clock_mhz,
        dram: platform.memory.as_ref().map(|dram| dram.word()),
        memory_gbps: platform.memory_gbps,
        memory_latency: platform.memory_latency,
        ..SweptDesign::default()
    })
}

impl Planner<'_> {
    /// Adds a combination's design to the plan, and fills its row in.
    fn add(&mut self, combination: Combination, row: SweptDesign) -> Result<SweptDesign> {
        let Combination { mut scene, mut design, mut platform } = combination;
        let of_row = Reporter::silent();
        platform.require_one_memory()?;
        self.video.apply_defaults(&mut design, &mut scene, &mut platform.clock_mhz, &of_row)?;
        let is_format_open = defaults::is_format_open(&scene, &design);
        let resolved = self.resolved.entry((scene.values().flags(), is_format_open));
        let resolve = || defaults::apply_to_scene(&mut scene, &design, self.reporter).map(|()| scene);
        let mut scene = resolved.or_insert_with(resolve).clone()?;
        defaults::apply_to_design(&mut scene, &mut design, &self.video, is_format_open, &of_row)?;

        let scene = scene.build()?;
        let (design, target) = design.resolve(&scene, self.layout)?;
        let layout = scene.job(&design, Some(self.layout.of(&design, &scene)))?.layout;
        let screen = self.video.screen(&design, target.as_ref(), platform.clock_mhz)?;
        let setup = Setup::with_screen(design, target, &platform, screen, &of_row)?;
        let (design, platform) = (setup.design.clone(), setup.platform);
        let row = SweptDesign {
            parameters: design.to_builder(),
            target: setup.target().map(|target| target.name.clone()),
            clock_mhz: Some(platform.clock.mhz),
            memory_gbps: platform.memory_gbps,
            memory_latency: Some(platform.memory_latency),
            calculate_latency: Some(Latencies::of(&design, scene.max_iter()).calculate.latency),
            size: setup.estimate().cloned(),
            warning: Some(of_row.warnings().join(". ")).filter(|text| !text.is_empty()),
            ..row
        };
        let scene = self.index_of(scene)?;
        self.plan.designs.push(PlannedDesign { number: row.number, scene, design, layout, platform, screen });
        Ok(row)
    }

    fn index_of(&mut self, scene: Scene) -> Result<usize> {
        let scenes = &mut self.plan.scenes;
        if let Some(index) = scenes.iter().rposition(|known| *known == scene) {
            return Ok(index);
        }
        require_memory(&scene)?;
        self.reporter.warn(scene.warning());
        scenes.push(scene);
        Ok(scenes.len() - 1)
    }
}
