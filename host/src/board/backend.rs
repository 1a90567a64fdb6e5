//! A board as a back end.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::driver::SerialDriver;
use crate::error::require;
use crate::setting::{FORMAT, MAX_ITER};
use crate::{Abilities, Backend, Band, Design, Effort, Error, Progress, Result, Scene};

/// A board on a serial port. The threads that share it take turns, a frame each.
pub(crate) struct SerialBoard {
    driver: Mutex<SerialDriver>,
    design: Design,
    port: String,
}

impl SerialBoard {
    /// Finds out which design the board holds.
    pub fn open(port: &str, baud: u32) -> Result<Self> {
        let driver = SerialDriver::open(port, baud)?;
        Ok(Self { design: driver.design().clone(), driver: driver.into(), port: port.into() })
    }

    /// A frame relies on no state from an earlier one, so a panic in one can't spoil the next.
    fn driver(&self) -> MutexGuard<'_, SerialDriver> {
        self.driver.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Backend for SerialBoard {
    fn name(&self) -> String {
        format!("the board at {} ({})", self.port, self.design)
    }

    fn abilities(&self) -> Abilities {
        // With fewer pixels, the serial line would carry more requests than dwells.
        Abilities { design: Some(self.design.clone()), least_pixels: 4096, ..Abilities::default() }
    }

    fn prepare(&self, scene: &Scene) -> Result<()> {
        let (port, design) = (&self.port, &self.design);
        require!(
            scene.format() == design.format(),
            FORMAT,
            "{}: the board on {port} computes in {}; leave {FORMAT} out, or load another design",
            scene.format(),
            design.format()
        );
        require!(
            scene.max_iter() <= design.max_iter_limit(),
            MAX_ITER,
            "{}: the board on {port} does at most {}, since it holds {design}",
            scene.max_iter(),
            design.max_iter_limit()
        );
        Ok(())
    }

    fn compute(&self, scene: &Scene, mut out: Band<'_>, progress: Progress<'_>) -> Result<Effort> {
        self.prepare(scene)?;
        let mut largest = 0;
        let mut store = |x: u32, y: u32, dwells: &[u32]| {
            largest = dwells.iter().fold(largest, |largest, &dwell| dwell.max(largest));
            if largest <= scene.max_iter() {
                out.write(x, y, dwells);
            }
            progress(dwells.len() as u64);
        };
        let fault = self.driver().draw(scene, false, &mut store)?.fault;
        let too_large =
            (largest > scene.max_iter()).then(|| format!("it gave a dwell of {largest}, above max_iter"));
        match fault.or(too_large) {
            Some(fault) => Err(Error::Environment(format!("the board on {} failed: {fault}", self.port))),
            None => Ok(Effort { link: Some(self.driver().traffic()), ..Effort::default() }),
        }
    }
}
