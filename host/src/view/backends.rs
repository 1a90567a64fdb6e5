//! The back ends that a page can choose. Each is opened when it is first wanted, so that a page on the CPU takes
//! nothing of a card.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::device::SharedDevice;
use super::task::ViewTask;
use crate::compute::frames::allocate;
use crate::setting::SERIAL;
use crate::setup::backend::{BackendKind, BackendSettings, BoardPort};
use crate::{Backend, Design, Error, Frame, Result, Scene};

/// Whether a page may draw with this kind.
pub(crate) fn is_offered(kind: BackendKind) -> bool {
    kind != BackendKind::Hybrid
}

pub(crate) struct Backends {
    port: BoardPort,
    open: Mutex<HashMap<BackendKind, Arc<dyn Backend + Send>>>,
}

impl Backends {
    pub fn new(port: BoardPort) -> Self {
        Self { port, open: Mutex::default() }
    }

    pub fn get(&self, kind: BackendKind) -> Result<Arc<dyn Backend + Send>> {
        let opened = || self.open.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(backend) = opened().get(&kind) {
            return Ok(backend.clone());
        }
        let port = self.port.clone();
        let open = move || BackendSettings::default().open(kind, &port);
        let backend: Arc<dyn Backend + Send> =
            if kind == BackendKind::Cpu { open()?.into() } else { Arc::new(SharedDevice::new(open)?) };
        Ok(opened().entry(kind).or_insert(backend).clone())
    }

    /// The design on the board, if there is one.
    pub fn board_design(&self) -> Result<Option<Design>> {
        let board = self.port.name.as_ref().map(|_| self.get(BackendKind::Board)).transpose()?;
        Ok(board.and_then(|board| board.abilities().design))
    }

    /// The one that a page asks for.
    pub(super) fn for_page(&self, kind: BackendKind) -> Result<Arc<dyn Backend + Send>> {
        match kind.is_local() || self.port.name.is_some() {
            true => self.get(kind),
            false => Err(Error::Environment(format!(
                "start `view` with the board's port, as in {SERIAL} /dev/ttyUSB0"
            ))),
        }
    }

    pub(super) fn compute(&self, kind: BackendKind, scene: &Scene, task: &ViewTask) -> Result<Frame> {
        let mut frame = allocate(scene.width(), scene.height(), scene.max_iter())?;
        task.plan(scene.pixels());
        let (progress, is_cancelled) = (|pixels| task.advance(pixels), || task.is_cancelled());
        self.for_page(kind)?.compute_cancellable(scene, frame.band(), &progress, &is_cancelled)?;
        Ok(frame)
    }
}
