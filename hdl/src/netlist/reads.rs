//! Which bits of a module's nets have any effect on its outputs or its children.

use std::ops::Range;

use super::ir::{Driver, Module, NetId, NodeId, Op};

/// For each net, whether each of its bits is read. Assertions don't count, and nor does logic that
/// only feeds itself.
pub(super) fn bits_read(module: &Module) -> Vec<Vec<bool>> {
    let mut search = Search {
        module,
        read: (0..module.nets.len()).map(|net| vec![false; module.node_of(net).width as usize]).collect(),
        is_net_reached: vec![false; module.nets.len()],
        is_node_reached: vec![false; module.nodes.len()],
        pending: Vec::new(),
    };
    let outputs = module.ports().filter(|&port| !module.is_input(port));
    search.pending.extend(outputs.map(|port| module.nets[port].node));
    for child in &module.children {
        let inputs = child.ports.iter().filter(|(port, _)| child.module.is_input(*port));
        search.pending.extend(inputs.filter_map(|(_, node)| *node));
    }
    while let Some(id) = search.pending.pop() {
        search.visit(id);
    }
    search.read
}

/// The runs of equal values, each with its range of bits.
pub(super) fn runs<T: Copy + PartialEq>(bits: &[T]) -> impl Iterator<Item = (Range<u32>, T)> {
    bits.chunk_by(|a, b| a == b).scan(0, |low, run| {
        let range = *low..*low + run.len() as u32;
        *low = range.end;
        Some((range, run[0]))
    })
}

struct Search<'a> {
    module: &'a Module,
    read: Vec<Vec<bool>>,
    is_net_reached: Vec<bool>,
    is_node_reached: Vec<bool>,
    pending: Vec<NodeId>,
}

impl Search<'_> {
    fn visit(&mut self, id: NodeId) {
        if std::mem::replace(&mut self.is_node_reached[id], true) {
            return;
        }
        if let Some((net, bits)) = self.module.as_part(id) {
            return self.mark(net, bits);
        }
        let node = &self.module.nodes[id];
        self.pending.extend(&node.args);
        if let Op::Read(memory) = node.op {
            let memory = &self.module.memories[memory];
            self.pending.extend(memory.enable.into_iter().chain([memory.address, memory.data]));
        }
    }

    fn mark(&mut self, id: NetId, bits: Range<u32>) {
        self.read[id][bits.start as usize..bits.end as usize].fill(true);
        let net = &self.module.nets[id];
        // A delay needs of its source only the bits that are wanted of it.
        if let Some(source) = net.delays {
            self.mark(source, bits);
        }
        if std::mem::replace(&mut self.is_net_reached[id], true) {
            return;
        }
        match &net.driver {
            Driver::Output(value) => self.pending.extend(value),
            Driver::Wire(value) => self.pending.push(*value),
            Driver::Register(arms) => {
                self.pending.extend(arms.iter().filter_map(|arm| arm.condition));
                self.pending.extend(arms.iter().filter(|_| net.delays.is_none()).map(|arm| arm.value));
            }
            Driver::Input | Driver::Parameter { .. } | Driver::Child { .. } | Driver::Ignored(_) => {}
        }
    }
}
