//! Grants the units' bursts in turn and drives the AXI4 write channels.

use std::rc::Rc;

use super::ROW_BITS;
use super::level::Level;
use super::pipe::Offer;
use crate::Design;
use crate::netlist::{Builder, Instance, Module, Sig, cat};
use crate::spec::timing::{BEATS_IN_FLIGHT, GATHER_RADIX, OUTSTANDING_BURSTS, gather_latency};

/// The input whose bit is set in `chosen`, through a tree with a register at every level.
fn gather<'m>(inputs: Vec<Sig<'m>>, chosen: Sig<'m>, name: &str) -> Sig<'m> {
    let chosen = chosen.launch(&format!("{name}_from"));
    let levels = gather_latency(chosen.width());
    let mut signals: Vec<_> = inputs.into_iter().zip(0..).map(|(sig, n)| sig.gated(chosen.bit(n))).collect();
    for level in 1..=levels {
        let join = |(n, group): (usize, &[Sig<'m>])| {
            let any = group[1..].iter().fold(group[0], |all, &sig| all | sig);
            any.cut(&format!("{name}_{level}_{n}"))
        };
        signals = signals.chunks(GATHER_RADIX).enumerate().map(join).collect();
    }
    signals[0].land(name)
}

pub(super) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("arbiter");
    let [reset, halt] = ["reset", "halt"].map(|name| m.input(name, 1));
    m.note("The queues behind the grant are as deep as this count, so they are never full.");
    let outstanding = Level::new(&m, "outstanding", OUTSTANDING_BURSTS, reset);
    let (granted, grant) =
        round_robin(m.input("burst_valid", design.units()), outstanding.has_room() & !halt, reset);
    m.output("burst_ready", grant);

    let widths = crate::Widths::of(design);
    let offer = |n: u32| cat([m.constant(widths.unit, n), m.input(&format!("burst{n}"), widths.burst)]);
    let burst = gather((0..design.units()).map(offer).collect(), grant, "burst");
    let [unit, ends_row, length, last] = burst.split([widths.unit, 1, widths.length, widths.address]);
    let page = widths.page;
    let first = cat([last.above(page), last.low(page) - length.resize(page)]);
    let valid = granted.valid_after(gather_latency(design.units()) + 1, reset, "queued");
    let (address, order) =
        (m.hold("address", cat([length, first])), m.hold("order", cat([unit, ends_row, length])));

    address_channel(
        design,
        Offer { valid, data: address }.pipe("addresses", OUTSTANDING_BURSTS, reset),
        reset,
    );
    data_channel(design, Offer { valid, data: order }.pipe("orders", OUTSTANDING_BURSTS, reset), reset);
    let answered = response_channel(&m);
    outstanding.count(granted, answered);
    tie_off_reads(design, &m);

    let rows_done = m.reg("rows_done", ROW_BITS).clear_on(reset);
    rows_done.on(valid & order.bit(widths.length), rows_done.q + 1);
    let all_rows = rows_done.eq(m.input("rows", ROW_BITS));
    let all_granted = m.reg("all_granted", 1).clear_on(reset).otherwise(all_rows & rows_done.any());
    let drained = !outstanding.has_any() & !granted;
    m.output(
        "finished",
        m.reg("all_answered", 1).clear_on(reset).otherwise((all_granted.q | halt) & drained).q,
    );

    m.finish(&format!(
        "Arbiter and AXI4 burst writer. Grants a whole buffered burst at most every other clock, \
         round robin, with up to {OUTSTANDING_BURSTS} unanswered. Address and data travel apart and \
         never wait for each other. finished rises when every row is answered, or under halt when \
         every granted burst is.\nLatency in clocks: {} from a grant to the burst's first beat.",
        crate::Timing::of(design).grant_to_beat + crate::Timing::of(design).bus.latency,
    ))
}

/// A pulse, and with it a one-hot grant for the next requester after the last one served.
fn round_robin<'m>(requests: Sig<'m>, allowed: Sig<'m>, reset: Sig<'m>) -> (Sig<'m>, Sig<'m>) {
    let (m, units) = (reset.builder(), requests.width());
    let (granted, grant) = (m.reg("granted", 1), m.reg("grant", units));
    m.note("The units whose turn in this round is still to come.");
    let later = m.reg("later", units);
    let picks = (allowed & !granted.q & requests.any()).named("picks");
    let queue = cat([requests, requests & later.q]).named("queue");
    m.note("x & ~(x - 1) keeps the lowest set bit.");
    let [next_round, this_round] = (queue & !(queue - 1)).named("foremost").split([units; 2]);
    granted.clear_on(reset).otherwise(picks);
    grant.clear_on(reset | !picks).otherwise(this_round | next_round);
    later.clear_on(reset).on(granted.q, !(grant.q | (grant.q - 1)));
    (granted.q, grant.q)
}

/// The attributes of every burst: incrementing, normal non-cacheable bufferable, unprivileged.
fn attributes(design: &Design, m: &Builder, channel: &str) {
    let fields = [
        ("id", 1, 0),
        ("size", 3, design.bus_bytes().ilog2()),
        ("burst", 2, 0b01),
        ("lock", 1, 0),
        ("cache", 4, 0b0011),
        ("prot", 3, 0),
        ("qos", 4, 0),
    ];
    for (name, width, value) in fields {
        m.output(&format!("m_axi_{channel}{name}"), m.constant(width, value));
    }
}

fn address_channel<'m>(design: &Design, addresses: Instance<'m>, reset: Sig<'m>) {
    let (m, widths) = (reset.builder(), crate::Widths::of(design));
    let [length, address] = addresses.get("out_data").split([widths.length, widths.address]);
    m.output("m_axi_awaddr", cat([address, m.zeros(design.bus_bytes().ilog2())]));
    m.output("m_axi_awlen", length.resize(8));
    attributes(design, m, "aw");
    m.output("m_axi_awvalid", addresses.get("out_valid"));
    addresses.set("out_ready", m.input("m_axi_awready", 1));
}

fn data_channel<'m>(design: &Design, orders: Instance<'m>, reset: Sig<'m>) {
    let (m, units, widths) = (reset.builder(), design.units(), crate::Widths::of(design));
    let [unit, ends_row, length] = orders.get("out_data").split([widths.unit, 1, widths.length]);
    let in_flight = Level::new(m, "in_flight", BEATS_IN_FLIGHT, reset);
    let [owned, is_last, owner_ends_row] = ["owned", "is_last", "owner_ends_row"].map(|name| m.reg(name, 1));
    let (owner, beats_left) = (m.reg("owner", units), m.reg("beats_left", widths.length));
    let moves = (owned.q & in_flight.has_room()).named("moves");
    let loads = (!owned.q | (in_flight.has_room() & is_last.q)).named("loads");
    orders.set("out_ready", loads);
    owned.clear_on(reset).on(loads, orders.get("out_valid"));
    owner.on(loads, cat((0..units).rev().map(|n| unit.is(n))));
    owner_ends_row.on(loads, ends_row);
    beats_left.on(loads, length).on(moves, beats_left.q - 1);
    is_last.on(loads, length.is(0u8)).on(moves, beats_left.is(1u8));
    m.output("beat_ready", owner.gated(moves));

    let (lanes, count_bits, clocks) = (design.dwells_per_beat(), widths.count, gather_latency(units));
    let offers = (0..units).map(|n| m.input(&format!("beat{n}"), widths.beat));
    let beat = gather(offers.collect(), owner.q, "beat");
    let marks = cat([is_last.q, is_last.q & owner_ends_row.q]).launch("marks").at(clocks);
    let valid = moves.valid_after(clocks, reset, "moved");
    let beats = Offer { valid, data: cat([marks, beat]) }.pipe("beats", BEATS_IN_FLIGHT, reset);

    let [last, partial, dwells] = beats.get("out_data").split([1, 1, beat.width()]);
    let lane = |n: u32| dwells.bits(n * count_bits..(n + 1) * count_bits).resize(design.dwell_bits());
    m.output("m_axi_wdata", cat((0..lanes).rev().map(lane)));
    m.output("m_axi_wstrb", m.input("last_strobe", design.bus_bytes()) | !partial.repeat(design.bus_bytes()));
    m.output("m_axi_wlast", last);
    m.output("m_axi_wvalid", beats.get("out_valid"));
    let ready = m.input("m_axi_wready", 1);
    beats.set("out_ready", ready);
    in_flight.count(moves, beats.get("out_valid") & ready);
}

/// A pulse for each response.
fn response_channel(m: &Builder) -> Sig<'_> {
    m.input("m_axi_bid", 1);
    let (response, valid) = (m.input("m_axi_bresp", 2), m.input("m_axi_bvalid", 1));
    m.output("m_axi_bready", m.bit(true));
    m.output("bad_response", valid & response.msb());
    valid
}

/// Some interconnects and bus models insist on all five channels.
fn tie_off_reads(design: &Design, m: &Builder) {
    m.output("m_axi_araddr", m.zeros(design.addr_bits()));
    m.output("m_axi_arlen", m.zeros(8));
    attributes(design, m, "ar");
    m.output("m_axi_arvalid", m.bit(false));
    let inputs =
        [("arready", 1), ("rid", 1), ("rdata", design.bus_bits()), ("rresp", 2), ("rlast", 1), ("rvalid", 1)];
    for (name, width) in inputs {
        m.input(&format!("m_axi_{name}"), width);
    }
    m.output("m_axi_rready", m.bit(false));
}
