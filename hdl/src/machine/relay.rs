//! The registers through which the reset and the settings reach the units, so that no path crosses the part and
//! then goes on through logic.

use std::rc::Rc;

use super::settings::{Lifetime, Settings};
use crate::netlist::{Builder, Module};
use crate::spec::design::Design;

/// The one beside each unit.
pub(super) fn for_unit(design: &Design, unit: &Module) -> Rc<Module> {
    module(Builder::new("relay"), design, unit, &[Lifetime::Frame], "a unit")
}

/// The one before those of a group. What is dealt has no adder or comparator to go through in a unit, so it needs
/// only this one.
pub(super) fn for_group(design: &Design, unit: &Module) -> Rc<Module> {
    module(Builder::new("group_relay"), design, unit, &Lifetime::ALL, "a group of units")
}

fn module(m: Builder, design: &Design, unit: &Module, lifetimes: &[Lifetime], reader: &str) -> Rc<Module> {
    m.output("next_reset", m.relay("held_reset", m.reset()), "The reset, a clock later.");
    for &lifetime in lifetimes {
        Settings { m: &m, design }.relay(unit, lifetime);
    }
    m.finish(&format!(
        "A copy of the reset and the settings for {reader}. Its registers are marked, or synthesis would merge \
         them with the other copies.\nLatency in clocks: 1."
    ))
}
