//! Placing and routing on the ECP5 with nextpnr.

use std::path::PathBuf;

use mandelpipe_constraints::Project;
use mandelpipe_hdl::Hierarchy;
use serde::Serialize;
use serde_json::Value;

use crate::resources::yosys::Yosys;
use crate::setting::{ROUTE, TARGET};
use crate::system::files::Scratch;
use crate::system::tools::{ECPPACK, Found, NEXTPNR};
use crate::{Design, Error, Result, build::generate};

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

/// Runs the steps of the generated `ecp5/build.sh`, in a folder of its own.
pub(crate) struct Router {
    nextpnr: Found,
    options: String,
    scratch: Scratch,
}

impl Router {
    pub fn new(design: &Design, project: &Project) -> Result<Self> {
        let options = project.nextpnr_options().ok_or_else(|| {
            Error::about(ROUTE, format!(
                ": nextpnr is run for ECP5 parts only, such as LFE5U-85F-8BG381C, and {} is {}; try {TARGET} ecp5-85f",
                project.target().name,
                project.target().part
            ))
        })?;
        let (nextpnr, scratch) = (NEXTPNR.find()?, Scratch::new()?);
        let results = [("ecp5/out/report.json".into(), String::new())];
        let mut files =
            generate::rtl(&Hierarchy::core(design)).into_iter().chain(project.files()).chain(results);
        files.try_for_each(|(path, text)| scratch.write(&path, text))?;
        Ok(Self { nextpnr, options, scratch })
    }

    pub fn version(&self) -> &str {
        &self.nextpnr.version
    }

    pub fn warning(&self) -> Option<&str> {
        self.nextpnr.warning.as_deref()
    }

    pub fn route(&self, yosys: &Yosys, seed: u32) -> Result<Routed> {
        yosys.tool.run_to_success(self.scratch.path(), &["-q", "-s", "ecp5/synth.ys"])?;
        let options = format!("{} --seed {seed} --timing-allow-fail", self.options);
        self.nextpnr.run_to_success(self.scratch.path(), &options.split(' ').collect::<Vec<_>>())?;
        let report = serde_json::from_str(&self.scratch.read("ecp5/out/report.json")?).ok();
        report
            .and_then(|report| slowest(&report))
            .ok_or_else(|| Error::Environment("nextpnr's report has no clock rate".into()))
    }

    /// The bitstream of a board that has been routed. It lasts as long as the router.
    pub fn pack(&self) -> Result<PathBuf> {
        ECPPACK
            .find()?
            .run_to_success(self.scratch.path(), &["--compress", "ecp5/out/routed.config", "packed.bit"])?;
        let packed = self.scratch.path().join("packed.bit");
        match packed.metadata().is_ok_and(|file| file.len() > 0) {
            true => Ok(packed),
            false => Err(Error::Environment("ecppack ended well, and yet left no bitstream".into())),
        }
    }
}

fn slowest(report: &Value) -> Option<Routed> {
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
    // Yosys names a cell after a net, and then after each cell between it and that net.
    let named = |step: &Value| {
        let cell = step["to"]["cell"].as_str()?;
        let ends = ["_TRELLIS_", "_LUT4", "_CCU2C", "_PFUMX", "_MULT18", "$"]
            .iter()
            .filter_map(|mark| cell.find(mark));
        Some(cell[..ends.min().filter(|&end| end > 0).unwrap_or(cell.len())].to_string())
    };
    let path = CriticalPath {
        from: named(steps.first()?)?,
        to: named(steps.last()?)?,
        logic_ns: delay(false),
        routing_ns: delay(true),
    };
    Some(Routed { fmax_mhz, path, video_clocks: VIDEO_CLOCKS.into_iter().filter_map(of_video).collect() })
}
