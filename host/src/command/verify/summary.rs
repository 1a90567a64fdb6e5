//! Summarises a regression's results, as text and as a `VerifyResult`.

use super::result::{CaseResult, FailedScene, VerifyResult};
use crate::analyse::screen::BoardScreen;
use crate::analyse::stages::StageTable;
use crate::cluster::Shard;
use crate::regression::results::{Results, SceneFigures, Status, Subject, TestResult};
use crate::regression::{Plan, Scenes, ScreenCheck};
use crate::setting::{RANDOM, SEED, as_flags};
use crate::text::{SummaryLine, duration, grouped, percent};
use crate::verify::StallCounts;
use crate::{Coverage, Score};

/// The number of failures that are described in full.
const FAILURES_SHOWN: usize = 5;
/// The approximate width of a line of missed coverage, in characters.
const MISSED_WIDTH: usize = 90;

pub(super) struct Summary<'a> {
    pub results: &'a Results,
    pub plan: &'a Plan,
    pub coverage: Option<Coverage>,
}

impl<'a> Summary<'a> {
    pub fn new(results: &'a Results, plan: &'a Plan) -> Self {
        let coverage = (results.retries.is_none() && results.screen.is_none())
            .then(|| results.coverage.report(&plan.setup.design));
        Self { results, plan, coverage }
    }

    fn figures(&self) -> impl Iterator<Item = &'a SceneFigures> {
        self.results.entries.iter().filter_map(TestResult::figures)
    }

    /// Sums a cycle count over the scenes. Returns `None` if there are no scenes, or one lacks that count.
    fn cycles(&self, of: fn(&SceneFigures) -> Option<u64>) -> Option<u64> {
        self.figures().next().and_then(|_| self.figures().map(of).sum())
    }

    /// Sums the stall counters over the scenes. Returns `None` if there are no scenes, or one lacks them.
    fn stages(&self) -> Option<StageTable> {
        let counts: Vec<_> = self.figures().map(|figures| figures.stalls).collect::<Option<_>>()?;
        let (counts, cycles) =
            (counts.into_iter().reduce(StallCounts::plus)?, self.cycles(|it| it.rtl_cycles)?);
        let pixels = self.figures().map(|figures| figures.pixels).sum();
        Some(StageTable(counts.activities(self.plan.setup.design.units(), pixels, cycles)))
    }

    /// The result in one line.
    pub fn headline(&self) -> String {
        let results = self.results;
        let counted = |entries: Vec<&TestResult>, what: &str| {
            let ran: Vec<_> = entries
                .iter()
                .filter(|entry| matches!(entry.status, Status::Passed | Status::Failed(_)))
                .collect();
            let failed = ran.iter().filter(|entry| entry.failure().is_some()).count();
            (!ran.is_empty()).then(|| format!("{failed} of {} {what} failed", ran.len()))
        };
        let scenes = match (&self.plan.scenes, results.scenes().next()) {
            (Scenes::One(_), Some(entry @ TestResult { subject: Subject::Scene(Some(figures)), .. })) => {
                Some(match entry.failure() {
                    Some(message) => message.lines().next().unwrap_or_default().into(),
                    None => {
                        let late = results.screen.as_ref().map_or(0, |seen| seen.late_rows.len() as u64);
                        let width = self.plan.setup.screen.map_or(0, |screen| screen.raster.mode.width);
                        format!("0 of {} pixels differ", grouped(figures.pixels - late * u64::from(width)))
                    }
                })
            }
            _ => counted(results.scenes().collect(), "scenes"),
        };
        let not_run = Some(results.not_run().count())
            .filter(|&count| count > 0)
            .map(|count| format!("{count} NOT RUN"));
        let mut parts = [scenes, counted(results.cases().collect(), "cases"), not_run];
        // What failed comes first.
        if results.failures().next().is_some_and(|first| first.case().is_some()) {
            parts.swap(0, 1);
        }
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        match parts.join("; ") {
            nothing if nothing.is_empty() => "there was nothing to check".into(),
            line if results.failures().next().is_some() => format!("FAILED: {line}"),
            line => line,
        }
    }

    pub fn facts(&self) -> Vec<SummaryLine> {
        let (results, plan) = (self.results, self.plan);
        let scene = match &plan.scenes {
            _ if results.scenes().next().is_none() => None,
            Scenes::Random { generator, .. } => {
                Some(format!("{} random scenes from {SEED} {}", results.scenes().count(), generator.seed))
            }
            Scenes::One(test) => Some(test.scene.to_string()),
            Scenes::None => None,
        };
        let host = match results.retries {
            Some(retries) => {
                format!("ran in {}, with {retries} requests sent again", duration(results.seconds))
            }
            None => {
                format!("built in {}, ran in {}", duration(results.build_seconds), duration(results.seconds))
            }
        };
        let mut cycles =
            format!("{} measured", self.cycles(|figures| figures.rtl_cycles).map_or("none".into(), grouped));
        cycles.extend(
            self.cycles(|figures| figures.sim_cycles)
                .map(|cycles| format!(", {} predicted", grouped(cycles))),
        );
        cycles.extend(results.why_cycles_unchecked.iter().map(|why| format!(" (not checked: {why})")));
        let facts = [
            ("Scene", scene),
            ("Design", Some(plan.setup.design.to_string())),
            ("Shard", plan.shard.map(|Shard { index, count }| format!("{index} of {count}"))),
            ("Checked", Some(results.checked.clone()).filter(|checked| !checked.is_empty())),
            ("Run time", Some(host)),
            ("Cycles", self.figures().next().filter(|_| results.screen.is_none()).map(|_| cycles)),
            ("Counters", self.stages().map(|stages| stages.to_string().trim_end().into())),
            (
                "Screen",
                plan.setup.screen.zip(results.screen.as_ref()).map(|(screen, seen)| on_screen(screen, seen)),
            ),
            ("View", results.screen.as_ref().and_then(|seen| seen.render.clone())),
            ("Suite", self.suite()),
            ("Covered", self.coverage.as_ref().map(covered)),
            ("Missed", self.coverage.as_ref().filter(|_| plan.is_thorough()).and_then(missed)),
            ("Check", Some(self.headline())),
        ];
        facts.into_iter().filter_map(|(label, text)| Some((label, as_flags(&text?)))).collect()
    }

    fn suite(&self) -> Option<String> {
        if let Some(why) = &self.plan.no_suite {
            return Some(format!("not run: {why}"));
        }
        let cases = self.cases();
        let ran: Vec<_> = cases.iter().filter(|case| case.steps > 0).collect();
        let [steps, all] = [|case: &&CaseResult| case.steps, |case: &&CaseResult| case.all_steps]
            .map(|of| ran.iter().map(of).sum::<usize>() as u64);
        let mut text = format!("{} of {} cases ran, with {}", ran.len(), cases.len(), grouped(steps));
        text += &match steps < all && self.plan.is_whole_suite && !self.plan.has_own_arithmetic {
            true => format!(" of their {} steps: the others would take too long here", grouped(all)),
            false if steps == 1 => " step".into(),
            false => " steps".into(),
        };
        if self.plan.has_own_arithmetic {
            text += "\nthey check the protocol, and that the core's dwells are those that it gives on an idle bus";
        }
        let left_out: Vec<_> = cases.iter().filter(|case| case.steps == 0).collect();
        for alike in left_out.chunk_by(|one, next| one.reason == next.reason) {
            let names: Vec<_> = alike.iter().map(|case| case.name.as_str()).collect();
            let reason = alike[0].reason.as_deref().and_then(|reason| reason.lines().next());
            text += &format!("\n{} {}: {}", alike[0].result, names.join(", "), reason.unwrap_or_default());
        }
        (!cases.is_empty()).then_some(text)
    }

    pub fn cases(&self) -> Vec<CaseResult> {
        let case = |TestResult { subject, status, seconds, .. }: &TestResult| match subject {
            &Subject::Case { ref name, steps, all_steps, .. } => {
                let (result, reason) = (status.word(), status.reason().map(String::from));
                Some(CaseResult { name: name.clone(), result, reason, steps, all_steps, seconds: *seconds })
            }
            Subject::Scene(_) => None,
        };
        self.results.entries.iter().filter_map(case).collect()
    }

    pub fn failure(&self) -> Option<String> {
        let (results, mut parts) = (self.results, Vec::new());
        let (failures, not_run): (Vec<_>, Vec<_>) =
            (results.failures().collect(), results.not_run().collect());
        match (&results.entries[..], &self.plan.scenes) {
            _ if failures.is_empty() && not_run.is_empty() => return None,
            ([only], Scenes::One(_)) if not_run.is_empty() => parts.extend(only.failure().map(String::from)),
            _ => {
                parts.push(self.headline().trim_start_matches("FAILED: ").into());
                for entry in failures.iter().take(FAILURES_SHOWN) {
                    let alone = entry.command.iter().map(|command| format!("\nto run it alone: {command}"));
                    parts.push(format!(
                        "{}: {}{}",
                        entry.label(),
                        entry.failure()?,
                        alone.collect::<String>()
                    ));
                }
                let others: Vec<_> =
                    failures.iter().skip(FAILURES_SHOWN).map(|entry| entry.label()).collect();
                parts.extend(
                    (!others.is_empty())
                        .then(|| format!("also failed: {}", first_of(&others, 3 * MISSED_WIDTH))),
                );
            }
        }
        let mut reasons: Vec<_> = not_run.iter().filter_map(|entry| entry.status.reason()).collect();
        reasons.sort_unstable();
        reasons.dedup();
        parts.extend(reasons.into_iter().take(FAILURES_SHOWN).map(|reason| format!("not run: {reason}")));
        match (&results.reduction, failures.first()) {
            (Some((_, shrunk)), _) => parts.push(format!(
                "shrunk: {}\nto repeat it: {}\nits waveform: {} (first error at {} ns)",
                shrunk.message,
                shrunk.command,
                shrunk.waveform.display(),
                shrunk.wrong_at_ns
            )),
            (None, Some(first)) if first.case().is_none() && first.number > 1 => parts.push(format!(
                "If a scene passes alone, its failure depends on earlier scenes: {RANDOM} {} stops at the first failure.",
                first.number
            )),
            _ => {}
        }
        Some(parts.join("\n\n"))
    }

    pub fn result(self) -> VerifyResult {
        let results = self.results;
        let failed = |entry: &TestResult| FailedScene {
            scene: entry.number,
            case: entry.case().map(String::from),
            command: entry.command.clone(),
            message: entry.failure().unwrap_or_default().into(),
        };
        let sum = |of: fn(&SceneFigures) -> u64| self.figures().map(of).sum();
        let of_cases =
            results.cases().filter_map(|entry| Some(format!("{}: {}", entry.label(), entry.failure()?)));
        VerifyResult {
            format: self.plan.setup.design.format(),
            pixels: sum(|figures| figures.pixels),
            iterations: sum(|figures| figures.iterations),
            mismatches: sum(|figures| figures.mismatches),
            rtl_cycles: self.cycles(|figures| figures.rtl_cycles),
            sim_cycles: self.cycles(|figures| figures.sim_cycles),
            stages: self.stages(),
            seconds: results.seconds,
            build_seconds: results.build_seconds,
            checked: results.checked.clone(),
            faults: self.figures().flat_map(|figures| figures.faults.clone()).chain(of_cases).collect(),
            scenes: self.figures().count(),
            cases: self.cases(),
            failures: results.failures().map(failed).collect(),
            not_run: results.not_run().count(),
            shrunk: results.reduction.clone().map(|(_, shrunk)| shrunk),
            saved_failed: None,
            retries: results.retries,
            video: results.screen.clone(),
            outcomes: results
                .outcomes
                .iter()
                .map(|(_, scene, outcome)| (scene.clone(), outcome.clone()))
                .collect(),
            design: self.plan.setup.design.clone(),
            failure: self.failure(),
            summary: self.facts(),
            coverage: self.coverage,
        }
    }
}

fn on_screen(screen: BoardScreen, seen: &ScreenCheck) -> String {
    let ScreenCheck { standard, pixel_mhz, frames, late_rows, .. } = seen;
    let frames = if *frames == 1 { "1 frame".into() } else { format!("{frames} frames") };
    format!(
        "{screen}\n{frames} checked against standard video timing ({standard}), at {pixel_mhz:.3} MHz; the last had {} late rows",
        late_rows.len()
    )
}

fn covered(coverage: &Coverage) -> String {
    let Score { hit, total, .. } = coverage.points;
    let share =
        |score: &Score| format!(", {} of {}", percent(score.hit as f64 / score.total as f64), score.name);
    let code: String = coverage.lines.iter().chain(&coverage.toggles).map(share).collect();
    format!("{} of {} coverage points{code}", grouped(hit as u64), grouped(total as u64))
}

fn missed(coverage: &Coverage) -> Option<String> {
    let scores = coverage
        .kinds
        .iter()
        .chain(&coverage.lines)
        .chain(&coverage.toggles)
        .filter(|score| !score.missed.is_empty());
    let lines: Vec<_> =
        scores.map(|score| format!("{}: {}", score.name, first_of(&score.missed, MISSED_WIDTH))).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// Lists as many names as fit in about `width` characters, and counts the rest.
fn first_of(names: &[String], width: usize) -> String {
    let fitting =
        (1..=names.len()).take_while(|&count| count == 1 || names[..count].join("; ").len() <= width).count();
    let others =
        (fitting < names.len()).then(|| format!("; and {} more", grouped((names.len() - fitting) as u64)));
    names[..fitting].join("; ") + &others.unwrap_or_default()
}
