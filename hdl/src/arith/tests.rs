//! The integer squarers and multipliers, and a harness for any pipeline.

use std::collections::VecDeque;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::dsp::{Dsp, LutUse, Technology};
use super::product::{Int, multiply, square};
use super::tiles::Shape;
use super::{Iteration, booth};
use crate::eval::Circuit;
use crate::netlist::{Builder, Module};
use crate::{Design, Format, Tiling};

/// Streams the cases through a pipeline, one a clock, and hands each with its result to `check`.
pub(super) fn stream<const N: usize>(
    module: &Module,
    inputs: [&str; N],
    (output, latency): (&str, u32),
    cases: impl Iterator<Item = [u128; N]>,
    mut check: impl FnMut([u128; N], u128),
) {
    let mut circuit = Circuit::new(module, "test");
    let (pins, output) = (inputs.map(|name| circuit.pin(name)), circuit.pin(output));
    let mut in_flight = VecDeque::new();
    for case in cases.map(Some).chain((0..latency).map(|_| None)) {
        for (&pin, &value) in pins.iter().zip(case.iter().flatten()) {
            circuit.set(pin, value);
        }
        circuit.tick();
        in_flight.push_back(case);
        if in_flight.len() > latency as usize
            && let Some(case) = in_flight.pop_front().flatten()
        {
            check(case, circuit.get(output));
        }
    }
}

fn ones(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

fn extend(value: u128, shape: Shape) -> u128 {
    let negative = shape.signed && value >> (shape.bits - 1) == 1;
    if negative { value | !ones(shape.bits) } else { value }
}

fn check_square(technology: Technology, x: Shape, values: impl Iterator<Item = u128>) {
    let m = Builder::new("square");
    let operand = Int { sig: m.operand("x", x.bits, "x"), signed: x.signed };
    let latency = m.results(&[("y", square(technology, operand, 2 * x.bits, "square"), "y")]);
    stream(&m.finish(""), ["x"], ("y", latency), values.map(|x| [x]), |[value], result| {
        let expected = extend(value, x).wrapping_pow(2) & ones(2 * x.bits);
        assert_eq!(result, expected, "{value:#x} squared as {x:?} on {technology:?}");
    });
}

fn check_product(dsp: Dsp, a: Shape, b: Shape, values: impl Iterator<Item = [u128; 2]>) {
    let m = Builder::new("multiply");
    let [x, y] =
        [("a", a), ("b", b)].map(|(name, s)| Int { sig: m.operand(name, s.bits, name), signed: s.signed });
    let latency = m.results(&[("y", multiply(dsp, x, y, 0..a.bits + b.bits, "product"), "y")]);
    stream(&m.finish(""), ["a", "b"], ("y", latency), values, |[x, y], result| {
        let expected = extend(x, a).wrapping_mul(extend(y, b)) & ones(a.bits + b.bits);
        assert_eq!(result, expected, "{x:#x} as {a:?} times {y:#x} as {b:?} on {dsp:?}");
    });
}

fn shapes(widths: impl Iterator<Item = u32>) -> impl Iterator<Item = Shape> {
    widths.flat_map(|bits| [false, true].map(|signed| Shape { bits, signed }))
}

/// Scale models of the real tiles, so that every way of cutting is met at widths that can be
/// tried in full.
fn toy_tiles() -> impl Iterator<Item = Technology> {
    let kinds = [([5, 3], false, 2), ([6, 4], false, 3), ([3, 3], true, 2), ([4, 4], true, 0)];
    kinds.into_iter().map(|(ports, has_unsigned_mode, table_bits)| {
        let luts = Tiling::Portable.technology().luts;
        Technology {
            dsp: Dsp { ports, has_unsigned_mode, ..Tiling::Ecp5.technology().dsp },
            luts: LutUse { table_bits, infers_shift_registers: !has_unsigned_mode, ..luts },
        }
    })
}

/// A DSP that no tiling has: the iCE40's.
fn sixteen_by_sixteen() -> Technology {
    let dsp = Dsp { ports: [16, 16], ..Tiling::Ecp5.technology().dsp };
    Technology { dsp, ..Tiling::Ecp5.technology() }
}

#[test]
fn an_iteration_is_cut_up_for_whatever_dsp_it_is_given() {
    let products = |fraction, technology| {
        let design = Design::builder().format(Format::fixed(fraction)).build().unwrap();
        Iteration { technology, ..design.arithmetic().iteration() }.module().products().count()
    };
    assert_eq!([12, 14].map(|fraction| products(fraction, Tiling::Ecp5.technology())), [2, 2]);
    // q4.12 has 16 bits, and so has a part of z in q4.13. With more, an iteration is three squares of two DSPs each.
    assert_eq!([12, 13, 14].map(|fraction| products(fraction, sixteen_by_sixteen())), [2, 3, 6]);
}

#[test]
fn squarers_are_exact_for_every_value_at_small_widths() {
    for technology in toy_tiles() {
        for x in shapes(2..=13) {
            check_square(technology, x, 0..1 << x.bits);
        }
    }
}

#[test]
fn multipliers_are_exact_for_every_pair_at_small_widths() {
    for technology in toy_tiles() {
        for (a, b) in shapes(2..=8).flat_map(|a| shapes(2..=7).map(move |b| (a, b))) {
            let pairs = (0..1 << a.bits).flat_map(|x| (0..1 << b.bits).map(move |y| [x, y]));
            check_product(technology.dsp, a, b, pairs);
        }
    }
}

#[test]
fn real_tiles_are_exact_at_every_width_in_use() {
    let mut random = SmallRng::seed_from_u64(1);
    for technology in Tiling::ALL.iter().map(|tiling| tiling.technology()).chain([sixteen_by_sixteen()]) {
        for x in shapes(12..=64) {
            let top = 1 << (x.bits - 1);
            let mut values = vec![0, 1, top - 1, top, top + 1, ones(x.bits)];
            values.extend((0..30).map(|_| random.r#gen::<u128>() & ones(x.bits)));
            check_square(technology, x, values.iter().copied());
            check_product(
                technology.dsp,
                x,
                x,
                values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b])),
            );
        }
    }
}

#[test]
fn the_square_in_logic_is_exact_for_every_value_at_every_width_in_use() {
    let mut random = SmallRng::seed_from_u64(1);
    for bits in 11..=17 {
        let (m, width) = (Builder::new("square"), 2 * bits - 1);
        let (minuend, x) = (m.operand("minuend", width, "minuend"), m.operand("x", bits, "x"));
        let latency = m.results(&[("y", booth::minus_square(minuend, x, "less"), "y")]);
        let largest = 1 << (width - 1);
        let cases =
            (0..1 << bits).flat_map(|x| [0, random.gen_range(0..largest)].map(|minuend| [minuend, x]));
        stream(&m.finish(""), ["minuend", "x"], ("y", latency), cases, |[minuend, x], result| {
            let square = extend(x, Shape { bits, signed: true }).wrapping_pow(2);
            assert_eq!(result, minuend.wrapping_sub(square) & ones(width), "{minuend:#x} - {x:#x}^2");
        });
    }
}
