//! What the mandelpipe machine is: its parameters, its registers, its latencies and its circuits.
//!
//! ```
//! use mandelpipe_hdl::Design;
//!
//! let design = Design::builder().units(2).unroll(8).build()?;
//! let files = design.verilog();
//! assert!(files.iter().any(|file| file.name == "mandelpipe.v"));
//! # Ok::<(), mandelpipe_hdl::DesignError>(())
//! ```

mod arith;
mod board;
mod choice;
mod design;
mod format;
mod job;
#[doc(hidden)]
pub mod link;
mod machine;
mod netlist;
pub mod registers;
mod timing;
mod widths;

pub use choice::{Partition, Schedule, Tiling, UnknownName};
pub use design::{Design, DesignBuilder, DesignError};
pub use format::{Format, Fraction};
pub use job::{Job, Layout};
#[doc(hidden)]
pub use netlist::{Circuit, Pin};
pub use netlist::{Port, VerilogFile};
#[doc(hidden)]
pub use timing::{Laps, PipeTiming, Timing};
#[doc(hidden)]
pub use widths::Widths;

impl Design {
    /// The design's Verilog, one file per module. The top module is `mandelpipe`.
    pub fn verilog(&self) -> Vec<VerilogFile> {
        netlist::print_hierarchy(&machine::top(self))
    }

    /// The Verilog under `mandelpipe_harness`, a top module with three pins for timing the core.
    #[doc(hidden)]
    pub fn verilog_in_harness(&self) -> Vec<VerilogFile> {
        netlist::print_hierarchy(&machine::harness(self))
    }

    /// The Verilog under `mandelpipe_shell`, which adds a UART bridge and a tile buffer.
    #[doc(hidden)]
    pub fn verilog_in_shell(&self, clock_hz: u32, clocks_per_bit: u32) -> Vec<VerilogFile> {
        netlist::print_hierarchy(&board::shell(self, clock_hz, clocks_per_bit))
    }

    /// The ports of the top module.
    pub fn ports(&self) -> Vec<Port> {
        machine::top(self).interface()
    }

    /// The hierarchical names of the first `most` multipliers' outputs, in the order of the data's flow.
    #[doc(hidden)]
    pub fn products(&self, most: usize) -> Vec<String> {
        machine::top(self).products().take(most).collect()
    }

    /// The netlist that the Verilog is printed from, ready to run in rust-hdl's simulator.
    #[doc(hidden)]
    pub fn circuit(&self) -> Circuit {
        Circuit::new(&machine::top(self))
    }
}
