//! The cells of the plane in which no point of the Mandelbrot set escapes, whatever a format's rounding does.
//!
//! The tables are in `cells.tsv`. `proof` and `orbits` make them, and the tests hold the two together.

#[cfg(test)]
mod orbits;
#[cfg(test)]
mod proof;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::LazyLock;

use super::format::Format;

/// The rows of a table, from the real axis up to i. The lower half of the plane mirrors them.
pub(crate) const ROWS: usize = 1 << Interior::TABLE_ROW_BITS;
/// The runs of cells that a row can have: the cardioid's, and a bulb's.
pub(crate) const SPANS: usize = 2;
/// Each table serves the fixed-point formats from so many fraction bits up to the next table's. The last
/// serves floating point too.
const FRACTIONS: [u32; 9] = [8, 9, 10, 11, 12, 13, 14, 15, 20];

/// One table. Cell (column, row) is the square from (column, row) up to (column + 1, row + 1), in
/// units of 2^-[`Interior::CELL_BITS`]. Neighbouring rows of cells share a row of the table.
#[derive(Debug, PartialEq, Eq)]
pub struct Interior {
    rows: Vec<[Range<i32>; SPANS]>,
}

impl Interior {
    /// The fraction bits that tell a point's cell.
    pub const CELL_BITS: u32 = 9;
    /// Those that tell its row of the table. A further bit doubles the table here, but only widens it in a column.
    pub const TABLE_ROW_BITS: u32 = 7;
    /// A proved orbit keeps re² + im² below this, so any limit from here up is safe.
    pub const LEAST_LIMIT: u32 = 2;

    /// The table for a format.
    pub fn of(format: Format) -> &'static Self {
        static TABLES: LazyLock<Vec<Interior>> = LazyLock::new(|| parse(include_str!("cells.tsv")));
        &TABLES[table_for(format)]
    }

    /// The columns that are proved in a row of cells, which may be any. A span may be empty.
    pub fn spans(&self, row: i32) -> [Range<i32>; SPANS] {
        let mirrored = if row < 0 { !row } else { row };
        self.rows
            .get(mirrored as usize >> (Self::CELL_BITS - Self::TABLE_ROW_BITS))
            .cloned()
            .unwrap_or_default()
    }

    /// The rows of the table, from the real axis up.
    pub fn rows(&self) -> &[[Range<i32>; SPANS]] {
        &self.rows
    }

    /// Whether a cell is proved.
    pub fn contains(&self, [column, row]: [i32; 2]) -> bool {
        self.spans(row).iter().any(|span| span.contains(&column))
    }
}

fn table_for(format: Format) -> usize {
    let fraction = match format {
        Format::F32 | Format::F64 => u32::MAX,
        Format::Fixed(fraction) => fraction.bits(),
    };
    FRACTIONS.iter().rposition(|&from| from <= fraction).expect("the tables start at the narrowest format")
}

/// A line is a row, with each table's spans side by side.
fn parse(text: &str) -> Vec<Interior> {
    let number = |cell: &str| cell.parse().expect("the built-in file is tested");
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let lines: Vec<Vec<i32>> = lines.map(|line| line.split_whitespace().map(number).collect()).collect();
    let table = |n: usize| {
        let spans = |line: &Vec<i32>| {
            let ends = &line[2 * SPANS * n..];
            std::array::from_fn(|span| ends[2 * span]..ends[2 * span + 1])
        };
        Interior { rows: lines.iter().map(spans).collect() }
    };
    (0..FRACTIONS.len()).map(table).collect()
}
