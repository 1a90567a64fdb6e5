//! From settings to a scene.

use super::numbers::Exact;
use super::preset::Defaults;
use super::view::View;
use super::{Crop, Preset, Scene};
use crate::error::require;
use crate::setting::{CENTER, CROP, MAX_ITER, PRESET, RESOLUTION, SPAN, VIEW};
use crate::{Design, Format, Job, Palette, Result};

macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {
        /// The settings that make a [`Scene`]. Each has a default, which `None` selects too.
        #[derive(Clone, Debug, Default)]
        pub struct SceneBuilder {
            $(pub(crate) $name: Option<$type>,)*
        }

        impl SceneBuilder {
            $($(#[$doc])* pub fn $name(mut self, value: impl Into<Option<$type>>) -> Self {
                self.$name = value.into();
                self
            })*
        }
    };
}

settings! {
    /// A scene to start from. The other settings override it.
    preset: Preset,
    /// Width and height: 1 to 65,536 each. Default: 1024 × 1024.
    resolution: (u32, u32),
    /// The point at pixel (0, 0), then the point just past the last pixel.
    view: [f64; 4],
    /// The point in the middle. Default: −0.75, or 0 for a Julia set.
    center: [f64; 2],
    /// The width of the view. Default: 3, or 3.2 for a Julia set.
    span: f64,
    /// The part of the frame to compute. Default: all of it.
    crop: Crop,
    /// The constant of a Julia set. Default: the Mandelbrot set.
    julia: [f64; 2],
    /// The most steps that a pixel takes: 0 to 16,777,216. Default: 256.
    max_iter: u32,
    /// The escape radius: 2 to 65,536, or to 4 in fixed point. Default: 2.
    radius: f64,
    /// Whether a point on the radius is inside. Default: no.
    inclusive: bool,
    /// The number format. Default: `f32`.
    format: Format,
    /// The colours of pictures.
    palette: Palette,
}

impl SceneBuilder {
    /// Checks the settings, and rounds the numbers once to the format.
    pub fn build(&self) -> Result<Scene> {
        let base = Defaults::of(self.preset, self.resolution.map(|(width, _)| width));
        let (width, height) = self.resolution.unwrap_or(base.resolution);
        let is_side = |side| (1..=Job::MAX_SIDE).contains(&side);
        require!(
            is_side(width) && is_side(height),
            "{RESOLUTION} {width}x{height}: each side must be 1 to {}",
            Job::MAX_SIDE
        );
        let max_iter = self.max_iter.unwrap_or(base.max_iter as u32);
        require!(max_iter <= Job::MAX_ITER, "{MAX_ITER} {max_iter}: must be 0 to {}", Job::MAX_ITER);
        let crop = self.crop.unwrap_or(Crop { x: 0, y: 0, width, height });
        let fits = |start: u32, size: u32, side| size > 0 && start.saturating_add(size) <= side;
        require!(
            fits(crop.x, crop.width, width) && fits(crop.y, crop.height, height),
            "{CROP} {crop}: must have at least one pixel and lie inside the {width}x{height} frame"
        );

        let julia = self.julia.or(base.julia);
        let middle = [width / 2, height / 2];
        let (anchor, anchor_pixel, step, settings) = match self.view_or(base.view)? {
            View::Corners([a, b, c, d]) => {
                let step = [(c - a) / f64::from(width), (d - b) / f64::from(height)];
                ([a, b], [0, 0], step, format!("{VIEW} {a:?},{b:?},{c:?},{d:?}"))
            }
            View::Centred { center, span } => {
                let usual = if julia.is_some() { ([0.0, 0.0], 3.2) } else { ([-0.75, 0.0], 3.0) };
                let ([a, b], span) = (center.unwrap_or(usual.0), span.unwrap_or(usual.1));
                require!(span > 0.0, "{SPAN} {span:?}: must be above 0 (use {VIEW} to mirror a picture)");
                let step = span / f64::from(width);
                ([a, b], middle, [step, -step], format!("{CENTER} {a:?},{b:?} {SPAN} {span:?}"))
            }
            View::Stepped { center, step } => {
                (center, middle, [step; 2], format!("{PRESET} starpu {RESOLUTION} {width}x{height}"))
            }
        };
        let exact = Exact {
            anchor,
            step,
            offset: [crop.x as i32 - anchor_pixel[0] as i32, crop.y as i32 - anchor_pixel[1] as i32],
            size: [crop.width, crop.height],
            julia,
            radius: self.radius.unwrap_or(base.radius),
            max_iter,
            settings,
        };
        let format = self.format.unwrap_or(base.format);
        Ok(Scene {
            width: crop.width,
            height: crop.height,
            offset: exact.offset,
            max_iter,
            inclusive: self.inclusive.unwrap_or(base.inclusive),
            numbers: exact.round(format)?,
            format,
            palette: self.palette.unwrap_or(base.palette),
            colour_scale: self.max_iter.map_or(base.max_iter, |given| given as f32),
            warning: exact.too_fine_for(format),
        })
    }

    /// Whether it says anything of what to draw. The format belongs to a design too, and the palette to a file.
    pub(crate) fn is_chosen(&self) -> bool {
        let Self {
            preset,
            resolution,
            view,
            center,
            span,
            crop,
            julia,
            max_iter,
            radius,
            inclusive,
            format: _,
            palette: _,
        } = self;
        let framing = [
            preset.is_some(),
            resolution.is_some(),
            view.is_some(),
            center.is_some(),
            span.is_some(),
            crop.is_some(),
        ];
        framing.contains(&true)
            || julia.is_some()
            || max_iter.is_some()
            || radius.is_some()
            || inclusive.is_some()
    }

    /// The same, but unless max_iter was chosen, it is no more than the design accepts.
    pub(crate) fn within_reach_of(&self, design: &Design) -> Result<Self> {
        if self.max_iter.is_some() || self.preset.is_some() {
            return Ok(self.clone());
        }
        Ok(self.clone().max_iter(self.build()?.max_iter().min(design.max_iter_limit())))
    }

    /// The same, for a board that holds this design: unless the format was chosen, it is the design's too.
    pub(crate) fn suited_to(&self, design: &Design) -> Result<Self> {
        self.clone().format(self.format.unwrap_or(design.format())).within_reach_of(design)
    }

    fn view_or(&self, preset: View) -> Result<View> {
        let is_centred = self.center.is_some() || self.span.is_some();
        require!(
            self.view.is_none() || !is_centred,
            "{VIEW} can't be given with {CENTER} or {SPAN}: each sets the whole view"
        );
        Ok(match self.view {
            Some(corners) => View::Corners(corners),
            None if is_centred => View::Centred { center: self.center, span: self.span },
            None => preset,
        })
    }
}
