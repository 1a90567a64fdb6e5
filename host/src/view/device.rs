//! A card or a board that the page's requests take turns on. It may be unplugged and plugged in again.

use tokio::sync::Mutex;

use crate::setup::backend::OpenBackend;
use crate::{Abilities, Backend, Band, Effort, Error, Progress, Result, Scene};

pub(super) struct SharedDevice<F> {
    open: F,
    name: String,
    abilities: Abilities,
    /// `None` while it is lost. This mutex serves its waiters in turn, and is held for a slice, so a long request
    /// can't starve the others.
    device: Mutex<Option<OpenBackend>>,
}

impl<F: Fn() -> Result<OpenBackend>> SharedDevice<F> {
    pub fn new(open: F) -> Result<Self> {
        let device = open()?;
        Ok(Self { open, name: device.name(), abilities: device.abilities(), device: Some(device).into() })
    }

    /// Runs `work` with the device locked. If the device fails it is closed, and the next call opens it again.
    fn with<T>(&self, work: impl FnOnce(&dyn Backend) -> Result<T>) -> Result<T> {
        let mut kept = self.device.blocking_lock();
        let device = kept.take().map_or_else(|| self.reopen(), Ok)?;
        let result = work(&*device);
        *kept = (!matches!(result, Err(Error::Environment(_)))).then_some(device);
        result
    }

    fn reopen(&self) -> Result<OpenBackend> {
        let device = (self.open)()?;
        match device.abilities().design.filter(|design| Some(design) != self.abilities.design.as_ref()) {
            Some(design) => {
                Err(Error::Environment(format!("the board now holds {design}; start `view` again to use it")))
            }
            None => Ok(device),
        }
    }
}

impl<F: Fn() -> Result<OpenBackend> + Sync> Backend for SharedDevice<F> {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn abilities(&self) -> Abilities {
        self.abilities.clone()
    }

    fn prepare(&self, scene: &Scene) -> Result<()> {
        self.with(|device| device.prepare(scene))
    }

    fn compute(&self, scene: &Scene, out: Band<'_>, progress: Progress<'_>) -> Result<Effort> {
        self.with(|device| device.compute(scene, out, progress))
    }
}
