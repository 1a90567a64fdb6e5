//! A wrong picture beside the right one.

use serde::{Deserialize, Serialize};

use super::images;
use crate::scene::palette::Colouring;
use crate::{Frame, Mismatches, Palette};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Comparison {
    title: String,
    /// These three are images, as `data:` URLs.
    right: String,
    wrong: String,
    places: String,
    aspect: f64,
    is_small: bool,
}

impl Comparison {
    /// `what` says whose frame it is.
    pub fn new(what: String, palette: Palette, [right, wrong]: [&Frame; 2], mismatches: &Mismatches) -> Self {
        let (width, height, max_iter) = (right.width(), right.height(), right.max_iter());
        let colours = Colouring::new(palette, max_iter, max_iter as f32);
        Self {
            title: format!("{what}: {width}x{height} pixels, max_iter {max_iter}"),
            right: images::picture(&colours, right),
            wrong: images::picture(&colours, wrong),
            places: images::differences(mismatches),
            aspect: (f64::from(width) / f64::from(height)).clamp(0.75, 4.0),
            is_small: width.min(height) <= 256,
        }
    }
}
