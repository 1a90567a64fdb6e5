//! The ways to say which part of the plane a frame shows.

use super::{Decimal, Ratio};
use crate::error::require;
use crate::setting::{CENTER, PRESET, RESOLUTION, SPAN, Setting, VIEW};
use crate::{Error, Result};

/// The significant figures of a computed span, which are more than any format has.
pub(crate) const FIGURES: u32 = 170;

#[derive(Clone)]
pub(super) enum View {
    Corners([Decimal; 4]),
    Centred { center: [Decimal; 2], span: Decimal },
    Stepped { center: [Decimal; 2], step: f64 },
}

/// How much of each axis a frame must show at least, whatever its shape.
#[derive(Clone, Debug)]
pub(crate) struct ViewExtent {
    pub width: Ratio,
    pub height: Ratio,
}

impl ViewExtent {
    /// The span that shows it in a frame of this size.
    pub(super) fn span(&self, (width, height): (u32, u32)) -> Decimal {
        let by_height = &(&self.height * &width.into()) / &height.into();
        let is_taller = (&self.width - &by_height).is_negative();
        Decimal::to_figures(if is_taller { &by_height } else { &self.width }, FIGURES)
    }
}

/// The middle of two numbers.
pub(super) fn midway(one: &Decimal, other: &Decimal) -> Decimal {
    Decimal::to_figures(&(&(&one.ratio() + &other.ratio()) / &2.into()), FIGURES)
}

/// The middle of a view by its corners, and its width and height.
pub(super) fn center_and_size([a, b, c, d]: &[Decimal; 4]) -> ([Decimal; 2], [Decimal; 2]) {
    let distance =
        |from: &Decimal, to: &Decimal| Decimal::to_figures(&(&to.ratio() - &from.ratio()).abs(), FIGURES);
    ([midway(a, c), midway(b, d)], [distance(a, c), distance(b, d)])
}

/// One axis of a view.
#[derive(Clone)]
pub(super) struct ExactAxis {
    pub anchor: Decimal,
    pub anchor_pixel: u32,
    /// The step of fixed point, which is exact.
    pub step: Ratio,
    /// The step of floating point, which is computed in `f64`.
    pub float_step: f64,
}

/// The settings that gave a view, for an error message: the first setting, and then the text that follows its name.
#[derive(Clone)]
pub(super) struct ViewSource(pub Setting, pub String);

impl ViewSource {
    pub fn refused(&self, why: &str) -> Error {
        Error::about(self.0, format!("{}: {why}", self.1))
    }
}

impl View {
    /// The two axes, and the settings that gave them. `is_flipped` puts +i downwards in a centred view.
    pub fn axes(self, size: [u32; 2], is_flipped: bool) -> Result<([ExactAxis; 2], ViewSource)> {
        let require_finite =
            |numbers: &[&Decimal], source: &ViewSource| match numbers.iter().all(|n| n.is_finite()) {
                true => Ok(()),
                false => Err(source.refused("every number must be finite")),
            };
        let middle = |anchor: [Decimal; 2], steps: [(Ratio, f64); 2]| {
            [0, 1].map(|axis| {
                let (step, float_step) = steps[axis].clone();
                ExactAxis { anchor: anchor[axis].clone(), anchor_pixel: size[axis] / 2, step, float_step }
            })
        };
        Ok(match self {
            Self::Corners(corners) => {
                let [a, b, c, d] = &corners;
                let source = ViewSource(VIEW, format!("{a:?},{b:?},{c:?},{d:?}"));
                require_finite(&[a, b, c, d], &source)?;
                let axis = |(from, to, pixels): (&Decimal, &Decimal, u32)| ExactAxis {
                    anchor: from.clone(),
                    anchor_pixel: 0,
                    step: &(&to.ratio() - &from.ratio()) / &pixels.into(),
                    float_step: (to.nearest() - from.nearest()) / f64::from(pixels),
                };
                ([(a, c, size[0]), (b, d, size[1])].map(axis), source)
            }
            Self::Centred { center: [a, b], span } => {
                require!(
                    span.is_positive(),
                    SPAN,
                    "{span:?}: must be above 0 (use {VIEW} to mirror a picture)"
                );
                let source = ViewSource(CENTER, format!("{a:?},{b:?} {SPAN} {span:?}"));
                require_finite(&[&a, &b, &span], &source)?;
                let step = |pixels: i32| (&span.ratio() / &pixels.into(), span.nearest() / f64::from(pixels));
                let across = size[0].cast_signed();
                (middle([a, b], [across, if is_flipped { across } else { -across }].map(step)), source)
            }
            Self::Stepped { center, step } => (
                middle(center, [step; 2].map(|step| (Ratio::of_float(step), step))),
                ViewSource(PRESET, format!("starpu {RESOLUTION} {}x{}", size[0], size[1])),
            ),
        })
    }
}
