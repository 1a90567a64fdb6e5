//! A pipelined one-hot multiplexer.

use crate::netlist::Sig;
use crate::spec::tree::MUX_RADIX;

/// The input whose bit is set in `chosen`, through a tree with so many levels of registers.
pub(crate) fn one_hot_mux<'m>(
    inputs: impl Iterator<Item = Sig<'m>>,
    chosen: Sig<'m>,
    levels: u32,
    name: &str,
) -> Sig<'m> {
    or_tree(inputs.zip(0..).map(|(input, n)| input.gated(chosen.bit(n))), levels, name)
}

/// The same for inputs of which all but one are zero already.
pub(crate) fn or_tree<'m>(inputs: impl Iterator<Item = Sig<'m>>, levels: u32, name: &str) -> Sig<'m> {
    let mut signals: Vec<_> = inputs.collect();
    for level in 1..=levels {
        let join = |(n, group): (usize, &[Sig<'m>])| {
            let any = group[1..].iter().fold(group[0], |all, &sig| all | sig);
            any.builder().flop(&format!("{name}_level{level}_group{n}"), any)
        };
        signals = signals.chunks(MUX_RADIX as usize).enumerate().map(join).collect();
    }
    assert_eq!(signals.len(), 1, "`{name}` has too few levels");
    signals[0]
}
