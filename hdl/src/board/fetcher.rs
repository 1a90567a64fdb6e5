//! Reads words of the tile buffer for a reply, and codes their dwells if it is asked to.

use std::rc::Rc;

use super::interfaces::{self, WORD_ADDRESS_BITS};
use super::{coder, runs};
use crate::netlist::{Builder, Module};

pub(super) fn module(dwell_bits: u32) -> Rc<Module> {
    let m = Builder::new("fetcher");
    let fetches = m.receives("in_", &interfaces::fetches(), "What to fetch, once the last has all left");
    let tile = m.sends("tile_", &interfaces::tile_reads(), "The tile buffer");
    let out = m.sends("out_", &interfaces::reply_words(), "The reply's words");
    let starts = fetches.get("valid");

    m.section("Walking through the tile buffer");
    let steps = m.flag("steps");
    let word_addr = m.reg("word_addr", WORD_ADDRESS_BITS).on(starts, fetches.get("first"));
    tile.set("address", word_addr.on(steps.q, word_addr.q + 1).q);
    let words_left = m.reg("words_left", WORD_ADDRESS_BITS).on(starts, fetches.get("more"));
    words_left.on(steps.q, words_left.q - 1);
    let is_last = m.flop("is_last", !words_left.any());
    let read_delay = m.reg("read_delay", 3).means("The address has stood for so many clocks, one-hot.");
    read_delay.clear_on(m.reset()).otherwise(read_delay.shifted_up(1) | (starts | steps.q).resize(3));
    let has_word = m.flag("has_word").set_on(read_delay.msb());

    m.section("The coded way: runs -> coder -> packer");
    let runs = m.instance("runs", &runs::module(dwell_bits)).with_reset();
    let coder = m.instance("coder", &coder::module(dwell_bits)).with_reset();
    let packer = m.instance("packer", &coder::packer()).with_reset();
    runs.endpoint("out_").connect(&coder.endpoint("in_"));
    coder.endpoint("out_").connect(&packer.endpoint("in_"));

    m.section("Choosing the way");
    let compress = m.flag("compress").on(starts, fetches.get("compress")).q;
    let (plain, coded) = (runs.endpoint("in_"), packer.endpoint("out_"));
    plain.set("valid", has_word.q & compress).set("data", tile.get("word")).set("last", is_last);
    coded.set("ready", out.get("ready"));
    for (member, uncoded) in [("valid", has_word.q), ("data", tile.get("word")), ("last", is_last)] {
        out.set(member, compress.mux(coded.get(member), uncoded));
    }
    let leaves = (has_word.q & compress.mux(plain.get("ready"), out.get("ready"))).named("leaves");
    has_word.clear_on(leaves);
    steps.otherwise(leaves & !is_last);
    m.finish("Reads a word of the tile buffer every 5 clocks at most, and passes it on as it is or coded.")
}
