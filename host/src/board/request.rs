//! What a host can ask of a board.

use mandelpipe_hdl::link::{AWAIT_IDLE, CLEAR, FETCH, PACK, READ, WITH_QUEUE_DEPTH, WRITE};
use mandelpipe_hdl::registers as reg;

/// One request. Each is safe to repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Request {
    Read(u32),
    Write(u32, u32),
    /// The reply also has the depth of the board's queue, and the size of its buffer.
    Clear,
    AwaitIdle {
        bit_times: u32,
    },
    Fetch {
        first: u32,
        words: u32,
        is_compressed: bool,
    },
}

impl Request {
    /// Its operation, its address and its data.
    pub fn fields(self) -> (u8, u32, u32) {
        match self {
            Self::Read(address) => (READ, address, 0),
            Self::Write(address, value) => (WRITE, address, value),
            Self::Clear => (CLEAR, WITH_QUEUE_DEPTH, 0),
            Self::AwaitIdle { bit_times } => (AWAIT_IDLE, reg::CONTROL.address, bit_times),
            Self::Fetch { first, words, is_compressed } => {
                (if is_compressed { PACK } else { FETCH }, first, words - 1)
            }
        }
    }

    /// The words of the tile buffer that it asks for.
    pub fn fetched_words(self) -> u32 {
        if let Self::Fetch { words, .. } = self { words } else { 0 }
    }

    /// Whether its reply can have so many words after the header.
    pub fn allows(self, count: usize) -> bool {
        match self {
            Self::Fetch { is_compressed: true, .. } => count > 0,
            Self::Fetch { words, .. } => count == words as usize,
            _ => count == 1,
        }
    }

    /// The same, but fetching at most so many words.
    pub fn cut_to(self, most: u32) -> Self {
        match self {
            Self::Fetch { first, words, is_compressed } => {
                Self::Fetch { first, words: words.min(most), is_compressed }
            }
            other => other,
        }
    }

    /// What is left of a fetch after its first part.
    pub fn after(self, part: Self) -> Option<Self> {
        let Self::Fetch { first, words, is_compressed } = self else { return None };
        let had = part.fetched_words();
        (had < words).then(|| Self::Fetch { first: first + had, words: words - had, is_compressed })
    }
}
