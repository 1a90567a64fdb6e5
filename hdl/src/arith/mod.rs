//! The arithmetic circuits. Each is a feed-forward pipeline that takes new operands every clock,
//! unless it is folded. They know nothing of a design, since `spec` takes their latencies from them.

mod booth;
pub(crate) mod dsp;
pub(crate) mod fixed;
pub(crate) mod float;
mod product;
mod squarer;
mod tiles;
pub(crate) mod wide;

use std::rc::Rc;

use crate::netlist::{Builder, Module, Sig};
use dsp::Technology;
use float::Float;
use float::block::FloatDsp;

/// A complex number: the real part, then the imaginary.
pub(crate) type Complex<'m> = [Sig<'m>; 2];

/// What one iteration computes.
struct Step<'m> {
    next: Complex<'m>,
    is_inside: Sig<'m>,
    /// The inputs that were declared for c.
    c: Complex<'m>,
}

/// When a part of c comes, in words.
pub(crate) fn lag(clocks: u32) -> String {
    format!("{clocks} clock{} after z", if clocks == 1 { "" } else { "s" })
}

/// Declares c as inputs, each part on the clock of the value that it is added to.
fn c_for(addends: Complex<'_>, bits: u32) -> Complex<'_> {
    let [re, im] = addends;
    [(re, "c_re", "The real part of c"), (im, "c_im", "Its imaginary part")].map(|(addend, name, doc)| {
        let clocks = addend.latency();
        addend.builder().operand_at(name, bits, clocks, &format!("{doc}, {}.", lag(clocks)))
    })
}

/// Whether a kind of module is one of those made here.
pub(crate) fn is_operator(kind: &str) -> bool {
    kind == "iteration"
        || [Float::SINGLE, Float::DOUBLE].iter().any(|float| kind.starts_with(&float.prefix()))
}

/// How an iteration computes.
#[derive(Clone, Copy)]
pub(crate) enum Datapath {
    /// Floating point from logic and integer multipliers.
    SoftFloat(Float),
    /// Single precision in a vendor's floating-point DSPs.
    HardFloat(&'static FloatDsp),
    /// Fixed point of up to 64 bits.
    Fixed { fraction: u32 },
    /// Wider fixed point, which takes operands at most every `fold` clocks.
    Wide { fraction: u32, fold: u32 },
}

/// One iteration's arithmetic and nothing else, so that a vendor's version can take its place.
pub(crate) struct Iteration {
    /// The format's name, for the module's comment.
    pub format: String,
    pub z_bits: u32,
    pub limit_bits: u32,
    pub datapath: Datapath,
    pub technology: Technology,
}

impl Iteration {
    pub fn module(&self) -> Rc<Module> {
        let m = Builder::new("iteration");
        let (latency, [c_re, c_im]) = self.build(&m);
        let interval = match self.datapath {
            Datapath::Wide { fold: fold @ 2.., .. } => format!("at most every {fold} clocks"),
            _ => "on every clock".into(),
        };
        m.finish(&format!(
            "One iteration in {}: next_z = z * z + c, and is_inside = |z|^2 <= limit. next_z \
             matters only if z is inside.\n\
             Latency: {latency} clocks from z to every output, with a new z {interval}. c_re comes \
             {c_re} clocks after its z and c_im {c_im}, when they are needed. limit holds for a whole frame. A \
             replacement must keep this timing and every bit of the results.",
            self.format,
        ))
    }

    /// The clocks from z to every output.
    pub fn latency(&self) -> u32 {
        self.build(&Builder::new("iteration")).0
    }

    /// Returns the latency, and the clocks after z at which the parts of c come.
    fn build(&self, m: &Builder) -> (u32, [u32; 2]) {
        let limit = m.input("limit", self.limit_bits, "The largest |z|^2 that is inside.");
        let z = [("z_re", "The real part of z."), ("z_im", "Its imaginary part.")]
            .map(|(name, doc)| m.operand(name, self.z_bits, doc));
        let step = match self.datapath {
            Datapath::SoftFloat(float) => float::step(float, self.technology, z, limit),
            Datapath::HardFloat(primitive) => float::hard::step(primitive, z, limit),
            Datapath::Fixed { fraction } => fixed::step(fraction, self.technology, z, limit),
            Datapath::Wide { fraction, fold } => wide::step(fraction, self.technology, fold, z, limit),
        };
        m.section("The results leave together");
        let latency = m.results(&[
            ("next_z_re", step.next[0], "The real part of z * z + c."),
            ("next_z_im", step.next[1], "Its imaginary part."),
            ("is_inside", step.is_inside, "|z|^2 <= limit"),
        ]);
        (latency, step.c.map(Sig::latency))
    }
}

#[cfg(test)]
mod tests;
