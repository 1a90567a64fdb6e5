//! Generates the core's testbench, and the script that drives it.

use std::fmt;

use mandelpipe_constraints::text::fill;
use mandelpipe_hdl::{Widths, registers as reg};
use mandelpipe_sim::DramTiming;
use serde::Serialize;

use crate::{Design, Memory, Schedule};

pub(crate) const SCRIPT_FILE: &str = "script.txt";

/// The testbench measures a beat's time in fractions of a clock, with this many to a clock.
const TICKS: f64 = 65_536.0;

/// The memory's channels, as [`ScriptLine::Stall`] takes them.
pub(super) const AW: u8 = 1;
pub(super) const W: u8 = 2;
pub(super) const B: u8 = 4;

/// The bus events that the testbench reports for coverage, each with its condition in Verilog.
pub(super) fn bus_events(design: &Design) -> Vec<(&'static str, &'static str)> {
    let own = match design.is_stream() {
        true => &STREAM_EVENTS[..],
        false => &MEMORY_EVENTS,
    };
    [own, &REGISTER_EVENTS].concat()
}

const STREAM_EVENTS: [(&str, &str); 5] = [
    ("a short stall of the stream", "w_stalled == 1"),
    ("a long stall of the stream", "w_stalled == 200"),
    ("a stall on a frame's first beat", "tvalid && !tready && tuser"),
    ("a stall on a row's last beat", "tvalid && !tready && tlast"),
    ("READY with no beat", "tready && !tvalid"),
];

const MEMORY_EVENTS: [(&str, &str); 10] = [
    ("a short stall on AW", "aw_stalled == 1"),
    ("a long stall on AW", "aw_stalled == 200"),
    ("a short stall on W", "w_stalled == 1"),
    ("a long stall on W", "w_stalled == 200"),
    ("a response at once", "bvalid && latency == 0"),
    ("a long wait for a response", "b_awaited == 200"),
    ("data before its address", "beats_wait && !has_address"),
    ("an address before its data", "has_address && !beats_wait"),
    ("SLVERR", "bvalid && bresp == 2"),
    ("DECERR", "bvalid && bresp == 3"),
];

const REGISTER_EVENTS: [(&str, &str); 5] = [
    ("a register's address before its data", "s_awvalid && !s_wvalid && addresses_sent == data_sent"),
    ("a register's data before its address", "s_wvalid && !s_awvalid && addresses_sent == data_sent"),
    ("a write while an answer waits", "b_held && s_awvalid"),
    ("a read while an answer waits", "r_held && s_arvalid"),
    ("a read and a write at once", "s_awvalid && s_arvalid"),
];

#[derive(Serialize)]
struct TestbenchValues<'a> {
    core: &'a str,
    is_stream: bool,
    addr_bits: u32,
    bus_bytes: u32,
    dwell_bytes: u32,
    burst_beats: u32,
    /// AWSIZE.
    size: u32,
    lite_bits: u32,
    /// The number of units that are rings, and the width of a pixel's iteration count.
    rings: u32,
    count_bits: u32,
    /// The name and the bits of each stall counter.
    counters: Vec<(String, u32)>,
    events: &'a [(&'a str, &'a str)],
    /// The Verilog of the DRAM's model.
    dram: String,
}

#[derive(Serialize)]
struct DramValues {
    names: &'static [&'static str],
    buffered: usize,
}

pub(crate) fn testbench_module(design: &Design) -> String {
    format!("{}_tb", design.name())
}

pub(crate) fn testbench_file(design: &Design) -> String {
    format!("{}.v", testbench_module(design))
}

pub(crate) fn testbench(design: &Design) -> String {
    let dram = DramValues { names: DramTiming::NAMES, buffered: DramTiming::BUFFERED };
    let values = TestbenchValues {
        core: design.name().as_str(),
        is_stream: design.is_stream(),
        addr_bits: design.addr_bits(),
        bus_bytes: design.bus_bytes(),
        dwell_bytes: design.dwell_bits() / 8,
        burst_beats: design.burst_beats(),
        size: design.bus_bytes().ilog2(),
        lite_bits: reg::ADDRESS_BITS,
        rings: if design.schedule() == Schedule::Ring { design.units() } else { 0 },
        count_bits: Widths::of(design).count,
        counters: (reg::STALL_COUNTERS.iter().filter(|_| design.counters()))
            .map(|register| (register.name.to_lowercase(), register.bits(design)))
            .collect(),
        events: &bus_events(design),
        dram: fill("dram.v", include_str!("../../templates/dram.v"), &dram),
    };
    fill("testbench.v", include_str!("../../templates/testbench.v"), &values)
}

/// What the memory waits for before it raises READY for an address or for data. AXI allows all three.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ReadyOrder {
    Data = 1,
    Address = 2,
    Valid = 3,
}

/// A line of the script. The testbench's header describes each.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ScriptLine {
    Reset,
    Memory { memory: Memory, stall_seed: Option<u64> },
    Stall { channels: u8, clocks: u64 },
    Order(ReadyOrder),
    Allow { responses: u64 },
    ErrorResponse { burst: u32, response: u8 },
    AccessDelays { address: u8, data: u8, answer: u8 },
    Write { address: u32, value: u32, disabled_bytes: u8, is_posted: bool },
    Read { address: u32, mask: u32, value: u32, is_posted: bool },
    Poll { address: u32, mask: u32, clocks: u64 },
    AwaitInterrupt { clocks: u64 },
    Irq { level: bool, clocks: u64 },
    RequireAnswered,
    Idle { clocks: u64 },
    PresetCounters { count: u64 },
    PresetSteps { steps: u32 },
    Mark(usize),
}

impl fmt::Display for ScriptLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (letter, [a, b, c]) = match *self {
            Self::Reset => ('z', [1, 0, 0]),
            Self::Memory { memory, stall_seed } => {
                // The testbench's generator has 32 bits, and takes 0 to mean no stalls.
                let seed = stall_seed.map_or(0, |seed| seed % u64::from(u32::MAX) + 1);
                let (period, latency) = ((memory.clocks_per_beat() * TICKS) as u64, memory.latency());
                writeln!(f, "m {period:x} {latency:x} {seed:x}")?;
                let mut numbers = memory.dram().into_iter().flat_map(|dram| dram.values()).enumerate();
                return numbers.try_for_each(|(number, value)| writeln!(f, "D {number:x} {value:x} 0"));
            }
            Self::Stall { channels, clocks } => ('h', [channels.into(), clocks, 0]),
            Self::Order(order) => ('o', [order as u64, 0, 0]),
            Self::Allow { responses } => ('a', [responses, 0, 0]),
            Self::ErrorResponse { burst, response } => ('b', [burst.into(), response.into(), 0]),
            Self::AccessDelays { address, data, answer } => ('l', [address, data, answer].map(u64::from)),
            Self::Write { address, value, disabled_bytes, is_posted } => {
                (if is_posted { 'W' } else { 'w' }, [address, value, disabled_bytes.into()].map(u64::from))
            }
            Self::Read { address, mask, value, is_posted } => {
                (if is_posted { 'R' } else { 'r' }, [address, mask, value].map(u64::from))
            }
            Self::Poll { address, mask, clocks } => ('p', [address.into(), mask.into(), clocks]),
            Self::AwaitInterrupt { clocks } => ('i', [clocks, 0, 0]),
            Self::Irq { level, clocks } => ('q', [level.into(), clocks, 0]),
            Self::RequireAnswered => ('e', [0; 3]),
            Self::Idle { clocks } => ('d', [clocks, 0, 0]),
            Self::PresetCounters { count } => ('k', [count, 0, 0]),
            Self::PresetSteps { steps } => ('j', [steps.into(), 0, 0]),
            Self::Mark(number) => ('n', [number as u64, 0, 0]),
        };
        writeln!(f, "{letter} {a:x} {b:x} {c:x}")
    }
}

pub(crate) fn text(lines: &[ScriptLine]) -> String {
    lines.iter().map(ScriptLine::to_string).collect()
}
