//! Scenes: what to draw.
//!
//! A [`SceneBuilder`] has the settings. An [`ExactScene`] has them checked, with every number exact. A [`Scene`] is
//! that with a format, to which the whole frame's numbers are rounded once.

mod builder;
mod decimal;
mod exact;
mod exact_scene;
mod job;
mod location;
mod numbers;
pub(crate) mod palette;
mod precision;
mod preset;
mod ratio;
mod sample;
mod sampling;
mod screen;
pub(crate) mod syntax;
mod view;
pub(crate) mod whole_set;

use std::fmt;
use std::sync::Arc;

use mandelpipe_hdl::Fraction;
use num_traits::ToPrimitive;
use rayon::prelude::*;

pub(crate) use builder::AutoFallback;
pub use builder::SceneBuilder;
pub use decimal::{Decimal, DecimalError};
pub(crate) use exact::widest_format;
pub(crate) use exact_scene::ExactScene;
pub(crate) use job::wrapped;
pub use location::Location;
pub(crate) use location::{PNG_KEYWORD, saved_text, scene_with_files, text_in_png};
pub(crate) use numbers::{FixedNumbers, FloatNumbers, NarrowNumbers, Numbers, Real};
pub use preset::Preset;
pub(crate) use ratio::Ratio;
pub(crate) use sampling::{Sampling, supersample_row};
pub(crate) use screen::ScreenView;
pub(crate) use view::FIGURES;

use crate::scene::palette::Colouring;
use crate::{Format, Frame, Palette, Result};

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

/// A frame that can be computed: an exact view, rounded once to a format. Make one with [`Scene::builder`].
#[derive(Clone, Debug)]
pub struct Scene {
    /// The scene before it was rounded to the format.
    exact: Arc<ExactScene>,
    format: Format,
    /// The whole frame's numbers. A crop has the same ones, and so the same dwells.
    pub(crate) numbers: Numbers,
    width: u32,
    height: u32,
    /// Pixel (0, 0) relative to the anchor pixel.
    pub(crate) offset: [i32; 2],
    max_iter: u32,
    pub(crate) inclusive: bool,
    warning: Option<String>,
}

/// Scenes that are made in different ways are the same if their pictures are.
impl PartialEq for Scene {
    fn eq(&self, other: &Self) -> bool {
        let shape = |it: &Self| (it.format, it.width, it.height, it.offset, it.max_iter, it.inclusive);
        (shape(self), &self.numbers, &self.warning) == (shape(other), &other.numbers, &other.warning)
            && self.exact.has_colours_of(&other.exact)
    }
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

    /// The most iterations that a pixel takes.
    pub fn max_iter(&self) -> u32 {
        self.max_iter
    }

    /// The number format that it is computed in.
    pub fn format(&self) -> Format {
        self.format
    }

    /// A warning if the view is too fine for the format, with a remedy.
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    /// Notes on what was chosen for it: a format, a max_iter, or a setting in place of a location's.
    pub fn notes(&self) -> &[String] {
        &self.exact.notes
    }

    /// Whether `auto` chose its max_iter, and found no pixel that escapes.
    pub(crate) fn is_inside_set(&self) -> bool {
        self.exact.is_inside_set
    }

    /// Adds this warning, unless the scene has one already.
    pub(crate) fn with_warning(self, warning: Option<String>) -> Self {
        Self { warning: self.warning.or(warning), ..self }
    }

    /// The settings that it was built from, with none left to a default. A crop of it has the same ones.
    pub(crate) fn settings(&self) -> &SceneBuilder {
        &self.exact.settings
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

    /// The middle pixel, from the anchor pixel.
    fn middle(&self) -> [i32; 2] {
        [self.offset[0] + (self.width / 2) as i32, self.offset[1] + (self.height / 2) as i32]
    }

    /// A pixel's point, as its real and its imaginary part. It is exactly what the design gets, in `f32`, in `f64` and
    /// in fixed point up to `q4.49`. In a wider format it is rounded.
    pub fn point(&self, x: u32, y: u32) -> [f64; 2] {
        std::array::from_fn(|axis| {
            let pixels = self.offset[axis] + [x, y][axis].cast_signed();
            match &self.numbers {
                Numbers::F32(numbers) => numbers.coordinate(axis, pixels).into(),
                Numbers::F64(numbers) => numbers.coordinate(axis, pixels),
                Numbers::Fixed(numbers) | Numbers::Wide(numbers) => {
                    let units =
                        numbers.coordinate(axis, pixels).to_f64().expect("any integer has a nearest f64");
                    units * 0.5f64.powi(numbers.fraction.cast_signed())
                }
            }
        })
    }

    /// A frame's pixels in the scene's palette, row by row from the top. Each is red, green, blue and alpha.
    pub fn colours(&self, frame: &Frame) -> Vec<[u8; 4]> {
        let (colouring, width) = (self.colouring(), frame.width() as usize);
        let mut colours = vec![[0; 4]; width * frame.height() as usize];
        colours.par_chunks_mut(width).enumerate().for_each_init(Vec::new, |dwells, (y, row)| {
            frame.read_row(y as u32, dwells);
            row.iter_mut().zip(dwells).for_each(|(colour, dwell)| *colour = colouring.rgba(*dwell));
        });
        colours
    }

    /// The middle pixel's point and the step, just as the format has them.
    pub(crate) fn centre_and_step(&self) -> [[Ratio; 2]; 2] {
        let middle = self.middle();
        let of_axis = |axis: usize| match &self.numbers {
            Numbers::F32(numbers) => [numbers.coordinate(axis, middle[axis]), numbers.step[axis]]
                .map(|n| Ratio::of_float(n.into())),
            Numbers::F64(numbers) => {
                [numbers.coordinate(axis, middle[axis]), numbers.step[axis]].map(Ratio::of_float)
            }
            Numbers::Fixed(numbers) | Numbers::Wide(numbers) => {
                [numbers.place(axis, middle[axis]), numbers.step[axis].clone()]
                    .map(|units| Ratio::binary(units, numbers.fraction + Fraction::GUARD))
            }
        };
        let ([re, step_re], [im, step_im]) = (of_axis(0), of_axis(1));
        [[re, im], [step_re, step_im]]
    }

    pub(crate) fn colouring(&self) -> Colouring {
        let ExactScene { settings, colour_scale, .. } = &*self.exact;
        match &settings.colour_map {
            Some(map) => Colouring::mapped(map.clone(), self.max_iter),
            None => Colouring::new(self.palette(), self.max_iter, *colour_scale),
        }
    }

    pub(crate) fn palette(&self) -> Palette {
        self.settings().palette.unwrap_or_default()
    }

    /// The same pixels in another format.
    pub(crate) fn in_format(&self, format: Format) -> Result<Self> {
        Ok(Self { width: self.width, height: self.height, offset: self.offset, ..self.exact.round(format)? })
    }

    /// The format to compare this scene's with. It is `f64`, unless that is too coarse for the view or the scene's
    /// format is wide. Then it is fixed point that resolves the view, with at least 64 bits more than the scene's.
    pub(crate) fn baseline_format(&self) -> Format {
        let resolves = |format: &Format| self.in_format(*format).is_ok_and(|scene| scene.warning.is_none());
        let finer = (self.format.bits().max(64) + 60..Fraction::MOST).step_by(64).chain([Fraction::MOST]);
        let in_f64 = Some(Format::F64).filter(|_| !self.format.is_wide());
        let mut all = in_f64.into_iter().chain(finer.filter_map(Format::fixed));
        all.find(resolves).unwrap_or(if self.format.is_wide() { self.format } else { Format::F64 })
    }
}

impl fmt::Display for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let set = if self.numbers.is_julia() { "Julia" } else { "Mandelbrot" };
        write!(f, "{set}, {}x{}, {}, max_iter {}", self.width, self.height, self.format, self.max_iter)
    }
}
