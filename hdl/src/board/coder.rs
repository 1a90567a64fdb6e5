//! From runs to the bytes of their code, and from those to a reply's words.

use std::rc::Rc;

use super::interfaces;
use crate::cells::uart::BYTE;
use crate::netlist::{Builder, Bundle, Endpoint, Module, Sig, cat};
use crate::spec::link::code::{FEW_MORE, Form, MANY_MORE, NEAR, SMALL, STEP_DOWN, STEP_UP, WHOLE};

fn code_bytes() -> Bundle {
    Bundle::stream(BYTE.with("last", 1, "It is the reply's last."))
}

pub(super) fn module(dwell_bits: u32) -> Rc<Module> {
    let m = Builder::new("coder");
    let runs = m.receives("in_", &interfaces::runs(dwell_bits), "Runs");
    let bytes = m.sends("out_", &code_bytes(), "Their code");

    m.section("Taking a run");
    let busy = m.flag("busy");
    runs.set("ready", !busy.q);
    let takes = (runs.get("valid") & !busy.q).named("takes");
    let taken = m.flag("taken").otherwise(takes).q;
    let is_last = m.reg("is_last", 1).on(takes, runs.get("last")).q;
    let more = m.reg("more", MANY_MORE.bits).on(takes, runs.get("more")).q;
    let dwell = m.reg("dwell", dwell_bits).means("The run's, which is the last dwell for the next run.");
    let rise = m.reg("rise", dwell_bits).on(takes, runs.get("dwell") - dwell.q).q;

    let places = choose_forms(dwell.q, rise, more);
    let chosen = m.flag("chosen").otherwise(taken).q;
    let is_empty = shift_out(&places, chosen, is_last, &bytes);
    let finished = m.flag("finished");
    finished.otherwise(busy.q & !taken & !chosen & is_empty & !finished.q);
    busy.set_on(takes).clear_on(finished.q);
    dwell.clear_on(m.reset() | (finished.q & is_last)).on(takes, runs.get("dwell"));
    m.finish("Gives each run the shortest code: a step, or else a dwell and then its repeats.")
}

/// A byte that a run's code may have.
struct CodeByte<'m> {
    value: Sig<'m>,
    is_due: Sig<'m>,
}

/// The longest code's bytes in order, a clock after the run is taken.
fn choose_forms<'m>(dwell: Sig<'m>, rise: Sig<'m>, more: Sig<'m>) -> Vec<CodeByte<'m>> {
    let m = dwell.builder();
    m.section("Which forms fit");
    let are_few = m.flop("are_few", !more.above(FEW_MORE.bits).any());
    let has_more = m.flop("has_more", more.any());
    let is_by_one = m.flop("is_by_one", rise.is(1u8) | rise.all());
    let is_near = m.flop("is_near", rise.above(NEAR.bits - 1).is_sign_extension());
    let is_small = match dwell.width() > SMALL.bits {
        true => m.flop("is_small", !dwell.above(SMALL.bits).any()),
        false => m.bit(true),
    };
    let is_step = (is_by_one & are_few).named("is_step");

    m.section("The code's bytes");
    let first_byte = |name: &str, form: Form, number: Sig<'m>| {
        let prefix = m.code(name, 8 - form.first_bits(), form.prefix >> form.first_bits());
        cat([prefix, number.bits(form.bits - form.first_bits()..form.bits)])
    };
    let step = rise.msb().mux(first_byte("STEP_DOWN", STEP_DOWN, more), first_byte("STEP_UP", STEP_UP, more));
    let far = is_small.mux(first_byte("SMALL", SMALL, dwell.resize(SMALL.bits)), m.code("WHOLE", 8, WHOLE));
    let head = is_step.mux(step, is_near.mux(first_byte("NEAR", NEAR, rise), far)).named("head");
    let of_dwell = |byte: u32| CodeByte {
        value: dwell.bits(8 * byte..8 * (byte + 1)),
        is_due: if byte == 0 { !is_near } else { !is_near & !is_small },
    };
    let count = are_few.mux(first_byte("FEW_MORE", FEW_MORE, more), more.low(8)).named("count");
    let repeats = [
        CodeByte { value: first_byte("MANY_MORE", MANY_MORE, more), is_due: !are_few },
        CodeByte { value: count, is_due: has_more & !is_step },
    ];
    let head = CodeByte { value: head, is_due: m.bit(true) };
    [head].into_iter().chain((0..dwell.width() / 8).rev().map(of_dwell)).chain(repeats).collect()
}

/// Offers the bytes that are due, and passes over the others. Returns whether none is left.
fn shift_out<'m>(
    code: &[CodeByte<'m>],
    loads: Sig<'m>,
    is_last_run: Sig<'m>,
    bytes: &Endpoint<'m>,
) -> Sig<'m> {
    let (m, count) = (loads.builder(), code.len() as u32);
    m.section("Shifting them out");
    let due = m.reg("due", count).clear_on(m.reset()).on(loads, cat(code.iter().map(|byte| byte.is_due)));
    let values = m.reg("values", 8 * count).on(loads, cat(code.iter().map(|byte| byte.value)));
    let shifts = (!due.msb() | bytes.get("ready")).named("shifts");
    due.on(shifts, due.shifted_up(1));
    values.on(shifts, values.shifted_up(8));
    let is_last = is_last_run & !due.low(count - 1).any();
    bytes.set("valid", due.msb()).set("data", values.high(8)).set("last", is_last);
    !due.any()
}

pub(super) fn packer() -> Rc<Module> {
    let m = Builder::new("code_packer");
    let bytes = m.receives("in_", &code_bytes(), "Bytes");
    let words = m.sends("out_", &interfaces::reply_words(), "Words, each with its first byte at the top");

    m.section("Filling a word");
    let is_full = m.flag("is_full");
    let has_ended = m.flag("has_ended");
    bytes.set("ready", !is_full.q & !has_ended.q);
    let shifts = (!is_full.q & (has_ended.q | bytes.get("valid"))).named("shifts");
    let word = m.reg("word", 32);
    word.on(shifts, cat([word.low(24), bytes.get("data").gated(!has_ended.q)]));
    let filled = m.reg("filled", 2).clear_on(m.reset());
    filled.on(shifts, filled.q + 1);
    let leaves = (is_full.q & words.get("ready")).named("leaves");
    is_full.set_on(shifts & filled.all()).clear_on(leaves);
    has_ended.set_on(bytes.fires() & bytes.get("last")).clear_on(leaves);
    words.set("valid", is_full.q).set("data", word.q).set("last", has_ended.q);
    m.finish("Gathers bytes into words, and fills the last word with zeros.")
}
