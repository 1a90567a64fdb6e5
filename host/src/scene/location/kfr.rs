//! Kalles Fraktaler's files: lines of `Key: value`.

use super::keys::Key;
use super::{Decimal, ImportedLocation, Keys, ViewExtent, escape_test_note, stretch_note};
use crate::Result;

const KIND: &str = "a Kalles Fraktaler location";
/// Kalles Fraktaler's default.
const ITERATIONS: f64 = 200.0;
/// `real` and `imag` weigh the parts in the escape test.
const PLAIN: [(&str, f64); 8] = [
    ("FractalType", 0.0),
    ("Power", 2.0),
    ("SeedR", 0.0),
    ("SeedI", 0.0),
    ("FactorAR", 1.0),
    ("FactorAI", 0.0),
    ("real", 1.0),
    ("imag", 1.0),
];
/// The best known of the other `FractalType`s.
const OTHER_TYPES: [(f64, &str); 4] =
    [(1.0, "the Burning Ship"), (2.0, "the Buffalo"), (3.0, "the Celtic"), (4.0, "the Mandelbar")];
/// A line of a `HybridFormula` is two operators and how they are joined. These are 1·z², nothing, and a sum.
const SQUARING: [u8; 15] = [0, 0, 0, 0, 2, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0];
/// The radius for each value of `BailoutRadiusPreset`. The next value means `BailoutRadiusCustom`.
const RADII: [f64; 3] = [10_000.0, 2.0, 2.0];

pub(super) fn keys(file: &str, text: &str) -> Keys {
    let mut keys = Keys::new(file);
    for (line, (name, value)) in
        (1..).zip(text.lines()).filter_map(|(n, line)| Some((n, line.split_once(':')?)))
    {
        keys.push(name, value, line);
    }
    keys
}

/// Whether each stanza of a `HybridFormula` is one line that squares z. The other parts are counts.
fn only_squares(formula: &Key) -> bool {
    let squares = |line: &str| {
        line.split([',', ';']).map(|n| n.trim().parse().ok()).eq(SQUARING.map(|n| Some(f64::from(n))))
    };
    formula.value.split('/').all(|stanza| {
        let mut lines = stanza.split('|').filter(|part| part.contains(','));
        lines.next().is_none_or(squares) && lines.next().is_none()
    })
}

fn require_mandelbrot(keys: &Keys) -> Result<()> {
    for key in keys.every("FractalType") {
        if let Some((_, name)) = OTHER_TYPES.iter().find(|(number, _)| key.as_f64() == Ok(*number)) {
            return Err(
                key.refused(&format!("this is another formula, {name}, and mandelpipe draws only z² + c"))
            );
        }
    }
    keys.require_plain(&PLAIN)?;
    let is_hybrid = keys.is_on("UseHybridFormula")?;
    let other = keys.every("HybridFormula").find(|formula| is_hybrid && !only_squares(formula));
    other.map_or(Ok(()), |formula| Err(formula.other_formula()))
}

pub(super) fn location(keys: &Keys) -> Result<ImportedLocation> {
    require_mandelbrot(keys)?;
    keys.require_upright("Rotate")?;
    keys.require_upright("RotateAngle")?;
    let mut notes = Vec::new();
    for (name, plain) in [("Ratio", 360.0), ("StretchAmount", 0.0)] {
        if let Some(key) = keys.only(name)?.filter(|key| key.as_f64() != Ok(plain)) {
            notes.push(stretch_note(key));
        }
    }
    // Preset 1 is the usual distance.
    notes.extend(keys.only("BailoutNormPreset")?.filter(|key| key.as_f64() != Ok(1.0)).map(escape_test_note));
    let radius = match keys.only("BailoutRadiusPreset")? {
        Some(preset) => Some(match RADII.get(preset.count()?.nearest() as usize) {
            Some(&radius) => Decimal::shortest(radius),
            None => {
                keys.required("BailoutRadiusCustom", "a location with a radius of its own")?.positive()?
            }
        }),
        None => None,
    };
    Ok(ImportedLocation {
        center: [keys.required("Re", KIND)?.number()?, keys.required("Im", KIND)?.number()?],
        extent: ViewExtent::zoomed(4, &keys.required("Zoom", KIND)?.positive()?),
        is_flipped: !keys.is_on("ImagPointsUp")?,
        julia: None,
        iterations: keys.number_or("Iterations", Key::count, ITERATIONS)?,
        radius,
        notes,
    })
}
