//! Bytes on a serial line: a start bit, eight data bits from the lowest, and a stop bit.

use std::rc::Rc;

use crate::netlist::{Builder, Bundle, Module, Record, Sig, bits_for, cat};

pub(crate) const BYTE: Record = Record::EMPTY.with("data", 8, "A byte.");

/// Where the line is in a byte.
struct Bits<'m> {
    /// A pulse for each bit.
    tick: Sig<'m>,
    number: Sig<'m>,
}

impl<'m> Bits<'m> {
    /// Ticks every `period` clocks, the first of them `first` clocks after `idle` was last high.
    fn new(idle: Sig<'m>, first: u32, period: u32) -> Self {
        let (m, width) = (idle.builder(), bits_for(period - 1));
        m.section("Timing the bits");
        let (timer, tick) = (m.reg("timer", width), m.reg("tick", 1));
        timer
            .on(idle, m.parameter("FIRST_WAIT", width, first - 1))
            .on(tick.q, m.parameter("BIT_WAIT", width, period - 1))
            .otherwise(timer.q - 1);
        tick.clear_on(idle).otherwise(timer.is(1u8));
        let number = m.reg("bit_number", 4).clear_on(idle);
        Self { tick: tick.q, number: number.on(tick.q, number.q + 1).q }
    }

    fn is_at_start_bit(&self) -> Sig<'m> {
        self.number.eq(self.tick.builder().parameter("START_BIT", 4, 0u8))
    }

    fn is_at_stop_bit(&self) -> Sig<'m> {
        self.number.eq(self.tick.builder().parameter("STOP_BIT", 4, 9u8))
    }
}

pub(crate) fn receiver(clocks_per_bit: u32) -> Rc<Module> {
    let m = Builder::new("uart_receiver");
    let line = m.input("line", 1, "The serial line, already synchronised.");
    let bytes = m.sends("out_", &Bundle::pulses(BYTE), "Bytes, each in the middle of a sound stop bit");
    let idle = m.reg("idle", 1);
    let bits = Bits::new(idle.q, clocks_per_bit / 2, clocks_per_bit);

    m.section("Sampling");
    let glitch = (bits.tick & bits.is_at_start_bit() & line).named("glitch");
    let stop = (bits.tick & bits.is_at_stop_bit()).named("stop");
    idle.set_on(m.reset() | glitch | stop).clear_on(!line);
    let shifter = m.reg("shifter", 8);
    shifter.on(bits.tick & !bits.is_at_stop_bit(), cat([line, shifter.above(1)]));
    let received = m.flag("received").otherwise(stop & line);
    bytes.set("data", shifter.q).set("valid", received.q);
    m.finish(&format!("UART receiver, 8N1, at {clocks_per_bit} clocks a bit."))
}

pub(crate) fn transmitter(clocks_per_bit: u32) -> Rc<Module> {
    let m = Builder::new("uart_transmitter");
    let bytes = m.receives("in_", &Bundle::stream(BYTE), "Bytes to send");
    let idle = m.reg("idle", 1);
    let bits = Bits::new(idle.q, clocks_per_bit, clocks_per_bit);

    m.section("Sending");
    let valid = bytes.get("valid");
    idle.set_on(m.reset() | (bits.tick & bits.is_at_stop_bit())).clear_on(valid);
    let shifter = m.reg("shifter", 9);
    shifter.on(idle.q, cat([bytes.get("data"), !valid])).on(bits.tick, cat([m.bit(true), shifter.above(1)]));
    bytes.set("ready", idle.q);
    m.output("line", m.flop("level", shifter.bit(0) | m.reset()), "The serial line, high when idle.");
    m.finish(&format!("UART transmitter, 8N1, at {clocks_per_bit} clocks a bit."))
}
