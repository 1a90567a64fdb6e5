//! The entry of the calculation, which new pixels share with those going round again.

use fearless_simd::Simd;

use super::phases::{Phases, Ticks};
use crate::Activity;

/// A tick is a clock on which the chain can take a pixel: the first pixel's, and then one in every `fold`. The
/// clocks in between count as busy, blocked or starved, as the tick before them did.
#[derive(Clone)]
pub(super) struct Entry {
    phases: Phases,
    start: u64,
    fold: u64,
}

impl Entry {
    /// `start` is the clock on which the first pixel arrives.
    pub fn new(lap: u32, fold: u32, start: u64) -> Self {
        Self { phases: Phases::new(lap / fold), start, fold: fold.into() }
    }

    /// Moves on to the clock on which the next pixel enters, given its laps, when it arrives and when it has a slot.
    /// Returns that clock.
    #[inline(always)]
    pub fn await_turn(&mut self, laps: u32, arrives: u64, has_slot: u64) -> u64 {
        if laps > 0 {
            return self.await_free_phase(arrives, has_slot);
        }
        let tick = self.phases.now().max(self.tick_from(arrives.max(has_slot)));
        self.await_free_phase(arrives, has_slot);
        self.phases.go_back_to(tick);
        self.now()
    }

    #[inline(always)]
    fn await_free_phase(&mut self, arrives: u64, has_slot: u64) -> u64 {
        loop {
            let clock = self.start + self.phases.next_free() * self.fold;
            if clock < arrives {
                self.phases.starve();
            } else if clock < has_slot {
                self.phases.block_until(self.tick_from(has_slot));
            } else {
                return clock;
            }
        }
    }

    /// Lets that pixel in.
    #[inline(always)]
    pub fn admit(&mut self, laps: u32) {
        self.phases.admit(laps);
    }

    /// Whether it seems that it could take a pixel on each of the next few clocks.
    #[inline(always)]
    pub fn has_free_clocks(&self, count: u32) -> bool {
        self.phases.has_free_ticks(count)
    }

    /// Whether every clock is a tick.
    #[inline(always)]
    pub fn is_unfolded(&self) -> bool {
        self.fold == 1
    }

    /// [`Phases::admit_many`], if it [is unfolded](Entry::is_unfolded). Returns the clock of tick 0.
    #[inline(always)]
    pub fn admit_many<S: Simd>(
        &mut self,
        simd: S,
        laps: u32,
        most: usize,
        slack: u64,
        ticks: &mut Ticks,
    ) -> u64 {
        self.phases.admit_many(simd, laps, most, slack, ticks);
        self.start
    }

    /// The clock of the tick after the last new pixel's.
    #[inline(always)]
    pub fn now(&self) -> u64 {
        self.start + self.phases.now() * self.fold
    }

    /// How it spent the clocks before [`Entry::now`].
    pub fn activity_so_far(&self) -> Activity {
        let busy = self.phases.busy_before(self.phases.now());
        Activity::new(
            self.now(),
            busy * self.fold,
            self.phases.blocked_ticks(self.phases.now(), busy) * self.fold,
        )
    }

    /// How it spent the clocks before `clock`, which lies between the last new pixel's and [`Entry::now`]. `arrived`
    /// is when the next pixel came.
    pub fn activity_at(&self, clock: u64, arrived: u64) -> Activity {
        let blocked =
            self.clocks_before(clock, |tick| self.phases.blocked_before(tick, self.tick_from(arrived)));
        Activity::new(clock, self.busy_before(clock), blocked)
    }

    /// The clocks of the laps that began before a clock, which is after the last new pixel's.
    pub fn busy_before(&self, clock: u64) -> u64 {
        self.clocks_before(clock, |tick| self.phases.busy_before(tick))
    }

    /// How it has spent `clocks` that reach past every pixel's last lap.
    pub fn activity(&self, clocks: u64) -> Activity {
        Activity::new(clocks, self.phases.busy() * self.fold, self.activity_so_far().blocked)
    }

    /// The first tick on or after a clock.
    #[inline(always)]
    fn tick_from(&self, clock: u64) -> u64 {
        let elapsed = clock.saturating_sub(self.start);
        // The usual design is spared the division.
        if self.fold == 1 { elapsed } else { elapsed.div_ceil(self.fold) }
    }

    /// Turns a count of ticks into one of clocks. `ticks_before` counts those of one kind before a given tick.
    fn clocks_before(&self, clock: u64, ticks_before: impl Fn(u64) -> u64) -> u64 {
        let elapsed = clock.saturating_sub(self.start);
        let (tick, more) = (elapsed / self.fold, elapsed % self.fold);
        ticks_before(tick) * (self.fold - more) + if more > 0 { ticks_before(tick + 1) * more } else { 0 }
    }
}
