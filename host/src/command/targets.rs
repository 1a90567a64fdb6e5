//! Listing the built-in parts and boards.

use serde::Serialize;

use crate::Target;

/// The parts and boards that a request can name.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TargetsResult {
    /// The boards come first.
    pub targets: Vec<Target>,
}

/// Lists the built-in parts and boards. There is nothing to set, so it takes no request.
///
/// ```
/// let listed = mandelpipe::command::targets();
/// assert!(listed.targets.iter().any(|target| target.name == "arty-a7-35" && target.capacity.dsps == 90));
/// ```
pub fn targets() -> TargetsResult {
    TargetsResult { targets: Target::built_in() }
}
