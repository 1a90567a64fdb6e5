//! Timing repeated runs, on a back end of this machine or on a design's model.

mod power;
mod result;
mod timers;

use std::ops::RangeInclusive;

use power::PowerMeters;
pub use power::{BenchPower, PartPower};
pub use result::{Basis, BenchResult, BenchRow, BenchTimes, Modelled, SweepPoint};
use timers::Timer;

use crate::error::{require, require_within};
use crate::events::{Observer, Reporter};
use crate::setting::{BACKEND, CROP, LINK_GBPS, PASSES, POWER_COMMAND, RESOLUTION, SWEEP};
use crate::setup::backend::{BackendKind, BackendSettings};
use crate::setup::design::DesignSettings;
use crate::setup::platform::{GBPS_RANGE, PlatformSettings};
use crate::{Job, Preset, Result, Scene, SceneBuilder};

pub(crate) const PASSES_RANGE: RangeInclusive<u32> = 1..=100_000;

/// Altis's sizes: the scene, and the units and unroll of its design.
pub(crate) const ALTIS_SIZES: [(Preset, [u32; 2]); 5] = [
    (Preset::Altis1, [32, 32]),
    (Preset::Altis2, [8, 128]),
    (Preset::Altis3, [2, 512]),
    (Preset::Altis4, [2, 512]),
    (Preset::Altis5, [2, 512]),
];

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
    /// What to draw. Its preset defaults to [`Preset::Altis1`], or in a sweep to [`Preset::Starpu`].
    pub scene: SceneBuilder,
    /// The sides of square frames to time in turn. Default: none, for the scene's own size.
    pub sweep: Vec<u32>,
    /// Timed runs of each: 1 to 100,000. Default: 10.
    pub passes: u32,
    /// What is timed. Default: `None`, which is the design's model.
    pub backend: Option<BackendKind>,
    /// How a back end works.
    pub options: BackendSettings,
    /// Whether to check every pixel.
    pub verify: bool,
    /// What computes the frame to check against.
    pub reference: BackendKind,
    /// The design to model. It defaults to Altis's: that shape for the preset, as a line where max_iter allows, with
    /// 32-bit dwells, blocks of rows and pipes of depth 1.
    pub design: DesignSettings,
    /// The design's clock and memory.
    pub platform: PlatformSettings,
    /// The link from that memory to the host, in 10⁹ bytes a second. Default: 12.
    pub link_gbps: f64,
    /// Whether to model every row of a scene larger than Altis's size 3.
    pub all_rows: bool,
    /// Whether to measure watts and joules a frame, for three seconds or more after each scene's passes. A
    /// sensor that is lacking is a warning.
    pub power: bool,
    /// A line for `sh` that prints the watts and ends, to be run over and over in place of the machine's own
    /// sensors. It implies `power`. Take it only from someone who may run programs here.
    pub power_command: Option<String>,
}

impl Default for BenchRequest {
    fn default() -> Self {
        Self {
            scene: SceneBuilder::default(),
            sweep: Vec::new(),
            passes: 10,
            backend: None,
            options: BackendSettings::default(),
            verify: false,
            reference: BackendKind::default(),
            design: DesignSettings::default(),
            platform: PlatformSettings::default(),
            link_gbps: 12.0,
            all_rows: false,
            power: false,
            power_command: None,
        }
    }
}

impl BenchRequest {
    /// Carries the request out.
    pub fn run(&self, observer: Observer<'_>) -> Result<BenchResult> {
        self.run_while(observer, |_| Ok(true))
    }

    /// The same, but `goes_on` is given a sweep's points so far after each, and can end it there.
    pub(crate) fn run_while(
        &self,
        observer: Observer<'_>,
        mut goes_on: impl FnMut(&[SweepPoint]) -> Result<bool>,
    ) -> Result<BenchResult> {
        let reporter = &Reporter::new(observer);
        self.options.require_suited_to(self.backend)?;
        self.platform.check()?;
        require_within(PASSES, self.passes, PASSES_RANGE)?;
        require_within(LINK_GBPS, self.link_gbps, GBPS_RANGE)?;
        self.check_power_command()?;
        let scenes = self.scenes()?;
        let largest = scenes.last().expect("there is always a scene");
        let timer = Timer::new(self, &scenes, largest, reporter)?;
        let reference = self.verify.then(|| self.reference.open(largest, reporter)).transpose()?;
        reporter.describe(largest);
        let meters = PowerMeters::open(self, timer.gpu(), reporter)?;

        let mut result = BenchResult {
            times: None,
            sweep: Vec::new(),
            device: timer.device(),
            passes: self.passes,
            mismatches: None,
            failure: None,
        };
        for scene in &scenes {
            let times = timer.time(self, scene, reference.as_deref(), meters.as_ref(), reporter)?;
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
