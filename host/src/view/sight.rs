//! A request's view, checked.

use std::fmt::Display;
use std::ops::Range;
use std::str::FromStr;

use clap::ValueEnum;

use super::engines::Engine;
use super::query::{AUTO, Query, name_of};
use crate::error::require;
use crate::setting::{
    BACKEND, CENTER, FORMAT, JULIA, MAX_ITER, RADIUS, RESOLUTION, SKIP, SPAN, UNITS, UNROLL,
};
use crate::{ColourMap, Decimal, DecimalError, Error, Palette, Result, Scene, SceneBuilder, Skip};

/// These hold a 5K screen, and bound the memory that a request can take.
pub(super) const LONGEST_SIDE: u32 = 8192;
pub(super) const MOST_PIXELS: u64 = 1 << 24;

pub(crate) struct Sight {
    pub scene: Scene,
    pub(super) engine: Engine,
    pub(super) rows: Option<Range<u32>>,
    /// Changes to the command's design.
    pub units: Option<u32>,
    pub unroll: Option<u32>,
    pub skip: Option<Skip>,
}

impl Sight {
    /// A query names a file only as the palette that the command has read, which is `colour_map`.
    pub(super) fn of(
        query: &Query,
        colour_map: Option<&ColourMap>,
        build: impl FnOnce(&SceneBuilder) -> Result<Scene>,
    ) -> Result<Self> {
        let resolution = value(RESOLUTION, &query.resolution, |text| pair(text, 'x', whole))?;
        if let Some([width, height]) = resolution {
            require!(
                width.max(height) <= LONGEST_SIDE && u64::from(width) * u64::from(height) <= MOST_PIXELS,
                RESOLUTION,
                "{width}x{height}: the page draws at most {LONGEST_SIDE} pixels a side and \
                 {MOST_PIXELS} in all; `render` draws more"
            );
        }
        let colour_map = colour_map.filter(|map| query.palette.as_ref() == Some(&map.file));
        let [format, max_iter] =
            [&query.format, &query.max_iter].map(|text| text.clone().filter(|text| text != AUTO));
        let is_auto = format != query.format;
        let settings = Scene::builder()
            .resolution(resolution.map(<(u32, u32)>::from))
            .exact_center(value(CENTER, &query.center, |text| pair(text, ',', real))?)
            .exact_span(value(SPAN, &query.span, real)?)
            .exact_julia(value(JULIA, &query.julia, |text| pair(text, ',', real))?)
            .max_iter(value(MAX_ITER, &max_iter, whole)?)
            .auto_max_iter(max_iter != query.max_iter)
            .exact_radius(value(RADIUS, &query.radius, real)?)
            .inclusive(value("inclusive", &query.inclusive, parsed)?)
            .format(value(FORMAT, &format, parsed)?)
            .auto_format(is_auto)
            .colour_map(colour_map.cloned())
            .palette(value(
                "palette",
                &query.palette.clone().filter(|_| colour_map.is_none()),
                choice::<Palette>,
            )?);
        let scene = build(&if is_auto { settings.with_pliant_radius() } else { settings })?;
        let strip = |text: &str| match pair(text, ',', whole)? {
            [top, count] if count > 0 && top.saturating_add(count) <= scene.height() => Ok(top..top + count),
            _ => {
                Err(format!("must be a first row and a count of rows, within the frame's {}", scene.height()))
            }
        };
        Ok(Self {
            engine: value(BACKEND, &query.backend, choice)?.unwrap_or_default(),
            rows: value("rows", &query.rows, strip)?,
            units: value(UNITS, &query.units, whole)?,
            unroll: value(UNROLL, &query.unroll, whole)?,
            skip: value(SKIP, &query.skip, parsed)?,
            scene,
        })
    }
}

/// A value, or what was expected.
type Read<T> = std::result::Result<T, String>;

fn value<T>(key: impl Display, text: &Option<String>, read: impl Fn(&str) -> Read<T>) -> Result<Option<T>> {
    let read = |text: &str| read(text).map_err(|expected| Error::input(format!("{key} {text}: {expected}")));
    text.as_deref().map(read).transpose()
}

fn parsed<T: FromStr<Err: Display>>(text: &str) -> Read<T> {
    text.parse().map_err(|cause: T::Err| cause.to_string())
}

fn whole(text: &str) -> Read<u32> {
    text.parse().map_err(|_| "expected a whole number".into())
}

fn real(text: &str) -> Read<Decimal> {
    Some(parsed(text)?).filter(Decimal::is_finite).ok_or_else(|| DecimalError::Malformed.to_string())
}

fn pair<T>(text: &str, separator: char, part: fn(&str) -> Read<T>) -> Read<[T; 2]> {
    let parts = text.split_once(separator);
    let (first, second) =
        parts.ok_or_else(|| format!("expected two numbers with `{separator}` between them"))?;
    Ok([part(first)?, part(second)?])
}

fn choice<T: ValueEnum>(text: &str) -> Read<T> {
    let names = || T::value_variants().iter().map(name_of).collect::<Vec<_>>().join(", ");
    T::from_str(text, false).map_err(|_| format!("expected one of: {}", names()))
}
