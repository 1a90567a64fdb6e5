//! A module under construction, and the signals in it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::ir::{Assertion, Driver, Fault, Group, Module, Net, NetId, Node, NodeId, Op, SectionId};
use super::{check, trim};

/// A module under construction. Its signals borrow it.
#[derive(Default)]
pub(crate) struct Builder {
    pub(super) module: RefCell<Module>,
    /// Every name so far, with its net if it is one.
    names: RefCell<HashMap<String, Option<NetId>>>,
    pub(super) note: Cell<Option<String>>,
    /// The pipeline's clock enable, if it has one.
    pub(super) enable: Cell<Option<NodeId>>,
    /// The delay registers made so far, by source and latency.
    pub(super) delays: RefCell<HashMap<(NetId, u32), NodeId>>,
    /// A pulse that comes with the pipeline's operands, and the least clocks between two.
    pub(super) initiation_interval: Cell<Option<(NodeId, u32)>>,
    /// For each register that holds a signal for that long, the signal.
    pub(super) held: RefCell<HashMap<NetId, NodeId>>,
}

/// An unsigned value in a module: a named net, or an expression over nets.
#[derive(Clone, Copy)]
pub(crate) struct Sig<'m> {
    pub(super) m: &'m Builder,
    pub(super) id: NodeId,
}

impl Builder {
    /// Starts the module `<design>_<kind>`, clocked by `clk`.
    pub fn new(kind: &str) -> Self {
        Self::of(Some(kind.into()), "clk")
    }

    /// Starts the module that has the design's own name.
    pub fn top(clock: &'static str) -> Self {
        Self::of(None, clock)
    }

    /// Starts the module `<design>_<kind>` with the core's own `aclk` and `aresetn`, for users to put beside the core.
    pub fn with_axi_clock_and_reset(kind: &str) -> Self {
        let m = Self::of(Some(kind.into()), "aclk");
        let reset = (!m.input("aresetn", 1, "Synchronous, active low.")).named("reset").net();
        m.module.borrow_mut().reset = Some(reset);
        m
    }

    fn of(kind: Option<String>, clock: &'static str) -> Self {
        let (groups, sections) = (vec![Group::default()], vec![String::new()]);
        Self {
            module: Module { kind, clock, groups, sections, ..Module::default() }.into(),
            ..Self::default()
        }
    }

    /// Ends the module. `doc` becomes the comment at the head of its file.
    ///
    /// # Panics
    /// With every signal that is not driven, or neither read nor ignored.
    pub fn finish(&self, doc: &str) -> Rc<Module> {
        assert_eq!(self.note.take(), None, "a note has no signal");
        let mut module = self.module.take();
        module.doc = doc.into();
        let loose = &mut module.groups[0].ports;
        loose.sort_by_key(|&(net, _)| (Some(net) != module.reset, module.nets[net].driver != Driver::Input));
        trim::delays(&mut module);
        let faults = check::faults(&module);
        assert!(faults.is_empty(), "in {}:\n  {}", module.name_in("the design"), faults.join("\n  "));
        Rc::new(module)
    }

    /// Starts a concern. In the Verilog it has a heading and an `always` block of its own.
    pub fn section(&self, title: &str) {
        self.module.borrow_mut().sections.push(title.into());
    }

    /// Has this instance of a vendor's primitive printed, in place of the logic that stands for it.
    pub fn print_as(&self, primitive: String) {
        self.module.borrow_mut().primitive = Some(primitive);
    }

    /// Puts a comment above the next signal that is named or driven.
    pub fn note(&self, text: &str) {
        assert_eq!(self.note.replace(Some(text.into())), None, "a note has no signal");
    }

    /// Says why the circuit doesn't read these nets, or parts of nets. Each goes to a wire whose name
    /// starts with `unused_`, by which lint tools know that it is meant.
    pub fn ignore<'m>(&'m self, reason: &str, signals: impl IntoIterator<Item = Sig<'m>>) {
        assert!(!reason.is_empty(), "a signal is ignored without a reason");
        let earlier_note = self.note.replace(Some(reason.into()));
        for sig in signals.into_iter().filter(|sig| sig.width() > 0) {
            let name = self.module.borrow().name_of_part(self.own(sig));
            let name = name.replace(['[', ':'], "_").replace(']', "");
            self.net(&format!("unused_{name}"), sig.width(), None, Driver::Ignored(sig.id));
        }
        self.note.set(earlier_note);
    }

    /// Stops a simulation with this message if `fault` holds outside reset.
    pub fn never(&self, fault: Sig<'_>, message: &str) {
        self.assert(Fault::Is(self.condition(fault)), message);
    }

    /// The same, but only on the clock after `earlier` holds.
    pub fn never_after(&self, earlier: Sig<'_>, fault: Sig<'_>, message: &str) {
        self.assert(Fault::After { earlier: self.condition(earlier), fault: self.condition(fault) }, message);
    }

    /// The same if `value` has changed on the clock after `earlier` holds.
    pub fn never_changes_after(&self, earlier: Sig<'_>, value: Sig<'_>, message: &str) {
        self.assert(Fault::Changed { earlier: self.condition(earlier), value: self.own(value) }, message);
    }

    fn assert(&self, fault: Fault, message: &str) {
        let module = &mut self.module.borrow_mut();
        assert!(module.reset.is_some(), "an assertion needs a reset to start from");
        module.assertions.push(Assertion { fault, message: message.into() });
    }

    /// A signal's node. Parent and child are built at once, so the types alone can't keep them apart.
    pub(super) fn own(&self, sig: Sig<'_>) -> NodeId {
        assert!(std::ptr::eq(self, sig.m), "a signal has strayed into another module");
        sig.id
    }

    pub(super) fn condition(&self, sig: Sig<'_>) -> NodeId {
        assert_eq!(sig.width(), 1, "a condition has one bit");
        self.own(sig)
    }

    pub(super) fn current_section(&self) -> SectionId {
        self.module.borrow().sections.len() - 1
    }

    pub(super) fn node(&self, op: Op, args: Vec<NodeId>, width: u32, latency: Option<u32>) -> Sig<'_> {
        let nodes = &mut self.module.borrow_mut().nodes;
        nodes.push(Node { op, args, width, latency });
        Sig { m: self, id: nodes.len() - 1 }
    }

    pub(super) fn net(&self, name: &str, width: u32, latency: Option<u32>, driver: Driver) -> Sig<'_> {
        assert!(width > 0, "`{name}` has no bits");
        let (net, section) = (self.module.borrow().nets.len(), self.current_section());
        self.register_name(name, Some(net));
        let sig = self.node(Op::Net(net), Vec::new(), width, latency);
        let has_logic = matches!(driver, Driver::Wire(_) | Driver::Register(_) | Driver::Ignored(_));
        self.module.borrow_mut().nets.push(Net {
            name: name.into(),
            node: sig.id,
            driver,
            note: if has_logic { self.note.take() } else { None },
            meaning: None,
            is_kept: false,
            delays: None,
            lowest: 0,
            declared_in: section,
            driven_in: section,
        });
        sig
    }

    /// A net that several parts of a circuit may each declare, so long as they agree.
    pub(super) fn shared(&self, name: &str, width: u32, driver: Driver) -> Sig<'_> {
        self.known(name, width, &driver).unwrap_or_else(|| self.net(name, width, None, driver))
    }

    /// The net of this name, if there is one. It must have this width and this driver.
    pub(super) fn known(&self, name: &str, width: u32, driver: &Driver) -> Option<Sig<'_>> {
        let net = (*self.names.borrow().get(name)?)?;
        let module = self.module.borrow();
        let agrees = module.node_of(net).width == width && module.nets[net].driver == *driver;
        assert!(agrees, "`{name}` is declared in two ways");
        Some(Sig { m: self, id: module.nets[net].node })
    }

    /// Takes a name for something that is not a net.
    pub(super) fn claim(&self, name: &str) {
        self.register_name(name, None);
    }

    fn register_name(&self, name: &str, net: Option<NetId>) {
        let earlier = self.names.borrow_mut().insert(name.into(), net);
        assert!(earlier.is_none(), "`{name}` is declared twice");
    }
}

impl<'m> Sig<'m> {
    pub fn builder(self) -> &'m Builder {
        self.m
    }

    pub fn width(self) -> u32 {
        self.m.module.borrow().nodes[self.id].width
    }

    pub(super) fn pipeline_latency(self) -> Option<u32> {
        self.m.module.borrow().nodes[self.id].latency
    }

    pub(super) fn node(self) -> Node {
        self.m.module.borrow().nodes[self.id].clone()
    }

    /// The net that the signal is, or is a slice of.
    pub(super) fn net(self) -> NetId {
        self.m.module.borrow().as_part(self.id).expect("the signal is a net, or a slice of one").0
    }

    pub(super) fn with(self, id: NodeId) -> Self {
        Self { m: self.m, id }
    }
}
