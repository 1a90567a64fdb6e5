//! Running an outside program so that it can neither hang us nor outlive us.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, bounded};

use crate::system::cleanup::{self, Leftover, Watch};

/// The lines kept to explain a failure.
const TAIL_LINES: usize = 15;

/// How a program ended.
pub(crate) struct Ending {
    /// `None` if it was killed for taking too long.
    pub status: Option<ExitStatus>,
    /// Its lines that speak of an error, or else its last ones.
    pub tail: String,
}

impl Ending {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

pub(super) struct Process {
    child: Child,
    lines: Receiver<String>,
    ended: bool,
    _watch: Watch,
}

impl Process {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let (child, _watch) =
            cleanup::watched(|| command.spawn(), |child| Leftover::ProcessGroup(child.id()))?;
        // The command holds the pipe's writing end, which would keep the reader waiting.
        drop(command);
        let (sender, lines) = bounded(4096);
        let process = Self { child, lines, ended: false, _watch };
        std::thread::Builder::new().spawn(move || {
            let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).trim_end().into()))
        })?;
        Ok(process)
    }

    /// Hands each line of its output to `on_line`, which may put off the `deadline` for its end.
    pub fn finish(
        mut self,
        mut deadline: Instant,
        mut on_line: impl FnMut(&str, &mut Instant),
    ) -> io::Result<Ending> {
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
                Err(RecvTimeoutError::Disconnected) => break self.wait_until(deadline)?,
            }
        };
        self.ended = status.is_some();
        let tail = if errors.is_empty() { last.into() } else { errors };
        Ok(Ending { status, tail: tail.iter().map(|line| format!("\n  {line}")).collect() })
    }

    /// A program can close its output and still not end.
    fn wait_until(&mut self, deadline: Instant) -> io::Result<Option<ExitStatus>> {
        loop {
            match self.child.try_wait()? {
                None if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(1)),
                status => return Ok(status),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.ended {
            cleanup::kill_group(self.child.id());
            let _ = self.child.kill().and_then(|()| self.child.wait());
        }
    }
}
