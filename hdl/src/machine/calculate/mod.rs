//! The second stage: admits pixels to the chain, sends unfinished ones round again, and hands the
//! others to the reorder buffer.

mod lap;
mod line;
mod phase;
mod repeats;
mod ring;

use std::rc::Rc;

use super::settings::{FrameSetting, Settings};
use super::{chain, interfaces, reorder};
use crate::cells::level::Level;
use crate::netlist::{Builder, Endpoint, Module, Ram, Record, Token};
use crate::spec::choice::Schedule;
use crate::spec::design::Design;
use crate::spec::timing::Timing;
use crate::spec::widths::Widths;
use lap::{Exit, LapEntry};
use phase::FoldPhase;

pub(super) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("calculate");
    let settings = Settings { m: &m, design };
    let points = m.receives("in_", &interfaces::points(design), "Points");
    let dwells = m.sends("out_", &interfaces::dwells(design), "Their dwells, in the same order");
    let chain = m.instance("chain", &chain::module(design));
    settings.pass_to(if Ram::c_delay(design).is_some() { chain.with_reset() } else { chain });
    let slots = Level::new(&m, "slots", design.reorder_depth(), "The pixels in flight.");

    let (has_slot, phase) = (slots.not_full(), FoldPhase::new(&m, design.fold()));
    let is_open = phase.map_or(has_slot, |phase| has_slot & phase.is_zero());
    let lap_entry = LapEntry { settings, points: &points, is_open, chain };
    let (exit, what) = match design.schedule() {
        Schedule::Line => (line::lap(&lap_entry), "Each pixel passes through the chain once."),
        Schedule::Ring => (ring::lap(&lap_entry), "An unfinished pixel goes round again, ahead of new ones."),
    };

    m.section(
        "The stages don't watch max_iter, so the count is cut back to it on the way to the reorder buffer",
    );
    let reorder = m.instance("reorder", &reorder::module(design)).with_reset();
    retire(settings, &exit, &reorder.endpoint("lap_"));
    dwells.connect(&reorder.endpoint("out_"));

    m.section(
        "A pixel enters only with a slot in the reorder buffer, so nothing behind the entry ever stalls",
    );
    slots.count(points.fires(), dwells.fires());
    phase.inspect(|phase| phase.count_from(points.fires()));

    if design.counters() {
        m.section("For the counters");
        let lacks_slot = points.get("valid") & exit.is_finished & !has_slot;
        for (name, event, doc) in [
            ("is_busy", points.fires() | !exit.is_finished, "A pixel begins a lap."),
            ("is_blocked", lacks_slot, "A point waits only because the reorder buffer is full."),
        ] {
            m.output(name, phase.map_or(event, |phase| phase.stretched(name, event)), doc);
        }
    }

    let timing = Timing::of(design);
    m.finish(&format!(
        "Calculate: takes points and offers their dwells. {what} Up to {} pixels are in flight.\n\
         Latency in clocks: {} a lap, and at least {} more to leave.",
        design.reorder_depth(),
        timing.lap,
        timing.retire,
    ))
}

/// Sends the result of each lap to the reorder buffer.
fn retire<'m>(settings: Settings<'m>, exit: &Exit<'m>, results: &Endpoint<'m>) {
    let max_dwell = settings.get(FrameSetting::MaxDwell);
    let steps = exit.steps.start_pipeline("lap_steps");
    let is_over = max_dwell.resize(steps.width()).lt(steps).register("is_over");
    let dwell = is_over.mux(max_dwell, steps.resize(max_dwell.width())).register("dwell");
    let clocks = dwell.latency();
    let fields = [
        ("dwell", dwell),
        ("slot", exit.slot.start_pipeline("lap_slot").at(clocks)),
        ("is_first", exit.is_first.start_pipeline("lap_is_first").at(clocks)),
        ("is_finished", exit.is_finished.start_pipeline("lap_is_finished").at(clocks)),
    ];
    let result = Token::new(Record::lap_result(Widths::of(settings.design)), &fields);
    results.offer(exit.valid.valid_after(clocks, "lap_valid"), &result);
}
