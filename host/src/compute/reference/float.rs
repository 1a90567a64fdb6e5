//! The vector kernel for `f32` and `f64`.
//!
//! Three things make it fast, and none changes a dwell:
//! - Several vectors are stepped together, which hides the latency of each operation.
//! - While no lane escapes, the escape test is made only once a round.
//! - A z that repeats bit for bit will never escape, so its pixel is finished.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{SimdFloatElement, SimdMask};

use super::{Line, Pixels};
use crate::Scene;
use crate::scene::{FloatNumbers, Real};

const VECTORS: usize = 4;
/// The iterations between two checks of the lanes.
const ROUND: u32 = 8;

/// Runs the body for each of the [`VECTORS`]. A closure might not be inlined, and would then be
/// compiled without the vector instructions.
macro_rules! each {
    ($n:ident => $body:expr) => {
        [
            {
                let $n = 0;
                $body
            },
            {
                let $n = 1;
                $body
            },
            {
                let $n = 2;
                $body
            },
            {
                let $n = 3;
                $body
            },
        ]
    };
}

#[inline(always)]
pub(super) fn line<S: Simd, T: Real + SimdFloatElement>(
    simd: S,
    scene: &Scene,
    numbers: &FloatNumbers<T>,
    line: Line,
    out: &mut [u32],
) {
    if numbers.can_be_tiny() {
        blocks::<S, T, T::Native<S>, true>(simd, scene, numbers, line, out);
    } else {
        blocks::<S, T, T::Native<S>, false>(simd, scene, numbers, line, out);
    }
}

#[inline(always)]
fn blocks<S: Simd, T: Real + SimdFloatElement, V: SimdFloat<S, Element = T>, const TINY: bool>(
    simd: S,
    scene: &Scene,
    numbers: &FloatNumbers<T>,
    line: Line,
    out: &mut [u32],
) {
    let limits = (numbers.limit(scene.inclusive), numbers.safe_constant_squared());
    let (axis, start) = (line.axis, line.pixel(scene, 0));
    let across = V::splat(simd, numbers.coordinate(1 - axis, start[1 - axis]));

    let whole = |n: i32| T::nearest(n.into());
    let lanes = V::from_fn(simd, |lane| whole(lane as i32));
    // Spare lanes repeat the last pixel.
    let last = V::splat(simd, whole(start[axis] + out.len() as i32 - 1));
    for (out, first) in out.chunks_mut(VECTORS * V::LEN).zip((start[axis]..).step_by(VECTORS * V::LEN)) {
        let along = each!(n => (lanes + whole(first + (n * V::LEN) as i32)).min(last) * numbers.step[axis] + numbers.anchor[axis]);
        let z = each!(n => line.point(along[n], across));
        block::<S, V, TINY>(z, numbers.julia, limits, [scene.max_iter(); 2], out);
    }
}

/// Computes scattered pixels, and may give up on them after `steps`. It is a function of its own, since a choice
/// between the two within [`line()`] slows that by a tenth or more.
#[inline(always)]
pub(super) fn listed<S: Simd, T: Real + SimdFloatElement>(
    simd: S,
    scene: &Scene,
    numbers: &FloatNumbers<T>,
    pixels: &[[u32; 2]],
    steps: u32,
    out: &mut [u32],
) {
    let (limits, lanes) =
        ((numbers.limit(scene.inclusive), numbers.safe_constant_squared()), T::Native::<S>::LEN);
    for (pixels, out) in pixels.chunks(VECTORS * lanes).zip(out.chunks_mut(VECTORS * lanes)) {
        // Spare lanes repeat the last pixel.
        let pixel = |n: usize| Pixels::Listed(pixels).pixel(scene, n.min(pixels.len() - 1));
        let part = |axis: usize, n: usize| numbers.coordinate(axis, pixel(n)[axis]);
        let z =
            each!(n => [0, 1].map(|axis| T::Native::<S>::from_fn(simd, |lane| part(axis, n * lanes + lane))));
        // The test for a tiny part changes nothing where there can be none.
        block::<S, T::Native<S>, true>(z, numbers.julia, limits, [scene.max_iter(), steps], out);
    }
}

/// The dwells of the points in `z`. `limit` is the |z|² of an escape, and below `safe_c_squared` every escape is final.
#[inline(always)]
fn block<S: Simd, V: SimdFloat<S, Element: Real>, const TINY: bool>(
    z: [[V; 2]; VECTORS],
    julia: Option<[V::Element; 2]>,
    (limit, safe_c_squared): (V::Element, V::Element),
    [max_iter, steps]: [u32; 2],
    out: &mut [u32],
) {
    let simd = z[0][0].token();
    let c = match julia {
        Some([re, im]) => [[V::splat(simd, re), V::splat(simd, im)]; VECTORS],
        None => z,
    };
    let risky = each!(n => norm(c[n]).simd_ge(V::splat(simd, safe_c_squared)));
    let dwells = iterate::<S, V, TINY>(z, c, risky, V::splat(simd, limit), max_iter, steps);
    for (out, dwells) in out.chunks_mut(V::LEN).zip(dwells) {
        let dwells: [u32; 16] = from_fn(|lane| dwells[lane % V::LEN].count());
        // With a length that is known, the copy is one store and not a call.
        match out.len() == V::LEN {
            true => out[..V::LEN].copy_from_slice(&dwells[..V::LEN]),
            false => out.iter_mut().zip(dwells).for_each(|(out, dwell)| *out = dwell),
        }
    }
}

#[inline(always)]
fn norm<S: Simd, V: SimdFloat<S>>([re, im]: [V; 2]) -> V {
    re * re + im * im
}

#[inline(always)]
fn step<S: Simd, V: SimdFloat<S, Element: Real>, const TINY: bool>([re, im]: [V; 2], c: [V; 2]) -> [V; 2] {
    // Doubling is exact, so this is (ri + ri) + c.im whether or not it is fused.
    let new_im = (re * im).mul_add(V::splat(re.token(), Real::nearest(2.0)), c[1]);
    let zero = V::splat(re.token(), Default::default());
    let new_im = if TINY {
        new_im.abs().simd_lt(V::splat(re.token(), Real::TINY)).select(zero, new_im)
    } else {
        new_im
    };
    [(re * re - im * im) + c[0], new_im]
}

#[inline(always)]
fn any<S: Simd, M: SimdMask<S>>([a, b, c, d]: [M; VECTORS]) -> bool {
    (a | b | c | d).any_true()
}

/// The dwells, as whole numbers: they stop at 2²⁴, so even `f32` counts them exactly.
/// A `risky` lane could come back inside after its escape.
#[inline(always)]
fn iterate<S: Simd, V: SimdFloat<S, Element: Real>, const TINY: bool>(
    mut z: [[V; 2]; VECTORS],
    c: [[V; 2]; VECTORS],
    risky: [V::Mask; VECTORS],
    limit: V,
    max_iter: u32,
    steps: u32,
) -> [V; VECTORS] {
    let simd = limit.token();
    let (one, most) = (V::splat(simd, Real::nearest(1.0)), V::splat(simd, Real::nearest(max_iter.into())));
    let mut alive = [V::Mask::splat(simd, true); VECTORS];
    let zero = V::splat(simd, Default::default());
    let mut dwells = [zero; VECTORS];
    let (mut remembered, mut remember_at) = (z, 2 * ROUND);
    let (mut done, mut is_calm) = (0, false);

    while done < steps {
        if is_calm {
            let mut ahead = z;
            for _ in 0..ROUND {
                ahead = each!(n => step::<S, V, TINY>(ahead[n], c[n]));
            }
            is_calm = !any(each!(n => alive[n] & !norm(ahead[n]).simd_lt(limit)));
            if is_calm {
                z = ahead;
                dwells = each!(n => alive[n].select(dwells[n] + V::splat(simd, Real::nearest(ROUND.into())), dwells[n]));
            }
        }
        if !is_calm {
            let before = alive;
            if any(risky) {
                for _ in 0..ROUND {
                    alive = each!(n => alive[n] & norm(z[n]).simd_lt(limit));
                    dwells = each!(n => dwells[n] + alive[n].select(one, zero));
                    z = each!(n => step::<S, V, TINY>(z[n], c[n]));
                }
            } else {
                // No lane comes back, so none has to be remembered as gone. That frees four registers.
                for _ in 0..ROUND {
                    alive = each!(n => norm(z[n]).simd_lt(limit));
                    dwells = each!(n => dwells[n] + alive[n].select(one, zero));
                    z = each!(n => step::<S, V, TINY>(z[n], c[n]));
                }
                alive = each!(n => alive[n] & before[n]);
            }
            is_calm = !any(each!(n => (before[n] ^ alive[n]) | (alive[n] & risky[n])));
        }
        done += ROUND;

        let repeats =
            each!(n => alive[n] & z[n][0].simd_eq(remembered[n][0]) & z[n][1].simd_eq(remembered[n][1]));
        dwells = each!(n => repeats[n].select(most, dwells[n]));
        alive = each!(n => alive[n] ^ repeats[n]);
        if !any(alive) {
            break;
        }
        if done >= remember_at {
            (remembered, remember_at) = (z, done + done / 2);
        }
    }
    each!(n => dwells[n].min(most))
}
