//! The bundles between the shell's blocks.

use crate::netlist::{Bundle, Record};
use crate::spec::link::TILE_BYTES;
use crate::spec::link::code::MANY_MORE;

/// The width of the number of a 32-bit word in the tile buffer.
pub(super) const WORD_ADDRESS_BITS: u32 = (TILE_BYTES / 4).ilog2();

pub(super) const REQUEST: Record = Record::EMPTY
    .with("operation", 8, "What to do.")
    .with("tag", 8, "The host's mark, which the reply repeats.")
    .with("address", 16, "A register's offset, or a word's number in the tile buffer.")
    .with("data", 32, "The word to write, the words to fetch less one, or the bit times to wait.");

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

/// From the bridge to the fetcher.
pub(super) fn fetches() -> Bundle {
    Bundle::pulses(
        Record::EMPTY
            .with("first", WORD_ADDRESS_BITS, "The number of the first word.")
            .with("more", WORD_ADDRESS_BITS, "The words after it.")
            .with("compress", 1, "Their dwells are to be coded."),
    )
}

/// From the bridge to the tile buffer.
pub(super) fn clearing() -> Bundle {
    Bundle::default().forward("start", 1, "A pulse that fills the buffer with ones.").backward(
        "done",
        1,
        "A pulse when that is done.",
    )
}

/// From the fetcher to the tile buffer.
pub(super) fn tile_reads() -> Bundle {
    Bundle::default().forward("address", WORD_ADDRESS_BITS, "The number of a word to read.").backward(
        "word",
        32,
        "That word, once the address has stood for 3 clocks.",
    )
}

pub(super) fn runs(dwell_bits: u32) -> Bundle {
    Bundle::stream(
        Record::EMPTY
            .with("dwell", dwell_bits, "A dwell.")
            .with("more", MANY_MORE.bits, "How often it comes again.")
            .with("last", 1, "It is the reply's last run."),
    )
}
