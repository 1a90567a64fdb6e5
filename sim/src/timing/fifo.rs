//! A FIFO in the timing model: no data, only the clocks on which its last tokens left.

use mandelpipe_hdl::FifoTiming;

pub(super) struct FifoModel {
    /// A ring of pop times, as long as a power of two.
    pops: Box<[u64]>,
    pushed: usize,
    popped: usize,
    depth: usize,
    latency: u64,
    reuse: u64,
    peak: usize,
}

impl FifoModel {
    /// A FIFO that at most `tokens` will pass through.
    pub fn new(timing: FifoTiming, tokens: u64) -> Self {
        let depth = u64::from(timing.depth).min(tokens + 1) as usize;
        Self {
            pops: vec![0; depth.next_power_of_two()].into(),
            pushed: 0,
            popped: 0,
            depth,
            latency: timing.latency.into(),
            reuse: timing.reuse.into(),
            peak: 1,
        }
    }

    /// The earliest clock for the next push. The token `depth` before it must have been popped.
    #[inline(always)]
    pub fn room_at(&self) -> u64 {
        self.pop_time(self.depth) + self.reuse
    }

    /// The same for the push after `skipped` others, if those are popped on the clocks from `first_pop` on. Every
    /// earlier token must have been popped.
    #[inline(always)]
    pub fn room_after(&self, skipped: usize, first_pop: u64) -> u64 {
        match skipped.checked_sub(self.depth) {
            None => self.pop_time(self.depth - skipped) + self.reuse,
            Some(among_them) => first_pop + among_them as u64 + self.reuse,
        }
    }

    /// Pushes a token, and returns the earliest clock on which it can be popped.
    #[inline(always)]
    pub fn push(&mut self, at: u64) -> u64 {
        self.pushed += 1;
        at + self.latency
    }

    /// Like [`FifoModel::push`], and keeps the peak. Every earlier token must have been popped.
    #[inline(always)]
    pub fn push_tracking_peak(&mut self, at: u64) -> u64 {
        while self.pop_time(self.peak) > at {
            self.peak += 1;
        }
        self.push(at)
    }

    #[inline(always)]
    pub fn pop(&mut self, at: u64) {
        self.pops[self.popped & (self.pops.len() - 1)] = at;
        self.popped += 1;
    }

    /// Passes `count` tokens, which are popped on the clocks from `first_pop` on. They must be pushed on the clocks up
    /// to `last_push`, unless it [has been full](FifoModel::has_been_full): the fill is then highest at the last.
    #[inline(always)]
    pub fn pass_back_to_back(&mut self, count: usize, last_push: u64, first_pop: u64) {
        let (others, size) = (count - 1, self.pops.len());
        let forgotten = others.saturating_sub(size);
        let (kept, start) = (others - forgotten, (self.popped + forgotten) & (size - 1));
        let (to_end, first_kept) = (kept.min(size - start), first_pop + forgotten as u64);
        count_from(first_kept, &mut self.pops[start..start + to_end]);
        count_from(first_kept + to_end as u64, &mut self.pops[..kept - to_end]);
        (self.pushed, self.popped) = (self.pushed + others, self.popped + others);
        self.push_tracking_peak(last_push);
        self.pop(first_pop + others as u64);
    }

    #[inline(always)]
    pub fn has_been_full(&self) -> bool {
        self.peak == self.depth
    }

    /// The most tokens that it held at once.
    pub fn peak(&self) -> u32 {
        self.peak.min(self.pushed) as u32
    }

    /// When the token `back` before the next one left; 0 if there was none.
    #[inline(always)]
    fn pop_time(&self, back: usize) -> u64 {
        self.pops[self.pushed.wrapping_sub(back) & (self.pops.len() - 1)]
    }
}

#[inline(always)]
fn count_from(first: u64, clocks: &mut [u64]) {
    for (n, clock) in clocks.iter_mut().enumerate() {
        *clock = first.wrapping_add(n as u64);
    }
}
