//! The shadow RAM, from which a wide format's numbers are read back.
//!
//! A multiplexer would need a wire from each of their thousands of flip-flops. That draws them all to one place, away
//! from the sums that use them, and the ECP5 then runs out of wires.

use crate::cells::delay::read_registers;
use crate::cells::lite::LiteSlave;
use crate::netlist::{Ram, Sig, bits_for, cat};

/// A word of a register that is also written to the shadow RAM.
pub(super) struct ShadowedWord<'m> {
    pub address: Sig<'m>,
    pub name: String,
    /// The bits that it has. The others read as zero.
    pub bits: u32,
    /// A pulse when it is written.
    pub is_written: Sig<'m>,
}

/// The word that is being read, or zero if it is not one of `words`. Each byte lane has a RAM of this shape.
pub(super) fn read_data<'m>(bus: &LiteSlave<'m>, ram: Ram, words: &[ShadowedWord<'m>]) -> Sig<'m> {
    let m = bus.data.builder();
    m.section("The wide numbers read back from a shadow RAM. Reset clears each word's valid flag instead");
    let flags: Vec<_> =
        words.iter().map(|word| m.flag(&format!("{}_valid", word.name)).set_on(word.is_written).q).collect();
    let flagged = || words.iter().zip(flags.iter().copied());

    m.section("The shadow RAM, in four byte lanes");
    m.note("A word's first write since reset also clears the bytes that it leaves out.");
    let firsts = flagged().map(|(word, is_valid)| bus.write_address.eq(word.address) & !is_valid);
    let is_first = m.flop("is_first_write", firsts.reduce(|any, one| any | one).expect("there are words"));
    let index_end = 2 + bits_for(ram.depth - 1);
    let is_written = (bus.writing & !bus.write_address.above(index_end).any()).named("shadow_written");
    let [write_index, read_index] = [bus.write_address, bus.read_address].map(|at| at.bits(2..index_end));
    let lanes = [0, 1, 2, 3].map(|lane| {
        let (name, strobe) = (format!("shadow_lane{lane}"), bus.strobe.bit(lane));
        let byte = bus.data.bits(8 * lane..8 * (lane + 1)).gated(strobe);
        let bytes = m.ram(&name, ram, is_written & (strobe | is_first), write_index, byte);
        read_registers(&name, bytes.read(read_index))
    });

    m.section("The shadow RAM's read mask. Invalid words, and bits past a register's width, read as 0");
    let masks =
        flagged().map(|(word, is_valid)| (word.address, word.name.clone(), is_valid.repeat(word.bits)));
    let mask = m.flop("shadow_mask", bus.selected(masks));
    (cat(lanes.into_iter().rev()) & mask).named("shadow_data")
}
