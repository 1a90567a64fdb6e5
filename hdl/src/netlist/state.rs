//! Registers and memories.

use std::ops::Deref;

use super::ir::{Arm, Driver, Memory, NetId, Op, Reading, WritePort};
use super::{Builder, Sig, bits_for};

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
        assert_eq!(condition.width(), 1, "a condition has one bit");
        self.arm(Some(condition), value)
    }

    pub fn clear_on(self, condition: Sig<'m>) -> Self {
        self.on(condition, self.like(0u8))
    }

    /// Sets a one-bit register.
    pub fn set_on(self, condition: Sig<'m>) -> Self {
        self.on(condition, self.m.bit(true))
    }

    /// Takes `value` on every other clock.
    pub fn otherwise(self, value: Sig<'m>) -> Self {
        self.arm(None, value)
    }

    fn arm(self, condition: Option<Sig<'m>>, value: Sig<'m>) -> Self {
        let widths = (self.width(), value.width());
        let net = &mut self.m.module.borrow_mut().nets[self.net];
        assert_eq!(widths.0, widths.1, "the width of `{}`'s next value", net.name);
        if let Driver::Register(arms) = &mut net.driver {
            arms.push(Arm { condition: condition.map(|c| c.id), value: value.id });
        }
        self
    }
}

/// A memory with one write port.
#[derive(Clone, Copy)]
pub(crate) struct Ram {
    index: usize,
    width: u32,
}

impl Ram {
    /// The word at an address, to be used as the memory's [`Reading`] says.
    pub fn read(self, address: Sig<'_>) -> Sig<'_> {
        Sig::apply(Op::Read(self.index), &[address], self.width)
    }
}

impl Builder {
    pub fn reg(&self, name: &str, width: u32) -> Reg<'_> {
        self.reg_aged(name, width, None)
    }

    /// A register that takes `value` on every clock, outside any pipeline.
    pub fn hold<'m>(&'m self, name: &str, value: Sig<'m>) -> Sig<'m> {
        self.reg(name, value.width()).otherwise(value).q
    }

    pub fn ram(&self, name: &str, reading: Reading, depth: u32, enable: Sig, address: Sig, data: Sig) -> Ram {
        assert_eq!(address.width(), bits_for(depth - 1), "`{name}`'s address");
        self.claim(name);
        let width = data.width();
        let memories = &mut self.module.borrow_mut().memories;
        memories.push(Memory {
            name: name.into(),
            reading,
            width,
            depth,
            write: WritePort { enable: enable.id, address: address.id, data: data.id },
        });
        Ram { index: memories.len() - 1, width }
    }

    pub(super) fn reg_aged(&self, name: &str, width: u32, age: Option<u32>) -> Reg<'_> {
        let net = self.module.borrow().nets.len();
        let q = self.net(name, width, age, Driver::Register(Vec::new()));
        Reg { q, net }
    }
}
