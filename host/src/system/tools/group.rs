//! A child process, and all that it starts, which must not outlive us.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use crate::system::cleanup::{self, CleanupGuard, CleanupItem};

/// A process group, which is killed when it is dropped, or on an interrupt.
pub(super) struct ChildGroup {
    leader: Child,
    is_detached: bool,
    _guard: CleanupGuard,
}

impl ChildGroup {
    /// Consumes the command, since that holds the write ends of its pipes, which would keep a reader waiting.
    pub fn start(mut command: Command) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let (leader, _guard) =
            cleanup::register(|| command.spawn(), |child| CleanupItem::ProcessGroup(child.id()))?;
        Ok(Self { leader, is_detached: false, _guard })
    }

    /// How the first process ended, if it did so in time.
    pub fn wait_until(&mut self, deadline: Instant) -> io::Result<Option<ExitStatus>> {
        loop {
            match self.leader.try_wait()? {
                None if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(1)),
                status => return Ok(status),
            }
        }
    }

    /// Leaves alone whatever is still running.
    pub fn detach(mut self) {
        self.is_detached = true;
    }
}

impl Drop for ChildGroup {
    fn drop(&mut self) {
        if !self.is_detached {
            cleanup::kill_group(self.leader.id());
            let _ = self.leader.kill().and_then(|()| self.leader.wait());
        }
    }
}
