//! `mandelpipe completions`

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;
use serde_json::json;

use super::console::CommandOutput;

/// It has a positional argument, which no table of settings has.
pub(super) fn subcommand() -> Command {
    let shell = Arg::new("SHELL").value_parser(value_parser!(Shell)).ignore_case(true);
    Command::new("completions")
        .about("Print a shell's completion script")
        .arg(shell.help("The shell [default: the one in $SHELL, or bash]"))
        .after_help(
            "Example:\n  mandelpipe completions bash > ~/.local/share/bash-completion/completions/mandelpipe",
        )
}

pub(super) fn run(matches: &ArgMatches, mut program: Command) -> CommandOutput {
    let shell = matches.get_one("SHELL").copied().or_else(Shell::from_env).unwrap_or(Shell::Bash);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "mandelpipe", &mut script);
    let script = String::from_utf8_lossy(&script).into_owned();
    CommandOutput::new(script.clone(), &json!({ "shell": shell.to_string(), "script": script }))
}
