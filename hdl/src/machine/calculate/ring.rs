//! The lap of a ring: a pixel that is still alive at the exit enters again, ahead of new ones.

use super::lap::{Entrance, Exit};
use crate::cells::level::cycle;
use crate::machine::chain::Orbit;
use crate::machine::settings::{FrameSetting, Settings};
use crate::netlist::{Reg, Sig, Token};
use crate::spec::records::Record;
use crate::spec::widths::{Widths, bits_for};

/// The registers that the exit loads, and that feed the entrance a clock later.
struct Return<'m> {
    again: Reg<'m>,
    slot: Reg<'m>,
}

/// What is known of the pixel that has just entered.
struct Entered<'m> {
    is_pixel: Sig<'m>,
    is_first: Sig<'m>,
    slot: Sig<'m>,
    /// The exit drives it.
    steps: Reg<'m>,
}

pub(super) fn lap<'m>(entrance: &Entrance<'_, 'm>) -> Exit<'m> {
    let (m, widths) = (entrance.settings.m, Widths::of(entrance.settings.design));
    let back = Return {
        again: m.flag("again").means("The pixel at the exit needs another lap."),
        slot: m.reg("exit_slot", widths.slot),
    };
    let entered = enter(entrance, &back);
    let (waited, arrived) = entrance.wait(&record(entrance.settings, &entered));

    m.section("The exit");
    back.again.otherwise(arrived & entrance.chain.get("last_alive") & !waited["is_last"]);
    back.slot.otherwise(waited["slot"]);
    let steps = entrance.steps_after(waited["steps"]);
    entered.steps.clear_on(!back.again.q).otherwise(steps.low(widths.count));
    Exit {
        valid: m.flag("exit_valid").otherwise(arrived).q,
        slot: back.slot.q,
        steps,
        is_first: m.hold("exit_first", waited["is_first"]),
        is_finished: !back.again.q,
    }
}

/// Lets in the pixel that comes back, or else a new one.
fn enter<'m>(entrance: &Entrance<'_, 'm>, back: &Return<'m>) -> Entered<'m> {
    let (m, widths, again) = (entrance.settings.m, Widths::of(entrance.settings.design), back.again.q);
    m.section("The entrance, and the chain. A pixel that goes round again comes before a new one");
    let admit = (entrance.has_slot & !again).named("admit");
    let take = entrance.points.set("ready", admit).moves().named("take");
    let old_orbit = Orbit::of(entrance.chain, "last_");
    for ((name, new), (_, old)) in entrance.new_orbit().named().into_iter().zip(old_orbit.named()) {
        let old = m.hold(&format!("exit_{name}"), old);
        entrance.chain.set(name, m.hold(&format!("entry_{name}"), again.mux(old, new)));
    }
    let new_slot = cycle("new_slot", 1 << widths.slot, take);
    Entered {
        is_pixel: m.flag("entered").otherwise(take | again).q,
        is_first: m.hold("entry_first", !again),
        slot: m.hold("entry_slot", again.mux(back.slot.q, new_slot)),
        steps: m.reg("entry_steps", widths.count),
    }
}

/// What waits beside the chain, a clock after the entrance.
fn record<'m>(settings: Settings<'m>, entered: &Entered<'m>) -> Token<'m> {
    let (m, unroll, widths) = (settings.m, settings.design.unroll(), Widths::of(settings.design));
    m.section("Whether this lap is the pixel's last");
    let wide = widths.count.max(bits_for(unroll)) + 1;
    let all_but_a_lap =
        settings.get(FrameSetting::MaxDwell).resize(wide) - m.parameter("UNROLL", wide, unroll);
    m.note("A lap that starts with this many steps reaches max_iter. The top bit is a sign.");
    let enough = m.hold("enough", all_but_a_lap);
    let is_last = enough.msb() | !entered.steps.resize(wide).lt(enough);
    let fields = [
        ("is_pixel", m.flag("record_is_pixel").otherwise(entered.is_pixel).q),
        ("is_last", m.hold("record_is_last", is_last)),
        ("is_first", m.hold("record_is_first", entered.is_first)),
        ("slot", m.hold("record_slot", entered.slot)),
        ("steps", m.hold("record_steps", entered.steps.q)),
    ];
    Token::new(Record::waiting_in_ring(widths), &fields)
}
