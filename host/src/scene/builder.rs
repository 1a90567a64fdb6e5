//! From settings to a scene.

use super::exact::{Exact, Radius};
use super::fineness::Fineness;
use super::preset::Defaults;
use super::view::{FIGURES, View, ViewExtent, center_and_size};
use super::{Crop, Decimal, ExactScene, Preset, SUPERSAMPLE_RANGE, whole_set};
use crate::error::{require, require_within};
use crate::setting::{CENTER, CROP, FLIP, LOCATION, MAX_ITER, RESOLUTION, SPAN, SUPERSAMPLE, VIEW};
use crate::{ColourMap, Format, Job, Palette, Result};

/// Declares each setting once. A number has two setters: from an `f64`, and from a [`Decimal`].
macro_rules! settings {
    (
        $($(#[$doc:meta])* $name:ident: $type:ty,)*
        ;
        $($(#[$number_doc:meta])* $number:ident, $exact:ident: $float:ty => $decimal:ty = $convert:expr,)*
    ) => {
        /// The settings that make a [`Scene`](crate::Scene). Each has a default, which `None` selects too.
        ///
        /// Fixed point takes a number's decimal digits exactly. An `f64` stands for the shortest decimal that
        /// gives it, so `0.1` is a tenth, and a setter whose name starts with `exact_` takes any more digits.
        #[derive(Clone, Debug, Default)]
        pub struct SceneBuilder {
            $(pub(crate) $name: Option<$type>,)*
            $(pub(crate) $number: Option<$decimal>,)*
            pub(super) wishes: Wishes,
            pub(crate) where_needed: WhereNeeded,
        }

        impl SceneBuilder {
            $($(#[$doc])* pub fn $name(mut self, value: impl Into<Option<$type>>) -> Self {
                self.$name = value.into();
                self
            })*

            $(
                $(#[$number_doc])*
                pub fn $number(self, value: impl Into<Option<$float>>) -> Self {
                    self.$exact(value.into().map($convert))
                }

                #[doc = concat!("[`SceneBuilder::", stringify!($number), "`], with any number of digits.")]
                pub fn $exact(mut self, value: impl Into<Option<$decimal>>) -> Self {
                    self.$number = value.into();
                    self
                }
            )*
        }
    };
}

settings! {
    /// A scene to start from. The other settings override it.
    preset: Preset,
    /// Width and height: 1 to 65,536 each. Default: 1024 × 1024.
    resolution: (u32, u32),
    /// Whether +i points down in a view that is set by its centre. Default: no.
    flip: bool,
    /// The part of the frame to compute. Default: all of it.
    crop: Crop,
    /// The most steps that a pixel takes: 0 to 16,777,216. Default: 256.
    max_iter: u32,
    /// Whether the default max_iter is at least 256, and so high that more would change under 1% of the pixels.
    /// [`SceneBuilder::build`] then computes some pixels to find it. Default: no.
    auto_max_iter: bool,
    /// Whether a point on the radius is inside. Default: no.
    inclusive: bool,
    /// The number format. Default: `f32`.
    format: Format,
    /// Whether the default format is the fastest in which at most 2% of the pixels differ from those of a much
    /// wider one. [`SceneBuilder::build`] then computes some pixels to find it. Default: no.
    auto_format: bool,
    /// The colours of pictures.
    palette: Palette,
    /// Colours from a file, in place of the palette.
    colour_map: ColourMap,
    ;
    /// The point at pixel (0, 0), then the point just past the last pixel.
    view, exact_view: [f64; 4] => [Decimal; 4] = |corners| corners.map(Decimal::shortest),
    /// The point in the middle. Default: −0.75, or 0 for a Julia set.
    center, exact_center: [f64; 2] => [Decimal; 2] = |point| point.map(Decimal::shortest),
    /// The width of the view. Default: 3, or 3.2 for a Julia set, or more if that would cut the set off.
    span, exact_span: f64 => Decimal = Decimal::shortest,
    /// The constant of a Julia set. Default: the Mandelbrot set.
    julia, exact_julia: [f64; 2] => [Decimal; 2] = |point| point.map(Decimal::shortest),
    /// The escape radius: 2 to 65,536, or to 4 in fixed point. Default: 2.
    radius, exact_radius: f64 => Decimal = Decimal::shortest,
}

/// What a location asks for that becomes a setting only once the frame's shape and the format are known.
#[derive(Clone, Debug, Default)]
pub(super) struct Wishes {
    /// Where the extent is from, for messages.
    pub file: String,
    /// The default span shows this much.
    pub extent: Option<ViewExtent>,
    /// The default radius is the nearest to this that the format has.
    pub radius: Option<Decimal>,
    /// The default for the samples along a pixel's side.
    pub supersample: Option<u32>,
    /// What was replaced already.
    pub notes: Vec<String>,
}

/// The settings whose defaults give way to `auto` if they would spoil the picture. A command turns these on.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WhereNeeded {
    pub format: bool,
    pub max_iter: bool,
}

impl SceneBuilder {
    /// Checks the settings. It makes none of `auto`'s choices.
    pub(crate) fn exact(&self) -> Result<ExactScene> {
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

        let julia = self.julia.clone().or(base.julia.map(|c| c.map(Decimal::shortest)));
        let view = self.view_or(base.view, (width, height), julia.as_ref())?;
        let (axes, settings) = view.clone().axes([width, height], self.flip == Some(true))?;
        let is_files = self.wishes.extent.is_some() && self.span.is_none();
        let settings = if is_files { format!("{LOCATION} {}", self.wishes.file) } else { settings };
        let exact = Exact {
            offset: [
                crop.x as i32 - axes[0].anchor_pixel as i32,
                crop.y as i32 - axes[1].anchor_pixel as i32,
            ],
            axes,
            size: [crop.width, crop.height],
            julia,
            radius: match (self.radius.clone(), self.wishes.radius.clone()) {
                (None, Some(wished)) => Radius::Wished(wished),
                (chosen, _) => Radius::Chosen(chosen.unwrap_or(Decimal::shortest(base.radius))),
            },
            max_iter,
            settings,
        };
        let colour_scale = self.max_iter.map_or(base.max_iter, |given| given as f32);
        let has_fraction = colour_scale != max_iter as f32;
        let settings = Self {
            // Only `starpu` has what no other setting can say.
            preset: self.preset.filter(|_| has_fraction || matches!(view, View::Stepped { .. })),
            resolution: Some((width, height)),
            crop: self.crop,
            max_iter: (!has_fraction).then_some(max_iter),
            inclusive: Some(self.inclusive.unwrap_or(base.inclusive)),
            format: Some(self.format.unwrap_or(base.format)),
            palette: Some(self.palette.unwrap_or(base.palette)),
            colour_map: self.colour_map.clone(),
            julia: exact.julia.clone(),
            ..self.with_only(view)
        };
        Ok(ExactScene {
            fineness: Fineness::of(exact),
            settings,
            colour_scale,
            notes: self.wishes.notes.clone(),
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
            flip,
            crop,
            julia,
            max_iter,
            auto_max_iter,
            radius,
            inclusive,
            format: _,
            auto_format: _,
            palette: _,
            colour_map: _,
            wishes: _,
            where_needed: _,
        } = self;
        let framing = [
            preset.is_some(),
            resolution.is_some(),
            view.is_some(),
            center.is_some(),
            span.is_some(),
            flip.is_some(),
            crop.is_some(),
        ];
        framing.contains(&true)
            || julia.is_some()
            || max_iter.is_some()
            || auto_max_iter.is_some()
            || radius.is_some()
            || inclusive.is_some()
    }

    /// The same, with the span and the radius of `made` in place of what a location asks for.
    pub(crate) fn with_location_as(&self, made: &Self) -> Self {
        let Wishes { extent, radius, .. } = &self.wishes;
        Self {
            span: if extent.is_some() { made.span.clone() } else { self.span.clone() },
            radius: if radius.is_some() { made.radius.clone() } else { self.radius.clone() },
            wishes: Wishes::default(),
            ..self.clone()
        }
    }

    /// The samples along a pixel's side: those that are `given`, or else the location's, or 1.
    pub(crate) fn supersample_factor(&self, given: Option<u32>) -> Result<u32> {
        let factor = given.or(self.wishes.supersample).unwrap_or(1);
        require_within(SUPERSAMPLE, factor, SUPERSAMPLE_RANGE).map(|()| factor)
    }

    /// The middle of the view, and its width and height, if these settings give them all.
    pub(crate) fn center_and_size(&self) -> Option<([Decimal; 2], [Decimal; 2])> {
        if let Some(corners) = &self.view {
            return Some(center_and_size(corners));
        }
        let (span, (width, height)) = (self.span.clone()?, self.resolution?);
        let height = Decimal::to_figures(&(&(&span.ratio() * &height.into()) / &width.into()), FIGURES);
        Some((self.center.clone()?, [span, height]))
    }

    /// What a location asks the view to show.
    pub(crate) fn extent(&self) -> Option<&ViewExtent> {
        self.wishes.extent.as_ref()
    }

    /// The same, but a radius that the format can't hold gives way to one that it can.
    pub(crate) fn with_pliant_radius(mut self) -> Self {
        self.wishes.radius = self.radius.take().or(self.wishes.radius);
        self
    }

    fn view_or(&self, preset: Option<View>, size: (u32, u32), julia: Option<&[Decimal; 2]>) -> Result<View> {
        let is_centred = self.center.is_some() || self.span.is_some();
        require!(
            self.view.is_none() || !is_centred,
            "{VIEW} can't be given with {CENTER} or {SPAN}: each sets the whole view"
        );
        let span = self.span.clone().or_else(|| self.wishes.extent.as_ref().map(|extent| extent.span(size)));
        // A single row is a line through the set, at any span.
        let shape = if size.1 > 1 { f64::from(size.0) / f64::from(size.1) } else { 0.0 };
        let view = match (self.view.clone(), preset) {
            (Some(corners), _) => View::Corners(corners),
            (None, Some(preset)) if !is_centred => preset,
            _ => View::Centred {
                center: self.center.clone().unwrap_or_else(|| whole_set::center(julia)),
                span: span.unwrap_or_else(|| whole_set::span(julia, shape, self.format)),
            },
        };
        require!(
            self.flip != Some(true) || matches!(view, View::Centred { .. }),
            "{FLIP} goes with {CENTER} and {SPAN}; in {VIEW} or a preset's view, the first corner is the top one"
        );
        Ok(view)
    }

    /// Settings that give this view and nothing else.
    fn with_only(&self, view: View) -> Self {
        match view {
            View::Corners(corners) => Self::default().exact_view(corners),
            View::Centred { center, span } => {
                let settings = Self::default().flip(self.flip.filter(|&is_flipped| is_flipped));
                settings.exact_center(center).exact_span(span)
            }
            View::Stepped { .. } => Self::default(),
        }
    }
}
