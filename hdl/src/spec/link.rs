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
/// Fills the tile buffer with ones. The reply has its size in bytes.
pub const CLEAR: u8 = b'C';

/// The size of the tile buffer, which lies at address 0 of the core's memory.
pub const TILE_BYTES: u32 = 32 << 10;
/// The fewest clocks that a bit on the line may take.
pub const SHORTEST_BIT: u32 = 8;
