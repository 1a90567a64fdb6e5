//! The files that we read and write.

mod draft;
mod scratch;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub(crate) use draft::{Draft, publish};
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
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&rest.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>()).ok()
    };
    let text = match &bytes[..] {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8(rest.into()).ok(),
    };
    text.ok_or_else(|| Error::Input(format!("{}: this is not UTF-8 text; save it as UTF-8", path.display())))
}

pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}
