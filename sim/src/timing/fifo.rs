//! A FIFO in the timing model: no data, only the clocks on which its last tokens left.

use mandelpipe_hdl::FifoTiming;

/// A FIFO whose user numbers the tokens, from 0.
#[derive(Clone)]
pub(super) struct NumberedFifo {
    /// A ring of pop times, as long as a power of two.
    pops: Box<[u64]>,
    depth: usize,
    pub latency: u64,
    reuse: u64,
    peak: usize,
}

impl NumberedFifo {
    /// A FIFO that at most `tokens` will pass through.
    pub fn new(timing: FifoTiming, tokens: u64) -> Self {
        let depth = u64::from(timing.depth).min(tokens + 1) as usize;
        Self {
            pops: vec![0; depth.next_power_of_two()].into(),
            depth,
            latency: timing.latency.into(),
            reuse: timing.reuse.into(),
            peak: tokens.min(1) as usize,
        }
    }

    /// The earliest clock for a token's push. The one `depth` before it must have been popped.
    #[inline(always)]
    pub fn room_at(&self, token: usize) -> u64 {
        self.pop_time(token, self.depth) + self.reuse
    }

    /// The same for the token `later` after this one, if they are all popped on the clocks from `first_pop` on.
    #[inline(always)]
    pub fn later_room_at(&self, token: usize, later: usize, first_pop: u64) -> u64 {
        self.later_pop_time(token, later, first_pop, self.depth) + self.reuse
    }

    /// The earliest clock on which that token can then be pushed without a new peak.
    #[inline(always)]
    pub fn later_within_peak_at(&self, token: usize, later: usize, first_pop: u64) -> u64 {
        self.later_pop_time(token, later, first_pop, self.peak)
    }

    #[inline(always)]
    fn later_pop_time(&self, token: usize, later: usize, first_pop: u64, back: usize) -> u64 {
        later
            .checked_sub(back)
            .map_or(self.pop_time(token + later, back), |among_them| first_pop + among_them as u64)
    }

    /// Pushes and pops a token, and keeps the peak. Every earlier token must have passed.
    #[inline(always)]
    pub fn pass(&mut self, token: usize, pushed: u64, popped: u64) {
        while self.pop_time(token, self.peak) > pushed {
            self.peak += 1;
        }
        self.pop(token, popped);
    }

    /// Passes `count` tokens from this one on, which are popped on the clocks from `first_pop` on. Only the last
    /// can set a new peak, as when they are pushed on the clocks up to `last_push`.
    #[inline(always)]
    pub fn pass_back_to_back(&mut self, token: usize, count: usize, last_push: u64, first_pop: u64) {
        let (others, size) = (count - 1, self.pops.len());
        let forgotten = others.saturating_sub(size);
        let (kept, start) = (others - forgotten, (token + forgotten) & (size - 1));
        let (to_end, first_kept) = (kept.min(size - start), first_pop + forgotten as u64);
        count_from(first_kept, &mut self.pops[start..start + to_end]);
        count_from(first_kept + to_end as u64, &mut self.pops[..kept - to_end]);
        self.pass(token + others, last_push, first_pop + others as u64);
    }

    /// Pops the tokens before this one, given their clocks from the last to the first.
    #[inline(always)]
    pub fn pop_before(&mut self, token: usize, clocks: impl Iterator<Item = u64>) {
        for (back, at) in (1..self.pops.len() + 1).zip(clocks) {
            self.pop(token - back, at);
        }
    }

    #[inline(always)]
    pub fn has_been_full(&self) -> bool {
        self.peak == self.depth
    }

    /// The most tokens that it held at once.
    pub fn peak(&self) -> u32 {
        self.peak as u32
    }

    #[inline(always)]
    fn pop(&mut self, token: usize, at: u64) {
        self.pops[token & self.pops.len().wrapping_sub(1)] = at;
    }

    /// When the token `back` before this one left; 0 if there was none.
    #[inline(always)]
    fn pop_time(&self, token: usize, back: usize) -> u64 {
        self.pops[token.wrapping_sub(back) & self.pops.len().wrapping_sub(1)]
    }
}

#[inline(always)]
fn count_from(first: u64, clocks: &mut [u64]) {
    for (n, clock) in clocks.iter_mut().enumerate() {
        *clock = first.wrapping_add(n as u64);
    }
}

/// A FIFO that counts its own tokens, so that several can be pushed before the first is popped.
pub(super) struct FifoModel {
    fifo: NumberedFifo,
    pushed: usize,
    popped: usize,
}

impl FifoModel {
    /// A FIFO that at most `tokens` will pass through.
    pub fn new(timing: FifoTiming, tokens: u64) -> Self {
        Self { fifo: NumberedFifo::new(timing, tokens), pushed: 0, popped: 0 }
    }

    /// The earliest clock for the next push. The token `depth` before it must have been popped.
    #[inline(always)]
    pub fn room_at(&self) -> u64 {
        self.fifo.room_at(self.pushed)
    }

    /// The same for the push that is so many `later`.
    #[inline(always)]
    pub fn later_room_at(&self, later: usize) -> u64 {
        self.fifo.room_at(self.pushed + later)
    }

    pub fn push_many(&mut self, tokens: u32) {
        self.pushed += tokens as usize;
    }

    /// Pushes a token, and returns the earliest clock on which it can be popped.
    #[inline(always)]
    pub fn push(&mut self, at: u64) -> u64 {
        self.pushed += 1;
        at + self.fifo.latency
    }

    #[inline(always)]
    pub fn pop(&mut self, at: u64) {
        self.fifo.pop(self.popped, at);
        self.popped += 1;
    }
}
