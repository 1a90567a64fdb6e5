//! Folders for outside tools to work in.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::system::cleanup::{self, CleanupGuard, CleanupItem};
use crate::{Error, Result};

/// A temporary folder, which is removed when it is dropped.
#[derive(Debug)]
pub(crate) struct Scratch {
    folder: TempDir,
    _guard: CleanupGuard,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        const PREFIX: &str = "mandelpipe-";
        let parent = std::env::temp_dir();
        // Verilator's makefiles refuse a folder with a space in its path, once links are followed.
        let has_space =
            parent.canonicalize().is_ok_and(|real| real.to_string_lossy().contains(char::is_whitespace));
        if cfg!(unix) && (has_space || parent.as_os_str().is_empty()) {
            return Self::within(Path::new("/tmp"), PREFIX);
        }
        Self::within(&parent, PREFIX).map_err(|error| {
            Error::Environment(format!("{error}; set TMPDIR to a folder that you can write in"))
        })
    }

    /// A hidden folder that a cluster's nodes can share, since each has its own temporary folder.
    pub fn in_current_folder() -> Result<Self> {
        Self::within(Path::new("."), ".mandelpipe-")
    }

    fn within(parent: &Path, prefix: &str) -> Result<Self> {
        let make = || tempfile::Builder::new().prefix(prefix).tempdir_in(parent);
        let made = cleanup::register(make, |folder| CleanupItem::Path(folder.path().into()));
        let (folder, _guard) = made.map_err(|cause| Error::file("make a folder in", parent, cause))?;
        Ok(Self { folder, _guard })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Reads a file that a tool has written.
    pub fn read(&self, name: &str) -> Result<String> {
        let path = self.path().join(name);
        fs::read_to_string(&path).map_err(|cause| Error::file("read", &path, cause))
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        let path = self.path().join(name);
        let written =
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, contents));
        written.map_err(|cause| Error::file("write", &path, cause))
    }
}
