//! What each [`Tiling`] stands for: a DSP, and a way to use the logic beside it.

use super::choice::Tiling;
use crate::arith::dsp::{Dsp, LutUse, Technology};
use crate::arith::float::block::FloatDsp;

/// It takes any product whole, which leaves the cutting to the synthesis tool.
const UNLIMITED: Dsp = Dsp { ports: [u32::MAX; 2], ..MULT18X18 };
const DSP48E1: Dsp = Dsp { ports: [25, 18], has_unsigned_mode: false, has_pre_adder: true, half_ports: None };
const DSP48E2: Dsp = Dsp { ports: [27, 18], ..DSP48E1 };
const VARIABLE_PRECISION: Dsp = Dsp { ports: [27, 27], half_ports: Some(18), ..MULT18X18 };
const MULT18X18: Dsp =
    Dsp { ports: [18, 18], has_unsigned_mode: true, has_pre_adder: false, half_ports: None };

/// What suits any family. The others say where they differ.
const LUTS: LutUse = LutUse {
    table_bits: 7,
    squares_in_logic: false,
    infers_shift_registers: false,
    shortest_delay_in_ram: None,
};
const AMD_LUTS: LutUse = LutUse { infers_shift_registers: true, ..LUTS };
/// An MLAB holds 32 words.
const INTEL_LUTS: LutUse = LutUse { shortest_delay_in_ram: Some(7), ..LUTS };

impl Tiling {
    pub(crate) fn technology(self) -> Technology {
        let (dsp, luts) = match self {
            Self::Portable => (UNLIMITED, LutUse { table_bits: 0, ..LUTS }),
            Self::Xilinx7 => (DSP48E1, LutUse { squares_in_logic: true, ..AMD_LUTS }),
            Self::UltraScale => (DSP48E2, AMD_LUTS),
            Self::Intel | Self::Stratix10 | Self::Agilex7 => (VARIABLE_PRECISION, INTEL_LUTS),
            Self::Ecp5 => (MULT18X18, LutUse { squares_in_logic: true, ..LUTS }),
        };
        Technology { dsp, luts }
    }

    /// The primitive that hard operators are built from, if it has one.
    pub(crate) fn float_dsp(self) -> Option<&'static FloatDsp> {
        match self {
            Self::Stratix10 => Some(&FloatDsp::STRATIX10),
            Self::Agilex7 => Some(&FloatDsp::AGILEX7),
            _ => None,
        }
    }
}
