//! What a command tells its caller while it runs.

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

/// A command's side of an [`Observer`].
#[derive(Clone, Copy)]
pub(super) struct Teller<'a>(pub Observer<'a>);

impl Teller<'_> {
    pub fn warn(self, warning: Option<&str>) {
        warning.into_iter().for_each(|warning| self.0(Event::Warning(warning)));
    }

    pub fn note(self, note: &str) {
        self.0(Event::Note(note));
    }

    /// Tells what was chosen for a scene, and if it is too fine for its format.
    pub fn introduce(self, scene: &Scene) {
        scene.notes().iter().for_each(|note| self.note(note));
        self.warn(scene.warning());
    }

    /// Does `work` as a task whose progress adds up to `total`. Gives its seconds too.
    pub fn timed<T>(
        self,
        task: &str,
        total: u64,
        work: impl FnOnce(Progress) -> Result<T>,
    ) -> Result<(T, f64)> {
        self.0(Event::Started { task, total });
        let start = Instant::now();
        let result = work(&|done| self.0(Event::Advanced(done)));
        let seconds = start.elapsed().as_secs_f64();
        self.0(Event::Finished);
        Ok((result?, seconds))
    }
}
