//! The view in a request's address. The keys are the flags' names, and the numbers keep every digit that they came with.

use std::ops::Range;

use super::backends::is_offered;
use crate::error::require;
use crate::schema::syntax::some_choices;
use crate::schema::{Settings, Values, field, group, parse, settings};
use crate::setting::{
    BACKEND, CROP, FLIP, FORMAT, MAX_ITER, OUTPUT, PALETTE, PRESET, RADIUS, RESOLUTION, SKIP, UNITS, UNROLL,
    VIEW,
};
use crate::setup::backend::BackendKind;
use crate::setup::design::DesignSettings;
use crate::{ColourMap, Error, Result, Scene, SceneBuilder, Setting};

/// These hold a 5K screen, and bound the memory that a request can take.
pub(super) const LONGEST_SIDE: u32 = 8192;
pub(super) const MAX_PIXELS: u64 = 1 << 24;
/// The design's parameters that a page can change.
pub(super) const DESIGN_CONTROLS: [Setting; 3] = [UNITS, UNROLL, SKIP];
/// The key of a strip of the frame, which is its first row and its height.
const ROWS: &str = "rows";

settings! {
    /// What an address may set. None of it names a file.
    struct AddressSettings {
        // The page's view always has a centre and a span, with +i upwards.
        #[setting(group().without(&[PRESET, VIEW, FLIP, CROP]))]
        scene: SceneBuilder,
        #[setting(field(BACKEND, some_choices("", is_offered)))]
        backend: BackendKind,
        #[setting(group().only(&DESIGN_CONTROLS))]
        design: DesignSettings,
    }
}

/// A request's view, checked.
pub(super) struct ViewQuery {
    values: Values,
    pub scene: Scene,
    /// Changes to the command's design.
    pub design: DesignSettings,
    pub backend: BackendKind,
    pub rows: Option<Range<u32>>,
    pub is_format_auto: bool,
}

impl ViewQuery {
    /// The keys that a view's address may have.
    pub fn keys() -> Vec<&'static str> {
        AddressSettings::table().specs().iter().map(|spec| spec.setting.key()).collect()
    }

    /// An address names a file only as the palette that the command has read, which is `colour_map`.
    pub fn parse(
        address: &str,
        colour_map: Option<&ColourMap>,
        build: impl FnOnce(&SceneBuilder) -> Result<Scene>,
    ) -> Result<Self> {
        let fault = |cause: String| Error::input(format!("the address has a fault: {cause}"));
        let pairs: Vec<(String, String)> =
            serde_urlencoded::from_str(address).map_err(|cause| fault(cause.to_string()))?;
        let (specs, mut values, mut strip) = (AddressSettings::table().specs(), Values::default(), None);
        for (key, text) in pairs {
            match specs.iter().find(|spec| spec.setting.key() == key) {
                Some(spec) if !values.has(spec.setting) => values.push(spec, text, None),
                Some(_) => return Err(fault(format!("duplicate field `{key}`"))),
                None if key == ROWS => strip = Some(text),
                None => return Err(fault(format!("unknown field `{key}`"))),
            }
        }
        let query = Self::new(values, colour_map, build)?;
        Ok(Self { rows: strip.map(|text| rows(&text, query.scene.height())).transpose()?, ..query })
    }

    pub fn new(
        values: Values,
        colour_map: Option<&ColourMap>,
        build: impl FnOnce(&SceneBuilder) -> Result<Scene>,
    ) -> Result<Self> {
        let colour_map = colour_map.filter(|map| values.texts(PALETTE).any(|name| *name == *map.file));
        let without_file = values.clone().filtered(|setting| setting != PALETTE || colour_map.is_none());
        let AddressSettings { scene, backend, design } = AddressSettings::from_values(&without_file)?;
        if let Some((width, height)) = scene.resolution {
            require!(
                width.max(height) <= LONGEST_SIDE && u64::from(width) * u64::from(height) <= MAX_PIXELS,
                RESOLUTION,
                "{width}x{height}: the page draws at most {LONGEST_SIDE} pixels a side and {MAX_PIXELS} in all; \
                 `render` draws more"
            );
        }
        let (is_format_auto, scene) =
            (scene.auto_format == Some(true), scene.colour_map(colour_map.cloned()));
        let scene = build(&if is_format_auto { scene.with_radius_clamped() } else { scene })?;
        Ok(Self { values, scene, design, backend, rows: None, is_format_auto })
    }

    /// The view's settings with `auto`'s choices filled in, so that no later request chooses again.
    pub fn chosen(&self) -> Values {
        let (scene, values) = (&self.scene, self.values.clone());
        let radius = scene.settings().radius.as_ref().filter(|_| values.has(RADIUS));
        values.with(FORMAT, Some(scene.format())).with(MAX_ITER, Some(scene.max_iter())).with(RADIUS, radius)
    }

    /// The command that saves the same pixels. It uses the CPU in place of a board, since the server holds the port.
    pub fn render_command(&self) -> String {
        let backend = Some(self.backend).filter(|&kind| kind.is_local() && kind != BackendKind::Cpu);
        let values = self.chosen().without(&DESIGN_CONTROLS).without(&[BACKEND]);
        values.with(BACKEND, backend).with(OUTPUT, Some("mandelpipe.png")).command("render")
    }
}

fn rows(text: &str, height: u32) -> Result<Range<u32>> {
    match parse::list(text, &[','], parse::whole::<u32>) {
        Some([top, count]) if count > 0 && top.saturating_add(count) <= height => Ok(top..top + count),
        _ => Err(Error::input(format!(
            "{ROWS} {text}: must be a first row and a count of rows, within the frame's {height}"
        ))),
    }
}
