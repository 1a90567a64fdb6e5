//! Checking a design's Verilog, or a board, against the reference and the model.

mod documents;
mod plan;
mod result;
mod run;
mod summary;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

pub use result::VerifyResult;
use summary::Summary;

use crate::cluster::{MOST_SHARDS, save_shard_result, shard_row};
use crate::error::require;
use crate::events::{Observer, Reporter};
use crate::output::picture::{Picture, PictureFile};
use crate::regression::{Plan, Run, Scenes};
use crate::scene::palette::Colouring;
use crate::scene::scene_with_files;
use crate::schema::syntax::{choice, flag, input, path, switch, text, whole, whole_in, word};
use crate::schema::{Settings, Values, field, group, settings};
use crate::setting::{
    BASE, CASE, COVERAGE, EXPECTED, FAIL_FAST, JOBS, JUNIT, OUTPUT, PRESS, RANDOM, REFERENCE, RTL,
    SAVE_FAILED, SEED, SERIAL, SHARD, SHARD_RESULTS, SIMULATOR, SLURM, STALL_SEED, STRIDE, SUITE, VCD, VIDEO,
};
use crate::setup::backend::{BackendKind, reference_row};
use crate::setup::design::{DesignSettings, LayoutSettings};
use crate::setup::platform::PlatformSettings;
use crate::setup::saving::{OutputSettings, report_file, report_row, save};
use crate::setup::stored::folder_values;
use crate::setup::video::VideoSettings;
use crate::system::files::{AtomicFile, DwellArray, commit};
use crate::{Backend, Move, Result, SceneBuilder, Simulator};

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
        /// Check the scene against your own dwells in this `.npy` file, and leave out the suite's tests of the arithmetic.
        ///
        /// Its shape is (height, width), and gives the default resolution.
        #[setting(field(EXPECTED, input("FILE.npy")).excludes(&[RANDOM, PRESS, REFERENCE]))]
        pub expected: Option<PathBuf>,
        /// Does what `expected` does, for any scenes, with the dwells that your own back end computes.
        pub expected_backend: Option<OwnBackend>,
        /// Save the first frame that fails, as the design wrote it: `.npy`, `.raw`, `.pgm`, `.png`, `.ppm` or `.rgba`.
        #[setting(field(SAVE_FAILED, path("FILE")).excludes(&[SLURM]))]
        pub save_failed: Option<PathBuf>,
        /// Run the suite after the scenes. Default: with ‹expected›, or unless the scene's settings or ‹random› say what to draw.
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

/// A back end that computes the dwells of edited Verilog. Make one from any [`Backend`] with `into`.
#[derive(Clone)]
pub struct OwnBackend(Arc<dyn Backend + Send>);

impl<B: Backend + Send + 'static> From<B> for OwnBackend {
    fn from(backend: B) -> Self {
        Self(Arc::new(backend))
    }
}

impl fmt::Debug for OwnBackend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.name())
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
        let array = self.expected.as_deref().map(|path| DwellArray::read(EXPECTED, path)).transpose()?;
        request.fill_defaults(&run, array.as_ref(), reporter)?;
        let mut plan = request.plan(&run, array.as_ref(), request.values().difference(&stored), reporter)?;
        plan.commands.skips_screen = stored.has(VIDEO) && request.video.mode.is_none();
        request.execute(&mut run, &plan, reporter)
    }

    /// What the `design.toml` of the folder to check adds to the request.
    pub(crate) fn stored_values(&self) -> Result<Values> {
        let Some(folder) = &self.rtl else {
            return Ok(Values::default());
        };
        require!(
            self.simulator != Some(Simulator::Builtin),
            RTL,
            ": the builtin simulator runs the netlist and can't read Verilog; use {SIMULATOR} verilator or icarus"
        );
        folder_values(self, folder)
    }

    fn has_own_arithmetic(&self) -> bool {
        self.expected.is_some() || self.expected_backend.is_some()
    }

    /// Opens the file for a frame that fails.
    fn failed_frame_file(&self, plan: &Plan) -> Result<Option<PictureFile>> {
        let Some(path) = &self.save_failed else { return Ok(None) };
        let real = |path: &PathBuf| path.canonicalize().ok();
        let is_expected = real(path).is_some_and(|path| self.expected.as_ref().and_then(real) == Some(path));
        require!(!is_expected, SAVE_FAILED, "{}: that would replace the file of {EXPECTED}", path.display());
        let max_iter = match &plan.scenes {
            Scenes::One(test) if plan.cases.is_empty() => test.scene.max_iter(),
            _ => plan.setup.design.max_iter_limit(),
        };
        PictureFile::for_setting(SAVE_FAILED, path, self.output.plain, max_iter).map(Some)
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
        let (report, failed) = (report_file(self.report.as_deref())?, self.failed_frame_file(plan)?);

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
        let mut result = summary.result();
        match (failed.zip(self.save_failed.as_ref()), &results.failed_frame) {
            (Some((file, path)), Some((number, frame))) => {
                let (palette, max_iter) = (self.scene.palette.unwrap_or_default(), frame.expected.max_iter());
                let colours = Colouring::new(palette, max_iter, max_iter as f32);
                file.write(Picture::of_dwells(colours, &frame.actual))?.commit()?;
                let entry = results.entries.iter().find(|entry| entry.number == *number).expect("it has run");
                result.summary.push((
                    "Saved",
                    format!("the frame that failed in {}, as {}", entry.label(), path.display()),
                ));
                result.saved_failed = Some(path.clone());
            }
            (Some(_), None) if result.has_failed_check() => {
                reporter.warn(Some(format!("no pixel was wrong, so {SAVE_FAILED} has saved nothing")))
            }
            _ => {}
        }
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
