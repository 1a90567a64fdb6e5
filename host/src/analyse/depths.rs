//! The least depths of a design's buffers with which a frame takes no more cycles.

use std::ops::Range;

use mandelpipe_sim::Trace;
use rayon::prelude::*;
use serde::Serialize;

use super::verdict::TimedRun;
use super::workload::in_row_groups;
use crate::{Frame, Memory};

/// The search replays the frame up to some tens of times, so by default it is made only up to this size.
pub(crate) const SEARCHED_PIXELS: u64 = 1 << 22;
/// A buffer's every depth is tried if that replays no more pixels than this.
const SCANNED_PIXELS: u64 = 1 << 20;

/// Values of a design's two depths with which a frame takes no more cycles, whether one of them is taken or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LeastDepths {
    /// For the FIFOs before and after the calculation, which a design gives one depth.
    pub pipe_depth: u32,
    /// For the reorder buffer.
    pub reorder_depth: u32,
    /// For each of [`TimedRun::pipes`], if the other two keep their depths.
    #[serde(skip)]
    pub(crate) each: [u32; 3],
}

impl LeastDepths {
    pub(crate) fn of(run: &TimedRun, frame: &Frame, memory: Memory) -> Self {
        let (design, trace) = (run.design, Trace::new(run.design, run.job, frame));
        in_row_groups(0..frame.height(), |rows| trace.prepare_ring(design, rows));
        let (pipes, pixels) = (run.pipes(), u64::from(frame.width()) * u64::from(frame.height()));
        let given = pipes.map(|(.., depth)| depth);
        let loses_no_cycle = |[points, reorder, dwells]: [u32; 3]| {
            let design = design.to_builder().reorder_depth(reorder).build().expect("any depth is allowed");
            trace.cycles_with_pipes(&design, memory, [points, dwells]) <= run.report.cycles
        };
        let alone = |n: usize| {
            let (_, peak, depth) = pipes[n];
            // A place is free again a clock after it was left, so with one to spare nothing ever waits.
            least(1..depth, (peak + 1).min(depth - 1), pixels, |smaller| {
                loses_no_cycle(std::array::from_fn(|other| if other == n { smaller } else { given[other] }))
            })
        };
        let ((points, dwells), reorder_depth) =
            rayon::join(|| rayon::join(|| alone(0), || alone(2)), || alone(1));
        let deeper = points.max(dwells);
        let pipe_depth = least(deeper..given[0], deeper, pixels, |depth| {
            loses_no_cycle([depth, given[1], depth])
                && (reorder_depth == given[1] || loses_no_cycle([depth, reorder_depth, depth]))
        });
        Self { pipe_depth, reorder_depth, each: [points, reorder_depth, dwells] }
    }
}

/// The least of some depths that is enough, or else the end of their range. In a large frame this bisects, starting
/// with a `likely` depth. One less is then too few, though a smaller depth may gain the cycles back by chance.
fn least(mut depths: Range<u32>, likely: u32, pixels: u64, is_enough: impl Fn(u32) -> bool + Sync) -> u32 {
    if depths.len() as u64 * pixels <= SCANNED_PIXELS {
        return depths.clone().into_par_iter().find_first(|&depth| is_enough(depth)).unwrap_or(depths.end);
    }
    let mut tried = likely;
    while !depths.is_empty() {
        depths = if is_enough(tried) { depths.start..tried } else { tried + 1..depths.end };
        tried = depths.start.midpoint(depths.end);
    }
    depths.end
}
