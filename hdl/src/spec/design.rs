//! The parameters that are fixed when the Verilog is generated.

use std::fmt;
use std::iter::StepBy;
use std::ops::{Range, RangeInclusive};

use super::arithmetic::{Arithmetic, RETIRE};
use super::choice::{FramePort, Operators, Partition, Schedule, Skip, Tiling};
use super::format::Format;
use super::name::Name;
use super::parameter::Domain::{Bits, Switch, Whole, Word};
use super::parameter::{Parameter, parameters};

/// The largest max_iter of any design.
pub(super) const MOST_STEPS: u32 = 1 << 24;

/// A parameter that the machine can't be built with. Its text starts with the parameter's key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{parameter} {}", self.detail())]
pub struct DesignError {
    parameter: &'static str,
    value: String,
    allowed: String,
}

impl DesignError {
    /// The parameter at fault, by its key in [`Design::parameters`].
    pub fn parameter(&self) -> &'static str {
        self.parameter
    }

    /// Its text after that key.
    pub fn detail(&self) -> String {
        format!("{}: must be {}", self.value, self.allowed)
    }
}

parameters! {
    /// The number format. Default: `f32`.
    format: Format { domain: Word("FORMAT"), if_absent: None, is_in_id_registers: true, is_modelled: true }
    /// Compute units, 1 to 256. Default: 4, or fewer if the target is too small.
    units: u32 { domain: Whole("N", Design::UNITS), if_absent: None, is_in_id_registers: true, is_modelled: true }
    /// Pipeline stages in each unit, each of which does one iteration, 1 to 1024. Default: 4, or fewer if the
    /// target is too small.
    unroll: u32 { domain: Whole("N", Design::UNROLL), if_absent: None, is_in_id_registers: true, is_modelled: true }
    /// `line` (a pixel passes the stages once, so max-iter is at most the unroll) or `ring` (it goes round until it
    /// is done). Default: `ring`.
    schedule: Schedule { domain: Word("SCHEDULE"), if_absent: None, is_in_id_registers: true, is_modelled: true }
    /// The depth of the FIFOs before and after the calculation, in pixels, 1 to 65536. Default: 16.
    pipe_depth: u32 { domain: Whole("N", Design::PIPE_DEPTH), if_absent: None, is_in_id_registers: false, is_modelled: true }
    /// The depth of each unit's reorder buffer, which limits its pixels in flight, 1 to 1048576. Default: a power of
    /// two that holds 4 times a ring's latency, or 16 times with a short cut.
    reorder_depth: u32 {
        domain: Whole("N", Design::REORDER_DEPTH), if_absent: None, is_in_id_registers: false, is_modelled: true
    }
    /// How the units share the rows: `interleaved` or `block`. Default: `interleaved`.
    partition: Partition { domain: Word("PARTITION"), if_absent: None, is_in_id_registers: true, is_modelled: true }
    /// The width of a dwell (a pixel's iteration count) on the bus: 8, 16 or 32. Default: 16, or 32 if max-iter
    /// needs it.
    dwell_bits: u32 { domain: Whole("BITS", 8..=32), if_absent: None, is_in_id_registers: true, is_modelled: true }
    /// The width of the data bus: a power of two from 32 to 1024. A stream's TDATA can be as narrow as one
    /// dwell. Default: two dwells per unit, up to 512; for a stream, one dwell.
    bus_bits: u32 { domain: Whole("BITS", 8..=1024), if_absent: None, is_in_id_registers: true, is_modelled: true }
    /// The longest burst: 1 to 256 beats, within 4 KiB. Default: 16.
    burst_beats: u32 { domain: Whole("N", 1..=256), if_absent: None, is_in_id_registers: true, is_modelled: true }
    /// The width of a memory address, 16 to 64. Default: 32, or 64 if the frame needs it.
    addr_bits: u32 { domain: Whole("BITS", Design::ADDR_BITS), if_absent: None, is_in_id_registers: true, is_modelled: true }
    /// The DSPs to split products for: `portable`, `xilinx7`, `ultrascale`, `intel`, `ecp5`, `stratix10` or `agilex7`.
    /// Default: the target's, or `portable`.
    tiling: Tiling { domain: Word("TILING"), if_absent: None, is_in_id_registers: false, is_modelled: true }
    /// A ring's exact short cuts for pixels that never escape: `none`, `repeats`, `interior` or `all`. Default: `none`.
    skip: Skip { domain: Word("SKIP"), if_absent: Some("none"), is_in_id_registers: true, is_modelled: true }
    /// `portable`, or `hard` for the floating-point DSPs of a Stratix 10 or an Agilex 7, in `f32`. Default: `portable`.
    operators: Operators {
        domain: Word("OPERATORS"), if_absent: Some("portable"), is_in_id_registers: false, is_modelled: true
    }
    /// The dies to spread the units over, 1 to 4. Default: as few of the target's as hold the design, or 1.
    dies: u32 { domain: Whole("N", Design::DIES), if_absent: Some("1"), is_in_id_registers: false, is_modelled: true }
    /// Where a frame leaves the core: `memory` (AXI4) or `stream` (AXI4-Stream video). Default: `memory`.
    port: FramePort { domain: Word("PORT"), if_absent: Some("memory"), is_in_id_registers: true, is_modelled: true }
    /// For a stream, the dwells that a unit can buffer while other units send their rows, up to 65536. With wider rows,
    /// units wait for each other. 0 selects the default. Default: 2048, or the scene's row if that is wider.
    row_buffer: u32 {
        domain: Whole("N", Design::ROW_BUFFER), if_absent: Some("0"), is_in_id_registers: false, is_modelled: true
    }
    /// Count the stalls that `simulate` reports, in registers.
    counters: bool { domain: Switch, if_absent: Some("false"), is_in_id_registers: true, is_modelled: true }
    /// From `q4.61` up, a stage's initiation interval: 1, 3, 9 or 27 clocks, each with a third of the DSPs of the one
    /// before. Default: 1.
    fold: u32 { domain: Whole("N", 1..=27), if_absent: Some("1"), is_in_id_registers: false, is_modelled: true }
    /// Every burst's AWCACHE; a coherent port needs one of the upper two bits, as in 0b1111. Default: 0b0011.
    awcache: u32 { domain: Bits(Design::AWCACHE), if_absent: Some("3"), is_in_id_registers: false, is_modelled: false }
    /// Every burst's AWPROT; 0b010 is a non-secure access. Default: 0b000.
    awprot: u32 { domain: Bits(Design::AWPROT), if_absent: Some("0"), is_in_id_registers: false, is_modelled: false }
    /// The top module, and the prefix of every other module, file and C name. Default: `mandelpipe`.
    name: Name { domain: Word("IDENTIFIER"), if_absent: Some("mandelpipe"), is_in_id_registers: false, is_modelled: false }
}

#[inline]
fn require<T: fmt::Display>(
    ok: bool,
    parameter: &'static str,
    value: T,
    allowed: fmt::Arguments,
) -> Result<T, DesignError> {
    match ok {
        true => Ok(value),
        false => Err(DesignError { parameter, value: value.to_string(), allowed: allowed.to_string() }),
    }
}

fn within(parameter: &'static str, value: u32, range: RangeInclusive<u32>) -> Result<u32, DesignError> {
    require(range.contains(&value), parameter, value, format_args!("{} to {}", range.start(), range.end()))
}

/// One that every burst carries.
fn attribute(
    parameter: &'static str,
    given: Option<u32>,
    usual: u32,
    range: RangeInclusive<u32>,
    port: FramePort,
) -> Result<u32, DesignError> {
    let bits = within(parameter, given.unwrap_or(usual), range)?;
    let allowed = format_args!("left out, since a stream has no addresses to send it with");
    require(port == FramePort::Memory || bits == usual, parameter, bits, allowed)
}

/// AXI4 allows 256 beats, within 4 KiB.
fn longest_burst(bus_bits: u32) -> u32 {
    (4096 * 8 / bus_bits).min(256)
}

impl DesignBuilder {
    /// Checks the parameters and fills in the defaults.
    pub fn build(&self) -> Result<Design, DesignError> {
        let units = within("units", self.units.unwrap_or(4), Design::UNITS)?;
        let unroll = within("unroll", self.unroll.unwrap_or(4), Design::UNROLL)?;

        let dwell_bits = self.dwell_bits.unwrap_or(16);
        require([8, 16, 32].contains(&dwell_bits), "dwell-bits", dwell_bits, format_args!("8, 16 or 32"))?;
        let port = self.port.unwrap_or_default();
        let (narrowest, usual) = match port {
            FramePort::Memory => (32, (2 * units * dwell_bits).next_power_of_two().clamp(32, 512)),
            FramePort::Stream => (dwell_bits, dwell_bits),
        };
        let bus_bits = self.bus_bits.unwrap_or(usual);
        let legal = bus_bits.is_power_of_two() && (narrowest..=1024).contains(&bus_bits);
        require(legal, "bus-bits", bus_bits, format_args!("a power of two from {narrowest} to 1024"))?;
        let longest = longest_burst(bus_bits);
        let burst_beats = self.burst_beats.unwrap_or(16);
        let allowed = format_args!("1 to {longest}, the longest AXI4 burst on a {bus_bits}-bit bus");
        require((1..=longest).contains(&burst_beats), "burst-beats", burst_beats, allowed)?;

        let (format, tiling) = (self.format.unwrap_or_default(), self.tiling.unwrap_or_default());
        let schedule = self.schedule.unwrap_or_default();
        let skip = self.skip.unwrap_or_default();
        let allowed =
            format_args!("none in a line: a short cut saves laps, and there every pixel takes just one");
        require(schedule == Schedule::Ring || skip == Skip::None, "skip", skip, allowed)?;
        let operators = self.operators.unwrap_or_default();
        if operators == Operators::Hard {
            let allowed = format_args!("portable in {format}: the floating-point DSPs do only f32");
            require(format == Format::F32, "operators", operators, allowed)?;
            let allowed =
                format_args!("portable unless the tiling is stratix10 or agilex7, and not {tiling}");
            require(matches!(tiling, Tiling::Stratix10 | Tiling::Agilex7), "operators", operators, allowed)?;
        }
        let dies = within("dies", self.dies.unwrap_or(1), Design::DIES)?;
        require(
            dies <= units,
            "dies",
            dies,
            format_args!("at most the number of units, {units}, since each lies on one die"),
        )?;
        let fold = self.fold.unwrap_or(1);
        require(Design::FOLDS.contains(&fold), "fold", fold, format_args!("1, 3, 9 or 27"))?;
        let allowed = format_args!("1 in {format}: only formats from q4.61 up can be folded");
        require(fold == 1 || format.is_wide(), "fold", fold, allowed)?;
        let reorder_depth = self.reorder_depth.unwrap_or_else(|| {
            let lap = Arithmetic { format, tiling, operators, fold }.lap(unroll) / fold;
            let in_flight = match schedule {
                Schedule::Line => lap + RETIRE + 1,
                Schedule::Ring if skip == Skip::None => 4 * lap,
                // With a short cut, quick pixels queue behind slow ones all over the frame.
                Schedule::Ring => 16 * lap,
            };
            in_flight.next_power_of_two()
        });

        Ok(Design {
            name: self.name.clone().unwrap_or_default(),
            format,
            units,
            unroll,
            schedule,
            pipe_depth: within("pipe-depth", self.pipe_depth.unwrap_or(16), Design::PIPE_DEPTH)?,
            reorder_depth: within("reorder-depth", reorder_depth, Design::REORDER_DEPTH)?,
            partition: self.partition_for(port)?,
            dwell_bits,
            bus_bits,
            burst_beats,
            addr_bits: within("addr-bits", self.addr_bits.unwrap_or(32), Design::ADDR_BITS)?,
            tiling,
            skip,
            operators,
            dies,
            port,
            row_buffer: self.row_buffer_for(port)?,
            counters: self.counters.unwrap_or(false),
            fold,
            awcache: self.awcache_for(port)?,
            awprot: attribute("awprot", self.awprot, 0, Design::AWPROT, port)?,
        })
    }

    fn awcache_for(&self, port: FramePort) -> Result<u32, DesignError> {
        let bits = attribute("awcache", self.awcache, 0b0011, Design::AWCACHE, port)?;
        let allowed = format_args!("one that AXI4 doesn't reserve: bit 2 or bit 3 needs bit 1, Modifiable");
        require(bits & 0b0010 != 0 || bits & 0b1100 == 0, "awcache", bits, allowed)
    }

    fn partition_for(&self, port: FramePort) -> Result<Partition, DesignError> {
        let partition = self.partition.unwrap_or_default();
        let allowed = format_args!(
            "interleaved in a stream: its rows leave in order, so with blocks one unit would work at a time"
        );
        require(
            port == FramePort::Memory || partition == Partition::Interleaved,
            "partition",
            partition,
            allowed,
        )
    }

    fn row_buffer_for(&self, port: FramePort) -> Result<u32, DesignError> {
        match (port, self.row_buffer.unwrap_or(0)) {
            (FramePort::Stream, 0) => Ok(Design::USUAL_ROW_BUFFER),
            (FramePort::Stream, dwells) => within("row-buffer", dwells, Design::ROW_BUFFER),
            (FramePort::Memory, dwells) => {
                require(dwells == 0, "row-buffer", dwells, format_args!("0 unless the port is a stream"))
            }
        }
    }
}

impl Design {
    /// The values that `units` may have.
    pub const UNITS: RangeInclusive<u32> = 1..=256;
    /// The values that `unroll` may have.
    pub const UNROLL: RangeInclusive<u32> = 1..=1024;
    /// The values that `pipe_depth` may have.
    pub const PIPE_DEPTH: RangeInclusive<u32> = 1..=65_536;
    /// The values that `reorder_depth` may have.
    pub const REORDER_DEPTH: RangeInclusive<u32> = 1..=1 << 20;
    /// The values that `addr_bits` may have.
    pub const ADDR_BITS: RangeInclusive<u32> = 16..=64;
    /// The values that `dies` may have.
    pub const DIES: RangeInclusive<u32> = 1..=4;
    /// The values that `row_buffer` may have.
    pub const ROW_BUFFER: RangeInclusive<u32> = 0..=65_536;
    /// The values that `awcache` may have, except those that AXI4 reserves.
    pub const AWCACHE: RangeInclusive<u32> = 0..=15;
    /// The values that `awprot` may have.
    pub const AWPROT: RangeInclusive<u32> = 0..=7;
    /// The values that `fold` may have.
    pub const FOLDS: &[u32] = &[1, 3, 9, 27];
    /// A stream's `row_buffer`, unless it is given another.
    #[doc(hidden)]
    pub const USUAL_ROW_BUFFER: u32 = 2048;

    /// Starts a design with every parameter at its default.
    pub fn builder() -> DesignBuilder {
        DesignBuilder::default()
    }

    /// Whether its port is [`FramePort::Stream`].
    #[doc(hidden)]
    pub fn is_stream(&self) -> bool {
        self.port == FramePort::Stream
    }

    /// Clocks that one unrolled iteration takes.
    pub fn iteration_latency(&self) -> u32 {
        self.arithmetic().latency()
    }

    pub(crate) fn arithmetic(&self) -> Arithmetic {
        Arithmetic { format: self.format, tiling: self.tiling, operators: self.operators, fold: self.fold }
    }

    /// The largest max_iter that the design accepts.
    pub fn max_iter_limit(&self) -> u32 {
        let counter = (u32::MAX >> (32 - self.dwell_bits)).min(MOST_STEPS);
        match self.schedule {
            Schedule::Line => counter.min(self.unroll),
            Schedule::Ring => counter,
        }
    }

    /// The rows that a unit computes, in order.
    pub fn rows_of(&self, unit: u32, height: u32) -> StepBy<Range<u32>> {
        match self.partition {
            Partition::Interleaved => (unit..height).step_by(self.units as usize),
            Partition::Block => {
                let share = height.div_ceil(self.units);
                (unit * share..height.min((unit + 1) * share)).step_by(1)
            }
        }
    }

    /// The bytes in one beat of the memory bus.
    pub fn bus_bytes(&self) -> u32 {
        self.bus_bits / 8
    }

    /// The dwells in one beat of the memory bus.
    pub fn dwells_per_beat(&self) -> u32 {
        self.bus_bits / self.dwell_bits
    }

    /// The shift with which the planner multiplies by the rows of a big step. Without one, it has a serial multiplier.
    #[doc(hidden)]
    pub fn big_step_shift(&self) -> Option<u32> {
        (self.partition == Partition::Interleaved && self.units.is_power_of_two()).then(|| self.units.ilog2())
    }

    /// The most beats that a burst can have on this bus.
    pub fn longest_burst(&self) -> u32 {
        longest_burst(self.bus_bits)
    }
}

/// The design in a line.
impl fmt::Display for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { units, unroll, schedule, format, partition, dwell_bits, bus_bits, skip, .. } = self;
        write!(f, "{units} x {unroll} {schedule}, ")?;
        if *skip != Skip::None {
            write!(f, "skip {skip}, ")?;
        }
        let hard = if self.operators == Operators::Hard { " on hard operators" } else { "" };
        let way = if self.is_stream() { "stream" } else { "bus" };
        write!(f, "{format}{hard}")?;
        if self.fold > 1 {
            write!(f, " folded over {} clocks", self.fold)?;
        }
        write!(f, ", {partition} rows, {dwell_bits}-bit dwells on a {bus_bits}-bit {way}")?;
        if self.dies > 1 {
            write!(f, ", on {} dies", self.dies)?;
        }
        f.write_str(if self.counters { ", with counters" } else { "" })
    }
}
