//! Generates, simulates and verifies FPGA accelerators for Mandelbrot and Julia sets.
//!
//! A [`Scene`] says what to draw and a [`Design`] what to draw it with. A [`Backend`] computes the
//! reference frame, [`simulate`] runs the design's model, and a [`Verifier`] runs its Verilog.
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

mod backend;
mod check;
mod cleanup;
#[doc(hidden)]
pub mod cli;
mod clock;
mod error;
mod explore;
mod files;
mod frames;
mod generate;
mod gpu;
mod hybrid;
mod model;
mod palette;
mod picture;
mod platform;
mod reference;
mod report;
mod scene;
mod subdivide;
mod synth;
mod text;
mod tools;
mod verdict;
mod verify;
mod workload;

pub use backend::{Backend, Effort, Progress, Share, render};
pub use check::{Mismatch, Mismatches, check};
pub use error::{Error, Result};
pub use gpu::Gpu;
pub use hybrid::Hybrid;
pub use mandelpipe_hdl::{
    Design, DesignBuilder, DesignError, Format, Job, Layout, Partition, Schedule, Tiling, VerilogFile,
};
pub use mandelpipe_sim::{Activity, Band, Frame, Memory, Report, UnitReport, replay, simulate};
pub use palette::Palette;
pub use reference::Cpu;
pub use scene::{Crop, Preset, Scene, SceneBuilder};
pub use subdivide::Subdivided;
pub use verify::{Bench, Outcome, Simulator, Trial, Verifier};
