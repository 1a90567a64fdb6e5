//! The proof that no point of a cell escapes.
//!
//! Take the points c = c₀ + δ with |δ| ≤ ρ, and a rounding error of at most ε a step. After each step, every
//! one's z is w + d·δ + e with |e| ≤ r, for a w, a d and an r that they share:
//!
//! ```text
//! w' = w² + c₀     d' = 2·w·d + 1     r' = (|d|·ρ)² + 2·(|w| + |d|·ρ)·r + r² + ε
//! ```
//!
//! For one δ these are discs, and each holds all that a step can make of the one before. So if a later disc lies
//! within an earlier one, for every δ, the orbits stay in the discs between the two for ever.

use std::f64::consts::SQRT_2;
use std::ops::RangeInclusive;

use super::Interior;
use crate::spec::format::Format;

/// No disc may reach further from 0. Its square is well below [`Interior::LEAST_LIMIT`], so the escape test's
/// own rounding can't matter.
const FARTHEST: f64 = 1.4;
/// The largest |d|. With it and [`FARTHEST`], the proof's own rounding is far less than [`SLACK`].
const STEEPEST: f64 = 1e3;
const SLACK: f64 = 1e-10;
/// A remembered disc is widened by this much, or one that still grows towards its limit could hold no later one.
const WIDENING: f64 = 1.05;
const MOST_STEPS: u32 = 1 << 12;
/// How often a square that fails is tried again as its four quarters.
const MOST_HALVINGS: u32 = 3;

const _: () = assert!(FARTHEST * FARTHEST < 0.99 * Interior::LEAST_LIMIT as f64);

/// What a step's rounding can add to either part of z² + c, while z and its successor are within [`FARTHEST`].
pub(super) fn rounding_of(format: Format) -> RangeInclusive<f64> {
    // The real part is the worse. It rounds the two squares, which add up to less than 2, then their difference,
    // and then a sum below 2: 6 half-units in all. One more covers what is flushed to zero.
    let float = |mantissa_bits: i32| {
        let most = 7.0 * 0.5f64.powi(mantissa_bits + 1);
        -most..=most
    };
    match format {
        Format::F32 => float(23),
        Format::F64 => float(52),
        // Products are exact, and each part is floored once.
        Format::Fixed(fraction) => -(0.5f64.powi(fraction.bits() as i32))..=0.0,
    }
}

/// Whether the proof holds for a cell and for its mirror image.
pub(super) fn proves([column, row]: [i32; 2], rounding: &RangeInclusive<f64>) -> bool {
    assert!(rounding.contains(&0.0), "the first z is c itself, with no error");
    // The error's mean counts as a part of c, and moves it either way in a cell and its mirror image.
    let (mean, spread) = (rounding.start().midpoint(*rounding.end()), rounding.end() - rounding.start());
    let side = 0.5f64.powi(Interior::CELL_BITS as i32);
    let centre = [column, row].map(|n| (f64::from(n) + 0.5) * side);
    let square = Square { centre: [centre[0] + mean, centre[1]], reach: side / 2.0 + mean.abs() };
    square.is_proved(SQRT_2 * spread / 2.0 + SLACK, MOST_HALVINGS)
}

/// Values of c.
#[derive(Clone, Copy)]
struct Square {
    centre: [f64; 2],
    /// Half of its side.
    reach: f64,
}

impl Square {
    fn is_proved(self, error: f64, halvings: u32) -> bool {
        let quarter = |[x, y]: [f64; 2]| {
            let reach = self.reach / 2.0;
            Self { centre: [self.centre[0] + x * reach, self.centre[1] + y * reach], reach }
        };
        let quarters = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].map(quarter);
        self.comes_round(error)
            || halvings > 0 && quarters.iter().all(|quarter| quarter.is_proved(error, halvings - 1))
    }

    /// Whether a later disc falls within an earlier one, before any is too large.
    fn comes_round(self, error: f64) -> bool {
        let rho = SQRT_2 * self.reach + SLACK;
        let mut disc = Disc::default();
        let mut remembered = disc;
        for step in 1..=MOST_STEPS {
            disc = disc.step(self.centre, rho, error);
            if disc.is_within(remembered, rho) {
                return true;
            }
            if step.is_power_of_two() {
                disc.r *= WIDENING;
                remembered = disc;
            }
            if size(disc.w) + size(disc.d) * rho + disc.r > FARTHEST || size(disc.d) > STEEPEST {
                return false;
            }
        }
        false
    }
}

/// The z within `r` of `w` + `d`·δ.
#[derive(Clone, Copy, Default)]
struct Disc {
    w: [f64; 2],
    d: [f64; 2],
    r: f64,
}

impl Disc {
    fn step(self, c: [f64; 2], rho: f64, error: f64) -> Self {
        let Self { w, d, r } = self;
        let (ww, wd, drift) = (product(w, w), product(w, d), size(d) * rho);
        Self {
            w: [ww[0] + c[0], ww[1] + c[1]],
            d: [2.0 * wd[0] + 1.0, 2.0 * wd[1]],
            r: drift * drift + 2.0 * (size(w) + drift) * r + r * r + error,
        }
    }

    fn is_within(self, other: Self, rho: f64) -> bool {
        let distance = |a: [f64; 2], b: [f64; 2]| size([a[0] - b[0], a[1] - b[1]]);
        distance(self.w, other.w) + distance(self.d, other.d) * rho + self.r + SLACK <= other.r
    }
}

fn product([a, b]: [f64; 2], [c, d]: [f64; 2]) -> [f64; 2] {
    [a * c - b * d, a * d + b * c]
}

/// Not `hypot`, whose last bit differs from one system to another.
fn size([re, im]: [f64; 2]) -> f64 {
    (re * re + im * im).sqrt()
}
