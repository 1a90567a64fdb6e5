//! The CPU's energy counters (RAPL), as Linux's powercap files give them on Intel and AMD.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::window::{MeanPower, PowerWindow, Sensor};
use crate::{Error, Result};

const DEFAULT_FOLDER: &str = "/sys/class/powercap";
/// The variable that overrides that folder, for a container in which the host's is mounted elsewhere.
const FOLDER_VARIABLE: &str = "MANDELPIPE_POWERCAP";

/// Every processor package of the machine.
pub(crate) struct RaplPackages(Vec<RaplZone>);

struct RaplZone {
    counter: PathBuf,
    /// The microjoules after which the counter starts again from 0.
    range: u64,
}

impl RaplPackages {
    pub fn find() -> Result<Self> {
        let folder = std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty());
        Self::within(folder.as_deref().map_or(Path::new(DEFAULT_FOLDER), Path::new))
    }

    fn within(folder: &Path) -> Result<Self> {
        let none = || {
            let usual = "only Linux on Intel or AMD has them, and few virtual machines";
            Error::Environment(format!("there are no RAPL counters in {}; {usual}", folder.display()))
        };
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let entries = entries.map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => none(),
            _ => Error::file("read", folder, cause),
        })?;
        let mut zones = Vec::new();
        // `intel-rapl-mmio:0` is the first package over again.
        for entry in
            entries.iter().filter(|entry| entry.file_name().to_string_lossy().starts_with("intel-rapl:"))
        {
            let zone = entry.path();
            // `core` and `uncore` are parts of a package, `psys` takes it in, and `dram` is not the CPU.
            if text(&zone.join("name"))?.starts_with("package-") {
                let range = microjoules(&zone.join("max_energy_range_uj"))?;
                zones.push(RaplZone { counter: zone.join("energy_uj"), range });
            }
        }
        let packages = Self(zones);
        if packages.counts()?.is_empty() { Err(none()) } else { Ok(packages) }
    }

    fn counts(&self) -> Result<Vec<u64>> {
        self.0.iter().map(|zone| microjoules(&zone.counter)).collect()
    }

    /// Returns a function that gives the joules used since this call. It must be called more often than a counter
    /// wraps, which takes minutes.
    fn counter(&self) -> Result<impl FnMut() -> Result<f64>> {
        let (mut last, mut total) = (self.counts()?, 0.0);
        Ok(move || {
            for ((zone, last), now) in self.0.iter().zip(&mut last).zip(self.counts()?) {
                let rise = if now >= *last { now - *last } else { zone.range.saturating_sub(*last) + now };
                total += rise as f64 / 1e6;
                *last = now;
            }
            Ok(total)
        })
    }
}

impl Sensor for RaplPackages {
    fn name(&self) -> String {
        match self.0.len() {
            1 => "RAPL, 1 package".into(),
            count => format!("RAPL, {count} packages"),
        }
    }

    fn read(&self, window: &PowerWindow) -> Result<MeanPower> {
        window.of_counter(self.counter()?)
    }
}

fn microjoules(file: &Path) -> Result<u64> {
    text(file)?.trim().parse().map_err(|_| Error::file("read", file, "it holds no whole number"))
}

fn text(file: &Path) -> Result<String> {
    fs::read_to_string(file).map_err(|cause| unreadable(file, &cause))
}

fn unreadable(file: &Path, cause: &io::Error) -> Error {
    let advice = match cause.kind() {
        ErrorKind::PermissionDenied => "; Linux lets only root read it, unless root changes its mode",
        _ => "",
    };
    Error::file("read", file, format!("{cause}{advice}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(folder: &Path, zone: &str, name: &str, joules: u64) {
        let zone = folder.join(zone);
        fs::create_dir_all(&zone).unwrap();
        fs::write(zone.join("name"), format!("{name}\n")).unwrap();
        fs::write(zone.join("max_energy_range_uj"), "1000000000\n").unwrap();
        fs::write(zone.join("energy_uj"), format!("{joules}000000\n")).unwrap();
    }

    #[test]
    fn each_package_counts_once_and_nothing_else_does() {
        let folder = tempfile::tempdir().unwrap();
        let zones = [
            ("intel-rapl:0", "package-0-die-0", 1),
            ("intel-rapl:2", "package-0-die-1", 2),
            ("intel-rapl:0:0", "core", 4),
            ("intel-rapl:0:1", "dram", 8),
            ("intel-rapl:1", "psys", 16),
            ("intel-rapl-mmio:0", "package-0", 32),
        ];
        fs::create_dir(folder.path().join("intel-rapl")).unwrap();
        zones.iter().for_each(|(zone, name, _)| set(folder.path(), zone, name, 100));
        let packages = RaplPackages::within(folder.path()).unwrap();
        let mut joules = packages.counter().unwrap();
        zones.iter().for_each(|(zone, name, rise)| set(folder.path(), zone, name, 100 + rise));
        assert_eq!(joules(), Ok(3.0));
    }

    #[test]
    fn a_counter_may_wrap_many_times() {
        let folder = tempfile::tempdir().unwrap();
        set(folder.path(), "intel-rapl:0", "package-0", 900);
        let packages = RaplPackages::within(folder.path()).unwrap();
        let mut joules = packages.counter().unwrap();
        let totals = [300, 300, 950, 10].map(|count| {
            set(folder.path(), "intel-rapl:0", "package-0", count);
            joules().unwrap()
        });
        assert_eq!(totals, [400.0, 400.0, 1050.0, 1110.0]);
    }

    #[test]
    fn what_is_in_the_way_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let cause = || RaplPackages::within(folder.path()).err().unwrap().to_string();
        set(folder.path(), "intel-rapl:1", "psys", 1);
        assert!(cause().starts_with("there are no RAPL counters in"));
        // The sound package alone would pass for the whole.
        set(folder.path(), "intel-rapl:0", "package-0", 1);
        set(folder.path(), "intel-rapl:2", "package-1", 1);
        fs::write(folder.path().join("intel-rapl:2/energy_uj"), "\n").unwrap();
        assert!(cause().ends_with("intel-rapl:2/energy_uj: it holds no whole number"));
        let denied = unreadable(Path::new("energy_uj"), &ErrorKind::PermissionDenied.into());
        assert!(denied.to_string().contains("only root"));
    }
}
