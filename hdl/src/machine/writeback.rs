//! The third stage: packs dwells into beats, and beats into bursts.

use std::rc::Rc;

use super::interfaces;
use super::settings::{FrameSetting, Settings};
use crate::cells::fifo::Fifo;
use crate::netlist::{Builder, Endpoint, Module, Record, Sig, Token, cat};
use crate::spec::design::Design;
use crate::spec::timing::{buffered_beats, waiting_bursts};
use crate::spec::widths::{COLUMN_BITS, Widths};

pub(super) fn module(design: &Design) -> Rc<Module> {
    let (m, widths) = (Builder::new("writeback"), Widths::of(design));
    let settings = Settings { m: &m, design };
    let dispatch = m.input("dispatch", 1, "A pulse before the frame's first dwell.");
    let dwells = m.receives("in_", &interfaces::dwells(design), "Dwells, row by row");
    let bursts_out =
        m.sends("burst_", &interfaces::bursts(design), "Bursts, each once all its beats are buffered");
    let beats_out =
        m.sends("beat_", &interfaces::beats(design), "Their beats, which may be taken on every clock");

    let beats = Fifo::new(&m, "beats", Record::beat(widths), buffered_beats(design));
    let bursts = Fifo::new(&m, "bursts", Record::burst(widths), waiting_bursts(design));
    m.note("A beat moves only when both FIFOs have room, which keeps its burst's end out of the ready path.");
    let has_room = (beats.not_full() & bursts.not_full()).named("has_room");
    let packed = pack(settings, dispatch, &dwells, has_room);
    let (burst, ends_burst) = form_burst(settings, dispatch, &packed);

    m.section("The FIFOs");
    beats.push(packed.push, &packed.beat);
    beats.pop(beats_out.get("ready"));
    beats_out.set("dwells", beats.head["dwells"]);
    m.ignore("Only the beats of an offered burst are taken, and they are all there.", [beats.not_empty()]);
    m.never(beats_out.get("ready") & !beats.not_empty(), "a beat was taken that is in no offered burst");
    bursts.push(packed.push & ends_burst, &burst);
    bursts.drain_into(&bursts_out);

    m.finish(&format!(
        "Writeback: packs {} dwells into a beat, the first in the low bits. A burst ends after {} \
         beats, {}.\n\
         Latency in clocks: 2 from a burst's last dwell to burst_valid.",
        design.dwells_per_beat(),
        design.burst_beats(),
        if design.is_stream() {
            "or at the end of a row"
        } else {
            "at the end of a row, or before a 4 KiB boundary"
        },
    ))
}

/// The beat that is being packed.
struct Packed<'m> {
    beat: Token<'m>,
    ends_row: Sig<'m>,
    /// It is complete, and goes to the FIFOs on this clock.
    push: Sig<'m>,
}

fn pack<'m>(
    settings: Settings<'m>,
    dispatch: Sig<'m>,
    dwells: &Endpoint<'m>,
    has_room: Sig<'m>,
) -> Packed<'m> {
    let (m, design) = (settings.m, settings.design);
    let packed_valid = m.flag("packed_valid");
    let push = (packed_valid.q & has_room).named("push");
    let accept = (!packed_valid.q | has_room).named("accept");
    let take = dwells.set("ready", accept).fires().named("take");
    let (lane, last_in_row) = position(settings, dispatch, take);

    m.section("Packing a beat");
    let dwell = dwells.get("dwell");
    let lane_register = |n: u32| {
        m.reg(&format!("lane{n}"), dwell.width()).clear_on(m.reset()).on(take & lane.bit(n), dwell).q
    };
    let lanes: Vec<_> = (0..design.dwells_per_beat()).map(lane_register).collect();
    packed_valid.on(accept, dwells.get("valid") & (lane.msb() | last_in_row));
    let ends_row = m.reg("ends_row", 1).on(accept, last_in_row).q;
    let all_lanes = cat(lanes.into_iter().rev()).named("packed_dwells");
    Packed { beat: Token::new(Record::beat(Widths::of(design)), &[("dwells", all_lanes)]), ends_row, push }
}

/// The lane of the next dwell, one-hot, and whether it is the last of its row.
fn position<'m>(settings: Settings<'m>, dispatch: Sig<'m>, take: Sig<'m>) -> (Sig<'m>, Sig<'m>) {
    let (m, lanes) = (settings.m, settings.design.dwells_per_beat());
    m.section("Where the next dwell lies in its row and its beat");
    let last_column = settings.get(FrameSetting::LastColumn);
    let next_column = m.reg("next_column", COLUMN_BITS);
    let last_in_row = m.reg("last_in_row", 1);
    let lane = m.reg("lane", lanes).means("One-hot.");
    let moves = (dispatch | take).named("moves");
    let restarts = (dispatch | last_in_row.q).named("restarts");
    next_column.on(moves & restarts, next_column.like(1u8)).on(moves, next_column.q + 1);
    last_in_row.on(moves, restarts.mux(last_column.is(0u8), next_column.eq(last_column)));
    lane.on(moves, restarts.mux(lane.like(1u8), cat([lane.low(lanes - 1), lane.msb()])));
    (lane.q, last_in_row.q)
}

/// The burst so far, up to the packed beat, and whether that beat ends it.
fn form_burst<'m>(settings: Settings<'m>, dispatch: Sig<'m>, packed: &Packed<'m>) -> (Token<'m>, Sig<'m>) {
    let (m, design, widths) = (settings.m, settings.design, Widths::of(settings.design));
    let Packed { push, ends_row, .. } = *packed;
    m.section(if design.is_stream() {
        "The ends of bursts"
    } else {
        "Addresses, which count beats, and the ends of bursts"
    });
    let address = (!design.is_stream()).then(|| beat_address(settings, dispatch, packed));

    let length =
        m.reg("length", widths.length).means("The burst's beats before the packed one.").clear_on(m.reset());
    let must_end =
        address.map_or(ends_row, |address| ends_row | address.low(widths.page).all().named("ends_page"));
    let is_longest = length.eq(m.parameter("LONGEST", widths.length, design.burst_beats() - 1));
    let ends_burst = (must_end | is_longest).named("ends_burst");
    length.on(push, ends_burst.mux(length.like(0u8), length.q + 1));
    let mut fields = vec![("ends_row", ends_row), ("length", length.q)];
    fields.extend(address.map(|address| ("last_address", address)));
    (Token::new(Record::burst(widths), &fields), ends_burst)
}

/// The packed beat's address.
fn beat_address<'m>(settings: Settings<'m>, dispatch: Sig<'m>, packed: &Packed<'m>) -> Sig<'m> {
    let (m, bits) = (settings.m, Widths::of(settings.design).address);
    let Packed { push, ends_row, .. } = *packed;
    let address = m.reg("address", bits);
    let step = ends_row.mux(settings.get(FrameSetting::AddressStep), address.like(1u8)).named("to_next_beat");
    address.on(dispatch, settings.get(FrameSetting::FirstAddress)).on(push, address.q + step).q
}
