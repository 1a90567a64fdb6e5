//! A scene whose settings have been checked, and which can be rounded to any format.

use std::fmt;
use std::sync::Arc;

use super::exact::{ExactNumbers, Radius};
use super::precision::Precision;
use super::preset::Defaults;
use super::view::{View, ViewSource};
use super::{Crop, Decimal, Scene, SceneBuilder, whole_set};
use crate::error::require;
use crate::setting::{CENTER, CROP, FLIP, LOCATION, MAX_ITER, RADIUS, RESOLUTION, SPAN, VIEW};
use crate::{Format, Job, Result};

#[derive(Clone)]
pub(crate) struct ExactScene {
    precision: Precision,
    /// The settings with every default filled in, except the radius, which may depend on the format.
    pub(super) settings: SceneBuilder,
    /// The `m` of the `ultra` palette.
    pub(super) colour_scale: f32,
    /// Notes on what was chosen for it.
    pub notes: Vec<String>,
    /// Whether `auto` chose its max_iter, and found no pixel that escapes.
    pub is_inside_set: bool,
}

impl fmt::Debug for ExactScene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.settings.fmt(f)
    }
}

impl SceneBuilder {
    /// Checks the settings. It makes none of `auto`'s choices.
    pub(crate) fn exact(&self) -> Result<ExactScene> {
        let base = Defaults::of(self.preset, self.resolution.map(|(width, _)| width));
        let (width, height) = self.resolution.unwrap_or(base.resolution);
        let is_side = |side| (1..=Job::MAX_SIDE).contains(&side);
        require!(
            is_side(width) && is_side(height),
            RESOLUTION,
            "{width}x{height}: each side must be 1 to {}",
            Job::MAX_SIDE
        );
        let max_iter = self.max_iter.unwrap_or(base.max_iter as u32);
        require!(max_iter <= Job::MAX_ITER, MAX_ITER, "{max_iter}: must be 0 to {}", Job::MAX_ITER);
        let crop = self.crop.unwrap_or(Crop { x: 0, y: 0, width, height });
        let fits = |start: u32, size: u32, side| size > 0 && start.saturating_add(size) <= side;
        require!(
            fits(crop.x, crop.width, width) && fits(crop.y, crop.height, height),
            CROP,
            "{crop}: must have at least one pixel and lie inside the {width}x{height} frame"
        );

        let julia = self.julia.clone().or(base.julia.map(|c| c.map(Decimal::shortest)));
        let view = self.view_or(base.view, (width, height), julia.as_ref())?;
        let (axes, source) = view.clone().axes([width, height], self.flip == Some(true))?;
        let is_files = self.from_location.extent.is_some() && self.span.is_none();
        let source = if is_files { ViewSource(LOCATION, self.from_location.file.clone()) } else { source };
        let exact = ExactNumbers {
            offset: [
                crop.x as i32 - axes[0].anchor_pixel as i32,
                crop.y as i32 - axes[1].anchor_pixel as i32,
            ],
            axes,
            size: [crop.width, crop.height],
            julia,
            radius: match (self.radius.clone(), self.from_location.radius.clone()) {
                (None, Some(preferred)) => Radius::Preferred(preferred),
                (chosen, _) => Radius::Chosen(chosen.unwrap_or(Decimal::shortest(base.radius))),
            },
            max_iter,
            source,
        };
        let colour_scale = self.max_iter.map_or(base.max_iter, |given| given as f32);
        let has_fraction = colour_scale != max_iter as f32;
        let settings = Self {
            // Only `starpu` has values that no other setting can express, so no other preset is kept.
            preset: self.preset.filter(|_| has_fraction || matches!(view, View::Stepped { .. })),
            resolution: Some((width, height)),
            max_iter: (!has_fraction).then_some(max_iter),
            inclusive: Some(self.inclusive.unwrap_or(base.inclusive)),
            format: Some(self.format.unwrap_or(base.format)),
            palette: Some(self.palette.unwrap_or(base.palette)),
            julia: exact.julia.clone(),
            radius: None,
            auto_format: None,
            auto_max_iter: None,
            auto_fallback: Default::default(),
            from_location: Default::default(),
            ..self.with_view(view)
        };
        Ok(ExactScene {
            precision: Precision::of(exact),
            settings,
            colour_scale,
            notes: self.from_location.notes.clone(),
            is_inside_set: false,
        })
    }

    fn view_or(&self, preset: Option<View>, size: (u32, u32), julia: Option<&[Decimal; 2]>) -> Result<View> {
        let is_centred = self.center.is_some() || self.span.is_some();
        require!(
            self.view.is_none() || !is_centred,
            VIEW,
            "can't be given with {CENTER} or {SPAN}: each sets the whole view"
        );
        let span =
            self.span.clone().or_else(|| self.from_location.extent.as_ref().map(|extent| extent.span(size)));
        let shape = f64::from(size.0) / f64::from(size.1);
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
            FLIP,
            "goes with {CENTER} and {SPAN}; in {VIEW} or a preset's view, the first corner is the top one"
        );
        Ok(view)
    }

    /// The same settings, with this view in place of any that they give.
    fn with_view(&self, view: View) -> Self {
        let others = self.clone().view(None).center(None).span(None).flip(None);
        match view {
            View::Corners(corners) => others.exact_view(corners),
            View::Centred { center, span } => {
                others.flip(self.flip.filter(|&is_flipped| is_flipped)).exact_center(center).exact_span(span)
            }
            View::Stepped { .. } => others,
        }
    }
}

impl ExactScene {
    /// The format that was given, or else the preset's or `f32`.
    pub fn format(&self) -> Format {
        self.settings.format.expect("the settings are whole")
    }

    /// Its width and height, which are its crop's if it has one.
    pub fn size(&self) -> (u32, u32) {
        self.precision.exact.size.into()
    }

    /// Whether the format holds the scene, and is a few bits finer than the distance between two pixels.
    pub fn is_resolved_by(&self, format: Format) -> bool {
        self.precision.is_resolved_by(format)
    }

    /// By how many whole bits the format's precision is finer than the distance between two pixels.
    pub fn spare_bits(&self, format: Format) -> f64 {
        self.precision.spare_bits(format).floor()
    }

    /// Fails with the reason if no format can draw the scene.
    pub fn require_a_format(&self) -> Result<()> {
        self.precision.require_a_format()
    }

    /// The scene that `auto` samples. Its radius is one that every format holds, so that formats can be compared. With
    /// `is_whole`, any crop is undone.
    pub fn for_trial(&self, is_whole: bool) -> Self {
        let (exact, whole) =
            (&self.precision.exact, self.settings.resolution.expect("the settings are whole"));
        let framed = if is_whole { exact.uncropped(whole.into()) } else { exact.clone() };
        Self {
            precision: Precision::of(ExactNumbers {
                radius: Radius::Chosen(exact.radius.in_every_format()),
                ..framed
            }),
            notes: Vec::new(),
            ..self.clone()
        }
    }

    pub(super) fn has_colours_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.settings, &other.settings);
        (ours.palette, &ours.colour_map, self.colour_scale)
            == (theirs.palette, &theirs.colour_map, other.colour_scale)
    }

    /// Rounds its numbers, once, to a format.
    pub fn round(&self, format: Format) -> Result<Scene> {
        let (exact, numbers, warning) =
            (&self.precision.exact, self.precision.round(format)?, self.precision.warning(format));
        Ok(Scene {
            exact: Arc::new(self.with_format(format)),
            format,
            numbers,
            width: exact.size[0],
            height: exact.size[1],
            offset: exact.offset,
            max_iter: exact.max_iter,
            inclusive: self.settings.inclusive == Some(true),
            warning,
        })
    }

    /// The scene with this format in its settings. A location's radius is clamped to the format's range, and keeps that
    /// value if the scene is later rounded to another format.
    fn with_format(&self, format: Format) -> Self {
        let (mut resolved, radius) = (self.clone(), self.precision.exact.radius.in_format(format));
        resolved.precision.exact.radius = Radius::Chosen(radius.clone());
        if let Radius::Preferred(preferred) = &self.precision.exact.radius
            && *preferred != radius
        {
            let preferred = preferred.brief();
            resolved.notes.push(format!(
                "the location's radius of {preferred} is out of range in {format}, so this takes {RADIUS} {radius}"
            ));
            resolved.precision = Precision::of(resolved.precision.exact);
        }
        resolved.settings = resolved.settings.format(format).exact_radius(radius);
        resolved
    }
}
