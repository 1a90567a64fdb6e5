//! What `generate` leaves in a folder.

mod firmware;
mod folder;
mod testbench;

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use folder::{Changes, Files, update};
use mandelpipe_constraints::text::{fill, in_comment};
use mandelpipe_constraints::{Board, Project, Target};
use serde_json::json;
use toml::Value;

use crate::analyse::clock::Clock;
use crate::error::require;
use crate::text::{markdown, shell_word};
use crate::{Design, Error, Job, Result, Scene};

pub(crate) const DESIGN_FILE: &str = "design.toml";
/// The version of the settings files: config files and `design.toml`.
pub(crate) const SETTINGS_VERSION: i64 = 1;
const RTL: &str = "rtl";

/// The core's own Verilog.
pub(crate) fn rtl(design: &Design) -> Vec<(String, String)> {
    design.verilog().into_iter().map(|file| (format!("{RTL}/{}", file.name), file.text)).collect()
}

/// A scene whose register values go into the folder.
pub(crate) struct StoredScene<'a> {
    pub scene: &'a Scene,
    pub job: &'a Job,
    /// What asks for it on the command line.
    pub flags: String,
}

/// Everything for a design, with a vendor's project and a scene's register values if there are any.
pub(crate) fn files(design: &Design, project: Option<&Project>, scene: Option<StoredScene>) -> Result<Files> {
    let mut files = rtl(design);
    let ports = design.ports().into_iter().map(|port| (port.name, port.is_input, port.bits));
    let about = |project: &Project| {
        let target = project.target();
        let port = target.board.as_ref().and_then(|board| board.serial_port.as_ref());
        json!({
            "target": markdown(&target.name),
            "part": target.part,
            "folder": project.folder(),
        "has_been_run": project.has_been_run(),
            "clock": Clock::of(project).to_string(),
            "baud": project.baud(),
            "command": project.command(),
            "bitstream": project.bitstream(),
            "pins": target.board.as_ref().map(Board::pins),
            "load": project.load_command(),
            "port": shell_word(port.map_or("/dev/ttyUSB0", String::as_str)),
            "notes": target.board.as_ref().map(|board| markdown(&board.notes)),
        })
    };
    let values = json!({
        "design": design.to_string(),
        "version": env!("CARGO_PKG_VERSION"),
        "sources": files.iter().map(|(path, _)| path).collect::<Vec<_>>(),
        "ports": ports.collect::<Vec<_>>(),
        "registers": firmware::register_table(design),
        "dwell_bits": design.dwell_bits(),
        "project": project.map(about),
        "scene": scene.as_ref().map(|stored| json!({ "name": stored.scene.to_string(), "flags": stored.flags })),
    });
    let filled = |name: &str, template| (name.into(), fill(name, template, &values));
    files.extend([
        filled("README.md", include_str!("../../../templates/handoff/README.md")),
        filled("mandelpipe.core", include_str!("../../../templates/handoff/mandelpipe.core")),
        (DESIGN_FILE.into(), design_toml(design, project)),
        ("firmware/mandelpipe.h".into(), firmware::header(design)),
    ]);
    files.extend(scene.map(|StoredScene { scene, job, .. }| {
        ("firmware/mandelpipe_scene.h".into(), firmware::scene_header(design, scene, job))
    }));
    if let Some(project) = project {
        files.extend(project.files());
        files.extend(copy_of(project.target()).map(|path| (path, project.target().text().into())));
    }
    files.extend(testbench::files(design)?);
    Ok(files.into_iter().map(|(path, text)| (path, text.into_bytes())).collect())
}

/// The bitstreams in a folder that were built from something else than it now holds.
pub(crate) fn outdated_bitstreams(folder: &Path, design: &Design, changes: &Changes) -> Vec<PathBuf> {
    let is_another = changes.altered.iter().any(|name| name.ends_with(".v") || name == DESIGN_FILE);
    Project::bitstreams(design.name())
        .into_iter()
        .map(|name| folder.join(name))
        .filter(|path| is_another && path.exists())
        .collect()
}

/// Where the folder keeps a user's own target file, so that it can be moved and still be whole.
fn copy_of(target: &Target) -> Option<String> {
    (Target::named(&target.name).as_ref() != Some(target))
        .then(|| format!("part/{}.toml", in_comment(&target.name).replace('/', "_")))
}

/// Every parameter is spelt out, so that the file means the same if a default ever changes.
fn design_toml(design: &Design, project: Option<&Project>) -> String {
    let typed =
        |(key, value): (String, String)| (key, value.parse().map_or(Value::String(value), Value::Integer));
    let mut settings: Vec<_> = design.parameters().into_iter().map(typed).collect();
    if let Some(project) = project {
        let target = project.target();
        settings.push(("target".into(), copy_of(target).unwrap_or(target.name.clone()).into()));
        settings.push(("clock-mhz".into(), project.clock_mhz().into()));
        settings.extend(project.baud().map(|baud| ("baud".into(), baud.into())));
    }
    let settings: String = settings.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
    format!(
        "# The design in {RTL}/. `verify --rtl` reads this file, and any command takes it as --config.\n\
         version = {SETTINGS_VERSION}\n{settings}"
    )
}

/// The Verilog in a generated folder as it is now, sorted by name.
pub(crate) fn read_rtl(folder: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    let rtl = folder.join(RTL);
    let mut files = Vec::new();
    for entry in fs::read_dir(&rtl).map_err(|cause| Error::file("read", &rtl, cause))? {
        let path = entry.map_err(|cause| Error::file("read", &rtl, cause))?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if !name.starts_with('.') && path.extension().is_some_and(|ending| ending == "v" || ending == "vh") {
            files.push((name, fs::read(&path).map_err(|cause| Error::file("read", &path, cause))?));
        }
    }
    require!(!files.is_empty(), "--rtl {}: there is no Verilog in {}", folder.display(), rtl.display());
    files.sort();
    Ok(files)
}
