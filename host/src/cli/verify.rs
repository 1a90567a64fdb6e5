//! `mandelpipe verify`

use std::path::PathBuf;

use clap::Args;

use super::backend::ReferenceFlags;
use super::console::{Answer, Console, facts};
use super::flags::{DesignFlags, LayoutFlags, OutputFlags, PlatformFlags, ReportFlags, SceneFlags};
use super::values::{whole, whole_in};
use crate::command::verify::RANDOM_RANGE;
use crate::command::{Event, VerifyRequest};
use crate::{Result, Simulator};

#[derive(Args)]
#[command(after_help = "Examples:\n  mandelpipe verify --units 2 --unroll 8\n  \
                        mandelpipe verify --rtl build --random 100 --stall-seed 1 --junit results.xml\n  \
                        mandelpipe verify --serial /dev/ttyUSB0 --resolution 640x480 -o board.png")]
pub(super) struct VerifyFlags {
    /// What runs the design [default: verilator, or icarus if only that is installed]
    #[arg(long, ignore_case = true)]
    simulator: Option<Simulator>,
    /// Check the rtl/ that `generate` wrote in this folder, as it is now
    #[arg(long, value_name = "DIR")]
    rtl: Option<PathBuf>,
    /// Stall every AXI channel at random, from this seed
    #[arg(long, value_name = "N", value_parser = whole::<u64>)]
    stall_seed: Option<u64>,
    /// Save the waveforms, as .vcd
    #[arg(long, value_name = "FILE", conflicts_with = "random")]
    vcd: Option<PathBuf>,
    /// Run so many random scenes on one build, 1 to 100000; scene flags that you give stay fixed
    #[arg(long, value_name = "N", value_parser = whole_in(RANDOM_RANGE), conflicts_with = "output")]
    random: Option<u32>,
    /// The seed of the random scenes
    #[arg(long, value_name = "N", default_value_t = VerifyRequest::default().seed, value_parser = whole::<u64>)]
    seed: u64,
    /// Write the results as JUnit XML, for a CI server
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Check the board on this serial port instead of a simulation
    #[arg(long, value_name = "PORT", conflicts_with_all = ["simulator", "stall_seed", "vcd", "base", "stride"])]
    serial: Option<String>,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    design: DesignFlags,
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
    pub fn request(&self, arguments: Vec<String>) -> VerifyRequest {
        VerifyRequest {
            scene: self.scene.builder(),
            design: self.design.settings(),
            platform: self.platform.settings(),
            layout: self.layout.settings(),
            simulator: self.simulator,
            rtl: self.rtl.clone(),
            serial: self.serial.clone(),
            stall_seed: self.stall_seed,
            random: self.random,
            seed: self.seed,
            reference: self.reference.reference,
            output: self.output.settings(),
            vcd: self.vcd.clone(),
            junit: self.junit.clone(),
            report: self.report.report.clone(),
            arguments,
        }
    }

    pub fn run(&self, console: &Console, arguments: Vec<String>) -> Result<Answer> {
        let result = self.request(arguments).run_as_given(&|event| console.show(event))?;
        if self.simulator == Some(Simulator::Builtin) && console.json {
            console.show(Event::Note(&format!("this checked {}", result.checked)));
        }
        Ok(Answer::new(facts(&result.summary), &result).failing(result.failure))
    }
}
