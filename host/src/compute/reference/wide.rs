//! One step in fixed point of more than 32 bits. It is three squares, since 2·re·im = (re + im)² − (re² + im²).

use fearless_simd::prelude::*;
use mandelpipe_sim::lanes::{Complex, Mask, product};

use super::orbits::Arithmetic;
use crate::compute::limbs::{DOUBT, LIMB_BITS, LIMB_MASK, LimbNumbers};
use crate::scene::FixedNumbers;

/// With `N` limbs in a coordinate.
pub(super) struct Limbs<const N: usize> {
    numbers: LimbNumbers,
    /// The same as in `numbers`, in words that can be copied to every lane. The limit has one to spare, and is negated.
    masks: [i64; N],
    minus_limit: [[i64; N]; 2],
}

impl<const N: usize> Limbs<N> {
    pub fn new(numbers: &FixedNumbers, inclusive: bool) -> Self {
        let numbers = LimbNumbers::new(numbers, inclusive, N);
        Self {
            masks: words(&numbers.masks),
            minus_limit: [0, N].map(|first| words(&numbers.limit[first..]).map(|limb| -limb)),
            numbers,
        }
    }
}

#[inline(always)]
fn words<const N: usize>(limbs: &[i32]) -> [i64; N] {
    std::array::from_fn(|n| limbs.get(n).copied().unwrap_or(0).into())
}

impl<const N: usize> Arithmetic<N> for Limbs<N> {
    type Word = i64;

    #[inline(always)]
    fn coordinate(&self, axis: usize, pixels: i32) -> [i64; N] {
        words(&self.numbers.coordinate::<N>(axis, pixels))
    }

    fn julia(&self) -> Option<Complex<i64, N>> {
        self.numbers.julia.as_ref().map(|c| c.each_ref().map(|limbs| words(limbs)))
    }

    #[inline(always)]
    fn step<S: Simd>(
        &self,
        simd: S,
        z: &mut Complex<S::i64s, N>,
        c: &Complex<S::i64s, N>,
        alive: Mask<S, i64>,
    ) -> Mask<S, i64> {
        let (masks, minus_limit) = (&self.masks, self.minus_limit.as_flattened());
        let (zero, mut both) = (S::i64s::splat(simd, 0), z[0]);
        for n in 0..N {
            both[n] += z[1][n];
        }
        // What is carried from below the last bit nearly always shows in the top two columns there.
        let sums = carried(simd, [zero; 3], z, &both, minus_limit, N - 3);
        let mut sums = carried(simd, sums, z, &both, minus_limit, N - 2);
        // With three limbs, there are no other columns there.
        if N > 3
            && (alive & (is_in_doubt::<S>(sums[0]) | is_in_doubt::<S>(sums[1]) | is_in_doubt::<S>(sums[2])))
                .any_true()
        {
            sums = [zero; 3];
            for column in 0..N - 1 {
                sums = carried(simd, sums, z, &both, minus_limit, column);
            }
        }
        // A column reads no limb below the one that it gives, so z is replaced as they go.
        macro_rules! limbs {
        ($($n:literal)*) => {$(
            if $n < N {
                let [re, im, margin] = carried(simd, sums, z, &both, minus_limit, N - 1 + $n);
                sums = [re + c[0][$n], im + c[1][$n], margin];
                (z[0][$n], z[1][$n]) = (sums[0] & masks[$n], sums[1] & masks[$n]);
            }
        )*};
    }
        // Written out, since the compiler wouldn't unroll so long a loop, nor then the loops within it.
        limbs!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);
        alive & sums[2].simd_lt(zero)
    }
}

#[inline(always)]
fn is_in_doubt<S: Simd>(sum: S::i64s) -> Mask<S, i64> {
    ((sum + i64::from(DOUBT)) & i64::from(LIMB_MASK)).simd_lt(i64::from(2 * DOUBT))
}

/// One column of re² − im², of 2·re·im and of re² + im² − limit, with the carries from the column `below`.
#[inline(always)]
fn carried<S: Simd, const N: usize>(
    simd: S,
    below: [S::i64s; 3],
    z: &Complex<S::i64s, N>,
    both: &[S::i64s; N],
    minus_limit: &[i64],
    column: usize,
) -> [S::i64s; 3] {
    let [rr, ii] = [square(simd, &z[0], column), square(simd, &z[1], column)];
    [
        (below[0] >> LIMB_BITS) + (rr - ii),
        (below[1] >> LIMB_BITS) + (square(simd, both, column) - (rr + ii)),
        (below[2] >> LIMB_BITS) + ((rr + ii) + minus_limit[column]),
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

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::Cpu;
    use crate::compute::limbs::samples;
    use crate::scene::Numbers;

    /// Every lane has the same sample, since one that is in doubt has them all redone.
    fn check<S: Simd, const N: usize>(simd: S, fraction: u32) {
        let (scene, samples) = samples::steps(fraction, N, 1000);
        let (Numbers::Fixed(numbers) | Numbers::Wide(numbers)) = &scene.numbers else { unreachable!() };
        let limbs = Limbs::<N>::new(numbers, false);
        let number = |limbs: &Vec<i32>| words(limbs).map(|word| S::i64s::splat(simd, word));
        for sample in samples {
            let (mut z, c) = (sample.z.each_ref().map(number), sample.c.each_ref().map(number));
            let inside = limbs.step(simd, &mut z, &c, SimdMask::splat(simd, true));
            let next = z.map(|part| part.map(|lanes| lanes[1] as i32).to_vec());
            assert_eq!(
                (next, inside.test(1)),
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
                [29, 44, 56].into_iter().for_each(|fraction| check::<_, 3>(simd, fraction));
                [57, 83, 84].into_iter().for_each(|fraction| check::<_, 4>(simd, fraction));
                [449, 504, 505, 508].into_iter().for_each(|fraction| check::<_, 20>(simd, fraction));
            });
        }
    }
}
