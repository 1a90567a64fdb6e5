//! The core with its UART bridge and its tile buffer.

use std::rc::Rc;

use super::serial::SerialChain;
use super::{fetcher, tile};
use crate::cells::axi::Axi;
use crate::machine;
use crate::machine::interfaces::{CONTROL_PORT, MEMORY_PORT};
use crate::netlist::{Builder, Module};
use crate::spec::design::Design;

pub(crate) fn module(design: &Design, clock_hz: u32, clocks_per_bit: u32) -> Rc<Module> {
    let m = Builder::new("shell");
    let serial = SerialChain::new(&m, clocks_per_bit, true);
    let bridge = serial.bridge;

    m.section("The frame's way: bridge -> core -> tile -> fetcher -> bridge");
    let core = m.instance("core", &machine::top(design)).set("aresetn", !m.reset());
    let tile = m.instance("tile", &tile::module(design)).with_reset();
    let fetcher = m.instance("fetcher", &fetcher::module(design.dwell_bits())).with_reset();
    Axi::of(bridge, "m_axi").connect(&Axi::of(core, CONTROL_PORT));
    Axi::of(core, MEMORY_PORT).connect(&Axi::of(tile, "s_axi"));
    bridge.endpoint("clear_").connect(&tile.endpoint("clear_"));
    bridge.endpoint("fetch_").connect(&fetcher.endpoint("in_"));
    fetcher.endpoint("tile_").connect(&tile.endpoint("host_"));
    fetcher.endpoint("out_").connect(&bridge.endpoint("fetched_"));
    m.ignore("The bridge polls.", [core.get("irq")]);

    serial.show_on_led(clock_hz);
    m.finish("The core with a UART bridge and a tile buffer. Hold reset for two clocks.")
}
