//! The HTML report: one file, which fetches nothing. Only a sweep's has a script. Its reader is given commands to run,
//! so it names settings by their flags.

mod comparison;
mod coverage;
mod images;
mod pareto;
mod plots;
mod resources;
mod run;

pub(crate) use comparison::Comparison;
use coverage::CoverageRow;
use mandelpipe_constraints::text::fill;
use mandelpipe_constraints::{Resources, Target};
use mandelpipe_sim::Dwells;
use pareto::Plot;
use plots::PlotsSection;
use resources::ResourcesSection;
use run::RunSection;
use serde::Serialize;

use crate::analyse::clock::Clock;
use crate::analyse::explore::Ranking;
use crate::analyse::platform::UartTime;
use crate::analyse::verdict::{TimedRun, Verdict};
use crate::resources::model::Model;
use crate::schema::Values;
use crate::setting::as_flags;
use crate::system::files::AtomicFile;
use crate::text::SummaryLine;
use crate::{Coverage, Design, Mismatches, Result, Scene};

/// A page under construction. A section that is never given is left out.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Page {
    winner: Option<String>,
    facts: Vec<SummaryLine>,
    check: Option<CheckSection>,
    picture: Option<PictureSection>,
    differences: Option<DifferencesSection>,
    comparison: Option<Comparison>,
    coverage: Vec<CoverageRow>,
    run: Option<RunSection>,
    resources: Option<ResourcesSection>,
    pareto: Option<Plot>,
    plots: Option<PlotsSection>,
    tables: Vec<TableSection>,
    reasons: Option<ReasonsSection>,
    /// Each command's title and its text.
    commands: Vec<(&'static str, String)>,
}

#[derive(Clone, Serialize)]
struct CheckSection {
    headline: String,
    failure: Option<String>,
}

#[derive(Clone, Serialize)]
struct PictureSection {
    image: String,
    aspect: f64,
    is_small: bool,
    scene: String,
}

#[derive(Clone, Serialize)]
struct DifferencesSection {
    title: String,
    image: String,
    text: String,
}

#[derive(Clone, Serialize)]
struct TableSection {
    title: &'static str,
    note: String,
    heading: Vec<String>,
    rows: Vec<Vec<String>>,
}

#[derive(Clone, Serialize)]
struct ReasonsSection {
    note: String,
    rows: Vec<(String, String)>,
}

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    page: Page,
    kind: &'a str,
    title: &'a str,
    warnings: Vec<String>,
    version: &'static str,
    style: &'static str,
}

impl Page {
    /// The design that won a search.
    pub fn winner(self, design: &Design) -> Self {
        Self { winner: Some(design.to_string()), ..self }
    }

    pub fn facts(self, lines: &[SummaryLine]) -> Self {
        Self { facts: lines.to_vec(), ..self }
    }

    /// The check's result in a line, and what there is to say if it failed.
    pub fn check(self, headline: &str, failure: Option<&str>) -> Self {
        Self {
            check: Some(CheckSection { headline: headline.into(), failure: failure.map(as_flags) }),
            ..self
        }
    }

    pub fn picture(self, scene: &Scene, frame: &dyn Dwells) -> Self {
        let [width, height] = frame.size();
        let picture = PictureSection {
            image: images::picture(&scene.colouring(), frame),
            aspect: (f64::from(width) / f64::from(height)).clamp(0.25, 8.0),
            is_small: width.max(height) <= 256,
            scene: scene.to_string(),
        };
        Self { picture: Some(picture), ..self }
    }

    /// Adds a map of the pixels that differ, if any do.
    pub fn differences(self, mismatches: Option<&Mismatches>, title: &str) -> Self {
        let map = |found: &Mismatches| DifferencesSection {
            title: title.into(),
            image: images::differences(found),
            text: found.to_string(),
        };
        Self { differences: mismatches.filter(|found| found.count() > 0).map(map), ..self }
    }

    pub fn comparison(self, comparison: Option<Comparison>) -> Self {
        Self { comparison, ..self }
    }

    pub fn coverage(self, coverage: Option<&Coverage>) -> Self {
        let scores =
            coverage.into_iter().flat_map(|all| all.kinds.iter().chain(&all.lines).chain(&all.toggles));
        Self { coverage: scores.map(CoverageRow::new).collect(), ..self }
    }

    /// Adds the verdict, the dataflow and the timeline of a run of the timing model, and on a board the UART's time.
    pub fn run(self, run: &TimedRun, verdict: &Verdict, clock: Clock, wait: Option<UartTime>) -> Self {
        Self { run: Some(RunSection::new(run, verdict, clock, wait)), ..self }
    }

    pub fn resources(self, used: Resources, target: &Target, model: &Model) -> Self {
        Self { resources: Some(ResourcesSection::new(used, target, model)), ..self }
    }

    pub fn pareto(self, rankings: &[&Ranking], clock: Clock) -> Self {
        Self { pareto: Some(pareto::plot(rankings, clock)), ..self }
    }

    /// Adds plots of any of the rows' columns, unless there are no rows. The `varied` columns tell the rows apart.
    pub fn plots(self, rows: &[impl Serialize], varied: &[String]) -> Self {
        Self { plots: PlotsSection::new(rows, varied), ..self }
    }

    /// Lists the designs that were not timed, each with its reason, if there are any.
    pub fn reasons(self, note: String, rows: Vec<(String, String)>) -> Self {
        Self { reasons: (!rows.is_empty()).then_some(ReasonsSection { note, rows }), ..self }
    }

    /// A table, unless it has no rows.
    pub fn table<'a>(
        mut self,
        title: &'static str,
        note: &str,
        heading: impl AsRef<[&'a str]>,
        rows: &[impl AsRef<[String]>],
    ) -> Self {
        if !rows.is_empty() {
            let heading = heading.as_ref().iter().map(|name| name.to_string()).collect();
            let rows = rows.iter().map(|row| row.as_ref().to_vec()).collect();
            self.tables.push(TableSection { title, note: note.into(), heading, rows });
        }
        self
    }

    pub fn command(mut self, title: &'static str, command: String) -> Self {
        self.commands.push((title, command));
        self
    }

    /// Writes the page. `kind` is the command's name, and `settings` give the command line that reproduces the page.
    pub fn save(
        mut self,
        output: AtomicFile,
        kind: &str,
        title: &str,
        warnings: Vec<String>,
        settings: &Values,
    ) -> Result<()> {
        self.commands.push(("Reproduce this page", settings.command(kind)));
        let (version, style) = (env!("CARGO_PKG_VERSION"), include_str!("../../../templates/report.css"));
        let warnings = warnings.iter().map(|warning| as_flags(warning)).collect();
        let document = Document { page: self, kind, title, warnings, version, style };
        output.save(fill("report.html", include_str!("../../../templates/report.html"), &document))
    }
}
