//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{follow_links, sha256};
use crate::error::require;
use crate::system::cleanup::{self, CleanupGuard, CleanupItem};
use crate::{Error, Result, Setting};

const PREFIX: &str = ".mandelpipe-";
/// The characters that follow the prefix in a temporary file's name.
const NAME_LENGTH: usize = 6;

/// A temporary file that [`commit`] renames into place. If it is dropped instead, it is removed. If the process is
/// killed, the next write to the same path removes it.
pub(crate) struct AtomicFile {
    file: NamedTempFile,
    /// The path as the user gave it.
    name: PathBuf,
    /// That path with its symbolic links followed.
    target: PathBuf,
    _guard: CleanupGuard,
}

impl AtomicFile {
    /// Fails at once if `path` could not be written later.
    pub fn new(path: &Path) -> Result<Self> {
        let failed = |cause: &dyn std::fmt::Display| Error::file("write", path, cause);
        let target = follow_links(path);
        let existing = match fs::metadata(&target) {
            Ok(existing) if !existing.is_file() => return Err(failed(&"it is not a regular file")),
            Ok(existing) if existing.permissions().readonly() => return Err(failed(&"it is read-only")),
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(failed(&cause)),
            existing => existing.ok(),
        };
        let folder = target.parent().filter(|p| !p.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Made like any new file, with the user's umask; tempfile's own default is private. The lock shows that it
        // is in use, on the file systems that have locks.
        let create = |path: &Path| File::create_new(path).inspect(|file| _ = file.try_lock());
        let digest = sha256(target.file_name().unwrap_or_default().as_encoded_bytes());
        let usual = format!("{PREFIX}{}", &digest[..NAME_LENGTH]);
        remove_if_abandoned(&folder.join(&usual));
        let make = || {
            let named = tempfile::Builder::new().prefix(&usual).rand_bytes(0).make_in(folder, create);
            named.or_else(|_| {
                tempfile::Builder::new().prefix(PREFIX).rand_bytes(NAME_LENGTH).make_in(folder, create)
            })
        };
        let (file, _guard) =
            cleanup::register(make, |file| CleanupItem::Path(file.path().into())).map_err(|e| failed(&e))?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions()).map_err(|e| failed(&e))?;
        }
        Ok(Self { file, name: path.into(), target, _guard })
    }

    /// Opens the file that a setting names. Its extension must be among `endings`, so that a slip can't replace a
    /// source file.
    pub fn for_setting(setting: Setting, path: &Path, endings: &[&str]) -> Result<Self> {
        let ending = path.extension().unwrap_or_default();
        require!(
            endings.iter().any(|known| ending.eq_ignore_ascii_case(known)),
            setting,
            "{}: the name must end in .{}",
            path.display(),
            endings[0]
        );
        Self::new(path)
    }

    /// The temporary file's path, for a tool that writes it.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn filled(self, contents: impl AsRef<[u8]>) -> Result<Self> {
        self.written(|out| out.write_all(contents.as_ref()))
    }

    pub fn written(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Self> {
        let mut out = BufWriter::with_capacity(1 << 18, self.file.as_file());
        let result = write(&mut out).and_then(|()| out.flush());
        drop(out);
        result.map_err(|cause| Error::file("write", &self.name, cause))?;
        Ok(self)
    }

    /// Fills the file with the contents of another.
    pub fn copied(self, source: &Path) -> Result<Self> {
        self.written(|out| io::copy(&mut File::open(source)?, out).map(drop))
    }

    /// Fills this one file and moves it into place.
    pub fn save(self, contents: impl AsRef<[u8]>) -> Result<()> {
        self.filled(contents)?.commit()
    }

    /// Moves this one file into place.
    pub fn commit(self) -> Result<()> {
        commit(vec![self])
    }
}

/// Removes a file if it is one of our temporary files, and no run is writing it.
pub(super) fn remove_if_abandoned(path: &Path) {
    let rest = path.file_name().and_then(|name| name.to_str()?.strip_prefix(PREFIX));
    let is_ours =
        rest.is_some_and(|rest| rest.len() == NAME_LENGTH && rest.chars().all(char::is_alphanumeric));
    if is_ours && path.is_file() && File::open(path).is_ok_and(|file| file.try_lock().is_ok()) {
        let _ = fs::remove_file(path);
    }
}

/// Renames the files into place. An interrupt takes effect before all of them or after all of them.
pub(crate) fn commit(files: Vec<AtomicFile>) -> Result<()> {
    let (files, _guards): (Vec<_>, Vec<_>) =
        files.into_iter().map(|it| ((it.file, it.name, it.target), it._guard)).unzip();
    cleanup::uninterrupted(|| {
        files.into_iter().try_for_each(|(file, name, target)| {
            file.persist(target).map(drop).map_err(|failure| Error::file("write", &name, failure.error))
        })
    })
}
