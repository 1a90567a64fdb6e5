//! Which of a ring's places are taken. Time is counted in ticks here: the clocks on which a pixel can enter.

/// A pixel that enters on tick t is back on t + lap, t + 2·lap … so it owns that phase until it has
/// finished. A turn is one run through all the phases.
pub(super) struct Phases {
    /// For each phase, the first turn on which it is free.
    free_from: Box<[u64]>,
    /// The tick after the last new pixel's, and its turn and phase.
    now: u64,
    turn: u64,
    phase: usize,
    busy: u64,
    starved: u64,
}

impl Phases {
    pub fn new(lap: u32) -> Self {
        Self { free_from: vec![0; lap as usize].into(), now: 0, turn: 0, phase: 0, busy: 0, starved: 0 }
    }

    /// Moves on to the tick on which the next pixel enters, given when it arrives and when it has a slot.
    #[inline(always)]
    pub fn await_turn(&mut self, arrives: u64, has_slot: u64) {
        while self.now < arrives {
            self.starved += u64::from(self.is_free());
            self.advance(1);
        }
        if has_slot > self.now {
            self.advance(has_slot - self.now);
        }
        if !self.is_free() {
            self.advance(self.wait());
        }
    }

    /// Lets that pixel in, and returns the tick.
    #[inline(always)]
    pub fn admit(&mut self, laps: u32) -> u64 {
        self.free_from[self.phase] = self.turn + u64::from(laps);
        self.busy += u64::from(laps);
        self.advance(1);
        self.now - 1
    }

    /// How many ticks from now on have a free phase, up to `most` and to the end of this turn.
    #[inline(always)]
    pub fn free_ticks(&self, most: usize) -> usize {
        let ahead = &self.free_from[self.phase..];
        let ahead = &ahead[..most.min(ahead.len())];
        first::<false>(ahead, self.turn).map_or(ahead.len(), |taken| taken as usize)
    }

    /// Lets a pixel in on each of so many of those ticks.
    #[inline(always)]
    pub fn admit_back_to_back(&mut self, laps: u32, count: usize) {
        self.free_from[self.phase..][..count].fill(self.turn + u64::from(laps));
        self.busy += u64::from(laps) * count as u64;
        self.advance(count as u64);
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
        later - self.busy_before(later) - self.starved
    }

    /// The laps that began before a tick, which is after the last new pixel's.
    pub fn busy_before(&self, tick: u64) -> u64 {
        let lap = self.free_from.len() as u64;
        let (turn, now) = (tick / lap, (tick % lap) as usize);
        let laps_to_come = |(phase, free): (usize, &u64)| free.saturating_sub(turn + u64::from(phase < now));
        self.busy - self.free_from.iter().enumerate().map(laps_to_come).sum::<u64>()
    }

    /// The laps that have begun, and those that the pixels in the ring still have to begin.
    pub fn busy(&self) -> u64 {
        self.busy
    }

    #[inline(always)]
    fn is_free(&self) -> bool {
        self.free_from[self.phase] <= self.turn
    }

    #[inline(always)]
    fn advance(&mut self, ticks: u64) {
        let (lap, mut phase) = (self.free_from.len() as u64, self.phase as u64 + ticks);
        if phase >= lap {
            let turns = if phase < 2 * lap { 1 } else { phase / lap };
            (self.turn, phase) = (self.turn + turns, phase - turns * lap);
        }
        self.phase = phase as usize;
        self.now += ticks;
    }

    /// The ticks until a phase is free.
    #[inline(always)]
    fn wait(&self) -> u64 {
        let (phases, lap) = (&self.free_from, self.free_from.len() as u64);
        if let Some(ahead) = first::<true>(&phases[self.phase..], self.turn) {
            return ahead;
        }
        let mut turn = self.turn + 1;
        loop {
            if let Some(phase) = first::<true>(phases, turn) {
                return (turn - self.turn) * lap + phase - self.phase as u64;
            }
            turn = u64::MAX;
            for &free in phases {
                turn = turn.min(free);
            }
        }
    }
}

/// The first of these phases that is free on `turn`, or the first that is not.
#[inline(always)]
fn first<const FREE: bool>(phases: &[u64], turn: u64) -> Option<u64> {
    let mut passed = 0;
    // Sixteen at a time and without a branch, as the sign of a difference, which vectorises.
    for group in phases.as_chunks::<16>().0 {
        let mut signs = 0;
        for &free in group {
            signs |= if FREE { free.wrapping_sub(turn + 1) } else { turn.wrapping_sub(free) };
        }
        if signs >> 63 == 1 {
            break;
        }
        passed += group.len();
    }
    phases[passed..].iter().position(|&free| (free <= turn) == FREE).map(|more| (passed + more) as u64)
}
