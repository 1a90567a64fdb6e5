//! A child module inside its parent.

use std::rc::Rc;

use super::builder::{Builder, Sig};
use super::ir::{Child, Driver, Module, NetId};

/// A child. Its outputs can be read at once, and its inputs set later.
#[derive(Clone, Copy)]
pub(crate) struct Instance<'m> {
    pub(super) m: &'m Builder,
    child: usize,
}

impl Builder {
    pub fn instance(&self, name: &str, module: &Rc<Module>) -> Instance<'_> {
        self.instance_from(name, module, None)
    }

    /// Adds a child whose pipeline starts at `start`.
    pub(super) fn instance_from(&self, name: &str, module: &Rc<Module>, start: Option<u32>) -> Instance<'_> {
        self.claim(name);
        let (child, section) = (self.module.borrow().children.len(), self.current_section());
        let wire_for = |port: NetId| {
            let node = module.node_of(port);
            let latency = start.zip(node.latency).map(|(start, latency)| start + latency);
            let name = format!("{name}_{}", module.nets[port].name);
            self.net(&name, node.width, latency, Driver::Child { child, port })
        };
        let ports =
            module.ports().map(|port| (port, (!module.is_input(port)).then(|| wire_for(port).id))).collect();
        let added = Child { name: name.into(), module: module.clone(), ports, section, die: None };
        self.module.borrow_mut().children.push(added);
        Instance { m: self, child }
    }
}

impl<'m> Instance<'m> {
    /// The wire on an output.
    pub fn get(self, port: &str) -> Sig<'m> {
        self.output_at(self.slot(port)).unwrap_or_else(|| panic!("`{}.{port}` is not an output", self.name()))
    }

    /// Drives an input.
    pub fn set(self, port: &str, value: Sig<'m>) -> Self {
        self.drive(self.slot(port), value);
        self
    }

    /// Resets the child whenever its parent is reset.
    pub fn with_reset(self) -> Self {
        self.set("reset", self.m.reset())
    }

    /// Says which die it is meant for.
    pub fn on_die(self, die: u32) -> Self {
        self.m.module.borrow_mut().children[self.child].die = Some(die);
        self
    }

    pub fn module(self) -> Rc<Module> {
        self.m.module.borrow().children[self.child].module.clone()
    }

    pub(super) fn name(self) -> String {
        self.m.module.borrow().children[self.child].name.clone()
    }

    /// The wire on the port with this place among the child's, if that is an output.
    pub(super) fn output_at(self, slot: usize) -> Option<Sig<'m>> {
        let child = &self.m.module.borrow().children[self.child];
        let (net, node) = child.ports[slot];
        node.filter(|_| !child.module.is_input(net)).map(|id| Sig { m: self.m, id })
    }

    /// What is on the port with this place, once something is.
    pub(super) fn wire_at(self, slot: usize) -> Option<Sig<'m>> {
        self.m.module.borrow().children[self.child].ports[slot].1.map(|id| Sig { m: self.m, id })
    }

    pub(super) fn drive(self, slot: usize, value: Sig<'m>) {
        let (id, width, section) = (self.m.own(value), value.width(), self.m.current_section());
        let child = &mut self.m.module.borrow_mut().children[self.child];
        let (net, node) = &mut child.ports[slot];
        let port = &child.module.nets[*net].name;
        assert!(child.module.is_input(*net), "`{}.{port}` is not an input", child.name);
        assert_eq!(width, child.module.node_of(*net).width, "the width on `{}.{port}`", child.name);
        assert!(node.is_none(), "`{}.{port}` is driven twice", child.name);
        *node = Some(id);
        child.section = section;
    }

    fn slot(self, port: &str) -> usize {
        let child = &self.m.module.borrow().children[self.child];
        let slot = child.ports.iter().position(|&(net, _)| child.module.nets[net].name == port);
        slot.unwrap_or_else(|| panic!("there is no port `{}.{port}`", child.name))
    }
}
