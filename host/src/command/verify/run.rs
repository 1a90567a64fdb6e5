//! Which kind of run a request asks for, and the defaults that follow from that.

use super::VerifyRequest;
use crate::board::SerialDriver;
use crate::cluster::{JobArray, Shard};
use crate::error::require;
use crate::events::Reporter;
use crate::regression::{BoardRun, CoreRun, Run, ScreenRun};
use crate::schema::Settings;
use crate::setting::{
    CASE, EXPECTED, OUTPUT, PRESS, RANDOM, SAVE_FAILED, SERIAL, SIMULATOR, SLURM, STALL_SEED, SUITE, VCD,
    VIDEO,
};
use crate::setup::defaults;
use crate::setup::target::DEFAULT_BAUD;
use crate::system::files::DwellArray;
use crate::{Result, Simulator};

const MOST_PRESSES: usize = 1000;

impl VerifyRequest {
    /// Refuses settings that don't go together. For a board, it opens the port.
    pub(super) fn parse_run(&self) -> Result<Run> {
        self.validate()?;
        self.platform.require_one_memory()?;
        self.shard.map(Shard::new).transpose()?;
        for (setting, is_given) in [(EXPECTED, self.expected.is_some()), (SLURM, self.slurm.is_some())] {
            require!(
                !is_given || self.expected_backend.is_none(),
                setting,
                "can't be given with a back end of your own"
            );
        }
        let (has_suite, has_cases) = (self.suite == Some(true), !self.cases.is_empty());
        require!(self.vcd.is_none() || self.cases.len() < 2, VCD, "holds the waveforms of one {CASE}");
        for (setting, is_given) in [(SUITE, has_suite), (CASE, has_cases)] {
            require!(
                !is_given || self.simulator != Some(Simulator::Builtin),
                setting,
                ": the builtin simulator can't run the suite; use {SIMULATOR} verilator or icarus"
            );
        }
        let is_core_alone = has_suite || has_cases || self.random.is_some() || self.shard.is_some();
        if self.video.mode.is_some() && !is_core_alone && self.serial.is_none() && self.slurm.is_none() {
            return self.screen_run();
        }
        require!(
            self.presses.is_empty(),
            PRESS,
            "needs {VIDEO}, and no {SUITE}, {CASE}, {RANDOM} or {SERIAL}"
        );
        Ok(match (&self.serial, self.slurm) {
            (None, None) => Run::Core(CoreRun {
                stall_seed: self.stall_seed,
                vcd: self.vcd.clone(),
                coverage: self.coverage,
                jobs: self.jobs.map_or(rayon::current_num_threads(), |jobs| jobs as usize),
            }),
            (None, Some(shards)) => {
                Run::Cluster(JobArray::new(shards, self.jobs, self.slurm_program.clone()))
            }
            (Some(port), _) => {
                require!(!has_suite, SUITE, "can't be given with {SERIAL}");
                let driver = SerialDriver::open(port, self.platform.baud.unwrap_or(DEFAULT_BAUD))?;
                Run::Board(BoardRun { driver, port: port.clone() }.into())
            }
        })
    }

    fn screen_run(&self) -> Result<Run> {
        let presses = self.presses.len();
        require!(
            presses <= MOST_PRESSES,
            PRESS,
            ": there are {presses} moves, and the limit is {MOST_PRESSES}"
        );
        require!(
            self.simulator != Some(Simulator::Builtin),
            VIDEO,
            ": the builtin simulator has one clock, and a board has more; use {SIMULATOR} verilator"
        );
        for (setting, is_given) in [(VCD, self.vcd.is_some()), (STALL_SEED, self.stall_seed.is_some())] {
            require!(
                !is_given,
                setting,
                "can't be given with {VIDEO}, unless you add {SUITE} to check only the core"
            );
        }
        require!(
            self.save_failed.is_none(),
            SAVE_FAILED,
            "can't be given with {VIDEO}; {OUTPUT} saves what the screen showed, even if that is wrong"
        );
        Ok(Run::Screen(ScreenRun { presses: self.presses.clone(), video: self.video }))
    }

    /// Fills in what the screen, the expected dwells and the target imply. The request keeps its screen only if the pins
    /// are to be checked.
    pub(super) fn fill_defaults(
        &mut self,
        run: &Run,
        array: Option<&DwellArray>,
        reporter: &Reporter,
    ) -> Result<()> {
        let Self { video, design, scene, platform, .. } = self;
        match run {
            Run::Screen(_) => video.apply_defaults(design, scene, &mut platform.clock_mhz, reporter)?,
            _ => std::mem::take(video).apply_core_defaults(design)?,
        }
        let has_size = scene.resolution.is_some() || scene.preset.is_some() || scene.crop.is_some();
        if let Some(&DwellArray { width, height, .. }) = array.filter(|_| !has_size) {
            reporter.note(&format!(
                "{EXPECTED} has {height} rows of {width} dwells, so the frame is {width}x{height}"
            ));
            scene.resolution = Some((width, height));
        }
        match run {
            // A board's format is its own. A location's span and radius become settings, so that commands have them.
            Run::Board(board) => {
                let format = scene.format.unwrap_or(board.driver.design().format());
                let made = scene.clone().format(format).build_quickly()?;
                made.notes().iter().for_each(|note| reporter.note(note));
                *scene = scene.with_location_as(made.settings());
                Ok(())
            }
            _ => defaults::apply(scene, design, video, reporter),
        }
    }
}
