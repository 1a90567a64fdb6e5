//! Plans how a product or a square is cut into pieces that fit a family's hard multiplier.

use std::ops::Range;
use std::rc::Rc;

use super::dsp::{Dsp, Technology};

impl Dsp {
    /// The pieces of each operand. Every pair of them is one DSP.
    pub(super) fn cut(self, a: Shape, b: Shape) -> [Vec<Range<u32>>; 2] {
        self.pieces(a, b).map(Iterator::collect)
    }

    pub(super) fn product_dsps(self, a: Shape, b: Shape) -> usize {
        self.pieces(a, b).iter().map(ExactSizeIterator::len).product()
    }

    /// With the operands on the ports in the order that takes fewer DSPs.
    fn pieces(self, a: Shape, b: Shape) -> [impl ExactSizeIterator<Item = Range<u32>>; 2] {
        let unsigned = self.has_unsigned_mode && !a.signed && !b.signed;
        let [wide, narrow] = self.ports;
        let ways = [[wide, narrow], [narrow, wide]];
        let ways = ways.map(|[for_a, for_b]| [a.pieces(for_a, unsigned), b.pieces(for_b, unsigned)]);
        ways.into_iter().min_by_key(|[a, b]| a.len() * b.len()).expect("there are two ways")
    }

    /// The wider operand's bits, for each DSP of that square.
    pub(super) fn widths(self, x: Shape, plan: &SquarePlan) -> Vec<u32> {
        let product = |a, b| {
            let [of_a, of_b] = self.cut(a, b);
            of_a.iter().flat_map(|a| of_b.iter().map(|b| a.len().max(b.len()) as u32)).collect()
        };
        match &plan.method {
            Method::Whole => product(x, x),
            Method::Table => Vec::new(),
            Method::Split { low_bits, low: of_low, high: of_high } => {
                let (high, low) = x.split(*low_bits);
                [self.widths(low, of_low), product(high, low), self.widths(high, of_high)].concat()
            }
            Method::PreAdd { low_bits, low: of_low } => {
                let (high, low) = x.split(*low_bits);
                [self.widths(low, of_low), product(high, x)].concat()
            }
        }
    }
}

impl Technology {
    /// The way to square `x` with the fewest DSPs, and then with the fewest terms to add.
    pub(super) fn square(self, x: Shape) -> Rc<SquarePlan> {
        self.plan(x, true, &mut vec![Default::default(); x.bits as usize + 1])
    }

    fn plan(self, x: Shape, lowest: bool, known: &mut [Known]) -> Rc<SquarePlan> {
        let (width, kind) = (x.bits as usize, 2 * usize::from(x.signed) + usize::from(lowest));
        if let Some(plan) = &known[width][kind] {
            return plan.clone();
        }
        let whole = self.dsp.product_dsps(x, x);
        let mut best = SquarePlan { method: Method::Whole, dsps: whole, terms: whole };
        // One table at most: it starts the sum, so it needs no adder of its own.
        if lowest && !x.signed && x.bits <= self.luts.table_bits {
            best = SquarePlan { method: Method::Table, dsps: 0, terms: 1 };
        }
        for low_bits in (1..x.bits - 1).filter(|_| whole > 1) {
            let (high, low) = x.split(low_bits);
            let of_low = self.plan(low, lowest, known);
            let of_high = self.plan(high, false, known);
            let (crossed, with_pre_add) = (self.dsp.product_dsps(high, low), self.dsp.product_dsps(high, x));
            let split = SquarePlan {
                dsps: of_low.dsps + crossed + of_high.dsps,
                terms: of_low.terms + crossed + of_high.terms,
                method: Method::Split { low_bits, low: of_low.clone(), high: of_high },
            };
            let pre_added = SquarePlan {
                dsps: of_low.dsps + with_pre_add,
                terms: of_low.terms + with_pre_add,
                method: Method::PreAdd { low_bits, low: of_low },
            };
            for plan in [split, pre_added] {
                if plan.cost() < best.cost() {
                    best = plan;
                }
            }
        }
        known[width][kind].insert(Rc::new(best)).clone()
    }
}

/// The plans so far for one width: signed or not, and lowest in the square or not.
type Known = [Option<Rc<SquarePlan>>; 4];

/// An integer's width and signedness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub bits: u32,
    pub signed: bool,
}

impl Shape {
    fn split(self, low_bits: u32) -> (Self, Self) {
        let high = Self { bits: self.bits - low_bits, ..self };
        (high, Self { bits: low_bits, signed: false })
    }

    /// Pieces for a port of this width, from the lowest up. Only the top one can be signed.
    fn pieces(self, port: u32, unsigned_mode: bool) -> impl ExactSizeIterator<Item = Range<u32>> {
        let unsigned = if unsigned_mode { port } else { port - 1 };
        let top = if self.signed { port } else { unsigned };
        let below_top = self.bits.saturating_sub(top).div_ceil(unsigned);
        (0..below_top + 1)
            .map(move |n| n * unsigned..if n == below_top { self.bits } else { (n + 1) * unsigned })
    }
}

#[derive(Clone, Debug)]
pub(super) struct SquarePlan {
    pub method: Method,
    pub dsps: usize,
    terms: usize,
}

impl SquarePlan {
    /// A plan that needs a pre-adder loses a tie.
    fn cost(&self) -> (usize, usize, bool) {
        (self.dsps, self.terms, matches!(self.method, Method::PreAdd { .. }))
    }
}

/// How x = h·2ᵏ + l is squared, where k is `low_bits`.
#[derive(Clone, Debug)]
pub(super) enum Method {
    /// A truth table.
    Table,
    /// x · x, like any product.
    Whole,
    /// h²·2²ᵏ + h·l·2ᵏ⁺¹ + l²
    Split { low_bits: u32, low: Rc<SquarePlan>, high: Rc<SquarePlan> },
    /// h·((x + l) / 2)·2ᵏ⁺¹ + l². x + l is even, so its half is no wider than x.
    PreAdd { low_bits: u32, low: Rc<SquarePlan> },
}
