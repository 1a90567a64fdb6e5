//! From bouncing buttons to moves.

use std::rc::Rc;

use super::VideoShell;
use super::interfaces::{MOVES, has};
use crate::netlist::{Builder, Module, Sig, bits_for, cat};
use crate::spec::video::{Move, SETTLING_SECONDS};

/// The settling times that a chord is held before it repeats, and between the repeats of a pan.
const FIRST_REPEAT: u32 = 80;
const PAN_REPEAT: u32 = 16;

pub(super) fn module(shell: &VideoShell) -> Rc<Module> {
    let m = Builder::new("buttons");
    let pressed =
        m.input("pressed", shell.buttons, "High for each button that is down, already synchronised.");

    m.section("How long the buttons have been still");
    let last = m.flop("last", pressed);
    let restarts = m.flop("restarts", m.reset() | last.ne(pressed));
    let steady = m.flop("steady", last);
    let tick = ticks(restarts, (f64::from(shell.clock_hz) * SETTLING_SECONDS) as u32);
    let waited =
        m.reg("waited", bits_for(FIRST_REPEAT)).means("Ticks since the last change, less those of repeats.");
    let settles = (tick & waited.is(0u8)).named("settles");
    let repeats =
        (tick & waited.eq(m.parameter("FIRST_REPEAT", waited.width(), FIRST_REPEAT))).named("repeats");

    m.section("The chord. Letting go of a button makes none");
    let held = m.reg("held", shell.buttons).clear_on(m.reset()).on(settles, steady).q;
    let changes = (settles & steady.ne(held)).named("changes");
    let is_press = m.flag("is_press").on(changes, (steady & !held).any());
    let fires = m.flag("fires").otherwise(changes | repeats);
    let is_held = |one: &Move| match shell.chords.iter().find(|(known, _)| known == one) {
        Some(&(_, chord)) => {
            held.eq(m.code(&format!("CHORD_{one}").to_uppercase().replace('-', "_"), shell.buttons, chord))
        }
        None => m.bit(false),
    };
    let chosen = cat(Move::ALL.iter().rev().map(is_held)).named("chosen");
    let moves = m.reg("moves_made", MOVES).clear_on(m.reset()).otherwise(chosen.gated(fires.q & is_press.q));
    m.output("moves", moves.q, "A pulse for each move: {home, zoom out, zoom in, right, left, down, up}.");

    m.section("The wait for the next repeat");
    let zooms = has(chosen, Move::ZoomIn) | has(chosen, Move::ZoomOut);
    let resumes_at = zooms.mux(waited.like(1u8), waited.like(FIRST_REPEAT + 1 - PAN_REPEAT));
    waited.clear_on(restarts).on(repeats, resumes_at).on(tick, waited.q + 1);
    m.finish(&format!(
        "Buttons. Those that are down count once none has changed for {} ms, however long they bounced. A chord \
         that is held repeats.",
        SETTLING_SECONDS * 1e3
    ))
}

/// A pulse every `period` clocks after a restart.
fn ticks(restarts: Sig<'_>, period: u32) -> Sig<'_> {
    let (m, bits) = (restarts.builder(), bits_for(period));
    let (timer, tick) = (m.reg("timer", bits), m.reg("tick", 1));
    timer.on(restarts | tick.q, m.parameter("SETTLING_CLOCKS", bits, period)).otherwise(timer.q - 1);
    tick.clear_on(restarts).otherwise(timer.is(2u8)).q
}
