//! A target file's `[vitis]`: the card's platform, which a kernel is linked against, and the designs that it takes.

use mandelpipe_hdl::{Design, registers};
use serde::{Deserialize, Serialize};

use crate::Resources;
use crate::values::{banks, word};

/// What follows the core's name in the kernel's.
pub(crate) const KERNEL_SUFFIX: &str = "_kernel";
pub(crate) const INSTANCE: &str = "kernel_1";
/// An xclbin has 64 bytes for `kernel:instance` and the zero that ends it.
const LONGEST_NAME: usize = 63 - KERNEL_SUFFIX.len() - ":".len() - INSTANCE.len();

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct VitisPlatform {
    /// As `platforminfo --list` names it.
    #[serde(deserialize_with = "word")]
    platform: String,
    /// The memory bank for each die, from the first on. The last serves any dies that are left.
    #[serde(default, deserialize_with = "banks")]
    banks: Vec<String>,
    /// What the platform leaves for a kernel on each die. With none, it is taken to leave everything.
    #[serde(default, skip_serializing)]
    pub dies: Vec<DieCapacity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DieCapacity {
    luts: u32,
    ffs: u32,
    dsps: u32,
    rams: u32,
}

impl From<DieCapacity> for Resources {
    fn from(die: DieCapacity) -> Self {
        Self { luts: die.luts.into(), ffs: die.ffs.into(), dsps: die.dsps.into(), rams: die.rams.into() }
    }
}

impl VitisPlatform {
    /// With none, the linker takes the platform's default.
    pub fn bank_for(&self, die: u32) -> Option<&String> {
        self.banks.get(die as usize).or(self.banks.last())
    }
}

/// Why a design can't be a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoKernel {
    /// A kernel's frame is a buffer in memory.
    Stream,
    /// XRT may put a frame anywhere in 64 bits of address, and a card's memory often starts above 4 GiB.
    NarrowAddresses,
    /// The core's name has more than this many characters.
    LongName(usize),
}

impl NoKernel {
    /// `None` if the design can be a kernel.
    pub(crate) fn of(design: &Design) -> Option<Self> {
        if design.is_stream() {
            Some(Self::Stream)
        } else if design.addr_bits() < registers::BASE.bits(design) {
            Some(Self::NarrowAddresses)
        } else {
            (design.name().as_str().len() > LONGEST_NAME).then_some(Self::LongName(LONGEST_NAME))
        }
    }
}
