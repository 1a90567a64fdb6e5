//! Operands for a module, with the results that it must give.

use num_bigint::{BigInt, BigUint};

use crate::verify::coverage::VectorClass;

/// The number of vectors in each class. There are fewer of those with their own limit, since each needs an empty
/// pipeline.
const EACH: usize = 8_000;
const EACH_WITH_LIMIT: usize = 2_000;
/// Wide and folded modules get fewer vectors, by up to this factor.
const MOST_THINNING: usize = 24;

pub(super) struct Table {
    /// The ports that each vector has values for. `limit`, if it is there, holds for a whole frame.
    pub inputs: &'static [&'static str],
    pub outputs: &'static [&'static str],
    pub vectors: Vec<(VectorClass, Vector)>,
}

pub(super) struct Vector {
    /// A port takes the low bits of each.
    pub inputs: Vec<BigInt>,
    pub outputs: Vec<ExpectedOutput>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct ExpectedOutput {
    /// `None` if the output is not checked.
    pub value: Option<BigUint>,
    /// The don't-care bits.
    free: u128,
}

impl Vector {
    pub fn new(inputs: impl IntoIterator<Item: Into<BigInt>>, outputs: Vec<ExpectedOutput>) -> Self {
        Self { inputs: inputs.into_iter().map(Into::into).collect(), outputs }
    }
}

impl ExpectedOutput {
    pub const ANYTHING: Self = Self { value: None, free: 0 };

    pub fn exactly(value: impl Into<BigUint>) -> Self {
        Self { value: Some(value.into()), free: 0 }
    }

    /// No dwell depends on the sign of a zero.
    pub fn float(number: Option<u128>, sign: u128) -> Self {
        Self {
            value: number.map(Into::into),
            free: if number.is_some_and(|bits| bits & !sign == 0) { sign } else { 0 },
        }
    }

    /// Whether an output matches. `found` is `None` if it has unknown (X) bits.
    pub fn accepts(&self, found: Option<BigUint>) -> bool {
        let free = BigUint::from(self.free);
        self.value.as_ref().is_none_or(|value| found.is_some_and(|found| found | &free == value | &free))
    }
}

impl Table {
    pub fn new(
        ports: [&'static [&'static str]; 2],
        classes: &[VectorClass],
        draw: impl FnMut(VectorClass) -> Vector,
    ) -> Self {
        Self::thinned(ports, classes, 1, draw)
    }

    /// Makes a smaller table, for a module whose vectors each take `cost` times as long.
    pub fn thinned(
        [inputs, outputs]: [&'static [&'static str]; 2],
        classes: &[VectorClass],
        cost: usize,
        mut draw: impl FnMut(VectorClass) -> Vector,
    ) -> Self {
        let count = |class| if class == VectorClass::Limit { EACH_WITH_LIMIT } else { EACH } / cost.min(MOST_THINNING);
        let each = classes.iter().flat_map(|&class| std::iter::repeat_n(class, count(class)));
        Self { inputs, outputs, vectors: each.map(|class| (class, draw(class))).collect() }
    }
}
