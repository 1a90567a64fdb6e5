//! Choosing a max_iter so high that more would change under 1% of the pixels.
//!
//! A sample is iterated for four times as many steps in each round, until its pixels have escaped or have been seen
//! to repeat. That no pixel escapes in a round proves nothing: in a deep view, the first may take a million steps.

use super::sample::{self, BLOCK};
use crate::IsCancelled;
use crate::{Job, Result, Scene};

/// The default, and the least that `auto` chooses.
pub(super) const LEAST: u32 = 256;
/// The search ends at so many steps, unless pixels are still escaping by then.
pub(super) const SEARCH_LIMIT: u32 = 1 << 20;
const SAMPLE_PIXELS: usize = 1024;
/// So many of those may escape after the chosen max_iter. With 1% there would be ten.
const LATE_PIXELS: usize = 3;

/// What a search found.
pub(super) struct MaxIterChoice {
    pub max_iter: u32,
    pub has_escapes: bool,
}

/// `scene` has the highest max_iter that there is. With `prefers_least`, the choice is [`LEAST`] unless most of the
/// pixels that escape take more steps than that.
pub(super) fn search(scene: &Scene, prefers_least: bool, is_cancelled: IsCancelled) -> Result<MaxIterChoice> {
    let mut undecided = sample::spread(scene, SAMPLE_PIXELS);
    let late_pixels = undecided.len() * LATE_PIXELS / SAMPLE_PIXELS;
    let (mut escapes, mut steps, mut was_quiet) = (Vec::new(), LEAST, false);
    loop {
        let is_undecided = |dwell: &u32| (steps..Job::MAX_ITER).contains(dwell);
        // After a round with no escape, one block goes ahead. The rest follow only if it finds something.
        let is_block_undecided = was_quiet
            && undecided.len() > BLOCK
            && sample::dwells(scene, &undecided[..BLOCK], steps, is_cancelled)?.iter().all(is_undecided);
        if !is_block_undecided {
            let (dwells, before) = (sample::dwells(scene, &undecided, steps, is_cancelled)?, escapes.len());
            escapes.extend(dwells.iter().filter(|&&dwell| dwell < steps));
            escapes.sort_unstable();
            was_quiet = escapes.len() == before;
            let pairs = undecided.into_iter().zip(dwells);
            undecided = pairs.filter(|(_, dwell)| is_undecided(dwell)).map(|(pixel, _)| pixel).collect();
        }

        let longest: u32 = escapes.iter().rev().nth(late_pixels).copied().unwrap_or(0);
        let enough = (longest + 1).next_power_of_two().max(LEAST);
        let is_over =
            undecided.len() <= late_pixels / 3 || steps >= (4 * enough).clamp(SEARCH_LIMIT, Job::MAX_ITER);
        let early = escapes.partition_point(|&dwell| dwell < LEAST);
        let may_escape = escapes.len() + if is_over { 0 } else { undecided.len() };
        let keeps_least = prefers_least && 2 * early >= may_escape;
        if is_over || keeps_least {
            let max_iter = if keeps_least { LEAST } else { enough };
            return Ok(MaxIterChoice { max_iter, has_escapes: !escapes.is_empty() });
        }
        steps *= 4;
    }
}
