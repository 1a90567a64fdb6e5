//! Timing several subjects in one run.

use std::error::Error;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The median of the seconds that `pass` gives for each of N subjects. Each has 100 passes, or stops after so many
/// `seconds`. They take turns, so that a busy spell of the machine hits all alike. A turn is ten
/// passes, because a short pass is faster or slower for what ran just before it.
pub fn medians<const N: usize>(seconds: f64, mut pass: impl FnMut(usize) -> Result<f64>) -> Result<[f64; N]> {
    let mut all = [const { Vec::new() }; N];
    for subject in (0..100 * N).map(|pass| pass / 10 % N) {
        if all[subject].iter().sum::<f64>() < seconds {
            all[subject].push(pass(subject)?);
        }
    }
    Ok(all.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    }))
}
