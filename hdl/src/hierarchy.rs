//! A design's circuits, built and checked.

use std::rc::Rc;

use crate::netlist::{self, Circuit, Module, Port, VerilogFile};
use crate::spec::design::Design;
use crate::spec::name::Name;
use crate::{board, machine};

/// A top module with everything under it. Building one takes milliseconds.
pub struct Hierarchy {
    top: Rc<Module>,
    name: Name,
}

impl Hierarchy {
    /// The core, whose top module has the design's name.
    pub fn core(design: &Design) -> Self {
        Self { top: machine::top(design), name: design.name().clone() }
    }

    /// The core in `<name>_harness`, a top module with three pins for timing it.
    pub fn harness(design: &Design) -> Self {
        Self { top: machine::harness(design), name: design.name().clone() }
    }

    /// The core in `<name>_shell`, which adds a UART bridge and a tile buffer.
    pub fn shell(design: &Design, clock_hz: u32, clocks_per_bit: u32) -> Self {
        Self { top: board::shell(design, clock_hz, clocks_per_bit), name: design.name().clone() }
    }

    /// One file for each kind of module, sorted by name.
    pub fn verilog(&self) -> Vec<VerilogFile> {
        netlist::print_hierarchy(&self.top, self.name.as_str())
    }

    /// The top module's ports.
    pub fn ports(&self) -> Vec<Port> {
        self.top.interface()
    }

    /// The hierarchical names of the multipliers' outputs, in the order of the data's flow.
    pub fn products(&self) -> impl Iterator<Item = String> {
        self.top.products()
    }

    /// Starts to run it.
    pub fn circuit(&self) -> Circuit {
        Circuit::new(&self.top)
    }
}

impl Design {
    /// The design's Verilog, one file per module. The top module has the design's name.
    pub fn verilog(&self) -> Vec<VerilogFile> {
        Hierarchy::core(self).verilog()
    }

    /// The ports of the top module.
    pub fn ports(&self) -> Vec<Port> {
        Hierarchy::core(self).ports()
    }
}
