//! The AXI4-Lite handshakes, turned into one-clock reads and writes of registers.

use super::axi::Axi;
use crate::netlist::{Endpoint, Reg, Sig, cat};

/// The slave's side of an AXI4-Lite port. Every output is a register. An address comes as a
/// `localparam` of the port's width.
pub(crate) struct LiteSlave<'m> {
    /// A pulse when any word is written.
    pub writing: Sig<'m>,
    pub write_address: Sig<'m>,
    pub data: Sig<'m>,
    /// A bit for each byte of `data` that counts.
    pub strobe: Sig<'m>,
    /// A pulse when any word is read.
    pub reading: Sig<'m>,
    pub read_address: Sig<'m>,
    read_data: Endpoint<'m>,
}

impl<'m> LiteSlave<'m> {
    /// With `reads_ram`, reads take a clock more, for a RAM's latency, and wait for a clock with no write.
    pub fn new(port: Axi<'m>, reads_ram: bool) -> Self {
        let m = port.aw.builder();
        m.section("AXI4-Lite writes: address and data are taken in either order");
        let has_address = accept(&port.aw, "has_address");
        let write_address = word_address(&port.aw, has_address, "write");
        let has_data = accept(&port.w, "has_data");
        let data = m.reg("wdata", 32).on(!has_data.q, port.w.get("data"));
        let strobe = m.reg("wstrb", 4).on(!has_data.q, port.w.get("strb"));
        let writing = serve(&port.b, has_address.q & has_data.q, "writing", "responding");
        has_address.clear_on(writing);
        has_data.clear_on(writing);

        m.section("AXI4-Lite reads");
        let has_read = accept(&port.ar, "has_read");
        let read_address = word_address(&port.ar, has_read, "read");
        let can_answer = if reads_ram {
            m.note("A RAM's word is undefined if it is fetched while it is written, so it is then fetched again.");
            has_read.q & m.flop("was_fetched", has_read.q & !writing)
        } else {
            has_read.q
        };
        let reading = serve(&port.r, can_answer, "reading", "answering");
        has_read.clear_on(reading);
        Self {
            writing,
            write_address,
            data: data.q,
            strobe: strobe.q,
            reading,
            read_address,
            read_data: port.r,
        }
    }

    /// The same port, on which a write that leaves out any byte does nothing.
    pub fn whole_words_only(self) -> Self {
        Self { writing: (self.writing & self.strobe.all()).named("writing_whole"), ..self }
    }

    /// A pulse when the word at `address` is written, with `data` and `strobe`.
    pub fn writes(&self, address: Sig<'m>, name: &str) -> Sig<'m> {
        let is_addressed =
            address.builder().flop(&format!("{name}_addressed"), self.write_address.eq(address));
        (self.writing & is_addressed).named(&format!("{name}_written"))
    }

    /// A pulse when any word from `address` up is written.
    pub fn writes_from(&self, address: Sig<'m>) -> Sig<'m> {
        self.writing & !self.write_address.lt(address)
    }

    /// A pulse when the word at `address` is read.
    pub fn reads(&self, address: Sig<'m>) -> Sig<'m> {
        self.reading & self.read_address.eq(address)
    }

    /// The value at the address that is read, of words that are each an address, a name and a value. Other addresses
    /// give zero.
    pub fn selected(&self, words: impl IntoIterator<Item = (Sig<'m>, String, Sig<'m>)>) -> Sig<'m> {
        let m = self.reading.builder();
        let gated = words.into_iter().map(|(address, name, value)| {
            let is_selected = m.flop(&format!("{name}_selected"), self.read_address.eq(address));
            value.resize(32).gated(is_selected)
        });
        gated.reduce(|all, word| all | word).expect("there are registers")
    }

    /// Answers reads from these words. `from_ram` is ORed in, so it must be zero when one of them is read.
    pub fn answer(&self, words: Vec<(Sig<'m>, String, Sig<'m>)>, from_ram: Option<Sig<'m>>) {
        let m = self.reading.builder();
        m.section("The word that is read. Other addresses read as 0");
        let word = from_ram.into_iter().fold(self.selected(words), |all, word| all | word);
        self.read_data.set("data", m.reg("rdata", 32).on(self.reading, word).q);
    }
}

/// A flag that rises when the channel's payload is taken, which it is whenever the flag is low.
fn accept<'m>(channel: &Endpoint<'m>, name: &str) -> Reg<'m> {
    let (m, valid) = (channel.builder(), channel.get("valid"));
    let has_payload = m.flag(name);
    channel.set("ready", !has_payload.q);
    let message = format!("the master changed {} before it was taken", channel.name_of("*"));
    m.never_changes_after(valid & has_payload.q, channel.incoming(), &message);
    has_payload.on(!has_payload.q, valid)
}

/// The address that an address channel gave, rounded down to a word.
fn word_address<'m>(channel: &Endpoint<'m>, is_held: Reg<'m>, name: &str) -> Sig<'m> {
    let (m, address) = (channel.builder(), channel.get("addr"));
    m.ignore(
        "The strobes choose the bytes within a word, and any master may have access.",
        [address.low(2), channel.get("prot")],
    );
    let word = m.reg(&format!("{name}_word"), address.width() - 2).on(!is_held.q, address.above(2));
    cat([word.q, m.zeros(2)]).named(&format!("{name}_address"))
}

/// A pulse for each request once the last response has been taken, and then its own response.
fn serve<'m>(responses: &Endpoint<'m>, has_request: Sig<'m>, pulse: &str, flag: &str) -> Sig<'m> {
    let m = responses.builder();
    let (is_responding, serves) = (m.flag(flag), m.flag(pulse));
    serves.otherwise(has_request & !is_responding.q & !serves.q);
    is_responding.set_on(serves.q).clear_on(responses.get("ready"));
    responses.set("resp", m.code("RESPONSE_OKAY", 2, 0u8)).set("valid", is_responding.q);
    serves.q
}
