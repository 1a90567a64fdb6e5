//! Where a frame lies in memory, and the rules for that.

use super::design::Design;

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
pub enum LayoutError {
    /// The base is not a multiple of the bus width.
    Base,
    /// The stride is not either, or is less than a row.
    Stride,
    /// The frame ends beyond the address space. This is one past its last byte.
    End(u128),
}

impl LayoutError {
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
