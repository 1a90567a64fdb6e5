//! One report on disk: what it is, and whether it is of a given build.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use mandelpipe_constraints::text::one_line;

use super::figures::{BuildStep, FigureParser, Provenance, ReportKind, ReportReader};
use super::{quartus, vivado};
use crate::{Error, Result};

const READERS: [&ReportReader; 2] = [&vivado::READER, &quartus::READER];

/// A file that is one of the three reports, or that has the name of one.
pub(super) struct ReportFile {
    pub path: PathBuf,
    pub kind: ReportKind,
    /// None if only its name says what it is.
    reader: Option<&'static ReportReader>,
}

/// What a report must be of.
pub(crate) struct WantedBuild<'a> {
    pub part: &'a str,
    pub top: &'a str,
    /// The rate of the core's clock, which helps to find it among others. A report is not refused for lacking it.
    pub clock_mhz: Option<f64>,
}

/// A report that has been read in, and is of the wanted build.
pub(super) struct VendorReport {
    pub path: PathBuf,
    pub provenance: Provenance,
    reader: &'static ReportReader,
    text: String,
}

/// At most so many bytes of a file. All that is read of a report is ASCII, so a stray byte does no harm.
fn text_of(path: &Path, most: u64) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes));
    read.map_err(|cause| Error::file("read", path, cause))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into())
}

fn about(path: &Path, why: &str) -> String {
    format!("{}: {}", path.display(), one_line(why))
}

fn failure(path: &Path, reader: &ReportReader, text: &str) -> Option<Error> {
    (reader.failure)(text).map(|why| Error::Environment(about(path, &why)))
}

impl ReportFile {
    /// The reports in a folder, sorted by name.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let entries =
            fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<_> = entries.map_err(|cause| Error::file("read", folder, cause))?;
        paths.sort();
        paths.into_iter().filter_map(|path| Self::of(path).transpose()).collect()
    }

    fn of(path: PathBuf) -> Result<Option<Self>> {
        const HEADING_BYTES: u64 = 1 << 14;
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if name.starts_with('.') || !(name.ends_with(".rpt") || name.ends_with(".txt")) || !path.is_file() {
            return Ok(None);
        }
        let start = text_of(&path, HEADING_BYTES)?;
        let by_text =
            READERS.into_iter().find_map(|reader| Some(((reader.kind_of_text)(&start)?, Some(reader))));
        let by_name = || READERS.into_iter().find_map(|reader| Some(((reader.kind_of_name)(&name)?, None)));
        Ok(by_text.or_else(by_name).map(|(kind, reader)| Self { path, kind, reader }))
    }

    /// Fails unless it is of the wanted build, and of the same run as the utilization if that is given.
    pub fn open(&self, wanted: &WantedBuild, utilization: Option<&VendorReport>) -> Result<VendorReport> {
        let refused = |why: String| Error::input(about(&self.path, &why));
        let unknown =
            || format!("this is not Vivado's or Quartus's {} report of a whole design", self.kind.name());
        let text = text_of(&self.path, u64::MAX)?;
        let reader = self
            .reader
            .ok_or_else(|| refused(if text.is_empty() { "it is empty".into() } else { unknown() }))?;
        // A tool that fails early leaves much of its report out, and the failure is the better thing to tell.
        let provenance = (reader.provenance)(&text, self.kind)
            .map_err(|why| failure(&self.path, reader, &text).unwrap_or_else(|| refused(why)))?;
        let report = VendorReport { path: self.path.clone(), provenance, reader, text };
        let fault = report.other_build(wanted).or_else(|| report.unfinished(self.kind));
        fault.or_else(|| report.other_run(utilization?)).map_or(Ok(report), |why| Err(refused(why)))
    }
}

/// Vivado spells a part in several ways: with and without "xc", hyphens and the grades at its end.
pub(super) fn is_same_part(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|part| part.to_lowercase().trim_start_matches("xc").replace('-', ""));
    one.starts_with(&other) || other.starts_with(&one)
}

impl VendorReport {
    fn other_build(&self, wanted: &WantedBuild) -> Option<String> {
        let Provenance { part, top, .. } = &self.provenance;
        if !is_same_part(part, wanted.part) {
            return Some(format!("it is for the part {part}, and the target's is {}", wanted.part));
        }
        let top = top.as_ref().filter(|&top| top != wanted.top)?;
        Some(format!("its top module is {top}, and the design's is {}", wanted.top))
    }

    /// Routing changes the timing and the power, but hardly the counts.
    fn unfinished(&self, kind: ReportKind) -> Option<String> {
        let (least, word) = match kind {
            ReportKind::Utilization => (BuildStep::Placed, "placed"),
            ReportKind::Timing | ReportKind::Power => (BuildStep::Routed, "routed"),
        };
        (self.provenance.step < least).then(|| format!("it was written before the design was fully {word}"))
    }

    fn other_run(&self, utilization: &Self) -> Option<String> {
        let (own, other) = (&self.provenance, &utilization.provenance);
        let lead = other.written.zip(own.written).map(|(other, own)| other - own);
        let why = if own.tool != other.tool {
            format!("{} wrote it, and not {}", own.tool, other.tool)
        } else if own.revision != other.revision {
            "it is of another revision".into()
        } else {
            lead.filter(|&lead| lead > self.reader.max_lead_seconds).map(|_| "its date is earlier")?.into()
        };
        Some(format!("it is from another run than {}: {why}", utilization.path.display()))
    }

    /// Its figures, unless the tool failed.
    pub fn read<T>(&self, figures: FigureParser<T>) -> Result<T> {
        if let Some(failure) = failure(&self.path, self.reader, &self.text) {
            return Err(failure);
        }
        figures(self.reader, &self.text).map_err(|why| Error::input(about(&self.path, &why)))
    }
}
