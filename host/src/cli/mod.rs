//! The command line. Only this module prints.

mod backend;
mod bench;
mod calibrate;
mod completions;
mod console;
mod estimate;
mod explore;
mod flags;
mod generate;
mod invocation;
#[cfg(test)]
mod noise;
mod part;
mod render;
mod settings;
mod setup;
mod simulate;
mod synth;
mod targets;
mod values;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::output::picture::PictureFile;
use crate::system::files::{Draft, publish};
use crate::{Error, Frame, Result, Scene, system::cleanup};
use console::{Answer, Console, tell};
use flags::GeneralFlags;
use invocation::Invocation;
use settings::Setting;

/// Generates, simulates and verifies FPGA accelerators for Mandelbrot and Julia sets.
#[derive(Parser)]
#[command(name = "mandelpipe", version, args_override_self = true, max_term_width = 110)]
#[command(after_help = "Exit status: 0 done, 1 a check failed, 2 bad input, 3 a tool or a file failed.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    general: GeneralFlags,
}

#[derive(Subcommand)]
enum Command {
    /// Run a design's model, check every pixel, and report cycles and stalls
    Simulate(simulate::Flags),
    /// Write a design's Verilog and the files that go with it
    Generate(generate::Flags),
    /// Run a design's Verilog, and compare its pixels and cycles with the reference and the model
    Verify(verify::Flags),
    /// Compute a frame with the reference alone
    Render(render::Flags),
    /// Measure a design's resources with Yosys, and its clock rate with nextpnr
    Synth(synth::Flags),
    /// Rank the designs that fit a target, for a scene
    Explore(explore::Flags),
    /// Time repeated runs on any back end, and print Altis's table
    Bench(bench::Flags),
    /// List the parts and boards that --target knows
    Targets(targets::Flags),
    /// Show how well the resource model fits Yosys, or fit it again
    Calibrate(calibrate::Flags),
    /// Print a shell's completion script
    Completions(completions::Flags),
}

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    // Without the handler an interrupt still ends the run; it only leaves temporary files.
    let _ = cleanup::on_interrupt();
    let mut settings = Vec::new();
    let result = invocation::parse(&mut settings).and_then(|(cli, invocation, doubt)| {
        let console = Console { quiet: cli.general.quiet, json: cli.general.json };
        console.warn(doubt.as_deref());
        let answer = run(&cli, console, &invocation)?;
        console.answer(&answer)?;
        Ok(answer.failure)
    });
    let (code, message) = match result {
        Ok(None) => return ExitCode::SUCCESS,
        Ok(Some(failure)) => (1, format!("check failed: {failure}")),
        Err(Error::Input(message)) => (2, format!("error: {message}{}", origins(&message, &settings))),
        Err(Error::Environment(message)) => (3, format!("error: {message}")),
    };
    tell(&message);
    ExitCode::from(code)
}

fn run(cli: &Cli, console: Console, invocation: &Invocation) -> Result<Answer> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.general.threads.unwrap_or(0) as usize);
    pool.build_global().map_err(|cause| Error::Environment(format!("can't start threads: {cause}")))?;
    match &cli.command {
        Command::Simulate(flags) => flags.run(console, invocation),
        Command::Generate(flags) => flags.run(console),
        Command::Verify(flags) => flags.run(console, invocation),
        Command::Explore(flags) => flags.run(console, invocation),
        Command::Completions(flags) => Ok(flags.run()),
        Command::Render(flags) => flags.run(console),
        Command::Synth(flags) => flags.run(console),
        Command::Bench(flags) => flags.run(console),
        Command::Targets(flags) => Ok(flags.run()),
        Command::Calibrate(flags) => flags.run(console),
    }
}

/// Says where the flags that a message names were set, if that was in a file.
fn origins(message: &str, settings: &[Setting]) -> String {
    let is_named = |setting: &&Setting| message.contains(&format!("--{} ", setting.flag));
    settings
        .iter()
        .filter(is_named)
        .map(|setting| format!("\n  {} is set at {}", setting.flag, setting.place))
        .collect()
}

/// Writes the frame to every output, or to none.
fn save(outputs: Vec<PictureFile>, scene: &Scene, frame: &Frame, console: Console) -> Result<()> {
    let write = |_: crate::Progress| {
        outputs.into_iter().map(|output| output.write(scene, frame)).collect::<Result<Vec<Draft>>>()
    };
    publish(console.timed("saving", 0, write)?.0)
}
