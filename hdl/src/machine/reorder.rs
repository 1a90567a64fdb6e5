//! The reorder buffer: takes dwells as pixels finish, and sends them in the order of entry.

use std::rc::Rc;

use super::level::cycle;
use crate::Design;
use crate::netlist::{Builder, Module, Reading, cat};

pub(super) fn module(design: &Design) -> Rc<Module> {
    let (m, slot_bits) = (Builder::new("reorder"), crate::Widths::of(design).slot);
    let [reset, write, is_first, is_finished, out_ready] =
        ["reset", "write", "is_first", "is_finished", "out_ready"].map(|name| m.input(name, 1));
    let entry = cat([is_finished, m.input("dwell", crate::Widths::of(design).count)]);
    let slot = m.input("slot", slot_bits);
    let entries = m.ram("entries", Reading::Registered, 1 << slot_bits, write, slot, entry);

    // The pointers have one bit more than a slot, to tell a full buffer from an empty one.
    let period = 2 << slot_bits;
    m.note("Slots before this one have been written since they were handed out.");
    let visited = cycle("visited", period, reset, write & is_first);
    let scan = m.reg("scan", slot_bits + 1);
    let fetch = scan.ne(visited).named("fetch");
    let fetched = m.hold("fetched", entries.read(scan.low(slot_bits)));
    let [fetched_finished, fetched_dwell] = fetched.split([1, crate::Widths::of(design).count]);
    m.note("A slot that is read while a later lap writes it was unfinished, whatever the RAM gives.");
    let collided = m.hold("collided", write & !is_first & slot.eq(scan.low(slot_bits)));
    let front_finished = m.hold("front_finished", fetched_finished & !collided);
    let front_dwell = m.hold("front_dwell", fetched_dwell);

    let [fetched_valid, front_valid] = ["fetched_valid", "front_valid"].map(|name| m.reg(name, 1));
    m.output("out_valid", front_valid.q & front_finished);
    m.output("out_data", front_dwell);
    let leaves = (front_finished & out_ready).named("leaves");
    let head = cycle("head", period, reset, front_valid.q & leaves);
    let rewind = (front_valid.q & !leaves).named("rewind");
    scan.clear_on(reset).on(rewind, head).otherwise(scan.q + fetch.resize(scan.width()));
    fetched_valid.clear_on(reset | rewind).otherwise(fetch);
    front_valid.clear_on(reset | rewind).otherwise(fetched_valid.q);

    m.finish(
        "Reorder buffer. Every pixel writes its slot at the end of every lap, finished or not. \
         First laps end in order, so a pointer tells which slots are fresh, and the RAM needs no \
         reset.\n\
         Slots are read ahead, one a clock. If the front one is unfinished or out_ready is low, \
         out_valid drops and the reading starts again from there, so that no path runs from the \
         RAM's output to its address.\n\
         Latency in clocks: 3 from a write, and 3 between attempts.",
    )
}
