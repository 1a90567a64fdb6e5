//! The command line: flags and settings files in, a request to the library, and text out. Only this
//! module prints.

mod backend;
mod bench;
mod calibrate;
mod completions;
mod console;
mod explore;
mod flags;
mod generate;
mod ignored;
mod invocation;
#[cfg(test)]
mod noise;
mod render;
mod scene;
mod settings;
mod show;
mod simulate;
mod synth;
mod targets;
mod values;
mod verify;
mod view;
mod zoom;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::command::Event;
use crate::setting::as_flags;
use crate::system::cleanup;
use crate::{Error, Result};
use console::{Answer, Console, tell};
use flags::GeneralFlags;
use invocation::Invocation;
use settings::FileEntry;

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
    Simulate(simulate::SimulateFlags),
    /// Write a design's Verilog and the files that go with it
    Generate(generate::GenerateFlags),
    /// Run a design's Verilog, and compare its pixels and cycles with the reference and the model
    Verify(verify::VerifyFlags),
    /// Compute a frame with the reference alone
    Render(render::RenderFlags),
    /// Draw the frames of a zoom into a scene, as a film or as numbered pictures
    Zoom(zoom::ZoomFlags),
    /// Explore the sets in a browser, beside what a design would do on each view
    View(view::ViewFlags),
    /// Put a scene on a board's own screen, through its serial port
    Show(show::ShowFlags),
    /// Measure a design's resources with Yosys, and its clock rate with nextpnr, or read a vendor's build
    Synth(synth::SynthFlags),
    /// Rank the designs that fit a target, for a scene
    Explore(explore::ExploreFlags),
    /// Time repeated runs on any back end, and print Altis's table
    Bench(bench::BenchFlags),
    /// List the parts and boards that --target knows
    Targets(targets::TargetsFlags),
    /// Show how well the resource model fits Yosys, or fit it again
    Calibrate(calibrate::CalibrateFlags),
    /// Print a shell's completion script
    Completions(completions::CompletionsFlags),
}

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    // Without the handler an interrupt still ends the run; it only leaves temporary files.
    let _ = cleanup::on_interrupt();
    let mut settings = Vec::new();
    let result = invocation::parse(&mut settings).and_then(|Invocation { cli, arguments, warnings }| {
        let console = Console::new(cli.general.quiet, cli.general.json, warnings);
        console.flag_warnings.iter().for_each(|warning| console.show(Event::Warning(warning)));
        let answer = run(&cli, &console, arguments)?;
        console.answer(&answer)?;
        match answer.failure {
            Some(failure) if answer.is_incomplete => Err(Error::Environment(failure)),
            failure => Ok(failure),
        }
    });
    let (code, message) = match result {
        Ok(None) => return ExitCode::SUCCESS,
        Ok(Some(failure)) => (1, format!("check failed: {failure}")),
        Err(Error::Input(message)) => {
            (2, format!("error: {message}{}", origins(&message.to_string(), &settings)))
        }
        Err(Error::Environment(message)) => (3, format!("error: {message}")),
    };
    tell(&message);
    ExitCode::from(code)
}

fn run(cli: &Cli, console: &Console, arguments: Vec<String>) -> Result<Answer> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.general.threads.unwrap_or(0) as usize);
    pool.build_global().map_err(|cause| Error::Environment(format!("can't start threads: {cause}")))?;
    match &cli.command {
        Command::Simulate(flags) => flags.run(console, arguments),
        Command::Generate(flags) => flags.run(console),
        Command::Verify(flags) => flags.run(console, arguments),
        Command::Explore(flags) => flags.run(console, arguments),
        Command::Completions(flags) => Ok(flags.run()),
        Command::Render(flags) => flags.run(console),
        Command::Zoom(flags) => flags.run(console),
        Command::View(flags) => flags.run(console),
        Command::Show(flags) => flags.run(console),
        Command::Synth(flags) => flags.run(console),
        Command::Bench(flags) => flags.run(console),
        Command::Targets(flags) => Ok(flags.run()),
        Command::Calibrate(flags) => flags.run(console),
    }
}

/// Says where the flags that a message names were set, if that was in a file.
fn origins(message: &str, settings: &[FileEntry]) -> String {
    let message = as_flags(message);
    let is_named = |setting: &&FileEntry| message.contains(&format!("--{} ", setting.flag));
    settings
        .iter()
        .filter(is_named)
        .map(|setting| format!("\n  {} is set at {}", setting.flag, setting.place))
        .collect()
}
