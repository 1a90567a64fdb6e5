//! Comparing a finished Vivado or Quartus build with the resource model's estimate.

mod warnings;

use std::path::{Path, PathBuf};

use mandelpipe_hdl::screen::Raster;
use serde::Serialize;

use crate::build::generate::DESIGN_FILE;
use crate::build::reports::{FinishedBuild, SCRIPT_FOLDERS, VendorPower, VendorTiming, WantedBuild};
use crate::error::{require, require_named};
use crate::events::{Observer, Reporter};
use crate::json;
use crate::resources::model::{Model, corrected_table};
use crate::scene::scene_with_files;
use crate::schema::syntax::path;
use crate::schema::{Settings, field, group, settings};
use crate::setting::{FROM, MODEL, ROUTE, TARGET};
use crate::setup::defaults;
use crate::setup::design::{DesignSettings, LayoutSettings};
use crate::setup::stored::stored_values;
use crate::setup::target::project_clock_row;
use crate::setup::video::VideoSettings;
use crate::system::files::AtomicFile;
use crate::{Design, Error, Resources, Result, SceneBuilder, Target};

settings! {
    /// Reads the reports of a finished Vivado or Quartus build, and can correct a resource table with them.
    ///
    /// ```
    /// use mandelpipe::command::FinishedRequest;
    /// use mandelpipe::{Format, Scene};
    ///
    /// # let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/vendor/reports/de10-nano");
    /// // A generated folder would need none of these settings.
    /// let mut request = FinishedRequest::new(folder);
    /// request.scene = Scene::builder().format(Format::fixed(21));
    /// request.design.target = Some("de10-nano".into());
    /// request.design.units = Some(2);
    /// let result = request.run(&|_| ())?;
    /// assert_eq!(result.used.dsps, result.estimated.dsps);
    /// assert!(result.timing.is_some_and(|timing| timing.met));
    /// # Ok::<(), mandelpipe::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct FinishedRequest {
        /// Run no tool, but read a finished Vivado or Quartus build: a generated folder, or one with the reports.
        #[setting(field(FROM, path("DIR")).excludes(&[ROUTE]))]
        pub from: PathBuf,
        /// With ‹from›: a table for `explore` to correct with the build's counts; it is made if need be.
        ///
        /// A new one starts as the built-in table.
        #[setting(field(MODEL, path("FILE")))]
        pub model: Option<PathBuf>,
        /// The design and its target. A generated folder gives both, and no parameter here may contradict it.
        #[setting(group())]
        pub design: DesignSettings,
        /// Gives the design its format, and the defaults that follow a scene.
        #[setting(scene_with_files())]
        pub scene: SceneBuilder,
        /// The clock that the build should have had: 1 to 2,000. Default: a generated folder's, or any.
        #[setting(project_clock_row())]
        pub clock_mhz: Option<f64>,
        /// The screen, which only a generated folder gives.
        #[setting(group())]
        pub(crate) video: VideoSettings,
    }
}

/// What a vendor's tool reports of a build.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FinishedResult {
    /// The tool that wrote the reports, with its version.
    pub tool: String,
    /// The part that it was built for. Serialised as its name.
    #[serde(serialize_with = "json::name")]
    pub target: Target,
    capacity: Resources,
    /// What the tool counted. On a board, the shell is in it.
    pub used: Resources,
    /// What the built-in resource model estimates for the same.
    pub estimated: Resources,
    /// Whether that model was fitted to the target's own family.
    pub calibrated: bool,
    /// The ALMs that it needs, on Intel's parts.
    pub alms: Option<u64>,
    /// The UltraRAMs that it takes, on a part that has any. They are not among the RAMs.
    pub urams: Option<u64>,
    /// The timing, unless it is `unread`.
    pub timing: Option<VendorTiming>,
    /// The power, unless it is `unread`.
    pub power: Option<VendorPower>,
    /// Each of "timing" and "power" that has no report, or none that can be used, with the reason.
    #[serde(serialize_with = "json::map")]
    pub unread: Vec<(&'static str, String)>,
    /// The files that the figures are from.
    #[serde(serialize_with = "paths")]
    pub reports: Vec<PathBuf>,
    /// The table that was corrected.
    #[serde(serialize_with = "json::optional_path")]
    pub model: Option<PathBuf>,
    /// The design, with its defaults filled in.
    #[serde(skip)]
    pub design: Design,
    /// What went wrong: timing fails or, where `timing` is `None`, its report can't be used.
    #[serde(skip)]
    pub failure: Option<String>,
    #[serde(skip)]
    pub(crate) has_shell: bool,
}

/// Serde's own way fails on a path that isn't UTF-8.
fn paths<S: serde::Serializer>(paths: &[PathBuf], to: S) -> std::result::Result<S::Ok, S::Error> {
    to.collect_seq(paths.iter().map(|path| path.to_string_lossy()))
}

/// The `design.toml` in a folder, or above it if it is one that our scripts lie in or write to.
fn design_file(folder: &Path) -> Option<PathBuf> {
    let real = folder.canonicalize().ok()?;
    let inner = SCRIPT_FOLDERS.iter().flat_map(|inner| Path::new(inner).ancestors());
    let above = inner
        .filter(|inner| real.ends_with(inner))
        .filter_map(|inner| real.ancestors().nth(inner.iter().count()));
    [folder].into_iter().chain(above).map(|folder| folder.join(DESIGN_FILE)).find(|file| file.is_file())
}

impl FinishedRequest {
    /// A request for this folder, with every other setting at its default.
    pub fn new(from: impl Into<PathBuf>) -> Self {
        Self { from: from.into(), ..Self::default() }
    }

    /// Carries the request out. It is an error if the build's utilization can't be read.
    pub fn run(&self, observer: Observer<'_>) -> Result<FinishedResult> {
        let reporter = &Reporter::new(observer);
        require_named(FROM, Some(&self.from))?;
        self.validate()?;
        require!(!self.from.is_file(), FROM, "{}: this is a file; name its folder", self.from.display());
        self.from.read_dir().map_err(|cause| Error::file("read", &self.from, cause))?;
        let file = design_file(&self.from);
        let mut request = self.clone();
        if let Some(file) = &file {
            Self::table().apply(&mut request, &stored_values(self, file)?)?;
        }
        defaults::apply(&mut request.scene, &mut request.design, &request.video, reporter)?;
        let (design, target) = request.design.resolve(&request.scene.build()?, LayoutSettings::default())?;
        let target = target.ok_or_else(|| {
            let folder = self.from.display();
            Error::about(TARGET, format!("is required, since no {DESIGN_FILE} in {folder} gives one"))
        })?;
        if file.is_none() {
            let folder = self.from.display();
            reporter.note(&format!("{folder} has no {DESIGN_FILE}, so the design is taken to be {design}"));
        }

        let screen =
            request.video.screen(&design, Some(&target), request.clock_mhz)?.map(|screen| screen.raster);
        require!(
            screen.is_none() || self.model.is_none(),
            MODEL,
            ": this build has a screen, whose RAM and logic would spoil the table's other estimates"
        );
        let has_shell = screen.is_some() || target.has_shell_for(&design);
        let top = format!("{}{}", design.name(), if has_shell { "_board" } else { "" });
        let wanted = WantedBuild { part: &target.part, top: &top, clock_mhz: request.clock_mhz };
        let build =
            FinishedBuild::read(&self.from, &wanted, &|why| reporter.note(&format!("ignored {why}")))?;
        let mut result = FinishedResult::of(&build, design, target, screen, has_shell);
        let outdated = file.as_ref().and_then(|file| warnings::outdated(&build, file));
        let other_size = warnings::other_size(&build, result.estimated);
        // A wrong row would spoil every estimate near it.
        let (warning, remedy) = match file {
            Some(_) => (&outdated, "Build again, or touch the reports if the design is the same".into()),
            None => (&other_size, format!("Give the build's own flags, or put its {DESIGN_FILE} beside it")),
        };
        if let Some((path, why)) = self.model.as_ref().zip(warning.as_ref()) {
            return Err(Error::about(MODEL, format!("{}: {why}. {remedy}", path.display())));
        }
        reporter.warn(outdated.as_deref());
        reporter.warn(request.clock_mhz.and_then(|mhz| warnings::other_clock(&build, mhz)));
        reporter.warn(other_size.as_deref());
        for (_, why) in result.unread.iter().filter(|(_, why)| result.failure.as_ref() != Some(why)) {
            reporter.warn(Some(why));
        }

        if let Some(path) = &self.model {
            let output = AtomicFile::for_setting(MODEL, path, &["tsv", ""])?;
            output.save(corrected_table(path, &result.target, &result.design, result.used)?)?;
            result.model = Some(path.clone());
        }
        Ok(result)
    }
}

impl FinishedResult {
    fn of(
        build: &FinishedBuild,
        design: Design,
        target: Target,
        screen: Option<Raster>,
        has_shell: bool,
    ) -> Self {
        let (model, counts) = (Model::built_in(target.family).with_screen(screen), build.counts.figures);
        let unread = [("timing", build.timing.as_ref().err()), ("power", build.power.as_ref().err())];
        let failure = match &build.timing {
            Ok(timing) => {
                (!timing.figures.met).then(|| format!("timing fails; see {}", timing.path.display()))
            }
            Err(unread) => (!unread.is_absent).then(|| unread.why.clone()),
        };
        Self {
            tool: build.tool.clone(),
            capacity: target.capacity,
            used: counts.used,
            estimated: model.estimate_on(&target, &design),
            calibrated: model.is_calibrated(),
            alms: counts.alms,
            urams: counts.urams,
            timing: build.timing.as_ref().ok().map(|timing| timing.figures.clone()),
            power: build.power.as_ref().ok().map(|power| power.figures.clone()),
            unread: unread
                .into_iter()
                .filter_map(|(name, unread)| Some((name, unread?.why.clone())))
                .collect(),
            reports: build.paths().into_iter().map(Path::to_path_buf).collect(),
            model: None,
            has_shell,
            target,
            design,
            failure,
        }
    }
}
