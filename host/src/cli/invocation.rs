//! Parsing the command line with the settings files that it names.

use std::any::TypeId;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgMatches, CommandFactory, FromArgMatches};

use super::ignored::GivenFlags;
use super::settings::{self, FileEntry};
use super::values::doubt_of_resolution;
use super::{Cli, Command};
use crate::output::command_line::without;
use crate::setup::stored::IMPLIED;
use crate::{Error, Result};

pub(super) fn grammar() -> clap::Command {
    // After a flag that takes no name, "-1" or "-inf" is a value for its parser to explain, not an unknown flag.
    let hyphens = |arg: clap::Arg| {
        let kind = arg.get_value_parser().type_id();
        let is_name =
            kind == TypeId::of::<PathBuf>() || kind == TypeId::of::<String>() || arg.is_positional();
        let takes_values = arg.get_action().takes_values();
        arg.allow_hyphen_values(takes_values && !is_name)
    };
    let mut command = Cli::command().mut_args(hyphens).mut_subcommands(|command| command.mut_args(hyphens));
    command.build();
    command
}

/// The command line, understood.
pub(super) struct Invocation {
    pub cli: Cli,
    /// With a config file's settings in place of its name.
    pub arguments: Vec<String>,
    /// Of flags that have no effect, and of a value that may not have been meant as it was read.
    pub warnings: Vec<String>,
}

/// `used` gets the settings that came from files, so that an error can say where they were set.
pub(super) fn parse(used: &mut Vec<FileEntry>) -> Result<Invocation> {
    let command = grammar();
    let mut args: Vec<OsString> = std::env::args_os().collect();
    // With a file's settings added, the only new fault can be flags that don't go together.
    let matches = |args: &[OsString]| {
        command.clone().try_get_matches_from(args).map_err(|error| {
            let text = error.to_string();
            Error::input(text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default())
        })
    };
    let typed = |matches: &ArgMatches| Cli::from_arg_matches(matches).unwrap_or_else(|error| error.exit());

    let command_line = command.clone().get_matches_from(&args);
    let mut given = command_line.clone();
    if let Some((path, (name, flags))) = typed(&given).general.config.zip(given.subcommand()) {
        used.extend(
            settings::read(&path, &command, name)?.into_iter().filter(|s| settings::applies(s, flags)),
        );
        args.extend(used.iter().flat_map(|setting| setting.args.clone()));
        given = matches(&args)?;
    }
    let words = args.iter().skip(1).map(|word| word.to_string_lossy().into_owned());
    let arguments = without(&words.collect::<Vec<_>>(), &["config"]);

    let resolution = given.subcommand().and_then(|(_, flags)| flags.try_get_raw("resolution").ok()??.next());
    let doubt = resolution.and_then(|text| doubt_of_resolution(text.to_str()?));

    let (mut cli, mut all) = (typed(&given), given.clone());
    match (&mut cli.command, given.subcommand()) {
        (Command::Explore(flags), Some((_, matches))) => flags.take_formats(matches),
        (Command::Verify(flags), Some((_, given))) => {
            let asked = flags.request(Vec::new())?;
            if let Some(path) = asked.design_file()? {
                // The folder's design goes last and wins, and flags that disagree are refused. Its
                // other settings only fill gaps.
                let mut stored = settings::read(&path, &command, "verify")?;
                stored.retain(|setting| {
                    asked.fixed().any(|(fixed, _)| fixed.key() == setting.flag)
                        || settings::applies(setting, given)
                });
                args.extend(IMPLIED.map(|(setting, value)| format!("--{}={value}", setting.key()).into()));
                args.extend(stored.iter().flat_map(|setting| setting.args.clone()));
                used.extend(stored);
                all = matches(&args)?;
                let with_stored = typed(&all);
                if let Command::Verify(stored) = &with_stored.command {
                    asked.require_agreement(&stored.request(Vec::new())?)?;
                }
                cli = with_stored;
            }
        }
        _ => {}
    }
    let ignored = command_line.subcommand().and_then(|(name, typed)| {
        let flags =
            GivenFlags { command: command.find_subcommand(name)?, typed, all: all.subcommand_matches(name)? };
        Some(flags.warnings())
    });
    Ok(Invocation {
        cli,
        arguments,
        warnings: doubt.into_iter().chain(ignored.into_iter().flatten()).collect(),
    })
}
