//! Choosing a PLL's dividers.

use std::ops::RangeInclusive;

use serde::Serialize;

/// Enough to take 133.33 for 133⅓.
const TOLERANCE: f64 = 1e-4;
/// The clocks that are tried between two PLLs.
const BETWEEN_MHZ: RangeInclusive<u32> = 20..=60;

/// output = input ÷ `divide_in` × `multiply` ÷ `divide_out`
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Pll {
    pub divide_in: u32,
    pub multiply: u32,
    pub divide_out: u32,
    pub mhz: f64,
}

/// What a family's PLL can do at its slowest speed grade. Frequencies are in MHz.
pub(crate) struct Limits {
    /// The input after its divider.
    pub detector: RangeInclusive<f64>,
    /// That, multiplied.
    pub vco: RangeInclusive<f64>,
    pub multiply: RangeInclusive<u32>,
    pub most_divide_out: u32,
    /// The output.
    pub fastest: f64,
}

impl Limits {
    /// The outputs that can be asked for.
    pub fn range(&self) -> RangeInclusive<f64> {
        (self.vco.start() / f64::from(self.most_divide_out)).ceil() + 1.0..=self.fastest
    }

    /// The closest setting that doesn't exceed `wanted`.
    pub fn solve(&self, input: f64, wanted: f64) -> Option<Pll> {
        self.closest(input, wanted, |vco| (vco / (wanted * (1.0 + TOLERANCE))).ceil())
    }

    /// The closest on either side.
    pub fn nearest(&self, input: f64, wanted: f64) -> Option<Pll> {
        self.closest(input, wanted, |vco| (vco / wanted).round().max(1.0))
    }

    /// The closest that two PLLs in a row can get. Of equals it has the fastest clock between them.
    pub fn nearest_of_two(&self, input: f64, wanted: f64) -> Option<[Pll; 2]> {
        let firsts = BETWEEN_MHZ.rev().filter_map(|mhz| self.solve(input, mhz.into()));
        let both = firsts.filter_map(|first| Some([first, self.nearest(first.mhz, wanted)?]));
        both.min_by_key(|[_, second]| distance(second.mhz, wanted))
    }

    /// Of equals it is the one with the fastest detector, which has the least jitter, and then with its VCO
    /// furthest from its limits. `divider` gives the output's for a VCO.
    fn closest(&self, input: f64, wanted: f64, divider: impl Fn(f64) -> f64) -> Option<Pll> {
        let (middle, divider) = ((self.vco.start() + self.vco.end()) / 2.0, &divider);
        let dividers = (1..=100).filter(|&divide| self.detector.contains(&(input / f64::from(divide))));
        let settings = dividers.flat_map(|divide_in| {
            self.multiply.clone().filter_map(move |multiply| {
                let vco = input * f64::from(multiply) / f64::from(divide_in);
                let divide_out = divider(vco) as u32;
                let mhz = input * f64::from(multiply) / (f64::from(divide_in) * f64::from(divide_out));
                let rank = (distance(mhz, wanted), divide_in, (vco - middle).abs() as u32);
                (self.vco.contains(&vco) && divide_out <= self.most_divide_out)
                    .then_some((rank, Pll { divide_in, multiply, divide_out, mhz }))
            })
        });
        settings.min_by_key(|&(rank, _)| rank).map(|(_, pll)| pll)
    }
}

/// In millihertz, so that equals are equal.
fn distance(mhz: f64, wanted: f64) -> u64 {
    ((mhz - wanted).abs() * 1e9).round() as u64
}
