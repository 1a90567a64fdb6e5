//! Floating-point products.

use std::rc::Rc;

use super::{Float, Parts, SoftFloat};
use crate::arith::product::{Int, multiply, square};
use crate::netlist::{Module, Sig, cat};

impl SoftFloat {
    pub fn multiply(self) -> Rc<Module> {
        self.product("multiply", "result = a * b", 0)
    }

    /// Doubling is exact, so it is only a different bias.
    pub(super) fn multiply_twice(self) -> Rc<Module> {
        self.product("multiply_twice", "result = 2 * (a * b)", 1)
    }

    pub(super) fn square(self) -> Rc<Module> {
        let float = self.float;
        self.module("square", "result = a * a, without its sign bit, which would be 0", |m| {
            let a = float.parts(float.operand(m, "a"));
            m.ignore("A square is the same for either sign.", [a.sign]);
            m.section("The significand's square");
            let exact = square(self.technology, significand(a, "a"), float.product_bits(), "exact");
            let exponents = cat([a.exponent, m.zeros(1)]);
            // The square of a zero underflows by itself.
            vec![("result", round(float, exact, exponents, m.bit(false), 0), "{exponent, mantissa}")]
        })
    }

    fn product(self, name: &str, doc: &str, doublings: u32) -> Rc<Module> {
        let float = self.float;
        self.module(name, doc, |m| {
            let [a, b] = ["a", "b"].map(|name| float.parts(float.operand(m, name)));
            m.section("The significands' product");
            let bits = 0..float.product_bits();
            let exact =
                multiply(self.technology.dsp, significand(a, "a"), significand(b, "b"), bits, "exact");
            m.section("Sign and exponent");
            let wide = float.exponent_bits + 1;
            let exponents = (a.exponent.resize(wide) + b.exponent.resize(wide)).register("exponents");
            let is_zero = (!a.exponent.any() | !b.exponent.any()).register("is_zero");
            let sign = (a.sign ^ b.sign).register("sign");
            let magnitude = round(float, exact, exponents, is_zero, doublings);
            vec![("result", cat([sign, magnitude]), "{sign, exponent, mantissa}")]
        })
    }
}

fn significand<'m>(number: Parts<'m>, name: &str) -> Int<'m> {
    Int::unsigned(cat([number.sign.like(true), number.mantissa]).named(&format!("{name}_significand")))
}

/// The magnitude of a product, from its exact significand in [1, 4) and its biased exponents' sum.
fn round<'m>(float: Float, exact: Sig<'m>, exponents: Sig<'m>, is_zero: Sig<'m>, doublings: u32) -> Sig<'m> {
    let (m, mantissa_bits) = (exact.builder(), float.mantissa_bits);
    m.section("Normalising and rounding");
    m.note("The exponent if the significand is below 2; its top bit is a sign.");
    let least = (exponents.resize(float.exponent_bits + 2) - (float.bias() - doublings)).register("least");

    let over_two = exact.msb();
    let below_leading_one = |one: u32| exact.bits(one - mantissa_bits - 1..one);
    let normal = over_two.mux(below_leading_one(exact.width() - 1), below_leading_one(exact.width() - 2));
    let [mantissa, half] = normal.named("normal").split([mantissa_bits, 1]);
    let sticky = exact.low(mantissa_bits - 1).any() | (over_two & exact.bit(mantissa_bits - 1));
    let round_up = (half & (sticky | mantissa.bit(0))).register("round_up");
    let exponent = least.low(float.exponent_bits) + over_two.resize(float.exponent_bits);
    let truncated = cat([exponent, mantissa]).register("truncated");
    let flush = (is_zero | least.msb() | (!least.any() & !over_two)).register("flush");

    m.note("A carry out of the mantissa moves into the exponent.");
    (truncated + round_up.resize(truncated.width())).register_or_zero("rounded", flush)
}
