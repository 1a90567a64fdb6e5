//! A design's memories, and where Yosys puts each: in LUTs or in block RAM.

use mandelpipe_constraints::Family;
use mandelpipe_hdl::Timing;
use mandelpipe_hdl::Widths;

use crate::{Design, Schedule};

/// What some memories take, and what the logic around them goes with.
#[derive(Clone, Copy, Default)]
pub(super) struct Mapping {
    /// LUTs that hold data.
    pub luts: u64,
    pub rams: u64,
    /// Inputs of the multiplexers that join a memory's banks.
    pub joins: u64,
    /// The word widths, summed, of the memories in block RAM.
    pub block_bits: u64,
    /// The same for those of them that are read within the clock, and so need a bypass.
    pub bypassed_bits: u64,
    /// The same for all memories that are read through a register.
    pub registered_bits: u64,
}

impl Mapping {
    pub fn of(family: Family, design: &Design) -> Self {
        let (timing, widths, units) = (Timing::of(design), Widths::of(design), u64::from(design.units()));
        let mut all = Self::default();
        let is_ring = design.schedule() == Schedule::Ring;
        let record = if is_ring { 3 + widths.slot + widths.count } else { 1 };
        all.add(family, units, record, timing.lap - 3 - u32::from(is_ring), true);
        all.add(family, units, widths.count + 1, 1 << widths.slot, true);
        let pipes = [
            (units, 2 * design.format().bits(), timing.pipe),
            (units, widths.count, timing.pipe),
            (units, widths.beat, timing.beats),
            (units, widths.burst, timing.bursts),
            (1, widths.burst - 1, timing.outstanding),
            (1, widths.unit + 1 + widths.length, timing.outstanding),
        ];
        for (copies, width, pipe) in pipes.into_iter().filter(|(_, _, pipe)| pipe.depth > 1) {
            all.add(family, copies, width, pipe.depth, pipe.latency > 1);
        }
        all.add(family, 1, widths.beat + 2, timing.bus.depth, false);
        all
    }

    pub fn add(&mut self, family: Family, copies: u64, width: u32, depth: u32, is_registered: bool) {
        let (width, depth) = (u64::from(width), u64::from(depth));
        let cells = |(wide, deep): (u64, u64)| width.div_ceil(wide) * depth.div_ceil(deep);
        let joins = |(_, deep): (u64, u64)| copies * width * (depth.div_ceil(deep) - 1);
        // Shapes of LUT RAM, each with its LUTs and with what Yosys thinks it costs.
        let small: &[((u64, u64), u64, u64)] = match family {
            Family::Xilinx7 => &[((6, 32), 4, 8), ((3, 64), 4, 8)],
            Family::UltrascalePlus => &[((14, 32), 8, 16), ((7, 64), 8, 16)],
            Family::Ecp5 => &[((4, 16), 6, 4)],
            _ => &[((1, 32), 1, 0)],
        };
        let large: &[(u64, u64)] = match family {
            Family::Cyclone5 => &[(1, 8192), (2, 4096), (5, 2048), (10, 1024), (20, 512), (40, 256)],
            Family::Stratix10 | Family::Agilex7 => &[(10, 2048), (20, 1024), (40, 512)],
            _ => &[(1, 16384), (2, 8192), (4, 4096), (9, 2048), (18, 1024), (36, 512)],
        };
        let small = small.iter().min_by_key(|&&(shape, ..)| (cells(shape), joins(shape)));
        let (&(small, luts, cost), &large) =
            small.zip(large.iter().min_by_key(|&&shape| cells(shape))).expect("there are shapes");
        let prefers_block = match cost {
            // The Intel flow takes any block that it can fill to 5%, moving the address's register in.
            0 => 20 * width * depth >= cells(large) * 10_240,
            _ => is_registered && 129 * cells(large) < cost * cells(small) + joins(small) / copies / 2,
        };
        self.registered_bits += copies * width * u64::from(is_registered);
        if prefers_block {
            self.rams += copies * cells(large);
            self.block_bits += copies * width;
            self.bypassed_bits += copies * width * u64::from(!is_registered);
            self.joins += joins(large);
        } else {
            self.luts += copies * cells(small) * luts;
            self.joins += joins(small);
        }
    }
}
