//! How the mandelpipe machine behaves in time.
//!
//! [`simulate`] runs the units' three stages on any number of threads and feeds the dwells to the timing model.
//! [`replay`] runs that model alone, on dwells that are already known. No result depends on the host's scheduler.
//!
//! ```
//! use mandelpipe_hdl::{Design, Job, Layout};
//! use mandelpipe_sim::{Frame, Memory, replay};
//!
//! // Dwells of zero take one lap each, so four units take about a quarter of a clock a pixel.
//! let (design, mut job) = (Design::builder().units(4).build()?, Job::default());
//! (job.width, job.height, job.layout) = (1000, 1000, Layout::packed(&design, 1000));
//! let report = replay(&design, &job, Memory::unlimited(32), &Frame::new(1000, 1000, 0)?);
//! assert!((250_000..251_000).contains(&report.cycles));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arithmetic;
mod beam;
mod bursts;
mod dram;
mod dwells;
mod frame;
mod grid;
// For the workspace's reference, which steps its own arithmetic in these lanes.
#[doc(hidden)]
pub mod lanes;
mod legal;
mod marks;
mod memory;
mod orbits;
mod profile;
mod report;
mod stages;
mod timing;
mod trace;
mod work;

// For the workspace's model of a board with a screen.
#[doc(hidden)]
pub use beam::Beam;
// For the workspace's memory files, and its testbench.
#[doc(hidden)]
pub use dram::{DramFigures, DramTiming, DramUse};
// For the workspace's search, which holds the largest frames in run-length code.
#[doc(hidden)]
pub use dwells::{CodedFrame, CodedRow, Dwells};
pub use frame::{Band, Frame};
// For the workspace's built-in testbench, whose memory must keep the same time as this model's.
#[doc(hidden)]
pub use memory::BeatPacer;
pub use memory::Memory;
// For the workspace's test suite, which sets registers to values that no scene has.
#[doc(hidden)]
pub use grid::dwells_at;
// For the workspace's trace files.
#[doc(hidden)]
pub use profile::{Profile, RowSpan, UnitProfile};
pub use report::{Activity, Report, UnitReport};
pub use stages::simulate;
pub use trace::replay;
// For the workspace's search and advice, which replay one frame on many designs.
#[doc(hidden)]
pub use trace::{Load, Trace};
