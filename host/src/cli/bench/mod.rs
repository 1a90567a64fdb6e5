//! `mandelpipe bench`

mod model;
mod sweep;
mod table;

use std::time::Instant;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use super::backend::{BackendFlags, Kind, Ready, ReferenceFlags};
use super::console::{Answer, Console, facts, print};
use super::flags::SceneFlags;
use super::values::whole_in;
use crate::compute::frames::{blank_frame, require_memory};
use crate::error::require;
use crate::{Backend, Effort, Frame, Job, Mismatches, Preset, Result, Scene, check};
use model::{Model, ModelFlags};
use sweep::Sweep;
use table::Table;

/// Altis's sizes: the scene, and the units and unroll of its design.
const SIZES: [(Preset, [u32; 2]); 5] = [
    (Preset::Altis1, [32, 32]),
    (Preset::Altis2, [8, 128]),
    (Preset::Altis3, [2, 512]),
    (Preset::Altis4, [2, 512]),
    (Preset::Altis5, [2, 512]),
];

/// What is timed: a back end of this machine, or else the FPGA design's model.
#[derive(Clone, Copy)]
struct Subject(Option<Kind>);

impl ValueEnum for Subject {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self(None), Self(Some(Kind::Cpu)), Self(Some(Kind::Gpu)), Self(Some(Kind::Hybrid))]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let model =
            PossibleValue::new("sim").aliases(["simulator", "simulate"]).help("The FPGA design's model");
        self.0.map_or(Some(model), |kind| kind.to_possible_value())
    }
}

#[derive(Args)]
#[command(
    after_help = "The design defaults to Altis's: 32 x 32 for size 1, 8 x 128 for size 2, then 2 x 512, as a \
                        line where max-iter allows.\n\nExamples:\n  mandelpipe bench --size 2 --verify\n  \
                        mandelpipe bench --backend cpu --sweep 32:32:4096 --csv"
)]
pub(super) struct Flags {
    /// What is timed
    #[arg(long, default_value = "sim", ignore_case = true)]
    backend: Subject,
    /// Altis's problem size, 1 to 5 [default: 1]
    #[arg(short, long, value_name = "N", value_parser = whole_in(1..=5))]
    size: Option<u32>,
    /// Timed runs, 1 to 100000
    #[arg(short = 'n', long, value_name = "N", default_value = "10", value_parser = whole_in(1..=100_000))]
    passes: u32,
    /// The frame's width and height; 0 keeps the size's
    #[arg(long = "imageSize", alias = "image-size", id = "imageSize", value_name = "N", value_parser = whole_in(0..=Job::MAX_SIDE))]
    image_size: Option<u32>,
    /// The most steps a pixel takes; 0 keeps the size's
    #[arg(long, value_name = "N", value_parser = whole_in(0..=Job::MAX_ITER))]
    iterations: Option<u32>,
    /// Check every pixel against the reference
    #[arg(long)]
    verify: bool,
    /// Time square frames of these sides, and print the best of each [default scene: starpu]
    #[arg(long, value_name = "FIRST:STEP:LAST", value_parser = Sweep::parse)]
    sweep: Option<Sweep>,
    /// Print the result as CSV
    #[arg(long)]
    csv: bool,
    #[command(flatten)]
    options: BackendFlags,
    #[command(flatten)]
    reference: ReferenceFlags,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    model: ModelFlags,
}

/// The seconds of one run.
#[derive(Clone, Copy)]
struct Pass {
    kernel: f64,
    transfer: f64,
}

/// The runs of one scene.
struct Timings {
    passes: Vec<Pass>,
    /// Where the times come from: measured, modelled or estimated.
    basis: &'static str,
    /// What else there is to say, for people and for programs.
    lines: Vec<(&'static str, String)>,
    json: Value,
    mismatches: Option<Mismatches>,
}

/// What times a scene.
enum Timer {
    Model(Box<Model>),
    Host(Ready),
}

impl Flags {
    pub fn run(&self, console: Console) -> Result<Answer> {
        let Subject(kind) = self.backend;
        self.options.require_suited_to(kind)?;
        require!(!(self.csv && console.json), "--csv and --json can't be given together");
        let (preset, scenes) = self.scenes()?;
        let largest = scenes.last().expect("there is always a scene");
        let timer = match kind {
            None => {
                let (_, shape) = SIZES.into_iter().find(|&(known, _)| known == preset).unwrap_or(SIZES[0]);
                Timer::Model(self.model.build(shape, &scenes, console)?.into())
            }
            Some(kind) => {
                require_memory(largest)?;
                Timer::Host(self.options.open(kind, largest, console)?)
            }
        };
        let reference = self.verify.then(|| self.reference.open(largest, console)).transpose()?;
        console.warn(largest.warning());

        let time = |scene: &Scene| match &timer {
            Timer::Model(model) => model.time(scene, self.passes, reference.as_deref(), console),
            Timer::Host(ready) => self.measure(ready, scene, reference.as_deref(), console),
        };
        let (mut answer, timings) = match self.sweep {
            Some(_) => sweep::run(&scenes, time, self.csv, console)?,
            None => time(largest).map(|timings| (self.answer(largest, &timings, console), vec![timings]))?,
        };
        let device = match &timer {
            Timer::Model(model) => model.to_string(),
            Timer::Host(ready) => ready.name.clone(),
        };
        if !self.csv && !console.quiet && self.sweep.is_none() {
            answer.text.insert_str(0, &facts(&[("Scene", largest.to_string()), ("Device", device.clone())]));
        }
        (answer.json["device"], answer.json["passes"]) = (device.into(), self.passes.into());
        let checks =
            || scenes.iter().zip(&timings).filter_map(|(scene, t)| Some((scene, t.mismatches.as_ref()?)));
        if self.verify {
            answer.json["mismatches"] = checks().map(|(_, found)| found.count()).sum::<u64>().into();
        }
        answer.failure =
            checks().find(|(_, found)| found.count() > 0).map(|(scene, found)| format!("{scene}: {found}"));
        // As in Altis, --quiet leaves the results.
        if console.quiet && !console.json {
            print(&answer.text)?;
        }
        Ok(answer)
    }

    /// The preset that the flags start from, and the scenes to time, smallest first.
    fn scenes(&self) -> Result<(Preset, Vec<Scene>)> {
        let flags = &self.scene;
        let [side, iterations] =
            [self.image_size, self.iterations].map(|value| value.filter(|&value| value > 0));
        let rivals = [
            ("--size", "--preset", self.size.is_some() && flags.preset.is_some()),
            ("--imageSize", "--resolution", side.is_some() && flags.resolution.is_some()),
            ("--iterations", "--max-iter", iterations.is_some() && flags.max_iter.is_some()),
            ("--sweep", "--imageSize", self.sweep.is_some() && side.is_some()),
            ("--sweep", "--resolution", self.sweep.is_some() && flags.resolution.is_some()),
            ("--sweep", "--crop", self.sweep.is_some() && flags.crop.is_some()),
        ];
        for (one, other, are_both_given) in rivals {
            require!(!are_both_given, "{one} and {other} set the same thing; give one of them");
        }
        let by_default = if self.sweep.is_some() { Preset::Starpu } else { Preset::Altis1 };
        let preset = self.size.map(|size| SIZES[size as usize - 1].0).or(flags.preset).unwrap_or(by_default);
        let builder = flags.builder().preset(preset).max_iter(iterations.or(flags.max_iter));
        let sides = self.sweep.map_or(vec![side], |sweep| sweep.sides().map(Some).collect());
        let scene = |side: Option<u32>| {
            builder.clone().resolution(side.map(|side| (side, side)).or(flags.resolution)).build()
        };
        Ok((preset, sides.into_iter().map(scene).collect::<Result<_>>()?))
    }

    /// Times a back end of this machine. Every pass writes the same frame.
    fn measure(
        &self,
        ready: &Ready,
        scene: &Scene,
        reference: Option<&dyn Backend>,
        console: Console,
    ) -> Result<Timings> {
        let mut frame = blank_frame(scene)?;
        ready.backend.prepare(scene)?;
        let mut effort = Effort::default();
        let (passes, _) =
            console.timed(&doing("timing", scene), scene.pixels() * u64::from(self.passes), |progress| {
                let pass = |_| {
                    let start = Instant::now();
                    effort = ready.backend.compute(scene, frame.band(), progress)?;
                    let seconds = start.elapsed().as_secs_f64();
                    // A hybrid that has lost a half is not what was to be timed.
                    if let Some(error) =
                        effort.shares.iter().flatten().find_map(|share| share.failure.clone())
                    {
                        return Err(error);
                    }
                    Ok(match self.backend.0 {
                        Some(Kind::Gpu) => {
                            Pass { kernel: effort.kernel_seconds, transfer: effort.transfer_seconds }
                        }
                        _ => Pass { kernel: seconds, transfer: 0.0 },
                    })
                };
                (0..self.passes).map(pass).collect()
            })?;
        let (mut lines, mut json) = (Vec::new(), json!({}));
        self.options.describe(&effort, scene.pixels(), &mut lines, &mut json, console);
        let mismatches = verified(reference, scene, &frame, console)?;
        Ok(Timings { passes, basis: "measured", lines, json, mismatches })
    }

    fn answer(&self, scene: &Scene, timings: &Timings, console: Console) -> Answer {
        let table = Table::new(scene, &timings.passes);
        let mut json = json!({ "pixels": scene.pixels(), "basis": timings.basis, "results": table.json() });
        for (key, value) in timings.json.as_object().into_iter().flatten() {
            json[key] = value.clone();
        }
        let mut lines = timings.lines.clone();
        lines.extend(timings.mismatches.iter().map(|found| ("Check", found.to_string())));
        let text = match (self.csv, console.quiet) {
            (true, _) => table.csv(timings.basis),
            (false, true) => format!("{}{}", facts(&lines), table.text()),
            (false, false) => format!("{}\n{}", facts(&lines), table.text()),
        };
        Answer::new(text, json)
    }
}

/// What a progress bar says, which in a sweep tells how far it has got.
fn doing(what: &str, scene: &Scene) -> String {
    format!("{what} {}x{}", scene.width(), scene.height())
}

/// Checks a frame, if there is a reference to check it against.
fn verified(
    reference: Option<&dyn Backend>,
    scene: &Scene,
    frame: &Frame,
    console: Console,
) -> Result<Option<Mismatches>> {
    let compare = |reference| {
        console.timed("checking", scene.pixels(), |progress| check(reference, scene, frame, progress))
    };
    Ok(reference.map(compare).transpose()?.map(|(found, _)| found))
}
