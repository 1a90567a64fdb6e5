//! Serving the page on which a user explores the sets.

mod auto;
mod forecast;

use serde::Serialize;

use crate::board::SerialBoard;
use crate::setting::BACKEND;
use crate::setup::backend::{BackendKind, missing_port};
use crate::setup::design::{DesignSettings, LayoutSettings};
use crate::setup::platform::PlatformSettings;
use crate::setup::target::DEFAULT_BAUD;
use crate::view::{Engine, Engines, Opening, Server, Site, Tether};
use crate::{Backend, Error, Result, SceneBuilder};
use forecast::Forecaster;

/// Serves a page on the loopback address, which draws any view beside what a design would do on it.
///
/// ```
/// use mandelpipe::Scene;
/// use mandelpipe::command::ViewRequest;
///
/// let mut request = ViewRequest::default();
/// request.scene = Scene::builder().julia([-0.4, 0.6]);
/// request.http_port = Some(0);
/// let viewer = request.start()?;
/// assert!(viewer.address().starts_with("http://127.0.0.1:"));
/// # Ok::<(), mandelpipe::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewRequest {
    /// The first view. Without a resolution or a crop, the picture has the size of its window. Without a
    /// preset, the format and max_iter default to `auto`, and are then chosen anew for each view.
    pub scene: SceneBuilder,
    /// The design that is modelled. The page can change its format, units, unroll and short cuts.
    /// If no parameter is set and there is a board, they are the board's.
    pub design: DesignSettings,
    /// The design's clock and memory.
    pub platform: PlatformSettings,
    /// What computes the first picture. It can't be the hybrid. Default: the board if there is one, or the CPU.
    pub backend: Option<BackendKind>,
    /// The serial port of a board that the page may draw with, at the platform's baud rate.
    pub serial: Option<String>,
    /// The TCP port, or 0 for any. Default: 6263, or any if that is taken.
    pub http_port: Option<u16>,
}

/// A page that is served until this is dropped.
#[derive(Debug, Serialize)]
pub struct Viewer {
    address: String,
    #[serde(skip)]
    server: Server,
}

impl ViewRequest {
    /// Checks the request, and starts to serve on threads of its own. Each request of a page is computed on as
    /// many threads as rayon's current pool has.
    pub fn start(&self) -> Result<Viewer> {
        self.platform.check()?;
        let engine = self.engine()?;
        let (baud, port) = (self.platform.baud.unwrap_or(DEFAULT_BAUD), self.serial.as_deref());
        let board = port.map(|port| SerialBoard::open(port, baud)).transpose()?;
        let scene = match board.as_ref().filter(|_| engine == Engine::Board) {
            Some(board) => {
                let scene = self.scene.suited_to(board.design())?;
                board.prepare(&scene.build()?)?;
                scene
            }
            None => auto::with_auto_format(&self.scene)?,
        };
        let settings = self.modelled(board.as_ref());
        let (design, target) = settings.build(&scene.build_quickly()?, LayoutSettings::default())?;
        self.platform.require_suited_to(&design)?;
        let engines = Engines::new(board.zip(port).map(|(board, port)| Tether::new(board, port, baud)));
        let opening = Opening::new(&auto::with_auto_max_iter(scene, &design)?, &design, engine, &engines)?;
        engines.require(engine)?;
        let forecaster = Forecaster::new(&settings, target, self.platform.clone());
        let server = Server::start(self.http_port, Site::new(opening, engines, Box::new(forecaster)))?;
        Ok(Viewer { address: format!("http://{}/", server.address()), server })
    }

    fn engine(&self) -> Result<Engine> {
        match (self.backend, &self.serial) {
            (Some(BackendKind::Cpu), _) | (None, None) => Ok(Engine::Cpu),
            (Some(BackendKind::Gpu), _) => Ok(Engine::Gpu),
            (Some(BackendKind::Board) | None, Some(_)) => Ok(Engine::Board),
            (Some(BackendKind::Board), None) => Err(missing_port()),
            (Some(BackendKind::Hybrid), _) => {
                Err(Error::about(BACKEND, format!("hybrid: the page draws with cpu, gpu or board")))
            }
        }
    }

    /// The request's design, or if that says nothing, what the board tells of its own.
    fn modelled(&self, board: Option<&SerialBoard>) -> DesignSettings {
        let is_open = self.design.given().iter().all(|(_, value)| value.is_none());
        board.filter(|_| is_open).map_or(self.design.clone(), |board| DesignSettings {
            target: self.design.target.clone(),
            format: None,
            tiling: None,
            dies: None,
            reorder_depth: None,
            ..board.design().into()
        })
    }
}

impl Viewer {
    /// Where the page is, such as `http://127.0.0.1:6263/`.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// Shows the page in the user's browser.
    pub fn open_browser(&self) -> Result<()> {
        open::that_detached(&self.address).map_err(|cause| {
            Error::Environment(format!("can't start a browser: {cause}; open {} yourself", self.address))
        })
    }

    /// Serves until the process ends. It returns only if the server fails.
    pub fn wait(self) -> Error {
        self.server.wait()
    }
}
