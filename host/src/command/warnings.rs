//! Keeping a command's warnings for its report.

use std::sync::{Mutex, PoisonError};

use super::observer::{Event, Observer};

/// Passes each event on to an observer, and keeps the warnings.
pub(super) struct WarningLog<'a> {
    observer: Observer<'a>,
    warnings: Mutex<Vec<String>>,
}

impl<'a> WarningLog<'a> {
    /// The observer has had the `earlier` ones already.
    pub fn new(observer: Observer<'a>, earlier: &[String]) -> Self {
        Self { observer, warnings: earlier.to_vec().into() }
    }

    pub fn hear(&self, event: Event<'_>) {
        if let Event::Warning(text) = event {
            let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
            if warnings.iter().all(|known| known != text) {
                warnings.push(text.into());
            }
        }
        (self.observer)(event);
    }

    /// Each of those so far, once.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
