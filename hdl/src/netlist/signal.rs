//! The combinational operations on signals.

use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Range, Sub};

use super::builder::{Builder, Sig};
use super::ir::{Binary, Driver, Op};

/// Joins signals, the most significant first. Parts without bits are left out.
pub(crate) fn cat<'m>(parts: impl IntoIterator<Item = Sig<'m>>) -> Sig<'m> {
    let all: Vec<_> = parts.into_iter().collect();
    let flatten = |part: &Sig<'m>| match part.node() {
        node if node.op == Op::Concat => node.args.iter().map(|&arg| part.with(arg)).collect(),
        node if node.width == 0 => Vec::new(),
        _ => vec![*part],
    };
    let parts: Vec<_> = all.iter().flat_map(flatten).collect();
    match parts[..] {
        [] => all[0],
        [only] => only,
        _ => Sig::apply(Op::Concat, &parts, parts.iter().map(|p| p.width()).sum()),
    }
}

impl Builder {
    pub fn constant(&self, width: u32, value: impl Into<u128>) -> Sig<'_> {
        self.node(Op::Const(fitting(width, value.into())), Vec::new(), width, None)
    }

    pub fn zeros(&self, width: u32) -> Sig<'_> {
        self.constant(width, 0u8)
    }

    pub fn bit(&self, value: bool) -> Sig<'_> {
        self.constant(1, value)
    }

    /// A `localparam` for a count.
    pub fn parameter(&self, name: &str, width: u32, value: impl Into<u128>) -> Sig<'_> {
        self.shared(name, width, Driver::Parameter { value: fitting(width, value.into()), is_hex: false })
    }

    /// A `localparam` for an address or a pattern of bits.
    pub fn code(&self, name: &str, width: u32, value: impl Into<u128>) -> Sig<'_> {
        self.shared(name, width, Driver::Parameter { value: fitting(width, value.into()), is_hex: true })
    }
}

fn fitting(width: u32, value: u128) -> u128 {
    assert!(width >= 128 || value >> width == 0, "{value} does not fit in {width} bits");
    value
}

impl<'m> Sig<'m> {
    /// Gives the expression a wire of its own.
    pub fn named(self, name: &str) -> Self {
        self.m.net(name, self.width(), self.pipeline_latency(), Driver::Wire(self.id))
    }

    /// The same, unless it is a net already.
    pub fn named_if_compound(self, name: &str) -> Self {
        if matches!(self.node().op, Op::Net(_)) { self } else { self.named(name) }
    }

    /// A constant as wide as this signal.
    pub fn like(self, value: impl Into<u128>) -> Self {
        self.m.constant(self.width(), value)
    }

    /// Some bits of a named signal, a constant or a concatenation. The range may be empty.
    pub fn bits(self, range: Range<u32>) -> Self {
        let (node, width) = (self.node(), range.end - range.start);
        assert!(range.end <= node.width, "{range:?} of {} bits", node.width);
        match node.op {
            _ if width == node.width => self,
            _ if width == 0 => self.m.zeros(0),
            Op::Net(_) => Self::apply(Op::Slice(range.start), &[self], width),
            Op::Slice(low) => self.with(node.args[0]).bits(low + range.start..low + range.end),
            Op::Const(value) => {
                let value = value.checked_shr(range.start).unwrap_or(0);
                self.m.constant(width, value & (u128::MAX >> 128u32.saturating_sub(width)))
            }
            Op::Repeat(_) => self.with(node.args[0]).repeat(width),
            Op::Concat => {
                let mut top = node.width;
                cat(node.args.iter().map(|&arg| {
                    let part = self.with(arg);
                    top -= part.width();
                    let inside = |bit: u32| bit.saturating_sub(top).min(part.width());
                    part.bits(inside(range.start)..inside(range.end))
                }))
            }
            op => panic!("Verilog can't slice the result of {op:?}: name it first"),
        }
    }

    pub fn bit(self, index: u32) -> Self {
        self.bits(index..index + 1)
    }

    pub fn low(self, count: u32) -> Self {
        self.bits(0..count)
    }

    pub fn high(self, count: u32) -> Self {
        self.above(self.width() - count)
    }

    /// The bits from `low` up; none if the signal is narrower than that.
    pub fn above(self, low: u32) -> Self {
        self.bits(low.min(self.width())..self.width())
    }

    pub fn msb(self) -> Self {
        self.high(1)
    }

    /// Undoes [`cat`]: the fields of these widths, the most significant first.
    pub fn split<const N: usize>(self, widths: [u32; N]) -> [Self; N] {
        let mut top = self.width();
        assert_eq!(top, widths.iter().sum(), "the fields must cover the signal");
        widths.map(|width| {
            top -= width;
            self.bits(top..top + width)
        })
    }

    /// Pads with zeros or drops high bits.
    pub fn resize(self, width: u32) -> Self {
        match width.checked_sub(self.width()) {
            Some(more) => cat([self.m.zeros(more), self]),
            None => self.low(width),
        }
    }

    /// Repeats the sign or drops high bits.
    pub fn resize_signed(self, width: u32) -> Self {
        match width.checked_sub(self.width()) {
            Some(more) => cat([self.msb().repeat(more), self]),
            None => self.low(width),
        }
    }

    /// Shifts left within the same width.
    pub fn shifted_up(self, by: u32) -> Self {
        let by = by.min(self.width());
        cat([self.low(self.width() - by), self.m.zeros(by)])
    }

    /// Copies of one bit.
    pub fn repeat(self, count: u32) -> Self {
        assert_eq!(self.width(), 1, "only a single bit can be repeated");
        match count {
            0 => self.m.zeros(0),
            1 => self,
            _ => Self::apply(Op::Repeat(count), &[self], count),
        }
    }

    pub fn any(self) -> Self {
        self.reduce(Op::Any, false)
    }

    pub fn all(self) -> Self {
        self.reduce(Op::All, true)
    }

    /// Whether the bits are all alike, as are those of a sign that has been extended.
    pub fn is_sign_extension(self) -> Self {
        self.all() | !self.any()
    }

    pub fn eq(self, other: Self) -> Self {
        self.binary(Binary::Eq, other, 1)
    }

    pub fn ne(self, other: Self) -> Self {
        self.binary(Binary::Ne, other, 1)
    }

    /// Unsigned comparison.
    pub fn lt(self, other: Self) -> Self {
        self.binary(Binary::Lt, other, 1)
    }

    pub fn is(self, value: impl Into<u128>) -> Self {
        self.eq(self.like(value))
    }

    pub fn is_not(self, value: impl Into<u128>) -> Self {
        self.ne(self.like(value))
    }

    /// `self ? yes : no`
    pub fn mux(self, yes: Self, no: Self) -> Self {
        assert_eq!(self.width(), 1, "a condition has one bit");
        assert_eq!(yes.width(), no.width(), "the widths of a mux's inputs");
        Self::apply(Op::Mux, &[self, yes, no], yes.width())
    }

    /// The option whose number this signal holds.
    pub fn select(self, options: &[Self]) -> Self {
        assert_eq!(options.len(), 1 << self.width(), "one option per value");
        if let [only] = options {
            return *only;
        }
        let (low, high) = options.split_at(options.len() / 2);
        let rest = self.low(self.width() - 1);
        self.msb().mux(rest.select(high), rest.select(low))
    }

    /// The signal, or zero while `keep` is clear.
    pub fn gated(self, keep: Self) -> Self {
        self & keep.repeat(self.width())
    }

    /// The bit of this named signal whose number is `index`.
    pub fn index(self, index: Self) -> Self {
        assert_eq!(self.width(), 1 << index.width(), "one bit per index");
        Self::apply(Op::Index, &[self, index], 1)
    }

    /// The product's low `width` bits, on a wire of their own: inside an expression Verilog would
    /// choose the width.
    pub fn times(self, other: Self, signed: bool, width: u32, name: &str) -> Self {
        assert!(width >= self.width().max(other.width()), "`{name}` is narrower than a factor");
        let op = if signed { Binary::MulSigned } else { Binary::Mul };
        Self::apply(Op::Binary(op), &[self, other], width).named(name)
    }

    /// `self * factor + addend` in `f32`, for the model of a primitive.
    pub fn multiply_add(self, factor: Self, addend: Self) -> Self {
        Self::apply(Op::MultiplyAdd, &[self, factor, addend], 32)
    }

    /// `self + other + carry` in one carry chain.
    pub fn add_with_carry(self, other: Self, carry: Self, name: &str) -> Self {
        let chain = (cat([self, carry]) + cat([other, carry])).named(name);
        self.m.ignore("Bit 0 is there only to bring the carry in.", [chain.bit(0)]);
        chain.above(1)
    }

    /// Makes a node, delaying the earlier arguments to the latency of the latest.
    pub(super) fn apply(op: Op, args: &[Self], width: u32) -> Self {
        let latency = args.iter().filter_map(|arg| arg.pipeline_latency()).max();
        let aligned = args.iter().map(|arg| args[0].m.own(arg.at(latency.unwrap_or(0)))).collect();
        args[0].m.node(op, aligned, width, latency)
    }

    fn reduce(self, op: Op, of_nothing: bool) -> Self {
        match self.width() {
            0 => self.m.bit(of_nothing),
            1 => self,
            _ => Self::apply(op, &[self], 1),
        }
    }

    fn binary(self, op: Binary, other: Self, width: u32) -> Self {
        assert_eq!(self.width(), other.width(), "the widths of {op:?}'s operands");
        Self::apply(Op::Binary(op), &[self, other], width)
    }
}

impl Not for Sig<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Self::apply(Op::Not, &[self], self.width())
    }
}

/// Both operands and the result have one width; sums wrap.
macro_rules! operators {
    ($($trait:ident $method:ident $op:ident),*) => {$(
        impl $trait for Sig<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.binary(Binary::$op, other, self.width())
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Sub, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor);

impl Add<u32> for Sig<'_> {
    type Output = Self;

    fn add(self, value: u32) -> Self {
        self + self.like(value)
    }
}

impl Sub<u32> for Sig<'_> {
    type Output = Self;

    fn sub(self, value: u32) -> Self {
        self - self.like(value)
    }
}

/// The bits needed to hold every value from 0 to `max`; at least one.
pub(crate) fn bits_for(max: u32) -> u32 {
    (u32::BITS - max.leading_zeros()).max(1)
}
