//! What is wrong with a finished module.

use std::ops::Range;

use super::ir::{Driver, Module, NetId};
use super::reads::{bits_read, runs};
use crate::adapter;

/// Everything that is not driven, and every bit that is not either read or ignored.
pub(super) fn faults(module: &Module) -> Vec<String> {
    let undriven = adapter::undriven(&sinks(module));
    let mut faults: Vec<_> = undriven.iter().map(|name| format!("nothing drives `{name}`")).collect();
    for ((id, net), (read, ignored)) in
        module.nets.iter().enumerate().zip(bits_read(module).into_iter().zip(bits_ignored(module)))
    {
        let bits: Vec<_> = read.into_iter().zip(ignored).collect();
        for (range, uses) in runs(&bits) {
            let fault = match (uses, &net.driver) {
                (_, Driver::Ignored(_)) => continue,
                ((false, false), _) => "is never read; remove it, or ignore it with a reason",
                ((true, true), _) => "is ignored, and yet it is read",
                ((false, true), Driver::Register(_)) if range.len() == bits.len() => {
                    "is a dead register; remove it"
                }
                _ => continue,
            };
            faults.push(format!("`{}` {fault}", part(module, id, &range)));
        }
    }
    faults
}

/// Each signal that can be declared before it is driven, and whether it has been.
fn sinks(module: &Module) -> Vec<(String, bool)> {
    let own = module.nets.iter().filter_map(|net| match &net.driver {
        Driver::Output(value) => Some((net.name.clone(), value.is_some())),
        Driver::Register(arms) => Some((net.name.clone(), !arms.is_empty())),
        _ => None,
    });
    let of_children = module.children.iter().flat_map(|child| {
        let inputs = child.ports.iter().filter(|(port, _)| child.module.is_input(*port));
        inputs
            .map(|(port, node)| (format!("{}.{}", child.name, child.module.nets[*port].name), node.is_some()))
    });
    own.chain(of_children).collect()
}

fn bits_ignored(module: &Module) -> Vec<Vec<bool>> {
    let mut ignored: Vec<_> =
        (0..module.nets.len()).map(|net| vec![false; module.node_of(net).width as usize]).collect();
    for net in &module.nets {
        if let Driver::Ignored(all) = net.driver {
            let parts = if module.as_part(all).is_some() { &[all][..] } else { &module.nodes[all].args };
            for (net, bits) in parts.iter().filter_map(|&part| module.as_part(part)) {
                ignored[net][bits.start as usize..bits.end as usize].fill(true);
            }
        }
    }
    ignored
}

fn part(module: &Module, net: NetId, bits: &Range<u32>) -> String {
    let name = &module.nets[net].name;
    module.selector(net, bits).map_or(name.clone(), |selector| format!("{name}[{selector}]"))
}
