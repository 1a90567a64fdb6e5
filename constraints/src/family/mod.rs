//! The list of FPGA families. All that we know of one is in its own file, as a [`FamilyRecord`].

pub mod fabric;
mod record;

mod agilex7;
mod cyclone5;
mod ecp5;
mod stratix10;
mod ultrascale_plus;
mod xilinx7;

use std::fmt;

use mandelpipe_hdl::Tiling;
pub(crate) use record::{BoardTop, Dvi, FamilyRecord, PartNumber};
use serde::{Deserialize, Serialize};

use crate::flow::Flow;

macro_rules! families {
    ($($(#[$doc:meta])* $variant:ident => $record:path,)*) => {
        /// Parts that share their logic cells, their DSPs and their tools.
        ///
        /// It is serialised as a target file spells it, such as `xilinx7`, and displayed as its vendor does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum Family {
            $($(#[$doc])* $variant,)*
        }

        impl Family {
            /// Every family.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub(crate) fn record(self) -> &'static FamilyRecord {
                match self {
                    $(Self::$variant => &$record,)*
                }
            }
        }
    };
}

families! {
    /// AMD's Spartan-7, Artix-7, Kintex-7, Virtex-7 and Zynq-7000.
    Xilinx7 => xilinx7::RECORD,
    /// AMD's UltraScale+.
    UltrascalePlus => ultrascale_plus::RECORD,
    /// Intel's Cyclone V.
    Cyclone5 => cyclone5::RECORD,
    /// Intel's Stratix 10.
    Stratix10 => stratix10::RECORD,
    /// Intel's Agilex 7.
    Agilex7 => agilex7::RECORD,
    /// Lattice's ECP5.
    Ecp5 => ecp5::RECORD,
}

impl Family {
    /// The family that a part number tells of, if it is one that we know.
    pub(crate) fn of_part(part: &str) -> Option<Self> {
        let part = part.to_ascii_lowercase();
        let has_it =
            |family: &Self| family.record().part_prefixes.iter().any(|start| part.starts_with(start));
        Self::ALL.iter().copied().find(has_it)
    }

    /// How products are cut up for this family's DSPs.
    pub fn tiling(self) -> Tiling {
        self.record().tiling
    }

    /// The tiling for hard operators, if this family's DSPs do floating point.
    pub fn hard_tiling(self) -> Option<Tiling> {
        self.record().hard_tiling
    }

    /// Whether nextpnr routes its parts.
    #[doc(hidden)]
    pub fn has_nextpnr(self) -> bool {
        self.record().flows.iter().any(|flow| matches!(flow, Flow::Nextpnr(_)))
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.record().name)
    }
}

#[cfg(test)]
mod tests;
