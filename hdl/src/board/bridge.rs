//! Carries out the host's requests on the core's registers and the tile buffer.

use std::rc::Rc;

use super::interfaces::{self, WORD_ADDRESS_BITS};
use crate::cells::axi::Axi;
use crate::machine::interfaces::control_port;
use crate::netlist::{Builder, End, Module, Reg, Sig, cat};
use crate::spec::link::{CLEAR, FETCH, READ, TILE_BYTES, WRITE};
use crate::spec::registers::ADDRESS_BITS;

pub(super) fn module() -> Rc<Module> {
    let m = Builder::new("bridge");
    let requests =
        m.receives("in_", &interfaces::requests(), "Requests. One that comes during another is dropped");
    let replies = m.sends("out_", &interfaces::reply_words(), "Replies");
    let core = Axi::master(&m, "m_axi", &control_port());
    let tile = m.sends("tile_", &interfaces::tile_access(), "The tile buffer");

    let request = Request::take(&requests);
    let is_done = access(&request, &core, &tile);
    reply(&request, is_done, &requests, &tile, &replies);
    m.finish(
        "Takes a request, carries it out, and offers the reply's words. They leave no faster than a UART \
         sends them, which gives the tile buffer time to read the next.",
    )
}

/// The request in hand.
struct Request<'m> {
    /// The reply drives it.
    busy: Reg<'m>,
    /// One of these four pulses, once.
    writes: Sig<'m>,
    reads: Sig<'m>,
    fetches: Sig<'m>,
    clears: Sig<'m>,
    /// {operation, tag, address}, which starts the reply too.
    header: Sig<'m>,
    /// The request's data, and then the reply's.
    data: Reg<'m>,
}

impl<'m> Request<'m> {
    fn take(requests: &End<'m>) -> Self {
        let m = requests.builder();
        m.section("Taking a request");
        let busy = m.flag("busy");
        let takes = (requests.get("valid") & !busy.q).named("takes");
        let starts = |name: &str, operation: &str, code: u8| {
            m.flag(name).otherwise(takes & requests.get("operation").eq(m.code(operation, 8, code))).q
        };
        let header = cat(["operation", "tag", "address"].map(|field| requests.get(field)));
        Self {
            busy,
            writes: starts("writes", "OPERATION_WRITE", WRITE),
            reads: starts("reads", "OPERATION_READ", READ),
            fetches: starts("fetches", "OPERATION_FETCH", FETCH),
            clears: starts("clears", "OPERATION_CLEAR", CLEAR),
            header: m.reg("header", 32).on(!busy.q, header).q,
            data: m.reg("data", 32).on(!busy.q, requests.get("data")),
        }
    }
}

/// Writes or reads a register, or clears the buffer. Gives a pulse when the reply can start.
fn access<'m>(request: &Request<'m>, core: &Axi<'m>, tile: &End<'m>) -> Sig<'m> {
    let m = tile.builder();
    m.section("Carrying it out");
    let offers = [
        ("awvalid", &core.aw, request.writes),
        ("wvalid", &core.w, request.writes),
        ("arvalid", &core.ar, request.reads),
    ];
    for (name, channel, starts) in offers {
        channel.set("valid", m.flag(name).set_on(starts).clear_on(channel.get("ready")).q);
    }
    for channel in [&core.aw, &core.ar] {
        channel.set("addr", request.header.low(ADDRESS_BITS)).set("prot", m.zeros(3));
    }
    core.w.set("data", request.data.q).set("strb", m.code("ALL_BYTES", 4, 0xfu8));
    for channel in [&core.b, &core.r] {
        channel.set("ready", m.bit(true));
    }
    m.ignore("The core always answers OKAY.", [core.b.get("resp"), core.r.get("resp")]);

    let cleared = tile.set("clear", request.clears).get("cleared");
    let (written, read) = (core.b.get("valid"), core.r.get("valid"));
    request.data.on(read, core.r.get("data")).on(cleared, m.parameter("TILE_BYTES", 32, TILE_BYTES));
    (request.fetches | written | read | cleared).named("is_done")
}

/// Sends the header, and then the data or the buffer's words.
fn reply<'m>(request: &Request<'m>, is_done: Sig<'m>, requests: &End<'m>, tile: &End<'m>, replies: &End<'m>) {
    let (m, ready, is_free) = (tile.builder(), replies.get("ready"), !request.busy.q);
    m.section("Walking through the tile buffer");
    let sends_header = m.flag("sends_header");
    let sends_words = m.flag("sends_words");
    let from_tile = m.reg("from_tile", 1).clear_on(is_free & !request.fetches).set_on(request.fetches);
    let steps = m.hold("steps", sends_words.q & ready);
    let word_at =
        m.reg("word_at", WORD_ADDRESS_BITS).on(is_free, requests.get("address").low(WORD_ADDRESS_BITS));
    tile.set("address", word_at.on(steps, word_at.q + 1).q);
    let words_left =
        m.reg("words_left", WORD_ADDRESS_BITS).on(is_free, requests.get("data").low(WORD_ADDRESS_BITS));
    words_left.on(steps, words_left.q - 1);
    let is_last = m.hold("is_last", !from_tile.q | !words_left.any());

    m.section("The reply: the header, and then its words");
    sends_header.set_on(is_done).clear_on(ready);
    sends_words.on(ready, sends_header.q | (sends_words.q & !is_last));
    let starts = request.writes | request.reads | request.fetches | request.clears;
    request.busy.set_on(starts).clear_on(sends_words.q & ready & is_last);
    replies
        .set("valid", sends_header.q | sends_words.q)
        .set("data", sends_header.mux(request.header, from_tile.mux(tile.get("word"), request.data.q)))
        .set("last", sends_words.q & is_last);
}
