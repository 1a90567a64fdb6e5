//! The unrolled iterations, and the count of how far each pixel got.

use std::rc::Rc;

use crate::netlist::{Builder, Module};
use crate::{Design, arith};

/// What travels from stage to stage.
const CARRIED: [&str; 6] = ["z_re", "z_im", "c_re", "c_im", "alive", "reached"];

fn stage(design: &Design) -> Rc<Module> {
    let (m, format) = (Builder::new("stage"), design.format());
    let arithmetic = arith::iteration(format, design.tiling());
    let limit = ("limit", m.input("limit", format.limit_bits()));
    let [z_re, z_im] = ["z_re", "z_im"].map(|name| (name, m.operand(name, format.z_bits())));
    let [c_re, c_im] =
        ["c_re", "c_im"].map(|name| (name, m.operand_at(name, format.bits(), arithmetic.age_of(name))));
    let alive = m.operand("alive", 1);
    let reached = m.operand("reached", crate::Widths::of(design).stage);

    let iteration = m.call("iteration", &arithmetic, &[z_re, z_im, c_re, c_im, limit]);
    iteration.export("next_");
    let latency = m.results(&[
        ("next_alive", alive & iteration.get("is_inside")),
        ("next_reached", (reached + alive.resize(reached.width())).cut("counted")),
    ]);
    for (name, c) in [c_re, c_im] {
        m.output(&format!("next_{name}"), c.at(c.clocks() + latency));
    }
    m.finish(&format!(
        "One stage of the calculation. alive falls at a pixel's first escape and stays low. \
         reached counts up in each stage that the pixel enters alive. c runs behind z by as much as the iteration wants, so that one unbroken shift register carries it through the stage.\nLatency in clocks: {latency}."
    ))
}

pub(super) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("chain");
    let limit = m.input("limit", design.format().limit_bits());
    let format = design.format();
    let widths = [format.z_bits(), format.z_bits(), format.bits(), format.bits()];
    let mut carried: Vec<_> =
        CARRIED.into_iter().zip(widths).map(|(name, width)| m.operand(name, width)).collect();
    carried.extend([m.bit(true), !m.zeros(crate::Widths::of(design).stage)]);
    let (stage, mut before_last) = (stage(design), Vec::new());
    for n in 0..design.unroll() {
        let mut operands: Vec<_> = CARRIED.into_iter().zip(carried.iter().copied()).collect();
        operands.push(("limit", limit));
        let stage = m.call(&format!("stage{n}"), &stage, &operands);
        before_last =
            std::mem::replace(&mut carried, CARRIED.map(|name| stage.get(&format!("next_{name}"))).into());
    }
    // The last stage's c would come too late for its z, so it is taken from before that stage.
    let latency = carried[0].clocks();
    for (name, (sig, earlier)) in CARRIED.iter().zip(carried.into_iter().zip(before_last)) {
        m.output(&format!("last_{name}"), if sig.clocks() > latency { earlier.at(latency) } else { sig });
    }
    m.finish(&format!(
        "{} iterations in a row, with no clock enable. last_reached is the number, from 0, of the \
         last stage that the pixel entered alive, and last_alive says that it passed that one too: \
         their sum is the steps it took.\nLatency in clocks: {latency}.",
        design.unroll(),
    ))
}
