//! The bundles between the machine's blocks, and its AXI ports.

use crate::cells::axi::Protocol;
use crate::netlist::{Bundle, Record};
use crate::spec::design::Design;
use crate::spec::registers::ADDRESS_BITS;
use crate::spec::tree::Tier;
use crate::spec::widths::Widths;

/// The name of the port with the registers.
pub(crate) const CONTROL_PORT: &str = "s_axi";
/// The name of the port that writes the frame.
pub(crate) const MEMORY_PORT: &str = "m_axi";
/// What each signal's name starts with, in the port that streams the frame.
pub(crate) const STREAM_PORT: &str = "m_axis_t";
pub(super) const STREAM_TITLE: &str = "AXI4-Stream master: the frame as video";

pub(crate) fn control_port() -> Protocol {
    Protocol::lite(ADDRESS_BITS)
}

pub(crate) fn memory_port(design: &Design) -> Protocol {
    Protocol::full(design.addr_bits(), design.bus_bits())
}

pub(crate) fn stream_port(design: &Design) -> Bundle {
    Bundle::default()
        .forward("data", design.bus_bits(), "A beat's dwells, the leftmost in the low bits.")
        .forward("keep", design.bus_bytes(), "A bit for each byte that is part of the row.")
        .forward("last", 1, "The beat is its row's last.")
        .forward("user", 1, "The beat is its frame's first.")
        .with_handshake()
}

pub(super) fn points(design: &Design) -> Bundle {
    Bundle::stream(Record::point(Widths::of(design)))
}

/// The reorder buffer withdraws a dwell that is not taken at once, and offers it again later.
pub(super) fn dwells(design: &Design) -> Bundle {
    Bundle::withdrawable_stream(Record::dwell(Widths::of(design)))
}

pub(super) fn bursts(design: &Design) -> Bundle {
    Bundle::stream(Record::burst(Widths::of(design)))
}

/// There is no valid: a burst is offered only once all its beats are there.
pub(super) fn beats(design: &Design) -> Bundle {
    let beat = Record::beat(Widths::of(design));
    Bundle::default().carrying(beat).backward("ready", 1, "Takes a beat of a granted burst.")
}

/// From a branch of this tier to its parent. Nothing on it waits for an answer, so registers can go between them.
pub(super) fn uplink(design: &Design, tier: Tier) -> Bundle {
    let widths = Widths::of(design);
    Bundle::pulses(Record::offer(widths, tier.path_bits()))
        .backward("credit", 1, "A pulse for each burst that has left the parent's FIFO.")
        .backward("fetch", 1, "Takes a beat of a granted burst.")
        .backward("fetch_unit", tier.path_bits(), "The path to the unit that has it.")
        .forward("dwells", widths.beat, "That beat's dwells, a fixed time later. Otherwise zero.")
}
