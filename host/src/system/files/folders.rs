//! Folders that are created for output, and removed again if nothing is written to them.

use std::fs;
use std::path::{Path, PathBuf};

use super::follow_links;
use crate::{Error, Result};

/// When this is dropped, those that are empty are removed.
#[derive(Default)]
pub(crate) struct NewFolders(Vec<PathBuf>);

impl NewFolders {
    /// Makes whatever is missing of a folder and those above it.
    pub fn make(&mut self, folder: &Path) -> Result<()> {
        let place = follow_links(folder);
        if place.as_os_str().is_empty() || place.is_dir() {
            return Ok(());
        }
        self.make(place.parent().unwrap_or(Path::new("")))?;
        fs::create_dir_all(&place).map_err(|cause| Error::file("make the folder", folder, cause))?;
        self.0.push(place);
        Ok(())
    }

    /// Leaves them, even if they are empty.
    pub fn keep(mut self) {
        self.0.clear();
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        for folder in self.0.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
}
