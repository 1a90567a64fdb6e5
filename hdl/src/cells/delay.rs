//! A long delay in a RAM, instead of a register per bit and clock.

use super::level::cycle;
use crate::netlist::{Ram, Sig, Token};

/// The token as it was `ram.depth` + 1 clocks ago, and whether that was since reset. The RAM itself
/// needs no reset, since its output is not trusted until it has been written through.
pub(crate) fn in_ram<'m>(name: &str, ram: Ram, token: &Token<'m>) -> (Token<'m>, Sig<'m>) {
    let word = token.packed();
    let (m, last) = (word.builder(), ram.depth - 1);
    let read_at = cycle(&format!("{name}_read_at"), ram.depth, m.bit(true));
    let write_at = m.reg(&format!("{name}_write_at"), read_at.width());
    write_at.on(m.reset(), read_at.like(last)).otherwise(read_at);
    let front = m.hold(&format!("{name}_front"), behind(name, ram, word, [write_at.q, read_at]));

    let primed = m.flag(&format!("{name}_primed")).set_on(read_at.is(last));
    let trusted = m.flag(&format!("{name}_trusted")).otherwise(primed.q);
    (Token::unpack(token.record, front, name), trusted.q)
}

/// The word as it was `ram.depth` clocks ago. `read_at` must count round the addresses, with `write_at` a clock behind.
pub(crate) fn behind<'m>(name: &str, ram: Ram, word: Sig<'m>, [write_at, read_at]: [Sig<'m>; 2]) -> Sig<'m> {
    let m = word.builder();
    let words = m.ram(name, ram, m.bit(true), write_at, word);
    m.hold(&format!("{name}_fetched"), words.read(read_at))
}
