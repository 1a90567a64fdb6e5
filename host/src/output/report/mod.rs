//! The HTML report: one file with no script, which fetches nothing.

mod images;
mod pareto;

use mandelpipe_constraints::text::fill;
use mandelpipe_constraints::{Resources, Target};
use serde_json::{Value, json};

use crate::analyse::clock::Clock;
use crate::analyse::explore::Ranking;
use crate::analyse::verdict::{Case, Verdict};
use crate::resources::yosys::cells::stand_in;
use crate::system::files::Draft;
use crate::text::{duration, grouped, percent, share_of_part};
use crate::{Frame, Mismatches, Result, Scene};

/// The most unit numbers beside the timeline.
const UNIT_LABELS: usize = 16;

/// A page under construction. A part that is never given is left out.
#[derive(Clone, Default)]
pub(crate) struct Page {
    parts: serde_json::Map<String, Value>,
    tables: Vec<Value>,
    commands: Vec<(String, String)>,
}

impl Page {
    fn with(mut self, part: &str, values: Value) -> Self {
        self.parts.insert(part.into(), values);
        self
    }

    pub fn facts(self, lines: &[(&str, String)]) -> Self {
        self.with("facts", json!(lines))
    }

    /// The check's result in a line, and what there is to say if it failed.
    pub fn check(self, headline: &str, failure: Option<&str>) -> Self {
        self.with("check", json!({ "headline": headline, "failure": failure }))
    }

    pub fn picture(self, scene: &Scene, frame: &Frame) -> Self {
        let values = json!({
            "image": images::picture(scene, frame),
            "aspect": (f64::from(frame.width()) / f64::from(frame.height())).clamp(0.25, 8.0),
            "is_small": frame.width().max(frame.height()) <= 256,
            "scene": scene.to_string(),
        });
        self.with("picture", values)
    }

    /// A map over the picture, if any pixel differs.
    pub fn differences(self, mismatches: Option<&Mismatches>, title: &str) -> Self {
        let map = |found: &Mismatches| json!({ "title": title, "image": images::differences(found), "text": found.to_string() });
        self.with("differences", mismatches.filter(|found| found.count() > 0).map(map).into())
    }

    /// The verdict, the dataflow and the timeline of a run of the timing model.
    pub fn run(self, case: &Case, verdict: &Verdict, clock: Clock) -> Self {
        let (design, report) = (case.design, case.report);
        let time = |part: f64| duration(part * clock.seconds(report.cycles));
        let stages = case.stages().map(|(name, activity)| (name, activity.shares().map(percent)));
        let pipes = case.pipes().map(|(name, peak, depth)| {
            let fill = percent(f64::from(peak) / f64::from(depth));
            json!({ "name": name, "fill": fill, "peak": grouped(peak), "depth": grouped(depth) })
        });
        let (units, strip) = (report.units.len(), images::strip_height(report.units.len()));
        let labelled = (0..units).step_by(units.div_ceil(UNIT_LABELS));
        let values = json!({
            "figures": [
                (time(1.0), format!("a frame at {clock}, modelled")),
                (grouped(report.cycles), "cycles"),
                (percent(report.utilization(design.unroll())), "of the stages' slots do useful work"),
                (verdict.bottleneck.name(), "is the limit"),
            ],
            "verdict": verdict.to_string(),
            "units": units,
            "unroll": design.unroll(),
            "stages": stages,
            "pipes": pipes,
            "timeline": images::timeline(&report.units, report.cycles),
            "timeline_height": strip * units as u32,
            "unit_labels": labelled.map(|n| (n, n as u32 * strip + strip / 2)).collect::<Vec<_>>(),
            "times": ([0.25, 0.5, 0.75, 1.0].map(time)),
        });
        self.with("run", values)
    }

    pub fn resources(self, used: &Resources, target: &Target) -> Self {
        let rows = used.named().into_iter().zip(target.capacity.named()).zip(used.shares_of(target.capacity));
        let rows = rows.map(|(((name, used), (_, all)), share)| {
            json!({
                "name": name,
                "used": grouped(used),
                "all": grouped(all),
                "share": share_of_part(share),
                "bar": percent(share.min(1.0)),
                "over": used > all,
            })
        });
        let values = json!({
            "target": target.name,
            "part": target.part,
            "description": target.description,
            "stand_in": stand_in(target.family).map(|family| family.to_string()),
            "rows": rows.collect::<Vec<_>>(),
        });
        self.with("resources", values)
    }

    pub fn pareto(self, rankings: &[&Ranking], clock: Clock) -> Self {
        self.with("pareto", pareto::plot(rankings, clock))
    }

    /// A table, unless it has no rows.
    pub fn table<const N: usize>(
        mut self,
        title: &str,
        note: &str,
        heading: [&str; N],
        rows: &[[String; N]],
    ) -> Self {
        let rows: Vec<_> = rows.iter().map(|row| &row[..]).collect();
        let table = json!({ "title": title, "note": note, "heading": heading[..], "rows": rows });
        self.tables.extend((!rows.is_empty()).then_some(table));
        self
    }

    pub fn command(mut self, title: &str, command: &str) -> Self {
        self.commands.push((title.into(), command.into()));
        self
    }

    /// `kind` is the subcommand, and `command` all that was typed.
    pub fn publish(self, draft: Draft, kind: &str, title: &str, command: &str) -> Result<()> {
        let Self { mut parts, tables, commands } = self.command("Reproduce this page", command);
        for part in ["check", "differences", "run", "resources", "pareto"] {
            parts.entry(part).or_insert(Value::Null);
        }
        let frame = [
            ("kind", json!(kind)),
            ("title", json!(title)),
            ("version", json!(env!("CARGO_PKG_VERSION"))),
            ("style", json!(include_str!("../../../templates/report.css"))),
            ("tables", json!(tables)),
            ("commands", json!(commands)),
        ];
        parts.extend(frame.map(|(key, value)| (key.into(), value)));
        let page = fill("report.html", include_str!("../../../templates/report.html"), &parts);
        draft.filled(page)?.publish()
    }
}
