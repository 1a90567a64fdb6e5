//! Narrows the registers that the builder added to match delays, to the bits that are read.

use std::collections::HashMap;
use std::ops::Range;

use super::ir::{Driver, Module, NetId, Node, NodeId, Op};
use super::reads::{bits_read, runs};

/// Each run of bits that is read becomes a plain register. One that is never read is left for the check.
pub(super) fn delays(module: &mut Module) {
    if module.nets.iter().all(|net| net.delays.is_none()) {
        return;
    }
    let mut pieces: HashMap<NetId, Vec<(Range<u32>, NodeId)>> = HashMap::new();
    for (id, read) in bits_read(module).into_iter().enumerate() {
        if let Some(source) = module.nets[id].delays.take() {
            let kept = runs(&read).filter(|(_, is_read)| *is_read).enumerate();
            let kept = kept.map(|(n, (bits, _))| (bits.clone(), piece(module, id, source, bits, n == 0)));
            pieces.insert(id, kept.collect());
        }
    }
    for id in 0..module.nodes.len() {
        if let (Op::Slice(_), Some((net, bits))) = (module.nodes[id].op, module.as_part(id))
            && let Some((kept, node)) =
                pieces.get(&net).into_iter().flatten().find(|(kept, _)| kept.contains(&bits.start))
        {
            (module.nodes[id].op, module.nodes[id].args) = (Op::Slice(bits.start - kept.start), vec![*node]);
        }
    }
}

/// A register for these bits of a delay. The first piece is the delay's own net.
fn piece(module: &mut Module, delay: NetId, source: NetId, bits: Range<u32>, is_first: bool) -> NodeId {
    let (width, mut id) = (bits.len() as u32, delay);
    if !is_first {
        let mut net = module.nets[delay].clone();
        (net.name, net.node, id) =
            (format!("{}_from{}", net.name, bits.start), module.nodes.len(), module.nets.len());
        module.nodes.push(Node { op: Op::Net(id), args: Vec::new(), width, age: None });
        module.nets.push(net);
    }
    let value = module.nodes.len();
    module.nodes.push(Node {
        op: Op::Slice(bits.start),
        args: vec![module.nets[source].node],
        width,
        age: None,
    });
    let net = &mut module.nets[id];
    (net.lowest, module.nodes[net.node].width) = (bits.start, width);
    if let Driver::Register(arms) = &mut net.driver {
        arms.iter_mut().for_each(|arm| arm.value = value);
    }
    net.node
}
