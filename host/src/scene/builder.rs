//! A scene's settings.

use super::syntax::{complex, corners, crop, decimal};
use super::view::{FIGURES, ViewExtent, center_and_size};
use super::{Crop, Decimal, Preset};
use crate::schema::syntax::{choice, size, switch, whole_in, word};
use crate::schema::{Field, Settings, Syntax, Values, field, settings};
use crate::setting::{
    CENTER, CROP, FLIP, FORMAT, INCLUSIVE, JULIA, LOCATION, MAX_ITER, PALETTE, PRESET, RADIUS, RESOLUTION,
    SPAN, VIEW,
};
use crate::{ColourMap, Format, Job, Palette, Setting};

/// A number has two setters: one from an `f64`, and one from a [`Decimal`].
macro_rules! setters {
    ($(#[$doc:meta])* $name:ident: $type:ty) => {
        $(#[$doc])*
        pub fn $name(mut self, value: impl Into<Option<$type>>) -> Self {
            self.$name = value.into();
            self
        }
    };
    ($(#[$doc:meta])* $name:ident: $type:ty => $exact:ident, $float:ty, $convert:expr) => {
        $(#[$doc])*
        pub fn $name(self, value: impl Into<Option<$float>>) -> Self {
            self.$exact(value.into().map($convert))
        }

        #[doc = concat!("[`SceneBuilder::", stringify!($name), "`], with any number of digits.")]
        pub fn $exact(mut self, value: impl Into<Option<$type>>) -> Self {
            self.$name = value.into();
            self
        }
    };
}

/// Makes [`SceneBuilder`], with its setters and its table, from rows like those of [`settings!`].
macro_rules! scene_settings {
    ($(
        $(#[doc = $doc:literal])* $(#[setting($row:expr)])? $(#[custom($custom:expr)])?
        $name:ident: $type:ty $(=> $exact:ident($float:ty, $convert:expr))?,
    )*) => {
        settings! {
            /// The settings that make a [`Scene`](crate::Scene). Each has a default, which `None` selects too.
            ///
            /// Fixed point takes a number's decimal digits exactly. An `f64` stands for the shortest decimal that
            /// gives it, so `0.1` is a tenth, and a setter whose name starts with `exact_` takes any more digits.
            #[derive(Clone, Debug)]
            pub struct SceneBuilder {
                $($(#[doc = $doc])* $(#[setting($row)])? $(#[custom($custom)])? pub(crate) $name: Option<$type>,)*
                pub(super) from_location: LocationDefaults,
                pub(crate) auto_fallback: AutoFallback,
            }
            under "Scene"
        }

        impl SceneBuilder {
            $(setters! { $(#[doc = $doc])* $name: $type $(=> $exact, $float, $convert)? })*

            /// Fills each setting that is not set from `others`.
            pub(super) fn or(self, others: Self) -> Self {
                Self { $($name: self.$name.or(others.$name),)* ..self }
            }
        }
    };
}

// A PNG's text has the settings in this order.
scene_settings! {
    /// A public program's workload, which the other settings override.
    #[setting(field(PRESET, choice::<Preset>("PRESET")))]
    preset: Preset,
    /// The frame's width and height, 1 to 65536 each. Default: 1024x1024.
    #[setting(field(RESOLUTION, size()))]
    resolution: (u32, u32),
    /// The point at the top left, and the point just past the bottom right.
    #[setting(field(VIEW, corners()).overridden_by(&[CENTER, SPAN, LOCATION]))]
    view: [Decimal; 4] => exact_view([f64; 4], |corners| corners.map(Decimal::shortest)),
    /// The point in the middle, with +i upwards. Default: -0.75,0, or 0,0 for a Julia set.
    #[setting(field(CENTER, complex()).alias("centre").overridden_by(&[VIEW, LOCATION]))]
    center: [Decimal; 2] => exact_center([f64; 2], |point| point.map(Decimal::shortest)),
    /// The view's width. Default: 3, or 3.2 for a Julia set, or more to show the whole set.
    #[setting(field(SPAN, decimal("SPAN")).overridden_by(&[VIEW, LOCATION]))]
    span: Decimal => exact_span(f64, Decimal::shortest),
    /// Put +i downwards, in a view that is set by its centre.
    #[setting(field(FLIP, switch()).overridden_by(&[VIEW, LOCATION]))]
    flip: bool,
    /// Compute only this part of the frame.
    #[setting(field(CROP, crop()))]
    crop: Crop,
    /// Draw the Julia set of this constant. Default: the Mandelbrot set.
    #[setting(field(JULIA, complex()))]
    julia: [Decimal; 2] => exact_julia([f64; 2], |point| point.map(Decimal::shortest)),
    /// The most iterations that a pixel takes: 0 to 16,777,216. Default: 256.
    #[custom(max_iter_row())]
    max_iter: u32,
    /// Whether the default max_iter is at least 256, and so high that more would change under 1% of the pixels.
    /// [`SceneBuilder::build`] then computes some pixels to find it. Default: no.
    auto_max_iter: bool,
    /// The escape radius, 2 to 65536, or to 4 in fixed point. Default: 2.
    #[setting(field(RADIUS, decimal("RADIUS")))]
    radius: Decimal => exact_radius(f64, Decimal::shortest),
    /// Count a point on the radius as inside.
    #[setting(field(INCLUSIVE, switch()))]
    inclusive: bool,
    /// The number format. Default: `f32`.
    #[custom(format_row())]
    format: Format,
    /// Whether the default format is the fastest in which at most 2% of the pixels differ from those of a much
    /// wider one. [`SceneBuilder::build`] then computes some pixels to find it. Default: no.
    auto_format: bool,
    /// The colours of pictures.
    #[setting(field(PALETTE, choice::<Palette>("NAME")))]
    palette: Palette,
    /// Colours from a file, in place of the palette.
    colour_map: ColourMap,
}

fn max_iter_row() -> Field<SceneBuilder> {
    let syntax = whole_in("N", 0..=Job::MAX_ITER);
    or_auto(MAX_ITER, syntax, |it| (it.max_iter, it.auto_max_iter), |it| (&mut it.max_iter, &mut it.auto_max_iter)).help(
        "The most iterations that a pixel takes, 0 to 16777216, or auto for enough that more would change under \
         1% of the pixels. Default: 256; auto in zoom and view, and in render where 256 is far too few.",
    )
}

fn format_row() -> Field<SceneBuilder> {
    or_auto(FORMAT, word("FORMAT"), |it| (it.format, it.auto_format), |it| (&mut it.format, &mut it.auto_format)).help(
        "The number format: f32, f64, fixed point q4.8 to q4.508, or auto for the fastest that gets at most 2% \
         of the pixels wrong. Default: auto, which is f32 unless the view is too fine for that.",
    )
}

/// The row of a setting that has two fields: its value, and whether it is left to `auto`.
fn or_auto<T: 'static>(
    setting: Setting,
    syntax: Syntax<T>,
    get: fn(&SceneBuilder) -> (Option<T>, Option<bool>),
    get_mut: fn(&mut SceneBuilder) -> (&mut Option<T>, &mut Option<bool>),
) -> Field<SceneBuilder> {
    let get = move |scene: &SceneBuilder| match get(scene) {
        (None, is_auto) => (is_auto == Some(true)).then_some(None),
        (value, _) => Some(value),
    };
    Field::new(setting, syntax.or_auto(), get, move |scene, choice: Option<T>| {
        let (value, is_auto) = get_mut(scene);
        (*is_auto, *value) = (choice.is_none().then_some(true), choice);
        Ok(())
    })
}

/// What a location asks for that becomes a setting only once the frame's shape and the format are known.
#[derive(Clone, Debug, Default)]
pub(super) struct LocationDefaults {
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
    /// Notes on the location's values that have been replaced.
    pub notes: Vec<String>,
}

/// The settings whose defaults are replaced by `auto` if they would spoil the picture. A command turns these on.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct AutoFallback {
    pub format: bool,
    pub max_iter: bool,
}

impl SceneBuilder {
    /// The settings that select the pixels to draw. They leave out the format, which is the design's, and the palette.
    pub(crate) fn drawing_values(&self) -> Values {
        self.values().without(&[FORMAT, PALETTE])
    }

    /// Returns these settings with the span and the radius of `made`, in place of those that a location asks for.
    pub(crate) fn with_location_as(&self, made: &Self) -> Self {
        let LocationDefaults { extent, radius, .. } = &self.from_location;
        Self {
            span: if extent.is_some() { made.span.clone() } else { self.span.clone() },
            radius: if radius.is_some() { made.radius.clone() } else { self.radius.clone() },
            from_location: LocationDefaults::default(),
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
        self.from_location.extent.as_ref()
    }

    /// Returns these settings with the radius made a preference, which is clamped to the format's range.
    pub(crate) fn with_radius_clamped(mut self) -> Self {
        self.from_location.radius = self.radius.take().or(self.from_location.radius);
        self
    }
}
