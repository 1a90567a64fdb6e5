//! The memory behind the AXI4 port. The Verilog testbench follows the same model.

use mandelpipe_hdl::Design;

/// The parts of a clock that a memory's time is counted in.
const TICKS: u64 = 1 << 16;

/// A memory that takes every address at once, takes beats at a fixed rate, and answers each
/// burst a fixed time after its last beat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    /// The ticks that a beat occupies it.
    period: u64,
    latency: u32,
}

impl Memory {
    /// A memory that takes a beat on every clock, and waits `latency` clocks before it answers.
    pub fn unlimited(latency: u32) -> Self {
        Self { period: TICKS, latency }
    }

    /// The same memory, limited to so many bytes a clock on this design's bus.
    pub fn limited(self, design: &Design, bytes_per_clock: f64) -> Self {
        let clocks = f64::from(design.bus_bytes()) / bytes_per_clock;
        let period = (clocks * TICKS as f64).round() as u64;
        Self { period: period.clamp(TICKS, TICKS << 30), ..self }
    }

    /// A stream's sink has a rate, and gives no responses.
    pub(crate) fn without_latency(self) -> Self {
        Self { latency: 0, ..self }
    }

    /// The clocks that a beat occupies the memory: at least 1, in steps of 2⁻¹⁶.
    pub fn clocks_per_beat(self) -> f64 {
        self.period as f64 / TICKS as f64
    }

    /// The idle clocks between a burst's last beat and its response.
    pub fn latency(self) -> u32 {
        self.latency
    }
}

/// When the memory takes each beat of a frame.
#[derive(Clone, Debug)]
pub struct BeatPacer {
    period: u64,
    /// When the memory is next free, in ticks.
    free_at: u128,
}

impl BeatPacer {
    /// For a memory that is idle.
    pub fn new(memory: Memory) -> Self {
        Self { period: memory.period, free_at: 0 }
    }

    /// Whether a beat offered on this clock would be taken at once.
    pub fn is_free(&self, clock: u64) -> bool {
        self.free_at / u128::from(TICKS) <= clock.into()
    }

    /// The clock on which a beat offered from clock `offered` is taken.
    pub fn accept(&mut self, offered: u64) -> u64 {
        let ticks = u128::from(TICKS);
        let start = self.free_at.max(u128::from(offered) * ticks);
        self.free_at = start + u128::from(self.period);
        (start / ticks) as u64
    }
}
