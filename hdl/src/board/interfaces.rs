//! The bundles between the shell's blocks.

use crate::netlist::Bundle;
use crate::spec::link::TILE_BYTES;
use crate::spec::records::Record;

/// The width of the number of a 32-bit word in the tile buffer.
pub(super) const WORD_ADDRESS_BITS: u32 = (TILE_BYTES / 4).ilog2();

pub(super) const REQUEST: Record = Record::EMPTY
    .with("operation", 8, "What to do.")
    .with("tag", 8, "The host's mark, which the reply repeats.")
    .with("address", 16, "A register's offset, or a word's number in the tile buffer.")
    .with("data", 32, "The word to write, or the words to fetch, less one.");

pub(super) fn requests() -> Bundle {
    Bundle::pulses(REQUEST)
}

pub(super) fn reply_words() -> Bundle {
    Bundle::stream(Record::EMPTY.with("data", 32, "A word of a reply.").with(
        "last",
        1,
        "It is the reply's last.",
    ))
}

/// From the bridge to the tile buffer.
pub(super) fn tile_access() -> Bundle {
    Bundle::default()
        .forward("clear", 1, "A pulse that fills the buffer with ones.")
        .backward("cleared", 1, "A pulse when that is done.")
        .forward("address", WORD_ADDRESS_BITS, "The number of a word to read.")
        .backward("word", 32, "That word, 3 clocks later.")
}
