//! Which of a ring's places are taken. Time is counted in ticks here: the clocks on which a pixel can enter.

use fearless_simd::prelude::*;
use fearless_simd::{Level, SimdMask, dispatch};

use crate::lanes::lanes_in;

/// The phases that are looked at together, one for each bit of a `u64`.
const WINDOW: usize = 64;
/// The turn of the places that pad the last window.
const NEVER: i64 = i64::MAX;

/// A pixel that enters on tick t is back on t + lap, t + 2·lap … so it owns that phase until it has
/// finished. A turn is one run through all the phases.
#[derive(Clone)]
pub(super) struct Phases {
    level: Level,
    lap: u64,
    /// For each phase, the first turn on which it is free.
    free_from: Box<[i64]>,
    /// The tick after the last new pixel's.
    now: u64,
    window: Window,
    busy: u64,
    starved: u64,
}

/// Some ticks of one turn.
#[derive(Clone, Copy, Default)]
struct Window {
    turn: i64,
    /// The tick of that turn's first phase.
    turn_start: u64,
    start: u64,
    end: u64,
    /// A bit for each tick from `start` on that is still to come and whose phase is free.
    free: u64,
}

/// Some ticks, in order.
#[derive(Clone, Default)]
pub(super) struct Ticks {
    pub count: usize,
    /// Each is a tick, and a bit for each of them from there on.
    windows: Vec<(u64, u64)>,
}

impl Ticks {
    /// From the last to the first.
    #[inline(always)]
    pub fn backwards(&self) -> impl Iterator<Item = u64> {
        let of_window = |&(start, bits): &(u64, u64)| {
            lanes_in(bits.reverse_bits()).map(move |from_top| start + (WINDOW - 1 - from_top) as u64)
        };
        self.windows.iter().rev().flat_map(of_window)
    }
}

impl Phases {
    pub fn new(lap: u32) -> Self {
        let free_from = [vec![0; lap as usize], vec![NEVER; WINDOW]].concat().into();
        let (level, window) = (Level::new(), Window::default());
        Self { level, lap: lap.into(), free_from, now: 0, window, busy: 0, starved: 0 }
    }

    /// Moves on to the next tick whose phase is free, and returns it.
    #[inline(always)]
    pub fn next_free(&mut self) -> u64 {
        if self.window.free == 0 {
            dispatch!(self.level, simd => self.window.move_on(simd, &self.free_from));
        }
        self.now = self.window.start + u64::from(self.window.free.trailing_zeros());
        self.now
    }

    /// No pixel has arrived for that tick.
    #[inline(always)]
    pub fn starve(&mut self) {
        self.starved += 1;
        self.window.free &= self.window.free - 1;
    }

    /// No pixel can enter before this tick.
    #[inline(always)]
    pub fn block_until(&mut self, tick: u64) {
        self.window.pass_to(tick);
    }

    /// A pixel of no laps needs no free phase, so it enters on this tick. None between it and that one is free.
    #[inline(always)]
    pub fn go_back_to(&mut self, tick: u64) {
        self.now = tick;
    }

    /// Lets a pixel in on that tick. If it has no laps and the phase is free, the tick is busy all the same.
    #[inline(always)]
    pub fn admit(&mut self, laps: u32) {
        let Window { turn, turn_start, start, free, .. } = self.window;
        if laps > 0 || self.now == start + u64::from(free.trailing_zeros()) {
            self.free_from[(self.now - turn_start) as usize] = turn + i64::from(laps.max(1));
            self.window.free = free & (free - 1);
            self.busy += u64::from(laps.max(1));
        }
        self.now += 1;
    }

    /// Whether the next few ticks seem to have a free phase.
    #[inline(always)]
    pub fn has_free_ticks(&self, count: u32) -> bool {
        !self.window.free.wrapping_shr(self.now.wrapping_sub(self.window.start) as u32) << (u64::BITS - count)
            == 0
    }

    /// Lets up to `most` pixels in, each on the next tick whose phase is free, as long as at most `slack` ticks in all
    /// are passed over. Their ticks replace those in `ticks`.
    #[inline(always)]
    pub fn admit_many<S: Simd>(&mut self, simd: S, laps: u32, most: usize, slack: u64, ticks: &mut Ticks) {
        let deadline = self.now + slack;
        ticks.count = 0;
        ticks.windows.clear();
        if laps == 0 {
            return self.admit_lapless(simd, most, ticks);
        }
        while ticks.count < most {
            if self.window.free == 0 {
                self.window.move_on(simd, &self.free_from);
            }
            let Window { turn, turn_start, start, free, .. } = self.window;
            // The last of some pixels has had to pass over the most ticks.
            let end_of = |taken: u64| start + u64::from(u64::BITS - taken.leading_zeros());
            let is_late =
                |taken: u64| end_of(taken) > deadline + (ticks.count as u64 + u64::from(taken.count_ones()));
            let mut taken = lowest_ones(free, most - ticks.count);
            if is_late(taken) {
                // The first few may still be back to back.
                taken &= !taken.wrapping_add(taken & taken.wrapping_neg());
                if is_late(taken) {
                    break;
                }
            }
            let phases = &mut self.free_from[(start - turn_start) as usize..][..WINDOW];
            for (n, phases) in phases.chunks_exact_mut(S::i64s::LEN).enumerate() {
                let is_taken = S::mask64s::from_bitmask(simd, taken >> (n * S::i64s::LEN));
                let (old, new) =
                    (S::i64s::from_slice(simd, phases), S::i64s::splat(simd, turn + i64::from(laps)));
                is_taken.select(new, old).store_slice(phases);
            }
            (self.now, self.window.free) = (end_of(taken), free ^ taken);
            ticks.count += taken.count_ones() as usize;
            ticks.windows.push((start, taken));
        }
        self.busy += u64::from(laps) * ticks.count as u64;
    }

    /// Lets pixels of no laps in on the next `count` ticks.
    #[inline(always)]
    fn admit_lapless<S: Simd>(&mut self, simd: S, count: usize, ticks: &mut Ticks) {
        let end = self.now + count as u64;
        let before_end = |start: u64| {
            if end < start + WINDOW as u64 { (1 << end.saturating_sub(start)) - 1 } else { u64::MAX }
        };
        ticks.windows.extend((self.now..end).step_by(WINDOW).map(|start| (start, before_end(start))));
        (ticks.count, self.now) = (count, end);
        loop {
            let taken = self.window.free & before_end(self.window.start);
            self.busy += u64::from(taken.count_ones());
            self.window.free ^= taken;
            if self.window.end >= end {
                break;
            }
            self.window.move_on(simd, &self.free_from);
        }
    }

    /// The tick after the last new pixel's.
    #[inline(always)]
    pub fn now(&self) -> u64 {
        self.now
    }

    /// The blocked ticks before `tick`, which lies between the last new pixel's and [`Phases::now`]. `arrived` is
    /// when the next pixel came.
    pub fn blocked_before(&self, tick: u64, arrived: u64) -> u64 {
        // It starves until the pixel arrives, and is blocked only from then on.
        let later = tick.max(arrived);
        self.blocked_ticks(later, self.busy_before(later))
    }

    /// The blocked ones among the first `ticks`, if so many of them were `busy`.
    pub fn blocked_ticks(&self, ticks: u64, busy: u64) -> u64 {
        ticks - busy - self.starved
    }

    /// The laps that began before a tick, which is after the last new pixel's.
    pub fn busy_before(&self, tick: u64) -> u64 {
        let (turn, phase) = ((tick / self.lap) as i64, (tick % self.lap) as usize);
        let (passed, to_come) = self.free_from[..self.lap as usize].split_at(phase);
        let mut laps_to_come = 0i64;
        dispatch!(self.level, _simd => {
            for (phases, turn) in [(passed, turn + 1), (to_come, turn)] {
                for free in phases {
                    laps_to_come = laps_to_come.wrapping_add(free.wrapping_sub(turn).max(0));
                }
            }
        });
        self.busy - laps_to_come as u64
    }

    /// The laps that have begun, and those that the pixels in the ring still have to begin.
    pub fn busy(&self) -> u64 {
        self.busy
    }
}

impl Window {
    /// Leaves the ticks before this one behind.
    #[inline(always)]
    fn pass_to(&mut self, tick: u64) {
        self.free &= if tick < self.end { u64::MAX << (tick - self.start) } else { 0 };
        self.end = self.end.max(tick);
    }

    /// Becomes the next window that has a free phase.
    #[inline(always)]
    fn move_on<S: Simd>(&mut self, simd: S, free_from: &[i64]) {
        let (lap, past) = ((free_from.len() - WINDOW) as u64, self.end - self.turn_start);
        let turns = if past < 2 * lap { u64::from(past >= lap) } else { past / lap };
        let (mut turn, mut phase) = (self.turn + turns as i64, past - turns * lap);
        let mut is_whole_turn = phase == 0;
        let free = loop {
            let free = free_phases(simd, &free_from[phase as usize..], turn);
            if free != 0 {
                break free;
            }
            phase += WINDOW as u64;
            if phase >= lap {
                // After a whole turn with none, many more may follow.
                turn = if is_whole_turn { first_turn(simd, free_from) } else { turn + 1 };
                (phase, is_whole_turn) = (0, true);
            }
        };
        let turn_start = self.turn_start + (turn - self.turn) as u64 * lap;
        let (start, end) = (turn_start + phase, turn_start + lap.min(phase + WINDOW as u64));
        *self = Self { turn, turn_start, start, end, free };
    }
}

/// The lowest `count` of the bits that are set, or all of them.
#[inline(always)]
fn lowest_ones(bits: u64, count: usize) -> u64 {
    if bits.count_ones() as usize <= count {
        return bits;
    }
    let mut width = 0;
    for more in [32, 16, 8, 4, 2, 1] {
        width += if (bits << (64 - width - more)).count_ones() as usize <= count { more } else { 0 };
    }
    bits & ((1 << width) - 1)
}

/// The first turn on which any phase is free.
#[inline(always)]
fn first_turn<S: Simd>(simd: S, free_from: &[i64]) -> i64 {
    let mut first = S::i64s::splat(simd, NEVER);
    for vector in free_from.chunks_exact(S::i64s::LEN) {
        first = first.min(S::i64s::from_slice(simd, vector));
    }
    first.reduce_min()
}

/// A bit for each of a window of phases that is free on `turn`.
#[inline(always)]
fn free_phases<S: Simd>(simd: S, free_from: &[i64], turn: i64) -> u64 {
    let mut free = 0;
    for (n, vector) in free_from[..WINDOW].chunks_exact(S::i64s::LEN).enumerate() {
        free |= S::i64s::from_slice(simd, vector).simd_le(turn).to_bitmask() << (n * S::i64s::LEN);
    }
    free
}
