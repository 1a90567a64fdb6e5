//! Reading the files that users write settings in.

use std::fs::File;
use std::io::Read;
use std::path::Path;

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
