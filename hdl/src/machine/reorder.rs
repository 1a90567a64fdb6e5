//! The reorder buffer: takes dwells as pixels finish, and sends them in the order of entry.

use std::rc::Rc;

use super::interfaces;
use crate::cells::level::modulo_counter;
use crate::netlist::{Builder, Bundle, Module, Ram, Record, Token};
use crate::spec::design::Design;
use crate::spec::widths::Widths;

pub(super) fn module(design: &Design) -> Rc<Module> {
    let (m, widths) = (Builder::new("reorder"), Widths::of(design));
    let laps = m.receives("lap_", &Bundle::pulses(Record::lap_result(widths)), "The end of each lap");
    let dwells = m.sends("out_", &interfaces::dwells(design), "Dwells, in the order of their pixels' entry");
    let (write, is_first, slot) = (laps.get("valid"), laps.get("is_first"), laps.get("slot"));
    // The pointers have one bit more than a slot, to tell a full buffer from an empty one.
    let period = 2 << widths.slot;

    m.section("Writing");
    let slots =
        m.ram("slots", Ram::reorder(design), write, slot, laps.token(Record::slot_contents(widths)).packed());
    m.note("Slots before this one have been written since they were handed out.");
    let write_ptr = modulo_counter("write_ptr", period, write & is_first);

    m.section("Reading ahead");
    let read_ptr = m.reg("read_ptr", widths.slot + 1).clear_on(m.reset());
    let read_slot = read_ptr.low(widths.slot);
    let fetch = read_ptr.ne(write_ptr).named("fetch");
    let fetched =
        Token::unpack(Record::slot_contents(widths), m.flop("fetched", slots.read(read_slot)), "fetched");
    m.note("A slot that is read while a later lap writes it was unfinished, whatever the RAM gives.");
    let collided = m.flop("collided", write & !is_first & slot.eq(read_slot));
    let front_finished = m.flop("front_finished", fetched["is_finished"] & !collided);
    let front_dwell = m.flop("front_dwell", fetched["dwell"]);

    m.section("Sending the front slot, or starting again from it");
    let fetched_valid = m.reg("fetched_valid", 1);
    let front_valid = m.reg("front_valid", 1);
    dwells.set("valid", front_valid.q & front_finished).set("dwell", front_dwell);
    let pop = (front_finished & dwells.get("ready")).named("pop");
    let head = modulo_counter("head", period, front_valid.q & pop);
    let rewind = (front_valid.q & !pop).named("rewind");
    read_ptr.on(rewind, head).otherwise(read_ptr.q + fetch.resize(read_ptr.width()));
    fetched_valid.clear_on(m.reset() | rewind).otherwise(fetch);
    front_valid.clear_on(m.reset() | rewind).otherwise(fetched_valid.q);
    m.never(write & is_first & slot.ne(write_ptr.low(widths.slot)), "first laps ended out of order");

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
