//! Records: words made of named fields.

/// The most fields that a record has.
const MOST: usize = 6;

/// One field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Field {
    pub name: &'static str,
    pub bits: u32,
    pub doc: &'static str,
}

/// Fields in a word, the first at the top. It holds them inline, since a search sizes a design's
/// memories by the hundred thousand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Record {
    fields: [Field; MOST],
    count: usize,
}

impl Record {
    pub const EMPTY: Self = Self { fields: [Field { name: "", bits: 0, doc: "" }; MOST], count: 0 };

    /// Adds a field below the others, unless it has no bits.
    pub const fn with(mut self, name: &'static str, bits: u32, doc: &'static str) -> Self {
        if bits > 0 {
            self.fields[self.count] = Field { name, bits, doc };
            self.count += 1;
        }
        self
    }

    pub fn fields(&self) -> &[Field] {
        &self.fields[..self.count]
    }

    pub fn bits(&self) -> u32 {
        self.fields().iter().map(|field| field.bits).sum()
    }

    /// Bits that mean nothing to the circuit which carries them.
    pub fn opaque(bits: u32) -> Self {
        Self::EMPTY.with("data", bits, "The token.")
    }
}
