//! What a page shows of a run of the timing model.

use serde::Serialize;

use super::images;
use crate::Skip;
use crate::analyse::clock::Clock;
use crate::analyse::platform::UartTime;
use crate::analyse::stages::StageTable;
use crate::analyse::verdict::{TimedRun, Verdict};
use crate::setting::as_flags;
use crate::text::{duration, grouped, percent};

/// The most unit numbers beside the timeline.
const UNIT_LABELS: usize = 16;

#[derive(Clone, Serialize)]
pub(super) struct RunSection {
    /// Each headline figure, and its caption.
    figures: Vec<(String, String)>,
    verdict: String,
    units: usize,
    unroll: u32,
    /// Each stage's name, and its shares: busy, starved and blocked.
    stages: [(&'static str, [String; 3]); 4],
    pipes: [PipeBar; 3],
    timeline: String,
    timeline_height: u32,
    /// A unit's number, and the middle of its strip.
    unit_labels: Vec<(usize, u32)>,
    times: [String; 4],
}

#[derive(Clone, Serialize)]
struct PipeBar {
    name: &'static str,
    fill: String,
    peak: String,
    depth: String,
}

impl RunSection {
    pub fn new(run: &TimedRun, verdict: &Verdict, clock: Clock, wait: Option<UartTime>) -> Self {
        let (design, report) = (run.design, run.report);
        let time = |part: f64| duration(part * clock.seconds(report.cycles));
        let bar = |(name, peak, depth): (_, u32, u32)| PipeBar {
            name,
            fill: percent(f64::from(peak) / f64::from(depth)),
            peak: grouped(peak),
            depth: grouped(depth),
        };
        let (units, strip) = (report.units.len(), images::strip_height(report.units.len()));
        let labelled = (0..units).step_by(units.div_ceil(UNIT_LABELS));
        let mut figures = vec![(time(1.0), format!("a frame at {clock}, modelled"))];
        figures.extend(wait.map(|wait| waiting(wait, clock.seconds(report.cycles))));
        figures.extend([
            (grouped(report.cycles), "cycles".into()),
            (
                percent(report.utilization(design.unroll())),
                "stage efficiency: the share of cycles that do useful work".into(),
            ),
        ]);
        if design.skip() != Skip::None {
            let skipped = (report.iterations - report.steps) as f64 / report.iterations.max(1) as f64;
            figures.push((percent(skipped), "of the iterations are skipped".into()));
        }
        figures.push((verdict.bottleneck.name().into(), "is the limit".into()));
        Self {
            figures,
            verdict: as_flags(&verdict.to_string()),
            units,
            unroll: design.unroll(),
            stages: StageTable::of(run.report)
                .rows()
                .map(|(name, activity)| (name, activity.shares().map(percent))),
            pipes: run.pipes().map(bar),
            timeline: images::timeline(&report.units, report.cycles),
            timeline_height: strip * units as u32,
            unit_labels: labelled.map(|n| (n, n as u32 * strip + strip / 2)).collect(),
            times: [0.25, 0.5, 0.75, 1.0].map(time),
        }
    }
}

/// The figure for the time until a board's frame reaches the host, and its caption.
fn waiting(wait: UartTime, frame_seconds: f64) -> (String, String) {
    let (baud, ratio) = (grouped(wait.baud), wait.seconds / frame_seconds);
    let longer = match ratio {
        2.0.. => format!(": {} times the frame's time", grouped(ratio.round() as u64)),
        _ => String::new(),
    };
    (duration(wait.seconds), format!("is the least wait for it over the board's UART at {baud} baud{longer}"))
}
