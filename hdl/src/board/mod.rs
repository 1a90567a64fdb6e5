//! What surrounds the core on a board, apart from the vendor's PLL: a file for each block.

mod bridge;
mod coder;
mod fetcher;
mod interfaces;
mod packet;
mod runs;
mod serial;
mod shell;
mod tile;

pub(crate) use serial::SerialChain;
pub(crate) use shell::module as shell;

#[cfg(test)]
mod tests;
