//! Writing a design's folder.

use std::path::PathBuf;

use mandelpipe_constraints::Project;
use serde::Serialize;

use crate::analyse::screen::ScreenPace;
use crate::build::generate::{self, StoredScene};
use crate::error::{require, require_named};
use crate::events::{Observer, Reporter};
use crate::resources::model::Model;
use crate::scene::{ScreenView, scene_with_files};
use crate::schema::syntax::{flag, path};
use crate::schema::{Settings, field, group, settings};
use crate::setting::{FORCE, OUT, TARGET, VIDEO};
use crate::setup::defaults;
use crate::setup::design::{DesignSettings, LayoutSettings};
use crate::setup::estimate::Estimate;
use crate::setup::target::{self, baud_row, project_clock_row};
use crate::setup::video::{self, VideoSettings};
use crate::system::files::LockedFolder;
use crate::{Design, Format, Result, Scene, SceneBuilder};

/// A scene with a higher max_iter would take too long to compute, just to say whether it keeps up with the screen.
const MAX_PACED_STEPS: u32 = 4096;

settings! {
    /// Writes a design's Verilog, its testbench, its C header and its target's project.
    ///
    /// ```
    /// use mandelpipe::command::GenerateRequest;
    ///
    /// let folder = tempfile::tempdir()?;
    /// let mut request = GenerateRequest::new(folder.path());
    /// request.design.name = Some("fractal".parse()?);
    /// request.design.target = Some("arty-a7-35".into());
    /// assert!(request.run(&|_| ())?.files.contains(&"firmware/fractal.h".into()));
    /// assert!(folder.path().join("rtl/fractal.v").is_file());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct GenerateRequest {
        /// The folder to write (required).
        ///
        /// Files that an earlier run wrote there, and this one doesn't, are removed.
        #[setting(field(OUT, path("DIR")))]
        pub out: PathBuf,
        /// Replace files that were edited, or that mandelpipe didn't write.
        #[setting(field(FORCE, flag()))]
        pub force: bool,
        /// The design.
        #[setting(group())]
        pub design: DesignSettings,
        /// The board's own screen, which starts on the scene. It needs a target.
        #[setting(group())]
        pub video: VideoSettings,
        /// The clock that timing must meet, which a board's PLL makes, 1 to 2000. Default: the target's, or 200.
        #[setting(project_clock_row())]
        pub clock_mhz: Option<f64>,
        /// The rate of a board's serial line, 9600 to 12000000. Default: 1000000.
        #[setting(baud_row().under("Target"))]
        pub baud: Option<u32>,
        /// Gives the design its format. If it sets more than that and a palette, or if `layout` sets
        /// anything, the folder gets the scene's register values too. With a Vitis kernel it always does.
        #[setting(scene_with_files())]
        pub scene: SceneBuilder,
        /// Where that scene's frame lies in memory.
        #[setting(group())]
        pub layout: LayoutSettings,
    }
}

/// What was written.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GenerateResult {
    /// The files' paths within the folder, sorted, with `/` between their parts.
    pub files: Vec<String>,
    /// The design's format.
    pub format: Format,
    /// With a target: the clock, as a board's PLL can make it.
    pub clock_mhz: Option<f64>,
    /// With a scene: its register values, as offset and value.
    pub writes: Option<Vec<(u32, u32)>>,
    /// The files of an earlier run that were removed.
    #[serde(skip)]
    pub removed: Vec<String>,
    /// The design, with its defaults filled in.
    #[serde(skip)]
    pub design: Design,
    #[serde(skip)]
    pub(crate) scene: Option<Scene>,
    /// With a screen, and a max_iter of up to 4,096: how the design does on that scene.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub video: Option<ScreenPace>,
    #[serde(skip)]
    pub(crate) project: Option<(Project, Estimate)>,
}

impl GenerateRequest {
    /// A request for this folder, with every other setting at its default.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self { out: out.into(), ..Self::default() }
    }

    /// Carries the request out.
    pub fn run(&self, observer: Observer<'_>) -> Result<GenerateResult> {
        let reporter = &Reporter::new(observer);
        require_named(OUT, Some(&self.out))?;
        self.validate()?;
        require!(
            self.video.mode.is_none() || self.design.target.is_some(),
            VIDEO,
            "needs a board's pins: give a {TARGET} that has video in `mandelpipe targets`, such as ulx3s-85f"
        );
        let mut request = self.clone();
        self.video.apply_defaults(
            &mut request.design,
            &mut request.scene,
            &mut request.clock_mhz,
            reporter,
        )?;
        defaults::apply(&mut request.scene, &mut request.design, &self.video, reporter)?;
        request.execute(reporter)
    }

    fn execute(&self, reporter: &Reporter) -> Result<GenerateResult> {
        let (design, target) = self.design.resolve(&self.scene.build()?, self.layout)?;
        let folder = LockedFolder::take(OUT, &self.out)?;
        let of_scene = self.video.scene_values(&self.scene).overlaid(self.layout.values());
        let reachable = self.scene.with_max_iter_for(&design)?;
        let scene = reachable.build()?;
        let screen = self.video.screen(&design, target.as_ref(), self.clock_mhz)?;
        let setup =
            screen.map(|screen| video::setup(screen, &design, &ScreenView::new(&scene)?)).transpose()?;
        let project = target
            .map(|target| target::project(&design, &target, self.clock_mhz, self.baud, setup, reporter));
        let project = project.transpose()?;

        // A kernel's host program needs a scene to draw.
        let has_scene =
            !of_scene.is_empty() || screen.is_some() || project.as_ref().and_then(Project::kernel).is_some();
        let job = has_scene.then(|| scene.job(&design, Some(self.layout.of(&design, &scene))));
        let job = job.transpose()?;
        reporter.warn(job.as_ref().and(scene.warning()));

        let pace = screen.zip(job.as_ref()).filter(|_| scene.max_iter() <= MAX_PACED_STEPS);
        let pace =
            pace.map(|(screen, job)| video::pace(screen, &design, &scene, job, reporter)).transpose()?;

        let stored = job.as_ref().map(|job| StoredScene {
            scene: &scene,
            job,
            flags: of_scene.flags(),
            render_flags: reachable.drawing_values().flags(),
        });
        let files = generate::files(&design, project.as_ref(), stored)?;
        let changes = generate::update(&folder, &files, self.force)?;
        for bitstream in generate::outdated_bitstreams(&self.out, &design, &changes) {
            let bitstream = bitstream.display();
            reporter
                .warn(Some(format!("{bitstream} is older than this design; build again before you load it")));
        }
        let estimated = |project: Project| {
            let target = project.target();
            let estimate = Estimate::warned(
                &Model::built_in(target.family).with_screen(project.raster()),
                &design,
                target,
                reporter,
            );
            (project, estimate)
        };
        Ok(GenerateResult {
            files: files.into_keys().collect(),
            format: design.format(),
            clock_mhz: project.as_ref().map(Project::clock_mhz),
            writes: job.as_ref().map(|job| job.writes(&design)),
            removed: changes.removed,
            scene: job.map(|_| scene),
            project: project.map(estimated),
            video: pace,
            design,
        })
    }
}
