//! Cutting a kernel's blocks into launches that end soon enough.

/// A desktop resets a card that is busy with one launch for about two seconds.
const SECONDS_UNDER_A_WATCHDOG: f64 = 0.25;
/// Without a watchdog a tile is one launch, and this only sizes the tiles so that progress shows. It is generous, since
/// most pixels stop early, and each launch idles the card while its slowest pixel ends.
const SECONDS: f64 = 120.0;

/// How much one launch may do.
#[derive(Clone, Copy)]
pub(super) struct LaunchBudget {
    /// The most iterations, assuming that no pixel escapes or repeats.
    pub steps: u64,
    /// With fewer blocks than it has multiprocessors, a card would finish no sooner.
    fewest_blocks: u32,
}

/// Some of a grid's blocks, in columns and rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Launch {
    pub first: [u32; 2],
    pub size: [u32; 2],
}

impl LaunchBudget {
    pub fn new(steps_per_second: f64, has_watchdog: bool, multiprocessors: u32) -> Self {
        let (seconds, fewest_blocks) =
            if has_watchdog { (SECONDS_UNDER_A_WATCHDOG, multiprocessors) } else { (SECONDS, u32::MAX) };
        Self { steps: (steps_per_second * seconds) as u64, fewest_blocks }
    }

    /// Launches that cover a grid: whole rows of it, or else parts of one row.
    pub fn launches(self, [columns, rows]: [u32; 2], steps_in_block: u64) -> impl Iterator<Item = Launch> {
        let blocks =
            (self.steps / steps_in_block.max(1)).clamp(self.fewest_blocks.into(), u32::MAX.into()) as u32;
        let (width, height) = (blocks.min(columns), (blocks / columns).max(1));
        (0..rows).step_by(height as usize).flat_map(move |y| {
            let launch =
                move |x| Launch { first: [x, y], size: [width.min(columns - x), height.min(rows - y)] };
            (0..columns).step_by(width as usize).map(launch)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn launches_cover_each_block_once_and_keep_to_the_allowance() {
        for (steps_in_block, most_blocks) in [(0, 70), (3, 70), (10, 25), (35, 7), (50, 5), (u64::MAX, 3)] {
            let (mut runs, budget) = ([[0; 7]; 10], LaunchBudget::new(1000.0, true, 3));
            for Launch { first: [x, y], size: [width, height] } in budget.launches([7, 10], steps_in_block) {
                assert!(width * height <= most_blocks, "{steps_in_block}: {width} x {height}");
                for (row, column) in (y..y + height).flat_map(|row| (x..x + width).map(move |x| (row, x))) {
                    runs[row as usize][column as usize] += 1;
                }
            }
            assert_eq!(runs, [[1; 7]; 10], "{steps_in_block}");
        }
    }

    #[test]
    fn without_a_watchdog_a_grid_is_one_launch() {
        let launches: Vec<_> = LaunchBudget::new(1000.0, false, 3).launches([7, 10], u64::MAX).collect();
        assert_eq!(launches, [Launch { first: [0, 0], size: [7, 10] }]);
    }
}
