//! The core's top module.

use std::rc::Rc;

use super::interfaces::{CONTROL_PORT, MEMORY_PORT, control_port, memory_port};
use super::settings::Settings;
use super::{arbiter, control, planner, relay, unit};
use crate::cells::axi::Axi;
use crate::netlist::{Builder, Instance, Module, Sig};
use crate::spec::design::Design;
use crate::spec::timing::{Relays, UNITS_IN_GROUP};

pub(crate) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::top("aclk");
    let reset = (!m.input("aresetn", 1, "Synchronous, active low. One clock is enough.")).named("reset");
    let control = m.instance("control", &control::module(design));
    let planner = m.instance("planner", &planner::module(design));
    let arbiter = m.instance("arbiter", &arbiter::module(design));
    let idle = control.get("idle");
    let providers = [control, planner];

    m.section("The registers. Between frames, control_idle holds every other block in reset");
    control
        .set("reset", reset)
        .set("illegal", planner.get("illegal"))
        .set("finished", arbiter.get("finished"))
        .set("bad_response", arbiter.get("bad_response"));
    Axi::slave(&m, CONTROL_PORT, &control_port()).connect(&Axi::of(control, CONTROL_PORT));
    m.output("irq", control.get("irq"), "The interrupt: active high, level sensitive.");

    m.section("The planner");
    Settings::feed(planner.set("reset", idle), &providers);

    units(design, &providers, planner.get("deal"), idle, arbiter);

    m.section(
        "The arbiter. It stays in reset until the reset has reached the units, whose offers may be stale",
    );
    let mut is_resetting = reset | idle;
    let mut was_idle = idle;
    for clocks in 1..=Relays::of(design).latency() {
        was_idle = m.hold(&format!("idle_d{clocks}"), was_idle);
        is_resetting = is_resetting | was_idle;
    }
    Settings::feed(arbiter.set("reset", is_resetting).set("halt", control.get("aborting")), &providers);
    Axi::master(&m, MEMORY_PORT, &memory_port(design)).connect(&Axi::of(arbiter, MEMORY_PORT));

    let parameters: Vec<_> =
        design.parameters().iter().map(|(key, value)| format!("{key}={value}")).collect();
    m.finish(&format!(
        "Mandelbrot and Julia accelerator: {}\n\n\
         {CONTROL_PORT} has the registers. {MEMORY_PORT} writes the frame, and its read channels are tied off.\n\
         Define MANDELPIPE_ASSERTIONS to have a simulation stop when a block or a port is misused.",
        parameters.join(" ")
    ))
}

/// The units, each behind its relay and, in a large design, its group's.
fn units<'m>(
    design: &Design,
    providers: &[Instance<'m>],
    deals: Sig<'m>,
    reset: Sig<'m>,
    arbiter: Instance<'m>,
) {
    let (m, unit) = (reset.builder(), unit::module(design));
    let relay = relay::for_unit(design, &unit);
    let group_relay = (Relays::of(design).groups > 0).then(|| relay::for_group(design, &unit));
    let (mut sources, mut group_reset) = (providers.to_vec(), reset);
    for n in 0..design.units() {
        m.section(&format!("Unit {n}"));
        if let Some(group_relay) = group_relay.as_ref().filter(|_| n % UNITS_IN_GROUP == 0) {
            let group = m.instance(&format!("group_relay{}", n / UNITS_IN_GROUP), group_relay);
            Settings::feed(group.set("reset", reset), providers);
            (sources, group_reset) = (vec![group], group.get("next_reset"));
        }
        let relay = m.instance(&format!("relay{n}"), &relay);
        Settings::feed(relay.set("reset", group_reset), &sources);
        let unit = m.instance(&format!("unit{n}"), &unit);
        unit.set("reset", relay.get("next_reset")).set("deal", deals.bit(n));
        Settings::feed(unit, &[&[relay], &sources[..]].concat());
        unit.end("burst_").connect(&arbiter.end(&format!("burst{n}_")));
        unit.end("beat_").connect(&arbiter.end(&format!("beat{n}_")));
    }
}
