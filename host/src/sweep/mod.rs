//! A sweep: every combination of some settings' values, each timed on one scene.

mod combinations;
mod journal;
mod plan;
mod row;
mod timing;

pub(crate) use combinations::{Combination, Combinations, varied_settings};
pub(crate) use journal::Journal;
pub(crate) use plan::SweepPlan;
pub use row::{FrameTiming, SweptDesign};
pub(crate) use timing::{Timings, time_designs};
