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
use crate::netlist::{Builder, Instance, Module, Ram, Record, Sig, Token};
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

    m.section("The stages don't watch max_iter, so the reorder buffer is told which counts have passed it");
    let reorder = m.instance("reorder", &reorder::module(design)).with_reset();
    settings.pass_to(reorder);
    retire(settings, &exit, reorder);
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
            ("is_busy", points.fires() | !exit.is_finished, "A pixel enters, or begins another lap."),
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
fn retire<'m>(settings: Settings<'m>, exit: &Exit<'m>, reorder: Instance<'m>) {
    let (max_dwell, widths) = (settings.get(FrameSetting::MaxDwell), Widths::of(settings.design));
    let steps = exit.steps.start_pipeline("lap_steps");
    let is_over = max_dwell.resize(steps.width()).lt(steps).register("is_over");
    let clocks = is_over.latency();
    let with_it = |name: &str, value: Sig<'m>| value.start_pipeline(&format!("lap_{name}")).at(clocks);
    let fields = [
        ("is_finished", with_it("is_finished", exit.is_finished)),
        ("is_over", is_over),
        ("steps", steps.resize(widths.count).at(clocks)),
        ("slot", with_it("slot", exit.slot)),
    ];
    let result = Token::new(Record::lap_result(widths), &fields);
    reorder.endpoint("lap_").offer(exit.valid.valid_after(clocks, "lap_valid"), &result);
    let mark = Token::from_fn(Record::mark(widths), |name| with_it(name, exit.mark[name]));
    reorder.endpoint("new_").offer(exit.is_new.valid_after(clocks, "lap_is_new"), &mark);
}
