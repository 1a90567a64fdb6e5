//! A compute unit: three stages joined by two pipes.

use std::rc::Rc;

use super::settings::Settings;
use super::{calculate, counters, interfaces, submit, writeback};
use crate::cells::pipe::Pipe;
use crate::netlist::{Builder, Module, Record};
use crate::spec::design::Design;
use crate::spec::widths::Widths;

pub(super) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("unit");
    let settings = Settings { m: &m, design };
    let deal = m.input("deal", 1, "A pulse that starts the unit.");
    let submit = m.instance("submit", &submit::module(design));
    let points = Pipe::new(&m, "points", Record::point(Widths::of(design)), design.pipe_depth());
    let calculate = m.instance("calculate", &calculate::module(design));
    let dwells = Pipe::new(&m, "dwells", Record::dwell(Widths::of(design)), design.pipe_depth());
    let writeback = m.instance("writeback", &writeback::module(design));

    for stage in [submit.set("deal", deal), calculate, writeback.set("deal", deal)] {
        settings.pass_to(stage.with_reset());
    }
    points.fill_from(&submit.end("out_")).drain_into(&calculate.end("in_"));
    dwells.fill_from(&calculate.end("out_")).drain_into(&writeback.end("in_"));
    m.sends("burst_", &interfaces::bursts(design), "Bursts, to the arbiter")
        .connect(&writeback.end("burst_"));
    m.sends("beat_", &interfaces::beats(design), "Their beats").connect(&writeback.end("beat_"));
    if design.counters() {
        m.section("What the counters count");
        let submit_blocked = submit.get("out_valid") & !points.has_room();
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
    m.finish("One compute unit: submit -> points pipe -> calculate -> dwells pipe -> writeback.")
}
