//! What a command tells its caller while it runs.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use crate::{Progress, Result, Scene};

/// Hears of a command's warnings and progress, from any thread. `&|_| ()` ignores them.
pub type Observer<'a> = &'a (dyn Fn(Event<'_>) + Sync);

/// Something that happened while a command ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The result may not be what was wanted.
    Warning(&'a str),
    /// The command has chosen something that the request left open.
    Note(&'a str),
    /// A task has begun. Tasks don't overlap.
    #[non_exhaustive]
    Started {
        /// What is being done, such as "rendering".
        task: &'a str,
        /// What its [`Event::Advanced`] will add up to, or 0 if that is not known.
        total: u64,
    },
    /// So much more of the task is done.
    Advanced(u64),
    /// The task has ended, well or not.
    Finished,
}

/// Sends a command's events to an [`Observer`], and keeps the warnings for its report.
pub(crate) struct Reporter<'a> {
    observer: Observer<'a>,
    warnings: Mutex<Vec<String>>,
}

impl<'a> Reporter<'a> {
    pub fn new(observer: Observer<'a>) -> Self {
        Self::after(observer, Vec::new())
    }

    /// For an observer that has had these warnings already.
    pub fn after(observer: Observer<'a>, warnings: Vec<String>) -> Self {
        Self { observer, warnings: warnings.into() }
    }

    /// One that only keeps the warnings.
    pub fn silent() -> Self {
        Self::new(&|_| ())
    }

    pub fn warn(&self, warning: Option<impl AsRef<str>>) {
        let Some(warning) = warning.as_ref().map(AsRef::as_ref) else { return };
        (self.observer)(Event::Warning(warning));
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if warnings.iter().all(|known| known != warning) {
            warnings.push(warning.into());
        }
    }

    /// Each of the warnings so far, once.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn note(&self, note: &str) {
        (self.observer)(Event::Note(note));
    }

    /// Reports what was chosen for a scene, and warns if it is too fine for its format.
    pub fn describe(&self, scene: &Scene) {
        scene.notes().iter().for_each(|note| self.note(note));
        self.warn(scene.warning());
    }

    /// Does `work` as a task whose progress adds up to `total`, which is 0 if that is not known.
    pub fn task<T>(&self, task: &str, total: u64, work: impl FnOnce(Progress) -> Result<T>) -> Result<T> {
        Ok(self.timed(task, total, work)?.0)
    }

    /// Within a task, ends it and begins another. That one ends when the first would have.
    pub fn next_task(&self, task: &str, total: u64) {
        (self.observer)(Event::Finished);
        (self.observer)(Event::Started { task, total });
    }

    /// The same as [`Reporter::task`], and gives its seconds too.
    pub fn timed<T>(
        &self,
        task: &str,
        total: u64,
        work: impl FnOnce(Progress) -> Result<T>,
    ) -> Result<(T, f64)> {
        (self.observer)(Event::Started { task, total });
        let start = Instant::now();
        let result = work(&|done| (self.observer)(Event::Advanced(done)));
        let seconds = start.elapsed().as_secs_f64();
        (self.observer)(Event::Finished);
        Ok((result?, seconds))
    }
}
