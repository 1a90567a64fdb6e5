//! Computing a frame with a back end, and no simulation.

use serde::Serialize;

use crate::compute::backend::LinkTraffic;
use crate::compute::frames::{blank_frame, iterations};
use crate::compute::supersample::{PictureStrip, supersample};
use crate::error::require;
use crate::events::{Observer, Reporter};
use crate::json;
use crate::output::picture::{Picture, PictureFile};
use crate::scene::{AutoFallback, Sampling, scene_with_files, supersample_row};
use crate::schema::syntax::{choice, flag, text};
use crate::schema::{Settings, field, group, settings};
use crate::setting::{BACKEND, COMPARE, MAX_ITER, OUTPUT, SERIAL, SUBDIVIDE, SUPERSAMPLE};
use crate::setup::backend::{BackendKind, BackendSettings, BoardPort};
use crate::setup::saving::{OutputSettings, save};
use crate::setup::target::baud_row;
use crate::setup::work_split::WorkSplit;
use crate::system::files::commit;
use crate::{Backend, Effort, Format, Frame, Mismatches, Progress, Result, Scene, SceneBuilder, check};

settings! {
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
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct RenderRequest {
        /// What computes the frame. Default: `cpu`.
        #[setting(field(BACKEND, choice::<BackendKind>("BACKEND")).under("Back end"))]
        pub backend: BackendKind,
        /// How that works.
        #[setting(group())]
        pub options: BackendSettings,
        /// The serial port of ‹backend› board, such as `/dev/ttyUSB0`.
        ///
        /// The scene's format then defaults to the board's.
        #[setting(field(SERIAL, text("PORT")).under("Back end"))]
        pub serial: Option<String>,
        /// The rate that the board's design was generated with, 9600 to 12000000. Default: 1000000.
        #[setting(baud_row().under("Back end"))]
        pub baud: Option<u32>,
        /// With ‹subdivide›, also compute every pixel and report those that differ.
        #[setting(field(COMPARE, flag()).under("Back end"))]
        pub compare: bool,
        /// What to draw. Unless it or its preset gives them, the format is `auto`, and so is max_iter where 256 would
        /// leave most of the escaping pixels black.
        #[setting(scene_with_files())]
        pub scene: SceneBuilder,
        /// Where to save the frame.
        #[setting(group())]
        pub output: OutputSettings,
        /// Average the colours of N x N samples in each pixel, in linear light, 1 to 16. Default: 1.
        ///
        /// A location that is one of our pictures gives its own as the default.
        #[setting(supersample_row())]
        pub supersample: Option<u32>,
    }
}

/// A frame, and what computing it took.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RenderResult {
    /// The pixels in the frame.
    pub pixels: u64,
    /// The sum of their dwells, or of all their samples'.
    pub iterations: u64,
    /// What they were computed in.
    pub format: Format,
    /// The most iterations that a pixel was given.
    pub max_iter: u32,
    /// The samples along each side of a pixel.
    pub supersample: u32,
    /// The time to compute them.
    pub seconds: f64,
    /// What they were computed on.
    pub device: String,
    #[serde(flatten)]
    pub(crate) card: Option<CardTimes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) link: Option<LinkTraffic>,
    #[serde(flatten)]
    pub(crate) work_split: WorkSplit,
    /// The pixels that subdivision changed, if they were compared. Serialised as their count.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "json::optional_count")]
    pub mismatches: Option<Mismatches>,
    /// The back end's statistics.
    #[serde(skip)]
    pub effort: Effort,
    /// The dwells. Of a pixel with several samples, it has the top left one.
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
        let reporter = &Reporter::new(observer);
        self.validate()?;
        self.options.require_suited_to(Some(self.backend))?;
        require!(!self.compare || self.options.subdivide, COMPARE, "needs {SUBDIVIDE}");
        // A board is opened first, since the scene's defaults follow the design that it holds.
        let port = BoardPort { name: self.serial.clone(), baud: self.baud };
        let board = (!self.backend.is_local()).then(|| self.options.open(self.backend, &port)).transpose()?;
        let mut settings = self.scene.clone();
        settings.auto_fallback = AutoFallback { format: true, max_iter: true };
        if let Some(design) = board.as_ref().and_then(|board| board.abilities().design) {
            settings = settings.for_board(&design)?;
        }
        let sampling =
            reporter.task("choosing the format", 0, |_| settings.supersampled(self.supersample))?;
        let Sampling { picture: scene, samples, factor } = &sampling;
        let files = self.output.prepare(scene)?;
        require!(*factor == 1 || !self.compare, SUPERSAMPLE, "{factor} can't be given with {COMPARE}");
        require!(
            *factor == 1 || files.iter().all(PictureFile::has_colours),
            SUPERSAMPLE,
            "{factor} averages colours, so {OUTPUT} must be .png, .ppm or .rgba; for dwells, give {SUPERSAMPLE} 1"
        );
        let mut frame = blank_frame(scene)?;
        let backend = match board {
            Some(board) => board.prepare(samples).map(|()| board)?,
            None => self.options.open_for(self.backend, samples, reporter)?,
        };
        reporter.describe(samples);

        let (pixels, draw) = (scene.pixels(), if *factor == 1 { in_one_piece } else { in_strips });
        let (effort, iterations, seconds) = draw(&*backend, &sampling, &mut frame, files, reporter)?;
        let is_black = iterations == samples.pixels() * u64::from(scene.max_iter());
        if is_black && self.scene.max_iter.is_some() && scene.settings().crop.is_none() {
            let max_iter = scene.max_iter();
            reporter.note(&format!(
                "no pixel escaped in {max_iter} iterations; {MAX_ITER} auto finds how many this view needs"
            ));
        }
        let work_split = WorkSplit::new(&self.options, &effort, samples.pixels(), reporter);
        let compare = || {
            let in_full = BackendSettings { subdivide: false, ..self.options }.open_for(
                self.backend,
                scene,
                reporter,
            )?;
            reporter.task("comparing", pixels, |progress| check(&*in_full, scene, &frame, progress))
        };
        let compared = self.compare.then(compare).transpose()?;
        let Effort { kernel_seconds, transfer_seconds, .. } = effort;
        Ok(RenderResult {
            pixels,
            iterations,
            format: scene.format(),
            max_iter: scene.max_iter(),
            supersample: *factor,
            seconds,
            device: backend.name(),
            card: (self.backend == BackendKind::Gpu)
                .then_some(CardTimes { kernel_seconds, transfer_seconds }),
            link: effort.link,
            work_split,
            mismatches: compared,
            effort,
            frame,
            scene: sampling.picture,
        })
    }
}

/// Computes the frame and then saves it. Gives the iterations and the seconds too.
fn in_one_piece(
    backend: &dyn Backend,
    Sampling { picture: scene, .. }: &Sampling,
    frame: &mut Frame,
    files: Vec<PictureFile>,
    reporter: &Reporter,
) -> Result<(Effort, u64, f64)> {
    let (effort, seconds) = reporter
        .timed("rendering", scene.pixels(), |progress| backend.compute(scene, frame.band(), progress))?;
    save(files, scene, frame, reporter)?;
    Ok((effort, iterations(frame), seconds))
}

/// Like [`in_one_piece`], with several samples in a pixel. Each strip is saved while the next is computed.
fn in_strips(
    backend: &dyn Backend,
    sampling: &Sampling,
    frame: &mut Frame,
    mut files: Vec<PictureFile>,
    reporter: &Reporter,
) -> Result<(Effort, u64, f64)> {
    let (factor, mut sum, mut line) = (sampling.factor, 0, Vec::new());
    let take = |PictureStrip { top, samples, colours }| {
        sum += iterations(&samples);
        for y in 0..colours.height() {
            samples.read_row(factor * y, &mut line);
            frame.band().write(0, top + y, &Vec::from_iter(line.iter().copied().step_by(factor as usize)));
        }
        let strip = Picture::strip(sampling, top, &colours);
        files = files.drain(..).map(|file| file.append(&strip)).collect::<Result<_>>()?;
        Ok(())
    };
    let draw = |progress: Progress| supersample(backend, sampling, progress, take);
    let (effort, seconds) = reporter.timed("rendering", sampling.samples.pixels(), draw)?;
    commit(files.into_iter().map(PictureFile::finished).collect())?;
    Ok((effort, sum, seconds))
}
