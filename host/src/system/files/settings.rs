//! Reading the files that users write settings in.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::require;
use crate::{Error, Result};

/// Reads a settings file, in UTF-8 or, as some Windows tools save it, UTF-16.
pub(crate) fn read_settings(path: &Path) -> Result<String> {
    let bytes = read_within(path, 1, "a settings file")?;
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
    require!(!is_garbled, "{}: this is not UTF-8 text; save it as UTF-8", path.display());
    Ok(text.into())
}

/// Reads another program's file. Its keys and values are ASCII, but its comments may be in any encoding. DOS ends a
/// file with Ctrl-Z, and old Macs end a line with CR.
pub(crate) fn read_foreign(path: &Path) -> Result<String> {
    let bytes = read_within(path, 4, "a location or a palette")?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    // Zeros after the text are only padding.
    let has_zeros = text.starts_with('\0') || text.trim_end_matches('\0').contains('\0');
    require!(!has_zeros, "{}: this file is damaged, or it is not text at all", path.display());
    Ok(text.replace("\r\n", "\n").replace(['\r', '\x1a'], "\n"))
}

fn read_within(path: &Path, megabytes: u64, what: &str) -> Result<Vec<u8>> {
    let (largest, mut bytes) = (megabytes * 1_000_000, Vec::new());
    let read = File::open(path).and_then(|file| file.take(largest + 1).read_to_end(&mut bytes));
    read.map_err(|cause| Error::file("read", path, cause))?;
    require!(bytes.len() as u64 <= largest, "{}: {what} may be {megabytes} MB at most", path.display());
    Ok(bytes)
}
