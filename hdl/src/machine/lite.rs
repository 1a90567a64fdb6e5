//! The AXI4-Lite handshakes, turned into one-clock reads and writes of registers.

use crate::netlist::{Builder, Sig};
use crate::registers::ADDRESS_BITS;

/// The slave's side of an AXI4-Lite port. Every output is a register.
pub(super) struct Lite<'m> {
    reset: Sig<'m>,
    writing: Sig<'m>,
    write_word: Sig<'m>,
    pub data: Sig<'m>,
    strobe: Sig<'m>,
    /// A pulse when any word is read.
    pub reading: Sig<'m>,
    read_word: Sig<'m>,
}

impl<'m> Lite<'m> {
    pub fn new(m: &'m Builder, reset: Sig<'m>) -> Self {
        let [has_address, has_data, has_read] =
            ["has_address", "has_data", "has_read"].map(|name| m.reg(name, 1));
        // Takes a channel's payload whenever the last one has been dealt with.
        let accept = |channel: &str, has: crate::netlist::Reg<'m>, payload: &[(&str, u32)]| {
            let payload: Vec<_> = payload
                .iter()
                .map(|&(name, width)| (name, m.input(&format!("s_axi_{channel}{name}"), width)))
                .collect();
            has.clear_on(reset).on(!has.q, m.input(&format!("s_axi_{channel}valid"), 1));
            m.output(&format!("s_axi_{channel}ready"), !has.q);
            let held = payload.into_iter().filter(|(name, _)| *name != "prot");
            held.map(|(name, sig)| m.reg(&format!("{channel}{name}"), sig.width()).on(!has.q, sig).q)
                .collect::<Vec<_>>()
        };
        let address = [("addr", ADDRESS_BITS), ("prot", 3)];
        let write_word = accept("aw", has_address, &address)[0].above(2);
        let written = accept("w", has_data, &[("data", 32), ("strb", 4)]);

        let (responding, writing) = (m.reg("responding", 1), m.reg("writing", 1));
        writing.clear_on(reset).otherwise(has_address.q & has_data.q & !responding.q & !writing.q);
        has_address.clear_on(writing.q);
        has_data.clear_on(writing.q);
        m.output("s_axi_bresp", m.zeros(2));
        m.output("s_axi_bvalid", responding.q);
        responding.clear_on(reset).set_on(writing.q).clear_on(m.input("s_axi_bready", 1));

        let read_word = accept("ar", has_read, &address)[0].above(2);
        let (answering, reading) = (m.reg("answering", 1), m.reg("reading", 1));
        reading.clear_on(reset).otherwise(has_read.q & !answering.q & !reading.q);
        has_read.clear_on(reading.q);
        m.output("s_axi_rresp", m.zeros(2));
        m.output("s_axi_rvalid", answering.q);
        answering.clear_on(reset).set_on(reading.q).clear_on(m.input("s_axi_rready", 1));
        Self {
            reset,
            writing: writing.q,
            write_word,
            data: written[0],
            strobe: written[1],
            reading: reading.q,
            read_word,
        }
    }

    /// For each byte of the word at `address`, a pulse when it is written with `data`.
    pub fn writes(&self, address: u32, name: &str) -> Sig<'m> {
        let hit = self.reset.builder().hold(&format!("{name}_written"), self.write_word.is(address / 4));
        self.strobe.gated(self.writing & hit)
    }

    /// A pulse when the word at `address` is read.
    pub fn reads(&self, address: u32) -> Sig<'m> {
        self.reading & self.read_word.is(address / 4)
    }

    /// Answers reads from these words, by address. Other addresses read as zero.
    pub fn answer(&self, words: Vec<(u32, String, Sig<'m>)>) {
        let m = self.reset.builder();
        let gated = words.into_iter().map(|(address, name, value)| {
            value.resize(32).gated(m.hold(&format!("{name}_read"), self.read_word.is(address / 4)))
        });
        let word = gated.reduce(|all, word| all | word).expect("there are registers");
        m.output("s_axi_rdata", m.reg("rdata", 32).on(self.reading, word).q);
    }
}
