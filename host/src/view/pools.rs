//! Threads for each request that is being worked on. In one shared pool, a quick request would wait for a slow
//! one's rows. With a pool each, the operating system shares the cores between them.

use std::sync::{Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

pub(super) struct Pools {
    threads: usize,
    idle: Mutex<Vec<ThreadPool>>,
}

impl Pools {
    /// Each pool will have as many threads as the caller's.
    pub fn new() -> Self {
        Self { threads: rayon::current_num_threads(), idle: Mutex::default() }
    }

    pub fn run<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = idle().pop();
        let pool = kept.map_or_else(|| ThreadPoolBuilder::new().num_threads(self.threads).build(), Ok);
        let pool = pool.map_err(|cause| Error::Environment(format!("can't start a thread: {cause}")))?;
        let result = pool.install(work);
        idle().push(pool);
        result
    }
}
