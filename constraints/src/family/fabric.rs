//! What a family's parts are made of, and how a design's share of that is counted.

use mandelpipe_hdl::Format;

use super::Family;
use crate::Resources;

/// A family's memories and cells.
#[derive(Debug)]
pub struct Fabric {
    /// The shapes that LUTs can take as memory. Of two that suit equally, the first is taken.
    pub lut_rams: &'static [LutRam],
    /// The shapes that one block RAM can take. Here too the first of equals is taken.
    pub block_rams: &'static [RamShape],
    /// When Yosys takes block RAM rather than LUTs.
    pub block_rule: BlockRule,
    /// The pixel clock above which a screen's RAM of many blocks fails timing, if one is known. A faster screen
    /// gets a quarter of the usual rows.
    pub large_ram_mhz: Option<f64>,
    /// How Yosys counts a design's cells.
    pub counting: Counting,
    /// The family whose rows in the resource model's built-in table serve for this one. Unless that is
    /// this family itself, its estimates are marked as uncalibrated.
    pub estimated_from: Family,
    /// How full a part may be, if it is to route and close timing.
    pub guideline: Guideline,
}

/// The most of a part that a design should take.
#[derive(Clone, Copy, Debug)]
pub struct Guideline {
    pub(super) percents: [f64; 4],
    /// What holds for the wide formats, if they are known to need more room.
    pub(super) wide: Option<WideGuideline>,
    /// Whose it is, as a word that goes before "guideline".
    pub whose: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct WideGuideline {
    pub percents: [f64; 4],
    pub most_bits: u32,
}

impl Guideline {
    /// For each resource of a design in this format, in the order of [`Resources::named`].
    pub fn percents(self, format: Format) -> [f64; 4] {
        self.wide.filter(|_| format.is_wide()).map_or(self.percents, |wide| wide.percents)
    }

    /// The bits of the widest format that is known to route, if this format has more.
    pub fn width_passed_by(self, format: Format) -> Option<u32> {
        self.wide.map(|wide| wide.most_bits).filter(|&most| format.bits() > most)
    }
}

/// From `report_failfast`, which the UltraFast methodology uses.
pub(super) const AMD: Guideline =
    Guideline { percents: [70.0, 50.0, 80.0, 80.0], wide: None, whose: "AMD's" };
/// AN 906 has 70% of the logic, and rule FLP-10000 starts at 80% of the RAMs. No guide gives the DSPs' share.
pub(super) const INTEL: Guideline =
    Guideline { percents: [70.0, 70.0, 90.0, 80.0], wide: None, whose: "Intel's" };

/// A memory's bits in a word, and its words.
#[derive(Clone, Copy, Debug)]
pub struct RamShape(pub u64, pub u64);

/// A memory made of LUTs.
#[derive(Clone, Copy, Debug)]
pub struct LutRam {
    /// What it holds.
    pub shape: RamShape,
    /// The LUTs that it occupies.
    pub luts: u64,
}

/// How a Yosys command chooses between LUT RAM and block RAM.
#[derive(Clone, Copy, Debug)]
pub enum BlockRule {
    /// Block RAM if the memory is read through a register and that is cheaper, by the costs in Yosys's library.
    Cheaper {
        /// The cost of one LUT RAM.
        lut_ram: u64,
        /// The cost of one block RAM.
        block_ram: u64,
    },
    /// Block RAM if the memory is read through a register, and fills a block well enough.
    Filled {
        /// How full a block must be.
        percent: u64,
        /// The bits that it takes a block to have.
        bits: u64,
    },
}

/// How Yosys counts a design's cells.
#[derive(Debug)]
pub enum Counting {
    /// With its command for this family.
    Own(Mapper),
    /// It has no command for this family, so it counts as for another.
    StandIn(Family),
}

/// A Yosys command, and the cells that it maps to.
#[derive(Debug)]
pub struct Mapper {
    /// It must flatten all but the modules marked to be kept, and add no I/O or clock buffers. `TOP` stands for
    /// the top module.
    pub command: &'static str,
    /// What then makes cells of any LUTs that the command leaves out.
    pub afterwards: &'static str,
    /// The multipliers of which two share a DSP.
    pub half_dsps: &'static [&'static str],
    /// Names of cells, and what each of them counts as. A `*` stands for any ending. Carry chains and wide
    /// multiplexers are left out if they come with the LUTs.
    pub cells: &'static [(&'static [&'static str], Resources)],
}

/// The shapes of the 18 Kb block RAM that AMD's and Lattice's parts have alike.
pub(super) const BLOCK_RAM_18K: &[RamShape] = &[
    RamShape(1, 16384),
    RamShape(2, 8192),
    RamShape(4, 4096),
    RamShape(9, 2048),
    RamShape(18, 1024),
    RamShape(36, 512),
];

/// For AMD's families. It leaves a cell `PASS_THROUGH` for each LUT that only feeds a carry chain.
pub(super) const CARRY_LUTS: &str = include_str!("carry_luts.ys");

const NOTHING: Resources = Resources { luts: 0, ffs: 0, dsps: 0, rams: 0 };
pub(super) const FLIP_FLOP: Resources = Resources { ffs: 1, ..NOTHING };
pub(super) const DSP: Resources = Resources { dsps: 1, ..NOTHING };

pub(super) const fn luts(luts: u64) -> Resources {
    Resources { luts, ..NOTHING }
}

pub(super) const fn rams(rams: u64) -> Resources {
    Resources { rams, ..NOTHING }
}

impl Fabric {
    /// A family's fabric.
    pub fn of(family: Family) -> &'static Self {
        &family.record().fabric
    }

    /// The family that Yosys counts for instead, if it has no command for this one.
    pub fn stand_in(&self) -> Option<Family> {
        match self.counting {
            Counting::Own(_) => None,
            Counting::StandIn(other) => Some(other),
        }
    }

    /// Its own mapper, or its stand-in's.
    pub fn mapper(&self) -> &Mapper {
        match &self.counting {
            Counting::Own(mapper) => mapper,
            Counting::StandIn(other) => Self::of(*other).mapper(),
        }
    }
}

impl Mapper {
    /// What one cell counts as. One that isn't listed, such as a child module, counts as nothing.
    pub fn weight(&self, cell: &str) -> Resources {
        let is_it =
            |name: &&str| name.strip_suffix('*').map_or(cell == *name, |start| cell.starts_with(start));
        self.cells.iter().find(|(names, _)| names.iter().any(is_it)).map_or(NOTHING, |&(_, weight)| weight)
    }
}
