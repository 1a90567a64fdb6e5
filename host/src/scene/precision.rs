//! Whether a format can tell a view's pixels apart. Distances are held as their
//! logarithms, since a view may be deeper than an `f64` can say.

use mandelpipe_hdl::{Encoding, Fraction};
use num_bigint::BigInt;

use super::exact::{ExactNumbers, Radius, RoundError, widest_format};
use super::{Numbers, Ratio, Real};
use crate::setting::{FORMAT, RADIUS};
use crate::{Error, Format, Result};

/// The points along each side of a Julia set's view whose orbits are followed.
const SAMPLES: u32 = 4;
/// The most iterations that each is followed for.
const MAX_ORBIT_STEPS: u32 = 4096;
/// Orbits are followed in `f64` if pixels lie at least 2 to this power apart.
const SHALLOW: f64 = -40.0;
/// A format resolves a view if its precision is this many bits finer than the distance between two pixels.
const GUARD: f64 = 4.0;

/// The base-2 logarithm of the smallest distance between neighbouring pixels' numbers.
#[derive(Clone, Copy)]
struct Spacing {
    distance: f64,
    /// The distance relative to the numbers' binary exponent, which is what counts in floating point.
    relative: f64,
}

impl Spacing {
    const NONE: Self = Self { distance: f64::INFINITY, relative: f64::INFINITY };

    fn new(distance: f64, size: f64) -> Self {
        Self { distance, relative: distance - size.floor() }
    }

    fn least(self, other: Self) -> Self {
        Self { distance: self.distance.min(other.distance), relative: self.relative.min(other.relative) }
    }

    /// By how many bits the format's precision is finer than this spacing. It is negative if the format is too coarse.
    fn spare_bits(self, format: Format) -> f64 {
        let float = |bits: f64, least: i32| (self.relative + bits).min(self.distance - f64::from(least));
        match Encoding::of(format) {
            Encoding::Single => float(23.0, f32::LEAST_INPUT),
            Encoding::Double => float(52.0, f64::LEAST_INPUT),
            // A step that falls short by less than half its last guard bit is rounded up.
            Encoding::Fixed(fraction) | Encoding::Wide(fraction) => {
                self.distance + f64::from(fraction.bits())
                    - (1.0 - 0.5 / f64::from(1 << Fraction::GUARD)).log2()
            }
        }
    }
}

/// The precision that a view needs.
#[derive(Clone)]
pub(super) struct Precision {
    pub exact: ExactNumbers,
    pixels: Spacing,
    /// The spacing along some orbits of a Julia set. Its pixels share one c, so two that meet at any iteration stay
    /// together, and z² + c draws them closer wherever z is small.
    orbits: Vec<Spacing>,
}

impl Precision {
    pub fn of(exact: ExactNumbers) -> Self {
        let anchors = exact.axes.each_ref().map(|axis| axis.anchor.ratio());
        let point = |axis: usize, pixels: &Ratio| &anchors[axis] + &(pixels * &exact.axes[axis].step);
        let spacing = |(axis, pixels): (usize, i32)| {
            Spacing::new(exact.axes[axis].step.log2(), point(axis, &pixels.into()).log2())
        };
        let pixels = exact
            .ends()
            .filter(|&(axis, _)| exact.size[axis] > 1)
            .map(spacing)
            .fold(Spacing::NONE, Spacing::least);

        let start = |axis: usize, n: u32| {
            let across = (f64::from(n) + 0.5) / f64::from(SAMPLES) * f64::from(exact.size[axis] - 1);
            point(axis, &Ratio::of_float(f64::from(exact.offset[axis]) + across))
        };
        // No format resolves a view that is deeper, whatever its orbits do.
        let julia = exact
            .julia
            .as_ref()
            .filter(|_| pixels.distance.is_finite() && pixels.spare_bits(widest_format()) >= 0.0);
        let orbits = julia.map_or(Vec::new(), |c| {
            let [columns, rows] = [0, 1].map(|axis| (0..SAMPLES).map(|n| start(axis, n)).collect::<Vec<_>>());
            let (c, radius) = (c.each_ref().map(|part| part.ratio()), exact.radius.in_format(Format::F64));
            let orbit =
                OrbitTracer::new(&c, pixels.distance, radius.nearest(), exact.max_iter.min(MAX_ORBIT_STEPS));
            rows.iter().flat_map(|im| columns.iter().map(|re| orbit.min_spacing([re, im]))).collect()
        });
        Self { exact, pixels, orbits }
    }

    /// The scene's numbers in a format. If it is too coarse for them, the error says what would do.
    pub fn round(&self, format: Format) -> Result<Numbers> {
        self.exact.round(format).map_err(|error| match error {
            RoundError::Invalid(error) => error,
            RoundError::TooSmall(error)
                if self.coarseness(format).is_none() && !matches!(format, Format::Fixed(_)) =>
            {
                error
            }
            RoundError::TooSmall(error) => error.with_advice(&self.advice()),
        })
    }

    /// A warning if the format can't tell neighbouring pixels apart.
    pub fn warning(&self, format: Format) -> Option<String> {
        let fault = self.coarseness(format)?;
        Some(format!("the view is too fine for {format}, so {fault}; {}", self.advice()))
    }

    /// Whether the format holds the scene, with [`GUARD`] bits to spare.
    pub fn is_resolved_by(&self, format: Format) -> bool {
        self.spare_bits(format) >= GUARD && self.exact.round(format).is_ok()
    }

    /// Fails with the reason if no format can draw the scene.
    pub fn require_a_format(&self) -> Result<()> {
        if self.spare_bits(Format::F64) >= GUARD {
            // The view is not too deep, so any error is reported by floating point's limits, which are the wider ones.
            return self.round(Format::F64).map(drop);
        }
        if self.spare_bits(widest_format()) < 0.0 && self.pixels.distance.is_finite() {
            return Err(self.exact.source.refused(&self.too_deep()));
        }
        if let Radius::Chosen(radius) = &self.exact.radius
            && *radius != self.exact.radius.in_every_format()
        {
            let rule =
                "this view is too deep for floating point, and in fixed point the radius must be 2 to 4";
            return Err(Error::about(RADIUS, format!("{radius:?}: {rule}")));
        }
        self.round(widest_format()).map(drop)
    }

    /// What goes wrong, if the format is too coarse for the view.
    fn coarseness(&self, format: Format) -> Option<&'static str> {
        match self.pixels.spare_bits(format) {
            ..0.0 => Some("neighbouring pixels coincide"),
            _ if self.spare_bits(format) < 0.0 => Some("neighbouring pixels merge as they are iterated"),
            _ => None,
        }
    }

    /// By how many bits the format's precision is finer than the spacing of the pixels, or of the median pair of orbits
    /// if that is smaller.
    pub fn spare_bits(&self, format: Format) -> f64 {
        let mut spare: Vec<_> = self.orbits.iter().map(|spacing| spacing.spare_bits(format)).collect();
        spare.sort_by(f64::total_cmp);
        self.pixels.spare_bits(format).min(spare.get(spare.len() / 2).copied().unwrap_or(f64::INFINITY))
    }

    /// What to do about a format that is too coarse.
    fn advice(&self) -> String {
        if self.spare_bits(widest_format()) < 0.0 && self.spare_bits(Format::F64) < GUARD {
            return self.too_deep();
        }
        match self.exact.round(widest_format()) {
            Err(RoundError::Invalid(error)) if !self.is_resolved_by(Format::F64) => {
                format!("only fixed point is fine enough, but {error}")
            }
            Err(RoundError::TooSmall(_)) if !self.is_resolved_by(Format::F64) => self.too_deep(),
            _ => format!("{FORMAT} auto chooses one that is fine enough"),
        }
    }

    fn too_deep(&self) -> String {
        let steps = self.exact.axes.iter().map(|axis| -axis.step.log2());
        let bits = steps.fold(f64::from(Fraction::MOST) - self.spare_bits(widest_format()), f64::max).ceil();
        format!(
            "the view is too deep for any format: it needs {bits} fraction bits, and {} is the widest",
            widest_format()
        )
    }
}

/// Follows the orbits of a Julia set, as finely as its view needs.
struct OrbitTracer {
    /// In units of 2^−`bits`.
    c: [BigInt; 2],
    bits: u32,
    /// The base-2 logarithm of the distance between neighbouring pixels.
    distance: f64,
    radius: f64,
    steps: u32,
}

impl OrbitTracer {
    fn new(c: &[Ratio; 2], distance: f64, radius: f64, steps: u32) -> Self {
        // Near 0 a step squares the distance, which doubles its bits.
        let bits = 2 * (-distance).max(0.0) as u32 + 64;
        Self { c: c.each_ref().map(|part| part.in_units(bits)), bits, distance, radius, steps }
    }

    /// The least gap between an orbit and its neighbour.
    fn min_spacing(&self, start: [&Ratio; 2]) -> Spacing {
        let value = |units: &BigInt| Ratio::binary(units.clone(), self.bits).approximate();
        let start = start.map(|part| part.in_units(self.bits));
        if self.distance >= SHALLOW {
            let c = self.c.each_ref().map(value);
            let next = |&[re, im]: &[f64; 2]| Some([re * re - im * im + c[0], 2.0 * re * im + c[1]]);
            return self.along(std::iter::successors(Some(start.each_ref().map(value)), next));
        }
        let next = |[re, im]: &[BigInt; 2]| {
            let squared = [((re + im) * (re - im)) >> self.bits, (re * im) >> (self.bits - 1)];
            Some([0, 1].map(|axis| &squared[axis] + &self.c[axis]))
        };
        self.along(std::iter::successors(Some(start), next).map(|z| z.each_ref().map(value)))
    }

    /// Orbits that don't escape close in on each other in any format, so only their first step counts.
    fn along(&self, mut orbit: impl Iterator<Item = [f64; 2]>) -> Spacing {
        let (mut first, mut least, mut distance) = (None, Spacing::NONE, self.distance);
        let mut next = || orbit.next().expect("an orbit has no end");
        let [mut re, mut im] = next();
        for _ in 0..self.steps {
            let size = re.hypot(im);
            if size >= self.radius.min(f64::from(1 << 16)) || size.is_nan() {
                return least;
            }
            // An iteration multiplies the distance by 2|z|, or squares it if z is nearer to 0 than to its neighbour.
            distance += (1.0 + size.log2()).max(distance);
            [re, im] = next();
            least = least.least(Spacing::new(distance, re.abs().max(im.abs()).log2()));
            first.get_or_insert(least);
        }
        first.unwrap_or(least)
    }
}
