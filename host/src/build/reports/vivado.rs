//! Vivado's `report_utilization`, `report_timing_summary` and `report_power`.

use super::cells::{cells, count, is_met, missing, positive, real, seconds, unreadable};
use super::clocks::{TimedClock, core_clock};
use super::figures::{BuildStep, CUT_SHORT, Parsed, Provenance, ReportKind, ReportReader};
use super::figures::{VendorCounts, VendorPower, VendorTiming};
use crate::Resources;

pub(super) const READER: ReportReader = ReportReader {
    kind_of_text,
    kind_of_name,
    provenance,
    // A step that fails writes no report.
    failure: |_| None,
    counts,
    timing,
    power,
    // A script may write them in any order, and each takes minutes on a large part.
    max_lead_seconds: 3600,
};

/// A line of the heading, such as `| Device : xc7a35tcsg324-1`.
fn field<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let pairs = text.lines().take(30).filter_map(|line| line.trim().strip_prefix('|')?.split_once(':'));
    pairs
        .filter(|(name, _)| name.trim() == key)
        .map(|(_, value)| value.trim())
        .find(|value| !value.is_empty())
}

fn kind_of_text(text: &str) -> Option<ReportKind> {
    // With these, a report covers only a piece of the design or has other tables.
    const NARROWING: [&str; 5] = ["-hierarchical", "-cells", "-pblocks", "-slr", "-slrs"];
    let mut words = field(text, "Command")?.split_whitespace();
    let kind = match words.next()? {
        "report_utilization" => ReportKind::Utilization,
        "report_timing_summary" => ReportKind::Timing,
        "report_power" => ReportKind::Power,
        _ => return None,
    };
    (kind == ReportKind::Power || words.all(|word| !NARROWING.contains(&word))).then_some(kind)
}

fn kind_of_name(name: &str) -> Option<ReportKind> {
    let is = |ours: &str, usual: &str| name == ours || name.contains(usual);
    if is("utilization.rpt", "_utilization_") && !name.contains("_clock_utilization_") {
        Some(ReportKind::Utilization)
    } else if is("timing.rpt", "_timing_summary_") {
        Some(ReportKind::Timing)
    } else {
        is("power.rpt", "_power_").then_some(ReportKind::Power)
    }
}

fn provenance(text: &str, _: ReportKind) -> Parsed<Provenance> {
    let required = |key| field(text, key).ok_or_else(|| missing(key));
    let tool = required("Tool Version")?.split_whitespace().take(2).collect::<Vec<_>>().join(" ");
    Ok(Provenance {
        tool: tool.replace(" v.", " "),
        part: required("Device")?.into(),
        top: Some(required("Design")?.into()),
        revision: None,
        written: field(text, "Date").and_then(seconds),
        step: field(text, "Design State").map_or(step_by_name(required("Command")?), step_by_state),
    })
}

fn step_by_state(state: &str) -> BuildStep {
    match state.to_lowercase().as_str() {
        "physopt postroute" => BuildStep::PostRouteOptimised,
        "routed" | "fully routed" => BuildStep::Routed,
        "placed" | "fully placed" | "physopt postplace" | "partially routed" => BuildStep::Placed,
        _ => BuildStep::Unplaced,
    }
}

/// Older timing reports have no state, but a project names the step in the file that the command writes.
fn step_by_name(command: &str) -> BuildStep {
    let endings = [
        ("_postroute_physopted.rpt", BuildStep::PostRouteOptimised),
        ("_physopted.rpt", BuildStep::Placed),
        ("_placed.rpt", BuildStep::Placed),
        ("_opted.rpt", BuildStep::Unplaced),
        ("_synth.rpt", BuildStep::Unplaced),
    ];
    endings
        .into_iter()
        .find(|(ending, _)| command.contains(ending))
        .map_or(BuildStep::Routed, |(_, step)| step)
}

/// Each numbered section stands twice: in the table of contents, and above its own table.
fn require_every_section(text: &str) -> Parsed<()> {
    let is_section = |line: &&str| line.starts_with(|c: char| c.is_ascii_digit()) && line.contains(' ');
    let sections: Vec<_> = text.lines().map(str::trim).filter(is_section).collect();
    let is_twice = |section| sections.iter().filter(|&other| other == section).count() > 1;
    (!sections.is_empty() && sections.iter().all(is_twice)).then_some(()).ok_or(CUT_SHORT.into())
}

/// What the first of these rows has as `Used`. The tables for each die have the same rows, but not that column.
fn used<'a>(text: &'a str, labels: &[&str]) -> Option<&'a str> {
    let mut column = None;
    for row in text.lines().filter_map(|line| cells(line, '|')) {
        if row[0] == "Site Type" {
            column = row.iter().position(|&heading| heading == "Used");
        } else if let Some(column) = column.filter(|_| labels.contains(&row[0].trim_end_matches('*'))) {
            return row.get(column).copied();
        }
    }
    None
}

fn counts(text: &str) -> Parsed<VendorCounts> {
    const TILES: &str = "Block RAM Tile";
    require_every_section(text)?;
    let cell = |labels: &[&str]| used(text, labels).ok_or_else(|| missing(&labels.join("` or `")));
    let whole = |labels: &[&str]| count(&labels.join("` or `"), cell(labels)?);
    let (luts, ffs) = (whole(&["Slice LUTs", "CLB LUTs"])?, whole(&["Slice Registers", "CLB Registers"])?);
    // A tile is two 18 Kb blocks.
    let tiles = cell(&[TILES])?;
    let (full, half) = tiles.strip_suffix(".5").map_or((tiles, 0), |full| (full, 1));
    let rams = 2 * count(TILES, full).map_err(|_| unreadable(TILES, tiles))? + half;
    Ok(VendorCounts {
        used: Resources { luts, ffs, dsps: whole(&["DSPs"])?, rams },
        alms: None,
        urams: used(text, &["URAM"]).map(|cell| count("URAM", cell)).transpose()?,
    })
}

/// The words of each line of a timing section, without its rules. Another section must follow it.
fn section<'a>(text: &'a str, title: &str) -> Parsed<Vec<Vec<&'a str>>> {
    let title_of = |line: &'a str| line.strip_prefix('|').map(str::trim);
    let is_rule = |line: &str| line.chars().all(|c| matches!(c, '-' | '|' | ' '));
    let lines = text.lines().map(str::trim).filter(|line| !is_rule(line));
    let mut rows = Vec::new();
    for line in lines.skip_while(|line| title_of(line) != Some(title)).skip(1) {
        if title_of(line).is_some() {
            return Ok(rows);
        }
        rows.push(line.split_whitespace().collect());
    }
    Err(format!("it has no whole `{title}`: {CUT_SHORT}"))
}

fn timing(text: &str, wanted_mhz: Option<f64>) -> Parsed<VendorTiming> {
    // Setup, hold and pulse width each have a worst slack and then three more columns.
    const HEADINGS: [&str; 3] = ["WNS(ns)", "WHS(ns)", "WPWS(ns)"];
    let summary = section(text, "Design Timing Summary")?;
    let has_headings = |row: &Vec<&str>| row.iter().filter(|word| HEADINGS.contains(word)).eq(&HEADINGS);
    let slacks = summary.get(1).filter(|row| row.len() == 12 && has_headings(&summary[0]));
    let slacks = slacks.ok_or_else(|| missing(&HEADINGS.join(" … ")))?;
    let is_untimed = |cell: &str| ["NA", "inf"].contains(&cell);
    if is_untimed(slacks[0]) {
        return Err("no path was timed; the build had no clock constraint".into());
    }
    let slack = |check: usize| real(HEADINGS[check], slacks[4 * check]);
    let (setup_ns, hold_ns) = (slack(0)?, slack(1)?);
    let pulse_width_ns = (!is_untimed(slacks[8])).then(|| slack(2)).transpose()?;
    let is_refused = summary.iter().any(|row| row.ends_with(&["are", "not", "met."]));
    let slacks_are_met = [setup_ns, hold_ns].into_iter().chain(pulse_width_ns).all(is_met);
    let remark = (is_refused && slacks_are_met).then(|| "Vivado says that timing is not met".into());
    let met = slacks_are_met && remark.is_none();

    let (within, clocks) = (section(text, "Intra Clock Table")?, section(text, "Clock Summary")?);
    // A clock that only feeds a PLL has just the four columns of the pulse width.
    let timed = within.iter().skip(1).filter(|row| row.len() > 5 && !is_untimed(row[1])).map(|row| {
        let mhz = period_and_rate(&clocks, row[0]).ok().map(|(_, mhz)| mhz);
        Ok(TimedClock { name: row[0], mhz, setup_ns: real(HEADINGS[0], row[1])? })
    });
    let timed = timed.collect::<Parsed<Vec<_>>>()?;
    let core = core_clock(&timed, wanted_mhz)?;
    let (period, clock_mhz) = period_and_rate(&clocks, core.name)?;
    if period <= core.setup_ns {
        return Err(format!("{} has more slack than its period", core.name));
    }
    Ok(VendorTiming {
        met,
        clock: core.name.into(),
        clock_mhz,
        fmax_mhz: 1000.0 / (period - core.setup_ns),
        setup_ns,
        setup_clock: timed.iter().find(|clock| clock.setup_ns == setup_ns).map(|clock| clock.name.into()),
        hold_ns,
        pulse_width_ns,
        remark,
    })
}

/// What the rows of the `Clock Summary` give a clock, in ns and MHz.
fn period_and_rate(clocks: &[Vec<&str>], clock: &str) -> Parsed<(f64, f64)> {
    let Some([.., period, mhz]) = clocks.iter().find(|row| row[0] == clock).map(Vec::as_slice) else {
        return Err(missing(&format!("Clock Summary` of `{clock}")));
    };
    Ok((positive("Period(ns)", period)?, positive("Frequency(MHz)", mhz)?))
}

fn power(text: &str) -> Parsed<VendorPower> {
    const TOTAL: &str = "Total On-Chip Power (W)";
    require_every_section(text)?;
    let cell = |label: &str| {
        let mut rows = text.lines().filter_map(|line| cells(line, '|'));
        rows.find(|row| row.len() == 2 && row[0] == label).map(|row| row[1])
    };
    // A share that is too small to print is "<0.001".
    let share = |label| cell(label).filter(|cell| !cell.starts_with('<')).map(|cell| real(label, cell));
    let total = cell(TOTAL).ok_or_else(|| missing(TOTAL))?;
    let (total, remark) = total.split_once('(').map_or((total, None), |(total, rest)| (total, Some(rest)));
    Ok(VendorPower {
        watts: positive(TOTAL, total.trim())?,
        dynamic_watts: share("Dynamic (W)").transpose()?,
        static_watts: share("Device Static (W)").transpose()?,
        confidence: cell("Confidence Level").map(String::from),
        remark: remark.map(|remark| remark.trim_end_matches(')').into()),
    })
}
