//! The reorder buffer: takes dwells as pixels finish, and sends them in the order of entry.

use std::rc::Rc;

use super::interfaces;
use super::settings::{FrameSetting, Settings};
use crate::cells::delay::read_registers;
use crate::cells::level::modulo_counter;
use crate::netlist::{Builder, Bundle, Endpoint, Module, Ram, Record, Token, Words, cat};
use crate::spec::design::Design;
use crate::spec::widths::Widths;

pub(super) fn module(design: &Design) -> Rc<Module> {
    let (m, widths) = (Builder::new("reorder"), Widths::of(design));
    let laps = m.receives("lap_", &Bundle::pulses(Record::lap_result(widths)), "The end of each lap");
    let entries =
        m.receives("new_", &Bundle::pulses(Record::mark(widths)), "Each pixel, a lap after it took its slot");
    let dwells = m.sends("out_", &interfaces::dwells(design), "Dwells, in the order of their pixels' entry");
    let (write, slot, is_new) = (laps.get("valid"), laps.get("slot"), entries.get("valid"));
    // The pointers have one bit more than a slot, to tell a full buffer from an empty one.
    let period = 2 << widths.slot;

    m.section("Writing");
    let slots = m.ram("slots", Ram::reorder(design), write, slot, contents(widths, &laps).packed());
    m.note("Slots before this one have been written since they were handed out.");
    let write_ptr = modulo_counter("write_ptr", period, is_new);
    let mark = design.skip().interior().then(|| entries.get("is_interior"));
    let marks = mark.map(|mark| m.ram("marks", Ram::marks(design), is_new, write_ptr.low(widths.slot), mark));
    let ends_first_lap = mark.map_or(is_new, |mark| is_new & !mark);
    m.never(ends_first_lap & slot.ne(write_ptr.low(widths.slot)), "first laps ended out of order");

    m.section("Reading ahead");
    let read_ptr = m.reg("read_ptr", widths.slot + 1).clear_on(m.reset());
    let read_slot = read_ptr.low(widths.slot);
    let fetch = read_ptr.ne(write_ptr).named("fetch");
    let read = |name: &str, words: Words| read_registers(name, words.read(read_slot));
    let front = Token::unpack(Record::slot_contents(widths), read("slot", slots), "front");
    m.note("A slot that is read while a later lap writes it was unfinished, whatever the RAM gives.");
    let collided = read_registers("collided", write & slot.eq(read_slot));
    let (mut has_dwell, mut is_finished) =
        (front["has_dwell"], !collided & (front["has_dwell"] | front["dwell"].bit(0)));
    if let Some(is_interior) = marks.map(|marks| read("mark", marks)) {
        (has_dwell, is_finished) = (has_dwell & !is_interior, is_finished | is_interior);
    }
    let is_finished = is_finished.named("is_finished");

    m.section("Sending the front slot, or starting again from it");
    let fetched_valid = m.reg("fetched_valid", 1);
    let front_valid = m.reg("front_valid", 1);
    let max_dwell = Settings { m: &m, design }.get(FrameSetting::MaxDwell);
    dwells.set("valid", front_valid.q & is_finished).set("dwell", has_dwell.mux(front["dwell"], max_dwell));
    let pop = (is_finished & dwells.get("ready")).named("pop");
    let head = modulo_counter("head", period, front_valid.q & pop);
    let rewind = (front_valid.q & !pop).named("rewind");
    read_ptr.on(rewind, head).otherwise(read_ptr.q + fetch.resize(read_ptr.width()));
    fetched_valid.clear_on(m.reset() | rewind).otherwise(fetch);
    front_valid.clear_on(m.reset() | rewind).otherwise(fetched_valid.q);

    let of_marks = match marks {
        Some(_) => " A pixel in the proved interior takes no lap, so a second RAM marks its slot.",
        None => "",
    };
    m.finish(&format!(
        "Reorder buffer. Every pixel writes its slot at the end of every lap, finished or not. \
         First laps end in order, so a pointer tells which slots are fresh, and the RAM needs no \
         reset.{of_marks}\n\
         Slots are read ahead, one a clock. If the front one is unfinished or out_ready is low, \
         out_valid drops and the reading starts again from there, so that no path runs from the \
         RAM's output to its address.\n\
         Latency in clocks: 3 from a write, and 3 between attempts.",
    ))
}

/// A slot has three states and one flag, so that a 9-bit RAM holds an 8-bit dwell.
fn contents<'m>(widths: Widths, lap: &Endpoint<'m>) -> Token<'m> {
    let (steps, is_over, is_finished) = (lap.get("steps"), lap.get("is_over"), lap.get("is_finished"));
    steps.builder().note("Without a dwell, bit 0 tells a pixel past max_iter from an unfinished one.");
    let dwell = cat([steps.above(1), is_over | (is_finished & steps.bit(0))]).named("written_dwell");
    Token::new(Record::slot_contents(widths), &[("has_dwell", is_finished & !is_over), ("dwell", dwell)])
}
