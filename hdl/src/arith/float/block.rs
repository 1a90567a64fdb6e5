//! The one module that has a vendor's primitive, and our model of that primitive.
//!
//! The DSP computes a · b + c in four clocks. It rounds the product and then the sum, and treats subnormals as zero.
//! Our model has only that mode, and stops a simulation that selects another. It has never been compared with Intel's
//! encrypted model or with a part, and rests on these sources:
//!
//! - The ports, parameters and latency are those of the Verilog and VHDL that Quartus's floating-point functions and
//!   Intel's oneAPI compiler generate for both families. Unused ports are left out, as in Intel's VHDL.
//! - The equation and the treatment of subnormal operands are from Intel's DSP user guides, 683832 and 683037.
//! - The two roundings, and the flushing of results after rounding, are from a measurement on a D5005 that the
//!   Logicaffeine project publishes. That an Agilex 7 rounds in the same way is our reading of its guide.

use std::rc::Rc;

use super::Float;
use crate::netlist::{Builder, Module};

const LATENCY: u32 = 4;

/// A vendor's floating-point DSP. The names, and the registers that make this latency, are those
/// of the files that Quartus generates for a multiply-add.
#[derive(Debug)]
pub(crate) struct FloatDsp {
    name: &'static str,
    family: &'static str,
    mode: &'static str,
    /// Each is the parameter that turns a register on.
    registers: [&'static str; 7],
    /// The ports of a · b + c, and of the result.
    ports: [&'static str; 4],
    clocks: u32,
}

impl FloatDsp {
    pub const STRATIX10: Self = Self {
        name: "fourteennm_fp_mac",
        family: "Stratix 10",
        mode: "sp_mult_add",
        registers: [
            "ay_clock",
            "az_clock",
            "ax_clock",
            "mult_2nd_pipeline_clock",
            "ax_chainin_pl_clock",
            "adder_input_clock",
            "output_clock",
        ],
        ports: ["ay", "az", "ax", "resulta"],
        clocks: 3,
    };

    pub const AGILEX7: Self = Self {
        name: "tennm_fp_mac",
        family: "Agilex 7",
        mode: "fp32_mult_add",
        registers: [
            "fp32_mult_a_clken",
            "fp32_mult_b_clken",
            "fp32_adder_a_clken",
            "mult_2nd_pipeline_clken",
            "fp32_adder_a_chainin_pl_clken",
            "adder_input_clken",
            "output_clken",
        ],
        ports: ["fp32_mult_a", "fp32_mult_b", "fp32_adder_a", "fp32_result"],
        clocks: 1,
    };

    /// Each parameter that we set, with its value.
    fn parameters(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let registers = self.registers.map(|register| (register, "0"));
        [("operation_mode", self.mode)].into_iter().chain(registers).chain([("clear_type", "none")])
    }

    fn instance(&self) -> String {
        let parameters: Vec<_> =
            self.parameters().map(|(name, value)| format!("        .{name}(\"{value}\")")).collect();
        let clock = if self.clocks == 1 { "clk" } else { "{2'b00, clk}" };
        let ports = [("clk", clock), ("ena", "3'b001"), ("clr", "2'b00")].into_iter();
        let ports = ports.chain(self.ports.into_iter().zip(["a", "b", "c", "result"]));
        let ports: Vec<_> = ports.map(|(port, wire)| format!("        .{port}({wire})")).collect();
        format!(
            "    {} #(\n{}\n    ) dsp (\n{}\n    );\n",
            self.name,
            parameters.join(",\n"),
            ports.join(",\n")
        )
    }
}

pub(super) fn module(primitive: &FloatDsp) -> Rc<Module> {
    let float = Float::SINGLE;
    let m = Builder::new(&format!("{}multiply_add", float.prefix()));
    let [a, b, c] = ["a", "b", "c"].map(|name| float.operand(&m, name));
    let result =
        (1..=LATENCY).fold(a.multiply_add(b, c), |result, n| result.register(&format!("result_d{n}")));
    m.output("result", result, "{sign, exponent, mantissa}");
    m.print_as(primitive.instance());
    m.finish(&format!(
        "result = a * b + c, in one floating-point DSP of Intel's {}. No other module of the core has a \
         vendor's primitive.\nThe product is rounded and then the sum, to nearest, ties to even; subnormals are \
         zero.\nLatency in clocks: {LATENCY}.",
        primitive.family
    ))
}

/// The primitive's name, and the Verilog of our model of it.
pub(crate) fn model(primitive: &FloatDsp) -> (&'static str, String) {
    let lines = |line: fn(&str, &str) -> String, between: &str| {
        primitive.parameters().map(|(name, value)| line(name, value)).collect::<Vec<_>>().join(between)
    };
    let [a, b, c, result] = primitive.ports;
    let values = [
        ("<name>", primitive.name),
        ("<family>", primitive.family),
        ("<parameters>", &lines(|name, _| format!("parameter [8*16-1:0] {name} = \"\""), ",\n    ")),
        ("<is_other>", &lines(|name, value| format!("{name} != \"{value}\""), "\n        || ")),
        ("<last_clock>", &(primitive.clocks - 1).to_string()),
        ("<a>", a),
        ("<b>", b),
        ("<c>", c),
        ("<result>", result),
    ];
    let text = values
        .iter()
        .fold(include_str!("block.v").into(), |text: String, (key, value)| text.replace(key, value));
    (primitive.name, text)
}
