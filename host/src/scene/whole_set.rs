//! The default view, which shows the whole set in a frame of any shape.

use super::Decimal;
use crate::Format;

/// How far the Mandelbrot set reaches from the default centre, along each axis.
const MANDELBROT_REACH: [f64; 2] = [1.25, 1.1228];
/// A view that has to be widened is at least this many times as large as the set.
const MARGIN: f64 = 1.05;
/// A view with a higher aspect ratio than this is a strip through the set, and need not show its full height.
const STRIP: f64 = 16.0;
/// The levels of preimages that outline a Julia set.
const PREIMAGE_LEVELS: u32 = 10;
/// Wider views than these would have pixels beyond the range of fixed point and of floating point.
const WIDEST_FIXED: f64 = 14.0;
const WIDEST_FLOAT: f64 = 65_536.0;

/// The default centre. `julia` is the constant of a Julia set.
pub(crate) fn center(julia: Option<&[Decimal; 2]>) -> [Decimal; 2] {
    [if julia.is_some() { 0.0 } else { -0.75 }, 0.0].map(Decimal::shortest)
}

/// The default span: 3, or 3.2 for a Julia set, or more if that would cut the set off. `shape` is the aspect ratio.
pub(crate) fn span(julia: Option<&[Decimal; 2]>, shape: f64, format: Option<Format>) -> Decimal {
    let (usual, [across, up]) = match julia {
        Some(c) => (3.2, julia_reach(c.each_ref().map(Decimal::nearest))),
        None => (3.0, MANDELBROT_REACH),
    };
    let needed = 2.0 * if shape > STRIP { across } else { across.max(up * shape) };
    let widest = if matches!(format, Some(Format::Fixed(_))) { WIDEST_FIXED } else { WIDEST_FLOAT };
    Decimal::shortest(if needed > usual {
        ((10.0 * MARGIN * needed).ceil() / 10.0).min(widest)
    } else {
        usual
    })
}

/// How far a Julia set reaches from 0 along each axis. The preimages of its outer fixed point are dense in it.
/// Only operations that IEEE 754 rounds exactly are used, so every machine gets the same view.
fn julia_reach(c: [f64; 2]) -> [f64; 2] {
    let root = |[re, im]: [f64; 2]| {
        let size = (re * re + im * im).sqrt();
        [((size + re) / 2.0).sqrt(), ((size - re) / 2.0).sqrt().copysign(im)]
    };
    let [re, im] = root([0.25 - c[0], -c[1]]);
    let mut points = vec![[0.5 + re, im]];
    for _ in 0..PREIMAGE_LEVELS {
        let roots = points.into_iter().map(|[re, im]| root([re - c[0], im - c[1]]));
        points = roots.flat_map(|[re, im]| [[re, im], [-re, -im]]).collect();
    }
    [0, 1].map(|axis| points.iter().map(|point| point[axis].abs()).fold(0.0, f64::max))
}
