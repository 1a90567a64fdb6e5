//! The data of a finished module.

use std::rc::Rc;

pub(super) type NodeId = usize;
pub(super) type NetId = usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Binary {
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
pub(super) enum Op {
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
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Node {
    pub op: Op,
    pub args: Vec<NodeId>,
    pub width: u32,
    /// Clocks since the pipeline's inputs; `None` outside a pipeline.
    pub age: Option<u32>,
}

/// One branch of a register's `if … else if` chain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Arm {
    pub condition: Option<NodeId>,
    pub value: NodeId,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Driver {
    Input,
    Output(NodeId),
    Wire(NodeId),
    Register(Vec<Arm>),
    Child { child: usize, port: NetId },
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Net {
    pub name: String,
    pub node: NodeId,
    pub driver: Driver,
    /// A comment printed above the net's logic.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct WritePort {
    pub enable: NodeId,
    pub address: NodeId,
    pub data: NodeId,
}

/// How a memory is read, which decides what a synthesis tool may build it from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reading {
    /// Within the clock, and as soon as the clock after a write. Only LUT RAM can do that: a block
    /// RAM would take in the address's register, and so read on the very edge of the write.
    Direct,
    /// Straight into a register, so any RAM will do. What is read from the address that is being
    /// written must go unused, since a block RAM leaves it undefined.
    Registered,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Memory {
    pub name: String,
    pub reading: Reading,
    pub width: u32,
    pub depth: u32,
    pub write: WritePort,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Child {
    pub name: String,
    pub module: Rc<Module>,
    /// For each port of the child, the parent's node on it.
    pub ports: Vec<(NetId, Option<NodeId>)>,
}

/// A port of a Verilog module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Port {
    /// Its name.
    pub name: String,
    /// Its width.
    pub bits: u32,
    /// Whether it is an input.
    pub is_input: bool,
}

/// A module with one clock.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Module {
    pub(super) name: String,
    pub(super) doc: String,
    pub(super) clock: &'static str,
    pub(super) nodes: Vec<Node>,
    pub(super) nets: Vec<Net>,
    pub(super) memories: Vec<Memory>,
    pub(super) children: Vec<Child>,
}

impl Module {
    /// The clock and the other ports.
    pub(crate) fn interface(&self) -> Vec<Port> {
        let port = |net: NetId| Port {
            name: self.nets[net].name.clone(),
            bits: self.node_of(net).width,
            is_input: self.is_input(net),
        };
        let clock = Port { name: self.clock.into(), bits: 1, is_input: true };
        std::iter::once(clock).chain(self.ports().map(port)).collect()
    }

    /// Clocks from the pipeline's start to a port; 0 if the port is outside it.
    pub(crate) fn age_of(&self, port: &str) -> u32 {
        self.ports()
            .find(|&net| self.nets[net].name == port)
            .and_then(|net| self.node_of(net).age)
            .unwrap_or(0)
    }

    /// The wires that multipliers drive, here and in every child, each with the instances above it.
    pub(crate) fn products(&self) -> Box<dyn Iterator<Item = String> + '_> {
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

    pub(super) fn node_of(&self, net: NetId) -> &Node {
        &self.nodes[self.nets[net].node]
    }

    pub(super) fn ports(&self) -> impl Iterator<Item = NetId> {
        (0..self.nets.len()).filter(|&net| matches!(self.nets[net].driver, Driver::Input | Driver::Output(_)))
    }

    pub(super) fn is_input(&self, net: NetId) -> bool {
        self.nets[net].driver == Driver::Input
    }
}
