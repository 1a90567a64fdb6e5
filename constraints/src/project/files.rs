//! A project's files, and the values that their templates are filled with.

use std::num::NonZeroU8;

use mandelpipe_hdl::{Hierarchy, Timing};
use serde::Serialize;

use super::Project;
use super::clock_text::{ClockValues, pll_verilog};
use super::kernel::{self, Kernel};
use super::rates::BoardClocks;
use super::screen::{self, ScreenValues};
use crate::family::BoardTop;
use crate::flow::{Scripts, Toolchain, memory_port_parameters, named, templates};
use crate::text::{fill, in_comment};
use crate::{Board, Connector};

const BOARD_TOP: &[(&str, &str)] = templates!("board/NAME_board.v");
const DIES: &[(&str, &str)] = templates!("vivado/dies.tcl");

#[derive(Serialize)]
struct ProjectValues<'a> {
    /// The core's.
    name: &'a str,
    target: String,
    part: &'a str,
    family: &'static str,
    version: &'static str,
    /// The module that is built.
    top: String,
    /// All the Verilog under that module.
    sources: Vec<String>,
    core_sources: Vec<String>,
    ports: Vec<PortValues<'a>>,
    is_stream: bool,
    outstanding_bursts: u32,
    memory_port_parameters: [(&'static str, String); 6],
    core: ClockValues,
    board: Option<BoardValues<'a>>,
    video: Option<ScreenValues<'a>>,
    dies: &'a [Vec<String>],
    tools: &'a Toolchain,
    kernel: Option<&'a Kernel>,
}

#[derive(Serialize)]
struct PortValues<'a> {
    name: &'a str,
    bits: u32,
    is_input: bool,
}

#[derive(Serialize)]
struct BoardValues<'a> {
    pins: Vec<PinValues<'a>>,
    /// The ports that no clock times, with spaces between them.
    untimed_inputs: String,
    ties: Vec<(String, bool)>,
    config_voltage: Option<f64>,
    reset_active_low: bool,
    oscillator: ClockValues,
    baud: u32,
    pll_verilog: String,
    pll_constraints: &'static [&'static str],
    synchroniser: Option<&'static str>,
}

#[derive(Serialize)]
struct PinValues<'a> {
    port: String,
    pin: String,
    io_standard: &'a str,
    /// `UP` or `DOWN`, for an input that nothing may be driving.
    pull: Option<&'static str>,
    /// In mA.
    drive: Option<NonZeroU8>,
}

impl Project {
    /// Every file but the core's own Verilog, as path and text.
    pub fn files(&self) -> Vec<(String, String)> {
        let mut files = Vec::new();
        for file in self.flows.iter().flat_map(|(scripts, tools)| self.files_for(scripts, tools)) {
            // Every flow has the same files in `board/`.
            if !files.contains(&file) {
                files.push(file);
            }
        }
        files
    }

    fn files_for(&self, scripts: &Scripts, tools: &Toolchain) -> Vec<(String, String)> {
        let mut files = self.around_core(scripts);
        let board_top = match (self.clocks, &self.screen) {
            (Some(_), Some(_)) => screen::TEMPLATES,
            (Some(_), None) => BOARD_TOP,
            (None, _) => &[],
        };
        let is_vivado = matches!(tools, Toolchain::Vivado(_));
        let kernel = if is_vivado && self.kernel().is_some() { kernel::TEMPLATES } else { &[] };
        let dies = if is_vivado && !self.dies.is_empty() { DIES } else { &[] };
        let path = |pattern: &str| named(&pattern.replace("video/", "board/"), self.design.name());

        let more_sources = files.iter().map(|(path, _)| path.clone());
        let more_sources = more_sources.chain(board_top.iter().map(|(pattern, _)| path(pattern)));
        let values = self.values(self.top(scripts), more_sources, tools);
        let own = scripts.templates.iter().map(|(pattern, text)| (pattern.as_str(), *text));
        let templates = own.chain([board_top, kernel, dies].concat());
        files.extend(templates.map(|(pattern, text)| (path(pattern), fill(pattern, text, &values))));
        files
    }

    /// The modules of a board's shell or of a harness, less those that the core has too.
    fn around_core(&self, scripts: &Scripts) -> Vec<(String, String)> {
        let (design, clock_hz) = (&self.design, (self.clock_mhz * 1e6) as u32);
        let (folder, files) = match (self.clocks, &self.screen) {
            (Some(clocks), Some(screen)) => ("board", screen.shell(clocks).verilog(design)),
            (Some(clocks), None) => {
                ("board", Hierarchy::shell(design, clock_hz, clocks.clocks_per_bit).verilog())
            }
            (None, _) if scripts.needs_harness => (scripts.folder, Hierarchy::harness(design).verilog()),
            (None, _) => return Vec::new(),
        };
        let own = files.into_iter().filter(|file| !self.core.contains(file));
        own.map(|file| (format!("{folder}/{}", file.name), file.text)).collect()
    }

    /// The module that is built.
    fn top(&self, scripts: &Scripts) -> String {
        let name = self.design.name();
        match self.clocks {
            Some(_) => format!("{name}_board"),
            None if scripts.needs_harness => format!("{name}_harness"),
            None => name.to_string(),
        }
    }

    fn values<'a>(
        &'a self,
        top: String,
        more_sources: impl Iterator<Item = String>,
        tools: &'a Toolchain,
    ) -> ProjectValues<'a> {
        let (target, family) = (&self.target, self.target.family.record());
        let core_sources: Vec<_> = self.core.iter().map(|file| format!("rtl/{}", file.name)).collect();
        let ports = self.ports.iter();
        let ports =
            ports.map(|port| PortValues { name: &port.name, bits: port.bits, is_input: port.is_input });
        let board = target.board.as_ref().zip(family.board_top.as_ref()).zip(self.clocks);
        ProjectValues {
            name: self.design.name().as_str(),
            target: in_comment(&target.name),
            part: &target.part,
            family: family.name,
            version: env!("CARGO_PKG_VERSION"),
            top,
            sources: core_sources.iter().cloned().chain(more_sources).collect(),
            core_sources,
            ports: ports.collect(),
            is_stream: self.design.is_stream(),
            outstanding_bursts: Timing::of(&self.design).outstanding.depth,
            memory_port_parameters: memory_port_parameters(&self.design),
            core: ClockValues::of(self.clock_mhz),
            board: board.map(|((board, top), clocks)| self.board_values(board, top, clocks)),
            video: board
                .zip(self.screen.as_ref())
                .map(|(((board, top), _), screen)| screen.values(top, board.clock_mhz)),
            dies: &self.dies,
            tools,
            kernel: self.kernel(),
        }
    }

    fn board_values<'a>(&'a self, board: &'a Board, top: &BoardTop, clocks: BoardClocks) -> BoardValues<'a> {
        let connector = self.screen.as_ref().map(|screen| &screen.connector);
        let buttons = connector.map(Connector::buttons).unwrap_or_default();
        let pin = |(port, pin): (String, String)| {
            let own = connector.filter(|_| port.starts_with("video_"));
            let io_standard = own.and_then(|it| it.io_standard.as_deref()).unwrap_or(&board.io_standard);
            let pull = match buttons.iter().find(|button| button.port == port) {
                Some(button) => Some(if button.is_active_low { "UP" } else { "DOWN" }),
                None => (port == "uart_rx").then_some("UP"),
            };
            PinValues { port, pin, io_standard, pull, drive: own.and_then(|it| it.drive) }
        };
        let pins: Vec<_> = self.pins().into_iter().flatten().map(pin).collect();
        let pressed = pins.iter().map(|pin| &*pin.port).filter(|port| port.starts_with("button"));
        BoardValues {
            untimed_inputs: pressed.chain(["uart_rx"]).collect::<Vec<_>>().join(" "),
            pins,
            ties: board.ties(),
            config_voltage: board.config_voltage,
            reset_active_low: board.reset_active_low,
            pll_verilog: pll_verilog(top, clocks.pll, ("oscillator", board.clock_mhz), "", false),
            oscillator: ClockValues::of(board.clock_mhz),
            baud: clocks.baud,
            pll_constraints: top.pll_constraints,
            synchroniser: top.synchroniser,
        }
    }
}
