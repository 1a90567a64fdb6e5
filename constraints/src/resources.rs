//! What a part has, and what a circuit takes of it.

use std::iter::Sum;
use std::ops::{Add, Mul};

use serde::Serialize;

/// Counts of a family's cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Resources {
    /// Look-up tables, those used as memory included: LUT6s, ALUTs or LUT4s.
    pub luts: u64,
    /// Flip-flops.
    pub ffs: u64,
    /// Hard multipliers.
    pub dsps: u64,
    /// Block RAMs: 18 Kb ones, M10Ks or M20Ks.
    pub rams: u64,
}

impl Resources {
    /// Each count with its name.
    #[inline]
    pub fn named(self) -> [(&'static str, u64); 4] {
        [("LUTs", self.luts), ("flip-flops", self.ffs), ("DSPs", self.dsps), ("RAMs", self.rams)]
    }

    /// Whether no count exceeds that of `capacity`.
    pub fn fits_in(self, capacity: Self) -> bool {
        self.named().iter().zip(capacity.named()).all(|((_, used), (_, all))| *used <= all)
    }

    /// The share of `capacity` that each count takes, in the order of [`Resources::named`].
    pub fn shares_of(self, capacity: Self) -> [f64; 4] {
        let share = |used: u64, all: u64| if used == 0 { 0.0 } else { used as f64 / all as f64 };
        std::array::from_fn(|n| share(self.named()[n].1, capacity.named()[n].1))
    }
}

impl Add for Resources {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            luts: self.luts + other.luts,
            ffs: self.ffs + other.ffs,
            dsps: self.dsps + other.dsps,
            rams: self.rams + other.rams,
        }
    }
}

impl Mul<u64> for Resources {
    type Output = Self;

    fn mul(self, copies: u64) -> Self {
        Self {
            luts: self.luts * copies,
            ffs: self.ffs * copies,
            dsps: self.dsps * copies,
            rams: self.rams * copies,
        }
    }
}

impl Sum for Resources {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}
