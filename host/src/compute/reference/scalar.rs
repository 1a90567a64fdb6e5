//! The definition of a dwell, one pixel at a time and with no short cut.

use super::Line;
use crate::scene::{FixedNumbers, FloatNumbers, NarrowNumbers, Numbers, Real};
use crate::{IsCancelled, Scene};

/// The dwells of these lines' pixels, one line after another.
pub(super) fn dwells(scene: &Scene, lines: &[Line], is_cancelled: IsCancelled) -> Vec<u32> {
    // `dwell` gets a pixel's place relative to the anchor pixel.
    let each = |dwell: &dyn Fn([i32; 2]) -> u32| {
        let [left, top] = scene.offset;
        let places = lines
            .iter()
            .flat_map(|line| line.columns.clone().map(|x| [left + x as i32, top + line.y as i32]));
        places.map(|pixel| if is_cancelled() { 0 } else { dwell(pixel) }).collect()
    };
    match &scene.numbers {
        Numbers::F32(numbers) => each(&|pixel| float(scene, numbers, pixel)),
        Numbers::F64(numbers) => each(&|pixel| float(scene, numbers, pixel)),
        Numbers::Fixed(numbers) => {
            let numbers = numbers.narrow();
            each(&|pixel| narrow(scene, &numbers, pixel))
        }
        Numbers::Wide(numbers) => each(&|pixel| wide(scene, numbers, pixel)),
    }
}

fn float<T: Real>(scene: &Scene, numbers: &FloatNumbers<T>, pixel: [i32; 2]) -> u32 {
    if numbers.can_be_tiny() {
        steps::<T, true>(scene, numbers, pixel)
    } else {
        steps::<T, false>(scene, numbers, pixel)
    }
}

fn steps<T: Real, const TINY: bool>(scene: &Scene, numbers: &FloatNumbers<T>, [x, y]: [i32; 2]) -> u32 {
    let (mut re, mut im) = (numbers.coordinate(0, x), numbers.coordinate(1, y));
    let [c_re, c_im] = numbers.julia.unwrap_or([re, im]);
    let (limit, zero) = (numbers.radius_squared, T::default());
    for steps in 0..scene.max_iter() {
        let (rr, ii, ri) = (re * re, im * im, re * im);
        let is_inside = if scene.inclusive { rr + ii <= limit } else { rr + ii < limit };
        if !is_inside {
            return steps;
        }
        re = (rr - ii) + c_re;
        im = (ri + ri) + c_im;
        if TINY && zero - T::TINY < im && im < T::TINY {
            im = zero;
        }
    }
    scene.max_iter()
}

fn narrow(scene: &Scene, numbers: &NarrowNumbers, [x, y]: [i32; 2]) -> u32 {
    let (mut re, mut im) = (numbers.coordinate(0, x), numbers.coordinate(1, y));
    let [c_re, c_im] = numbers.julia.unwrap_or([re, im]);
    let (radius, fraction) = (numbers.radius, numbers.fraction);
    for steps in 0..scene.max_iter() {
        // Beyond the radius on one axis is outside. Within it, a part fits 64 bits.
        if re.abs() > radius || im.abs() > radius {
            return steps;
        }
        let product = |a: i128, b: i128| i128::from(a as i64) * i128::from(b as i64);
        let (rr, ii, ri, limit) = (product(re, re), product(im, im), product(re, im), radius * radius);
        let is_inside = if scene.inclusive { rr + ii <= limit } else { rr + ii < limit };
        if !is_inside {
            return steps;
        }
        re = ((rr - ii) >> fraction) + c_re;
        im = ((2 * ri) >> fraction) + c_im;
    }
    scene.max_iter()
}

fn wide(scene: &Scene, numbers: &FixedNumbers, [x, y]: [i32; 2]) -> u32 {
    let (mut re, mut im) = (numbers.coordinate(0, x), numbers.coordinate(1, y));
    let [c_re, c_im] = numbers.julia.clone().unwrap_or([re.clone(), im.clone()]);
    let (limit, fraction) = (&numbers.radius * &numbers.radius, numbers.fraction);
    for steps in 0..scene.max_iter() {
        let (rr, ii, ri) = (&re * &re, &im * &im, re * im);
        let is_inside = if scene.inclusive { &rr + &ii <= limit } else { &rr + &ii < limit };
        if !is_inside {
            return steps;
        }
        re = ((rr - ii) >> fraction) + &c_re;
        im = ((2 * ri) >> fraction) + &c_im;
    }
    scene.max_iter()
}
