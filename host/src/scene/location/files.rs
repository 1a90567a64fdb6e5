//! The settings of a scene that name files.

use std::path::PathBuf;

use super::Location;
use crate::error::require;
use crate::schema::syntax::{input, text};
use crate::schema::{Field, Kind, Settings, Syntax, Table, Values};
use crate::setting::{ENTRY, LOCATION, PALETTE};
use crate::{ColourMap, Palette, Result, SceneBuilder};

enum PaletteSource {
    Named(Palette),
    File(PathBuf),
}

/// A scene's settings as a command has them: with a location, and with a palette that may be a file.
pub(crate) fn scene_with_files() -> Table<SceneBuilder> {
    // `locate` reads these two last. They are never printed, since a scene's values have the file's contents instead.
    let location = Field::new(LOCATION, input("FILE"), |_| None, |_, _| Ok(())).help(
        "A place from a .kfr, .f3.toml, .toml, .xpf or .par file, or from a .png of ours; other flags override it",
    );
    let entry = Field::new(ENTRY, text("NAME|NUMBER"), |_| None, |_, _| Ok(()))
        .overridden_by(&[LOCATION])
        .help("The name or number of one entry of a .par file; without it they are listed");
    SceneBuilder::table().with(palette()).with(location).with(entry).under("Scene").finally(locate)
}

fn locate(scene: &mut SceneBuilder, values: &Values) -> Result<()> {
    let (file, entry) = (values.get(LOCATION, &input("")), values.get(ENTRY, &text("")));
    require!(entry.is_none() || file.is_some(), ENTRY, "needs {LOCATION}");
    if let Some(file) = file {
        *scene = std::mem::take(scene).located(&Location::load(file, entry.as_deref())?);
    }
    Ok(())
}

fn palette() -> Field<SceneBuilder> {
    // A file's name has an ending, and no palette's has.
    let parse = |text: &str| match (text.parse(), PathBuf::from(text)) {
        (Ok(palette), _) => Ok(PaletteSource::Named(palette)),
        (Err(_), file) if file.extension().is_some() => Ok(PaletteSource::File(file)),
        (Err(expected), _) => Err(expected.to_string().replace("one of", "a .map or .kfr file, or one of")),
    };
    let print = |source: &PaletteSource| match source {
        PaletteSource::Named(palette) => palette.to_string(),
        PaletteSource::File(file) => file.display().to_string(),
    };
    let get = |scene: &SceneBuilder| {
        let file = scene.colour_map.as_ref().map(|map| PaletteSource::File(map.file.clone().into()));
        file.or(scene.palette.map(PaletteSource::Named))
    };
    let set = |scene: &mut SceneBuilder, source| {
        match source {
            PaletteSource::Named(palette) => scene.palette = Some(palette),
            PaletteSource::File(file) => scene.colour_map = Some(ColourMap::load(file)?),
        }
        Ok(())
    };
    Field::new(PALETTE, Syntax::new("NAME|FILE", parse, print).of_kind(Kind::Input), get, set).help(
        "The colours of pictures: default, gray, blue, stripes, ultra, or a .map, .kfr, .kfp or .png file",
    )
}
