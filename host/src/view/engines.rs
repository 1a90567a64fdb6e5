//! The back ends that a page can choose, run so that their work can be cancelled.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::task::ViewTask;
use super::tether::Tether;
use crate::compute::frames::allocate;
use crate::compute::reference::{Line, in_tasks};
use crate::setting::SERIAL;
use crate::{Backend, Band, Cpu, Error, Frame, Gpu, Result, Scene};

/// A card's or a board's slices grow or shrink towards this time. Between two, another request gets its turn.
const SLICE_TIME: Duration = Duration::from_millis(10);
/// Fewer would leave most of a card idle.
const FEWEST_GPU_ROWS: u32 = 64;
/// With fewer, the serial line would carry more requests than pixels.
const FEWEST_BOARD_PIXELS: u32 = 4096;

/// What computes a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Engine {
    #[default]
    Cpu,
    Gpu,
    Board,
}

impl Engine {
    /// What computes the frames that this one's are compared with. A board has only one format.
    pub(super) fn for_any_format(self) -> Self {
        if self == Self::Board { Self::Cpu } else { self }
    }
}

pub(crate) struct Engines {
    /// Opened when it is first wanted, so that a page on the CPU takes nothing of the card.
    gpu: Mutex<Option<Gpu>>,
    /// Held for a slice. It serves its waiters in turn, so a long request can't starve the others.
    gpu_turn: tokio::sync::Mutex<()>,
    board: Option<Tether>,
}

impl Engines {
    pub fn new(board: Option<Tether>) -> Self {
        Self { gpu: Mutex::default(), gpu_turn: Default::default(), board }
    }

    /// Says why an engine can't be used, if it can't.
    pub fn require(&self, engine: Engine) -> Result<()> {
        self.name(engine).map(drop)
    }

    /// What an engine runs on.
    pub(super) fn name(&self, engine: Engine) -> Result<String> {
        Ok(match engine {
            Engine::Cpu => format!("{} x {}", rayon::current_num_threads(), Cpu::best()),
            Engine::Gpu => self.gpu()?.to_string(),
            Engine::Board => self.board()?.name(),
        })
    }

    pub(super) fn compute(&self, engine: Engine, scene: &Scene, task: &ViewTask) -> Result<Frame> {
        let mut frame = allocate(scene.width(), scene.height(), scene.max_iter())?;
        let progress = |pixels| task.advance(pixels);
        task.plan(scene.pixels());
        match engine {
            Engine::Cpu => {
                let cpu = Cpu::best();
                in_tasks(scene, frame.band(), &progress, |y, mut row, dwells| {
                    if !task.is_cancelled() {
                        cpu.line_unless(scene, Line::row(0, y), dwells, &|| task.is_cancelled());
                        row.write(0, 0, dwells);
                    }
                });
            }
            Engine::Gpu => {
                let gpu = self.gpu()?;
                in_slices(scene, frame.band(), FEWEST_GPU_ROWS, task, |slice, out| {
                    let _turn = self.gpu_turn.blocking_lock();
                    gpu.compute(slice, out, &progress).map(drop)
                })?;
            }
            Engine::Board => {
                let (tether, rows) = (self.board()?, FEWEST_BOARD_PIXELS.div_ceil(scene.width()));
                in_slices(scene, frame.band(), rows, task, |slice, out| {
                    tether.with(|board| board.compute(slice, out, &progress).map(drop))
                })?;
            }
        }
        task.check().map(|()| frame)
    }

    pub(super) fn board(&self) -> Result<&Tether> {
        let none =
            || Error::Environment(format!("start `view` with the board's port, as in {SERIAL} /dev/ttyUSB0"));
        self.board.as_ref().ok_or_else(none)
    }

    fn gpu(&self) -> Result<Gpu> {
        let mut kept = self.gpu.lock().unwrap_or_else(PoisonError::into_inner);
        let gpu = kept.take().map_or_else(Gpu::open, Ok)?;
        Ok(kept.insert(gpu).clone())
    }
}

fn in_slices(
    scene: &Scene,
    mut rest: Band<'_>,
    fewest_rows: u32,
    task: &ViewTask,
    mut compute: impl FnMut(&Scene, Band<'_>) -> Result<()>,
) -> Result<()> {
    let (mut top, mut rows) = (0, fewest_rows);
    while top < scene.height() {
        task.check()?;
        let (slice, start) = (scene.rows(top, rows), Instant::now());
        let out;
        (out, rest) = rest.split_at(slice.height());
        compute(&slice, out)?;
        top += slice.height();
        let growth = SLICE_TIME.div_duration_f64(start.elapsed()).min(4.0);
        rows = fewest_rows.max((f64::from(slice.height()) * growth) as u32);
    }
    Ok(())
}
