//! What is printed of how a back end shared out its work.

use crate::setup::backend::{Division, Half};
use crate::text::{Fact, grouped, percent};

/// What subdivision saved, and who did how much of a frame of so many pixels.
pub(super) fn division_facts(division: &Division, all_pixels: u64) -> Vec<Fact> {
    let computed = |share| ("Computed", format!("{} of the pixels; the others were filled", percent(share)));
    let half = |(label, (_, Half { slices, pixels })): (_, &(_, Half))| {
        let share = percent(*pixels as f64 / all_pixels as f64);
        (label, format!("{share} of the pixels, in {} slices", grouped(*slices)))
    };
    let halves = ["CPU", "GPU"].into_iter().zip(&division.shares).map(half);
    division.computed_share.map(computed).into_iter().chain(halves).collect()
}
