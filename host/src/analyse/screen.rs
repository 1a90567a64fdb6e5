//! A board's screen, and whether a design keeps up with it.

use std::fmt;

use mandelpipe_hdl::screen::Raster;
use mandelpipe_sim::{Beam, Dwells, Trace};
use serde::Serialize;

use super::clock::Clock;
use crate::text::{duration, grouped};
use crate::{Design, Job};

/// The latency of the clock-domain crossing, as a part in pixel clocks and a part in the core's clocks.
const CROSSING_PIXELS: f64 = 4.0;
const CROSSING_CLOCKS: f64 = 5.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct BoardScreen {
    pub raster: Raster,
    /// This and `clock` are the rates that the board's PLLs really make.
    pub pixel_mhz: f64,
    pub clock: Clock,
}

/// How a design does on a board's screen, by the timing model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ScreenPace {
    /// The screen's frames in a second.
    pub refresh_hz: f64,
    /// The rows that the board's RAM holds.
    pub rows: u32,
    /// Whether that is less than a frame, so that the core races the beam.
    pub races: bool,
    /// Whether no row is late. With a frame buffer none ever is.
    pub keeps_up: bool,
    /// The rows that are not ready when the beam gets to them, in every frame.
    pub late_rows: Vec<u32>,
    /// In a race: the least time that a row has to spare. It is below 0 if one is late.
    pub slack_seconds: Option<f64>,
    /// The whole new views that the screen can show in a second. If a row is late there are none.
    pub views_per_second: f64,
    #[serde(skip)]
    pub(crate) screen: BoardScreen,
    /// Each row's clocks to spare, in a race.
    #[serde(skip)]
    pub(crate) slacks: Vec<f64>,
}

impl BoardScreen {
    pub fn refresh_hz(&self) -> f64 {
        self.pixel_mhz * 1e6 / f64::from(self.raster.mode.frame_clocks())
    }

    /// Finds whether the design keeps up with the screen. `cycles` is the frame's time with no back-pressure.
    pub fn pace(&self, design: &Design, job: &Job, frame: &dyn Dwells, cycles: u64) -> ScreenPace {
        let (races, refresh_hz) = (self.raster.races(), self.refresh_hz());
        let slacks =
            if races { Trace::new(design, job, frame).race(design, self.beam(design)) } else { Vec::new() };
        let late_rows: Vec<_> =
            (0..).zip(&slacks).filter(|(_, slack)| **slack < 0.0).map(|(row, _)| row).collect();
        let views_per_second = match (races, late_rows.is_empty()) {
            (false, _) => refresh_hz.min(1.0 / self.clock.seconds(cycles)),
            (true, true) => refresh_hz,
            (true, false) => 0.0,
        };
        ScreenPace {
            refresh_hz,
            rows: self.raster.rows,
            races,
            keeps_up: late_rows.is_empty(),
            late_rows,
            slack_seconds: slacks
                .iter()
                .copied()
                .reduce(f64::min)
                .map(|clocks| clocks / (self.clock.mhz * 1e6)),
            views_per_second,
            screen: *self,
            slacks,
        }
    }

    /// The core starts each frame as the screen ends the one before.
    fn beam(&self, design: &Design) -> Beam {
        let (mode, clocks) = (self.raster.mode, |pixels: f64| pixels * self.clock.mhz / self.pixel_mhz);
        let blank = mode.down.total() * mode.line_clocks() + mode.across.sync + mode.across.back;
        let crossing = clocks(CROSSING_PIXELS) + CROSSING_CLOCKS;
        Beam {
            first_due: clocks(blank.into()) - f64::from(Raster::restart_clocks(design)) - crossing,
            line: clocks(mode.line_clocks().into()),
            held: clocks((mode.width + mode.across.front).into()) + crossing + CROSSING_CLOCKS,
            rows: self.raster.rows,
        }
    }
}

impl fmt::Display for BoardScreen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {:.2} Hz, ", self.raster.mode, self.refresh_hz())?;
        match self.raster.races() {
            true => write!(f, "racing the beam with {} rows of RAM", self.raster.rows),
            false => write!(f, "from a frame buffer"),
        }
    }
}

/// The screen, and on a second line the verdict.
impl fmt::Display for ScreenPace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.screen)?;
        match (self.slack_seconds, self.late_rows.first().zip(self.late_rows.last())) {
            (None, _) => write!(
                f,
                "keeps up: no row can be late, and it draws {:.1} new views a second",
                self.views_per_second
            ),
            (Some(slack), None) => write!(f, "keeps up: every row has at least {} to spare", duration(slack)),
            (Some(slack), Some((first, last))) => write!(
                f,
                "does NOT keep up: {} rows, from {first} to {last}, are up to {} late, and show in magenta",
                grouped(self.late_rows.len() as u64),
                duration(-slack)
            ),
        }
    }
}
