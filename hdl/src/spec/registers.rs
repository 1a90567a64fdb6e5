//! The register map. The control circuit, the drivers and the documents are all made from it.

use super::choice::{FramePort, Partition, Schedule, Skip};
use super::design::Design;
use super::format::Format;

/// The width of an address on the AXI4-Lite port.
pub const ADDRESS_BITS: u32 = 12;

/// What software may do with a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// Read and written at any time; a frame uses the value that it had at the start.
    Argument,
    /// Read and written, with the effects that its fields describe.
    Control,
    /// Only read.
    Status,
}

/// Some bits of a register.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Field {
    /// Its name, in capitals.
    pub name: &'static str,
    /// Its lowest bit.
    pub bit: u32,
    /// Its width.
    pub bits: u32,
    /// What it means.
    pub doc: &'static str,
}

impl Field {
    /// The field's bits within its register.
    pub const fn mask(&self) -> u32 {
        ((1 << self.bits) - 1) << self.bit
    }

    /// The field's value in a word read from its register.
    pub const fn of(&self, word: u32) -> u32 {
        (word & self.mask()) >> self.bit
    }
}

#[derive(Clone, Copy, Debug)]
enum Width {
    Bits(u32),
    /// A place in memory, which a stream has no use for.
    Place(u32),
    Offset,
    /// A number of a format that isn't wide, and one of a format that is.
    Narrow(fn(Format) -> u32),
    Wide(fn(Format) -> u32),
    Counter,
}

/// A register. One wider than 32 bits continues at the next addresses, the low word first.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    /// Its name, in capitals.
    pub name: &'static str,
    /// Its byte offset.
    pub address: u32,
    /// What software may do with it.
    pub access: Access,
    /// What it means.
    pub doc: &'static str,
    /// Its fields, if it has any.
    pub fields: &'static [Field],
    width: Width,
}

impl Register {
    /// The bits that it has in this design. The others read as zero and ignore writes.
    pub fn bits(&self, design: &Design) -> u32 {
        let format = design.format();
        match self.width {
            Width::Place(_) if design.is_stream() => 0,
            Width::Bits(bits) | Width::Place(bits) => bits,
            Width::Offset if matches!(format, Format::Fixed(_)) => 0,
            Width::Offset => 32,
            Width::Narrow(bits) if !format.is_wide() => bits(format),
            Width::Wide(bits) if format.is_wide() => bits(format),
            Width::Narrow(_) | Width::Wide(_) => 0,
            Width::Counter if design.counters() => 48,
            Width::Counter => 0,
        }
    }

    /// The 32-bit words that it takes in this design.
    pub fn words(&self, design: &Design) -> u32 {
        self.bits(design).div_ceil(32)
    }

    /// Whether it holds a number of the wide formats.
    pub fn is_wide(&self) -> bool {
        matches!(self.width, Width::Wide(_))
    }
}

macro_rules! register_map {
    ($($address:literal $name:ident: $access:ident, $width:expr, $doc:literal
        $({ $($bit:literal + $bits:literal $field:ident: $field_doc:literal,)* })?;)*) => {
        $(
            #[doc = $doc]
            pub const $name: Register = Register {
                name: stringify!($name),
                address: $address,
                access: Access::$access,
                doc: $doc,
                fields: &[$($($field),*)?],
                width: $width,
            };
            $($(
                #[doc = $field_doc]
                pub const $field: Field =
                    Field { name: stringify!($field), bit: $bit, bits: $bits, doc: $field_doc };
            )*)?
        )*

        /// Every register, by address.
        pub const ALL: &[Register] = &[$($name),*];
    };
}

register_map! {
    0x00 CONTROL: Control, Width::Bits(8), "Starts frames and shows their progress." {
        0 + 1 START: "Write 1 to start, now or after the running frame. Clears when the frame starts.",
        1 + 1 DONE: "A frame has ended, with or without an error. Cleared by reading.",
        2 + 1 IDLE: "No frame is running or waiting to start.",
        3 + 1 READY: "A frame has latched its arguments, which may now change. Cleared by reading.",
        7 + 1 AUTO_RESTART: "Keeps START set. An error or an abort clears this bit and START.",
    };
    0x04 GLOBAL_INTERRUPT: Control, Width::Bits(1), "1 enables `irq`.";
    0x08 INTERRUPT_ENABLE: Control, Width::Bits(2), "The events that set INTERRUPT_STATUS." {
        0 + 1 ON_DONE: "The end of a frame.",
        1 + 1 ON_READY: "The start of a frame.",
    };
    0x0C INTERRUPT_STATUS: Control, Width::Bits(2),
        "The enabled events that have happened; `irq` is high while any is set. Writing 1 toggles a bit.";
    0x10 BASE: Argument, Width::Place(64), "The byte address of row 0: a multiple of the bus width in bytes.";
    0x18 STRIDE: Argument, Width::Place(32),
        "Bytes from row to row: a multiple of the bus width in bytes, and at least one row.";
    0x1C WIDTH: Argument, Width::Bits(32), "Pixels in a row: 1 to 65,536.";
    0x20 HEIGHT: Argument, Width::Bits(32), "Rows: 1 to 65,536.";
    0x24 MAX_ITER: Argument, Width::Bits(32),
        "The iteration limit. It must fit in a dwell, and be at most 16,777,216, or at most UNROLL in a line.";
    0x28 JULIA: Argument, Width::Bits(1), "1 for a Julia set, 0 for the Mandelbrot set.";
    0x2C OFFSET_X: Argument, Width::Offset,
        "Minus the column of the anchor pixel, whose point is in ANCHOR_RE and ANCHOR_IM: −65,536 to 65,535. Floating point only.";
    0x30 OFFSET_Y: Argument, Width::Offset, "Minus the row of the anchor pixel. Floating point only.";
    0x40 ANCHOR_RE: Argument, Width::Narrow(Format::anchor_bits),
        "The real coordinate of the anchor pixel. In q4.F that is the top left pixel, and the number is two's complement with F + 16 fraction bits.";
    0x50 ANCHOR_IM: Argument, Width::Narrow(Format::anchor_bits), "The imaginary part, in ANCHOR_RE's format.";
    0x60 STEP_RE: Argument, Width::Narrow(Format::anchor_bits), "The real step from column to column, in ANCHOR_RE's format.";
    0x70 STEP_IM: Argument, Width::Narrow(Format::anchor_bits), "The imaginary step from row to row, in ANCHOR_RE's format. It is negative if +i is up.";
    0x80 JULIA_RE: Argument, Width::Narrow(Format::bits), "The Julia constant's real part. In q4.F it has only F fraction bits.";
    0x90 JULIA_IM: Argument, Width::Narrow(Format::bits), "Its imaginary part.";
    0xA0 LIMIT: Argument, Width::Narrow(Format::limit_bits),
        "The escape threshold: z escapes when re² + im² exceeds it. It is radius² minus one LSB, or radius² for an inclusive test. In q4.F it has 2F fraction bits, so a radius of 2 gives 2^(2F+2) − 1.";
    0xC0 ABORT: Control, Width::Bits(1),
        "Write 1 to end the running frame. DONE follows once the memory has answered the outstanding bursts, or a stream's receiver has taken the buffered beats. Reads as 0.";
    0xC4 STATUS: Status, Width::Bits(3), "The errors of the running or the last frame; 0 is success. Cleared when a frame starts." {
        0 + 1 BAD_RESPONSE: "The memory answered a burst with SLVERR or DECERR. Always 0 for a stream.",
        1 + 1 ILLEGAL: "An argument was out of range, or the frame didn't fit the address space. Nothing was written.",
        2 + 1 ABORTED: "ABORT was written while the frame ran.",
    };
    0xC8 CYCLES: Status, Width::Bits(64),
        "Clocks that the last frame took, or the running one so far. Read the low word and then the high word, with no read between, and both are from the same clock. In the other order they are from different clocks.";
    0xE0 MAGIC: Status, Width::Bits(32), "0x4D4E4450, \"MNDP\".";
    0xE4 SHAPE: Status, Width::Bits(32), "The design's size." {
        0 + 16 UNITS: "Compute units.",
        16 + 16 UNROLL: "Stages in each unit.",
    };
    0xE8 NUMBERS: Status, Width::Bits(32), "The design's formats." {
        0 + 8 NUMBER_BITS: "The width of a coordinate, or 0 if that is above 64.",
        8 + 8 DWELL_BITS: "The width of a dwell.",
        16 + 1 FIXED_POINT: "1 for q4.F, 0 for f32 and f64.",
        17 + 1 RING: "1 for a ring, 0 for a line.",
        18 + 1 ROW_BLOCKS: "1 for blocks of rows, 0 for interleaved rows.",
        19 + 1 SKIP_REPEATS: "1 if a pixel stops when its z repeats.",
        20 + 1 SKIP_INTERIOR: "1 if a pixel in the proved interior takes no lap.",
        21 + 1 STREAM: "1 if the frame leaves as a stream, 0 if it is written to memory.",
        22 + 1 COUNTERS: "1 if it counts its stalls.",
        23 + 9 WIDE_FRACTION: "The F of a wide format, from q4.61 up, or else 0.",
    };
    0xEC BUS: Status, Width::Bits(32), "The design's bus." {
        0 + 8 BUS_BYTES: "Bytes in a beat.",
        8 + 8 ADDR_BITS: "The width of an address, which a stream doesn't use.",
        16 + 16 BURST_BEATS: "The longest burst.",
    };
    0x100 SUBMIT_BLOCKED: Status, Width::Counter,
        "Clocks of the last frame, summed over the units, on which submit had a point and its FIFO was full. Read the counters between frames.";
    0x108 CALCULATE_BUSY: Status, Width::Counter, "Clocks, summed over the units, on which a pixel entered the calculation or began another lap.";
    0x110 CALCULATE_BLOCKED: Status, Width::Counter,
        "Clocks, summed over the units, on which a point waited only because the reorder buffer was full.";
    0x118 WRITEBACK_BLOCKED: Status, Width::Counter,
        "Clocks, summed over the units, on which writeback had a beat and its FIFO was full.";
    0x120 BUS_BUSY: Status, Width::Counter, "Clocks of the last frame on which a beat left the core.";
    0x128 BUS_BLOCKED: Status, Width::Counter, "Clocks on which a beat was offered and not taken.";
    0x1C0 WIDE_ANCHOR_RE: Argument, Width::Wide(Format::anchor_bits),
        "From q4.61 up, in place of ANCHOR_RE: the real coordinate of the top left pixel, in two's complement with F + 16 fraction bits.";
    0x210 WIDE_ANCHOR_IM: Argument, Width::Wide(Format::anchor_bits), "In place of ANCHOR_IM: the imaginary part, in the same format.";
    0x260 WIDE_STEP_RE: Argument, Width::Wide(Format::anchor_bits), "In place of STEP_RE: the real step from column to column, in the same format.";
    0x2B0 WIDE_STEP_IM: Argument, Width::Wide(Format::anchor_bits), "In place of STEP_IM: the imaginary step from row to row, in the same format.";
    0x300 WIDE_JULIA_RE: Argument, Width::Wide(Format::bits), "In place of JULIA_RE: the Julia constant's real part, with F fraction bits.";
    0x340 WIDE_JULIA_IM: Argument, Width::Wide(Format::bits), "In place of JULIA_IM: its imaginary part.";
    0x380 WIDE_LIMIT: Argument, Width::Wide(Format::limit_bits),
        "In place of LIMIT: z escapes when re² + im² exceeds it. It has 2F fraction bits.";
}

/// The stall counters: four of the units, and two of the bus.
#[doc(hidden)]
pub const STALL_COUNTERS: [Register; 6] =
    [SUBMIT_BLOCKED, CALCULATE_BUSY, CALCULATE_BLOCKED, WRITEBACK_BLOCKED, BUS_BUSY, BUS_BLOCKED];

/// The register that has a word at this address, and which of its words that is.
#[doc(hidden)]
pub fn word_at(address: u32) -> (&'static Register, u32) {
    let register = ALL.iter().rfind(|register| register.address <= address).expect("CONTROL is at 0");
    (register, (address - register.address) / 4)
}

/// The registers that identify a design, with their values.
pub fn identity(design: &Design) -> [(Register, u32); 4] {
    let pack = |fields: &[(Field, u32)]| fields.iter().map(|(field, value)| value << field.bit).sum();
    let (bits, is_wide) = (design.format().bits(), design.format().is_wide());
    let numbers = [
        if is_wide { (WIDE_FRACTION, bits - 4) } else { (NUMBER_BITS, bits) },
        (DWELL_BITS, design.dwell_bits()),
        (FIXED_POINT, matches!(design.format(), Format::Fixed(_)).into()),
        (RING, (design.schedule() == Schedule::Ring).into()),
        (ROW_BLOCKS, (design.partition() == Partition::Block).into()),
        (SKIP_REPEATS, design.skip().repeats().into()),
        (SKIP_INTERIOR, design.skip().interior().into()),
        (STREAM, design.is_stream().into()),
        (COUNTERS, design.counters().into()),
    ];
    let bus = [
        (BUS_BYTES, design.bus_bytes()),
        (ADDR_BITS, design.addr_bits()),
        (BURST_BEATS, design.burst_beats()),
    ];
    [
        (MAGIC, u32::from_be_bytes(*b"MNDP")),
        (SHAPE, pack(&[(UNITS, design.units()), (UNROLL, design.unroll())])),
        (NUMBERS, pack(&numbers)),
        (BUS, pack(&bus)),
    ]
}

/// The design whose [`identity`] registers read so, if there is one. The parameters that they
/// don't tell, none of which a driver needs, are at their defaults.
pub fn identified(words: [u32; 4]) -> Option<Design> {
    let [_, shape, numbers, bus] = words;
    let format = match (FIXED_POINT.of(numbers), NUMBER_BITS.of(numbers)) {
        (0, 32) => Format::F32,
        (0, _) => Format::F64,
        (_, 0) => Format::fixed(WIDE_FRACTION.of(numbers))?,
        (_, bits) => Format::fixed(bits.checked_sub(4)?)?,
    };
    let design = Design::builder()
        .format(format)
        .units(UNITS.of(shape))
        .unroll(UNROLL.of(shape))
        .schedule(if RING.of(numbers) == 1 { Schedule::Ring } else { Schedule::Line })
        .partition(if ROW_BLOCKS.of(numbers) == 1 { Partition::Block } else { Partition::Interleaved })
        .skip(Skip::of(SKIP_REPEATS.of(numbers) == 1, SKIP_INTERIOR.of(numbers) == 1))
        .port(if STREAM.of(numbers) == 1 { FramePort::Stream } else { FramePort::Memory })
        .counters(COUNTERS.of(numbers) == 1)
        .dwell_bits(DWELL_BITS.of(numbers))
        .bus_bits(8 * BUS_BYTES.of(bus))
        .burst_beats(BURST_BEATS.of(bus))
        .addr_bits(ADDR_BITS.of(bus));
    design.build().ok().filter(|design| identity(design).map(|(_, word)| word) == words)
}
