//! How a back end shared out its work, for a result.

use serde::Serialize;

use super::backend::BackendSettings;
use crate::events::Reporter;
use crate::{Effort, json};

/// How the work was split: what subdivision computed, and what each device did. Fields that don't apply are omitted.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct WorkSplit {
    #[serde(skip_serializing_if = "Option::is_none")]
    computed_pixels: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub computed_share: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "json::map")]
    pub shares: Vec<(&'static str, DeviceWork)>,
}

/// What the CPU or the GPU of a hybrid back end did.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct DeviceWork {
    pub slices: u32,
    pub pixels: u64,
}

impl WorkSplit {
    /// Also warns if one of a hybrid's devices failed.
    pub(crate) fn new(settings: &BackendSettings, effort: &Effort, pixels: u64, reporter: &Reporter) -> Self {
        let shares = || effort.shares.iter().flatten();
        for error in shares().filter_map(|share| share.failure.as_ref()) {
            reporter.warn(Some(format!("{error}; the other half took over")));
        }
        let halves = shares().map(|share| DeviceWork { slices: share.slices, pixels: share.pixels });
        let computed_pixels = settings.subdivide.then(|| pixels - effort.filled);
        Self {
            computed_pixels,
            computed_share: computed_pixels.map(|computed| computed as f64 / pixels as f64),
            shares: ["cpu", "gpu"].into_iter().zip(halves).collect(),
        }
    }
}
