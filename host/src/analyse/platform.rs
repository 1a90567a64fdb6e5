//! A design's surroundings: its clock, its memory and a board's UART.

use std::fmt;

use mandelpipe_hdl::link::code;
use mandelpipe_sim::{DramFigures, Dwells};

use crate::analyse::clock::Clock;
use crate::analyse::screen::BoardScreen;
use crate::text::{SummaryLine, duration, grouped};
use crate::{Design, Memory, Scene};

/// A byte on the serial line has a start bit and a stop bit.
const BITS_PER_BYTE: f64 = 10.0;
/// Of a larger frame, only some rows are coded.
const SAMPLE_PIXELS: u32 = 1 << 21;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Platform {
    pub clock: Clock,
    /// In 10⁹ bytes a second; `None` is unlimited.
    pub memory_gbps: Option<f64>,
    /// A DRAM's timing, which replaces `memory_gbps`.
    pub dram: Option<DramFigures>,
    pub memory_latency: u32,
    /// The rate of the serial line, on a board.
    pub baud: Option<u32>,
}

/// The size of a frame's dwells on a board's UART, without the requests and the framing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UartLoad {
    /// The bytes to send, for dwells of 8, 16 and 32 bits.
    bytes: [f64; 3],
}

/// The least time from asking a board for a frame to having it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UartTime {
    pub seconds: f64,
    pub baud: u32,
}

impl Platform {
    /// Adapts the platform to a board's screen, if there is one. The clock is then the PLL's, and the screen's RAM
    /// takes a pixel on every clock.
    pub fn with_screen(self, screen: Option<BoardScreen>) -> Self {
        screen.map_or(self, |screen| Self { clock: screen.clock, memory_gbps: None, ..self })
    }

    /// Adapts the platform to a design: a stream's frames never go over the UART.
    pub fn carrying(self, design: &Design) -> Self {
        Self { baud: self.baud.filter(|_| !design.is_stream()), ..self }
    }

    /// The memory as this design's bus sees it. A stream's sink has its rate, and gives no responses.
    pub fn memory(&self, design: &Design) -> Memory {
        let unlimited = Memory::unlimited(if design.is_stream() { 0 } else { self.memory_latency });
        match (&self.dram, self.memory_gbps) {
            (Some(figures), _) => unlimited.with_dram(figures, design, self.clock.mhz),
            (None, Some(gbps)) => unlimited.limited(design, gbps * 1e3 / self.clock.mhz),
            (None, None) => unlimited,
        }
    }

    /// On a board, the wait for a frame that took the design so many cycles.
    pub fn wait(&self, scene: &Scene, frame: &dyn Dwells, design: &Design, cycles: u64) -> Option<UartTime> {
        self.baud.and_then(|_| UartLoad::of(scene, frame).wait(self, design, cycles))
    }
}

impl UartLoad {
    /// `frame` has all of the scene's rows, or evenly spaced ones.
    pub fn of(scene: &Scene, frame: &dyn Dwells) -> Self {
        let height = u64::from(frame.size()[1]);
        let rows = u64::from(SAMPLE_PIXELS / frame.size()[0]).min(height);
        let (mut dwells, mut row) = (Vec::new(), Vec::new());
        for at in 0..rows {
            frame.read_row((at * height / rows) as u32, &mut row);
            dwells.extend(&row);
        }
        let bytes = |dwell_bits: u32| {
            let plain = dwells.len() as u64 * u64::from(dwell_bits / 8);
            code::size(&dwells, dwell_bits).min(plain) as f64 * f64::from(scene.height()) / rows as f64
        };
        Self { bytes: [8, 16, 32].map(bytes) }
    }

    /// The wait on a board. It sends one tile while it computes the next, so the slower of the two sets the time.
    pub fn wait(&self, platform: &Platform, design: &Design, cycles: u64) -> Option<UartTime> {
        let (baud, bytes) = (platform.baud?, self.bytes[(design.dwell_bits() / 8).ilog2() as usize]);
        let sending = bytes * BITS_PER_BYTE / f64::from(baud);
        Some(UartTime { seconds: platform.clock.seconds(cycles).max(sending), baud })
    }
}

impl UartTime {
    pub fn summary_line(self) -> SummaryLine {
        ("UART", self.to_string())
    }
}

impl fmt::Display for UartTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (time, baud) = (duration(self.seconds), grouped(self.baud));
        write!(f, "at least {time} until the frame reaches the host, at {baud} baud")
    }
}
