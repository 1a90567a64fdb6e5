//! A scene's settings.

use super::view::{FIGURES, ViewExtent, center_and_size};
use super::{Crop, Decimal, Preset};
use crate::{ColourMap, Format, Palette};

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
    /// Whether the format is a picture's, and not the caller's.
    pub has_saved_format: bool,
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
}
