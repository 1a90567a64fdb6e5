//! Grants the units' bursts in turn and drives the AXI4 write channels or the stream. In a large design it is the
//! root of a tree.

mod address;
mod branch;
mod children;
mod data;

use std::rc::Rc;

pub(super) use branch::module as branch;
use children::{Children, Picked};

use super::interfaces::{self, MEMORY_PORT, STREAM_PORT, STREAM_TITLE};
use super::settings::{FrameSetting, Settings};
use crate::cells::axi::Axi;
use crate::cells::level::Level;
use crate::netlist::{Builder, Endpoint, Module, Record, Sig, Token, cat};
use crate::spec::choice::FramePort;
use crate::spec::design::Design;
use crate::spec::timing::{OUTSTANDING_BURSTS, Timing};
use crate::spec::tree::Tree;
use crate::spec::widths::{ROW_BITS, Widths};

pub(super) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("arbiter");
    let settings = Settings { m: &m, design };
    let halt = m.input("halt", 1, "Grant no more bursts.");
    let root = Tree::of(design).root();
    let children = Children::new(&m, design, root, root.fan_in());

    m.section("Granting bursts in turn");
    let outstanding = Level::new(
        &m,
        "outstanding",
        OUTSTANDING_BURSTS,
        "Bursts granted and not answered: the credits of the FIFOs.",
    );
    let grant = children.pick(outstanding.not_full() & !halt);
    let granted = granted_burst(design, &grant);
    let has_unanswered = outstanding.not_empty();
    let (answered, summary) = match design.port() {
        FramePort::Memory => {
            (to_memory(settings, &grant, &granted, &children, has_unanswered), MEMORY_SUMMARY)
        }
        FramePort::Stream => (to_stream(settings, &granted, &children), STREAM_SUMMARY),
    };
    outstanding.count(grant.is_given, answered);

    m.section("The end of the frame");
    let all_granted = all_rows_granted(settings, &granted);
    let drained = !has_unanswered & !grant.is_given;
    let all_answered = m.flag("all_answered").otherwise((all_granted | halt) & drained);
    m.output("finished", all_answered.q, "Every row is answered or, under halt, every granted burst.");

    let timing = Timing::of(design);
    m.finish(&format!(
        "{summary} It grants a whole buffered burst at most every other clock, with up to {OUTSTANDING_BURSTS} \
         unanswered.\nLatency in clocks: {} from a grant to the burst's first beat.",
        timing.grant_to_beat + timing.bus.latency,
    ))
}

const MEMORY_SUMMARY: &str = "Arbiter and AXI4 burst writer, round robin. Address and data travel apart and never wait for each other.";
const STREAM_SUMMARY: &str = "Arbiter and AXI4-Stream master, a row from each unit in turn. A burst is answered when its last beat has left.";

/// A burst that has been granted, as the data channel needs it.
struct Granted<'m> {
    valid: Sig<'m>,
    order: Token<'m>,
}

fn granted_burst<'m>(design: &Design, grant: &Picked<'m>) -> Granted<'m> {
    let (m, record) = (grant.is_given.builder(), Record::order(Widths::of(design)));
    Granted {
        order: Token::from_fn(record, |field| m.flop(&format!("queued_{field}"), grant.burst[field])),
        valid: grant.is_given.valid_after(Tree::of(design).root().mux_latency() + 1, "queued"),
    }
}

/// Returns a pulse for each burst that is answered.
fn to_memory<'m>(
    settings: Settings<'m>,
    grant: &Picked<'m>,
    granted: &Granted<'m>,
    children: &Children<'m>,
    has_unanswered: Sig<'m>,
) -> Sig<'m> {
    let (m, design, widths) = (settings.m, settings.design, Widths::of(settings.design));
    let memory = Axi::master(m, MEMORY_PORT, &interfaces::memory_port(design));
    // A burst lies within a page, so only the address within it needs the subtraction.
    let (last, length) = (grant.burst["last_address"], grant.burst["length"]);
    let first = cat([last.above(widths.page), last.low(widths.page) - length.resize(widths.page)]);
    let fields = [("length", granted.order["length"]), ("first", m.flop("queued_first", first))];
    address::write_channel(design, granted.valid, &Token::new(Record::address(widths), &fields), &memory.aw);
    data::channel(settings, granted.valid, &granted.order, children, &memory.w);
    address::tie_off_reads(design, &memory);

    m.section("The response channel");
    responses(&memory.b, has_unanswered)
}

/// Returns a pulse for each burst that has left.
fn to_stream<'m>(settings: Settings<'m>, granted: &Granted<'m>, children: &Children<'m>) -> Sig<'m> {
    let m = settings.m;
    let stream = m.sends(STREAM_PORT, &interfaces::stream_port(settings.design), STREAM_TITLE);
    let beat = data::channel(settings, granted.valid, &granted.order, children, &stream);
    stream.set("user", m.reg("is_first", 1).set_on(m.reset()).clear_on(stream.fires()).q);
    m.flag("burst_has_left").otherwise(stream.fires() & beat["is_last"]).q
}

/// Takes every response at once, and returns a pulse for each.
fn responses<'m>(channel: &Endpoint<'m>, has_unanswered: Sig<'m>) -> Sig<'m> {
    let (m, valid, response) = (channel.builder(), channel.get("valid"), channel.get("resp"));
    channel.set("ready", m.bit(true));
    m.output("bad_response", valid & response.msb(), "A pulse for each SLVERR or DECERR.");
    m.ignore("There is one ID, and the two errors count alike.", [channel.get("id"), response.bit(0)]);
    m.never(valid & !has_unanswered, "the memory gave a write response that no burst was waiting for");
    valid
}

fn all_rows_granted<'m>(settings: Settings<'m>, granted: &Granted<'m>) -> Sig<'m> {
    let m = settings.m;
    let rows_done = m.reg("rows_done", ROW_BITS).clear_on(m.reset());
    rows_done.on(granted.valid & granted.order["ends_row"], rows_done.q + 1);
    m.flag("all_granted").otherwise(rows_done.eq(settings.get(FrameSetting::Rows)) & rows_done.any()).q
}
