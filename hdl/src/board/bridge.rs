//! Carries out the host's requests on the core's registers and the tile buffer.

use std::rc::Rc;

use super::interfaces::{self, REQUEST, WORD_ADDRESS_BITS};
use crate::cells::axi::Axi;
use crate::cells::fifo::Fifo;
use crate::machine::interfaces::control_port;
use crate::netlist::{Builder, Endpoint, Module, Reg, Sig, bits_for, cat};
use crate::spec::link::{AHEAD, AWAIT_IDLE, CLEAR, FETCH, PACK, QUEUE_DEPTH, READ, TILE_BYTES};
use crate::spec::link::{WITH_QUEUE_DEPTH, WRITE};
use crate::spec::registers::{ADDRESS_BITS, IDLE};

/// With no tile buffer it has none of the ports for one, and drops a request to fetch.
pub(super) fn module(clocks_per_bit: u32, has_tile: bool) -> Rc<Module> {
    let m = Builder::new("bridge");
    let requests = m.receives("in_", &interfaces::requests(), "Requests");
    let replies = m.sends("out_", &interfaces::reply_words(), "Replies");
    let core = Axi::master(&m, "m_axi", &control_port());

    let request = Request::take(&requests);
    let registers = register_side(&request, &core, clocks_per_bit);
    let (tile, fetched) = if has_tile { tile_side(&request) } else { (no_tile_side(&request), None) };
    request.drop_unless(registers.starts | tile.starts);
    reply(&request, registers.is_done | tile.is_done, fetched, &replies);
    m.finish(&format!(
        "Queues up to {QUEUE_DEPTH} requests, carries out one at a time, and offers each reply's words."
    ))
}

/// The request that is being carried out.
struct Request<'m> {
    /// Until it is dropped, or its reply has left.
    busy: Reg<'m>,
    /// A pulse, once the header and the data are here.
    taken: Sig<'m>,
    /// A wait has given up, so requests that were sent ahead are dropped.
    halted: Reg<'m>,
    /// A pulse with `taken`, unless the request is dropped for that reason.
    is_due: Sig<'m>,
    /// In upper case.
    operation: Sig<'m>,
    /// {operation, tag, address}, which starts the reply too.
    header: Sig<'m>,
    /// The request's data, and then the reply's.
    data: Reg<'m>,
}

/// The pulses of the logic that serves either the registers or the tile buffer.
struct Handler<'m> {
    /// The request is one of its own.
    starts: Sig<'m>,
    /// The reply can start.
    is_done: Sig<'m>,
}

/// The words of a reply that has more than the data.
struct Fetched<'m> {
    words: Endpoint<'m>,
    is_wanted: Sig<'m>,
}

impl<'m> Request<'m> {
    fn take(requests: &Endpoint<'m>) -> Self {
        let m = requests.builder();
        m.section("Taking a request");
        let queue = Fifo::new(m, "queue", REQUEST, QUEUE_DEPTH);
        queue.push(requests.get("valid"), &requests.token(REQUEST));
        m.ignore("A request that finds the queue full is lost, as a damaged one is.", [queue.not_full()]);
        let busy = m.flag("busy");
        busy.on(!busy.q, queue.not_empty());
        queue.pop(!busy.q);
        let taken = m.flag("taken").otherwise(queue.not_empty() & !busy.q).q;
        let header = cat(["operation", "tag", "address"].map(|field| queue.head[field]));
        let header = m.reg("header", 32).on(!busy.q, header).q;
        let data = m.reg("data", 32).on(!busy.q, queue.head["data"]);

        let case = 24 + AHEAD.ilog2();
        let is_ahead = header.bit(case).named("is_ahead");
        let operation = cat([header.above(case + 1), m.bit(false), header.bits(24..case)]).named("operation");
        let halted = m.flag("halted").clear_on(taken & !is_ahead);
        let is_due = (taken & !(is_ahead & halted.q)).named("is_due");
        Self { busy, taken, halted, is_due, operation, header, data }
    }

    /// A pulse, a clock after `taken`, if the request is this operation.
    fn starts(&self, name: &str, operation: &str, code: u8) -> Sig<'m> {
        let m = self.taken.builder();
        m.flag(name).otherwise(self.is_due & self.operation.eq(m.code(operation, 8, code))).q
    }

    fn drop_unless(&self, starts: Sig<'m>) {
        let m = starts.builder();
        m.section("Dropping a request that neither side took up");
        self.busy.clear_on(m.flag("decoded").otherwise(self.taken).q & !starts);
    }

    /// What a reply to CLEAR has.
    fn description(&self, tile_bytes: u32) -> Sig<'m> {
        let m = self.taken.builder();
        let depth =
            m.parameter("QUEUE_DEPTH", 8, QUEUE_DEPTH).gated(self.header.bit(WITH_QUEUE_DEPTH.ilog2()));
        cat([depth, m.parameter("TILE_BYTES", 24, tile_bytes)])
    }
}

/// Writes a register, reads one, or reads CONTROL until the core is idle.
fn register_side<'m>(request: &Request<'m>, core: &Axi<'m>, clocks_per_bit: u32) -> Handler<'m> {
    let m = request.taken.builder();
    m.section("The registers");
    let writes = request.starts("writes", "OPERATION_WRITE", WRITE);
    let reads = request.starts("reads", "OPERATION_READ", READ);
    let awaits = request.starts("awaits", "OPERATION_AWAIT_IDLE", AWAIT_IDLE);
    let reads_again = m.flag("reads_again");
    let offers = [
        ("awvalid", &core.aw, writes),
        ("wvalid", &core.w, writes),
        ("arvalid", &core.ar, reads | awaits | reads_again.q),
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
    request.data.on(core.r.get("valid"), core.r.get("data"));
    let was_read = m.flag("was_read").otherwise(core.r.get("valid")).q;

    m.section("Waiting for the core");
    let is_awaiting = m.reg("is_awaiting", 1).clear_on(request.taken).set_on(awaits).q;
    let is_running = (was_read & is_awaiting & !request.data.bit(IDLE.bit)).named("is_running");
    let timed_out = timeout(request, clocks_per_bit);
    let keeps_polling = (is_running & !timed_out).named("keeps_polling");
    reads_again.otherwise(keeps_polling);
    request.halted.set_on(is_running & timed_out);
    Handler { starts: writes | reads | awaits, is_done: core.b.get("valid") | (was_read & !keeps_polling) }
}

/// Whether as many bit times have passed as the request's data says.
fn timeout<'m>(request: &Request<'m>, clocks_per_bit: u32) -> Sig<'m> {
    let (m, width) = (request.taken.builder(), bits_for(clocks_per_bit - 1));
    let (timer, tick) = (m.reg("timer", width), m.reg("tick", 1));
    timer
        .on(request.taken | tick.q, m.parameter("BIT_WAIT", width, clocks_per_bit - 1))
        .otherwise(timer.q - 1);
    tick.clear_on(request.taken).otherwise(timer.is(1u8));
    let bits_left = m.reg("bits_left", 17).means("Its top bit is set once it has passed 0.");
    bits_left.on(request.taken, request.data.low(16).resize(17));
    bits_left.on(tick.q & !bits_left.msb(), bits_left.q - 1).msb()
}

/// Clears the tile buffer, or has its words fetched.
fn tile_side<'m>(request: &Request<'m>) -> (Handler<'m>, Option<Fetched<'m>>) {
    let m = request.taken.builder();
    let clearing = m.sends("clear_", &interfaces::clearing(), "Clearing the tile buffer");
    let fetcher = m.sends("fetch_", &interfaces::fetches(), "What to fetch from it");
    let words = m.receives("fetched_", &interfaces::reply_words(), "What was fetched");

    m.section("The tile buffer");
    let clears = request.starts("clears", "OPERATION_CLEAR", CLEAR);
    let cleared = clearing.set("start", clears).get("done");
    request.data.on(cleared, request.description(TILE_BYTES));
    let copies = request.starts("copies", "OPERATION_FETCH", FETCH);
    let packs = request.starts("packs", "OPERATION_PACK", PACK);
    let fetches = (copies | packs).named("fetches");
    fetcher
        .set("valid", fetches)
        .set("first", request.header.low(WORD_ADDRESS_BITS))
        .set("more", request.data.low(WORD_ADDRESS_BITS))
        .set("compress", packs);
    let is_wanted = m.reg("from_tile", 1).clear_on(request.taken).set_on(fetches).q;
    (Handler { starts: clears | fetches, is_done: cleared | fetches }, Some(Fetched { words, is_wanted }))
}

fn no_tile_side<'m>(request: &Request<'m>) -> Handler<'m> {
    request.taken.builder().section("Saying that there is no tile buffer");
    let clears = request.starts("clears", "OPERATION_CLEAR", CLEAR);
    request.data.on(clears, request.description(0));
    Handler { starts: clears, is_done: clears }
}

/// Sends the header, and then the data or the fetched words.
fn reply<'m>(request: &Request<'m>, is_done: Sig<'m>, fetched: Option<Fetched<'m>>, replies: &Endpoint<'m>) {
    let (m, ready) = (replies.builder(), replies.get("ready"));
    m.section("The reply: the header, and then its words");
    let sends_header = m.flag("sends_header").set_on(is_done).clear_on(ready);
    let sends_words = m.flag("sends_words");
    let (mut has_word, mut word, mut is_last) = (sends_words.q, request.data.q, sends_words.q);
    if let Some(Fetched { words, is_wanted }) = fetched {
        words.set("ready", sends_words.q & ready);
        has_word = (sends_words.q & (!is_wanted | words.get("valid"))).named("has_word");
        word = is_wanted.mux(words.get("data"), word);
        is_last = (sends_words.q & (!is_wanted | words.get("last"))).named("is_last");
    }
    let ends = (has_word & is_last & ready).named("ends");
    sends_words.set_on(sends_header.q & ready).clear_on(ends);
    request.busy.clear_on(ends);
    replies
        .set("valid", sends_header.q | has_word)
        .set("data", sends_header.mux(request.header, word))
        .set("last", is_last);
}
