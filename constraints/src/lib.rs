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
mod ecp5;
mod family;
mod pll;
mod project;
mod resources;
mod target;
mod template;
#[doc(hidden)]
pub mod text;
mod values;

#[doc(hidden)]
pub use board::Board;
pub use family::Family;
#[doc(hidden)]
pub use project::{Project, ProjectError};
pub use resources::Resources;
pub use target::{Target, TargetError};
#[doc(hidden)]
pub use template::fill;
