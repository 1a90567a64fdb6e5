//! What surrounds the core on a board, apart from the vendor's PLL: a file for each block.

mod bridge;
mod interfaces;
mod packet;
mod shell;
mod tile;

pub(crate) use shell::module as shell;
