//! Operands for a module, with the results that it must give.

use crate::verify::coverage::Trait;

/// The vectors of each trait, and of those that need a limit of their own and so an empty pipeline.
const EACH: usize = 8_000;
const EACH_WITH_LIMIT: usize = 2_000;

pub(super) struct Table {
    /// The ports that each vector has values for. `limit`, if it is there, holds for a whole frame.
    pub inputs: &'static [&'static str],
    pub outputs: &'static [&'static str],
    pub vectors: Vec<(Trait, Vector)>,
}

pub(super) struct Vector {
    pub inputs: Vec<u128>,
    pub outputs: Vec<Wanted>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Wanted {
    pub value: u128,
    /// The bits that may be either.
    pub free: u128,
}

impl Wanted {
    pub const ANYTHING: Self = Self { value: 0, free: !0 };

    pub fn exactly(value: impl Into<u128>) -> Self {
        Self { value: value.into(), free: 0 }
    }

    /// No dwell depends on the sign of a zero.
    pub fn float(number: Option<u128>, sign: u128) -> Self {
        number.map_or(Self::ANYTHING, |value| Self { value, free: if value & !sign == 0 { sign } else { 0 } })
    }

    /// `None` has unknown (X) bits.
    pub fn accepts(self, found: Option<u128>) -> bool {
        self == Self::ANYTHING || found.is_some_and(|found| (found ^ self.value) & !self.free == 0)
    }
}

impl Table {
    pub fn new(
        [inputs, outputs]: [&'static [&'static str]; 2],
        traits: &[Trait],
        mut draw: impl FnMut(Trait) -> Vector,
    ) -> Self {
        let count = |tried| if tried == Trait::Limit { EACH_WITH_LIMIT } else { EACH };
        let each = traits.iter().flat_map(|&tried| std::iter::repeat_n(tried, count(tried)));
        Self { inputs, outputs, vectors: each.map(|tried| (tried, draw(tried))).collect() }
    }
}
