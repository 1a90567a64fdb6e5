//! The files that we read and write.

mod draft;
mod folders;
mod scratch;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

pub(crate) use draft::{Draft, publish};
pub(crate) use folders::NewFolders;
pub(crate) use scratch::Scratch;
use sha2::{Digest, Sha256};

use crate::error::require;
use crate::{Error, Result};

/// Reads a settings file, in UTF-8 or, as some Windows tools save it, UTF-16.
pub(crate) fn read_settings(path: &Path) -> Result<String> {
    const LARGEST: usize = 1_000_000;
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LARGEST as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|cause| Error::file("read", path, cause))?;
    require!(bytes.len() <= LARGEST, "{}: a settings file may be 1 MB at most", path.display());
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
    require!(!is_garbled, "{}: this is not UTF-8 text; save it as UTF-8", path.display());
    Ok(text.into())
}

/// Where a path's links lead, whether or not there is anything there yet.
fn followed(path: &Path) -> PathBuf {
    // A loop of links is left for the system to refuse.
    const MOST_LINKS: usize = 64;
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link.components().as_path()).ok()?));
    std::iter::successors(Some(path.into()), next).take(MOST_LINKS).last().unwrap_or_default()
}

/// Text with the line ends that we write. Git on Windows checks a folder out with CRLF.
pub(crate) fn with_lf(text: &[u8]) -> String {
    String::from_utf8_lossy(text).replace("\r\n", "\n")
}

pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}
