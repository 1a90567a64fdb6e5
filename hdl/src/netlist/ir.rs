//! The data of a finished module.

use super::ram::Ram;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

pub(crate) type NodeId = usize;
pub(crate) type NetId = usize;
pub(crate) type SectionId = usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Binary {
    Add,
    Sub,
    And,
    Or,
    Xor,
    Eq,
    Ne,
    Lt,
    Mul,
    MulSigned,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Op {
    Net(NetId),
    Const(u128),
    /// Bits of a named net, from this one up.
    Slice(u32),
    /// The most significant argument comes first.
    Concat,
    Repeat(u32),
    Not,
    Any,
    All,
    Binary(Binary),
    /// Arguments: the condition, the value if set, the value if clear.
    Mux,
    /// Arguments: a named net, and the number of the bit to take.
    Index,
    /// The word of this memory at the argument.
    Read(usize),
    /// a · b + c, as a floating-point DSP does it. It has no Verilog, so its module must have a primitive.
    MultiplyAdd,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Node {
    pub op: Op,
    pub args: Vec<NodeId>,
    pub width: u32,
    /// Clocks since the pipeline's inputs; `None` outside a pipeline.
    pub latency: Option<u32>,
}

/// One branch of a register's `if … else if` chain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Arm {
    pub condition: Option<NodeId>,
    pub value: NodeId,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Driver {
    Input,
    /// `None` until it is driven.
    Output(Option<NodeId>),
    Wire(NodeId),
    /// A `localparam`, and whether it reads better in hexadecimal.
    Parameter {
        value: u128,
        is_hex: bool,
    },
    Register(Vec<Arm>),
    Child {
        child: usize,
        port: NetId,
    },
    /// A wire that takes in bits which the circuit has a reason not to read.
    Ignored(NodeId),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Net {
    pub name: String,
    pub node: NodeId,
    pub driver: Driver,
    /// A comment printed above the net's logic.
    pub note: Option<String>,
    /// For a register: what it holds, printed beside its declaration.
    pub meaning: Option<String>,
    /// For a register: synthesis must not merge it with another that holds the same.
    pub is_kept: bool,
    /// The net that this one is a delayed copy of, if the builder added it to match a pipeline's delays.
    /// A finished module has none.
    pub delays: Option<NetId>,
    /// The number of its lowest bit in the Verilog. A delayed part of a net keeps that net's numbers.
    pub lowest: u32,
    pub declared_in: SectionId,
    /// Where its logic was completed, so that all which that logic reads is declared by then.
    pub driven_in: SectionId,
}

/// A memory with one write port.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Array {
    pub name: String,
    pub shape: Ram,
    /// `None` if it is written on every clock.
    pub enable: Option<NodeId>,
    pub address: NodeId,
    pub data: NodeId,
    pub section: SectionId,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Child {
    pub name: String,
    pub module: Rc<Module>,
    /// For each port of the child, the parent's node on it.
    pub ports: Vec<(NetId, Option<NodeId>)>,
    /// Where its last input was driven.
    pub section: SectionId,
    /// The die that it is meant for, unless that is its parent's.
    pub die: Option<u32>,
}

/// Ports that are printed together, such as a channel's.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Group {
    pub title: String,
    /// For a bundle, what each port's name starts with.
    pub prefix: Option<String>,
    /// Each port, with its comment.
    pub ports: Vec<(NetId, String)>,
}

/// Something that must never happen outside reset.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Assertion {
    pub fault: Fault,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    /// This condition holds.
    Is(NodeId),
    /// `fault` holds on the clock after `earlier` did.
    After { earlier: NodeId, fault: NodeId },
    /// `value` has changed on the clock after `earlier` held.
    Changed { earlier: NodeId, value: NodeId },
}

/// A module with one clock.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Module {
    /// What follows the design's name in the module's. The core's top module has none.
    pub kind: Option<String>,
    pub doc: String,
    pub clock: &'static str,
    pub reset: Option<NetId>,
    /// A register that hands the reset on.
    pub relayed_reset: Option<NetId>,
    /// The Verilog of a vendor's primitive, which is printed in place of the logic. That logic is then only a model.
    pub primitive: Option<String>,
    /// The first has no title, and holds the ports that belong to no other.
    pub groups: Vec<Group>,
    /// The title of each concern. The first has none.
    pub sections: Vec<String>,
    pub nodes: Vec<Node>,
    pub nets: Vec<Net>,
    pub memories: Vec<Array>,
    pub children: Vec<Child>,
    pub assertions: Vec<Assertion>,
}

impl Module {
    /// Its name in a design of this name.
    pub fn name_in(&self, design: &str) -> String {
        self.kind.as_ref().map_or(design.into(), |kind| format!("{design}_{kind}"))
    }

    /// One module of each kind, from this one down, sorted by name.
    pub fn kinds(&self) -> Vec<&Self> {
        let mut kinds = BTreeMap::new();
        let mut pending = vec![self];
        while let Some(module) = pending.pop() {
            match kinds.insert(&module.kind, module) {
                Some(known) => assert!(
                    std::ptr::eq(known, module) || known == module,
                    "two different modules are named {}",
                    module.kind.as_deref().unwrap_or_default()
                ),
                None => pending.extend(module.children.iter().map(|child| &*child.module)),
            }
        }
        kinds.into_values().collect()
    }

    /// Clocks from the pipeline's start to a port; 0 if the port is outside it.
    pub fn latency_of(&self, port: &str) -> u32 {
        self.node_of(self.port(port).unwrap_or_else(|| panic!("there is no port `{port}`")))
            .latency
            .unwrap_or(0)
    }

    /// The wires that multipliers drive, here and in every child, each with the instances above it.
    pub fn products(&self) -> Box<dyn Iterator<Item = String> + '_> {
        let is_product = |net: &&Net| match net.driver {
            Driver::Wire(node) => matches!(self.nodes[node].op, Op::Binary(Binary::Mul | Binary::MulSigned)),
            _ => false,
        };
        let own = self.nets.iter().filter(is_product).map(|net| net.name.clone());
        let inner = self
            .children
            .iter()
            .flat_map(|child| child.module.products().map(|wire| format!("{}.{wire}", child.name)));
        Box::new(own.chain(inner))
    }

    pub fn node_of(&self, net: NetId) -> &Node {
        &self.nodes[self.nets[net].node]
    }

    /// Every port but the clock, group by group.
    pub fn ports(&self) -> impl Iterator<Item = NetId> {
        self.groups.iter().flat_map(|group| &group.ports).map(|&(net, _)| net)
    }

    pub fn port(&self, name: &str) -> Option<NetId> {
        self.ports().find(|&net| self.nets[net].name == name)
    }

    /// The name, the width and the comment of each port under a heading.
    pub fn ports_under(&self, title: &str) -> impl Iterator<Item = (&str, u32, &str)> {
        let ports =
            self.groups.iter().filter(move |group| group.title == title).flat_map(|group| &group.ports);
        ports.map(|(net, doc)| (self.nets[*net].name.as_str(), self.node_of(*net).width, doc.as_str()))
    }

    pub fn is_input(&self, net: NetId) -> bool {
        self.nets[net].driver == Driver::Input
    }

    /// The net and its bits, if the node is a net or a slice of one.
    pub fn as_part(&self, id: NodeId) -> Option<(NetId, Range<u32>)> {
        let node = &self.nodes[id];
        match node.op {
            Op::Net(net) => Some((net, 0..node.width)),
            Op::Slice(low) => self.as_part(node.args[0]).map(|(net, _)| (net, low..low + node.width)),
            _ => None,
        }
    }

    /// The bits that the circuit has a reason not to read, each run with its net.
    pub fn ignored_parts(&self) -> impl Iterator<Item = (NetId, Range<u32>)> {
        self.nets.iter().filter_map(|net| match net.driver {
            Driver::Ignored(part) => self.as_part(part),
            _ => None,
        })
    }

    /// A net or a slice of one, as the Verilog has it.
    pub fn name_of_part(&self, id: NodeId) -> String {
        let (net, bits) = self.as_part(id).expect("the signal is a net, or a slice of one");
        self.name_of_bits(net, &bits)
    }

    pub fn name_of_bits(&self, net: NetId, bits: &Range<u32>) -> String {
        let name = &self.nets[net].name;
        self.selector(net, bits).map_or(name.clone(), |selector| format!("{name}[{selector}]"))
    }

    /// What follows a net's name in the Verilog to pick these bits, without its brackets. `None` for all.
    pub fn selector(&self, net: NetId, bits: &Range<u32>) -> Option<String> {
        let low = self.nets[net].lowest + bits.start;
        match bits.len() as u32 {
            all if all == self.node_of(net).width => None,
            1 => Some(low.to_string()),
            count => Some(format!("{}:{low}", low + count - 1)),
        }
    }
}
