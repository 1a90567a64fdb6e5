//! Subdivision on the CPU: survey the squares level by level, then fill or compute the rows.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::{Origin, SPLIT, Squares, Subdivided};
use crate::compute::reference::{Cutoff, Line, in_tasks};
use crate::{Backend, Band, Cpu, Crop, Effort, Progress, Result, Scene};

/// For each square of one size, the dwell to fill it with, if any.
struct SquareFills {
    squares: Squares,
    dwells: Vec<Option<u32>>,
}

impl SquareFills {
    fn row(&self, row: u32) -> &[Option<u32>] {
        &self.dwells[(row * self.squares.columns) as usize..][..self.squares.columns as usize]
    }
}

impl Subdivided<Cpu> {
    /// Decides which of the smallest squares can be filled, and counts the pixels that this saves.
    fn survey(&self, scene: &Scene) -> (SquareFills, u64) {
        let (origin, filled) = (Origin::of(scene), AtomicU64::new(0));
        let survey_level = |parents: Option<SquareFills>, squares @ Squares { side, columns, rows }| {
            let fill = |n: u32| {
                let (column, row) = (n % columns, n / columns);
                parents.as_ref().and_then(|all| all.row(row / SPLIT)[(column / SPLIT) as usize]).or_else(
                    || {
                        let (x, y) = (column * side, row * side);
                        let (width, height) = (side.min(scene.width() - x), side.min(scene.height() - y));
                        let square = Crop { x, y, width, height };
                        let dwell = self.border(scene, square);
                        let dwell = dwell.filter(|&dwell| origin.allows(square, dwell, scene.max_iter()))?;
                        let inner = width.saturating_sub(2) * height.saturating_sub(2);
                        filled.fetch_add(inner.into(), Ordering::Relaxed);
                        Some(dwell)
                    },
                )
            };
            let dwells = (0..columns * rows).into_par_iter().with_max_len(4).map(fill).collect();
            Some(SquareFills { squares, dwells })
        };
        let smallest = Squares::levels(scene).fold(None, survey_level).expect("there is always a level");
        (smallest, filled.into_inner())
    }

    /// The dwell of a square's border, if all of its pixels have the same one.
    fn border(&self, scene: &Scene, Crop { x, y, width, height }: Crop) -> Option<u32> {
        let rows = [y, y + height - 1].map(|y| Line { y, columns: x..x + width });
        let [proved, rows] = self.0.split_at_interior(scene, &rows);
        let column = |x| Vec::from_iter((y..y + height).map(|y| Line::pixel([x, y])));
        let mut corner = (!proved.is_empty()).then_some(scene.max_iter());
        let is_even = [rows, column(x), column(x + width - 1)].iter().all(|edge| {
            let dwells = self.0.dwells(scene, edge, Cutoff::none(scene));
            dwells.iter().all(|&dwell| dwell == *corner.get_or_insert(dwell))
        });
        corner.filter(|_| is_even)
    }
}

impl Backend for Subdivided<Cpu> {
    fn name(&self) -> String {
        self.0.name()
    }

    fn compute(&self, scene: &Scene, out: Band<'_>, progress: Progress<'_>) -> Result<Effort> {
        let (fills, filled) = self.survey(scene);
        let side = fills.squares.side;
        in_tasks(scene, out, progress, |rows, band| {
            let mut lines = Vec::new();
            for y in rows.clone() {
                let mut x = 0;
                for run in fills.row(y / side).chunk_by(|a, b| a == b) {
                    let count = (run.len() as u32 * side).min(scene.width() - x);
                    match run[0] {
                        Some(dwell) => band.fill(x, y - rows.start, count, dwell),
                        None => lines.push(Line { y, columns: x..x + count }),
                    }
                    x += count;
                }
            }
            self.0.draw(scene, &lines, Cutoff::none(scene), band, rows.start);
        });
        Ok(Effort { filled, ..Effort::default() })
    }
}
