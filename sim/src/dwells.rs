//! The dwells of a frame, however they are held.

use fearless_simd::{Level, dispatch};

use crate::Frame;
use crate::work::leading;

/// A frame that can be read a row at a time.
pub trait Dwells: Sync {
    /// Its width and its height.
    fn size(&self) -> [u32; 2];

    /// The largest dwell that it may hold.
    fn max_iter(&self) -> u32;

    /// Replaces the contents of `dwells` with row `y`.
    fn read_row(&self, y: u32, dwells: &mut Vec<u32>);
}

impl Dwells for Frame {
    fn size(&self) -> [u32; 2] {
        [self.width(), self.height()]
    }

    fn max_iter(&self) -> u32 {
        self.max_iter()
    }

    fn read_row(&self, y: u32, dwells: &mut Vec<u32>) {
        self.read_row(y, dwells);
    }
}

/// A row as runs of equal dwells. Each word has a dwell in its low bits, and its run's length less one in the others.
pub struct CodedRow(Box<[u32]>);

impl CodedRow {
    /// They hold the largest max_iter.
    const DWELL_BITS: u32 = 25;

    /// Codes a row's dwells.
    pub fn new(mut dwells: &[u32]) -> Self {
        let mut words = Vec::new();
        dispatch!(Level::new(), simd => {
            while let Some(&dwell) = dwells.first() {
                let length = leading(simd, &dwells[..dwells.len().min(1 << (32 - Self::DWELL_BITS))], [dwell; 2]);
                words.push((length as u32 - 1) << Self::DWELL_BITS | dwell);
                dwells = &dwells[length..];
            }
        });
        Self(words.into())
    }
}

/// A frame in run-length code. Most large frames take a small part of a [`Frame`]'s memory.
pub struct CodedFrame {
    /// Pixels in a row.
    pub width: u32,
    /// The largest dwell that it may hold.
    pub max_iter: u32,
    /// From the top.
    pub rows: Vec<CodedRow>,
}

impl Dwells for CodedFrame {
    fn size(&self) -> [u32; 2] {
        [self.width, self.rows.len() as u32]
    }

    fn max_iter(&self) -> u32 {
        self.max_iter
    }

    fn read_row(&self, y: u32, dwells: &mut Vec<u32>) {
        dwells.clear();
        dwells.reserve(self.width as usize);
        dispatch!(Level::new(), _simd => {
            for &word in &self.rows[y as usize].0 {
                let length = (word >> CodedRow::DWELL_BITS) as usize + 1;
                dwells.resize(dwells.len() + length, word % (1 << CodedRow::DWELL_BITS));
            }
        });
    }
}
