//! The plot of frame time against resources, laid out for the page's SVG.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::analyse::clock::Clock;
use crate::analyse::explore::{Candidate, Ranking};
use crate::text::{duration, percent};

/// The plot's extent. It stretches to the page's width, so x is in thousandths of that width, and y is in pixels.
const ACROSS: [f64; 2] = [0.0, 1000.0];
const UP: [f64; 2] = [360.0, 0.0];
/// Designs closer together than this share a dot, which bounds the page's size.
const DOT_PITCH: f64 = 5.0;

#[derive(Clone, Serialize)]
pub(super) struct Plot {
    height: f64,
    /// Each tick's place and label.
    x_ticks: Vec<(f64, String)>,
    y_ticks: Vec<(f64, String)>,
    /// The dots of the designs off the front, as an SVG path.
    others: String,
    /// One for each format, the fastest first.
    fronts: Vec<Front>,
}

#[derive(Clone, Serialize)]
struct Front {
    format: String,
    points: Vec<Marker>,
}

#[derive(Clone, Serialize)]
struct Marker {
    x: f64,
    y: f64,
    label: String,
    title: String,
    simulated: bool,
}

/// A logarithmic axis.
struct Axis {
    range: [f64; 2],
    pixels: [f64; 2],
}

impl Axis {
    fn around(values: impl Iterator<Item = f64> + Clone, pixels: [f64; 2]) -> Self {
        Self {
            range: [values.clone().fold(f64::MAX, f64::min) / 1.5, values.fold(0.0, f64::max) * 1.5],
            pixels,
        }
    }

    fn place(&self, value: f64) -> f64 {
        let part = (value / self.range[0]).ln() / (self.range[1] / self.range[0]).ln();
        (self.pixels[0] + part * (self.pixels[1] - self.pixels[0])).round()
    }

    fn ticks(&self, label: impl Fn(f64) -> String) -> Vec<(f64, String)> {
        let steps: &[f64] = match self.range[1] / self.range[0] {
            3000.0.. => &[1.0],
            10.0.. => &[1.0, 2.0, 5.0],
            _ => &[1.0, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0],
        };
        let round = (-12..12).flat_map(|power| steps.iter().map(move |step| step * 10f64.powi(power)));
        round
            .filter(|value| (self.range[0]..=self.range[1]).contains(value))
            .map(|value| (self.place(value), label(value)))
            .collect()
    }
}

pub(super) fn plot(rankings: &[&Ranking], clock: Clock) -> Plot {
    let seconds = |candidate: &Candidate| clock.seconds(candidate.cycles);
    let on_fronts = rankings.iter().flat_map(|ranking| &ranking.front);
    let (x, y) =
        (Axis::around(on_fronts.clone().map(|c| c.share), ACROSS), Axis::around(on_fronts.map(seconds), UP));
    let place = |candidate: &Candidate| [x.place(candidate.share), y.place(seconds(candidate))];

    let is_inside = |&[x, y]: &[f64; 2]| (ACROSS[0]..ACROSS[1]).contains(&x) && (UP[1]..UP[0]).contains(&y);
    let others = rankings.iter().flat_map(|ranking| &ranking.all).map(place).filter(is_inside);
    let others: BTreeSet<_> =
        others.map(|dot| dot.map(|at| ((at / DOT_PITCH).round() * DOT_PITCH) as u32)).collect();
    let front = |ranking: &&Ranking| {
        let point = |candidate: &Candidate| {
            let ([x, y], design) = (place(candidate), &candidate.design);
            let (time, share) = (duration(seconds(candidate)), percent(candidate.share));
            Marker {
                x,
                y,
                label: format!("{}×{}", design.units(), design.unroll()),
                title: format!("{design}: {time}, {share} of the part"),
                simulated: candidate.is_simulated,
            }
        };
        Front {
            format: ranking.front[0].design.format().to_string(),
            points: ranking.front.iter().map(point).collect(),
        }
    };
    let mut by_speed = rankings.to_vec();
    by_speed.sort_by_key(|ranking| ranking.front[0].cycles);
    Plot {
        height: UP[0],
        x_ticks: x.ticks(|share| format!("{}%", (1e6 * share).round() / 1e4)),
        y_ticks: y.ticks(|seconds| duration(seconds * 1.000_001).replace(".00 ", " ").replace(".0 ", " ")),
        others: others.iter().map(|[x, y]| format!("M{x} {y}h0")).collect(),
        fronts: by_speed.iter().map(front).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_has_enough_ticks_to_be_read() {
        for (least, spread) in
            (0..100).flat_map(|n| [1.0, 4.5, 100.0, 1e5].map(|spread| (1.03f64.powi(-n), spread)))
        {
            let ticks = Axis::around([least, least * spread].into_iter(), ACROSS).ticks(|_| String::new());
            assert!((3..=12).contains(&ticks.len()), "{least} × {spread}: {ticks:?}");
        }
    }
}
