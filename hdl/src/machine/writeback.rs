//! The third stage: packs dwells into beats, and beats into bursts.

use std::rc::Rc;

use super::COLUMN_BITS;
use super::pipe::Offer;
use crate::netlist::{Builder, Module, Sig, cat};
use crate::spec::timing::{WAITING_BURSTS, buffered_beats};
use crate::{Design, Widths};

pub(super) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("writeback");
    let [reset, deal] = ["reset", "deal"].map(|name| m.input(name, 1));
    let dwell = Offer::input(&m, crate::Widths::of(design).count);
    let [word_valid, ends_row] = ["word_valid", "ends_row"].map(|name| m.reg(name, 1));
    let word: Vec<_> = (0..design.dwells_per_beat())
        .map(|lane| m.reg(&format!("lane{lane}"), dwell.data.width()).clear_on(reset))
        .collect();

    let Widths { length: length_bits, address: address_bits, .. } = crate::Widths::of(design);
    let (length, address) = (m.reg("length", length_bits), m.reg("address", address_bits));
    let ends_page = address.low(crate::Widths::of(design).page).all();
    let ends_burst = (ends_row.q | ends_page | length.is(design.burst_beats() - 1)).named("ends_burst");
    let beat = cat(word.iter().rev().map(|lane| lane.q)).named("beat");
    let burst = cat([ends_row.q, length.q, address.q]);

    // A beat moves only when both queues have room, which keeps its burst's end out of the ready path.
    let beats = m.instance("beats", &super::pipe::module(beat.width(), buffered_beats(design)));
    let bursts = m.instance("bursts", &super::pipe::module(burst.width(), WAITING_BURSTS));
    let has_room = (beats.get("in_ready") & bursts.get("in_ready")).named("has_room");
    let push = (word_valid.q & has_room).named("push");
    Offer { valid: push, data: beat }.into(beats).set("reset", reset);
    Offer { valid: push & ends_burst, data: burst }.into(bursts).set("reset", reset);
    beats.set("out_ready", m.input("beat_ready", 1));
    bursts.set("out_ready", m.input("burst_ready", 1));
    Offer::of(bursts).output("burst");
    m.output("beat_data", beats.get("out_data"));

    let first_address = m.input("first_address", address_bits);
    let row_address = m.reg("row_address", address_bits);
    let next_row = (row_address.q + m.input("address_step", address_bits)).named("next_row");
    row_address.on(deal, first_address).on(push & ends_row.q, next_row);
    address.on(deal, first_address).on(push, ends_row.mux(next_row, address.q + 1));
    length.clear_on(reset).on(push, ends_burst.mux(length.like(0u8), length.q + 1));

    let in_ready = (!word_valid.q | has_room).named("accept");
    m.output("in_ready", in_ready);
    let take = (dwell.valid & in_ready).named("take");
    let (lane, last_in_row) = position(design, deal, take);
    for (n, register) in word.iter().enumerate() {
        register.on(take & lane.bit(n as u32), dwell.data);
    }
    word_valid.clear_on(reset).on(in_ready, dwell.valid & (lane.msb() | last_in_row));
    ends_row.on(in_ready, last_in_row);

    m.finish(&format!(
        "Writeback: packs {} dwells into a beat, the first in the low bits. A burst ends after {} \
         beats, at the end of a row, or before a 4 KiB boundary. It is offered as {{ends_row, beats \
         - 1, the last beat's address in beats}} only once all its beats are buffered, so \
         beat_ready may then take one on every clock.\n\
         Latency in clocks: 2 from a burst's last dwell to burst_valid.",
        design.dwells_per_beat(),
        design.burst_beats(),
    ))
}

/// The lane of the next dwell, one-hot, and whether it is the last of its row.
fn position<'m>(design: &Design, deal: Sig<'m>, take: Sig<'m>) -> (Sig<'m>, Sig<'m>) {
    let (m, lanes) = (deal.builder(), design.dwells_per_beat());
    let last_column = m.input("last_column", COLUMN_BITS);
    let (columns_left, last_in_row) = (m.reg("columns_left", COLUMN_BITS), m.reg("last_in_row", 1));
    let (moves, restarts) = ((deal | take).named("moves"), (deal | last_in_row.q).named("restarts"));
    columns_left.on(moves, restarts.mux(last_column, columns_left.q - 1));
    last_in_row.on(moves, restarts.mux(last_column.is(0u8), columns_left.is(1u8)));
    let lane = m.reg("lane", lanes);
    lane.on(moves, restarts.mux(lane.like(1u8), cat([lane.low(lanes - 1), lane.msb()])));
    (lane.q, last_in_row.q)
}
