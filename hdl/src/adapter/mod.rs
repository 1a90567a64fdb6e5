//! All that uses rust-hdl: it prints expressions, finds what nothing drives, and writes waveforms.
//!
//! Its own circuits have widths that are fixed at compile time, so we implement the traits behind
//! them by hand. Nothing here knows our netlist, and nothing elsewhere knows rust-hdl.

mod atom;
mod connections;
mod expression;
mod waveform;

pub(crate) use connections::undriven;
pub(crate) use expression::{Expression, Infix, Prefix};
pub(crate) use waveform::{Scope, Waveform};
