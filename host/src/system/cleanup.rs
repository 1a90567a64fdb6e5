//! What must not outlive an interrupted run: temporary files, child processes and a cluster's jobs.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

pub(crate) enum CleanupItem {
    Path(PathBuf),
    ProcessGroup(u32),
    SlurmJob(String),
}

static REGISTRY: Mutex<BTreeMap<u64, CleanupItem>> = Mutex::new(BTreeMap::new());

fn registry() -> MutexGuard<'static, BTreeMap<u64, CleanupItem>> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps an item in the registry until it is dropped.
#[derive(Debug)]
pub(crate) struct CleanupGuard(u64);

impl Drop for CleanupGuard {
    fn drop(&mut self) {
        registry().remove(&self.0);
    }
}

/// Creates something and registers it under one lock, so that an interrupt can't come between the two.
pub(crate) fn register<T, E>(
    make: impl FnOnce() -> Result<T, E>,
    item: impl FnOnce(&T) -> CleanupItem,
) -> Result<(T, CleanupGuard), E> {
    let mut list = registry();
    let made = make()?;
    let key = list.last_key_value().map_or(0, |(key, _)| key + 1);
    list.insert(key, item(&made));
    Ok((made, CleanupGuard(key)))
}

/// Runs `work` to its end before any interrupt is acted on. It must not make or drop a [`CleanupGuard`].
pub(crate) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _list = registry();
    work()
}

/// Installs a handler that cleans up before a signal ends the process.
#[cfg(unix)]
pub(crate) fn on_interrupt() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
    // A run under `nohup` must outlive its terminal. Only Linux tells of that without `unsafe`.
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored =
        status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let hangup = ignored.is_some_and(|mask| mask >> (SIGHUP - 1) & 1 == 0).then_some(SIGHUP);
    let caught = [SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ].into_iter().chain(hangup);
    let mut signals = signal_hook::iterator::Signals::new(caught)?;
    // Once SIGXFSZ is caught, a write past the limit on a file's size fails as on a full disk.
    let watch = move || signals.forever().find(|&signal| signal != SIGXFSZ).map(|_| exit(130));
    std::thread::Builder::new().spawn(watch).map(drop)
}

#[cfg(not(unix))]
pub(crate) fn on_interrupt() -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Cleans up every registered item, the newest first, and ends the process.
#[cfg(unix)]
fn exit(code: i32) -> ! {
    // The lock is never released, so no other thread can make anything new.
    let list = registry();
    for item in list.values().rev() {
        match item {
            CleanupItem::ProcessGroup(leader) => kill_group(*leader),
            CleanupItem::SlurmJob(id) => cancel_job(id),
            CleanupItem::Path(path) => drop(fs::remove_file(path).or_else(|_| fs::remove_dir_all(path))),
        }
    }
    std::process::exit(code)
}

/// Cancels a job, or every task of an array.
pub(crate) fn cancel_job(id: &str) {
    // Nothing more can be done if it fails.
    let _ = std::process::Command::new("scancel").arg(id).output();
}

/// Kills a tool and whatever it has started.
#[cfg(unix)]
pub(crate) fn kill_group(leader: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(group) = Pid::from_raw(leader.cast_signed()) {
        // It may have ended already.
        let _ = kill_process_group(group, Signal::KILL);
    }
}

/// Elsewhere the console passes Ctrl-C to every process by itself.
#[cfg(not(unix))]
pub(crate) fn kill_group(_leader: u32) {}
