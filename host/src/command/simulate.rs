//! Running a design's model on a scene, checking it, and finding what limits it.

use std::path::PathBuf;

use mandelpipe_sim::Trace;
use serde::Serialize;

use crate::analyse::depths::{LeastDepths, SEARCHED_PIXELS};
use crate::analyse::dram::DramStats;
use crate::analyse::latencies::Latencies;
use crate::analyse::platform::UartTime;
use crate::analyse::screen::ScreenPace;
use crate::analyse::stages::StageTable;
use crate::analyse::verdict::{Bottleneck, TimedRun, work};
use crate::compute::frames::require_memory;
use crate::events::{Observer, Reporter};
use crate::json;
use crate::output::perfetto::{TraceFile, blank_profile};
use crate::output::report::Page;
use crate::scene::scene_with_files;
use crate::schema::syntax::{path, switch};
use crate::schema::{Settings, Values, field, group, settings};
use crate::setting::{FORMAT, LEAST_DEPTHS, PIPE_DEPTH, REORDER_DEPTH, TRACE, as_flags};
use crate::setup::Setup;
use crate::setup::backend::{BackendKind, reference_row};
use crate::setup::defaults;
use crate::setup::design::{DesignSettings, LayoutSettings, parameters_that};
use crate::setup::estimate::Estimate;
use crate::setup::platform::PlatformSettings;
use crate::setup::saving::{OutputSettings, report_file, report_row, save};
use crate::setup::video::VideoSettings;
use crate::system::files::AtomicFile;
use crate::text::{SummaryLine, duration, grouped, percent};
use crate::{Design, Format, Frame, Mismatches, Report, Result, Scene, SceneBuilder, check};

settings! {
    /// Runs a design's model, checks every pixel, and tries changes that might make it faster.
    ///
    /// ```
    /// use mandelpipe::Scene;
    /// use mandelpipe::command::{Bottleneck, SimulateRequest};
    ///
    /// let mut request = SimulateRequest::default();
    /// request.scene = Scene::builder().resolution((64, 48));
    /// request.design.reorder_depth = Some(4);
    /// let result = request.run(&|_| ())?;
    /// assert_eq!((result.failure, result.bottleneck), (None, Bottleneck::ReorderDepth));
    /// assert!(result.advised_design.is_some_and(|design| design.reorder_depth() > 4));
    /// # Ok::<(), mandelpipe::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct SimulateRequest {
        /// What to draw.
        #[setting(scene_with_files())]
        pub scene: SceneBuilder,
        /// What to draw it with.
        #[setting(group())]
        pub design: DesignSettings,
        /// A board's own screen, which the design must keep up with.
        #[setting(group())]
        pub video: VideoSettings,
        /// The design's clock and memory.
        #[setting(group())]
        pub platform: PlatformSettings,
        /// Where the frame lies in that memory.
        #[setting(group())]
        pub layout: LayoutSettings,
        /// Where to save the frame.
        #[setting(group())]
        pub output: OutputSettings,
        /// Write the results as one web page that works offline.
        #[setting(report_row())]
        pub report: Option<PathBuf>,
        /// Write each stage and pipe over time, for ui.perfetto.dev.
        #[setting(field(TRACE, path("FILE.json")).under("Output"))]
        pub trace: Option<PathBuf>,
        /// Find the least depths of the buffers that lose no cycle. Default: in a frame of up to 2048x2048 pixels.
        #[setting(field(LEAST_DEPTHS, switch()).under("Output"))]
        pub least_depths: Option<bool>,
        /// What computes the frame to check against. Default: `cpu`.
        #[setting(reference_row())]
        pub reference: BackendKind,
    }
}

/// A design's time on a frame, and where it went.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SimulateResult {
    /// The pixels in the frame.
    pub pixels: u64,
    /// The design's format.
    #[serde(skip)]
    pub format: Format,
    /// The most iterations that a pixel was given.
    pub max_iter: u32,
    /// The sum of the dwells.
    pub iterations: u64,
    /// Those of them that the design computed. Its short cuts skipped the others.
    pub steps: u64,
    /// This machine's time to simulate them.
    pub seconds: f64,
    /// Its time to check them.
    pub check_seconds: f64,
    /// The design's clocks.
    pub cycles: u64,
    /// The pixels that differ from the reference's. Serialised as their count.
    #[serde(serialize_with = "json::count")]
    pub mismatches: Mismatches,
    /// The share of all iteration slots that did one of the `steps`.
    pub utilization: f64,
    /// The design's clock.
    pub clock_mhz: f64,
    /// The design's time.
    pub frame_seconds: f64,
    /// On a board: the least time until the frame has come over its serial line.
    pub wait_seconds: Option<f64>,
    /// With a screen: whether the design keeps up with it. The other figures are of a frame with nothing in its way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub video: Option<ScreenPace>,
    /// With a DRAM: how the frame used it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) memory: Option<DramStats>,
    /// With a target: what the design takes of it.
    #[serde(flatten, serialize_with = "json::or_nulls")]
    pub size: Option<Estimate>,
    /// The latency and the initiation interval of submit, calculate and writeback.
    pub latencies: Latencies,
    /// The least depths of its buffers that lose no cycle, if they were searched for.
    pub least_depths: Option<LeastDepths>,
    pub(crate) stages: StageTable,
    #[serde(serialize_with = "json::map")]
    pub(crate) pipes: [(&'static str, PipeFill); 3],
    /// What limits the design.
    pub bottleneck: Bottleneck,
    /// The same in words, with the advice.
    pub verdict: String,
    /// The settings and values of a change that helps, if one was found.
    pub advice: Option<String>,
    /// The cycles after that change.
    pub advice_cycles: Option<u64>,
    /// Whether those are from the whole frame, and not an estimate.
    pub advice_simulated: Option<bool>,
    /// This machine's time to try changes.
    pub advice_seconds: f64,
    /// The design after that change, if it is a change to the design.
    #[serde(skip)]
    pub advised_design: Option<Design>,
    /// The memory's rate after it, if it is a change to that.
    #[serde(skip)]
    pub advised_memory_gbps: Option<f64>,
    /// The design that ran, with its defaults filled in. Serialised as its parameters.
    #[serde(flatten, serialize_with = "json::parameters")]
    pub design: Design,
    /// The dwells that it gave.
    #[serde(skip)]
    pub frame: Frame,
    /// How each of its stages spent the clocks.
    #[serde(skip)]
    pub activity: Report,
    /// What went wrong, if the check failed.
    #[serde(skip)]
    pub failure: Option<String>,
    #[serde(skip)]
    pub(crate) summary: Vec<SummaryLine>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct PipeFill {
    pub peak: u32,
    pub depth: u32,
    pub least_depth: Option<u32>,
}

impl SimulateRequest {
    /// Carries the request out.
    pub fn run(&self, observer: Observer<'_>) -> Result<SimulateResult> {
        self.run_with(&Reporter::new(observer))
    }

    /// Like [`Self::run`], with a reporter whose earlier warnings appear in the report too.
    pub(crate) fn run_with(&self, reporter: &Reporter) -> Result<SimulateResult> {
        self.validate()?;
        self.platform.require_one_memory()?;
        let mut request = self.clone();
        self.video.apply_defaults(
            &mut request.design,
            &mut request.scene,
            &mut request.platform.clock_mhz,
            reporter,
        )?;
        defaults::apply(&mut request.scene, &mut request.design, &self.video, reporter)?;
        request.execute(reporter)
    }

    fn execute(&self, reporter: &Reporter) -> Result<SimulateResult> {
        let scene = self.scene.build()?;
        let (design, target) = self.design.resolve(&scene, self.layout)?;
        let job = scene.job(&design, Some(self.layout.of(&design, &scene)))?;
        let screen = self.video.screen(&design, target.as_ref(), self.platform.clock_mhz)?;
        require_memory(&scene)?;
        let (files, page) = (self.output.prepare(&scene)?, report_file(self.report.as_deref())?);
        let trace =
            self.trace.as_ref().map(|path| AtomicFile::for_setting(TRACE, path, &["json"])).transpose()?;
        let reference = self.reference.open_for(&scene, reporter)?;
        reporter.describe(&scene);
        let setup = Setup::with_screen(design, target, &self.platform, screen, reporter)?;

        let (design, clock, pixels) = (&setup.design, setup.platform.clock, scene.pixels());
        let ((frame, report), seconds) =
            reporter.timed("simulating", pixels, |progress| setup.simulate(&job, progress))?;
        let (mismatches, check_seconds) =
            reporter.timed("checking", pixels, |progress| check(&*reference, &scene, &frame, progress))?;
        let failure = (mismatches.count() > 0).then(|| mismatches.to_string());
        if failure.is_none() {
            save(files, &scene, &frame, reporter)?;
        }
        let run = TimedRun { design, job: &job, report: &report };
        if let Some(output) = trace {
            reporter.task("tracing", 0, |_| save_trace(output, &setup, &run, &scene, &frame))?;
        }
        let finds_depths = self.least_depths.unwrap_or(pixels <= SEARCHED_PIXELS);
        let ((verdict, least_depths), advice_seconds) = reporter.timed("trying changes", 0, |_| {
            let depths = || finds_depths.then(|| LeastDepths::of(&run, &frame, setup.memory()));
            Ok(rayon::join(|| setup.verdict(&run, &scene, &frame, self.layout), depths))
        })?;
        let wait = setup.platform.wait(&scene, &frame, design, report.cycles);
        let page = page.map(|output| (output, Page::default().run(&run, &verdict, clock, wait)));

        let video = screen.map(|screen| screen.pace(design, &job, &frame, report.cycles));
        let dram = self.platform.memory.as_ref().zip(report.dram);
        let advice = verdict.advice.as_ref();
        let mut result = SimulateResult {
            pixels,
            format: design.format(),
            max_iter: scene.max_iter(),
            iterations: report.iterations,
            steps: report.steps,
            seconds,
            check_seconds,
            cycles: report.cycles,
            mismatches,
            utilization: report.utilization(design.unroll()),
            clock_mhz: clock.mhz,
            frame_seconds: clock.seconds(report.cycles),
            wait_seconds: wait.map(|wait| wait.seconds),
            memory: dram.map(|(dram, used)| dram.stats(used, clock.seconds(report.cycles))),
            size: setup.estimate().cloned(),
            latencies: Latencies::of(design, scene.max_iter()),
            least_depths,
            stages: StageTable::of(&report),
            pipes: std::array::from_fn(|n| {
                let (name, peak, depth) = run.pipes()[n];
                (name, PipeFill { peak, depth, least_depth: least_depths.map(|least| least.each[n]) })
            }),
            bottleneck: verdict.bottleneck,
            verdict: verdict.to_string(),
            advice: advice.map(|advice| advice.settings.clone()),
            advice_cycles: advice.map(|advice| advice.cycles),
            advice_simulated: advice.map(|advice| advice.is_simulated),
            advice_seconds,
            advised_design: advice.map(|advice| advice.design.clone()).filter(|advised| advised != design),
            advised_memory_gbps: advice.and_then(|advice| advice.memory_gbps),
            summary: summary(&setup, &scene, &report, wait),
            video,
            design: design.clone(),
            frame,
            activity: report,
            failure,
        };
        result.summary.extend(result.memory.as_ref().map(|stats| ("Memory", stats.to_string())));
        result.summary.extend(result.video.as_ref().map(|pace| ("Screen", pace.to_string())));
        if let Some((output, page)) = page {
            let page = setup.add_to(result.add_to(page, &scene));
            page.save(output, "simulate", &design.to_string(), reporter.warnings(), &self.values())?;
        }
        Ok(result)
    }
}

/// The windows depend on the frame's cycles, so the timing model runs once more.
fn save_trace(output: AtomicFile, setup: &Setup, run: &TimedRun, scene: &Scene, frame: &Frame) -> Result<()> {
    let (design, clock) = (run.design, setup.platform.clock);
    let mut profile = blank_profile(design, run.report.cycles);
    Trace::new(design, run.job, frame).record(design, setup.memory(), &mut profile);
    let file =
        TraceFile { design, scene: scene.to_string(), height: scene.height(), clock, profile: &profile };
    output.written(|out| file.write(out))?.commit()
}

fn summary(setup: &Setup, scene: &Scene, report: &Report, wait: Option<UartTime>) -> Vec<SummaryLine> {
    let (design, clock) = (&setup.design, setup.platform.clock);
    let (time, utilization) = (duration(clock.seconds(report.cycles)), report.utilization(design.unroll()));
    let mut facts = vec![("Scene", scene.to_string()), ("Design", design.to_string())];
    facts.push(("Flags", flags(design)));
    facts.extend(setup.estimate().map(|estimate| ("Size", estimate.to_string())));
    facts.extend([
        ("Frame", format!("{} cycles, {time} at {clock} (modelled)", grouped(report.cycles))),
        ("Work", format!("{}, stage efficiency {}", work(design, report), percent(utilization))),
    ]);
    facts.extend(wait.map(UartTime::summary_line));
    facts
}

/// Every parameter that can change the design's size or its timing, as flags, a few to a line.
fn flags(design: &Design) -> String {
    const FLAGS_IN_A_LINE: usize = 4;
    let values = Values::default().with(FORMAT, Some(design.format()));
    let values = values.overlaid(DesignSettings::from(design).values());
    let modelled = parameters_that(|parameter| parameter.is_modelled);
    let line = |settings| values.clone().only(settings).flags();
    modelled.chunks(FLAGS_IN_A_LINE).map(line).collect::<Vec<_>>().join("\n")
}

impl SimulateResult {
    pub(crate) const BUFFER_HEADING: [&str; 4] = ["Buffer", "Peak fill", "Depth", "Least depth"];

    pub(crate) fn buffer_rows(&self) -> [[String; 4]; 3] {
        self.pipes.each_ref().map(|(name, PipeFill { peak, depth, least_depth })| {
            [name.to_string(), grouped(*peak), grouped(*depth), least_depth.map_or("-".into(), grouped)]
        })
    }

    /// Says what the least depths are, or how to get them.
    pub(crate) fn buffer_note(&self) -> String {
        as_flags(&match self.least_depths {
            Some(LeastDepths { pipe_depth, reorder_depth, .. }) => format!(
                "This frame takes no more cycles with {PIPE_DEPTH} {pipe_depth} {REORDER_DEPTH} {reorder_depth}."
            ),
            None => format!("{LEAST_DEPTHS} finds the least depths that lose no cycle."),
        })
    }

    pub(crate) fn host_times(&self) -> SummaryLine {
        let [simulated, checked, advised] =
            [self.seconds, self.check_seconds, self.advice_seconds].map(duration);
        ("Run time", format!("simulated in {simulated}, checked in {checked}, tried changes in {advised}"))
    }

    /// Adds the frame and its check to a page, which has sections of its own for the other facts.
    fn add_to(&self, page: Page, scene: &Scene) -> Page {
        let facts = self
            .summary
            .iter()
            .filter(|(label, _)| ["Scene", "Design", "Flags", "Work", "Memory", "Screen"].contains(label));
        page.facts(&facts.cloned().chain([self.host_times()]).collect::<Vec<_>>())
            .check(self.mismatches.to_string().lines().next().unwrap_or_default(), self.failure.as_deref())
            .picture(scene, &self.frame)
            .differences(Some(&self.mismatches), "Where pixels differ")
            .table(
                "Latency and initiation interval",
                "In clocks, for a pixel that nothing stalls. A range goes from one lap of the ring to max_iter.",
                Latencies::HEADING,
                &self.latencies.rows(),
            )
            .table("Buffer depths", &self.buffer_note(), Self::BUFFER_HEADING, &self.buffer_rows())
    }
}
