//! `mandelpipe completions`

use clap::Args;
use clap_complete::Shell;
use serde::Serialize;

use super::console::Answer;

#[derive(Args)]
#[command(
    after_help = "Example:\n  mandelpipe completions bash > ~/.local/share/bash-completion/completions/mandelpipe"
)]
pub(super) struct CompletionsFlags {
    /// The shell [default: the one in $SHELL, or bash]
    #[arg(ignore_case = true)]
    shell: Option<Shell>,
}

#[derive(Serialize)]
struct Completions {
    shell: String,
    script: String,
}

impl CompletionsFlags {
    pub fn run(&self) -> Answer {
        let (shell, mut script) = (self.shell.or_else(Shell::from_env).unwrap_or(Shell::Bash), Vec::new());
        clap_complete::generate(shell, &mut super::invocation::grammar(), "mandelpipe", &mut script);
        let script = String::from_utf8_lossy(&script).into_owned();
        Answer::new(script.clone(), &Completions { shell: shell.to_string(), script })
    }
}
