//! Settings files: `--config` and `design.toml`. Their keys become flags, so that both go through
//! the same parsers.

use std::ffi::OsString;
use std::path::Path;

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use mandelpipe_constraints::text::{hidden_cause, unknown_key};

use crate::error::require;
use crate::setting::POWER_COMMAND;
use crate::system::files::{Assignment, Given};
use crate::{Error, Result};

/// Flags that set the same thing in different ways: one on the command line hides them all.
const RIVALS: [(&str, &str); 16] = [
    ("memory", "memory_gbps"),
    ("memory_gbps", "memory"),
    ("video_rows", "video"),
    ("video_rows", "target"),
    ("tiling", "target"),
    ("dies", "target"),
    ("view", "center"),
    ("view", "span"),
    ("center", "view"),
    ("span", "view"),
    ("flip", "view"),
    ("view", "location"),
    ("center", "location"),
    ("span", "location"),
    ("flip", "location"),
    ("entry", "location"),
];

/// One key of a file, as flags.
pub(super) struct FileEntry {
    pub flag: String,
    pub args: Vec<OsString>,
    /// The ids of the flags that hide it when they are on the command line, its own among them.
    hidden_by: Vec<String>,
    /// The file and line.
    pub place: String,
}

/// The settings in a file that the subcommand `name` takes. Those of other commands are checked
/// and passed over, so that one file can serve them all.
pub(super) fn read(path: &Path, cli: &Command, name: &str) -> Result<Vec<FileEntry>> {
    let mut commands: Vec<_> = cli.get_subcommands().collect();
    commands.sort_by_key(|command| command.get_name() != name);
    let (mut settings, mut seen) = (Vec::new(), Vec::new());
    for assignment in Assignment::read_all(path)? {
        let (command, arg) = lookup(&commands, &assignment)?;
        let flag = arg.get_long().unwrap_or_default().to_string();
        require!(!seen.contains(&flag), "{}: {} is set twice", assignment.place, assignment.key);
        seen.push(flag.clone());
        // Settings files get passed around, and using one must not run its author's code.
        if flag == POWER_COMMAND.key() {
            return Err(assignment
                .refused("this runs a program, so a config file can't set it; give it on the command line"));
        }
        let args = arguments(arg, &assignment)?;
        if let Err(error) = command.clone().no_binary_name(true).try_get_matches_from(&args) {
            return Err(assignment.refused(&expectation(arg, &error)));
        }
        if command.get_name() == name {
            settings.push(FileEntry { flag, args, hidden_by: rivals(command, arg), place: assignment.place });
        }
    }
    Ok(settings)
}

/// Whether the command line leaves this setting to the file.
pub(super) fn applies(setting: &FileEntry, given: &ArgMatches) -> bool {
    !setting.hidden_by.iter().any(|id| given.value_source(id) == Some(ValueSource::CommandLine))
}

/// The flag itself, those that set the same thing, and those that it can't be used with.
fn rivals(command: &Command, arg: &Arg) -> Vec<String> {
    let refuses = |one: &Arg, other: &Arg| command.get_arg_conflicts_with(one).contains(&other);
    let is_rival = |other: &&Arg| {
        let pair = (arg.get_id().as_str(), other.get_id().as_str());
        pair.0 == pair.1 || RIVALS.contains(&pair) || refuses(arg, other) || refuses(other, arg)
    };
    command.get_arguments().filter(is_rival).map(|rival| rival.get_id().to_string()).collect()
}

fn lookup<'c>(commands: &[&'c Command], assignment: &Assignment) -> Result<(&'c Command, &'c Arg)> {
    let Assignment { key, place, .. } = assignment;
    let name = if key == "o" { "output".into() } else { assignment.plain_key() };
    let flags = commands.iter().flat_map(|&command| command.get_arguments().map(move |arg| (command, arg)));
    let flags: Vec<_> =
        flags.filter(|(_, arg)| !["config", "help"].contains(&arg.get_id().as_str())).collect();
    let names = |arg: &'c Arg| arg.get_long().into_iter().chain(arg.get_all_aliases().unwrap_or_default());
    flags
        .iter()
        .copied()
        .find(|(_, arg)| names(arg).any(|known| known.eq_ignore_ascii_case(&name)))
        .ok_or_else(|| {
            let known = flags.iter().filter_map(|(_, arg)| arg.get_long());
            Error::input(format!("{place}: {}", unknown_key(key, known)))
        })
}

/// The flags that an assignment stands for.
fn arguments(arg: &Arg, assignment: &Assignment) -> Result<Vec<OsString>> {
    let flag = arg.get_long().unwrap_or_default();
    let values = match (arg.get_action(), &assignment.value) {
        (ArgAction::SetTrue, Given::Switch(is_on)) => {
            return Ok(is_on.then(|| format!("--{flag}").into()).into_iter().collect());
        }
        (ArgAction::SetTrue, _) => return Err(assignment.refused("expected true or false, without quotes")),
        (_, Given::Switch(is_on)) => vec![is_on.to_string()],
        (ArgAction::Append, Given::List(items)) => items.clone(),
        (_, Given::List(items)) => {
            vec![items.join(if ["resolution", "video"].contains(&flag) { "x" } else { "," })]
        }
        (_, Given::One(name)) if ["target", "memory", "location", "palette"].contains(&flag) => {
            vec![assignment.beside(name)]
        }
        (_, Given::One(value)) => vec![value.clone()],
    };
    // "C:\new\table.png" is sound TOML, with a line break and a tab in it.
    let cause = hidden_cause(&assignment.written);
    if !cause.is_empty() && values.iter().any(|value| value.contains(char::is_control)) {
        return Err(assignment.refused(&format!("this holds a control character{cause}")));
    }
    Ok(values.iter().map(|value| format!("--{flag}={value}").into()).collect())
}

/// What clap would have taken instead.
fn expectation(arg: &Arg, error: &clap::Error) -> String {
    let choices: Vec<_> =
        arg.get_possible_values().iter().map(|value| value.get_name().to_string()).collect();
    match std::error::Error::source(error) {
        Some(cause) => cause.to_string(),
        None if !choices.is_empty() => format!("expected one of: {}", choices.join(", ")),
        None => error.kind().to_string(),
    }
}
