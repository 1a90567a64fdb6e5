//! The vendors' layouts, whole and spoilt.

use std::fs;

use super::cells::{count, seconds};
use super::figures::{Parsed, ReportReader};
use super::file::is_same_part;
use super::*;

fn fixture(name: &str) -> String {
    fs::read_to_string(format!("{}/../tests/vendor/reports/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn edited(name: &str, old: &str, new: &str) -> String {
    let text = fixture(name);
    assert!(text.contains(old), "{name} has no `{old}`");
    text.replace(old, new)
}

/// All that is read of a report.
fn figures(reader: &ReportReader, text: &str) -> Parsed<String> {
    let kind = (reader.kind_of_text)(text).ok_or("unknown")?;
    let provenance = (reader.provenance)(text, kind)?;
    Ok(match kind {
        ReportKind::Utilization => format!("{provenance:?} {:?}", (reader.counts)(text)?),
        ReportKind::Timing => format!("{provenance:?} {:?}", (reader.timing)(text, None)?),
        ReportKind::Power => format!("{provenance:?} {:?}", (reader.power)(text)?),
    })
}

fn reader(name: &str) -> &'static ReportReader {
    if name.starts_with("de10") { &quartus::READER } else { &vivado::READER }
}

#[test]
fn a_report_that_is_cut_anywhere_is_refused_or_reads_the_same() {
    for name in [
        "alveo-u250/utilization.rpt",
        "alveo-u250/timing.rpt",
        "alveo-u250/power.rpt",
        "de10-nano/mandelpipe.fit.rpt",
        "de10-nano/mandelpipe.sta.rpt",
        "de10-nano/mandelpipe.pow.rpt",
    ] {
        let text = fixture(name);
        let whole = figures(reader(name), &text).unwrap();
        for end in (0..text.len()).step_by(17) {
            if let Ok(cut) = figures(reader(name), &text[..end]) {
                assert!(cut == whole && end > text.len() / 2, "{name} cut at {end}: {cut}");
            }
        }
    }
}

#[test]
fn a_figure_that_is_missing_or_garbled_is_named() {
    let (vivado, fit) = ("alveo-u250/utilization.rpt", "de10-nano/mandelpipe.fit.rpt");
    for (name, old, new, why) in [
        // The table of dies still has a row of this name.
        (vivado, "| DSPs           |   24", "| DSP Slices     |   24", "it has no `DSPs`"),
        (vivado, "| 4870 |", "|      |", "`Slice LUTs` or `CLB LUTs` is \"\""),
        (vivado, "Tile |    1 |", "Tile | 1.25 |", "`Block RAM Tile` is \"1.25\""),
        ("alveo-u250/timing.rpt", "1.000", "NA", "no path was timed"),
        ("alveo-u250/timing.rpt", "1.000", "inf", "no path was timed"),
        ("alveo-u250/timing.rpt", "0.019", "NaN", "`WHS(ns)` is \"NaN\""),
        ("alveo-u250/timing.rpt", "WHS(ns)", "WBS(ns)", "it has no `WNS(ns) … WHS(ns)"),
        ("alveo-u250/power.rpt", "3.318", "3,318", "is \"3,318\""),
        (fit, "; 7120 ", "; N/A until Partition Merge ", "is \"N/A until Partition Merge\""),
        (fit, "4,980", "4.980", "is \"4.980\""),
        (fit, "Memory ALUT usage", "MLAB cells", "it has no `Memory ALUT usage`"),
        ("de10-agilex/mandelpipe.sta.rpt", "; Setup Summary", "; Other Summary", "no path was timed"),
        ("de10-agilex/mandelpipe.sta.rpt", "540.25 MHz", "0.54 GHz", "`Restricted Fmax` is \"0.54 GHz\""),
        ("de10-nano/mandelpipe.pow.rpt", "500.00 mW", "500.00", "is \"500.00\""),
        ("de10-nano/mandelpipe.pow.rpt", "Total Thermal", "Whole", "it has no `Total Thermal"),
    ] {
        let refusal = figures(reader(name), &edited(name, old, new)).unwrap_err();
        assert!(refusal.contains(why), "{name} with `{new}`: {refusal}");
    }
}

#[test]
fn any_check_in_any_corner_fails_timing() {
    let (vivado, standard, pro) =
        ("alveo-u250/timing.rpt", "de10-nano/mandelpipe.sta.rpt", "de10-agilex/mandelpipe.sta.rpt");
    for (name, old, new) in [
        (vivado, "1.000", "-0.000"),
        (vivado, "0.019", "-0.019"),
        (vivado, "1.968", "-0.100"),
        (vivado, "All user specified timing constraints are met.", "Timing constraints are not met."),
        (standard, "11.800", "-0.001"),
        (standard, "0.112", "-0.112"),
        (standard, "9.700", "-1.000"),
        (pro, "2.604", "-2.604"),
        (pro, "Info: Quartus", "Critical Warning (332148): Timing requirements not met\nInfo: Quartus"),
    ] {
        let met = |text: &str| (reader(name).timing)(text, None).unwrap().met;
        assert!(met(&fixture(name)) && !met(&edited(name, old, new)), "{name} with `{new}`");
    }
}

#[test]
fn power_is_read_in_each_spelling() {
    let hot = edited("alveo-u250/power.rpt", "3.318 ", "93.318 (Junction temp exceeded!)");
    let hot = (vivado::READER.power)(&hot.replace("0.366", "<0.001")).unwrap();
    assert_eq!((hot.watts, hot.dynamic_watts), (93.318, None));
    assert_eq!(hot.remark.as_deref(), Some("Junction temp exceeded!"));

    let pro = edited("de10-nano/mandelpipe.pow.rpt", "Thermal", "On-Chip").replace("500.00 mW", "21.5 W");
    let pro = (quartus::READER.power)(&pro.replace("Core Static", "Device Static")).unwrap();
    assert_eq!((pro.watts, pro.dynamic_watts, pro.static_watts), (21.5, Some(0.0625), Some(0.425)));
}

#[test]
fn commas_must_stand_between_thousands() {
    assert_eq!(["1,234,567", "1234567"].map(|cell| count("n", cell)), [Ok(1_234_567), Ok(1_234_567)]);
    assert!(["1,23", "", "-1", "< 1", "9999999999"].iter().all(|cell| count("n", cell).is_err()));
}

#[test]
fn dates_are_seconds_apart_across_months_and_years() {
    let apart = |from, to| seconds(to).unwrap() - seconds(from).unwrap();
    assert_eq!(apart("Wed Dec 31 23:59:59 2025", "Thu Jan 01 00:00:01 2026"), 2);
    assert_eq!(apart("Wed Feb 28 12:00:00 2024", "Fri Mar  1 12:00:00 2024"), 2 * 86_400);
    assert_eq!(apart("Fri Feb 28 12:00:00 2025", "Sat Mar  1 12:00:00 2025"), 86_400);
    assert_eq!(seconds("2026-03-03 09:12:40"), None);
}

#[test]
fn a_part_is_known_in_each_of_vivados_spellings() {
    let is_ours = |part: &str| is_same_part(part, "xczu7ev-ffvc1156-2-e");
    assert_eq!(["xczu7ev-ffvc1156-2-e", "xczu7evffvc1156-2", "xczu7ev-ffvc1156"].map(is_ours), [true; 3]);
    assert_eq!(["xczu7eg-ffvc1156-2-e", "xczu7evffvc1156-1", "xczu7ev-fbvb900"].map(is_ours), [false; 3]);
}
