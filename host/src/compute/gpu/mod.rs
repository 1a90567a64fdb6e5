//! The reference on an NVIDIA card. The driver is loaded, and the kernels compiled, at run time.

mod card;
mod launch;
mod program;
#[cfg(test)]
mod tests;
mod tile;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use cudarc::driver::{CudaSlice, CudaStream};

use crate::compute::subdivide::{Origin, Squares};
use crate::{Abilities, Backend, Band, Effort, Frame, Progress, Result, Scene, Subdivided};
use card::{Kernels, SquareFills, timed};
use program::{Program, STRIP};
use tile::TileBuffer;

/// A larger tile is no faster, and this much leaves room on any card.
const TILE_BYTES: u64 = 256 << 20;

/// The reference on the first card that CUDA sees. Clones share the card, and take turns on it.
#[derive(Clone)]
pub struct Gpu {
    name: String,
    stream: Arc<CudaStream>,
    tile_bytes: u64,
    cache: Arc<Mutex<Cache>>,
}

/// What is slow to make, and so is kept from one scene to the next.
#[derive(Default)]
struct Cache {
    /// The compiled kernels, keyed by their source.
    kernels: HashMap<String, Kernels>,
    tile: Option<TileBuffer>,
}

impl Gpu {
    /// Opens the card, or says what is missing: the driver, a card, or NVRTC.
    pub fn open() -> Result<Self> {
        let stream = card::open()?;
        let (name, (free, _)) = (stream.context().name()?, stream.context().mem_get_info()?);
        Ok(Self { name, stream, tile_bytes: TILE_BYTES.min(free as u64 / 2), cache: Arc::default() })
    }

    /// The card's UUID, as NVIDIA's tools write it.
    pub(crate) fn uuid(&self) -> Result<String> {
        let digits = hex::encode(self.stream.context().uuid()?.bytes.map(|byte| byte.to_ne_bytes()[0]));
        let groups = [0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]);
        Ok(format!("GPU-{}", groups.join("-")))
    }

    /// The rows in each tile but the last: no more than one launch may do, so that progress shows.
    fn tile_rows(&self, scene: &Scene, kernels: &Kernels) -> u32 {
        let by_size = self.tile_bytes / Frame::size(scene.width(), 1, scene.max_iter());
        let by_time = kernels.budget.steps / (u64::from(scene.width()) * u64::from(scene.max_iter().max(1)));
        (by_size.min(by_time) as u32 / STRIP).max(1) * STRIP
    }

    /// Calls `work` with the scene's kernels and room for its tiles.
    fn with_kernels<T>(
        &self,
        program: Program,
        scene: &Scene,
        work: impl FnOnce(&Kernels, &mut TileBuffer) -> Result<T>,
    ) -> Result<T> {
        let Cache { kernels, tile } = &mut *self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let kernels = match kernels.entry(program::source(program, scene)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Kernels::compile(&self.stream, program, scene)?),
        };
        let rows = self.tile_rows(scene, kernels).min(scene.height());
        let size = Frame::size(scene.width(), rows, scene.max_iter()) as usize;
        let roomy = tile.take().filter(|tile| tile.dwells.len() >= size);
        work(kernels, tile.insert(roomy.map_or_else(|| TileBuffer::new(&self.stream, size), Ok)?))
    }

    fn prepare_for(&self, program: Program, scene: &Scene) -> Result<()> {
        self.with_kernels(program, scene, |_, _| Ok(self.stream.synchronize()?))
    }

    /// Fills `out` tile by tile. `launch` queues the work for a tile, given its first row.
    fn tiles(
        &self,
        scene: &Scene,
        kernels: &Kernels,
        tile: &mut TileBuffer,
        out: Band<'_>,
        progress: Progress<'_>,
        launch: impl Fn(&Scene, u32, &mut CudaSlice<u8>) -> Result<()>,
    ) -> Result<Effort> {
        let (rows, mut effort) = (self.tile_rows(scene, kernels), Effort::default());
        for (band, top) in out.split(rows).zip((0..).step_by(rows as usize)) {
            let part = scene.rows(top, rows);
            effort.kernel_seconds += timed(&self.stream, || launch(&part, top, &mut tile.dwells))?.1;
            let start = Instant::now();
            tile.download(band.into_bytes())?;
            effort.transfer_seconds += start.elapsed().as_secs_f64();
            progress(part.pixels());
        }
        Ok(effort)
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gpu").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Backend for Gpu {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn abilities(&self) -> Abilities {
        // Fewer rows would leave most of a card idle.
        Abilities { least_rows: 64, ..Abilities::default() }
    }

    fn prepare(&self, scene: &Scene) -> Result<()> {
        self.prepare_for(Program::Render, scene)
    }

    fn compute(&self, scene: &Scene, out: Band<'_>, progress: Progress<'_>) -> Result<Effort> {
        self.with_kernels(Program::Render, scene, |kernels, tile| {
            self.tiles(scene, kernels, tile, out, progress, |part, _, dwells| kernels.render(part, dwells))
        })
    }
}

impl Backend for Subdivided<Gpu> {
    fn name(&self) -> String {
        self.0.name()
    }

    fn prepare(&self, scene: &Scene) -> Result<()> {
        self.0.prepare_for(Program::Subdivide, scene)
    }

    fn compute(&self, scene: &Scene, out: Band<'_>, progress: Progress<'_>) -> Result<Effort> {
        let (gpu, stream, origin) = (&self.0, &self.0.stream, Origin::of(scene));
        gpu.with_kernels(Program::Subdivide, scene, |kernels, tile| {
            let levels = Squares::levels(scene).map(|squares| SquareFills::new(stream, squares));
            let (mut levels, mut filled) = (levels.collect::<Result<Vec<_>>>()?, stream.alloc_zeros(1)?);
            let (smallest, survey_seconds) = timed(stream, || {
                let mut parents = None;
                for fills in &mut levels {
                    kernels.survey(scene, origin, parents, fills, &mut filled)?;
                    parents = Some(&*fills);
                }
                Ok(parents.expect("there is always a level"))
            })?;
            let finish = |part: &Scene, top, dwells: &mut _| kernels.finish(part, top, smallest, dwells);
            let mut effort = gpu.tiles(scene, kernels, tile, out, progress, finish)?;
            effort.kernel_seconds += survey_seconds;
            effort.filled = stream.clone_dtoh(&filled)?[0];
            Ok(effort)
        })
    }
}
