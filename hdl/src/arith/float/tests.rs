//! The operators against the CPU's.

use std::ops::{Add, Mul, Sub};

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::{Float, SoftFloat};
use crate::Tiling;
use crate::arith::tests::stream;
use crate::netlist::{Builder, Module};

trait Native: Copy + PartialOrd + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    const FLOAT: Float;
    fn of(bits: u128) -> Self;
    fn from_integer(value: i32) -> Self;
    fn bits(self) -> u128;
}

macro_rules! native {
    ($type:ty, $float:expr) => {
        impl Native for $type {
            const FLOAT: Float = $float;

            fn of(bits: u128) -> Self {
                Self::from_bits(bits as _)
            }

            fn from_integer(value: i32) -> Self {
                value as Self
            }

            fn bits(self) -> u128 {
                self.to_bits().into()
            }
        }
    };
}

native!(f32, Float::SINGLE);
native!(f64, Float::DOUBLE);

fn sign_bit(float: Float) -> u128 {
    1 << (float.bits() - 1)
}

/// A signed zero in place of a number whose biased exponent is below `least`.
fn flushed(float: Float, bits: u128, least: u32) -> u128 {
    let exponent = (bits & !sign_bit(float)) >> float.mantissa_bits;
    if exponent < least.into() { bits & sign_bit(float) } else { bits }
}

/// Random numbers, biased towards those that break adders and multipliers.
struct Cases {
    float: Float,
    random: SmallRng,
}

impl Cases {
    fn new(float: Float, seed: u64) -> Self {
        Self { float, random: SmallRng::seed_from_u64(seed) }
    }

    /// Long runs of ones carry into the exponent; few bits make ties.
    fn mantissa(&mut self) -> u128 {
        let (bits, r) = (self.float.mantissa_bits, &mut self.random);
        let (any, mut place) = (r.r#gen::<u128>(), || 1u128 << r.gen_range(0..=bits));
        let mantissa = match any >> 125 {
            0 => place() | place() | place(),
            1 => !(place() | place()),
            2 => place().wrapping_sub(place()),
            3 => any & !(place() - 1),
            _ => any,
        };
        mantissa & ((1 << bits) - 1)
    }

    fn number(&mut self, exponent: i32) -> u128 {
        let sign = if self.random.r#gen() { sign_bit(self.float) } else { 0 };
        if exponent <= 0 || self.random.gen_ratio(1, 50) {
            return sign;
        }
        sign | (exponent as u128) << self.float.mantissa_bits | self.mantissa()
    }

    /// Two numbers that overlap, cancel, or lie far apart.
    fn addends(&mut self) -> [u128; 2] {
        let (largest, reach) = (2 * self.float.bias() as i32 - 2, self.float.mantissa_bits as i32 + 6);
        let top = if self.random.gen_ratio(1, 8) { 2 * reach } else { largest };
        let exponent = self.random.gen_range(1..=top);
        let a = self.number(exponent);
        let gap = match self.random.gen_range(0..8) {
            0 => {
                let near = (a | 3) - self.random.gen_range(0..4);
                return [a, flushed(self.float, near ^ sign_bit(self.float), 1)];
            }
            1 => self.random.gen_range(0..exponent),
            2 | 3 => self.random.gen_range(0..=1),
            _ => self.random.gen_range(0..=reach),
        };
        let b = self.number(exponent - gap);
        if self.random.r#gen() { [a, b] } else { [b, a] }
    }

    /// Two numbers whose product, and each square, may underflow but can't overflow.
    fn factors(&mut self) -> [u128; 2] {
        let bias = self.float.bias() as i32;
        [(); 2].map(|()| {
            let exponent = self.random.gen_range(bias / 4..bias + bias / 2 - 1);
            self.number(exponent)
        })
    }
}

/// Holds `result` to the CPU's bits for each case, except those that `expected` declines.
fn compare<const N: usize>(
    module: &Module,
    inputs: [&str; N],
    output: &str,
    cases: impl Iterator<Item = [u128; N]>,
    expected: impl Fn([u128; N]) -> Option<u128>,
) {
    let (mut compared, mut declined) = (0, 0);
    stream(module, inputs, (output, module.latency_of(output)), cases, |case, actual| match expected(case) {
        Some(expected) => {
            assert!(actual == expected, "{output} of {case:x?} is {actual:x}, not {expected:x}");
            compared += 1;
        }
        None => declined += 1,
    });
    assert!(compared > 100 * declined, "only {compared} cases were compared");
}

fn check_sums<T: Native>(count: usize) {
    let (float, mut cases) = (T::FLOAT, Cases::new(T::FLOAT, 1));
    let ops = SoftFloat::new(float, Tiling::Portable.technology());
    let least_im = float.least_im_exponent();
    for (adder, least, count) in [(ops.add(), 1, count), (ops.add_flushing(least_im), least_im, count / 4)] {
        compare(&adder, ["a", "b"], "result", (0..count).map(|_| cases.addends()), |[a, b]| {
            let sum = (T::of(a) + T::of(b)).bits();
            // The flush comes before the rounding. A sum that only rounds up to the threshold
            // needs a c.im near it, which no scene may have.
            let at_threshold =
                least > 1 && sum & !sign_bit(float) == u128::from(least) << float.mantissa_bits;
            let is_exact = T::of(sum) - T::of(a) == T::of(b) && T::of(sum) - T::of(b) == T::of(a);
            (!at_threshold || is_exact).then(|| flushed(float, sum, least))
        });
    }
}

fn check_squares_compared<T: Native>(count: usize) {
    let (float, mut cases) = (T::FLOAT, Cases::new(T::FLOAT, 2));
    let unit = SoftFloat::new(float, Tiling::Portable.technology()).compare_squares();
    let magnitudes = |cases: &mut Cases| cases.addends().map(|x| x & !sign_bit(float));
    compare(&unit, ["a", "b"], "difference", (0..count).map(|_| magnitudes(&mut cases)), |[a, b]| {
        Some(flushed(float, (T::of(a) - T::of(b)).bits(), 1))
    });

    // The limit holds for a frame, so here each is delayed to meet its own case.
    let m = Builder::new("compare");
    let [a, b] = ["a", "b"].map(|name| m.operand(name, float.bits() - 1, name));
    let limit = m.operand("limit", float.bits(), "limit");
    let unit = m.call("unit", &unit, &[("a", a), ("b", b)]);
    let below = unit.get("sum_within_limit");
    unit.set("limit", limit.at(below.latency() - 1));
    m.output("below", below, "below");
    m.ignore("It is tested above.", [unit.get("difference")]);
    let near_the_sum = (0..count).map(|n| {
        let [a, b] = magnitudes(&mut cases);
        let sum = (T::of(a) + T::of(b)).bits().max(1 << (float.mantissa_bits + 1));
        [a, b, sum + n as u128 % 3 - 1]
    });
    compare(&m.finish(""), ["a", "b", "limit"], "below", near_the_sum, |[a, b, limit]| {
        Some((T::of(a) + T::of(b) <= T::of(limit)).into())
    });
}

fn check_products<T: Native>(count: usize) {
    let (float, mut cases) = (T::FLOAT, Cases::new(T::FLOAT, 3));
    let smallest = 1 << float.mantissa_bits;
    // A subnormal product that the CPU rounds up to the smallest normal number is flushed too.
    let product = |a, b| Some((T::of(a) * T::of(b)).bits()).filter(|p| p & !sign_bit(float) != smallest);
    let count = count / Tiling::ALL.len();
    for &tiling in Tiling::ALL {
        let ops = SoftFloat::new(float, tiling.technology());
        compare(&ops.multiply(), ["a", "b"], "result", (0..count).map(|_| cases.factors()), |[a, b]| {
            product(a, b).map(|p| flushed(float, p, 1))
        });
        compare(&ops.square(), ["a"], "result", (0..count / 2).map(|_| [cases.factors()[0]]), |[a]| {
            product(a, a).map(|p| flushed(float, p, 1))
        });
        compare(
            &ops.multiply_twice(),
            ["a", "b"],
            "result",
            (0..count / 2).map(|_| cases.factors()),
            |[a, b]| {
                let once = (T::of(a) * T::of(b)).bits();
                // Just below the normal range the CPU rounds to fewer bits before it doubles.
                let is_borderline = (smallest / 4..=smallest).contains(&(once & !sign_bit(float)));
                (!is_borderline).then(|| flushed(float, (T::of(once) + T::of(once)).bits(), 1))
            },
        );
    }
}

fn check_conversion<T: Native>() {
    let convert = SoftFloat::new(T::FLOAT, Tiling::Portable.technology()).convert(18);
    let every = (1 - (1 << 17)..1 << 17).map(|n: i32| [n.cast_unsigned().into()]);
    compare(&convert, ["a"], "result", every, |[n]| Some(T::from_integer(n as i32).bits()));
}

#[test]
fn f32_sums_match_the_cpu() {
    check_sums::<f32>(4_000_000);
}

#[test]
fn f32_differences_and_escape_tests_match_the_cpu() {
    check_squares_compared::<f32>(1_000_000);
}

#[test]
fn f32_products_match_the_cpu() {
    check_products::<f32>(2_000_000);
}

#[test]
fn f64_operators_match_the_cpu() {
    check_sums::<f64>(1_000_000);
    check_squares_compared::<f64>(400_000);
    check_products::<f64>(400_000);
}

#[test]
fn every_pixel_offset_converts_exactly() {
    check_conversion::<f32>();
    check_conversion::<f64>();
}
