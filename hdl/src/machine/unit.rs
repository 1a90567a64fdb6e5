//! A compute unit: three stages joined by two FIFOs.

use std::rc::Rc;

use super::settings::Settings;
use super::{calculate, counters, interfaces, submit, writeback};
use crate::cells::fifo::Fifo;
use crate::netlist::{Builder, Module, Record};
use crate::spec::design::Design;
use crate::spec::widths::Widths;

pub(super) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("unit");
    let settings = Settings { m: &m, design };
    let dispatch = m.input("dispatch", 1, "A pulse that starts the unit.");
    let submit = m.instance("submit", &submit::module(design));
    let points = Fifo::new(&m, "points", Record::point(Widths::of(design)), design.pipe_depth());
    let calculate = m.instance("calculate", &calculate::module(design));
    let dwells = Fifo::new(&m, "dwells", Record::dwell(Widths::of(design)), design.pipe_depth());
    let writeback = m.instance("writeback", &writeback::module(design));

    for stage in [submit.set("dispatch", dispatch), calculate, writeback.set("dispatch", dispatch)] {
        settings.pass_to(stage.with_reset());
    }
    points.fill_from(&submit.endpoint("out_")).drain_into(&calculate.endpoint("in_"));
    dwells.fill_from(&calculate.endpoint("out_")).drain_into(&writeback.endpoint("in_"));
    m.sends("burst_", &interfaces::bursts(design), "Bursts, to the arbiter")
        .connect(&writeback.endpoint("burst_"));
    m.sends("beat_", &interfaces::beats(design), "Their beats").connect(&writeback.endpoint("beat_"));
    if design.counters() {
        m.section("What the counters count");
        let submit_blocked = submit.get("out_valid") & !points.not_full();
        let events = [
            submit_blocked,
            calculate.get("is_busy"),
            calculate.get("is_blocked"),
            !writeback.get("in_ready"),
        ];
        for (name, event) in counters::unit_events().into_iter().zip(events) {
            m.output(&name, m.flag(&format!("was_{name}")).otherwise(event).q, "On the clock before.");
        }
    }
    m.finish("One compute unit: submit -> points FIFO -> calculate -> dwells FIFO -> writeback.")
}
