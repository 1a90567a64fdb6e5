//! `mandelpipe render`

use clap::Args;
use serde_json::json;

use super::backend::{BackendFlags, Kind};
use super::console::{Answer, Console, facts};
use super::flags::{OutputFlags, SceneFlags};
use crate::compute::frames::{blank_frame, iterations};
use crate::error::require;
use crate::text::{duration, grouped};
use crate::{Result, check};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  mandelpipe render --julia -0.4,0.6 --resolution 1920x1080 -o julia.png\n  \
                        mandelpipe render --preset mandelbrot-dyn --backend gpu --subdivide --compare"
)]
pub(super) struct Flags {
    /// What computes the frame
    #[arg(long, default_value = "cpu", ignore_case = true, help_heading = "Back end")]
    backend: Kind,
    #[command(flatten)]
    options: BackendFlags,
    /// With --subdivide, also compute every pixel and report those that differ
    #[arg(long, help_heading = "Back end")]
    compare: bool,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl Flags {
    pub fn run(&self, console: Console) -> Result<Answer> {
        self.options.require_suited_to(Some(self.backend))?;
        require!(!self.compare || self.options.subdivide, "--compare needs --subdivide");
        let scene = self.scene.builder().build()?;
        let outputs = self.output.prepare(&scene)?;
        let mut frame = blank_frame(&scene)?;
        let ready = self.options.open(self.backend, &scene, console)?;
        console.warn(scene.warning());

        let pixels = scene.pixels();
        let (effort, seconds) = console
            .timed("rendering", pixels, |progress| ready.backend.compute(&scene, frame.band(), progress))?;
        super::save(outputs, &scene, &frame, console)?;

        let iterations = iterations(&frame);
        let mut lines = vec![
            ("Scene", scene.to_string()),
            ("Work", format!("{} pixels, {} iterations", grouped(pixels), grouped(iterations))),
            ("Time", format!("{} on {}", duration(seconds), ready.name)),
        ];
        let mut json =
            json!({ "pixels": pixels, "iterations": iterations, "seconds": seconds, "device": ready.name });
        if self.backend == Kind::Gpu {
            let [kernel, transfer] = [effort.kernel_seconds, effort.transfer_seconds];
            lines.push((
                "Card",
                format!("{} in kernels, {} in transfers", duration(kernel), duration(transfer)),
            ));
            (json["kernel_seconds"], json["transfer_seconds"]) = (kernel.into(), transfer.into());
        }
        self.options.describe(&effort, pixels, &mut lines, &mut json, console);
        if let Some(in_full) = ready.in_full.filter(|_| self.compare) {
            let (differences, _) =
                console.timed("comparing", pixels, |progress| check(&*in_full, &scene, &frame, progress))?;
            lines.push(("Compared", differences.to_string()));
            json["mismatches"] = differences.count().into();
        }
        Ok(Answer::new(facts(&lines), json))
    }
}
