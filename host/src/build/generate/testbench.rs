//! The testbench for the user's own simulator, with a script and the pixels to expect.

use crate::verify::script::{self, SCRIPT_FILE};
use crate::verify::sequence::{Sequence, preamble};
use crate::{Bench, Cpu, Design, Frame, Layout, Memory, Result, Scene, Trial};

/// Small enough for any simulator, and odd, so that rows end in partial beats.
const RESOLUTION: (u32, u32) = (37, 13);

/// A scene that any design can draw, and any simulator in a moment.
pub(super) fn small_scene(design: &Design, julia: Option<[f64; 2]>) -> Result<Scene> {
    let scene = Scene::builder().resolution(RESOLUTION).span(3.0).julia(julia).format(design.format());
    scene.max_iter(design.max_iter_limit().min(30)).build()
}

/// A line for each pixel, row by row, as `$readmemh` takes them.
pub(super) fn expected_dwells(frame: &Frame) -> String {
    let pixels = (0..frame.height()).flat_map(|y| (0..frame.width()).map(move |x| (x, y)));
    pixels.map(|(x, y)| format!("{:08x}\n", frame.dwell(x, y))).collect()
}

pub(super) fn files(design: &Design) -> Result<[(String, String); 3]> {
    let memory = Memory::unlimited(8);
    let mut commands = script::text(&preamble(design));
    let mut expected = String::new();
    // The second row lies across a 4 KiB boundary.
    let stride = Layout::packed(design, RESOLUTION.0).stride + design.bus_bytes();
    let layout = Layout { base: (4096 - stride - design.bus_bytes()).into(), stride };
    for julia in [None, Some([-0.4, 0.6])] {
        let scene = small_scene(design, julia)?;
        let trial = Trial::new(design, &scene, Some(layout), memory, &Cpu::SCALAR)?;
        let size = u64::from(scene.height()) << 32 | u64::from(scene.width());
        let frame =
            script::text(&Sequence::of_scene(design, trial.clone(), Bench::new(memory, Some(0))).lines());
        commands += &format!("f {:x} {stride:x} {size:x}\n{frame}c 0 0 0\n", layout.base);
        expected += &expected_dwells(&trial.reference);
    }
    let files = [
        (script::testbench_file(design), script::testbench(design)),
        (SCRIPT_FILE.into(), commands),
        ("expected.hex".into(), expected),
    ];
    Ok(files.map(|(name, text)| (format!("sim/{name}"), text)))
}
