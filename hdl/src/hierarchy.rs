//! A design's circuits, built and checked.

use std::rc::Rc;

use crate::arith::Datapath;
use crate::arith::wide::WideParts;
use crate::emit::{self, VerilogFile};
use crate::eval::Circuit;
use crate::netlist::Module;
use crate::spec::choice::Operators;
use crate::spec::design::Design;
use crate::spec::job::Job;
use crate::spec::name::Name;
use crate::spec::timing::Timing;
use crate::spec::tree::Tree;
use crate::{arith, board, machine};

/// A port of a Verilog module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Port {
    /// Its name.
    pub name: String,
    /// Its width.
    pub bits: u32,
    /// Whether it is an input.
    pub is_input: bool,
}

/// A module of the arithmetic: a pipeline on the clock `clk`, which can be tested alone.
#[derive(Clone, Debug)]
pub struct Operator {
    /// What follows the design's name in the module's, such as `f32_add`.
    pub kind: String,
    /// Each port but the clock, with its clocks after the first operand. A setting, such as `limit`, has 0.
    pub ports: Vec<(Port, u32)>,
}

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

    /// `<name>_starter` alone, which runs this job on the core after reset. `scene` goes into its comment.
    pub fn starter(design: &Design, job: &Job, scene: &str) -> Self {
        Self { top: machine::starter(design, job, scene), name: design.name().clone() }
    }

    /// One file for each kind of module, sorted by name.
    pub fn verilog(&self) -> Vec<VerilogFile> {
        emit::files(&self.top, self.name.as_str())
    }

    /// The top module's ports.
    pub fn ports(&self) -> Vec<Port> {
        let clock = Port { name: self.top.clock.into(), bits: 1, is_input: true };
        std::iter::once(clock).chain(ports(&self.top)).collect()
    }

    /// The iteration and the floating-point operators, sorted by kind.
    pub fn operators(&self) -> Vec<Operator> {
        let operator = |module: &Module| {
            let kind = module.kind.clone().filter(|kind| arith::is_operator(kind))?;
            let timed = |port: Port| {
                let clocks = module.latency_of(&port.name);
                (port, clocks)
            };
            Some(Operator { kind, ports: ports(module).map(timed).collect() })
        };
        self.top.kinds().into_iter().filter_map(operator).collect()
    }

    /// The hierarchical names of the multipliers' outputs, in the order of the data's flow.
    pub fn products(&self) -> impl Iterator<Item = String> {
        self.top.products()
    }

    /// For each die of this design, the instances in its core's top module that are meant for it.
    pub fn floorplan(&self, design: &Design) -> Vec<Vec<String>> {
        let (home, mut dies) = (Tree::of(design).home_die(), vec![Vec::new(); design.dies() as usize]);
        for child in &self.top.children {
            dies[child.die.unwrap_or(home) as usize].push(child.name.clone());
        }
        dies
    }

    /// Starts to run it.
    pub fn circuit(&self) -> Circuit {
        Circuit::new(&self.top, self.name.as_str())
    }
}

fn ports(module: &Module) -> impl Iterator<Item = Port> {
    module.ports().map(|net| Port {
        name: module.nets[net].name.clone(),
        bits: module.node_of(net).width,
        is_input: module.is_input(net),
    })
}

impl Design {
    /// The design's Verilog, one file per module. The top module has the design's name.
    pub fn verilog(&self) -> Vec<VerilogFile> {
        Hierarchy::core(self).verilog()
    }

    /// Our own model of the vendor's primitive that hard operators use. A simulation needs it or the vendor's
    /// library, and synthesis neither.
    pub fn primitive_model(&self) -> Option<VerilogFile> {
        let primitive = self.tiling().float_dsp().filter(|_| self.operators() == Operators::Hard)?;
        let (name, text) = arith::float::block::model(primitive);
        Some(VerilogFile { name: format!("{name}.v"), text })
    }

    /// The ports of the top module.
    pub fn ports(&self) -> Vec<Port> {
        Hierarchy::core(self).ports()
    }

    /// The clock on which unit 0 offers its first point. Each further unit is a clock later.
    #[doc(hidden)]
    pub fn first_point(&self) -> u32 {
        Timing::of(self).first_pixel + self.submit_latency()
    }

    /// The clocks that submit takes to make a pixel's point.
    #[doc(hidden)]
    pub fn submit_latency(&self) -> u32 {
        machine::submit::latency(self)
    }

    /// What one iteration is made of, if the format is wide.
    #[doc(hidden)]
    pub fn wide_parts(&self) -> Option<WideParts> {
        let iteration = self.arithmetic().iteration();
        let Datapath::Wide { fraction, fold } = iteration.datapath else { return None };
        Some(WideParts::count(fraction, fold, iteration.technology))
    }
}
