//! Running an outside program so that it can neither hang us nor outlive us.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

use crossbeam_channel::{Receiver, RecvTimeoutError, bounded};

use super::group::ChildGroup;

/// The lines kept to explain a failure.
const TAIL_LINES: usize = 15;

/// How a program ended.
pub(crate) struct ProcessExit {
    /// `None` if it was killed for taking too long.
    pub status: Option<ExitStatus>,
    /// Its lines that speak of an error, or else its last ones.
    pub tail: String,
}

impl ProcessExit {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

pub(super) struct Process {
    group: ChildGroup,
    lines: Receiver<String>,
}

impl Process {
    pub fn start(mut command: Command, input: Stdio) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        command.stdin(input).stdout(writer.try_clone()?).stderr(writer);
        let group = ChildGroup::start(command)?;
        let (sender, lines) = bounded(4096);
        std::thread::Builder::new().spawn(move || {
            let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).trim_end().into()))
        })?;
        Ok(Self { group, lines })
    }

    /// Waits for the program to end. Each line of its output goes to `on_line`, which may extend the `deadline`.
    pub fn finish(
        mut self,
        mut deadline: Instant,
        mut on_line: impl FnMut(&str, &mut Instant),
    ) -> io::Result<ProcessExit> {
        let (mut last, mut errors) = (VecDeque::new(), Vec::new());
        let status = loop {
            match self.lines.recv_deadline(deadline) {
                Ok(line) => {
                    on_line(&line, &mut deadline);
                    if Instant::now() > deadline {
                        break None;
                    }
                    if errors.len() < TAIL_LINES && ["rror", "ERROR"].iter().any(|word| line.contains(word)) {
                        errors.push(line.clone());
                    }
                    if last.len() == TAIL_LINES {
                        last.pop_front();
                    }
                    last.push_back(line);
                }
                Err(RecvTimeoutError::Timeout) => break None,
                // A program can close its output and still not end.
                Err(RecvTimeoutError::Disconnected) => break self.group.wait_until(deadline)?,
            }
        };
        if status.is_some() {
            self.group.detach();
        }
        let tail = if errors.is_empty() { last.into() } else { errors };
        Ok(ProcessExit { status, tail: tail.iter().map(|line| format!("\n  {line}")).collect() })
    }
}
