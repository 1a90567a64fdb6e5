//! Running a user's command line for a short answer.

use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, bounded};

use super::group::ChildGroup;

/// The bytes that are kept of each stream.
const KEPT: u64 = 2048;
/// How long to wait for the output to end. A process that has left the group may hold it open for ever.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);

/// What a command line did.
pub(crate) struct ShellReply {
    /// `None` if it was killed for taking too long.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    /// Whether `stdout` was truncated.
    pub is_cut_short: bool,
    /// The start of its standard error.
    pub stderr: String,
}

/// Runs `line` as it was typed, with no input. Whatever it has started ends with it.
pub(crate) fn run(line: &str, timeout: Duration) -> io::Result<ShellReply> {
    let ((stdout, to_stdout), (stderr, to_stderr)) = (io::pipe()?, io::pipe()?);
    let mut command = Command::new("sh");
    command.args(["-c", "--", line]).stdin(Stdio::null()).stdout(to_stdout).stderr(to_stderr);
    let mut group = ChildGroup::start(command)?;
    // Closing stdout ends a command that prints without end. Its stderr is drained instead, so that it can go on.
    let stdout = start_of(stdout, drop)?;
    let stderr = start_of(stderr, |mut rest| _ = io::copy(&mut rest, &mut io::sink()))?;
    let status = group.wait_until(Instant::now() + timeout)?;
    drop(group);
    let deadline = Instant::now() + DRAIN_TIMEOUT;
    let [stdout, stderr] = [stdout, stderr].map(|bytes| bytes.recv_deadline(deadline).unwrap_or_default());
    Ok(ShellReply {
        status,
        is_cut_short: stdout.len() as u64 == KEPT,
        stdout: String::from_utf8_lossy(&stdout).into(),
        stderr: String::from_utf8_lossy(&stderr).into(),
    })
}

/// Reads the start of a stream on a thread of its own, and hands the rest to `finish`.
fn start_of(mut stream: io::PipeReader, finish: fn(io::PipeReader)) -> io::Result<Receiver<Vec<u8>>> {
    let (sender, receiver) = bounded(1);
    std::thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        if stream.by_ref().take(KEPT).read_to_end(&mut bytes).is_ok() && sender.send(bytes).is_ok() {
            finish(stream);
        }
    })?;
    Ok(receiver)
}
