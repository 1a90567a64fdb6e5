//! `mandelpipe simulate`

use std::path::PathBuf;

use clap::Args;

use super::backend::ReferenceFlags;
use super::console::{Answer, Console, facts};
use super::flags::{DesignFlags, LayoutFlags, OutputFlags, PlatformFlags, ReportFlags, VideoFlags};
use super::scene::SceneFlags;
use crate::Result;
use crate::command::{SimulateRequest, SimulateResult};
use crate::setting::as_flags;
use crate::text::{grouped, table};

#[derive(Args)]
#[command(
    after_help = "Example:\n  mandelpipe simulate --preset altis-2 --units 8 --unroll 128 --schedule line -o mandelbrot.png"
)]
pub(super) struct SimulateFlags {
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    design: DesignFlags,
    #[command(flatten)]
    video: VideoFlags,
    #[command(flatten)]
    platform: PlatformFlags,
    #[command(flatten)]
    layout: LayoutFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    report: ReportFlags,
    /// Write each stage and pipe over time, for ui.perfetto.dev
    #[arg(long, value_name = "FILE.json", help_heading = "Output")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    reference: ReferenceFlags,
}

impl SimulateFlags {
    pub fn run(&self, console: &Console, arguments: Vec<String>) -> Result<Answer> {
        let request = SimulateRequest {
            scene: self.scene.builder()?,
            design: self.design.settings(),
            video: self.video.settings(),
            platform: self.platform.settings()?,
            layout: self.layout.settings(),
            reference: self.reference.reference,
            output: self.output.settings(),
            report: self.report.report.clone(),
            trace: self.trace.clone(),
            arguments,
            flag_warnings: console.flag_warnings.clone(),
        };
        let mut result = request.run(&|event| console.show(event))?;
        result.verdict = as_flags(&result.verdict);
        result.advice = result.advice.as_deref().map(as_flags);
        Ok(Answer::new(text(&result), &result).failing(result.failure))
    }
}

fn text(result: &SimulateResult) -> String {
    let pipes = result
        .pipes
        .each_ref()
        .map(|(name, fill)| [name.to_string(), grouped(fill.peak), grouped(fill.depth)]);
    let ending =
        [result.host_times(), ("Check", result.mismatches.to_string()), ("Verdict", result.verdict.clone())];
    [
        facts(&result.summary),
        result.stages.to_string(),
        table(1, ["Pipe", "peak fill", "depth"], &pipes),
        facts(&ending),
    ]
    .join("\n")
}
