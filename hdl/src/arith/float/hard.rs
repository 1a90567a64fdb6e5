//! One iteration from the floating-point DSPs of Stratix 10 and Agilex 7.

use super::Float;
use super::block::{self, FloatDsp};
use crate::arith::{Complex, Step, c_for};
use crate::netlist::{Sig, cat};

const FLOAT: Float = Float::SINGLE;

/// Every DSP's result passes a register, since in a full part the next DSP may lie columns away.
pub(in crate::arith) fn step<'m>(primitive: &FloatDsp, [re, im]: Complex<'m>, limit: Sig<'m>) -> Step<'m> {
    let (m, dsp) = (limit.builder(), block::module(primitive));
    let multiply_add = |name: &str, [a, b, c]: [Sig<'m>; 3]| {
        m.call(&format!("{name}_dsp"), &dsp, &[("a", a), ("b", b), ("c", c)]).get("result")
    };
    let magnitude = |name: &str, number: Sig<'m>| {
        m.ignore("This is never negative.", [number.msb()]);
        number.low(FLOAT.bits() - 1).register(name)
    };

    m.section("im * im");
    let ii = magnitude("ii", multiply_add("ii", [im, im, m.zeros(FLOAT.bits())]));

    m.section("The escape test. A DSP doesn't give its product, so re * re is made twice");
    let sum = magnitude("sum", multiply_add("sum", [re, re, cat([m.bit(false), ii])]));
    m.ignore("The limit is positive.", [limit.msb()]);
    m.note("Magnitudes compare as integers do.");
    let is_inside = (!limit.low(sum.width()).lt(sum)).register("within_limit");

    m.section("The squares' difference, and 2 * re");
    let difference = multiply_add("difference", [re, re, cat([m.bit(true), ii])]).register("difference");
    let twice_re = doubled(re);

    m.section("Adding c");
    let c = c_for([difference, twice_re], FLOAT.bits());
    let one = m.code("ONE", FLOAT.bits(), 1f32.to_bits());
    let new_re = multiply_add("new_re", [difference, one, c[0]]).register("new_re");
    let new_im = flushed(multiply_add("new_im", [twice_re, im, c[1]]).register("new_im"));
    Step { next: [new_re, new_im], c, is_inside }
}

/// (2·re)·im rounds as 2·(re·im) does, unless that product is subnormal. Then both are at most 2⁻¹²⁵, and are lost
/// in c, which is 2⁻⁸³ or more, or else are flushed with the new im.
fn doubled(re: Sig<'_>) -> Sig<'_> {
    let parts = FLOAT.parts(re);
    re.builder().note("Zero must stay zero.");
    let exponent = parts.exponent + parts.exponent.any().resize(FLOAT.exponent_bits);
    cat([parts.sign, exponent, parts.mantissa]).register("twice_re")
}

fn flushed(im: Sig<'_>) -> Sig<'_> {
    let (m, exponent) = (im.builder(), FLOAT.parts(im).exponent);
    m.section("A tiny im becomes zero");
    let least = m.parameter("LEAST_IM_EXPONENT", FLOAT.exponent_bits, FLOAT.least_im_exponent());
    im.register_or_zero("flushed_im", exponent.lt(least))
}
