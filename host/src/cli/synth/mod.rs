//! `mandelpipe synth`

mod finished;

use std::path::{Path, PathBuf};

use clap::Args;

use super::console::{Answer, Console, facts};
use super::flags::{ClockFlags, DesignFlags, VideoFlags};
use super::scene::SceneFlags;
use super::values::whole_in;
use crate::build::route::CriticalPath;
use crate::command::synth::SEED_RANGE;
use crate::command::{Event, FinishedRequest, SynthRequest, SynthResult};
use crate::resources::yosys::cells::stand_in;
use crate::setup::target::describe;
use crate::text::{grouped, share_of_part, table};
use crate::{Resources, Result};

#[derive(Args)]
#[command(after_help = "Examples:\n  mandelpipe synth --target arty-a7-100 --format q4.21\n  \
                        mandelpipe synth --target ecp5-85f --format q4.14 --units 1 --route\n  \
                        mandelpipe synth --target ulx3s-85f --format q4.14 --clock-mhz 100 --route --out build\n  \
                        mandelpipe synth --from build --model mine.tsv")]
pub(super) struct SynthFlags {
    /// Place and route with nextpnr too, for the clock rate (ECP5 only)
    #[arg(long)]
    route: bool,
    /// The placer's seed
    #[arg(long, value_name = "N", default_value_t = SynthRequest::default().seed, value_parser = whole_in(SEED_RANGE))]
    seed: u32,
    /// With --route on a board: the folder to leave the bitstream in, if timing is met
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run no tool, but read a finished Vivado or Quartus build: a generated folder, or one with the reports
    #[arg(long, value_name = "DIR", conflicts_with = "route")]
    from: Option<PathBuf>,
    /// With --from: a table for `explore --model` to correct with the build's counts; it is made if need be
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[command(flatten)]
    design: DesignFlags,
    #[command(flatten)]
    video: VideoFlags,
    #[command(flatten)]
    clocks: ClockFlags,
    #[command(flatten)]
    scene: SceneFlags,
}

impl SynthFlags {
    pub fn run(&self, console: &Console) -> Result<Answer> {
        if let Some(folder) = &self.from {
            return self.read(folder, console);
        }
        let request = SynthRequest {
            design: self.design.settings(),
            scene: self.scene.builder()?,
            video: self.video.settings(),
            route: self.route,
            seed: self.seed,
            clock_mhz: self.clocks.clock_mhz,
            baud: self.clocks.baud,
            out: self.out.clone(),
        };
        let result = request.run(&|event| console.show(event))?;
        if let Some(caveat) = caveat(&result).filter(|_| console.json) {
            console.show(Event::Warning(&caveat));
        }
        Ok(Answer::new(text(&result, self.seed), &result).failing(result.failure))
    }

    fn read(&self, folder: &Path, console: &Console) -> Result<Answer> {
        let request = FinishedRequest {
            design: self.design.settings(),
            scene: self.scene.builder()?,
            clock_mhz: self.clocks.clock_mhz,
            model: self.model.clone(),
            ..FinishedRequest::new(folder)
        };
        let result = request.run(&|event| console.show(event))?;
        let answer = Answer::new(finished::text(&result), &result).failing(result.failure);
        Ok(Answer { is_incomplete: result.timing.is_none(), ..answer })
    }
}

/// Says so if the counts are another family's.
fn caveat(result: &SynthResult) -> Option<String> {
    let family = result.target.family;
    stand_in(family).map(|other| {
        format!("Yosys has no {family} flow, so these are ESTIMATES: the counts of its {other} flow")
    })
}

fn text(result: &SynthResult, seed: u32) -> String {
    let mut above = vec![
        ("Design", result.design.to_string()),
        ("Target", describe(&result.target)),
        ("Tools", result.tools.clone()),
    ];
    above.extend(caveat(result).map(|text| ("Estimate", text)));
    let mut below = Vec::new();
    below.extend(result.fmax_mhz.map(|mhz| ("Clock", format!("{mhz:.1} MHz with seed {seed}"))));
    if let Some(CriticalPath { from, to, logic_ns, routing_ns }) = &result.critical_path {
        below.push((
            "Path",
            format!("{from} to {to}: {logic_ns:.2} ns of logic, {routing_ns:.2} ns of routing"),
        ));
    }
    let clocks = result.video_clocks.iter();
    let clocks = clocks.map(|it| format!("{}: {:.1} MHz, for {:.2}", it.name, it.fmax_mhz, it.required_mhz));
    below.extend(clocks.reduce(|all, next| format!("{all}\n{next}")).map(|text| ("Screen", text)));
    below.extend(result.bitstream.iter().map(|path| ("Wrote", path.display().to_string())));
    format!("{}\n{}{}", facts(&above), blocks(result), facts(&below))
}

fn blocks(result: &SynthResult) -> String {
    let row = |name: &str, copies: String, [a, b, c, d]: [String; 4]| [name.into(), copies, a, b, c, d];
    let counts = |resources: Resources| resources.named().map(|(_, count)| grouped(count));
    let blocks =
        result.blocks.iter().map(|(name, block)| row(name, grouped(block.copies), counts(block.each)));
    let total = if result.flattened { "core, flattened" } else { "core, summed" };
    let with_shell = result.resources + result.shell.unwrap_or_default();
    let totals = [
        Some((total, counts(result.resources))),
        result.shell.map(|shell| ("board's shell", counts(shell))),
        Some(("share of the part", with_shell.shares_of(result.target.capacity).map(share_of_part))),
    ];
    let totals = totals.into_iter().flatten().map(|(name, cells)| row(name, String::new(), cells));
    let heading = ["Each block", "Copies", "LUTs", "Flip-flops", "DSPs", "RAMs"];
    table(1, heading, &blocks.chain(totals).collect::<Vec<_>>())
}
