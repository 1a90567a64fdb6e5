//! Scenes with several samples in a pixel.

use std::ops::RangeInclusive;

use super::{Scene, saved_text};

pub(crate) const SUPERSAMPLE_RANGE: RangeInclusive<u32> = 1..=16;

/// A picture, and the scene whose pixels are its samples.
pub(crate) struct Sampling {
    pub picture: Scene,
    /// The same view at `factor` times the resolution.
    pub samples: Scene,
    pub factor: u32,
}

impl Sampling {
    /// What a PNG of it carries.
    pub fn saved_text(&self) -> String {
        saved_text(&self.picture, self.factor)
    }
}
