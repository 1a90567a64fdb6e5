//! The pixels of a row that lie in the proved interior, and so need no steps.

use std::ops::Range;

use mandelpipe_hdl::Interior;

use super::Line;
use crate::Scene;
use crate::scene::{FloatNumbers, Numbers, Real};

/// The runs of interior pixels in a line, as columns and in order.
pub(super) fn runs(scene: &Scene, line: &Line) -> impl Iterator<Item = Range<u32>> {
    let (first, length) = (line.columns.start, line.columns.len());
    let [x, y] = [scene.offset[0] + first as i32, scene.offset[1] + line.y as i32];
    let spans = match scene.numbers.is_julia() {
        true => Default::default(),
        false => Interior::of(scene.format()).spans(cell(scene, 1, y)),
    };
    // Rounding keeps the order of a row's points, so each span is one run.
    let column = |n: usize| cell(scene, 0, x + n as i32);
    let mut runs = spans.map(|span| match span.is_empty() {
        true => 0..0,
        false if column(0) <= column(length - 1) => {
            leading(length, |n| column(n) < span.start)..leading(length, |n| column(n) < span.end)
        }
        false => leading(length, |n| column(n) >= span.end)..leading(length, |n| column(n) >= span.start),
    });
    runs.sort_by_key(|run| run.start);
    runs.into_iter()
        .filter(|run| !run.is_empty())
        .map(move |run| first + run.start as u32..first + run.end as u32)
}

/// The cell of the coordinate that is `pixels` from the anchor pixel.
fn cell(scene: &Scene, axis: usize, pixels: i32) -> i32 {
    fn of_float<T: Real>(numbers: &FloatNumbers<T>, axis: usize, pixels: i32) -> i32 {
        (numbers.coordinate(axis, pixels).into() * f64::from(1 << Interior::CELL_BITS)).floor() as i32
    }
    match &scene.numbers {
        Numbers::F32(numbers) => of_float(numbers, axis, pixels),
        Numbers::F64(numbers) => of_float(numbers, axis, pixels),
        Numbers::Fixed(numbers) => {
            (numbers.narrow().coordinate(axis, pixels) << Interior::CELL_BITS >> numbers.fraction) as i32
        }
        Numbers::Wide(numbers) => (numbers.coordinate(axis, pixels)
            >> (numbers.fraction - Interior::CELL_BITS))
            .try_into()
            .expect("a pixel is near 0"),
    }
}

/// A binary search for the first number below `length` that fails the test. Those that pass must all come first.
fn leading(length: usize, passes: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, length);
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if passes(middle) { (middle + 1, high) } else { (low, middle) };
    }
    low
}
