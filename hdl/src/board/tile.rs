//! The on-chip memory that the core writes one tile of a frame to.

use std::rc::Rc;

use super::interfaces;
use crate::cells::axi::Axi;
use crate::cells::delay::read_registers;
use crate::machine::interfaces::memory_port;
use crate::netlist::{Builder, Endpoint, Module, Ram, Sig};
use crate::spec::design::Design;
use crate::spec::link::TILE_BYTES;
use crate::spec::widths::Widths;

pub(super) fn module(design: &Design) -> Rc<Module> {
    let (m, ram) = (Builder::new("tile"), Ram::tile_buffer(design));
    let core = Axi::slave(&m, "s_axi", &memory_port(design));
    let clear = m.receives("clear_", &interfaces::clearing(), "Clearing it");
    let host = m.receives("host_", &interfaces::tile_reads(), "Reading it for the host");
    let write = writes(design, &core, &clear);

    m.section("The buffer");
    let enable = m.flop("writing", write.enable);
    let beats = m.ram("beats", ram, enable, m.flop("write_addr", write.at), m.flop("write_data", write.data));

    m.section("Reading a word");
    let words = design.bus_bits() / 32;
    let [read_addr, lane] = host.get("address").split([ram.depth.ilog2(), words.ilog2()]);
    let front = read_registers("beat", beats.read(read_addr));
    let lanes: Vec<_> = (0..words).map(|n| front.bits(32 * n..32 * (n + 1))).collect();
    host.set("word", m.flop("chosen", lane.select(&lanes)));

    m.section("What the buffer has no need of");
    let attributes = ["id", "len", "size", "burst", "lock", "cache", "prot", "qos"];
    core.aw.tie_off(&attributes, "The core's bursts are all alike, and WLAST says where each ends.");
    core.w.tie_off(&["strb"], "The host knows where each row ends.");
    core.b.tie_off(&["id"], "The core has one ID.");
    core.ar.tie_off_all("The core never reads.");
    core.r.tie_off_all("So no read data is ever sent.");
    m.finish(&format!(
        "A buffer of {TILE_BYTES} bytes at address 0, as the write side of an AXI4 slave. It stores \
         whole beats, and answers DECERR beyond its end."
    ))
}

/// A write to the buffer.
struct BufferWrite<'m> {
    enable: Sig<'m>,
    at: Sig<'m>,
    data: Sig<'m>,
}

/// Takes one burst at a time, or fills the buffer with ones.
fn writes<'m>(design: &Design, core: &Axi<'m>, clear: &Endpoint<'m>) -> BufferWrite<'m> {
    let (m, beat_bits) = (clear.builder(), Ram::tile_buffer(design).depth.ilog2());
    m.section("Taking bursts, and clearing");
    let fields = [Widths::of(design).address - beat_bits, beat_bits, design.bus_bytes().ilog2()];
    let [beyond, first, within_beat] = core.aw.get("addr").split(fields);
    m.ignore("A burst starts on a whole beat.", [within_beat]);

    let in_burst = m.flag("in_burst");
    let responding = m.flag("responding");
    let clearing = m.flag("clearing");
    let is_free = (!in_burst.q & !responding.q & !clearing.q).named("is_free");
    let beat = (in_burst.q & core.w.get("valid")).named("beat");
    let at = m.reg("beat_addr", beat_bits);
    at.clear_on(clear.get("start")).on(is_free, first).on(beat | clearing.q, at.q + 1);
    let is_outside = m.reg("is_outside", 1).on(is_free, beyond.any());

    let ends_burst = (beat & core.w.get("last")).named("ends_burst");
    in_burst.set_on(is_free & core.aw.get("valid")).clear_on(ends_burst);
    responding.set_on(ends_burst).clear_on(core.b.get("ready"));
    clearing.set_on(clear.get("start")).clear_on(at.all());
    core.aw.set("ready", is_free);
    core.w.set("ready", in_burst.q);
    core.b.set("valid", responding.q).set("resp", is_outside.repeat(2));
    clear.set("done", m.flag("was_cleared").otherwise(clearing.q & at.all()).q);

    let data = core.w.get("data");
    BufferWrite {
        enable: clearing.q | (beat & !is_outside.q),
        at: at.q,
        data: data | clearing.repeat(data.width()),
    }
}
