//! Narrows the registers that the builder added to match delays, to the bits that are read.

use std::collections::HashMap;
use std::ops::Range;

use super::ir::{Driver, Module, Net, NetId, Node, NodeId, Op};
use super::reads::{Reads, runs};

/// A register that holds some of a delay's bits: those bits, and its node.
type Piece = (Range<u32>, NodeId);

/// Each run of bits that is read becomes a plain register. A delay that is never read is left for the check.
pub(super) fn delays(module: &mut Module) {
    if module.nets.iter().all(|net| net.delays.is_none()) {
        return;
    }
    let mut pieces: HashMap<NetId, Vec<Piece>> = HashMap::new();
    for (delay, read) in Reads::of(module).nets.into_iter().enumerate() {
        let Some(source) = module.nets[delay].delays.take() else {
            continue;
        };
        for (n, (bits, _)) in runs(&read).filter(|(_, is_read)| *is_read).enumerate() {
            let net = if n == 0 { delay } else { copy(module, delay, bits.start) };
            narrow(module, net, source, &bits);
            pieces.entry(delay).or_default().push((bits, module.nets[net].node));
        }
    }
    (0..module.nodes.len()).for_each(|id| redirect(module, id, &pieces));
}

/// A further register for a delay that is read in several runs.
fn copy(module: &mut Module, delay: NetId, from_bit: u32) -> NetId {
    let (id, original) = (module.nets.len(), module.nets[delay].clone());
    let node = add(module, Op::Net(id), Vec::new(), 0);
    module.nets.push(Net { name: format!("{}_from{from_bit}", original.name), node, ..original });
    id
}

/// Makes a register take just these bits of its source.
fn narrow(module: &mut Module, net: NetId, source: NetId, bits: &Range<u32>) {
    let width = bits.len() as u32;
    let value = add(module, Op::Slice(bits.start), vec![module.nets[source].node], width);
    let net = &mut module.nets[net];
    net.lowest = bits.start;
    module.nodes[net.node].width = width;
    if let Driver::Register(arms) = &mut net.driver {
        arms.iter_mut().for_each(|arm| arm.value = value);
    }
}

/// Points a slice of a delay at the piece that now has its bits.
fn redirect(module: &mut Module, id: NodeId, pieces: &HashMap<NetId, Vec<Piece>>) {
    let (Op::Slice(low), Some((net, _))) = (module.nodes[id].op, module.as_part(id)) else {
        return;
    };
    if let Some((kept, node)) = pieces.get(&net).into_iter().flatten().find(|(kept, _)| kept.contains(&low)) {
        module.nodes[id].op = Op::Slice(low - kept.start);
        module.nodes[id].args = vec![*node];
    }
}

fn add(module: &mut Module, op: Op, args: Vec<NodeId>, width: u32) -> NodeId {
    module.nodes.push(Node { op, args, width, latency: None });
    module.nodes.len() - 1
}
