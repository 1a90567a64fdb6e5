//! The files that a request asks for. They are opened before the long work, so that a bad path can't waste it.

use std::path::{Path, PathBuf};

use crate::events::Reporter;
use crate::output::picture::{Picture, PictureFile};
use crate::schema::syntax::{flag, path};
use crate::schema::{Field, field, settings};
use crate::setting::{CSV, OUTPUT, PLAIN, REPORT};
use crate::system::files::{AtomicFile, commit};
use crate::{Frame, Progress, Result, Scene};

settings! {
    /// Where to save a frame. Nothing is saved if a check fails.
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct OutputSettings {
        /// Save the frame as `.png`, `.ppm`, `.pgm`, `.rgba`, `.npy` or `.raw`; may be repeated.
        #[setting(field(OUTPUT, path("FILE")).short('o'))]
        pub files: Vec<PathBuf>,
        /// Write `.ppm` and `.pgm` as text.
        #[setting(field(PLAIN, flag()))]
        pub plain: bool,
    }
    under "Output"
}

/// The row of a request's `report`.
pub(crate) fn report_row() -> Field<Option<PathBuf>> {
    field(REPORT, path("FILE.html")).under("Output")
}

/// The row of a request's `csv`.
pub(crate) fn csv_row() -> Field<Option<PathBuf>> {
    field(CSV, path("FILE")).under("Output")
}

impl OutputSettings {
    pub(crate) fn prepare(&self, scene: &Scene) -> Result<Vec<PictureFile>> {
        PictureFile::prepare(&self.files, self.plain, scene)
    }
}

/// Writes the frame to every file, or to none.
pub(crate) fn save(files: Vec<PictureFile>, scene: &Scene, frame: &Frame, reporter: &Reporter) -> Result<()> {
    let write = |_: Progress| files.into_iter().map(|file| file.write(Picture::of(scene, frame))).collect();
    commit(reporter.task("saving", 0, write)?)
}

pub(crate) fn report_file(path: Option<&Path>) -> Result<Option<AtomicFile>> {
    path.map(|path| AtomicFile::for_setting(REPORT, path, &["html", "htm"])).transpose()
}

pub(crate) fn csv_file(path: Option<&Path>) -> Result<Option<AtomicFile>> {
    path.map(|path| AtomicFile::for_setting(CSV, path, &["csv", "txt"])).transpose()
}
