//! The on-chip memory that the core writes one tile of a frame to.

use std::rc::Rc;

use crate::Design;
use crate::link::TILE_BYTES;
use crate::netlist::{Builder, Module, Reading};

/// The width of the number of a 32-bit word in the buffer.
pub(super) const WORD_ADDRESS_BITS: u32 = (TILE_BYTES / 4).ilog2();

pub(super) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("tile");
    let [reset, clear] = ["reset", "clear"].map(|name| m.input(name, 1));
    let [awvalid, wvalid, wlast, bready] =
        ["awvalid", "wvalid", "wlast", "bready"].map(|name| m.input(&format!("m_axi_{name}"), 1));
    let depth = TILE_BYTES / design.bus_bytes();
    let fields =
        [crate::Widths::of(design).address - depth.ilog2(), depth.ilog2(), design.bus_bytes().ilog2()];
    let [beyond, first, _] = m.input("m_axi_awaddr", design.addr_bits()).split(fields);

    let [in_burst, responding, clearing] =
        ["in_burst", "responding", "clearing"].map(|name| m.reg(name, 1).clear_on(reset));
    let is_free = (!in_burst.q & !responding.q & !clearing.q).named("is_free");
    let (beat, at) = ((in_burst.q & wvalid).named("beat"), m.reg("beat_at", depth.ilog2()));
    at.clear_on(clear).on(is_free, first).on(beat | clearing.q, at.q + 1);
    let is_outside = m.reg("is_outside", 1).on(is_free, beyond.any());
    in_burst.set_on(is_free & awvalid).clear_on(beat & wlast);
    responding.set_on(beat & wlast).clear_on(bready);
    clearing.set_on(clear).clear_on(at.all());
    m.output("m_axi_awready", is_free);
    m.output("m_axi_wready", in_burst.q);
    m.output("m_axi_bvalid", responding.q);
    m.output("m_axi_bresp", is_outside.repeat(2));
    m.output("cleared", m.reg("was_cleared", 1).clear_on(reset).otherwise(clearing.q & at.all()).q);

    let data = m.input("m_axi_wdata", design.bus_bits());
    let beats = m.ram(
        "beats",
        Reading::Registered,
        depth,
        m.hold("writing", clearing.q | (beat & !is_outside.q)),
        m.hold("write_at", at.q),
        m.hold("write_data", data | clearing.repeat(data.width())),
    );
    let words = design.bus_bits() / 32;
    let [read_at, lane] = m.input("word_address", WORD_ADDRESS_BITS).split([depth.ilog2(), words.ilog2()]);
    let front = m.hold("front", m.hold("fetched", beats.read(read_at)));
    let lanes: Vec<_> = (0..words).map(|n| front.bits(32 * n..32 * (n + 1))).collect();
    m.output("word", m.hold("chosen", lane.select(&lanes)));
    m.finish(&format!(
        "A buffer of {TILE_BYTES} bytes at address 0, as the write side of an AXI4 slave. It stores \
         whole beats, ignores WSTRB, and answers DECERR beyond its end. A pulse on clear fills it with \
         ones, and cleared pulses when that is done.\nLatency in clocks: 3 from word_address to word."
    ))
}
