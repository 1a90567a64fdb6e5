//! A design's functional coverage points.

use std::ops::Range;

use mandelpipe_hdl::registers::{self as reg, Access};
use mandelpipe_hdl::{Hierarchy, JobNumber, Widths};
use serde::{Deserialize, Serialize};

use crate::verify::script::bus_events;
use crate::{Design, Format, Frame, Job, Layout};

/// A group of related coverage points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum CoverGroup {
    /// A bit of a register was read as 1.
    Registers,
    /// A frame passed with a bit of an argument set. For a coordinate or the limit, a dwell had to depend on that
    /// bit.
    Arguments,
    /// A frame passed in which a bit of a write address was set.
    Addresses,
    /// A frame passed in which a bit of the dwell was set in one lane of the bus.
    Lanes,
    Corners,
    Behaviours,
    Bus,
    Arithmetic,
}

impl CoverGroup {
    pub fn title(self) -> &'static str {
        match self {
            Self::Registers => "register bits",
            Self::Arguments => "argument bits",
            Self::Addresses => "address bits",
            Self::Lanes => "data bits",
            Self::Corners => "corners",
            Self::Behaviours => "behaviours",
            Self::Bus => "bus events",
            Self::Arithmetic => "arithmetic",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct CoverPoint {
    pub group: CoverGroup,
    pub name: String,
    pub bit: Option<u32>,
}

/// Declares an enum whose every variant is a point.
macro_rules! listed {
    ($(#[$doc:meta])* $type:ident { $($variant:ident $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum $type { $($variant,)* }

        impl $type {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

listed! {
    /// A documented behaviour of the core.
    Behaviour {
        ResetValues "registers after reset",
        UnusedAddresses "unused addresses",
        ByteStrobes "byte strobes",
        ControlBits "START, DONE, IDLE and READY",
        Latching "arguments latched at the start",
        BackToBack "frames back to back",
        AutoRestart "AUTO_RESTART",
        Interrupts "each interrupt, enabled and not",
        Coincidences "an event at the clock of an access",
        Abort "ABORT in mid-frame",
        AbortCancels "ABORT clears START and AUTO_RESTART",
        AbortIgnored "ABORT with no frame",
        BadResponse "BAD_RESPONSE",
        ErrorCancels "an error clears START and AUTO_RESTART",
        Illegal "ILLEGAL",
        JustLegal "arguments at the edge of the legal",
        MidFrameReset "reset in mid-frame",
        Cycles "CYCLES counts the frame's clocks",
        CyclesPair "CYCLES across a carry into its high word",
        FullQueues "every queue full",
        SlowMemory "a slow memory",
        Radius "a z on the radius, and just beyond it",
        Repeats "a pixel stops when its z repeats",
        Interior "a pixel in the proved interior takes no lap",
    }
}

impl Behaviour {
    /// The behaviours that a design has.
    fn of(design: &Design) -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|behaviour| match behaviour {
            Self::Repeats => design.skip().repeats(),
            Self::Interior => design.skip().interior(),
            Self::BadResponse => !design.is_stream(),
            _ => true,
        })
    }
}

listed! {
    /// The kind of operands that a test vector has.
    VectorClass {
        Ordinary "ordinary numbers",
        Ties "ties",
        Sticky "sticky bits",
        Cancellation "cancellation",
        Underflow "underflow",
        Overflow "overflow",
        Limit "the limit",
    }
}

impl VectorClass {
    /// The classes that apply to a kind of module.
    pub fn of(kind: &str, format: Format) -> &'static [Self] {
        use VectorClass::*;
        match kind {
            "iteration" if matches!(format, Format::Fixed(_)) => {
                &[Ordinary, Cancellation, Underflow, Overflow, Limit]
            }
            _ if kind == "iteration" || kind.contains("compare") => Self::ALL,
            _ if kind.contains("add") => &[Ordinary, Ties, Sticky, Cancellation, Underflow, Overflow],
            _ if kind.contains("from_integer") => &[Ordinary],
            _ => &[Ordinary, Ties, Sticky, Underflow, Overflow],
        }
    }
}

impl From<Behaviour> for CoverPoint {
    fn from(behaviour: Behaviour) -> Self {
        Self::named(CoverGroup::Behaviours, behaviour.name())
    }
}

/// The size of a design's address space, in bytes. A stream has no such limit.
pub(crate) fn reach(design: &Design) -> u128 {
    1 << if design.is_stream() { 64 } else { design.addr_bits() }
}

/// The largest width and the largest height that fit in a design's address space, each when the other is as small as
/// possible.
pub(crate) fn largest_sides(design: &Design) -> [u32; 2] {
    let fitting = |bytes: u32| (reach(design) / u128::from(bytes)).min(Job::MAX_SIDE.into()) as u32;
    [design.dwell_bits() / 8, design.bus_bytes()].map(fitting)
}

/// The corners from this index on concern the frame's place in memory, so a stream doesn't have them.
const FIRST_PLACE: usize = 7;
const CORNERS: [&str; 12] = [
    "one pixel",
    "the widest frame",
    "the highest frame",
    "a Julia set",
    "max_iter 0",
    "the largest max_iter",
    "a pixel that reaches max_iter",
    "rows with no gap",
    "rows with a gap",
    "a row across 4 KiB",
    "the lowest address",
    "the highest address",
];

impl CoverPoint {
    fn named(group: CoverGroup, name: &str) -> Self {
        Self { group, name: name.into(), bit: None }
    }

    /// A point for each bit that is set in `ones`.
    fn bits(group: CoverGroup, name: &str, ones: u128) -> Vec<Self> {
        Self::each(group, name, (0..128).filter(|bit| ones >> bit & 1 == 1))
    }

    /// A point for each of these bits.
    pub fn each(group: CoverGroup, name: &str, bits: impl IntoIterator<Item = u32>) -> Vec<Self> {
        bits.into_iter().map(|bit| Self { group, name: name.into(), bit: Some(bit) }).collect()
    }

    pub fn bus(event: &str) -> Self {
        Self::named(CoverGroup::Bus, event)
    }

    pub fn arithmetic(kind: &str, class: VectorClass) -> Self {
        Self::named(CoverGroup::Arithmetic, &format!("{kind}: {}", class.name()))
    }

    pub fn of_read(design: &Design, address: u32, value: u32) -> Vec<Self> {
        let points = |register: &reg::Register| {
            let shift = 8 * address
                .checked_sub(register.address)
                .filter(|offset| 8 * offset < register.bits(design))?;
            Some(Self::each(
                CoverGroup::Registers,
                register.name,
                (0..32).filter(|bit| value >> bit & 1 == 1).map(|bit| bit + shift),
            ))
        };
        reg::ALL.iter().find_map(points).unwrap_or_default()
    }

    /// The points that are hit by a frame that was written completely and correctly.
    pub fn of_frame(design: &Design, job: &Job, frame: &Frame) -> Vec<Self> {
        let (Layout { base, stride }, row_bytes) = (job.layout, Layout::packed(design, job.width).stride);
        let (mut lanes, mut dwells) = (vec![0; design.dwells_per_beat() as usize], Vec::new());
        let (mut addresses, mut crosses, mut reaches, mut end) = (0, false, false, 0);
        for y in 0..job.height {
            frame.read_row(y, &mut dwells);
            for beat in dwells.chunks(lanes.len()) {
                lanes.iter_mut().zip(beat).for_each(|(lane, dwell)| *lane |= dwell);
            }
            reaches |= job.max_iter > 0 && dwells.contains(&job.max_iter);
            let start = base + u64::from(y) * u64::from(stride);
            end = start + u64::from(row_bytes - 1);
            addresses =
                (start..=end).step_by(design.bus_bytes() as usize).fold(addresses, |all, one| all | one);
            crosses |= start / 4096 != end / 4096;
        }

        let (has_rows, [widest, highest]) = (job.height > 1, largest_sides(design));
        let corners = [
            job.width == 1 && job.height == 1,
            job.width == widest,
            job.height == highest,
            job.julia.is_some(),
            job.max_iter == 0,
            job.max_iter == design.max_iter_limit(),
            reaches,
            has_rows && stride == row_bytes,
            has_rows && stride > row_bytes,
            crosses,
            base == 0,
            end == u64::MAX >> (64 - design.addr_bits()),
        ];
        let corners = CORNERS.into_iter().zip(corners).filter(|(_, is_hit)| *is_hit);
        let mut points: Vec<_> = corners.map(|(name, _)| Self::named(CoverGroup::Corners, name)).collect();
        let values = [
            base,
            if has_rows { stride.into() } else { 0 },
            job.width.into(),
            job.height.into(),
            job.max_iter.into(),
        ];
        for ((name, _), value) in shape_bits(design).into_iter().zip(values) {
            points.extend(Self::bits(CoverGroup::Arguments, name, value.into()));
        }
        points.extend(Self::bits(CoverGroup::Addresses, "AWADDR", addresses.into()));
        for (lane, ones) in lanes.into_iter().enumerate() {
            points.extend(Self::bits(CoverGroup::Lanes, &format!("lane{lane}"), ones.into()));
        }
        points
    }

    /// Every coverage point that a design has, in the order of their groups.
    pub fn all(design: &Design) -> Vec<Self> {
        let mut all = Vec::new();
        let constants = reg::identity(design).map(|(register, _)| register.name);
        for register in reg::ALL.iter().filter(|register| !constants.contains(&register.name)) {
            let held = match (register.fields, register.access) {
                ([], Access::Control) if register.name == reg::ABORT.name => 0,
                ([], _) => {
                    all.extend(Self::each(CoverGroup::Registers, register.name, 0..register.bits(design)));
                    continue;
                }
                _ if register.name == reg::STATUS.name && design.is_stream() => {
                    (reg::ILLEGAL.mask() | reg::ABORTED.mask()).into()
                }
                (fields, _) => fields.iter().map(|field| u128::from(field.mask())).sum(),
            };
            all.extend(Self::bits(CoverGroup::Registers, register.name, held));
        }
        // These bits are hit only by the `edges` case, in which a single bit decides a dwell.
        let numbers = JobNumber::ALL.map(|which| which.register(design.format()));
        let numbers = [&reg::OFFSET_X, &reg::OFFSET_Y]
            .into_iter()
            .chain(numbers)
            .map(|register| (register.name, 0..register.bits(design)));
        for (name, bits) in shape_bits(design).into_iter().chain(numbers) {
            all.extend(Self::each(CoverGroup::Arguments, name, bits));
        }
        all.extend(Self::each(CoverGroup::Addresses, "AWADDR", address_bits(design)));
        for lane in 0..design.dwells_per_beat() {
            all.extend(Self::each(CoverGroup::Lanes, &format!("lane{lane}"), 0..Widths::of(design).count));
        }
        let corners = if design.is_stream() { &CORNERS[..FIRST_PLACE] } else { &CORNERS };
        all.extend(corners.iter().map(|name| Self::named(CoverGroup::Corners, name)));
        all.extend(Behaviour::of(design).map(Self::from));
        all.extend(bus_events(design).into_iter().map(|(event, _)| Self::bus(event)));
        for operator in Hierarchy::core(design).operators() {
            let classes = VectorClass::of(&operator.kind, design.format());
            all.extend(classes.iter().map(|&class| Self::arithmetic(&operator.kind, class)));
        }
        all
    }
}

/// The bits that can be set in a beat's address.
fn address_bits(design: &Design) -> Range<u32> {
    if design.is_stream() { 0..0 } else { design.bus_bytes().ilog2()..design.addr_bits() }
}

/// The arguments that give a frame its place and size, each with the bits that a legal frame can set.
fn shape_bits(design: &Design) -> [(&'static str, Range<u32>); 5] {
    let (address, [widest, highest]) = (address_bits(design), largest_sides(design));
    [
        (reg::BASE.name, address.clone()),
        (reg::STRIDE.name, address.start..address.end.min(32)),
        (reg::WIDTH.name, 0..widest.ilog2() + 1),
        (reg::HEIGHT.name, 0..highest.ilog2() + 1),
        (reg::MAX_ITER.name, 0..Widths::of(design).count),
    ]
}
