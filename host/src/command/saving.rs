//! The files that a request asks for. They are drafted before the long work, so that it can't be lost.

use std::path::{Path, PathBuf};

use super::observer::Teller;
use crate::output::picture::PictureFile;
use crate::setting::REPORT;
use crate::system::files::{Draft, publish};
use crate::{Frame, Progress, Result, Scene};

/// Where to save a frame. Nothing is saved if a check fails.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OutputSettings {
    /// Each file's ending picks its format: `.png`, `.ppm`, `.pgm`, `.rgba`, `.npy` or `.raw`.
    pub files: Vec<PathBuf>,
    /// Whether `.ppm` and `.pgm` are written as text.
    pub plain: bool,
}

impl OutputSettings {
    pub(super) fn prepare(&self, scene: &Scene) -> Result<Vec<PictureFile>> {
        PictureFile::prepare(&self.files, self.plain, scene)
    }
}

/// Writes the frame to every file, or to none.
pub(super) fn save(files: Vec<PictureFile>, scene: &Scene, frame: &Frame, teller: Teller) -> Result<()> {
    let write = |_: Progress| files.into_iter().map(|file| file.write(scene, frame)).collect();
    publish(teller.timed("saving", 0, write)?.0)
}

pub(super) fn draft_report(path: Option<&Path>) -> Result<Option<Draft>> {
    path.map(|path| Draft::for_setting(REPORT, path, &["html", "htm"])).transpose()
}
