//! `mandelpipe synth`

mod results;

use std::path::{Path, PathBuf};

use clap::Args;
use mandelpipe_constraints::{Project, Target};
use results::Results;

use super::console::{Answer, Console};
use super::flags::{DesignFlags, PlaceFlags, SceneFlags};
use super::part::ClockFlags;
use super::values::whole_in;
use crate::analyse::clock::Clock;
use crate::build::route::{Routed, Router};
use crate::error::require;
use crate::resources::model::shortfall;
use crate::resources::yosys::Yosys;
use crate::system::files::{Draft, NewFolders};
use crate::system::tools::ECPPACK;
use crate::{Design, Result};

#[derive(Args)]
#[command(after_help = "Examples:\n  mandelpipe synth --target arty-a7-100 --format q4.21\n  \
                        mandelpipe synth --target ecp5-85f --format q4.14 --units 1 --route\n  \
                        mandelpipe synth --target ulx3s-85f --format q4.14 --clock-mhz 100 --route --out build")]
pub(super) struct Flags {
    /// Place and route with nextpnr too, for the clock rate (ECP5 only)
    #[arg(long)]
    route: bool,
    /// The placer's seed
    #[arg(long, value_name = "N", default_value = "1", value_parser = whole_in(0..=i32::MAX as u32))]
    seed: u32,
    /// With --route on a board: the folder to leave mandelpipe.bit in, if timing is met
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    design: DesignFlags,
    #[command(flatten)]
    clocks: ClockFlags,
    #[command(flatten)]
    scene: SceneFlags,
}

impl Flags {
    pub fn run(&self, console: Console) -> Result<Answer> {
        let scene = self.scene.builder().build()?;
        let (design, target) = self.design.design(&scene, &PlaceFlags::default())?;
        let target = target.unwrap_or_else(|| self.usual_target(&design, console));
        let project = self.route.then(|| self.clocks.project(&design, &target, console)).transpose()?;
        let router = project.as_ref().map(|project| Router::new(&design, project)).transpose()?;
        let yosys = Yosys::find(target.family)?;
        let mut folders = NewFolders::default();
        let bitstream = self.out.as_deref().zip(project.as_ref());
        let bitstream = bitstream.map(|(out, project)| draft(out, project, &mut folders));
        let bitstream = bitstream.transpose()?;
        console.warn(self.out.as_ref().filter(|_| !self.route).map(|_| "--out gets nothing without --route"));

        let (synthesis, _) =
            console.timed("synthesising", 0, |_| yosys.measure(&design, target.has_board_top()))?;
        let overflow = shortfall(synthesis.with_shell(), target.capacity)
            .map(|needs| format!("the design doesn't fit {}: it needs {needs}", target.name));
        console.warn(overflow.as_deref().filter(|_| !self.route));
        let (fits, tools) = (overflow.is_none(), format!("Yosys {}", yosys.version()));
        let mut results = Results { design, target, tools, synthesis, fits, routed: None, bitstream: None };
        let mut failure = overflow.filter(|_| self.route);

        if let Some((router, project)) = router.zip(project).filter(|_| fits) {
            let (routed, _) = console.timed("placing and routing", 0, |_| router.route(&yosys, self.seed))?;
            failure = self.timing_failure(&routed, &project);
            if let Some(draft) = bitstream.filter(|_| failure.is_none()) {
                draft.copied(&console.timed("packing", 0, |_| router.pack())?.0)?.publish()?;
                results.bitstream =
                    self.out.as_ref().map(|out| out.join(project.bitstream()).display().to_string());
            }
            results.tools += &format!(", nextpnr {}", router.version());
            results.routed = Some(routed);
        }
        console.warn(results.estimate().as_deref().filter(|_| console.json));
        Ok(Answer { text: results.text(), json: results.json(), failure })
    }

    fn usual_target(&self, design: &Design, console: Console) -> Target {
        let (tiling, target) = (design.tiling(), Project::usual_target(design.tiling(), self.route));
        console.note(&format!("note: no --target, so the {tiling} Verilog is measured on {}", target.name));
        target
    }

    /// With no clock from the user or the target, the placer aims high and nothing is required.
    fn timing_failure(&self, routed: &Routed, project: &Project) -> Option<String> {
        let is_required = self.clocks.clock_mhz.or(project.target().clock_mhz).is_some();
        let clock = Clock::of(project);
        (is_required && routed.fmax_mhz < clock.mhz)
            .then(|| format!("timing fails: {:.1} MHz, and {clock} is required", routed.fmax_mhz))
    }
}

/// Checks, before the long work, all that a bitstream needs.
fn draft(folder: &Path, project: &Project, folders: &mut NewFolders) -> Result<Draft> {
    require!(
        project.target().has_board_top(),
        "--out: {} is not a board, so it has no pins for a bitstream; try --target ulx3s-85f",
        project.target().name
    );
    ECPPACK.find()?;
    folders.make(folder)?;
    Draft::new(&folder.join(project.bitstream()))
}
