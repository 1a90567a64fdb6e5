//! Where a mandelpipe design goes: parts and boards, and their constraints and project scripts.
//!
//! ```
//! use mandelpipe_constraints::Target;
//!
//! let arty = Target::named("arty-a7-35").unwrap();
//! assert_eq!(arty.capacity.dsps, 90);
//! assert_eq!(arty.family.tiling().to_string(), "xilinx7");
//! ```

mod board;
mod family;
mod flow;
mod platform;
mod pll;
mod project;
mod resources;
mod target;
#[doc(hidden)]
pub mod text;
mod values;
mod video;

pub use board::Board;
pub use family::Family;
// What the workspace's resource model and its Yosys driver know of a family.
#[doc(hidden)]
pub use family::fabric;
#[doc(hidden)]
pub use flow::nextpnr::{BuildSteps, Program};
#[doc(hidden)]
pub use platform::NoKernel;
pub use project::ProjectError;
#[doc(hidden)]
pub use project::{Kernel, Project, ScreenSetup, VideoClock};
pub use resources::Resources;
pub use target::{Target, TargetError};
#[doc(hidden)]
pub use video::{Button, Connector};
