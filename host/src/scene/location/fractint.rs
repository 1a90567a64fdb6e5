//! Fractint's parameter files: entries of `name { key=value … }`.

use super::keys::{Key, short_reason};
use super::{Decimal, ImportedLocation, Keys, ViewExtent, escape_test_note, midway, stretch_note};
use crate::error::require;
use crate::setting::ENTRY;
use crate::text::excerpt;
use crate::{Error, Result};

/// What Fractint takes for an entry that doesn't say.
const ITERATIONS: f64 = 150.0;
const CONSTANT: [f64; 2] = [0.3, 0.6];
/// The most entries that a message lists.
const LISTED: usize = 200;
/// A stretch this close to 1 is only Fractint's rounding of its pixels' shape.
const NO_STRETCH: f64 = 0.005;

struct ParEntry {
    name: String,
    keys: Keys,
}

/// Each line with its number, without its comment, and joined to those that continue it.
fn joined_lines(text: &str) -> Vec<(usize, String)> {
    let (mut lines, mut goes_on) = (Vec::<(usize, String)>::new(), false);
    for (number, line) in (1..).zip(text.lines()) {
        let code = line.split(';').next().unwrap_or_default().trim();
        let start = code.strip_suffix('\\');
        match lines.last_mut().filter(|_| goes_on) {
            Some((_, before)) => before.push_str(start.unwrap_or(code)),
            None => lines.push((number, start.unwrap_or(code).into())),
        }
        goes_on = start.is_some();
    }
    lines
}

/// Parses the entries that are locations. It skips comments in braces, and formulas and the like, whose names have a
/// prefix such as `frm:`.
fn entries(file: &str, text: &str) -> Result<Vec<ParEntry>> {
    let (mut entries, mut open, mut name) = (Vec::new(), None::<(usize, ParEntry)>, String::new());
    for (number, line) in joined_lines(text) {
        for word in line.replace('{', " { ").replace('}', " } ").split_whitespace() {
            match (word, &mut open) {
                ("{", None) => {
                    open = Some((number, ParEntry { name: std::mem::take(&mut name), keys: Keys::new(file) }))
                }
                ("}", Some(_)) => entries.extend(open.take().map(|(_, entry)| entry)),
                ("{", Some((start, entry))) if is_location(entry) => return Err(unclosed(file, *start)),
                (_, Some((_, entry))) => {
                    word.split_once('=')
                        .into_iter()
                        .for_each(|(key, value)| entry.keys.push(key, value, number));
                }
                // A name is the first word of its line.
                (_, None) if line.starts_with(word) || name.is_empty() => name = word.into(),
                (_, None) => {}
            }
        }
    }
    entries.retain(is_location);
    open.filter(|(_, entry)| is_location(entry)).map_or(Ok(entries), |(start, _)| Err(unclosed(file, start)))
}

fn is_location(ParEntry { name, .. }: &ParEntry) -> bool {
    let name = name.to_lowercase();
    !["", "comment"].contains(&&*name)
        && !["frm:", "ifs:", "lsys:"].iter().any(|prefix| name.starts_with(prefix))
}

fn unclosed(file: &str, line: usize) -> Error {
    Error::input(format!("{file}:{line}: this entry has no `}}` at its end"))
}

/// Each entry's number, its name, its type, and why it would be refused.
fn listing(entries: &[ParEntry]) -> String {
    let line = |(number, ParEntry { name, keys }): (usize, &ParEntry)| {
        let kind = keys.last("type").map_or("mandel".into(), |key| excerpt(&key.value));
        let remark =
            location_of(keys).err().map_or(String::new(), |refusal| format!(" ({})", short_reason(&refusal)));
        format!("\n  {number:>3}  {:<19} {kind}{remark}", excerpt(name))
    };
    let more = entries.len().checked_sub(LISTED + 1).map(|more| format!("\n  and {} more", more + 1));
    (1..).zip(entries).take(LISTED).map(line).chain(more).collect()
}

pub(super) fn location(file: &str, text: &str, chosen: Option<&str>) -> Result<ImportedLocation> {
    let entries = entries(file, text)?;
    require!(!entries.is_empty(), "{file}: there is no `name {{ … }}`, which a Fractint parameter file has");
    let Some(chosen) = chosen else {
        let count = entries.len();
        require!(
            count == 1,
            "{file} has {count} entries; choose one with {ENTRY} and its name or number:{}",
            listing(&entries)
        );
        return location_of(&entries[0].keys);
    };
    let named: Vec<_> = entries.iter().filter(|entry| entry.name.eq_ignore_ascii_case(chosen)).collect();
    let numbered = || entries.get(chosen.parse::<usize>().ok()?.checked_sub(1)?);
    require!(
        named.len() < 2,
        ENTRY,
        "{chosen}: {file} has several of that name; choose by number:{}",
        listing(&entries)
    );
    let missing =
        || Error::about(ENTRY, format!("{chosen}: {file} has no such entry; it has:{}", listing(&entries)));
    location_of(&named.first().copied().or_else(numbered).ok_or_else(missing)?.keys)
}

fn is_julia(keys: &Keys) -> Result<bool> {
    keys.last("type").map_or(Ok(false), |key| match &*key.value.to_lowercase() {
        "mandel" | "mandelfp" => Ok(false),
        "julia" | "juliafp" => Ok(true),
        "formula" => Err(keys.last("formulaname").unwrap_or(key).other_formula()),
        _ => Err(key.other_formula()),
    })
}

fn location_of(keys: &Keys) -> Result<ImportedLocation> {
    let is_julia = is_julia(keys)?;
    // In the Mandelbrot set the parameters move the first z, and so does `initorbit`.
    let moving = ["invert", "initorbit"].into_iter().chain((!is_julia).then_some("params"));
    for key in
        moving.filter_map(|name| keys.last(name)).filter(|key| !key.value.eq_ignore_ascii_case("pixel"))
    {
        if key.numbers(&['/'])?.iter().take(2).any(|number| number.nearest() != 0.0) {
            return Err(key.other_start());
        }
    }
    let constant = || {
        let given = keys.last("params").map(|key| key.numbers(&['/'])).transpose()?;
        let part = |n: usize| {
            given.as_ref().map_or(Decimal::shortest(CONSTANT[n]), |given| {
                given.get(n).cloned().unwrap_or(Decimal::shortest(0.0))
            })
        };
        Ok::<_, Error>([part(0), part(1)])
    };
    let test = keys.last("bailoutest").filter(|key| !key.value.eq_ignore_ascii_case("mod"));
    let mut location = ImportedLocation {
        center: [if is_julia { 0.0 } else { -0.5 }, 0.0].map(Decimal::shortest),
        extent: ViewExtent { width: 4.into(), height: 3.into() },
        is_flipped: false,
        julia: is_julia.then(constant).transpose()?,
        iterations: keys.last("maxiter").map_or(Ok(Decimal::shortest(ITERATIONS)), Key::count)?,
        radius: keys.last("bailout").map(Key::root).transpose()?,
        notes: test.into_iter().map(escape_test_note).collect(),
    };
    let (centred, corners) = (keys.last("center-mag"), keys.last("corners"));
    match centred.filter(|key| corners.is_none_or(|corners| corners.line() <= key.line())) {
        Some(key) => centre(&mut location, key)?,
        None => corners.map_or(Ok(()), |key| frame(&mut location, key))?,
    }
    Ok(location)
}

/// Sets the view from `RE/IM/MAG`, which a stretch, a rotation and a skew may follow.
fn centre(location: &mut ImportedLocation, key: &Key) -> Result<()> {
    let numbers = key.numbers(&['/'])?;
    let [re, im, magnification, more @ ..] = &numbers[..] else {
        return Err(key.refused("expected a centre's two parts and a magnification"));
    };
    if !magnification.is_positive() {
        return Err(key.refused("the magnification must be above 0"));
    }
    more.iter().skip(1).try_for_each(|angle| key.require_upright(angle.nearest()))?;
    match more.first().map_or(1.0, Decimal::nearest) {
        ..0.0 => return Err(mirrored(key)),
        stretch if (stretch - 1.0).abs() > NO_STRETCH => location.notes.push(stretch_note(key)),
        _ => {}
    }
    (location.center, location.extent) = ([re.clone(), im.clone()], ViewExtent::zoomed(2, magnification));
    Ok(())
}

/// Sets the view from `LEFT/RIGHT/BOTTOM/TOP`, which the bottom left corner may follow.
fn frame(location: &mut ImportedLocation, key: &Key) -> Result<()> {
    let numbers = key.numbers(&['/'])?;
    let ([left, right, bottom, top] | [left, right, bottom, top, _, _]) = &numbers[..] else {
        return Err(key.refused("expected 4 or 6 numbers"));
    };
    if numbers.len() == 6 && [&numbers[4], &numbers[5]] != [left, bottom] {
        return Err(key.rotated());
    }
    let [width, height] = [(left, right), (bottom, top)].map(|(from, to)| &to.ratio() - &from.ratio());
    if width.is_negative() {
        return Err(mirrored(key));
    }
    if width.is_zero() || height.is_zero() {
        return Err(key.refused("the view has no width or no height"));
    }
    (location.center, location.is_flipped) =
        ([midway(left, right), midway(bottom, top)], height.is_negative());
    location.extent = ViewExtent { width, height: height.abs() };
    Ok(())
}

fn mirrored(key: &Key) -> Error {
    key.refused("the view is mirrored or rotated, and mandelpipe draws the real axis from left to right")
}
