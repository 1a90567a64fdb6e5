//! The memory behind the AXI4 port. The Verilog testbench follows the same model.

use mandelpipe_hdl::{Design, Layout};

use crate::dram::{self, Controller, DramFigures, DramTiming, DramUse};

/// The parts of a clock that a memory's time is counted in.
const TICKS: u64 = 1 << 16;

/// A memory that takes every address at once, takes beats at a fixed rate or as a DRAM would, and answers each
/// burst a fixed time after its last beat is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    /// The ticks that a beat occupies it.
    period: u64,
    latency: u32,
    /// It takes the period's place.
    dram: Option<DramTiming>,
}

impl Memory {
    /// A memory that takes a beat on every clock, and waits `latency` clocks before it answers.
    pub fn unlimited(latency: u32) -> Self {
        Self { period: TICKS, latency, dram: None }
    }

    /// The same memory, limited to so many bytes a clock on this design's bus.
    pub fn limited(self, design: &Design, bytes_per_clock: f64) -> Self {
        let clocks = f64::from(design.bus_bytes()) / bytes_per_clock;
        let period = (clocks * TICKS as f64).round() as u64;
        Self { period: period.clamp(TICKS, TICKS << 30), dram: None, ..self }
    }

    /// The same latency behind a DRAM, for a core with this clock.
    #[doc(hidden)]
    pub fn with_dram(self, figures: &DramFigures, design: &Design, clock_mhz: f64) -> Self {
        Self { period: TICKS, dram: Some(DramTiming::new(figures, design, clock_mhz)), ..self }
    }

    /// For the workspace's testbench.
    #[doc(hidden)]
    pub fn dram(self) -> Option<DramTiming> {
        self.dram
    }

    /// For the workspace's estimates: the clocks of a beat when the memory limits a frame of this place and size.
    #[doc(hidden)]
    pub fn sustained(self, design: &Design, layout: Layout, size: [u32; 2]) -> f64 {
        self.dram.map_or(self.clocks_per_beat(), |timing| dram::clocks_per_beat(timing, design, layout, size))
    }

    /// A stream's sink has a rate. It gives no responses, and has no addresses.
    #[doc(hidden)]
    pub fn as_sink(self) -> Self {
        Self { latency: 0, dram: None, ..self }
    }

    /// The clocks that a beat occupies the memory: at least 1, in steps of 2⁻¹⁶. For a DRAM, the fewest.
    pub fn clocks_per_beat(self) -> f64 {
        self.dram.map_or(self.period as f64 / TICKS as f64, |dram| dram.least_clocks_per_beat().max(1.0))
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
    dram: Option<Controller>,
    written_at: u64,
}

impl BeatPacer {
    /// For a memory that is idle.
    pub fn new(memory: Memory) -> Self {
        Self { period: memory.period, free_at: 0, dram: memory.dram.map(Controller::new), written_at: 0 }
    }

    /// Whether a beat offered on this clock would be taken at once.
    pub fn is_free(&self, clock: u64) -> bool {
        self.dram.as_ref().map_or((self.free_at / u128::from(TICKS)) as u64, Controller::room_at) <= clock
    }

    /// The clock on which a beat offered from clock `offered` is taken.
    #[inline(always)]
    pub fn accept(&mut self, offered: u64, address: u64, ends_burst: bool) -> u64 {
        if let Some(dram) = &mut self.dram {
            let taken = offered.max(dram.room_at());
            self.written_at = dram.take(taken, address, ends_burst);
            return taken;
        }
        let ticks = u128::from(TICKS);
        let start = self.free_at.max(u128::from(offered) * ticks);
        self.free_at = start + u128::from(self.period);
        self.written_at = (start / ticks) as u64;
        self.written_at
    }

    /// The clock from which the latency counts, for the burst that has just ended.
    pub fn written_at(&self) -> u64 {
        self.written_at
    }

    pub(crate) fn dram_use(&self) -> Option<DramUse> {
        self.dram.as_ref().map(|dram| dram.used)
    }
}
