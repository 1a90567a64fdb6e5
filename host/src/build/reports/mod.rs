//! Reading the reports of a finished Vivado or Quartus build.
//!
//! A figure that a report lacks is never taken as 0. Without its utilization a build is refused, and
//! without its timing or its power it has the reason instead.
//!
//! The layouts were compared by eye with these reports in public repositories, and `tests/vendor/reports` imitates them:
//!
//! - Vivado's utilization: 2020.2.2 and 2023.1 on UltraScale+, and 2023.1 on the 7 series.
//! - Vivado's timing: 2025.2 with timing met, 2020.1 with no constraints, and the clock tables of 2022.2 and 2024.1.
//! - Vivado's power: 2023.1.
//! - Quartus's Fitter: Lite 24.1 on Cyclone V, Pro 24.1 on Agilex 7, and summaries of Pro 26.1 on Agilex 3 and of 19.2 on
//!   Stratix 10.
//! - Quartus's timing: Lite 17.1 on Cyclone V, Lite 25.1 on Cyclone IV, Pro 25.3 on Agilex 3, and the clock tables of 17.0.
//! - Quartus's power: Lite 19.1 on MAX 10.
//!
//! The following come only from quotations and other projects' scripts: Quartus Pro's power labels, a failed fit,
//! `Memory ALUT usage`, Vivado's `inf`, its remark on an overheated part, and its `Physopt` states. We take Stratix 10's
//! tables to be like Agilex's, and infer Vivado's spelling of the Arty A7-35's and the Alveo's parts from other parts.
//! No real report had a clock with a slack and no Fmax, as our `video_clock` will.

mod cells;
mod clocks;
mod figures;
mod file;
mod quartus;
mod vivado;

use std::path::{Path, PathBuf};

pub(crate) use clocks::is_same_rate;
use figures::{FigureParser, ReportKind, VendorCounts};
pub use figures::{VendorPower, VendorTiming};
pub(crate) use file::WantedBuild;
use file::{ReportFile, VendorReport};

use crate::error::require;
use crate::setting::{FROM, ROUTE};
use crate::{Error, Result};

/// Where our scripts leave their reports, within a generated folder.
pub(crate) const SCRIPT_FOLDERS: [&str; 2] = ["vivado/out", "quartus/out"];
/// Where they are from beside a script, and where Quartus puts a project's.
const OTHER_FOLDERS: [&str; 2] = ["out", "output_files"];

/// Figures, with the file that they are from.
pub(crate) struct Sourced<T> {
    pub figures: T,
    pub path: PathBuf,
}

/// Why a build has no timing figures, or no power figures.
pub(crate) struct Unread {
    pub why: String,
    /// There is no such report, as opposed to one that can't be used.
    pub is_absent: bool,
}

pub(crate) struct FinishedBuild {
    /// With its version.
    pub tool: String,
    pub counts: Sourced<VendorCounts>,
    pub timing: std::result::Result<Sourced<VendorTiming>, Unread>,
    pub power: std::result::Result<Sourced<VendorPower>, Unread>,
}

impl FinishedBuild {
    /// `on_skip` is told why a report was skipped in favour of another.
    pub fn read(folder: &Path, wanted: &WantedBuild, on_skip: &dyn Fn(&str)) -> Result<Self> {
        let mut files = ReportFile::all_in(folder)?;
        for inner in SCRIPT_FOLDERS.iter().chain(&OTHER_FOLDERS).map(|inner| folder.join(inner)) {
            files.extend(if inner.is_dir() { ReportFile::all_in(&inner)? } else { Vec::new() });
        }
        let finder = ReportFinder { files: &files, wanted, on_skip };
        let utilization = finder.best(ReportKind::Utilization, None)?.ok_or_else(|| no_reports(folder))?;
        let counts = utilization.read(&|reader, text| (reader.counts)(text))?;
        require!(
            counts.used.luts > 0 && counts.used.ffs > 0,
            "{}: it counts no LUTs or no flip-flops, so the design was optimised away",
            utilization.path.display()
        );
        Ok(Self {
            timing: finder.beside(&utilization, ReportKind::Timing, &|reader, text| {
                (reader.timing)(text, wanted.clock_mhz)
            }),
            power: finder.beside(&utilization, ReportKind::Power, &|reader, text| (reader.power)(text)),
            tool: utilization.provenance.tool,
            counts: Sourced { figures: counts, path: utilization.path },
        })
    }

    /// The files that its figures are from.
    pub fn paths(&self) -> Vec<&Path> {
        let others = [self.timing.as_ref().map(|it| &it.path), self.power.as_ref().map(|it| &it.path)];
        [&self.counts.path].into_iter().chain(others.into_iter().flatten()).map(PathBuf::as_path).collect()
    }
}

fn no_reports(folder: &Path) -> Error {
    Error::about(
        FROM,
        format!(
            "{}: there is no utilization report of Vivado's, and no .fit.rpt of Quartus's, in it or in its {}. \
         A .summary file is not enough. If the build has finished, name the folder that has its reports, such \
         as PROJECT.runs/impl_1. For an ECP5, use {ROUTE}",
            folder.display(),
            [SCRIPT_FOLDERS, OTHER_FOLDERS].concat().join(", ")
        ),
    )
}

/// The files that a build's reports are picked from.
struct ReportFinder<'a> {
    files: &'a [ReportFile],
    wanted: &'a WantedBuild<'a>,
    on_skip: &'a dyn Fn(&str),
}

impl ReportFinder<'_> {
    /// Of the reports of this kind that are of the build, the one from its latest step. The others must lie
    /// beside the utilization, once that is known.
    fn best(&self, kind: ReportKind, utilization: Option<&VendorReport>) -> Result<Option<VendorReport>> {
        let is_beside =
            |file: &&ReportFile| utilization.is_none_or(|it| it.path.parent() == file.path.parent());
        let (mut reports, mut refusals) = (Vec::new(), Vec::new());
        for file in self.files.iter().filter(|file| file.kind == kind).filter(is_beside) {
            match file.open(self.wanted, utilization) {
                Ok(report) => reports.push(report),
                Err(Error::Input(why)) => refusals.push(why.to_string()),
                Err(error) => return Err(error),
            }
        }
        let latest = reports.iter().map(|report| report.provenance.step).max();
        reports.retain(|report| Some(report.provenance.step) == latest);
        require!(refusals.is_empty() || !reports.is_empty(), "{}", refusals.join("\n  "));
        if let [one, other, ..] = &reports[..] {
            return Err(Error::input(format!(
                "{} and {} are both this design's {} report; move one away",
                one.path.display(),
                other.path.display(),
                kind.name()
            )));
        }
        refusals.iter().for_each(|why| (self.on_skip)(why));
        Ok(reports.pop())
    }

    fn beside<T>(
        &self,
        utilization: &VendorReport,
        kind: ReportKind,
        figures: FigureParser<T>,
    ) -> std::result::Result<Sourced<T>, Unread> {
        let unusable = |error: Error| Unread { why: error.to_string(), is_absent: false };
        let report = self.best(kind, Some(utilization)).map_err(unusable)?.ok_or_else(|| Unread {
            why: format!("there is no {} report beside {}", kind.name(), utilization.path.display()),
            is_absent: true,
        })?;
        Ok(Sourced { figures: report.read(figures).map_err(unusable)?, path: report.path })
    }
}

#[cfg(test)]
mod tests;
