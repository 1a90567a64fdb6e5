//! Scenes: what to draw, with every number already rounded to its format.

mod builder;
mod fineness;
mod job;
mod numbers;
pub(crate) mod palette;
mod preset;
mod sample;
mod screen;
mod view;

use std::fmt;

pub use builder::SceneBuilder;
pub(crate) use numbers::{FixedNumbers, FloatNumbers, Numbers, Real};
pub use preset::Preset;
pub(crate) use screen::ScreenView;

use crate::scene::palette::Colouring;
use crate::{Format, Palette};

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crop {
    /// Its first column.
    pub x: u32,
    /// Its first row.
    pub y: u32,
    /// Its columns.
    pub width: u32,
    /// Its rows.
    pub height: u32,
}

impl fmt::Display for Crop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{},{}", self.x, self.y, self.width, self.height)
    }
}

/// A frame that can be computed. Make one with [`Scene::builder`].
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    width: u32,
    height: u32,
    /// Pixel (0, 0) relative to the anchor pixel.
    pub(crate) offset: [i32; 2],
    max_iter: u32,
    pub(crate) inclusive: bool,
    pub(crate) numbers: Numbers,
    format: Format,
    pub(crate) palette: Palette,
    /// The `m` of the `ultra` palette.
    colour_scale: f32,
    warning: Option<String>,
}

impl Scene {
    /// Starts a scene with every setting at its default.
    pub fn builder() -> SceneBuilder {
        SceneBuilder::default()
    }

    /// Pixels in a row.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Pixels in all.
    pub fn pixels(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// The most steps that a pixel takes.
    pub fn max_iter(&self) -> u32 {
        self.max_iter
    }

    /// The numbers that it is computed in.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Says so if the view is too fine for the format, and names one that would do.
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    /// The part of `crop` that lies in the frame, which its first pixel must.
    pub(crate) fn crop(&self, crop: Crop) -> Self {
        Self {
            width: crop.width.min(self.width - crop.x),
            height: crop.height.min(self.height - crop.y),
            offset: [self.offset[0] + crop.x as i32, self.offset[1] + crop.y as i32],
            ..self.clone()
        }
    }

    /// Up to `count` whole rows from `top`.
    pub(crate) fn rows(&self, top: u32, count: u32) -> Self {
        self.crop(Crop { x: 0, y: top, width: self.width, height: count })
    }

    pub(crate) fn colouring(&self) -> Colouring {
        Colouring::new(self.palette, self.max_iter, self.colour_scale)
    }
}

impl fmt::Display for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let set = if self.numbers.is_julia() { "Julia" } else { "Mandelbrot" };
        write!(f, "{set}, {}x{}, {}, max_iter {}", self.width, self.height, self.format, self.max_iter)
    }
}
