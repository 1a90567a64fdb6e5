//! A branch of the arbiter's tree. Only the bursts' addresses queue on their way up: their beats stay in the units
//! until the root fetches them.
//!
//! A branch may send an address only while it holds a credit, which is a free slot in its parent's FIFO. When the root
//! grants a burst, it sends a fetch down the tree for each beat, and the beat comes back through registers a fixed time
//! later. So no handshake spans the tree, no branch stores a beat, and one branch alone can keep the bus full.

use std::rc::Rc;

use super::children::Children;
use crate::cells::level::Level;
use crate::machine::interfaces;
use crate::netlist::{Builder, Module};
use crate::spec::design::Design;
use crate::spec::timing::BURSTS_ON_CREDIT;
use crate::spec::tree::Tier;

/// A branch in this tier, with `count` children.
pub(in crate::machine) fn module(design: &Design, tier: Tier, count: u32) -> Rc<Module> {
    let m = Builder::new(&tier.kind(count));
    let uplink = m.sends("uplink_", &interfaces::uplink(design, tier), "Towards the root");
    let children = Children::new(&m, design, tier, count);

    m.section("Passing bursts on in turn");
    let sent = Level::new(&m, "sent", BURSTS_ON_CREDIT, "Bursts that are on their way up, or wait there.");
    let picked = children.pick(sent.not_full());
    sent.count(picked.is_given, uplink.get("credit"));
    uplink.offer(picked.is_given.valid_after(tier.mux_latency(), "offered"), &picked.burst);

    m.section("The child that the root's fetch goes to");
    let (child, rest) = children.decode(uplink.get("fetch_unit"));
    let owner = m.reg("owner", count).means("One-hot, or zero on a clock with no fetch.");
    owner.otherwise(child.gated(uplink.get("fetch")));
    let rest = rest.map(|rest| m.flop("owner_unit", rest));
    uplink.set("dwells", children.fetch(owner.q, rest, None));

    m.finish(&format!(
        "A branch of the arbiter. It passes its children's bursts on, {}, and fetches their beats for \
         the root. Every output is a register.\nLatency in clocks: {} from a fetch to its dwells.",
        if design.is_stream() { "in the order of their rows" } else { "round robin" },
        1 + tier.beat_latency(),
    ))
}
