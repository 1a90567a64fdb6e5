//! Altis's table and a sweep's lines, for people and as CSV.

use super::power;
use crate::analyse::clock::Clock;
use crate::cli::shares::work_split_facts;
use crate::command::bench::{BenchPower, Modelled};
use crate::command::{Basis, BenchRow, BenchTimes, SweepPoint};
use crate::text::{self, SummaryLine, grouped};

const COLUMNS: [&str; 8] = ["test", "atts", "units", "median", "mean", "stddev", "min", "max"];

fn numbers(row: &BenchRow) -> [f64; 5] {
    [row.median, row.mean, row.stddev, row.min, row.max]
}

pub(super) fn table(times: &BenchTimes) -> String {
    let cells = |row: &BenchRow| {
        let [median, mean, stddev, min, max] = numbers(row).map(six_figures);
        [row.test.into(), row.atts.clone(), row.units.into(), median, mean, stddev, min, max]
    };
    text::table(3, COLUMNS, &times.results.iter().map(cells).collect::<Vec<_>>())
}

pub(super) fn csv(times: &BenchTimes) -> String {
    let line = |row @ BenchRow { test, atts, units, .. }: &BenchRow| {
        format!(
            "{test},\"{atts}\",{units},{},{}\n",
            numbers(row).map(|n| n.to_string()).join(","),
            times.basis
        )
    };
    let lines =
        times.results.iter().map(line).chain(times.power.iter().map(|power| power_rows(times, power)));
    format!("{},basis\n{}", COLUMNS.join(","), lines.collect::<String>())
}

/// Only the means are known. The joules rest on the times, so they have their basis.
fn power_rows(times: &BenchTimes, power: &BenchPower) -> String {
    let row = |test, units, mean: Option<f64>, basis: Basis| {
        let (mean, basis) = mean.map(|mean| (mean.to_string(), basis.to_string())).unwrap_or_default();
        format!("{test},\"{}\",{units},,{mean},,,,{basis}\n", times.results[0].atts)
    };
    row("mandelbrot_power", "W", power.watts, Basis::Measured)
        + &row("mandelbrot_frame_energy", "J", power.joules_per_frame, times.basis)
}

/// What the table's times rest on, and how the check went.
pub(super) fn remarks(times: &BenchTimes) -> Vec<SummaryLine> {
    let mut lines = work_split_facts(&times.work_split, times.pixels);
    if let Some(Modelled { cycles, clock_mhz, link_gbps, modelled_rows, wait, .. }) = times.modelled {
        let source = match times.basis {
            Basis::Estimated => {
                format!(
                    ", and estimated from {} of {} rows",
                    grouped(modelled_rows),
                    grouped(times.scene.height())
                )
            }
            Basis::Measured | Basis::Modelled => String::new(),
        };
        let (cycles, clock) = (grouped(cycles), Clock { mhz: clock_mhz });
        lines.push((
            "Times",
            format!("modelled{source}: {cycles} cycles at {clock}, a link of {link_gbps} GB/s"),
        ));
        lines.extend(wait.map(|wait| wait.summary_line()));
    }
    lines.extend(times.power.iter().map(power::fact));
    lines.extend(times.mismatches.iter().map(|found| ("Check", found.to_string())));
    lines
}

/// The last of a sweep's points so far, under a heading if it needs one, for a plotting program.
pub(super) fn sweep_line(points: &[SweepPoint], as_csv: bool) -> String {
    let Some((SweepPoint { size, ns_per_pixel, basis, power, .. }, earlier)) = points.split_last() else {
        return String::new();
    };
    let more =
        power.iter().flat_map(|power| [("watts", power.watts), ("joules_per_frame", power.joules_per_frame)]);
    let column = |(name, value): (_, Option<f64>)| match as_csv {
        true => {
            (format!(",{name}"), format!(",{}", value.map(|value| value.to_string()).unwrap_or_default()))
        }
        // Plotting programs leave a gap for NaN.
        false => (format!(" {name}"), format!(" {}", value.map_or("NaN".into(), six_figures))),
    };
    let (names, values): (String, String) = more.map(column).unzip();
    let heading = match earlier.last() {
        None if as_csv => format!("size,ns_per_pixel,basis{names}\n"),
        Some(last) if as_csv || last.basis == *basis => String::new(),
        _ => format!("# size ns_per_pixel{names} ({basis})\n"),
    };
    match as_csv {
        true => format!("{heading}{size},{ns_per_pixel},{basis}{values}\n"),
        false => format!("{heading}{size} {}{values}\n", six_figures(*ns_per_pixel)),
    }
}

fn six_figures(number: f64) -> String {
    let decimals = if number == 0.0 { 0.0 } else { 5.0 - number.log10().floor() };
    format!("{number:.*}", decimals as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_and_large_numbers_keep_their_figures() {
        let numbers = [0.0, 0.000_031_415_926, 2.5, 12_345_678.9];
        assert_eq!(numbers.map(six_figures), ["0", "0.0000314159", "2.50000", "12345679"]);
    }
}
