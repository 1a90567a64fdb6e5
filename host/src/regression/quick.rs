//! Chooses a frame's size when the request doesn't give one.

use crate::verify::simulated_stages;
use crate::{Cpu, Design, Memory, SceneBuilder, Simulator, Trial};

/// The largest square frame that the simulator gets through in about ten seconds.
pub(crate) fn quick_side(
    given: &SceneBuilder,
    design: &Design,
    memory: Memory,
    simulator: Simulator,
    waves: bool,
) -> u32 {
    // In stages × clocks, for f32.
    let budget: f64 = match simulator {
        Simulator::Verilator => 4e7,
        Simulator::Icarus | Simulator::Questa => 1.5e5,
        Simulator::Builtin => 3e6,
    };
    let budget = if waves { (budget / 100.0).max(3e4) } else { budget };
    let stages = simulated_stages(design) as f64;
    let is_quick = |&side: &u32| {
        let scene = given.clone().resolution((side, side)).build();
        let trial = scene.and_then(|scene| Trial::new(design, &scene, None, memory, &Cpu::best()));
        trial.is_ok_and(|trial| trial.report.cycles as f64 * stages <= budget)
    };
    [12, 16, 24, 32, 48, 64, 96, 128, 192, 256].into_iter().take_while(is_quick).last().unwrap_or(8)
}
