//! Mariani–Silver subdivision: which squares are tried, and which may be filled. The CPU and the
//! GPU follow the same rules, so they give the same frame.

mod cpu;

use crate::compute::reference::{Cutoff, Line};
use crate::scene::{FloatNumbers, Numbers, Ratio, Real};
use crate::{Cpu, Crop, Scene};

/// A square is split into this many parts along each side.
pub(crate) const SPLIT: u32 = 4;
/// The frame is first cut into up to this many squares along its longer side.
const ACROSS: u32 = 32;
/// No square is smaller, and none is split into parts this small: they would miss more detail.
const SMALL: u32 = 32;

/// A [`Cpu`] or a [`Gpu`](crate::Gpu) that fills in squares whose border has one dwell.
///
/// It can miss detail that is thinner than a pixel where it crosses a border, so it is no
/// reference to [`check`](crate::check) against.
#[derive(Clone, Debug)]
pub struct Subdivided<B>(pub B);

/// Squares of one size that cover a frame. The last column and row may be cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Squares {
    pub side: u32,
    pub columns: u32,
    pub rows: u32,
}

impl Squares {
    /// The sizes that a frame is cut into, largest first.
    pub fn levels(scene: &Scene) -> impl Iterator<Item = Self> {
        let (width, height) = (scene.width(), scene.height());
        let largest = width.max(height).div_ceil(ACROSS).next_power_of_two().max(SMALL);
        let sides =
            std::iter::successors(Some(largest), |side| Some(side / SPLIT).filter(|&part| part > SMALL));
        sides.map(move |side| Self { side, columns: width.div_ceil(side), rows: height.div_ceil(side) })
    }

    pub fn count(self) -> usize {
        (self.columns * self.rows) as usize
    }
}

/// The point 0, which tells whether a border of one dwell can have deeper points within it.
///
/// It never has shallower ones. The points deeper than d are one connected piece around 0 if 0 is
/// among them, as it always is for the Mandelbrot set, so a border of dwell d encloses them only
/// if it encloses 0. If 0 is not among them they are islands, which could lie anywhere.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin {
    /// The nearest pixel, which may lie outside the frame.
    pub pixel: [i32; 2],
    pub dwell: u32,
}

impl Origin {
    pub fn of(scene: &Scene) -> Self {
        /// Moves the anchor to 0, and gives where it was, in steps.
        fn recentre<T: Real>(numbers: &mut FloatNumbers<T>) -> [f64; 2] {
            let anchor = std::mem::take(&mut numbers.anchor);
            [0, 1].map(|axis| anchor[axis].into() / numbers.step[axis].into())
        }
        let mut at_zero = scene.clone();
        at_zero.offset = [0, 0];
        let anchor = match &mut at_zero.numbers {
            Numbers::F32(numbers) => recentre(numbers),
            Numbers::F64(numbers) => recentre(numbers),
            Numbers::Fixed(numbers) | Numbers::Wide(numbers) => {
                let anchor = std::mem::take(&mut numbers.anchor);
                [0, 1].map(|axis| {
                    (&Ratio::from(anchor[axis].clone()) / &numbers.step[axis].clone().into()).approximate()
                })
            }
        };
        let dwell = Cpu::best().dwells(&at_zero, &[Line::pixel([0, 0])], Cutoff::none(scene));
        let pixel = [0, 1].map(|axis| (-anchor[axis].round().clamp(-1e6, 1e6)) as i32 - scene.offset[axis]);
        Self { pixel, dwell: dwell[0] }
    }

    /// Whether a square whose whole border has this dwell may be filled with it.
    fn allows(self, square: Crop, dwell: u32, max_iter: u32) -> bool {
        let within = |at: i32, start: u32, size: u32| (0..size as i32).contains(&(at - start as i32));
        let holds_origin =
            within(self.pixel[0], square.x, square.width) && within(self.pixel[1], square.y, square.height);
        dwell == max_iter || (dwell < self.dwell && !holds_origin)
    }
}
