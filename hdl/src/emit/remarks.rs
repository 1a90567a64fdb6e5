//! What a port's comment adds when the port is tied off.

use super::expression::literal;
use crate::netlist::ir::{Driver, Module, Net, NetId, NodeId, Op};

/// Says so if an output never changes, or an input makes no difference.
pub(super) fn remark(module: &Module, port: NetId) -> String {
    match constant(module, module.nets[port].node) {
        Some(value) => format!(" Always {}.", literal(module.node_of(port).width, value, false)),
        None if is_ignored(module, port) => " Ignored.".into(),
        None => String::new(),
    }
}

/// A node's value, if it is a constant here or in the child that it comes from.
fn constant(module: &Module, id: NodeId) -> Option<u128> {
    match module.nodes[id].op {
        Op::Const(value) => Some(value),
        Op::Net(net) => match module.nets[net].driver {
            Driver::Parameter { value, .. } => Some(value),
            Driver::Output(value) => constant(module, value?),
            Driver::Child { child, port } => {
                let child = &module.children[child].module;
                constant(child, child.nets[port].node)
            }
            _ => None,
        },
        _ => None,
    }
}

/// Whether all of an input is ignored: here, or by the child that its bundle is handed to.
fn is_ignored(module: &Module, port: NetId) -> bool {
    let is_here = module.ignored_parts().any(|part| part == (port, 0..module.node_of(port).width));
    is_here
        || (module.is_input(port)
            && only_taker(module, port).is_some_and(|(child, port)| is_ignored(child, port)))
}

/// The child and its port, if nothing else reads this net.
fn only_taker(module: &Module, net: NetId) -> Option<(&Module, NetId)> {
    let id = module.nets[net].node;
    let mut takers = module.children.iter().flat_map(|child| {
        child.ports.iter().filter(move |(_, node)| *node == Some(id)).map(|&(port, _)| (&*child.module, port))
    });
    let taker = takers.next().filter(|_| takers.next().is_none())?;
    let is_driving = |net: &Net| match &net.driver {
        Driver::Wire(value) | Driver::Output(Some(value)) => *value == id,
        Driver::Register(arms) => arms.iter().any(|arm| arm.value == id || arm.condition == Some(id)),
        _ => false,
    };
    let is_read =
        module.nodes.iter().any(|node| node.args.contains(&id)) || module.nets.iter().any(is_driving);
    (!is_read).then_some(taker)
}
