//! One frame's worth of work, as the machine's registers hold it.

use super::design::{self, Design};
use super::registers::{self as reg, Register};

/// Where a frame lies in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The byte address of row 0.
    pub base: u64,
    /// The bytes from one row to the next.
    pub stride: u32,
}

impl Layout {
    /// Rows as close together as the bus allows, from address 0.
    pub fn packed(design: &Design, width: u32) -> Self {
        let stride = width.div_ceil(design.dwells_per_beat()) * design.bus_bytes();
        Self { base: 0, stride }
    }
}

/// Why a design can't write a frame where a [`Layout`] puts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misplacement {
    /// The base is not a multiple of the bus width.
    Base,
    /// The stride is not either, or is less than a row.
    Stride,
    /// The frame ends beyond the address space. This is one past its last byte.
    End(u128),
}

impl Misplacement {
    /// The first rule that a frame of at least one pixel breaks, if it breaks any. A stream has none.
    pub fn of(design: &Design, layout: Layout, width: u32, height: u32) -> Option<Self> {
        let (Layout { base, stride }, bus) = (layout, design.bus_bytes());
        let last_row = u128::from(base) + u128::from(height - 1) * u128::from(stride);
        let end = last_row + u128::from(width * (design.dwell_bits() / 8));
        if design.is_stream() {
            None
        } else if base % u64::from(bus) != 0 {
            Some(Self::Base)
        } else if stride % bus != 0 || stride < Layout::packed(design, width).stride {
            Some(Self::Stride)
        } else {
            (end > 1 << design.addr_bits()).then_some(Self::End(end))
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
    pub anchor: [u128; 2],
    /// The distance between pixels.
    pub step: [u128; 2],
    /// The constant of a Julia set.
    pub julia: Option<[u128; 2]>,
    /// The largest re² + im² that is inside.
    pub limit: u128,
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
        let julia = self.julia.unwrap_or_default();
        let values: [(&Register, u128); 15] = [
            (&reg::BASE, self.layout.base.into()),
            (&reg::STRIDE, self.layout.stride.into()),
            (&reg::WIDTH, self.width.into()),
            (&reg::HEIGHT, self.height.into()),
            (&reg::MAX_ITER, self.max_iter.into()),
            (&reg::JULIA, self.julia.is_some().into()),
            (&reg::OFFSET_X, self.offset[0].cast_unsigned().into()),
            (&reg::OFFSET_Y, self.offset[1].cast_unsigned().into()),
            (&reg::ANCHOR_RE, self.anchor[0]),
            (&reg::ANCHOR_IM, self.anchor[1]),
            (&reg::STEP_RE, self.step[0]),
            (&reg::STEP_IM, self.step[1]),
            (&reg::JULIA_RE, julia[0]),
            (&reg::JULIA_IM, julia[1]),
            (&reg::LIMIT, self.limit),
        ];
        let words = |(register, value): (&Register, u128)| {
            let (address, words) = (register.address, register.bits(design).div_ceil(32));
            (0..words).map(move |word| (address + 4 * word, (value >> (32 * word)) as u32))
        };
        values.into_iter().flat_map(words).collect()
    }
}
