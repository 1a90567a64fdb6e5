//! Running `verify`'s shards as a Slurm job array, and adding up what they found.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::journal::{Checked, Journal, Standing};
use super::plan::Plan;
use super::{JOURNAL_FLAG, VerifyRequest};
use crate::events::Reporter;
use crate::setting::{JOBS, SHARD};
use crate::system::files::Scratch;
use crate::system::tools::slurm::{Slurm, Submission};
use crate::text::shell_word;
use crate::{Progress, Result};

const SCRIPT: &str = "shard.sh";
/// The time between two questions to the controller grows to this.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// A file that a node has written may take so long to show on a shared file system.
const FILE_DELAY: Duration = Duration::from_secs(5);
/// The lines of a dead shard's output that are shown.
const LAST_LINES: usize = 5;

/// Shards to run on a Slurm cluster, whose nodes must see the current folder.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JobArray {
    /// How many: 1 to 10,000.
    pub shards: u32,
    /// The `mandelpipe` program and the arguments that make this same request. Each shard adds its own.
    pub command: Vec<String>,
}

impl JobArray {
    /// So many shards of this command.
    pub fn new(shards: u32, command: Vec<String>) -> Self {
        Self { shards, command }
    }
}

impl VerifyRequest {
    pub(super) fn on_cluster(&self, array: &JobArray, plan: &Plan, reporter: &Reporter) -> Result<Journal> {
        let (slurm, jobs) = (Slurm::find()?, self.jobs.unwrap_or(1));
        reporter.warn(slurm.warning());
        let shared = Scratch::in_current_folder()?;
        let name = shared.path().file_name().unwrap_or_default().to_string_lossy();
        let words: Vec<_> = array.command.iter().map(|word| shell_word(word)).collect();
        let own = format!(
            "--{}={jobs} --{}=$SLURM_ARRAY_TASK_ID/{} --{JOURNAL_FLAG}={name}/$SLURM_ARRAY_TASK_ID.json",
            JOBS.key(),
            SHARD.key(),
            array.shards
        );
        shared.write(SCRIPT, format!("#!/usr/bin/env bash\nexec {} {own}\n", words.join(" ")))?;
        let options = [
            "--job-name=mandelpipe".into(),
            format!("--cpus-per-task={jobs}"),
            format!("--output={name}/%a.log"),
        ];
        let mut submission = slurm.submit(&Path::new(&*name).join(SCRIPT), array.shards, &options)?;
        reporter
            .note(&format!("waiting for Slurm's job {}, an array of {} shards", submission.id, array.shards));
        reporter.timed("waiting for Slurm", array.shards.into(), |progress| {
            wait(&mut submission, array.shards, progress)
        })?;

        let (mut whole, ended) = (Journal::default(), Instant::now());
        for index in 1..=array.shards {
            let file = format!("{index}.json");
            while !shared.path().join(&file).exists() && ended.elapsed() < FILE_DELAY {
                // Listing a folder makes NFS look again.
                let _ = fs::read_dir(shared.path());
                thread::sleep(Duration::from_millis(200));
            }
            let numbers: Vec<_> = plan.numbers(Some((index, array.shards))).collect();
            let journal =
                shared.read(&file).ok().and_then(|text| serde_json::from_str::<Journal>(&text).ok());
            let is_whole = |journal: &Journal| {
                journal.entries.iter().map(|entry| entry.number).eq(numbers.iter().copied())
            };
            whole.merge(journal.filter(is_whole).unwrap_or_else(|| {
                let log = shared.read(&format!("{index}.log")).unwrap_or_default();
                let last: String = log
                    .lines()
                    .skip(log.lines().count().saturating_sub(LAST_LINES))
                    .map(|line| format!("\n  {line}"))
                    .collect();
                let standing =
                    Standing::NotRun(format!("shard {index}/{} died without a result{last}", array.shards));
                let lost = |&number: &usize| {
                    Checked::left_out(number, plan.case(number).map(ToString::to_string), standing.clone())
                };
                Journal { entries: numbers.iter().map(lost).collect(), ..Journal::default() }
            }));
        }
        whole.sort();
        Ok(whole)
    }
}

fn wait(submission: &mut Submission, shards: u32, progress: Progress<'_>) -> Result<()> {
    let (mut left, mut pause): (BTreeSet<_>, _) = ((1..=shards).collect(), Duration::from_millis(500));
    loop {
        thread::sleep(pause);
        pause = pause.mul_f64(1.1).min(LONGEST_PAUSE);
        let Some(unfinished) = submission.unfinished()? else {
            continue;
        };
        progress(left.extract_if(.., |task| !unfinished.contains(task)).count() as u64);
        if unfinished.is_empty() {
            return Ok(());
        }
    }
}
