//! The stall counters, and the tree of adders that brings the units' events to them.
//!
//! Only sums are wanted, so the ways needn't be equally long. Each is shorter than that of a unit's last dwell to the
//! memory, so the counts are whole when the frame ends.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::netlist::{Builder, Instance, Module, Sig, bits_for};
use crate::spec::design::Design;
use crate::spec::registers::{self as reg, Register};
use crate::spec::tree::{GATHER_RADIX, Tree};

fn port(register: &Register) -> String {
    register.name.to_lowercase()
}

/// The outputs on which a unit tells of its stalls, and a tally of how many units had each.
pub(super) fn unit_events() -> [String; 4] {
    std::array::from_fn(|n| port(&reg::STALL_COUNTERS[n]))
}

/// Adds them to the top module. Their reset, their deal and the frame's handshake are left to drive.
pub(super) fn add<'m>(design: &Design, units: &[Instance<'m>], control: Instance<'m>) -> Instance<'m> {
    let (m, tree) = (control.get("idle").builder(), Tree::of(design));
    m.section("The stall counters, and the tallies that sum the units' events for them");
    let mut tallies = Tallies { m, kinds: BTreeMap::new(), count: 0 };
    let of_die = |die: u32| {
        let sum = tallies.sum(tree.units_on(die).map(|n| units[n as usize]).collect(), die);
        let way = (0..tree.crossing_registers()).rev().map(|n| tree.die_of_register(die, n));
        way.fold(sum, |sum, die| tallies.add(&[sum], die))
    };
    let dies = (0..design.dies()).map(of_die).collect();
    let all = tallies.sum(dies, tree.home_die());

    let counters = m.instance("counters", &module(design, width_of(all)));
    for event in unit_events() {
        counters.set(&format!("units_{event}"), all.get(&event));
    }
    for register in &reg::STALL_COUNTERS {
        control.set(&port(register), counters.get(&port(register)));
    }
    counters.set("idle", control.get("idle"))
}

/// That of the events of a unit or a tally.
fn width_of(source: Instance) -> u32 {
    source.get(&unit_events()[0]).width()
}

struct Tallies<'m> {
    m: &'m Builder,
    /// By the number of inputs and their width.
    kinds: BTreeMap<(u32, u32), Rc<Module>>,
    count: u32,
}

impl<'m> Tallies<'m> {
    fn sum(&mut self, mut sources: Vec<Instance<'m>>, die: u32) -> Instance<'m> {
        while sources.len() > 1 {
            sources = sources.chunks(GATHER_RADIX as usize).map(|some| self.add(some, die)).collect();
        }
        sources[0]
    }

    fn add(&mut self, sources: &[Instance<'m>], die: u32) -> Instance<'m> {
        let (inputs, width) = (sources.len() as u32, sources.iter().copied().map(width_of).fold(1, u32::max));
        let kind = self.kinds.entry((inputs, width)).or_insert_with(|| match inputs {
            1 => step(width),
            _ => tally(inputs, width),
        });
        let tally = self.m.instance(&format!("tally{}", self.count), kind).on_die(die);
        self.count += 1;
        for event in unit_events() {
            for (n, source) in sources.iter().enumerate() {
                tally.set(&format!("in{n}_{event}"), source.get(&event).resize(width));
            }
        }
        tally
    }
}

fn tally(inputs: u32, width: u32) -> Rc<Module> {
    let m = Builder::new(&format!("tally_of_{inputs}x{width}"));
    let wide = bits_for(inputs * ((1 << width) - 1));
    for event in unit_events() {
        let terms = (0..inputs).map(|n| m.input(&format!("in{n}_{event}"), width, "A count of units."));
        let sum =
            terms.map(|term| term.resize(wide)).reduce(|sum, term| sum + term).expect("there are inputs");
        m.output(&event, m.hold(&format!("{event}_sum"), sum), "Their sum.");
    }
    m.finish("Sums how many units had each event on a clock.\nLatency in clocks: 1.")
}

/// A tally of one source, as on the way between dies, where it must not become a shift register.
fn step(width: u32) -> Rc<Module> {
    let m = Builder::new(&format!("tally_of_1x{width}"));
    for event in unit_events() {
        let count = m.input(&format!("in0_{event}"), width, "A count of units.");
        m.output(&event, m.relay(&format!("{event}_held"), count), "The same.");
    }
    m.finish("Passes on how many units had each event on a clock.\nLatency in clocks: 1.")
}

fn module(design: &Design, width: u32) -> Rc<Module> {
    let m = Builder::new("counters");
    m.section("From a frame's start to its first deal they are cleared, while the last frame's events drain");
    let idle = m.input("idle", 1, "No frame is running.");
    let has_started = (m.hold("was_idle", idle) & !idle).named("has_started");
    let deal = m.input("deal", 1, "A pulse as the first unit starts.");
    let is_clearing = m.reg("is_clearing", 1).set_on(m.reset() | has_started).clear_on(deal).q;

    m.section("The events");
    let of_units = unit_events().map(|event| m.input(&format!("units_{event}"), width, "A count of units."));
    let valid = m.input("beat_valid", 1, "A beat is offered.");
    let ready = m.input("beat_ready", 1, "The beat on offer is taken.");
    let of_bus: [Sig; 2] = [m.hold("beat_left", valid & ready), m.hold("beat_waited", valid & !ready)];

    m.section("The counts");
    for (register, events) in reg::STALL_COUNTERS.iter().zip(of_units.into_iter().chain(of_bus)) {
        let count = m.reg(&format!("{}_count", port(register)), register.bits(design)).clear_on(is_clearing);
        count.otherwise(count.q + events.resize(count.width()));
        m.output(&port(register), count.q, "The register's value.");
    }
    m.finish("The stall counters. They hold a frame's counts from its end to the next start.")
}
