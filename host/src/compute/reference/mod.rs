//! The CPU reference: a plain definition, and vector kernels that are tested against it.

mod fixed;
mod float;
mod interior;
mod orbits;
mod scalar;
mod wide;

use std::fmt;
use std::ops::Range;

use fearless_simd::{Level, Simd};
use fixed::ShortFixed;
use float::Floats;
use rayon::prelude::*;
use wide::Limbs;

use crate::compute::backend::check_cancelled;
use crate::compute::limbs::LimbNumbers;
use crate::scene::Numbers;
use crate::{Backend, Band, Effort, IsCancelled, Progress, Result, Scene};

/// Pixels in one task for rayon, unless a row is longer. The more it has, the fuller the vector lanes stay.
const TASK_PIXELS: u32 = 1 << 14;

/// When a kernel gives up on pixels that have neither escaped nor been seen to repeat.
#[derive(Clone, Copy)]
pub(crate) struct Cutoff<'a> {
    /// It may stop after this many iterations, and such a pixel's dwell is then the number that it has had.
    pub steps: u32,
    /// It may stop once this is true, and the dwells then mean nothing.
    pub is_cancelled: IsCancelled<'a>,
}

impl Cutoff<'_> {
    /// It never gives up.
    pub fn none(scene: &Scene) -> Self {
        Self { steps: scene.max_iter(), is_cancelled: &|| false }
    }
}

/// Neighbouring pixels of a row. There is at least one.
#[derive(Clone)]
pub(crate) struct Line {
    pub y: u32,
    pub columns: Range<u32>,
}

impl Line {
    pub fn pixel([x, y]: [u32; 2]) -> Self {
        Self { y, columns: x..x + 1 }
    }
}

/// The reference on this machine's cores, with one of its instruction sets.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    name: &'static str,
    /// `None` is the plain definition.
    level: Option<Level>,
}

impl Cpu {
    /// The plain loop that defines a dwell: the baseline of every benchmark.
    pub const SCALAR: Self = Self { name: "scalar", level: None };

    /// The fastest that this processor has.
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// All that this processor has, from the fastest down to [`Cpu::SCALAR`].
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("avx512", best.as_avx512().map(Simd::level)),
            ("avx2", best.as_avx2().map(Simd::level)),
            ("sse2", best.as_sse2().map(Simd::level)),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [(
            if cfg!(target_arch = "aarch64") { "neon" } else { "portable" },
            Some(fearless_simd::dispatch!(best, simd => Simd::level(simd))),
        )];
        let vector = levels.into_iter().filter(|(_, level)| level.is_some());
        vector.map(|(name, level)| Self { name, level }).chain([Self::SCALAR]).collect()
    }

    /// Computes lines on this thread, and stores them in a band whose first row is the scene's row `top`.
    pub(crate) fn draw(self, scene: &Scene, lines: &[Line], cutoff: Cutoff, band: &mut Band, top: u32) {
        let [proved, others] = self.split_at_interior(scene, lines);
        for Line { y, columns } in proved {
            band.fill(columns.start, y - top, columns.len() as u32, scene.max_iter());
        }
        let dwells = self.dwells(scene, &others, cutoff);
        others.iter().fold(&dwells[..], |rest, Line { y, columns }| {
            let (dwells, rest) = rest.split_at(columns.len());
            band.write(columns.start, y - top, dwells);
            rest
        });
    }

    /// The parts of these lines that lie in the proved interior, and so need no steps, and the other parts.
    pub(crate) fn split_at_interior(self, scene: &Scene, lines: &[Line]) -> [Vec<Line>; 2] {
        let (mut proved, mut others) = (Vec::new(), Vec::new());
        for line @ &Line { y, ref columns } in lines {
            let mut done = columns.start;
            for run in self.level.iter().flat_map(|_| interior::runs(scene, line)) {
                others.push(Line { y, columns: std::mem::replace(&mut done, run.end)..run.start });
                proved.push(Line { y, columns: run });
            }
            others.push(Line { y, columns: done..columns.end });
        }
        others.retain(|line| !line.columns.is_empty());
        [proved, others]
    }

    /// The dwells of these lines' pixels, one line after another, on this thread and with no help from the proved
    /// interior.
    pub(crate) fn dwells(self, scene: &Scene, lines: &[Line], cutoff: Cutoff) -> Vec<u32> {
        let Some(level) = self.level else { return scalar::dwells(scene, lines, cutoff.is_cancelled) };
        macro_rules! with {
            ($arithmetic:ty, $numbers:expr) => {
                orbits::dwells(level, <$arithmetic>::new($numbers, scene.inclusive), scene, lines, cutoff)
            };
        }
        /// Each count of limbs is compiled separately, so only some counts are provided, and others are rounded up.
        macro_rules! with_limbs {
            ($numbers:expr; $($count:literal)*) => {
                match LimbNumbers::fewest($numbers.fraction) {
                    $(..=$count => with!(Limbs<$count>, $numbers),)*
                    _ => unreachable!("no format is so wide"),
                }
            };
        }
        match &scene.numbers {
            Numbers::F32(numbers) if numbers.can_be_tiny() => with!(Floats<f32, true>, numbers),
            Numbers::F32(numbers) => with!(Floats<f32, false>, numbers),
            Numbers::F64(numbers) if numbers.can_be_tiny() => with!(Floats<f64, true>, numbers),
            Numbers::F64(numbers) => with!(Floats<f64, false>, numbers),
            Numbers::Fixed(numbers) if numbers.fraction <= fixed::MAX_FRACTION_BITS => {
                with!(ShortFixed, numbers.narrow())
            }
            Numbers::Fixed(numbers) | Numbers::Wide(numbers) => with_limbs!(numbers; 3 4 5 6 8 10 13 16 20),
        }
    }
}

impl fmt::Display for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl Backend for Cpu {
    fn name(&self) -> String {
        format!("{} x {self}", rayon::current_num_threads())
    }

    fn compute(&self, scene: &Scene, out: Band<'_>, progress: Progress<'_>) -> Result<Effort> {
        self.compute_cancellable(scene, out, progress, &|| false)
    }

    fn compute_cancellable(
        &self,
        scene: &Scene,
        out: Band<'_>,
        progress: Progress<'_>,
        is_cancelled: IsCancelled<'_>,
    ) -> Result<Effort> {
        in_tasks(scene, out, progress, |rows, band| {
            if !is_cancelled() {
                let lines = Vec::from_iter(rows.clone().map(|y| Line { y, columns: 0..scene.width() }));
                self.draw(scene, &lines, Cutoff { is_cancelled, ..Cutoff::none(scene) }, band, rows.start);
            }
        });
        check_cancelled(is_cancelled).map(|()| Effort::default())
    }
}

/// Shares the rows among rayon's threads. `work` gets some rows' numbers, and their place.
pub(crate) fn in_tasks(
    scene: &Scene,
    out: Band<'_>,
    progress: Progress<'_>,
    work: impl Fn(Range<u32>, &mut Band<'_>) + Sync,
) {
    // Small frames are cut finer, since a deep zoom can make even one row a long job.
    let finest = scene.height().div_ceil(16 * rayon::current_num_threads() as u32);
    let rows = TASK_PIXELS.div_ceil(scene.width()).min(finest);
    let tasks: Vec<_> = out.split(rows).zip((0..).step_by(rows as usize)).collect();
    tasks.into_par_iter().with_max_len(1).for_each(|(mut band, top)| {
        work(top..top + band.height(), &mut band);
        progress(u64::from(scene.width()) * u64::from(band.height()));
    });
}
