//! The units in the top module, with the relays and the branches between them and the rest.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use super::settings::Settings;
use super::{arbiter, relay, unit};
use crate::netlist::{Builder, End, Instance, Module, Sig};
use crate::spec::design::Design;
use crate::spec::tree::{Tier, Tree};

/// Where some units get their reset, their settings and their deal from.
#[derive(Clone)]
pub(super) struct Supply<'m> {
    pub providers: Vec<Instance<'m>>,
    pub reset: Sig<'m>,
    pub deal: Sig<'m>,
}

/// The kinds of module, each built once.
struct Kinds<'m> {
    m: &'m Builder,
    design: &'m Design,
    tree: Tree,
    unit: Rc<Module>,
    relay: Rc<Module>,
    /// By name.
    others: BTreeMap<String, Rc<Module>>,
    /// The units so far, in order.
    added: Vec<Instance<'m>>,
}

/// The `supply` has a deal for each unit or, if there are groups, for each die. Gives the units.
pub(super) fn add<'m>(design: &'m Design, supply: &Supply<'m>, arbiter: Instance<'m>) -> Vec<Instance<'m>> {
    let (m, tree, unit) = (supply.reset.builder(), Tree::of(design), unit::module(design));
    let relay = relay::for_unit(design, &unit);
    let mut kinds = Kinds { m, design, tree, unit, relay, others: BTreeMap::new(), added: Vec::new() };
    match tree.root().below() {
        None => _ = kinds.units(0..design.units(), 0, supply, arbiter),
        Some(groups) if design.dies() == 1 => _ = kinds.groups(groups, 0..tree.groups(), 0, supply, arbiter),
        Some(dies) => (0..design.dies()).for_each(|die| kinds.die(dies, die, supply, arbiter)),
    }
    kinds.added
}

impl<'m> Kinds<'m> {
    fn die(&mut self, tier: Tier, die: u32, supply: &Supply<'m>, arbiter: Instance<'m>) {
        self.m.section(&format!("The way to die {die}"));
        let (design, unit) = (self.design, self.unit.clone());
        let mut supply = Supply { deal: supply.deal.bit(die), ..supply.clone() };
        let mut parent = arbiter.end(&format!("branch{die}_"));
        for n in 0..self.tree.crossing_registers() {
            let kind = self.kind("crossing".into(), || relay::for_crossing(design, &unit, tier));
            let crossing = self.relay(&format!("die{die}_crossing{n}"), &kind, &supply);
            crossing
                .on_die(self.tree.die_of_register(die, n))
                .set("deal", supply.deal)
                .end("trunk_")
                .connect(&parent);
            (supply, parent) = (Supply::after(crossing), crossing.end("far_"));
        }
        match tier.below() {
            None => _ = self.group(tier, die, die, &supply, &parent),
            Some(groups) => {
                let branch = self.branch(&format!("die{die}_branch"), tier, die, &parent).on_die(die);
                branch.set("reset", self.groups(groups, tier.children_of(die), die, &supply, branch));
            }
        }
    }

    /// These of a tier's groups, as the children of `parent`. Gives the first unit's reset.
    fn groups(
        &mut self,
        tier: Tier,
        groups: Range<u32>,
        die: u32,
        supply: &Supply<'m>,
        parent: Instance<'m>,
    ) -> Sig<'m> {
        let (mut supply, mut resets) = (supply.clone(), Vec::new());
        for (place, group) in groups.enumerate() {
            let (reset, last_deal) =
                self.group(tier, group, die, &supply, &parent.end(&format!("branch{place}_")));
            supply.deal = last_deal;
            resets.push(reset);
        }
        resets[0]
    }

    /// Gives its first unit's reset, and its last unit's deal.
    fn group(
        &mut self,
        tier: Tier,
        group: u32,
        die: u32,
        supply: &Supply<'m>,
        parent: &End<'m>,
    ) -> (Sig<'m>, Sig<'m>) {
        self.m.section(&format!("Group {group}"));
        let (design, unit, units) = (self.design, self.unit.clone(), tier.children_of(group));
        let kind = self.kind("group_relay".into(), || relay::for_group(design, &unit, tier.fan_in()));
        let relay =
            self.relay(&format!("group{group}_relay"), &kind, supply).on_die(die).set("deal", supply.deal);
        let (supply, count) = (Supply::after(relay), units.len() as u32);
        self.m.ignore("This group has a unit fewer than some.", [supply.deal.above(count)]);
        let branch = self.branch(&format!("group{group}_branch"), tier, group, parent).on_die(die);
        // A branch is reset on the same clock as the units below it, so it keeps none of their offers.
        let reset = self.units(units, die, &supply, branch);
        branch.set("reset", reset);
        (reset, supply.deal.bit(count - 1))
    }

    /// These units, as the children of `parent`. Gives the first one's reset.
    fn units(&mut self, units: Range<u32>, die: u32, supply: &Supply<'m>, parent: Instance<'m>) -> Sig<'m> {
        let add = |(n, place): (u32, u32)| {
            self.m.section(&format!("Unit {n}"));
            let relay = self.relay(&format!("relay{n}"), &self.relay, supply).on_die(die);
            let unit = self.m.instance(&format!("unit{n}"), &self.unit).on_die(die);
            unit.set("reset", relay.get("next_reset")).set("deal", supply.deal.bit(place));
            Settings::feed(unit, &[&[relay], &supply.providers[..]].concat());
            unit.end("burst_").connect(&parent.end(&format!("burst{place}_")));
            unit.end("beat_").connect(&parent.end(&format!("beat{place}_")));
            self.added.push(unit);
            relay.get("next_reset")
        };
        units.zip(0..).map(add).collect::<Vec<_>>()[0]
    }

    fn branch(&mut self, name: &str, tier: Tier, node: u32, parent: &End<'m>) -> Instance<'m> {
        let (design, count) = (self.design, tier.children_of(node).len() as u32);
        let branch =
            self.m.instance(name, &self.kind(tier.kind(count), || arbiter::branch(design, tier, count)));
        branch.end("trunk_").connect(parent);
        branch
    }

    fn relay(&self, name: &str, kind: &Rc<Module>, supply: &Supply<'m>) -> Instance<'m> {
        let relay = self.m.instance(name, kind).set("reset", supply.reset);
        Settings::feed(relay, &supply.providers);
        relay
    }

    fn kind(&mut self, name: String, build: impl FnOnce() -> Rc<Module>) -> Rc<Module> {
        self.others.entry(name).or_insert_with(build).clone()
    }
}

impl<'m> Supply<'m> {
    fn after(relay: Instance<'m>) -> Self {
        Self { providers: vec![relay], reset: relay.get("next_reset"), deal: relay.get("next_deal") }
    }
}
