//! The command line: flags and settings files in, a request to the library, and text out. Only this
//! module prints.

mod bench;
mod calibrate;
mod command;
mod completions;
mod console;
mod explore;
mod generate;
mod grammar;
mod render;
mod shares;
mod show;
mod simulate;
mod sweep;
mod synth;
mod targets;
mod verify;
mod view;
mod zoom;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgMatches, value_parser};

use crate::command::VerifyRequest;
use crate::command::unused::GivenSettings;
use crate::schema::parse::ambiguous_resolution_warning;
use crate::schema::syntax::{flag, whole_in};
use crate::schema::{Settings, Spec, Values, field, settings};
use crate::setting::{ENTRY, JSON, LOCATION, MEMORY, PALETTE, QUIET, RESOLUTION, RTL, THREADS};
use crate::system::cleanup;
use crate::{Error, Result};
use command::Command;
use console::{Console, print_stderr};

const CONFIG: &str = "config";

settings! {
    /// What every command takes.
    struct GeneralSettings {
        /// Threads that compute, 1 to 1024. Default: one per core.
        #[setting(field(THREADS, whole_in("N", 1..=1024)))]
        threads: Option<u32>,
        /// Print only warnings and errors.
        #[setting(field(QUIET, flag()).short('q'))]
        quiet: bool,
        /// Print the result as one JSON object.
        #[setting(field(JSON, flag()))]
        json: bool,
    }
    under "General"
}

fn commands() -> [Command; 13] {
    [
        simulate::command(),
        generate::command(),
        verify::command(),
        render::command(),
        zoom::command(),
        view::command(),
        show::command(),
        synth::command(),
        explore::command(),
        sweep::command(),
        bench::command(),
        targets::command(),
        calibrate::command(),
    ]
}

fn program(commands: &[Command]) -> clap::Command {
    let subcommand = |Command { name, about, examples, specs, .. }: &Command| {
        clap::Command::new(name).about(about).after_help(examples).args(specs.iter().map(grammar::arg))
    };
    let config = Arg::new(CONFIG).long(CONFIG).value_name("FILE").value_parser(value_parser!(PathBuf));
    let config = config.help("Read flags from a TOML file, with their names as keys; flags given here win");
    let general = GeneralSettings::table().specs();
    let general = [config.help_heading("General")].into_iter().chain(general.iter().map(grammar::arg));
    clap::Command::new("mandelpipe")
        .about("Generates, simulates and verifies FPGA accelerators for Mandelbrot and Julia sets")
        .after_help("Exit status: 0 done, 1 a check failed, 2 bad input, 3 a tool or a file failed.")
        .version(env!("CARGO_PKG_VERSION"))
        .args(general.map(|arg| arg.global(true)))
        .subcommands(commands.iter().map(subcommand))
        .subcommand(completions::subcommand())
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args_override_self(true)
        .max_term_width(110)
}

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    // Without the handler an interrupt still ends the run; it only leaves temporary files.
    let _ = cleanup::on_interrupt();
    let (commands, mut given) = (commands(), Values::default());
    let (code, message) = match run(&commands, &program(&commands).get_matches(), &mut given) {
        Ok(None) => return ExitCode::SUCCESS,
        Ok(Some(failure)) => (1, format!("check failed: {failure}")),
        Err(error @ Error::Input(_)) => (2, format!("error: {error}{}", origins(&error.to_string(), &given))),
        Err(error) => (3, format!("error: {error}")),
    };
    print_stderr(&message);
    ExitCode::from(code)
}

/// Gives what a failed check has to say. `given` gets every setting, so that an error can say which file set one.
fn run(commands: &[Command], matches: &ArgMatches, given: &mut Values) -> Result<Option<String>> {
    let (name, matches) = matches.subcommand().expect("a command is required");
    let command = commands.iter().find(|command| command.name == name);
    let mut specs = command.map_or(Vec::new(), |command| command.specs.clone());
    specs.extend(GeneralSettings::table().specs());
    let typed = grammar::typed(matches, &specs);
    let values = match matches.get_one::<PathBuf>(CONFIG) {
        Some(file) => {
            let others: Vec<Spec> = commands.iter().flat_map(|command| command.specs.clone()).collect();
            Values::read(file, &specs, &others)?.not_overridden_by(&typed, &specs).overlaid(typed.clone())
        }
        None => typed.clone(),
    };
    *given = values.clone();
    if values.has(RTL) {
        // The files that these name are left for the command to read, since a pipe can be read only once.
        let request =
            VerifyRequest::from_values(&values.clone().without(&[MEMORY, LOCATION, ENTRY, PALETTE]))?;
        *given = values.clone().overlaid(request.stored_values()?);
    }
    let ambiguity =
        values.texts(RESOLUTION).last().and_then(|text| ambiguous_resolution_warning(text.to_str()?));
    let unused = GivenSettings { command: name, specs: &specs, typed: &typed, all: given }.warnings();

    let GeneralSettings { threads, quiet, json } = GeneralSettings::from_values(&values)?;
    let console = Console::new(quiet, json, ambiguity.into_iter().chain(unused).collect());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0) as usize);
    pool.build_global().map_err(|cause| Error::Environment(format!("can't start threads: {cause}")))?;
    let output = match command {
        Some(command) => (command.run)(&values, &console)?,
        None => completions::run(matches, program(commands)),
    };
    console.print_output(&output)?;
    match output.failure {
        Some(failure) if output.is_incomplete => Err(Error::Environment(failure)),
        failure => Ok(failure),
    }
}

/// Says where the settings that a message names were set, if that was in a file.
fn origins(message: &str, given: &Values) -> String {
    let mut named: Vec<_> = given.iter().map(|(setting, _)| setting).collect();
    named.dedup();
    named.retain(|setting| message.contains(&setting.to_string()));
    let origin =
        |setting: crate::Setting| Some(format!("\n  {} is set at {}", setting.key(), given.origin(setting)?));
    named.into_iter().filter_map(origin).collect()
}
