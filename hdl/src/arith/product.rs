//! Exact integer products and squares, built from the pieces that `tiles` plans.
//!
//! The partial products are summed in a chain from the lowest up. That is the shape of a DSP's own
//! post-adder and cascade, and each step retires its low bits, so the adders stay short.

use std::ops::Range;

use super::dsp::{Dsp, Technology};
use super::tiles::{Method, Shape, SquarePlan};
use crate::netlist::{Sig, cat};

/// A signal read as an integer.
#[derive(Clone, Copy)]
pub(super) struct Int<'m> {
    pub sig: Sig<'m>,
    pub signed: bool,
}

impl<'m> Int<'m> {
    pub fn signed(sig: Sig<'m>) -> Self {
        Self { sig, signed: true }
    }

    pub fn unsigned(sig: Sig<'m>) -> Self {
        Self { sig, signed: false }
    }

    pub fn shape(self) -> Shape {
        Shape { bits: self.sig.width(), signed: self.signed }
    }

    fn piece(self, range: Range<u32>) -> Self {
        let signed = self.signed && range.end == self.sig.width();
        Self { sig: self.sig.bits(range), signed }
    }

    fn split(self, low_bits: u32) -> (Self, Self) {
        (self.piece(low_bits..self.sig.width()), self.piece(0..low_bits))
    }

    fn resize(self, width: u32) -> Sig<'m> {
        if self.signed { self.sig.resize_signed(width) } else { self.sig.resize(width) }
    }

    /// The width that the value needs in a signed or an unsigned word.
    fn width_as(self, signed: bool) -> u32 {
        self.sig.width() + u32::from(signed && !self.signed)
    }
}

enum Factors<'m> {
    Table(Sig<'m>),
    Dsp(Int<'m>, Int<'m>),
}

/// A partial product, worth 2^`shift`.
struct Addend<'m> {
    factors: Factors<'m>,
    shift: u32,
}

/// These bits of a · b, which is signed if either is.
pub(super) fn multiply<'m>(dsp: Dsp, a: Int<'m>, b: Int<'m>, bits: Range<u32>, name: &str) -> Sig<'m> {
    sum(tiled(dsp, a, b, 0), bits, name)
}

/// The low `width` bits of x².
pub(super) fn square<'m>(technology: Technology, x: Int<'m>, width: u32, name: &str) -> Sig<'m> {
    let terms = square_terms(technology, &technology.square(x.shape()), x, 0, name);
    sum(terms, 0..width, name)
}

fn tiled<'m>(dsp: Dsp, a: Int<'m>, b: Int<'m>, shift: u32) -> Vec<Addend<'m>> {
    let [of_a, of_b] = dsp.cut(a.shape(), b.shape());
    let term = |i: &Range<u32>, j: &Range<u32>| Addend {
        factors: Factors::Dsp(a.piece(i.clone()), b.piece(j.clone())),
        shift: shift + i.start + j.start,
    };
    of_a.iter().flat_map(|i| of_b.iter().map(|j| term(i, j))).collect()
}

fn square_terms<'m>(
    technology: Technology,
    plan: &SquarePlan,
    x: Int<'m>,
    shift: u32,
    name: &str,
) -> Vec<Addend<'m>> {
    let dsp = technology.dsp;
    match &plan.method {
        Method::Table => vec![Addend { factors: Factors::Table(x.sig), shift }],
        Method::Whole => tiled(dsp, x, x, shift),
        Method::Split { low_bits: k, low, high } => {
            let (h, l) = x.split(*k);
            let mut terms = square_terms(technology, low, l, shift, &format!("{name}_low"));
            terms.extend(tiled(dsp, h, l, shift + k + 1));
            terms.extend(square_terms(technology, high, h, shift + 2 * k, &format!("{name}_high")));
            terms
        }
        Method::PreAdd { low_bits: k, low } => {
            let (h, l) = x.split(*k);
            // (x + l) / 2 = h·2ᵏ⁻¹ + l: only the top bit of l overlaps h.
            let width = h.sig.width() + 1;
            let bumped = h.resize(width) + l.sig.msb().resize(width);
            let sig = cat([bumped.register(&format!("{name}_fold")), l.sig.low(k - 1)]);
            // A table that waits for the pre-adder has a shorter line of registers behind it.
            let waits = technology.luts.infers_shift_registers && matches!(low.method, Method::Table);
            let l = if waits { Int::unsigned(l.sig.at(sig.latency())) } else { l };
            let mut terms = square_terms(technology, low, l, shift, &format!("{name}_low"));
            terms.extend(tiled(dsp, h, Int { sig, ..x }, shift + k + 1));
            terms
        }
    }
}

/// These bits of the terms' sum.
fn sum<'m>(mut terms: Vec<Addend<'m>>, bits: Range<u32>, name: &str) -> Sig<'m> {
    terms.sort_by_key(|term| term.shift);
    // What is wanted of a register's final bits, the lowest of which is worth 2^`shift`.
    let wanted = |done: Sig<'m>, shift: u32| {
        let dropped = bits.start.saturating_sub(shift).min(done.width());
        let reason = "Rounding down drops these, but a register must be whole to go into its DSP.";
        done.builder().ignore(reason, [done.low(dropped)]);
        done.above(dropped)
    };
    let mut total = partial(&terms[0], bits.end, 0, &format!("{name}_0"));
    let mut retired = Vec::new();
    for (n, pair) in terms.windows(2).enumerate() {
        let (name, gap) = (format!("{name}_{}", n + 1), pair[1].shift - pair[0].shift);
        let room = bits.end - pair[1].shift;
        let term = partial(&pair[1], room, total.sig.latency(), &name);
        let padded = total.resize(total.sig.width().max(gap + 1));
        let (carried, done) = Int { sig: padded, ..total }.split(gap);
        let done = wanted(done.sig, pair[0].shift);
        if done.width() > 0 {
            retired.push(done.named(&format!("{name}_below")));
        }
        let signed = term.signed || carried.signed;
        let width = (term.width_as(signed).max(carried.width_as(signed)) + 1).min(room);
        total = Int {
            sig: (term.resize(width) + carried.resize(width)).register(&format!("{name}_sum")),
            signed,
        };
    }
    let shift = terms[terms.len() - 1].shift;
    let top = wanted(total.resize(bits.end - shift), shift);
    cat(std::iter::once(top).chain(retired.into_iter().rev())).named(name)
}

/// One registered term of at most `room` bits, made no sooner than it is `needed`: operands are
/// cheaper to delay.
fn partial<'m>(term: &Addend<'m>, room: u32, needed: u32, name: &str) -> Int<'m> {
    let (a, b) = match term.factors {
        Factors::Table(x) => return Int::unsigned(table_square(x, name)),
        Factors::Dsp(a, b) => (a, b),
    };
    let start = needed.saturating_sub(2).max(a.sig.latency()).max(b.sig.latency());
    let signed = a.signed || b.signed;
    // A factor's bits above the room can't reach the product's bits within it.
    let [a, b] = [(a, "a"), (b, "b")].map(|(x, port)| {
        let sig = x.sig.low(x.sig.width().min(room)).at(start).register(&format!("{name}_{port}"));
        sig.resize(x.width_as(signed).min(room))
    });
    let width = (a.width() + b.width()).min(room);
    Int { sig: a.times(b, signed, width, &format!("{name}_product")).register(name), signed }
}

/// The square of a few bits, as one truth table per bit of the result.
fn table_square<'m>(x: Sig<'m>, name: &str) -> Sig<'m> {
    let (m, rows) = (x.builder(), 1u32 << x.width());
    let x = x.register(&format!("{name}_root"));
    let columns = (0..2 * x.width()).rev().map(|bit| {
        let column: u128 = (0..rows).map(|n| u128::from((n * n) >> bit & 1) << n).sum();
        m.code(&format!("SQUARE{}_BIT{bit}", x.width()), rows, column).index(x)
    });
    let square = cat(columns);
    m.note("Bit n of each table is that bit of n * n.");
    square.register(name)
}
