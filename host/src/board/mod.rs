//! Running frames on a board, through its UART bridge, a tile at a time.

mod link;

use std::collections::BTreeMap;
use std::time::Duration;

use link::Link;
use mandelpipe_hdl::registers as reg;

use crate::compute::frames::blank_frame;
use crate::verify::{Outcome, little_endian};
use crate::{Crop, Design, Error, Frame, Job, Mismatch, Mismatches, Progress, Result, Scene};

/// Whole beats on any bus, and narrow enough that a tile has rows for many units.
const TILE_COLUMNS: u32 = 128;
/// More clocks than any format's iteration takes.
const SLOWEST_ITERATION: u64 = 64;

/// The host's side of a board on a serial port.
pub(crate) struct SerialDriver {
    link: Link,
    design: Design,
    /// What the argument registers hold. From tile to tile only a few change.
    written: BTreeMap<u32, u32>,
}

impl SerialDriver {
    /// Finds out which design the board holds.
    pub fn open(port: &str, baud: u32) -> Result<Self> {
        let mut link = Link::open(port, baud)?;
        let mut words = [0; 4];
        for (word, register) in words.iter_mut().zip([reg::MAGIC, reg::SHAPE, reg::NUMBERS, reg::BUS]) {
            *word = link.read(register.address)?;
        }
        let unknown =
            || Error::Environment(format!("the board on {port} has an unknown identity: {words:08x?}"));
        Ok(Self { design: reg::identified(words).ok_or_else(unknown)?, link, written: BTreeMap::new() })
    }

    /// The design, as far as its identity registers tell it.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// The requests that had to be sent again.
    pub fn retries(&self) -> u64 {
        self.link.retries
    }

    /// The tile that can't finish is the last, and the pixels from there on count as never written. Gives
    /// the frame as the board drew it too.
    pub fn run(
        &mut self,
        scene: &Scene,
        reference: &Frame,
        progress: Progress<'_>,
    ) -> Result<(Outcome, Frame)> {
        let mut drawn = blank_frame(scene)?;
        // An interrupted run may have left a frame going.
        self.link.write(reg::ABORT.address, 1)?;
        let mut fault = self.wait_until_idle(u64::MAX)?;
        let (mut mismatches, mut cycles) = (Mismatches::in_frame(scene.width(), scene.height()), 0);
        let (size, ones) = (self.design.dwell_bits() / 8, u32::MAX >> (32 - self.design.dwell_bits()));
        for crop in tiles(scene, &self.design, self.link.clear()?)? {
            let (tile, mut bytes) = (scene.crop(crop), Vec::new());
            let job = tile.job(&self.design, None)?;
            if fault.is_none() {
                fault = self
                    .compute(&job)?
                    .map(|what| format!("in the tile at x={}, y={}: {what}", crop.x, crop.y));
            }
            if fault.is_none() {
                cycles += self.cycles()?;
                let words = self.link.fetch(job.height * job.layout.stride / 4)?;
                bytes.extend(words.into_iter().flat_map(u32::to_le_bytes));
            }
            for (y, x) in (0..job.height).flat_map(|y| (0..job.width).map(move |x| (y, x))) {
                let at = (y * job.layout.stride + x * size) as usize;
                let dwell = bytes.get(at..at + size as usize).map(little_endian);
                let (x, y) = (crop.x + x, crop.y + y);
                let expected = reference.dwell(x, y);
                drawn.band().write(x, y, &[dwell.unwrap_or(0).min(job.max_iter)]);
                if dwell != Some(expected) {
                    let actual = dwell.filter(|&dwell| dwell != ones || dwell == job.max_iter);
                    mismatches.add(Mismatch { x, y, expected, actual });
                }
            }
            progress(tile.pixels());
        }
        let rtl_cycles = fault.is_none().then_some(cycles);
        Ok((Outcome { mismatches, faults: fault.into_iter().collect(), rtl_cycles, sim_cycles: None }, drawn))
    }

    /// Runs one tile, and says what went wrong, if anything did.
    fn compute(&mut self, job: &Job) -> Result<Option<String>> {
        self.link.clear()?;
        for (address, value) in job.writes(&self.design) {
            if self.written.insert(address, value) != Some(value) {
                self.link.write(address, value)?;
            }
        }
        // If the reply is lost the tile runs twice, which is why the wait is for IDLE and not for DONE.
        self.link.write(reg::CONTROL.address, reg::START.mask())?;
        // The reorder depth isn't known, so this allows for one pixel in flight.
        let steps = u64::from(job.max_iter + self.design.unroll());
        let most_cycles = u64::from(job.width * job.height + 1) * (steps + 1) * SLOWEST_ITERATION;
        if let Some(hang) = self.wait_until_idle(most_cycles)? {
            self.link.write(reg::ABORT.address, 1)?;
            return Ok(Some(hang));
        }
        let status = self.link.read(reg::STATUS.address)?;
        let raised: Vec<_> =
            reg::STATUS.fields.iter().filter(|f| f.of(status) == 1).map(|f| f.name).collect();
        Ok((status != 0).then(|| format!("STATUS shows {}; was the board reset?", raised.join(" and "))))
    }

    /// Gives up when the cycle counter passes `most_cycles` or stands still, or, with no limit, after
    /// far longer than an abort takes.
    fn wait_until_idle(&mut self, most_cycles: u64) -> Result<Option<String>> {
        let (mut last, mut stalls) = (None, 0);
        while reg::IDLE.of(self.link.read(reg::CONTROL.address)?) == 0 {
            let now = self.cycles()?;
            stalls += u32::from(last.replace(now) == Some(now) || most_cycles == u64::MAX);
            if now > most_cycles || stalls > 20 {
                return Ok(Some(format!("the design did not finish within {now} clocks")));
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(None)
    }

    /// The high word is read first, so a carry between the two reads can only make the count low.
    /// The core holds that word for only one read, and here a request may be repeated.
    fn cycles(&mut self) -> Result<u64> {
        let high = self.link.read(reg::CYCLES.address + 4)?;
        Ok(u64::from(high) << 32 | u64::from(self.link.read(reg::CYCLES.address)?))
    }
}

/// Crops that cover the scene, each fitting a buffer of `bytes`.
fn tiles(scene: &Scene, design: &Design, bytes: u32) -> Result<Vec<Crop>> {
    // A request has 16 bits for the number of a word.
    let dwells = bytes.min(4 << 16) / (design.dwell_bits() / 8);
    if dwells < TILE_COLUMNS {
        return Err(Error::Environment(format!("the board's tile buffer has only {bytes} bytes")));
    }
    let widest = (dwells / scene.height() / TILE_COLUMNS).max(1) * TILE_COLUMNS;
    let width = widest.min(scene.width().next_multiple_of(design.dwells_per_beat()));
    let height = dwells / width;
    let row = |y| (0..scene.width()).step_by(width as usize).map(move |x| Crop { x, y, width, height });
    Ok((0..scene.height()).step_by(height as usize).flat_map(row).collect())
}
