//! What must be known of a flow.

use mandelpipe_hdl::Name;

use crate::Board;

/// A flow's files and commands. In a path or a description, `NAME` stands for the core's name.
#[derive(Clone, Debug)]
pub(crate) struct Scripts {
    /// Where its files go in the generated folder.
    pub folder: &'static str,
    /// What that holds, for the folder's README.
    pub contents: &'static str,
    /// Each file's path and template.
    pub templates: Vec<(String, &'static str)>,
    /// What builds the project.
    pub command: String,
    /// Where the build leaves a board's bitstream.
    pub bitstream: String,
    /// The command that loads a bitstream into a board, if the target tells enough for one.
    pub load_command: fn(&Board, &str) -> Option<String>,
    /// Whether every port must be a pin, so that the core alone needs a harness.
    pub needs_harness: bool,
    /// Whether the tests run the real tools, and not only stand-ins.
    pub has_been_run: bool,
}

/// A template's path in the generated folder is its path in `templates/`.
macro_rules! templates {
    ($($path:literal),*) => {
        &[$(($path, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/templates/", $path)))),*]
    };
}

pub(crate) use templates;

/// Such templates, for [`Scripts`].
pub(super) fn owned(templates: &[(&str, &'static str)]) -> Vec<(String, &'static str)> {
    templates.iter().map(|&(path, text)| (path.into(), text)).collect()
}

/// A path or a description of [`Scripts`], for the core of this name.
pub(crate) fn named(pattern: &str, name: &Name) -> String {
    pattern.replace("NAME", name.as_str())
}

pub(super) fn open_fpga_loader(board: &Board, bitstream: &str) -> Option<String> {
    board.loader_board.as_ref().map(|name| format!("openFPGALoader --board {name} {bitstream}"))
}
