//! Computing a picture's samples a strip at a time, and averaging their colours in linear light.

use rayon::prelude::*;

use super::frames::allocate;
use crate::scene::Sampling;
use crate::scene::palette::Colouring;
use crate::{Backend, Effort, Frame, Progress, Result};

/// About this many samples are held at once.
const STRIP_SAMPLES: u32 = 1 << 22;

/// Some rows of a picture.
pub(crate) struct PictureStrip<'a> {
    pub top: u32,
    /// The dwells of their samples.
    pub samples: &'a Frame,
    /// Row by row, for [`Colouring::direct`].
    pub colours: Vec<Vec<u32>>,
}

/// Converts between sRGB levels and linear light.
struct SrgbTable {
    of_level: [f32; 256],
    /// The linear value at which each level rounds up to the next.
    thresholds: [f32; 255],
}

impl SrgbTable {
    fn new() -> Self {
        let light = |level: f64| match level / 255.0 {
            low @ ..=0.04045 => (low / 12.92) as f32,
            high => ((high + 0.055) / 1.055).powf(2.4) as f32,
        };
        Self {
            of_level: std::array::from_fn(|n| light(n as f64)),
            thresholds: std::array::from_fn(|n| light(n as f64 + 0.5)),
        }
    }

    /// Averages colours in linear light. Alpha is linear already, and is averaged as it is.
    fn mean(&self, colours: impl Iterator<Item = [u8; 4]>) -> [u8; 4] {
        let (mut sums, mut alphas, mut count) = ([0.0; 3], 0, 0);
        for colour in colours {
            (0..3).for_each(|n| sums[n] += self.of_level[usize::from(colour[n])]);
            (alphas, count) = (alphas + u32::from(colour[3]), count + 1);
        }
        let [red, green, blue] = sums
            .map(|sum| self.thresholds.partition_point(|&threshold| threshold <= sum / count as f32) as u8);
        [red, green, blue, ((alphas + count / 2) / count) as u8]
    }
}

/// Hands each strip to `take`, from the top. The progress is in samples.
pub(crate) fn supersample(
    backend: &dyn Backend,
    Sampling { picture, samples, factor }: &Sampling,
    progress: Progress<'_>,
    mut take: impl FnMut(PictureStrip<'_>) -> Result<()>,
) -> Result<Effort> {
    let (colouring, srgb, side) = (picture.colouring(), SrgbTable::new(), *factor as usize);
    let (rows, mut effort) = ((STRIP_SAMPLES / (factor * samples.width())).max(1), Effort::default());
    for top in (0..picture.height()).step_by(rows as usize) {
        let strip = samples.rows(factor * top, factor * rows);
        let mut frame = allocate(strip.width(), strip.height(), strip.max_iter())?;
        effort.add(backend.compute(&strip, frame.band(), progress)?);
        let row = |lines: &mut Vec<Vec<u32>>, y: u32| {
            (factor * y..).zip(&mut *lines).for_each(|(y, line)| frame.read_row(y, line));
            let pixel = |x: usize| {
                let dwells = lines.iter().flat_map(|line| &line[side * x..][..side]);
                Colouring::packed(srgb.mean(dwells.map(|&dwell| colouring.rgba(dwell))))
            };
            (0..picture.width() as usize).map(pixel).collect()
        };
        let colours =
            (0..strip.height() / factor).into_par_iter().map_init(|| vec![Vec::new(); side], row).collect();
        take(PictureStrip { top, samples: &frame, colours })?;
    }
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
}
