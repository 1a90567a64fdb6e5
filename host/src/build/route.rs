//! Placing and routing with nextpnr.

use std::path::PathBuf;

use mandelpipe_constraints::{BuildSteps, Family, Project};
use serde::Serialize;
use serde_json::Value;

use super::inputs::BuildInputs;
use super::router_log::{RouterLog, RouterNews};
use crate::events::Reporter;
use crate::resources::yosys::Yosys;
use crate::setting::{ROUTE, TARGET};
use crate::system::files::Scratch;
use crate::system::tools::{InstalledTool, Tool};
use crate::{Error, Result, Tiling};

const PACKED: &str = "packed.bit";

pub(crate) enum RouteOutcome {
    Routed(Routed),
    /// The router was stopped, for this reason.
    Stalled(String),
}

pub(crate) struct Routed {
    pub fmax_mhz: f64,
    pub path: CriticalPath,
    pub video_clocks: Vec<RoutedClock>,
}

/// The clocks of a screen, by their nets in the board top and by what a user would call them.
const VIDEO_CLOCKS: [(&str, &str); 2] = [("pixel_clk", "pixel clock"), ("video_clk", "serialiser's clock")];

/// One of a screen's clocks, in a routed design.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RoutedClock {
    /// What it drives.
    pub name: &'static str,
    /// The rate that it must have.
    pub required_mhz: f64,
    /// The fastest that it can.
    pub fmax_mhz: f64,
}

/// A routed design's slowest path.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CriticalPath {
    /// Its first cell.
    pub from: String,
    /// Its last.
    pub to: String,
    /// Its delay in cells.
    pub logic_ns: f64,
    /// Its delay in wires.
    pub routing_ns: f64,
}

/// Runs the steps of the generated `build.sh`, in a folder of its own.
pub(crate) struct Router {
    nextpnr: InstalledTool,
    steps: BuildSteps,
    scratch: Scratch,
}

fn build_steps(project: &Project) -> Result<&BuildSteps> {
    project.build_steps().ok_or_else(|| {
        let families = Family::ALL.iter().filter(|family| family.has_nextpnr());
        let families = families.map(Family::to_string).collect::<Vec<_>>().join(" and ");
        let (target, usual) = (project.target(), Project::usual_target(Tiling::Portable, true));
        Error::about(
            ROUTE,
            format!(
                ": nextpnr is run for {families} parts only, such as {}, and {} is {}; try {TARGET} {}",
                usual.part, target.name, target.part, usual.name
            ),
        )
    })
}

/// The program that makes a bitstream of the routed project.
pub(crate) fn find_packer(project: &Project) -> Result<InstalledTool> {
    Tool::from(build_steps(project)?.packer()).find()
}

impl Router {
    pub fn new(project: &Project, inputs: &BuildInputs) -> Result<Self> {
        let steps = build_steps(project)?.clone();
        let (nextpnr, scratch) = (Tool::from(steps.router()).find()?, Scratch::new()?);
        inputs.files.iter().try_for_each(|(path, text)| scratch.write(path, text))?;
        scratch.write(&steps.report, "")?;
        Ok(Self { nextpnr, steps, scratch })
    }

    pub fn version(&self) -> &str {
        &self.nextpnr.version
    }

    pub fn warning(&self) -> Option<&str> {
        self.nextpnr.warning.as_deref()
    }

    pub fn route(&self, yosys: &Yosys, seed: u32, reporter: &Reporter) -> Result<RouteOutcome> {
        let script = format!("-q -s {}", self.steps.synthesis_script);
        reporter.task("synthesising for nextpnr", 0, |_| self.run(&yosys.tool, &script))?;
        let arguments = format!("{} --seed {seed} --timing-allow-fail", self.steps.route_arguments);
        let (arguments, mut log) = (Vec::from_iter(arguments.split_whitespace()), RouterLog::default());
        let stalled = reporter.task("placing", 0, |progress| {
            self.nextpnr.run_until(self.scratch.path(), &arguments, |line| {
                match log.read(line)? {
                    RouterNews::Started { arcs } => reporter.next_task("routing", arcs),
                    RouterNews::Routed { arcs } => progress(arcs),
                    RouterNews::Stalled(why) => return Some(why),
                }
                None
            })
        })?;
        if let Some(why) = stalled {
            return Ok(RouteOutcome::Stalled(why));
        }
        let report = serde_json::from_str(&self.scratch.read(&self.steps.report)?).ok();
        let routed = report.and_then(|report| slowest(&report, &self.steps));
        routed
            .map(RouteOutcome::Routed)
            .ok_or_else(|| Error::Environment("nextpnr's report has no clock rate".into()))
    }

    /// The bitstream of a board that has been routed. It lasts as long as the router.
    pub fn pack(&self) -> Result<PathBuf> {
        let (packer, packed) = (self.steps.packer(), self.scratch.path().join(PACKED));
        self.run(&Tool::from(packer).find()?, &self.steps.pack_arguments(PACKED))?;
        match packed.metadata().is_ok_and(|file| file.len() > 0) {
            true => Ok(packed),
            false => {
                Err(Error::Environment(format!("{} ended well, and yet left no bitstream", packer.names[0])))
            }
        }
    }

    fn run(&self, tool: &InstalledTool, arguments: &str) -> Result<()> {
        tool.run_to_success(self.scratch.path(), &arguments.split_whitespace().collect::<Vec<_>>())
    }
}

fn slowest(report: &Value, build: &BuildSteps) -> Option<Routed> {
    let all = report["fmax"].as_object()?;
    let of_video = |(net, name): (&str, &'static str)| {
        let (_, clock) = all.iter().find(|(known, _)| known.ends_with(net))?;
        Some(RoutedClock {
            name,
            required_mhz: clock["constraint"].as_f64()?,
            fmax_mhz: clock["achieved"].as_f64()?,
        })
    };
    let clocks = all.iter().filter(|(name, _)| VIDEO_CLOCKS.iter().all(|(net, _)| !name.ends_with(net)));
    let clocks = clocks.filter_map(|(name, clock)| Some((name, clock["achieved"].as_f64()?)));
    let (clock, fmax_mhz) = clocks.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let is_on_clock = |end: &Value| end.as_str().is_some_and(|end| end.ends_with(clock.as_str()));
    let paths = report["critical_paths"].as_array()?;
    let steps = paths.iter().find(|path| is_on_clock(&path["from"]) && is_on_clock(&path["to"]))?["path"]
        .as_array()?;
    let delay = |routing: bool| {
        let steps = steps.iter().filter(|step| (step["type"] == "routing") == routing);
        steps.filter_map(|step| step["delay"].as_f64()).sum()
    };
    let named = |step: &Value| Some(build.net_of(step["to"]["cell"].as_str()?).to_string());
    let path = CriticalPath {
        from: named(steps.first()?)?,
        to: named(steps.last()?)?,
        logic_ns: delay(false),
        routing_ns: delay(true),
    };
    Some(Routed { fmax_mhz, path, video_clocks: VIDEO_CLOCKS.into_iter().filter_map(of_video).collect() })
}
