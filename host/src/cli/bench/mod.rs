//! `mandelpipe bench`

mod power;
mod text;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};

use super::backend::{BackendFlags, ReferenceFlags, on_this_machine};
use super::console::{Answer, Console, facts, print};
use super::flags::{DesignFlags, PlatformFlags};
use super::scene::{OrAuto, SceneFlags};
use super::values::{real_in, whole_in};
use crate::command::bench::{ALTIS_SIZES, PASSES_RANGE};
use crate::command::{BackendKind, BenchRequest, BenchTimes};
use crate::error::require;
use crate::setup::platform::GBPS_RANGE;
use crate::{Job, Result, SceneBuilder};
use power::PowerFlags;

#[derive(Args)]
#[command(
    after_help = "The design defaults to Altis's: 32 x 32 for size 1, 8 x 128 for size 2, then 2 x 512, as a \
                        line where max-iter allows, with --dwell-bits 32 --partition block --pipe-depth 1.\n\nExamples:\n  mandelpipe bench --size 2 --verify\n  \
                        mandelpipe bench --backend cpu --sweep 32:32:4096 --csv\n  \
                        mandelpipe bench --backend gpu --size 3 --power"
)]
pub(super) struct BenchFlags {
    /// What is timed
    #[arg(long, default_value = "sim", ignore_case = true, value_parser = backend_or_model())]
    // By its full path, or clap would take this for a flag that may be left out.
    backend: std::option::Option<BackendKind>,
    /// Altis's problem size, 1 to 5 [default: 1]
    #[arg(short, long, value_name = "N", value_parser = whole_in(1..=5))]
    size: Option<u32>,
    /// Timed runs, 1 to 100000
    #[arg(short = 'n', long, value_name = "N", default_value_t = BenchRequest::default().passes, value_parser = whole_in(PASSES_RANGE))]
    passes: u32,
    /// The frame's width and height; 0 keeps the size's
    #[arg(long = "imageSize", alias = "image-size", id = "imageSize", value_name = "N", value_parser = whole_in(0..=Job::MAX_SIDE))]
    image_size: Option<u32>,
    /// The most steps a pixel takes; 0 keeps the size's
    #[arg(long, value_name = "N", value_parser = whole_in(0..=Job::MAX_ITER))]
    iterations: Option<u32>,
    /// Check every pixel against the reference
    #[arg(long)]
    verify: bool,
    /// Time square frames of these sides, and print the best of each [default scene: starpu]
    #[arg(long, value_name = "FIRST:STEP:LAST", value_parser = Sweep::parse)]
    sweep: Option<Sweep>,
    /// Print the result as CSV
    #[arg(long)]
    csv: bool,
    #[command(flatten)]
    options: BackendFlags,
    #[command(flatten)]
    reference: ReferenceFlags,
    #[command(flatten)]
    power: PowerFlags,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    design: DesignFlags,
    #[command(flatten)]
    platform: PlatformFlags,
    /// The link from the FPGA's memory to the host, in 10^9 bytes a second
    #[arg(long, value_name = "GBPS", default_value_t = BenchRequest::default().link_gbps, value_parser = real_in(GBPS_RANGE), help_heading = "Platform")]
    link_gbps: f64,
    /// Model every row, even above size 3
    #[arg(long, help_heading = "Platform")]
    all_rows: bool,
}

/// The design's model is `None`, as it is in a request.
fn backend_or_model() -> impl TypedValueParser<Value = Option<BackendKind>> {
    let model = PossibleValue::new("sim").aliases(["simulator", "simulate"]).help("The FPGA design's model");
    PossibleValuesParser::new([model].into_iter().chain(on_this_machine()))
        .map(|name| BackendKind::from_str(&name, true).ok())
}

#[derive(Clone, Copy)]
struct Sweep {
    first: u32,
    step: u32,
    last: u32,
}

impl Sweep {
    fn parse(text: &str) -> std::result::Result<Self, String> {
        match text
            .split(':')
            .map(whole_in(1..=Job::MAX_SIDE))
            .collect::<std::result::Result<Vec<_>, _>>()
            .as_deref()
        {
            Ok(&[first, step, last]) if first <= last => Ok(Self { first, step, last }),
            _ => Err(format!(
                "expected FIRST:STEP:LAST, such as 32:32:4096, each from 1 to {} and FIRST at most LAST",
                Job::MAX_SIDE
            )),
        }
    }

    fn sides(self) -> impl Iterator<Item = u32> {
        (self.first..=self.last).step_by(self.step as usize)
    }
}

impl BenchFlags {
    pub fn run(&self, console: &Console) -> Result<Answer> {
        require!(!(self.csv && console.json), "--csv and --json can't be given together");
        let request = BenchRequest {
            scene: self.scene()?,
            sweep: self.sweep.into_iter().flat_map(Sweep::sides).collect(),
            passes: self.passes,
            backend: self.backend,
            options: self.options.settings(),
            verify: self.verify,
            reference: self.reference.reference,
            design: self.design.settings(),
            platform: self.platform.settings()?,
            link_gbps: self.link_gbps,
            all_rows: self.all_rows,
            power: self.power.power,
            power_command: self.power.power_command.clone(),
        };
        // A sweep's lines are printed as they come, for as long as they are read.
        let is_read = |points: &[_]| Ok(console.json || print(&text::sweep_line(points, self.csv))?);
        let result = request.run_while(&|event| console.show(event), is_read)?;
        let text = result.times.as_ref().map(|times| self.text(times, &result.device, console.quiet));
        let answer = Answer::new(text.unwrap_or_default(), &result).failing(result.failure);
        // With no wrong pixel, it is the meter that failed.
        let answer = Answer { is_incomplete: result.mismatches.unwrap_or(0) == 0, ..answer };
        // As in Altis, --quiet leaves the results.
        if console.quiet && !console.json {
            print(&answer.text)?;
        }
        Ok(answer)
    }

    /// The scene, with what Altis's own flags say of it.
    fn scene(&self) -> Result<SceneBuilder> {
        let flags = &self.scene;
        let [side, iterations] =
            [self.image_size, self.iterations].map(|value| value.filter(|&value| value > 0));
        let rivals = [
            ("--size", "--preset", self.size.is_some() && flags.preset.is_some()),
            ("--imageSize", "--resolution", side.is_some() && flags.resolution.is_some()),
            ("--iterations", "--max-iter", iterations.is_some() && flags.max_iter.is_some()),
            ("--sweep", "--imageSize", self.sweep.is_some() && side.is_some()),
        ];
        for (one, other, are_both_given) in rivals {
            require!(!are_both_given, "{one} and {other} set the same thing; give one of them");
        }
        let flags = SceneFlags {
            preset: self.size.map(|size| ALTIS_SIZES[size as usize - 1].0).or(flags.preset),
            max_iter: iterations.map(OrAuto::One).or(flags.max_iter),
            resolution: side.map(|side| (side, side)).or(flags.resolution),
            ..flags.clone()
        };
        flags.builder()
    }

    fn text(&self, times: &BenchTimes, device: &str, is_quiet: bool) -> String {
        let about = [("Scene", times.scene.to_string()), ("Device", device.into())];
        let (remarks, table) = (facts(&text::remarks(times)), text::table(times));
        match (self.csv, is_quiet) {
            (true, _) => text::csv(times),
            (false, true) => format!("{remarks}{table}"),
            (false, false) => format!("{}{remarks}\n{table}", facts(&about)),
        }
    }
}
