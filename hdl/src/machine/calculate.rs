//! The second stage: admits pixels to the chain, sends unfinished ones round again, and hands the
//! others to the reorder buffer.

use std::rc::Rc;

use super::level::{Level, cycle};
use super::pipe::Offer;
use super::{chain, reorder};
use crate::arith::Complex;
use crate::netlist::{Builder, Instance, Module, Reading, Sig, bits_for, cat};
use crate::{Design, Schedule};

pub(super) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("calculate");
    let reset = m.input("reset", 1);
    let point = Offer::input(&m, 2 * design.format().bits());
    let max_dwell = m.input("max_dwell", crate::Widths::of(design).count);
    let chain = m.instance("chain", &chain::module(design));
    let reorder = m.instance("reorder", &reorder::module(design));

    m.note("A pixel enters only with a slot in the reorder buffer, so nothing behind here ever stalls.");
    let slots = Level::new(&m, "slots", design.reorder_depth(), reset);
    let lap = match design.schedule() {
        Schedule::Line => line(design, chain, point, slots.has_room(), reset),
        Schedule::Ring => ring(design, chain, point, slots.has_room(), reset, max_dwell),
    };
    chain.inherit_rest();
    m.output("in_ready", lap.in_ready);

    m.note("The stages don't watch max_iter; the count is cut back to it here.");
    let steps = lap.steps.launch("lap_steps");
    let over = max_dwell.resize(steps.width()).lt(steps).cut("over");
    let dwell = over.mux(max_dwell, steps.resize(max_dwell.width())).cut("dwell");
    for (name, sig) in [("slot", lap.slot), ("is_first", lap.is_first), ("is_finished", lap.is_finished)] {
        reorder.set(name, sig.launch(&format!("lap_{name}")).at(dwell.clocks()));
    }
    let out_ready = m.input("out_ready", 1);
    reorder
        .set("reset", reset)
        .set("write", lap.valid.valid_after(dwell.clocks(), reset, "write"))
        .set("dwell", dwell)
        .set("out_ready", out_ready)
        .export("out_");
    slots.count(point.valid & lap.in_ready, reorder.get("out_valid") & out_ready);

    let what = match design.schedule() {
        Schedule::Line => "Each pixel passes through the chain once.",
        Schedule::Ring => "An unfinished pixel goes round again, ahead of new ones.",
    };
    m.finish(&format!(
        "Calculate: takes points {{im, re}} and offers their dwells in the same order. {what} Up to \
         {} pixels are in flight.\nLatency in clocks: {} a lap, and at least {} more to leave.",
        design.reorder_depth(),
        crate::Timing::of(design).lap,
        crate::Timing::of(design).retire,
    ))
}

/// The way in, and the registers at the end of a lap.
struct Lap<'m> {
    in_ready: Sig<'m>,
    valid: Sig<'m>,
    slot: Sig<'m>,
    /// Steps in all laps so far. It can exceed max_iter.
    steps: Sig<'m>,
    is_first: Sig<'m>,
    is_finished: Sig<'m>,
}

/// The first z and the constant of a new pixel.
fn start<'m>(design: &Design, point: Sig<'m>) -> [Complex<'m>; 2] {
    let (m, format) = (point.builder(), design.format());
    let [im, re] = point.split([format.bits(); 2]);
    let julia = m.input("julia", 1);
    let c = [(re, "julia_re"), (im, "julia_im")].map(|(p, name)| julia.mux(m.input(name, format.bits()), p));
    [[re, im].map(|p| p.resize_signed(format.z_bits())), c]
}

const OPERANDS: [&str; 4] = ["z_re", "z_im", "c_re", "c_im"];

fn line<'m>(
    design: &Design,
    chain: Instance<'m>,
    point: Offer<'m>,
    has_slot: Sig<'m>,
    reset: Sig<'m>,
) -> Lap<'m> {
    let m = reset.builder();
    for (name, value) in OPERANDS.into_iter().zip(start(design, point.data).concat()) {
        chain.set(name, m.hold(&format!("entry_{name}"), value));
    }
    let entered = m.reg("entered", 1).clear_on(reset).otherwise(point.valid & has_slot);
    let (arrived, _) = alongside(entered.q, m.zeros(0), crate::Timing::of(design).lap - 2, reset);
    let valid = m.reg("exit_valid", 1).clear_on(reset).otherwise(arrived).q;
    Lap {
        in_ready: has_slot,
        valid,
        slot: cycle("exit_slot", 1 << crate::Widths::of(design).slot, reset, valid),
        steps: steps_after(design, chain, m.zeros(1)),
        is_first: m.bit(true),
        is_finished: m.bit(true),
    }
}

fn ring<'m>(
    design: &Design,
    chain: Instance<'m>,
    point: Offer<'m>,
    has_slot: Sig<'m>,
    reset: Sig<'m>,
    max_dwell: Sig<'m>,
) -> Lap<'m> {
    let (m, slot_bits, count_bits) = (reset.builder(), crate::Widths::of(design).slot, max_dwell.width());
    let again = m.reg("again", 1);
    let in_ready = (has_slot & !again.q).named("admit");
    let take = (point.valid & in_ready).named("take");
    let new_slot = cycle("new_slot", 1 << slot_bits, reset, take);
    for (name, new) in OPERANDS.into_iter().zip(start(design, point.data).concat()) {
        let old = m.hold(&format!("exit_{name}"), chain.get(&format!("last_{name}")));
        chain.set(name, m.hold(&format!("entry_{name}"), again.mux(old, new)));
    }

    let entered = m.reg("entered", 1).clear_on(reset).otherwise(take | again.q);
    let (entry_slot, entry_steps) = (m.reg("entry_slot", slot_bits), m.reg("entry_steps", count_bits));
    let entry_first = m.hold("entry_first", !again.q);
    let wide = count_bits.max(bits_for(design.unroll())) + 1;
    m.note("A lap that starts with this many steps is a pixel's last; the top bit is a sign.");
    let enough = m.hold("enough", max_dwell.resize(wide) - design.unroll());
    let is_last = enough.msb() | !entry_steps.resize(wide).lt(enough);
    let record = m.hold("record", cat([is_last, entry_first, entry_slot.q, entry_steps.q]));
    let recorded = entered.valid_after(1, reset, "recorded");
    let (arrived, record) = alongside(recorded, record, crate::Timing::of(design).lap - 3, reset);
    let [is_last, is_first, slot, steps_before] = record.split([1, 1, slot_bits, count_bits]);

    again.clear_on(reset).otherwise(arrived & chain.get("last_alive") & !is_last);
    let (slot, steps) = (m.hold("exit_slot", slot), steps_after(design, chain, steps_before));
    entry_slot.otherwise(again.mux(slot, new_slot));
    entry_steps.clear_on(!again.q).otherwise(steps.low(count_bits));
    Lap {
        in_ready,
        valid: m.reg("exit_valid", 1).clear_on(reset).otherwise(arrived).q,
        slot,
        steps,
        is_first: m.hold("exit_first", is_first),
        is_finished: !again.q,
    }
}

/// The exit register of a pixel's steps.
fn steps_after<'m>(design: &Design, chain: Instance<'m>, before: Sig<'m>) -> Sig<'m> {
    let width = crate::Widths::of(design).count.max(crate::Widths::of(design).stage) + 1;
    let reached = chain.get("last_reached").resize(width);
    let steps = before.resize(width).add_with_carry(reached, chain.get("last_alive"), "steps_chain");
    before.builder().hold("exit_steps", steps)
}

/// Delays a valid bit and its record by `clocks`, at least 3, in a RAM instead of a register per
/// bit and clock. The RAM needs no reset: its output is ignored until it has been written through.
fn alongside<'m>(valid: Sig<'m>, record: Sig<'m>, clocks: u32, reset: Sig<'m>) -> (Sig<'m>, Sig<'m>) {
    let (m, depth) = (reset.builder(), clocks - 1);
    m.note("What the arithmetic doesn't need waits in a RAM beside the chain.");
    let read_at = cycle("waiting_read_at", depth, reset, m.bit(true));
    let write_at = m.reg("waiting_write_at", read_at.width());
    write_at.on(reset, read_at.like(depth - 1)).otherwise(read_at);
    let waiting = m.ram("waiting", Reading::Registered, depth, m.bit(true), write_at.q, cat([valid, record]));
    let waited = m.hold("waited", m.hold("waiting_fetched", waiting.read(read_at)));
    let primed = m.reg("primed", 1).clear_on(reset).set_on(read_at.is(depth - 1));
    let trusted = primed.valid_after(1, reset, "trusted");
    (waited.msb() & trusted, waited.low(record.width()))
}
