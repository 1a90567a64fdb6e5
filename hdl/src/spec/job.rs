//! One frame's worth of work, as the machine's registers hold it.

use std::ops::{Index, IndexMut};

use num_bigint::BigUint;

use super::design::{self, Design};
use super::format::{Encoding, Format};
use super::layout::Layout;
use super::registers::{self as reg, Register};

/// One of the numbers that say what a frame shows. An axis is 0 for a real part, and 1 for an imaginary one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobNumber {
    /// A part of [`Job::anchor`].
    Anchor(usize),
    /// A part of [`Job::step`].
    Step(usize),
    /// A part of [`Job::julia`].
    Julia(usize),
    /// [`Job::limit`]
    Limit,
}

impl JobNumber {
    /// In the order of their registers.
    pub const ALL: [Self; 7] = [
        Self::Anchor(0),
        Self::Anchor(1),
        Self::Step(0),
        Self::Step(1),
        Self::Julia(0),
        Self::Julia(1),
        Self::Limit,
    ];

    /// The register that holds it in a design of this format.
    pub fn register(self, format: Format) -> &'static Register {
        use reg::{ANCHOR_IM, ANCHOR_RE, JULIA_IM, JULIA_RE, LIMIT, STEP_IM, STEP_RE};
        use reg::{
            WIDE_ANCHOR_IM, WIDE_ANCHOR_RE, WIDE_JULIA_IM, WIDE_JULIA_RE, WIDE_LIMIT, WIDE_STEP_IM,
            WIDE_STEP_RE,
        };
        let all = match Encoding::of(format) {
            Encoding::Single | Encoding::Double | Encoding::Fixed(_) => {
                &[ANCHOR_RE, ANCHOR_IM, STEP_RE, STEP_IM, JULIA_RE, JULIA_IM, LIMIT]
            }
            Encoding::Wide(_) => &[
                WIDE_ANCHOR_RE,
                WIDE_ANCHOR_IM,
                WIDE_STEP_RE,
                WIDE_STEP_IM,
                WIDE_JULIA_RE,
                WIDE_JULIA_IM,
                WIDE_LIMIT,
            ],
        };
        &all[self.position()]
    }

    fn position(self) -> usize {
        match self {
            Self::Anchor(axis) => axis,
            Self::Step(axis) => 2 + axis,
            Self::Julia(axis) => 4 + axis,
            Self::Limit => 6,
        }
    }
}

/// The arguments of one frame. Numbers are bit patterns in the design's format, real part first;
/// [`crate::registers`] says what each means.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Job {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// The most steps that a pixel takes.
    pub max_iter: u32,
    /// Pixel (0, 0) relative to the anchor pixel. Zero in fixed point, where the anchor moves.
    pub offset: [i32; 2],
    /// The point at the anchor pixel.
    pub anchor: [BigUint; 2],
    /// The distance between pixels.
    pub step: [BigUint; 2],
    /// The constant of a Julia set.
    pub julia: Option<[BigUint; 2]>,
    /// The largest re² + im² that is inside.
    pub limit: BigUint,
    /// Where the dwells go.
    pub layout: Layout,
}

impl Job {
    /// The largest width and height.
    pub const MAX_SIDE: u32 = 65_536;
    /// The largest max_iter of any design.
    pub const MAX_ITER: u32 = design::MOST_STEPS;

    /// The AXI4-Lite writes that set this job up, as address and value.
    pub fn writes(&self, design: &Design) -> Vec<(u32, u32)> {
        let frame: [(&Register, u64); 8] = [
            (&reg::BASE, self.layout.base),
            (&reg::STRIDE, self.layout.stride.into()),
            (&reg::WIDTH, self.width.into()),
            (&reg::HEIGHT, self.height.into()),
            (&reg::MAX_ITER, self.max_iter.into()),
            (&reg::JULIA, self.julia.is_some().into()),
            (&reg::OFFSET_X, self.offset[0].cast_unsigned().into()),
            (&reg::OFFSET_Y, self.offset[1].cast_unsigned().into()),
        ];
        let frame = frame.map(|(register, value)| (register, value.into()));
        let numbers = JobNumber::ALL.map(|which| (which.register(design.format()), self[which].clone()));
        let words = |(register, value): (&Register, BigUint)| {
            words_at(register.address, register.bits(design), &value)
        };
        frame.into_iter().chain(numbers).flat_map(words).collect()
    }
}

/// The constant of a job that is no Julia set reads as 0.
impl Index<JobNumber> for Job {
    type Output = BigUint;

    fn index(&self, which: JobNumber) -> &BigUint {
        static ZERO: BigUint = BigUint::ZERO;
        match which {
            JobNumber::Anchor(axis) => &self.anchor[axis],
            JobNumber::Step(axis) => &self.step[axis],
            JobNumber::Julia(axis) => self.julia.as_ref().map_or(&ZERO, |constant| &constant[axis]),
            JobNumber::Limit => &self.limit,
        }
    }
}

/// Setting a part of the constant makes it a Julia set.
impl IndexMut<JobNumber> for Job {
    fn index_mut(&mut self, which: JobNumber) -> &mut BigUint {
        match which {
            JobNumber::Anchor(axis) => &mut self.anchor[axis],
            JobNumber::Step(axis) => &mut self.step[axis],
            JobNumber::Julia(axis) => &mut self.julia.get_or_insert_default()[axis],
            JobNumber::Limit => &mut self.limit,
        }
    }
}

/// The writes that put a value into so many bits from an address on, the low word first.
pub(crate) fn words_at(address: u32, bits: u32, value: &BigUint) -> Vec<(u32, u32)> {
    let words = value.iter_u32_digits().chain(std::iter::repeat(0));
    (0..bits.div_ceil(32)).map(|word| address + 4 * word).zip(words).collect()
}
