//! The units in the top module, with the relays and the branches between them and the rest.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use super::settings::Settings;
use super::{arbiter, relay, unit};
use crate::netlist::{Builder, Endpoint, Instance, Module, Sig};
use crate::spec::design::Design;
use crate::spec::tree::{Tier, Tree};

/// Where some units get their reset, their settings and their dispatch from.
#[derive(Clone)]
pub(super) struct UnitInputs<'m> {
    pub providers: Vec<Instance<'m>>,
    pub reset: Sig<'m>,
    pub dispatch: Sig<'m>,
}

/// Adds the instances, and builds each kind of module only once.
struct Instantiator<'m> {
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

/// `inputs` has a dispatch for each unit or, if there are groups, for each die. Returns the units.
pub(super) fn add<'m>(
    design: &'m Design,
    inputs: &UnitInputs<'m>,
    arbiter: Instance<'m>,
) -> Vec<Instance<'m>> {
    let (m, tree, unit) = (inputs.reset.builder(), Tree::of(design), unit::module(design));
    let relay = relay::for_unit(design, &unit);
    let mut builder =
        Instantiator { m, design, tree, unit, relay, others: BTreeMap::new(), added: Vec::new() };
    match tree.root().below() {
        None => _ = builder.units(0..design.units(), 0, inputs, arbiter),
        Some(groups) if design.dies() == 1 => {
            _ = builder.groups(groups, 0..tree.groups(), 0, inputs, arbiter)
        }
        Some(dies) => (0..design.dies()).for_each(|die| builder.die(dies, die, inputs, arbiter)),
    }
    builder.added
}

impl<'m> Instantiator<'m> {
    fn die(&mut self, tier: Tier, die: u32, inputs: &UnitInputs<'m>, arbiter: Instance<'m>) {
        self.m.section(&format!("The path to die {die}"));
        let (design, unit) = (self.design, self.unit.clone());
        let mut inputs = UnitInputs { dispatch: inputs.dispatch.bit(die), ..inputs.clone() };
        let mut parent = arbiter.endpoint(&format!("branch{die}_"));
        for n in 0..self.tree.crossing_registers() {
            let kind = self.kind("crossing".into(), || relay::for_crossing(design, &unit, tier));
            let crossing = self.relay(&format!("die{die}_crossing{n}"), &kind, &inputs);
            crossing
                .on_die(self.tree.die_of_register(die, n))
                .set("dispatch", inputs.dispatch)
                .endpoint("uplink_")
                .connect(&parent);
            (inputs, parent) = (UnitInputs::after(crossing), crossing.endpoint("far_"));
        }
        match tier.below() {
            None => _ = self.group(tier, die, die, &inputs, &parent),
            Some(groups) => {
                let branch = self.branch(&format!("die{die}_branch"), tier, die, &parent).on_die(die);
                branch.set("reset", self.groups(groups, tier.children_of(die), die, &inputs, branch));
            }
        }
    }

    /// Adds these groups of a tier as the children of `parent`. Returns the first unit's reset.
    fn groups(
        &mut self,
        tier: Tier,
        groups: Range<u32>,
        die: u32,
        inputs: &UnitInputs<'m>,
        parent: Instance<'m>,
    ) -> Sig<'m> {
        let (mut inputs, mut resets) = (inputs.clone(), Vec::new());
        for (place, group) in groups.enumerate() {
            let (reset, last_dispatch) =
                self.group(tier, group, die, &inputs, &parent.endpoint(&format!("branch{place}_")));
            inputs.dispatch = last_dispatch;
            resets.push(reset);
        }
        resets[0]
    }

    /// Returns its first unit's reset, and its last unit's dispatch.
    fn group(
        &mut self,
        tier: Tier,
        group: u32,
        die: u32,
        inputs: &UnitInputs<'m>,
        parent: &Endpoint<'m>,
    ) -> (Sig<'m>, Sig<'m>) {
        self.m.section(&format!("Group {group}"));
        let (design, unit, units) = (self.design, self.unit.clone(), tier.children_of(group));
        let kind = self.kind("group_relay".into(), || relay::for_group(design, &unit, tier.fan_in()));
        let relay = self
            .relay(&format!("group{group}_relay"), &kind, inputs)
            .on_die(die)
            .set("dispatch", inputs.dispatch);
        let (inputs, count) = (UnitInputs::after(relay), units.len() as u32);
        self.m.ignore("This group has a unit fewer than some.", [inputs.dispatch.above(count)]);
        let branch = self.branch(&format!("group{group}_branch"), tier, group, parent).on_die(die);
        // A branch is reset on the same clock as the units below it, so it keeps none of their offers.
        let reset = self.units(units, die, &inputs, branch);
        branch.set("reset", reset);
        (reset, inputs.dispatch.bit(count - 1))
    }

    /// Adds these units as the children of `parent`. Returns the first one's reset.
    fn units(
        &mut self,
        units: Range<u32>,
        die: u32,
        inputs: &UnitInputs<'m>,
        parent: Instance<'m>,
    ) -> Sig<'m> {
        let add = |(n, place): (u32, u32)| {
            self.m.section(&format!("Unit {n}"));
            let relay = self.relay(&format!("relay{n}"), &self.relay, inputs).on_die(die);
            let unit = self.m.instance(&format!("unit{n}"), &self.unit).on_die(die);
            unit.set("reset", relay.get("next_reset")).set("dispatch", inputs.dispatch.bit(place));
            Settings::feed(unit, &[&[relay], &inputs.providers[..]].concat());
            unit.endpoint("burst_").connect(&parent.endpoint(&format!("burst{place}_")));
            unit.endpoint("beat_").connect(&parent.endpoint(&format!("beat{place}_")));
            self.added.push(unit);
            relay.get("next_reset")
        };
        units.zip(0..).map(add).collect::<Vec<_>>()[0]
    }

    fn branch(&mut self, name: &str, tier: Tier, node: u32, parent: &Endpoint<'m>) -> Instance<'m> {
        let (design, count) = (self.design, tier.children_of(node).len() as u32);
        let branch =
            self.m.instance(name, &self.kind(tier.kind(count), || arbiter::branch(design, tier, count)));
        branch.endpoint("uplink_").connect(parent);
        branch
    }

    fn relay(&self, name: &str, kind: &Rc<Module>, inputs: &UnitInputs<'m>) -> Instance<'m> {
        let relay = self.m.instance(name, kind).set("reset", inputs.reset);
        Settings::feed(relay, &inputs.providers);
        relay
    }

    fn kind(&mut self, name: String, build: impl FnOnce() -> Rc<Module>) -> Rc<Module> {
        self.others.entry(name).or_insert_with(build).clone()
    }
}

impl<'m> UnitInputs<'m> {
    fn after(relay: Instance<'m>) -> Self {
        Self { providers: vec![relay], reset: relay.get("next_reset"), dispatch: relay.get("next_dispatch") }
    }
}
