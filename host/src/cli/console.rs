//! Everything that is printed: results on standard output, and the rest on standard error.

use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};
use serde::Serialize;

use crate::events::{Event, Reporter};
use crate::setting::as_flags;
use crate::text::SummaryLine;
use crate::{Error, Result};

/// What a command found.
pub(super) struct CommandOutput {
    pub text: String,
    pub json: String,
    /// What a failed check has to say.
    pub failure: Option<String>,
    /// It is that checks were left undone, and not that any failed.
    pub is_incomplete: bool,
}

impl CommandOutput {
    pub fn new(text: String, result: &impl Serialize) -> Self {
        Self {
            text,
            json: serde_json::to_string(result).expect("every key is text"),
            failure: None,
            is_incomplete: false,
        }
    }

    pub fn failing(self, failure: Option<String>) -> Self {
        Self { failure, ..self }
    }
}

pub(super) struct Console {
    pub quiet: bool,
    pub json: bool,
    /// The warnings about the command line itself, which a report shows too.
    flag_warnings: Vec<String>,
    /// The running task's bar. Bars are shown only on a terminal.
    bar: Option<RwLock<ProgressBar>>,
}

/// A message on standard error, with its settings spelt as flags. If that is closed there is nobody
/// left to tell.
pub(super) fn print_stderr(line: &str) {
    let _ = writeln!(io::stderr(), "{}", as_flags(line));
}

/// Text on standard output. Says whether it is still read: a reader that has seen enough, as `head`
/// does, is no error.
pub(super) fn print(text: &str) -> Result<bool> {
    let mut out = io::stdout();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Ok(()) => Ok(true),
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(cause) => Err(Error::Environment(format!("can't write to standard output: {cause}"))),
    }
}

impl Console {
    /// Shows the warnings at once.
    pub fn new(quiet: bool, json: bool, flag_warnings: Vec<String>) -> Self {
        let shows_bars = !quiet && !ProgressDrawTarget::stderr().is_hidden();
        let console =
            Self { quiet, json, flag_warnings, bar: shows_bars.then(|| ProgressBar::hidden().into()) };
        console.flag_warnings.iter().for_each(|warning| console.show(Event::Warning(warning)));
        console
    }

    /// Runs a command that may write a report.
    pub fn reporting<T>(&self, run: impl FnOnce(&Reporter) -> T) -> T {
        run(&Reporter::after(&|event| self.show(event), self.flag_warnings.clone()))
    }

    pub fn print_output(&self, output: &CommandOutput) -> Result<()> {
        match (self.json, self.quiet) {
            (true, _) => print(&format!("{}\n", output.json)).map(drop),
            (false, false) => print(&output.text).map(drop),
            (false, true) => Ok(()),
        }
    }

    /// Shows what a command has to tell while it runs.
    pub fn show(&self, event: Event<'_>) {
        match (event, &self.bar) {
            (Event::Warning(warning), _) => print_stderr(&format!("warning: {warning}")),
            (Event::Note(_), _) if self.quiet => {}
            (Event::Note(note), _) => print_stderr(&format!("note: {note}")),
            (_, None) => {}
            (Event::Started { task, total }, Some(bar)) => {
                *bar.write().unwrap_or_else(PoisonError::into_inner) = started_bar(task, total);
            }
            (Event::Advanced(done), Some(bar)) => {
                bar.read().unwrap_or_else(PoisonError::into_inner).inc(done)
            }
            (Event::Finished, Some(bar)) => {
                bar.read().unwrap_or_else(PoisonError::into_inner).finish_and_clear()
            }
        }
    }
}

/// A bar that fills at `total`, or a spinner if that is 0.
fn started_bar(task: &str, total: u64) -> ProgressBar {
    let look = match total {
        0 => "{spinner} {msg} {elapsed}",
        _ => "{msg} {wide_bar} {percent}% in {elapsed}{left}",
    };
    let bar = ProgressBar::new(total);
    bar.set_style(
        ProgressStyle::with_template(look).expect("the template is sound").with_key("left", time_left),
    );
    bar.set_message(task.to_string());
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}

/// An estimate from the pace so far, once there has been any.
fn time_left(state: &ProgressState, out: &mut dyn fmt::Write) {
    let (done, all) = (state.pos(), state.len().unwrap_or(0));
    let seconds = state.elapsed().as_secs_f64() * all.saturating_sub(done) as f64 / done as f64;
    if let Ok(left) = Duration::try_from_secs_f64(seconds.ceil().max(1.0))
        && done > 0
    {
        let _ = write!(out, ", about {:#} left", HumanDuration(left));
    }
}

/// Lines of a label and a text, with the texts in one column.
pub(super) fn format_summary(lines: &[SummaryLine]) -> String {
    lines.iter().map(|(label, text)| format!("{label:<9} {}\n", text.replace('\n', "\n          "))).collect()
}
