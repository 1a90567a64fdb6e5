//! Each command on each input, as flags and as a request.

use std::path::Path;

use mandelpipe::command::{
    BenchRequest, ExploreRequest, GenerateRequest, RenderRequest, SimulateRequest, SweepRequest,
    VerifyRequest, ZoomRequest,
};
use mandelpipe::{Format, Scene, SceneBuilder, Setting, Simulator};

use crate::timing::Result;

/// Each kind of arithmetic, with both sides of the width at which fixed point is first cut into limbs.
const FORMATS: [&str; 8] = ["f32", "f64", "q4.28", "q4.29", "q4.44", "q4.60", "q4.124", "q4.252"];

/// A view, whose dwells are short or long.
struct Orbits {
    name: &'static str,
    center: [f64; 2],
    span: f64,
    max_iter: u32,
    /// The width of its small frame. The large one has ten times the width and the height.
    width: u32,
}

/// Their mean dwells are about 7 and 1,160.
const ORBITS: [Orbits; 2] = [
    Orbits { name: "short", center: [-0.16, 1.035], span: 0.4, max_iter: 250, width: 160 },
    Orbits { name: "long", center: [0.2553, 0.00065], span: 0.0002, max_iter: 10_000, width: 48 },
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Command {
    Render,
    /// `render` to a PNG.
    Save,
    Zoom,
    Simulate,
    Bench,
    Explore,
    Sweep,
    Generate,
    Verify,
}

pub struct Case {
    command: Command,
    format: Format,
    orbits: &'static Orbits,
    is_large: bool,
}

pub fn all() -> Result<Vec<Case>> {
    use Command::*;

    let mut cases = Vec::new();
    for command in [Render, Save, Zoom, Simulate, Bench, Explore, Sweep, Generate, Verify] {
        // The time of these two depends on the design alone, and on the cycles that Verilog takes.
        let inputs = if matches!(command, Generate | Verify) { 1 } else { 2 };
        for orbits in &ORBITS[..inputs] {
            for &is_large in &[false, true][..inputs] {
                for format in FORMATS {
                    cases.push(Case { command, format: format.parse()?, orbits, is_large });
                }
            }
        }
    }
    Ok(cases)
}

impl Case {
    pub fn words(&self) -> [String; 4] {
        let (command, size) = (format!("{:?}", self.command), if self.is_large { "large" } else { "small" });
        [command.to_lowercase(), self.orbits.name.into(), size.into(), self.format.to_string()]
    }

    fn resolution(&self) -> (u32, u32) {
        let width = if self.command == Command::Verify { 4 } else { self.orbits.width };
        let width = if self.is_large { 10 * width } else { width };
        (width, width * 3 / 4)
    }

    fn scene(&self) -> SceneBuilder {
        let &Orbits { center, span, max_iter, .. } = self.orbits;
        Scene::builder().center(center).span(span).max_iter(max_iter).resolution(self.resolution())
    }

    /// The program's arguments. Its files go into the current folder.
    pub fn arguments(&self) -> String {
        let command = match self.command {
            Command::Render => "render",
            Command::Save => "render -o frame.png",
            Command::Zoom => "zoom --frames 4 --out frames",
            Command::Simulate => "simulate",
            Command::Bench => "bench --units 4 --unroll 4",
            Command::Explore => "explore --target zcu104",
            Command::Sweep => "sweep --units 1..4 --unroll 1..4",
            Command::Generate => "generate --out core",
            Command::Verify => "verify --simulator builtin --suite=false --units 1 --unroll 1",
        };
        let (Orbits { center: [re, im], span, max_iter, .. }, (width, height)) =
            (self.orbits, self.resolution());
        format!(
            "{command} --format {} --center {re},{im} --span {span} --max-iter {max_iter} --resolution {width}x{height}",
            self.format
        )
    }

    /// Does the same through the library.
    pub fn run(&self, folder: &Path) -> Result<()> {
        let (scene, quiet) = (self.scene().format(self.format), &|_: mandelpipe::command::Event| ());
        match self.command {
            Command::Render | Command::Save => {
                let mut request = RenderRequest::default();
                request.scene = scene;
                request
                    .output
                    .files
                    .extend((self.command == Command::Save).then(|| folder.join("frame.png")));
                request.run(quiet)?;
            }
            Command::Zoom => {
                let mut request = ZoomRequest::default();
                (request.scene, request.frames, request.out) = (scene, Some(4), Some(folder.join("frames")));
                request.run(None, quiet)?;
            }
            Command::Simulate => {
                let mut request = SimulateRequest::default();
                request.scene = scene;
                request.run(quiet)?;
            }
            Command::Bench => {
                let mut request = BenchRequest::default();
                (request.scene, request.design.units, request.design.unroll) = (scene, Some(4), Some(4));
                request.run(quiet)?;
            }
            Command::Explore => {
                let mut request = ExploreRequest::default();
                (request.scene, request.formats) = (self.scene(), vec![self.format]);
                request.design.target = Some("zcu104".into());
                request.run(quiet)?;
            }
            Command::Sweep => {
                let mut request = SweepRequest::default();
                request.scene = scene;
                request.vary(Setting::Units, 1..=4)?.vary(Setting::Unroll, 1..=4)?.run(quiet)?;
            }
            Command::Generate => {
                let mut request = GenerateRequest::new(folder.join("core"));
                request.scene = scene;
                request.run(quiet)?;
            }
            Command::Verify => {
                let mut request = VerifyRequest::default();
                (request.scene, request.design.units, request.design.unroll) = (scene, Some(1), Some(1));
                (request.simulator, request.suite) = (Some(Simulator::Builtin), Some(false));
                request.run(quiet)?;
            }
        }
        Ok(())
    }
}
