//! The files that `synth` gives its tools: generated ones, or those of a generated folder as it is now.

use std::fs;
use std::path::Path;

use mandelpipe_constraints::Project;
use mandelpipe_hdl::Hierarchy;

use super::generate::{self, BOARD_FOLDER, RTL_FOLDER, read_verilog, unread_warning};
use crate::events::Reporter;
use crate::system::files::{plain_name, with_lf};
use crate::{Design, Error, Result};

/// Paths, as in a generated folder, and their texts.
type Files = Vec<(String, String)>;

pub(crate) struct BuildInputs {
    pub files: Files,
    /// Whether any of them differs from the generated one.
    pub is_edited: bool,
}

impl BuildInputs {
    pub fn generated(design: &Design, project: Option<&Project>) -> Self {
        let mut files = generate::rtl(&Hierarchy::core(design));
        files.extend(project.into_iter().flat_map(Project::files));
        Self { files, is_edited: false }
    }

    /// Takes the core's Verilog from a folder. If the folder was generated for this project, its board's Verilog, its
    /// harness and its constraints are taken too.
    pub fn take_from(
        &mut self,
        folder: &Path,
        project: Option<&Project>,
        is_its_project: bool,
        reporter: &Reporter,
    ) -> Result<()> {
        self.replace_verilog(folder, RTL_FOLDER)?;
        reporter.warn(unread_warning(folder));
        if is_its_project && !self.verilog_in(BOARD_FOLDER).is_empty() {
            self.replace_verilog(folder, BOARD_FOLDER)?;
        }
        let Some(script) = project.and_then(Project::build_steps).map(|steps| &steps.synthesis_script) else {
            return Ok(());
        };
        let is_source = |line: &&str| line.starts_with("read_verilog ") && line.ends_with(".v");
        let commands = |text: &str| {
            text.lines().filter(|line| !is_source(line)).map(|line| format!("{line}\n")).collect::<String>()
        };
        let is_for_tools =
            |path: &str| is_its_project && Path::new(path).parent() == Path::new(script).parent();
        for (path, text) in self.files.iter_mut().filter(|(path, _)| is_for_tools(path)) {
            let file = folder.join(&*path);
            let found = with_lf(&fs::read(&file).map_err(|cause| Error::file("read", &file, cause))?);
            // A script can run any program, so a folder's own is left for its user to run.
            if path == script || path.ends_with(".sh") {
                let unused =
                    format!("{} is not today's generated script, and is not run here", file.display());
                reporter.warn((commands(&found) != commands(text)).then_some(unused));
            } else {
                self.is_edited |= found != *text;
                *text = found;
            }
        }
        let sources = self.files.iter().map(|(path, _)| path).filter(|path| path.ends_with(".v"));
        let sources: String = sources.map(|path| format!("read_verilog {path}\n")).collect();
        let (_, text) =
            self.files.iter_mut().find(|(path, _)| path == script).expect("a project has its script");
        *text = sources + &commands(text);
        Ok(())
    }

    /// The Verilog in one of the folders, by its file names.
    pub fn verilog_in(&self, inner: &str) -> Files {
        let named = |(path, text): &(String, String)| {
            Some((path.strip_prefix(inner)?.strip_prefix('/')?.into(), text.clone()))
        };
        self.files.iter().filter_map(named).collect()
    }

    /// Unedited files keep their order, since the tools' results depend on it.
    fn replace_verilog(&mut self, folder: &Path, inner: &str) -> Result<()> {
        let (generated, mut names) = (self.verilog_in(inner), Vec::new());
        let mut found = Files::new();
        for (name, text) in read_verilog(folder, inner)? {
            names.push(plain_name(&name, &names));
            found.push((names[names.len() - 1].clone(), with_lf(&text)));
        }
        found.sort_by_key(|(name, _)| generated.iter().position(|(known, _)| known == name));
        self.is_edited |= found != generated;
        let is_inner = |path: &String| Path::new(path).starts_with(inner);
        let start = self.files.iter().position(|(path, _)| is_inner(path)).unwrap_or(0);
        self.files.retain(|(path, _)| !is_inner(path));
        self.files
            .splice(start..start, found.into_iter().map(|(name, text)| (format!("{inner}/{name}"), text)));
        Ok(())
    }
}
