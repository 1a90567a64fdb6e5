//! Registers and memories.

use std::ops::Deref;

use super::builder::{Builder, Sig};
use super::ir::{Arm, Array, Driver, NetId, NodeId, Op};
use super::ram::Ram;
use super::signal::bits_for;

/// A register. It can be read before its updates are given; the first that applies wins, and it
/// keeps its value when none does.
#[derive(Clone, Copy)]
pub(crate) struct Reg<'m> {
    pub q: Sig<'m>,
    net: NetId,
}

impl<'m> Deref for Reg<'m> {
    type Target = Sig<'m>;

    fn deref(&self) -> &Sig<'m> {
        &self.q
    }
}

impl<'m> Reg<'m> {
    /// Takes `value` on a clock when `condition` holds.
    pub fn on(self, condition: Sig<'m>, value: Sig<'m>) -> Self {
        self.arm(self.m.unless_always(condition), value)
    }

    pub fn clear_on(self, condition: Sig<'m>) -> Self {
        self.on(condition, self.like(0u8))
    }

    /// Sets a one-bit register.
    pub fn set_on(self, condition: Sig<'m>) -> Self {
        self.on(condition, self.m.bit(true))
    }

    /// Says what it holds, beside its declaration.
    pub fn means(self, text: &str) -> Self {
        self.m.module.borrow_mut().nets[self.net].meaning = Some(text.into());
        self
    }

    /// Declares it together with another register, however much later it was made.
    pub fn beside(self, other: Self) -> Self {
        let nets = &mut self.m.module.borrow_mut().nets;
        nets[self.net].declared_in = nets[other.net].declared_in;
        self
    }

    /// Takes `value` on every other clock.
    pub fn otherwise(self, value: Sig<'m>) -> Self {
        self.arm(None, value)
    }

    fn arm(self, condition: Option<NodeId>, value: Sig<'m>) -> Self {
        let arm = Arm { condition, value: self.m.own(value) };
        let (widths, section) = ((self.width(), value.width()), self.m.current_section());
        let net = &mut self.m.module.borrow_mut().nets[self.net];
        assert_eq!(widths.0, widths.1, "the width of `{}`'s next value", net.name);
        net.driven_in = section;
        if let Driver::Register(arms) = &mut net.driver {
            let is_reachable = arms.iter().all(|earlier| earlier.condition.is_some());
            assert!(is_reachable, "`{}` has an update after one that always applies", net.name);
            arms.push(arm);
        }
        self
    }
}

/// A memory's words.
#[derive(Clone, Copy)]
pub(crate) struct Words {
    index: usize,
    width: u32,
}

impl Words {
    /// The word at an address. If the RAM is registered, this must go straight into a register, and a
    /// word that is read while it is written must go unused, since a block RAM leaves it undefined.
    pub fn read(self, address: Sig<'_>) -> Sig<'_> {
        Sig::apply(Op::Read(self.index), &[address], self.width)
    }
}

impl Builder {
    pub fn reg(&self, name: &str, width: u32) -> Reg<'_> {
        self.reg_in_pipeline(name, width, None)
    }

    /// A one-bit register that reset clears.
    pub fn flag(&self, name: &str) -> Reg<'_> {
        self.reg(name, 1).clear_on(self.reset())
    }

    /// A register that takes `value` on every clock, outside any pipeline.
    pub fn flop<'m>(&'m self, name: &str, value: Sig<'m>) -> Sig<'m> {
        self.reg(name, value.width()).otherwise(value).q
    }

    /// A flop that is one of several copies, each near its own readers, so synthesis must not merge them. It
    /// keeps the other registers of the section too.
    pub fn kept_flop<'m>(&'m self, name: &str, value: Sig<'m>) -> Sig<'m> {
        let relay = self.reg(name, value.width()).otherwise(value);
        self.module.borrow_mut().nets[relay.net].is_kept = true;
        relay.q
    }

    /// A kept flop for the reset.
    pub fn relayed_reset(&self, name: &str) -> Sig<'_> {
        let relay = self.kept_flop(name, self.reset());
        let net = relay.net();
        self.module.borrow_mut().relayed_reset = Some(net);
        relay
    }

    /// A memory that takes `data` at `address` while `enable` holds.
    pub fn ram(&self, name: &str, shape: Ram, enable: Sig, address: Sig, data: Sig) -> Words {
        assert_eq!(address.width(), bits_for(shape.depth - 1), "the width of `{name}`'s address");
        assert_eq!(data.width(), shape.width, "the width of `{name}`'s words");
        self.claim(name);
        let (enable, address, data) = (self.unless_always(enable), self.own(address), self.own(data));
        let section = self.current_section();
        let memories = &mut self.module.borrow_mut().memories;
        memories.push(Array { name: name.into(), shape, enable, address, data, section });
        Words { index: memories.len() - 1, width: shape.width }
    }

    /// A condition, or `None` if it is the constant 1.
    fn unless_always(&self, condition: Sig<'_>) -> Option<NodeId> {
        Some(self.condition(condition)).filter(|_| condition.node().op != Op::Const(1))
    }

    pub(super) fn reg_in_pipeline(&self, name: &str, width: u32, latency: Option<u32>) -> Reg<'_> {
        let net = self.module.borrow().nets.len();
        let q = self.net(name, width, latency, Driver::Register(Vec::new()));
        Reg { q, net }
    }
}
