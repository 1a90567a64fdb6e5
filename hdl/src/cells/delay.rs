//! Delays in and behind a RAM: a long one there takes no register per bit and clock.

use super::level::modulo_counter;
use crate::netlist::{Ram, Sig, Token};

/// The token as it was `ram.depth` + 1 clocks ago, and whether that was since reset. The RAM itself
/// needs no reset, since its output is not valid until it has been written through.
pub(crate) fn in_ram<'m>(name: &str, ram: Ram, token: &Token<'m>) -> (Token<'m>, Sig<'m>) {
    let word = token.packed();
    let (m, last) = (word.builder(), ram.depth - 1);
    let read_addr = modulo_counter(&format!("{name}_read_addr"), ram.depth, m.bit(true));
    let write_addr = m.reg(&format!("{name}_write_addr"), read_addr.width());
    write_addr.on(m.reset(), read_addr.like(last)).otherwise(read_addr);
    let front = m.flop(&format!("{name}_front"), behind(name, ram, word, [write_addr.q, read_addr]));

    let primed = m.flag(&format!("{name}_primed")).set_on(read_addr.is(last));
    let is_valid = m.flag(&format!("{name}_is_valid")).otherwise(primed.q);
    (Token::unpack(token.record, front, name), is_valid.q)
}

/// The word as it was `ram.depth` clocks ago. `read_addr` must count round the addresses, with
/// `write_addr` a clock behind.
pub(crate) fn behind<'m>(
    name: &str,
    ram: Ram,
    word: Sig<'m>,
    [write_addr, read_addr]: [Sig<'m>; 2],
) -> Sig<'m> {
    let m = word.builder();
    let words = m.ram(name, ram, m.bit(true), write_addr, word);
    m.flop(&format!("{name}_fetched"), words.read(read_addr))
}

/// The value two clocks later. With no logic between them, both registers can be a block RAM's own.
pub(crate) fn read_registers<'m>(name: &str, value: Sig<'m>) -> Sig<'m> {
    let m = value.builder();
    m.flop(&format!("{name}_front"), m.flop(&format!("{name}_fetched"), value))
}
