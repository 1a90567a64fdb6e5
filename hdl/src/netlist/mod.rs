//! A netlist with run-time widths, printed, checked and simulated through rust-hdl.
//!
//! No operation extends or truncates by itself, so Verilog's width rules never come into play and
//! the netlist means the same in every tool. A width mistake is a bug in a circuit, and panics.

mod builder;
mod circuit;
mod ir;
mod pipeline;
mod probe;
mod signal;
mod state;
mod tape;
mod unused;
mod verilog;

pub(crate) use builder::{Builder, Instance};
pub use circuit::{Circuit, Pin};
pub use ir::Port;
pub(crate) use ir::{Module, Reading};
pub(crate) use signal::{Sig, cat};
pub(crate) use state::Reg;
pub use verilog::VerilogFile;
pub(crate) use verilog::print_hierarchy;

pub(crate) use crate::spec::widths::bits_for;

#[cfg(test)]
mod tests;
