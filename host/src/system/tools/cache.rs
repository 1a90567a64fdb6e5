//! What Verilator has built, kept by the digest of what went into it, the waveforms of the last failures, and the
//! journals of unfinished sweeps.
//!
//! An entry is one file, moved into place whole, so runs that share the cache need no lock.

use std::env::var_os;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::system::files::{AtomicFile, sha256};
use crate::{Error, Result};

/// Beyond this many entries, the least recently used go.
const ENTRIES: usize = 200;
const PREFIX: &str = "verilated-";
const WAVEFORMS: usize = 10;
const WAVEFORM_PREFIX: &str = "failure-";
const JOURNALS: usize = 20;
const JOURNAL_PREFIX: &str = "sweep-";
pub(crate) const JOURNAL_ENDING: &str = "journal";

fn folder() -> Option<PathBuf> {
    let variable = |name| var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let shared = || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    variable("MANDELPIPE_CACHE").or_else(|| Some(shared()?.join("mandelpipe")))
}

/// Copies an entry to `place`. Returns false if there is none, or if it is damaged.
pub(crate) fn fetch(key: &str, place: &Path) -> bool {
    let copied = || {
        let entry = folder()?.join(format!("{PREFIX}{key}"));
        let bytes = fs::read(&entry).ok()?;
        let (digest, program) = bytes.split_at_checked(64)?;
        (sha256(program).as_bytes() == digest).then_some(())?;
        let _ = File::open(&entry).and_then(|file| file.set_modified(SystemTime::now()));
        fs::write(place, program).ok()?;
        #[cfg(unix)]
        fs::set_permissions(place, std::os::unix::fs::PermissionsExt::from_mode(0o700)).ok()?;
        Some(())
    };
    copied().is_some()
}

/// Stores a program, prefixed with its digest so that a damaged entry is noticed.
pub(crate) fn store(key: &str, program: &Path) -> Result<()> {
    let Some(folder) = folder() else {
        return Ok(());
    };
    fs::create_dir_all(&folder).map_err(|cause| Error::file("make", &folder, cause))?;
    let output = AtomicFile::new(&folder.join(format!("{PREFIX}{key}")))?.written(|out| {
        let program = fs::read(program)?;
        out.write_all(sha256(&program).as_bytes())?;
        out.write_all(&program)
    })?;
    output.commit()?;
    trim(&folder, PREFIX, ENTRIES);
    Ok(())
}

/// Where to write the waveform of the failure that this text describes.
pub(crate) fn place_for_waveform(failure: &str) -> Result<PathBuf> {
    let folder = made_folder()?;
    trim(&folder, WAVEFORM_PREFIX, WAVEFORMS - 1);
    Ok(folder.join(format!("{WAVEFORM_PREFIX}{}.vcd", &sha256(failure)[..12])))
}

/// Makes the folder for the journals of the sweep with this digest, unless it is there already.
pub(crate) fn folder_for_journals(digest: &str) -> Result<PathBuf> {
    let folder = made_folder()?;
    let journals = folder.join(format!("{JOURNAL_PREFIX}{digest}"));
    if !journals.exists() {
        trim(&folder, JOURNAL_PREFIX, JOURNALS - 1);
    }
    fs::create_dir_all(&journals).map_err(|cause| Error::file("make", &journals, cause))?;
    Ok(journals)
}

/// Removes a sweep's journals, and their folder unless it holds anything else.
pub(crate) fn remove_journals(folder: &Path) -> std::io::Result<()> {
    journals_in(folder).try_for_each(fs::remove_file)?;
    fs::remove_dir(folder)
}

pub(crate) fn journals_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == JOURNAL_ENDING))
}

fn made_folder() -> Result<PathBuf> {
    let folder =
        folder().ok_or_else(|| Error::Environment("there is no home folder; set MANDELPIPE_CACHE".into()))?;
    fs::create_dir_all(&folder).map_err(|cause| Error::file("make", &folder, cause))?;
    Ok(folder)
}

/// Removes the entries with this prefix, except for the `kept` newest.
fn trim(folder: &Path, prefix: &str, kept: usize) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let ours = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    let mut by_age: Vec<_> =
        ours.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))).collect();
    by_age.sort();
    for (_, old) in by_age.iter().rev().skip(kept) {
        // Another run may have removed it first.
        let _ = if prefix == JOURNAL_PREFIX { remove_journals(old) } else { fs::remove_file(old) };
    }
}
