//! What a design runs among: its clock, its memory and a board's serial line.

use std::fmt;

use crate::analyse::clock::Clock;
use crate::text::{duration, grouped};
use crate::{Design, Layout, Memory, Scene};

/// A byte on the serial line has a start bit and a stop bit.
const BITS_PER_BYTE: f64 = 10.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Platform {
    pub clock: Clock,
    /// In 10⁹ bytes a second; `None` is unlimited.
    pub memory_gbps: Option<f64>,
    pub memory_latency: u32,
    /// The rate of the serial line, on a board.
    pub baud: Option<u32>,
}

/// The least time from asking a board for a frame to having it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wait {
    pub seconds: f64,
    baud: u32,
}

impl Platform {
    /// The memory as this design's bus sees it.
    pub fn memory(&self, design: &Design) -> Memory {
        let unlimited = Memory::unlimited(self.memory_latency);
        self.memory_gbps.map_or(unlimited, |gbps| unlimited.limited(design, gbps * 1e3 / self.clock.mhz))
    }

    /// A board computes each tile and then sends it, so the two times add up.
    pub fn wait(&self, design: &Design, scene: &Scene, cycles: u64) -> Option<Wait> {
        let bytes = f64::from(Layout::packed(design, scene.width()).stride) * f64::from(scene.height());
        let sending = |baud| bytes * BITS_PER_BYTE / f64::from(baud);
        self.baud.map(|baud| Wait { seconds: self.clock.seconds(cycles) + sending(baud), baud })
    }
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (time, baud) = (duration(self.seconds), grouped(self.baud));
        write!(f, "at least {time} until the frame has come over the board's UART, at {baud} baud")
    }
}
