//! A folder that only one run at a time may write.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::NewFolders;
use super::atomic::remove_if_abandoned;
use crate::{Error, Result, Setting};

/// If the folder had to be made and is still empty when this is dropped, it is removed.
pub(crate) struct LockedFolder {
    path: PathBuf,
    made: NewFolders,
    /// The system releases the lock when the process ends, however that happens.
    lock: Option<File>,
}

impl LockedFolder {
    /// Creates the folder if it is missing, locks it, and removes the temporary files that killed runs left in it.
    pub fn take(setting: Setting, path: &Path) -> Result<Self> {
        let mut made = NewFolders::default();
        made.make(path)?;
        let lock =
            File::open(path).map_err(TryLockError::Error).and_then(|file| file.try_lock().map(|()| file));
        if let Err(TryLockError::WouldBlock) = lock {
            made.keep();
            let remedy = "wait for it to end, or take another folder";
            return Err(Error::about(
                setting,
                format!("{}: another mandelpipe is writing there; {remedy}", path.display()),
            ));
        }
        // Some file systems can't lock a folder, and must still be usable.
        let folder = Self { path: path.into(), made, lock: lock.ok() };
        folder.names()?.iter().for_each(|name| remove_if_abandoned(&path.join(name)));
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The names of all that it holds.
    pub fn names(&self) -> Result<Vec<String>> {
        let names = fs::read_dir(&self.path).and_then(|entries| {
            entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
        });
        names.map_err(|cause| Error::file("read", &self.path, cause))
    }
}

impl Drop for LockedFolder {
    fn drop(&mut self) {
        drop(std::mem::take(&mut self.made));
        // Closing is not enough while a tool that another thread is starting has a copy of the descriptor.
        let _ = self.lock.as_ref().map(File::unlock);
    }
}
