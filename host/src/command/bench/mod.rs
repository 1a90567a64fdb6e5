//! Timing repeated runs, on a back end of this machine or on a design's model.

mod power;
mod result;
mod timers;

use mandelpipe_hdl::Choice;
use power::PowerMeters;
pub use power::{BenchPower, PartPower};
pub use result::{Basis, BenchResult, BenchRow, BenchTimes, Modelled, SweepPoint};
use timers::Timer;

use crate::error::{require, require_within};
use crate::events::{Observer, Reporter};
use crate::scene::scene_with_files;
use crate::schema::parse::{Parsed, list, whole};
use crate::schema::syntax::{flag, named_values, real_in, text, whole_in};
use crate::schema::{Settings, Syntax, field, group, settings};
use crate::setting::{
    ALL_ROWS, BACKEND, CROP, LINK_GBPS, PASSES, POWER, POWER_COMMAND, RESOLUTION, SWEEP, VERIFY,
};
use crate::setup::backend::{BackendKind, BackendSettings, reference_row};
use crate::setup::design::DesignSettings;
use crate::setup::platform::{GBPS_RANGE, PlatformSettings};
use crate::{Job, Preset, Result, Scene, SceneBuilder};

/// Altis's sizes: the scene, and the units and unroll of its design.
pub(crate) const ALTIS_SIZES: [(Preset, [u32; 2]); 5] = [
    (Preset::Altis1, [32, 32]),
    (Preset::Altis2, [8, 128]),
    (Preset::Altis3, [2, 512]),
    (Preset::Altis4, [2, 512]),
    (Preset::Altis5, [2, 512]),
];

settings! {
    /// Times repeated runs of a scene, or of each size in a sweep.
    ///
    /// ```
    /// use mandelpipe::Scene;
    /// use mandelpipe::command::{BackendKind, Basis, BenchRequest};
    ///
    /// let mut request = BenchRequest::default();
    /// request.scene = Scene::builder().resolution((64, 64));
    /// (request.backend, request.verify) = (Some(BackendKind::Cpu), true);
    /// let result = request.run(&|_| ())?;
    /// assert_eq!(result.mismatches, Some(0));
    /// assert!(result.times.is_some_and(|times| times.basis == Basis::Measured && times.results[0].min > 0.0));
    /// # Ok::<(), mandelpipe::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct BenchRequest {
        /// What is timed. Default: `sim`.
        ///
        /// That is `None`: the design's model.
        #[setting(field(BACKEND, backend_or_model()))]
        pub backend: Option<BackendKind>,
        /// Timed runs, 1 to 100000.
        #[default(10)]
        #[setting(field(PASSES, whole_in("N", 1..=100_000)).short('n'))]
        pub passes: u32,
        /// Check every pixel against the reference.
        #[setting(field(VERIFY, flag()))]
        pub verify: bool,
        /// Time square frames with each of these sides, and print the best of each. The scene then defaults to `starpu`.
        #[setting(field(SWEEP, Syntax::new("FIRST:STEP:LAST", sweep_sides, |sides| format!("{sides:?}"))))]
        pub sweep: Vec<u32>,
        /// How a back end works.
        #[setting(group())]
        pub options: BackendSettings,
        /// What computes the frame to check against. Default: `cpu`.
        #[setting(reference_row())]
        pub reference: BackendKind,
        /// After the timed runs, measure watts and joules a frame: by RAPL for the CPU and NVML for the GPU.
        ///
        /// That takes three seconds or more for each scene. A sensor that is lacking is a warning.
        #[setting(field(POWER, flag()).under("Power"))]
        pub power: bool,
        /// The same by a card's or a meter's tool: a line for `sh` that prints the watts and ends, run over and over.
        ///
        /// It implies `power`. Take it only from someone who may run programs here.
        #[setting(field(POWER_COMMAND, text("CMD")).under("Power"))]
        pub power_command: Option<String>,
        /// What to draw. Its preset defaults to [`Preset::Altis1`], or in a sweep to [`Preset::Starpu`].
        #[setting(scene_with_files())]
        pub scene: SceneBuilder,
        /// The design to model. It defaults to Altis's: that shape for the preset, as a line where max_iter allows,
        /// with 32-bit dwells, blocks of rows and pipes of depth 1.
        #[setting(group())]
        pub design: DesignSettings,
        /// The design's clock and memory.
        #[setting(group())]
        pub platform: PlatformSettings,
        /// The link from the FPGA's memory to the host, in 10^9 bytes a second.
        #[default(12.0)]
        #[setting(field(LINK_GBPS, real_in("GBPS", GBPS_RANGE)).under("Platform"))]
        pub link_gbps: f64,
        /// Model every row, even of a scene that is larger than Altis's size 3.
        #[setting(field(ALL_ROWS, flag()).under("Platform"))]
        pub all_rows: bool,
    }
}

fn backend_or_model() -> Syntax<Option<BackendKind>> {
    let model = (None, &["sim", "simulator", "simulate"][..], "The FPGA design's model");
    let local = BackendKind::ALL.iter().filter(|kind| kind.is_local());
    let all = [model].into_iter().chain(local.map(|&kind| (Some(kind), kind.names(), kind.help())));
    named_values("BACKEND", all.collect(), |kind| kind.map_or("sim", |kind| kind.names()[0]))
}

fn sweep_sides(text: &str) -> Parsed<Vec<u32>> {
    let numbers = list(text, &[':'], whole).filter(|all| all.iter().all(|n| (1..=Job::MAX_SIDE).contains(n)));
    match numbers {
        Some([first, step, last]) if first <= last => Ok((first..=last).step_by(step as usize).collect()),
        _ => Err(format!(
            "expected FIRST:STEP:LAST, such as 32:32:4096, each from 1 to {} and FIRST at most LAST",
            Job::MAX_SIDE
        )),
    }
}

impl BenchRequest {
    /// Carries the request out.
    pub fn run(&self, observer: Observer<'_>) -> Result<BenchResult> {
        self.run_while(observer, |_| Ok(true))
    }

    /// Like [`Self::run`], but after each point of a sweep, `goes_on` gets the points so far and can end the sweep.
    pub(crate) fn run_while(
        &self,
        observer: Observer<'_>,
        mut goes_on: impl FnMut(&[SweepPoint]) -> Result<bool>,
    ) -> Result<BenchResult> {
        let reporter = &Reporter::new(observer);
        self.validate()?;
        self.options.require_suited_to(self.backend)?;
        self.platform.require_one_memory()?;
        self.check_power_command()?;
        let scenes = self.scenes()?;
        let largest = scenes.last().expect("there is always a scene");
        let timer = Timer::new(self, &scenes, largest, reporter)?;
        let reference = self.verify.then(|| self.reference.open_for(largest, reporter)).transpose()?;
        reporter.describe(largest);
        let meters = PowerMeters::open(self, reporter)?;

        let mut result = BenchResult {
            times: None,
            sweep: Vec::new(),
            device: timer.device(),
            passes: self.passes,
            mismatches: None,
            failure: None,
        };
        for scene in &scenes {
            let times =
                timer.time(self, scene, reference.as_deref().map(|it| it as _), meters.as_ref(), reporter)?;
            if let Some(found) = &times.mismatches {
                *result.mismatches.get_or_insert(0) += found.count();
                result.failure = result.failure.or((found.count() > 0).then(|| format!("{scene}: {found}")));
            }
            let meter_failure = times.power.as_ref().and_then(BenchPower::meter_failure);
            let is_last = meter_failure.is_some();
            result.failure = result.failure.or(meter_failure);
            if self.sweep.is_empty() {
                result.times = Some(times);
                continue;
            }
            result.sweep.push(times.point());
            if !goes_on(&result.sweep)? || is_last {
                break;
            }
        }
        Ok(result)
    }

    fn takes_a_meter(&self) -> bool {
        self.backend.is_some() || self.sweep.is_empty()
    }

    fn check_power_command(&self) -> Result<()> {
        let Some(line) = &self.power_command else { return Ok(()) };
        require!(!line.trim().is_empty(), POWER_COMMAND, "is empty; give a command that prints watts");
        require!(
            self.takes_a_meter(),
            POWER_COMMAND,
            "with {SWEEP} needs {BACKEND} cpu, gpu or hybrid: no card follows a model's sizes"
        );
        Ok(())
    }

    fn preset(&self) -> Preset {
        self.scene.preset.unwrap_or(if self.sweep.is_empty() { Preset::Altis1 } else { Preset::Starpu })
    }

    /// The scenes to time, the smallest first.
    fn scenes(&self) -> Result<Vec<Scene>> {
        let scene = self.scene.clone().preset(self.preset());
        if self.sweep.is_empty() {
            return Ok(vec![scene.build()?]);
        }
        for (rival, is_given) in [(RESOLUTION, scene.resolution.is_some()), (CROP, scene.crop.is_some())] {
            require!(!is_given, SWEEP, "and {rival} set the same thing; give one of them");
        }
        self.sweep.iter().try_for_each(|&side| require_within(SWEEP, side, 1..=Job::MAX_SIDE))?;
        let mut sides = self.sweep.clone();
        sides.sort_unstable();
        sides.into_iter().map(|side| scene.clone().resolution((side, side)).build()).collect()
    }
}
