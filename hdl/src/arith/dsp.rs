//! What the arithmetic must know of a part: the shape of its DSP, and what is cheaper in its logic.

/// A hard multiplier.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dsp {
    /// The widths of its two operands, the wider first.
    pub ports: [u32; 2],
    /// Whether it has an unsigned mode. Without one, an unsigned operand loses a bit to its sign.
    pub has_unsigned_mode: bool,
    /// Whether synthesis moves a sum that feeds its wider operand into it.
    pub has_pre_adder: bool,
    /// If it can be split into two smaller multipliers, the width of their operands.
    pub half_ports: Option<u32>,
}

/// Where a family's LUTs serve better than its DSPs or its flip-flops.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LutUse {
    /// The widest value whose square is cheaper as a truth table than as a DSP.
    pub table_bits: u32,
    /// Whether its parts run out of DSPs so long before LUTs that a whole square is better made in logic.
    pub squares_in_logic: bool,
    /// Whether its tools turn three or more registers in a row into a shift-register LUT.
    pub infers_shift_registers: bool,
    /// The shortest delay that takes less room in LUT RAM than in registers, if any does.
    pub shortest_delay_in_ram: Option<u32>,
}

/// A family, as the arithmetic sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Technology {
    pub dsp: Dsp,
    pub luts: LutUse,
}
