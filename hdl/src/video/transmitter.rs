//! Sets up an ADV7513 HDMI transmitter, over I²C.

use std::rc::Rc;

use crate::netlist::{Builder, Module, bits_for, cat};

/// With the bit for a write.
const ADDRESS: u32 = 0x72;
const BUS_HZ: u32 = 100_000;
/// Each is a register and its value.
const SETTINGS: [(u32, u32); 16] = [
    (0xD6, 0xC0), // Act as if a screen were always plugged in.
    (0x41, 0x10), // Power up.
    (0x98, 0x03), // These eight are the values that the maker requires.
    (0x9A, 0xE0),
    (0x9C, 0x30),
    (0x9D, 0x61),
    (0xA2, 0xA4),
    (0xA3, 0xA4),
    (0xE0, 0xD0),
    (0xF9, 0x00),
    (0x15, 0x00), // The input is 4:4:4, with syncs of its own.
    (0x16, 0x30), // Eight bits a colour, and RGB out.
    (0x17, 0x00), // The syncs keep their polarity.
    (0x18, 0x46), // No change of colour space.
    (0xBA, 0x60), // No delay on the pixel clock.
    (0xAF, 0x04), // DVI, which every HDMI screen takes, and needs no info frames.
];
/// A transfer has a slot of four quarters for its start, for each of its 27 bits, and for its stop.
const SLOT_BITS: u32 = 5;
const STOP_SLOT: u32 = 28;
/// The settings go in the first turns of a round, which takes about a sixth of a second.
const TURN_BITS: u32 = 9;

pub(super) fn module(clock_hz: u32) -> Rc<Module> {
    let m = Builder::new("transmitter_setup");
    m.section("The time: a turn for each transfer, a slot for each bit, and four quarters in a slot");
    let period = clock_hz.div_ceil(4 * BUS_HZ);
    let timer = m.reg("timer", bits_for(period - 1));
    let tick = timer.eq(m.parameter("LAST_CLOCK", timer.width(), period - 1)).named("tick");
    timer.clear_on(m.reset() | tick).otherwise(timer.q + 1);
    let now = m.reg("now", TURN_BITS + SLOT_BITS + 2).clear_on(m.reset());
    let setting_bits = SETTINGS.len().ilog2();
    let [later, setting, slot, quarter] =
        now.on(tick, now.q + 1).split([TURN_BITS - setting_bits, setting_bits, SLOT_BITS, 2]);

    m.section("The transfer. The line is let go for each acknowledgement, which is not read");
    let settings =
        SETTINGS.map(|(register, value)| m.code(&format!("SET_{register:02X}"), 16, register << 8 | value));
    let [register, value] = m.flop("setting", setting.select(&settings)).split([8, 8]);
    let (high, address) = (m.bit(true), m.code("ADDRESS", 8, ADDRESS));
    let levels = cat([m.zeros(1), address, high, register, high, value, high, m.constant(4, 0b0111u8)])
        .named("levels");
    let (is_start, is_stop) = (slot.is(0u8).named("is_start"), slot.is(STOP_SLOT).named("is_stop"));
    let is_quiet = (later.any() | slot.like(STOP_SLOT).lt(slot)).named("is_quiet");
    let (is_first, is_last) = (quarter.is(0u8).named("is_first"), quarter.is(3u8).named("is_last"));
    let scl = (is_quiet | !((is_first & !is_start) | (is_last & !is_stop))).named("scl");
    let sda = (is_quiet | levels.index(!slot) | (is_start & is_first) | (is_stop & is_last)).named("sda");
    m.output("scl_low", m.flag("pulls_scl").otherwise(!scl).q, "Pull SCL low. Otherwise let it go.");
    m.output("sda_low", m.flag("pulls_sda").otherwise(!sda).q, "The same for SDA.");
    m.finish(
        "Sets up an ADV7513 for 24-bit RGB, at 100 kHz. It does so again and again, so a transmitter that was not yet \
         awake, or that has lost its settings, gets them in the next round.",
    )
}
