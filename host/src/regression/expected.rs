//! Where a regression's expected dwells come from.

use std::path::Path;
use std::sync::Arc;

use crate::compute::frames::allocate;
use crate::error::require;
use crate::setting::{EXPECTED, RESOLUTION};
use crate::setup::backend::OpenBackend;
use crate::system::files::DwellArray;
use crate::{Backend, Cpu, Design, Frame, Progress, Result, Scene, render};

pub(crate) enum ExpectedDwells {
    /// One of our back ends, which computes what the design does.
    Reference(OpenBackend),
    /// The user's back end.
    Backend(Arc<dyn Backend + Send>),
    /// The user's frame of the only scene.
    Frame(Arc<Frame>),
}

impl Default for ExpectedDwells {
    fn default() -> Self {
        Self::Reference(Box::new(Cpu::best()))
    }
}

impl ExpectedDwells {
    /// Takes the dwells from the file at `path`, if the design could give them for the scene.
    pub fn of_array(path: &Path, array: &DwellArray, design: &Design, scene: &Scene) -> Result<Self> {
        let (name, &DwellArray { width, height, ref dwells }) = (path.display(), array);
        let (columns, rows) = (scene.width(), scene.height());
        let remedy = match (height, width) == (columns, rows) {
            true => "the rows must come first, so save its transpose".into(),
            false => format!("is it a frame of {RESOLUTION} {width}x{height}?"),
        };
        require!(
            (width, height) == (columns, rows),
            EXPECTED,
            "{name}: its shape is ({height}, {width}), and a frame of {columns}x{rows} has ({rows}, {columns}); {remedy}"
        );
        let (most, bits) = (dwells.iter().copied().max().unwrap_or(0), design.dwell_bits());
        require!(
            u64::from(most) >> bits == 0,
            EXPECTED,
            "{name}: it has {most}, and the design's dwells have {bits} bits"
        );
        let mut frame = allocate(width, height, most.max(scene.max_iter()))?;
        (0..).zip(dwells.chunks(width as usize)).for_each(|(y, row)| frame.band().write(0, y, row));
        Ok(Self::Frame(frame.into()))
    }

    pub fn of(&self, scene: &Scene, progress: Progress<'_>) -> Result<Arc<Frame>> {
        match self {
            Self::Reference(backend) => render(&**backend, scene, progress).map(Arc::new),
            Self::Backend(backend) => render(&**backend, scene, progress).map(Arc::new),
            Self::Frame(frame) => Ok(frame.clone()),
        }
    }
}
