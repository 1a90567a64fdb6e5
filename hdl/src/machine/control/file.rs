//! The register map's storage and decoding, behind the AXI4-Lite port.

use super::shadow::{self, ShadowedWord};
use crate::cells::axi::Axi;
use crate::cells::lite::LiteSlave;
use crate::netlist::{Ram, Sig, cat};
use crate::spec::design::Design;
use crate::spec::registers::{self, ADDRESS_BITS, Field, Register};

pub(super) struct RegisterFile<'m> {
    pub design: &'m Design,
    pub bus: LiteSlave<'m>,
    /// What can be read: each word's address, name and value.
    shown: Vec<(Sig<'m>, String, Sig<'m>)>,
    /// What is read from the shadow RAM instead.
    shadowed: Vec<ShadowedWord<'m>>,
}

impl<'m> RegisterFile<'m> {
    pub fn new(design: &'m Design, port: Axi<'m>) -> Self {
        let bus = LiteSlave::new(port, Ram::shadow(design).is_some());
        let file = Self { design, bus, shown: Vec::new(), shadowed: Vec::new() };
        // Declared here, so that the Verilog lists them in the map's order.
        for register in registers::ALL {
            (0..register.words(design)).for_each(|word| _ = file.address(register, word));
        }
        file
    }

    /// The `localparam` for the address of a register's word.
    pub fn address(&self, register: &Register, word: u32) -> Sig<'m> {
        let name = format!("ADDR_{}", self.name_of(register, word).to_uppercase());
        self.bus.data.builder().code(&name, ADDRESS_BITS, register.address + 4 * word)
    }

    /// A pulse when the register's low byte is written.
    pub fn command(&self, register: &Register) -> Sig<'m> {
        self.bus.writes(self.address(register, 0), &self.name_of(register, 0)) & self.bus.strobe.bit(0)
    }

    /// A one-bit field of the word that is being written.
    pub fn written(&self, field: &Field) -> Sig<'m> {
        let m = self.bus.data.builder();
        self.bus.data.index(m.parameter(&format!("BIT_{}", field.name), 5, field.bit))
    }

    /// A register that holds what is written to it.
    pub fn store(&mut self, register: &Register) -> Sig<'m> {
        let (m, bits, name) =
            (self.bus.data.builder(), register.bits(self.design), register.name.to_lowercase());
        let mut bytes = Vec::new();
        for word in 0..register.words(self.design) {
            let (address, word_name) = (self.address(register, word), self.name_of(register, word));
            let (is_written, bits) = (self.bus.writes(address, &word_name), (bits - 32 * word).min(32));
            for lane in 0..bits.div_ceil(8) {
                let data = self.bus.data.above(8 * lane).low((bits - 8 * lane).min(8));
                let byte = m.reg(&format!("{name}_byte{}", bytes.len()), data.width()).clear_on(m.reset());
                bytes.push(byte.on(self.bus.strobe.bit(lane) & is_written, data).q);
            }
            if register.is_wide() {
                self.shadowed.push(ShadowedWord { address, name: word_name, bits, is_written });
            }
        }
        let value = cat(bytes.into_iter().rev()).named(&format!("{name}_value"));
        if !register.is_wide() {
            self.show(register, value);
        }
        value
    }

    /// Makes `value` what the register reads as.
    pub fn show(&mut self, register: &Register, value: Sig<'m>) {
        for word in 0..register.words(self.design) {
            let bits = value.bits(32 * word..value.width().min(32 * (word + 1)));
            self.shown.push((self.address(register, word), self.name_of(register, word), bits));
        }
    }

    /// The same for a register of one-bit fields.
    pub fn show_fields(&mut self, register: &Register, fields: &[(Field, Sig<'m>)]) {
        let name = format!("{}_value", register.name.to_lowercase());
        self.show(register, self.word_of(register, fields).named(&name));
    }

    /// One-bit fields in their places in a register, with zeros between them.
    pub fn word_of(&self, register: &Register, fields: &[(Field, Sig<'m>)]) -> Sig<'m> {
        let zero = self.bus.data.builder().bit(false);
        let at = |bit: u32| fields.iter().find(|(field, _)| field.bit == bit).map_or(zero, |&(_, sig)| sig);
        cat((0..register.bits(self.design)).rev().map(at))
    }

    /// Ends the file, with the multiplexer that answers reads.
    pub fn answer_reads(self) {
        let from_ram = Ram::shadow(self.design).map(|ram| shadow::read_data(&self.bus, ram, &self.shadowed));
        self.bus.answer(self.shown, from_ram);
    }

    fn name_of(&self, register: &Register, word: u32) -> String {
        let name = register.name.to_lowercase();
        if register.words(self.design) == 1 { name } else { format!("{name}_word{word}") }
    }
}
