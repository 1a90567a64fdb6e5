//! The stall counters, and the tree of adders that brings the units' events to them.
//!
//! Only sums are wanted, so the paths needn't have equal latencies. Each is shorter than the path of a unit's last
//! dwell to the memory, so the counts are complete when the frame ends.
//!
//! The counters have 48 bits, so they wrap after 73 minutes of 256 units at 250 MHz. On a part with several dies, the
//! units' events cross each boundary through registers named `adderN`.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::netlist::{Builder, Instance, Module, Sig, bits_for};
use crate::spec::design::Design;
use crate::spec::registers::{self as reg, Register};
use crate::spec::tree::{MUX_RADIX, Tree};

fn port(register: &Register) -> String {
    register.name.to_lowercase()
}

/// The outputs on which a unit signals its stalls. An adder's outputs have the same names.
pub(super) fn unit_events() -> [String; 4] {
    std::array::from_fn(|n| port(&reg::STALL_COUNTERS[n]))
}

/// Adds them to the top module. Their reset, their dispatch and the frame's handshake are left to drive.
pub(super) fn add<'m>(design: &Design, units: &[Instance<'m>], control: Instance<'m>) -> Instance<'m> {
    let (m, tree) = (control.get("idle").builder(), Tree::of(design));
    m.section("The stall counters, and the adders that sum the units' events for them");
    let mut adders = AdderTree { m, kinds: BTreeMap::new(), count: 0 };
    let of_die = |die: u32| {
        let sum = adders.sum(tree.units_on(die).map(|n| units[n as usize]).collect(), die);
        let path = (0..tree.crossing_registers()).rev().map(|n| tree.die_of_register(die, n));
        path.fold(sum, |sum, die| adders.add(&[sum], die))
    };
    let dies = (0..design.dies()).map(of_die).collect();
    let all = adders.sum(dies, tree.home_die());

    let counters = m.instance("counters", &module(design, width_of(all)));
    for event in unit_events() {
        counters.set(&format!("units_{event}"), all.get(&event));
    }
    for register in &reg::STALL_COUNTERS {
        control.set(&port(register), counters.get(&port(register)));
    }
    counters.set("idle", control.get("idle"))
}

/// The width of a unit's or an adder's outputs.
fn width_of(source: Instance) -> u32 {
    source.get(&unit_events()[0]).width()
}

struct AdderTree<'m> {
    m: &'m Builder,
    /// By the number of inputs and their width.
    kinds: BTreeMap<(u32, u32), Rc<Module>>,
    count: u32,
}

impl<'m> AdderTree<'m> {
    fn sum(&mut self, mut sources: Vec<Instance<'m>>, die: u32) -> Instance<'m> {
        while sources.len() > 1 {
            sources = sources.chunks(MUX_RADIX as usize).map(|some| self.add(some, die)).collect();
        }
        sources[0]
    }

    fn add(&mut self, sources: &[Instance<'m>], die: u32) -> Instance<'m> {
        let (inputs, width) = (sources.len() as u32, sources.iter().copied().map(width_of).fold(1, u32::max));
        let kind = self.kinds.entry((inputs, width)).or_insert_with(|| match inputs {
            1 => step(width),
            _ => adder(inputs, width),
        });
        let adder = self.m.instance(&format!("adder{}", self.count), kind).on_die(die);
        self.count += 1;
        for event in unit_events() {
            for (n, source) in sources.iter().enumerate() {
                adder.set(&format!("in{n}_{event}"), source.get(&event).resize(width));
            }
        }
        adder
    }
}

fn adder(inputs: u32, width: u32) -> Rc<Module> {
    let m = Builder::new(&format!("adder_of_{inputs}x{width}"));
    let wide = bits_for(inputs * ((1 << width) - 1));
    for event in unit_events() {
        let terms = (0..inputs).map(|n| m.input(&format!("in{n}_{event}"), width, "A count of units."));
        let sum =
            terms.map(|term| term.resize(wide)).reduce(|sum, term| sum + term).expect("there are inputs");
        m.output(&event, m.flop(&format!("{event}_sum"), sum), "Their sum.");
    }
    m.finish("Sums how many units had each event on a clock.\nLatency in clocks: 1.")
}

/// An adder of one source, as on the path between dies, where it must not become a shift register.
fn step(width: u32) -> Rc<Module> {
    let m = Builder::new(&format!("adder_of_1x{width}"));
    for event in unit_events() {
        let count = m.input(&format!("in0_{event}"), width, "A count of units.");
        m.output(&event, m.kept_flop(&format!("{event}_held"), count), "The same.");
    }
    m.finish("Passes on how many units had each event on a clock.\nLatency in clocks: 1.")
}

fn module(design: &Design, width: u32) -> Rc<Module> {
    let m = Builder::new("counters");
    m.section(
        "From a frame's start to its first dispatch they are cleared, while the last frame's events drain",
    );
    let idle = m.input("idle", 1, "No frame is running.");
    let has_started = (m.flop("was_idle", idle) & !idle).named("has_started");
    let dispatch = m.input("dispatch", 1, "A pulse as the first unit starts.");
    let is_clearing = m.reg("is_clearing", 1).set_on(m.reset() | has_started).clear_on(dispatch).q;

    m.section("The events");
    let of_units = unit_events().map(|event| m.input(&format!("units_{event}"), width, "A count of units."));
    let valid = m.input("beat_valid", 1, "A beat is offered.");
    let ready = m.input("beat_ready", 1, "The beat on offer is taken.");
    let of_bus: [Sig; 2] = [m.flop("beat_left", valid & ready), m.flop("beat_waited", valid & !ready)];

    m.section("The counts");
    for (register, events) in reg::STALL_COUNTERS.iter().zip(of_units.into_iter().chain(of_bus)) {
        let count = m.reg(&format!("{}_count", port(register)), register.bits(design)).clear_on(is_clearing);
        count.otherwise(count.q + events.resize(count.width()));
        m.output(&port(register), count.q, "The register's value.");
    }
    m.finish("The stall counters. They hold a frame's counts from its end to the next start.")
}
