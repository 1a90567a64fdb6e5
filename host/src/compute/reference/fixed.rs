//! The vector kernel for fixed point whose parts fit 32 bits. The lanes are plain arrays, because
//! only the compiler's own vectoriser knows the 32 × 32 → 64-bit multiply.

use fearless_simd::Simd;

use super::Line;
use crate::Scene;
use crate::scene::NarrowNumbers;

pub(super) const MAX_FRACTION_BITS: u32 = 28;
const LANES: usize = 32;
/// The iterations between two checks of the lanes.
const ROUND: u32 = 8;

#[inline(always)]
pub(super) fn line<S: Simd>(_: S, scene: &Scene, numbers: &NarrowNumbers, line: Line, out: &mut [u32]) {
    let (axis, start) = (line.axis, line.pixel(scene, 0));
    let across = numbers.coordinate(1 - axis, start[1 - axis]) as i64;
    let limit = numbers.limit(scene.inclusive) as i64;
    for (out, first) in out.chunks_mut(LANES).zip((start[axis]..).step_by(LANES)) {
        // Spare lanes repeat the last pixel.
        let along = std::array::from_fn(|lane| {
            numbers.coordinate(axis, first + lane.min(out.len() - 1) as i32) as i64
        });
        let z = line.point(along, [across; LANES]);
        let c = numbers.julia.map_or(z, |c| c.map(|part| [part as i64; LANES]));
        let dwells = iterate(z, &c, numbers.fraction, limit, scene.max_iter());
        out.iter_mut().zip(dwells).for_each(|(out, dwell)| *out = (dwell as u32).min(scene.max_iter()));
    }
}

type Lanes = [i64; LANES];

#[inline(always)]
fn iterate([mut re, mut im]: [Lanes; 2], c: &[Lanes; 2], fraction: u32, limit: i64, max_iter: u32) -> Lanes {
    // A part clamped to ±5 is still outside, and it fits 32 bits.
    let far = 5 << fraction;
    let (mut alive, mut dwells) = ([1; LANES], [0; LANES]);
    let (mut remembered, mut remember_at) = ([re, im], 2 * ROUND);
    for done in (ROUND..max_iter + ROUND).step_by(ROUND as usize) {
        for _ in 0..ROUND {
            for lane in 0..LANES {
                let narrow = |part: i64| i64::from(part.max(-far).min(far) as i32);
                let (x, y) = (narrow(re[lane]), narrow(im[lane]));
                alive[lane] &= i64::from(x * x + y * y < limit);
                dwells[lane] += alive[lane];
                re[lane] = ((x * x - y * y) >> fraction) + c[0][lane];
                im[lane] = ((x * y) >> (fraction - 1)) + c[1][lane];
            }
        }
        let mut any_alive = 0;
        for lane in 0..LANES {
            let repeats = alive[lane]
                & i64::from((re[lane] == remembered[0][lane]) & (im[lane] == remembered[1][lane]));
            dwells[lane] |= -repeats & i64::from(u32::MAX);
            alive[lane] ^= repeats;
            any_alive |= alive[lane];
        }
        if any_alive == 0 {
            break;
        }
        if done >= remember_at {
            (remembered, remember_at) = ([re, im], done + done / 2);
        }
    }
    dwells
}
