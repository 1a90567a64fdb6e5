//! The reports of Quartus's Fitter, Timing Analyzer and Power Analyzer, in its Standard and Pro editions.

use super::cells::{cells, count, is_met, missing, positive, real, seconds, unreadable};
use super::clocks::{TimedClock, core_clock};
use super::figures::{BuildStep, CUT_SHORT, Parsed, Provenance, ReportKind, ReportReader};
use super::figures::{VendorCounts, VendorPower, VendorTiming};
use crate::Resources;

pub(super) const READER: ReportReader = ReportReader {
    kind_of_text: |text| Some(opening(text)?.0),
    kind_of_name,
    provenance,
    failure,
    counts,
    timing,
    power,
    // The analysers work on what the Fitter has left.
    max_lead_seconds: 0,
};

/// Each report's module, and the ending of its file.
const MODULES: [(ReportKind, &str, &str); 3] = [
    (ReportKind::Utilization, "Fitter", ".fit.rpt"),
    (ReportKind::Timing, "Timing Analyzer", ".sta.rpt"),
    (ReportKind::Power, "Power Analyzer", ".pow.rpt"),
];

/// A report's first three lines: what it is of, as kind and revision, and then its date and the tool's version.
fn opening(text: &str) -> Option<(ReportKind, &str, &str, &str)> {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let (module, revision) = lines.next()?.split_once(" report for ")?;
    // Older versions put "TimeQuest" or "PowerPlay" before an analyser's name.
    let (kind, ..) = MODULES.into_iter().find(|(_, name, _)| module.ends_with(name))?;
    Some((kind, revision, lines.next()?, lines.next()?))
}

fn kind_of_name(name: &str) -> Option<ReportKind> {
    MODULES.into_iter().find(|(.., ending)| name.ends_with(ending)).map(|(kind, ..)| kind)
}

/// A table under a title.
#[derive(Default)]
struct ReportPanel<'a> {
    rows: Vec<Vec<&'a str>>,
}

/// The panels whose titles are wanted.
fn panels<'a>(text: &'a str, is_wanted: impl Fn(&str) -> bool) -> Vec<ReportPanel<'a>> {
    let (mut found, mut is_inside) = (Vec::<ReportPanel>::new(), false);
    for row in text.lines().filter_map(|line| cells(line, ';')) {
        if let [title] = row[..] {
            is_inside = is_wanted(title);
            found.extend(is_inside.then(ReportPanel::default));
        } else if let Some(panel) = found.last_mut().filter(|_| is_inside) {
            panel.rows.push(row);
        }
    }
    found
}

/// The last panel whose title ends so, which is that of the latest stage.
fn panel<'a>(text: &'a str, ending: &str) -> Parsed<ReportPanel<'a>> {
    panels(text, |title| title.ends_with(ending)).pop().ok_or_else(|| missing(ending))
}

impl<'a> ReportPanel<'a> {
    /// The cell after the first of these labels.
    fn find(&self, labels: &[&str]) -> Option<&'a str> {
        self.rows
            .iter()
            .find(|row| labels.contains(&row[0]))
            .map(|row| row[1])
            .filter(|cell| !cell.is_empty())
    }

    fn value(&self, labels: &[&str]) -> Parsed<&'a str> {
        self.find(labels).ok_or_else(|| missing(&labels.join("` or `")))
    }

    /// The first number of "5,477 / 487,200 ( 1 % )".
    fn count(&self, labels: &[&str]) -> Parsed<u64> {
        let cell = self.value(labels)?;
        count(&labels.join("` or `"), cell.split_once(" / ").map_or(cell, |(used, _)| used))
    }

    /// Two of each row's cells, by the headings in the first row.
    fn columns(&self, headings: [&str; 2]) -> Parsed<Vec<[&'a str; 2]>> {
        let Some((first, rows)) = self.rows.split_first() else {
            return Ok(Vec::new());
        };
        let cell = |row: &[&'a str], heading| {
            let column = first.iter().position(|&found| found == heading);
            column.and_then(|column| row.get(column).copied()).ok_or_else(|| missing(heading))
        };
        rows.iter().map(|row| Ok([cell(row, headings[0])?, cell(row, headings[1])?])).collect()
    }
}

fn summary(text: &str, kind: ReportKind) -> Parsed<ReportPanel<'_>> {
    let (_, module, _) = MODULES.into_iter().find(|module| module.0 == kind).expect("each kind has a module");
    // The messages come after every table that is read.
    panel(text, &format!("{module} Messages")).map_err(|_| CUT_SHORT)?;
    panel(text, &format!("{module} Summary"))
}

fn provenance(text: &str, kind: ReportKind) -> Parsed<Provenance> {
    let (_, revision, date, tool) = opening(text).ok_or(CUT_SHORT)?;
    let version = tool.split_whitespace().skip_while(|&word| word != "Version").nth(1);
    let summary = summary(text, kind)?;
    // The Pro edition can time what the Fitter had at an earlier stage.
    let step = match summary.find(&["Snapshot"]) {
        None | Some("final") => BuildStep::Routed,
        Some(_) => BuildStep::Unplaced,
    };
    Ok(Provenance {
        tool: format!("Quartus {}", version.ok_or_else(|| missing("Version"))?),
        part: summary.value(&["Device", "Device Name"])?.into(),
        top: summary.find(&["Top-level Entity Name"]).map(String::from),
        revision: Some(revision.into()),
        written: seconds(date),
        step,
    })
}

/// The status if it is not a success, with the first error. The Timing Analyzer has no status but its last message.
fn failure(text: &str) -> Option<String> {
    let is_status =
        |label: &str| ["Fitter Status", "Power Analyzer Status"].iter().any(|s| label.ends_with(s));
    let mut rows = text.lines().filter_map(|line| cells(line, ';'));
    let status = rows.find(|row| row.len() == 2 && is_status(row[0]));
    let verdict = match status {
        Some(row) if !row[1].starts_with("Successful") => format!("{} is {:?}", row[0], row[1]),
        _ => text.contains("was unsuccessful").then_some("Quartus failed")?.into(),
    };
    let error = text.lines().map(str::trim).find(|line| line.starts_with("Error"));
    Some(error.map_or(verdict.clone(), |error| format!("{verdict}: {error}")))
}

fn counts(text: &str) -> Parsed<VendorCounts> {
    const MEMORY: &[&str] = &["Memory ALUT usage"];
    let summary = summary(text, ReportKind::Utilization)?;
    let usage = panel(text, "Fitter Resource Usage Summary")?;
    // The row is left out if no MLAB holds anything.
    let has_mlabs = usage.find(MEMORY).is_some() || usage.count(&["Total MLAB memory bits"])? > 0;
    let memory = if has_mlabs { usage.count(MEMORY)? } else { 0 };
    let used = Resources {
        luts: usage.count(&["Combinational ALUT usage for logic"])? + memory,
        ffs: summary.count(&["Total registers", "Total dedicated logic registers"])?,
        dsps: summary.count(&["Total DSP Blocks"])?,
        rams: usage.count(&["M10K blocks", "M20K blocks"])?,
    };
    Ok(VendorCounts { used, alms: Some(summary.count(&["Logic utilization (in ALMs)"])?), urams: None })
}

/// Two columns of a summary, in every corner. The Standard edition has a panel for each, and Pro one for all.
fn in_each_corner<'a>(text: &'a str, name: &str, headings: [&str; 2]) -> Parsed<Vec<[&'a str; 2]>> {
    let ending = format!("{name} Summary");
    let is_wanted = |title: &str| {
        title.strip_suffix(&ending).is_some_and(|rest| rest.is_empty() || rest.ends_with("Model "))
    };
    let rows = panels(text, is_wanted).into_iter().map(|panel| panel.columns(headings));
    Ok(rows.collect::<Parsed<Vec<_>>>()?.concat())
}

/// Each clock's slack in a check, in every corner.
fn slacks<'a>(text: &'a str, check: &str) -> Parsed<Vec<(&'a str, f64)>> {
    let rows = in_each_corner(text, check, ["Clock", "Slack"])?;
    rows.into_iter().map(|[clock, slack]| Ok((clock, real("Slack", slack)?))).collect()
}

/// The least slack of a check, with its clock.
fn worst<'a>(text: &'a str, check: &str) -> Parsed<Option<(&'a str, f64)>> {
    Ok(slacks(text, check)?.into_iter().min_by(|(_, a), (_, b)| a.total_cmp(b)))
}

/// The lowest rate that the rows give a clock.
fn lowest_mhz(rows: &[[&str; 2]], clock: &str, label: &str) -> Parsed<f64> {
    let mhz = |cell: &str| positive(label, cell.strip_suffix(" MHz").ok_or_else(|| unreadable(label, cell))?);
    let rates = rows.iter().filter(|[name, _]| *name == clock).map(|[_, cell]| mhz(cell));
    let lowest = rates.collect::<Parsed<Vec<_>>>()?.into_iter().reduce(f64::min);
    lowest.ok_or_else(|| missing(&format!("{label}` of `{clock}")))
}

fn timing(text: &str, wanted_mhz: Option<f64>) -> Parsed<VendorTiming> {
    let [setup, hold, recovery, removal, pulse_width] =
        ["Setup", "Hold", "Recovery", "Removal", "Minimum Pulse Width"].map(|check| worst(text, check));
    let (setup_clock, setup_ns) = setup?.ok_or("no path was timed; the build had no clock constraint")?;
    let (_, hold_ns) = hold?.ok_or_else(|| missing("Hold Summary"))?;
    let pulse_width_ns = pulse_width?.map(|(_, slack)| slack);
    let slacks_are_met = [setup_ns, hold_ns].into_iter().chain(pulse_width_ns).all(is_met);
    let of_reset = [("recovery", recovery?), ("removal", removal?)].into_iter().find_map(|(check, worst)| {
        worst
            .filter(|&(_, slack)| !is_met(slack))
            .map(|(_, slack)| format!("the {check} slack is {slack:.3} ns"))
    });
    let closure = panel(text, "Design Closure Summary").ok().and_then(|it| it.find(&["Timing Closure"]));
    let is_refused = text.contains("Timing requirements not met") || closure == Some("Fail");
    let remark =
        of_reset.or((is_refused && slacks_are_met).then(|| "Quartus says that timing is not met".into()));
    let clocks = panels(text, |title| title == "Clocks").pop().ok_or_else(|| missing("Clocks"))?;
    let limits = in_each_corner(text, "Fmax", ["Clock Name", "Restricted Fmax"])?;
    let rates = clocks.columns(["Clock Name", "Frequency"])?;
    // A clock that only times pins, as the one that goes out to an ADV7513 does, has a slack and no Fmax.
    let timed =
        slacks(text, "Setup")?.into_iter().filter(|(name, _)| limits.iter().any(|row| row[0] == *name));
    let timed: Vec<_> = timed
        .map(|(name, setup_ns)| TimedClock {
            name,
            mhz: lowest_mhz(&rates, name, "Frequency").ok(),
            setup_ns,
        })
        .collect();
    let clock = core_clock(&timed, wanted_mhz)?.name;
    Ok(VendorTiming {
        met: slacks_are_met && remark.is_none(),
        clock: clock.into(),
        clock_mhz: lowest_mhz(&rates, clock, "Frequency")?,
        fmax_mhz: lowest_mhz(&limits, clock, "Restricted Fmax")?,
        setup_ns,
        setup_clock: Some(setup_clock.into()),
        hold_ns,
        pulse_width_ns,
        remark,
    })
}

fn power(text: &str) -> Parsed<VendorPower> {
    let summary = summary(text, ReportKind::Power)?;
    let watts = |labels: &[&str]| {
        let read = |cell: &str| match cell.split_once(' ') {
            Some((number, "mW")) => Ok(real(labels[0], number)? / 1000.0),
            Some((number, "W")) => real(labels[0], number),
            _ => Err(unreadable(labels[0], cell)),
        };
        summary.find(labels).map(read).transpose()
    };
    let total = ["Total Thermal Power Dissipation", "Total On-Chip Power Dissipation"];
    Ok(VendorPower {
        watts: watts(&total)?.filter(|&watts| watts > 0.0).ok_or_else(|| missing(&total.join("` or `")))?,
        dynamic_watts: watts(&[
            "Core Dynamic Thermal Power Dissipation",
            "Core Dynamic On-Chip Power Dissipation",
        ])?,
        static_watts: watts(&[
            "Core Static Thermal Power Dissipation",
            "Device Static On-Chip Power Dissipation",
        ])?,
        confidence: summary.find(&["Power Estimation Confidence"]).map(String::from),
        remark: None,
    })
}
