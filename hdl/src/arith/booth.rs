//! Subtracting a square in logic, with no DSP.
//!
//! Let X(i) be x / 4ⁱ, rounded to nearest with ties upwards. Then X(i) = 4·X(i + 1) + A(i), where A(i) is Booth's
//! digit, from −2 to 2, and X(i)² = 16·X(i + 1)² + 8·A(i)·X(i + 1) + A(i)². So x² is a sum of rows that get
//! shorter as they go up, with a quarter of the bits that a product's rows have.
//!
//! A row's bit depends on five bits of x. With a bit of the running difference, that fills the six-input LUT which a
//! carry chain needs anyway. So the rows are subtracted one after another: a tree would add a LUT for each inner bit.

use crate::netlist::{Sig, cat};

/// The most bits at the top of x whose rounded square comes from a truth table. With the bit that rounds them, they
/// fill a LUT.
const TOP_BITS: u32 = 5;
/// The carry chains overlap, so two in a clock take little longer than one.
const ROWS_IN_A_CLOCK: u32 = 2;
/// Each row is worth 2^`ROW_SHIFT` times the one before.
const ROW_SHIFT: u32 = 4;

/// `minuend` − x², for a signed x and an unsigned minuend of one bit less than twice its width. The result is signed
/// and as wide as the minuend, which must be below the largest square.
pub(super) fn minus_square<'m>(minuend: Sig<'m>, x: Sig<'m>, name: &str) -> Sig<'m> {
    let rows = (x.width() - TOP_BITS).div_ceil(2);
    // The first row's adder takes as much of the minuend as it has columns for, and the last adder the rest.
    let first_bits = x.width() + 2;
    let (mut rest, mut done) = (minuend.low(first_bits).resize(first_bits + 1), Vec::new());
    for n in 0..rows {
        let row = row(x.at(x.latency() + n / ROWS_IN_A_CLOCK), n, &format!("{name}_row{n}"));
        let bits = row.width() + 1 + u32::from(n == 0);
        let (less, name) =
            (rest.resize_signed(bits) - row.resize_signed(bits), format!("{name}_after_row{n}"));
        let ends_clock = (n + 1) % ROWS_IN_A_CLOCK == 0 || n + 1 == rows;
        let less = if ends_clock { less.register(&name) } else { less.named(&name) };
        done.insert(0, less.low(ROW_SHIFT));
        rest = less.above(ROW_SHIFT);
    }
    let below_top = cat([rest].into_iter().chain(done)).named(&format!("{name}_below_top"));

    let shift = ROW_SHIFT * rows;
    let top = top(x.at(below_top.latency() - 1), rows, &format!("{name}_top"));
    let upper = cat([minuend.above(first_bits), minuend.builder().zeros(first_bits)]);
    let top_less = (upper.above(shift) - top).register(&format!("{name}_after_top"));
    let from = first_bits.min(shift);
    let upper = cat([top_less, upper.bits(from..shift)]);
    let sum = (upper + below_top.above(from).resize_signed(upper.width())).named(&format!("{name}_upper"));
    cat([sum, below_top.low(from)]).named(name)
}

/// 8·A(n)·X(n + 1) + A(n)².
fn row<'m>(x: Sig<'m>, n: u32, name: &str) -> Sig<'m> {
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
    cat([product, is_two, zero, is_one]).named(name)
}

/// X(n)².
fn top<'m>(x: Sig<'m>, n: u32, name: &str) -> Sig<'m> {
    let (m, root) = (x.builder(), x.above(2 * n - 1));
    let entries = 1i32 << root.width();
    let rounded = |n: i32| ((n + entries / 2) % entries - entries / 2 + 1) >> 1;
    let columns = (0..2 * root.width() - 3).rev().map(|bit| {
        let column: u128 = (0..entries).map(|n| u128::from(rounded(n).pow(2) >> bit & 1 == 1) << n).sum();
        m.code(&format!("HALF_SQUARE_BIT{bit}"), entries.cast_unsigned(), column).index(root)
    });
    let square = cat(columns);
    m.note("Bit n of each table is that bit of the square of n / 2, for a signed n and rounded up.");
    square.named(name)
}
