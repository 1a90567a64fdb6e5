//! A scene whose settings have been checked, and which can be rounded to any format.

use std::sync::Arc;

use super::exact::{Exact, Radius};
use super::fineness::Fineness;
use super::{Making, Scene, SceneBuilder};
use crate::setting::RADIUS;
use crate::{Format, Result};

pub(crate) struct ExactScene {
    pub(super) fineness: Fineness,
    /// With nothing left to a default but the radius, which may depend on the format.
    pub(super) settings: SceneBuilder,
    pub(super) colour_scale: f32,
    /// On what was chosen for it.
    pub notes: Vec<String>,
}

impl ExactScene {
    /// The format that was given, or else the preset's or `f32`.
    pub fn format(&self) -> Format {
        self.settings.format.expect("the settings are whole")
    }

    /// Its width and height, which are its crop's if it has one.
    pub fn size(&self) -> (u32, u32) {
        self.fineness.exact.size.into()
    }

    /// Whether the format holds the scene, and has a few bits below the distance between two pixels.
    pub fn is_resolved_by(&self, format: Format) -> bool {
        self.fineness.is_resolved_by(format)
    }

    /// The whole bits that the format has below the distance between two pixels.
    pub fn spare_bits(&self, format: Format) -> f64 {
        self.fineness.room(format).floor()
    }

    /// Why no format can draw the scene, if none can.
    pub fn require_a_format(&self) -> Result<()> {
        self.fineness.require_a_format()
    }

    /// The scene in which `auto` tries pixels. It has a radius that every format holds, so that they can be compared.
    /// With `is_whole` it is the frame that this may be a crop of.
    pub fn for_trial(&self, is_whole: bool) -> Self {
        let (exact, whole) =
            (&self.fineness.exact, self.settings.resolution.expect("the settings are whole"));
        let framed = if is_whole { exact.uncropped(whole.into()) } else { exact.clone() };
        Self {
            fineness: Fineness::of(Exact {
                radius: Radius::Chosen(exact.radius.in_every_format()),
                ..framed
            }),
            settings: self.settings.clone(),
            colour_scale: self.colour_scale,
            notes: Vec::new(),
        }
    }

    /// Rounds its numbers, once, to a format.
    pub fn round(&self, format: Format) -> Result<Scene> {
        let (exact, mut notes) = (&self.fineness.exact, self.notes.clone());
        let radius = exact.radius.in_format(format);
        if let Radius::Wished(wished) = &exact.radius
            && *wished != radius
        {
            let wished = wished.brief();
            notes.push(format!(
                "the location's radius of {wished} is out of range in {format}, so this takes {RADIUS} {radius}"
            ));
        }
        let settings = self.settings.clone().format(format).exact_radius(radius);
        Ok(Scene {
            width: exact.size[0],
            height: exact.size[1],
            offset: exact.offset,
            max_iter: exact.max_iter,
            inclusive: settings.inclusive == Some(true),
            numbers: self.fineness.round(format)?,
            format,
            palette: settings.palette.unwrap_or_default(),
            colour_map: settings.colour_map.clone().map(Arc::new),
            colour_scale: self.colour_scale,
            warning: self.fineness.warning(format),
            making: Arc::new(Making { settings, notes, is_inside_set: false }),
        })
    }
}
