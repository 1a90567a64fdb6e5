//! What lies between the core and a running system: drivers in C and Python, and files for Linux and LiteX.
//!
//! The PYNQ calls were checked against the source of PYNQ 3.1.2, and the UIO calls against the kernel's UIO HOWTO. That
//! `AWPROT[1]` must match the memory's security on a Zynq UltraScale+'s coherent ports is from AMD's answer record 69446.

use mandelpipe_constraints::Project;
use mandelpipe_hdl::{Encoding, Fraction, registers as reg};
use serde::Serialize;

use super::firmware::HeaderValues;
use super::templates::{Templates, filled, templates};
use crate::scene::Real;
use crate::{Design, Job};

/// The suffixes keep a Python module from being a keyword or hiding another.
const FOR_EVERY_DESIGN: Templates = templates! {
    "firmware/NAME.h" from "firmware/registers.h",
    "firmware/NAME_driver.h" from "firmware/driver.h",
    "firmware/NAME_driver.c" from "firmware/driver.c",
    "firmware/NAME_view.c" from "firmware/view.c",
    "linux/NAME.dtsi" from "linux/fragment.dtsi",
    "linux/NAME_uio.c" from "linux/uio.c",
    "python/NAME_driver.py" from "python/driver.py.in",
    "litex/NAME_litex.py" from "litex/wrapper.py.in",
};

const FOR_FIXED_POINT: Templates = templates! {
    "firmware/NAME_exact.h" from "firmware/exact.h",
};

/// It draws into DRAM, so a stream has none.
const EXAMPLE_SOC: Templates = templates! {
    "litex/NAME_soc.py" from "litex/soc.py.in",
    "litex/main.cpp" from "litex/main.cpp",
    "litex/firmware.c" from "litex/firmware.c",
    "litex/firmware.ld" from "litex/firmware.ld",
};

#[derive(Serialize)]
struct DriverValues {
    #[serde(flatten)]
    header: HeaderValues,
    format: String,
    number_bits: u32,
    /// In fixed point.
    fraction: Option<u32>,
    guard: u32,
    /// What the names of the numbers' registers start with.
    wide: &'static str,
    /// In floating point: a number other than 0 is at least 2 to this power.
    least_exponent: Option<i32>,
    max_side: u32,
    units: u32,
    bus_bits: u32,
    addr_bits: u32,
    counters: bool,
    /// Whether AWCACHE has an allocate bit, without which a coherent port doesn't snoop.
    is_cacheable: bool,
    /// Whether the device tree's example is a Zynq UltraScale+'s, and not a Zynq-7000's.
    is_wide: bool,
    errors: Vec<(&'static str, String)>,
}

pub(super) fn files(design: &Design, project: Option<&Project>) -> Vec<(String, String)> {
    let (fraction, least_exponent) = match Encoding::of(design.format()) {
        Encoding::Single => (None, Some(f32::LEAST_INPUT)),
        Encoding::Double => (None, Some(f64::LEAST_INPUT)),
        Encoding::Fixed(fraction) | Encoding::Wide(fraction) => (Some(fraction.bits()), None),
    };
    let values = DriverValues {
        header: HeaderValues::of(design),
        format: design.format().to_string(),
        number_bits: design.format().bits(),
        fraction,
        guard: Fraction::GUARD,
        wide: if design.format().is_wide() { "WIDE_" } else { "" },
        least_exponent,
        max_side: Job::MAX_SIDE,
        units: design.units(),
        bus_bits: design.bus_bits(),
        addr_bits: design.addr_bits(),
        counters: design.counters(),
        is_cacheable: design.awcache() & 0b1100 != 0,
        is_wide: design.addr_bits() > 32 || project.is_some_and(|it| it.target().part.starts_with("xczu")),
        errors: errors(design, least_exponent),
    };
    let example = if design.is_stream() { &[] } else { EXAMPLE_SOC };
    let exact = if fraction.is_some() { FOR_FIXED_POINT } else { &[] };
    filled(&[FOR_EVERY_DESIGN, exact, example].concat(), design, &values)
}

/// Both drivers' errors, each with its text. C numbers them in this order, so a new one goes last.
fn errors(design: &Design, least_exponent: Option<i32>) -> Vec<(&'static str, String)> {
    let (format, bus) = (design.format(), design.bus_bytes());
    let [radius, julia, precision, range] = match least_exponent {
        Some(least) => [
            "the radius must be 2 to 65536".into(),
            format!("each part of the Julia constant must be 0, or 2^{least} to 65536 in size"),
            format!("each part of the anchor and step must be 0, or 2^{least} to 65536 in size"),
            "every pixel must lie within 65536 of 0 on each axis".into(),
        ],
        None => [
            "the radius must be 2 to 4".into(),
            "each part of the Julia constant must lie in [-8, 8)".into(),
            format!("the step between pixels rounds to 0 in {format}"),
            "every pixel must lie in [-8, 8)".into(),
        ],
    };
    vec![
        ("NO_CORE", "no core answers; check its address, clock and reset".into()),
        ("OTHER_DESIGN", "the core is another design than this driver was generated for".into()),
        ("BUSY", "the core is not idle".into()),
        ("TIMEOUT", "the core did not finish within the time limit".into()),
        ("NO_FRAME", "no frame has run since a reset, or this driver did not start it".into()),
        (reg::BAD_RESPONSE.name, "the memory answered a write with an error".into()),
        (reg::ILLEGAL.name, "the core refused its arguments, and wrote nothing".into()),
        (reg::ABORTED.name, "the frame was aborted".into()),
        ("RESOLUTION", format!("the width and the height must be 1 to {}", Job::MAX_SIDE)),
        ("MAX_ITER", format!("max_iter must be 0 to {} in this design", design.max_iter_limit())),
        ("CROP", "the crop must have at least one pixel and lie inside the frame".into()),
        ("SPAN", "the span must be above 0".into()),
        ("NOT_FINITE", "every number of the view must be a finite number".into()),
        ("ZERO_STEP", "the step between pixels is 0: the view has no width or no height".into()),
        ("RADIUS", radius),
        ("JULIA", julia),
        ("PRECISION", precision),
        ("OUT_OF_RANGE", range),
        ("BASE", format!("the base must be a multiple of {bus} bytes")),
        ("STRIDE", format!("the stride must be a multiple of {bus} bytes, and hold a row")),
        ("ADDRESS", format!("the frame must lie within the core's {} address bits", design.addr_bits())),
    ]
}
