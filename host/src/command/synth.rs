//! Measuring a design with Yosys, and placing and routing it with nextpnr.

use std::path::{Path, PathBuf};

use mandelpipe_constraints::Project;
use serde::Serialize;

use crate::analyse::clock::Clock;
use crate::build::generate::{BOARD_FOLDER, RTL_FOLDER};
use crate::build::inputs::BuildInputs;
use crate::build::route::{CriticalPath, RouteOutcome, RoutedClock, Router, find_packer};
use crate::error::{require, require_named};
use crate::events::{Observer, Reporter};
use crate::json;
use crate::resources::model::shortfall;
use crate::resources::yosys::{Synthesis, Yosys, cells};
use crate::scene::{ScreenView, scene_with_files};
use crate::schema::syntax::{flag, path, whole_in};
use crate::schema::{Settings, field, group, settings};
use crate::setting::{BAUD, CLOCK_MHZ, FROM, OUT, ROUTE, RTL, SEED, TARGET, VIDEO, VIDEO_ROWS};
use crate::setup::defaults;
use crate::setup::design::{DesignSettings, LayoutSettings};
use crate::setup::stored::folder_values;
use crate::setup::target::{self, TargetChoice, baud_row, project_clock_row};
use crate::setup::video::{self, VideoSettings};
use crate::system::files::{AtomicFile, NewFolders};
use crate::{Design, Progress, Resources, Result, SceneBuilder, Target};

settings! {
    /// Measures a design's resources with Yosys, and its clock rate with nextpnr.
    ///
    /// ```
    /// use mandelpipe::command::SynthRequest;
    /// use mandelpipe::{Format, Scene};
    ///
    /// let mut request = SynthRequest::default();
    /// request.scene = Scene::builder().format(Format::fixed(8));
    /// request.design.target = Some("ecp5-85f".into());
    /// (request.design.units, request.design.unroll) = (Some(1), Some(1));
    /// let result = request.run(&|_| ())?;
    /// assert!(result.fits && result.resources.dsps == 2);
    /// # Ok::<(), mandelpipe::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct SynthRequest {
        /// Measure the Verilog that `generate` wrote in this folder, as it is now. The folder gives the design and its target.
        #[setting(field(RTL, path("DIR")).excludes(&[FROM]))]
        pub rtl: Option<PathBuf>,
        /// Place and route with nextpnr too, for the clock rate (ECP5 only).
        #[setting(field(ROUTE, flag()))]
        pub route: bool,
        /// The placer's seed, below 2^31.
        #[default(1)]
        #[setting(field(SEED, whole_in("N", 0..=i32::MAX as u32)))]
        pub seed: u32,
        /// With ‹route› on a board: the folder to leave the bitstream in, if timing is met.
        #[setting(field(OUT, path("DIR")))]
        pub out: Option<PathBuf>,
        /// The design. Without a target it is measured on one that suits its tiling.
        #[setting(group())]
        pub design: DesignSettings,
        /// A board's own screen, which starts on the scene.
        #[setting(group())]
        pub video: VideoSettings,
        /// The clock that timing must meet, which a board's PLL makes, 1 to 2000. Default: the target's, or none.
        #[setting(project_clock_row())]
        pub clock_mhz: Option<f64>,
        /// The rate of a board's serial line, 9600 to 12000000. Default: 1000000.
        #[setting(baud_row().under("Target"))]
        pub baud: Option<u32>,
        /// Gives the design its format, and the defaults that follow a scene.
        #[setting(scene_with_files())]
        pub scene: SceneBuilder,
    }
}

/// What a design takes of a part, and how fast it runs there.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SynthResult {
    /// What the core takes.
    #[serde(flatten)]
    pub resources: Resources,
    /// What one unrolled iteration takes.
    pub stage: Resources,
    /// What surrounds the core on a board.
    pub shell: Option<Resources>,
    /// Each kind of block, by name, as it is synthesised alone.
    #[serde(serialize_with = "json::map")]
    pub blocks: Vec<(&'static str, BlockCounts)>,
    /// Whether the core was synthesised whole. A large one is the sum of its blocks.
    pub flattened: bool,
    /// Whether the counts are another family's, since Yosys has no flow for the target's.
    pub estimate: bool,
    /// The part that it was measured for. Serialised as its name.
    #[serde(serialize_with = "json::name")]
    pub target: Target,
    capacity: Resources,
    /// Whether the part holds the core and the shell.
    pub fits: bool,
    /// Whether it is a folder's Verilog, and differs from what is generated for its design.
    pub edited: bool,
    /// The tools that ran, with their versions.
    pub tools: String,
    /// The fastest clock, if it was routed.
    pub fmax_mhz: Option<f64>,
    /// Where the bitstream was left.
    #[serde(serialize_with = "json::optional_path")]
    pub bitstream: Option<PathBuf>,
    /// The path that sets that clock.
    pub critical_path: Option<CriticalPath>,
    /// A screen's clocks, if it was routed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub video_clocks: Vec<RoutedClock>,
    /// The design, with its defaults filled in.
    #[serde(skip)]
    pub design: Design,
    /// What went wrong, if it was to be routed and doesn't fit, doesn't route or misses its clock.
    #[serde(skip)]
    pub failure: Option<String>,
}

/// One kind of block in a design.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BlockCounts {
    /// How many the design has.
    pub copies: u64,
    /// What each takes.
    pub each: Resources,
}

impl SynthRequest {
    /// Carries the request out.
    pub fn run(&self, observer: Observer<'_>) -> Result<SynthResult> {
        let reporter = &Reporter::new(observer);
        self.validate()?;
        require_named(OUT, self.out.as_deref())?;
        let mut request = self.clone();
        let is_folders_project = self.rtl.as_deref().map(|folder| request.fill_from(folder)).transpose()?;
        let video = request.video;
        video.apply_defaults(&mut request.design, &mut request.scene, &mut request.clock_mhz, reporter)?;
        defaults::apply(&mut request.scene, &mut request.design, &video, reporter)?;
        request.execute(is_folders_project == Some(true), reporter)
    }

    /// Adds what a folder's `design.toml` has. Returns whether the request is then for the folder's own target and rates.
    fn fill_from(&mut self, folder: &Path) -> Result<bool> {
        let rates: &[_] = if self.route { &[CLOCK_MHZ, BAUD] } else { &[] };
        let project =
            |request: &Self| request.values().only(&[&[TARGET, VIDEO, VIDEO_ROWS], rates].concat()).flags();
        let (stored, is_clock_given) = (folder_values(self, folder)?, self.clock_mhz.is_some());
        Self::table().apply(self, &stored)?;
        let generated = Self::from_values(&folder_values(&Self::default(), folder)?)?;
        let is_its_project = generated.design.target.is_some() && project(self) == project(&generated);
        // A folder for a bare part has the default clock if it was given none, and that clock is not required.
        let target = self.design.target.as_mut().map(TargetChoice::load_once).transpose()?;
        if !is_clock_given && target.is_some_and(|target| target.clock_mhz.is_none()) {
            self.clock_mhz = self.clock_mhz.filter(|&mhz| mhz != target::clock(None, None).mhz);
        }
        Ok(is_its_project)
    }

    fn execute(&self, is_folders_project: bool, reporter: &Reporter) -> Result<SynthResult> {
        let (design, target) = self.design.resolve(&self.scene.build()?, LayoutSettings::default())?;
        let target = target.unwrap_or_else(|| self.usual_target(&design, reporter));
        let view = || ScreenView::new(&self.scene.with_max_iter_for(&design)?.build()?);
        let screen = self.video.screen(&design, Some(&target), self.clock_mhz)?;
        let setup = screen.map(|screen| video::setup(screen, &design, &view()?)).transpose()?;
        let project = (self.route || screen.is_some() || is_folders_project)
            .then(|| target::project(&design, &target, self.clock_mhz, self.baud, setup, reporter))
            .transpose()?;
        let routed_project = project.as_ref().filter(|_| self.route);
        let mut inputs = BuildInputs::generated(&design, project.as_ref());
        if let Some(folder) = &self.rtl {
            inputs.take_from(folder, routed_project, is_folders_project, reporter)?;
            let unused = format!(
                "{}'s board/ and constraints are not used, since they are for another target or rate",
                folder.display()
            );
            reporter.warn((!is_folders_project && folder.join(BOARD_FOLDER).is_dir()).then_some(unused));
        }
        let router = routed_project.map(|project| Router::new(project, &inputs)).transpose()?;
        let yosys = Yosys::find(target.family)?;
        reporter.warn(router.as_ref().and_then(Router::warning));
        reporter.warn(yosys.tool.warning.as_deref());
        let mut folders = NewFolders::default();
        let bitstream = self.out.as_deref().zip(routed_project);
        let bitstream = bitstream
            .map(|(out, project)| bitstream_file(out, project, &mut folders, reporter))
            .transpose()?;

        let measure = |_: Progress| {
            let (core, board) = (inputs.verilog_in(RTL_FOLDER), inputs.verilog_in(BOARD_FOLDER));
            let around_core = |kind| yosys.around_core(&design, &[&core[..], &board].concat(), kind);
            let synthesis = yosys.measure(&design, &core)?;
            let shell = match (screen, target.has_shell_for(&design)) {
                (Some(_), _) => Some(around_core("board")?),
                (None, true) if is_folders_project => Some(around_core("shell")?),
                (None, true) => Some(yosys.shell(&design)?),
                (None, false) => None,
            };
            Ok(Synthesis { shell, ..synthesis })
        };
        let synthesis = reporter.task("synthesising", 0, measure)?;
        let overflow = shortfall(synthesis.with_shell(), target.capacity)
            .map(|needs| format!("the design doesn't fit {}: it needs {needs}", target.name));
        reporter.warn(overflow.as_deref().filter(|_| !self.route));
        let mut result = SynthResult::unrouted(design, target, &synthesis, &yosys);
        (result.edited, result.failure) = (inputs.is_edited, overflow.filter(|_| self.route));

        if let Some((router, project)) = router.zip(project).filter(|_| result.fits) {
            result.tools += &format!(", nextpnr {}", router.version());
            let routed = match router.route(&yosys, self.seed, reporter)? {
                RouteOutcome::Routed(routed) => routed,
                RouteOutcome::Stalled(why) => {
                    result.failure = Some(format!("{why}; take a smaller design, or try another {SEED}"));
                    return Ok(result);
                }
            };
            result.failure = self
                .timing_failure(routed.fmax_mhz, &project)
                .or_else(|| video_failure(&routed.video_clocks));
            if let Some(output) = bitstream.filter(|_| result.failure.is_none()) {
                output.copied(&reporter.task("packing", 0, |_| router.pack())?)?.commit()?;
                result.bitstream = self.out.as_ref().map(|out| out.join(project.bitstream()));
            }
            (result.fmax_mhz, result.critical_path) = (Some(routed.fmax_mhz), Some(routed.path));
            result.video_clocks = routed.video_clocks;
        }
        Ok(result)
    }

    fn usual_target(&self, design: &Design, reporter: &Reporter) -> Target {
        let (tiling, target) = (design.tiling(), Project::usual_target(design.tiling(), self.route));
        reporter.note(&format!("no {TARGET}, so the {tiling} Verilog is measured on {}", target.name));
        target
    }

    /// With no clock from the request or the target, the placer aims high and nothing is required.
    fn timing_failure(&self, fmax_mhz: f64, project: &Project) -> Option<String> {
        let is_required = self.clock_mhz.or(project.target().clock_mhz).is_some();
        let clock = Clock::of(project);
        (is_required && fmax_mhz < clock.mhz)
            .then(|| format!("timing fails: {fmax_mhz:.1} MHz, and {clock} is required"))
    }
}

fn video_failure(clocks: &[RoutedClock]) -> Option<String> {
    let RoutedClock { name, required_mhz, fmax_mhz } =
        clocks.iter().find(|it| it.fmax_mhz < it.required_mhz)?;
    Some(format!(
        "timing fails: the {name} reaches {fmax_mhz:.1} MHz, and {required_mhz:.2} MHz is required; try another {SEED}"
    ))
}

/// Opens the bitstream's file, and checks all that a bitstream needs, before the long work.
fn bitstream_file(
    folder: &Path,
    project: &Project,
    folders: &mut NewFolders,
    reporter: &Reporter,
) -> Result<AtomicFile> {
    require!(
        project.target().has_board_top(),
        OUT,
        ": {} is not a board, so it has no pins for a bitstream; try {TARGET} ulx3s-85f",
        project.target().name
    );
    require!(
        project.baud().is_some(),
        OUT,
        ": a stream has nowhere to go without {VIDEO}, so there is no bitstream"
    );
    reporter.warn(find_packer(project)?.warning.as_deref());
    folders.make(folder)?;
    AtomicFile::new(&folder.join(project.bitstream()))
}

impl SynthResult {
    fn unrouted(design: Design, target: Target, synthesis: &Synthesis, yosys: &Yosys) -> Self {
        let blocks = synthesis.blocks.iter();
        let blocks =
            blocks.map(|block| (block.name, BlockCounts { copies: block.copies, each: *block.each }));
        Self {
            resources: synthesis.total,
            stage: synthesis.stage,
            shell: synthesis.shell,
            blocks: blocks.collect(),
            flattened: synthesis.is_flat,
            estimate: cells::stand_in(target.family).is_some(),
            capacity: target.capacity,
            fits: synthesis.with_shell().fits_in(target.capacity),
            target,
            edited: false,
            tools: format!("Yosys {}", yosys.version()),
            fmax_mhz: None,
            bitstream: None,
            critical_path: None,
            video_clocks: Vec::new(),
            design,
            failure: None,
        }
    }
}
