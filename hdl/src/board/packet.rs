//! Packets from bytes and bytes from packets: the framing and the checksum.

use std::rc::Rc;

use super::interfaces::{self, REQUEST};
use crate::cells::uart::BYTE;
use crate::netlist::{Builder, Bundle, Module, Sig, Token, cat};
use crate::spec::link::{END, ESCAPE, ESCAPED_END, ESCAPED_ESCAPE};

const POLYNOMIAL: u32 = 0x04C1_1DB7;

/// The bytes that frame a packet, as `localparam`s.
struct Slip<'m> {
    end: Sig<'m>,
    escape: Sig<'m>,
    escaped_end: Sig<'m>,
}

impl<'m> Slip<'m> {
    fn new(m: &'m Builder) -> Self {
        Self {
            end: m.code("SLIP_END", 8, END),
            escape: m.code("SLIP_ESCAPE", 8, ESCAPE),
            escaped_end: m.code("SLIP_ESCAPED_END", 8, ESCAPED_END),
        }
    }
}

/// The CRC-32/MPEG-2 of the bytes since `restart`. It is zero after a packet and its checksum.
fn checksum<'m>(restart: Sig<'m>, step: Sig<'m>, byte: Sig<'m>) -> Sig<'m> {
    let m = byte.builder();
    m.section("The checksum");
    let crc = m.reg("crc", 32);
    m.note("Each bit that leaves the top brings its own multiple of the polynomial back in.");
    let leaving = (crc.high(8) ^ byte).named("leaving");
    let multiple = |bit: u32| (0..bit).fold(POLYNOMIAL, |rest, _| (rest << 1) ^ ((rest >> 31) * POLYNOMIAL));
    let term = |bit: u32| m.code(&format!("CRC_OF_BIT{bit}"), 32, multiple(bit)).gated(leaving.bit(bit));
    let next = (0..8).fold(crc.shifted_up(8), |sum, bit| sum ^ term(bit)).named("next_crc");
    crc.on(restart, crc.like(u32::MAX)).on(step, next).q
}

pub(super) fn decoder() -> Rc<Module> {
    let m = Builder::new("packet_decoder");
    let bytes = m.receives("in_", &Bundle::pulses(BYTE), "Bytes from the line");
    let requests = m.sends("out_", &interfaces::requests(), "Requests, each at the end of its packet");
    let (valid, byte, slip) = (bytes.get("valid"), bytes.get("data"), Slip::new(&m));

    m.section("Undoing the framing");
    let escaped = m.flag("escaped").on(valid, byte.eq(slip.escape));
    let meant = byte.eq(slip.escaped_end).mux(slip.end, slip.escape);
    let value = m.flop("value", escaped.mux(meant, byte));
    let has_value = m.flop("has_value", valid & !byte.eq(slip.end) & !byte.eq(slip.escape));
    let ended = m.flop("ended", m.reset() | (valid & byte.eq(slip.end)));
    let crc = checksum(ended, has_value, value);

    m.section("Collecting the request");
    let request_bytes = m.parameter("REQUEST_BYTES", 4, REQUEST.bits() / 8);
    let packet_bytes = m.parameter("PACKET_BYTES", 4, (REQUEST.bits() + crc.width()) / 8);
    let length = m.reg("length", 4).clear_on(ended);
    length.on(has_value & !length.all(), length.q + 1);
    let request = m.reg("request", REQUEST.bits());
    request.on(has_value & length.lt(request_bytes), cat([request.low(REQUEST.bits() - 8), value]));
    let is_sound = (length.eq(packet_bytes) & !crc.any()).named("is_sound");
    let accepted = m.flag("accepted").otherwise(ended & is_sound);
    requests.offer(accepted.q, &Token::unpack(REQUEST, request.q, "request"));
    m.finish(
        "Undoes the SLIP framing. A packet of two words with the right CRC-32/MPEG-2 is a request. Any \
         other packet is dropped.",
    )
}

pub(super) fn encoder() -> Rc<Module> {
    let m = Builder::new("packet_encoder");
    let words = m.receives("in_", &interfaces::reply_words(), "The words of replies");
    let bytes = m.sends("out_", &Bundle::stream(BYTE), "Bytes for the line");
    let (ready, slip) = (bytes.get("ready"), Slip::new(&m));
    let has_word = m.flag("has_word");
    let crc_due = m.flag("crc_due");
    let end_due = m.flag("end_due");
    let word = m.reg("word", 32);
    let value = word.high(8).named("value");

    m.section("Framing each byte");
    let escaped = m.flag("escaped");
    let needs_escape = ((value.eq(slip.end) | value.eq(slip.escape)) & !escaped.q).named("needs_escape");
    let stand_in = value.eq(slip.end).mux(slip.escaped_end, m.code("SLIP_ESCAPED_ESCAPE", 8, ESCAPED_ESCAPE));
    let coded = needs_escape.mux(slip.escape, escaped.mux(stand_in, value)).named("coded");
    bytes.set("data", has_word.mux(coded, slip.end)).set("valid", has_word.q | end_due.q);
    escaped.on(ready & has_word.q, needs_escape);
    m.note(
        "The transmitter is busy long after it takes a byte, so the step to the next can be a clock late.",
    );
    let advances = m.flag("advances").otherwise(ready & has_word.q & !needs_escape).q;
    let closes = m.flop("closes", m.reset() | (ready & !has_word.q & end_due.q));
    m.never_after(bytes.fires() | advances, ready, "out_ready stayed high after it took a byte");
    let crc = checksum(closes, advances, value);

    m.section("The reply's words, then the checksum, then the end");
    let is_free = (!has_word.q & !crc_due.q & !end_due.q).named("is_free");
    let loads_crc = (!has_word.q & crc_due.q).named("loads_crc");
    words.set("ready", is_free);
    let sent = m.reg("bytes_sent", 2).clear_on(m.reset());
    sent.on(advances, sent.q + 1);
    word.on(advances, word.shifted_up(8)).on(loads_crc, crc).on(is_free, words.get("data"));
    has_word.set_on(loads_crc | (is_free & words.get("valid"))).clear_on(advances & sent.all());
    crc_due.on(is_free, words.get("valid") & words.get("last")).clear_on(loads_crc);
    end_due.set_on(loads_crc).clear_on(closes);
    m.finish(
        "Sends words as bytes with SLIP framing, and after the last word the CRC-32/MPEG-2 and the \
         packet's end. out_ready must stay low for at least two clocks after it takes a byte.",
    )
}
