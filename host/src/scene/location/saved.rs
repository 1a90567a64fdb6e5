//! A scene as the text in a picture: TOML, with the settings' keys.

use std::fs::File;
use std::io::{BufReader, ErrorKind};
use std::path::Path;

use clap::ValueEnum;
use png::{DecodeOptions, Decoder, DecodingError};

use super::colours::TABLE;
use super::keys::Key;
use super::{Keys, Location, Wishes};
use crate::scene::palette::ColourMap;
use crate::{Crop, Decimal, Error, Result, Scene, SceneBuilder};

/// The keyword of the PNG's `tEXt` chunk.
pub(crate) const PNG_KEYWORD: &str = "mandelpipe";
const VERSION: u32 = 1;

/// The text for a picture of this scene, with so many samples along each side of a pixel.
pub(crate) fn saved_text(scene: &Scene, supersample: u32) -> String {
    fn name_of(choice: impl ValueEnum) -> Option<String> {
        Some(choice.to_possible_value()?.get_name().into())
    }
    let listed = |numbers: &[Decimal]| numbers.iter().map(Decimal::to_string).collect::<Vec<_>>().join(",");
    let (settings, map) = (scene.settings(), scene.settings().colour_map.as_ref());
    let values = [
        ("preset", settings.preset.and_then(name_of)),
        ("resolution", settings.resolution.map(|(width, height)| format!("{width}x{height}"))),
        ("view", settings.view.as_ref().map(|corners| listed(corners))),
        ("center", settings.center.as_ref().map(|point| listed(point))),
        ("span", settings.span.as_ref().map(Decimal::to_string)),
        ("flip", settings.flip.map(|flip| flip.to_string())),
        ("crop", settings.crop.map(|crop| crop.to_string())),
        ("julia", settings.julia.as_ref().map(|point| listed(point))),
        ("max-iter", settings.max_iter.map(|max_iter| max_iter.to_string())),
        ("radius", settings.radius.as_ref().map(Decimal::to_string)),
        ("inclusive", settings.inclusive.map(|inclusive| inclusive.to_string())),
        ("format", settings.format.map(|format| format.to_string())),
        ("palette", settings.palette.filter(|_| map.is_none()).and_then(name_of)),
        ("colours", map.map(|map| hex::encode(map.stops.as_flattened()))),
        ("colour-steps", map.map(|map| format!("{:?},{:?}", map.rate, map.shift))),
        ("supersample", (supersample > 1).then(|| supersample.to_string())),
    ];
    let lines = values.into_iter().filter_map(|(key, value)| Some(format!("{key} = \"{}\"\n", value?)));
    std::iter::once(format!("version = {VERSION}\n")).chain(lines).collect()
}

/// Ours comes before the pixels, and a program that copies it may put it after them.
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

fn wholes<const N: usize>(key: &Key, separator: char) -> Result<[u32; N]> {
    let parts: Option<Vec<u32>> = key.value.split(separator).map(|part| part.parse().ok()).collect();
    parts
        .and_then(|parts| parts.try_into().ok())
        .ok_or_else(|| key.refused(&format!("expected {N} whole numbers")))
}

fn choice<T: ValueEnum>(key: &Key) -> Result<T> {
    T::from_str(&key.value, true).map_err(|_| key.refused("this mandelpipe doesn't know that one"))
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
    fn read<T>(keys: &Keys, name: &str, value: impl Fn(&Key) -> Result<T>) -> Result<Option<T>> {
        keys.only(name)?.map(value).transpose()
    }
    let version = keys.required("version", "the scene in a picture")?;
    if wholes(version, ',')? != [VERSION] {
        return Err(version.refused(&format!("this mandelpipe reads version {VERSION}")));
    }
    let whole = |key: &Key| wholes(key, ',').map(|[number]| number);
    let settings = SceneBuilder {
        preset: read(keys, "preset", choice)?,
        resolution: read(keys, "resolution", |key| wholes::<2>(key, 'x').map(Into::into))?,
        view: read(keys, "view", |key| key.array(&[',']))?,
        center: read(keys, "center", |key| key.array(&[',']))?,
        span: read(keys, "span", Key::positive)?,
        flip: read(keys, "flip", Key::is_on)?,
        crop: read(keys, "crop", |key| {
            wholes(key, ',').map(|[x, y, width, height]| Crop { x, y, width, height })
        })?,
        julia: read(keys, "julia", |key| key.array(&[',']))?,
        max_iter: read(keys, "max-iter", whole)?,
        inclusive: read(keys, "inclusive", Key::is_on)?,
        format: read(keys, "format", |key| {
            key.value.parse().map_err(|cause| key.refused(&format!("{cause}")))
        })?,
        palette: read(keys, "palette", choice)?,
        colour_map: read(keys, "colours", |key| colour_map(keys, key))?,
        wishes: Wishes {
            radius: read(keys, "radius", Key::positive)?,
            supersample: read(keys, "supersample", whole)?,
            ..Wishes::default()
        },
        ..SceneBuilder::default()
    };
    Ok(Location { settings, iterations: None })
}
