//! The commands of the `mandelpipe` program.
//!
//! Each is a request whose `run` gives a result. Start from a request's `default` or `new`, and set
//! its fields. Serialising a result gives what the program
//! prints as JSON, with each [`Setting`](crate::Setting) marked instead of spelt as a flag.
//!
//! Nothing here prints: warnings and progress go to an [`Observer`]. A check that fails is not an
//! error, but a result with a `failure`. The work is shared among the threads of rayon's current pool.
//!
//! ```
//! use mandelpipe::Scene;
//! use mandelpipe::command::{Event, SimulateRequest};
//!
//! let mut request = SimulateRequest::default();
//! request.scene = Scene::builder().resolution((64, 48));
//! request.design.units = Some(2);
//! let result = request.run(&|event| {
//!     if let Event::Warning(text) = event {
//!         eprintln!("{text}");
//!     }
//! })?;
//! assert_eq!(serde_json::to_value(&result)?["cycles"], result.cycles);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod bench;
mod calibrate;
pub(crate) mod explore;
mod finished;
mod generate;
mod render;
mod show;
mod simulate;
mod sweep;
mod synth;
mod targets;
pub(crate) mod unused;
mod verify;
mod view;
mod zoom;

pub use bench::{
    Basis, BenchPower, BenchRequest, BenchResult, BenchRow, BenchTimes, Modelled, PartPower, SweepPoint,
};
pub use calibrate::{Accuracy, CalibrateRequest, CalibrateResult, Deviation};
pub use explore::{ExploreRequest, ExploreResult, FormatFinding, RankedDesign};
pub use finished::{FinishedRequest, FinishedResult};
pub use generate::{GenerateRequest, GenerateResult};
pub use render::{RenderRequest, RenderResult};
pub use show::{ShowRequest, ShowResult};
pub use simulate::{SimulateRequest, SimulateResult};
pub use sweep::{SweepRequest, SweepResult};
pub use synth::{BlockCounts, SynthRequest, SynthResult};
pub use targets::{TargetsResult, targets};
pub use verify::{OwnBackend, VerifyRequest, VerifyResult};
pub use view::{ViewRequest, Viewer};
pub use zoom::{ZoomRequest, ZoomResult};

pub use crate::analyse::depths::LeastDepths;
pub use crate::analyse::latencies::{BlockLatency, Latencies};
pub use crate::analyse::screen::ScreenPace;
pub use crate::analyse::verdict::Bottleneck;
pub use crate::build::reports::{VendorPower, VendorTiming};
pub use crate::build::route::{CriticalPath, RoutedClock};
pub use crate::events::{Event, Observer};
pub use crate::regression::{Reduction, ScreenCheck};
pub use crate::setup::backend::{BackendKind, BackendSettings};
pub use crate::setup::design::{DesignSettings, LayoutSettings};
pub use crate::setup::estimate::Estimate;
pub use crate::setup::platform::PlatformSettings;
pub use crate::setup::saving::OutputSettings;
pub use crate::setup::target::TargetChoice;
pub use crate::setup::video::VideoSettings;
pub use crate::sweep::{FrameTiming, SweptDesign};
