//! Integers to floating point.

use std::rc::Rc;

use super::SoftFloat;
use super::normalise::shift_to_top;
use crate::netlist::{Module, cat};

impl SoftFloat {
    /// The integer must fit the mantissa, and must not be the most negative of its width.
    pub fn convert(self, bits: u32) -> Rc<Module> {
        let float = self.float;
        self.module("from_integer", "result = a, a two's complement integer. This is exact.", |m| {
            let a = m.operand("a", bits, "Two's complement.");
            m.section("Sign and magnitude");
            let sign = a.msb().register("sign");
            let low = a.low(bits - 1);
            let magnitude =
                ((low ^ a.msb().repeat(bits - 1)) + a.msb().resize(bits - 1)).register("magnitude");
            m.section("Normalising");
            let (normal, distance) = shift_to_top(magnitude);
            let largest = m.constant(float.exponent_bits, float.bias() + bits - 2);
            let exponent = largest - distance.register("distance").resize(float.exponent_bits);
            let exponent = exponent.register_or_zero("exponent", !normal.msb());
            let padding = m.zeros(float.mantissa_bits - (bits - 2));
            vec![(
                "result",
                cat([sign, exponent, normal.low(bits - 2), padding]),
                "{sign, exponent, mantissa}",
            )]
        })
    }
}
