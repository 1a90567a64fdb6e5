//! The RAM from which a wide format's numbers are read back.
//!
//! A multiplexer would need a wire from each of their thousands of flip-flops. That draws them all to one place, away
//! from the sums that use them, and the ECP5 then runs out of wires.

use crate::cells::delay::read_registers;
use crate::cells::lite::LiteSlave;
use crate::netlist::{Ram, Sig, bits_for, cat};

/// A word of a register that has a copy in the RAM.
pub(super) struct CopiedWord<'m> {
    pub address: Sig<'m>,
    pub name: String,
    /// The bits that it has. The others read as zero.
    pub bits: u32,
    /// A pulse when it is written.
    pub is_written: Sig<'m>,
}

/// The word that is being read, or zero if it is not one of `words`.
pub(super) fn word_read<'m>(bus: &LiteSlave<'m>, words: &[CopiedWord<'m>]) -> Sig<'m> {
    let (m, ram) = (bus.data.builder(), Ram::read_back());
    m.section("Reset can't clear a RAM, so each word of the wide numbers has a flag that its copy is valid");
    let flags: Vec<_> =
        words.iter().map(|word| m.flag(&format!("{}_valid", word.name)).set_on(word.is_written).q).collect();
    let flagged = || words.iter().zip(flags.iter().copied());

    m.section("The copy of the wide numbers, in a RAM for each byte lane");
    m.note("A word's first write since reset also clears the bytes that it leaves out.");
    let firsts = flagged().map(|(word, is_valid)| bus.write_address.eq(word.address) & !is_valid);
    let is_first = m.flop("is_first_write", firsts.reduce(|any, one| any | one).expect("there are words"));
    let index_end = 2 + bits_for(ram.depth - 1);
    let is_copied = (bus.writing & !bus.write_address.above(index_end).any()).named("copy_written");
    let [write_index, read_index] = [bus.write_address, bus.read_address].map(|at| at.bits(2..index_end));
    let lanes = [0, 1, 2, 3].map(|lane| {
        let (name, strobe) = (format!("copy_lane{lane}"), bus.strobe.bit(lane));
        let byte = bus.data.bits(8 * lane..8 * (lane + 1)).gated(strobe);
        let bytes = m.ram(&name, ram, is_copied & (strobe | is_first), write_index, byte);
        read_registers(&name, bytes.read(read_index))
    });

    m.section("The bits of the copy that count");
    let masks =
        flagged().map(|(word, is_valid)| (word.address, word.name.clone(), is_valid.repeat(word.bits)));
    let mask = m.flop("copy_mask", bus.selected(masks));
    (cat(lanes.into_iter().rev()) & mask).named("copy_read")
}
