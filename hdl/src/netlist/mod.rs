//! The builder: a netlist with run-time widths and declared interfaces.
//!
//! No operation extends or truncates by itself, so Verilog's width rules never come into play and
//! the netlist means the same in every tool. A wrong width, a signal that nothing drives and a bit
//! that nothing reads are all bugs in a circuit, and panic as it is built.

mod builder;
mod bundle;
mod check;
mod instance;
pub(crate) mod ir;
mod pipeline;
mod ports;
mod ram;
mod reads;
mod record;
mod signal;
mod state;
mod token;
mod trim;

pub(crate) use builder::{Builder, Sig};
pub(crate) use bundle::{Bundle, Endpoint};
pub(crate) use instance::Instance;
pub(crate) use ir::Module;
pub use ram::Ram;
pub(crate) use record::Record;
pub(crate) use signal::{bits_for, cat};
pub(crate) use state::{Reg, Words};
pub(crate) use token::Token;

#[cfg(test)]
mod tests;
