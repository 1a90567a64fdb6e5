//! What a sweep found, as a result, a table and a page.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use super::SweepRequest;
use crate::output::report::Page;
use crate::setting::{CSV, JOBS, MEMORY, REPORT, SHARD, SHARD_RESULTS, SLURM, UNITS, UNROLL, as_flags};
use crate::sweep::{Combinations, SweepPlan, SweptDesign, varied_settings};
use crate::text::{SummaryLine, duration, grouped, percent, share_of_part};
use crate::{Scene, Setting, json};

/// The rows that a page lists. Its plots have them all.
const ROWS_LISTED: usize = 500;
/// The shards whose deaths are described.
const DEATHS_SHOWN: usize = 5;

/// A row for each of a sweep's designs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepResult {
    /// The rows, in the order of the combinations. A shard has only its own.
    pub designs: Vec<SweptDesign>,
    /// Those of them that an earlier run had timed.
    pub resumed: usize,
    /// This machine's time for the sweep.
    pub seconds: f64,
    /// What went wrong, if a shard of a job array died.
    #[serde(skip)]
    pub failure: Option<String>,
    /// The columns of the settings that have lists.
    #[serde(skip)]
    varied: Vec<String>,
    /// Those that a table has: the same, with the units and the unroll, whose defaults follow the target.
    #[serde(skip)]
    listed: Vec<String>,
    #[serde(skip)]
    pub(crate) scene_facts: Vec<SummaryLine>,
    #[serde(skip)]
    pub(crate) findings: Vec<SummaryLine>,
}

/// A setting's key in a row's JSON.
fn column_of(setting: Setting) -> String {
    if setting == MEMORY { "dram".into() } else { setting.key().replace('-', "_") }
}

impl SweepResult {
    pub(super) fn new(
        request: &SweepRequest,
        combinations: &Combinations,
        plan: &SweepPlan,
        designs: Vec<SweptDesign>,
        deaths: Vec<String>,
        resumed: usize,
        time: Duration,
    ) -> Self {
        let failure = (!deaths.is_empty()).then(|| {
            let shown = deaths[..deaths.len().min(DEATHS_SHOWN)].join("\n");
            format!("some designs were not timed; run the sweep again to resume it\n{shown}")
        });
        let scenes: Vec<_> = plan.scenes.iter().map(Scene::to_string).collect();
        let mut scene_facts = Vec::from_iter((!scenes.is_empty()).then(|| ("Scene", scenes.join("\n"))));
        scene_facts.extend(request.shard.map(|(index, count)| ("Shard", format!("{index} of {count}"))));
        let is_listed =
            |setting: &Setting| [UNITS, UNROLL].contains(setting) || combinations.varied().contains(setting);
        let listed = varied_settings().into_iter().filter(is_listed).map(column_of).collect();
        let varied = combinations.varied().into_iter().map(column_of).collect();
        let seconds = time.as_secs_f64();
        let mut result =
            Self { designs, resumed, seconds, failure, varied, listed, scene_facts, findings: Vec::new() };
        result.findings = result.findings(request, combinations, plan);
        result
    }

    /// The design with the shortest frame time, among those that are within their target's guideline.
    pub fn fastest(&self) -> Option<&SweptDesign> {
        let fitting =
            self.designs.iter().filter(|row| row.size.as_ref().is_none_or(|size| size.within_guideline));
        let timed = fitting.filter_map(|row| Some((row, row.timing.as_ref()?.frame_seconds)));
        timed.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(row, _)| row)
    }

    fn findings(
        &self,
        request: &SweepRequest,
        combinations: &Combinations,
        plan: &SweepPlan,
    ) -> Vec<SummaryLine> {
        let count =
            |is_one: fn(&SweptDesign) -> bool| self.designs.iter().filter(|row| is_one(row)).count() as u64;
        let mut counts =
            format!("{} timed in {}", grouped(count(|row| row.timing.is_some())), duration(self.seconds));
        let others = [
            (
                count(|row| row.size.as_ref().is_some_and(|size| !size.within_guideline)),
                "of them over the utilization guideline",
            ),
            (count(|row| row.reason.is_some() && row.calculate_latency.is_none()), "illegal"),
            (count(|row| row.reason.is_some() && row.calculate_latency.is_some()), "NOT RUN"),
        ];
        counts.extend(
            others
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, what)| format!(", {} {what}", grouped(*count))),
        );
        let mut lines = vec![("Designs", counts)];
        if let Some((row, timing)) = self.fastest().and_then(|row| Some((row, row.timing.as_ref()?))) {
            let design = row.parameters.build().expect("it was timed");
            let fitting = if row.size.is_some() { ", of those within the guideline" } else { "" };
            let time = duration(timing.frame_seconds);
            lines.push(("Fastest", format!("number {}{fitting}: {time} (modelled)\n{design}", row.number)));
            let values = request.settings_for(plan.scene_of(row.number).expect("it was timed"));
            let values = values.without(&[CSV, REPORT, JOBS, SHARD, SHARD_RESULTS, SLURM]);
            lines.push(("Next", values.overlaid(combinations.values(row.number)).command("simulate")));
        }
        lines
    }

    pub(super) fn title(&self) -> String {
        match (self.designs.len(), self.varied.join(", ")) {
            (1, _) => "One design".into(),
            (count, varied) => format!("{} designs, by {varied}", grouped(count as u64)),
        }
    }

    /// The headings and the cells of a table of some rows. It has the settings that differ, and then the main figures.
    pub(crate) fn table(&self, rows: &[SweptDesign]) -> (Vec<&str>, Vec<Vec<String>>) {
        let settings: Vec<_> = self.listed.iter().map(String::as_str).collect();
        let has_size = rows.iter().any(|row| row.size.is_some());
        let has_screen = rows.iter().flat_map(|row| &row.timing).any(|timing| timing.keeps_up.is_some());
        let mut heading = [&["#"], &settings[..], &["Cycles", "Time", "Efficiency"]].concat();
        heading
            .extend(["LUTs", "Flip-flops", "DSPs", "RAMs", "Share", "Guideline"].iter().filter(|_| has_size));
        heading.extend(has_screen.then_some("Keeps up"));

        let cells = |row: &SweptDesign| {
            let object = json::object(row);
            let mut cells = vec![row.number.to_string()];
            cells.extend(settings.iter().map(|&key| match &object[key] {
                Value::Null => "-".into(),
                Value::String(text) => text.clone(),
                other => other.to_string().trim_end_matches(".0").into(),
            }));
            if let Some(timing) = &row.timing {
                cells.extend([
                    grouped(timing.cycles),
                    duration(timing.frame_seconds),
                    percent(timing.utilization),
                ]);
                if let Some(size) = &row.size {
                    cells.extend(size.used.named().map(|(_, count)| grouped(count)));
                    cells.extend([
                        share_of_part(size.share),
                        if size.within_guideline { "within" } else { "over" }.into(),
                    ]);
                }
                cells.extend(timing.keeps_up.map(|keeps_up| if keeps_up { "yes" } else { "no" }.into()));
            }
            cells.resize(heading.len(), String::new());
            cells
        };
        let cells = rows.iter().map(cells).collect();
        (heading, cells)
    }

    pub(super) fn page(&self) -> Page {
        let (timed, others): (Vec<_>, Vec<_>) =
            self.designs.iter().cloned().partition(|row| row.timing.is_some());
        let note = |rows: &[SweptDesign]| match rows.len() > ROWS_LISTED {
            true => format!(
                "These are the first {ROWS_LISTED} of {}. The CSV has all. ",
                grouped(rows.len() as u64)
            ),
            false => String::new(),
        };
        let (heading, cells) = self.table(&timed[..timed.len().min(ROWS_LISTED)]);
        let reason = |row: &SweptDesign| {
            let given = json::object(row);
            let values: Vec<_> =
                self.varied.iter().map(|key| format!("{key} {}", given[key]).replace('"', "")).collect();
            (
                format!("{}: {}", row.number, values.join(", ")),
                as_flags(row.reason.as_deref().unwrap_or_default()),
            )
        };
        let facts = [&self.scene_facts[..], &self.findings].concat();
        Page::default()
            .facts(&facts)
            .plots(&timed, &self.varied)
            .table(
                "Designs",
                &(note(&timed) + "Times are modelled, and resources are estimates."),
                heading,
                &cells,
            )
            .reasons(note(&others), others.iter().take(ROWS_LISTED).map(reason).collect())
    }
}
