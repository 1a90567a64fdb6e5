//! What can go wrong, sorted by who can put it right.

use std::fmt::Display;
use std::path::Path;

/// Why something could not be done. A check that ran and failed is a result, not an error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A flag or a file's contents is wrong.
    #[error("{0}")]
    Input(String),
    /// A tool, a file or the machine let us down.
    #[error("{0}")]
    Environment(String),
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// A failed file operation; `action` is a verb such as "write".
    pub(crate) fn file(action: &str, path: &Path, cause: impl Display) -> Self {
        Self::Environment(format!("can't {action} {}: {cause}", path.display()))
    }
}

impl From<mandelpipe_hdl::DesignError> for Error {
    fn from(error: mandelpipe_hdl::DesignError) -> Self {
        Self::Input(format!("--{error}"))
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
