//! The serial protocol between a board and its host. The circuits and the host both take it from here.
//!
//! A packet is 32-bit words, most significant byte first, and then their CRC-32/MPEG-2. It is
//! framed as in SLIP. A request is a header word {operation, tag, address} and a data word. The
//! reply is that header again and at least one word. A damaged request gets no reply.

/// Ends a packet.
pub const END: u8 = 0xC0;
/// Stands, with the next byte, for an [`END`] or an [`ESCAPE`] in the data.
pub const ESCAPE: u8 = 0xDB;
/// After [`ESCAPE`]: the data byte is [`END`].
pub const ESCAPED_END: u8 = 0xDC;
/// After [`ESCAPE`]: the data byte is [`ESCAPE`].
pub const ESCAPED_ESCAPE: u8 = 0xDD;

/// Writes the data to the register at the address. The reply has the data.
pub const WRITE: u8 = b'W';
/// Reads the register at the address.
pub const READ: u8 = b'R';
/// Reads the tile buffer from the word at the address. The data is the count of words, less one.
pub const FETCH: u8 = b'F';
/// Fills the tile buffer with ones. The reply has its size in bytes, which is 0 if there is none.
pub const CLEAR: u8 = b'C';
/// As [`FETCH`], but the reply has those words' dwells in [`code`], and zeros up to a whole word.
#[doc(hidden)]
pub const PACK: u8 = b'P';
/// Reads CONTROL, at the address, until it shows IDLE or the data's low 16 bits of bit times have passed.
#[doc(hidden)]
pub const AWAIT_IDLE: u8 = b'I';
/// The bit that puts an operation in lower case. From an [`AWAIT_IDLE`] that gives up until the next request in
/// upper case, such a request is dropped. A host can thus send ahead what must wait for a frame's end.
#[doc(hidden)]
pub const AHEAD: u8 = 0x20;
/// As the address of a [`CLEAR`], has the top byte of the reply give the depth of the board's request FIFO. The
/// host refuses a board that gives 0, which lacks [`PACK`], [`AWAIT_IDLE`] and [`AHEAD`] too.
#[doc(hidden)]
pub const WITH_QUEUE_DEPTH: u32 = 1;

/// The size of the tile buffer, which lies at address 0 of the core's memory.
pub const TILE_BYTES: u32 = 32 << 10;
/// The requests that can wait for their turn. One more is dropped.
#[doc(hidden)]
pub const QUEUE_DEPTH: u32 = 32;
/// The fewest clocks that a bit on the line may take.
pub const SHORTEST_BIT: u32 = 8;

/// The code for runs of equal dwells. A run is a step, or else its first dwell and then any repeats, each in
/// the shortest form. Before the first run the last dwell is 0, and sums wrap round at a dwell's width.
#[doc(hidden)]
pub mod code {
    /// One form of code: a prefix, and a number in the bits after it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Form {
        /// The first byte, if the number is 0.
        pub prefix: u8,
        /// The width of the number. Its low 8 bits have a byte of their own if there are more.
        pub bits: u32,
    }

    /// A dwell, as its signed difference from the last.
    pub const NEAR: Form = Form { prefix: 0x00, bits: 7 };
    /// A run one above the last dwell, as its length less one.
    pub const STEP_UP: Form = Form { prefix: 0x80, bits: 5 };
    /// The same, one below.
    pub const STEP_DOWN: Form = Form { prefix: 0xA0, bits: 5 };
    /// So many more of the last dwell. That is never 0, which would be [`super::END`].
    pub const FEW_MORE: Form = Form { prefix: 0xC0, bits: 5 };
    /// A dwell, as itself.
    pub const SMALL: Form = Form { prefix: 0xE0, bits: 12 };
    /// As [`FEW_MORE`]. A run that is longer still is cut.
    pub const MANY_MORE: Form = Form { prefix: 0xF0, bits: 11 };
    /// Stands before all the bytes of a dwell, the most significant first.
    pub const WHOLE: u8 = 0xF8;

    impl Form {
        /// The bits of the number that are in the first byte.
        pub const fn first_bits(self) -> u32 {
            self.bits % 8
        }

        const fn holds(self, number: u32) -> bool {
            number >> self.bits == 0
        }
    }

    /// The bytes that these dwells of so many bits take.
    pub fn size(dwells: &[u32], dwell_bits: u32) -> u64 {
        let (ones, mut last) = (u32::MAX >> (32 - dwell_bits), 0);
        let runs = dwells.chunk_by(|a, b| a == b).flat_map(|run| run.chunks(1 << MANY_MORE.bits));
        let of_run = |run: &[u32]| {
            let (dwell, more) = (run[0], run.len() as u32 - 1);
            let rise = dwell.wrapping_sub(std::mem::replace(&mut last, dwell)) & ones;
            if (rise == 1 || rise == ones) && STEP_UP.holds(more) {
                return 1;
            }
            let is_near = NEAR.holds(rise.wrapping_add(1 << (NEAR.bits - 1)) & ones);
            let far = if SMALL.holds(dwell) { 2 } else { 1 + dwell_bits / 8 };
            u64::from(if is_near { 1 } else { far } + u32::from(more > 0) + u32::from(!FEW_MORE.holds(more)))
        };
        runs.map(of_run).sum()
    }
}
