//! A design on a target: its clock, its top module, and the files that its vendor's tools build from.

mod clock_text;
mod error;
mod files;
mod kernel;
mod rates;
mod screen;
mod video_clock;

pub use error::ProjectError;
pub use kernel::Kernel;
use mandelpipe_hdl::screen::Raster;
use mandelpipe_hdl::{Design, Hierarchy, Name, Port, Tiling, VerilogFile};
use rates::BoardClocks;
use screen::Screen;
pub use screen::ScreenSetup;
pub use video_clock::VideoClock;

use crate::flow::nextpnr::BuildSteps;
use crate::flow::{Flow, Scripts, Toolchain, named};
use crate::{Family, NoKernel, Target};

/// A design on a target. Paths are relative to the generated folder, with the core in `rtl/`.
#[derive(Clone, Debug)]
pub struct Project {
    design: Design,
    target: Target,
    clock_mhz: f64,
    /// Only a project with a board top has these.
    clocks: Option<BoardClocks>,
    screen: Option<Screen>,
    /// One for each of the family's flows.
    flows: Vec<(Scripts, Toolchain)>,
    core: Vec<VerilogFile>,
    ports: Vec<Port>,
    /// The core's blocks on each die that it uses. On a part of one die there are none.
    dies: Vec<Vec<String>>,
    /// Only a target with a Vitis platform has this.
    kernel: Option<Result<Kernel, NoKernel>>,
}

impl Project {
    /// A baud rate that suits every clock that a PLL makes.
    pub const SURE_BAUD: u32 = rates::SURE_BAUD;

    /// On a board the clock becomes the fastest that the PLL can make without exceeding `clock_mhz`.
    pub fn new(design: &Design, target: &Target, clock_mhz: f64, baud: u32) -> Result<Self, ProjectError> {
        Self::with_screen(design, target, clock_mhz, baud, None)
    }

    /// The same, perhaps for a board that shows its own picture. That takes a stream of one dwell a beat. With no
    /// screen a stream has nowhere to go, so it gets no board top.
    pub fn with_screen(
        design: &Design,
        target: &Target,
        clock_mhz: f64,
        baud: u32,
        screen: Option<ScreenSetup>,
    ) -> Result<Self, ProjectError> {
        check_part(target)?;
        let screen = screen.map(|setup| {
            let clock = VideoClock::of(target, setup.raster.mode)?;
            Ok(Screen { setup, connector: target.connector().expect("it has a video clock").clone(), clock })
        });
        let screen = screen.transpose()?;
        let has_top = screen.is_some() || target.has_shell_for(design);
        let clocks = if has_top { BoardClocks::of(target, clock_mhz, baud)? } else { None };
        let core = Hierarchy::core(design);
        let set_up =
            |flow: &Flow| (flow.scripts(), flow.set_up(&target.part, design, &core, clocks.is_some()));
        let ports = core.ports();
        Ok(Self {
            design: design.clone(),
            target: target.clone(),
            clock_mhz: clocks.map_or(clock_mhz, |clocks| clocks.pll.mhz),
            clocks,
            screen,
            flows: target.family.record().flows.iter().map(set_up).collect(),
            dies: if target.dies > 1 { core.floorplan(design) } else { Vec::new() },
            core: core.verilog(),
            kernel: target.vitis.as_ref().map(|platform| Kernel::new(design, &ports, platform)),
            ports,
        })
    }

    /// Fails if the target can't have this clock and, on a board, this baud rate. With no target it fails
    /// if no part can have the clock.
    pub fn check_rates(target: Option<&Target>, clock_mhz: f64, baud: u32) -> Result<(), ProjectError> {
        target.map_or(Ok(None), |target| BoardClocks::of(target, clock_mhz, baud))?;
        rates::check_ceiling(target.map(|target| target.family), clock_mhz)
    }

    /// The clock that a board's PLL makes when it is asked for this one.
    pub fn board_clock_mhz(target: &Target, clock_mhz: f64) -> Result<f64, ProjectError> {
        Ok(BoardClocks::of(target, clock_mhz, Self::SURE_BAUD)?.map_or(clock_mhz, |clocks| clocks.pll.mhz))
    }

    /// The built-in target for a design that has none: one of its own tiling, or else of the 7 series.
    /// If the design is to be routed, the 7 series gives way to the ECP5, which nextpnr routes.
    pub fn usual_target(tiling: Tiling, is_routed: bool) -> Target {
        let is_hard = |target: &Target| target.family.hard_tiling() == Some(tiling);
        if let Some(target) = Target::built_in().into_iter().find(is_hard) {
            return target;
        }
        let default = if is_routed { Family::Ecp5 } else { Family::Xilinx7 };
        let own =
            Family::ALL.iter().filter(|&&family| family.tiling() == tiling && family != Family::Xilinx7);
        let name = own.chain([&default]).find_map(|family| family.record().usual_target);
        name.and_then(Target::named).expect("the records are tested")
    }

    /// Every flow's [`Project::bitstream`] for a core of this name, and its linked kernel.
    pub fn bitstreams(name: &Name) -> Vec<String> {
        let mut paths = vec![named(kernel::BINARY, name)];
        for flow in Family::ALL.iter().flat_map(|family| family.record().flows) {
            let path = named(&flow.scripts().bitstream, name);
            paths.extend((!paths.contains(&path)).then_some(path));
        }
        paths
    }

    /// What the user should know of a target that is not as it seems.
    pub fn warning(&self) -> Option<String> {
        let (target, board) = (&self.target, self.target.board.as_ref()?);
        if self.clocks.is_none() {
            let what = if target.has_board_top() {
                "a stream without video".into()
            } else {
                target.family.to_string()
            };
            return Some(format!(
                "there is no board shell for {what}, so this is the core alone, with no pins"
            ));
        }
        Target::built_in().into_iter().filter(|known| known.family == target.family).find_map(|known| {
            let twin = known.board.filter(|twin| board.lacks_ties_of(twin))?;
            Some(format!(
                "{} has the pins of {}, which needs `tie-high = {:?}` in [board]",
                target.name, known.name, twin.tie_high
            ))
        })
    }

    /// Its screen's mode and RAM, if it has a screen.
    pub fn raster(&self) -> Option<Raster> {
        self.screen.as_ref().map(|screen| screen.setup.raster)
    }

    /// What the user should know of its screen.
    pub fn screen_warning(&self) -> Option<String> {
        self.screen.as_ref()?.clock.warning(&self.target)
    }

    /// The board top's ports, each with its pin.
    pub fn pins(&self) -> Option<Vec<(String, String)>> {
        let board = self.target.board.as_ref().filter(|_| self.clocks.is_some())?;
        let owned = |(port, pin): (String, &str)| (port, pin.into());
        let Some(Screen { connector, .. }) = &self.screen else {
            return Some(board.pins().into_iter().map(owned).collect());
        };
        let buttons = connector.buttons().into_iter().map(|button| (button.port, button.pin));
        Some(board.pins_beside_video().chain(connector.pins()).map(owned).chain(buttons).collect())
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
        self.clocks.map(|clocks| clocks.baud)
    }

    /// The command that builds the project.
    pub fn command(&self) -> &str {
        &self.scripts().command
    }

    /// The folder that has the flow's files, and a sentence or two on what they are.
    pub fn folder(&self) -> (&'static str, String) {
        (self.scripts().folder, named(self.scripts().contents, self.design.name()))
    }

    /// Whether mandelpipe's tests run this flow's real tools, and not only stand-ins.
    pub fn has_been_run(&self) -> bool {
        self.scripts().has_been_run
    }

    /// Where the build leaves a board's bitstream.
    pub fn bitstream(&self) -> String {
        named(&self.scripts().bitstream, self.design.name())
    }

    /// The command that loads the bitstream into the board, if the target tells enough for one.
    pub fn load_command(&self) -> Option<String> {
        (self.scripts().load_command)(self.target.board.as_ref()?, &self.bitstream())
    }

    /// The Vitis kernel in `vitis/`, if the target takes one and the design can be one.
    pub fn kernel(&self) -> Option<&Kernel> {
        self.kernel.as_ref()?.as_ref().ok()
    }

    /// Why there is no kernel, if the target takes one.
    pub fn why_no_kernel(&self) -> Option<NoKernel> {
        self.kernel.as_ref()?.as_ref().err().copied()
    }

    /// How the open tools build it, if one of its flows is theirs.
    pub fn build_steps(&self) -> Option<&BuildSteps> {
        self.flows.iter().find_map(|(_, tools)| match tools {
            Toolchain::Nextpnr(steps) => Some(&**steps),
            Toolchain::Vivado(_) | Toolchain::Quartus(_) => None,
        })
    }

    /// The scripts of its first flow.
    fn scripts(&self) -> &Scripts {
        &self.flows[0].0
    }
}

/// The vendor's tools would refuse such a part too, but only once a build has begun.
fn check_part(target: &Target) -> Result<(), ProjectError> {
    let (Target { name, part, family, .. }, form) = (target, &target.family.record().part_number);
    if form.matches(part) {
        return Ok(());
    }
    let expected = format!("a whole part number of the {family}, with its package and speed grade");
    Err(ProjectError::new(
        "target",
        name,
        format!("part = \"{part}\": expected {expected}, such as {}", form.example),
    ))
}

#[cfg(test)]
mod tests;
