//! What the testbench is told to do, and the testbench itself.

use std::fmt;

use mandelpipe_constraints::text::fill;
use mandelpipe_hdl::registers as reg;
use serde::Serialize;

use crate::{Design, Job, Memory};

pub(crate) const SCRIPT_FILE: &str = "script.txt";

/// The parts of a clock that the testbench counts a beat's time in.
const TICKS: f64 = 65_536.0;

#[derive(Serialize)]
struct TestbenchValues<'a> {
    core: &'a str,
    addr_bits: u32,
    bus_bytes: u32,
    dwell_bytes: u32,
    /// AWSIZE.
    size: u32,
    lite_bits: u32,
}

pub(crate) fn testbench_module(design: &Design) -> String {
    format!("{}_tb", design.name())
}

pub(crate) fn testbench_file(design: &Design) -> String {
    format!("{}.v", testbench_module(design))
}

pub(crate) fn testbench(design: &Design) -> String {
    let values = TestbenchValues {
        core: design.name().as_str(),
        addr_bits: design.addr_bits(),
        bus_bytes: design.bus_bytes(),
        dwell_bytes: design.dwell_bits() / 8,
        size: design.bus_bytes().ilog2(),
        lite_bits: reg::ADDRESS_BITS,
    };
    fill("testbench.v", include_str!("../../templates/testbench.v"), &values)
}

/// A line of the script. The testbench's header describes each.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ScriptLine {
    Reset,
    Memory { memory: Memory, stall_seed: Option<u64> },
    Write { address: u32, value: u32 },
    Read { address: u32, mask: u32, value: u32 },
    AwaitInterrupt { clocks: u64 },
}

impl fmt::Display for ScriptLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (letter, [a, b, c]) = match *self {
            Self::Reset => ('z', [1, 0, 0]),
            Self::Memory { memory, stall_seed } => {
                // The testbench's generator has 32 bits, and takes 0 to mean no stalls.
                let seed = stall_seed.map_or(0, |seed| seed % u64::from(u32::MAX) + 1);
                ('m', [(memory.clocks_per_beat() * TICKS) as u64, memory.latency().into(), seed])
            }
            Self::Write { address, value } => ('w', [address, value, 0].map(u64::from)),
            Self::Read { address, mask, value } => ('r', [address, mask, value].map(u64::from)),
            Self::AwaitInterrupt { clocks } => ('i', [clocks, 0, 0]),
        };
        writeln!(f, "{letter} {a:x} {b:x} {c:x}")
    }
}

pub(crate) fn text(steps: &[ScriptLine]) -> String {
    steps.iter().map(ScriptLine::to_string).collect()
}

/// Resets the machine, checks that it is this design, and turns its interrupt on.
pub(crate) fn opening(design: &Design, memory: Memory, stall_seed: Option<u64>) -> Vec<ScriptLine> {
    let mut steps = vec![ScriptLine::Reset, ScriptLine::Memory { memory, stall_seed }];
    steps.extend(reg::identity(design).map(|(register, value)| ScriptLine::Read {
        address: register.address,
        mask: !0,
        value,
    }));
    steps.push(ScriptLine::Write { address: reg::INTERRUPT_ENABLE.address, value: reg::ON_DONE.mask() });
    steps.push(ScriptLine::Write { address: reg::GLOBAL_INTERRUPT.address, value: 1 });
    steps
}

/// The read that ends a frame's steps: the high word of the cycle counter.
pub(crate) const LAST_READ: u32 = reg::CYCLES.address + 4;

/// Runs one frame that the model says takes `cycles`.
pub(crate) fn frame(design: &Design, job: &Job, cycles: u64) -> Vec<ScriptLine> {
    let writes = job.writes(design);
    let done = reg::DONE.mask() | reg::IDLE.mask();
    let mut steps: Vec<_> =
        writes.iter().map(|&(address, value)| ScriptLine::Write { address, value }).collect();
    steps.extend(writes.iter().map(|&(address, value)| ScriptLine::Read { address, mask: !0, value }));
    steps.extend([
        ScriptLine::Write { address: reg::CONTROL.address, value: reg::START.mask() },
        ScriptLine::AwaitInterrupt { clocks: patience(design, job, cycles) },
        ScriptLine::Write { address: reg::INTERRUPT_STATUS.address, value: reg::ON_DONE.mask() },
        ScriptLine::Read { address: reg::CONTROL.address, mask: done | reg::START.mask(), value: done },
        ScriptLine::Read { address: reg::STATUS.address, mask: !0, value: 0 },
        ScriptLine::Read { address: reg::CYCLES.address, mask: 0, value: 0 },
        ScriptLine::Read { address: LAST_READ, mask: 0, value: 0 },
    ]);
    steps
}

/// The clocks after which a design is taken to hang, with room for stalls and for slower edits.
fn patience(design: &Design, job: &Job, cycles: u64) -> u64 {
    let beats = u64::from(job.height) * u64::from(job.width.div_ceil(design.dwells_per_beat()));
    4 * cycles + 16 * beats + 2_000
}
