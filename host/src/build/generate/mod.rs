//! What `generate` leaves in a folder.

mod cocotb;
mod drivers;
mod firmware;
mod folder;
mod guides;
mod integration;
mod number_format;
mod templates;
mod testbench;
mod vitis;

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use folder::{Changes, Files, update};
use mandelpipe_constraints::text::in_comment;
use mandelpipe_constraints::{Project, Target};
use mandelpipe_hdl::Hierarchy;
use number_format::NumberGuide;
use toml::Value;
pub(crate) use vitis::flag_for_kernel;

use crate::error::require;
use crate::setting::{NAME, RTL, VIDEO, VIDEO_ROWS};
use crate::system::files::SETTINGS_VERSION;
use crate::{Design, Error, Job, Name, Result, Scene};

pub(crate) const DESIGN_FILE: &str = "design.toml";
pub(crate) const RTL_FOLDER: &str = "rtl";
pub(crate) const BOARD_FOLDER: &str = "board";

/// The core's own Verilog.
pub(crate) fn rtl(core: &Hierarchy) -> Vec<(String, String)> {
    core.verilog().into_iter().map(|file| (format!("{RTL_FOLDER}/{}", file.name), file.text)).collect()
}

/// A scene whose register values go into the folder.
pub(crate) struct StoredScene<'a> {
    pub scene: &'a Scene,
    pub job: &'a Job,
    /// What asks for it on the command line.
    pub flags: String,
    /// The same for `render`, which knows of no layout and of no limit to max_iter.
    pub render_flags: String,
}

/// Everything for a design, with a vendor's project and a scene's register values if there are any.
pub(crate) fn files(design: &Design, project: Option<&Project>, scene: Option<StoredScene>) -> Result<Files> {
    let hierarchy = Hierarchy::core(design);
    let mut files = rtl(&hierarchy);
    let sources = files.iter().map(|(path, _)| path.clone()).collect();
    let ports = hierarchy.ports();
    files.extend(integration::files(design, &ports, scene.as_ref().map(|stored| (stored.scene, stored.job))));

    // The README's worked number and the cocotb test fall back on the testbench's first scene.
    let small = testbench::small_scene(design, None)?;
    let (tested, layout) = match scene.as_ref().filter(|stored| cocotb::can_draw(stored.scene)) {
        Some(stored) => (stored.scene, Some(stored.job.layout)),
        None => (&small, None),
    };
    files.extend(cocotb::files(design, tested, layout)?);
    let numbers =
        NumberGuide::of(design, scene.as_ref().map_or(&small.job(design, None)?, |stored| stored.job));
    let with_flags = scene.as_ref().map(|stored| (stored.scene, &*stored.flags));
    files.extend(guides::files(design, sources, ports, project, with_flags, tested, numbers));
    files.push((DESIGN_FILE.into(), design_toml(design, project)));
    files.extend(drivers::files(design, project));
    if let Some((kernel, stored)) = project.and_then(Project::kernel).zip(scene.as_ref()) {
        files.extend(vitis::files(design, kernel, stored.scene, &stored.render_flags));
    }
    files.extend(scene.iter().flat_map(|stored| firmware::scene_header(design, stored.scene, stored.job)));
    if let Some(project) = project {
        files.extend(project.files());
        files.extend(copy_of(project.target()).map(|path| (path, project.target().text().into())));
    }
    files.extend(testbench::files(design)?);
    files.extend(design.primitive_model().map(|model| (format!("sim/{}", model.name), model.text)));
    Ok(files.into_iter().map(|(path, text)| (path, text.into_bytes())).collect())
}

/// The bitstreams in a folder that were built from something else than it now holds, under the
/// design's name or one that the folder had before.
pub(crate) fn outdated_bitstreams(folder: &Path, design: &Design, changes: &Changes) -> Vec<PathBuf> {
    let is_built = |name: &str| name.ends_with(".v") && !name.starts_with(integration::FOLDER);
    let is_another = changes.altered.iter().any(|name| is_built(name) || name == DESIGN_FILE);
    let former = changes.removed.iter().filter_map(|file| file.strip_suffix(".core")?.parse().ok());
    let bitstreams = former.chain([design.name().clone()]).flat_map(|name| Project::bitstreams(&name));
    bitstreams.map(|name| folder.join(name)).filter(|path| is_another && path.exists()).collect()
}

/// Where the folder keeps a user's own target file, so that it can be moved and still be whole.
fn copy_of(target: &Target) -> Option<String> {
    (Target::named(&target.name).as_ref() != Some(target))
        .then(|| format!("part/{}.toml", in_comment(&target.name).replace('/', "_")))
}

/// Every parameter is spelt out, so that the file means the same if a default ever changes. The
/// usual name is not: a file without one will always mean it.
fn design_toml(design: &Design, project: Option<&Project>) -> String {
    let typed = |(key, value): (String, String)| match (value.parse(), value.parse()) {
        (Ok(number), _) => (key, Value::Integer(number)),
        (_, Ok(is_on)) if key != NAME.key() => (key, Value::Boolean(is_on)),
        _ => (key, Value::String(value)),
    };
    let is_stored = |(key, _): &(String, String)| key != NAME.key() || *design.name() != Name::default();
    let mut settings: Vec<_> = design.parameters().into_iter().filter(is_stored).map(typed).collect();
    if let Some(project) = project {
        let target = project.target();
        settings.push(("target".into(), copy_of(target).unwrap_or(target.name.clone()).into()));
        settings.push(("clock-mhz".into(), project.clock_mhz().into()));
        settings.extend(project.baud().map(|baud| ("baud".into(), baud.into())));
        if let Some(raster) = project.raster() {
            settings.push((VIDEO.key().into(), raster.mode.to_string().into()));
            settings.push((VIDEO_ROWS.key().into(), raster.rows.into()));
        }
    }
    let settings: String = settings.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
    format!(
        "# The design in {RTL_FOLDER}/. `verify --rtl` reads this file, and any command takes it as --config.\n\
         version = {SETTINGS_VERSION}\n{settings}"
    )
}

/// The Verilog in a generated folder as it is now, sorted by name.
pub(crate) fn read_rtl(folder: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    read_verilog(folder, RTL_FOLDER)
}

/// The same for what surrounds the core on a board.
pub(crate) fn read_board(folder: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    read_verilog(folder, BOARD_FOLDER)
}

/// Warns of the files in a generated folder's `rtl/` that [`read_rtl`] leaves out, such as a table for `$readmemh`.
pub(crate) fn unread_warning(folder: &Path) -> Option<String> {
    let rtl = folder.join(RTL_FOLDER);
    let unread: Vec<_> = visible_names(&rtl)
        .ok()?
        .into_iter()
        .map(|(name, _)| name)
        .filter(|name| !is_verilog(name))
        .collect();
    (!unread.is_empty()).then(|| {
        format!("only the .v and .vh files in {} are used, and not {}", rtl.display(), unread.join(", "))
    })
}

fn is_verilog(name: &str) -> bool {
    name.ends_with(".v") || name.ends_with(".vh")
}

/// The name and the path of all that a folder holds and that isn't hidden, sorted.
fn visible_names(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let named = |entry: fs::DirEntry| (entry.file_name().to_string_lossy().into_owned(), entry.path());
    let all = fs::read_dir(folder).and_then(|entries| entries.map(|entry| entry.map(named)).collect());
    let mut all: Vec<_> = all.map_err(|cause| Error::file("read", folder, cause))?;
    all.retain(|(name, _)| !name.starts_with('.'));
    all.sort();
    Ok(all)
}

pub(crate) fn read_verilog(folder: &Path, inner: &str) -> Result<Vec<(String, Vec<u8>)>> {
    let rtl = folder.join(inner);
    let mut files = Vec::new();
    for (name, path) in visible_names(&rtl)?.into_iter().filter(|(name, _)| is_verilog(name)) {
        files.push((name, fs::read(&path).map_err(|cause| Error::file("read", &path, cause))?));
    }
    require!(!files.is_empty(), RTL, "{}: there is no Verilog in {}", folder.display(), rtl.display());
    Ok(files)
}
