//! Pipes: the valid/ready FIFOs between stages.
//!
//! A token moves on a clock when valid and ready are both high. A pipe's output holds until then. Of its
//! input it asks less: valid may fall again, and may wait for ready.

use std::rc::Rc;

use super::level::{Level, cycle};
use crate::netlist::{Builder, Bundle, End, Module, Ram, Record, Sig, Token, Words};
use crate::spec::timing::PipeTiming;

/// A pipe of records in a parent module, which resets it.
pub(crate) struct Pipe<'m> {
    name: String,
    input: End<'m>,
    output: End<'m>,
    /// The oldest token, while [`Pipe::has_any`] holds.
    pub front: Token<'m>,
}

impl<'m> Pipe<'m> {
    pub fn new(m: &'m Builder, name: &str, record: Record, depth: u32) -> Self {
        let pipe = m.instance(name, &module(record.bits(), depth)).with_reset();
        let (input, output) = (pipe.end("in_"), pipe.end("out_"));
        Self { name: name.into(), front: Token::unpack(record, output.get("data"), name), input, output }
    }

    pub fn has_room(&self) -> Sig<'m> {
        self.input.get("ready")
    }

    pub fn has_any(&self) -> Sig<'m> {
        self.output.get("valid")
    }

    pub fn offer(&self, valid: Sig<'m>, token: &Token<'m>) {
        assert!(token.record == self.front.record, "`{}` carries another record", self.name);
        self.input.set("valid", valid).set("data", token.packed());
    }

    /// The same from a sender that counts credits, and so never finds the pipe full.
    pub fn push_on_credit(&self, valid: Sig<'m>, token: &Token<'m>) {
        let m = valid.builder();
        self.offer(valid, token);
        m.ignore("A token is sent only with a credit, so there is always room.", [self.has_room()]);
        m.never(valid & !self.has_room(), &format!("a token was pushed while {} was full", self.name));
    }

    /// Drops the front token on each clock when `ready` holds.
    pub fn take(&self, ready: Sig<'m>) {
        self.output.set("ready", ready);
    }

    /// Fills the pipe from a stream.
    pub fn fill_from(&self, sender: &End<'m>) -> &Self {
        self.offer(sender.get("valid"), &sender.token(self.front.record));
        sender.set("ready", self.has_room());
        self
    }

    /// Empties the pipe into a stream.
    pub fn drain_into(&self, receiver: &End<'m>) {
        receiver.offer(self.has_any(), &self.front);
        self.take(receiver.get("ready"));
    }
}

pub(super) fn module(width: u32, depth: u32) -> Rc<Module> {
    let m = Builder::new(&format!("pipe_w{width}_d{depth}"));
    let input = m.receives("in_", &Bundle::fickle_stream(Record::opaque(width)), "Tokens in");
    let output = m.sends("out_", &Bundle::stream(Record::opaque(width)), "Tokens out, in the same order");
    let build = match Ram::pipe(width, depth) {
        None => one_register(&input, &output),
        Some(ram) if ram.is_registered => deep_queue(&input, &output, ram),
        Some(ram) => shallow_queue(&input, &output, ram),
    };
    m.finish(&format!(
        "A FIFO of {depth} x {width} bits that passes a token on every clock. A token moves when \
         valid and ready are both high; out_valid and out_data hold until then. {build}\n\
         Latency in clocks: {}.",
        PipeTiming::of(depth).latency
    ))
}

/// Each kind of pipe gives a sentence that says how it is built.
fn one_register(input: &End<'_>, output: &End<'_>) -> &'static str {
    let is_ready = output_register(input.get("valid"), input.get("data"), output, "held");
    input.set("ready", is_ready);
    "It is one register, and in_ready follows out_ready within the clock."
}

fn shallow_queue(input: &End<'_>, output: &End<'_>, ram: Ram) -> &'static str {
    let m = input.builder();
    let (memory, fill, push) = writing(input, ram);

    m.section("Reading");
    let pop = (fill.has_any() & output.get("ready")).named("pop");
    output.set("valid", fill.has_any()).set("data", memory.read(cycle("read_at", ram.depth, pop)));

    m.section("Counting the tokens");
    fill.count_gated(push, pop);
    "The memory is read within the clock, as LUT RAM can be."
}

fn deep_queue(input: &End<'_>, output: &End<'_>, ram: Ram) -> &'static str {
    let m = input.builder();
    let (memory, fill, push) = writing(input, ram);

    m.section("The output register");
    let fetched_valid = m.flag("fetched_valid");
    let fetched = m.reg("fetched", ram.width);
    let front_is_ready = output_register(fetched_valid.q, fetched.q, output, "front");

    m.section("Reading ahead");
    let stored = Level::new(m, "stored", ram.depth, "Those still in the memory.");
    let may_fetch = (!fetched_valid.q | front_is_ready).named("may_fetch");
    let fetch = (stored.has_any() & may_fetch).named("fetch");
    fetched_valid.on(may_fetch, stored.has_any());
    fetched.on(fetch, memory.read(cycle("read_at", ram.depth, fetch)));

    m.section("Counting the tokens");
    stored.count_gated(push, fetch);
    fill.count_gated(push, output.moves().named("pop"));
    "The memory is read through two registers, as block RAM should be."
}

/// A queue's memory, the count of its tokens, and the pulse with which one comes in.
fn writing<'m>(input: &End<'m>, ram: Ram) -> (Words, Level<'m>, Sig<'m>) {
    let m = input.builder();
    m.section("Writing");
    let fill = Level::new(m, "fill", ram.depth, "The tokens in the pipe.");
    input.set("ready", fill.has_room());
    let push = (input.get("valid") & fill.has_room()).named("push");
    let memory = m.ram("memory", ram, push, cycle("write_at", ram.depth, push), input.get("data"));
    (memory, fill, push)
}

/// Drives `output` from a register that loads whenever it is empty or being emptied. Gives that condition.
fn output_register<'m>(valid: Sig<'m>, data: Sig<'m>, output: &End<'m>, name: &str) -> Sig<'m> {
    let m = valid.builder();
    let is_full = m.flag(&format!("{name}_valid"));
    let load = (!is_full.q | output.get("ready")).named(&format!("{name}_load"));
    is_full.on(load, valid);
    output.set("valid", is_full.q).set("data", m.reg(name, data.width()).on(load, data).q);
    load
}
