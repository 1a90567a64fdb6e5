//! A top module that lets the core be placed and routed on a package with few pins.

use std::rc::Rc;

use super::top;
use crate::netlist::{Builder, Module, cat};
use crate::spec::design::Design;

pub(crate) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("harness");
    let top = top::module(design);
    let (inputs, outputs): (Vec<_>, Vec<_>) = top.ports().partition(|&port| top.is_input(port));
    let core = m.instance("core", &top);

    m.section("One shift register drives every input");
    let mut last = m.input("serial_in", 1, "Shifts through the core's inputs.");
    for port in inputs {
        let (name, width) = (&top.nets[port].name, top.node_of(port).width);
        let shifter = m.reg(&format!("to_{name}"), width);
        last = shifter.otherwise(cat([shifter.low(width - 1), last])).msb();
        core.set(name, shifter.q);
    }

    m.section("Every output is registered, and folded into one bit");
    let names = outputs.into_iter().map(|port| &top.nets[port].name);
    let outputs = cat(names.map(|name| m.flop(&format!("from_{name}"), core.get(name))));
    let signature = m.reg("signature", outputs.width());
    signature.otherwise(signature.shifted_up(1) ^ outputs);
    m.output("serial_out", signature.msb(), "Depends on all the core's outputs.");
    m.finish(
        "For measuring the core's clock rate; it does nothing useful. Every input comes from a \
         register and every output goes to one, as in a system, and none can be optimised away.",
    )
}
