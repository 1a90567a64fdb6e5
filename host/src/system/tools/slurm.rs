//! A job array on a Slurm cluster.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use super::{InstalledTool, SBATCH, SCANCEL, SQUEUE};
use crate::system::cleanup::{self, CleanupGuard, CleanupItem};
use crate::{Error, Result};

/// Slurm's commands try for about a minute to reach their controller.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(120);
/// A controller that doesn't answer for this long is given up on.
const MAX_OUTAGE: Duration = Duration::from_secs(600);

/// A submitted job array. It is cancelled if it is dropped, or the process is interrupted, before it has ended.
pub(crate) struct Submission {
    pub id: String,
    squeue: InstalledTool,
    answered_at: Instant,
    /// `None` once the array has ended.
    guard: Option<CleanupGuard>,
}

/// Slurm's three commands, which are looked for before any work is done.
pub(crate) struct Slurm([InstalledTool; 3]);

impl Slurm {
    pub fn find() -> Result<Self> {
        // TMPDIR may name a folder that only the compute nodes have.
        let here = Path::new(".");
        Ok(Self([SBATCH.find_in(here)?, SQUEUE.find_in(here)?, SCANCEL.find_in(here)?]))
    }

    pub fn warning(&self) -> Option<&str> {
        self.0.iter().find_map(|tool| tool.warning.as_deref())
    }

    /// Submits a script for tasks 1 to `count`, which start in the current folder.
    pub fn submit(self, script: &Path, count: u32, options: &[String]) -> Result<Submission> {
        let [sbatch, squeue, _] = self.0;
        let mut args = vec!["--parsable".into(), format!("--array=1-{count}")];
        args.extend(options.iter().cloned().chain([script.to_string_lossy().into()]));
        // An interrupt waits for the answer, since only that tells what to cancel.
        let submit = || {
            let answer = std::process::Command::new(sbatch.name).args(&args).output();
            let answer = answer.map_err(|cause| Error::file("run", sbatch.name.as_ref(), cause))?;
            let printed = String::from_utf8_lossy(&answer.stdout);
            let id = printed
                .lines()
                .filter_map(|line| line.split(';').next())
                .find(|id| id.parse::<u64>().is_ok());
            let refusal = || {
                Error::Environment(format!(
                    "sbatch failed ({})\n  {}",
                    answer.status,
                    String::from_utf8_lossy(&answer.stderr).trim()
                ))
            };
            id.map(String::from).ok_or_else(refusal)
        };
        let (id, guard) = cleanup::register(submit, |id| CleanupItem::SlurmJob(id.clone()))?;
        Ok(Submission { id, squeue, answered_at: Instant::now(), guard: Some(guard) })
    }
}

impl Submission {
    /// The tasks that are waiting or running. `None` if the controller didn't answer this time.
    pub fn unfinished(&mut self) -> Result<Option<BTreeSet<u32>>> {
        let (args, mut tasks) =
            (["--noheader", "--array", "--all", "--format=%K", "--jobs", &self.id], BTreeSet::new());
        let exit = self.squeue.run_with_timeout(Path::new("."), &args, COMMAND_TIMEOUT, |line| {
            tasks.extend(line.trim().parse::<u32>())
        })?;
        // Slurm soon forgets a job that has ended.
        if !exit.succeeded() && !exit.tail.contains("Invalid job id") {
            return if self.answered_at.elapsed() < MAX_OUTAGE {
                Ok(None)
            } else {
                Err(self.squeue.failure(&exit))
            };
        }
        self.answered_at = Instant::now();
        self.guard.take_if(|_| tasks.is_empty());
        Ok(Some(tasks))
    }
}

impl Drop for Submission {
    fn drop(&mut self) {
        if self.guard.is_some() {
            cleanup::cancel_job(&self.id);
        }
    }
}
