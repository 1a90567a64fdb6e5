//! Choosing the fastest format in which at most 2% of the pixels differ from those of a much wider one.
//!
//! No count of guard bits can promise that, since an orbit magnifies its rounding errors, and more so the longer it is.
//! So a sample is computed in each format in turn, and in the next, which has at least 28 bits more.

use mandelpipe_hdl::Fraction;

use super::sample;
use crate::IsCancelled;
use crate::compute::limbs::LIMB_BITS;
use crate::scene::{ExactScene, widest_format};
use crate::{Format, Result, Scene};

/// The share of the pixels that may differ.
pub(super) const TOLERANCE_PERCENT: usize = 2;
/// A sample starts with this many pixels, and doubles until the result is statistically clear.
const FIRST_SAMPLE: usize = 512;
/// The largest sample for a fixed-point format.
const LAST_SAMPLE: u64 = 2048;
/// For floating point, a sample may grow to a sixteenth of the frame, up to this size. That is worth the time, since
/// the next format is twice as slow as `f32`, and over ten times as slow as `f64`.
const LAST_FLOAT_SAMPLE: u64 = 65_536;

/// The formats that `auto` chooses from and that resolve the scene, the fastest first.
///
/// Fixed point is computed in limbs, so only the widest format for each number of limbs is worth trying. Fixed point of
/// up to 64 bits is left out: it is slower than `f64`, and has few more bits.
pub(super) fn candidates(scene: &ExactScene) -> impl Iterator<Item = Format> {
    let fractions = (3 * LIMB_BITS..=Fraction::MOST - LIMB_BITS).step_by(LIMB_BITS as usize);
    let all = [Format::F32, Format::F64].into_iter().chain(fractions.filter_map(Format::fixed));
    all.chain([widest_format()]).filter(|&format| scene.is_resolved_by(format))
}

/// The first of the [`candidates`] that agrees with the next, or else the last.
pub(super) fn fastest(scene: &ExactScene, is_cancelled: IsCancelled) -> Result<Option<Format>> {
    let mut trials = candidates(scene).map(|format| scene.round(format).map(FormatTrial::new));
    let Some(mut narrower) = trials.next().transpose()? else { return Ok(None) };
    for wider in trials {
        let mut wider = wider?;
        if narrower.agrees_with(&mut wider, is_cancelled)? {
            break;
        }
        narrower = wider;
    }
    Ok(Some(narrower.scene.format()))
}

/// A scene in one format, with the dwells of as much of the sample as has been needed.
struct FormatTrial {
    scene: Scene,
    dwells: Vec<u32>,
}

impl FormatTrial {
    fn new(scene: Scene) -> Self {
        Self { scene, dwells: Vec::new() }
    }

    /// Whether a sample shows that few enough pixels differ between the two formats.
    fn agrees_with(&mut self, wider: &mut Self, is_cancelled: IsCancelled) -> Result<bool> {
        let is_float = !matches!(self.scene.format(), Format::Fixed(_));
        let most = (self.scene.pixels() / 16)
            .clamp(LAST_SAMPLE, if is_float { LAST_FLOAT_SAMPLE } else { LAST_SAMPLE });
        let [pixels, most] = [self.scene.pixels(), most].map(|count| count as usize);
        let mut differing = |count: usize| -> Result<f64> {
            let pairs = self.dwells(count, is_cancelled)?.iter().zip(wider.dwells(count, is_cancelled)?);
            Ok(pairs.filter(|(ours, theirs)| ours != theirs).count() as f64)
        };
        let tolerated = |count: usize| (count * TOLERANCE_PERCENT) as f64 / 100.0;
        if pixels <= most {
            // The frame is tried whole. Half the tolerance is left for the wider format's own errors.
            return Ok(differing(pixels)? <= tolerated(pixels) / 2.0);
        }
        // The count of differing pixels has about its square root as its standard deviation. A format passes with
        // three of those to spare, and is given up once it is two above the share that could still pass.
        let passing = |count: usize| tolerated(count) - 3.0 * tolerated(count).sqrt();
        let mut count = FIRST_SAMPLE;
        loop {
            let (found, hopeful) = (differing(count)?, passing(most) * count as f64 / most as f64);
            if found <= passing(count) || found > hopeful + 2.0 * hopeful.sqrt() || count == most {
                return Ok(found <= passing(count));
            }
            count = most.min(2 * count);
        }
    }

    /// The dwells of the sample's first `count` pixels.
    fn dwells(&mut self, count: usize, is_cancelled: IsCancelled) -> Result<&[u32]> {
        if count > self.dwells.len() {
            let new = &sample::spread(&self.scene, count)[self.dwells.len()..];
            self.dwells.extend(sample::dwells(&self.scene, new, self.scene.max_iter(), is_cancelled)?);
        }
        Ok(&self.dwells[..count])
    }
}
