//! The AXI4 address channels.

use crate::cells::axi::Axi;
use crate::cells::fifo::Fifo;
use crate::netlist::{Endpoint, Sig, Token, cat};
use crate::spec::design::Design;
use crate::spec::timing::OUTSTANDING_BURSTS;

/// Queues each granted burst's address, and offers it on AW.
pub(super) fn write_channel<'m>(
    design: &Design,
    valid: Sig<'m>,
    address: &Token<'m>,
    channel: &Endpoint<'m>,
) {
    let m = valid.builder();
    m.section("The write address channel");
    let addresses = Fifo::new(m, "addresses", address.record, OUTSTANDING_BURSTS);
    addresses.push_on_credit(valid, address);
    addresses.pop(channel.get("ready"));
    let within_beat = m.zeros(design.bus_bytes().ilog2());
    channel
        .set("addr", cat([addresses.head["first"], within_beat]))
        .set("len", addresses.head["length"].resize(8))
        .set("valid", addresses.not_empty());
    attributes(design, channel);
}

pub(super) fn tie_off_reads(design: &Design, memory: &Axi<'_>) {
    memory.ar.builder().section("Some interconnects and bus models insist on all five channels");
    attributes(design, &memory.ar);
    memory.ar.tie_off(&["addr", "len", "valid", "ready"], "The core never reads.");
    memory.r.tie_off_all("No read data ever comes.");
}

fn attributes(design: &Design, channel: &Endpoint<'_>) {
    let m = channel.builder();
    channel
        .set("id", m.zeros(1))
        .set("size", m.parameter("SIZE_WHOLE_BUS", 3, design.bus_bytes().ilog2()))
        .set("burst", m.code("BURST_INCR", 2, 0b01u8))
        .set("lock", m.zeros(1))
        .set("cache", m.code("CACHE", 4, design.awcache()))
        .set("prot", m.code("PROT", 3, design.awprot()))
        .set("qos", m.zeros(4));
}
