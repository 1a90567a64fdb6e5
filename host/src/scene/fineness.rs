//! Whether a format can tell a view's pixels apart, and which one would.

use mandelpipe_hdl::Encoding;

use super::numbers::{Exact, Real};
use crate::Format;
use crate::setting::FORMAT;

/// The points along each side of a Julia set's view whose orbits are followed.
const SAMPLES: u32 = 4;
/// The most steps that each is followed for.
const FOLLOWED: u32 = 4096;
/// A format is best if pixels lie so many of its least steps apart.
const AMPLE: f64 = 16.0;

/// A distance between neighbouring pixels' numbers, and the size of those numbers.
#[derive(Clone, Copy)]
struct Gap {
    distance: f64,
    size: f64,
}

impl Gap {
    /// The distance in the format's least steps at that size.
    fn steps(self, format: Format) -> f64 {
        let binade = self.size.log2().floor();
        let spacing = match Encoding::of(format) {
            Encoding::Single => (binade - 23.0).max(f32::LEAST_INPUT.into()),
            Encoding::Fixed(fraction) => -f64::from(fraction.bits()),
            Encoding::Double => (binade - 52.0).max(f64::LEAST_INPUT.into()),
        };
        self.distance / spacing.exp2()
    }
}

impl Exact {
    /// A warning if the format makes one point of neighbouring pixels.
    pub fn too_fine_for(&self, format: Format) -> Option<String> {
        let fault = self.coarseness(format)?;
        Some(format!("the view is too fine for {format}, so {fault}; {}", self.advice(format)))
    }

    /// What goes wrong, if the format is too coarse for the view.
    pub fn coarseness(&self, format: Format) -> Option<&'static str> {
        match self.pixel_room(format) {
            ..1.0 => Some("neighbouring pixels coincide"),
            _ if self.orbit_room(format) < 1.0 => Some("neighbouring pixels merge as they are iterated"),
            _ => None,
        }
    }

    /// Names the nearest format that resolves the view.
    pub fn advice(&self, format: Format) -> String {
        let fixed: Vec<_> = Format::all().filter(|format| matches!(format, Format::Fixed(_))).collect();
        let first = |formats: &[Format], room: f64| {
            let will_do = |&format: &Format| {
                self.pixel_room(format) >= room && self.orbit_room(format) >= room && self.fits(format)
            };
            formats.iter().copied().find(will_do)
        };
        let (in_f64, in_fixed) = (|| first(&[Format::F64], 1.0), |room| first(&fixed, room));
        // Fixed point that is as fine as f64 is many times slower in software.
        let finer = match Encoding::of(format) {
            Encoding::Fixed(_) => in_fixed(AMPLE).or_else(in_f64),
            Encoding::Single | Encoding::Double => in_f64().or_else(|| in_fixed(AMPLE)),
        };
        let finer = finer.or_else(|| in_fixed(1.0));
        finer.map_or("the view is too deep for any format".into(), |finer| {
            format!("{FORMAT} {finer} would do")
        })
    }

    /// The least distance between neighbouring pixels, in the format's least steps.
    fn pixel_room(&self, format: Format) -> f64 {
        let gap = |(axis, pixels): (usize, i32)| Gap {
            distance: self.step[axis].abs(),
            size: self.coordinate(axis, pixels.into()).abs(),
        };
        let gaps = self.ends().filter(|&(axis, _)| self.size[axis] > 1).map(gap);
        gaps.map(|gap| gap.steps(format)).fold(f64::INFINITY, f64::min)
    }

    /// The same along the orbits of a Julia set, for the typical pixel. Its pixels share one c, so
    /// two that meet at any step stay together, and z² + c draws them closer wherever z is small.
    fn orbit_room(&self, format: Format) -> f64 {
        let steps = (0..2).filter(|&axis| self.size[axis] > 1).map(|axis| self.step[axis].abs());
        let Some((c, step)) = self.julia.zip(steps.reduce(f64::min)) else {
            return f64::INFINITY;
        };
        let start = |axis: usize, n: u32| {
            let across = (f64::from(n) + 0.5) / f64::from(SAMPLES) * f64::from(self.size[axis] - 1);
            self.coordinate(axis, f64::from(self.offset[axis]) + across)
        };
        let room = |n| self.tightest([start(0, n % SAMPLES), start(1, n / SAMPLES)], c, step, format);
        let mut rooms: Vec<_> = (0..SAMPLES * SAMPLES).map(room).collect();
        rooms.sort_by(f64::total_cmp);
        rooms[rooms.len() / 2]
    }

    /// The least room between an orbit and its neighbour. Orbits that don't escape close in on each
    /// other in any format, so only their first step counts.
    fn tightest(&self, [mut re, mut im]: [f64; 2], c: [f64; 2], mut distance: f64, format: Format) -> f64 {
        let (mut first, mut least) = (None, f64::INFINITY);
        for _ in 0..self.max_iter.min(FOLLOWED) {
            let norm = re * re + im * im;
            if norm >= self.radius * self.radius {
                return least;
            }
            distance *= 2.0 * norm.sqrt();
            (re, im) = (re * re - im * im + c[0], 2.0 * re * im + c[1]);
            least = least.min(Gap { distance, size: re.abs().max(im.abs()) }.steps(format));
            first.get_or_insert(least);
        }
        first.unwrap_or(least)
    }

    fn coordinate(&self, axis: usize, pixels: f64) -> f64 {
        self.anchor[axis] + pixels * self.step[axis]
    }
}
