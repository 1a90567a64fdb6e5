//! Everything that is printed: results on standard output, and the rest on standard error.

use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressState, ProgressStyle};
use serde_json::Value;

use crate::{Error, Progress, Result};

/// What a command found.
pub(super) struct Answer {
    pub text: String,
    pub json: Value,
    /// What a failed check has to say.
    pub failure: Option<String>,
}

impl Answer {
    pub fn new(text: String, json: Value) -> Self {
        Self { text, json, failure: None }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Console {
    pub quiet: bool,
    pub json: bool,
}

/// A line on standard error. If that is closed there is nobody left to tell.
pub(super) fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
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
    pub fn answer(self, answer: &Answer) -> Result<()> {
        match (self.json, self.quiet) {
            (true, _) => print(&format!("{}\n", answer.json)).map(drop),
            (false, false) => print(&answer.text).map(drop),
            (false, true) => Ok(()),
        }
    }

    pub fn warn(self, warning: Option<&str>) {
        warning.into_iter().for_each(|warning| tell(&format!("warning: {warning}")));
    }

    pub fn note(self, note: &str) {
        if !self.quiet {
            tell(note);
        }
    }

    /// Does `work` under a bar that fills at `total`, shown only on a terminal. Gives the seconds too.
    pub fn timed<T>(
        self,
        what: &str,
        total: u64,
        work: impl FnOnce(Progress) -> Result<T>,
    ) -> Result<(T, f64)> {
        let look = match total {
            0 => "{spinner} {msg} {elapsed}",
            _ => "{msg} {wide_bar} {percent}% in {elapsed}{left}",
        };
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::new(total) };
        bar.set_style(
            ProgressStyle::with_template(look).expect("the template is sound").with_key("left", time_left),
        );
        bar.set_message(what.to_string());
        let shown = !bar.is_hidden();
        if shown {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        let start = Instant::now();
        let result = work(&|done| {
            if shown {
                bar.inc(done);
            }
        });
        let seconds = start.elapsed().as_secs_f64();
        bar.finish_and_clear();
        Ok((result?, seconds))
    }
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
pub(super) fn facts(lines: &[(&str, String)]) -> String {
    lines.iter().map(|(label, text)| format!("{label:<9} {}\n", text.replace('\n', "\n          "))).collect()
}
