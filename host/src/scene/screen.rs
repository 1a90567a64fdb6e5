//! A scene as a board's screen holds it, and where the buttons take it.

use mandelpipe_hdl::screen::{INSIDE, PAN_PIXELS, Shades, registers as reg};
use mandelpipe_hdl::{Encoding, Fraction};
use num_bigint::BigInt;

use super::view::FIGURES;
use super::{Decimal, FixedNumbers, FloatNumbers, Numbers, Real, Scene, SceneBuilder, wrapped};
use crate::error::require;
use crate::setting::VIDEO;
use crate::{Design, Move, Result};

/// The buttons pan outwards until the centre is this far from 0.
const REACH: f64 = 2.0;
/// They zoom out until the view is this wide.
const WIDEST: f64 = 8.0;
/// Fixed point holds the numbers that are nearer to 0 than this.
const FIXED_RANGE: f64 = 8.0;

#[derive(Clone)]
pub(crate) struct ScreenView {
    pub scene: Scene,
    /// How often the buttons may still zoom in, and out.
    zooms_left: [u32; 2],
}

/// What a move does to one axis.
#[derive(Clone, Copy)]
enum Change {
    Pan { is_back: bool },
    Halve,
    Double,
    None,
}

impl ScreenView {
    /// For a scene of the screen's size.
    pub fn new(scene: &Scene) -> Result<Self> {
        let [centre, step] = scene.centre_and_step().map(|pair| pair.map(|part| part.approximate()));
        let sides = [scene.width(), scene.height()].map(f64::from);
        // The furthest from 0 that panning can take a pixel, after zooming out `zooms` times.
        let furthest = |zooms: i32| {
            let of_axis = |axis: usize| {
                let step = step[axis].abs() * 2f64.powi(zooms);
                centre[axis].abs().max(REACH + f64::from(PAN_PIXELS) * step) + step * sides[axis] / 2.0
            };
            of_axis(0).max(of_axis(1))
        };
        let (least_step, range) = match Encoding::of(scene.format()) {
            Encoding::Single => (spacing_at(centre, f32::MANTISSA_DIGITS), f64::INFINITY),
            Encoding::Double => (spacing_at(centre, f64::MANTISSA_DIGITS), f64::INFINITY),
            Encoding::Fixed(fraction) | Encoding::Wide(fraction) => {
                (0.5f64.powi(fraction.bits() as i32), FIXED_RANGE)
            }
        };
        require!(
            furthest(0) < range,
            VIDEO,
            ": the view is so wide that the buttons could take it beyond ±8, where {} ends; take a span of up to {WIDEST}",
            scene.format()
        );
        let (finest, span) = (step[0].abs().min(step[1].abs()), step[0].abs() * sides[0]);
        let zooms_in = (1..).take_while(|&zooms| finest / 2f64.powi(zooms) >= least_step).count();
        let zooms_out =
            (1..).take_while(|&zooms| span * 2f64.powi(zooms) <= WIDEST && furthest(zooms) < range).count();
        Ok(Self { scene: scene.clone(), zooms_left: [zooms_in as u32, zooms_out as u32] })
    }

    /// The register writes that put the view on a board. They don't include the palette.
    pub fn writes(&self, design: &Design) -> Result<Vec<(u32, u32)>> {
        let arguments = self.scene.job(design, None)?.writes(design).into_iter();
        let copies = arguments.filter(|&(address, _)| reg::has_copy(address));
        let mut writes: Vec<_> = copies.map(|(address, word)| (reg::COPIES + address, word)).collect();
        let middle = self.scene.middle();
        let centre = [0, 1].map(|axis| match &self.scene.numbers {
            Numbers::F32(numbers) => numbers.coordinate(axis, middle[axis]).bits().into(),
            Numbers::F64(numbers) => numbers.coordinate(axis, middle[axis]).bits().into(),
            Numbers::Fixed(numbers) | Numbers::Wide(numbers) => {
                wrapped(&numbers.place(axis, middle[axis]), design.format().bits() + Fraction::GUARD)
            }
        });
        writes.extend(reg::centre_writes(design.format(), &centre));
        writes.extend([reg::ZOOMS_IN, reg::ZOOMS_OUT].into_iter().zip(self.zooms_left));
        writes.push((reg::SHADE_SHIFT, self.shades().shift));
        Ok(writes)
    }

    pub fn shades(&self) -> Shades {
        Shades::new(self.scene.max_iter())
    }

    /// Each shade's colour as 0xRRGGBB, if any dwell has that shade.
    pub fn palette(&self) -> Vec<Option<u32>> {
        let (colours, shades) = (self.scene.colouring(), self.shades());
        let colour = |dwell| u32::from_be_bytes(colours.rgba(dwell)) >> 8;
        (0..=INSIDE).map(|shade| shades.first_dwell(shade).map(colour)).collect()
    }

    /// The view after a move. `home` is the one that the board starts on.
    pub fn after(&self, one: Move, home: &Self) -> Self {
        let [zooms_in, zooms_out] = self.zooms_left;
        let pan = |is_back| Change::Pan { is_back };
        let (changes, zooms_left) = match one {
            Move::Home => return home.clone(),
            Move::Left | Move::Right => ([pan(one == Move::Left), Change::None], self.zooms_left),
            Move::Up | Move::Down => ([Change::None, pan(one == Move::Up)], self.zooms_left),
            Move::ZoomIn if zooms_in > 0 => ([Change::Halve; 2], [zooms_in - 1, zooms_out + 1]),
            Move::ZoomOut if zooms_out > 0 => ([Change::Double; 2], [zooms_in + 1, zooms_out - 1]),
            _ => ([Change::None; 2], self.zooms_left),
        };
        let (mut scene, middle) = (self.scene.clone(), self.scene.middle());
        for (axis, change) in changes.into_iter().enumerate() {
            match &mut scene.numbers {
                Numbers::F32(numbers) => change_float(numbers, axis, middle[axis], change),
                Numbers::F64(numbers) => change_float(numbers, axis, middle[axis], change),
                Numbers::Fixed(numbers) | Numbers::Wide(numbers) => {
                    change_fixed(numbers, axis, middle[axis], change)
                }
            }
        }
        scene.offset = [scene.width(), scene.height()].map(|side| -((side / 2) as i32));
        Self { scene, zooms_left }
    }

    /// Finds the settings with the shortest centre and span that give exactly this view, if there are any.
    pub fn settings(&self, given: &SceneBuilder) -> Option<SceneBuilder> {
        let [[re, im], [step, down]] = self.scene.centre_and_step();
        let size = (self.scene.width(), self.scene.height());
        let given =
            given.clone().view(None).crop(None).resolution(size).flip((!down.is_negative()).then_some(true));
        let with = |[re, im, span]: [Decimal; 3]| {
            let settings = given.clone().exact_center([re, im]).exact_span(span);
            let built = settings.build().ok()?;
            (built.numbers == self.scene.numbers && built.offset == self.scene.offset).then_some(settings)
        };
        let exact = [re, im, &step * &size.0.into()];
        let mut numbers = exact.each_ref().map(|number| Decimal::to_figures(number, FIGURES));
        with(numbers.clone())?;
        for n in 0..numbers.len() {
            let shortened = |figures: u32| {
                let mut shorter = numbers.clone();
                shorter[n] = Decimal::to_figures(&exact[n], figures);
                with(shorter.clone()).map(|_| shorter)
            };
            numbers = (1..=FIGURES).find_map(shortened)?;
        }
        with(numbers)
    }
}

/// The widest gap between a floating-point format's numbers, anywhere that the view's centre can get to.
fn spacing_at(centre: [f64; 2], digits: u32) -> f64 {
    let binade = centre[0].abs().max(centre[1].abs()).max(REACH).log2().floor();
    (binade + 1.0 - f64::from(digits)).exp2()
}

/// Applies a change to one axis, and moves the anchor to the middle pixel.
fn change_float<T: Real>(numbers: &mut FloatNumbers<T>, axis: usize, middle: i32, change: Change) {
    let (mut centre, step) = (numbers.coordinate(axis, middle), &mut numbers.step[axis]);
    match change {
        Change::Pan { is_back } => {
            let pan = *step * T::nearest(f64::from(PAN_PIXELS) * if is_back { -1.0 } else { 1.0 });
            if centre.into().abs() < REACH || centre.into() * pan.into() < 0.0 {
                centre = centre + pan;
            }
        }
        Change::Halve => *step = *step * T::nearest(0.5),
        Change::Double => *step = *step + *step,
        Change::None => {}
    }
    numbers.anchor[axis] = centre;
}

/// Like [`change_float`], in fixed point.
fn change_fixed(numbers: &mut FixedNumbers, axis: usize, middle: i32, change: Change) {
    let reach = BigInt::from(REACH as i32) << (numbers.fraction + Fraction::GUARD);
    let (mut centre, step) = (numbers.place(axis, middle), &mut numbers.step[axis]);
    match change {
        Change::Pan { is_back } => {
            let pan = &*step * PAN_PIXELS * if is_back { -1i32 } else { 1 };
            if (-&reach..reach).contains(&centre) || centre.sign() != pan.sign() {
                centre += pan;
            }
        }
        Change::Halve => *step /= 2,
        Change::Double => *step *= 2,
        Change::None => {}
    }
    numbers.anchor[axis] = centre;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Format;

    fn after(format: &str, moves: &[(Move, usize)]) -> ([f64; 2], f64) {
        let settings = Scene::builder()
            .resolution((640, 480))
            .center([-0.5, 0.0])
            .span(2.5)
            .format(format.parse::<Format>().unwrap());
        let home = ScreenView::new(&settings.build().unwrap()).unwrap();
        let moves = moves.iter().flat_map(|&(one, count)| std::iter::repeat_n(one, count));
        let view = moves.fold(home.clone(), |view, one| view.after(one, &home));
        let rebuilt = view.settings(&settings).unwrap().build().unwrap();
        assert_eq!((rebuilt.warning(), &rebuilt.numbers), (None, &view.scene.numbers));
        let [centre, step] = view.scene.centre_and_step().map(|pair| pair.map(|part| part.approximate()));
        (centre, step[0])
    }

    #[test]
    fn the_buttons_stop_at_what_a_format_resolves_and_at_the_sets_surroundings() {
        for (format, finest) in [("q4.8", -8), ("q4.21", -21), ("q4.100", -100), ("f32", -22), ("f64", -51)] {
            assert_eq!(after(format, &[(Move::ZoomIn, 199)]), ([-0.5, 0.0], 2f64.powi(finest)));
            assert_eq!(after(format, &[(Move::ZoomIn, 199), (Move::ZoomOut, 199)]).1 * 640.0, 5.0);
            assert_eq!(after(format, &[(Move::Right, 99), (Move::Up, 99)]).0, [2.0, 2.0]);
            assert_eq!(
                after(format, &[(Move::Right, 99), (Move::Left, 1), (Move::Down, 1)]).0,
                [1.875, -0.125]
            );
            assert_eq!(
                after(format, &[(Move::Left, 3), (Move::ZoomIn, 1), (Move::Home, 1)]),
                after(format, &[])
            );
        }
    }
}
