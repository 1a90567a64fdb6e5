//! Floating-point operands that are hard to get right, and this processor's results for them.

use num_bigint::BigInt;
use rand::Rng;
use rand::rngs::SmallRng;

use crate::verify::coverage::VectorClass;

/// Generates random `f32` or `f64` numbers, as their bit patterns.
pub(super) struct FloatGenerator {
    pub mantissa_bits: u32,
    pub bias: i32,
    pub random: SmallRng,
}

/// A random number of `bits` bits. It often has long runs or nearly isolated bits, since those cause long carries and
/// ties.
pub(super) fn patterned_long(random: &mut SmallRng, bits: u32) -> BigInt {
    let kind = random.gen_range(0..8);
    let any = (0..=bits / 128).fold(BigInt::ZERO, |high, _| (high << 128) + random.r#gen::<u128>());
    let mut place = || BigInt::from(1) << random.gen_range(0..=bits);
    let pattern = match kind {
        0 => place() | place(),
        1 => !(place() | place()),
        2 => place() - place(),
        3 => any & -place(),
        4 => any & (place() - 1u8),
        _ => any,
    };
    pattern & ((BigInt::from(1) << bits) - 1u8)
}

/// [`patterned_long`] for a field of a float.
pub(super) fn patterned(random: &mut SmallRng, bits: u32) -> u128 {
    patterned_long(random, bits).try_into().expect("a float has 64 bits at most")
}

impl FloatGenerator {
    pub fn single(random: SmallRng) -> Self {
        Self { mantissa_bits: 23, bias: 127, random }
    }

    pub fn double(random: SmallRng) -> Self {
        Self { mantissa_bits: 52, bias: 1023, random }
    }

    pub fn sign(&self) -> u128 {
        (2 * self.bias as u128 + 2) << self.mantissa_bits
    }

    /// The biased exponent below which a new imaginary part becomes 0.
    pub fn least_im_exponent(&self) -> i32 {
        self.bias - if self.bias == 127 { 120 } else { 1000 }
    }

    pub fn exponent(&self, number: u128) -> i32 {
        ((number & !self.sign()) >> self.mantissa_bits) as i32
    }

    pub fn value(&self, number: u128) -> f64 {
        if self.bias == 127 { f32::from_bits(number as u32).into() } else { f64::from_bits(number as u64) }
    }

    /// Rounds to the format. After one operation in `f64`, this gives the same result as that operation in `f32`.
    pub fn rounded(&self, value: f64) -> u128 {
        if self.bias == 127 { (value as f32).to_bits().into() } else { value.to_bits().into() }
    }

    /// A result, or 0 if its exponent is below `least`. `None` right at that threshold, where it depends on
    /// whether the rounding comes first.
    pub fn flushed(&self, value: f64, least: i32) -> Option<u128> {
        let number = self.rounded(value);
        let is_at_threshold = number & !self.sign() == (least as u128) << self.mantissa_bits;
        (!is_at_threshold).then(|| if self.exponent(number) < least { 0 } else { number })
    }

    /// Composes a number with a random sign. It is 0 if the exponent is too low.
    pub fn compose(&mut self, exponent: i32, significand: u128) -> u128 {
        let sign = if self.random.r#gen() { self.sign() } else { 0 };
        let mantissa = significand & ((1 << self.mantissa_bits) - 1);
        sign | if exponent > 0 { (exponent as u128) << self.mantissa_bits | mantissa } else { 0 }
    }

    pub fn number(&mut self, exponent: i32) -> u128 {
        let mantissa = patterned(&mut self.random, self.mantissa_bits);
        self.compose(exponent, mantissa)
    }

    /// Two numbers to add, the first with about this exponent.
    pub fn addends(&mut self, class: VectorClass, exponent: i32) -> [u128; 2] {
        let a = match class {
            VectorClass::Overflow => {
                let nearly_two = !self.random.gen_range(0..4);
                self.compose(exponent, nearly_two)
            }
            _ => self.number(exponent),
        };
        let b = self.addend(class, a);
        if self.random.r#gen() { [a, b] } else { [b, a] }
    }

    /// A number to add to `a`, of about the same magnitude or less.
    pub fn addend(&mut self, class: VectorClass, a: u128) -> u128 {
        let (bits, exponent) = (self.mantissa_bits, self.exponent(a));
        match class {
            VectorClass::Ties | VectorClass::Sticky | VectorClass::Overflow => {
                let gap = self.random.gen_range(0..=bits + 3);
                // A carry or a borrow moves the half of the last place by one bit.
                let half = (gap + self.random.gen_range(0..3)).saturating_sub(2).min(bits);
                let tie = (self.random.r#gen::<u128>() << 1 | 1) << half;
                let off =
                    if class == VectorClass::Ties { 0 } else { 1 << self.random.gen_range(0..half.max(1)) };
                let significand = if self.random.gen_ratio(1, 4) { tie.wrapping_sub(off) } else { tie | off };
                self.compose(exponent - gap as i32, significand)
            }
            VectorClass::Cancellation | VectorClass::Underflow if self.random.gen_ratio(3, 4) => {
                let differing = self.random.gen_range(0..=bits + 1);
                let near = (a & !self.sign()).saturating_sub(patterned(&mut self.random, differing));
                (!a & self.sign()) | if self.exponent(near) > 0 { near } else { 0 }
            }
            _ => {
                let gap = match self.random.gen_range(0..16) {
                    0 => exponent,
                    1 | 2 => self.random.gen_range(0..=exponent),
                    3..=5 => {
                        (1 << self.random.gen_range(5..=self.bias.ilog2() + 1)) + self.random.gen_range(0..8)
                    }
                    _ => self.random.gen_range(0..=bits as i32 + 6),
                };
                self.number(exponent - gap)
            }
        }
    }

    /// Two significands to multiply. With `is_square` they are equal.
    pub fn significands(&mut self, class: VectorClass, is_square: bool) -> [u128; 2] {
        let (bits, one) = (self.mantissa_bits, 1u128 << self.mantissa_bits);
        let [mut a, mut b] = [(); 2].map(|()| one | patterned(&mut self.random, bits));
        match class {
            VectorClass::Ties | VectorClass::Sticky => {
                // The half of the last place, which is a bit higher in a product of 2 or more.
                let half = bits - self.random.gen_range(0..2);
                let lowest = if class == VectorClass::Ties { half } else { self.random.gen_range(0..half) };
                let zeros =
                    if is_square { lowest / 2 } else { self.random.gen_range(0..=lowest.min(bits - 1)) };
                a = one | (self.random.r#gen::<u128>() << 1 | 1) << zeros & (one - 1);
                // Each bit of the factor is chosen in turn to correct one more of the product's low bits.
                let (expected, first, shift) =
                    (1 << half | 1 << lowest, if is_square { zeros + 2 } else { 0 }, u32::from(is_square));
                b = if is_square { a } else { b };
                for bit in (first..bits).take_while(|bit| bit + zeros + shift <= half) {
                    b ^= (((if is_square { b } else { a }) * b) ^ expected) >> (bit + zeros + shift) << bit
                        & 1 << bit;
                }
            }
            VectorClass::Overflow | VectorClass::Underflow if self.random.r#gen() => {
                let two = 2 * one * one;
                b = (if is_square { two.isqrt() } else { two / a } + self.random.gen_range(0..4) - 2)
                    .clamp(one, 2 * one - 1);
            }
            _ => {}
        }
        if is_square {
            [b, b]
        } else if self.random.r#gen() {
            [a, b]
        } else {
            [b, a]
        }
    }
}
