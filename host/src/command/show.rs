//! Putting a scene on a board's own screen.

use serde::Serialize;

use crate::board::RemoteScreen;
use crate::error::require;
use crate::events::{Observer, Reporter};
use crate::scene::{ScreenView, scene_with_files};
use crate::schema::syntax::text;
use crate::schema::{Settings, field, settings};
use crate::setting::{RESOLUTION, SERIAL};
use crate::setup::target::{DEFAULT_BAUD, baud_row};
use crate::{Design, Result, Scene, SceneBuilder};

settings! {
    /// Sets the scene and the palette of a board that was generated with a screen.
    ///
    /// ```
    /// use mandelpipe::command::ShowRequest;
    /// use mandelpipe::{Error, Scene};
    ///
    /// let mut request = ShowRequest::new("/no/such/port");
    /// request.scene = Scene::builder().julia([-0.4, 0.6]);
    /// assert!(matches!(request.run(&|_| ()), Err(Error::Environment(_))));
    /// ```
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct ShowRequest {
        /// The board's serial port, such as `/dev/ttyUSB0` (required).
        #[setting(field(SERIAL, text("PORT")))]
        pub serial: String,
        /// The rate that the board's design was generated with, 9600 to 12000000. Default: 1000000.
        #[setting(baud_row())]
        pub baud: Option<u32>,
        /// What to show. Its size and its format are the board's.
        #[setting(scene_with_files())]
        pub scene: SceneBuilder,
    }
}

/// What the board now shows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ShowResult {
    /// The board's design, as far as its identity registers tell it.
    pub design: Design,
    /// The registers that were written. A palette that the board has already is not sent again.
    pub writes: usize,
    /// The scene.
    #[serde(skip)]
    pub scene: Scene,
}

impl ShowRequest {
    /// A request for the board on this port, with every other setting at its default.
    pub fn new(serial: impl Into<String>) -> Self {
        Self { serial: serial.into(), ..Self::default() }
    }

    /// Carries the request out.
    pub fn run(&self, observer: Observer<'_>) -> Result<ShowResult> {
        let reporter = &Reporter::new(observer);
        self.validate()?;
        let mut board = RemoteScreen::open(&self.serial, self.baud.unwrap_or(DEFAULT_BAUD))?;
        let (design, (width, height), mut settings) = (board.design.clone(), board.size, self.scene.clone());
        settings.resolution.get_or_insert(board.size);
        let scene = settings.for_board(&design)?.build()?;
        require!(
            (scene.width(), scene.height()) == board.size,
            RESOLUTION,
            "{}x{}: the board's screen has {width}x{height} pixels, and the scene must fill it",
            scene.width(),
            scene.height()
        );
        reporter.describe(&scene);
        let writes = board.writes_for(&ScreenView::new(&scene)?)?;
        reporter.task("sending", writes.len() as u64, |progress| board.send(&writes, progress))?;
        Ok(ShowResult { design, writes: writes.len(), scene })
    }
}
