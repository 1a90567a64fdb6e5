//! The errors: invalid input, or a failure of the environment.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::path::Path;

use mandelpipe_constraints::ProjectError;
use mandelpipe_hdl::DesignError;

use crate::setting::Setting;

/// Why something could not be done. A check that ran and failed is a result, not an error.
///
/// ```
/// use mandelpipe::{Error, Scene, Setting};
///
/// let error = Scene::builder().radius(1.0).build().unwrap_err();
/// assert!(matches!(error, Error::Input(_)));
/// assert_eq!(error.setting(), Some(Setting::Radius));
/// assert_eq!(error.to_string(), "‹radius› 1.0: must be 2 to 65536");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or a file's contents is wrong. The text starts with the setting, or with the file.
    #[error("{0}")]
    Input(InputError),
    /// A tool, a file or the machine failed.
    #[error("{0}")]
    Environment(String),
}

/// What is wrong with a setting, or with a file's contents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputError {
    setting: Option<Setting>,
    /// What follows the setting's name, or else the whole message.
    text: String,
}

impl Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.setting {
            Some(setting) if self.text.starts_with(':') => write!(f, "{setting}{}", self.text),
            Some(setting) => write!(f, "{setting} {}", self.text),
            None => f.write_str(&self.text),
        }
    }
}

impl<T: Into<String>> From<T> for InputError {
    fn from(text: T) -> Self {
        Self { setting: None, text: text.into() }
    }
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The setting at fault, if it is not a file's contents or the environment that is.
    pub fn setting(&self) -> Option<Setting> {
        match self {
            Self::Input(input) => input.setting,
            Self::Environment(_) => None,
        }
    }

    /// A setting is wrong. The message is its name and then `text`, which usually starts with its value.
    pub(crate) fn about(setting: Setting, text: impl Into<String>) -> Self {
        Self::Input(InputError { setting: Some(setting), text: text.into() })
    }

    /// Input is wrong, and no one setting is at fault.
    pub(crate) fn input(text: impl Into<String>) -> Self {
        Self::Input(text.into().into())
    }

    /// The same error with advice at its end.
    pub(crate) fn with_advice(mut self, advice: &str) -> Self {
        let (Self::Input(InputError { text, .. }) | Self::Environment(text)) = &mut self;
        *text += &format!("; {advice}");
        self
    }

    /// For another crate's error, which knows a setting only by its key.
    fn about_key(key: &str, text: String) -> Self {
        Self::about(Setting::with_key(key).expect("every key is a setting's"), text)
    }

    /// A failed file operation; `action` is a verb such as "write".
    pub(crate) fn file(action: &str, path: &Path, cause: impl Display) -> Self {
        Self::Environment(format!("can't {action} {}: {cause}", path.display()))
    }
}

impl From<DesignError> for Error {
    fn from(error: DesignError) -> Self {
        Self::about_key(error.parameter(), error.detail())
    }
}

impl From<ProjectError> for Error {
    fn from(error: ProjectError) -> Self {
        Self::about_key(error.setting(), error.detail())
    }
}

/// Returns an [`Error::Input`] unless the condition holds. A setting before the message is the one at fault.
macro_rules! require {
    ($condition:expr, $setting:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::about($setting, format!($($message)+)));
        }
    };
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::input(format!($($message)+)));
        }
    };
}

pub(crate) use require;

/// Refuses an empty path, which would stand for the current folder.
pub(crate) fn require_named(setting: Setting, folder: Option<&Path>) -> Result<()> {
    require!(
        folder.is_none_or(|folder| !folder.as_os_str().is_empty()),
        setting,
        ": the folder's name is empty"
    );
    Ok(())
}

/// Refuses a value, if there is one, that is out of its range.
pub(crate) fn require_within<T: PartialOrd + Display>(
    setting: Setting,
    value: impl Into<Option<T>>,
    range: RangeInclusive<T>,
) -> Result<()> {
    if let Some(value) = value.into() {
        require!(range.contains(&value), setting, "{value}: must be {} to {}", range.start(), range.end());
    }
    Ok(())
}
