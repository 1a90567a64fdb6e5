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

    /// Pushes a token, and returns the earliest clock on which it can be popped.
    #[inline(always)]
    pub fn push(&mut self, at: u64) -> u64 {
        self.pushed += 1;
        at + self.latency
    }

    /// Like [`FifoModel::push`], and keeps the peak. Every earlier token must have been popped.
    #[inline(always)]
    pub fn push_tracking_peak(&mut self, at: u64) -> u64 {
        // The fill rises by one at a time, so only a new record has to be looked for.
        if self.pop_time(self.peak) > at {
            self.peak += 1;
        }
        self.push(at)
    }

    #[inline(always)]
    pub fn pop(&mut self, at: u64) {
        self.pops[self.popped & (self.pops.len() - 1)] = at;
        self.popped += 1;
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
