//! The timings that a sweep has finished, kept in the cache until it ends so that it can be resumed.
//!
//! Each shard appends lines of JSON to a file of its own, and reads every shard's. A line that was cut short doesn't
//! parse, so its design is timed again.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use super::row::FrameTiming;
use crate::cluster::Shard;
use crate::events::Reporter;
use crate::system::tools::cache::{self, JOURNAL_ENDING};
use crate::{Error, Result};

pub(crate) struct Journal {
    /// This shard's file and its path, unless the cache can't be written.
    file: Option<(File, PathBuf)>,
    /// What earlier runs finished.
    pub earlier: Vec<(usize, FrameTiming)>,
}

impl Journal {
    /// Opens a shard's journal of the sweep with this digest. A sweep can do without one, so a failure is only a warning.
    pub fn open(digest: &str, shard: Shard, reporter: &Reporter) -> Self {
        Self::try_open(digest, shard).unwrap_or_else(|error| {
            reporter.warn(Some(format!("{error}; if this sweep is stopped, it can't be resumed")));
            Self { file: None, earlier: Vec::new() }
        })
    }

    fn try_open(digest: &str, Shard { index, count }: Shard) -> Result<Self> {
        let folder = cache::folder_for_journals(digest)?;
        let mut earlier = Vec::new();
        for text in cache::journals_in(&folder).filter_map(|path| fs::read_to_string(path).ok()) {
            earlier.extend(
                text.lines().filter_map(|line| serde_json::from_str::<(usize, FrameTiming)>(line).ok()),
            );
        }
        let path = folder.join(format!("{index}-of-{count}.{JOURNAL_ENDING}"));
        let file = File::options().append(true).create(true).open(&path);
        Ok(Self { file: Some((file.map_err(|cause| Error::file("write", &path, cause))?, path)), earlier })
    }

    pub fn add(&self, number: usize, timing: &FrameTiming) {
        let line = format!("\n{}", serde_json::to_string(&(number, timing)).expect("every key is text"));
        // A line that can't be written costs only its time, and only if the sweep is resumed.
        self.file.iter().for_each(|(file, _)| _ = (&*file).write_all(line.as_bytes()));
    }

    /// Removes this shard's journal, or every shard's. The folder goes with the last of them.
    pub fn remove(self, is_whole_sweep: bool) {
        let Some((_, path)) = self.file else { return };
        let folder = path.parent().expect("it is in the cache");
        let _ = match is_whole_sweep {
            true => cache::remove_journals(folder),
            false => fs::remove_file(&path).and_then(|()| fs::remove_dir(folder)),
        };
    }
}
