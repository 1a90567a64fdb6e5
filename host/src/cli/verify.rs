//! `mandelpipe verify`

use std::path::PathBuf;

use clap::{ArgAction, Args};

use super::backend::ReferenceFlags;
use super::console::{Answer, Console, facts};
use super::flags::{DesignFlags, LayoutFlags, OutputFlags, PlatformFlags, ReportFlags, VideoFlags};
use super::scene::SceneFlags;
use super::values::{shard, whole, whole_in};
use crate::command::verify::{JOBS_RANGE, JOURNAL_FLAG, RANDOM_RANGE, SHARDS_RANGE};
use crate::command::{Event, JobArray, VerifyRequest};
use crate::{Move, Result, Simulator};

#[derive(Args)]
#[command(after_help = "Examples:\n  mandelpipe verify --units 2 --unroll 8\n  \
                        mandelpipe verify --rtl build --report verify.html\n  \
                        mandelpipe verify --rtl build --suite --random 1000 --shard 2/4 --junit results.xml\n  \
                        mandelpipe verify --target basys3 --video 640x480 --format q4.14 --press zoom-in -o screen.png\n  \
                        mandelpipe verify --serial /dev/ttyUSB0 --resolution 640x480 -o board.png")]
pub(super) struct VerifyFlags {
    /// What runs the design [default: verilator, or icarus if only that is installed]
    #[arg(long, ignore_case = true)]
    simulator: Option<Simulator>,
    /// Check the rtl/ that `generate` wrote in this folder, as it is now
    #[arg(long, value_name = "DIR")]
    rtl: Option<PathBuf>,
    /// Run the suite after the scenes [default: unless scene flags or --random say what to draw]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    suite: Option<bool>,
    /// Run only this case of the suite, or these steps of it; may be repeated
    #[arg(long, value_name = "NAME[:STEPS]", conflicts_with_all = ["suite", "random", "output"])]
    case: Vec<String>,
    /// Count lines and toggles in Verilator, for the suite and random scenes [default: true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    coverage: Option<bool>,
    /// Stop at the first failure, without making it small
    #[arg(long)]
    fail_fast: bool,
    /// Simulations that run at once, 1 to 1024 [default: --threads, or 1 in each of Slurm's shards]
    #[arg(short, long, value_name = "N", value_parser = whole_in(JOBS_RANGE))]
    jobs: Option<u32>,
    /// Run only part I, from 1, of N
    #[arg(long, value_name = "I/N", value_parser = shard, conflicts_with_all = ["output", "vcd"])]
    shard: Option<(u32, u32)>,
    /// Run N shards as a Slurm job array, wait for them, and merge their results
    #[arg(long, value_name = "N", value_parser = whole_in(SHARDS_RANGE), conflicts_with_all = ["output", "vcd"])]
    slurm: Option<u32>,
    #[arg(long = JOURNAL_FLAG, hide = true)]
    journal: Option<PathBuf>,
    /// Stall every AXI channel at random, from this seed
    #[arg(long, value_name = "N", value_parser = whole::<u64>)]
    stall_seed: Option<u64>,
    /// Save the waveforms, as .vcd
    #[arg(long, value_name = "FILE", conflicts_with = "random")]
    vcd: Option<PathBuf>,
    /// Run so many random scenes on one build, 1 to 100000; what other flags set stays fixed
    #[arg(long, value_name = "N", value_parser = whole_in(RANDOM_RANGE), conflicts_with = "output")]
    random: Option<u32>,
    /// The seed of the random scenes
    #[arg(long, value_name = "N", default_value_t = VerifyRequest::default().seed, value_parser = whole::<u64>)]
    seed: u64,
    /// Write the results as JUnit XML, for a CI server
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Check the board on this serial port instead of a simulation
    #[arg(long, value_name = "PORT", conflicts_with_all = ["simulator", "stall_seed", "vcd", "base", "stride", "case", "slurm"])]
    serial: Option<String>,
    /// With --video: press these first, with bouncing buttons: up, down, left, right, zoom-in, zoom-out or home
    #[arg(long, value_name = "MOVE,…", value_delimiter = ',', action = ArgAction::Append)]
    press: Vec<Move>,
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
    #[command(flatten)]
    reference: ReferenceFlags,
}

impl VerifyFlags {
    /// All but the platform, whose file is read only once the command runs.
    pub fn request(&self, arguments: Vec<String>) -> Result<VerifyRequest> {
        Ok(VerifyRequest {
            scene: self.scene.builder()?,
            design: self.design.settings(),
            video: self.video.settings(),
            platform: Default::default(),
            layout: self.layout.settings(),
            simulator: self.simulator,
            rtl: self.rtl.clone(),
            serial: self.serial.clone(),
            presses: self.press.clone(),
            stall_seed: self.stall_seed,
            random: self.random,
            seed: self.seed,
            suite: self.suite,
            cases: self.case.clone(),
            coverage: self.coverage.unwrap_or(true),
            fail_fast: self.fail_fast,
            jobs: self.jobs,
            shard: self.shard,
            slurm: self.slurm.map(|shards| JobArray::new(shards, [&[program()], &arguments[..]].concat())),
            reference: self.reference.reference,
            output: self.output.settings(),
            vcd: self.vcd.clone(),
            junit: self.junit.clone(),
            report: self.report.report.clone(),
            journal: self.journal.clone(),
            arguments,
            flag_warnings: Vec::new(),
        })
    }

    pub fn run(&self, console: &Console, arguments: Vec<String>) -> Result<Answer> {
        let (platform, flag_warnings) = (self.platform.settings()?, console.flag_warnings.clone());
        let request = VerifyRequest { platform, flag_warnings, ..self.request(arguments)? };
        let result = request.run_as_given(&|event| console.show(event))?;
        let rests_on_a_model = result.design.primitive_model().is_some();
        if (self.simulator == Some(Simulator::Builtin) || rests_on_a_model) && console.json {
            console.show(Event::Note(&format!("this checked {}", result.checked)));
        }
        let answer = Answer {
            is_incomplete: !result.has_failed_check(),
            ..Answer::new(facts(&result.summary), &result)
        };
        Ok(answer.failing(result.failure))
    }
}

/// This very program, which need not be on a node's PATH.
fn program() -> String {
    std::env::current_exe().map_or("mandelpipe".into(), |path| path.to_string_lossy().into())
}
