//! The core with its UART bridge and its tile buffer.

use std::rc::Rc;

use super::{bridge, packet, tile};
use crate::cells::axi::Axi;
use crate::cells::uart;
use crate::machine;
use crate::machine::interfaces::{CONTROL_PORT, MEMORY_PORT};
use crate::netlist::{Builder, Module};
use crate::spec::design::Design;
use crate::spec::widths::bits_for;

pub(crate) fn module(design: &Design, clock_hz: u32, clocks_per_bit: u32) -> Rc<Module> {
    let m = Builder::new("shell");
    m.section(
        "The serial link: uart_rx -> receiver -> decoder -> bridge -> encoder -> transmitter -> uart_tx",
    );
    let receiver = m.instance("receiver", &uart::receiver(clocks_per_bit)).with_reset();
    let decoder = m.instance("decoder", &packet::decoder()).with_reset();
    let bridge = m.instance("bridge", &bridge::module()).with_reset();
    let encoder = m.instance("encoder", &packet::encoder()).with_reset();
    let transmitter = m.instance("transmitter", &uart::transmitter(clocks_per_bit)).with_reset();
    receiver.set("line", m.input("uart_rx", 1, "From the host, already synchronised."));
    for pair in [receiver, decoder, bridge, encoder, transmitter].windows(2) {
        pair[0].end("out_").connect(&pair[1].end("in_"));
    }
    m.output("uart_tx", transmitter.get("line"), "To the host.");

    m.section("The frame's way: bridge -> core -> tile -> bridge");
    let core = m.instance("core", &machine::top(design)).set("aresetn", !m.reset());
    let tile = m.instance("tile", &tile::module(design)).with_reset();
    Axi::of(bridge, "m_axi").connect(&Axi::of(core, CONTROL_PORT));
    Axi::of(core, MEMORY_PORT).connect(&Axi::of(tile, "s_axi"));
    bridge.end("tile_").connect(&tile.end("host_"));
    m.ignore("The host polls.", [core.get("irq")]);

    m.section("The LED");
    let blink = m.reg("blink", bits_for(clock_hz / 2)).clear_on(m.reset() | decoder.get("out_valid"));
    blink.otherwise(blink.q + 1);
    m.output("led", !blink.msb(), "Blinks, and stays lit while sound requests keep coming.");
    m.finish("The core with a UART bridge and a tile buffer. Hold reset for two clocks.")
}
