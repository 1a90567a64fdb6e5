//! Settings files: `--config` and `design.toml`. Their keys become flags, so that both go through
//! the same parsers.

use std::ffi::OsString;
use std::path::Path;

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use mandelpipe_constraints::text::{hidden_cause, line_at, line_of, one_line, unknown_key};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::build::generate::SETTINGS_VERSION;
use crate::error::require;
use crate::system::files::{beside, plain_key, read_settings, typed};
use crate::{Error, Result};

/// Flags that set the same thing in different ways: one on the command line hides them all.
const RIVALS: [(&str, &str); 5] =
    [("tiling", "target"), ("view", "center"), ("view", "span"), ("center", "view"), ("span", "view")];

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
    let text = read_settings(path)?;
    let place = |offset: usize| format!("{}:{}", path.display(), line_at(&text, offset));
    // This parser keeps a number's digits, so `10.000` gets the same reading as on the command line.
    let table = DeTable::parse(&text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        let line = line_of(&text, at);
        let shown: String = one_line(line.trim()).chars().take(80).collect();
        Error::Input(format!("{}: {}: {shown}{}", place(at), error.message(), hidden_cause(line)))
    })?;
    let mut entries: Vec<_> = table.into_inner().into_iter().collect();
    entries.sort_by_key(|(key, _)| (key.get_ref() != "version", key.span().start));

    let mut commands: Vec<_> = cli.get_subcommands().collect();
    commands.sort_by_key(|command| command.get_name() != name);
    let (mut settings, mut seen) = (Vec::new(), Vec::new());
    for (key, value) in entries {
        let (place, key) = (place(key.span().start), key.into_inner());
        let written = one_line(&text[value.span()]);
        let refused = |why: &str| Error::Input(format!("{place}: {key} = {written}: {why}"));
        if key == "version" {
            if !value.get_ref().is_integer() {
                return Err(refused("expected a whole number, without quotes"));
            }
            if typed(&value, &text) != SETTINGS_VERSION.to_string() {
                return Err(refused(&format!("this mandelpipe reads version {SETTINGS_VERSION}")));
            }
            continue;
        }
        require!(
            !value.get_ref().is_table(),
            "{place}: [{key}]: there are no sections; put every key at the top of the file"
        );
        let (command, arg) =
            lookup(&commands, &key).map_err(|why| Error::Input(format!("{place}: {why}")))?;
        let flag = arg.get_long().unwrap_or_default().to_string();
        require!(!seen.contains(&flag), "{place}: {key} is set twice");
        seen.push(flag.clone());
        let args = arguments(arg, &value, &text, path).map_err(|why| refused(&why))?;
        if let Err(error) = command.clone().no_binary_name(true).try_get_matches_from(&args) {
            return Err(refused(&expectation(arg, &error)));
        }
        if command.get_name() == name {
            settings.push(FileEntry { flag, args, hidden_by: rivals(command, arg), place });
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

fn lookup<'c>(commands: &[&'c Command], key: &str) -> std::result::Result<(&'c Command, &'c Arg), String> {
    let name = if key == "o" { "output".into() } else { plain_key(key) };
    let flags = commands.iter().flat_map(|&command| command.get_arguments().map(move |arg| (command, arg)));
    let flags: Vec<_> =
        flags.filter(|(_, arg)| !["config", "help"].contains(&arg.get_id().as_str())).collect();
    let names = |arg: &'c Arg| arg.get_long().into_iter().chain(arg.get_all_aliases().unwrap_or_default());
    flags
        .iter()
        .copied()
        .find(|(_, arg)| names(arg).any(|known| known.eq_ignore_ascii_case(&name)))
        .ok_or_else(|| unknown_key(key, flags.iter().filter_map(|(_, arg)| arg.get_long())))
}

/// The flags that a value stands for. It is from the file at `path`, whose contents are `text`.
fn arguments(
    arg: &Arg,
    value: &Spanned<DeValue>,
    text: &str,
    path: &Path,
) -> std::result::Result<Vec<OsString>, String> {
    let flag = arg.get_long().unwrap_or_default();
    let each = |items: &[Spanned<DeValue>]| items.iter().map(|item| typed(item, text)).collect::<Vec<_>>();
    let values = match (arg.get_action(), value.get_ref()) {
        (ArgAction::SetTrue, DeValue::Boolean(on)) => {
            return Ok(on.then(|| format!("--{flag}").into()).into_iter().collect());
        }
        (ArgAction::SetTrue, _) => return Err("expected true or false, without quotes".into()),
        (ArgAction::Append, DeValue::Array(items)) => each(items),
        (_, DeValue::Array(items)) => vec![each(items).join(if flag == "resolution" { "x" } else { "," })],
        _ if flag == "target" => vec![beside(path, typed(value, text))],
        _ => vec![typed(value, text)],
    };
    // "C:\new\table.png" is sound TOML, with a line break and a tab in it.
    let cause = hidden_cause(&text[value.span()]);
    if !cause.is_empty() && values.iter().any(|value| value.contains(char::is_control)) {
        return Err(format!("this holds a control character{cause}"));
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
