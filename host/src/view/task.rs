//! The work on one request: how far it has come, and whether anybody still waits for it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::Result;
use crate::compute::backend::check_cancelled;

#[derive(Default)]
struct TaskProgress {
    done: AtomicU64,
    total: AtomicU64,
}

/// Held by whoever waits for a result. Dropping it cancels the [`ViewTask`].
pub(super) struct TaskHandle(Arc<TaskProgress>);

/// Held by the code that does the work.
pub(super) struct ViewTask(Weak<TaskProgress>);

/// The tasks whose progress a page may ask for, by the names that it gave them.
#[derive(Default)]
pub(super) struct Tasks(Mutex<BTreeMap<String, Weak<TaskProgress>>>);

impl Tasks {
    pub fn start(&self, name: Option<&str>) -> TaskHandle {
        let (progress, mut named) = (Arc::default(), self.0.lock().unwrap_or_else(PoisonError::into_inner));
        named.retain(|_, progress| progress.strong_count() > 0);
        named.extend(name.map(|name| (name.into(), Arc::downgrade(&progress))));
        TaskHandle(progress)
    }

    /// The share of its work that each task has done, if it knows how much there is.
    pub fn progress(&self) -> BTreeMap<String, f64> {
        let share = |progress: Arc<TaskProgress>| {
            let (done, total) = (progress.done.load(Relaxed), progress.total.load(Relaxed));
            (total > 0).then(|| done as f64 / total as f64)
        };
        let named = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        named
            .iter()
            .filter_map(|(name, progress)| Some((name.clone(), share(progress.upgrade()?)?)))
            .collect()
    }
}

impl TaskHandle {
    pub fn task(&self) -> ViewTask {
        ViewTask(Arc::downgrade(&self.0))
    }
}

impl ViewTask {
    pub fn is_cancelled(&self) -> bool {
        self.0.strong_count() == 0
    }

    pub fn check(&self) -> Result<()> {
        check_cancelled(&|| self.is_cancelled())
    }

    /// Adds pixels to the total that there is to do.
    pub fn plan(&self, pixels: u64) {
        if let Some(progress) = self.0.upgrade() {
            progress.total.fetch_add(pixels, Relaxed);
        }
    }

    /// Records that more pixels are done.
    pub fn advance(&self, pixels: u64) {
        if let Some(progress) = self.0.upgrade() {
            progress.done.fetch_add(pixels, Relaxed);
        }
    }
}
