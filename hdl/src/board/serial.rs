//! What every shell has between its serial line and its registers, and the LED that shows it at work.

use super::{bridge, packet};
use crate::cells::uart;
use crate::netlist::{Builder, Instance, Sig, bits_for};

/// The serial link within a shell.
pub(crate) struct SerialChain<'m> {
    /// The shell connects its `m_axi`, and with a tile buffer its `clear_`, `fetch_` and `fetched_`.
    pub bridge: Instance<'m>,
    /// A pulse for each sound request.
    heard: Sig<'m>,
}

impl<'m> SerialChain<'m> {
    /// Gives the shell the ports `uart_rx` and `uart_tx`, and the blocks between them.
    pub fn new(m: &'m Builder, clocks_per_bit: u32, has_tile: bool) -> Self {
        m.section(
            "The serial link: uart_rx -> receiver -> decoder -> bridge -> encoder -> transmitter -> uart_tx",
        );
        let receiver = m.instance("receiver", &uart::receiver(clocks_per_bit)).with_reset();
        let decoder = m.instance("decoder", &packet::decoder()).with_reset();
        let bridge = m.instance("bridge", &bridge::module(clocks_per_bit, has_tile)).with_reset();
        let encoder = m.instance("encoder", &packet::encoder()).with_reset();
        let transmitter = m.instance("transmitter", &uart::transmitter(clocks_per_bit)).with_reset();
        receiver.set("line", m.input("uart_rx", 1, "From the host, already synchronised."));
        for pair in [receiver, decoder, bridge, encoder, transmitter].windows(2) {
            pair[0].endpoint("out_").connect(&pair[1].endpoint("in_"));
        }
        m.output("uart_tx", transmitter.get("line"), "To the host.");
        Self { bridge, heard: decoder.get("out_valid") }
    }

    /// Gives the shell the port `led`.
    pub fn show_on_led(&self, clock_hz: u32) {
        let m = self.heard.builder();
        m.section("The LED");
        let blink = m.reg("blink", bits_for(clock_hz / 2)).clear_on(m.reset() | self.heard);
        blink.otherwise(blink.q + 1);
        m.output("led", !blink.msb(), "Blinks, and stays lit while sound requests keep coming.");
    }
}
