//! Scenes with several samples in a pixel.

use std::ops::RangeInclusive;

use super::{Scene, SceneBuilder, saved_text};
use crate::Result;
use crate::error::require_within;
use crate::setting::SUPERSAMPLE;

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

impl SceneBuilder {
    /// The samples along a pixel's side: those that are `given`, or else the location's, or 1.
    pub(crate) fn supersample_factor(&self, given: Option<u32>) -> Result<u32> {
        let factor = given.or(self.wishes.supersample).unwrap_or(1);
        require_within(SUPERSAMPLE, factor, SUPERSAMPLE_RANGE).map(|()| factor)
    }
}
