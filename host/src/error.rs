//! What can go wrong, sorted by who can put it right.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;

use mandelpipe_constraints::ProjectError;
use mandelpipe_hdl::DesignError;

use crate::setting::{Setting, marked};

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
    Input(String),
    /// A tool, a file or the machine let us down.
    #[error("{0}")]
    Environment(String),
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The setting at fault, if it is not a file's contents or the environment that is.
    pub fn setting(&self) -> Option<Setting> {
        match self {
            Self::Input(text) => Setting::leading(text),
            Self::Environment(_) => None,
        }
    }

    /// From another crate's error, whose text starts with a setting's key.
    fn keyed(key: &str, text: &str) -> Self {
        Self::Input(marked(key) + text.strip_prefix(key).expect("the text starts with the key"))
    }

    /// A failed file operation; `action` is a verb such as "write".
    pub(crate) fn file(action: &str, path: &Path, cause: impl Display) -> Self {
        Self::Environment(format!("can't {action} {}: {cause}", path.display()))
    }
}

impl From<DesignError> for Error {
    fn from(error: DesignError) -> Self {
        Self::keyed(error.parameter(), &error.to_string())
    }
}

impl From<ProjectError> for Error {
    fn from(error: ProjectError) -> Self {
        Self::keyed(error.setting(), &error.to_string())
    }
}

/// Returns an [`Error::Input`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Input(format!($($message)+)));
        }
    };
}

pub(crate) use require;

/// Refuses an empty path, which would stand for the current folder.
pub(crate) fn require_named(setting: Setting, folder: Option<&Path>) -> Result<()> {
    require!(
        folder.is_none_or(|folder| !folder.as_os_str().is_empty()),
        "{setting}: the folder's name is empty"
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
        require!(range.contains(&value), "{setting} {value}: must be {} to {}", range.start(), range.end());
    }
    Ok(())
}
