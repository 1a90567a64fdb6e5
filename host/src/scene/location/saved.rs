//! A scene as the text in a picture: TOML, with the settings' keys.

use std::fs::File;
use std::io::{BufReader, ErrorKind};
use std::path::Path;

use png::{DecodeOptions, Decoder, DecodingError};

use super::colours::TABLE;
use super::keys::Key;
use super::{Keys, Location};
use crate::scene::palette::ColourMap;
use crate::schema::{Settings, Values};
use crate::setting::{PALETTE, SUPERSAMPLE};
use crate::{Error, Result, Scene, SceneBuilder};

/// The keyword of the PNG's `tEXt` chunk.
pub(crate) const PNG_KEYWORD: &str = "mandelpipe";
const VERSION: u32 = 1;

/// The text to save in a picture of this scene, which has `supersample` samples along each side of a pixel.
pub(crate) fn saved_text(scene: &Scene, supersample: u32) -> String {
    let (settings, map) = (scene.settings(), scene.settings().colour_map.as_ref());
    let values = settings.values().filtered(|setting| setting != PALETTE || map.is_none());
    let own = [
        ("colours", map.map(|map| hex::encode(map.stops.as_flattened()))),
        ("colour-steps", map.map(|map| format!("{:?},{:?}", map.rate, map.shift))),
        (SUPERSAMPLE.key(), (supersample > 1).then(|| supersample.to_string())),
    ];
    let all = values.iter().map(|(setting, text)| (setting.key(), Some(text))).chain(own);
    let lines = all.filter_map(|(key, text)| Some(format!("{key} = \"{}\"\n", text?)));
    std::iter::once(format!("version = {VERSION}\n")).chain(lines).collect()
}

/// Reads our text chunk. We write it before the pixels, but a program that copies the file may move it after them.
pub(crate) fn text_in_png(path: &Path) -> Result<Option<String>> {
    let file = File::open(path).map_err(|cause| Error::file("read", path, cause))?;
    let unreadable = |cause: DecodingError| {
        let why = match cause {
            DecodingError::IoError(cause) if cause.kind() != ErrorKind::UnexpectedEof => {
                return Error::file("read", path, cause);
            }
            DecodingError::IoError(_) => "this PNG is damaged: it ends too soon",
            _ => "this PNG is damaged, or it is not a PNG at all",
        };
        Error::input(format!("{}: {why}", path.display()))
    };
    // By default the decoder drops a damaged text chunk, and the picture would seem to have no scene.
    let mut options = DecodeOptions::default();
    options.set_skip_ancillary_crc_failures(false);
    let mut reader =
        Decoder::new_with_options(BufReader::new(file), options).read_info().map_err(unreadable)?;
    reader.finish().map_err(unreadable)?;
    let ours = reader.info().uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == PNG_KEYWORD);
    Ok(ours.map(|chunk| chunk.text.clone()))
}

fn whole(key: &Key) -> Result<u32> {
    key.value.parse().map_err(|_| key.refused("expected a whole number"))
}

fn colour_map(keys: &Keys, key: &Key) -> Result<ColourMap> {
    let levels = hex::decode(&key.value).unwrap_or_default();
    let ((stops, rest), steps) =
        (levels.as_chunks(), keys.required("colour-steps", "a picture with `colours`")?);
    let [rate, shift] = steps.array(&[','])?.map(|number| number.nearest());
    match (1..=TABLE).contains(&stops.len()) && rest.is_empty() && (rate + shift).is_finite() {
        true => Ok(ColourMap { file: keys.file.to_string(), stops: stops.into(), rate, shift }),
        false => Err(key.refused("these are not colours as mandelpipe saves them")),
    }
}

pub(super) fn location(keys: &Keys) -> Result<Location> {
    let version = keys.required("version", "the scene in a picture")?;
    if whole(version)? != VERSION {
        return Err(version.refused(&format!("this mandelpipe reads version {VERSION}")));
    }
    let mut values = Values::default();
    for spec in SceneBuilder::table().specs() {
        if let Some(key) = keys.only(spec.setting.key())? {
            spec.check(key.value.as_ref()).map_err(|expected| key.refused(&expected))?;
            values.push(&spec, &key.value, None);
        }
    }
    let mut settings = SceneBuilder::from_values(&values)?;
    settings.colour_map = keys.only("colours")?.map(|key| colour_map(keys, key)).transpose()?;
    settings.from_location.radius = settings.radius.take();
    settings.from_location.supersample = keys.only(SUPERSAMPLE.key())?.map(whole).transpose()?;
    Ok(Location { settings, iterations: None })
}
