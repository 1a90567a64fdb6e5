//! `mandelpipe verify`

mod results;
mod running;
mod scenes;

use std::path::PathBuf;

use clap::Args;

use super::backend::ReferenceFlags;
use super::console::{Answer, Console};
use super::flags::{DesignFlags, OutputFlags, PlaceFlags, PlatformFlags, ReportFlags, SceneFlags};
use super::invocation::Invocation;
use super::part::DEFAULT_BAUD;
use super::setup::Setup;
use super::values::{whole, whole_in};
use crate::board::Driver;
use crate::build::generate::DESIGN_FILE;
use crate::compute::frames::require_memory;
use crate::error::require;
use crate::system::files::Draft;
use crate::{Backend, Crop, Design, Result, Scene, Simulator};

/// A frame that takes a few seconds over a serial line.
const BOARD_SIDE: u32 = 256;

#[derive(Args)]
#[command(after_help = "Examples:\n  mandelpipe verify --units 2 --unroll 8\n  \
                        mandelpipe verify --rtl build --random 100 --stall-seed 1 --junit results.xml\n  \
                        mandelpipe verify --serial /dev/ttyUSB0 --resolution 640x480 -o board.png")]
pub(super) struct Flags {
    /// What runs the design [default: verilator, or icarus if only that is installed]
    #[arg(long, ignore_case = true)]
    simulator: Option<Simulator>,
    /// Check the rtl/ that `generate` wrote in this folder, as it is now
    #[arg(long, value_name = "DIR")]
    rtl: Option<PathBuf>,
    /// Stall every AXI channel at random, from this seed
    #[arg(long, value_name = "N", value_parser = whole::<u64>)]
    stall_seed: Option<u64>,
    /// Save the waveforms, as .vcd
    #[arg(long, value_name = "FILE", conflicts_with = "random")]
    vcd: Option<PathBuf>,
    /// Run so many random scenes on one build, 1 to 100000; scene flags that you give stay fixed
    #[arg(long, value_name = "N", value_parser = whole_in(1..=100_000), conflicts_with = "output")]
    random: Option<u32>,
    /// The seed of the random scenes
    #[arg(long, value_name = "N", default_value = "1", value_parser = whole::<u64>)]
    seed: u64,
    /// Write the results as JUnit XML, for a CI server
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Check the board on this serial port instead of a simulation
    #[arg(long, value_name = "PORT", conflicts_with_all = ["simulator", "stall_seed", "vcd", "base", "stride"])]
    serial: Option<String>,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    design: DesignFlags,
    #[command(flatten)]
    platform: PlatformFlags,
    #[command(flatten)]
    place: PlaceFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    reference: ReferenceFlags,
}

/// What is to be checked: a design, and scenes, each with the command that runs it alone.
struct Plan {
    setup: Setup,
    scenes: Vec<(Scene, String)>,
    reference: Box<dyn Backend>,
}

impl Flags {
    /// The `design.toml` of the folder to check.
    pub fn design_file(&self) -> Result<Option<PathBuf>> {
        let Some(folder) = &self.rtl else {
            return Ok(None);
        };
        require!(
            self.simulator != Some(Simulator::Builtin),
            "--rtl: the builtin simulator runs the netlist and can't read Verilog; use --simulator verilator or icarus"
        );
        let file = folder.join(DESIGN_FILE);
        require!(
            file.is_file(),
            "--rtl {}: it has no {DESIGN_FILE}; name the folder that `generate --out` wrote",
            folder.display()
        );
        Ok(Some(file))
    }

    /// The flags that are fixed in the Verilog, each with its value if it was given.
    fn fixed(&self) -> impl Iterator<Item = (&'static str, Option<String>)> {
        self.design
            .given()
            .into_iter()
            .chain([("format", self.scene.format.map(|format| format.to_string()))])
    }

    pub fn is_fixed_in_verilog(&self, flag: &str) -> bool {
        self.fixed().any(|(fixed, _)| fixed == flag)
    }

    /// Refuses design flags that the folder's own, in `stored`, have overridden.
    pub fn require_agreement(&self, stored: &Self) -> Result<()> {
        for ((flag, asked), (_, built)) in self.fixed().zip(stored.fixed()) {
            if let Some((asked, built)) = asked.zip(built) {
                require!(asked == built, "--{flag} {asked}: the Verilog in --rtl was generated with {built}");
            }
        }
        Ok(())
    }

    pub fn run(&self, console: Console, invocation: &Invocation) -> Result<Answer> {
        let simulator = self.simulator.unwrap_or_else(Simulator::installed);
        let baud = self.platform.baud.unwrap_or(DEFAULT_BAUD);
        let mut board = self.serial.as_ref().map(|port| Driver::open(port, baud)).transpose()?;
        let plan = self.plan(board.as_ref(), simulator, invocation, console)?;
        let first = &plan.scenes[0].0;
        let outputs = self.output.prepare(first)?;
        let vcd = self.vcd.as_deref().map(|path| Draft::for_flag("--vcd", path, &["vcd", ""])).transpose()?;
        let junit =
            self.junit.as_deref().map(|path| Draft::for_flag("--junit", path, &["xml", ""])).transpose()?;
        let report = self.report.prepare()?;

        let (results, last_frame) = match &mut board {
            Some(board) => self.on_board(board, &plan, console)?,
            None => self.in_simulator(simulator, &plan, vcd, console)?,
        };
        if let Some(junit) = junit {
            junit.filled(results.junit())?.publish()?;
        }
        if let Some(draft) = report {
            let page = self.page(&plan, &results.telling().scene, &last_frame)?;
            results.on(page).publish(
                draft,
                "verify",
                &plan.setup.design.to_string(),
                &invocation.with(&[]),
            )?;
        }
        if results.passed() {
            // Every pixel that the design wrote has been found equal to the reference's.
            super::save(outputs, first, &last_frame, console)?;
        }
        if simulator == Simulator::Builtin && console.json {
            console.note(&format!("note: this checked {}", results.checked));
        }
        Ok(results.answer())
    }

    /// Where the flags leave it open, a scene is one that the design can run, and soon.
    fn plan(
        &self,
        board: Option<&Driver>,
        simulator: Simulator,
        invocation: &Invocation,
        console: Console,
    ) -> Result<Plan> {
        let mut flags = self.scene.clone();
        let (design, target) = match board {
            Some(board) => (self.agreed_with(board)?, None),
            None => self.design.design(&flags.builder().build()?, &self.place)?,
        };
        let setup = Setup::new(design, target, &self.platform, console);
        let design = &setup.design;
        flags.format = Some(design.format());
        let scenes = if let Some(count) = self.random {
            let alone = invocation.without(&["random", "seed", "junit", "report"]);
            let scenes = scenes::random(&flags, design, self.seed, count)?.into_iter();
            scenes.map(|(flags, scene)| (scene, alone.with(&flags.words_beyond(&self.scene)))).collect()
        } else {
            if self.rtl.is_some() || board.is_some() {
                flags.max_iter = flags.builder_for(design)?.max_iter;
            }
            if flags.resolution.is_none() && flags.preset.is_none() && flags.crop.is_none() {
                let quick =
                    || scenes::quick_side(&flags, design, setup.memory(), simulator, self.vcd.is_some());
                let side = if board.is_some() { BOARD_SIDE } else { quick() };
                console.note(&format!(
                    "note: using a frame of {side}x{side}, to finish soon; --resolution picks another"
                ));
                flags.resolution = Some((side, side));
            }
            let scene = flags.builder().build()?;
            console.warn(scene.warning());
            vec![(scene, invocation.with(&[]))]
        };
        for (scene, _) in &scenes {
            require_memory(scene)?;
            match board {
                // A board gets the frame in tiles, so its addresses needn't reach all of it.
                Some(_) => scene.crop(Crop { x: 0, y: 0, width: 1, height: 1 }).job(design, None)?,
                None => scene.job(design, Some(self.place.layout(design, scene)))?,
            };
        }
        let reference = self.reference.open(&scenes[0].0, console)?;
        Ok(Plan { setup, scenes, reference })
    }

    /// The board's design, unless a flag or the folder in `--rtl` says that it should be another.
    fn agreed_with(&self, board: &Driver) -> Result<Design> {
        let held = board.design().parameters();
        let is_told = |flag: &str| !["pipe-depth", "reorder-depth", "tiling"].contains(&flag);
        for (flag, asked) in self.fixed().filter(|(flag, _)| is_told(flag)) {
            if let Some(asked) = asked {
                let agrees = held.contains(&(flag.into(), asked.clone()));
                require!(agrees, "--{flag} {asked}: the board holds another design: {}", board.design());
            }
        }
        Ok(board.design().clone())
    }
}
