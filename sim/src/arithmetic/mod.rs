//! The simulator's own arithmetic, from a job's register values. It shares no code with the
//! circuits or with the reference, so that each can check the others.

mod wide;

use std::marker::PhantomData;

use mandelpipe_hdl::{Fraction, Interior, Job};
use num_bigint::BigUint;
pub(crate) use wide::WideFixed;

/// A number of a job that has been [`latched`](crate::legal::latched) in a format that is not wide.
pub(crate) fn word(number: &BigUint) -> u128 {
    number.try_into().expect("its register has at most 128 bits")
}

/// A number format's datapath.
pub(crate) trait Datapath: Copy + Send + Sync {
    type Number: Copy + Default + PartialEq + Send + Sync;

    /// The constant of a Julia set.
    fn constant(self, job: &Job) -> Option<[Self::Number; 2]>;

    /// The coordinate of column or row `index`; `axis` is 0 for the real part.
    fn coordinate(self, job: &Job, axis: usize, index: u32) -> Self::Number;

    /// The number of the proved interior's cell that a coordinate lies in, along either axis.
    fn cell(self, coordinate: Self::Number) -> i32;

    /// Whether a z with this re² + im² is inside.
    fn has_limit_from(self, least: u32) -> bool;

    /// The next z, and whether this one is inside. Like a stage, it steps dead pixels too.
    fn stage(self, z: [Self::Number; 2], c: [Self::Number; 2]) -> ([Self::Number; 2], bool);
}

/// `TINY` applies the rule for a tiny imaginary part, which only a real Julia constant can meet. It also flushes
/// subnormals as the circuits do: that changes no dwell, but an orbit that falls to 0, or nearly, repeats sooner.
#[derive(Clone, Copy)]
pub(crate) struct Floating<T, const TINY: bool> {
    limit: T,
}

macro_rules! floating {
    ($type:ty, $tiny_exponent:expr) => {
        impl<const TINY: bool> Floating<$type, TINY> {
            pub fn new(job: &Job) -> Self {
                Self { limit: <$type>::from_bits(word(&job.limit) as _) }
            }

            fn number(self, bits: u128) -> $type {
                <$type>::from_bits(bits as _)
            }
        }

        impl<const TINY: bool> Datapath for Floating<$type, TINY> {
            type Number = $type;

            fn constant(self, job: &Job) -> Option<[$type; 2]> {
                job.julia.as_ref().map(|c| c.each_ref().map(|bits| self.number(word(bits))))
            }

            fn coordinate(self, job: &Job, axis: usize, index: u32) -> $type {
                let count = (job.offset[axis] + index as i32) as $type;
                self.number(word(&job.anchor[axis])) + count * self.number(word(&job.step[axis]))
            }

            fn cell(self, coordinate: $type) -> i32 {
                let size = (coordinate.abs() * (1 << Interior::CELL_BITS) as $type) as i32;
                if coordinate < 0.0 { !size } else { size }
            }

            fn has_limit_from(self, least: u32) -> bool {
                self.limit >= least as $type
            }

            #[inline(always)]
            fn stage(self, [x, y]: [$type; 2], c: [$type; 2]) -> ([$type; 2], bool) {
                let flushed =
                    |value: $type| if TINY && value.abs() < <$type>::MIN_POSITIVE { 0.0 } else { value };
                let (xx, yy, xy) = (flushed(x * x), flushed(y * y), x * y);
                let y = (xy + xy) + c[1];
                let biased = (<$type>::MAX_EXP - 1 + $tiny_exponent) as u128;
                let tiny = self.number(biased << (<$type>::MANTISSA_DIGITS - 1));
                let y = if TINY && y.abs() < tiny { 0.0 } else { y };
                ([flushed(xx - yy) + c[0], y], xx + yy <= self.limit)
            }
        }
    };
}

floating!(f32, -120);
floating!(f64, -1000);

/// Fixed point in the word `T`, which must hold the product of two coordinates.
#[derive(Clone, Copy)]
pub(crate) struct Fixed<T> {
    fraction: u32,
    limit: u128,
    word: PhantomData<T>,
}

impl<T> Fixed<T> {
    pub fn new(job: &Job, fraction: Fraction) -> Self {
        Self { fraction: fraction.bits(), limit: word(&job.limit), word: PhantomData }
    }
}

macro_rules! fixed {
    ($word:ty, $unsigned:ty, $half:ty) => {
        impl Fixed<$word> {
            fn number(self, bits: u128) -> $word {
                let spare = 128 - (self.fraction + 4);
                ((bits << spare) as i128 >> spare) as $word
            }
        }

        impl Datapath for Fixed<$word> {
            type Number = $word;

            fn constant(self, job: &Job) -> Option<[$word; 2]> {
                job.julia.as_ref().map(|c| c.each_ref().map(|bits| self.number(word(bits))))
            }

            fn coordinate(self, job: &Job, axis: usize, index: u32) -> $word {
                self.number(
                    (word(&job.anchor[axis]) + u128::from(index) * word(&job.step[axis])) >> Fraction::GUARD,
                )
            }

            fn cell(self, coordinate: $word) -> i32 {
                (coordinate >> (self.fraction - Interior::CELL_BITS)) as i32
            }

            fn has_limit_from(self, least: u32) -> bool {
                self.limit >= u128::from(least) << (2 * self.fraction)
            }

            #[inline(always)]
            fn stage(self, z: [$word; 2], c: [$word; 2]) -> ([$word; 2], bool) {
                let eight: $word = 8 << self.fraction;
                let in_range =
                    (z[0].wrapping_add(eight) | z[1].wrapping_add(eight)) >> (self.fraction + 4) == 0;
                // A z out of range has escaped, so what the narrow multipliers make of it is ignored.
                let (x, y) = (z[0] as $half as $word, z[1] as $half as $word);
                let (xx, yy, xy) = (x * x, y * y, x * y);
                let next = [((xx - yy) >> self.fraction) + c[0], (xy >> (self.fraction - 1)) + c[1]];
                (next, in_range & ((xx as $unsigned + yy as $unsigned) <= self.limit as $unsigned))
            }
        }
    };
}

fixed!(i64, u64, i32);
fixed!(i128, u128, i64);

/// Whether the orbits of a floating-point job of so many bits may reach a subnormal. A c whose imaginary part is of
/// any size keeps z away from them.
pub(crate) fn may_underflow(job: &Job, bits: u32) -> bool {
    // This is 2⁻³¹ in f32 and 2⁻²⁵⁵ in f64, whose fourth powers are still normal.
    let (sign, small) = (1 << (bits - 1), 3 << (bits - 4));
    match &job.julia {
        Some([_, im]) => word(im) & !sign < small,
        None => [&job.anchor[1], &job.step[1]].map(word).iter().any(|im| (1..small).contains(&(im & !sign))),
    }
}

/// Evaluates `$work` with the datapath that computes a job.
macro_rules! with_datapath {
    ($format:expr, $job:expr, |$datapath:ident| $work:expr) => {{
        use mandelpipe_hdl::Encoding;
        use $crate::arithmetic::{Fixed, Floating, WideFixed};
        macro_rules! with {
            ($chosen:expr) => {{
                let $datapath = $chosen;
                $work
            }};
        }
        let (format, job) = ($format, $job);
        let is_tiny = || $crate::arithmetic::may_underflow(job, format.bits());
        match Encoding::of(format) {
            Encoding::Single if is_tiny() => with!(Floating::<f32, true>::new(job)),
            Encoding::Single => with!(Floating::<f32, false>::new(job)),
            Encoding::Double if is_tiny() => with!(Floating::<f64, true>::new(job)),
            Encoding::Double => with!(Floating::<f64, false>::new(job)),
            Encoding::Fixed(fraction) if format.bits() <= 32 => with!(Fixed::<i64>::new(job, fraction)),
            Encoding::Fixed(fraction) => with!(Fixed::<i128>::new(job, fraction)),
            Encoding::Wide(fraction) => with!(WideFixed::new(job, fraction)),
        }
    }};
}

pub(crate) use with_datapath;
