//! A DRAM behind its controller. The Verilog testbench follows the same model, to the clock.

mod controller;
mod pace;
mod timing;

pub(crate) use controller::Controller;
pub(crate) use pace::clocks_per_beat;
pub use timing::{DramFigures, DramTiming};

/// What a frame asked of a DRAM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DramUse {
    /// The controller's words that were written, whole or in part.
    pub words: u64,
    /// How often the next word lay in another bank.
    pub bank_changes: u64,
    /// How often a row had to be opened for it.
    pub rows_opened: u64,
}
