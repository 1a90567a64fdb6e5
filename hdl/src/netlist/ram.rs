//! The shape of a RAM.

/// One kind of RAM, with one port to write and one to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Ram {
    /// The bits in a word.
    pub width: u32,
    /// Its words.
    pub depth: u32,
    /// Whether it is read straight into a register, so that any RAM will do. If not, it is read within
    /// the clock, which only LUT RAM can do.
    pub is_registered: bool,
    /// How many of it the design has.
    pub copies: u32,
}

impl Ram {
    pub(crate) fn registered(width: u32, depth: u32) -> Self {
        Self { width, depth, is_registered: true, copies: 1 }
    }
}
