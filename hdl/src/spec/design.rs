//! The parameters that are fixed when the Verilog is generated.

use std::fmt;
use std::iter::StepBy;
use std::ops::{Range, RangeInclusive};

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::arithmetic::{Arithmetic, RETIRE};
use super::choice::{FramePort, Operators, Partition, Schedule, Skip, Tiling};
use super::format::Format;
use super::name::Name;

/// The largest max_iter of any design.
pub(super) const MOST_STEPS: u32 = 1 << 24;

/// A parameter that the machine can't be built with. Its text starts with the parameter's key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{parameter} {value}: must be {allowed}")]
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
}

/// Declares each parameter once: its field, its getter, its setter and its key.
macro_rules! parameters {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {
        /// A machine that can be built. Make one with [`Design::builder`].
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct Design {
            name: Name,
            $($name: $type,)*
        }

        /// The parameters of a [`Design`]. Each has a default, which `None` selects too.
        #[derive(Clone, Debug, Default)]
        pub struct DesignBuilder {
            name: Option<Name>,
            $($name: Option<$type>,)*
        }

        impl Design {
            $($(#[$doc])* pub fn $name(&self) -> $type {
                self.$name
            })*

            /// A builder with every parameter set as it is here.
            pub fn to_builder(&self) -> DesignBuilder {
                DesignBuilder { name: Some(self.name.clone()), $($name: Some(self.$name),)* }
            }

            /// Every parameter, as its key in a settings file and its value.
            pub fn parameters(&self) -> Vec<(String, String)> {
                vec![$((key(stringify!($name)), self.$name.to_string()),)* ("name".into(), self.name.to_string())]
            }
        }

        /// A map of [`Design::parameters`], with numbers as numbers.
        impl Serialize for Design {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                let mut map = to.serialize_map(None)?;
                $(map.serialize_entry(&key(stringify!($name)), &self.$name)?;)*
                map.serialize_entry("name", self.name.as_str())?;
                map.end()
            }
        }

        impl DesignBuilder {
            $($(#[$doc])* pub fn $name(mut self, value: impl Into<Option<$type>>) -> Self {
                self.$name = value.into();
                self
            })*

            /// Sets a parameter from its key and its value, as [`Design::parameters`] gives them. It is `None`
            /// if there is no such key, or if the text is no value of the parameter's type.
            pub fn parameter(mut self, key: &str, value: &str) -> Option<Self> {
                match key.replace('-', "_").as_str() {
                    $(stringify!($name) => self.$name = Some(value.parse().ok()?),)*
                    "name" => self.name = Some(value.parse().ok()?),
                    _ => return None,
                }
                Some(self)
            }
        }
    };
}

parameters! {
    /// The number format. Default: `f32`.
    format: Format,
    /// Compute units: 1 to 256. Default: 4.
    units: u32,
    /// Iterations in a row in each unit: 1 to 1,024. Default: 4.
    unroll: u32,
    /// Line or ring. Default: ring.
    schedule: Schedule,
    /// Pixels that each pipe holds: 1 to 65,536. Default: 16.
    pipe_depth: u32,
    /// Pixels in flight in each unit: 1 to 1,048,576. Default: a power of two, at least four laps'
    /// worth in a ring, or sixteen with a short cut, and enough never to wait in a line.
    reorder_depth: u32,
    /// Which rows each unit takes. Default: interleaved.
    partition: Partition,
    /// The width of a dwell in memory: 8, 16 or 32. Default: 16.
    dwell_bits: u32,
    /// The width of the memory bus: a power of two from 32 to 1,024. Default: two dwells per
    /// unit, up to 512. A stream's may be as narrow as a dwell, which is its default.
    bus_bits: u32,
    /// The longest burst: 1 to 256 beats, and at most 4 KiB. Default: 16.
    burst_beats: u32,
    /// The width of a memory address: 16 to 64. Default: 32.
    addr_bits: u32,
    /// The multiplier that products are cut up for. Default: portable.
    tiling: Tiling,
    /// The short cuts for pixels that never escape, which only a ring can have. Default: none.
    skip: Skip,
    /// What the iterations' operators are built from. Hard ones need `f32`, and the tiling of a family
    /// that has them. Default: portable.
    operators: Operators,
    /// The dies that the units are spread over: 1 to 4, and at most the units. Default: 1.
    dies: u32,
    /// Where a frame leaves the core. A stream needs interleaved rows. Default: memory.
    port: FramePort,
    /// The dwells that each unit of a stream holds while it waits for its turn: up to 65,536. Rows that are wider
    /// keep the units from working at once. Default, which 0 selects too: 2,048. A memory port has 0.
    row_buffer: u32,
    /// Whether it counts its stages' stalls, in registers. Default: no.
    counters: bool,
    /// The clocks between two pixels in a stage: 1, 3, 9 or 27. Each step takes a third of the DSPs. Only
    /// formats from `q4.61` up can be folded. Default: 1.
    fold: u32,
    /// The AWCACHE of every burst: 4 bits. A coherent port snoops only if one of the upper two is set.
    /// Default: `0b0011`, normal non-cacheable bufferable memory. A stream has no other.
    awcache: u32,
    /// The AWPROT of every burst: 3 bits. Default: 0, unprivileged and secure data. A stream has no other.
    awprot: u32,
}

fn key(field: &str) -> String {
    field.replace('_', "-")
}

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
    /// What the core is called. Default: `mandelpipe`.
    pub fn name(mut self, value: impl Into<Option<Name>>) -> Self {
        self.name = value.into();
        self
    }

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
    /// The values that `awcache` may have, but for those that AXI4 reserves.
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

    /// What the core is called.
    pub fn name(&self) -> &Name {
        &self.name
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
