//! A folder of numbered frames, which never holds those of two zooms.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::path::ZoomPath;
use crate::error::require;
use crate::scene::text_in_png;
use crate::setting::{FORCE, OUT};
use crate::system::files::LockedFolder;
use crate::{Error, Location, Result, Scene};

pub(super) struct FrameFolder(LockedFolder);

/// What a folder holds, by the frames' numbers.
#[derive(Default)]
pub(super) struct FoundFrames {
    /// The frames that belong to this zoom.
    pub kept: BTreeSet<u32>,
    /// Files that would be taken for this zoom's frames, and are not.
    pub foreign: Vec<u32>,
}

fn name(number: u32) -> String {
    format!("{number:05}.png")
}

impl FrameFolder {
    pub fn open(folder: &Path) -> Result<Self> {
        LockedFolder::take(OUT, folder).map(Self)
    }

    pub fn file(&self, number: u32) -> PathBuf {
        self.0.path().join(name(number))
    }

    /// Classifies the numbered files. One that isn't this zoom's is an error, unless `force` allows its removal.
    pub fn survey(&self, path: &ZoomPath, first_frame: u32, force: bool) -> Result<FoundFrames> {
        let names = self.0.names()?;
        let number_of = |file: &String| file.strip_suffix(".png")?.parse().ok().filter(|&n| name(n) == *file);
        let mut found = FoundFrames::default();
        for number in names.iter().filter_map(number_of).collect::<BTreeSet<_>>() {
            let file = self.file(number);
            let text = text_in_png(&file).ok().flatten();
            let frame =
                saved_format(&file).filter(|_| number < path.frames).and_then(|it| path.frame_in(number, it));
            if text.is_some() && text == frame.map(|frame| frame.saved_text()) {
                found.kept.insert(number);
                continue;
            }
            let (shown, is_redrawn) = (file.display(), (first_frame..path.frames).contains(&number));
            require!(
                text.is_some() || is_redrawn,
                OUT,
                ": {shown} would end up in the film, and mandelpipe didn't draw it; move it, or take another folder"
            );
            require!(
                force,
                OUT,
                ": {shown} is not this zoom's frame {number}; take another folder, or replace it with {FORCE}"
            );
            found.foreign.push(number);
        }
        Ok(found)
    }

    pub fn remove(&self, number: u32) -> Result<()> {
        let file = self.file(number);
        fs::remove_file(&file).map_err(|cause| Error::file("remove", &file, cause))
    }
}

fn saved_format(file: &Path) -> Option<crate::Format> {
    Scene::builder().located(&Location::load(file, None).ok()?).format
}
