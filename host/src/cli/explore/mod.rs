//! `mandelpipe explore`

mod results;

use std::path::PathBuf;

use clap::{ArgAction, ArgMatches, Args};
use mandelpipe_constraints::{Resources, Target};
use results::{Finding, Results};

use super::backend::ReferenceFlags;
use super::console::{Answer, Console};
use super::flags::{DesignFlags, PlaceFlags, PlatformFlags, ReportFlags, SceneFlags};
use super::invocation::Invocation;
use super::part;
use super::values::{real_in, whole};
use crate::analyse::explore::{Held, Space, explore};
use crate::compute::frames::require_memory;
use crate::error::require;
use crate::output::report::Page;
use crate::resources::model::{Model, less_margin, shortfall, usual_margin};
use crate::{Design, Error, Format, Result, Scene, Schedule, check, render};

#[derive(Args)]
#[command(after_help = "Design flags that you give are held fixed.\n\nExamples:\n  \
                        mandelpipe explore --target alveo-u250 --preset altis-2\n  \
                        mandelpipe explore --target arty-a7-100 --format q4.14,q4.21,f32 --max-changed 1")]
#[command(mut_arg("format", |arg| arg.action(ArgAction::Append).value_delimiter(',')
    .help("The numbers: f32, f64 or q4.8 to q4.60; several, with commas, are compared [default: f32]")))]
pub(super) struct Flags {
    /// The share of each of the part's resources to leave free [default: 10]
    #[arg(long, value_name = "PERCENT", value_parser = real_in(0.0..=99.0))]
    margin: Option<f64>,
    /// The most DSPs to use
    #[arg(long, value_name = "N", value_parser = whole::<u64>)]
    max_dsps: Option<u64>,
    /// The most LUTs to use
    #[arg(long, value_name = "N", value_parser = whole::<u64>)]
    max_luts: Option<u64>,
    /// Pass over formats that change more of the pixels than this, against f64
    #[arg(long, value_name = "PERCENT", value_parser = real_in(0.0..=100.0))]
    max_changed: Option<f64>,
    /// Measurements from `mandelpipe calibrate` [default: the built-in ones]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneFlags,
    #[arg(skip)]
    formats: Vec<Format>,
    #[command(flatten)]
    design: DesignFlags,
    #[command(flatten)]
    platform: PlatformFlags,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    reference: ReferenceFlags,
}

impl Flags {
    /// The scene's flags hold only one of the formats.
    pub fn take_formats(&mut self, matches: &ArgMatches) {
        for &format in matches.get_many::<Format>("format").into_iter().flatten() {
            self.formats.extend((!self.formats.contains(&format)).then_some(format));
        }
    }

    pub fn run(&self, console: Console, invocation: &Invocation) -> Result<Answer> {
        let missing =
            || Error::Input("--target is required: a name from `mandelpipe targets`, or a file".into());
        let target = part::load(self.design.target.as_deref().ok_or_else(missing)?)?;
        require!(
            self.design.tiling.is_none_or(|tiling| tiling == target.family.tiling()),
            "--tiling must be the target's own here, {}: the resource model knows no other",
            target.family.tiling()
        );
        let model = self.model.as_ref().map(|path| Model::read(path, target.family)).transpose()?;
        let model = model.unwrap_or_else(|| Model::built_in(target.family));
        let formats = if self.formats.is_empty() {
            vec![None]
        } else {
            self.formats.iter().copied().map(Some).collect()
        };
        let prepare = |format| {
            let scene = self.scene.builder().format(format).build()?;
            require_memory(&scene)?;
            Ok((self.space(&scene, &target, &model)?, scene))
        };
        let searches: Vec<_> = formats.into_iter().map(prepare).collect::<Result<_>>()?;
        let report = self.report.prepare()?;
        let platform = self.platform.on(Some(&target));
        console.warn(part::rates_warning(platform.clock, platform.baud, Some(&target)).as_deref());

        let start = std::time::Instant::now();
        let compares = searches.len() > 1 || self.max_changed.is_some();
        let search =
            |(space, scene): &(Space, Scene)| self.search(space, scene, compares, report.is_some(), console);
        let findings: Vec<_> = searches.iter().map(search).collect::<Result<_>>()?;
        let ranked = findings.iter().filter_map(|finding| Some((finding, finding.ranking.as_ref().ok()?)));
        let Some(best) = ranked.min_by_key(|(_, ranking)| ranking.front[0].cycles) else {
            let why = |finding: &Finding| {
                Some(format!("{}: {}", finding.scene.format(), finding.ranking.as_ref().err()?))
            };
            let reasons: Vec<_> = findings.iter().filter_map(why).collect();
            return Err(Error::Input(format!(
                "--target {}: no design will do\n  {}",
                target.name,
                reasons.join("\n  ")
            )));
        };
        let seconds = start.elapsed().as_secs_f64();
        let results =
            Results { flags: self, target: &target, model: &model, findings: &findings, best, seconds };
        if let Some(draft) = report {
            let title = format!("The fastest designs for {}", target.name);
            results.page()?.publish(draft, "explore", &title, &invocation.with(&[]))?;
        }
        Ok(Answer::new(results.text(), results.json()))
    }

    fn margin(&self, target: &Target) -> f64 {
        self.margin.unwrap_or(usual_margin(target))
    }

    fn space<'a>(&self, scene: &Scene, target: &'a Target, model: &'a Model) -> Result<Space<'a>> {
        let DesignFlags { units, unroll, pipe_depth, reorder_depth, bus_bits, burst_beats, .. } = self.design;
        // The smallest design that is allowed shows up flags that no design could meet.
        let shortest = (self.design.schedule == Some(Schedule::Line))
            .then_some(scene.max_iter().clamp(1, *Design::UNROLL.end()));
        let smallest = DesignFlags {
            units: units.or(Some(1)),
            unroll: unroll.or(shortest).or(Some(1)),
            // A narrower dwell is both smaller and faster, so only the narrowest is tried.
            dwell_bits: self.design.dwell_bits.or((scene.max_iter() <= 0xff).then_some(8)),
            ..self.design.clone()
        };
        let (base, _) = smallest.design(scene, &PlaceFlags::default())?;
        scene.job(&base, None)?;
        model.require(base.format())?;
        let kept = less_margin(target.capacity, self.margin(target));
        let [luts, dsps] = [(kept.luts, self.max_luts), (kept.dsps, self.max_dsps)]
            .map(|(kept, most)| kept.min(most.unwrap_or(kept)));
        let budget = Resources { luts, dsps, ..kept };
        Ok(Space {
            base,
            fixed: Held { units, unroll, pipe_depth, reorder_depth, bus_bits, burst_beats },
            target,
            model,
            platform: self.platform.on(Some(target)),
            budget,
        })
    }

    fn search(
        &self,
        space: &Space,
        scene: &Scene,
        compares: bool,
        wants_page: bool,
        console: Console,
    ) -> Result<Finding> {
        console.warn(scene.warning());
        let (reference, format) = (self.reference.open(scene, console)?, scene.format());
        let (frame, _) = console
            .timed(&format!("computing {format}"), scene.pixels(), |done| render(&*reference, scene, done))?;
        let compare = || {
            let exact = self.scene.builder().format(Format::F64).build()?;
            let check = |done: crate::Progress| check(&*reference, &exact, &frame, done);
            console.timed("comparing with f64", scene.pixels(), check).map(|(differences, _)| differences)
        };
        let differences = (compares && format != Format::F64).then(compare).transpose()?;
        let changed = compares
            .then(|| differences.as_ref().map_or(0.0, |found| found.count() as f64 / scene.pixels() as f64));

        let ranking = if changed.zip(self.max_changed).is_some_and(|(changed, most)| 100.0 * changed > most) {
            Err("it changes more pixels than --max-changed allows".into())
        } else {
            let (ranking, _) = console.timed("searching", 0, |_| explore(space, scene, &frame))?;
            let needs = shortfall(space.model.estimate_on(space.target, &space.base), space.budget);
            ranking.ok_or_else(|| {
                needs.map_or("nothing fits".into(), |needs| format!("the smallest needs {needs}"))
            })
        };
        let page = match wants_page {
            true => {
                Page::default().picture(scene, &frame).differences(differences.as_ref(), "Where f64 differs")
            }
            false => Page::default(),
        };
        Ok(Finding { scene: scene.clone(), changed, ranking, page })
    }
}
