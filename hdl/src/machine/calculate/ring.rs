//! The lap of a ring: a pixel that is still alive at the exit enters again, ahead of new ones.

use super::lap::{Exit, LapEntry};
use super::repeats::{RingRegisters, is_repeat};
use crate::arith::Complex;
use crate::cells::level::modulo_counter;
use crate::machine::chain::Orbit;
use crate::machine::settings::{FrameSetting, Settings};
use crate::netlist::{Record, Reg, Sig, Token, bits_for};
use crate::spec::widths::Widths;

/// The registers that the exit loads, and that feed the entry a clock later.
struct Feedback<'m> {
    recirculate: Reg<'m>,
    slot: Reg<'m>,
    steps: Reg<'m>,
}

/// What is known of the pixel that has just entered.
struct Entered<'m> {
    is_pixel: Sig<'m>,
    is_first: Sig<'m>,
    /// If the design has the proved interior: a pixel in it has taken a slot. The other fields are not of that one.
    is_interior: Option<Sig<'m>>,
    slot: Sig<'m>,
    steps: Sig<'m>,
    z: Complex<'m>,
    /// The z of the pixel at the exit, which may be the next to enter.
    exit_z: Complex<'m>,
}

pub(super) fn lap<'m>(lap_entry: &LapEntry<'_, 'm>) -> Exit<'m> {
    let (m, widths) = (lap_entry.settings.m, Widths::of(lap_entry.settings.design));
    let feedback = Feedback {
        recirculate: m.flag("recirculate").means("The pixel at the exit needs another lap."),
        slot: m.reg("exit_slot", widths.slot),
        steps: lap_entry.exit_steps(),
    };
    let entered = enter(lap_entry, &feedback);
    let repeats = lap_entry.settings.design.skip().repeats().then(|| repeats(lap_entry, &feedback, &entered));
    let (sideband, is_valid) = lap_entry.delay_sideband(&record(lap_entry.settings, &entered, repeats));

    m.section("The exit");
    let arrived = (sideband["is_pixel"] & is_valid).named("arrived");
    feedback.recirculate.otherwise(arrived & lap_entry.chain.get("last_alive") & !sideband["is_last"]);
    feedback.slot.otherwise(sideband["slot"]);
    feedback.steps.otherwise(lap_entry.steps_after(sideband["steps"]));
    Exit {
        valid: m.flag("exit_valid").otherwise(arrived).q,
        slot: feedback.slot.q,
        steps: feedback.steps.q,
        is_finished: !feedback.recirculate.q,
        is_new: m.flag("exit_is_new").otherwise(sideband["is_new"] & is_valid).q,
        mark: Token::from_fn(Record::mark(widths), |name| m.flop(&format!("exit_{name}"), sideband[name])),
    }
}

/// Lets in the pixel that comes back, or else a new one.
fn enter<'m>(lap_entry: &LapEntry<'_, 'm>, feedback: &Feedback<'m>) -> Entered<'m> {
    let (m, widths, recirculate) =
        (lap_entry.settings.m, Widths::of(lap_entry.settings.design), feedback.recirculate.q);
    m.section("The entry, and the chain. A pixel that goes round again comes before a new one");
    let is_interior =
        lap_entry.settings.design.skip().interior().then(|| lap_entry.points.get("is_interior"));
    is_interior
        .inspect(|_| m.note("A pixel in the proved interior takes no lap, so it can enter beside another."));
    let has_place = is_interior.map_or(!recirculate, |is_interior| !recirculate | is_interior);
    let admit = (lap_entry.is_open & has_place).named("admit");
    let take = lap_entry.points.set("ready", admit).fires().named("take");
    let begins_lap = is_interior.map_or(take, |is_interior| take & !is_interior) | recirculate;
    let new = lap_entry.new_orbit();
    let old = Orbit::of(lap_entry.chain, "last_").map(|name, last| m.flop(&format!("exit_{name}"), last));
    let entry = old.map(|name, old| m.flop(&format!("entry_{name}"), recirculate.mux(old, new.part(name))));
    let new_slot = modulo_counter("new_slot", 1 << widths.slot, take);
    let is_pixel = m.flag("entered").otherwise(begins_lap).q;
    lap_entry.feed(entry, is_pixel);
    Entered {
        is_pixel,
        is_first: m.flop("entry_first", !recirculate),
        is_interior: is_interior
            .map(|is_interior| m.flag("entry_is_interior").otherwise(take & is_interior).q),
        slot: m.flop("entry_slot", recirculate.mux(feedback.slot.q, new_slot)),
        steps: m
            .reg("entry_steps", widths.count)
            .clear_on(!recirculate)
            .otherwise(feedback.steps.low(widths.count))
            .q,
        z: [entry.z_re, entry.z_im],
        exit_z: [old.z_re, old.z_im],
    }
}

/// Whether the pixel that has just entered repeats an earlier z.
fn repeats<'m>(lap_entry: &LapEntry<'_, 'm>, feedback: &Feedback<'m>, entered: &Entered<'m>) -> Sig<'m> {
    let ring = RingRegisters {
        recirculate: feedback.recirculate.q,
        exit_z: entered.exit_z,
        exit_steps: feedback.steps.low(Widths::of(lap_entry.settings.design).count),
        entry_z: entered.z,
    };
    is_repeat(lap_entry.settings, &ring) & !entered.is_first
}

/// The sideband data, a clock after the entry.
fn record<'m>(settings: Settings<'m>, entered: &Entered<'m>, repeats: Option<Sig<'m>>) -> Token<'m> {
    let (m, unroll, widths) = (settings.m, settings.design.unroll(), Widths::of(settings.design));
    m.section("Whether this lap is the pixel's last");
    let wide = widths.count.max(bits_for(unroll)) + 1;
    let all_but_a_lap =
        settings.get(FrameSetting::MaxDwell).resize(wide) - m.parameter("UNROLL", wide, unroll);
    m.note("A lap that starts with this many steps reaches max_iter. The top bit is a sign.");
    let last_lap_from = m.flop("last_lap_from", all_but_a_lap);
    let (is_last, steps) = (m.reg("record_is_last", 1), m.reg("record_steps", widths.count));
    if let Some(repeats) = repeats {
        m.note("A pixel whose z repeats takes this one lap more, with more steps than any max_iter.");
        let never_escapes = repeats.named("never_escapes");
        is_last.set_on(never_escapes);
        steps.on(never_escapes, m.bit(true).repeat(widths.count));
    }
    let begins_first_lap = entered.is_pixel & entered.is_first;
    let is_new = entered.is_interior.map_or(begins_first_lap, |is_interior| begins_first_lap | is_interior);
    let mut fields = vec![
        ("is_pixel", m.flag("record_is_pixel").otherwise(entered.is_pixel).q),
        ("is_last", is_last.otherwise(last_lap_from.msb() | !entered.steps.resize(wide).lt(last_lap_from)).q),
        ("is_new", m.flag("record_is_new").otherwise(is_new).q),
        ("slot", m.flop("record_slot", entered.slot)),
        ("steps", steps.otherwise(entered.steps).q),
    ];
    fields.extend(entered.is_interior.map(|mark| ("is_interior", m.flop("record_is_interior", mark))));
    Token::new(Record::ring_sideband(widths), &fields)
}
