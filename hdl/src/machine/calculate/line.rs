//! The lap of a line: every pixel passes the chain once, so they leave in the order of entry.

use super::lap::{Entrance, Exit};
use crate::cells::level::cycle;
use crate::netlist::{Record, Token};
use crate::spec::widths::Widths;

pub(super) fn lap<'m>(entrance: &Entrance<'_, 'm>) -> Exit<'m> {
    let (m, widths) = (entrance.settings.m, Widths::of(entrance.settings.design));
    m.section("The entrance, and the chain");
    let take = entrance.points.set("ready", entrance.is_open).moves();
    let entered = m.flag("entered").otherwise(take);
    entrance.feed(entrance.new_orbit().map(|name, part| m.hold(&format!("entry_{name}"), part)), entered.q);

    let (_, arrived) = entrance.wait(&Token::new(Record::waiting_in_line(), &[("is_pixel", entered.q)]));

    m.section("The exit");
    let valid = m.flag("exit_valid").otherwise(arrived).q;
    Exit {
        valid,
        slot: cycle("exit_slot", 1 << widths.slot, valid),
        steps: entrance.exit_steps().otherwise(entrance.steps_after(m.zeros(1))).q,
        is_first: m.bit(true),
        is_finished: m.bit(true),
    }
}
