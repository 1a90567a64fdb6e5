//! The machine's latencies and queue sizes: the one source for its circuits and its timing model.

use super::arithmetic::RETIRE;
use super::design::{Design, MOST_STEPS};
use super::tree::{Tier, Tree};

/// The planner's clock on which unit 0 gets its first row.
pub(crate) const FIRST_DISPATCH: u32 = 40;
// No reset clears a folded chain's pulses, so a frame's first pixel must be a whole fold behind any that are left.
const _: () = assert!(FIRST_DISPATCH >= Design::FOLDS[Design::FOLDS.len() - 1]);
/// Bursts that may be granted and not yet answered.
pub(crate) const OUTSTANDING_BURSTS: u32 = 32;
/// Bursts that a branch may have sent up the tree, and that have not been granted there.
pub(crate) const BURSTS_ON_CREDIT: u32 = 16;
/// The fewest beats that can be between the units and the W channel.
const BEATS_IN_FLIGHT: u32 = 8;
/// The stages of a chain that share a register for the limit.
pub const STAGES_ON_LIMIT: u32 = 16;
/// FIFOs deeper than this read their memory through registers, as block RAM must.
pub(crate) const SHALLOW_FIFO: u32 = 32;

/// How many laps the pixels of a frame take.
#[derive(Clone, Copy, Debug)]
pub struct Laps {
    /// The dwell from which a pixel takes the most laps.
    longest: u32,
    /// Multiplying by this and shifting by that divides any dwell by the unroll. Unlike a division, it vectorises.
    reciprocal: u32,
    shift: u32,
}

impl Laps {
    /// The laps in a frame with this max_iter.
    pub fn new(design: &Design, max_iter: u32) -> Self {
        let shift = MOST_STEPS.ilog2() + design.unroll().next_power_of_two().ilog2();
        let reciprocal = (1u64 << shift).div_ceil(design.unroll().into()) as u32;
        Self { longest: max_iter.clamp(1, MOST_STEPS) - 1, reciprocal, shift }
    }

    /// A pixel is seen to escape in the stage after its last step.
    #[inline(always)]
    pub fn of(self, dwell: u32) -> u32 {
        let product = u64::from(dwell.min(self.longest)).wrapping_mul(self.reciprocal.into());
        (product.wrapping_shr(self.shift) as u32).wrapping_add(1)
    }
}

/// The laps before which a ring saves z, to tell whether a later z repeats it. They are Brent's: with an unroll
/// that is a power of two, those after 0, 1, 2, 4, 8 … laps.
#[derive(Clone, Copy, Debug)]
pub struct CheckpointSchedule {
    unroll: u32,
    /// The low bits of the steps that don't count. A lap adds at most one to the others.
    pub(crate) shift: u32,
}

impl CheckpointSchedule {
    /// When this design saves z.
    pub fn of(design: &Design) -> Self {
        Self { unroll: design.unroll(), shift: design.unroll().next_power_of_two().ilog2() }
    }

    /// The laps that a pixel has behind it at the next save, if it has `laps` now.
    pub fn after(self, laps: u32) -> u32 {
        let rounds = ((laps + 1) * self.unroll) >> self.shift;
        let due = if rounds == 0 { 0 } else { rounds.next_power_of_two() << self.shift };
        due.div_ceil(self.unroll).max(laps + 1)
    }
}

/// The beats that a unit buffers: one burst can fill while another leaves. In a stream they are the row buffer.
pub(crate) fn buffered_beats(design: &Design) -> u32 {
    (2 * design.burst_beats()).max(design.row_buffer().div_ceil(design.dwells_per_beat()))
}

/// Finished bursts that a unit can have waiting for the arbiter.
pub(crate) fn waiting_bursts(design: &Design) -> u32 {
    buffered_beats(design).div_ceil(design.burst_beats())
}

/// When tokens can pass through a FIFO, in clocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FifoTiming {
    /// Tokens that it holds.
    pub depth: u32,
    /// From a push to the earliest pop of that token.
    pub latency: u32,
    /// From a pop to the earliest push into the place that it freed.
    pub reuse: u32,
}

impl FifoTiming {
    /// The path of a burst from a branch's grant to its parent's, if that parent is of this tier and has branches.
    pub fn to_parent(parent: Tier) -> Option<Self> {
        let latency = parent.below()?.mux_latency() + 2 + parent.distance();
        Some(Self { depth: BURSTS_ON_CREDIT, latency, reuse: 2 + parent.distance() })
    }

    pub(crate) fn of(depth: u32) -> Self {
        Self { depth, latency: if depth > SHALLOW_FIFO { 3 } else { 1 }, reuse: (depth > 1).into() }
    }
}

/// A design's latencies, in clocks. Clock 0 is the first that the cycle counter counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// The clock on which unit 0's first pixel enters submit's pipeline. [`Design::first_point`] is when it leaves.
    pub(crate) first_pixel: u32,
    /// Clocks without a point between two rows.
    pub row_gap: u32,
    /// The pipe before the calculation.
    pub points: FifoTiming,
    /// The pipe after it.
    pub dwells: FifoTiming,
    /// From a pixel's entry to the clock on which it may enter again.
    pub lap: u32,
    /// From the end of a pixel's last lap to the earliest it leaves the reorder buffer.
    pub retire: u32,
    /// The reorder buffer's slots, from a pixel's entry to the first attempt to send its dwell.
    pub slots: FifoTiming,
    /// A unit's buffer of beats.
    pub beats: FifoTiming,
    /// A unit's queue of whole bursts.
    pub bursts: FifoTiming,
    /// The least time between two grants.
    pub grant_interval: u32,
    /// The registers in each of the arbiter's trees of multiplexers.
    pub mux_registers: u32,
    /// From a grant to the earliest that the arbiter asks for the burst's first beat.
    pub grant_to_beat: u32,
    /// From that request until the beat leaves its unit.
    pub fetch: u32,
    /// From that request to the W channel.
    pub bus: FifoTiming,
    /// Bursts that may be granted and not yet answered.
    pub outstanding: FifoTiming,
    /// From the last write response to the final value of the cycle counter.
    pub finish: u32,
}

impl Timing {
    /// Between two attempts of the reorder buffer to send one dwell.
    pub const RETRY: u32 = 3;

    /// The reorder depth, as a power of two, with which no pixel waits for a slot behind one that takes all its laps.
    pub fn ample_reorder_depth(design: &Design, max_iter: u32) -> u32 {
        let clocks = u64::from(Laps::new(design, max_iter).of(max_iter))
            * u64::from(Self::of(design).lap / design.fold());
        clocks.next_power_of_two().min((*Design::REORDER_DEPTH.end()).into()) as u32
    }

    /// The same with these depths of the pipes before and after the calculation.
    pub fn with_pipes(self, [points, dwells]: [u32; 2]) -> Self {
        Self { points: FifoTiming::of(points), dwells: FifoTiming::of(dwells), ..self }
    }

    /// A design's timing.
    pub fn of(design: &Design) -> Self {
        let (tree, lap) = (Tree::of(design), design.arithmetic().lap(design.unroll()));
        let to_bus = tree.root().beat_latency() + 1;
        let in_flight = (to_bus + 1).next_power_of_two().max(BEATS_IN_FLIGHT);
        Self {
            first_pixel: FIRST_DISPATCH + tree.dispatch_latency() + 2,
            row_gap: 1,
            points: FifoTiming::of(design.pipe_depth()),
            dwells: FifoTiming::of(design.pipe_depth()),
            lap,
            slots: FifoTiming { depth: design.reorder_depth(), latency: lap + RETIRE, reuse: 1 },
            retire: RETIRE,
            beats: FifoTiming::of(buffered_beats(design)),
            bursts: FifoTiming::of(waiting_bursts(design)),
            grant_interval: 2,
            mux_registers: tree.tiers().map(Tier::mux_registers).sum(),
            grant_to_beat: tree.root().mux_latency() + 4,
            fetch: tree.root().fetch_latency(),
            bus: FifoTiming { latency: to_bus, ..FifoTiming::of(in_flight) },
            outstanding: FifoTiming::of(OUTSTANDING_BURSTS),
            finish: 3,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_laps_are_those_of_a_division_at_every_unroll() {
        for unroll in Design::UNROLL {
            let laps = Laps::new(&Design::builder().unroll(unroll).build().unwrap(), MOST_STEPS);
            for dwell in (0..2 * unroll).chain(MOST_STEPS - 2 * unroll..MOST_STEPS) {
                assert_eq!(laps.of(dwell), dwell / unroll + 1, "{dwell} in {unroll} stages");
            }
            assert_eq!(laps.of(MOST_STEPS), MOST_STEPS.div_ceil(unroll));
        }
    }
}
