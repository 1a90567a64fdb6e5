//! The cocotb test, and the pixels that it expects.

use mandelpipe_hdl::registers as reg;
use serde::Serialize;

use super::firmware::WriteValues;
use super::templates::{filled, templates};
use super::testbench::expected_dwells;
use crate::{Cpu, Design, Layout, Memory, Result, Scene, Trial};

/// The largest scene that the test draws. Icarus runs only a few thousand clocks a second.
pub(super) const MAX_PIXELS: u64 = 64 * 64;
pub(super) const MAX_ITER: u32 = 256;

/// Clocks that are ample for the register writes of the widest format.
const SETUP_CLOCKS: u64 = 5_000;

#[derive(Serialize)]
struct CocotbValues<'a> {
    core: &'a str,
    scene: String,
    is_stream: bool,
    dwell_bits: u32,
    primitive: Option<String>,
    /// In clocks.
    time_limit: u64,
    /// The offsets and the bits that run a frame.
    constants: [(&'static str, String); 4],
    width: u32,
    height: u32,
    base: String,
    stride: u32,
    writes: Vec<WriteValues>,
}

pub(super) fn can_draw(scene: &Scene) -> bool {
    scene.pixels() <= MAX_PIXELS && scene.max_iter() <= MAX_ITER
}

pub(super) fn files(design: &Design, scene: &Scene, layout: Option<Layout>) -> Result<Vec<(String, String)>> {
    let Trial { job, reference, report, .. } =
        Trial::new(design, scene, layout, Memory::unlimited(8), &Cpu::SCALAR)?;
    let constants = [
        (reg::CONTROL.name, reg::CONTROL.address),
        (reg::START.name, reg::START.mask()),
        (reg::DONE.name, reg::DONE.mask()),
        (reg::STATUS.name, reg::STATUS.address),
    ];
    let values = CocotbValues {
        core: design.name().as_str(),
        scene: scene.to_string(),
        is_stream: design.is_stream(),
        dwell_bits: design.dwell_bits(),
        primitive: design.primitive_model().map(|model| model.name),
        time_limit: SETUP_CLOCKS + 4 * report.cycles,
        constants: constants.map(|(name, value)| (name, format!("0x{value:02X}"))),
        width: job.width,
        height: job.height,
        base: format!("0x{:X}", job.layout.base),
        stride: job.layout.stride,
        writes: WriteValues::of(design, &job),
    };
    let mut files = filled(templates! { "sim/NAME_cocotb.py" from "sim/cocotb.py.in", }, design, &values);
    files.push(("sim/cocotb_expected.hex".into(), expected_dwells(&reference)));
    Ok(files)
}
