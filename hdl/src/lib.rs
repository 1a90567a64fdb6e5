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

mod adapter;
mod arith;
pub mod block;
mod board;
mod cells;
mod emit;
mod eval;
mod hierarchy;
mod machine;
mod memo;
mod netlist;
mod spec;
mod video;

pub use emit::VerilogFile;
pub use hierarchy::Port;
pub use spec::choice::{FramePort, Operators, Partition, Schedule, Skip, Tiling, UnknownName};
pub use spec::design::{Design, DesignBuilder, DesignError};
pub use spec::format::{Format, Fraction};
pub use spec::job::Job;
pub use spec::layout::Layout;
pub use spec::name::{Name, NameError};
pub use spec::video::Move;
pub use spec::{link, registers};
// The circuits themselves, for the workspace's projects, its built-in simulator and its test vectors.
#[doc(hidden)]
pub use {
    arith::wide::WideParts,
    eval::{Circuit, Pin},
    hierarchy::{Hierarchy, Operator},
    netlist::Ram,
    video::{Signalling, VideoShell},
};
// The machine's inner workings, for the workspace's models of its numbers, its time and its size.
#[doc(hidden)]
pub use spec::{
    choice::Choice,
    format::Encoding,
    interior::Interior,
    job::JobNumber,
    layout::LayoutError,
    parameter::{Domain, Parameter},
    timing::{CheckpointSchedule, FifoTiming, Laps, STAGES_ON_LIMIT, Timing},
    tree::{Tier, Tree},
    video as screen,
    widths::Widths,
};
