//! The frames of a zoom into a scene.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::backend::{BackendKind, BackendSettings, Ready};
use super::observer::{Observer, Teller};
use crate::compute::frames::iterations;
use crate::compute::supersample::supersample;
use crate::error::{require, require_named, require_within};
use crate::output::picture::Picture;
use crate::scene::{Sampling, text_in_png};
use crate::setting::{CENTER, FIRST_FRAME, FORCE, FRAMES, FROM_SPAN, LOCATION, OUT, PRESET, SPAN, VIEW};
use crate::system::files::{Draft, NewFolders};
use crate::{Decimal, Error, Format, Result, SceneBuilder};

pub(crate) const FRAMES_RANGE: RangeInclusive<u32> = 2..=100_000;
/// By default the span halves in so many frames: a second of video.
const FRAMES_PER_HALVING: f64 = 30.0;
/// A frame's span has so many figures after its first. The last bits of a logarithm differ between machines.
const SPAN_PLACES: usize = 7;

/// Draws the frames of a steady zoom that ends on a scene, as PNGs. Frames that a folder has already are kept, so a
/// run that was stopped goes on from there.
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
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ZoomRequest {
    /// The last frame, by its centre and its span. Unless it has a format, each frame takes the cheapest.
    pub scene: SceneBuilder,
    /// The span of frame 0. Default: 4.
    pub from_span: Option<Decimal>,
    /// The frames in all: 2 to 100,000. Default: 30 for each halving of the span.
    pub frames: Option<u32>,
    /// The frame to start at, counted from 0.
    pub first_frame: u32,
    /// As in a [`RenderRequest`](super::RenderRequest).
    pub supersample: Option<u32>,
    /// What computes the frames. It can't be a board.
    pub backend: BackendKind,
    /// How that works.
    pub options: BackendSettings,
    /// The folder for the frames, which are `00000.png` and on.
    pub out: Option<PathBuf>,
    /// Whether to replace files there that are not this zoom's frames.
    pub force: bool,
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
}

/// Every frame's scene.
struct Descent {
    /// The last frame's, with its format left open if it was.
    settings: SceneBuilder,
    spans: [Decimal; 2],
    frames: u32,
    factor: u32,
}

impl Descent {
    fn new(request: &ZoomRequest, teller: Teller) -> Result<Self> {
        let given = request.scene.clone().auto_format(request.scene.auto_format.or(Some(true)));
        let last = given.supersampled(request.supersample)?;
        // The last frame settles the radius for all, so that the colours don't jump where the format changes.
        let settings = last.picture.settings().clone().format(given.format).auto_format(given.auto_format);
        let by_corners = || {
            let setting = if given.view.is_some() { VIEW } else { PRESET };
            Error::Input(format!(
                "{setting}: a zoom goes towards a centre, so give {CENTER} and {SPAN}, or a {LOCATION}"
            ))
        };
        let spans = [
            request.from_span.clone().unwrap_or(Decimal::shortest(4.0)),
            settings.span.clone().ok_or_else(by_corners)?,
        ];
        require!(spans[0].is_positive(), "{FROM_SPAN} {:?}: must be above 0", spans[0]);
        let halvings = (spans[0].ratio().log2() - spans[1].ratio().log2()).abs();
        let frames = request.frames.unwrap_or(((FRAMES_PER_HALVING * halvings).round() as u32).max(1) + 1);
        let descent = Self { settings, spans, frames, factor: last.factor };
        let too_wide = |error| {
            Error::Input(format!("{FROM_SPAN} {:?}: frame 0 can't be drawn: {error}", descent.spans[0]))
        };
        descent.frame(0).map_err(too_wide)?;
        require_within(FRAMES, frames, FRAMES_RANGE)?;
        require_within(FIRST_FRAME, request.first_frame, 0..=frames - 1)?;
        teller.introduce(&last.samples);
        Ok(descent)
    }

    fn frame(&self, number: u32) -> Result<Sampling> {
        let [first, last] = self.spans.each_ref().map(|span| span.ratio().log2() * 2f64.log10());
        let order = first + (last - first) * f64::from(number) / f64::from(self.frames.max(2) - 1);
        let span = match number {
            0 => self.spans[0].clone(),
            _ if number + 1 == self.frames => self.spans[1].clone(),
            _ => format!("{:.SPAN_PLACES$}e{}", 10f64.powf(order - order.floor()), order.floor())
                .parse()
                .expect("it lies between two numbers"),
        };
        self.settings.clone().exact_span(span).supersampled(Some(self.factor))
    }
}

impl ZoomRequest {
    /// Carries the request out. A `stream` gets each frame's PNG in turn, kept ones too, as ffmpeg's `image2pipe`
    /// takes them. There must be a stream or a folder.
    pub fn run(&self, mut stream: Option<&mut dyn Write>, observer: Observer<'_>) -> Result<ZoomResult> {
        let teller = Teller(observer);
        self.options.require_suited_to(Some(self.backend))?;
        require_named(OUT, self.out.as_deref())?;
        require!(self.out.is_some() || stream.is_some(), "{OUT} is required, unless the frames are streamed");
        let descent = Descent::new(self, teller)?;
        let numbers = self.first_frame..descent.frames;
        let is_kept =
            |number| self.file(number).map_or(Ok(false), |file| self.keeps(&file, &descent, number));
        let kept: Vec<_> = numbers.clone().map(is_kept).collect::<Result<_>>()?;
        let ends = [descent.frame(0)?, descent.frame(descent.frames - 1)?];
        let ready = self.options.open(self.backend, &ends[1].samples, teller)?;
        let mut folders = NewFolders::default();
        self.out.as_deref().map(|folder| folders.make(folder)).transpose()?;

        let (kept_count, mut sum) = (kept.iter().filter(|&&is_kept| is_kept).count() as u32, 0);
        let drawn = kept.len() as u32 - kept_count;
        let ((), seconds) =
            teller.timed("zooming", u64::from(drawn) * ends[1].samples.pixels(), |progress| {
                for (number, is_kept) in numbers.zip(kept) {
                    let png = match self.file(number) {
                        Some(_) if is_kept && stream.is_none() => continue,
                        Some(file) if is_kept => {
                            std::fs::read(&file).map_err(|cause| Error::file("read", &file, cause))?
                        }
                        file => {
                            let draft = file.as_deref().map(Draft::new).transpose()?;
                            let png = draw(&ready, &descent.frame(number)?, progress, &mut sum)?;
                            draft.map(|draft| draft.save(&png)).transpose()?;
                            png
                        }
                    };
                    let sent =
                        stream.as_mut().map_or(Ok(()), |out| out.write_all(&png).and_then(|()| out.flush()));
                    sent.map_err(|cause| {
                        Error::Environment(format!("can't stream frame {number}: {cause}"))
                    })?;
                }
                Ok(())
            })?;
        let formats = ends.map(|end| end.picture.format());
        Ok(ZoomResult {
            frames: descent.frames,
            drawn,
            kept: kept_count,
            iterations: sum,
            seconds,
            device: ready.name,
            formats,
        })
    }

    fn file(&self, number: u32) -> Option<PathBuf> {
        Some(self.out.as_ref()?.join(format!("{number:05}.png")))
    }

    /// Whether the file is that frame already. Another file in its place is an error, unless it may be replaced.
    fn keeps(&self, file: &Path, descent: &Descent, number: u32) -> Result<bool> {
        if !file.exists() {
            return Ok(false);
        }
        let is_ours = text_in_png(file) == Ok(Some(descent.frame(number)?.saved_text()));
        require!(
            is_ours || self.force,
            "{OUT}: {} is not this zoom's frame {number}; take another folder, or replace it with {FORCE}",
            file.display()
        );
        Ok(is_ours)
    }
}

/// A frame's PNG. Its dwells are added to `sum`.
fn draw(ready: &Ready, sampling: &Sampling, progress: crate::Progress<'_>, sum: &mut u64) -> Result<Vec<u8>> {
    let mut rows = Vec::new();
    supersample(&*ready.backend, sampling, progress, |strip| {
        *sum += iterations(strip.samples);
        rows.extend(strip.colours);
        Ok(())
    })?;
    Ok(Picture::averaged(sampling, rows.into_iter()).png())
}
