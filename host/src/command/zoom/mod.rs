//! The frames of a zoom into a scene.

mod folder;
mod frames;
mod path;

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::Serialize;

use crate::error::{require, require_named};
use crate::events::{Observer, Reporter};
use crate::scene::syntax::decimal;
use crate::scene::{scene_with_files, supersample_row};
use crate::schema::syntax::{flag, path, some_choices, whole_in};
use crate::schema::{Settings, field, group, settings};
use crate::setting::{BACKEND, FILM, FIRST_FRAME, FORCE, FRAMES, FROM_SPAN, OUT, OUTPUT};
use crate::setup::backend::{BackendKind, BackendSettings};
use crate::system::tools::ffmpeg::{FilmEncoder, FilmFile};
use crate::{Decimal, Error, Format, Progress, Result, SceneBuilder};
use folder::FrameFolder;
use frames::FrameSource;
use path::ZoomPath;

const FRAMES_RANGE: RangeInclusive<u32> = 2..=100_000;

settings! {
    /// Draws the frames of a steady zoom that ends on a scene, as PNGs or as a film. Frames that a folder has already are
    /// kept, so a run that was stopped goes on from there.
    ///
    /// ```
    /// use mandelpipe::Scene;
    /// use mandelpipe::command::ZoomRequest;
    ///
    /// let folder = tempfile::tempdir()?;
    /// let mut request = ZoomRequest::default();
    /// request.scene = Scene::builder().resolution((16, 9)).center([0.0, 1.0]).span(1e-30);
    /// (request.frames, request.out) = (Some(4), Some(folder.path().into()));
    /// assert_eq!(request.run(None, &|_| ())?.drawn, 4);
    /// assert_eq!(request.run(None, &|_| ())?.kept, 4);
    /// assert!(folder.path().join("00003.png").is_file());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct ZoomRequest {
        /// Make an `.mp4` film of 30 frames a second, with ffmpeg.
        #[setting(field(FILM, path("FILE")).short('o'))]
        pub film: Option<PathBuf>,
        /// The folder for the frames, `00000.png` and on; those that it has already are kept.
        #[setting(field(OUT, path("DIR")))]
        pub out: Option<PathBuf>,
        /// The frames in all, 2 to 100000. Default: 30 for each halving of the span.
        #[setting(field(FRAMES, whole_in("N", FRAMES_RANGE)))]
        pub frames: Option<u32>,
        /// The width of frame 0, which then has the scene's centre. Default: it shows the whole set, and the zoom pans
        /// from there.
        #[setting(field(FROM_SPAN, decimal("SPAN")))]
        pub from_span: Option<Decimal>,
        /// Start at this frame, counted from 0. Default: 0.
        #[setting(field(FIRST_FRAME, whole_in("N", 0..=FRAMES_RANGE.end() - 1)))]
        pub first_frame: u32,
        /// Remove numbered files in the folder that are not this zoom's frames.
        #[setting(field(FORCE, flag()))]
        pub force: bool,
        /// What computes the frames. Default: `cpu`.
        #[setting(field(BACKEND, some_choices("BACKEND", BackendKind::is_local)).under("Back end"))]
        pub backend: BackendKind,
        /// How that works.
        #[setting(group())]
        pub options: BackendSettings,
        /// The last frame. Unless it has a format, `auto` chooses one for each frame. Unless it or its preset has a
        /// max_iter, `auto` chooses one for them all.
        #[setting(scene_with_files())]
        pub scene: SceneBuilder,
        /// Average the colours of N x N samples in each pixel, in linear light, 1 to 16. Default: 1.
        ///
        /// A location that is one of our pictures gives its own as the default.
        #[setting(supersample_row())]
        pub supersample: Option<u32>,
    }
}

/// What a zoom took.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ZoomResult {
    /// The frames of the whole zoom.
    pub frames: u32,
    /// Those that were computed.
    pub drawn: u32,
    /// Those that the folder had already.
    pub kept: u32,
    /// The sum of the dwells that were computed.
    pub iterations: u64,
    /// The time for all of it.
    pub seconds: f64,
    /// What they were computed on.
    pub device: String,
    /// The formats of frame 0 and of the last.
    pub formats: [Format; 2],
    /// The max_iter of every frame.
    pub max_iter: u32,
}

impl ZoomRequest {
    /// Carries the request out. A `stream` gets each frame's PNG in turn, kept ones too, as ffmpeg's `image2pipe`
    /// takes them. There must be a film, a folder or a stream.
    pub fn run(&self, stream: Option<&mut dyn Write>, observer: Observer<'_>) -> Result<ZoomResult> {
        let reporter = &Reporter::new(observer);
        self.validate()?;
        self.options.require_suited_to(Some(self.backend))?;
        require_named(OUT, self.out.as_deref())?;
        let has_pngs = self.out.is_some() || stream.is_some();
        require!(
            has_pngs || self.film.is_some(),
            OUT,
            "or {OUTPUT} is required, unless the frames are streamed"
        );
        let mut path = ZoomPath::new(self)?;
        let folder = self.out.as_deref().map(FrameFolder::open).transpose()?;
        let film = self.film.as_ref().map(|film| FilmFile::new(film, path.size)).transpose()?;
        reporter.warn(film.as_ref().and_then(FilmFile::warning));

        path.choose_max_iter(reporter)?;
        let ends = |_: Progress| Ok([path.frame(0)?, path.frame(path.frames - 1)?]);
        let ends = reporter.task("choosing the formats", 0, ends)?;
        reporter.describe(&ends[1].samples);
        let survey = |_: Progress| {
            folder.as_ref().map(|it| it.survey(&path, self.first_frame, self.force)).transpose()
        };
        let found = reporter.task("reading the folder", 0, survey)?.unwrap_or_default();
        let backend = self.options.open_for(self.backend, &ends[1].samples, reporter)?;
        // A film alone needs no PNG, which ffmpeg would only have to decompress again.
        let film = film.map(|film| film.start(if has_pngs { "png" } else { "ppm" })).transpose()?;
        if let Some(folder) = &folder {
            found.foreign.iter().try_for_each(|&number| folder.remove(number))?;
        }

        let is_sent = film.is_some() || stream.is_some();
        let (numbers, samples) = (self.first_frame..path.frames, ends[1].samples.pixels());
        let kept = found.kept.range(numbers.clone()).count() as u32;
        let drawn = numbers.len() as u32 - kept;
        let numbers: Vec<_> = numbers.filter(|number| is_sent || !found.kept.contains(number)).collect();
        let source = FrameSource {
            path: &path,
            backend: &*backend,
            has_idle_cores: self.backend == BackendKind::Gpu,
            folder: folder.as_ref(),
            kept: &found.kept,
            samples,
            has_pngs,
        };
        let mut sinks = FrameSinks { film, stream };
        let (sum, seconds) = reporter.timed("zooming", numbers.len() as u64 * samples, |progress| {
            source.draw(&numbers, progress, |number, picture| sinks.send(number, picture))
        })?;
        let finish = |film: FilmEncoder| reporter.timed("encoding", 0, |_| film.finish());
        let encoding_seconds = sinks.film.map(finish).transpose()?.map_or(0.0, |((), seconds)| seconds);
        Ok(ZoomResult {
            frames: path.frames,
            drawn,
            kept,
            iterations: sum,
            seconds: seconds + encoding_seconds,
            device: backend.name(),
            max_iter: ends[1].picture.max_iter(),
            formats: ends.map(|end| end.picture.format()),
        })
    }
}

/// What takes every frame, in order.
struct FrameSinks<'a> {
    film: Option<FilmEncoder>,
    stream: Option<&'a mut dyn Write>,
}

impl FrameSinks<'_> {
    fn send(&mut self, number: u32, picture: &[u8]) -> Result<()> {
        self.film = self.film.take().map(|film| film.add(picture)).transpose()?;
        let sent =
            self.stream.as_mut().map_or(Ok(()), |out| out.write_all(picture).and_then(|()| out.flush()));
        sent.map_err(|cause| Error::Environment(format!("can't stream frame {number}: {cause}")))
    }
}
