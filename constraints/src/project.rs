//! A design on a target: its clock, its top module, and the files that its vendor's tools build from.

use mandelpipe_hdl::Timing;
use mandelpipe_hdl::link::SHORTEST_BIT;
use mandelpipe_hdl::{Design, Hierarchy, VerilogFile};
use serde_json::{Value, json};

use crate::ecp5::Placement;
use crate::family::FASTEST_MHZ;
use crate::pll::{Limits, Pll};
use crate::text::in_comment;
use crate::{Family, Target, fill};

/// How far a UART's rate may be from the host's. Ten bits allow 5% in all.
const BAUD_TOLERANCE: f64 = 0.02;

macro_rules! templates {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../templates/", $name)))),*] };
}

type Templates = &'static [(&'static str, &'static str)];
const VIVADO: Templates = templates!("vivado/mandelpipe.xdc", "vivado/build.tcl", "vivado/package.tcl");
const QUARTUS: Templates = templates!(
    "quartus/mandelpipe.qpf",
    "quartus/mandelpipe.qsf",
    "quartus/mandelpipe.sdc",
    "quartus/build.tcl",
    "quartus/timing.tcl",
    "quartus/mandelpipe_hw.tcl"
);
const ECP5: Templates = templates!("ecp5/mandelpipe.lpf", "ecp5/synth.ys", "ecp5/build.sh");
const BOARD: Templates = templates!("board/mandelpipe_board.v");

/// A part, a clock or a baud rate that no project can be made for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ProjectError(String);

/// A design on a target. Paths are relative to the generated folder, with the core in `rtl/`.
#[derive(Clone, Debug)]
pub struct Project {
    design: Design,
    target: Target,
    clock_mhz: f64,
    board: Option<BoardClocks>,
    flow: Flow,
}

/// The tools that build a project.
#[derive(Clone, Debug)]
enum Flow {
    Vivado,
    Quartus,
    Ecp5(Placement),
}

impl Flow {
    fn of(target: &Target, design: &Design) -> Result<Self, ProjectError> {
        match target.family {
            Family::Xilinx7 | Family::UltrascalePlus => Ok(Self::Vivado),
            Family::Cyclone5 | Family::Stratix10 | Family::Agilex7 => Ok(Self::Quartus),
            Family::Ecp5 => Placement::new(&target.part, design).map(Self::Ecp5).ok_or_else(|| {
                ProjectError(format!(
                    "--target {}: part = \"{}\": expected an ECP5's whole number, with its speed grade and \
                     package, such as LFE5U-85F-6BG381C",
                    target.name, target.part
                ))
            }),
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct BoardClocks {
    pll: Pll,
    baud: u32,
    clocks_per_bit: u32,
}

impl Project {
    /// Every flow's [`Project::bitstream`].
    pub const BITSTREAMS: [&str; 3] =
        ["vivado/out/mandelpipe.bit", "quartus/out/mandelpipe.sof", "mandelpipe.bit"];

    /// A baud rate that suits every clock that a PLL makes.
    #[doc(hidden)]
    pub const SURE_BAUD: u32 = 115_200;

    /// On a board the clock becomes the fastest that the PLL can make without exceeding `clock_mhz`.
    pub fn new(design: &Design, target: &Target, clock_mhz: f64, baud: u32) -> Result<Self, ProjectError> {
        let board = BoardClocks::of(target, clock_mhz, baud)?;
        let clock_mhz = board.map_or(clock_mhz, |board| board.pll.mhz);
        Ok(Self {
            design: design.clone(),
            target: target.clone(),
            clock_mhz,
            board,
            flow: Flow::of(target, design)?,
        })
    }

    /// Fails if the target can't have this clock and, on a board, this baud rate. With no target it fails
    /// if no part can have the clock.
    #[doc(hidden)]
    pub fn check_rates(target: Option<&Target>, clock_mhz: f64, baud: u32) -> Result<(), ProjectError> {
        target.map_or(Ok(None), |target| BoardClocks::of(target, clock_mhz, baud))?;
        let (parts, fastest) = match target {
            Some(target) => (format!("part of the {}", target.family), target.family.fastest_mhz()),
            None => ("FPGA that we know".into(), FASTEST_MHZ),
        };
        match clock_mhz > fastest {
            true => Err(ProjectError(format!(
                "--clock-mhz {clock_mhz}: no {parts} runs so fast; none passes {fastest} MHz"
            ))),
            false => Ok(()),
        }
    }

    /// What the user should know of a target that is not as it seems.
    pub fn warning(&self) -> Option<String> {
        let (target, board) = (&self.target, self.target.board.as_ref()?);
        if self.board.is_none() {
            return Some(format!("there is no board top for {}, so this is the core alone", target.family));
        }
        Target::built_in().into_iter().filter(|known| known.family == target.family).find_map(|known| {
            let twin = known.board.filter(|twin| board.lacks_ties_of(twin))?;
            Some(format!(
                "{} has the pins of {}, which needs `tie-high = {:?}` in [board]",
                target.name, known.name, twin.tie_high
            ))
        })
    }

    /// The target.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The clock that the core gets, and that timing is checked against.
    pub fn clock_mhz(&self) -> f64 {
        self.clock_mhz
    }

    /// The serial line's rate, if there is a board top.
    pub fn baud(&self) -> Option<u32> {
        self.board.map(|board| board.baud)
    }

    /// The command that builds the project.
    pub fn command(&self) -> &'static str {
        match self.flow {
            Flow::Vivado => "vivado -mode batch -source vivado/build.tcl",
            Flow::Quartus => "quartus_sh -t quartus/build.tcl",
            Flow::Ecp5(_) => "sh ecp5/build.sh",
        }
    }

    /// Where the build leaves a board's bitstream.
    pub fn bitstream(&self) -> &'static str {
        let [vivado, quartus, ecp5] = Self::BITSTREAMS;
        match self.flow {
            Flow::Vivado => vivado,
            Flow::Quartus => quartus,
            Flow::Ecp5(_) => ecp5,
        }
    }

    /// The command that loads the bitstream into the board, if the target tells enough for one.
    pub fn load_command(&self) -> Option<String> {
        let (board, bitstream) = (self.target.board.as_ref()?, self.bitstream());
        let position = board.jtag_position.map(|position| format!("@{position}")).unwrap_or_default();
        match (&self.flow, &board.loader_board) {
            (Flow::Quartus, _) => Some(format!("quartus_pgm -m jtag -o \"p;{bitstream}{position}\"")),
            (_, name) => name.as_ref().map(|name| format!("openFPGALoader --board {name} {bitstream}")),
        }
    }

    /// What nextpnr is run with, after `ecp5/synth.ys`, if the part is an ECP5.
    pub fn nextpnr_options(&self) -> Option<String> {
        let Flow::Ecp5(placement) = &self.flow else {
            return None;
        };
        let pins = if self.board.is_some() {
            "--textcfg ecp5/out/routed.config"
        } else {
            "--lpf-allow-unconstrained"
        };
        Some(format!(
            "{} --json ecp5/out/netlist.json --lpf ecp5/mandelpipe.lpf {pins} --report ecp5/out/report.json",
            placement.options()
        ))
    }

    /// Every file but the core's own Verilog, as path and text.
    pub fn files(&self) -> Vec<(String, String)> {
        let core = self.design.verilog();
        let (folder, around, top) = match (self.board, &self.flow) {
            (Some(board), _) => {
                let shell =
                    Hierarchy::shell(&self.design, (self.clock_mhz * 1e6) as u32, board.clocks_per_bit)
                        .verilog();
                ("board", shell, "mandelpipe_board")
            }
            (None, Flow::Ecp5(_)) => {
                ("ecp5", Hierarchy::harness(&self.design).verilog(), "mandelpipe_harness")
            }
            (None, _) => ("", Vec::new(), "mandelpipe"),
        };
        let around = around.into_iter().filter(|file| !core.contains(file));
        let mut files: Vec<_> = around.map(|file| (format!("{folder}/{}", file.name), file.text)).collect();
        let board_top = if self.board.is_some() { BOARD } else { &[] };

        let more = files.iter().map(|(path, _)| path.as_str()).chain(board_top.iter().map(|(path, _)| *path));
        let values = self.values(top, &core, more.collect());
        let scripts = match self.flow {
            Flow::Vivado => VIVADO,
            Flow::Quartus => QUARTUS,
            Flow::Ecp5(_) => ECP5,
        };
        files.extend(
            scripts.iter().chain(board_top).map(|&(path, text)| (path.into(), fill(path, text, &values))),
        );
        files
    }

    fn values(&self, top: &str, core: &[VerilogFile], more_sources: Vec<&str>) -> Value {
        let target = &self.target;
        let core: Vec<_> = core.iter().map(|file| format!("rtl/{}", file.name)).collect();
        let ports = self.design.ports().into_iter();
        let ports = ports.map(|port| json!({ "name": port.name, "bits": port.bits, "input": port.is_input }));
        let board = target.board.as_ref().zip(self.board).map(|(board, clocks)| {
            json!({
                "pins": board.pins(),
                "ties": board.ties(),
                "io_standard": board.io_standard,
                "config_voltage": board.config_voltage,
                "reset_active_low": board.reset_active_low,
                "mhz": format!("{:.6}", board.clock_mhz),
                "period": period(board.clock_mhz),
                "pll": clocks.pll,
                "baud": clocks.baud,
            })
        });
        let floorplan = match &self.flow {
            Flow::Ecp5(placement) => &placement.floorplan[..],
            _ => &[],
        };
        json!({
            "target": in_comment(&target.name),
            "part": target.part,
            "family": target.family.to_string(),
            "version": env!("CARGO_PKG_VERSION"),
            "top": top,
            "sources": core.iter().map(String::as_str).chain(more_sources).collect::<Vec<_>>(),
            "core_sources": core,
            "ports": ports.collect::<Vec<_>>(),
            "outstanding_bursts": Timing::of(&self.design).outstanding.depth,
            "mhz": format!("{:.6}", self.clock_mhz),
            "period": period(self.clock_mhz),
            "board": board,
            "nextpnr": self.nextpnr_options(),
            "floorplan": floorplan,
        })
    }
}

/// In nanoseconds, to the picosecond that the tools work in.
fn period(mhz: f64) -> String {
    format!("{:.3}", 1000.0 / mhz)
}

impl BoardClocks {
    fn of(target: &Target, clock_mhz: f64, baud: u32) -> Result<Option<Self>, ProjectError> {
        let board = target.board.as_ref().zip(Limits::of(target.family));
        board.map(|(board, limits)| Self::new(&limits, board.clock_mhz, clock_mhz, baud)).transpose()
    }

    fn new(limits: &Limits, oscillator_mhz: f64, clock_mhz: f64, baud: u32) -> Result<Self, ProjectError> {
        let range = limits.range();
        let refused = |why: String| ProjectError(format!("--clock-mhz {clock_mhz}: {why}"));
        if !range.contains(&clock_mhz) {
            return Err(refused(format!("the board's PLL makes {} to {} MHz", range.start(), range.end())));
        }
        let pll = limits.solve(oscillator_mhz, clock_mhz);
        let pll =
            pll.ok_or_else(|| refused(format!("the board's PLL can't make it from {oscillator_mhz} MHz")))?;
        let exact = pll.mhz * 1e6 / f64::from(baud);
        let clocks_per_bit = (exact.round() as u32).max(SHORTEST_BIT);
        if (exact / f64::from(clocks_per_bit) - 1.0).abs() > BAUD_TOLERANCE {
            return Err(ProjectError(format!(
                "--baud {baud}: a bit would be {exact:.2} clocks of {} MHz, and must be within 2% of a whole \
                 number from {SHORTEST_BIT}; {} always works",
                pll.mhz,
                Project::SURE_BAUD
            )));
        }
        Ok(Self { pll, baud, clocks_per_bit })
    }
}
