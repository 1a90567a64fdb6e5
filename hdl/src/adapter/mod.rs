//! All that uses rust-hdl: it prints expressions, finds what nothing drives, and writes waveforms. The blocks that put
//! the core into a user's rust-hdl design are here too.
//!
//! Its own circuits have widths that are fixed at compile time, so we implement the traits behind
//! them by hand. Nothing here knows our netlist, and nothing elsewhere knows rust-hdl.

mod atom;
mod connections;
mod core_block;
mod expression;
mod interfaces;
mod waveform;
mod wrapped;

pub(crate) use connections::undriven;
pub use core_block::{MemoryCore, StreamCore};
pub(crate) use expression::{Expression, Infix, Prefix};
pub use interfaces::{AxiLiteSlave, AxiMaster, AxiStreamMaster};
pub use rust_hdl;
pub(crate) use waveform::{Scope, Waveform};
pub(crate) use wrapped::{Behaviour, Connection, Wrapped};
