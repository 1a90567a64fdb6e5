//! Pipes: the valid/ready FIFOs between stages.
//!
//! The handshake is the same everywhere in the machine. A token moves on a clock when valid and
//! ready are both high. Valid never waits for ready.

use std::rc::Rc;

use super::level::{Level, cycle};
use crate::PipeTiming;
use crate::netlist::{Builder, Instance, Module, Reading, Sig};
use crate::spec::timing::SHALLOW_PIPE;

/// The sending side of a handshake.
#[derive(Clone, Copy)]
pub(super) struct Offer<'m> {
    pub valid: Sig<'m>,
    pub data: Sig<'m>,
}

impl<'m> Offer<'m> {
    /// What a child offers on `out_valid` and `out_data`.
    pub fn of(child: Instance<'m>) -> Self {
        Self { valid: child.get("out_valid"), data: child.get("out_data") }
    }

    pub fn input(m: &'m Builder, width: u32) -> Self {
        Self { valid: m.input("in_valid", 1), data: m.input("in_data", width) }
    }

    pub fn output(self, prefix: &str) {
        let m = self.valid.builder();
        m.output(&format!("{prefix}_valid"), self.valid);
        m.output(&format!("{prefix}_data"), self.data);
    }

    /// Drives a child's `in_valid` and `in_data`.
    pub fn into(self, child: Instance<'m>) -> Instance<'m> {
        child.set("in_valid", self.valid).set("in_data", self.data)
    }

    /// Sends the tokens into a new pipe, whose `out_ready` is left to be set.
    pub fn pipe(self, name: &str, depth: u32, reset: Sig<'m>) -> Instance<'m> {
        let pipe = reset.builder().instance(name, &module(self.data.width(), depth));
        self.into(pipe).set("reset", reset)
    }
}

pub(super) fn module(width: u32, depth: u32) -> Rc<Module> {
    let m = Builder::new(&format!("pipe_w{width}_d{depth}"));
    let reset = m.input("reset", 1);
    let input = Offer::input(&m, width);
    let out_ready = m.input("out_ready", 1);
    let (in_ready, output, build) = if depth == 1 {
        let (in_ready, output) = register(input, out_ready, reset, "held");
        (in_ready, output, "It is one register, and in_ready follows out_ready within the clock.")
    } else {
        queue(input, out_ready, reset, depth)
    };
    m.output("in_ready", in_ready);
    output.output("out");
    m.finish(&format!(
        "A FIFO of {depth} x {width} bits that passes a token on every clock. A token moves when \
         valid and ready are both high; out_valid and out_data hold until then. {build}\n\
         Latency in clocks: {}.",
        PipeTiming::of(depth).latency
    ))
}

/// One stage that loads whenever it is empty or being emptied. Gives its ready and its output.
fn register<'m>(input: Offer<'m>, out_ready: Sig<'m>, reset: Sig<'m>, name: &str) -> (Sig<'m>, Offer<'m>) {
    let m = reset.builder();
    let valid = m.reg(&format!("{name}_valid"), 1);
    let load = (!valid.q | out_ready).named(&format!("{name}_load"));
    valid.clear_on(reset).on(load, input.valid);
    let data = m.reg(name, input.data.width()).on(load, input.data);
    (load, Offer { valid: valid.q, data: data.q })
}

fn queue<'m>(
    input: Offer<'m>,
    out_ready: Sig<'m>,
    reset: Sig<'m>,
    depth: u32,
) -> (Sig<'m>, Offer<'m>, &'static str) {
    let m = reset.builder();
    let fill = Level::new(m, "fill", depth, reset);
    let push = (input.valid & fill.has_room()).named("push");
    let reading = if depth <= SHALLOW_PIPE { Reading::Direct } else { Reading::Registered };
    let memory = m.ram("memory", reading, depth, push, cycle("write_at", depth, reset, push), input.data);

    if reading == Reading::Direct {
        let pop = (fill.has_any() & out_ready).named("pop");
        fill.count(push, pop);
        let data = memory.read(cycle("read_at", depth, reset, pop));
        let build = "The memory is read within the clock, as LUT RAM can be.";
        return (fill.has_room(), Offer { valid: fill.has_any(), data }, build);
    }

    let stored = Level::new(m, "stored", depth, reset);
    let (fetched_valid, fetched) = (m.reg("fetched_valid", 1), m.reg("fetched", input.data.width()));
    let fetched_offer = Offer { valid: fetched_valid.q, data: fetched.q };
    let (front_ready, front) = register(fetched_offer, out_ready, reset, "front");
    let may_fetch = (!fetched_valid.q | front_ready).named("may_fetch");
    let fetch = (stored.has_any() & may_fetch).named("fetch");
    fetched_valid.clear_on(reset).on(may_fetch, stored.has_any());
    fetched.on(fetch, memory.read(cycle("read_at", depth, reset, fetch)));
    stored.count(push, fetch);
    fill.count(push, (front.valid & out_ready).named("pop"));
    (fill.has_room(), front, "The memory is read through two registers, as block RAM should be.")
}
