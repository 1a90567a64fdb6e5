//! The form that config files, memory files and `design.toml` share: a version, and keys with no sections.

use std::path::{Path, PathBuf};

use mandelpipe_constraints::text::{hidden_cause, line_at, line_of, one_line};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::read_settings;
use crate::error::require;
use crate::{Error, Result};

pub(crate) const SETTINGS_VERSION: i64 = 1;

/// One key of a file, with its value.
pub(crate) struct Assignment {
    /// As it was written.
    pub key: String,
    pub value: AssignedValue,
    /// The value as it was written.
    pub written: String,
    /// The file and the line.
    pub place: String,
    file: PathBuf,
}

/// A value, with its numbers and strings as they would be typed on a command line.
pub(crate) enum AssignedValue {
    Switch(bool),
    One(String),
    List(Vec<String>),
}

impl Assignment {
    /// Reads a file's assignments, in order. The file must be of our version.
    pub fn read_all(path: &Path) -> Result<Vec<Self>> {
        Self::parse_all(&read_settings(path)?, path)
    }

    /// Like [`Self::read_all`], from the file's text.
    pub fn parse_all(text: &str, path: &Path) -> Result<Vec<Self>> {
        let place = |offset: usize| format!("{}:{}", path.display(), line_at(text, offset));
        // This parser keeps a number's digits, so `10.000` gets the same reading as on the command line.
        let table = DeTable::parse(text).map_err(|error| {
            let at = error.span().map_or(0, |span| span.start);
            let line = line_of(text, at);
            let shown: String = one_line(line.trim()).chars().take(80).collect();
            Error::input(format!("{}: {}: {shown}{}", place(at), error.message(), hidden_cause(line)))
        })?;
        let mut entries: Vec<_> = table.into_inner().into_iter().collect();
        // Another version explains any other fault, so it is looked at first.
        entries.sort_by_key(|(key, _)| (key.get_ref() != "version", key.span().start));

        let mut all = Vec::new();
        for (key, value) in entries {
            let assignment = Self {
                place: place(key.span().start),
                key: key.into_inner().into(),
                value: AssignedValue::of(&value, text),
                written: text[value.span()].into(),
                file: path.into(),
            };
            let Self { place, key, .. } = &assignment;
            if key != "version" {
                require!(
                    !value.get_ref().is_table(),
                    "{place}: [{key}]: there are no sections; put every key at the top of the file"
                );
                all.push(assignment);
            } else if !value.get_ref().is_integer() {
                return Err(assignment.refused("expected a whole number, without quotes"));
            } else if typed(&value, text) != SETTINGS_VERSION.to_string() {
                return Err(assignment.refused(&format!("this mandelpipe reads version {SETTINGS_VERSION}")));
            }
        }
        Ok(all)
    }

    /// The key as it is looked up: users may write `_` for `-`, and capitals.
    pub fn plain_key(&self) -> String {
        self.key.replace('_', "-").to_lowercase()
    }

    /// Resolves a file name in the value. A file beside the settings file is preferred.
    pub fn beside(&self, name: &str) -> String {
        let path = self.file.with_file_name(name);
        path.to_str().filter(|_| path.is_file()).unwrap_or(name).into()
    }

    pub fn refused(&self, why: &str) -> Error {
        Error::input(format!("{}: {} = {}: {why}", self.place, self.key, one_line(&self.written)))
    }
}

impl AssignedValue {
    fn of(value: &Spanned<DeValue>, text: &str) -> Self {
        match value.get_ref() {
            DeValue::Boolean(is_on) => Self::Switch(*is_on),
            DeValue::Array(items) => Self::List(items.iter().map(|item| typed(item, text)).collect()),
            _ => Self::One(typed(value, text)),
        }
    }
}

/// One value of the file `text`, as it would be typed on the command line.
fn typed(value: &Spanned<DeValue>, text: &str) -> String {
    match value.get_ref() {
        DeValue::String(string) => string.to_string(),
        DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
            .map_or_else(|_| number.to_string(), |number| number.to_string()),
        DeValue::Float(number) => number.to_string(),
        _ => text[value.span()].into(),
    }
}
