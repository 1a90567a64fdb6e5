//! A module's own ports.

use super::builder::{Builder, Sig};
use super::ir::{Driver, Group, NetId};

/// Ports that are printed under one heading.
#[derive(Clone, Copy)]
pub(crate) struct PortGroup<'m> {
    m: &'m Builder,
    pub(super) group: usize,
}

impl<'m> PortGroup<'m> {
    /// An input. Asking for it again gives the same one.
    pub fn input(self, name: &str, width: u32, doc: &str) -> Sig<'m> {
        let known = self.m.known(name, width, &Driver::Input);
        known.unwrap_or_else(|| self.m.port(self.group, name, width, None, Driver::Input, doc))
    }

    pub fn output(self, name: &str, value: Sig<'m>, doc: &str) {
        let port =
            self.m.port(self.group, name, value.width(), value.pipeline_latency(), Driver::Output(None), doc);
        self.m.drive(port.net(), value);
    }
}

impl Builder {
    /// The group of ports with this title, which is added if need be.
    pub fn port_group(&self, title: &str) -> PortGroup<'_> {
        let known = self.module.borrow().groups.iter().position(|group| group.title == title);
        known.map_or_else(|| self.add_group(title, None), |group| PortGroup { m: self, group })
    }

    pub fn input(&self, name: &str, width: u32, doc: &str) -> Sig<'_> {
        self.port(0, name, width, None, Driver::Input, doc)
    }

    pub fn output(&self, name: &str, value: Sig<'_>, doc: &str) {
        PortGroup { m: self, group: 0 }.output(name, value, doc);
    }

    /// The module's reset. If it has none yet, it gets the input `reset`.
    pub fn reset(&self) -> Sig<'_> {
        let known = self.module.borrow().reset;
        if let Some(net) = known {
            return Sig { m: self, id: self.module.borrow().nets[net].node };
        }
        let reset = PortGroup { m: self, group: 0 }.input("reset", 1, "Synchronous, active high.");
        let net = reset.net();
        self.module.borrow_mut().reset = Some(net);
        reset
    }

    pub(super) fn add_group(&self, title: &str, prefix: Option<&str>) -> PortGroup<'_> {
        let groups = &mut self.module.borrow_mut().groups;
        groups.push(Group { title: title.into(), prefix: prefix.map(String::from), ports: Vec::new() });
        PortGroup { m: self, group: groups.len() - 1 }
    }

    pub(super) fn port(
        &self,
        group: usize,
        name: &str,
        width: u32,
        latency: Option<u32>,
        driver: Driver,
        doc: &str,
    ) -> Sig<'_> {
        assert!(!doc.is_empty(), "the port `{name}` has no comment");
        let port = self.net(name, width, latency, driver);
        let net = port.net();
        self.module.borrow_mut().groups[group].ports.push((net, doc.into()));
        port
    }

    /// What drives an output, once something does.
    pub(super) fn driver_of(&self, output: NetId) -> Option<Sig<'_>> {
        match self.module.borrow().nets[output].driver {
            Driver::Output(value) => value.map(|id| Sig { m: self, id }),
            _ => None,
        }
    }

    pub(super) fn drive(&self, output: NetId, value: Sig<'_>) {
        let (id, width, section) = (self.own(value), value.width(), self.current_section());
        let module = &mut self.module.borrow_mut();
        let expected = module.node_of(output).width;
        let net = &mut module.nets[output];
        assert_eq!(width, expected, "the width on `{}`", net.name);
        assert!(net.driver == Driver::Output(None), "`{}` is driven twice", net.name);
        net.driver = Driver::Output(Some(id));
        net.driven_in = section;
        net.note = self.note.take();
    }
}
