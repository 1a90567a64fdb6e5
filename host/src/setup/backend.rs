//! Choosing a back end, and saying how it shared out its work.

use serde::Serialize;

use super::target::{BAUD_RANGE, DEFAULT_BAUD};
use crate::board::SerialBoard;
use crate::error::{require, require_within};
use crate::events::Reporter;
use crate::json;
use crate::setting::{BACKEND, BAUD, SERIAL, SIMD, SLICES, SUBDIVIDE};
use crate::{Backend, Cpu, Effort, Error, Gpu, Hybrid, Job, Progress, Result, Scene, Subdivided};

/// What computes a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum BackendKind {
    /// This machine's cores
    #[default]
    Cpu,
    /// An NVIDIA card
    Gpu,
    /// Both, sharing the frame in slices
    Hybrid,
    /// An FPGA board on a serial port
    Board,
}

/// How a back end works. A setting that the chosen kind would ignore is an error.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct BackendSettings {
    /// Whether the CPU or the GPU fills squares whose border has one dwell. See [`Subdivided`].
    pub subdivide: bool,
    /// The slices that a hybrid cuts the frame into. Default: one for each row or 4,096 pixels.
    pub slices: Option<u32>,
    /// The CPU's instruction set. Default: the fastest.
    pub simd: Option<Cpu>,
}

/// A back end that is ready for a scene.
pub(crate) struct Ready {
    pub backend: Box<dyn Backend>,
    /// What it runs on.
    pub name: String,
    /// The same without subdivision, if it subdivides.
    pub in_full: Option<Box<dyn Backend>>,
    /// Its card, if it has one.
    pub gpu: Option<Gpu>,
}

impl From<SerialBoard> for Ready {
    fn from(board: SerialBoard) -> Self {
        Self { name: board.to_string(), backend: Box::new(board), in_full: None, gpu: None }
    }
}

pub(crate) fn missing_port() -> Error {
    Error::about(BACKEND, format!("board needs {SERIAL}, such as /dev/ttyUSB0"))
}

impl BackendKind {
    /// The board on the port, if this kind is a board. Other kinds pass over the port and its rate, which a
    /// settings file may hold for `verify`.
    pub(crate) fn board(self, serial: Option<&str>, baud: Option<u32>) -> Result<Option<SerialBoard>> {
        require_within(BAUD, baud, BAUD_RANGE)?;
        if self != Self::Board {
            return Ok(None);
        }
        SerialBoard::open(serial.ok_or_else(missing_port)?, baud.unwrap_or(DEFAULT_BAUD)).map(Some)
    }

    /// The back end, as a reference to check against.
    pub(crate) fn open(self, scene: &Scene, reporter: &Reporter) -> Result<Box<dyn Backend>> {
        Ok(BackendSettings::default().open(self, scene, reporter)?.backend)
    }
}

impl BackendSettings {
    /// `None` is the simulator.
    pub(crate) fn require_suited_to(&self, kind: Option<BackendKind>) -> Result<()> {
        require_within(SLICES, self.slices, 1..=Job::MAX_SIDE)?;
        require!(
            !self.subdivide || matches!(kind, Some(BackendKind::Cpu | BackendKind::Gpu)),
            SUBDIVIDE,
            "needs {BACKEND} cpu or gpu"
        );
        require!(
            self.slices.is_none() || kind == Some(BackendKind::Hybrid),
            SLICES,
            "needs {BACKEND} hybrid"
        );
        require!(
            self.simd.is_none() || matches!(kind, Some(BackendKind::Cpu | BackendKind::Hybrid)),
            SIMD,
            "needs {BACKEND} cpu or hybrid"
        );
        Ok(())
    }

    pub(crate) fn open(&self, kind: BackendKind, scene: &Scene, reporter: &Reporter) -> Result<Ready> {
        let cpu = self.simd.unwrap_or_else(Cpu::best);
        let cores = format!("{} x {cpu}", rayon::current_num_threads());
        let start_gpu = |_: Progress| Gpu::open().and_then(|gpu| gpu.prepare(scene).map(|()| gpu));
        let gpu = || reporter.task("starting the GPU", 0, start_gpu);
        Ok(match kind {
            BackendKind::Cpu => self.ready(cores, cpu),
            BackendKind::Gpu => {
                let gpu = gpu()?;
                Ready { gpu: Some(gpu.clone()), ..self.ready(gpu.to_string(), gpu) }
            }
            BackendKind::Hybrid => {
                let gpu = gpu()?;
                let name = format!("{cores} and {gpu}");
                let backend = Box::new(Hybrid::new(cpu, gpu.clone(), self.slices));
                Ready { backend, name, in_full: None, gpu: Some(gpu) }
            }
            BackendKind::Board => {
                return Err(Error::about(
                    BACKEND,
                    format!("board only renders: it is not a reference, and can't be benchmarked"),
                ));
            }
        })
    }

    fn ready<B: Backend + Clone + 'static>(&self, name: String, backend: B) -> Ready
    where
        Subdivided<B>: Backend,
    {
        match self.subdivide {
            true => Ready {
                backend: Box::new(Subdivided(backend.clone())),
                name,
                in_full: Some(Box::new(backend)),
                gpu: None,
            },
            false => Ready { backend: Box::new(backend), name, in_full: None, gpu: None },
        }
    }
}

/// What subdivision saved, and who did how much. What doesn't apply to the back end is left out.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Division {
    #[serde(skip_serializing_if = "Option::is_none")]
    computed_pixels: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub computed_share: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "json::map")]
    pub shares: Vec<(&'static str, Half)>,
}

/// What one half of a hybrid did.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Half {
    pub slices: u32,
    pub pixels: u64,
}

impl Division {
    /// Warns of a half that failed.
    pub(crate) fn new(settings: &BackendSettings, effort: &Effort, pixels: u64, reporter: &Reporter) -> Self {
        let shares = || effort.shares.iter().flatten();
        for error in shares().filter_map(|share| share.failure.as_ref()) {
            reporter.warn(Some(format!("{error}; the other half took over")));
        }
        let halves = shares().map(|share| Half { slices: share.slices, pixels: share.pixels });
        let computed_pixels = settings.subdivide.then(|| pixels - effort.filled);
        Self {
            computed_pixels,
            computed_share: computed_pixels.map(|computed| computed as f64 / pixels as f64),
            shares: ["cpu", "gpu"].into_iter().zip(halves).collect(),
        }
    }
}
