//! What is wrong with a finished module.

use super::ir::{Driver, Module};
use super::reads::{Reads, runs};
use crate::adapter;

/// Everything that is not driven, and every bit that is not either read or ignored.
pub(super) fn faults(module: &Module) -> Vec<String> {
    let undriven = adapter::undriven(&sinks(module));
    let mut faults: Vec<_> = undriven.iter().map(|name| format!("nothing drives `{name}`")).collect();

    let reads = Reads::of(module);
    let unread = module.memories.iter().zip(reads.memories).filter(|(_, is_read)| !is_read);
    faults.extend(unread.map(|(memory, _)| format!("`{}` is never read; remove it", memory.name)));

    for (id, (read, ignored)) in reads.nets.into_iter().zip(bits_ignored(module)).enumerate() {
        let uses: Vec<_> = read.into_iter().zip(ignored).collect();
        for (bits, (is_read, is_ignored)) in runs(&uses) {
            let fault = match (is_read, is_ignored, &module.nets[id].driver) {
                (_, _, Driver::Ignored(_)) => continue,
                (false, false, _) => "is never read; remove it, or ignore it with a reason",
                (true, true, _) => "is ignored, and yet it is read",
                (false, true, Driver::Register(_)) if bits.len() == uses.len() => {
                    "is a dead register; remove it"
                }
                _ => continue,
            };
            faults.push(format!("`{}` {fault}", module.name_of_bits(id, &bits)));
        }
    }
    faults
}

/// Each signal that can be declared before it is driven, and whether it has been. A reset alone doesn't
/// drive a register.
fn sinks(module: &Module) -> Vec<(String, bool)> {
    let reset = module.reset.map(|net| module.nets[net].node);
    let own = module.nets.iter().filter_map(|net| match &net.driver {
        Driver::Output(value) => Some((net.name.clone(), value.is_some())),
        Driver::Register(arms) => {
            let is_updated = arms.iter().any(|arm| reset.is_none() || arm.condition != reset);
            Some((net.name.clone(), is_updated))
        }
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
    for (net, bits) in module.ignored_parts() {
        ignored[net][bits.start as usize..bits.end as usize].fill(true);
    }
    ignored
}
