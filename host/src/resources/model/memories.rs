//! Where Yosys puts each of a design's memories: in LUTs or in block RAM.

use mandelpipe_constraints::Family;
use mandelpipe_constraints::fabric::{BlockRule, Fabric, RamShape};
use mandelpipe_hdl::Ram;

/// The cells that some memories take, and the quantities that decide the logic around them.
#[derive(Clone, Copy, Default)]
pub(super) struct RamMapping {
    /// LUTs that hold data.
    pub luts: u64,
    pub rams: u64,
    /// Inputs of the multiplexers that join a memory's banks.
    pub mux_inputs: u64,
    /// The word widths, summed, of the memories in block RAM.
    pub block_bits: u64,
    /// The same for all memories that are read through a register.
    pub registered_bits: u64,
}

impl RamMapping {
    pub fn of(family: Family, rams: &[Ram]) -> Self {
        let mut all = Self::default();
        rams.iter().for_each(|ram| all.add(Fabric::of(family), ram));
        all
    }

    fn add(&mut self, fabric: &Fabric, ram: &Ram) {
        let [width, depth, copies] = [ram.width, ram.depth, ram.copies].map(u64::from);
        let cells = |RamShape(wide, deep)| width.div_ceil(wide) * depth.div_ceil(deep);
        let mux_inputs = |RamShape(_, deep)| width * (depth.div_ceil(deep) - 1);
        let small = fabric.lut_rams.iter().min_by_key(|small| (cells(small.shape), mux_inputs(small.shape)));
        let large = fabric.block_rams.iter().min_by_key(|&&shape| cells(shape));
        let (small, &large) = small.zip(large).expect("the records are tested");
        let prefers_block = match fabric.block_rule {
            BlockRule::Filled { percent, bits } => 100 * width * depth >= percent * bits * cells(large),
            BlockRule::Cheaper { lut_ram, block_ram } => {
                block_ram * cells(large) < lut_ram * cells(small.shape) + mux_inputs(small.shape) / 2
            }
        };
        self.registered_bits += copies * width * u64::from(ram.is_registered);
        if prefers_block && ram.is_registered {
            self.rams += copies * cells(large);
            self.block_bits += copies * width;
            self.mux_inputs += copies * mux_inputs(large);
        } else {
            self.luts += copies * cells(small.shape) * small.luts;
            self.mux_inputs += copies * mux_inputs(small.shape);
        }
    }
}
