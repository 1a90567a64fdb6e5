//! Flattens a hierarchy onto a tape.

use super::operations::Operation;
use super::tape::{FlipFlops, InstanceNets, MemoryWords, Tape};
use super::values::Slot;
use crate::netlist::ir::{Driver, Module, Net, NodeId, Op};

/// # Panics
/// If the circuit has a combinational loop.
pub(super) fn flatten(top: &Module, name: &str) -> Tape {
    let mut flattener = Flattener::default();
    flattener.enter(top, name, None);
    (0..flattener.instances.len()).for_each(|place| flattener.emit(place));
    flattener.tape
}

#[derive(Clone, Copy)]
enum Visit {
    New,
    Open,
    Done(Slot),
}

/// One instance while it is flattened.
struct Placed<'a> {
    module: &'a Module,
    /// The parent's place, and this instance's number among its children.
    parent: Option<(usize, usize)>,
    first_memory: usize,
    visits: Vec<Visit>,
}

#[derive(Default)]
struct Flattener<'a> {
    tape: Tape,
    instances: Vec<Placed<'a>>,
}

impl<'a> Flattener<'a> {
    fn enter(&mut self, module: &'a Module, name: &str, parent: Option<(usize, usize)>) -> usize {
        let place = self.instances.len();
        self.instances.push(Placed {
            module,
            parent,
            first_memory: self.tape.memories.len(),
            visits: vec![Visit::New; module.nodes.len()],
        });
        self.tape.instances.push(InstanceNets { name: name.into(), nets: Vec::new(), children: Vec::new() });
        for memory in &module.memories {
            let depth = memory.shape.depth as usize;
            let first = self.tape.values.allocate(memory.shape.width, depth);
            self.tape.memories.push(MemoryWords { first, depth });
        }
        for (number, child) in module.children.iter().enumerate() {
            let inner = self.enter(&child.module, &child.name, Some((place, number)));
            self.tape.instances[place].children.push(inner);
        }
        place
    }

    fn emit(&mut self, place: usize) {
        let module = self.instances[place].module;
        let is_signal = |net: &&Net| !matches!(net.driver, Driver::Parameter { .. } | Driver::Ignored(_));
        for net in module.nets.iter().filter(is_signal) {
            let state = self.resolve(place, net.node);
            self.tape.instances[place].nets.push((net.name.clone(), state));
            if let Driver::Register(arms) = &net.driver {
                let mut resolve = |node| self.resolve(place, node);
                let arms = arms.iter().map(|arm| (arm.condition.map(&mut resolve), resolve(arm.value)));
                let arms = arms.collect();
                let next = self.tape.values.allocate(state.width, 1);
                self.tape.registers.push(FlipFlops { state, next, arms });
            }
        }
        for memory in &module.memories {
            let enable = match memory.enable {
                Some(enable) => self.resolve(place, enable),
                None => self.constant(1, 1),
            };
            let [address, data] = [memory.address, memory.data].map(|node| self.resolve(place, node));
            self.tape.writes.push([enable, address, data]);
        }
    }

    fn constant(&mut self, width: u32, value: u128) -> Slot {
        let slot = self.tape.values.allocate(width, 1);
        self.tape.values.set_low(slot, value);
        slot
    }

    /// The node's slot, after the steps that it depends on are on the tape.
    fn resolve(&mut self, place: usize, id: NodeId) -> Slot {
        let module = self.instances[place].module;
        match std::mem::replace(&mut self.instances[place].visits[id], Visit::Open) {
            Visit::Done(slot) => {
                self.instances[place].visits[id] = Visit::Done(slot);
                return slot;
            }
            Visit::Open => panic!("a combinational loop runs through {}", module.name_in("the design")),
            Visit::New => {}
        }
        let node = &module.nodes[id];
        let slot = match node.op {
            // A register that holds a signal for several clocks has a node for each latency.
            Op::Net(net) if module.nets[net].node != id => self.resolve(place, module.nets[net].node),
            Op::Net(net) => match (&module.nets[net].driver, self.instances[place].parent) {
                (Driver::Wire(value) | Driver::Ignored(value), _) => self.resolve(place, *value),
                (Driver::Output(value), _) => {
                    self.resolve(place, value.expect("a finished module drives its outputs"))
                }
                (Driver::Parameter { value, .. }, _) => self.constant(node.width, *value),
                (Driver::Child { child, port }, _) => {
                    let inner = self.tape.instances[place].children[*child];
                    self.resolve(inner, self.instances[inner].module.nets[*port].node)
                }
                (Driver::Input, Some((parent, number))) => {
                    let ports = &self.instances[parent].module.children[number].ports;
                    let source = ports.iter().find(|(port, _)| *port == net).and_then(|p| p.1);
                    self.resolve(parent, source.expect("a finished module has no open input"))
                }
                (Driver::Input | Driver::Register(_), _) => self.tape.values.allocate(node.width, 1),
            },
            Op::Const(value) => self.constant(node.width, value),
            Op::Slice(0) if node.width == module.nodes[node.args[0]].width => {
                self.resolve(place, node.args[0])
            }
            mut op => {
                if let Op::Read(memory) = &mut op {
                    *memory += self.instances[place].first_memory;
                }
                let args: Vec<_> = node.args.iter().map(|&arg| self.resolve(place, arg)).collect();
                let result = self.tape.values.allocate(node.width, 1);
                let wide = result.is_wide() || args.iter().any(|arg| arg.is_wide());
                self.tape.steps.push(Operation { op, args, result, wide });
                result
            }
        };
        self.instances[place].visits[id] = Visit::Done(slot);
        slot
    }
}
