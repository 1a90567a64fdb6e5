//! The arithmetic circuits. Each is a feed-forward pipeline that takes new operands every clock.

mod fixed;
pub(crate) mod float;
mod product;
mod tiles;

use std::cell::Cell;
use std::rc::Rc;

use crate::netlist::{Builder, Module, Sig};
use crate::spec::latencies::Latencies;
use crate::{Format, Tiling};
use float::Float;

/// A complex number: the real part, then the imaginary.
pub(crate) type Complex<'m> = [Sig<'m>; 2];

/// What one iteration computes.
struct Step<'m> {
    next: Complex<'m>,
    is_inside: Sig<'m>,
}

/// Declares a part of c, 0 for the real one, as an input on the clock of the signal it is added to.
type ReadC<'a, 'm> = &'a dyn Fn(usize, Sig<'m>) -> Sig<'m>;

/// One iteration's arithmetic and nothing else, so that a vendor's version can take its place.
pub(crate) fn iteration(format: Format, tiling: Tiling) -> Rc<Module> {
    let m = Builder::new("iteration");
    let limit = m.input("limit", format.limit_bits(), "The largest |z|^2 that is inside.");
    let z = [("z_re", "The real part of z."), ("z_im", "Its imaginary part.")]
        .map(|(name, doc)| m.operand(name, format.z_bits(), doc));
    let read_at = [Cell::new(0), Cell::new(0)];
    let c = |part: usize, addend: Sig<'_>| {
        read_at[part].set(addend.clocks());
        let (name, doc) = [("c_re", "The real part of c"), ("c_im", "Its imaginary part")][part];
        m.operand_at(
            name,
            format.bits(),
            addend.clocks(),
            &format!("{doc}, {} clocks after z.", addend.clocks()),
        )
    };
    let step = match format {
        Format::F32 => float::step(Float::SINGLE, tiling, z, &c, limit),
        Format::F64 => float::step(Float::DOUBLE, tiling, z, &c, limit),
        Format::Fixed(fraction) => fixed::step(fraction.bits(), tiling, z, &c, limit),
    };
    m.section("The results leave together");
    let latency = m.results(&[
        ("next_z_re", step.next[0], "The real part of z * z + c."),
        ("next_z_im", step.next[1], "Its imaginary part."),
        ("is_inside", step.is_inside, "|z|^2 <= limit"),
    ]);
    assert_eq!(
        latency,
        Latencies::of(format, tiling).iteration,
        "the stated latency of {format} for {tiling}"
    );
    m.finish(&format!(
        "One iteration in {format}: next_z = z * z + c, and is_inside = |z|^2 <= limit. next_z \
         matters only if z is inside.\n\
         Latency: {latency} clocks from z to every output, with a new z on every clock. c_re comes \
         {} clocks after its z and c_im {}, when they are needed. limit holds for a whole frame. A \
         replacement must keep this timing and every bit of the results.",
        read_at[0].get(),
        read_at[1].get(),
    ))
}

#[cfg(test)]
mod tests;
