//! The proof for a format with few enough points: each one's orbit is followed until it repeats.
//!
//! It reaches nearer to the set's edge than `proof`, which must allow for the worst rounding in every step. The pixels
//! there are the slowest of all.

use std::ops::Range;

use super::Interior;

/// The most fraction bits for which this is done. Each further bit takes about six times as long.
pub(super) const MOST_FRACTION: u32 = 14;

/// The values along an axis that the coordinates in a cell are rounded down to.
pub(super) fn values(cell: i32, fraction: u32) -> Range<i64> {
    let [first, end] = [cell, cell + 1].map(|edge| i64::from(edge) << fraction);
    first >> Interior::CELL_BITS..((end - 1) >> Interior::CELL_BITS) + 1
}

/// Whether every orbit stays, in a cell and in its mirror image.
pub(super) fn proves([column, row]: [i32; 2], fraction: u32) -> bool {
    let mut ims = values(row, fraction).chain(values(!row, fraction));
    ims.all(|im| values(column, fraction).all(|re| stays([re, im], fraction)))
}

/// Whether an orbit keeps below the least limit until it repeats.
pub(super) fn stays(c: [i64; 2], fraction: u32) -> bool {
    let ([mut re, mut im], mut saved, mut steps) = (c, c, 0u64);
    while re * re + im * im < i64::from(Interior::LEAST_LIMIT) << (2 * fraction) {
        [re, im] = [((re * re - im * im) >> fraction) + c[0], ((2 * re * im) >> fraction) + c[1]];
        if [re, im] == saved {
            return true;
        }
        steps += 1;
        if steps.is_power_of_two() {
            saved = [re, im];
        }
    }
    false
}
