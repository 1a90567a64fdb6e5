//! Finds the runs of equal dwells in a reply's words.

use std::rc::Rc;

use super::interfaces;
use crate::netlist::{Builder, Endpoint, Module, Sig};
use crate::spec::link::code::MANY_MORE;

pub(super) fn module(dwell_bits: u32) -> Rc<Module> {
    let m = Builder::new("runs");
    let words = m.receives("in_", &interfaces::reply_words(), "Words, each with its first dwell lowest");
    let runs = m.sends("out_", &interfaces::runs(dwell_bits), "Their runs");
    let uses = m.flag("uses").means("The front dwell joins the run, or opens it.");
    let front = FrontDwell::of(&words, dwell_bits, uses.q);

    m.section("Comparing the front dwell with the run");
    let dwell = m.reg("dwell", dwell_bits);
    let more = m.reg("more", MANY_MORE.bits);
    let is_open = m.flag("is_open");
    let is_closed = m.flag("is_closed");
    let looks = (front.is_there & !uses.q & !is_closed.q).named("looks");
    let fits = (!is_open.q | (front.dwell.eq(dwell.q) & !more.all())).named("fits");
    uses.otherwise(looks & fits);

    m.section("The run");
    let leaves = (is_closed.q & runs.get("ready")).named("leaves");
    dwell.on(!is_open.q, front.dwell);
    more.clear_on(!is_open.q).on(uses.q, more.q + 1);
    is_open.set_on(uses.q).clear_on(leaves);
    is_closed.set_on((looks & !fits) | (uses.q & front.is_last)).clear_on(leaves);
    let is_last = m.reg("is_last", 1).on(uses.q, front.is_last);
    runs.set("valid", is_closed.q).set("dwell", dwell.q).set("more", more.q).set("last", is_last.q);
    m.finish("Counts equal dwells, one every other clock. A run also ends when its count is full.")
}

/// The next dwell of the word in hand.
struct FrontDwell<'m> {
    is_there: Sig<'m>,
    dwell: Sig<'m>,
    /// Of the reply.
    is_last: Sig<'m>,
}

impl<'m> FrontDwell<'m> {
    /// It moves on when `uses` pulses.
    fn of(words: &Endpoint<'m>, dwell_bits: u32, uses: Sig<'m>) -> Self {
        let (m, count) = (words.builder(), 32 / dwell_bits);
        m.section("Cutting words into dwells");
        let has_word = m.flag("has_word");
        words.set("ready", !has_word.q);
        let word = m.reg("word", 32).on(!has_word.q, words.get("data"));
        let mut ends_word = m.bit(true);
        if count > 1 {
            word.on(uses, word.above(dwell_bits).resize(32));
            let used = m.reg("used", count.ilog2()).clear_on(!has_word.q);
            ends_word = used.on(uses, used.q + 1).all();
        }
        has_word.on(!has_word.q, words.get("valid")).clear_on(uses & ends_word);
        let is_last_word = m.reg("is_last_word", 1).on(!has_word.q, words.get("last"));
        Self { is_there: has_word.q, dwell: word.low(dwell_bits), is_last: is_last_word.q & ends_word }
    }
}
