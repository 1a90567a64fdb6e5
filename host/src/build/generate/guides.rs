//! The files that describe a generated folder: its README for people, and its core file for FuseSoC.

use mandelpipe_constraints::Project;
use mandelpipe_hdl::Port;
use serde::Serialize;

use super::cocotb;
use super::firmware::register_table;
use super::number_format::NumberGuide;
use super::templates::{filled, templates};
use super::vitis::flag_for_kernel;
use crate::analyse::clock::Clock;
use crate::text::{markdown, shell_word};
use crate::{Design, Scene};

/// Identifiers that YAML reads as something other than text, unless they are quoted.
const YAML_WORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

#[derive(Serialize)]
struct FolderValues<'a> {
    core: &'a str,
    core_in_yaml: String,
    design: String,
    version: &'static str,
    sources: Vec<String>,
    /// Each port's name, whether it is an input, and its bits.
    ports: Vec<(String, bool, u32)>,
    registers: String,
    is_stream: bool,
    dwell_bits: u32,
    /// The file of our model of a vendor's primitive, if the core has one.
    primitive: Option<String>,
    project: Option<ProjectGuide<'a>>,
    scene: Option<SceneGuide<'a>>,
    /// The cocotb test's scene, and the most pixels and the highest max_iter that it may have.
    cocotb: (String, u64, u32),
    numbers: NumberGuide,
}

#[derive(Serialize)]
struct ProjectGuide<'a> {
    target: String,
    part: &'a str,
    /// The flow's folder, and what it holds.
    folder: (&'static str, String),
    has_been_run: bool,
    clock: String,
    baud: Option<u32>,
    command: &'a str,
    bitstream: String,
    pins: Option<Vec<(String, String)>>,
    load: Option<String>,
    port: String,
    notes: Option<String>,
    /// The screen's mode.
    video: Option<String>,
    has_dies: bool,
    has_kernel: bool,
    flag_for_kernel: Option<String>,
}

#[derive(Serialize)]
struct SceneGuide<'a> {
    name: String,
    flags: &'a str,
    is_tested: bool,
}

/// `sources` are the paths of the core's Verilog. A scene comes with the flags that ask for it. `tested` is the
/// cocotb test's scene.
pub(super) fn files(
    design: &Design,
    sources: Vec<String>,
    ports: Vec<Port>,
    project: Option<&Project>,
    scene: Option<(&Scene, &str)>,
    tested: &Scene,
    numbers: NumberGuide,
) -> Vec<(String, String)> {
    let core = design.name().as_str();
    let needs_quotes = YAML_WORDS.iter().any(|word| word.eq_ignore_ascii_case(core));
    let values = FolderValues {
        core,
        core_in_yaml: if needs_quotes { format!("\"{core}\"") } else { core.into() },
        design: design.to_string(),
        version: env!("CARGO_PKG_VERSION"),
        sources,
        ports: ports.into_iter().map(|port| (port.name, port.is_input, port.bits)).collect(),
        registers: register_table(design),
        is_stream: design.is_stream(),
        dwell_bits: design.dwell_bits(),
        primitive: design.primitive_model().map(|model| model.name),
        project: project.map(ProjectGuide::of),
        scene: scene.map(|(scene, flags)| SceneGuide {
            name: scene.to_string(),
            flags,
            is_tested: cocotb::can_draw(scene),
        }),
        cocotb: (tested.to_string(), cocotb::MAX_PIXELS, cocotb::MAX_ITER),
        numbers,
    };
    filled(templates! { "README.md" from "README.md", "NAME.core" from "mandelpipe.core", }, design, &values)
}

impl<'a> ProjectGuide<'a> {
    fn of(project: &'a Project) -> Self {
        let (target, board) = (project.target(), project.target().board.as_ref());
        let connector = project.raster().and(target.connector());
        Self {
            target: markdown(&target.name),
            part: &target.part,
            folder: project.folder(),
            has_been_run: project.has_been_run(),
            clock: Clock::of(project).to_string(),
            baud: project.baud(),
            command: project.command(),
            bitstream: project.bitstream(),
            pins: project.pins(),
            load: project.load_command(),
            port: shell_word(board.and_then(|board| board.serial_port.as_deref()).unwrap_or("/dev/ttyUSB0")),
            notes: connector.map(|it| &it.notes).or(board.map(|it| &it.notes)).map(|notes| markdown(notes)),
            video: project.raster().map(|raster| raster.mode.to_string()),
            has_dies: target.dies > 1,
            has_kernel: project.kernel().is_some(),
            flag_for_kernel: flag_for_kernel(project),
        }
    }
}
