//! Floating-point operators, generic in exponent and mantissa width.
//!
//! They round to nearest, ties to even. A zero exponent means zero, and a result below the normal
//! range becomes zero. There is no infinity or NaN: nothing overflows before a point has escaped.

mod add;
pub(crate) mod block;
mod convert;
pub(super) mod hard;
mod multiply;
mod normalise;

use std::rc::Rc;

use super::dsp::Technology;
use super::{Complex, Step, c_for};
use crate::netlist::{Builder, Module, Sig, cat};

/// An IEEE 754 layout.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Float {
    pub exponent_bits: u32,
    pub mantissa_bits: u32,
}

/// The fields of a number.
#[derive(Clone, Copy)]
struct Parts<'m> {
    sign: Sig<'m>,
    exponent: Sig<'m>,
    mantissa: Sig<'m>,
}

impl Float {
    pub const SINGLE: Self = Self { exponent_bits: 8, mantissa_bits: 23 };
    pub const DOUBLE: Self = Self { exponent_bits: 11, mantissa_bits: 52 };

    pub fn bits(self) -> u32 {
        1 + self.exponent_bits + self.mantissa_bits
    }

    /// What the name of each of its operators starts with.
    pub(super) fn prefix(self) -> String {
        format!("f{}_", self.bits())
    }

    /// The width of the exact product of two significands.
    fn product_bits(self) -> u32 {
        2 * (self.mantissa_bits + 1)
    }

    pub fn bias(self) -> u32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// Whether a number's magnitude is below 2^`power`.
    pub fn is_below_power<'m>(self, number: Sig<'m>, power: u32) -> Sig<'m> {
        let exponent = self.parts(number).exponent;
        exponent.lt(exponent.like(self.bias() + power))
    }

    /// The bits of a number that [`Float::is_below_power`] doesn't read: its sign and its mantissa.
    pub fn beside_exponent(self, number: Sig<'_>) -> [Sig<'_>; 2] {
        let parts = self.parts(number);
        [parts.sign, parts.mantissa]
    }

    /// Whether two numbers are equal. A zero may have either sign.
    pub fn is_equal<'m>(self, a: Sig<'m>, b: Sig<'m>) -> Sig<'m> {
        let has_same_sign = !(a.msb() ^ b.msb()) | !self.parts(b).exponent.any();
        a.low(self.bits() - 1).eq(b.low(self.bits() - 1)) & has_same_sign
    }

    /// Whether a number is below zero.
    pub fn is_negative(self, number: Sig<'_>) -> Sig<'_> {
        number.msb() & self.parts(number).exponent.any()
    }

    /// A magnitude below 2, cut down to one integer bit and `fraction` more, and whether it is below 2.
    pub fn truncated(self, number: Sig<'_>, fraction: u32) -> (Sig<'_>, Sig<'_>) {
        let Parts { exponent, mantissa, .. } = self.parts(number);
        // The bias is all ones, so these bits of the exponent tell the place of the result's leading one.
        let places = (fraction + 1).next_power_of_two().ilog2();
        let significand = cat([number.msb().like(true), mantissa.high(fraction)]);
        let kept = |code: u32| (code + fraction + 2).saturating_sub(1 << places);
        let shifted: Vec<_> =
            (0..1 << places).map(|code| significand.high(kept(code)).resize(fraction + 1)).collect();
        let is_in_reach = exponent.above(places).is(self.bias() >> places);
        (exponent.low(places).select(&shifted).gated(is_in_reach), !exponent.msb())
    }

    /// The biased exponent below which a new imaginary part becomes zero: that of 2⁻¹²⁰ in single
    /// precision and of 2⁻¹⁰⁰⁰ in double. The rule hides the flushing of subnormals.
    fn least_im_exponent(self) -> u32 {
        self.bias() - if self.bits() == 32 { 120 } else { 1000 }
    }

    /// Declares an operator's input.
    fn operand<'m>(self, m: &'m Builder, name: &str) -> Sig<'m> {
        m.operand(name, self.bits(), "{sign, exponent, mantissa}")
    }

    fn parts(self, number: Sig<'_>) -> Parts<'_> {
        let [sign, exponent, mantissa] = number.split([1, self.exponent_bits, self.mantissa_bits]);
        Parts { sign, exponent, mantissa }
    }
}

/// An operator's output: its name, its value and its comment.
type Output<'m> = (&'static str, Sig<'m>, &'static str);

/// Makes the operators of one format, from logic and integer multipliers.
#[derive(Clone, Copy)]
pub(crate) struct SoftFloat {
    float: Float,
    technology: Technology,
    stallable: bool,
}

impl SoftFloat {
    pub fn new(float: Float, technology: Technology) -> Self {
        Self { float, technology, stallable: false }
    }

    /// The same operators with a clock enable.
    pub fn stallable(self) -> Self {
        Self { stallable: true, ..self }
    }

    /// A module whose `body` gives its outputs.
    fn module(
        self,
        name: &str,
        doc: &str,
        body: impl for<'m> FnOnce(&'m Builder) -> Vec<Output<'m>>,
    ) -> Rc<Module> {
        let (suffix, when) = match self.stallable {
            true => ("_stallable", "clocks with enable high"),
            false => ("", "clocks"),
        };
        let m = Builder::new(&format!("{}{name}{suffix}", self.float.prefix()));
        if self.stallable {
            m.stallable();
        }
        let mut latencies = Vec::new();
        for (name, value, doc) in body(&m) {
            m.output(name, value, doc);
            latencies.push(format!("{} to {name}", value.latency()));
        }
        m.finish(&format!(
            "{doc}\nRounds to nearest, ties to even; subnormals are zero; no infinity or NaN.\n\
             Latency in {when}: {}.",
            latencies.join(", ")
        ))
    }
}

pub(super) fn step<'m>(
    float: Float,
    technology: Technology,
    [re, im]: Complex<'m>,
    limit: Sig<'m>,
) -> Step<'m> {
    let (m, ops) = (limit.builder(), SoftFloat::new(float, technology));
    m.section("The three products");
    let squarer = ops.square();
    let rr = m.call("rr", &squarer, &[("a", re)]).get("result");
    let ii = m.call("ii", &squarer, &[("a", im)]).get("result");
    let twice_ri = m.call("twice_ri", &ops.multiply_twice(), &[("a", re), ("b", im)]).get("result");

    m.section("The squares' difference, and the escape test");
    let squares = m.call("squares", &ops.compare_squares(), &[("a", rr), ("b", ii), ("limit", limit)]);
    let difference = squares.get("difference");
    m.section("Adding c");
    let c = c_for([difference, twice_ri], float.bits());
    let new_re = m.call("new_re", &ops.add(), &[("a", difference), ("b", c[0])]);
    let flushing = ops.add_flushing(float.least_im_exponent());
    let new_im = m.call("new_im", &flushing, &[("a", twice_ri), ("b", c[1])]);
    Step { next: [new_re.get("result"), new_im.get("result")], c, is_inside: squares.get("sum_within_limit") }
}

#[cfg(test)]
mod tests;
