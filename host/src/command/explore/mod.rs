//! Ranking the designs that fit a target, in one format or several.

mod commands;
mod outcome;
mod result;
mod searches;
pub(crate) mod tables;

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Instant;

pub use result::{ExploreResult, FormatFinding, RankedDesign};
use searches::{FormatSearch, Searches};

use crate::analyse::explore::{Candidate, DesignSpace, explore};
use crate::analyse::platform::UartLoad;
use crate::analyse::screen::BoardScreen;
use crate::compute::check::check_dwells;
use crate::compute::frames::require_memory;
use crate::compute::slices::render_coded;
use crate::error::require;
use crate::events::{Observer, Reporter};
use crate::output::csv::write_csv;
use crate::output::report::Page;
use crate::resources::model::{Model, ResourceBudget, shortfall};
use crate::scene::scene_with_files;
use crate::schema::syntax::{path, real_in, whole, word};
use crate::schema::{Field, Settings, field, group, settings};
use crate::setting::{FORMAT, MARGIN, MAX_CHANGED, MAX_DSPS, MAX_LUTS, MODEL, OPERATORS, TARGET, TILING};
use crate::setup::backend::{BackendKind, reference_row};
use crate::setup::defaults;
use crate::setup::design::{DesignSettings, LayoutSettings};
use crate::setup::fit;
use crate::setup::platform::PlatformSettings;
use crate::setup::saving::{csv_file, csv_row, report_file, report_row};
use crate::setup::target;
use crate::setup::video::VideoSettings;
use crate::{
    Design, DesignBuilder, Error, Format, Progress, Resources, Result, Scene, SceneBuilder, Schedule, Target,
};

const BOTH_OPERATORS: &str = "portable, or hard for the floating-point DSPs of a Stratix 10 or an Agilex 7, in f32. Default: both are tried.";

settings! {
    /// Finds the designs that fit a target and are fastest on a scene.
    ///
    /// ```
    /// use mandelpipe::command::ExploreRequest;
    /// use mandelpipe::{Format, Scene};
    ///
    /// let mut request = ExploreRequest::default();
    /// request.scene = Scene::builder().resolution((32, 24)).max_iter(20).format(Format::fixed(14));
    /// request.design.target = Some("arty-a7-35".into());
    /// request.max_dsps = Some(12);
    /// let winner = &request.run(&|_| ())?.designs[0];
    /// assert!(winner.is_simulated && winner.resources.dsps <= 12);
    /// assert!(winner.design.units() * winner.design.unroll() > 1);
    /// # Ok::<(), mandelpipe::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct ExploreRequest {
        /// The share of each of the part's resources to leave free, up to 99. Default: the family's guideline for each.
        #[setting(field(MARGIN, real_in("PERCENT", 0.0..=99.0)))]
        pub margin: Option<f64>,
        /// The most DSPs to use.
        #[setting(field(MAX_DSPS, whole::<u64>("N")))]
        pub max_dsps: Option<u64>,
        /// The most LUTs to use.
        #[setting(field(MAX_LUTS, whole::<u64>("N")))]
        pub max_luts: Option<u64>,
        /// Reject formats in which more than this share of the pixels differ from `f64`, or from finer fixed point in a
        /// deep view.
        #[setting(field(MAX_CHANGED, real_in("PERCENT", 0.0..=100.0)))]
        pub max_changed: Option<f64>,
        /// Measurements from `mandelpipe calibrate`, or from `synth` with ‹from›. Default: the built-in ones.
        #[setting(field(MODEL, path("FILE")))]
        pub model: Option<PathBuf>,
        /// What the designs are timed on.
        #[setting(scene_with_files())]
        pub scene: SceneBuilder,
        /// The formats to compare, in place of the scene's, or beside the fastest if the scene has
        /// [`SceneBuilder::auto_format`]. Default: the scene's alone.
        #[custom(formats_row())]
        pub formats: Vec<Format>,
        /// The target, which is required. The parameters that are set here are held fixed.
        #[setting(group().with_help(OPERATORS, BOTH_OPERATORS))]
        pub design: DesignSettings,
        /// A board's own screen, which the designs must leave room for.
        #[setting(group())]
        pub video: VideoSettings,
        /// The designs' clock and memory.
        #[setting(group())]
        pub platform: PlatformSettings,
        /// Write the results as one web page that works offline.
        #[setting(report_row())]
        pub report: Option<PathBuf>,
        /// Write a row for each design that was simulated on the whole frame, the fastest first.
        #[setting(csv_row())]
        pub csv: Option<PathBuf>,
        /// What computes the frame. Default: `cpu`.
        #[setting(reference_row())]
        pub reference: BackendKind,
    }
}

/// The row for a list of formats, which replaces the scene's row for one.
fn formats_row() -> Field<ExploreRequest> {
    let get = |ExploreRequest { scene, formats, .. }: &ExploreRequest| {
        let listed = if formats.is_empty() { scene.format.as_slice() } else { formats };
        let auto = (scene.auto_format == Some(true)).then_some(None);
        Vec::from_iter(auto.into_iter().chain(listed.iter().copied().map(Some)))
    };
    let set = |ExploreRequest { scene, formats, .. }: &mut ExploreRequest, format: Option<Format>| {
        formats.extend(format);
        scene.auto_format = scene.auto_format.or(format.is_none().then_some(true));
        scene.format = formats.first().copied().filter(|_| scene.auto_format.is_none());
        Ok(())
    };
    let help = "The number format: f32, f64, q4.8 to q4.508 or auto; several, with commas, are compared. Default: auto.";
    Field::new(FORMAT, word("FORMAT").or_auto().listed(), get, set).repeated().under("Scene").help(help)
}

impl ExploreRequest {
    /// Carries the request out. If no design will do, the error is the target's and says why.
    pub fn run(&self, observer: Observer<'_>) -> Result<ExploreResult> {
        self.run_with(&Reporter::new(observer))
    }

    /// Like [`Self::run`], with a reporter whose earlier warnings appear in the report too.
    pub(crate) fn run_with(&self, reporter: &Reporter) -> Result<ExploreResult> {
        self.validate()?;
        self.platform.require_one_memory()?;
        let missing = || Error::about(TARGET, "is required: a name from `mandelpipe targets`, or a file");
        let mut request = self.clone();
        let target = request.design.target.as_mut().ok_or_else(missing)?.load_once()?;
        self.video.apply_defaults(
            &mut request.design,
            &mut request.scene,
            &mut request.platform.clock_mhz,
            reporter,
        )?;
        request.choose_formats(reporter)?;
        request.execute(target, reporter)
    }

    /// Chooses the fastest format if that is asked for, and for a location a radius that every format holds.
    fn choose_formats(&mut self, reporter: &Reporter) -> Result<()> {
        let is_fixed = |format: &Format| matches!(format, Format::Fixed(_));
        if self.scene.auto_format == Some(true) && !self.formats.is_empty() {
            let fastest = self.scene.clone().format(None).radius(2.0).build()?;
            reporter.note(&format!("{FORMAT} auto is {} for this view", fastest.format()));
            reporter.warn(fastest.warning());
            self.formats.insert(0, fastest.format());
        }
        self.scene.format = self
            .formats
            .iter()
            .copied()
            .find(is_fixed)
            .or(self.formats.first().copied())
            .or(self.scene.format);
        defaults::apply_to_scene(&mut self.scene, &self.design, reporter)
    }

    fn execute(&self, target: Target, reporter: &Reporter) -> Result<ExploreResult> {
        let model = self.model.as_ref().map(|path| Model::read(path, target.family)).transpose()?;
        let smallest = self.smallest(&self.scene.clone().format(self.formats()[0]).build()?, &target)?;
        let screen = self.video.screen(&smallest, Some(&target), self.platform.clock_mhz)?;
        let model =
            model.unwrap_or_else(|| Model::built_in(target.family)).with_screen(screen.map(|it| it.raster));
        let prepare = |format| {
            let scene = self.scene.clone().format(format).build()?;
            require_memory(&scene)?;
            Ok((self.space(&scene, &target, &model, screen)?, scene))
        };
        let spaces: Vec<_> = self.formats().into_iter().map(prepare).collect::<Result<_>>()?;
        let (report, csv) = (report_file(self.report.as_deref())?, csv_file(self.csv.as_deref())?);
        let platform = self.platform.for_target(Some(&target));
        reporter.warn(target::rates_warning(platform.clock, platform.baud, Some(&target)));

        let too_wide = |(space, scene): &(DesignSpace, Scene)| Some((scene.format(), self.too_wide(space)?));
        if let Some(reasons) = spaces.iter().map(too_wide).collect::<Option<Vec<_>>>() {
            return Err(no_design_will_do(&target, reasons));
        }

        let start = Instant::now();
        let compares = spaces.len() > 1 || self.max_changed.is_some();
        let baseline =
            spaces.iter().map(|(_, scene)| scene.baseline_format()).max_by_key(|format| format.bits());
        let baseline = baseline.expect("there is always a format");
        let search_format = |(space, scene): &(DesignSpace, Scene)| {
            self.search(space, scene, screen, compares.then_some(baseline), report.is_some(), reporter)
        };
        let searches: Vec<_> = spaces.iter().map(search_format).collect::<Result<_>>()?;
        let ranked = searches.iter().filter_map(|search| Some((search, search.ranking.as_ref().ok()?)));
        let Some(best) = ranked.min_by_key(|(_, ranking)| ranking.front[0].cycles) else {
            let why = |search: FormatSearch| Some((search.scene.format(), search.ranking.err()?));
            return Err(no_design_will_do(&target, searches.into_iter().filter_map(why)));
        };
        let seconds = start.elapsed().as_secs_f64();
        let found = Searches {
            request: self,
            target: &target,
            model: &model,
            all: &searches,
            best,
            baseline,
            seconds,
        };
        if let Some(output) = report {
            let title = format!("The fastest designs for {}", target.name);
            found.page()?.save(output, "explore", &title, reporter.warnings(), &self.values())?;
        }
        let result = found.result();
        if let Some(output) = csv {
            output.written(|out| write_csv(out, &result.designs[0], &result.simulated_designs))?.commit()?;
        }
        Ok(result)
    }

    /// Each format once. `None` is the scene's default.
    fn formats(&self) -> Vec<Option<Format>> {
        let mut seen = HashSet::new();
        let formats: Vec<_> =
            self.formats.iter().filter(|&format| seen.insert(format)).copied().map(Some).collect();
        if formats.is_empty() { vec![self.scene.format] } else { formats }
    }

    /// The smallest design that the settings allow. Building it exposes settings that no design could meet.
    fn smallest(&self, scene: &Scene, target: &Target) -> Result<Design> {
        let DesignBuilder { units, unroll, schedule, dwell_bits, dies, fold, .. } = *self.design;
        let shortest =
            (schedule == Some(Schedule::Line)).then_some(scene.max_iter().clamp(1, *Design::UNROLL.end()));
        let mut smallest = DesignSettings { target: Some(target.clone().into()), ..self.design.clone() };
        smallest.units = units.or(dies).or(Some(1));
        smallest.unroll = unroll.or(shortest).or(Some(1));
        // A narrower dwell is both smaller and faster, so only the narrowest is tried.
        smallest.dwell_bits = dwell_bits.or((scene.max_iter() <= 0xff).then_some(8));
        smallest.fold = match scene.format().is_wide() {
            true => fold.or(Design::FOLDS.last().copied()),
            // Among formats that are compared, a fold is for those that can have one.
            false => fold.filter(|_| !self.formats.iter().any(|format| format.is_wide())),
        };
        Ok(smallest.resolve(scene, LayoutSettings::default())?.0)
    }

    fn space<'a>(
        &self,
        scene: &Scene,
        target: &'a Target,
        model: &'a Model,
        screen: Option<BoardScreen>,
    ) -> Result<DesignSpace<'a>> {
        let base = self.smallest(scene, target)?;
        let bus_bits = self.design.bus_bits.or(screen.map(|_| base.dwell_bits()));
        scene.job(&base, None)?;
        self.platform.require_suited_to(&base)?;
        model.require(&base)?;
        require!(
            model.knows_tiling_of(&base),
            TILING,
            "must be the target's own here, {}: the resource model knows no other in {}",
            target.family.tiling(),
            base.format()
        );
        let room = ResourceBudget::new(target, model, base.format(), self.margin);
        let [luts, dsps] = [(room.budget.luts, self.max_luts), (room.budget.dsps, self.max_dsps)]
            .map(|(kept, most)| kept.min(most.unwrap_or(kept)));
        Ok(DesignSpace {
            base,
            fixed: self.design.parameters.clone().bus_bits(bus_bits),
            room,
            platform: self.platform.for_target(Some(target)).with_screen(screen),
            most: Resources { luts, dsps, ..room.budget },
        })
    }

    /// Why a format is not searched, if the guideline leaves it out.
    fn too_wide(&self, space: &DesignSpace) -> Option<String> {
        let why = fit::too_wide(space.room.target, space.base.format()).filter(|_| self.margin.is_none())?;
        Some(format!("{why}; give a {MARGIN} to search all the same"))
    }

    fn search(
        &self,
        space: &DesignSpace,
        scene: &Scene,
        screen: Option<BoardScreen>,
        baseline: Option<Format>,
        wants_page: bool,
        reporter: &Reporter,
    ) -> Result<FormatSearch> {
        reporter.warn(scene.warning());
        reporter.warn(space.room.model.warning(&space.base));
        let (reference, format) = (self.reference.open_for(scene, reporter)?, scene.format());
        let frame = reporter.task(&format!("computing {format}"), scene.pixels(), |done| {
            render_coded(&*reference, scene, done)
        })?;
        let compare = |baseline| {
            let exact = scene.in_format(baseline)?;
            let check = |done: Progress| check_dwells(&*reference, &exact, &frame, done);
            reporter.task(&format!("comparing with {baseline}"), scene.pixels(), check)
        };
        let differences = baseline.filter(|&baseline| baseline != format).map(compare).transpose()?;
        let changed = baseline
            .map(|_| differences.as_ref().map_or(0.0, |found| found.count() as f64 / scene.pixels() as f64));

        let ranking = if let Some(why) = self.too_wide(space) {
            Err(why)
        } else if changed.zip(self.max_changed).is_some_and(|(changed, most)| 100.0 * changed > most) {
            Err(format!("it changes more pixels than {MAX_CHANGED} allows"))
        } else {
            let ranking = reporter.task("searching", 0, |_| explore(space, scene, &frame))?;
            ranking.ok_or_else(|| why_nothing_fits(space))
        };
        let winner = ranking.as_ref().ok().map(|ranking| &ranking.front[0]);
        let pace = |(screen, best): (BoardScreen, &Candidate)| {
            Ok::<_, Error>(screen.pace(&best.design, &scene.job(&best.design, None)?, &frame, best.cycles))
        };
        let pace = screen.zip(winner).map(pace).transpose()?;
        let page = match wants_page {
            true => {
                let title = format!("Where {} differs", baseline.unwrap_or(format));
                Page::default().picture(scene, &frame).differences(differences.as_ref(), &title)
            }
            false => Page::default(),
        };
        let uart_load = space.platform.carrying(&space.base).baud.map(|_| UartLoad::of(scene, &frame));
        Ok(FormatSearch { scene: scene.clone(), changed, ranking, uart_load, pace, page })
    }
}

fn no_design_will_do(target: &Target, reasons: impl IntoIterator<Item = (Format, String)>) -> Error {
    let lines: Vec<_> = reasons.into_iter().map(|(format, why)| format!("{format}: {why}")).collect();
    Error::about(TARGET, format!("{}: no design will do\n  {}", target.name, lines.join("\n  ")))
}

fn why_nothing_fits(space: &DesignSpace) -> String {
    let DesignSpace { room, base, .. } = space;
    let used = room.model.estimate_on(room.target, base);
    let on_a_die = || {
        let is_crowded = !room.crowded(base, used).fits_in(room.budget);
        is_crowded
            .then(|| "the smallest needs more than its fullest die has, and a unit lies on one die".into())
    };
    let in_all = shortfall(used, space.most).map(|needs| format!("the smallest needs {needs}"));
    in_all.or_else(on_a_die).unwrap_or("nothing fits".into())
}
