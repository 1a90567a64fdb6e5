//! What was timed, as the rows of Altis's table or as the points of a sweep.

use std::fmt;

use serde::Serialize;

use super::power::BenchPower;
use crate::analyse::platform::UartTime;
use crate::setup::work_split::WorkSplit;
use crate::{Mismatches, Scene};

/// The times of one scene, or of a sweep.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BenchResult {
    /// The scene's times, unless a sweep was asked for.
    #[serde(flatten)]
    pub times: Option<BenchTimes>,
    /// The sweep's sizes, the smallest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sweep: Vec<SweepPoint>,
    /// What was timed.
    pub device: String,
    /// The runs of each scene.
    pub passes: u32,
    /// The pixels that differ from the reference's, if they were checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mismatches: Option<u64>,
    /// What went wrong, if that check failed, or if the power command did after its first reading.
    #[serde(skip)]
    pub failure: Option<String>,
}

/// The times of one scene.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BenchTimes {
    /// The pixels in the frame.
    pub pixels: u64,
    /// Where the times come from.
    pub basis: Basis,
    /// The rows of Altis's table.
    pub results: Vec<BenchRow>,
    /// What they rest on, if they are a design's.
    #[serde(flatten)]
    pub modelled: Option<Modelled>,
    /// Its watts and joules, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub power: Option<BenchPower>,
    #[serde(flatten)]
    pub(crate) work_split: WorkSplit,
    #[serde(skip)]
    pub(crate) scene: Scene,
    #[serde(skip)]
    pub(crate) mismatches: Option<Mismatches>,
    /// The seconds of the quickest pass.
    #[serde(skip)]
    pub(super) best: f64,
}

/// What a design's times rest on.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Modelled {
    /// The frame's clocks.
    pub cycles: u64,
    /// The design's clock.
    pub clock_mhz: f64,
    /// The link to the host, in 10⁹ bytes a second.
    pub link_gbps: f64,
    /// The rows that the model ran on.
    pub modelled_rows: u32,
    /// On a board: the least time until the frame has come over its serial line.
    pub wait_seconds: Option<f64>,
    #[serde(skip)]
    pub(crate) wait: Option<UartTime>,
}

/// Where a time comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Basis {
    /// A clock on this machine.
    Measured,
    /// The timing model, on every row.
    Modelled,
    /// The timing model, on a sample of the rows.
    Estimated,
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Measured => "measured",
            Self::Modelled => "modelled",
            Self::Estimated => "estimated",
        })
    }
}

/// One quantity over all the passes, in the columns of Altis's table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BenchRow {
    /// The quantity, such as `mandelbrot_kernel_time`.
    pub test: &'static str,
    /// The frame's size and max_iter.
    pub atts: String,
    /// What the numbers are in.
    pub units: &'static str,
    /// The median.
    pub median: f64,
    /// The mean.
    pub mean: f64,
    /// The standard deviation of the passes themselves.
    pub stddev: f64,
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
}

/// One size of a sweep.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepPoint {
    /// The frame's side.
    pub size: u32,
    /// Its max_iter, which a preset can make follow the side.
    pub max_iter: u32,
    /// The quickest pass, in nanoseconds a pixel.
    pub ns_per_pixel: f64,
    /// Where that comes from.
    pub basis: Basis,
    /// Its watts and joules, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub power: Option<BenchPower>,
}

/// The seconds of one run.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub kernel: f64,
    pub transfer: f64,
}

impl BenchTimes {
    pub(super) fn new(scene: &Scene, passes: &[Pass], basis: Basis, mismatches: Option<Mismatches>) -> Self {
        let (width, height) = (scene.width(), scene.height());
        let size = if width == height { width.to_string() } else { format!("{width}x{height}") };
        let row = |test, units, value: &dyn Fn(&Pass) -> f64| {
            let [median, mean, stddev, min, max] = statistics(passes.iter().map(value).collect());
            let atts = format!("img:{size},iter:{}", scene.max_iter());
            BenchRow { test, atts, units, median, mean, stddev, min, max }
        };
        let total = row("mandelbrot_total_time", "sec", &|pass| pass.kernel + pass.transfer);
        Self {
            pixels: scene.pixels(),
            basis,
            best: total.min,
            results: vec![
                row("mandelbrot_kernel_time", "sec", &|pass| pass.kernel),
                row("mandelbrot_parity", "N", &|pass| pass.transfer / pass.kernel),
                total,
                row("mandelbrot_transfer_time", "sec", &|pass| pass.transfer),
                row("mandelbrot_kernel_rate", "Mpix/s", &|pass| scene.pixels() as f64 / pass.kernel / 1e6),
            ],
            modelled: None,
            power: None,
            work_split: WorkSplit::default(),
            scene: scene.clone(),
            mismatches,
        }
    }

    pub(super) fn point(&self) -> SweepPoint {
        SweepPoint {
            size: self.scene.width(),
            max_iter: self.scene.max_iter(),
            ns_per_pixel: self.best * 1e9 / self.pixels as f64,
            basis: self.basis,
            power: self.power.clone(),
        }
    }
}

/// The median, mean, standard deviation, least and greatest. The deviation is that of the values
/// themselves, not an estimate for more of them.
fn statistics(mut values: Vec<f64>) -> [f64; 5] {
    values.sort_by(f64::total_cmp);
    let (count, least) = (values.len(), values[0]);
    let median = values[(count - 1) / 2].midpoint(values[count / 2]);
    // Summed above the least, so that equal values have exactly their own mean and no deviation.
    let mean = least + values.iter().map(|value| value - least).sum::<f64>() / count as f64;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count as f64;
    [median, mean, variance.sqrt(), least, values[count - 1]]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statistics_match_a_worked_example() {
        assert_eq!(statistics(vec![9.0, 4.0, 2.0, 5.0, 4.0, 7.0, 4.0, 5.0]), [4.5, 5.0, 2.0, 2.0, 9.0]);
        assert_eq!(statistics(vec![3.0, 1.0, 8.0])[0], 3.0);
        assert_eq!(statistics(vec![0.1; 10]), [0.1, 0.1, 0.0, 0.1, 0.1]);
    }
}
