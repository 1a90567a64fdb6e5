//! Reading the files that users write settings in.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use toml::Spanned;
use toml::de::DeValue;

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

/// A target file that a settings file names is looked for beside it first.
pub(crate) fn beside(settings: &Path, name: String) -> String {
    let path = settings.with_file_name(&name);
    path.to_str().filter(|_| path.is_file()).map_or(name, String::from)
}

/// One value of the file `text`, as it would be typed on the command line.
pub(crate) fn typed(value: &Spanned<DeValue>, text: &str) -> String {
    match value.get_ref() {
        DeValue::String(string) => string.to_string(),
        DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
            .map_or_else(|_| number.to_string(), |number| number.to_string()),
        DeValue::Float(number) => number.to_string(),
        _ => text[value.span()].into(),
    }
}

/// A key as it is looked up: users may write `_` for `-`, and capitals.
pub(crate) fn plain_key(key: &str) -> String {
    key.replace('_', "-").to_lowercase()
}
