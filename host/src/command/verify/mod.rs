//! Checking a design's Verilog, or a board, against the reference and the model.

mod board;
mod cluster;
mod documents;
mod journal;
mod plan;
mod quick;
mod random;
mod reducing;
mod result;
mod running;
mod screen;
mod shot;
mod stored;
mod summary;

use std::ops::RangeInclusive;
use std::path::PathBuf;

pub use cluster::JobArray;
use plan::SceneChoice;
pub(crate) use plan::UNTOLD;
pub use result::{Reduction, ScreenCheck, VerifyResult};
use summary::Summary;

use crate::board::SerialDriver;
use crate::build::generate::read_rtl;
use crate::error::{require, require_within};
use crate::events::{Observer, Reporter};
use crate::output::command_line::{quoted, with_values};
use crate::output::picture::{Picture, PictureFile};
use crate::setting::{
    BASE, CASE, JOBS, JUNIT, OUTPUT, PRESS, RANDOM, SERIAL, SHARD, SIMULATOR, SLURM, STALL_SEED, STRIDE,
    SUITE, VCD, VIDEO,
};
use crate::setup::backend::BackendKind;
use crate::setup::defaults;
use crate::setup::design::{DesignSettings, LayoutSettings};
use crate::setup::platform::PlatformSettings;
use crate::setup::saving::{OutputSettings, draft_report, save};
use crate::setup::target::DEFAULT_BAUD;
use crate::setup::video::VideoSettings;
use crate::system::files::{Draft, publish};
use crate::verify::Sources;
use crate::{Move, Result, SceneBuilder, Simulator};

pub(crate) const RANDOM_RANGE: RangeInclusive<u32> = 1..=100_000;
pub(crate) const JOBS_RANGE: RangeInclusive<u32> = 1..=1024;
pub(crate) const SHARDS_RANGE: RangeInclusive<u32> = 1..=10_000;
const MOST_PRESSES: usize = 1000;
/// The program's flag for [`VerifyRequest::journal`].
pub(crate) const JOURNAL_FLAG: &str = "shard-journal";

/// Runs a design's Verilog or a board, and compares its pixels and cycles with the reference's and
/// the model's. Unless it is given a scene, it then runs a suite that is fitted to the design.
///
/// ```
/// use mandelpipe::command::VerifyRequest;
/// use mandelpipe::{Scene, Simulator};
///
/// let mut request = VerifyRequest::default();
/// request.scene = Scene::builder().resolution((6, 4)).max_iter(10);
/// (request.design.units, request.simulator) = (Some(1), Some(Simulator::Builtin));
/// let result = request.run(&|_| ())?;
/// assert_eq!((result.failure, result.rtl_cycles), (None, result.sim_cycles));
/// # Ok::<(), mandelpipe::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VerifyRequest {
    /// What to draw. Without a size, a frame that ends soon.
    pub scene: SceneBuilder,
    /// The design. With `rtl` or `serial` it is theirs, and what is set here must agree.
    pub design: DesignSettings,
    /// The design's clock and memory.
    pub platform: PlatformSettings,
    /// Where the frame lies in that memory.
    pub layout: LayoutSettings,
    /// A board's own screen. The whole board is then simulated, and its video pins are decoded, unless the suite,
    /// cases or random scenes are asked for: those check the core alone.
    pub video: VideoSettings,
    /// The moves to make with that board's buttons, before its picture is checked: up to 1,000.
    pub presses: Vec<Move>,
    /// What runs the design. Default: [`Simulator::installed`].
    pub simulator: Option<Simulator>,
    /// A generated folder, whose Verilog is checked as it is now.
    pub rtl: Option<PathBuf>,
    /// The serial port of a board to check, instead of a simulation.
    pub serial: Option<String>,
    /// Stalls every AXI channel at random, from this seed.
    pub stall_seed: Option<u64>,
    /// Runs so many random scenes, 1 to 100,000, which keep what `scene` sets.
    pub random: Option<u32>,
    /// Their seed. Default: 1.
    pub seed: u64,
    /// Whether to run the suite too. Default: unless `scene` or `random` says what to draw.
    pub suite: Option<bool>,
    /// Cases of the suite, to run instead of any scene. Each is `NAME`, `NAME:STEP` or `NAME:FIRST-LAST`.
    pub cases: Vec<String>,
    /// Whether Verilator counts lines and toggles, for the suite and for random scenes. Default: yes.
    pub coverage: bool,
    /// Starts nothing new after a failure, and doesn't make it small.
    pub fail_fast: bool,
    /// Simulations that run at once, 1 to 1,024. Default: as many as rayon has threads, or 1 in a job array.
    pub jobs: Option<u32>,
    /// Runs only one part, counted from 1, of so many.
    pub shard: Option<(u32, u32)>,
    /// Runs every part on a cluster.
    pub slurm: Option<JobArray>,
    /// What computes the frames to check against.
    pub reference: BackendKind,
    /// Where to save a single scene's frame, as the design wrote it.
    pub output: OutputSettings,
    /// Where to save its waveforms, which is done even if a check fails.
    pub vcd: Option<PathBuf>,
    /// Where to write the results as JUnit XML.
    pub junit: Option<PathBuf>,
    /// Where to write them as a web page.
    pub report: Option<PathBuf>,
    /// In a shard of a job array: where to write its results, instead of anywhere else.
    pub(crate) journal: Option<PathBuf>,
    /// The program's arguments that make this request, for a report to quote. Default: none.
    pub(crate) arguments: Vec<String>,
    /// The program's warnings about those arguments, for a report to show. Default: none.
    pub(crate) flag_warnings: Vec<String>,
}

impl Default for VerifyRequest {
    fn default() -> Self {
        Self {
            scene: SceneBuilder::default(),
            design: DesignSettings::default(),
            platform: PlatformSettings::default(),
            layout: LayoutSettings::default(),
            video: VideoSettings::default(),
            presses: Vec::new(),
            simulator: None,
            rtl: None,
            serial: None,
            stall_seed: None,
            random: None,
            seed: 1,
            suite: None,
            cases: Vec::new(),
            coverage: true,
            fail_fast: false,
            jobs: None,
            shard: None,
            slurm: None,
            reference: BackendKind::default(),
            output: OutputSettings::default(),
            vcd: None,
            junit: None,
            report: None,
            journal: None,
            arguments: Vec::new(),
            flag_warnings: Vec::new(),
        }
    }
}

impl VerifyRequest {
    /// Carries the request out.
    pub fn run(&self, observer: Observer<'_>) -> Result<VerifyResult> {
        self.with_stored_design()?.run_as_given(observer)
    }

    /// The same for a request that already holds what its folder's `design.toml` says. The program takes
    /// that as a config file, so there it may set any flag.
    pub(crate) fn run_as_given(&self, observer: Observer<'_>) -> Result<VerifyResult> {
        let is_shard = self.journal.is_some();
        let request =
            if is_shard { &Self { slurm: None, junit: None, report: None, ..self.clone() } } else { self };
        request.check()?;
        let reporter = &Reporter::new(observer);
        request.with_video(reporter)?.carry_out(reporter)
    }

    /// The request with all that its screen implies. It keeps the screen only if the pins are to be checked.
    fn with_video(&self, reporter: &Reporter) -> Result<Self> {
        let mut request = self.clone();
        let of_core = [
            self.suite == Some(true),
            !self.cases.is_empty(),
            self.random.is_some(),
            self.shard.is_some(),
            self.slurm.is_some(),
        ];
        if of_core.contains(&true) || self.serial.is_some() {
            std::mem::take(&mut request.video).imply_core(&mut request.design)?;
        }
        let Self { video, design, scene, platform, presses, .. } = &mut request;
        if video.mode.is_none() {
            require!(
                presses.is_empty(),
                PRESS,
                "needs {VIDEO}, and no {SUITE}, {CASE}, {RANDOM} or {SERIAL}"
            );
        } else {
            require!(
                presses.len() <= MOST_PRESSES,
                PRESS,
                ": there are {} moves, and may be {MOST_PRESSES}",
                presses.len()
            );
            require!(
                self.simulator != Some(Simulator::Builtin),
                VIDEO,
                ": the builtin simulator has one clock, and a board has more; use {SIMULATOR} verilator"
            );
            for (setting, is_given) in [(VCD, self.vcd.is_some()), (STALL_SEED, self.stall_seed.is_some())] {
                require!(
                    !is_given,
                    setting,
                    "can't be given with {VIDEO}, unless {SUITE} has the core checked alone"
                );
            }
        }
        video.imply(design, scene, &mut platform.clock_mhz, reporter)?;
        // A board's format is its own.
        if self.serial.is_none() {
            let chosen = defaults::settle(scene, design, &self.video, reporter)?;
            request.arguments = with_values(&self.arguments, &chosen);
        }
        Ok(request)
    }

    fn check(&self) -> Result<()> {
        self.platform.check()?;
        require_within(RANDOM, self.random, RANDOM_RANGE)?;
        require_within(JOBS, self.jobs, JOBS_RANGE)?;
        require_within(SLURM, self.slurm.as_ref().map(|array| array.shards), SHARDS_RANGE)?;
        if let Some((index, count)) = self.shard {
            let most = SHARDS_RANGE.end();
            require!(
                SHARDS_RANGE.contains(&count) && (1..=count).contains(&index),
                SHARD,
                "{index}/{count}: shards are counted from 1, and there may be up to {most}"
            );
        }
        let (random, serial) = ((RANDOM, self.random.is_some()), (SERIAL, self.serial.is_some()));
        let (vcd, output) = ((VCD, self.vcd.is_some()), (OUTPUT, !self.output.files.is_empty()));
        let (shard, slurm) = ((SHARD, self.shard.is_some()), (SLURM, self.slurm.is_some()));
        let (suite, case) = ((SUITE, self.suite == Some(true)), (CASE, !self.cases.is_empty()));
        let placing = [(BASE, self.layout.base.is_some()), (STRIDE, self.layout.stride.is_some())];
        let simulating = [(SIMULATOR, self.simulator.is_some()), (STALL_SEED, self.stall_seed.is_some())];
        let conflicts = [
            (vec![vcd, output], random),
            ([&simulating[..], &placing, &[vcd, suite, case, slurm]].concat(), serial),
            (vec![random, output, (SUITE, self.suite.is_some())], case),
            (vec![vcd, output], shard),
            (vec![vcd, output, shard], slurm),
        ];
        for (ones, (other, has_other)) in conflicts {
            for (one, has_one) in ones {
                require!(!(has_one && has_other), one, "can't be given with {other}");
            }
        }
        require!(!vcd.1 || self.cases.len() < 2, VCD, "holds the waveforms of one {CASE}");
        for (setting, is_given) in [suite, case] {
            require!(
                !is_given || self.simulator != Some(Simulator::Builtin),
                setting,
                ": the builtin simulator can't run the suite; use {SIMULATOR} verilator or icarus"
            );
        }
        Ok(())
    }

    fn carry_out(&self, reporter: &Reporter) -> Result<VerifyResult> {
        let baud = self.platform.baud.unwrap_or(DEFAULT_BAUD);
        let mut board = self.serial.as_ref().map(|port| SerialDriver::open(port, baud)).transpose()?;
        let plan = self.plan(board.as_ref(), reporter)?;
        let pictures = match &plan.scenes {
            SceneChoice::One(shot) => Some((self.output.prepare(&shot.scene)?, &shot.scene)),
            _ => None,
        };
        let holds_colours = pictures.iter().flat_map(|(files, _)| files).all(PictureFile::has_colours);
        require!(
            holds_colours || plan.setup.screen.is_none(),
            OUTPUT,
            ": a screen shows colours, so with {VIDEO} take .png, .ppm or .rgba"
        );
        let draft = |setting, path: &Option<PathBuf>, ending| {
            path.as_deref().map(|path| Draft::for_setting(setting, path, &[ending, ""])).transpose()
        };
        let (vcd, junit) = (draft(VCD, &self.vcd, "vcd")?, draft(JUNIT, &self.junit, "xml")?);
        let report = draft_report(self.report.as_deref())?;
        let sources = || {
            Ok::<_, crate::Error>(Sources::new(
                &plan.setup.design,
                self.rtl.as_deref().map(read_rtl).transpose()?,
            ))
        };

        let mut colours = None;
        let (journal, drawn) = match (&mut board, &self.slurm, plan.setup.screen) {
            (Some(board), ..) => self.on_board(board, &plan, reporter)?,
            (None, Some(array), _) => {
                (sources().and_then(|_| self.on_cluster(array, &plan, reporter))?, None)
            }
            (None, None, Some(screen)) => {
                let (journal, picture) = self.on_screen(&plan, screen, sources()?, reporter)?;
                colours = picture;
                (journal, None)
            }
            (None, None, None) => {
                let sources = sources()?;
                let (mut journal, drawn) = self.in_simulator(&plan, &sources, vcd, reporter)?;
                self.reduce(&plan, &sources, &mut journal, reporter);
                (journal, drawn)
            }
        };
        if let Some(path) = &self.journal {
            Draft::new(path)?.written(|out| Ok(serde_json::to_writer(out, &journal)?))?.publish()?;
        }
        let summary = Summary::new(&journal, &plan);
        if let Some(junit) = junit {
            junit.save(summary.junit())?;
        }
        if let Some(draft) = report {
            let page = summary.page(drawn.as_ref().map(|drawn| &*drawn.expected))?;
            page.save(
                draft,
                "verify",
                &plan.setup.design.to_string(),
                [&self.flag_warnings[..], &reporter.warnings()].concat(),
                quoted(&self.arguments, &[]),
            )?;
        }
        let result = summary.result();
        match (pictures, &drawn, &colours) {
            // What a screen showed is most worth seeing when it is wrong.
            (Some((files, _)), _, Some(colours)) => publish(
                files
                    .into_iter()
                    .map(|file| file.write(Picture::of_colours(colours)))
                    .collect::<Result<_>>()?,
            )?,
            (Some((files, scene)), Some(drawn), _) if result.failure.is_none() => {
                save(files, scene, &drawn.actual, reporter)?
            }
            _ => {}
        }
        Ok(result)
    }
}

#[cfg(test)]
mod tests;
