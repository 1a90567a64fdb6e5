//! FPGA families.

use std::fmt;

use mandelpipe_hdl::Tiling;
use serde::Deserialize;

/// No family's [`Family::fastest_mhz`] is above this.
pub(crate) const FASTEST_MHZ: f64 = 1100.0;

/// Parts that share their logic cells, their DSPs and their tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Family {
    /// AMD's Spartan-7, Artix-7, Kintex-7, Virtex-7 and Zynq-7000.
    Xilinx7,
    /// AMD's UltraScale+.
    UltrascalePlus,
    /// Intel's Cyclone V.
    Cyclone5,
    /// Intel's Stratix 10.
    Stratix10,
    /// Intel's Agilex 7.
    Agilex7,
    /// Lattice's ECP5.
    Ecp5,
}

impl Family {
    /// The family that a part number tells of, if it is one that we know.
    pub(crate) fn of_part(part: &str) -> Option<Self> {
        let prefixes = [
            ("xc7", Self::Xilinx7),
            ("xczu", Self::UltrascalePlus),
            ("xcu2", Self::UltrascalePlus),
            ("5c", Self::Cyclone5),
            ("1s", Self::Stratix10),
            ("agf", Self::Agilex7),
            ("lfe5", Self::Ecp5),
        ];
        let part = part.to_ascii_lowercase();
        prefixes.into_iter().find(|(prefix, _)| part.starts_with(prefix)).map(|(_, family)| family)
    }

    /// A generous ceiling on the clock of any design, at the best speed grade.
    pub(crate) fn fastest_mhz(self) -> f64 {
        match self {
            Self::Xilinx7 => 750.0,
            Self::UltrascalePlus => 900.0,
            Self::Cyclone5 => 550.0,
            Self::Stratix10 | Self::Agilex7 => FASTEST_MHZ,
            Self::Ecp5 => 400.0,
        }
    }

    /// How products are cut up for this family's DSPs.
    pub fn tiling(self) -> Tiling {
        match self {
            Self::Xilinx7 => Tiling::Xilinx7,
            Self::UltrascalePlus => Tiling::UltraScale,
            Self::Cyclone5 | Self::Stratix10 | Self::Agilex7 => Tiling::Intel,
            Self::Ecp5 => Tiling::Ecp5,
        }
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Xilinx7 => "7 series",
            Self::UltrascalePlus => "UltraScale+",
            Self::Cyclone5 => "Cyclone V",
            Self::Stratix10 => "Stratix 10",
            Self::Agilex7 => "Agilex 7",
            Self::Ecp5 => "ECP5",
        })
    }
}
