//! Writing generated files without ever losing one that isn't ours.
//!
//! A manifest in the folder, in `sha256sum`'s format, says what was written there last.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path};

use crate::error::require;
use crate::setting::{FORCE, OUT};
use crate::system::files::{AtomicFile, LockedFolder, NewFolders, commit, sha256, with_lf};
use crate::{Error, Result};

const MANIFEST: &str = ".mandelpipe.sha256";

/// Contents by path, relative to the folder and with `/` between the parts.
pub(crate) type Files = BTreeMap<String, Vec<u8>>;

/// What became of the files that a folder held, by their paths in it.
#[derive(Default)]
pub(crate) struct Changes {
    /// The files that were replaced by something else, or are to be removed.
    pub altered: Vec<String>,
    pub removed: Vec<String>,
}

/// Makes the folder hold `files`, and no file of an earlier run that they don't include.
pub(crate) fn update(folder: &LockedFolder, files: &Files, force: bool) -> Result<Changes> {
    let folder = folder.path();
    let manifest = read(&folder.join(MANIFEST))?.unwrap_or_default();
    let manifest = String::from_utf8_lossy(&manifest);
    let stays_inside =
        |name: &str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    let written =
        manifest.lines().filter_map(|line| line.split_once("  ")).map(|(digest, name)| (name, digest));
    let written: BTreeMap<_, _> = written.filter(|(name, _)| stays_inside(name)).collect();
    let stale: Vec<_> = written.keys().copied().filter(|&name| !files.contains_key(name)).collect();

    let (mut in_the_way, mut changes) = (String::new(), Changes::default());
    for name in files.keys().map(String::as_str).chain(stale.iter().copied()) {
        let path = folder.join(name);
        let present =
            read(&path)?.filter(|present| files.get(name).is_none_or(|new| with_lf(new) != with_lf(present)));
        changes.altered.extend(present.as_ref().map(|_| name.into()));
        match (present, written.get(name)) {
            (Some(present), Some(&ours)) if sha256(&present) != ours && sha256(with_lf(&present)) != ours => {
                in_the_way += &format!("\n  {} was edited", path.display())
            }
            (Some(_), None) => in_the_way += &format!("\n  {} was not written by mandelpipe", path.display()),
            _ => {}
        }
    }
    require!(
        force || in_the_way.is_empty(),
        OUT,
        "{}: nothing was written, since these files would be lost; move them or pass {FORCE}{in_the_way}",
        folder.display()
    );

    let manifest: String =
        files.iter().map(|(name, contents)| format!("{}  {name}\n", sha256(contents))).collect();
    let mut folders = NewFolders::default();
    let write = |(name, contents): (&str, &[u8])| {
        let path = folder.join(name);
        folders.make(path.parent().unwrap_or(folder))?;
        AtomicFile::new(&path)?.filled(contents)
    };
    let all = files.iter().map(|(name, contents)| (name.as_str(), &contents[..]));
    commit(all.chain([(MANIFEST, manifest.as_bytes())]).map(write).collect::<Result<_>>()?)?;
    for name in stale.into_iter().filter(|name| folder.join(name).exists()) {
        let path = folder.join(name);
        fs::remove_file(&path).map_err(|cause| Error::file("remove", &path, cause))?;
        // This succeeds only if the file was the last in its folder.
        let _ = path.parent().map(fs::remove_dir);
        changes.removed.push(name.into());
    }
    Ok(changes)
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::metadata(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Ok(found) if !found.is_file() => Err(Error::file("write", path, "it is not a regular file")),
        _ => fs::read(path).map(Some).map_err(|cause| Error::file("use", path, cause)),
    }
}
