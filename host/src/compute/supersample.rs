//! Computing a picture's samples a strip at a time, and averaging their colours in linear light.

use rayon::prelude::*;

use super::frames::allocate;
use crate::scene::Sampling;
use crate::scene::palette::Colouring;
use crate::system::overlap::one_ahead;
use crate::{Backend, Effort, Frame, Progress, Result};

/// A strip has about this many samples, and two strips are held at once.
const STRIP_SAMPLES: u32 = 1 << 22;
/// Linear light is cut into this many equal ranges. Two thresholds are at least 1/3295 apart, so no range holds two.
const LIGHT_RANGES: usize = 4096;

/// Some rows of a picture.
pub(crate) struct PictureStrip {
    pub top: u32,
    /// The dwells of their samples.
    pub samples: Frame,
    /// For [`Colouring::direct`].
    pub colours: Frame,
}

/// Converts between sRGB levels and linear light.
struct SrgbTable {
    of_level: [f32; 256],
    /// The linear value at which each level rounds up to the next. The last is above full light.
    thresholds: [f32; 256],
    /// The level at the start of each range, and at full light.
    first_levels: [u8; LIGHT_RANGES + 1],
}

impl SrgbTable {
    fn new() -> Self {
        let light = |level: f64| match level / 255.0 {
            low @ ..=0.04045 => (low / 12.92) as f32,
            high => ((high + 0.055) / 1.055).powf(2.4) as f32,
        };
        let thresholds: [f32; 256] = std::array::from_fn(|n| light(n as f64 + 0.5));
        let level = |light: f32| thresholds.partition_point(|&threshold| threshold <= light) as u8;
        Self {
            of_level: std::array::from_fn(|n| light(n as f64)),
            first_levels: std::array::from_fn(|n| level(n as f32 / LIGHT_RANGES as f32)),
            thresholds,
        }
    }

    /// The nearest level to a light of 0 to 1.
    fn level(&self, light: f32) -> u8 {
        let first = self.first_levels[(light * LIGHT_RANGES as f32) as u32 as usize];
        first + u8::from(self.thresholds[usize::from(first)] <= light)
    }

    /// Averages colours in linear light. Alpha is linear already, and is averaged as it is.
    fn mean(&self, colours: impl Iterator<Item = [u8; 4]>) -> [u8; 4] {
        let (sums, alphas, count) = colours.fold(([0.0; 3], 0, 0), |(sums, alphas, count), colour| {
            let sums: [f32; 3] = std::array::from_fn(|n| sums[n] + self.of_level[usize::from(colour[n])]);
            (sums, alphas + u32::from(colour[3]), count + 1)
        });
        let [red, green, blue] = sums.map(|sum| self.level(sum / count as f32));
        [red, green, blue, ((alphas + count / 2) / count) as u8]
    }

    /// A frame of colours, with a pixel for each `factor` × `factor` samples.
    fn averaged(&self, samples: &Frame, colouring: &Colouring, factor: u32) -> Result<Frame> {
        let (width, side) = (samples.width() / factor, factor as usize);
        let mut colours = allocate(width, samples.height() / factor, u32::MAX)?;
        let rows: Vec<_> = colours.band().split(1).zip(0..).collect();
        let no_lines = || vec![Vec::new(); side];
        rows.into_par_iter().for_each_init(no_lines, |lines, (mut row, y)| {
            (factor * y..).zip(&mut *lines).for_each(|(y, line)| samples.read_row(y, line));
            let pixel = |x: usize| {
                let dwells = lines.iter().flat_map(|line| &line[side * x..][..side]);
                Colouring::packed(self.mean(dwells.map(|&dwell| colouring.rgba(dwell))))
            };
            row.write(0, 0, &Vec::from_iter((0..width as usize).map(pixel)));
        });
        Ok(colours)
    }
}

/// Hands each strip to `take`, from the top, while the next is computed. The progress is in samples.
pub(crate) fn supersample(
    backend: &dyn Backend,
    Sampling { picture, samples, factor }: &Sampling,
    progress: Progress<'_>,
    mut take: impl FnMut(PictureStrip) -> Result<()>,
) -> Result<Effort> {
    let (colouring, srgb) = (picture.colouring(), SrgbTable::new());
    let (rows, mut effort) = ((STRIP_SAMPLES / (factor * samples.width())).max(1), Effort::default());
    let compute = |top| {
        let strip = samples.rows(factor * top, factor * rows);
        let mut frame = allocate(strip.width(), strip.height(), strip.max_iter())?;
        effort.add(backend.compute(&strip, frame.band(), progress)?);
        Ok((top, frame))
    };
    one_ahead((0..picture.height()).step_by(rows as usize).map(compute), |(top, samples)| {
        take(PictureStrip { top, colours: srgb.averaged(&samples, &colouring, *factor)?, samples })
    })?;
    Ok(effort)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_colour_is_its_own_mean_and_half_of_white_is_188() {
        let srgb = SrgbTable::new();
        for (level, count) in (0..=255).flat_map(|level| [1, 9, 256].map(|count| (level, count))) {
            assert_eq!(srgb.mean(std::iter::repeat_n([level; 4], count)), [level; 4]);
        }
        assert_eq!(srgb.mean([[0; 4], [255; 4]].into_iter()), [188, 188, 188, 128]);
    }

    #[test]
    fn a_level_changes_exactly_at_its_threshold() {
        let srgb = SrgbTable::new();
        for (level, threshold) in (0..255).zip(srgb.thresholds) {
            assert_eq!([threshold.next_down(), threshold].map(|light| srgb.level(light)), [level, level + 1]);
        }
    }
}
