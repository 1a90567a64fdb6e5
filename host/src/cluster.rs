//! Sharing a list of work among processes, and running those as a Slurm job array.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::require;
use crate::events::Reporter;
use crate::schema::{Field, Syntax, Values, field, parse};
use crate::setting::{JOBS, SHARD, SHARD_RESULTS, SLURM};
use crate::system::files::{AtomicFile, Scratch};
use crate::system::tools::slurm::{Slurm, Submission};
use crate::text::shell_word;
use crate::{Progress, Result};

pub(crate) const MOST_SHARDS: u32 = 10_000;
const SCRIPT: &str = "shard.sh";
/// The interval at which Slurm's controller is polled grows to this.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// A file that a node has written may take this long to appear on a shared file system.
const FILE_DELAY: Duration = Duration::from_secs(5);
/// The lines of a dead shard's output that are shown.
const LAST_LINES: usize = 5;

/// Shards to run on a Slurm cluster, whose nodes must see the current folder.
pub(crate) struct JobArray {
    shards: u32,
    /// The cores for each shard.
    jobs: u32,
    /// The `mandelpipe` program that the nodes run.
    program: PathBuf,
}

/// The settings table's row for a request's `shard`.
pub(crate) fn shard_row() -> Field<Option<(u32, u32)>> {
    let parse = |text: &str| {
        let numbers = parse::list(text, &['/'], parse::whole::<u32>).map(<(u32, u32)>::from);
        numbers.ok_or_else(|| "expected a shard's number and the number of shards, such as 2/4".into())
    };
    field(SHARD, Syntax::new("I/N", parse, |(index, count)| format!("{index}/{count}")))
}

/// One of `count` parts of a list of work, counted from 1.
#[derive(Clone, Copy)]
pub(crate) struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    pub fn new((index, count): (u32, u32)) -> Result<Self> {
        require!(
            count <= MOST_SHARDS && (1..=count).contains(&index),
            SHARD,
            "{index}/{count}: shards are counted from 1, and there may be up to {MOST_SHARDS}"
        );
        Ok(Self { index, count })
    }

    /// Whether the item with this number, counted from 1, is among [`Shard::items`].
    pub fn has(self, number: usize) -> bool {
        (number - 1) % self.count as usize + 1 == self.index as usize
    }

    /// The numbers of this shard's items, out of 1 to `all`. Items go to the shards in round-robin order.
    pub fn items(self, all: usize) -> impl Iterator<Item = usize> + use<> {
        (self.index as usize..=all).step_by(self.count as usize)
    }
}

/// The whole list.
impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// Saves a shard's result in the file from which [`JobArray::run`] will read it.
pub(crate) fn save_shard_result(path: &Path, result: &impl Serialize) -> Result<()> {
    AtomicFile::new(path)?.written(|out| Ok(serde_json::to_writer(out, result)?))?.commit()
}

impl JobArray {
    /// By default each shard has one core, and runs the `mandelpipe` on its node's PATH.
    pub(crate) fn new(shards: u32, jobs: Option<u32>, program: Option<PathBuf>) -> Self {
        Self { shards, jobs: jobs.unwrap_or(1), program: program.unwrap_or_else(|| "mandelpipe".into()) }
    }

    /// Runs a command with these settings as shards, and waits for them. Returns each shard's result, or a message if
    /// it died.
    pub(crate) fn run<T: DeserializeOwned>(
        &self,
        command: &str,
        settings: Values,
        is_complete: impl Fn(Shard, &T) -> bool,
        reporter: &Reporter,
    ) -> Result<Vec<(Shard, std::result::Result<T, String>)>> {
        let (slurm, count, jobs) = (Slurm::find()?, self.shards, self.jobs);
        reporter.warn(slurm.warning());
        let shared = Scratch::in_current_folder()?;
        let name = shared.path().file_name().unwrap_or_default().to_string_lossy();
        let program = shell_word(&self.program.to_string_lossy());
        let flags = settings.without(&[SLURM]).with(JOBS, Some(jobs)).flags();
        let [shard, results] = [SHARD, SHARD_RESULTS].map(|setting| setting.flag());
        let own = format!("{shard}=$SLURM_ARRAY_TASK_ID/{count} {results}={name}/$SLURM_ARRAY_TASK_ID.json");
        shared.write(SCRIPT, format!("#!/usr/bin/env bash\nexec {program} {command} {flags} {own}\n"))?;
        let options = [
            "--job-name=mandelpipe".into(),
            format!("--cpus-per-task={jobs}"),
            format!("--output={name}/%a.log"),
        ];
        let mut submission = slurm.submit(&Path::new(&*name).join(SCRIPT), count, &options)?;
        reporter.note(&format!("waiting for Slurm's job {}, an array of {count} shards", submission.id));
        reporter
            .task("waiting for Slurm", count.into(), |progress| wait(&mut submission, count, progress))?;

        let ended = Instant::now();
        let collect = |shard: Shard| {
            let result = read_result(&shared, shard, ended).filter(|result| is_complete(shard, result));
            (shard, result.ok_or_else(|| death_message(&shared, shard)))
        };
        Ok((1..=count).map(|index| collect(Shard { index, count })).collect())
    }
}

fn read_result<T: DeserializeOwned>(shared: &Scratch, shard: Shard, ended: Instant) -> Option<T> {
    let file = format!("{}.json", shard.index);
    while !shared.path().join(&file).exists() && ended.elapsed() < FILE_DELAY {
        // Listing a folder makes NFS look again.
        let _ = fs::read_dir(shared.path());
        thread::sleep(Duration::from_millis(200));
    }
    serde_json::from_str(&shared.read(&file).ok()?).ok()
}

fn death_message(shared: &Scratch, shard: Shard) -> String {
    let log = shared.read(&format!("{}.log", shard.index)).unwrap_or_default();
    let last = log.lines().skip(log.lines().count().saturating_sub(LAST_LINES));
    format!(
        "shard {shard} died without a result{}",
        last.map(|line| format!("\n  {line}")).collect::<String>()
    )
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
