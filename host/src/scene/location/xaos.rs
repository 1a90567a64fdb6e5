//! XaoS's position files: commands in brackets, each of which replaces any like it before.

use super::keys::Key;
use super::{Decimal, ImportedLocation, Keys, ViewExtent};
use crate::{Error, Result};

/// What XaoS takes for a file that doesn't say.
const ITERATIONS: f64 = 170.0;

/// The commands since the last `initstate`, each with single spaces between its arguments.
fn keys(file: &str, text: &str) -> Result<Keys> {
    let (mut keys, mut command) = (Keys::new(file), None::<(usize, String)>);
    let (mut in_string, mut is_escaped) = (false, false);
    for (number, line) in (1..).zip(text.lines()) {
        for letter in line.chars().chain([' ']) {
            match (letter, &mut command) {
                _ if in_string => {
                    (in_string, is_escaped) = (letter != '"' || is_escaped, letter == '\\' && !is_escaped);
                }
                (';', open) => {
                    open.iter_mut().for_each(|(_, words)| words.push(' '));
                    break;
                }
                ('(', None) => command = Some((number, String::new())),
                ('(', Some((start, _))) => return Err(unclosed(file, *start)),
                ('"', Some(_)) => in_string = true,
                (')', Some((start, words))) => {
                    let words: Vec<_> = words.split_whitespace().collect();
                    match words.split_first() {
                        Some((name, _)) if name.eq_ignore_ascii_case("initstate") => keys = Keys::new(file),
                        Some((name, arguments)) => keys.push(name, &arguments.join(" "), *start),
                        None => {}
                    }
                    command = None;
                }
                (_, Some((_, words))) => words.push(letter),
                (_, None) => {}
            }
        }
    }
    command.map_or(Ok(keys), |(start, _)| Err(unclosed(file, start)))
}

fn unclosed(file: &str, line: usize) -> Error {
    Error::input(format!("{file}:{line}: this command has no `)` at its end"))
}

pub(super) fn location(file: &str, text: &str) -> Result<ImportedLocation> {
    let keys = keys(file, text)?;
    let is_other = |key: &&Key| !key.value.trim_start_matches('\'').eq_ignore_ascii_case("mandel");
    if let Some(key) = keys.last("formula").filter(is_other) {
        return Err(key.other_formula());
    }
    if let Some(key) = keys.last("plane").filter(|key| key.is_on() != Ok(false)) {
        return Err(key.refused("this is another plane, and mandelpipe draws only the usual one"));
    }
    keys.last("angle").map_or(Ok(()), |key| key.require_upright(key.as_f64()?))?;
    let pair = |name| keys.last(name).map_or(Ok([0.0; 2].map(Decimal::shortest)), |key| key.array(&[' ']));
    let is_julia = keys.last("julia").map_or(Ok(false), Key::is_on)?;
    if let Some(key) = keys.last("perturbation").filter(|_| !is_julia)
        && pair("perturbation")?.iter().any(|part| part.nearest() != 0.0)
    {
        return Err(key.other_start());
    }
    let view = keys.last("view");
    let view = view
        .ok_or_else(|| Error::input(format!("{file}: there is no `(view …)`, which a XaoS position has")))?;
    let [re, im, width, height] = view.array(&[' '])?;
    if !width.is_positive() || !height.is_positive() {
        return Err(view.refused("the width and the height must be above 0"));
    }
    Ok(ImportedLocation {
        center: [re, im],
        extent: ViewExtent { width: width.ratio(), height: height.ratio() },
        is_flipped: true,
        julia: is_julia.then(|| pair("juliaseed")).transpose()?,
        iterations: keys.last("maxiter").map_or(Ok(Decimal::shortest(ITERATIONS)), Key::count)?,
        radius: keys.last("bailout").map(Key::root).transpose()?,
        notes: Vec::new(),
    })
}
