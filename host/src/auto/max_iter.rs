//! Choosing a max_iter so high that more would change under 1% of the pixels.
//!
//! Each round gives a sample four times as many iterations, until its pixels have escaped or have been seen to repeat.
//! A round with no escape proves nothing: in a deep view, the first escape may take a million iterations.

use super::sample::{self, BLOCK};
use crate::IsCancelled;
use crate::{Job, Result, Scene};

/// The default, and the least that `auto` chooses.
pub(super) const LEAST: u32 = 256;
/// The search ends at this many iterations, unless pixels are still escaping by then.
pub(super) const SEARCH_LIMIT: u32 = 1 << 20;
const SAMPLE_PIXELS: usize = 1024;
/// This many of the sample may escape after the chosen max_iter. A share of 1% would be ten.
const LATE_PIXELS: usize = 3;

/// What a search found.
pub(super) struct MaxIterChoice {
    pub max_iter: u32,
    pub has_escapes: bool,
}

/// `scene` must have the highest possible max_iter. With `prefers_least`, the choice is [`LEAST`] unless most of the
/// pixels that escape take more iterations than that.
pub(super) fn search(scene: &Scene, prefers_least: bool, is_cancelled: IsCancelled) -> Result<MaxIterChoice> {
    let mut undecided = sample::spread(scene, SAMPLE_PIXELS);
    let late_pixels = undecided.len() * LATE_PIXELS / SAMPLE_PIXELS;
    let (mut escapes, mut steps, mut was_quiet) = (Vec::new(), LEAST, false);
    loop {
        let is_undecided = |dwell: &u32| (steps..Job::MAX_ITER).contains(dwell);
        // After a round with no escape, one block is tried first. The rest follow only if one of its pixels is decided.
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
