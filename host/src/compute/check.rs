//! Comparing a frame with the reference.

use std::fmt;

use mandelpipe_sim::Dwells;
use rayon::prelude::*;

use super::slices::in_slices;
use crate::text::grouped;
use crate::{Backend, Frame, Progress, Result, Scene};

const EXAMPLES: usize = 5;
/// The most cells along a side of the map of differences.
const MAP_SIDE: u32 = 256;

/// A pixel that differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Mismatch {
    /// Its row.
    pub y: u32,
    /// Its column.
    pub x: u32,
    /// The reference's dwell.
    pub expected: u32,
    /// The dwell found, or `None` if the pixel was never written.
    pub actual: Option<u32>,
}

/// How many pixels differ, and the first few.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatches {
    size: [u32; 2],
    count: u64,
    first: Vec<Mismatch>,
    /// A bit for each cell of a coarse map. Empty until a pixel differs.
    cells: Vec<u64>,
}

impl Mismatches {
    pub(crate) fn in_frame(width: u32, height: u32) -> Self {
        Self { size: [width, height], count: 0, first: Vec::new(), cells: Vec::new() }
    }

    /// The columns and rows of the map.
    pub(crate) fn map_size(&self) -> [u32; 2] {
        self.size.map(|side| side.min(MAP_SIDE))
    }

    /// Whether any pixel in a cell of the map differs.
    pub(crate) fn touches(&self, column: u32, row: u32) -> bool {
        let cell = (row * MAP_SIDE + column) as usize;
        self.cells.get(cell / 64).is_some_and(|word| word >> (cell % 64) & 1 == 1)
    }

    /// The pixels that differ.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The first few of them, in reading order.
    pub fn first(&self) -> &[Mismatch] {
        &self.first
    }

    pub(crate) fn add(&mut self, mismatch: Mismatch) {
        self.count += 1;
        let [[width, height], [columns, rows]] = [self.size, self.map_size()];
        let cell = (mismatch.y * rows / height * MAP_SIDE + mismatch.x * columns / width) as usize;
        self.cells.resize((MAP_SIDE * MAP_SIDE / 64) as usize, 0);
        self.cells[cell / 64] |= 1 << (cell % 64);
        self.keep(mismatch);
    }

    fn keep(&mut self, mismatch: Mismatch) {
        let place = self.first.partition_point(|known| *known < mismatch);
        if place < EXAMPLES {
            self.first.insert(place, mismatch);
            self.first.truncate(EXAMPLES);
        }
    }

    fn merged(mut self, other: Self) -> Self {
        self.count += other.count;
        self.cells.resize(self.cells.len().max(other.cells.len()), 0);
        self.cells.iter_mut().zip(other.cells).for_each(|(ours, theirs)| *ours |= theirs);
        other.first.into_iter().for_each(|mismatch| self.keep(mismatch));
        self
    }
}

impl fmt::Display for Mismatches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pixels = u64::from(self.size[0]) * u64::from(self.size[1]);
        write!(f, "{} of {} pixels differ", grouped(self.count), grouped(pixels))?;
        for Mismatch { x, y, expected, actual } in &self.first {
            let actual = actual.map_or("never written".into(), |dwell| format!("actual {dwell}"));
            write!(f, "\n  at x={x}, y={y}: expected {expected}, {actual}")?;
        }
        Ok(())
    }
}

/// Compares every pixel of a frame of this scene with what `reference` computes.
///
/// # Panics
/// If the frame is not of the scene's size.
pub fn check(
    reference: &dyn Backend,
    scene: &Scene,
    frame: &Frame,
    progress: Progress<'_>,
) -> Result<Mismatches> {
    check_dwells(reference, scene, frame, progress)
}

/// The same for a frame in any form. There is never a second whole frame.
pub(crate) fn check_dwells(
    reference: &dyn Backend,
    scene: &Scene,
    frame: &dyn Dwells,
    progress: Progress<'_>,
) -> Result<Mismatches> {
    assert_eq!(frame.size(), [scene.width(), scene.height()], "the frame is the scene's");
    let none = || Mismatches::in_frame(scene.width(), scene.height());
    let mut all = none();
    in_slices(reference, scene, progress, |top, slice| {
        let compare = |(ours, theirs): &mut (Vec<u32>, Vec<u32>), row: u32| {
            let (mut found, y) = (none(), top + row);
            slice.read_row(row, ours);
            frame.read_row(y, theirs);
            if ours != theirs {
                for (x, (&expected, &actual)) in
                    (0..).zip(ours.iter().zip(&*theirs)).filter(|(_, (a, b))| a != b)
                {
                    found.add(Mismatch { x, y, expected, actual: Some(actual) });
                }
            }
            found
        };
        let rows = (0..slice.height()).into_par_iter().map_init(Default::default, compare);
        all = std::mem::replace(&mut all, none()).merged(rows.reduce(none, Mismatches::merged));
    })?;
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Cpu, render};

    #[test]
    fn mismatches_merge_into_one_count_one_map_and_the_first_few() {
        let found = |columns: &[u32], y: u32| {
            let mut found = Mismatches::in_frame(512, 3);
            columns.iter().for_each(|&x| found.add(Mismatch { x, y, expected: 1, actual: None }));
            found
        };
        let all = found(&[], 0)
            .merged(found(&[511, 8, 7, 6, 200], 2))
            .merged(found(&[3, 2], 1))
            .merged(found(&[6], 2));
        let first: Vec<_> = all.first().iter().map(|mismatch| (mismatch.x, mismatch.y)).collect();
        assert_eq!(
            (all.count(), all.map_size(), first),
            (8, [256, 3], vec![(2, 1), (3, 1), (6, 2), (6, 2), (7, 2)])
        );
        let cells = (0..3).flat_map(|row| (0..256).map(move |column| (column, row)));
        let touched: Vec<_> = cells.filter(|&(column, row)| all.touches(column, row)).collect();
        assert_eq!(touched, [(1, 1), (3, 2), (4, 2), (100, 2), (255, 2)]);
    }

    #[test]
    fn planted_errors_are_counted_and_located_across_slices() {
        let scene = Scene::builder().resolution((4096, 2100)).max_iter(3).build().unwrap();
        let mut frame = render(&Cpu::best(), &scene, &|_| ()).unwrap();
        frame.band().write(4090, 2099, &[9; 6]);
        frame.band().write(0, 0, &[7]);
        let found = check(&Cpu::best(), &scene, &frame, &|_| ()).unwrap();
        let cells = (0..MAP_SIDE).flat_map(|row| (0..MAP_SIDE).map(move |column| (column, row)));
        assert_eq!(
            cells.filter(|&(column, row)| found.touches(column, row)).collect::<Vec<_>>(),
            [(0, 0), (255, 255)]
        );
        let found = found.to_string();
        let start = "7 of 8,601,600 pixels differ\n  at x=0, y=0: expected 0, actual 7\n  at x=4090, y=2099: expected 1, actual 9\n";
        assert!(found.starts_with(start), "{found}");
        assert_eq!(found.lines().count(), 1 + EXAMPLES);
    }
}
