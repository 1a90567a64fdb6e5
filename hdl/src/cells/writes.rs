//! A fixed list of AXI4-Lite writes, made one after another.

use super::axi::Axi;
use crate::netlist::Sig;

/// The master's side of the write channels. Each write waits for the response to the one before it.
pub(crate) struct WriteList<'a, 'm> {
    port: &'a Axi<'m>,
    starts: Sig<'m>,
    turn: Sig<'m>,
    /// A pulse when the last write is answered.
    pub ends: Sig<'m>,
}

impl<'a, 'm> WriteList<'a, 'm> {
    /// Walks through `count` writes after each pulse of `starts`, which must not come during a walk.
    pub fn new(port: &'a Axi<'m>, starts: Sig<'m>, count: u32) -> Self {
        let (m, is_answered) = (starts.builder(), port.b.get("valid"));
        m.section("Walking through the writes");
        let turn = m.reg("turn", count).means("One-hot: the write in hand.");
        turn.on(starts, turn.like(1u8)).on(is_answered, turn.shifted_up(1));
        Self { port, starts, turn: turn.q, ends: (is_answered & turn.msb()).named("ends") }
    }

    /// Drives the channels. `writes` has each one's address and word.
    pub fn drive(&self, writes: Vec<(Sig<'m>, Sig<'m>)>) {
        let Self { port, starts, turn, .. } = *self;
        let m = turn.builder();
        let offers = m.flag("offers").otherwise(starts | (port.b.get("valid") & !turn.msb())).q;

        m.section("The write in hand");
        let (addresses, words) = writes.into_iter().unzip();
        port.aw.set("addr", self.chosen("address", addresses)).set("prot", m.zeros(3));
        port.w.set("data", self.chosen("word", words)).set("strb", m.code("ALL_BYTES", 4, 0xfu8));
        for (name, channel) in [("awvalid", &port.aw), ("wvalid", &port.w)] {
            channel.set("valid", m.flag(name).set_on(offers).clear_on(channel.get("ready")).q);
        }
        port.b.set("ready", m.bit(true)).tie_off(&["resp"], "The core always answers OKAY.");
    }

    /// A register with the value whose turn it is.
    fn chosen(&self, name: &str, values: Vec<Sig<'m>>) -> Sig<'m> {
        let gated = values.into_iter().zip(0..).map(|(value, n)| value.gated(self.turn.bit(n)));
        self.turn.builder().flop(name, gated.reduce(|all, one| all | one).expect("there is a write"))
    }
}
