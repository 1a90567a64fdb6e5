//! Computing a frame with a back end, and no simulation.

use serde::Serialize;

use super::backend::{BackendKind, BackendSettings, Division};
use super::json;
use super::observer::{Observer, Teller};
use super::saving::{OutputSettings, save};
use crate::board::LinkTraffic;
use crate::compute::frames::{blank_frame, iterations};
use crate::error::require;
use crate::setting::{COMPARE, SUBDIVIDE};
use crate::{Backend, Effort, Frame, Mismatches, Result, Scene, SceneBuilder, check};

/// Computes a frame on a back end, and saves it.
///
/// ```
/// use mandelpipe::Scene;
/// use mandelpipe::command::RenderRequest;
///
/// let folder = tempfile::tempdir()?;
/// let mut request = RenderRequest::default();
/// request.scene = Scene::builder().resolution((32, 24)).julia([-0.4, 0.6]);
/// request.output.files.push(folder.path().join("julia.png"));
/// assert_eq!(request.run(&|_| ())?.pixels, 32 * 24);
/// assert!(std::fs::read(folder.path().join("julia.png"))?.starts_with(b"\x89PNG"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RenderRequest {
    /// What to draw.
    pub scene: SceneBuilder,
    /// What computes it.
    pub backend: BackendKind,
    /// How that works.
    pub options: BackendSettings,
    /// The serial port of [`BackendKind::Board`]. The scene's format then defaults to the board's.
    pub serial: Option<String>,
    /// That port's rate: 9,600 to 12,000,000. Default: 1,000,000.
    pub baud: Option<u32>,
    /// With subdivision: whether to compute every pixel too, and find those that differ.
    pub compare: bool,
    /// Where to save the frame.
    pub output: OutputSettings,
}

/// A frame, and what computing it took.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RenderResult {
    /// The pixels in the frame.
    pub pixels: u64,
    /// The sum of their dwells.
    pub iterations: u64,
    /// The time to compute them.
    pub seconds: f64,
    /// What they were computed on.
    pub device: String,
    #[serde(flatten)]
    pub(crate) card: Option<CardTimes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) link: Option<LinkTraffic>,
    #[serde(flatten)]
    pub(crate) division: Division,
    /// The pixels that subdivision changed, if they were compared. Serialised as their count.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "json::optional_count")]
    pub mismatches: Option<Mismatches>,
    /// How the back end came by the pixels.
    #[serde(skip)]
    pub effort: Effort,
    /// The dwells.
    #[serde(skip)]
    pub frame: Frame,
    #[serde(skip)]
    pub(crate) scene: Scene,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct CardTimes {
    pub kernel_seconds: f64,
    pub transfer_seconds: f64,
}

impl RenderRequest {
    /// Carries the request out.
    pub fn run(&self, observer: Observer<'_>) -> Result<RenderResult> {
        let teller = Teller(observer);
        self.options.require_suited_to(Some(self.backend))?;
        require!(!self.compare || self.options.subdivide, "{COMPARE} needs {SUBDIVIDE}");
        let board = self.backend.board(self.serial.as_deref(), self.baud, teller)?;
        let scene = match &board {
            Some(board) => self.scene.suited_to(board.design())?.build()?,
            None => self.scene.build()?,
        };
        let files = self.output.prepare(&scene)?;
        let mut frame = blank_frame(&scene)?;
        let ready = match &board {
            Some(board) => board.prepare(&scene).map(|()| board.clone().into())?,
            None => self.options.open(self.backend, &scene, teller)?,
        };
        teller.warn(scene.warning());

        let pixels = scene.pixels();
        let (effort, seconds) = teller
            .timed("rendering", pixels, |progress| ready.backend.compute(&scene, frame.band(), progress))?;
        save(files, &scene, &frame, teller)?;
        let division = Division::new(&self.options, &effort, pixels, teller);
        let compare = |in_full: Box<dyn Backend>| {
            teller.timed("comparing", pixels, |progress| check(&*in_full, &scene, &frame, progress))
        };
        let compared = ready.in_full.filter(|_| self.compare).map(compare).transpose()?;
        let Effort { kernel_seconds, transfer_seconds, .. } = effort;
        Ok(RenderResult {
            pixels,
            iterations: iterations(&frame),
            seconds,
            device: ready.name,
            card: (self.backend == BackendKind::Gpu)
                .then_some(CardTimes { kernel_seconds, transfer_seconds }),
            link: board.map(|board| board.traffic()),
            division,
            mismatches: compared.map(|(mismatches, _)| mismatches),
            effort,
            frame,
            scene,
        })
    }
}
