//! The view of each frame of a zoom.

use super::{FRAMES_RANGE, ZoomRequest};
use crate::error::{require, require_within};
use crate::events::Reporter;
use crate::scene::{Ratio, Sampling, whole_set};
use crate::setting::{CENTER, FIRST_FRAME, FRAMES, FROM_SPAN, LOCATION, MAX_ITER, PRESET, SPAN};
use crate::{Decimal, Error, Format, Progress, Result, SceneBuilder};

/// By default the span halves in this many frames, which is a second of video.
const FRAMES_PER_HALVING: f64 = 30.0;
/// The default span of frame 0, unless that would cut the set off.
const DEFAULT_FIRST_SPAN: f64 = 4.0;
/// A frame's span is rounded to this many decimals, since the last bits of a logarithm differ between machines.
const SPAN_PLACES: i32 = 7;

pub(super) struct ZoomPath {
    pub frames: u32,
    /// Their width and height.
    pub size: (u32, u32),
    /// The last frame's settings. The format is left open if the request leaves it open.
    settings: SceneBuilder,
    /// The centres of frame 0 and of the last frame. `spans` are in the same order.
    centers: [[Decimal; 2]; 2],
    spans: [Decimal; 2],
    factor: u32,
}

impl ZoomPath {
    /// Checks the request's scene. It computes no pixel, and so leaves max_iter open if the request does.
    pub fn new(request: &ZoomRequest) -> Result<Self> {
        let given = request.scene.clone().auto_format(request.scene.auto_format.or(Some(true)));
        let last = given.build_quickly()?;
        let is_auto = given.max_iter.is_none() && given.auto_max_iter.unwrap_or(given.preset.is_none());
        // The last frame fixes the radius for all, so that the colours don't jump where the format changes.
        let settings = last.settings().clone().format(given.format).auto_format(given.auto_format);
        let settings = if is_auto { settings.max_iter(None).auto_max_iter(true) } else { settings };
        let (center, [span, height]) = settings.center_and_size().ok_or_else(|| {
            Error::about(
                PRESET,
                format!("starpu has no span to zoom to, so give {CENTER} and {SPAN}, or a {LOCATION}"),
            )
        })?;

        let julia = settings.julia.as_ref();
        let (first_center, first_span) = match &request.from_span {
            Some(given) => (center.clone(), given.clone()),
            None => {
                let shape = (&span.ratio() / &height.ratio()).approximate();
                let whole = whole_set::span(julia, shape, settings.format);
                (whole_set::center(julia), Decimal::shortest(whole.nearest().max(DEFAULT_FIRST_SPAN)))
            }
        };
        require!(first_span.is_positive(), FROM_SPAN, "{first_span:?}: must be above 0");
        let factor = given.supersample_factor(request.supersample)?;
        let mut path = Self {
            frames: 0,
            size: (last.width(), last.height()),
            settings,
            centers: [first_center, center],
            spans: [first_span, span],
            factor,
        };
        path.frames =
            request.frames.unwrap_or(((FRAMES_PER_HALVING * path.halvings()).round() as u32).max(1) + 1);

        let too_wide =
            |error| Error::about(FROM_SPAN, format!("{:?}: frame 0 can't be drawn: {error}", path.spans[0]));
        path.settings(0).build_quickly().map_err(too_wide)?;
        require_within(FRAMES, path.frames, FRAMES_RANGE)?;
        require_within(FIRST_FRAME, request.first_frame, 0..=path.frames - 1)?;
        Ok(path)
    }

    /// Gives all frames one max_iter, so that their colours hold still. It is the most that `auto` chooses for the
    /// last frame, and for one in each halving of the span.
    pub fn choose_max_iter(&mut self, reporter: &Reporter) -> Result<()> {
        if self.settings.auto_max_iter != Some(true) {
            return Ok(());
        }
        let spacing = (f64::from(self.frames - 1) / self.halvings().max(1.0)).max(1.0) as usize;
        let numbers = (0..self.frames).rev().step_by(spacing);
        let most = reporter.task("choosing max_iter", numbers.len() as u64, |progress: Progress| {
            numbers.into_iter().try_fold(0, |most: u32, number| {
                let max_iter = self.settings(number).chosen_max_iter()?;
                progress(1);
                Ok(most.max(max_iter))
            })
        })?;
        reporter.note(&format!("{MAX_ITER} {most}: more would change under 1% of a frame's pixels"));
        self.settings = self.settings.clone().max_iter(most).auto_max_iter(None);
        Ok(())
    }

    pub fn frame(&self, number: u32) -> Result<Sampling> {
        self.settings(number).supersampled(Some(self.factor))
    }

    /// The frame in this format, or `None` if that doesn't resolve it. A zoom that has a format of its own uses that.
    pub fn frame_in(&self, number: u32, format: Format) -> Option<Sampling> {
        let settings = self.settings(number).format(self.settings.format.unwrap_or(format));
        let frame = settings.supersampled(Some(self.factor)).ok();
        frame.filter(|frame| self.settings.format.is_some() || frame.samples.warning().is_none())
    }

    fn halvings(&self) -> f64 {
        (self.spans[0].ratio().log2() - self.spans[1].ratio().log2()).abs()
    }

    fn settings(&self, number: u32) -> SceneBuilder {
        let frames_left = self.frames.max(2) - 1 - number;
        if frames_left == 0 {
            return self.settings.clone();
        }
        let [first, last] = self.spans.each_ref().map(|span| span.ratio().log2() * 2f64.log10());
        let order = first + (last - first) * f64::from(number) / f64::from(number + frames_left);
        let span: Decimal = match number {
            0 => self.spans[0].clone(),
            _ => format!("{:.*}e{}", SPAN_PLACES as usize, 10f64.powf(order - order.floor()), order.floor())
                .parse()
                .expect("it lies between two numbers"),
        };
        let places = SPAN_PLACES - order.floor() as i32;

        // On the screen, the last frame's centre halves its distance from the middle with each halving of the span.
        let shrunk = if last < first { &span.ratio() / &self.spans[0].ratio() } else { 1.into() };
        let share = &(&(&shrunk * &shrunk) * &frames_left.into()) / &(number + frames_left).into();
        let center = [0, 1].map(|axis| {
            let [from, to] = self.centers.each_ref().map(|center| &center[axis]);
            let offset = &(&from.ratio() - &to.ratio()) * &share;
            match Decimal::to_places(&offset, places).ratio().is_zero() {
                true => to.clone(),
                false => Decimal::to_places(&(&to.ratio() + &offset), places),
            }
        });

        let Some(corners) = &self.settings.view else {
            return self.settings.clone().exact_center(center).exact_span(span);
        };
        let scale = &span.ratio() / &self.spans[1].ratio();
        self.settings.clone().exact_view(std::array::from_fn(|n| {
            let from_center: Ratio = &(&corners[n].ratio() - &self.centers[1][n % 2].ratio()) * &scale;
            Decimal::to_places(&(&center[n % 2].ratio() + &from_center), places + SPAN_PLACES)
        }))
    }
}
