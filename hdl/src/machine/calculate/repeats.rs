//! The short cut for a z that repeats. It will then go on repeating, so its pixel never escapes.

use crate::arith::Complex;
use crate::arith::float::Float;
use crate::cells::delay::read_registers;
use crate::cells::level::modulo_counter_from;
use crate::machine::settings::Settings;
use crate::netlist::{Ram, Record, Sig, Token};
use crate::spec::timing::CheckpointSchedule;
use crate::spec::widths::Widths;

/// From the address of a saved z to the clock on which its pixel has entered again.
const READ_AHEAD: u32 = 3;

/// A ring's registers on both sides of its entry.
pub(super) struct RingRegisters<'m> {
    /// The pixel at the exit goes round again.
    pub recirculate: Sig<'m>,
    pub exit_z: Complex<'m>,
    pub exit_steps: Sig<'m>,
    /// A clock later: that pixel's z, or a new one's.
    pub entry_z: Complex<'m>,
}

/// Whether the z at the exit was the saved one, a clock later. For a new pixel it means nothing.
pub(super) fn is_repeat<'m>(settings: Settings<'m>, ring: &RingRegisters<'m>) -> Sig<'m> {
    let (m, design) = (settings.m, settings.design);
    let saved = saved(settings, ring);
    m.section("Comparing z with the saved one");
    let is_same = |name: &str, z: Sig<'m>| {
        let saved = saved[name].resize_signed(z.width());
        let is_same =
            Float::of(design.format()).map_or_else(|| z.eq(saved), |float| float.is_equal(z, saved));
        m.flop(&format!("same_{name}"), is_same)
    };
    is_same("re", ring.exit_z[0]) & is_same("im", ring.exit_z[1])
}

/// The z that was last saved of the pixel at the exit.
fn saved<'m>(settings: Settings<'m>, ring: &RingRegisters<'m>) -> Token<'m> {
    let (m, design) = (settings.m, settings.design);
    let (widths, ram) = (Widths::of(design), Ram::saved(design));
    m.section("Saving z before the first lap, and then each time that the steps have doubled");
    let rounds = ring.exit_steps.above(CheckpointSchedule::of(design).shift);
    let has_doubled = match rounds.width() {
        0 | 1 => m.bit(true),
        _ => !(rounds & (rounds - 1)).any(),
    };
    m.note("x & (x - 1) is zero for a power of two.");
    let saves = m.flop("saves", !ring.recirculate | has_doubled);

    m.section("A pixel comes back on the same clock of every lap, so that clock is the address of its z");
    let read_addr = modulo_counter_from("saved_read_addr", ram.depth, READ_AHEAD, m.bit(true));
    let write_addr = modulo_counter_from("saved_write_addr", ram.depth, 0, m.bit(true));
    // A z that doesn't fit a coordinate has escaped, and its pixel won't come back.
    let [re, im] = ring.entry_z.map(|part| part.low(widths.coordinate));
    let z = Token::new(Record::saved(widths), &[("re", re), ("im", im)]);
    let words = m.ram("saved", ram, saves, write_addr, z.packed());
    Token::unpack(z.record, read_registers("saved", words.read(read_addr)), "saved")
}
