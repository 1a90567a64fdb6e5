//! The lap of a line: every pixel passes the chain once, so they leave in the order of entry.

use super::lap::{Exit, LapEntry};
use crate::cells::level::modulo_counter;
use crate::netlist::{Record, Token};
use crate::spec::widths::Widths;

pub(super) fn lap<'m>(lap_entry: &LapEntry<'_, 'm>) -> Exit<'m> {
    let (m, widths) = (lap_entry.settings.m, Widths::of(lap_entry.settings.design));
    m.section("The entry, and the chain");
    let take = lap_entry.points.set("ready", lap_entry.is_open).fires();
    let entered = m.flag("entered").otherwise(take);
    lap_entry.feed(lap_entry.new_orbit().map(|name, part| m.flop(&format!("entry_{name}"), part)), entered.q);

    let (sideband, is_valid) =
        lap_entry.delay_sideband(&Token::new(Record::line_sideband(), &[("is_pixel", entered.q)]));

    m.section("The exit");
    let valid = m.flag("exit_valid").otherwise(sideband["is_pixel"] & is_valid).q;
    Exit {
        valid,
        slot: modulo_counter("exit_slot", 1 << widths.slot, valid),
        steps: lap_entry.exit_steps().otherwise(lap_entry.steps_after(m.zeros(1))).q,
        is_finished: m.bit(true),
        is_new: valid,
        mark: Token::new(Record::mark(widths), &[]),
    }
}
