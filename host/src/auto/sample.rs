//! Pixels that stand for a whole frame, and their dwells.

use rayon::prelude::*;

use crate::compute::backend::check_cancelled;
use crate::compute::reference::{Cutoff, Line};
use crate::{Cpu, IsCancelled, Result, Scene};

/// The reciprocals of the plastic number and of its square, in units of 2⁻³². Their multiples cover a square evenly.
const STRIDES: [u32; 2] = [0xc13f_a9a9, 0x91e1_0da5];
/// The fewest pixels in one task for rayon, which fill the vector kernels' lanes.
pub(super) const BLOCK: usize = 32;

/// A column and a row.
pub(super) type SamplePixel = [u32; 2];

/// Picks `count` evenly spread pixels, or all of a smaller frame. Any prefix of the list is evenly spread too.
pub(super) fn spread(scene: &Scene, count: usize) -> Vec<SamplePixel> {
    let size = [scene.width(), scene.height()];
    if scene.pixels() <= count as u64 {
        return (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| [x, y])).collect();
    }
    let place =
        |n: u32, axis: usize| (u64::from(n.wrapping_mul(STRIDES[axis])) * u64::from(size[axis])) >> 32;
    (1..=count as u32).map(|n| [0, 1].map(|axis| place(n, axis) as u32)).collect()
}

/// Computes their dwells. A pixel that has neither escaped nor repeated after `steps` iterations gets about that dwell.
pub(super) fn dwells(
    scene: &Scene,
    pixels: &[SamplePixel],
    steps: u32,
    is_cancelled: IsCancelled,
) -> Result<Vec<u32>> {
    let compute = |block: &[SamplePixel]| {
        let lines = Vec::from_iter(block.iter().copied().map(Line::pixel));
        Cpu::best().dwells(scene, &lines, Cutoff { steps, is_cancelled })
    };
    // Larger tasks keep the lanes fuller, so each thread gets only a few.
    let task = pixels.len().div_ceil(2 * rayon::current_num_threads()).next_multiple_of(BLOCK).max(BLOCK);
    let dwells = pixels.par_chunks(task).with_max_len(1).flat_map_iter(compute).collect();
    check_cancelled(is_cancelled).map(|()| dwells)
}
