//! The core as a block of a [`rust_hdl`] design, which can simulate it and print its Verilog.
//!
//! ```
//! use mandelpipe_hdl::Design;
//! use mandelpipe_hdl::block::MemoryCore;
//!
//! let design = Design::builder().addr_bits(32).bus_bits(64).build()?;
//! assert!(MemoryCore::<32, 64, 8>::new(&design).is_ok());
//! assert!(MemoryCore::<32, 128, 16>::new(&design).is_err());
//! # Ok::<(), mandelpipe_hdl::DesignError>(())
//! ```

use std::hash::{DefaultHasher, Hash, Hasher};

use num_bigint::BigUint;

pub use crate::adapter::{AxiLiteSlave, AxiMaster, AxiStreamMaster, MemoryCore, StreamCore, rust_hdl};
use crate::adapter::{Behaviour, Connection, Wrapped};
use crate::eval::{Circuit, Pin};
use crate::hierarchy::Hierarchy;
use crate::spec::design::Design;

/// A block's type doesn't have the ports of the design that it was given.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the design {problem}, so its block is a `{fitting_type}`")]
pub struct BlockError {
    problem: String,
    fitting_type: String,
}

impl<const ADDR_BITS: usize, const BUS_BITS: usize, const BUS_BYTES: usize>
    MemoryCore<ADDR_BITS, BUS_BITS, BUS_BYTES>
{
    /// The block for a design with a memory port of these widths.
    pub fn new(design: &Design) -> Result<Self, BlockError> {
        Self::around(|connections| wrapped(design, connections))
    }
}

impl<const BUS_BITS: usize, const BUS_BYTES: usize> StreamCore<BUS_BITS, BUS_BYTES> {
    /// The block for a design with a stream port of these widths.
    pub fn new(design: &Design) -> Result<Self, BlockError> {
        Self::around(|connections| wrapped(design, connections))
    }
}

fn wrapped(design: &Design, connections: Vec<Connection>) -> Result<Wrapped, BlockError> {
    let core = Hierarchy::core(design);
    if let Some(problem) = mismatch(&core, &connections) {
        return Err(BlockError { problem, fitting_type: fitting_type(design) });
    }
    let circuit = core.circuit();
    let pins = connections.iter().map(|connection| circuit.pin(&connection.port)).collect();
    Ok(Wrapped {
        name: design.name().to_string(),
        definitions: definitions(&core),
        connections,
        behaviour: Box::new(RunningCore { circuit, pins }),
    })
}

/// What is wrong with the first of the core's ports that the block doesn't match.
fn mismatch(core: &Hierarchy, connections: &[Connection]) -> Option<String> {
    let mut ports_after_clock = core.ports().into_iter().skip(1);
    ports_after_clock.find_map(|port| {
        match connections.iter().find(|it| it.port == port.name && it.is_input == port.is_input) {
            None => Some(format!("has the port {}", port.name)),
            Some(it) if it.bits != port.bits => {
                Some(format!("has {} bits in {} and not {}", port.bits, port.name, it.bits))
            }
            Some(_) => None,
        }
    })
}

fn fitting_type(design: &Design) -> String {
    let bus = format!("{}, {}", design.bus_bits(), design.bus_bytes());
    if design.is_stream() {
        format!("StreamCore<{bus}>")
    } else {
        format!("MemoryCore<{}, {bus}>", design.addr_bits())
    }
}

/// The core's modules, with no timescale, since rust-hdl's have none.
///
/// rust-hdl prints them once for each instance, so a guard hides the copies. It is named after the text: two different
/// cores of one name then fail to compile, instead of both being the first.
fn definitions(core: &Hierarchy) -> String {
    let modules: String = core.verilog().iter().map(|file| file.without_timescale()).collect();
    let mut hasher = DefaultHasher::new();
    modules.hash(&mut hasher);
    let guard = format!("MANDELPIPE_CORE_{:016X}", hasher.finish());
    format!("\n`ifndef {guard}\n`define {guard}\n{modules}`endif\n")
}

/// The core in the built-in simulator.
struct RunningCore {
    circuit: Circuit,
    pins: Vec<Pin>,
}

impl Behaviour for RunningCore {
    fn set(&mut self, port: usize, value: BigUint) {
        self.circuit.set_now(self.pins[port], value);
    }

    fn get(&self, port: usize) -> BigUint {
        BigUint::from_bytes_le(&self.circuit.get_bytes(self.pins[port]))
    }

    fn settle(&mut self) {
        self.circuit.settle();
    }

    fn tick(&mut self) {
        self.circuit.tick();
    }
}
