//! The AXI4 write data channel, or the stream: fetches each granted burst's beats from its unit.

use super::children::Children;
use crate::cells::fifo::Fifo;
use crate::cells::level::Level;
use crate::machine::settings::{FrameSetting, Settings};
use crate::netlist::{Endpoint, Record, Sig, Token, cat};
use crate::spec::timing::{OUTSTANDING_BURSTS, Timing};
use crate::spec::widths::Widths;

/// `valid` and `order` are each granted burst. Returns the beat that the channel offers.
pub(super) fn channel<'m>(
    settings: Settings<'m>,
    valid: Sig<'m>,
    order: &Token<'m>,
    children: &Children<'m>,
    channel: &Endpoint<'m>,
) -> Token<'m> {
    let m = settings.m;
    m.section("The orders for beats, and the unit whose order is being served");
    let orders = Fifo::new(m, "orders", order.record, OUTSTANDING_BURSTS);
    orders.push_on_credit(valid, order);
    let in_flight = Level::new(
        m,
        "in_flight",
        Timing::of(settings.design).bus.depth,
        "Beats that have been fetched, and have not yet left the core.",
    );
    let fetch = serve(&orders, children, in_flight.not_full());
    let beats = fetched_beats(settings, &fetch, children);

    m.section(if settings.design.is_stream() { "The stream" } else { "The write data channel" });
    drive(settings, &beats, channel);
    in_flight.count(fetch.moves, channel.fires());
    beats.head
}

/// The beat that is fetched on this clock, if `moves` holds.
struct Fetch<'m> {
    moves: Sig<'m>,
    /// The child, one-hot, and if that is a branch the rest of the path to the unit.
    owner: Sig<'m>,
    rest: Option<Sig<'m>>,
    is_last: Sig<'m>,
    /// Its burst ends a row.
    ends_row: Sig<'m>,
}

/// Works through the orders, a beat on each clock with room.
fn serve<'m>(orders: &Fifo<'m>, children: &Children<'m>, has_room: Sig<'m>) -> Fetch<'m> {
    let (m, next) = (has_room.builder(), &orders.head);
    let owned = m.flag("owned");
    let is_last = m.reg("is_last", 1);
    let moves = (owned.q & has_room).named("moves");
    let loads = (!owned.q | (has_room & is_last.q)).named("loads");
    orders.pop(loads);
    owned.on(loads, orders.not_empty());

    let (child, rest) = children.decode(next["unit"]);
    let owner = m.reg("owner", child.width()).means("One-hot.").on(loads, child).q;
    let rest = rest.map(|rest| m.reg("owner_unit", rest.width()).on(loads, rest).q);
    let ends_row = m.reg("owner_ends_row", 1).on(loads, next["ends_row"]);
    let beats_left = m.reg("beats_left", next["length"].width());
    beats_left.on(loads, next["length"]).on(moves, beats_left.q - 1);
    is_last.on(loads, next["length"].is(0u8)).on(moves, beats_left.is(1u8));
    Fetch { moves, owner, rest, is_last: is_last.q, ends_row: ends_row.q }
}

/// The FIFO in front of the channel.
fn fetched_beats<'m>(settings: Settings<'m>, fetch: &Fetch<'m>, children: &Children<'m>) -> Fifo<'m> {
    let (m, bus) = (settings.m, Timing::of(settings.design).bus);
    // The FIFO takes the last clock.
    let clocks = bus.latency - 1;
    let fields = [
        ("dwells", children.fetch(fetch.owner, fetch.rest, Some(fetch.moves))),
        ("is_last", fetch.is_last.start_pipeline("fetched_is_last").at(clocks)),
        ("ends_row", (fetch.is_last & fetch.ends_row).start_pipeline("fetched_ends_row").at(clocks)),
    ];
    let beat = Token::new(Record::bus_beat(Widths::of(settings.design)), &fields);
    let beats = Fifo::new(m, "beats", beat.record, bus.depth);
    beats.push_on_credit(fetch.moves.valid_after(clocks, "moved"), &beat);
    beats
}

fn drive<'m>(settings: Settings<'m>, beats: &Fifo<'m>, channel: &Endpoint<'m>) {
    let (design, count_bits) = (settings.design, Widths::of(settings.design).count);
    let lane =
        |n: u32| beats.head["dwells"].above(n * count_bits).low(count_bits).resize(design.dwell_bits());
    let is_whole = !beats.head["ends_row"].repeat(design.bus_bytes());
    let (strobes, last) = if design.is_stream() { ("keep", "ends_row") } else { ("strb", "is_last") };
    channel
        .set("data", cat((0..design.dwells_per_beat()).rev().map(lane)))
        .set(strobes, settings.get(FrameSetting::LastStrobe) | is_whole)
        .set("last", beats.head[last])
        .set("valid", beats.not_empty());
    beats.pop(channel.get("ready"));
}
