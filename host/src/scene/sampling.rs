//! Scenes with several samples in a pixel.

use std::ops::RangeInclusive;

use super::{Scene, SceneBuilder, saved_text};
use crate::Result;
use crate::error::require_within;
use crate::schema::syntax::whole_in;
use crate::schema::{Field, field};
use crate::setting::SUPERSAMPLE;

const SUPERSAMPLE_RANGE: RangeInclusive<u32> = 1..=16;

/// The row of a request's `supersample`.
pub(crate) fn supersample_row() -> Field<Option<u32>> {
    field(SUPERSAMPLE, whole_in("N", SUPERSAMPLE_RANGE)).under("Output")
}

/// A picture, and the scene whose pixels are its samples.
pub(crate) struct Sampling {
    pub picture: Scene,
    /// The same view at `factor` times the resolution.
    pub samples: Scene,
    pub factor: u32,
}

impl Sampling {
    /// The scene as the text that its PNG carries.
    pub fn saved_text(&self) -> String {
        saved_text(&self.picture, self.factor)
    }
}

impl SceneBuilder {
    /// The samples along a pixel's side: those that are `given`, or else the location's, or 1.
    pub(crate) fn supersample_factor(&self, given: Option<u32>) -> Result<u32> {
        let factor = given.or(self.from_location.supersample).unwrap_or(1);
        require_within(SUPERSAMPLE, factor, SUPERSAMPLE_RANGE).map(|()| factor)
    }
}
