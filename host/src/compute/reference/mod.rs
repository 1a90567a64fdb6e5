//! The CPU reference: a plain definition, and vector kernels that are tested against it.

mod fixed;
mod float;
mod interior;
mod scalar;
mod wide;

use std::fmt;

use fearless_simd::{Level, Simd, SimdFloatElement, dispatch};
use rayon::prelude::*;

use crate::compute::backend::check_cancelled;
use crate::scene::{FloatNumbers, Numbers, Real};
use crate::{Backend, Band, Effort, IsCancelled, Progress, Result, Scene};

/// Pixels in one task for rayon, unless a row is longer.
const TASK_PIXELS: u32 = 2048;
/// About the most iterations between two checks for cancellation.
const STEPS_AT_ONCE: u32 = 1 << 22;
/// The fewest pixels that keep the lanes of a vector kernel busy.
const VECTOR_PIXELS: u32 = 32;

/// The pixels that a kernel computes.
#[derive(Clone, Copy)]
enum Pixels<'a> {
    Line(Line),
    /// Each as its column and its row.
    Listed(&'a [[u32; 2]]),
}

impl Pixels<'_> {
    /// Pixel `n`, relative to the scene's anchor pixel.
    #[inline(always)]
    fn pixel(self, scene: &Scene, n: usize) -> [i32; 2] {
        match self {
            Self::Line(line) => line.pixel(scene, n),
            Self::Listed(list) => Line::row(list[n][0], list[n][1]).pixel(scene, 0),
        }
    }
}

/// When a kernel gives up on pixels that have neither escaped nor been seen to repeat.
#[derive(Clone, Copy)]
pub(crate) struct Cutoff<'a> {
    /// It may stop after this many iterations, and such a pixel's dwell is then the number that it has had.
    pub steps: u32,
    /// It may stop once this is true, and the dwells then mean nothing.
    pub is_cancelled: IsCancelled<'a>,
}

/// Neighbouring pixels, along a row or down a column.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    start: [u32; 2],
    /// 0 along a row.
    axis: usize,
}

impl Line {
    pub fn row(x: u32, y: u32) -> Self {
        Self { start: [x, y], axis: 0 }
    }

    pub fn column(x: u32, y: u32) -> Self {
        Self { start: [x, y], axis: 1 }
    }

    /// The rest of the line after its first `pixels`.
    fn after(mut self, pixels: usize) -> Self {
        self.start[self.axis] += pixels as u32;
        self
    }

    /// Pixel `n` of the line, relative to the scene's anchor pixel.
    #[inline(always)]
    fn pixel(self, scene: &Scene, n: usize) -> [i32; 2] {
        let mut pixel = [scene.offset[0] + self.start[0] as i32, scene.offset[1] + self.start[1] as i32];
        pixel[self.axis] += n as i32;
        pixel
    }

    /// Puts a part along the line and one across it in the order re, im.
    #[inline(always)]
    fn point<T>(self, along: T, across: T) -> [T; 2] {
        if self.axis == 0 { [along, across] } else { [across, along] }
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
            Some(dispatch!(best, simd => Simd::level(simd))),
        )];
        let vector = levels.into_iter().filter(|(_, level)| level.is_some());
        vector.map(|(name, level)| Self { name, level }).chain([Self::SCALAR]).collect()
    }

    /// The first dwells of a line, on this thread.
    pub(crate) fn line(self, scene: &Scene, line: Line, out: &mut [u32]) {
        self.line_until(scene, line, Cutoff { steps: scene.max_iter(), is_cancelled: &|| false }, out);
    }

    /// Like [`Self::line`], but it stops soon after it is cancelled.
    fn line_cancellable(self, scene: &Scene, line: Line, out: &mut [u32], is_cancelled: IsCancelled) {
        // Only the wide kernel is so slow that it must check for cancellation in the middle of an orbit.
        let fewest = match &scene.numbers {
            Numbers::Wide(_) => scene.width().max(scene.height()),
            Numbers::Fixed(numbers) if numbers.fraction > fixed::MAX_FRACTION_BITS => 1,
            Numbers::F32(_) | Numbers::F64(_) | Numbers::Fixed(_) => VECTOR_PIXELS,
        };
        let length = (STEPS_AT_ONCE / scene.max_iter().max(1)).max(1).next_multiple_of(fewest) as usize;
        for (n, run) in out.chunks_mut(length).enumerate().take_while(|_| !is_cancelled()) {
            self.line_until(
                scene,
                line.after(n * length),
                Cutoff { steps: scene.max_iter(), is_cancelled },
                run,
            );
        }
    }

    /// The dwells of scattered pixels, on this thread.
    pub(crate) fn listed(self, scene: &Scene, pixels: &[[u32; 2]], cutoff: Cutoff, out: &mut [u32]) {
        self.iterate(scene, Pixels::Listed(pixels), cutoff, out);
    }

    fn line_until(self, scene: &Scene, line: Line, cutoff: Cutoff, out: &mut [u32]) {
        let mut done = 0;
        if self.level.is_some() && line.axis == 0 && !out.is_empty() {
            for run in interior::runs(scene, line.pixel(scene, 0), out.len()) {
                self.iterate(scene, Pixels::Line(line.after(done)), cutoff, &mut out[done..run.start]);
                done = run.end;
                out[run].fill(scene.max_iter());
            }
        }
        self.iterate(scene, Pixels::Line(line.after(done)), cutoff, &mut out[done..]);
    }

    /// Computes pixels with no help from the proved interior.
    fn iterate(self, scene: &Scene, pixels: Pixels, cutoff: Cutoff, out: &mut [u32]) {
        fn of_float<T: Real + SimdFloatElement>(
            level: Level,
            (scene, numbers): (&Scene, &FloatNumbers<T>),
            pixels: Pixels,
            steps: u32,
            out: &mut [u32],
        ) {
            match pixels {
                Pixels::Line(line) => dispatch!(level, simd => float::line(simd, scene, numbers, line, out)),
                Pixels::Listed(list) => {
                    dispatch!(level, simd => float::listed(simd, scene, numbers, list, steps, out))
                }
            }
        }
        match (self.level, &scene.numbers) {
            (Some(level), Numbers::F32(numbers)) => {
                of_float(level, (scene, numbers), pixels, cutoff.steps, out)
            }
            (Some(level), Numbers::F64(numbers)) => {
                of_float(level, (scene, numbers), pixels, cutoff.steps, out)
            }
            (Some(level), Numbers::Fixed(numbers)) => match pixels {
                Pixels::Line(line) if numbers.fraction <= fixed::MAX_FRACTION_BITS => {
                    let numbers = &numbers.narrow();
                    dispatch!(level, simd => fixed::line(simd, scene, numbers, line, out));
                }
                _ => scalar::dwells(scene, pixels, out),
            },
            (Some(level), Numbers::Wide(numbers)) => wide::dwells(level, scene, numbers, pixels, cutoff, out),
            (None, _) => scalar::dwells(scene, pixels, out),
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
        in_tasks(scene, out, progress, |y, mut row, dwells| {
            self.line(scene, Line::row(0, y), dwells);
            row.write(0, 0, dwells);
        });
        Ok(Effort::default())
    }

    fn compute_cancellable(
        &self,
        scene: &Scene,
        out: Band<'_>,
        progress: Progress<'_>,
        is_cancelled: IsCancelled<'_>,
    ) -> Result<Effort> {
        in_tasks(scene, out, progress, |y, mut row, dwells| {
            if !is_cancelled() {
                self.line_cancellable(scene, Line::row(0, y), dwells, is_cancelled);
                row.write(0, 0, dwells);
            }
        });
        check_cancelled(is_cancelled).map(|()| Effort::default())
    }
}

/// Shares the rows among rayon's threads. `work` gets a row's number, its place, and scratch
/// space of its width.
pub(crate) fn in_tasks(
    scene: &Scene,
    out: Band<'_>,
    progress: Progress<'_>,
    work: impl Fn(u32, Band<'_>, &mut [u32]) + Sync,
) {
    // Small frames are cut finer, since a deep zoom can make even one row a long job.
    let finest = scene.height().div_ceil(8 * rayon::current_num_threads() as u32);
    let rows = TASK_PIXELS.div_ceil(scene.width()).min(finest);
    let tasks: Vec<_> = out.split(rows).zip((0..).step_by(rows as usize)).collect();
    tasks.into_par_iter().with_max_len(1).for_each(|(band, top)| {
        let mut dwells = vec![0; scene.width() as usize];
        for (row, y) in band.split(1).zip(top..) {
            work(y, row, &mut dwells);
            progress(scene.width().into());
        }
    });
}
