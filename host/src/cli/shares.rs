//! What is printed of how a back end shared out its work.

use crate::setup::work_split::{DeviceWork, WorkSplit};
use crate::text::{SummaryLine, grouped, percent};

/// What subdivision saved, and who did how much of a frame of so many pixels.
pub(super) fn work_split_facts(work_split: &WorkSplit, all_pixels: u64) -> Vec<SummaryLine> {
    let computed = |share| ("Computed", format!("{} of the pixels; the others were filled", percent(share)));
    let half = |(label, (_, DeviceWork { slices, pixels })): (_, &(_, DeviceWork))| {
        let share = percent(*pixels as f64 / all_pixels as f64);
        (label, format!("{share} of the pixels, in {} slices", grouped(*slices)))
    };
    let halves = ["CPU", "GPU"].into_iter().zip(&work_split.shares).map(half);
    work_split.computed_share.map(computed).into_iter().chain(halves).collect()
}
