//! Evenly spaced rows that stand for a scene which is too large to compute.

use super::Scene;
use super::numbers::Numbers;

/// Pixels × max_iter of Altis's size 3. Anything larger is sampled.
const LARGEST_WHOLE: u64 = 16_384 * 16_384 * 512;
/// The fewest rows in a sample, and the fewest for each unit.
const SAMPLE_ROWS: u32 = 256;
const ROWS_PER_UNIT: u32 = 16;

impl Scene {
    /// The scene, or if it is too large, enough of its rows to model a design that has `units`.
    pub(crate) fn sample(&self, units: u32) -> Self {
        let wanted = SAMPLE_ROWS.max(ROWS_PER_UNIT * units);
        let is_whole = self.pixels() * u64::from(self.max_iter) <= LARGEST_WHOLE;
        self.thinned(if is_whole { 1 } else { 1 << (self.height / wanted).max(1).ilog2() })
    }

    /// One row in every `spacing`. That is a power of two, which scales the step exactly, so the
    /// rows are the scene's own.
    fn thinned(&self, spacing: u32) -> Self {
        debug_assert!(spacing.is_power_of_two());
        let mut thinned = self.rows(0, self.height / spacing);
        thinned.offset[1] = -(-self.offset[1]).div_euclid(spacing as i32);
        match &mut thinned.numbers {
            Numbers::F32(numbers) => numbers.step[1] *= spacing as f32,
            Numbers::F64(numbers) => numbers.step[1] *= f64::from(spacing),
            Numbers::Fixed(numbers) | Numbers::Wide(numbers) => numbers.step[1] *= spacing,
        }
        thinned
    }
}
