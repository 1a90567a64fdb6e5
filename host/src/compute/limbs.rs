//! A wide format's numbers, cut into limbs for the CPU's and the GPU's kernels.
//!
//! A limb is narrower than a word, so a whole column of products is summed with no carry. The top limb is the
//! signed whole part. The others are the fraction, with zeros below the format's last bit.

use mandelpipe_hdl::Fraction;
use num_bigint::{BigInt, Sign};

use crate::scene::FixedNumbers;

/// Twenty products of two sums of limbs, the longest column, stay below 2⁶³.
pub(crate) const LIMB_BITS: u32 = 28;
pub(crate) const LIMB_MASK: i32 = (1 << LIMB_BITS) - 1;
/// All the columns that lie two or more below another change its sum by less than this, since none reaches 2⁶².
pub(crate) const DOUBT: i32 = 1 << (63 - 2 * LIMB_BITS);

/// Each number is its limbs, the lowest first.
pub(crate) struct LimbNumbers {
    /// These two have a limb more than a coordinate, for the guard bits. Their top limbs may have wrapped.
    pub anchor: [Vec<i32>; 2],
    pub step: [Vec<i32>; 2],
    pub julia: Option<[Vec<i32>; 2]>,
    /// The least re² + im² that is outside, with a limb for each column of a product.
    pub limit: Vec<i32>,
    /// The bits of each of a coordinate's limbs that the format has.
    pub masks: Vec<i32>,
}

impl LimbNumbers {
    /// The fewest limbs that hold a coordinate.
    pub fn fewest(fraction: u32) -> usize {
        fraction.div_ceil(LIMB_BITS) as usize + 1
    }

    /// With `count` limbs in a coordinate.
    pub fn new(numbers: &FixedNumbers, inclusive: bool, count: usize) -> Self {
        let fraction = numbers.fraction;
        let guarded =
            |pair: &[BigInt; 2]| pair.each_ref().map(|n| cut(n, fraction + Fraction::GUARD, count + 1));
        Self {
            anchor: guarded(&numbers.anchor),
            step: guarded(&numbers.step),
            julia: numbers.julia.as_ref().map(|c| c.each_ref().map(|n| cut(n, fraction, count))),
            limit: cut(&numbers.limit(inclusive), 2 * fraction, 2 * count - 1),
            masks: cut(&BigInt::from(-1), fraction, count),
        }
    }

    /// The coordinate `pixels` from the anchor pixel.
    #[inline(always)]
    pub fn coordinate<const N: usize>(&self, axis: usize, pixels: i32) -> [i32; N] {
        let column =
            |n: usize| i64::from(self.anchor[axis][n]) + i64::from(pixels) * i64::from(self.step[axis][n]);
        let mut sum = column(0);
        std::array::from_fn(|n| {
            sum = (sum >> LIMB_BITS) + column(n + 1);
            sum as i32 & self.masks[n]
        })
    }
}

/// Cuts a number that has `fraction` fraction bits into `count` limbs.
fn cut(number: &BigInt, fraction: u32, count: usize) -> Vec<i32> {
    let words = (number << (LIMB_BITS * (count as u32 - 1) - fraction)).to_signed_bytes_le();
    let sign = if number.sign() == Sign::Minus { 0xff } else { 0 };
    let limb = |n: usize| {
        let bit = n * LIMB_BITS as usize;
        let bytes = std::array::from_fn(|byte| words.get(bit / 8 + byte).copied().unwrap_or(sign));
        (i64::from_le_bytes(bytes) >> (bit % 8)) as i32 & if n == count - 1 { -1 } else { LIMB_MASK }
    };
    (0..count).map(limb).collect()
}

/// Steps that are hard to get right in limbs, with what big integers make of them.
#[cfg(test)]
pub(crate) mod samples {
    use rand::prelude::*;

    use super::*;
    use crate::scene::Numbers;
    use crate::{Format, Scene};

    pub struct SampleStep {
        pub z: [Vec<i32>; 2],
        pub c: [Vec<i32>; 2],
        pub next: [Vec<i32>; 2],
        pub is_inside: bool,
    }

    /// Below 4 in size, and often with long runs of zeros or ones, which carry far.
    fn number(random: &mut SmallRng, fraction: u32) -> BigInt {
        let terms = [1, 2, 3, 200][random.gen_range(0..4)];
        let whole = BigInt::from(random.gen_range(-3..=3)) << (fraction - 1);
        let term = |_| BigInt::from(random.gen_range(-1..=1)) << random.gen_range(0..fraction + 2);
        ((0..terms).map(term).sum::<BigInt>() + whole) % (BigInt::from(4) << fraction)
    }

    /// A scene, and steps within its radius and on both sides of it.
    pub fn steps(fraction: u32, limbs: usize, count: usize) -> (Scene, Vec<SampleStep>) {
        let scene = Scene::builder().format(Format::fixed(fraction)).radius(2.1).build().unwrap();
        let (Numbers::Fixed(numbers) | Numbers::Wide(numbers)) = &scene.numbers else { unreachable!() };
        let (limit, mut random) = (numbers.limit(false), SmallRng::seed_from_u64(fraction.into()));
        let sample = |_| {
            let [re, mut im, c_re, c_im] = [(); 4].map(|()| number(&mut random, fraction));
            if random.gen_ratio(1, 4) && &re * &re < limit {
                im = (&limit - &re * &re).sqrt() + random.gen_range(-1..=1);
            }
            let next = [((&re * &re - &im * &im) >> fraction) + &c_re, ((2 * &re * &im) >> fraction) + &c_im];
            let is_inside = &re * &re + &im * &im < limit;
            let [z, c, next] =
                [[re, im], [c_re, c_im], next].map(|pair| pair.map(|n| cut(&n, fraction, limbs)));
            SampleStep { z, c, next, is_inside }
        };
        let samples = (0..count).map(sample).collect();
        (scene, samples)
    }
}
