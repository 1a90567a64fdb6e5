//! The machine, a file for each block of its diagram.

mod arbiter;
mod calculate;
mod chain;
mod control;
mod harness;
mod legal;
mod level;
mod lite;
mod pipe;
mod planner;
mod reorder;
mod submit;
mod unit;
mod writeback;

use std::rc::Rc;

use crate::Design;
use crate::netlist::{Builder, Module, cat};

pub(crate) use harness::module as harness;

/// The width of a row number or a count of rows.
const ROW_BITS: u32 = 17;
/// The width of a column number.
const COLUMN_BITS: u32 = 16;
/// The width of a pixel's distance from the anchor pixel, in two's complement.
const OFFSET_BITS: u32 = 18;

pub(crate) fn top(design: &Design) -> Rc<Module> {
    let m = Builder::with_clock("mandelpipe", "aclk");
    let reset = (!m.input("aresetn", 1)).named("reset");
    let control = m.instance("control", &control::module(design));
    let planner = m.instance("planner", &planner::module(design));
    let arbiter = m.instance("arbiter", &arbiter::module(design));
    control
        .set("reset", reset)
        .set("illegal", planner.get("illegal"))
        .set("finished", arbiter.get("finished"))
        .set("bad_response", arbiter.get("bad_response"))
        .inherit_rest();

    // Between frames everything but the control block is held in reset.
    let idle = control.get("idle");
    let setting = |name: &str, _| {
        let planned = planner.has(&format!("plan_{name}"));
        if planned { planner.get(&format!("plan_{name}")) } else { control.get(name) }
    };
    planner.set("reset", idle).set_rest(|name, _| control.get(name));

    let unit = unit::module(design);
    let units: Vec<_> = (0..design.units())
        .map(|n| {
            m.instance(&format!("unit{n}"), &unit)
                .set("reset", idle)
                .set("deal", planner.get("deal").bit(n))
                .set("burst_ready", arbiter.get("burst_ready").bit(n))
                .set("beat_ready", arbiter.get("beat_ready").bit(n))
                .set_rest(setting)
        })
        .collect();
    for (n, unit) in units.iter().enumerate() {
        arbiter.set(&format!("burst{n}"), unit.get("burst_data"));
        arbiter.set(&format!("beat{n}"), unit.get("beat_data"));
    }
    arbiter
        .set("reset", reset | idle)
        .set("halt", control.get("aborting"))
        .set("rows", planner.get("plan_rows"))
        .set("last_strobe", planner.get("plan_last_strobe"))
        .set("burst_valid", cat(units.iter().rev().map(|unit| unit.get("burst_valid"))))
        .inherit_rest();

    control.export("irq");
    control.export("s_axi_");
    arbiter.export("m_axi_");
    let flags: Vec<_> =
        design.parameters().iter().filter(|(k, _)| k != "name").map(|(k, v)| format!("{k}={v}")).collect();
    m.finish(&format!(
        "Mandelbrot and Julia accelerator: {}\n\n\
         aresetn is synchronous and active low; one clock is enough.\n\
         s_axi_* is an AXI4-Lite slave with the registers.\n\
         m_axi_* is an AXI4 master that writes the frame. Its read channels are tied off.\n\
         irq is the interrupt: active high and level sensitive.",
        flags.join(" ")
    ))
}

#[cfg(test)]
mod tests;
