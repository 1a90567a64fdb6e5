//! Why a project can't be made.

use std::fmt::Display;

/// A part, a clock or a baud rate that no project can be made for. Its text starts with the setting's key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{setting} {}", self.detail())]
pub struct ProjectError {
    setting: &'static str,
    value: String,
    reason: String,
}

impl ProjectError {
    /// The setting at fault, by its key in a settings file: `target`, `clock-mhz` or `baud`.
    pub fn setting(&self) -> &'static str {
        self.setting
    }

    /// Its text after that key.
    pub fn detail(&self) -> String {
        format!("{}: {}", self.value, self.reason)
    }

    pub(super) fn new(setting: &'static str, value: impl Display, reason: String) -> Self {
        Self { setting, value: value.to_string(), reason }
    }
}
