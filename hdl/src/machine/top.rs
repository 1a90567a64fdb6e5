//! The core's top module.

use std::rc::Rc;

use super::interfaces::{
    CONTROL_PORT, MEMORY_PORT, STREAM_PORT, STREAM_TITLE, control_port, memory_port, stream_port,
};
use super::settings::Settings;
use super::units::{self, UnitInputs};
use super::{arbiter, control, counters, planner};
use crate::cells::axi::Axi;
use crate::netlist::{Builder, Module};
use crate::spec::choice::FramePort;
use crate::spec::design::Design;
use crate::spec::tree::Tree;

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
        .set("bad_response", if design.is_stream() { m.bit(false) } else { arbiter.get("bad_response") });
    Axi::slave(&m, CONTROL_PORT, &control_port()).connect(&Axi::of(control, CONTROL_PORT));
    m.output("irq", control.get("irq"), "The interrupt: active high, level sensitive.");

    m.section("The planner");
    Settings::feed(planner.set("reset", idle), &providers);

    let units = units::add(
        design,
        &UnitInputs { providers: providers.into(), reset: idle, dispatch: planner.get("dispatch") },
        arbiter,
    );

    m.section(
        "The arbiter. It stays in reset until the reset has reached the units, whose offers may be stale",
    );
    let mut is_resetting = reset | idle;
    let mut was_idle = idle;
    for clocks in 1..=Tree::of(design).stale_clocks() {
        was_idle = m.flop(&format!("idle_d{clocks}"), was_idle);
        is_resetting = is_resetting | was_idle;
    }
    Settings::feed(arbiter.set("reset", is_resetting).set("halt", control.get("aborting")), &providers);
    let (beat_valid, beats, way_out) = match design.port() {
        FramePort::Memory => {
            let (port, own) =
                (Axi::master(&m, MEMORY_PORT, &memory_port(design)), Axi::of(arbiter, MEMORY_PORT));
            port.connect(&own);
            (
                own.w.get("valid"),
                port.w,
                format!("{MEMORY_PORT} writes the frame, and its read channels are tied off."),
            )
        }
        FramePort::Stream => {
            let (port, own) =
                (m.sends(STREAM_PORT, &stream_port(design), STREAM_TITLE), arbiter.endpoint(STREAM_PORT));
            port.connect(&own);
            (own.get("valid"), port, "m_axis sends the frame, row by row.".into())
        }
    };

    if design.counters() {
        counters::add(design, &units, control)
            .set("beat_valid", beat_valid)
            .set("beat_ready", beats.get("ready"))
            .set("reset", reset)
            .set("dispatch", planner.get("dispatch").bit(0));
    }

    let parameters: Vec<_> =
        design.parameters().iter().map(|(key, value)| format!("{key}={value}")).collect();
    m.finish(&format!(
        "Mandelbrot and Julia accelerator: {}\n\n\
         {CONTROL_PORT} has the registers. {way_out}\n\
         Define MANDELPIPE_ASSERTIONS to have a simulation stop when a block or a port is misused.",
        parameters.join(" ")
    ))
}
