//! Which bits of a module's nets have any effect on its outputs or its children.

use std::collections::HashSet;
use std::ops::Range;

use super::ir::{Driver, Module, NetId, NodeId, Op};

/// Assertions don't count as reading, and nor does logic that only feeds itself.
pub(super) struct Reads {
    /// For each net, whether each of its bits is read.
    pub nets: Vec<Vec<bool>>,
    pub memories: Vec<bool>,
}

impl Reads {
    pub fn of(module: &Module) -> Self {
        let nets = (0..module.nets.len()).map(|net| vec![false; module.node_of(net).width as usize]);
        let reads = Self { nets: nets.collect(), memories: vec![false; module.memories.len()] };
        let mut backtrack = Backtrack { module, reads, seen: HashSet::new(), pending: Vec::new() };
        let outputs = module.ports().filter(|&port| !module.is_input(port));
        backtrack.want_all(outputs.map(|port| module.nets[port].node));
        for child in &module.children {
            let inputs = child.ports.iter().filter(|(port, _)| child.module.is_input(*port));
            backtrack.want_all(inputs.filter_map(|(_, node)| *node));
        }
        while let Some((id, bits)) = backtrack.pending.pop() {
            backtrack.visit(id, bits);
        }
        backtrack.reads
    }
}

/// The runs of equal values, each with its range of bits.
pub(super) fn runs<T: Copy + PartialEq>(bits: &[T]) -> impl Iterator<Item = (Range<u32>, T)> {
    bits.chunk_by(|a, b| a == b).scan(0, |low, run| {
        let range = *low..*low + run.len() as u32;
        *low = range.end;
        Some((range, run[0]))
    })
}

/// Works back from the outputs. Wiring and delays need just the bits that are wanted of them, and all
/// other logic needs the whole of its operands.
struct Backtrack<'a> {
    module: &'a Module,
    reads: Reads,
    seen: HashSet<(NodeId, Range<u32>)>,
    pending: Vec<(NodeId, Range<u32>)>,
}

impl Backtrack<'_> {
    fn want(&mut self, id: NodeId, bits: Range<u32>) {
        if !bits.is_empty() && self.seen.insert((id, bits.clone())) {
            self.pending.push((id, bits));
        }
    }

    fn want_all(&mut self, nodes: impl IntoIterator<Item = NodeId>) {
        nodes.into_iter().for_each(|id| self.want(id, 0..self.module.nodes[id].width));
    }

    fn visit(&mut self, id: NodeId, bits: Range<u32>) {
        let node = &self.module.nodes[id];
        match node.op {
            Op::Net(net) => self.visit_net(net, bits),
            Op::Slice(low) => self.want(node.args[0], low + bits.start..low + bits.end),
            Op::Concat => {
                let mut low = 0;
                for &part in node.args.iter().rev() {
                    let high = low + self.module.nodes[part].width;
                    self.want(part, bits.start.clamp(low, high) - low..bits.end.clamp(low, high) - low);
                    low = high;
                }
            }
            Op::Read(index) => {
                self.reads.memories[index] = true;
                let memory = &self.module.memories[index];
                self.want_all(memory.enable.into_iter().chain([memory.address, memory.data, node.args[0]]));
            }
            _ => self.want_all(node.args.iter().copied()),
        }
    }

    fn visit_net(&mut self, id: NetId, bits: Range<u32>) {
        self.reads.nets[id][bits.start as usize..bits.end as usize].fill(true);
        let net = &self.module.nets[id];
        match &net.driver {
            Driver::Output(Some(value)) | Driver::Wire(value) => self.want(*value, bits),
            Driver::Register(arms) => {
                self.want_all(arms.iter().filter_map(|arm| arm.condition));
                match net.delays {
                    Some(source) => self.want(self.module.nets[source].node, bits),
                    None => self.want_all(arms.iter().map(|arm| arm.value)),
                }
            }
            Driver::Output(None) | Driver::Input | Driver::Parameter { .. } => {}
            Driver::Child { .. } | Driver::Ignored(_) => {}
        }
    }
}
