//! An FPGA design's times, from the simulator's cycles.

use std::fmt;

use clap::Args;
use serde_json::json;

use super::{Pass, Timings, doing, verified};
use crate::cli::console::Console;
use crate::cli::flags::{DesignFlags, PlaceFlags, PlatformFlags};
use crate::cli::setup::Setup;
use crate::cli::simulate::on_all_threads;
use crate::cli::values::real_in;
use crate::compute::frames::require_memory;
use crate::text::grouped;
use crate::{Backend, Cpu, Result, Scene, Schedule, render, replay};

/// Pixels × max_iter of Altis's size 3. Anything larger is sampled.
const LARGEST_WHOLE: u64 = 16_384 * 16_384 * 512;
/// The fewest rows in a sample, and the fewest for each unit.
const SAMPLE_ROWS: u32 = 256;
const ROWS_PER_UNIT: u32 = 16;

#[derive(Args)]
pub(super) struct ModelFlags {
    #[command(flatten)]
    design: DesignFlags,
    #[command(flatten)]
    platform: PlatformFlags,
    /// The link from the FPGA's memory to the host, in 10^9 bytes a second
    #[arg(long, value_name = "GBPS", default_value = "12", value_parser = real_in(0.0001..=1e6), help_heading = "Platform")]
    link_gbps: f64,
    /// Model every row, even above size 3
    #[arg(long, help_heading = "Platform")]
    all_rows: bool,
}

pub(super) struct Model {
    setup: Setup,
    link_gbps: f64,
    all_rows: bool,
}

impl ModelFlags {
    /// One design for all the scenes, of which the last is the largest. Flags override its shape.
    pub fn build(&self, [units, unroll]: [u32; 2], scenes: &[Scene], console: Console) -> Result<Model> {
        let largest = scenes.last().expect("there is always a scene");
        let mut flags = self.design.clone();
        flags.units.get_or_insert(units);
        if largest.max_iter() <= *flags.unroll.get_or_insert(unroll) {
            flags.schedule.get_or_insert(Schedule::Line);
        }
        let (design, target) = flags.design(largest, &PlaceFlags::default())?;
        for scene in scenes {
            scene.job(&design, None)?;
        }
        let setup = Setup::new(design, target, &self.platform, console);
        let model = Model { setup, link_gbps: self.link_gbps, all_rows: self.all_rows };
        require_memory(&model.sample(largest))?;
        Ok(model)
    }
}

impl Model {
    /// The model gives the same cycles every time, so it runs once for all the passes.
    pub fn time(
        &self,
        scene: &Scene,
        passes: u32,
        reference: Option<&dyn Backend>,
        console: Console,
    ) -> Result<Timings> {
        let (Setup { design, platform, .. }, sample) = (&self.setup, self.sample(scene));
        let job = sample.job(design, None)?;
        let ((frame, report), _) =
            console.timed(&doing("simulating", scene), sample.pixels(), |progress| {
                // The simulator's own dwells matter only if they are checked; the reference is quicker.
                if reference.is_none() {
                    let frame = render(&Cpu::best(), &sample, progress)?;
                    let report = replay(design, &job, self.setup.memory(), &frame);
                    return Ok((frame, report));
                }
                on_all_threads(design, &job, self.setup.memory(), progress)
            })?;

        let rows_each = |scene: &Scene| u128::from(scene.height().div_ceil(design.units()));
        let cycles = (u128::from(report.cycles) * rows_each(scene) / rows_each(&sample)) as u64;
        let bytes = scene.pixels() * u64::from(design.dwell_bits() / 8);
        let pass =
            Pass { kernel: platform.clock.seconds(cycles), transfer: bytes as f64 / (self.link_gbps * 1e9) };
        let (basis, source) = match sample.height() {
            rows if rows == scene.height() => ("modelled", String::new()),
            rows => (
                "estimated",
                format!(", and estimated from {} of {} rows", grouped(rows), grouped(scene.height())),
            ),
        };
        let (clock, link) = (platform.clock, self.link_gbps);
        let wait = platform.wait(design, scene, cycles);
        let note = format!("modelled{source}: {} cycles at {clock}, a link of {link} GB/s", grouped(cycles));
        Ok(Timings {
            passes: vec![pass; passes as usize],
            basis,
            lines: [("Times", note)].into_iter().chain(wait.map(|wait| ("Wait", wait.to_string()))).collect(),
            json: json!({
                "cycles": cycles,
                "clock_mhz": clock.mhz,
                "link_gbps": link,
                "modelled_rows": sample.height(),
                "wait_seconds": wait.map(|wait| wait.seconds),
            }),
            mismatches: verified(reference, &sample, &frame, console)?,
        })
    }

    /// The scene, or evenly spaced rows of one that is too large.
    fn sample(&self, scene: &Scene) -> Scene {
        let wanted = SAMPLE_ROWS.max(ROWS_PER_UNIT * self.setup.design.units());
        let is_whole = self.all_rows || scene.pixels() * u64::from(scene.max_iter()) <= LARGEST_WHOLE;
        scene.thinned(if is_whole { 1 } else { 1 << (scene.height() / wanted).max(1).ilog2() })
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a model of {}", self.setup.design)
    }
}
