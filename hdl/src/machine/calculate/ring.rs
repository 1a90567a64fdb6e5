//! The lap of a ring: a pixel that is still alive at the exit enters again, ahead of new ones.

use super::lap::{Entrance, Exit};
use super::repeats::{Passing, is_repeat};
use crate::arith::Complex;
use crate::cells::level::cycle;
use crate::machine::chain::Orbit;
use crate::machine::settings::{FrameSetting, Settings};
use crate::netlist::{Record, Reg, Sig, Token, bits_for};
use crate::spec::widths::Widths;

/// The registers that the exit loads, and that feed the entrance a clock later.
struct Return<'m> {
    again: Reg<'m>,
    slot: Reg<'m>,
    steps: Reg<'m>,
}

/// What is known of the pixel that has just entered.
struct Entered<'m> {
    is_pixel: Sig<'m>,
    is_first: Sig<'m>,
    slot: Sig<'m>,
    steps: Sig<'m>,
    z: Complex<'m>,
    /// The z of the pixel at the exit, which may be the next to enter.
    exit_z: Complex<'m>,
}

pub(super) fn lap<'m>(entrance: &Entrance<'_, 'm>) -> Exit<'m> {
    let (m, widths) = (entrance.settings.m, Widths::of(entrance.settings.design));
    let back = Return {
        again: m.flag("again").means("The pixel at the exit needs another lap."),
        slot: m.reg("exit_slot", widths.slot),
        steps: entrance.exit_steps(),
    };
    let entered = enter(entrance, &back);
    let never_escapes = never_escapes(entrance, &back, &entered);
    let (waited, arrived) = entrance.wait(&record(entrance.settings, &entered, never_escapes));

    m.section("The exit");
    back.again.otherwise(arrived & entrance.chain.get("last_alive") & !waited["is_last"]);
    back.slot.otherwise(waited["slot"]);
    back.steps.otherwise(entrance.steps_after(waited["steps"]));
    Exit {
        valid: m.flag("exit_valid").otherwise(arrived).q,
        slot: back.slot.q,
        steps: back.steps.q,
        is_first: m.hold("exit_first", waited["is_first"]),
        is_finished: !back.again.q,
    }
}

/// Lets in the pixel that comes back, or else a new one.
fn enter<'m>(entrance: &Entrance<'_, 'm>, back: &Return<'m>) -> Entered<'m> {
    let (m, widths, again) = (entrance.settings.m, Widths::of(entrance.settings.design), back.again.q);
    m.section("The entrance, and the chain. A pixel that goes round again comes before a new one");
    let admit = (entrance.is_open & !again).named("admit");
    let take = entrance.points.set("ready", admit).moves().named("take");
    let new = entrance.new_orbit();
    let old = Orbit::of(entrance.chain, "last_").map(|name, last| m.hold(&format!("exit_{name}"), last));
    let entry = old.map(|name, old| m.hold(&format!("entry_{name}"), again.mux(old, new.part(name))));
    let new_slot = cycle("new_slot", 1 << widths.slot, take);
    let is_pixel = m.flag("entered").otherwise(take | again).q;
    entrance.feed(entry, is_pixel);
    Entered {
        is_pixel,
        is_first: m.hold("entry_first", !again),
        slot: m.hold("entry_slot", again.mux(back.slot.q, new_slot)),
        steps: m.reg("entry_steps", widths.count).clear_on(!again).otherwise(back.steps.low(widths.count)).q,
        z: [entry.z_re, entry.z_im],
        exit_z: [old.z_re, old.z_im],
    }
}

/// Whether a short cut shows that the pixel which has just entered will never escape, if the design has any.
fn never_escapes<'m>(
    entrance: &Entrance<'_, 'm>,
    back: &Return<'m>,
    entered: &Entered<'m>,
) -> Option<Sig<'m>> {
    let Settings { m, design } = entrance.settings;
    let is_interior = design
        .skip()
        .interior()
        .then(|| m.hold("entry_is_interior", entrance.points.get("is_interior") & !back.again.q));
    let repeats = design.skip().repeats().then(|| {
        let exit_steps = back.steps.low(Widths::of(design).count);
        let passing = Passing { again: back.again.q, exit_z: entered.exit_z, exit_steps, entry_z: entered.z };
        is_repeat(entrance.settings, &passing) & !entered.is_first
    });
    is_interior.into_iter().chain(repeats).reduce(|either, or| either | or)
}

/// What waits beside the chain, a clock after the entrance.
fn record<'m>(settings: Settings<'m>, entered: &Entered<'m>, never_escapes: Option<Sig<'m>>) -> Token<'m> {
    let (m, unroll, widths) = (settings.m, settings.design.unroll(), Widths::of(settings.design));
    m.section("Whether this lap is the pixel's last");
    let wide = widths.count.max(bits_for(unroll)) + 1;
    let all_but_a_lap =
        settings.get(FrameSetting::MaxDwell).resize(wide) - m.parameter("UNROLL", wide, unroll);
    m.note("A lap that starts with this many steps reaches max_iter. The top bit is a sign.");
    let enough = m.hold("enough", all_but_a_lap);
    let (is_last, steps) = (m.reg("record_is_last", 1), m.reg("record_steps", widths.count));
    if let Some(never_escapes) = never_escapes {
        m.note("Such a pixel takes this one lap more, with more steps than any max_iter.");
        let never_escapes = never_escapes.named("never_escapes");
        is_last.set_on(never_escapes);
        steps.on(never_escapes, m.bit(true).repeat(widths.count));
    }
    let fields = [
        ("is_pixel", m.flag("record_is_pixel").otherwise(entered.is_pixel).q),
        ("is_last", is_last.otherwise(enough.msb() | !entered.steps.resize(wide).lt(enough)).q),
        ("is_first", m.hold("record_is_first", entered.is_first)),
        ("slot", m.hold("record_slot", entered.slot)),
        ("steps", steps.otherwise(entered.steps).q),
    ];
    Token::new(Record::waiting_in_ring(widths), &fields)
}
