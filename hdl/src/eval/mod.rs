//! Running a netlist: our own two-state evaluator.

mod circuit;
mod flatten;
mod operations;
mod tape;
mod values;

pub use circuit::{Circuit, Pin};
