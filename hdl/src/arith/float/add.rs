//! Floating-point sums: order the operands, align the smaller, add, normalise, round.

use std::rc::Rc;

use super::normalise::{shift_right_sticky, shift_to_top};
use super::{Float, SoftFloat};
use crate::netlist::{Module, Sig, bits_for, cat};

/// Guard, round and sticky: enough to round any sum correctly.
const EXTRA_BITS: u32 = 3;

impl SoftFloat {
    pub fn add(self) -> Rc<Module> {
        self.adder("add", "result = a + b", 1)
    }

    /// An adder whose result is zero when its biased exponent would be below `least_exponent`.
    pub(super) fn add_flushing(self, least_exponent: u32) -> Rc<Module> {
        let power = self.float.bias() - least_exponent;
        let doc = format!("result = a + b, or zero if that is smaller than 2^-{power}");
        self.adder("add_flushing", &doc, least_exponent)
    }

    /// Both uses of re² and im², which share one alignment.
    pub(super) fn compare_squares(self) -> Rc<Module> {
        let float = self.float;
        let doc = "difference = a - b, and sum_within_limit = (a + b) <= limit with the sum rounded. \
                   a and b have no sign bit.";
        self.module("compare_squares", doc, |m| {
            let limit =
                m.input("limit", float.bits(), "{sign, exponent, mantissa}; holds for a whole frame.");
            m.ignore("The limit is positive.", [limit.msb()]);
            let [a, b] = ["a", "b"].map(|name| m.operand(name, float.bits() - 1, "{exponent, mantissa}"));
            let pair = align(float, a, b);
            let lesser = pair.lesser.register("lesser_aligned");
            m.section("Subtracting");
            let gap = (pair.greater - lesser).register("gap");
            let (difference, _) = round(float, pair.exponent, gap, 1);
            m.section("Adding, and comparing with the limit");
            let total = (pair.greater.resize(lesser.width() + 1) + lesser.resize(lesser.width() + 1))
                .register("total");
            let is_within = rounds_within(float, pair.exponent, total, limit);
            m.section("The results");
            vec![
                ("difference", cat([pair.swapped, difference]), "a - b"),
                ("sum_within_limit", is_within, "(a + b) <= limit"),
            ]
        })
    }

    fn adder(self, name: &str, doc: &str, least_exponent: u32) -> Rc<Module> {
        let float = self.float;
        self.module(name, doc, |m| {
            let [a, b] = ["a", "b"].map(|name| float.operand(m, name));
            m.section("The signs");
            let [a_sign, b_sign] = [(a, "a_sign"), (b, "b_sign")].map(|(x, name)| x.msb().register(name));
            let pair = align(float, a.low(float.bits() - 1), b.low(float.bits() - 1));
            m.section("Adding");
            let subtract = (a_sign ^ b_sign).register("subtract");
            let sign = pair.swapped.mux(b_sign, a_sign).register("sign");

            let width = pair.lesser.width() + 1;
            m.note("Inverted here, where the shifter's last LUT has an input to spare.");
            let addend = (pair.lesser.resize(width) ^ subtract.repeat(width)).register("addend");
            let total =
                pair.greater.resize(width).add_with_carry(addend, subtract, "chain").register("total");
            let (magnitude, nonzero) = round(float, pair.exponent, total, least_exponent);
            m.note("x + -x is +0.");
            let result_sign = (sign & (nonzero | !subtract)).register("result_sign");
            vec![("result", cat([result_sign, magnitude]), "a + b")]
        })
    }
}

/// Two significands on the greater one's scale, each with [`EXTRA_BITS`] below it.
struct Aligned<'m> {
    /// b is the greater.
    swapped: Sig<'m>,
    exponent: Sig<'m>,
    greater: Sig<'m>,
    lesser: Sig<'m>,
}

/// Aligns two magnitudes.
fn align<'m>(float: Float, a: Sig<'m>, b: Sig<'m>) -> Aligned<'m> {
    let m = a.builder();
    m.section("Ordering the operands");
    let [a_exponent, b_exponent] = [a, b].map(|x| x.high(float.exponent_bits));
    let swapped = a.lt(b).register("swapped");
    let a_lead = (a_exponent - b_exponent).register("a_lead");
    let b_lead = (b_exponent - a_exponent).register("b_lead");
    let [a, b] = [(a, "a"), (b, "b")].map(|(x, name)| {
        let [exponent, mantissa] = x.split([float.exponent_bits, float.mantissa_bits]);
        cat([exponent.any(), mantissa]).register(&format!("{name}_significand"))
    });

    let exponent = swapped.mux(b_exponent, a_exponent).register("exponent");
    let greater = cat([swapped.mux(b, a).register("greater"), m.zeros(EXTRA_BITS)]);
    let lesser = cat([swapped.mux(a, b).register("lesser"), m.zeros(EXTRA_BITS)]);
    m.section("Aligning the lesser");
    let lead = swapped.mux(b_lead, a_lead).named("lead");
    let bits = bits_for(lesser.width() - 1);
    m.note("Saturated: any longer shift leaves only the sticky bit too.");
    let distance = (lead.resize(bits) | lead.above(bits).any().repeat(bits)).register("distance");
    Aligned { swapped, exponent, greater, lesser: shift_right_sticky(lesser, distance) }
}

/// The magnitude of a sum on the scale of `exponent`, and whether the sum is other than zero.
/// `total` may have one bit more than an aligned significand, for a carry.
fn round<'m>(float: Float, exponent: Sig<'m>, total: Sig<'m>, least_exponent: u32) -> (Sig<'m>, Sig<'m>) {
    let m = total.builder();
    let below = total.width() - float.mantissa_bits - 1;
    let carry_bits = below - EXTRA_BITS;
    m.section("Normalising");
    let (normal, distance) = shift_to_top(total);
    let [nonzero, mantissa, half, rest] = normal.split([1, float.mantissa_bits, 1, below - 1]);
    let distance = distance.register("normal_distance");

    m.section("Rounding");
    // The result's exponent is exponent + carry_bits − distance.
    let wide = float.exponent_bits.max(distance.width());
    let exponent = exponent.at(normal.latency() - 1);
    m.note("The longest normalising shift that keeps the result in range.");
    let is_too_small = match least_exponent - carry_bits {
        0 => exponent.resize(wide).register("headroom").lt(distance.resize(wide)),
        floor => {
            let headroom = (exponent.resize(wide + 1) - floor).register("signed_headroom");
            headroom.msb() | headroom.lt(distance.resize(wide + 1))
        }
    };
    let flush = (!nonzero | is_too_small).named("flush");

    let raised = (exponent + (carry_bits + 1)).register("raised");
    let round_up = (half & (rest.any() | mantissa.bit(0))).named("round_up");
    let change = cat([!distance.resize(float.exponent_bits), round_up.resize(float.mantissa_bits)]);
    m.note("One carry chain subtracts the distance, rounds, and carries the rounding into the exponent.");
    ((cat([raised, mantissa]) + change).register_or_zero("rounded", flush), nonzero)
}

/// Whether a sum of two magnitudes, once rounded, is at most `limit`. It never forms the rounded sum.
fn rounds_within<'m>(float: Float, exponent: Sig<'m>, total: Sig<'m>, limit: Sig<'m>) -> Sig<'m> {
    let (carried, width) = (total.msb(), total.width() - 1);
    let normal = carried.mux(total.low(width), total.shifted_up(1).low(width)).named("total_normal");
    let [mantissa, half, rest] = normal.split([float.mantissa_bits, 1, EXTRA_BITS]);
    let round_up = half & (rest.any() | mantissa.bit(0));
    let exponent = exponent + carried.resize(float.exponent_bits);
    let truncated = cat([exponent, mantissa, round_up]).register("total_truncated");
    total.builder().note("x + round_up <= limit exactly when {x, round_up} <= {limit, 0}.");
    (!cat([limit.low(float.bits() - 1), carried.like(false)]).lt(truncated)).register("within_limit")
}
