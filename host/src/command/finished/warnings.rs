//! Signs that a build's reports, which name only a part and a top module, are of another design.

use std::path::Path;
use std::time::Duration;

use crate::Resources;
use crate::analyse::clock::Clock;
use crate::build::reports::{FinishedBuild, is_same_rate};
use crate::text::grouped;

/// Warns if the design was written after one of the reports.
pub(super) fn outdated(build: &FinishedBuild, design_file: &Path) -> Option<String> {
    // Copying a folder writes its files in any order.
    const COPYING: Duration = Duration::from_secs(10);
    let modified = |path: &Path| path.metadata().ok()?.modified().ok();
    let generated = modified(design_file)?;
    let is_older = |path: &&Path| modified(path).is_some_and(|written| written + COPYING < generated);
    let report = build.paths().into_iter().find(is_older)?;
    Some(format!(
        "{} is older than {}, so it may be of an earlier design",
        report.display(),
        design_file.display()
    ))
}

pub(super) fn other_clock(build: &FinishedBuild, wanted_mhz: f64) -> Option<String> {
    let timing = build.timing.as_ref().ok()?;
    let [built, wanted] = [timing.figures.clock_mhz, wanted_mhz].map(|mhz| Clock { mhz });
    (!is_same_rate(built.mhz, wanted.mhz))
        .then(|| format!("{} is for a clock of {built}, and the design's is {wanted}", timing.path.display()))
}

pub(super) fn other_size(build: &FinishedBuild, estimated: Resources) -> Option<String> {
    let (counted, estimated) = (build.counts.figures.used.luts, estimated.luts);
    (counted > 2 * estimated || estimated > 2 * counted).then(|| {
        format!(
            "{} has {} LUTs where {} were estimated; check that it is a build of this design",
            build.counts.path.display(),
            grouped(counted),
            grouped(estimated)
        )
    })
}
