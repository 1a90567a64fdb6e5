//! The interface that every back end implements.

use std::time::{Duration, Instant};

use serde::Serialize;

use crate::compute::frames::blank_frame;
use crate::{Band, Design, Error, Frame, Result, Scene};

/// Work that can be cancelled is cut into slices that take about this long.
const SLICE_TIME: Duration = Duration::from_millis(10);

/// A callback that gets the number of pixels that have just been finished.
pub type Progress<'a> = &'a (dyn Fn(u64) + Sync);

/// A callback that says whether the work has been cancelled.
pub type IsCancelled<'a> = &'a (dyn Fn() -> bool + Sync);

pub(crate) fn check_cancelled(is_cancelled: IsCancelled) -> Result<()> {
    if is_cancelled() { Err(Error::Environment("the request was cancelled".into())) } else { Ok(()) }
}

/// Computes scenes. Slices and tiles are crops, and a crop is a scene too.
pub trait Backend: Sync {
    /// What it runs on, such as `16 x avx512`.
    fn name(&self) -> String {
        std::any::type_name::<Self>().into()
    }

    /// What it can compute, and in what pieces.
    fn abilities(&self) -> Abilities {
        Abilities::default()
    }

    /// Does the set-up that the first [`Backend::compute`] of such a scene would do, so that it can
    /// fail early and stay out of timings.
    fn prepare(&self, _scene: &Scene) -> Result<()> {
        Ok(())
    }

    /// Fills `out`, which has the scene's size and max_iter, with its dwells.
    fn compute(&self, scene: &Scene, out: Band<'_>, progress: Progress<'_>) -> Result<Effort>;

    /// Like [`Backend::compute`], but it fails soon after it is cancelled. By default it works in slices of rows that
    /// take about 10 ms each.
    fn compute_cancellable(
        &self,
        scene: &Scene,
        mut out: Band<'_>,
        progress: Progress<'_>,
        is_cancelled: IsCancelled<'_>,
    ) -> Result<Effort> {
        let Abilities { least_rows, least_pixels, .. } = self.abilities();
        let least_rows = least_rows.max(least_pixels.div_ceil(scene.width())).max(1);
        let (mut top, mut rows, mut effort) = (0, least_rows, Effort::default());
        while top < scene.height() {
            check_cancelled(is_cancelled)?;
            let (slice, start) = (scene.rows(top, rows), Instant::now());
            let band;
            (band, out) = out.split_at(slice.height());
            effort.add(self.compute(&slice, band, progress)?);
            top += slice.height();
            let growth = SLICE_TIME.div_duration_f64(start.elapsed()).min(4.0);
            rows = least_rows.max((f64::from(slice.height()) * growth) as u32);
        }
        Ok(effort)
    }
}

/// What a back end can compute, and in what pieces. The default is any scene, in any piece.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Abilities {
    /// The design that it holds, if it is an FPGA. It then has only that design's format, up to its max_iter.
    pub design: Option<Design>,
    /// The fewest rows that keep it busy.
    pub least_rows: u32,
    /// The fewest pixels that keep it busy.
    pub least_pixels: u32,
}

/// A back end's statistics for a frame. What doesn't apply to it is zero or `None`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Effort {
    /// The time in a GPU's kernels, by the card's own clock.
    pub kernel_seconds: f64,
    /// The time to bring the pixels from a GPU into the frame.
    pub transfer_seconds: f64,
    /// Pixels that subdivision filled in without computing them.
    pub filled: u64,
    /// What the CPU and the GPU of a hybrid did, in that order.
    pub shares: Option<[Share; 2]>,
    /// What has gone over a board's serial line since its port was opened.
    pub(crate) link: Option<LinkTraffic>,
}

/// What has gone over a serial line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct LinkTraffic {
    pub bytes_sent: u64,
    pub bytes_received: u64,
    /// The requests that were sent with none under way, so that the line stood idle for a whole turn.
    pub round_trips: u64,
    /// The requests that had to be sent again.
    pub retries: u64,
}

impl Effort {
    /// Adds the statistics for another part of the frame.
    pub(crate) fn add(&mut self, more: Self) {
        self.kernel_seconds += more.kernel_seconds;
        self.transfer_seconds += more.transfer_seconds;
        self.filled += more.filled;
        self.link = more.link;
        for (half, more) in more.shares.into_iter().flatten().enumerate() {
            let share = &mut self.shares.get_or_insert_default()[half];
            (share.slices, share.pixels) = (share.slices + more.slices, share.pixels + more.pixels);
            share.failure = share.failure.take().or(more.failure);
        }
    }
}

/// What the CPU or the GPU of a [`Hybrid`](crate::Hybrid) did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Share {
    /// The slices that it finished.
    pub slices: u32,
    /// Their pixels.
    pub pixels: u64,
    /// Why it stopped early, if it did.
    pub failure: Option<Error>,
}

/// Computes a whole frame.
///
/// ```
/// use mandelpipe::{Cpu, Scene, render};
///
/// let scene = Scene::builder().resolution((3, 1)).center([0.0, 0.0]).span(9.0).max_iter(50).build()?;
/// let frame = render(&Cpu::best(), &scene, &|_| ())?;
/// assert_eq!([0, 1, 2].map(|x| frame.dwell(x, 0)), [0, 50, 0]);
/// # Ok::<(), mandelpipe::Error>(())
/// ```
pub fn render(backend: &dyn Backend, scene: &Scene, progress: Progress<'_>) -> Result<Frame> {
    let mut frame = blank_frame(scene)?;
    backend.compute(scene, frame.band(), progress)?;
    Ok(frame)
}
