//! Checking a design's Verilog, or a board, against the reference and the model.

mod documents;
mod plan;
mod result;
mod run;
mod summary;

use std::path::PathBuf;

pub use result::VerifyResult;
use summary::Summary;

use crate::build::generate::DESIGN_FILE;
use crate::cluster::{MOST_SHARDS, save_shard_result, shard_row};
use crate::error::{require, require_named};
use crate::events::{Observer, Reporter};
use crate::output::picture::{Picture, PictureFile};
use crate::regression::{Plan, Run, Scenes};
use crate::scene::scene_with_files;
use crate::schema::syntax::{choice, flag, path, switch, text, whole, whole_in, word};
use crate::schema::{Settings, Values, field, group, settings};
use crate::setting::{
    BASE, CASE, COVERAGE, FAIL_FAST, JOBS, JUNIT, OUT, OUTPUT, PRESS, RANDOM, RTL, SEED, SERIAL, SHARD,
    SHARD_RESULTS, SIMULATOR, SLURM, STALL_SEED, STRIDE, SUITE, VCD, VIDEO,
};
use crate::setup::backend::{BackendKind, reference_row};
use crate::setup::design::{DesignSettings, LayoutSettings};
use crate::setup::platform::PlatformSettings;
use crate::setup::saving::{OutputSettings, report_file, report_row, save};
use crate::setup::stored::stored_values;
use crate::setup::video::VideoSettings;
use crate::system::files::{AtomicFile, commit};
use crate::{Move, Result, SceneBuilder, Simulator};

settings! {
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
        /// What runs the design. Default: `verilator`, or `icarus` if only that is installed.
        #[setting(field(SIMULATOR, choice::<Simulator>("SIMULATOR")))]
        pub simulator: Option<Simulator>,
        /// Check the `rtl/` that `generate` wrote in this folder, as it is now.
        #[setting(field(RTL, path("DIR")))]
        pub rtl: Option<PathBuf>,
        /// Run the suite after the scenes. Default: unless the scene's settings or ‹random› say what to draw.
        #[setting(field(SUITE, switch()))]
        pub suite: Option<bool>,
        /// Run only this case of the suite, or these steps of it; may be repeated.
        ///
        /// Each is `NAME`, `NAME:STEP` or `NAME:FIRST-LAST`.
        #[setting(field(CASE, text("NAME[:STEPS]")).excludes(&[RANDOM, OUTPUT, SUITE]))]
        pub cases: Vec<String>,
        /// Measure line and toggle coverage in Verilator, for the suite and for random scenes.
        #[default(true)]
        #[setting(field(COVERAGE, switch()))]
        pub coverage: bool,
        /// Stop at the first failure, without shrinking it.
        #[setting(field(FAIL_FAST, flag()))]
        pub fail_fast: bool,
        /// Simulations that run at once, 1 to 1024. Default: one for each thread, or 1 in each of Slurm's shards.
        #[setting(field(JOBS, whole_in("N", 1..=1024)).short('j'))]
        pub jobs: Option<u32>,
        /// Run only part I, from 1, of N.
        #[setting(shard_row().excludes(&[VCD, OUTPUT]))]
        pub shard: Option<(u32, u32)>,
        /// Run N shards as a Slurm job array, wait for them, and merge their results.
        #[setting(field(SLURM, whole_in("N", 1..=MOST_SHARDS)).excludes(&[VCD, OUTPUT, SHARD]))]
        pub slurm: Option<u32>,
        /// The `mandelpipe` program that Slurm's nodes run. Default: the one on their PATH.
        pub slurm_program: Option<PathBuf>,
        // In a shard of a job array: where to write its results, instead of anywhere else.
        #[setting(field(SHARD_RESULTS, path("FILE")))]
        pub(crate) shard_results: Option<PathBuf>,
        /// Stall every AXI channel at random, from this seed.
        #[setting(field(STALL_SEED, whole::<u64>("N")))]
        pub stall_seed: Option<u64>,
        /// Save the waveforms as `.vcd`, even if a check fails.
        #[setting(field(VCD, path("FILE")))]
        pub vcd: Option<PathBuf>,
        /// Run so many random scenes on one build, 1 to 100000; what other settings give stays fixed.
        #[setting(field(RANDOM, whole_in("N", 1..=100_000)).excludes(&[VCD, OUTPUT]))]
        pub random: Option<u32>,
        /// The seed of the random scenes.
        #[default(1)]
        #[setting(field(SEED, whole::<u64>("N")))]
        pub seed: u64,
        /// Write the results as JUnit XML, for a CI server.
        #[setting(field(JUNIT, path("FILE")))]
        pub junit: Option<PathBuf>,
        /// Check the board on this serial port instead of a simulation.
        #[setting(field(SERIAL, text("PORT")).excludes(&[SIMULATOR, STALL_SEED, BASE, STRIDE, VCD, CASE, SLURM]))]
        pub serial: Option<String>,
        /// With ‹video›: press these buttons first, with contact bounce: `up`, `down`, `left`, `right`, `zoom-in`,
        /// `zoom-out` or `home`.
        #[setting(field(PRESS, word::<Move>("MOVE,…").listed()))]
        pub presses: Vec<Move>,
        /// What to draw. Without a size, a frame that ends soon.
        #[setting(scene_with_files())]
        pub scene: SceneBuilder,
        /// The design. With `rtl` or `serial` it is theirs, and what is set here must agree.
        #[setting(group())]
        pub design: DesignSettings,
        /// A board's own screen. The whole board is then simulated, and its video pins are decoded, unless the suite,
        /// cases or random scenes are asked for: those check the core alone.
        #[setting(group())]
        pub video: VideoSettings,
        /// The design's clock and memory.
        #[setting(group())]
        pub platform: PlatformSettings,
        /// Where the frame lies in that memory.
        #[setting(group())]
        pub layout: LayoutSettings,
        /// Where to save a single scene's frame, as the design wrote it.
        #[setting(group())]
        pub output: OutputSettings,
        /// Write the results as one web page that works offline.
        #[setting(report_row())]
        pub report: Option<PathBuf>,
        /// What computes the frames to check against. Default: `cpu`.
        #[setting(reference_row())]
        pub reference: BackendKind,
    }
}

impl VerifyRequest {
    /// Carries the request out.
    pub fn run(&self, observer: Observer<'_>) -> Result<VerifyResult> {
        self.run_with(&Reporter::new(observer))
    }

    /// Runs the request with an existing reporter, so that a report also shows the warnings that it already has.
    pub(crate) fn run_with(&self, reporter: &Reporter) -> Result<VerifyResult> {
        let (mut request, stored) = (self.clone(), self.stored_values()?);
        Self::table().apply(&mut request, &stored)?;
        let mut run = request.parse_run()?;
        request.fill_defaults(&run, reporter)?;
        let mut plan = request.plan(&run, request.values().difference(&stored), reporter)?;
        plan.commands.skips_screen = stored.has(VIDEO) && request.video.mode.is_none();
        request.execute(&mut run, &plan, reporter)
    }

    /// What the `design.toml` of the folder to check adds to the request.
    pub(crate) fn stored_values(&self) -> Result<Values> {
        let Some(folder) = &self.rtl else {
            return Ok(Values::default());
        };
        require_named(RTL, Some(folder))?;
        require!(
            self.simulator != Some(Simulator::Builtin),
            RTL,
            ": the builtin simulator runs the netlist and can't read Verilog; use {SIMULATOR} verilator or icarus"
        );
        let (file, name) = (folder.join(DESIGN_FILE), folder.display());
        require!(
            file.is_file(),
            RTL,
            "{name}: it has no {DESIGN_FILE}; name the folder that `generate {OUT}` wrote"
        );
        stored_values(self, &file)
    }

    /// Runs the plan, and writes the files that are asked for.
    fn execute(&self, run: &mut Run, plan: &Plan, reporter: &Reporter) -> Result<VerifyResult> {
        let pictures = match &plan.scenes {
            Scenes::One(test) => Some((self.output.prepare(&test.scene)?, &test.scene)),
            _ => None,
        };
        let holds_colours = pictures.iter().flat_map(|(files, _)| files).all(PictureFile::has_colours);
        require!(
            holds_colours || plan.setup.screen.is_none(),
            OUTPUT,
            ": a screen shows colours, so with {VIDEO} take .png, .ppm or .rgba"
        );
        let junit = self
            .junit
            .as_deref()
            .map(|path| AtomicFile::for_setting(JUNIT, path, &["xml", ""]))
            .transpose()?;
        let report = report_file(self.report.as_deref())?;

        let results = run.execute(plan, reporter)?;
        if let Some(path) = &self.shard_results {
            save_shard_result(path, &results)?;
        }
        let summary = Summary::new(&results, plan);
        if let Some(junit) = junit {
            junit.save(summary.junit())?;
        }
        if let Some(file) = report {
            let (title, settings) = (plan.setup.design.to_string(), &plan.commands.request);
            summary.page()?.save(file, "verify", &title, reporter.warnings(), settings)?;
        }
        let result = summary.result();
        match (pictures, &results.captured, &results.shown) {
            // What a screen showed is most worth seeing when it is wrong.
            (Some((files, _)), _, Some(colours)) => {
                let write = |file: PictureFile| file.write(Picture::of_colours(colours));
                commit(files.into_iter().map(write).collect::<Result<_>>()?)?
            }
            (Some((files, scene)), Some(captured), _) if result.failure.is_none() => {
                save(files, scene, &captured.actual, reporter)?
            }
            _ => {}
        }
        Ok(result)
    }
}

#[cfg(test)]
mod tests;
