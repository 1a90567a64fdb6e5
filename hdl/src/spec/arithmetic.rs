//! Which arithmetic circuit a design has, and how many clocks that takes.

use super::choice::{Operators, Tiling};
use super::format::{Encoding, Format, Fraction};
use crate::arith::float::Float;
use crate::arith::{Datapath, Iteration, fixed};
use crate::memo::Memo;

/// From the end of a pixel's last lap to the front of the reorder buffer.
pub const RETIRE: u32 = 4;

/// The parameters that decide an iteration's circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Arithmetic {
    pub format: Format,
    pub tiling: Tiling,
    pub operators: Operators,
    pub fold: u32,
}

impl Arithmetic {
    pub fn iteration(self) -> Iteration {
        let Self { format, tiling, operators, fold } = self;
        let datapath = match Encoding::of(format) {
            Encoding::Single if operators == Operators::Hard => {
                Datapath::HardFloat(tiling.float_dsp().expect("hard operators need such a tiling"))
            }
            Encoding::Single => Datapath::SoftFloat(Float::SINGLE),
            Encoding::Double => Datapath::SoftFloat(Float::DOUBLE),
            Encoding::Wide(fraction) => Datapath::Wide { fraction: fraction.bits(), fold },
            Encoding::Fixed(fraction) => Datapath::Fixed { fraction: fraction.bits() },
        };
        Iteration {
            format: format.to_string(),
            z_bits: format.z_bits(),
            limit_bits: format.limit_bits(),
            datapath,
            technology: tiling.technology(),
        }
    }

    /// The clocks of one iteration, as its circuit has them.
    pub fn latency(self) -> u32 {
        static LATENCIES: Memo<Arithmetic> = Memo::new(|arithmetic| arithmetic.iteration().latency());
        LATENCIES.get(self)
    }

    /// The clocks of one lap: the unrolled iterations, an entry register and an exit register. They are padded
    /// to a multiple of the fold, so that a returning pixel always finds the first stage free.
    pub fn lap(self, unroll: u32) -> u32 {
        (unroll * self.latency() + 2).next_multiple_of(self.fold)
    }
}

impl Tiling {
    /// Whether a stage in this format has only two products, and a square in logic.
    #[doc(hidden)]
    pub fn has_two_products(self, format: Format) -> bool {
        matches!(Encoding::of(format), Encoding::Fixed(fraction) if fixed::has_two_products(fraction.bits(), self.technology()))
    }

    /// The DSPs, in halves, of a stage that only tests its z, in fixed point of up to 64 bits.
    #[doc(hidden)]
    pub fn testing_half_dsps(self, fraction: Fraction) -> u32 {
        static HALVES: Memo<(Tiling, u32)> =
            Memo::new(|(tiling, fraction)| fixed::testing_half_dsps(fraction, tiling.technology()));
        HALVES.get((self, fraction.bits()))
    }
}

impl Float {
    /// `None` for fixed point.
    pub fn of(format: Format) -> Option<Self> {
        match format {
            Format::F32 => Some(Self::SINGLE),
            Format::F64 => Some(Self::DOUBLE),
            Format::Fixed(_) => None,
        }
    }
}
