//! The simulator's own arithmetic, from a job's register values. It shares none with the circuits or with the
//! reference, so that each can check the others.

mod fixed;
mod float;
mod limbs;

use fearless_simd::Simd;
pub(crate) use fixed::Fixed;
pub(crate) use float::{Floating, may_underflow};
pub(crate) use limbs::{LongFixed, fewest_limbs};
use mandelpipe_hdl::Job;
use num_bigint::BigUint;

use crate::lanes::{Complex, Mask, Vector, Word};

/// A number of a job that has been [`latched`](crate::legal::latched) in a format that is not wide.
pub(crate) fn word(number: &BigUint) -> u128 {
    number.try_into().expect("its register has at most 128 bits")
}

/// The datapath of a number format, whose numbers have `N` words.
pub(crate) trait Datapath<const N: usize>: Send + Sync + 'static {
    type Word: Word + Send + Sync;

    /// The number in a register that is as wide as a coordinate.
    fn number(&self, bits: &BigUint) -> [Self::Word; N];

    /// The coordinate of column or row `index`; `axis` is 0 for the real part.
    fn coordinate(&self, job: &Job, axis: usize, index: u32) -> [Self::Word; N];

    /// The number of the proved interior's cell that a coordinate lies in, along either axis.
    fn cell(&self, coordinate: &[Self::Word; N]) -> i32;

    /// Whether a z with this re² + im² is inside.
    fn has_limit_from(&self, least: u32) -> bool;

    /// Replaces z with the next, and says whether it was inside. Like a stage, it steps dead pixels too.
    fn stage<S: Simd>(
        &self,
        simd: S,
        z: &mut Complex<Vector<S, Self::Word>, N>,
        c: &Complex<Vector<S, Self::Word>, N>,
    ) -> Mask<S, Self::Word>;
}
