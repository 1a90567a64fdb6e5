//! Timing every combination of some lists of design settings on one scene.

mod result;

use std::path::PathBuf;
use std::time::Instant;

pub use result::SweepResult;

use crate::cluster::{JobArray, MOST_SHARDS, Shard, save_shard_result, shard_row};
use crate::error::require;
use crate::events::{Observer, Reporter};
use crate::output::csv::write_csv;
use crate::scene::scene_with_files;
use crate::schema::syntax::{path, whole_in};
use crate::schema::{Lists, Settings, Values, field, group, settings};
use crate::setting::{CSV, JOBS, RADIUS, REPORT, SHARD, SHARD_RESULTS, SLURM};
use crate::setup::backend::{BackendKind, reference_row};
use crate::setup::design::{DesignSettings, LayoutSettings};
use crate::setup::platform::PlatformSettings;
use crate::setup::saving::{csv_file, csv_row, report_file, report_row};
use crate::setup::video::VideoSettings;
use crate::sweep::{
    Combination, Combinations, Journal, SweepPlan, SweptDesign, Timings, time_designs, varied_settings,
};
use crate::text::grouped;
use crate::{Error, Progress, Result, Scene, SceneBuilder, Setting};

settings! {
    /// Times every combination of the values that [`SweepRequest::vary`] gives, up to 100,000. A sweep that was stopped
    /// is resumed when it is run again.
    ///
    /// ```
    /// use mandelpipe::command::SweepRequest;
    /// use mandelpipe::{Scene, Setting};
    ///
    /// let mut request = SweepRequest::default();
    /// request.scene = Scene::builder().resolution((64, 48));
    /// request.vary(Setting::Units, [1, 2, 4])?.vary(Setting::Unroll, 2..=8)?;
    /// let result = request.run(&|_| ())?;
    /// let fastest = result.fastest().unwrap();
    /// assert_eq!((result.designs.len(), fastest.parameters.units), (21, Some(4)));
    /// # Ok::<(), mandelpipe::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct SweepRequest {
        /// Designs that are simulated at once, 1 to 1024. Default: one for each thread, or 1 in each of Slurm's shards.
        #[setting(field(JOBS, whole_in("N", 1..=1024)).short('j'))]
        pub jobs: Option<u32>,
        /// Run only part I, from 1, of N.
        #[setting(shard_row())]
        pub shard: Option<(u32, u32)>,
        /// Run N shards as a Slurm job array, wait for them, and merge their results.
        #[setting(field(SLURM, whole_in("N", 1..=MOST_SHARDS)).excludes(&[SHARD]))]
        pub slurm: Option<u32>,
        /// The `mandelpipe` program that Slurm's nodes run. Default: the one on their PATH.
        pub slurm_program: Option<PathBuf>,
        // In a shard of a job array: where to write its results.
        #[setting(field(SHARD_RESULTS, path("FILE")))]
        pub(crate) shard_results: Option<PathBuf>,
        /// What the designs are timed on.
        #[setting(scene_with_files())]
        pub scene: SceneBuilder,
        /// What all the designs have in common.
        #[setting(group())]
        pub design: DesignSettings,
        /// A board's own screen, which the designs should keep up with.
        #[setting(group())]
        pub video: VideoSettings,
        /// The designs' clock and memory.
        #[setting(group())]
        pub platform: PlatformSettings,
        /// Where the frame lies in that memory.
        #[setting(group())]
        pub layout: LayoutSettings,
        /// Write a row for each design.
        #[setting(csv_row())]
        pub csv: Option<PathBuf>,
        /// Write the results as one web page that works offline, and plots any column against another.
        #[setting(report_row())]
        pub report: Option<PathBuf>,
        /// What computes the frames. Default: `cpu`.
        #[setting(reference_row())]
        pub reference: BackendKind,
        lists: Lists,
    }
    then with_lists(&varied_settings(), |it| &it.lists, |it| &mut it.lists)
}

impl SweepRequest {
    /// Gives a setting several values: any of the design's, the format, the target, the clock or the memory's. Each is
    /// as the command line takes it, so `"1..64:x2"` is a range.
    pub fn vary(&mut self, setting: Setting, values: impl IntoIterator<Item: ToString>) -> Result<&mut Self> {
        require!(varied_settings().contains(&setting), setting, "can't be varied in a sweep");
        let values: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
        Self::table().apply(self, &Values::default().with(setting, Some(values.join(","))))?;
        Ok(self)
    }

    /// Carries the request out. An illegal combination is no error, unless all are illegal for the same reason.
    pub fn run(&self, observer: Observer<'_>) -> Result<SweepResult> {
        self.run_with(&Reporter::new(observer))
    }

    /// Like [`Self::run`], with a reporter whose earlier warnings appear in the report too.
    pub(crate) fn run_with(&self, reporter: &Reporter) -> Result<SweepResult> {
        self.validate()?;
        let (start, shard) = (Instant::now(), self.shard.map(Shard::new).transpose()?.unwrap_or_default());
        let (scene, design, platform) = (self.scene.clone(), self.design.clone(), self.platform.clone());
        let combinations = Combinations::new(Combination { scene, design, platform }, &self.lists)?;
        let (csv, report) = (csv_file(self.csv.as_deref())?, report_file(self.report.as_deref())?);
        let plan =
            |progress: Progress| SweepPlan::new(&combinations, self.video, self.layout, reporter, progress);
        let mut plan = reporter.task("planning", combinations.count() as u64, plan)?;
        let settings = self.settings_for_all(&plan, reporter)?;
        reporter.warn(plan.designs.is_empty().then_some("every combination is illegal"));

        let mut journal = Journal::open(&plan.digest(), shard, reporter);
        let mut timings: Timings =
            journal.earlier.drain(..).filter(|(number, _)| shard.has(*number)).collect();
        let resumed = timings.len();
        if resumed > 0 {
            reporter.note(&format!("resuming: an earlier run timed {} designs", grouped(resumed as u64)));
        }
        let mut deaths = Vec::new();
        timings.extend(match self.slurm {
            Some(shards) => self.on_cluster(shards, &settings, &mut plan, &mut deaths, reporter)?,
            None => {
                let wanted = |number| shard.has(number) && !timings.contains_key(&number);
                self.in_pool(|| time_designs(&plan, wanted, self.reference, &journal, reporter))?
            }
        });
        if let Some(path) = &self.shard_results {
            save_shard_result(path, &timings)?;
        }

        let own_rows = std::mem::take(&mut plan.rows).into_iter().filter(|row| shard.has(row.number));
        let rows = own_rows.map(|row| row.with_timing(&mut timings)).collect();
        let result = SweepResult::new(self, &combinations, &plan, rows, deaths, resumed, start.elapsed());
        if let Some(output) = csv {
            output.written(|out| write_csv(out, &SweptDesign::default(), &result.designs))?.commit()?;
        }
        if let Some(output) = report {
            result.page().save(output, "sweep", &result.title(), reporter.warnings(), &settings)?;
        }
        // A job array's shards leave their journals, in case another of them dies.
        if result.failure.is_none() && self.shard_results.is_none() {
            journal.remove(self.shard.is_none());
        }
        Ok(result)
    }

    /// The request as flags, with the span and the radius that a location has in one of the sweep's scenes.
    fn settings_for(&self, scene: &Scene) -> Values {
        Self { scene: self.scene.with_location_as(scene.settings()), ..self.clone() }.values()
    }

    /// The same for the whole sweep. No flags can say that a location's radius is replaced only in fixed point.
    fn settings_for_all(&self, plan: &SweepPlan, reporter: &Reporter) -> Result<Values> {
        let mut each = plan.scenes.iter().map(|scene| self.settings_for(scene));
        let first = each.next().unwrap_or_else(|| self.values());
        if each.any(|other| other.flags() != first.flags()) {
            let why = format!(
                "the location's radius is not the same in every format; give {RADIUS} to compare them"
            );
            require!(self.slurm.is_none(), SLURM, ": {why}");
            reporter.warn(Some(why));
        }
        Ok(first)
    }

    /// Does the work on as many threads as there are `jobs`.
    fn in_pool<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let Some(jobs) = self.jobs else { return work() };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs as usize).build();
        pool.map_err(|cause| Error::Environment(format!("can't start threads: {cause}")))?.install(work)
    }

    /// Runs the shards as a job array. For one that dies, its message goes into `deaths` and into its designs' rows.
    fn on_cluster(
        &self,
        shards: u32,
        settings: &Values,
        plan: &mut SweepPlan,
        deaths: &mut Vec<String>,
        reporter: &Reporter,
    ) -> Result<Timings> {
        let array = JobArray::new(shards, self.jobs, self.slurm_program.clone());
        let numbers = |shard: Shard| plan.designs.iter().map(|it| it.number).filter(move |&it| shard.has(it));
        let is_complete = |shard, timings: &Timings| timings.keys().copied().eq(numbers(shard));
        let mut all = Timings::new();
        for (shard, timings) in
            array.run("sweep", settings.clone().without(&[CSV, REPORT]), is_complete, reporter)?
        {
            match timings {
                Ok(timings) => all.extend(timings),
                Err(why) => {
                    numbers(shard).for_each(|number| {
                        plan.rows[number - 1].reason = why.lines().next().map(String::from)
                    });
                    deaths.push(why);
                }
            }
        }
        Ok(all)
    }
}
