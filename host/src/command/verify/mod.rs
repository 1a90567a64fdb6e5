//! Checking a design's Verilog, or a board, against the reference and the model.

mod journal;
mod plan;
mod result;
mod running;
mod scenes;
mod stored;

use std::ops::RangeInclusive;
use std::path::PathBuf;

pub use result::VerifyResult;

use super::backend::BackendKind;
use super::design::{DesignSettings, LayoutSettings};
use super::observer::{Observer, Teller};
use super::part::DEFAULT_BAUD;
use super::platform::PlatformSettings;
use super::saving::{OutputSettings, draft_report, save};
use crate::board::SerialDriver;
use crate::error::{require, require_within};
use crate::output::command_line::quoted;
use crate::setting::{BASE, JUNIT, OUTPUT, RANDOM, SERIAL, SIMULATOR, STALL_SEED, STRIDE, VCD};
use crate::system::files::Draft;
use crate::{Result, SceneBuilder, Simulator};

pub(crate) const RANDOM_RANGE: RangeInclusive<u32> = 1..=100_000;

/// Runs a design's Verilog or a board, and compares its pixels and cycles with the reference's and
/// the model's.
///
/// ```
/// use mandelpipe::command::VerifyRequest;
/// use mandelpipe::{Scene, Simulator};
///
/// let mut request = VerifyRequest::default();
/// request.scene = Scene::builder().resolution((6, 4)).max_iter(10);
/// (request.design.units, request.simulator) = (Some(1), Some(Simulator::Builtin));
/// let result = request.run(&|_| ())?;
/// assert_eq!((result.failure, result.rtl_cycles), (None, result.sim_cycles));
/// # Ok::<(), mandelpipe::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VerifyRequest {
    /// What to draw. Without a size, a frame that ends soon.
    pub scene: SceneBuilder,
    /// The design. With `rtl` or `serial` it is theirs, and what is set here must agree.
    pub design: DesignSettings,
    /// The design's clock and memory.
    pub platform: PlatformSettings,
    /// Where the frame lies in that memory.
    pub layout: LayoutSettings,
    /// What runs the design. Default: [`Simulator::installed`].
    pub simulator: Option<Simulator>,
    /// A generated folder, whose Verilog is checked as it is now.
    pub rtl: Option<PathBuf>,
    /// The serial port of a board to check, instead of a simulation.
    pub serial: Option<String>,
    /// Stalls every AXI channel at random, from this seed.
    pub stall_seed: Option<u64>,
    /// Runs so many random scenes, 1 to 100,000, which keep what `scene` sets.
    pub random: Option<u32>,
    /// Their seed. Default: 1.
    pub seed: u64,
    /// What computes the frames to check against.
    pub reference: BackendKind,
    /// Where to save the frame of a single scene.
    pub output: OutputSettings,
    /// Where to save its waveforms, which is done even if a check fails.
    pub vcd: Option<PathBuf>,
    /// Where to write the results as JUnit XML.
    pub junit: Option<PathBuf>,
    /// Where to write them as a web page.
    pub report: Option<PathBuf>,
    /// The program's arguments that make this request, for a report to quote. Default: none.
    pub(crate) arguments: Vec<String>,
}

impl Default for VerifyRequest {
    fn default() -> Self {
        Self {
            scene: SceneBuilder::default(),
            design: DesignSettings::default(),
            platform: PlatformSettings::default(),
            layout: LayoutSettings::default(),
            simulator: None,
            rtl: None,
            serial: None,
            stall_seed: None,
            random: None,
            seed: 1,
            reference: BackendKind::default(),
            output: OutputSettings::default(),
            vcd: None,
            junit: None,
            report: None,
            arguments: Vec::new(),
        }
    }
}

impl VerifyRequest {
    /// Carries the request out.
    pub fn run(&self, observer: Observer<'_>) -> Result<VerifyResult> {
        self.with_stored_design()?.run_as_given(observer)
    }

    /// The same for a request that already holds what its folder's `design.toml` says. The program takes
    /// that as a config file, so there it may set any flag.
    pub(crate) fn run_as_given(&self, observer: Observer<'_>) -> Result<VerifyResult> {
        self.check()?;
        self.carry_out(Teller(observer))
    }

    fn check(&self) -> Result<()> {
        self.platform.check()?;
        require_within(RANDOM, self.random, RANDOM_RANGE)?;
        let (random, serial) = ((RANDOM, self.random.is_some()), (SERIAL, self.serial.is_some()));
        let conflicts = [
            ((VCD, self.vcd.is_some()), random),
            ((OUTPUT, !self.output.files.is_empty()), random),
            ((SIMULATOR, self.simulator.is_some()), serial),
            ((STALL_SEED, self.stall_seed.is_some()), serial),
            ((VCD, self.vcd.is_some()), serial),
            ((BASE, self.layout.base.is_some()), serial),
            ((STRIDE, self.layout.stride.is_some()), serial),
        ];
        for ((one, has_one), (other, has_other)) in conflicts {
            require!(!(has_one && has_other), "{one} can't be given with {other}");
        }
        Ok(())
    }

    fn carry_out(&self, teller: Teller) -> Result<VerifyResult> {
        let simulator = self.simulator.unwrap_or_else(Simulator::installed);
        let baud = self.platform.baud.unwrap_or(DEFAULT_BAUD);
        let mut board = self.serial.as_ref().map(|port| SerialDriver::open(port, baud)).transpose()?;
        let plan = self.plan(board.as_ref(), simulator, teller)?;
        let first = &plan.scenes[0].0;
        let files = self.output.prepare(first)?;
        let draft = |setting, path: &Option<PathBuf>, ending| {
            path.as_deref().map(|path| Draft::for_setting(setting, path, &[ending, ""])).transpose()
        };
        let (vcd, junit) = (draft(VCD, &self.vcd, "vcd")?, draft(JUNIT, &self.junit, "xml")?);
        let report = draft_report(self.report.as_deref())?;

        let (journal, last_frame) = match &mut board {
            Some(board) => self.on_board(board, &plan, teller)?,
            None => self.in_simulator(simulator, &plan, vcd, teller)?,
        };
        if let Some(junit) = junit {
            junit.save(journal.junit())?;
        }
        if let Some(draft) = report {
            let page = journal.add_to(self.page(&plan, &journal.telling().scene, &last_frame)?);
            page.save(draft, "verify", &plan.setup.design.to_string(), quoted(&self.arguments, &[]))?;
        }
        if journal.passed() {
            // Every pixel that the design wrote has been found equal to the reference's.
            save(files, first, &last_frame, teller)?;
        }
        Ok(journal.into_result())
    }
}
