//! The registers on the long paths between the units and the rest, so that no path crosses the part and then goes on
//! through logic.

use std::rc::Rc;

use super::interfaces;
use super::settings::{Lifetime, Settings};
use crate::netlist::{Builder, Module, cat};
use crate::spec::design::Design;
use crate::spec::tree::{Tier, Tree};

const MARKED: &str = "Its registers are marked, or synthesis would merge them with the other copies.";

/// The relay beside each unit.
pub(super) fn for_unit(design: &Design, unit: &Module) -> Rc<Module> {
    let m = Builder::new("relay");
    let (lifetimes, what) = match Tree::of(design).has_unit_relays() {
        false => (&[][..], "the reset"),
        true => (&[Lifetime::Frame][..], "the reset and the settings"),
    };
    copies(&m, design, unit, lifetimes);
    m.finish(&format!("A copy of {what} for a unit. {MARKED}\nLatency in clocks: 1."))
}

/// The relay that feeds the relays of a group of up to `units`. The settings that come with the dispatch pulse pass
/// no adder or comparator in a unit, so this is their only relay.
pub(super) fn for_group(design: &Design, unit: &Module, units: u32) -> Rc<Module> {
    let m = Builder::new("group_relay");
    copies(&m, design, unit, &Lifetime::ALL);
    m.section("The dispatch pulse shifts along the units");
    let dispatch = m.input("dispatch", 1, "A pulse, a clock before the first unit's.");
    let dispatching = m.reg("dispatching", units).clear_on(m.reset());
    dispatching.otherwise(cat([dispatching.low(units - 1), dispatch]));
    m.output("next_dispatch", dispatching.q, "A pulse for each unit in turn.");
    m.finish(&format!(
        "A copy of the reset and the settings for a group of units. {MARKED}\nLatency in clocks: 1."
    ))
}

/// One step of the path between the root and a die's branch, which is of this tier.
pub(super) fn for_crossing(design: &Design, unit: &Module, tier: Tier) -> Rc<Module> {
    let m = Builder::new("crossing");
    copies(&m, design, unit, &Lifetime::ALL);
    let dispatch = m.input("dispatch", 1, "A pulse for the die's first unit.");
    m.output("next_dispatch", m.kept_flop("held_dispatch", dispatch), "The same, a clock later.");
    let uplink = interfaces::uplink(design, tier);
    let (near, far) =
        (m.sends("uplink_", &uplink, "Towards the root"), m.receives("far_", &uplink, "Towards the die"));
    near.connect_through(&far, |name, signal| m.kept_flop(&format!("held_{name}"), signal));
    m.finish(
        "A register for every signal between the root and one die, and no logic. One of these lies on either side \
         of each boundary between dies. Its registers are marked, or synthesis would merge them with the other \
         copies, or make shift registers of them.\nLatency in clocks: 1.",
    )
}

fn copies(m: &Builder, design: &Design, unit: &Module, lifetimes: &[Lifetime]) {
    m.output("next_reset", m.relayed_reset("held_reset"), "The reset, a clock later.");
    for &lifetime in lifetimes {
        Settings { m, design }.relay(unit, lifetime);
    }
}
