//! Places in the plane, from the files of other programs and from our own pictures.

mod colours;
mod files;
mod fractint;
mod keys;
mod kfr;
mod saved;
mod tables;
mod xaos;

use std::path::Path;

pub(crate) use files::scene_with_files;
use keys::Keys;
pub(crate) use saved::{PNG_KEYWORD, saved_text, text_in_png};

use super::builder::LocationDefaults;
use super::view::{ViewExtent, center_and_size, midway};
use super::{Decimal, Ratio, SceneBuilder};
use crate::error::require;
use crate::setting::{CROP, ENTRY, LOCATION, MAX_ITER, RESOLUTION};
use crate::system::files::read_foreign;
use crate::{Error, Job, Result};

/// A place in the plane, as a file has it. [`SceneBuilder::located`] makes a scene of it.
///
/// ```
/// use mandelpipe::{Location, Scene};
///
/// let file = tempfile::Builder::new().suffix(".kfr").tempfile()?;
/// std::fs::write(&file, "Re: 0\r\nIm: 1\r\nZoom: 1.00e030\r\nIterations: 500\r\n")?;
/// let scene = Scene::builder().resolution((64, 64)).located(&Location::load(&file, None)?).build()?;
/// assert_eq!((scene.format().to_string(), scene.max_iter()), ("q4.112".into(), 500));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Location {
    settings: SceneBuilder,
    /// The file's iteration limit, which may be more than a scene can have.
    iterations: Option<Decimal>,
}

/// The view and the iteration settings in another program's file.
struct ImportedLocation {
    center: [Decimal; 2],
    extent: ViewExtent,
    /// Whether +i points down.
    is_flipped: bool,
    julia: Option<[Decimal; 2]>,
    iterations: Decimal,
    radius: Option<Decimal>,
    /// Notes on what the file asks for that mandelpipe doesn't do.
    notes: Vec<String>,
}

impl ImportedLocation {
    fn in_file(self, name: &str) -> Location {
        let Self { center, extent, is_flipped, julia, iterations, radius, notes } = self;
        let settings =
            SceneBuilder::default().exact_center(center).flip(is_flipped.then_some(true)).exact_julia(julia);
        let from_location = LocationDefaults {
            file: name.into(),
            extent: Some(extent),
            radius,
            notes,
            ..LocationDefaults::default()
        };
        Location { settings: SceneBuilder { from_location, ..settings }, iterations: Some(iterations) }
    }
}

impl Location {
    /// Reads a file of the kind that its name ends in: `.kfr` (Kalles Fraktaler), `.f3.toml` (Fraktaler 3),
    /// `.toml` (rust-fractal), `.xpf` (XaoS), `.par` (Fractint), or a `.png` that mandelpipe saved.
    ///
    /// `entry` is the name or the number of one entry of a `.par`. If it has several and none is chosen, the
    /// error lists them. Another formula, power or rotation is an error too.
    pub fn load(path: impl AsRef<Path>, entry: Option<&str>) -> Result<Self> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        let ending = ending(path);
        require!(
            ["kfr", "toml", "xpf", "par", "png"].contains(&&*ending),
            LOCATION,
            "{name}: the name must end in .kfr, .f3.toml, .toml, .xpf, .par or .png"
        );
        if let Some(entry) = entry {
            require!(
                ending == "par",
                ENTRY,
                "{entry}: only a .par file has entries, and {name} is one location"
            );
        }
        let text = match &*ending {
            "png" => text_in_png(path)?.ok_or_else(|| {
                Error::input(format!(
                    "{name}: this picture has no scene in it; only those that mandelpipe saves do"
                ))
            })?,
            _ => read_foreign(path)?,
        };
        Self::parse(&name, &ending, &text, entry)
    }

    fn parse(name: &str, ending: &str, text: &str, entry: Option<&str>) -> Result<Self> {
        let location = match ending {
            "kfr" => kfr::location(&kfr::keys(name, text)),
            "toml" => tables::location(&tables::keys(name, text)?),
            "xpf" => xaos::location(name, text),
            "par" => fractint::location(name, text, entry),
            _ => return saved::location(&tables::keys(name, text)?),
        };
        Ok(location?.in_file(name))
    }
}

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The note on a key that stretches the view.
fn stretch_note(key: impl std::fmt::Display) -> String {
    format!("{key}: pixels are square here, so the view is not stretched")
}

/// The note on a key that asks for another escape test.
fn escape_test_note(key: impl std::fmt::Display) -> String {
    format!("{key}: the escape test here is always on re² + im²")
}

impl ViewExtent {
    /// An extent whose height is `height` divided by the magnification.
    fn zoomed(height: u32, magnification: &Decimal) -> Self {
        Self { width: 0.into(), height: &Ratio::from(height) / &magnification.ratio() }
    }
}

impl SceneBuilder {
    /// Takes from a location whatever is not set yet, and makes [`SceneBuilder::auto_format`] the default.
    ///
    /// A centre or a span that is set replaces only its own half of the location's view. A picture keeps the format
    /// that it was saved in, unless its view or its resolution is replaced.
    pub fn located(self, location: &Location) -> Self {
        let (mut file, is_centred) =
            (location.settings.clone(), self.center.is_some() || self.span.is_some());
        if let Some(corners) = file.view.take_if(|_| is_centred) {
            let (center, [span, _]) = center_and_size(&corners);
            (file.center, file.span) = (Some(center), Some(span));
            file.flip = (&corners[1].ratio() - &corners[3].ratio()).is_negative().then_some(true);
        }
        if self.view.is_some() {
            (file.center, file.span, file.flip, file.from_location.extent) = Default::default();
        }
        let is_resized = self.resolution.is_some() && self.resolution != file.resolution;
        if let Some(crop) = file.crop.take_if(|_| is_resized).filter(|_| self.crop.is_none()) {
            file.from_location.notes.push(format!(
                "the picture's {CROP} {crop} is for another {RESOLUTION}, so this takes the whole frame"
            ));
        }
        if is_resized || is_centred || self.view.is_some() || self.auto_format == Some(true) {
            file.format = None;
        }
        if self.auto_max_iter == Some(true) {
            file.max_iter = None;
        } else if let Some(iterations) = location.iterations.as_ref().filter(|_| self.max_iter.is_none()) {
            let most = Job::MAX_ITER;
            file.max_iter = Some(iterations.nearest().min(most.into()) as u32);
            if iterations.nearest() > most.into() {
                let iterations = iterations.brief();
                file.from_location.notes.push(format!(
                    "the location has {iterations} iterations, so this takes the most: {MAX_ITER} {most}"
                ));
            }
        }
        file.from_location.has_saved_format = self.format.is_none() && file.format.is_some();
        if self.palette.is_some() {
            file.colour_map = None;
        }
        let from_location = std::mem::take(&mut file.from_location);
        let scene = Self { from_location, ..self.or(file) };
        Self { auto_format: scene.auto_format.or(scene.format.is_none().then_some(true)), ..scene }
    }

    /// Whether the format is that of a picture which was given as the location.
    pub(crate) fn has_saved_format(&self) -> bool {
        self.from_location.has_saved_format
    }
}

#[cfg(test)]
mod tests;
