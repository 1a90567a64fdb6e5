//! A FIFO with valid and ready on both sides.
//!
//! A token moves on a clock when valid and ready are both high. A FIFO's output holds until then. Its input
//! is more lenient: valid may fall again, and may wait for ready.

use std::rc::Rc;

use super::level::{Level, modulo_counter};
use crate::netlist::{Builder, Bundle, Endpoint, Module, Ram, Record, Sig, Token, Words};
use crate::spec::timing::FifoTiming;

/// A FIFO of records in a parent module, which resets it.
pub(crate) struct Fifo<'m> {
    name: String,
    input: Endpoint<'m>,
    output: Endpoint<'m>,
    /// The oldest token, while [`Fifo::not_empty`] holds.
    pub head: Token<'m>,
}

impl<'m> Fifo<'m> {
    pub fn new(m: &'m Builder, name: &str, record: Record, depth: u32) -> Self {
        let fifo = m.instance(name, &module(record.bits(), depth)).with_reset();
        let (input, output) = (fifo.endpoint("in_"), fifo.endpoint("out_"));
        Self { name: name.into(), head: Token::unpack(record, output.get("data"), name), input, output }
    }

    pub fn not_full(&self) -> Sig<'m> {
        self.input.get("ready")
    }

    pub fn not_empty(&self) -> Sig<'m> {
        self.output.get("valid")
    }

    pub fn push(&self, valid: Sig<'m>, token: &Token<'m>) {
        assert!(token.record == self.head.record, "`{}` carries another record", self.name);
        self.input.set("valid", valid).set("data", token.packed());
    }

    /// The same from a sender that counts credits, and so never finds the FIFO full.
    pub fn push_on_credit(&self, valid: Sig<'m>, token: &Token<'m>) {
        let m = valid.builder();
        self.push(valid, token);
        m.ignore("A token is sent only with a credit, so there is always room.", [self.not_full()]);
        m.never(valid & !self.not_full(), &format!("a token was pushed while {} was full", self.name));
    }

    /// Pops the head on each clock when `ready` holds.
    pub fn pop(&self, ready: Sig<'m>) {
        self.output.set("ready", ready);
    }

    /// Fills the FIFO from a stream.
    pub fn fill_from(&self, sender: &Endpoint<'m>) -> &Self {
        self.push(sender.get("valid"), &sender.token(self.head.record));
        sender.set("ready", self.not_full());
        self
    }

    /// Empties the FIFO into a stream.
    pub fn drain_into(&self, receiver: &Endpoint<'m>) {
        receiver.offer(self.not_empty(), &self.head);
        self.pop(receiver.get("ready"));
    }
}

pub(super) fn module(width: u32, depth: u32) -> Rc<Module> {
    let m = Builder::new(&format!("fifo_w{width}_d{depth}"));
    let input = m.receives("in_", &Bundle::withdrawable_stream(Record::opaque(width)), "Tokens in");
    let output = m.sends("out_", &Bundle::stream(Record::opaque(width)), "Tokens out, in the same order");
    let build = match Ram::fifo(width, depth) {
        None => one_register(&input, &output),
        Some(ram) if ram.is_registered => in_block_ram(&input, &output, ram),
        Some(ram) => in_lut_ram(&input, &output, ram),
    };
    m.finish(&format!(
        "A FIFO of {depth} x {width} bits that passes a token on every clock. A token moves when \
         valid and ready are both high; out_valid and out_data hold until then. {build}\n\
         Latency in clocks: {}.",
        FifoTiming::of(depth).latency
    ))
}

/// Each kind of FIFO gives a sentence that says how it is built.
fn one_register(input: &Endpoint<'_>, output: &Endpoint<'_>) -> &'static str {
    let is_ready = output_register(input.get("valid"), input.get("data"), output, "held");
    input.set("ready", is_ready);
    "It is one register, and in_ready follows out_ready within the clock."
}

fn in_lut_ram(input: &Endpoint<'_>, output: &Endpoint<'_>, ram: Ram) -> &'static str {
    let m = input.builder();
    let (memory, fill, push) = writing(input, ram);

    m.section("Reading");
    let pop = (fill.not_empty() & output.get("ready")).named("pop");
    output
        .set("valid", fill.not_empty())
        .set("data", memory.read(modulo_counter("read_addr", ram.depth, pop)));

    m.section("Counting the tokens");
    fill.count_gated(push, pop);
    "The memory is read within the clock, as LUT RAM can be."
}

fn in_block_ram(input: &Endpoint<'_>, output: &Endpoint<'_>, ram: Ram) -> &'static str {
    let m = input.builder();
    let (memory, fill, push) = writing(input, ram);

    m.section("The output register");
    let fetched_valid = m.flag("fetched_valid");
    let fetched = m.reg("fetched", ram.width);
    let front_is_ready = output_register(fetched_valid.q, fetched.q, output, "front");

    m.section("Reading ahead");
    let stored = Level::new(m, "stored", ram.depth, "Those still in the memory.");
    let may_fetch = (!fetched_valid.q | front_is_ready).named("may_fetch");
    let fetch = (stored.not_empty() & may_fetch).named("fetch");
    fetched_valid.on(may_fetch, stored.not_empty());
    fetched.on(fetch, memory.read(modulo_counter("read_addr", ram.depth, fetch)));

    m.section("Counting the tokens");
    stored.count_gated(push, fetch);
    fill.count_gated(push, output.fires().named("pop"));
    "The memory is read through two registers, as block RAM should be."
}

/// The FIFO's memory, its fill level, and the pulse that pushes a token.
fn writing<'m>(input: &Endpoint<'m>, ram: Ram) -> (Words, Level<'m>, Sig<'m>) {
    let m = input.builder();
    m.section("Writing");
    let fill = Level::new(m, "fill", ram.depth, "The tokens in the FIFO.");
    input.set("ready", fill.not_full());
    let push = (input.get("valid") & fill.not_full()).named("push");
    let memory = m.ram("memory", ram, push, modulo_counter("write_addr", ram.depth, push), input.get("data"));
    (memory, fill, push)
}

/// Drives `output` from a register that loads whenever it is empty or being emptied. Returns that condition.
fn output_register<'m>(valid: Sig<'m>, data: Sig<'m>, output: &Endpoint<'m>, name: &str) -> Sig<'m> {
    let m = valid.builder();
    let is_full = m.flag(&format!("{name}_valid"));
    let load = (!is_full.q | output.get("ready")).named(&format!("{name}_load"));
    is_full.on(load, valid);
    output.set("valid", is_full.q).set("data", m.reg(name, data.width()).on(load, data).q);
    load
}
