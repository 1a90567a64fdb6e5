//! Palettes from files.

use std::path::Path;

use super::keys::Key;
use super::{Keys, Location, ending, kfr};
use crate::error::require;
use crate::scene::palette::ColourMap;
use crate::setting::PALETTE;
use crate::system::files::read_foreign;
use crate::text::excerpt;
use crate::{Error, Result};

/// Kalles Fraktaler spreads its colours over a table of so many entries, and has no more colours than that.
pub(super) const TABLE: usize = 1024;

impl ColourMap {
    /// Reads a Fractint `.map`, the colours of a Kalles Fraktaler `.kfr` or `.kfp`, or those that a `.png` of ours took from
    /// one of these.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        match &*ending(path) {
            "map" => from_map(&name, &read_foreign(path)?),
            "kfr" | "kfp" => from_kfr(&kfr::keys(&name, &read_foreign(path)?)),
            "png" => (Location::load(path, None)?.settings.colour_map).ok_or_else(|| {
                Error::about(PALETTE, format!("{name}: this picture's palette did not come from a file"))
            }),
            _ => Err(Error::about(PALETTE, format!("{name}: the name must end in .map, .kfr, .kfp or .png"))),
        }
    }
}

/// A line has red, green and blue, and then perhaps a remark. As in Fractint, dwell 1 takes the second line, and the
/// first is left out of the cycle.
pub(super) fn from_map(file: &str, text: &str) -> Result<ColourMap> {
    let mut colours = Vec::new();
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if line.is_empty() || line.starts_with([';', '#']) {
            continue;
        }
        let words = line
            .split(|letter: char| letter.is_whitespace() || [',', ';'].contains(&letter))
            .filter(|word| !word.is_empty());
        let levels: Vec<u8> = words.take(3).map_while(|word| word.parse().ok()).collect();
        let wrong = |_| {
            Error::input(format!(
                "{file}:{number}: expected red, green and blue from 0 to 255: {}",
                excerpt(line)
            ))
        };
        colours.push(levels.try_into().map_err(wrong)?);
        require!(colours.len() <= TABLE, "{file}: a palette may have {TABLE} colours at most");
    }
    require!(!colours.is_empty(), "{file}: there are no colours in it");
    let stops = colours.split_off(usize::from(colours.len() > 2));
    Ok(ColourMap { file: file.into(), rate: 1.0, shift: (stops.len() - 1) as f64, stops })
}

/// `Colors` has each colour as blue, green and red. A dwell is `IterDiv` times an entry of the table.
pub(super) fn from_kfr(keys: &Keys) -> Result<ColourMap> {
    let key = keys.required("Colors", "a Kalles Fraktaler palette")?;
    let levels: Option<Vec<u8>> =
        key.value.trim_end_matches(',').split(',').map(|level| level.trim().parse().ok()).collect();
    let levels = levels.filter(|levels| levels.len() % 3 == 0 && levels.len() <= 3 * TABLE);
    let levels = levels.ok_or_else(|| {
        key.refused(&format!("expected up to {TABLE} colours, each three numbers from 0 to 255"))
    })?;
    let stops: Vec<_> = levels.chunks(3).map(|colour| [colour[2], colour[1], colour[0]]).collect();
    let per_entry = stops.len() as f64 / TABLE as f64;
    let divisor =
        keys.only("IterDiv")?.map(Key::positive).transpose()?.map_or(1.0, |divisor| divisor.nearest());
    let offset = keys.only("ColorOffset")?.map_or(Ok(0.0), Key::as_f64)?;
    let (rate, shift) = (per_entry / divisor, per_entry * offset);
    require!(rate.is_finite() && shift.is_finite(), "{}: IterDiv or ColorOffset is out of range", keys.file);
    Ok(ColourMap { file: keys.file.to_string(), stops, rate, shift })
}
