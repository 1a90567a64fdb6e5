//! Choosing the fastest format in which at most 2% of the pixels differ from those of a much wider one.
//!
//! No count of guard bits can promise that, since an orbit magnifies its rounding errors, and more so the longer it is.
//! So a sample is computed in each format in turn, and in the next, which has at least 28 bits more.

use mandelpipe_hdl::Fraction;

use super::sample::{self, SamplePixel};
use crate::compute::limbs::LIMB_BITS;
use crate::compute::reference::IsCancelled;
use crate::scene::ExactScene;
use crate::{Format, Result, Scene};

/// The share of the pixels that may differ.
pub(super) const TOLERANCE_PERCENT: usize = 2;
/// A sample's sizes, each with the most pixels that may differ for a format to be taken without a larger one. Each
/// is three standard deviations under the tolerance, so a format that just misses it passes 2 times in 1,000.
const ROUNDS: [(usize, usize); 3] = [(512, 0), (1024, 6), (2048, 21)];

pub(super) fn widest() -> Format {
    Format::fixed(Fraction::MOST).expect("it is a format")
}

/// The formats that `auto` chooses from and that resolve the scene, the fastest first.
///
/// Fixed point is computed in limbs, so a format is no faster than the widest one with as many. Of up to 64 bits, it
/// is slower than `f64` or than `q4.84`.
pub(super) fn candidates(scene: &ExactScene) -> impl Iterator<Item = Format> {
    let fractions = (3 * LIMB_BITS..=Fraction::MOST - LIMB_BITS).step_by(LIMB_BITS as usize);
    let all = [Format::F32, Format::F64].into_iter().chain(fractions.filter_map(Format::fixed));
    all.chain([widest()]).filter(|&format| scene.is_resolved_by(format))
}

/// The first of the [`candidates`] that agrees with the next, or else the last.
pub(super) fn fastest(scene: &ExactScene, is_cancelled: IsCancelled) -> Result<Option<Format>> {
    let mut trials = candidates(scene).map(|format| scene.round(format).map(FormatTrial::new));
    let Some(mut narrower) = trials.next().transpose()? else { return Ok(None) };
    let pixels = sample::spread(&narrower.scene, ROUNDS[ROUNDS.len() - 1].0);
    for wider in trials {
        let mut wider = wider?;
        if narrower.agrees_with(&mut wider, &pixels, is_cancelled)? {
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

    fn agrees_with(
        &mut self,
        wider: &mut Self,
        pixels: &[SamplePixel],
        is_cancelled: IsCancelled,
    ) -> Result<bool> {
        // A small frame is tried whole. Half the tolerance is left for the wider format's own errors.
        let whole = [(pixels.len(), pixels.len() * TOLERANCE_PERCENT / 200)];
        for &(count, allowed) in if pixels.len() as u64 == self.scene.pixels() { &whole[..] } else { &ROUNDS }
        {
            let pixels = &pixels[..count];
            let pairs = self.dwells(pixels, is_cancelled)?.iter().zip(wider.dwells(pixels, is_cancelled)?);
            let differing = pairs.filter(|(ours, theirs)| ours != theirs).count();
            if differing <= allowed || 100 * differing > TOLERANCE_PERCENT * count {
                return Ok(differing <= allowed);
            }
        }
        Ok(false)
    }

    /// `pixels` is a first part of the sample.
    fn dwells(&mut self, pixels: &[SamplePixel], is_cancelled: IsCancelled) -> Result<&[u32]> {
        let new = pixels.get(self.dwells.len()..).unwrap_or_default();
        self.dwells.extend(sample::dwells(&self.scene, new, self.scene.max_iter(), is_cancelled)?);
        Ok(&self.dwells[..pixels.len()])
    }
}
