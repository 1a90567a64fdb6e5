//! The vector kernel for fixed point of more than 64 bits. Each lane has a pixel, and takes the next as soon as
//! that is finished. A step is three squares, since 2·re·im = (re + im)² − (re² + im²).

use fearless_simd::prelude::*;
use fearless_simd::{Level, SimdMask, dispatch};

use super::{Cutoff, Pixels};
use crate::Scene;
use crate::compute::limbs::{DOUBT, LIMB_BITS, LIMB_MASK, LimbNumbers};
use crate::scene::FixedNumbers;

/// The iterations between two checks of whether a z repeats, or has reached max_iter.
const ROUND: u32 = 16;
/// The iterations between two checks for cancellation.
const LONG_ROUND: u64 = 256 * ROUND as u64;
/// The most lanes that a vector has.
const MAX_LANES: usize = 8;

pub(super) fn dwells(
    level: Level,
    scene: &Scene,
    numbers: &FixedNumbers,
    pixels: Pixels,
    cutoff: Cutoff,
    out: &mut [u32],
) {
    /// Each count of limbs is compiled separately, so only some counts are provided, and others are rounded up.
    macro_rules! with_limbs {
        ($($count:literal)*) => {
            match LimbNumbers::fewest(numbers.fraction) {
                $(..=$count => {
                    let numbers = LimbNumbers::new(numbers, scene.inclusive, $count);
                    dispatch!(level, simd => in_lanes::<_, $count>(simd, scene, &numbers, pixels, cutoff, out))
                })*
                _ => unreachable!("no format is so wide"),
            }
        };
    }
    {
        with_limbs!(4 5 6 8 10 13 16 20);
    }
}

/// A complex number in each lane: the limbs of the real parts, and those of the imaginary ones.
type Points<S, const N: usize> = [[<S as Simd>::i64s; N]; 2];

/// What a lane is doing. Times count the steps of the whole vector.
#[derive(Clone, Copy)]
struct LaneWork {
    pixel: usize,
    started_at: u64,
    /// When to remember its z next.
    remember_at: u64,
}

#[inline(always)]
fn in_lanes<S: Simd, const N: usize>(
    simd: S,
    scene: &Scene,
    numbers: &LimbNumbers,
    pixels: Pixels,
    cutoff: Cutoff,
    out: &mut [u32],
) {
    let splat = |limb: i32| S::i64s::splat(simd, limb.into());
    let (zero, max_iter) = (splat(0), scene.max_iter());
    let (mut z, mut c, mut remembered) = ([[zero; N]; 2], [[zero; N]; 2], [[zero; N]; 2]);
    let (mut masks, mut limit) = ([zero; N], [[zero; N]; 2]);
    masks.iter_mut().zip(&numbers.masks).for_each(|(lanes, &limb)| *lanes = splat(limb));
    limit.as_flattened_mut().iter_mut().zip(&numbers.limit).for_each(|(lanes, &limb)| *lanes = splat(limb));

    let (mut tasks, mut waiting, mut now) = ([None::<LaneWork>; MAX_LANES], 0..out.len(), 0);
    let mut margins = zero;
    loop {
        for (lane, place) in tasks.iter_mut().enumerate().take(S::i64s::LEN) {
            if let Some(task) = place {
                let (steps, has_escaped) = ((now - task.started_at) as u32, margins[lane] >= 0);
                let is_same = |axis: usize| (0..N).all(|n| z[axis][n][lane] == remembered[axis][n][lane]);
                // A z that repeats bit for bit will never escape.
                let repeats = is_same(0) && is_same(1);
                if !has_escaped && steps < cutoff.steps && !repeats {
                    if now >= task.remember_at {
                        copy_lane::<S, N>(&mut remembered, &z, lane);
                        task.remember_at = now + u64::from(ROUND.max(steps / 2));
                    }
                    continue;
                }
                let dwell = if repeats && !has_escaped { max_iter } else { steps - u32::from(has_escaped) };
                out[task.pixel] = dwell.min(max_iter);
            }
            *place = waiting.next().map(|pixel| LaneWork { pixel, started_at: now, remember_at: now });
            for axis in 0..2 {
                // An idle lane stays at 0, which never escapes.
                let start = place
                    .map_or([0; N], |task| numbers.coordinate(axis, pixels.pixel(scene, task.pixel)[axis]));
                let constant =
                    numbers.julia.as_ref().filter(|_| place.is_some()).map_or(&start[..], |c| &c[axis]);
                for n in 0..N {
                    (z[axis][n][lane], c[axis][n][lane]) = (start[n].into(), constant[n].into());
                }
            }
            copy_lane::<S, N>(&mut remembered, &z, lane);
        }
        if tasks.iter().all(Option::is_none) || (now % LONG_ROUND == 0 && (cutoff.is_cancelled)()) {
            return;
        }
        loop {
            margins = step(simd, &mut z, &c, &masks, limit.as_flattened());
            now += 1;
            if now % u64::from(ROUND) == 0 || margins.simd_ge(zero).any_true() {
                break;
            }
        }
    }
}

#[inline(always)]
fn copy_lane<S: Simd, const N: usize>(to: &mut Points<S, N>, from: &Points<S, N>, lane: usize) {
    to.as_flattened_mut().iter_mut().zip(from.as_flattened()).for_each(|(to, from)| to[lane] = from[lane]);
}

/// Iterates z once. The result is negative in the lanes where the old z was inside.
#[inline(always)]
fn step<S: Simd, const N: usize>(
    simd: S,
    z: &mut Points<S, N>,
    c: &Points<S, N>,
    masks: &[S::i64s; N],
    limit: &[S::i64s],
) -> S::i64s {
    let (zero, mut both) = (S::i64s::splat(simd, 0), z[0]);
    for n in 0..N {
        both[n] += z[1][n];
    }
    // What is carried from below the last bit nearly always shows in the top two columns there.
    let sums = carried(simd, [zero; 3], z, &both, limit, N - 3);
    let mut sums = carried(simd, sums, z, &both, limit, N - 2);
    let is_in_doubt =
        |sum: S::i64s| ((sum + i64::from(DOUBT)) & i64::from(LIMB_MASK)).simd_lt(i64::from(2 * DOUBT));
    if (is_in_doubt(sums[0]) | is_in_doubt(sums[1]) | is_in_doubt(sums[2])).any_true() {
        sums = [zero; 3];
        for column in 0..N - 1 {
            sums = carried(simd, sums, z, &both, limit, column);
        }
    }
    // A column reads no limb below the one that it gives, so z is replaced as they go.
    macro_rules! limbs {
        ($($n:literal)*) => {$(
            if $n < N {
                let [re, im, margin] = carried(simd, sums, z, &both, limit, N - 1 + $n);
                sums = [re + c[0][$n], im + c[1][$n], margin];
                (z[0][$n], z[1][$n]) = (sums[0] & masks[$n], sums[1] & masks[$n]);
            }
        )*};
    }
    // Written out, since the compiler wouldn't unroll so long a loop, nor then the loops within it.
    limbs!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);
    sums[2]
}

/// One column of re² − im², of 2·re·im and of re² + im² − limit, with the carries from the column `below`.
#[inline(always)]
fn carried<S: Simd, const N: usize>(
    simd: S,
    below: [S::i64s; 3],
    z: &Points<S, N>,
    both: &[S::i64s; N],
    limit: &[S::i64s],
    column: usize,
) -> [S::i64s; 3] {
    let [rr, ii] = [square(simd, &z[0], column), square(simd, &z[1], column)];
    [
        (below[0] >> LIMB_BITS) + (rr - ii),
        (below[1] >> LIMB_BITS) + (square(simd, both, column) - (rr + ii)),
        (below[2] >> LIMB_BITS) + ((rr + ii) - limit[column]),
    ]
}

/// One column of a square: the sum of the products of limbs whose places add up to it.
#[inline(always)]
fn square<S: Simd, const N: usize>(simd: S, x: &[S::i64s; N], column: usize) -> S::i64s {
    let mut sum = S::i64s::splat(simd, 0);
    for low in (column + 1).saturating_sub(N)..column.div_ceil(2) {
        sum += product(simd, x[low], x[column - low]);
    }
    if column.is_multiple_of(2) { sum + sum + product(simd, x[column / 2], x[column / 2]) } else { sum + sum }
}

/// Multiplies lanes that fit 32 bits. x86 has one instruction for that, and needs several for full 64-bit lanes.
#[inline(always)]
fn product<S: Simd>(simd: S, a: S::i64s, b: S::i64s) -> S::i64s {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_mm256_mul_epi32, _mm512_mul_epi32};

        use fearless_simd::{Avx2, Avx512, i64x4, i64x8, kernel};

        macro_rules! with {
            ($level:expr, $token:ident, $lanes:ident, $multiply:ident) => {
                kernel!(
                    #[inline(always)]
                    fn multiply(token: $token, a: $lanes<$token>, b: $lanes<$token>) -> $lanes<$token> {
                        $multiply(a.into(), b.into()).simd_into(token)
                    }
                );
                if let Some(token) = $level.filter(|_| S::i64s::LEN == $lanes::<$token>::LEN) {
                    let [a, b] =
                        [$lanes::from_slice(token, a.as_slice()), $lanes::from_slice(token, b.as_slice())];
                    return S::i64s::from_slice(simd, multiply(token, a, b).as_slice());
                }
            };
        }
        {
            with!(simd.level().as_avx512(), Avx512, i64x8, _mm512_mul_epi32);
        }
        {
            with!(simd.level().as_avx2(), Avx2, i64x4, _mm256_mul_epi32);
        }
    }
    let _ = simd;
    a * b
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cpu;
    use crate::compute::limbs::samples;
    use crate::scene::Numbers;

    /// Every lane has the same sample, since one that is in doubt has them all redone.
    fn check<S: Simd, const N: usize>(simd: S, fraction: u32) {
        let (scene, samples) = samples::steps(fraction, N, 1000);
        let (Numbers::Fixed(numbers) | Numbers::Wide(numbers)) = &scene.numbers else { unreachable!() };
        let LimbNumbers { masks, limit, .. } = LimbNumbers::new(numbers, false, N);
        let splat = |limb: &i32| S::i64s::splat(simd, (*limb).into());
        let number = |limbs: &Vec<i32>| std::array::from_fn(|n| splat(&limbs[n]));
        let limit: Vec<_> = limit.iter().map(splat).collect();
        for sample in samples {
            let (mut z, c) = (sample.z.each_ref().map(number), sample.c.each_ref().map(number));
            let margin = step::<S, N>(simd, &mut z, &c, &number(&masks), &limit);
            let next = z.map(|part| part.map(|lanes| lanes[1] as i32).to_vec());
            assert_eq!(
                (next, margin[1] < 0),
                (sample.next, sample.is_inside),
                "q4.{fraction}: {:x?}",
                sample.z
            );
        }
    }

    #[test]
    fn a_step_agrees_with_big_integers_in_every_bit() {
        for level in Cpu::available().into_iter().filter_map(|cpu| cpu.level) {
            dispatch!(level, simd => {
                [61, 83, 84].into_iter().for_each(|fraction| check::<_, 4>(simd, fraction));
                [449, 504, 505, 508].into_iter().for_each(|fraction| check::<_, 20>(simd, fraction));
            });
        }
    }
}
