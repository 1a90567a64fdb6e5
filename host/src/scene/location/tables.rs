//! The locations that are TOML: Fraktaler 3's and rust-fractal's.

use mandelpipe_constraints::text::{hidden_cause, line_at, line_of};
use toml::de::{DeTable, DeValue};

use super::keys::Key;
use super::{ImportedLocation, Keys, ViewExtent, stretch_note};
use crate::text::excerpt;
use crate::{Error, Result};

/// The two ways in which Fraktaler 3 spells z² + c.
const SQUARINGS: [&[&str]; 2] = [&["sqr", "add"], &["store", "mul", "add"]];
const PLAIN_FRAKTALER: [(&str, f64); 5] = [
    ("formula.power", 2.0),
    ("formula.abs_x", 0.0),
    ("formula.abs_y", 0.0),
    ("formula.neg_x", 0.0),
    ("formula.neg_y", 0.0),
];

/// Flattens the TOML, so that a key has its tables' names before it, with dots. Numbers keep all their digits.
pub(super) fn keys(file: &str, text: &str) -> Result<Keys> {
    let table = DeTable::parse(text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        let (number, line) = (line_at(text, at), line_of(text, at));
        Error::input(format!(
            "{file}:{number}: {}: {}{}",
            error.message(),
            excerpt(line.trim()),
            hidden_cause(line)
        ))
    })?;
    let line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
    let (mut keys, mut open) = (Keys::new(file), vec![(String::new(), table.get_ref())]);
    while let Some((prefix, table)) = open.pop() {
        for (name, value) in table {
            // Names are truncated, since long nested ones would take quadratic memory. No key that we read is that
            // long.
            let name = format!("{}{}", excerpt(&prefix), excerpt(name.get_ref()));
            let line = 1 + line_ends.partition_point(|&end| end < value.span().start);
            match value.get_ref() {
                DeValue::Table(inner) => open.push((name + ".", inner)),
                DeValue::Array(items) => {
                    open.extend(
                        items
                            .iter()
                            .filter_map(|item| Some((format!("{name}."), item.get_ref().as_table()?))),
                    );
                }
                DeValue::String(string) => keys.push(&name, string, line),
                _ => keys.push(&name, &text[value.span()].replace('_', ""), line),
            }
        }
    }
    Ok(keys)
}

/// Tells the two programs' files apart by any of several keys, since Fraktaler 3 leaves out those at their defaults.
pub(super) fn location(keys: &Keys) -> Result<ImportedLocation> {
    let own = [
        "program",
        "location.real",
        "location.imag",
        "location.zoom",
        "bailout.iterations",
        "formula.opcodes",
    ];
    if own.into_iter().chain(PLAIN_FRAKTALER.map(|(name, _)| name)).any(|name| keys.last(name).is_some()) {
        fraktaler(keys)
    } else {
        rust_fractal(keys)
    }
}

fn fraktaler(keys: &Keys) -> Result<ImportedLocation> {
    keys.require_plain(&PLAIN_FRAKTALER)?;
    let squares = |key: &&Key| {
        SQUARINGS.iter().any(|words| key.value.to_lowercase().split_whitespace().eq(words.iter().copied()))
    };
    if let Some(key) = keys.every("formula.opcodes").find(|key| !squares(key)) {
        return Err(key.other_formula());
    }
    keys.require_upright("transform.rotate")?;
    if let Some(key) = keys.only("transform.exponential_map")?.filter(|key| key.is_on() != Ok(false)) {
        return Err(key.refused("mandelpipe draws only flat views"));
    }
    let stretch = keys.only("transform.stretch_amount")?.filter(|key| key.is_on() != Ok(false));
    Ok(ImportedLocation {
        center: [
            keys.number_or("location.real", Key::number, 0.0)?,
            keys.number_or("location.imag", Key::number, 0.0)?,
        ],
        extent: ViewExtent::zoomed(4, &keys.number_or("location.zoom", Key::positive, 1.0)?),
        is_flipped: keys.is_on("transform.reflect")? != keys.is_on("transform.vertical_flip")?,
        julia: None,
        iterations: keys.number_or("bailout.iterations", Key::count, 1024.0)?,
        radius: Some(keys.number_or("bailout.escape_radius", Key::positive, 625.0)?),
        notes: stretch.into_iter().map(stretch_note).collect(),
    })
}

fn rust_fractal(keys: &Keys) -> Result<ImportedLocation> {
    const KIND: &str = "a location of rust-fractal";
    keys.require_plain(&[("fractal_power", 2.0)])?;
    if let Some(key) = keys.every("fractal_type").find(|key| !key.value.eq_ignore_ascii_case("mandelbrot")) {
        return Err(key.other_formula());
    }
    keys.require_upright("rotate")?;
    let real = keys.only("real")?.ok_or_else(|| {
        Error::input(format!(
            "{}: there is no `real`, as rust-fractal writes, and no `location.real`, as Fraktaler 3 does",
            keys.file
        ))
    })?;
    Ok(ImportedLocation {
        center: [real.number()?, keys.required("imag", KIND)?.number()?],
        extent: ViewExtent::zoomed(4, &keys.required("zoom", KIND)?.positive()?),
        is_flipped: true,
        julia: None,
        iterations: keys.number_or("iterations", Key::count, 1000.0)?,
        radius: None,
        notes: Vec::new(),
    })
}
