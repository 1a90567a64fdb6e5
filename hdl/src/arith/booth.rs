//! A square in logic, with no DSP.
//!
//! Let X(i) be x / 4ⁱ, rounded to nearest with ties upwards. Then X(i) = 4·X(i + 1) + A(i), where A(i) is Booth's
//! digit, from −2 to 2, and X(i)² = 16·X(i + 1)² + 8·A(i)·X(i + 1) + A(i)². So x² is a sum of rows that get
//! shorter as they go up, with a quarter of the bits that a product's rows have.

use crate::netlist::{Sig, cat};

/// The bits at the top of x whose rounded square comes from a truth table.
const TOP_BITS: u32 = 4;

/// Some neighbouring rows' sum, worth 2^`shift`. It is signed, unless it reaches the top of the square.
#[derive(Clone, Copy)]
struct Rows<'m> {
    sum: Sig<'m>,
    shift: u32,
}

/// The square of a signed value, in one bit less than twice its width. It takes a clock for each level of
/// the adders' tree.
pub(super) fn square<'m>(x: Sig<'m>, name: &str) -> Sig<'m> {
    let width = 2 * x.width() - 1;
    let x = x.resize_signed(x.width().next_multiple_of(2));
    let rows = (x.width() - TOP_BITS) / 2;
    let mut level: Vec<_> = (0..rows).map(|n| row(x, n, &format!("{name}_row{n}"))).collect();
    level.push(top(x, width, &format!("{name}_top")));
    for depth in 1.. {
        let join = |(n, pair): (usize, &[Rows<'m>])| match *pair {
            [low, high] => added(low, high, width, &format!("{name}_level{depth}_sum{n}")),
            _ => pair[0],
        };
        level = level.chunks(2).enumerate().map(join).collect();
        if level.len() == 1 {
            break;
        }
    }
    level[0].sum
}

/// 8·A(n)·X(n + 1) + A(n)².
fn row<'m>(x: Sig<'m>, n: u32, name: &str) -> Rows<'m> {
    let (m, zero) = (x.builder(), x.builder().bit(false));
    let [is_negative, middle, below] = cat([x, zero]).above(2 * n).low(3).split([1, 1, 1]);
    let is_one = (middle ^ below).named(&format!("{name}_is_one"));
    let is_two = (!is_one & (is_negative ^ middle)).named(&format!("{name}_is_two"));
    let above = x.above(2 * n + 2);
    if n == 0 {
        m.note("For a negative digit, the bits above are rounded up: -(above + 1) is ~above.");
    }
    let factor = (above ^ is_negative.repeat(above.width())).named(&format!("{name}_factor"));
    let product = factor.resize_signed(factor.width() + 1).gated(is_one) | cat([factor, zero]).gated(is_two);
    Rows { sum: cat([product, is_two, zero, is_one]).named(name), shift: 4 * n }
}

/// X(n)² for the n that leaves [`TOP_BITS`], up to the square's `width`.
fn top<'m>(x: Sig<'m>, width: u32, name: &str) -> Rows<'m> {
    let (m, root) = (x.builder(), x.high(TOP_BITS + 1));
    let (entries, shift) = (1i32 << root.width(), 2 * (x.width() - TOP_BITS));
    let rounded = |n: i32| ((n + entries / 2) % entries - entries / 2 + 1) >> 1;
    let columns = (0..width - shift).rev().map(|bit| {
        let column: u128 = (0..entries).map(|n| u128::from(rounded(n).pow(2) >> bit & 1 == 1) << n).sum();
        m.code(&format!("HALF_SQUARE_BIT{bit}"), entries.cast_unsigned(), column).index(root)
    });
    let square = cat(columns);
    m.note("Bit n of each table is that bit of the square of n / 2, for a signed n and rounded up.");
    Rows { sum: square.named(name), shift }
}

/// A register for the sum of two neighbours. No bit of the square is worth 2^`width` or more.
fn added<'m>(low: Rows<'m>, high: Rows<'m>, width: u32, name: &str) -> Rows<'m> {
    let (gap, room) = (high.shift - low.shift, width - high.shift);
    let carried = low.sum.resize_signed(low.sum.width().max(gap + 1)).above(gap);
    let bits = (high.sum.width().max(carried.width()) + 1).min(room);
    let sum = high.sum.resize_signed(bits) + carried.resize_signed(bits);
    Rows { sum: cat([sum, low.sum.resize_signed(gap)]).register(name), shift: low.shift }
}
