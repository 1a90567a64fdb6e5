//! A pipelined one-hot multiplexer.

use crate::netlist::Sig;
use crate::spec::timing::{GATHER_RADIX, gather_latency};

/// The input whose bit is set in `chosen`, through a tree with a register at every level.
pub(crate) fn gather<'m>(inputs: impl Iterator<Item = Sig<'m>>, chosen: Sig<'m>, name: &str) -> Sig<'m> {
    let mut signals: Vec<_> = inputs.zip(0..).map(|(input, n)| input.gated(chosen.bit(n))).collect();
    for level in 1..=gather_latency(chosen.width()) {
        let join = |(n, group): (usize, &[Sig<'m>])| {
            let any = group[1..].iter().fold(group[0], |all, &sig| all | sig);
            chosen.builder().hold(&format!("{name}_level{level}_group{n}"), any)
        };
        signals = signals.chunks(GATHER_RADIX).enumerate().map(join).collect();
    }
    signals[0]
}
