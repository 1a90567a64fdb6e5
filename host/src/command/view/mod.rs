//! Serving the page on which a user explores the sets.

mod auto;

use serde::Serialize;

use crate::error::require;
use crate::scene::scene_with_files;
use crate::schema::syntax::{some_choices, text, whole};
use crate::schema::{Settings, field, group, settings};
use crate::setting::{BACKEND, HTTP_PORT, SERIAL};
use crate::setup::backend::{BackendKind, BoardPort};
use crate::setup::design::{DesignSettings, LayoutSettings};
use crate::setup::platform::PlatformSettings;
use crate::view::{App, Backends, Forecaster, InitialState, Server, is_offered};
use crate::{Design, Error, Result, SceneBuilder};

settings! {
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
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct ViewRequest {
        /// The TCP port on 127.0.0.1, or 0 for any. Default: 6263, or any if that is taken.
        #[setting(field(HTTP_PORT, whole::<u16>("N")).under("Page"))]
        pub http_port: Option<u16>,
        /// What computes the first picture. Default: `cpu`, or `board` with ‹serial›.
        #[setting(field(BACKEND, some_choices("BACKEND", is_offered)).under("Back end"))]
        pub backend: Option<BackendKind>,
        /// The serial port of a board that the page may draw with, such as `/dev/ttyUSB0`.
        #[setting(field(SERIAL, text("PORT")).under("Back end"))]
        pub serial: Option<String>,
        /// The first view. Without a resolution or a crop, the picture has the size of its window. Without a
        /// preset, the format and max_iter default to `auto`, and are then chosen anew for each view.
        #[setting(scene_with_files())]
        pub scene: SceneBuilder,
        /// The design that is modelled. The page can change its format, units, unroll and short cuts.
        /// If no parameter is set and there is a board, they are the board's.
        #[setting(group())]
        pub design: DesignSettings,
        /// The design's clock and memory, and the board's baud rate.
        #[setting(group())]
        pub platform: PlatformSettings,
    }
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
        self.validate()?;
        self.platform.require_one_memory()?;
        let kind =
            self.backend.unwrap_or(if self.serial.is_some() { BackendKind::Board } else { BackendKind::Cpu });
        require!(is_offered(kind), BACKEND, "{kind}: the page draws with cpu, gpu or board");
        let backends = Backends::new(BoardPort { name: self.serial.clone(), baud: self.platform.baud });
        let board = backends.board_design()?;
        let scene = match board.as_ref().filter(|_| kind == BackendKind::Board) {
            Some(design) => {
                let scene = self.scene.for_board(design)?;
                backends.get(kind)?.prepare(&scene.build()?)?;
                scene
            }
            None => auto::with_auto_format(&self.scene)?,
        };
        let settings = self.modelled(board.as_ref());
        let (design, target) = settings.resolve(&scene.build_quickly()?, LayoutSettings::default())?;
        self.platform.require_suited_to(&design)?;
        let initial_state =
            InitialState::new(&auto::with_auto_max_iter(scene, &design)?, &design, kind, board.as_ref())?;
        backends.get(kind)?;
        let forecaster = Forecaster::new(&settings, target, self.platform.clone());
        let server = Server::start(self.http_port, App::new(initial_state, backends, forecaster))?;
        Ok(Viewer { address: format!("http://{}/", server.address()), server })
    }

    /// The request's design, or if that says nothing, what the board tells of its own.
    fn modelled(&self, board: Option<&Design>) -> DesignSettings {
        let is_open = self.design.parameters == Design::builder();
        board.filter(|_| is_open).map_or(self.design.clone(), |board| {
            self.design
                .changed(|_| board.to_builder().format(None).tiling(None).dies(None).reorder_depth(None))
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
