//! The files that we read and write.

mod atomic;
mod config;
mod folders;
mod lock;
mod npy;
mod scratch;
mod settings;

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use atomic::{AtomicFile, commit};
pub(crate) use config::{AssignedValue, Assignment, SETTINGS_VERSION};
pub(crate) use folders::NewFolders;
pub(crate) use lock::LockedFolder;
pub(crate) use npy::DwellArray;
pub(crate) use scratch::Scratch;
pub(crate) use settings::{read_foreign, read_settings};
use sha2::{Digest, Sha256};

/// Where a path's links lead, whether or not there is anything there yet.
fn follow_links(path: &Path) -> PathBuf {
    // A loop of links is left for the system to refuse.
    const MAX_LINKS: usize = 64;
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link.components().as_path()).ok()?));
    std::iter::successors(Some(path.into()), next).take(MAX_LINKS).last().unwrap_or_default()
}

/// A name for a copy of a user's Verilog file, which every tool accepts and which is not `taken`. A header is only ever
/// included, by its own name.
pub(crate) fn plain_name(name: &str, taken: &[String]) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_.".contains(c) || name.ends_with(".vh");
    let mut name = name.replace(|c| !is_plain(c), "_");
    while taken.contains(&name) {
        name.insert(0, '_');
    }
    name
}

/// Text with the line ends that we write. Git on Windows checks a folder out with CRLF.
pub(crate) fn with_lf(text: &[u8]) -> String {
    String::from_utf8_lossy(text).replace("\r\n", "\n")
}

pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}
