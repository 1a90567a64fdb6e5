//! Generates, simulates and verifies FPGA accelerators for Mandelbrot and Julia sets.
//!
//! [`command`] has each command of the `mandelpipe` program, as a request that gives a typed result.
//!
//! The parts that those are made of can be used alone. A [`Scene`] says what to draw and a [`Design`]
//! what to draw it with. A [`Backend`] computes the reference frame, [`simulate`] runs the design's
//! model, and a [`Verifier`] runs its Verilog.
//!
//! ```
//! use mandelpipe::{Cpu, Design, Memory, Scene, check, simulate};
//!
//! let scene = Scene::builder().resolution((64, 48)).build()?;
//! let design = Design::builder().units(2).unroll(8).build()?;
//! let job = scene.job(&design, None)?;
//! let threads = std::thread::available_parallelism()?;
//! let (frame, report) = simulate(&design, &job, Memory::unlimited(32), threads, &|_| ())?;
//! assert_eq!(check(&Cpu::best(), &scene, &frame, &|_| ())?.count(), 0);
//! assert!(report.cycles > 64 * 48 / 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analyse;
mod auto;
mod board;
mod build;
#[doc(hidden)]
pub mod cli;
mod cluster;
pub mod command;
mod compute;
mod error;
mod events;
#[cfg(test)]
mod fuzz;
mod json;
mod output;
mod regression;
mod resources;
mod scene;
mod schema;
mod setting;
mod setup;
mod sweep;
mod system;
mod text;
mod verify;
mod view;

pub use analyse::dram::Dram;
pub use compute::backend::{Abilities, Backend, Effort, IsCancelled, Progress, Share, render};
pub use compute::check::{Mismatch, Mismatches, check};
pub use compute::gpu::Gpu;
pub use compute::hybrid::Hybrid;
pub use compute::reference::Cpu;
pub use compute::subdivide::Subdivided;
pub use error::{Error, InputError, Result};
pub use mandelpipe_constraints::{Board, Family, Resources, Target, TargetError};
pub use mandelpipe_hdl::{
    Design, DesignBuilder, DesignError, Format, FramePort, Job, Layout, Move, Name, NameError, Operators,
    Partition, Schedule, Skip, Tiling, VerilogFile, block, registers,
};
pub use mandelpipe_sim::{Activity, Band, Frame, Memory, Report, UnitReport, replay, simulate};
pub use num_bigint::BigUint;
pub use scene::palette::{ColourMap, Palette};
pub use scene::{Crop, Decimal, DecimalError, Location, Preset, Scene, SceneBuilder};
pub use setting::Setting;
pub use verify::{Bench, Coverage, Outcome, Score, Simulator, Trial, Verifier};

/// Runs the manual's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../../docs/reference/library.md")]
struct Manual;
