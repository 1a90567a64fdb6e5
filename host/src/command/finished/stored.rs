//! The design that a build was made from, where a generated folder tells it.

use std::path::{Path, PathBuf};

use super::FinishedRequest;
use crate::build::generate::DESIGN_FILE;
use crate::build::reports::SCRIPT_FOLDERS;
use crate::setup::stored::{Storable, contradiction, fixed};
use crate::{Error, Result};

/// The `design.toml` in a folder, or above it if it is one that our scripts lie in or write to.
pub(super) fn design_file(folder: &Path) -> Option<PathBuf> {
    let real = folder.canonicalize().ok()?;
    let inner = SCRIPT_FOLDERS.iter().flat_map(|inner| Path::new(inner).ancestors());
    let above = inner
        .filter(|inner| real.ends_with(inner))
        .filter_map(|inner| real.ancestors().nth(inner.iter().count()));
    [folder].into_iter().chain(above).map(|folder| folder.join(DESIGN_FILE)).find(|file| file.is_file())
}

impl FinishedRequest {
    /// The request with the file's design, which it may repeat and must not contradict. The file's target and
    /// clock only fill gaps, since the reports are checked against those.
    pub(super) fn with_design_of(&self, file: &Path) -> Result<Self> {
        let mut stored = self.clone();
        let Self { design, scene, clock_mhz, video, .. } = &mut stored;
        Storable { design, format: &mut scene.format, clock_mhz, baud: &mut None, video }.take_from(file)?;
        let [asked, built] = [self, &stored].map(|request| fixed(&request.design, request.scene.format));
        contradiction(asked, built).map_or(Ok(stored), |(setting, asked, built)| {
            Err(Error::about(
                setting,
                format!("{asked}: {} says that the design has {built}", file.display()),
            ))
        })
    }
}
