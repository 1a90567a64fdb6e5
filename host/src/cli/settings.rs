//! Settings files: `--config` and `design.toml`. Their keys become flags, so that both go through
//! the same parsers.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use mandelpipe_constraints::text::{line_at, one_line, unknown_key};
use toml::{Spanned, Value};

use crate::error::require;
use crate::files::read_settings;
use crate::generate::SETTINGS_VERSION;
use crate::{Error, Result};

/// Flags that set the same thing in different ways: one on the command line hides them all.
const RIVALS: [(&str, &str); 5] =
    [("tiling", "target"), ("view", "center"), ("view", "span"), ("center", "view"), ("span", "view")];

/// One key of a file, as flags.
pub(super) struct Setting {
    pub flag: String,
    pub args: Vec<OsString>,
    /// The ids of the flags that hide it when they are on the command line, its own among them.
    hidden_by: Vec<String>,
    /// The file and line.
    pub place: String,
}

/// The settings in a file that the subcommand `name` takes. Those of other commands are checked
/// and passed over, so that one file can serve them all.
pub(super) fn read(path: &Path, cli: &Command, name: &str) -> Result<Vec<Setting>> {
    let text = read_settings(path)?;
    let place = |offset: usize| format!("{}:{}", path.display(), line_at(&text, offset));
    let table: BTreeMap<Spanned<String>, Value> = toml::from_str(&text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        let line = text.lines().nth(line_at(&text, at) - 1).unwrap_or_default();
        let line: String = one_line(line.trim()).chars().take(80).collect();
        Error::Input(format!("{}: {}: {line}{}", place(at), error.message(), hidden_cause(&line)))
    })?;
    let mut entries: Vec<_> = table.into_iter().collect();
    entries.sort_by_key(|(key, _)| (key.get_ref() != "version", key.span().start));

    let mut commands: Vec<_> = cli.get_subcommands().collect();
    commands.sort_by_key(|command| command.get_name() != name);
    let (mut settings, mut seen) = (Vec::new(), Vec::new());
    for (key, value) in entries {
        let (place, key) = (place(key.span().start), key.into_inner());
        let located = |message: String| Error::Input(format!("{place}: {message}"));
        if key == "version" {
            require!(
                value.is_integer(),
                "{place}: version = {value}: expected a whole number, without quotes"
            );
            require!(
                value == Value::Integer(SETTINGS_VERSION),
                "{place}: version = {value}: this mandelpipe reads version {SETTINGS_VERSION}"
            );
            continue;
        }
        require!(
            !value.is_table(),
            "{place}: [{key}]: there are no sections; put every key at the top of the file"
        );
        let (command, arg) = lookup(&commands, &key).map_err(located)?;
        let flag = arg.get_long().unwrap_or_default().to_string();
        require!(!seen.contains(&flag), "{place}: {key} is set twice");
        seen.push(flag.clone());
        let value = if flag == "target" { beside(path, value) } else { value };
        let args = arguments(arg, &flag, &value)
            .map_err(|expected| located(format!("{key} = {value}: {expected}")))?;
        if let Err(error) = command.clone().no_binary_name(true).try_get_matches_from(&args) {
            return Err(located(format!("{key} = {value}: {}", expectation(arg, &error))));
        }
        if command.get_name() == name {
            settings.push(Setting { flag, args, hidden_by: rivals(command, arg), place });
        }
    }
    Ok(settings)
}

/// A hint at what makes TOML that looks right wrong.
pub(super) fn hidden_cause(text: &str) -> &'static str {
    if text.contains('\u{a0}') {
        "\n  there is a no-break space, as text from a web page can have"
    } else {
        ""
    }
}

/// A target file that a settings file names is looked for beside it first.
fn beside(settings: &Path, value: Value) -> Value {
    let path = value.as_str().map(|name| settings.with_file_name(name));
    path.filter(|path| path.is_file()).and_then(|path| Some(path.to_str()?.into())).unwrap_or(value)
}

/// Whether the command line leaves this setting to the file.
pub(super) fn applies(setting: &Setting, given: &ArgMatches) -> bool {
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
    let name = if key == "o" { "output".into() } else { key.replace('_', "-").to_lowercase() };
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

fn arguments(arg: &Arg, flag: &str, value: &Value) -> std::result::Result<Vec<OsString>, &'static str> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let values = match (arg.get_action(), value) {
        (ArgAction::SetTrue, Value::Boolean(on)) => {
            return Ok(on.then(|| format!("--{flag}").into()).into_iter().collect());
        }
        (ArgAction::SetTrue, _) => return Err("expected true or false, without quotes"),
        (ArgAction::Append, Value::Array(items)) => items.iter().map(text).collect(),
        (_, Value::Array(items)) => vec![items.iter().map(text).collect::<Vec<_>>().join(",")],
        _ => vec![text(value)],
    };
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
